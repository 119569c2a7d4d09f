// The matrix instructions of AMD and Intel: in their compilers' output, on stand-ins, and when they are wrong.
#include <spinel/gemm.hpp>

#include "gpu/support.h"
#include "matmul/run.h"

namespace spinel::test::api {
namespace {

namespace gemm = dnnl::gemm;

struct Listing {
    const char *architecture;
    Type a, b;
    const char *instruction;
};

constexpr Listing listings[] = {{"gfx90a", bf16, bf16, "v_mfma_f32_16x16x16bf16_1k"},
                                {"gfx90a", u8, s8, "v_mfma_i32_16x16x16i8"},
                                {"gfx942", f16, u4, "v_mfma_f32_16x16x16_f16"},
                                {"gfx942", s8, s8, "v_mfma_i32_16x16x32_i8"},
                                {"gfx942", f32, f32, "v_mfma_f32_16x16x4_f32"},
                                {"gfx1100", f16, f16, "v_wmma_f32_16x16x16_f16"},
                                {"gfx1100", u8, s8, "v_wmma_i32_16x16x16_iu8"},
                                {"gfx1201", bf16, bf16, "v_wmma_f32_16x16x16_bf16"},
                                {"dg2", bf16, bf16, "dpas.8x8 (8|M0)"},
                                {"dg2", u8, s8, "dpas.8x8 (8|M0)"},
                                {"pvc", f16, f16, "dpas.8x8 (16|M0)"},
                                {"pvc", s8, u8, "dpas.8x8 (16|M0)"}};

gemm::kernel_desc square(Type a, Type b) {
    gemm::kernel_desc desc;
    desc.problem.a = Desc({2048, 2048}, a, Tag::ab), desc.problem.b = Desc({2048, 2048}, b, Tag::ba);
    desc.problem.c = Desc({2048, 2048}, f32, Tag::ab);
    if (b == u4) desc.problem.attr.set_fpmath_mode(dnnl::fpmath_mode::f16, true);
    return desc;
}

// CTest runs this where hiprtc and ocloc are on the library path.
TEST(VendorCompilers, DISABLED_MakeMatrixInstructions) {
    for (const auto &[architecture, a, b, instruction] : listings) {
        const std::string assembly = gemm::make_asm(square(a, b), gemm::get_hardware(architecture)).code();
        EXPECT_NE(assembly.find(instruction), std::string::npos) << architecture << " lacks " << instruction;
    }
    for (const char *architecture : {"gfx1030", "xe_12.0.0"}) // which have none
        EXPECT_EQ(gemm::make_binary(square(s8, s8), gemm::get_hardware(architecture)).code().substr(1, 3), "ELF");
}

std::string own_instruction() {
    const std::string architecture = gemm::get_hardware(test_engine()).architecture;
    return architecture.starts_with("gfx9")   ? "mfma"
           : architecture.starts_with("gfx1") ? "wmma"
           : architecture.starts_with("xe_")  ? "dpas"
                                              : "";
}

dnnl::matmul::primitive_desc described(const MatmulProblem &p) { return {test_engine(), p.src, p.weights, p.dst}; }

TEST(GpuMatrices, EachPairOfTypesIsRight) {
    const std::string instruction = own_instruction();
    if (instruction.empty()) GTEST_SKIP() << "the device has no matrix instruction of AMD's or Intel's";
    Random random(1);
    for (const auto &[a, b] : {std::pair{bf16, bf16}, {f16, f16}, {s8, s8}, {u8, s8}, {s8, u8}, {u8, u8}, {f32, f32}}) {
        if (instruction == "mfma" ? a == u8 && b == u8 : a == f32) continue;
        const MatmulProblem p = plain_matmul({72, 80, 112}, {a, b, f32});
        EXPECT_TRUE(is_run_by(instruction, described(p)));
        EXPECT_TRUE(passes(p, random));
    }
}

// CTest runs this where the instruction gives wrong results.
TEST(GpuMatrices, DISABLED_AFaultyOneStepsAsideWithOneWarning) {
    Random random(1);
    const MatmulProblem p = plain_matmul({72, 80, 112}, {bf16, bf16, f32});
    const std::string warning = printed_by([&] { EXPECT_TRUE(is_run_by("fma", described(p))); });
    EXPECT_TRUE(warning.starts_with("spinel: warning: " + own_instruction())
                && warning.ends_with("the portable kernel\n"))
        << warning;
    EXPECT_EQ(printed_by([&] { EXPECT_TRUE(passes(p, random)); }), "");
}

} // namespace
} // namespace spinel::test::api
