// Leaves out the tests that do not apply to the engine under test.
#include <gtest/gtest.h>

#include "support/engine.h"

using spinel::test::tests_gpu, spinel::test::tests_opencl;

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    const std::string cpu_only =
        "*Gemm.*:*Gemm/*:GemmArguments.*:*Pool.*:*Pool/*:*Threading.*:DeterministicMatmul.*:OpenMp.*:Process.*:"
        "*.OffsetsExceed32Bits:*.MemoryStaysFlatAsShapesChange";
    const std::string filter = GTEST_FLAG_GET(filter);
    const std::string others = tests_opencl() ? cpu_only + ":GpuRuntime.*:GpuGenerat*:GpuCompiler.*"
                               : tests_gpu()  ? cpu_only + ":Opencl*"
                                              : "Gpu*:Opencl*";
    GTEST_FLAG_SET(filter, filter + (filter.find('-') == std::string::npos ? "-" : ":") + others);
    if (tests_gpu()) setenv("SPINEL_GPU_RUNTIME", tests_opencl() ? "opencl:all" : "cuda", 0);
    if (tests_gpu() && dnnl::engine::get_count(dnnl::engine::kind::gpu) == 0)
        return std::puts("there is no GPU to test"), 1;
    return RUN_ALL_TESTS();
}
