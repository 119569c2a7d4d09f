# On Intel's OpenCL runtime for CPUs. Under sycl:all its device is also a GPU engine, which takes the kernels' path.
add_executable(spinel_sycl_tests interop_test.cpp)
target_include_directories(spinel_sycl_tests PRIVATE ..)
target_compile_options(spinel_sycl_tests PRIVATE -O0) # quicker to build
target_link_libraries(spinel_sycl_tests PRIVATE dnnl sycl_runtime GTest::gtest_main)
add_test(NAME spinel_sycl_interop COMMAND spinel_sycl_tests --gtest_brief=1)
set_tests_properties(spinel_sycl_interop PROPERTIES TIMEOUT 1500
    ENVIRONMENT "${intel_opencl};SPINEL_GPU_RUNTIME=sycl:all;SPINEL_CACHE_MEGABYTES=0" ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${SPINEL_SYCL_ROOT}/lib")

spinel_add_sample(sycl_usm sycl "GpuRuntime.*:${forms}" SEED 300 ENVIRONMENT "${intel_opencl}" PATH "${SPINEL_SYCL_ROOT}/lib")
spinel_add_sample(sycl_buffers sycl_buffers "${forms}:MatmulQuantization.Scales*" SEED 400 ENVIRONMENT "${intel_opencl}" PATH "${SPINEL_SYCL_ROOT}/lib")
spinel_add_sample(sycl_cpu sycl_cpu "${forms}:${products}:${others}" SHARE 0.1 ENVIRONMENT "${intel_opencl}" PATH "${SPINEL_SYCL_ROOT}/lib")
