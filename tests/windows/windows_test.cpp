// Pooling, resampling and LRN, on random and on hard inputs.
#include <set>

#include "api/common.h"
#include "oneapi/dnnl/dnnl_debug.h"
#include "threads/workload.h"
#include "windows/run.h"

namespace spinel::test {
namespace {

using api::fails;
using Type::f32, Type::f64, Type::bf16, Type::f16, Type::s32, Type::s8, Type::u8;
using enum dnnl::algorithm;

struct Extents {
    int64_t batch, channels, pixels;
};

Extents random_extents(Random &random, Size size = Size::small) {
    if (size == Size::large) return {2, random.extent(60, 150), 260};
    return {random.integer(1, 3), random.extent(1, 40), random.pick({10, 30, 70})};
}

bool has_empty_window(const Slides &slides) {
    const Links links = links_of(slides);
    std::set<int64_t> outputs;
    for (const Link &link : links.list) outputs.insert(link.output);
    return std::ssize(outputs) < links.outputs;
}

WindowProblem random_problem(Random &random, Algorithm algorithm, Extents extents, Type from, Type to, bool trains) {
    WindowProblem p{algorithm};
    // The lowest f64, which an empty window gives, would drown the other terms of a finite difference.
    Slides slides;
    do {
        slides = random_slides(random, random.pick({1, 2, 2, 3}), extents.pixels);
    } while (algorithm == pooling_max && from == f64 && has_empty_window(slides));
    Dims src = each(slides, &Slide::input, {extents.batch, extents.channels}), dst = src;
    if (p.is_lrn()) {
        if (algorithm == lrn_across_channels && random.chance(0.1)) src = dst = {extents.batch, extents.channels};
        p.size = random.pick({1, 2, 3, 3, 4, 5, 5, src.size() < 5 ? 9 : 3});
        p.alpha = random.pick({1e-4F, 0.5F, 2.0F}), p.beta = random.pick({0.75F, 0.75F, 0.5F, 1.0F, 1.3F});
        p.k = random.pick({1.0F, 2.0F, 0.5F});
    } else if (p.is_resampling()) {
        for (size_t i = 2; i < dst.size(); ++i)
            dst[i] = random.pick({src[i], 2 * src[i], random.integer(1, src[i]), random.integer(1, 2 * src[i] + 1)});
    } else {
        p.slides = slides;
        dst = each(slides, &Slide::output, {extents.batch, extents.channels});
    }
    // Only what a pass writes may be left to the library.
    const Format usual = random_format(random);
    const auto layout = [&](const Dims &dims, Type type, bool written) {
        const Format format = random.chance(0.7) ? usual : random_format(random);
        return laid_out(random, dims, type, format == Format::any && !written ? Format::channels_last : format);
    };
    p.src = layout(src, from, false), p.dst = layout(dst, to, true);
    if (trains) p.diff_src = layout(src, from, true), p.diff_dst = layout(dst, to, false);
    p.data = random.chance(0.3) ? Data::small_integers : Data::full_range;
    p.attributes.user_scratchpad = random.chance(0.3);
    return p;
}

WindowProblem random_training(Random &random, Algorithm algorithm, Extents extents) {
    const Type type = random.pick({f32, f32, f32, bf16, f16});
    return random_problem(random, algorithm, extents, type, type, true);
}

class Window : public testing::TestWithParam<Algorithm> {};

INSTANTIATE_TEST_SUITE_P(, Window,
                         testing::Values(pooling_max, pooling_avg_include_padding, pooling_avg_exclude_padding,
                                         resampling_nearest, resampling_linear, lrn_across_channels,
                                         lrn_within_channel),
                         [](const auto &algorithm) {
                             return dnnl_alg_kind2str(static_cast<dnnl_alg_kind_t>(algorithm.param));
                         });

TEST_P(Window, BothPassesFollowTheFormula) {
    for_each_size(50, 2, [](Random &random, Size size) {
        EXPECT_TRUE(passes(random_training(random, GetParam(), random_extents(random, size)), random));
    });
}

TEST_P(Window, InferenceWithMixedTypesAndPostOps) {
    for_each_case(40, [](Random &random) {
        const Type from = random.pick({f32, f32, bf16, f16, s8, u8, s32});
        const Type to = random.chance(0.6) ? from : random.pick({f32, bf16, s8, u8});
        WindowProblem p = random_problem(random, GetParam(), random_extents(random), from, to, false);
        if (random.chance(0.5)) p.attributes.post_ops = random_post_ops(random, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST_P(Window, ZeroDimensions) {
    for_each_case(4, [](Random &random) {
        Extents extents = random_extents(random);
        (random.chance(0.5) ? extents.batch : extents.channels) = 0;
        EXPECT_TRUE(passes(random_training(random, GetParam(), extents), random));
    });
}

TEST_P(Window, GradientMatchesFiniteDifferences) {
    for_each_case(8, [](Random &random) {
        EXPECT_TRUE(passes(random_problem(random, GetParam(), random_extents(random), f64, f64, true), random));
    });
}

TEST_P(Window, RefusesMissingArguments) {
    Random random;
    WindowRun run(random_training(random, GetParam(), {2, 3, 10}), random);
    EXPECT_TRUE(needs_every_tensor(run.forward));
    ASSERT_TRUE(run.holds());
    EXPECT_TRUE(needs_every_tensor(*run.backward));
    if (GetParam() != pooling_max) return;
    EXPECT_TRUE(run.forward.needs(DNNL_ARG_WORKSPACE, "workspace"));
    EXPECT_TRUE(run.backward->needs(DNNL_ARG_WORKSPACE, "workspace"));
}

TEST_P(Window, RefusesShapesThatDisagree) {
    Random random;
    const WindowProblem valid = random_training(random, GetParam(), {2, 3, 10});
    for (const auto desc : {&WindowProblem::dst, &WindowProblem::diff_dst}) {
        for (int axis = 0; axis < (valid.is_resampling() ? 2 : valid.dst.get_ndims()); ++axis) {
            WindowProblem p = valid;
            Dims dims = p.dst.get_dims();
            ++dims[axis];
            p.*desc = row_major(dims, p.dst.get_data_type());
            EXPECT_INVALID(desc == &WindowProblem::dst ? "dst" : "diff_dst", make_primitive_desc(p, true))
                << describe(p);
        }
    }
}

TEST(Resampling, FactorsGiveTheShapeOfDst) {
    const auto shape = [](const std::vector<float> &factors) {
        return dnnl::resampling_forward::primitive_desc(test_engine(), dnnl::prop_kind::forward, resampling_linear,
                                                        factors, row_major({2, 3, 5, 7}, f32))
            .dst_desc()
            .get_dims();
    };
    EXPECT_EQ(shape({2, 0.5}), (Dims{2, 3, 10, 3}));
    EXPECT_INVALID("factors[1]", shape({2, -1}));
}

TEST(Lrn, RefusesAnEmptyWindow) {
    const Desc desc = row_major({1, 2, 3, 3}, f32);
    EXPECT_INVALID("local size is 0", make_primitive_desc({lrn_across_channels, desc, desc, {}, 0}));
}

WindowProblem pooling(Algorithm algorithm, const Slides &slides, Type type, Format format, bool trains) {
    Random random;
    WindowProblem p{algorithm, laid_out(random, each(slides, &Slide::input, {1, 19}), type, format),
                    laid_out(random, each(slides, &Slide::output, {1, 19}), type, format), slides};
    if (trains) p.diff_src = p.src, p.diff_dst = p.dst;
    return p;
}

TEST(PoolingHardInputs, FewerRowsThanThreads) {
    Random random;
    const ScopedThreading scope(spinel_threading_openmp, 3);
    const Desc data = laid_out(random, {1, 3072, 2, 24}, bf16, Format::channels_last);
    EXPECT_TRUE(passes({pooling_max, data, data, {{2}, {24, 3, 1, 0, 1, 1}}}, random));
}

TEST(PoolingHardInputs, NanPropagatesAndInfinityIsTheLimit) {
    for_each_case(40, [](Random &random) {
        const Algorithm algorithm =
            random.pick({pooling_max, pooling_max, pooling_avg_include_padding, pooling_avg_exclude_padding});
        const Format format = random.pick({Format::plain, Format::channels_last, Format::blocks_of_16});
        const WindowProblem p =
            pooling(algorithm, random_slides(random, 2, 30), random.pick({f32, f32, bf16, f16, f64}), format, false);
        WindowRun run(p, random);
        const double share = random.pick({0.05, 0.95}), special = random.pick<double>({NAN, INFINITY, -INFINITY});
        run.forward[DNNL_ARG_SRC].fill(random, [&] { return random.chance(share) ? special : random.real(-1, 1); });
        EXPECT_TRUE(run.holds()) << describe(p);
    });
}

TEST(PoolingHardInputs, MaxOfPaddingIsTheLowestFiniteValue) {
    Random random;
    for (const Type type : {f32, bf16, f16, f64, s32, s8, u8}) {
        for (const Format format : {Format::plain, Format::channels_last}) {
            WindowRun run(pooling(pooling_max, {{5, 2, 1, 0, 3, 3}}, type, format, !is_integer(type) && type != f64),
                          random);
            EXPECT_TRUE(run.holds());
            EXPECT_EQ(run.forward[DNNL_ARG_DST][0], lowest(type));
        }
    }
}

TEST(PoolingHardInputs, WindowSlightlyWiderThanItsImage) {
    Random random;
    EXPECT_TRUE(passes(pooling(pooling_max, {{3, 3, 3, 1}}, f32, Format::plain, true), random));
}

TEST(PoolingHardInputs, WindowsAroundTheRangeOfAByte) {
    Random random;
    for (const int64_t kernel : {255, 256, 257}) {
        WindowRun run(pooling(pooling_max, {{kernel + 2, kernel}}, f32, Format::channels_last, true), random);
        run.forward[DNNL_ARG_SRC].assign([](int64_t i) { return i; });
        EXPECT_TRUE(run.holds());
    }
}

TEST(PoolingHardInputs, RefusesImpossibleWindows) {
    WindowProblem p = pooling(pooling_max, {{3, 3}}, f32, Format::plain, false);
    for (const auto &refusal : impossible_slides()) {
        p.slides = {refusal.second};
        EXPECT_INVALID(refusal.first, make_primitive_desc(p)) << describe(p);
    }
}

} // namespace
} // namespace spinel::test
