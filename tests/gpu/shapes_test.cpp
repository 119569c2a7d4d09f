// The aligned and large problems that reach a GPU's tuned kernels, which random layouts seldom do.
#include "convolution/run.h"
#include "matmul/run.h"
#include "reorder/run.h"

namespace spinel::test {
namespace {

using enum Type;

void maybe_fuse(Random &random, Attributes &attributes, const Desc &dst) {
    if (random.chance(0.5)) return;
    attributes.post_ops.push_back(
        random_eltwise(random, random.pick({Algorithm::eltwise_relu, Algorithm::eltwise_swish})));
    attributes.post_ops.push_back(random.chance(0.5) ? PostOp::sum(1) : PostOp::binary(Algorithm::binary_mul, dst));
}

TEST(GpuShapes, AlignedProducts) {
    for_each_case(60, [](Random &random) {
        const Type src = random.pick({bf16, bf16, f16, s8, u8, f32});
        const int64_t m = 16 * random.integer(3, 50), n = 16 * random.integer(3, 50), k = 16 * random.integer(2, 50);
        MatmulProblem p = plain_matmul(
            {m, n, k},
            {src, is_integer(src) ? s8 : src, is_integer(src) ? random.pick({s32, f32}) : random.pick({src, f32})});
        if (random.chance(0.2)) p.src = Desc({m, k}, src, Tag::ba);
        if (random.chance(0.7)) p.weights = Desc({k, n}, p.weights.get_data_type(), Tag::ba);
        if (random.chance(0.3)) p.bias = row_major({1, n}, is_integer(src) ? f32 : p.dst.get_data_type());
        if (src == f32 && random.chance(0.6)) p.attributes.fpmath = dnnl::fpmath_mode::tf32;
        if (is_integer(src) && random.chance(0.5))
            p.attributes.zero_points[random.pick({DNNL_ARG_SRC, DNNL_ARG_WEIGHTS})] = {0, s32};
        maybe_fuse(random, p.attributes, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(GpuShapes, FewRowsByQuantizedWeights) {
    for_each_case(80, [](Random &random) {
        const Type src = random.pick({bf16, bf16, f16, s8, f8_e4m3});
        const Type weights = src == f8_e4m3 ? src
                             : src == s8    ? random.pick({s8, s4})
                                            : random.pick({src, s4, u4, u4, s8, u8, f8_e4m3, f4_e2m1});
        const int64_t group = random.pick({32, 64, 128, 128}), k = group * random.integer(1, 24);
        MatmulProblem p = plain_matmul({random.extent(1, 32), 2 * random.extent(8, 400), k},
                                       {src, weights, random.pick({f32, bf16})});
        p.any_weights = true;
        if (bits_of(weights) <= 8)
            p.attributes.scales[DNNL_ARG_WEIGHTS] = {3, random.pick({f32, bf16, f16}), {group, 1}};
        if (is_integer(weights) && random.chance(0.5))
            p.attributes.zero_points[DNNL_ARG_WEIGHTS] = {3, random.pick({u4, s8}), {group, 1}};
        if (bits_of(src) == 8 && random.chance(0.5)) p.attributes.scales[DNNL_ARG_SRC] = {3, f32, {1, group}};
        maybe_fuse(random, p.attributes, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(GpuShapes, ConvolutionsOfWholeChannelVectors) {
    for_each_case(90, [](Random &random) {
        const Type type = random.pick({bf16, bf16, f16, f32, s8});
        Convolution p{random.pick({Kind::convolution, Kind::convolution, Kind::deconvolution}),
                      type == s8 || random.chance(0.6) ? Pass::forward_inference : random.pick(all_passes),
                      {random.integer(1, 12), 1, random.pick({64, 128, 96, 80, 24}), 8 * random.integer(2, 20),
                       random_slides(random, random.pick({1, 2, 2, 2, 3}), 400)}};
        p.lay_out(random, {type, type, type == s8 ? s32 : type}, Format::any);
        if (p.is_forward() && random.chance(0.3)) p.attributes.post_ops.push_back(PostOp::sum(1));
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(GpuShapes, WorkForVendorLibraries) {
    if (setting("SPINEL_VENDOR_LIBRARIES", "1") == "0") GTEST_SKIP() << "they are turned off";
    for_each_case(24, [](Random &random) {
        const Type type = random.pick({f32, f32, f64, bf16, f16});
        const int64_t batch = random.pick({1, 3}), m = random.integer(520, 700), n = random.integer(520, 700),
                      k = random.integer(520, 700);
        MatmulProblem p{{{batch, m, k}, type, random.pick({Tag::abc, Tag::acb})},
                        {{random.pick({batch, int64_t{1}}), k, n}, type, random.pick({Tag::abc, Tag::acb})},
                        {{batch, m, n}, type == f64 ? f64 : random.pick({type, f32}), Tag::abc}};
        if (random.chance(0.5)) p.bias = row_major({1, 1, n}, p.dst.get_data_type());
        EXPECT_TRUE(passes(p, random));
    });
    for_each_case(12, [](Random &random) {
        const Type type = random.pick({bf16, f16});
        const auto slide = [&] {
            const int64_t padding = random.integer(0, 2);
            return Slide{random.integer(30, 40),
                         random.pick({3, 4}),
                         random.pick({1, 1, 2}),
                         random.pick({0, 0, 1}),
                         padding,
                         padding};
        };
        Convolution p{Kind::convolution,
                      Pass::forward_inference,
                      {8, 1, random.pick({8, 72, 96}), 8 * random.integer(16, 24), {slide(), slide()}}};
        EXPECT_TRUE(passes(p.lay_out(random, {type, type, type}, Format::any), random));
    });
}

TEST(GpuShapes, DepthwiseOverManyOutputs) {
    for_each_case(6, [](Random &random) {
        const Type type = random.pick({bf16, f32});
        const int64_t kernel = random.pick({3, 3, 5}), stride = random.pick({1, 1, 2});
        const auto slide = [&] {
            return Slide{stride * random.integer(40, 60), kernel, stride, 0, kernel / 2, kernel / 2};
        };
        Convolution p{Kind::convolution,
                      Pass::forward_inference,
                      {stride == 1 ? 8 : 3, 8 * random.integer(12, 20), 1, 1, {slide(), slide()}}};
        EXPECT_TRUE(
            passes(p.lay_out(random, {type, type, type, f32}, random.pick({Format::any, Format::any, Format::plain})),
                   random));
    });
}

TEST(GpuShapes, LayerNormsOfManyRows) {
    for_each_case(4, [](Random &random) {
        const int64_t rows = random.integer(9000, 12000), columns = 8 * random.integer(24, 100);
        const Desc data = row_major({rows, columns}, random.pick({bf16, f32}));
        Execution run(dnnl::layer_normalization_forward::primitive_desc(test_engine(), Pass::forward_inference, data,
                                                                        data, 0, dnnl::normalization_flags::use_scale),
                      {{{DNNL_ARG_SRC, data}, {DNNL_ARG_SCALE, row_major({columns}, f32)}}, {{DNNL_ARG_DST, data}}},
                      random);
        // Each row has two values, as often as each other, so it becomes -1 and 1.
        const auto sign = [&](int64_t i) { return (i + i / columns) % 2 ? 1.0 : -1.0; };
        run[DNNL_ARG_SRC].assign([&](int64_t i) {
            return static_cast<double>(i / columns % 7) + sign(i) * static_cast<double>(1 + i / columns % 5);
        });
        const std::vector<double> scales = run[DNNL_ARG_SCALE].values();
        run.expect(DNNL_ARG_DST,
                   [&](int64_t i) { return Interval::around(sign(i) * scales[i % columns], 8 * f32_unit); });
        EXPECT_TRUE(run.passes());
    });
}

// Many blocks share each channel.
TEST(GpuShapes, BatchNormsOfFewChannels) {
    for_each_case(12, [](Random &random) {
        const int64_t channels = random.pick({3, 8, 24, 72}), length = 2 * random.integer(60000, 200000) / channels * 2;
        const Desc data({1, channels, length}, random.pick({bf16, f32}), random.pick({Tag::abc, Tag::acb})),
            statistics = row_major({channels}, f32);
        Execution run(dnnl::batch_normalization_forward::primitive_desc(test_engine(), Pass::forward_training, data,
                                                                        data, 0, dnnl::normalization_flags::none),
                      {{{DNNL_ARG_SRC, data}},
                       {{DNNL_ARG_DST, data}, {DNNL_ARG_MEAN, statistics}, {DNNL_ARG_VARIANCE, statistics}}},
                      random);
        // The halves of a channel differ, so that no block's own statistics are right.
        const auto sign = [&](int64_t i) { return i % length < length / 2 ? 1.0 : -1.0; };
        const double size = data.get_data_type() == f32 ? 500 : 8;
        const auto mean = [&](int64_t channel) { return size - static_cast<double>(channel % 7); };
        const auto deviation = [](int64_t channel) { return static_cast<double>(1 + channel % 5); };
        run[DNNL_ARG_SRC].assign([&](int64_t i) { return mean(i / length) + sign(i) * deviation(i / length); });
        run.expect(DNNL_ARG_DST, [&](int64_t i) { return Interval::around(sign(i), 64 * size * f32_unit); });
        run.expect(DNNL_ARG_MEAN, [&](int64_t i) { return Interval::around(mean(i), 32 * size * f32_unit); });
        run.expect(DNNL_ARG_VARIANCE, [&](int64_t i) {
            const double variance = deviation(i) * deviation(i);
            return Interval::around(variance, 256 * variance * f32_unit);
        });
        EXPECT_TRUE(run.passes());
    });
}

TEST(GpuShapes, ImagesChangeTheirLayout) {
    for_each_case(12, [](Random &random) {
        const Dims dims{random.integer(1, 9), 8 * random.integer(1, 20), 4 * random.integer(1, 15),
                        2 * random.integer(1, 30)};
        const Type type = random.pick({bf16, f32, u8});
        ReorderProblem p{{dims, type, random.pick({Tag::nchw, Tag::nhwc})},
                         {dims, random.pick({type, type, f16}), random.pick({Tag::nchw, Tag::nhwc, Tag::nChw16c})}};
        EXPECT_TRUE(passes(p, random));
    });
}

} // namespace
} // namespace spinel::test
