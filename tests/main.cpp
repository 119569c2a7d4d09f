// Leaves out the tests that do not apply to the engine under test.
#include <gtest/gtest.h>

#include "support/engine.h"

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    const char *cpu_only =
        "*Gemm.*:*Gemm/*:GemmArguments.*:*Pool.*:*Pool/*:*Threading.*:DeterministicMatmul.*:OpenMp.*:Process.*:"
        "*.OffsetsExceed32Bits:*.MemoryStaysFlatAsShapesChange";
    const std::string filter = GTEST_FLAG_GET(filter);
    GTEST_FLAG_SET(filter, filter + (filter.find('-') == std::string::npos ? "-" : ":")
                               + (spinel::test::tests_gpu() ? cpu_only : "Gpu*"));
    if (spinel::test::tests_gpu() && dnnl::engine::get_count(dnnl::engine::kind::gpu) == 0)
        return std::puts("there is no GPU to test"), 1;
    return RUN_ALL_TESTS();
}
