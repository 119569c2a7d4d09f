# The spinel command, as a user runs it.
find_package(Python3 REQUIRED)

add_library(faulty_library MODULE faulty_library.c)
target_link_libraries(faulty_library PRIVATE dnnl ${CMAKE_DL_LIBS})
target_link_options(faulty_library PRIVATE LINKER:--no-as-needed)

set(environment SPINEL=$<TARGET_FILE:spinel> FAULTY=$<TARGET_FILE:faulty_library> PYTHONDONTWRITEBYTECODE=1
    PEER=${PROJECT_SOURCE_DIR}/build/onednn/lib/libdnnl.so.3 STRESS=$<TARGET_FILE:spinel_stress_tests>
    GPU_PATH=$<TARGET_FILE_DIR:emulated_driver>:$<TARGET_FILE_DIR:emulated_compiler> OMP_NUM_THREADS=1)
foreach(name command bench peer_bench)
    add_test(NAME spinel_${name} COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
    set_tests_properties(spinel_${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
