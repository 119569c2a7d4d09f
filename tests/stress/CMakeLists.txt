add_library(stress_driver STATIC blobs.cpp driver.cpp graphs.cpp primitives.cpp reference.cpp reference_folds.cpp
    reference_rnn.cpp tensors.cpp)
target_include_directories(stress_driver PUBLIC ..)
target_compile_options(stress_driver PUBLIC -O0) # quicker to build
target_link_libraries(stress_driver PUBLIC dnnl ${CMAKE_DL_LIBS})

# Programs of their own, since the first replaces operator new.
add_executable(spinel_stress_tests allocations.cpp peer_test.cpp stress_test.cpp ../support/property.cpp)
add_executable(spinel_concurrency_tests concurrency_test.cpp ../support/property.cpp ../support/thread_pool.cpp)
foreach(name stress concurrency)
    target_link_libraries(spinel_${name}_tests PRIVATE stress_driver GTest::gtest_main)
    add_test(NAME spinel_${name} COMMAND spinel_${name}_tests --gtest_brief=1 --gtest_filter=-*Onednn*)
    set_tests_properties(spinel_${name} PROPERTIES TIMEOUT 1500 ENVIRONMENT "SPINEL_GPU_RUNTIME=cuda;OMP_NUM_THREADS=1")
endforeach()

if(NOT SPINEL_SANITIZE) # a sanitizer cannot follow a second C library
    add_test(NAME spinel_peer COMMAND spinel_stress_tests --gtest_brief=1 --gtest_filter=*Onednn*)
    set_tests_properties(spinel_peer PROPERTIES TIMEOUT 1500
        ENVIRONMENT "SPINEL_TEST_PEER=${PROJECT_SOURCE_DIR}/build/onednn/lib/libdnnl.so.3;OMP_NUM_THREADS=1")
endif()

add_executable(spinel_unloading unloading.c)
target_include_directories(spinel_unloading PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(spinel_unloading PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME spinel_concurrency_unloading COMMAND spinel_unloading $<TARGET_FILE:dnnl>)

if(SPINEL_FUZZ)
    foreach(target primitive graph blobs)
        add_executable(fuzz_${target} ../fuzz/target.cpp)
        target_compile_definitions(fuzz_${target} PRIVATE DRIVE=drive_${target})
        target_link_libraries(fuzz_${target} PRIVATE stress_driver -fsanitize=fuzzer)
    endforeach()
endif()
