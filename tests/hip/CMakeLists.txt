target_sources(spinel_tests PRIVATE interop_test.cpp)

# Stand-ins for ROCm's libraries, which forward to CUDA's.
spinel_add_stand_in(hip_runtime runtime amdhip64 6 runtime.cpp)
spinel_add_stand_in(hip_compiler compiler hiprtc 6 compiler.cpp)
spinel_add_stand_in(hip_rocblas runtime rocblas 4 libraries.cpp)
target_link_libraries(hip_rocblas PRIVATE hip_runtime)
add_custom_command(TARGET hip_rocblas POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink librocblas.so.4 runtime/libMIOpen.so.1)

set(cuda "${CMAKE_CURRENT_BINARY_DIR}/../emulated_gpu")
set(runtime "${CMAKE_CURRENT_BINARY_DIR}/runtime:${cuda}/driver")
function(spinel_add_hip_test name gpu filter)
    spinel_add_sample(hip_${name} hip "${filter}" SHARE 0.02 PATH "${runtime}:${CMAKE_CURRENT_BINARY_DIR}/compiler:${cuda}/compiler"
        ENVIRONMENT SPINEL_TEST_CAPABILITY=90 SPINEL_TEST_ARCHITECTURE=${gpu} ${ARGN})
endfunction()

if(SPINEL_SANITIZE)
    spinel_add_hip_test(gfx942 gfx942 "Hip*:GpuMatrices.*")
    return()
endif()
spinel_add_hip_test(gfx942 gfx942 "Hip*:GpuRuntime.*:GpuMatrices.*:${forms}")
foreach(gpu gfx90a gfx1100 gfx1201)
    spinel_add_hip_test(${gpu} ${gpu} "GpuMatrices.*")
endforeach()
spinel_add_hip_test(fault gfx942 "GpuMatrices.DISABLED*:HipLibraries.DISABLED*" SPINEL_TEST_FAULT=1)

# AMD's and Intel's own compilers, where nothing runs.
set(SPINEL_ROCM_ROOT "${PROJECT_SOURCE_DIR}/build/rocm" CACHE PATH "A prefix that has hiprtc 6")
spinel_add_sample(vendor_assembly cpu "VendorCompilers.DISABLED*" PATH "${SPINEL_ROCM_ROOT}/lib")
spinel_add_sample(vendor_hiprtc hip_compiler "Eltwise.Forward:Reorder.AnyLayouts:Softmax.Forward:Window.Both*max"
    PATH "${runtime}:${SPINEL_ROCM_ROOT}/lib" ENVIRONMENT SPINEL_TEST_CAPABILITY=90 SPINEL_TEST_ARCHITECTURE=gfx90a)
