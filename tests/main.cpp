// Leaves out the tests that do not apply to the engine under test.
#include <gtest/gtest.h>

#include "support/engine.h"
#include "support/property.h"

using spinel::test::test_runtime, spinel::test::tests_gpu;

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    const std::string runtime = test_runtime(), filter = GTEST_FLAG_GET(filter);
    std::string others =
        tests_gpu()
            ? "*Gemm.*:*Gemm/*:GemmArguments.*:*Pool.*:*Pool/*:*Threading.*:DeterministicMatmul.*:"
              "GraphOnHost.*:Microkernel.*:OpenMp.*:Process.*:*.OffsetsExceed32Bits:*.MemoryStaysFlatAsShapesChange"
            : "Gpu*";
    for (const auto &[name, suites] :
         {std::pair{"cuda", ":Cuda*"}, {"hip", ":Hip*"}, {"opencl", ":Opencl*"}, {"level_zero", ":LevelZero*"}})
        if (runtime != name) others += suites;
    if (const std::string name = spinel::test::setting("SPINEL_TEST_ENGINE", "");
        name == "opencl" || name == "sycl_buffers")
        others += ":Graph*"; // their tensors are pointers
    GTEST_FLAG_SET(filter, filter + (filter.find('-') == std::string::npos ? "-" : ":") + others);

    if (tests_gpu())
        setenv("SPINEL_GPU_RUNTIME", (runtime + (runtime == "opencl" || runtime == "sycl" ? ":all" : "")).c_str(), 0);
    else
        setenv("SPINEL_GPU_RUNTIME", "cuda", 0); // Intel's driver cannot be loaded under AddressSanitizer
    if (!tests_gpu() && runtime == "sycl") setenv("SPINEL_CPU_RUNTIME", "sycl", 1);
    if (tests_gpu() && dnnl::engine::get_count(dnnl::engine::kind::gpu) == 0)
        return std::puts("there is no GPU to test"), 1;
    return RUN_ALL_TESTS();
}
