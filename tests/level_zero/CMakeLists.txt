target_sources(spinel_tests PRIVATE interop_test.cpp)
add_library(level_zero_driver MODULE driver.cpp)
target_link_libraries(level_zero_driver PRIVATE -l:libOpenCL.so.1)
target_compile_options(level_zero_driver PRIVATE -O0 -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=210 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS)

set(driver "${intel_opencl};ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:level_zero_driver>;ZE_ENABLE_VALIDATION_LAYER=1")
# Validation of parameters refuses OpenCL C, so this takes SPIR-V from ocloc.
spinel_add_sample(level_zero level_zero "LevelZero.*:GpuRuntime.*:${forms}" SEED 500
    ENVIRONMENT "${driver};ZE_ENABLE_PARAMETER_VALIDATION=1" PATH "${SPINEL_SYCL_ROOT}/lib")
foreach(gpu dg2 pvc)
    spinel_add_sample(level_zero_${gpu} level_zero "GpuMatrices.*"
        ENVIRONMENT "${driver};SPINEL_TEST_ARCHITECTURE=${gpu}" PATH "${SPINEL_SYCL_ROOT}/lib")
endforeach()
spinel_add_sample(level_zero_fault level_zero "GpuMatrices.DISABLED*"
    ENVIRONMENT "${driver};SPINEL_TEST_ARCHITECTURE=pvc;SPINEL_TEST_FAULT=1" PATH "${SPINEL_SYCL_ROOT}/lib")
