# Stand-ins for NVIDIA's driver and compiler, each in a folder that LD_LIBRARY_PATH can name.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;$<$<BOOL:${SPINEL_WERROR}>:-Werror>;-O2" LINK_OPTIONS "")
add_library(emulated_driver SHARED driver.cpp machine.cpp matrices.cpp)
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY driver)
target_link_libraries(emulated_driver PRIVATE ${CMAKE_DL_LIBS})
add_library(emulated_compiler SHARED compiler.cpp)
set_target_properties(emulated_compiler PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY compiler)
target_compile_definitions(emulated_compiler PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}"
    DIALECT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" DRIVER_FILE="$<TARGET_FILE:emulated_driver>")

# Runs a share of the random cases on a device of this capability. `folder` may hold a stand-in for NVRTC.
function(spinel_add_gpu_test name engine capability folder share filter)
    add_test(NAME spinel_gpu_${name} COMMAND spinel_tests --gtest_brief=1 --gtest_filter=${filter} ${ARGN})
    set(path "${CMAKE_CURRENT_BINARY_DIR}/driver:${CMAKE_CURRENT_BINARY_DIR}/${folder}")
    set_tests_properties(spinel_gpu_${name} PROPERTIES TIMEOUT 1500
        ENVIRONMENT "SPINEL_TEST_ENGINE=${engine};SPINEL_TEST_CAPABILITY=${capability};SPINEL_TEST_CASES=${share};SPINEL_TEST_SEED=${capability};SPINEL_CACHE_MEGABYTES=0;SPINEL_VENDOR_LIBRARIES=0"
        ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${path}")
endfunction()

set(products "Correlation.EveryPass*:Correlation.Int8*:MatmulQuantization.*:GpuGenerator.*:GpuShapes.Few*")
set(others "Sum.*:Shuffle.*:Prelu.*:Binary.Broad*:Eltwise.Forward:Matmul.Dropout:Reorder.AnyLayouts:Reorder.Large*")
string(APPEND others ":Reduction.Every*:Softmax.Forward:Softmax.Long*:Normalization.*ward/*:Window.Both*:Rnn.Forward/*lstm")
spinel_add_gpu_test(model_90 gpu 90 compiler 0.02 "${products}:${others}:GpuRuntime.*:GpuCache.*:GpuGeneratedKernel.*")
if(NOT SPINEL_SANITIZE)
    spinel_add_gpu_test(model_80 gpu 80 compiler 0.02 "${products}:Softmax.Long*:Normalization.Forward/*")

    # NVRTC compiles these, and nothing runs.
    set(compiled "${products}:${others}:GpuShapes.Aligned*:GpuShapes.Conv*:GpuCompiler.*")
    spinel_add_gpu_test(compile_90 compiler 90 driver 0.02 "${compiled}")
    spinel_add_gpu_test(compile_80 compiler 80 driver 0.02 "${compiled}")

    foreach(version 12 13)
        file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/broken/libnvrtc.so.${version}" "")
    endforeach()
    spinel_add_gpu_test(no_compiler gpu 90 broken 1 "*AMissingCompiler*" --gtest_also_run_disabled_tests)
endif()
