// Convolution, deconvolution and inner product, on random problems.
#include "convolution/run.h"
#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

using enum Type;

ConvolutionShape random_shape(Random &random, Kind kind, Size size) {
    const bool large = size == Size::large;
    const auto channels = [&] { return large ? random.extent(24, 150) : random.extent(1, 40); };
    ConvolutionShape shape{random.integer(1, 3), 1, channels(), channels(), {}};
    if (kind == Kind::inner_product) {
        shape.batch = random.extent(1, large ? 300 : 20);
        shape.slides.resize(random.integer(0, 3));
        for (Slide &slide : shape.slides) slide.input = slide.kernel = random.integer(1, 3);
        return shape;
    }
    shape.slides = random_slides(random, random.pick({1, 2, 2, 2, 3}), large ? 260 : random.pick({10, 30, 70}));
    const auto regroup = [&](int64_t groups, int64_t inputs, int64_t outputs) {
        shape.groups = groups, shape.inputs = inputs, shape.outputs = outputs;
    };
    const int64_t few = random.pick({2, 3, 4, 4, 8});
    switch (random.integer(0, 9)) {
    case 0:
    case 1: regroup(shape.inputs, 1, 1); break;
    case 2: regroup(shape.inputs / 2 + 1, 1, random.integer(2, 3)); break;
    case 3: regroup(shape.inputs / few + 2, few, random.chance(0.7) ? few : random.integer(1, 5)); break;
    case 4: regroup(few / 2 + 1, shape.inputs / 2 + 1, shape.outputs / 2 + 1); break;
    case 5: shape.inputs = random.integer(1, 4); break;
    default: break;
    }
    return shape;
}

ConvolutionTypes random_floats(Random &random, Pass pass) {
    const Type type = random.pick({f32, f32, f32, f32, bf16, bf16, f16, f64});
    const auto maybe_wider = [&] { return type != f64 && random.chance(0.5) ? f32 : type; };
    ConvolutionTypes types{type, type, type, random.chance(0.6) ? maybe_wider() : undef};
    (pass == Pass::backward_data      ? types.src
     : pass == Pass::backward_weights ? types.weights
                                      : types.dst) = maybe_wider();
    return types;
}

ConvolutionTypes random_integers(Random &random) {
    return {random.pick({u8, s8}), s8, random.pick({s32, s32, f32, f32, s8, u8, bf16}),
            random.pick({undef, undef, f32, s32})};
}

void add_random_scales(Random &random, Convolution &p) {
    if (random.chance(0.7)) p.attributes.scales[DNNL_ARG_SRC] = {};
    if (random.chance(0.8)) p.attributes.scales[DNNL_ARG_WEIGHTS] = {.mask = random.pick({0, p.per_channel()})};
    if (random.chance(0.4)) p.attributes.scales[DNNL_ARG_DST] = {};
}

void add_random_zero_points(Random &random, Convolution &p) {
    for (const auto &[argument, mask] :
         {std::pair{DNNL_ARG_SRC, 2}, {DNNL_ARG_WEIGHTS, p.per_channel()}, {DNNL_ARG_DST, 2}}) {
        if (!random.chance(argument == DNNL_ARG_SRC ? 0.6 : 0.25)) continue;
        p.attributes.zero_points[argument] = {.mask = random.pick({0, mask}), .type = s32};
    }
}

Convolution random_problem(Random &random, Kind kind, Pass pass, ConvolutionTypes types, Size size) {
    Convolution p{kind, pass, random_shape(random, kind, size)};
    p.data = random.chance(0.3) ? Data::small_integers : Data::full_range;
    p.attributes.user_scratchpad = random.chance(0.3);
    return p.lay_out(random, types);
}

class Correlation : public testing::TestWithParam<Kind> {
protected:
    /// Scales a number of cases: a convolution has the most to cover.
    static int cases(int count) { return GetParam() == Kind::convolution ? count : count / 3; }
};

INSTANTIATE_TEST_SUITE_P(, Correlation, testing::ValuesIn(all_kinds), [](const auto &kind) {
    return dnnl_prim_kind2str(static_cast<dnnl_primitive_kind_t>(kind.param));
});

TEST_P(Correlation, EveryPassIsTheDefiningSum) {
    for_each_size(cases(420), cases(42), [](Random &random, Size size) {
        const Pass pass = random.pick(all_passes);
        EXPECT_TRUE(passes(random_problem(random, GetParam(), pass, random_floats(random, pass), size), random));
    });
}

TEST_P(Correlation, Int8IsExactWithZeroPoints) {
    for_each_size(cases(150), cases(9), [](Random &random, Size size) {
        Convolution p =
            random_problem(random, GetParam(), Pass::forward_inference, {random.pick({u8, s8}), s8, s32}, size);
        add_random_zero_points(random, p);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST_P(Correlation, ScalesAndPostOps) {
    for_each_size(cases(210), cases(9), [](Random &random, Size size) {
        const Pass pass = Pass::forward_inference;
        const bool int8 = random.chance(0.5);
        Convolution p = random_problem(random, GetParam(), pass,
                                       int8 ? random_integers(random) : random_floats(random, pass), size);
        if (random.chance(int8 ? 0.9 : 0.2)) add_random_scales(random, p);
        if (int8 && random.chance(0.5)) add_random_zero_points(random, p);
        if (random.chance(0.8)) p.attributes.post_ops = random_post_ops(random, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST_P(Correlation, ZeroDimensions) {
    for_each_case(cases(45), [](Random &random) {
        Convolution p{GetParam(), random.pick(all_passes), random_shape(random, GetParam(), Size::small)};
        *random.pick({&p.shape.batch, &p.shape.batch, &p.shape.inputs, &p.shape.outputs}) = 0;
        EXPECT_TRUE(passes(p.lay_out(random, random_floats(random, p.pass)), random));
    });
}

TEST_P(Correlation, GradientsMatchFiniteDifferences) {
    for_each_case(cases(15), [](Random &random) {
        Convolution p{GetParam(), Pass::forward_training, random_shape(random, GetParam(), Size::small)};
        SCOPED_TRACE(describe(p.lay_out(random, {f64, f64, f64, f64})));
        ConvolutionRun forward(p, random);
        for (const Pass pass : {Pass::backward_data, Pass::backward_weights}) {
            p.pass = pass;
            EXPECT_TRUE(ConvolutionRun(p, random, &forward).holds());
        }
    });
}

TEST(Convolution, WinogradAndAutoAreCloseInNorm) {
    for_each_case(40, [](Random &random) {
        Convolution p{random.chance(0.8) ? Kind::convolution : Kind::deconvolution,
                      random.pick(all_passes),
                      {random.integer(1, 3), 1, random.extent(4, 100), random.extent(4, 100), {}}};
        for (int axis = 0; axis < 2; ++axis) {
            p.shape.slides.push_back(
                {random.integer(3, 18), 3, 1, 0, random.pick({0, 1, 1, 3}), random.pick({0, 1, 1, 3})});
        }
        if (random.chance(0.15)) p.shape = random_shape(random, p.kind, Size::small);
        p.winograd = true, p.automatic = random.chance(0.4);
        p.lay_out(random, random_floats(random, p.pass));
        if (p.is_forward() && random.chance(0.5)) p.attributes.post_ops = random_post_ops(random, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

void copy(Tensor &to, const Tensor &from) {
    to.assign([&](int64_t i) { return from[i]; });
}

// On small integers every step is exact, so the fused result equals that of two convolutions that are each checked.
TEST(Convolution, DepthwisePostOpIsASecondConvolution) {
    for_each_case(24, [](Random &random) {
        constexpr int marker = DNNL_ARG_ATTR_POST_OP_DW, weights_scales = DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS;
        const Type type = random.pick({f32, f32, bf16, f16, u8}), weights = type == u8 ? s8 : type;
        const ConvolutionTypes types{type, weights, random.pick({type, f32}), random.pick({undef, f32})};
        const int64_t channels = random.extent(2, 70), kernel = random.pick({3, 3, 5}), stride = random.integer(1, 2);
        Convolution first{Kind::convolution,
                          Pass::forward_inference,
                          {random.integer(1, 2),
                           1,
                           random.extent(1, 40),
                           channels,
                           {{random.integer(1, 12)}, {random.integer(1, 12)}}}};
        Convolution second = first;
        second.shape.groups = channels, second.shape.inputs = second.shape.outputs = 1;
        for (Slide &slide : second.shape.slides) slide = {slide.input, kernel, stride, 0, kernel / 2, kernel / 2};
        first.lay_out(random, {type, weights, type, f32});
        second.lay_out(random, types);
        for (Convolution *p : {&first, &second}) {
            p->data = Data::small_integers;
            p->attributes.post_ops = {PostOp::eltwise(Algorithm::eltwise_relu, p == &first ? 0 : 0.5)};
            if (type == u8) p->attributes.scales[DNNL_ARG_WEIGHTS] = {.mask = p->per_channel()};
        }
        SCOPED_TRACE(describe(first) + "\n" + describe(second));
        ConvolutionRun head(first, random), tail(second, random);
        ASSERT_TRUE(head.holds());
        copy(tail[DNNL_ARG_SRC], head[DNNL_ARG_DST]);
        ASSERT_TRUE(tail.holds());

        dnnl::primitive_attr attr = first.attributes.to_dnnl();
        dnnl::post_ops chain = attr.get_post_ops();
        chain.append_dw(weights, types.bias, types.dst, kernel, stride, kernel / 2);
        chain.append_eltwise(Algorithm::eltwise_relu, 0.5, 0);
        attr.set_post_ops(chain);
        if (type == u8) attr.set_scales_mask(marker | DNNL_ARG_WEIGHTS, second.per_channel());
        Operands operands{{{DNNL_ARG_SRC, first.src},
                           {DNNL_ARG_WEIGHTS, first.weights},
                           {DNNL_ARG_BIAS, first.bias},
                           {marker | DNNL_ARG_WEIGHTS, any_layout(second.weights.get_dims(), weights)}},
                          {{DNNL_ARG_DST, any_layout(second.dst.get_dims(), types.dst)}}};
        if (types.bias != undef) operands.inputs[marker | DNNL_ARG_BIAS] = any_layout({channels}, types.bias);
        Execution fused(make_primitive_desc(first, attr), operands, random);
        for (const int argument : {weights_scales, marker | weights_scales}) {
            if (type == u8) fused.add_input(argument, row_major({channels}, f32));
        }
        for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, weights_scales}) {
            if (fused.has(argument)) copy(fused[argument], head[argument]);
            if (fused.has(marker | argument)) copy(fused[marker | argument], tail[argument]);
        }
        fused.expect(DNNL_ARG_DST, [&](int64_t i) { return Interval::exactly(tail[DNNL_ARG_DST][i]); });
        EXPECT_TRUE(fused.passes());
    });
}

} // namespace
} // namespace spinel::test
