// The choice of kernels.
#include <cstdlib>
#include <map>

#include "api/common.h"

namespace spinel::test::api {
namespace {

#ifdef __x86_64__
/// Skips a run that is limited to an instruction set which the processor lacks, since another run has its kernels.
struct RepeatedRun : testing::Environment {
    void SetUp() override {
        // Asking the library would fix its instruction set before the tests that set it.
        const std::map<std::string, bool> present{{"AVX2", __builtin_cpu_supports("avx2")},
                                                  {"AVX2_VNNI", __builtin_cpu_supports("avxvnni")},
                                                  {"AVX512_CORE", __builtin_cpu_supports("avx512bw")},
                                                  {"AVX512_CORE_VNNI", __builtin_cpu_supports("avx512vnni")}};
        const char *limit = std::getenv("ONEDNN_MAX_CPU_ISA");
        if (limit && present.contains(limit) && !present.at(limit)) GTEST_SKIP() << "the processor lacks " << limit;
    }
};
const testing::Environment *const repeated_run = testing::AddGlobalTestEnvironment(new RepeatedRun);
#endif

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
