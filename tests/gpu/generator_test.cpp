// The public GEMM generator: its descriptions, which need no device, and its kernels under random strategies.
#include <spinel/gemm.hpp>

#include "gpu/support.h"
#include "matmul/run.h"

namespace spinel::test::api {
namespace {

namespace gemm = dnnl::gemm;

gemm::kernel_desc square(memory::dim size, Type type = bf16) {
    gemm::kernel_desc desc;
    desc.problem.a = desc.problem.c = Desc({size, size}, type, Tag::ab),
    desc.problem.b = Desc({size, size}, type, Tag::ba);
    return desc;
}

bool has(const gemm::kernel &kernel, const char *text) { return kernel.code().find(text) != std::string::npos; }

TEST(Generator, WritesEachDialect) {
    gemm::kernel_desc desc = square(8192);
    desc.options.name = "my_product";
    for (const auto &[architecture, instruction, word] :
         {std::tuple{"sm_90a", spinel_gemm_wgmma, "wgmma.mma_async"},
          {"sm_80", spinel_gemm_mma, "m16n8k16"},
          {"gfx942", spinel_gemm_mma, "_mfma_f32_16x16x16bf16_1k("},
          {"gfx1100", spinel_gemm_mma, "_wmma_f32_16x16x16_bf16_w32("},
          {"gfx1030", spinel_gemm_fma, "__shfl_xor("},
          {"xe_20.1.0", spinel_gemm_mma, "intel_reqd_sub_group_size(16)"},
          {"xe_12.71.4", spinel_gemm_fma, "get_local_id"},
          {"opencl_sm_90", spinel_gemm_mma, "m16n8k16"},
          {"opencl", spinel_gemm_fma, "get_local_id"}}) {
        const gemm::hardware hardware = gemm::get_hardware(architecture);
        EXPECT_EQ(gemm::default_strategy(desc, hardware).instruction, instruction) << architecture;
        const gemm::kernel kernel = gemm::make_source(desc, hardware);
        EXPECT_TRUE(has(kernel, word) && has(kernel, " my_product(")) << architecture;
        ASSERT_EQ(kernel.launches().size(), 1U);
        EXPECT_LE(static_cast<int>(kernel.launches()[0].shared_bytes), hardware.shared_bytes);
        EXPECT_EQ(kernel.launches()[0].tensor_maps, instruction == spinel_gemm_wgmma ? 2 : 0);
    }
}

// Names are a word and a number, which can be any: i64, u8 and the like are types.
TEST(Generator, NoVariableCanHideAType) {
    const std::string source = gemm::make_source(square(512, f32), gemm::get_hardware("opencl")).code();
    EXPECT_NE(source.find("for (idx "), std::string::npos);
    EXPECT_FALSE(testing::internal::RE::PartialMatch(source, " [iu][0-9]+ = "));
}

TEST(Generator, RefusesImpossibleStrategiesWithTheReason) {
    const auto make = [](const gemm::strategy &strategy, const char *architecture = "sm_90a", Type type = bf16) {
        gemm::kernel_desc desc = square(512, type);
        desc.strategy = strategy;
        return gemm::make_source(desc, gemm::get_hardware(architecture));
    };
    EXPECT_EQ(make({spinel_gemm_wgmma, 128, 256, 64, 8, 1, 1, 4, 2, 2, 1, 0}).launches().size(), 2U);
    EXPECT_INVALID("sm_80 lacks wgmma", make({spinel_gemm_wgmma, 128, 256, 64, 8, 1, 1, 4, 1, 1, 1, 0}, "sm_80"));
    EXPECT_INVALID("bytes of shared memory", make({spinel_gemm_wgmma, 128, 256, 64, 8, 1, 1, 5, 1, 1, 1, 0}));
    EXPECT_INVALID("256 registers", make({spinel_gemm_wgmma, 256, 256, 64, 8, 1, 1, 2, 1, 1, 1, 0}));
    EXPECT_INVALID("one of 5 parts empty", make({spinel_gemm_wgmma, 128, 256, 64, 8, 1, 1, 4, 5, 1, 1, 0}));
    EXPECT_INVALID("would round", make({spinel_gemm_mma, 64, 64, 16, 2, 2, 1, 3, 1, 1, 1, 0}, "sm_80", f32));
    EXPECT_INVALID("powers of two, not 48", make({spinel_gemm_fma, 48, 64, 16, 2, 2, 1, 2, 1, 1, 1, 0}));
    EXPECT_INVALID("stages is 0", make({spinel_gemm_fma, 64, 64, 16, 2, 2, 1, 0, 1, 1, 1, 0}));
}

TEST(Generator, RefusesBadDescriptions) {
    const gemm::hardware hardware = gemm::get_hardware("sm_80");
    const auto make = [&](auto &&change) {
        gemm::kernel_desc desc = square(64);
        change(desc);
        return gemm::make_source(desc, hardware);
    };
    EXPECT_INVALID("C identifier", make([](auto &desc) { desc.options.name = "f(){} //"; }));
    EXPECT_INVALID("C identifier", make([](auto &desc) { desc.options.name = ""; }));
    EXPECT_INVALID("must name dst once", make([](auto &desc) { desc.interface.pop_back(); }));
    EXPECT_INVALID("names bias, which the problem lacks",
                   make([](auto &desc) { desc.interface.push_back(DNNL_ARG_BIAS); }));
    EXPECT_INVALID("format any", make([](auto &desc) { desc.problem.b = Desc({64, 64}, bf16, Tag::any); }));
    EXPECT_INVALID("the architecture is 'sm_80 -G'", gemm::get_hardware("sm_80 -G"));
    EXPECT_INVALID("the architecture is 'xe_12.0.0 -q'", gemm::get_hardware("xe_12.0.0 -q"));
    EXPECT_INVALID("not loaded", gemm::make_source(square(64), hardware).get_module(0));
    EXPECT_INVALID("not a GPU engine", gemm::make_kernel(square(64), cpu_engine()));
    EXPECT_UNIMPLEMENTED("only source", gemm::make_binary(square(64), gemm::get_hardware("opencl")));
}

TEST(CudaCompiler, MakesAssemblyAndBinariesForNamedArchitectures) {
    if (is_emulated() && setting("SPINEL_TEST_ENGINE", "") == "gpu") GTEST_SKIP() << "this needs the real NVRTC";
    EXPECT_TRUE(has(gemm::make_asm(square(2048), gemm::get_hardware("sm_90a")), "cp.async.bulk.tensor.2d"));
    EXPECT_TRUE(has(gemm::make_asm(square(2048), gemm::get_hardware("sm_80")), "mma.sync.aligned.m16n8k16"));
    for (const char *architecture : {"sm_75", "sm_89", "sm_120"})
        EXPECT_EQ(gemm::make_binary(square(64, f8_e4m3), gemm::get_hardware(architecture)).code().substr(1, 3), "ELF");
}

gemm::strategy random_strategy(Random &random, spinel_gemm_instruction_t instruction) {
    const auto power = [&](int low, int high) { return 1 << random.integer(low, high); };
    const int stages = static_cast<int>(random.integer(2, 4)), split = random.pick({1, 1, 1, 2, 3}),
              transposed = random.chance(0.25);
    if (instruction == spinel_gemm_wgmma)
        return {instruction,
                random.pick({64, 128, 192, 256}),
                random.pick({64, 128, 192, 256}),
                power(5, 7),
                random.pick({4, 8, 12, 16}),
                1,
                1,
                stages,
                split,
                power(0, 1),
                random.pick({1, 1, 2, 3, 4}),
                transposed};
    if (instruction == spinel_gemm_streamed_mma)
        return {instruction,
                random.pick({8, 16, 24}),
                random.pick({16, 32, 48}),
                power(5, 8),
                1,
                1,
                random.pick({1, 3, 4, 8}),
                stages - 1,
                split,
                1,
                1,
                transposed};
    return {instruction, power(2, 7), power(3, 7), power(2, 6), power(0, 2), power(0, 2),
            1,           stages,      split,       1,           1,           transposed};
}

class GpuGenerator : public testing::TestWithParam<spinel_gemm_instruction_t> {};
INSTANTIATE_TEST_SUITE_P(, GpuGenerator,
                         testing::Values(spinel_gemm_fma, spinel_gemm_mma, spinel_gemm_streamed_mma,
                                         spinel_gemm_wgmma));

MatmulProblem random_problem(Random &random, bool plain) {
    const Type type = random.pick({bf16, bf16, f16, s8, f32});
    if (!plain && random.chance(0.6)) return random_full_matmul(random, ShapeClass::small);
    const int64_t batch = random.pick({1, 1, 1, 3, 3, 30}), // the last gives a resident block several tiles
        m = 16 * random.integer(1, 20), n = 16 * random.integer(1, 20), k = 16 * random.integer(1, batch > 3 ? 10 : 24);
    const auto tag = [&](Tag usual, Tag other) { return bits_of(type) == 16 && random.chance(0.4) ? other : usual; };
    MatmulProblem p{{{batch, m, k}, type, tag(Tag::abc, Tag::acb)},
                    {{random.pick({batch, int64_t{1}}), k, n}, type, tag(Tag::acb, Tag::abc)},
                    {{batch, m, n}, random.pick({f32, type == s8 ? s32 : type}), Tag::abc}};
    p.attributes.fpmath = type == f32 ? dnnl::fpmath_mode::tf32 : dnnl::fpmath_mode::strict;
    if (random.chance(0.5)) p.attributes.post_ops = random_post_ops(random, p.dst);
    return p;
}

TEST_P(GpuGenerator, EveryPossibleStrategyIsRight) {
    const gemm::hardware hardware = gemm::get_hardware(test_engine());
    gemm::kernel_desc probe = square(64);
    probe.strategy = {GetParam(), 64, 64, 64, 4, 1, 1, 2, 1, 1, 1, 0};
    if (fails(dnnl_invalid_arguments, " lacks ", [&] { gemm::make_source(probe, hardware); }))
        GTEST_SKIP() << "the device lacks the instruction";
    int accepted = 0;
    for_each_case(50, [&](Random &random) {
        for (int attempt = 0, before = accepted; attempt < 200 && accepted == before; ++attempt) {
            MatmulProblem p = random_problem(random, GetParam() == spinel_gemm_wgmma);
            p.attributes.user_scratchpad = false;
            for (auto *parameters : {&p.attributes.scales, &p.attributes.zero_points})
                for (auto &[argument, quantization] : *parameters) quantization.on_host = false;
            MatmulRun run(p, random);
            gemm::kernel_desc desc{
                {p.src, p.weights, p.dst, p.bias, p.attributes.to_dnnl()}, random_strategy(random, GetParam()), {}, {}};
            std::vector<void *> pointers;
            for (const auto &[argument, memory] : run.memories()) {
                desc.interface.push_back(argument), pointers.push_back(memory.get_data_handle());
                desc.options.unaligned |= reinterpret_cast<uintptr_t>(pointers.back()) % 16 != 0;
            }
            if (fails(dnnl_invalid_arguments, "the strategy is impossible", [&] { gemm::make_source(desc, hardware); }))
                continue;
            run.substitute = [&](const dnnl::stream &stream) {
                gemm::make_kernel(desc, test_engine()).execute(stream, pointers);
            };
            EXPECT_TRUE(run.passes()) << testing::PrintToString(std::bit_cast<std::array<int, 12>>(desc.strategy));
            ++accepted;
        }
    });
    EXPECT_GT(accepted, 0);
}

} // namespace
} // namespace spinel::test::api
