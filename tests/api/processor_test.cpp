// The choice of kernels.
#include <cstdlib>
#include <map>

#include "api/common.h"

namespace spinel::test::api {
namespace {

/// Skips a run that is limited to an instruction set which the processor lacks, since another run has its kernels.
struct RepeatedRun : testing::Environment {
    void SetUp() override {
        const std::map<std::string, dnnl_cpu_isa_t> levels{{"AVX2", dnnl_cpu_isa_avx2},
                                                           {"AVX2_VNNI", dnnl_cpu_isa_avx2_vnni},
                                                           {"AVX512_CORE", dnnl_cpu_isa_avx512_core},
                                                           {"AVX512_CORE_VNNI", dnnl_cpu_isa_avx512_core_vnni}};
        const char *limit = std::getenv("ONEDNN_MAX_CPU_ISA");
        if (limit && levels.contains(limit) && dnnl_get_effective_cpu_isa() != levels.at(limit))
            GTEST_SKIP() << "the processor lacks " << limit;
    }
};
const testing::Environment *const repeated_run = testing::AddGlobalTestEnvironment(new RepeatedRun);

TEST(Kernels, SuitTheProcessor) {
#ifdef __x86_64__
    const dnnl_cpu_isa_t isa = dnnl_get_effective_cpu_isa();
    const auto has = [&](dnnl_cpu_isa_t level) { return (isa & level) == level; };
    const char *expected = has(dnnl_cpu_isa_avx512_core) ? "avx512" : has(dnnl_cpu_isa_avx2) ? "avx2" : "sse4";
#else
    const char *expected = std::getenv("SPINEL_TEST_KERNELS");
    if (!expected) GTEST_SKIP() << "SPINEL_TEST_KERNELS is not set";
#endif
    const Desc square({8, 8}, f32, Tag::ab);
    const std::string name = dnnl::matmul::primitive_desc(cpu_engine(), square, square, square).impl_info_str();
    EXPECT_TRUE(name.ends_with(expected)) << name;
}

} // namespace
} // namespace spinel::test::api
