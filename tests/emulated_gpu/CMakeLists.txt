# Stand-ins for NVIDIA's driver and compiler.
spinel_add_stand_in(emulated_driver driver cuda 1 driver.cpp machine.cpp matrices.cpp)
spinel_add_stand_in(emulated_compiler compiler nvrtc 13 compiler.cpp)
target_compile_definitions(emulated_compiler PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}"
    DIALECT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" DRIVER_FILE="$<TARGET_FILE:emulated_driver>")

# `folder` may hold a stand-in for NVRTC.
function(spinel_add_cuda_test name engine capability folder filter)
    spinel_add_sample(gpu_${name} ${engine} "${filter}" SHARE 0.02 SEED ${capability} ENVIRONMENT SPINEL_TEST_CAPABILITY=${capability}
        PATH "${CMAKE_CURRENT_BINARY_DIR}/driver:${CMAKE_CURRENT_BINARY_DIR}/${folder}")
endfunction()

spinel_add_cuda_test(model_90 gpu 90 compiler "${products}:${others}:GpuRuntime.*:Cuda.*:GpuCache.*:GraphFusion.C*:GraphAttention.*:${encoded}:GpuShapes.AlignedAtt*")
spinel_add_cuda_test(callers gpu 90 compiler "GpuRuntime.Callers*:Cuda.Work*")
if(NOT SPINEL_SANITIZE)
    spinel_add_cuda_test(model_80 gpu 80 compiler "${products}:Softmax.Long*:Normalization.Forward/*:GpuShapes.BatchNorms*:GpuShapes.AlignedAtt*")

    # NVRTC compiles these, and nothing runs.
    set(compiled "${products}:${others}:GpuShapes.Aligned*:GpuShapes.Conv*:CudaCompiler.*")
    spinel_add_cuda_test(compile_90 compiler 90 driver "${compiled}")
    spinel_add_cuda_test(compile_80 compiler 80 driver "${compiled}")

    foreach(version 12 13)
        file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/broken/libnvrtc.so.${version}" "")
    endforeach()
    spinel_add_cuda_test(no_compiler gpu 90 broken "Cuda.DISABLED*")
endif()
