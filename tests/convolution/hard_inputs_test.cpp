// Inputs of the kinds that have hurt oneDNN's users, and inputs that must be refused.
#include "api/common.h"
#include "convolution/run.h"

namespace spinel::test {
namespace {

using api::fails;
using enum Type;

const std::vector<Format> usual_formats = {Format::plain, Format::channels_last, Format::blocks_of_16, Format::any};

void expect_every_pass_and_format(Kind kind, const ConvolutionShape &shape, Type type) {
    Random random;
    for (const Pass pass : all_passes) {
        for (const Format format : usual_formats) {
            EXPECT_TRUE(
                passes(Convolution{kind, pass, shape}.lay_out(random, {type, type, type, type}, format), random));
        }
    }
}

TEST(ConvolutionHardInputs, PointwiseWithStrideAndPadding) {
    expect_every_pass_and_format(Kind::convolution,
                                 {1, 1, 32, 48, {{.input = 67, .stride = 3}, {.input = 4, .before = 1}}}, bf16);
}

TEST(ConvolutionHardInputs, StridedAndDilatedDeconvolution) {
    // Length 224 as that of dst, and as that of src.
    for (const int64_t length : {224, 449}) {
        expect_every_pass_and_format(Kind::deconvolution, {1, 1, 1, 1, {{length, 3, 2, 1, 1, 1}}}, f32);
    }
}

TEST(ConvolutionHardInputs, LongKernelAtALongStride) {
    expect_every_pass_and_format(Kind::convolution, {1, 1, 1, 2, {{1500, 769, 64, 0, 384, 384}}}, f32);
}

// As in oneDNN, a window that overhangs its image by less than the stride still has one position.
TEST(ConvolutionHardInputs, WindowSlightlyWiderThanItsImage) {
    for (const Kind kind : {Kind::convolution, Kind::deconvolution})
        expect_every_pass_and_format(kind, {1, 1, 2, 2, {{3, 3, 3, 1}}}, f32);
}

TEST(ConvolutionHardInputs, BlockedRowsThatNoTapReaches) {
    Random random;
    Convolution p{
        Kind::deconvolution, Pass::forward_inference, {2, 1, 8, 5, {{17, 4, 3, 0, 2, 0}, {1, 1, 3, 0, 1, 2}}}};
    p.lay_out(random, {}, Format::plain);
    p.src = {p.src.get_dims(), f32, Tag(dnnl_aBdC16c48b4c)};
    EXPECT_TRUE(passes(p, random));
}

TEST(ConvolutionHardInputs, Int8SumsDoNotSaturate) {
    Random random;
    for (const Kind kind : {Kind::convolution, Kind::deconvolution}) {
        for (const Format format : usual_formats) {
            for (const int64_t groups : {1, 20}) {
                const int64_t channels = 20 / groups;
                Convolution p{kind, Pass::forward_inference, {1, groups, channels, channels, {{9, 4}}}};
                ConvolutionRun run(p.lay_out(random, {random.pick({u8, s8}), s8, s32}, format), random);
                run[DNNL_ARG_SRC].assign([](int64_t) { return 255; });
                run[DNNL_ARG_WEIGHTS].fill(random, [&] { return random.pick({127, 127, -128}); });
                EXPECT_TRUE(run.holds()) << describe(p);
            }
        }
    }
}

TEST(ConvolutionHardInputs, RefusesImpossibleWindows) {
    Random random;
    for (const Kind kind : {Kind::convolution, Kind::deconvolution}) {
        Convolution p{kind, Pass::forward, {1, 1, 2, 2, {{3, 3}}}};
        p.lay_out(random, {}, Format::plain);
        for (const auto &refusal : impossible_slides()) {
            p.shape.slides = {refusal.second};
            EXPECT_INVALID(refusal.first, make_primitive_desc(p, {})) << describe(p);
        }
    }
}

TEST(ConvolutionHardInputs, RefusesMissingArguments) {
    Random random;
    for (const Kind kind : all_kinds) {
        for (const Pass pass : all_passes) {
            Convolution p{kind, pass, {2, 1, 3, 4, {{3, 3}}}};
            EXPECT_TRUE(needs_every_tensor(ConvolutionRun(p.lay_out(random, {.bias = f32}), random))) << describe(p);
        }
    }
}

void expect_every_extent_checked(const Convolution &valid, Desc Convolution::*desc, const char *name) {
    for (int axis = 0; axis < (valid.*desc).get_ndims(); ++axis) {
        Convolution p = valid;
        Dims dims = (p.*desc).get_dims();
        dims[axis] += 3;
        p.*desc = row_major(dims, f32);
        EXPECT_INVALID(name, make_primitive_desc(p, {})) << describe(p);
    }
}

TEST(ConvolutionHardInputs, RefusesShapesThatDisagree) {
    Random random;
    for (const Kind kind : all_kinds) {
        Convolution p{kind, Pass::forward, {2, 1, 3, 4, {{3, 3}, {4, 4}}}};
        p.lay_out(random, {.bias = f32}, Format::plain);
        expect_every_extent_checked(p, &Convolution::src, "src");
        expect_every_extent_checked(p, &Convolution::weights, "weights");
        expect_every_extent_checked(p, &Convolution::bias, "bias");
        expect_every_extent_checked(p, &Convolution::dst, "dst");
    }
}

} // namespace
} // namespace spinel::test
