// Eltwise, binary and PReLU.
#include <algorithm>

#include "support/execution.h"

namespace spinel::test {
namespace {

using Type::f32, Type::f64, Type::s8;
using enum dnnl::algorithm;
constexpr auto training = dnnl::prop_kind::forward_training;

dnnl::eltwise_forward::primitive_desc eltwise_pd(const PostOp &f, const Operands &o) {
    return {test_engine(),   training, f.algorithm, o[DNNL_ARG_SRC],
            o[DNNL_ARG_DST], f.alpha,  f.beta,      o.attributes.to_dnnl()};
}

/// Fills src from the domain of the function, and checks the forward pass.
void check_eltwise(Execution &run, const PostOp &f, Random &random) {
    const bool positive = f.algorithm == eltwise_pow || std::isnan(eltwise(f.algorithm, -1.0, f.alpha, f.beta));
    const double limit = random.pick({1, 4, 12});
    Tensor &src = run[DNNL_ARG_SRC];
    if (!is_integer(src.type())) src.fill(random, [&] { return random.real(positive ? 0.1 : -limit, limit); });
    run.expect(DNNL_ARG_DST,
               [&](int64_t i) { return eltwise(f.algorithm, Interval::exactly(src[i]), f.alpha, f.beta); });
    EXPECT_TRUE(run.passes());
}

TEST(Eltwise, Forward) {
    const auto check = [](Random &random, Size size, Algorithm algorithm) {
        const PostOp f = random_eltwise(random, algorithm);
        const Type type = random_data_type(random);
        Operands o = random_ends(random, random_dims(random, size), type, random_type_beside(random, type));
        o.maybe_in_place(random, DNNL_ARG_SRC);
        o.add_random_attributes(random);
        Execution run(eltwise_pd(f, o), o, random);
        check_eltwise(run, f, random);
    };
    for_each_size(8, 3, [&](Random &random, Size size) {
        if (size == Size::large) return check(random, size, random.pick(eltwise_algorithms()));
        for (const Algorithm algorithm : eltwise_algorithms()) check(random, size, algorithm);
    });
}

TEST(Eltwise, NanPropagatesAndInfinitiesGiveTheLimit) {
    for_each_case(4, [](Random &random) {
        for (const Algorithm algorithm : eltwise_algorithms()) {
            PostOp f = random_eltwise(random, algorithm);
            if (algorithm == eltwise_pow) f.beta = random.pick({2.0F, 3.0F, -1.0F});
            const Type type = random_float_type(random);
            const Operands o = random_ends(random, {3, 23}, type, type);
            Execution run(eltwise_pd(f, o), o, random);
            run[DNNL_ARG_SRC].fill(random, [&] { return random.pick({NAN, INFINITY, -INFINITY, 1.0F}); });
            run.expect(DNNL_ARG_DST, [&](int64_t i) {
                const double x = run[DNNL_ARG_SRC][i];
                if (std::isfinite(x)) return eltwise(algorithm, Interval::exactly(x), f.alpha, f.beta);
                const double limit = eltwise(algorithm, std::copysign(1e100, x), f.alpha, f.beta);
                if (std::isnan(x) || std::abs(limit) > 200) return Interval::exactly(x * x * limit);
                return Interval::around(limit, 1e-30 + 4 * f32_unit * std::abs(limit));
            });
            EXPECT_TRUE(run.passes());
        }
    });
}

int backward_data_of(Algorithm algorithm) {
    return std::string(name_of(algorithm)).ends_with("use_dst_for_bwd") ? DNNL_ARG_DST : DNNL_ARG_SRC;
}

/// The slope, given the argument that the backward pass reads. At a kink it lies between those of the two sides.
Interval slope_at(const PostOp &f, double x) {
    switch (f.algorithm) {
    case eltwise_clip_v2_use_dst_for_bwd: return Interval::exactly(f.alpha < x && x < f.beta);
    case eltwise_elu_use_dst_for_bwd: return Interval::exactly(x > 0 ? 1 : x + f.alpha);
    case eltwise_exp_use_dst_for_bwd: return Interval::exactly(x);
    case eltwise_logistic_use_dst_for_bwd: return Interval::exactly(x * (1 - x));
    case eltwise_relu_use_dst_for_bwd: return Interval::exactly(x > 0 ? 1 : f.alpha);
    case eltwise_sqrt_use_dst_for_bwd: return Interval::exactly(0.5 / x);
    case eltwise_tanh_use_dst_for_bwd: return Interval::exactly(1 - x * x);
    default:
        const auto at = [&](double point) { return eltwise(f.algorithm, point, f.alpha, f.beta); };
        const double step = 0x1p-24, left = (at(x) - at(x - step)) / step, right = (at(x + step) - at(x)) / step;
        return {std::min(left, right), std::max(left, right)};
    }
}

Execution eltwise_backward(const PostOp &f, const Operands &o, Random &random, Execution *forward = nullptr) {
    const Desc &data = o[backward_data_of(f.algorithm)];
    const auto hint = eltwise_pd(f, {{{DNNL_ARG_SRC, data}}, {{DNNL_ARG_DST, data}}});
    return {dnnl::eltwise_backward::primitive_desc(test_engine(), f.algorithm, o[DNNL_ARG_DIFF_SRC],
                                                   o[DNNL_ARG_DIFF_DST], data, f.alpha, f.beta, hint),
            o, random, forward};
}

void check_eltwise_backward(Random &random, Size size, Algorithm algorithm, Type type) {
    if (algorithm == eltwise_round) return;
    const PostOp f = random_eltwise(random, algorithm);
    const Dims dims = random_dims(random, size);
    const Operands ends = random_ends(random, dims, type, type);
    Execution forward(eltwise_pd(f, ends), ends, random);
    check_eltwise(forward, f, random);

    const int data = backward_data_of(algorithm);
    Operands o = random_gradients(random, dims, type);
    o.inputs[data] = forward[data].desc();
    if (type != f64) o.maybe_in_place(random, DNNL_ARG_DIFF_DST);
    Execution run = eltwise_backward(f, o, random, &forward);
    run.expect(DNNL_ARG_DIFF_SRC, [&](int64_t i) {
        const Interval slope = slope_at(f, run[data][i]);
        return slope.widened(32 * f32_unit * (1 + slope.magnitude())) * run[DNNL_ARG_DIFF_DST][i];
    });
    EXPECT_TRUE(run.passes());
}

TEST(Eltwise, Backward) {
    for_each_size(3, 1, [](Random &random, Size size) {
        if (size == Size::large) return check_eltwise_backward(random, size, eltwise_gelu_erf, f32);
        for (const Algorithm algorithm : eltwise_algorithms()) {
            for (const Type type : {random_float_type(random), f64})
                check_eltwise_backward(random, size, algorithm, type);
        }
    });
}

TEST(Eltwise, SlopesAtTheKinks) {
    Random random;
    const Desc desc = row_major({3}, f32);
    const Operands o{{{DNNL_ARG_SRC, desc}, {DNNL_ARG_DIFF_DST, desc}}, {{DNNL_ARG_DIFF_SRC, desc}}};
    const std::map<Algorithm, std::vector<double>> slopes = {{eltwise_relu, {-1, -1, 1}},
                                                             {eltwise_abs, {-1, 0, 1}},
                                                             {eltwise_clip, {0, 1, 1}},
                                                             {eltwise_clip_v2, {0, 1, 0}}};
    for (const auto &[algorithm, expected] : slopes) {
        Execution run = eltwise_backward(PostOp::eltwise(algorithm, -1, 1), o, random);
        run[DNNL_ARG_SRC].assign([](int64_t i) { return i - 1; });
        run[DNNL_ARG_DIFF_DST].assign([](int64_t) { return 1; });
        run.execute();
        EXPECT_EQ(run[DNNL_ARG_DIFF_SRC].values(), expected) << name_of(algorithm);
    }
}

Execution binary_execution(Algorithm algorithm, const Operands &o, Random &random) {
    return {dnnl::binary::primitive_desc(test_engine(), algorithm, o[DNNL_ARG_SRC_0], o[DNNL_ARG_SRC_1],
                                         o[DNNL_ARG_SRC_2], o[DNNL_ARG_DST], o.attributes.to_dnnl()),
            o, random};
}

void check_binary(Algorithm algorithm, const Operands &o, Random &random) {
    Execution run = binary_execution(algorithm, o, random);
    const Dims &dims = run[DNNL_ARG_DST].dims();
    const std::vector<double> xs = run[DNNL_ARG_SRC_0].values(dims), ys = run[DNNL_ARG_SRC_1].values(dims);
    const auto scaled = [&](int argument, double x) {
        const int scale = DNNL_ARG_ATTR_SCALES | argument;
        return run.has(scale) ? Interval::exactly(x) * run[scale][0] : Interval::exactly(x);
    };
    run.expect(DNNL_ARG_DST, [&](int64_t i) {
        const Interval x = scaled(DNNL_ARG_SRC_0, xs[i]), y = scaled(DNNL_ARG_SRC_1, ys[i]);
        const bool condition = algorithm != binary_select || run[DNNL_ARG_SRC_2][i] != 0;
        Interval all = {INFINITY, -INFINITY};
        for (const double point : {y.lo, y.hi, std::clamp(x.lo, y.lo, y.hi)}) {
            const Interval one = binary(algorithm, x, point, condition);
            all = {std::min(all.lo, one.lo), std::max(all.hi, one.hi)};
        }
        return all;
    });
    EXPECT_TRUE(run.passes());
}

TEST(Binary, BroadcastsEitherSide) {
    for_each_size(300, 4, [](Random &random, Size size) {
        const Algorithm algorithm = random.pick(binary_algorithms());
        const Dims dims = random_dims(random, size);
        const int first = random.pick({-1, -1, random.mask(dims.size())});
        const int second = random.pick({-1, 0, random.mask(dims.size()), random.mask(dims.size())}) | ~first;
        const Type type = random_data_type(random);
        Operands o{
            {{DNNL_ARG_SRC_0, random_layout(random, masked(dims, first), type)},
             {DNNL_ARG_SRC_1, random_layout_or_any(random, masked(dims, second), random_type_beside(random, type))}},
            {{DNNL_ARG_DST, random_layout_or_any(random, dims, random_type_beside(random, type))}}};
        if (algorithm == binary_select) o.inputs[DNNL_ARG_SRC_2] = random_layout(random, dims, s8);
        // Small integers are often equal, or zero.
        if (algorithm == binary_select || random.chance(0.5)) o.data = Data::small_integers;
        o.maybe_in_place(random, random.pick({DNNL_ARG_SRC_0, DNNL_ARG_SRC_1}));
        o.add_random_attributes(random, {DNNL_ARG_SRC_0, DNNL_ARG_SRC_1});
        check_binary(algorithm, o, random);
    });
}

TEST(Binary, AddKeepsTheStridesOfItsFirstInput) {
    Random random;
    const Desc plain = row_major({2, 4}, f32), strided({2, 4}, f32, Dims{16, 4});
    for (const Desc &dst : {plain, strided, any_layout({2, 4}, f32)})
        check_binary(binary_add, {{{DNNL_ARG_SRC_0, strided}, {DNNL_ARG_SRC_1, plain}}, {{DNNL_ARG_DST, dst}}}, random);
}

TEST(Binary, NanPropagatesFromEitherSide) {
    Random random;
    const Desc desc = row_major({67}, f32);
    const Operands o{{{DNNL_ARG_SRC_0, desc}, {DNNL_ARG_SRC_1, desc}}, {{DNNL_ARG_DST, desc}}};
    for (const Algorithm algorithm : {binary_add, binary_sub, binary_mul, binary_div, binary_min, binary_max}) {
        Execution run = binary_execution(algorithm, o, random);
        for (int i = 0; i < 67; ++i) run[i % 2 ? DNNL_ARG_SRC_0 : DNNL_ARG_SRC_1].set(i, NAN);
        run.expect(DNNL_ARG_DST, [](int64_t) { return Interval::exactly(NAN); });
        EXPECT_TRUE(run.passes());
    }
}

TEST(Prelu, ForwardAndBackward) {
    for_each_size(100, 3, [](Random &random, Size size) {
        const Dims dims = random_dims(random, size), shared = masked(dims, random.mask(dims.size()));
        const Type type = size == Size::small ? random_data_type(random) : random_float_type(random);
        Operands o = random_ends(random, dims, type, type);
        o.inputs[DNNL_ARG_WEIGHTS] = random_layout_or_any(random, shared, random_type_beside(random, type));
        const dnnl::prelu_forward::primitive_desc pd(test_engine(), training, o[DNNL_ARG_SRC], o[DNNL_ARG_WEIGHTS],
                                                     o[DNNL_ARG_DST]);
        Execution forward(pd, o, random);
        const std::vector<double> x = forward[DNNL_ARG_SRC].values(), w = forward[DNNL_ARG_WEIGHTS].values(dims);
        forward.expect(DNNL_ARG_DST, [&](int64_t i) { return Interval::exactly(x[i]) * (x[i] > 0 ? 1 : w[i]); });
        ASSERT_TRUE(forward.passes());
        if (is_integer(type)) return;

        o.inputs[DNNL_ARG_DIFF_DST] = random_layout_or_any(random, dims, type);
        o.outputs = {{DNNL_ARG_DIFF_SRC, random_layout_or_any(random, dims, type)},
                     {DNNL_ARG_DIFF_WEIGHTS, random_layout_or_any(random, shared, type)}};
        Execution run(dnnl::prelu_backward::primitive_desc(test_engine(), o[DNNL_ARG_SRC], o[DNNL_ARG_WEIGHTS],
                                                           o[DNNL_ARG_DIFF_SRC], o[DNNL_ARG_DIFF_WEIGHTS],
                                                           o[DNNL_ARG_DIFF_DST], pd),
                      o, random, &forward);
        const std::vector<double> g = run[DNNL_ARG_DIFF_DST].values();
        const std::vector<int64_t> weight_of = covering_positions(shared, dims);
        std::vector<Dot> sums(volume(shared));
        for (size_t i = 0; i < x.size(); ++i) sums[weight_of[i]].add(std::min(x[i], 0.0) * g[i]);
        run.expect(DNNL_ARG_DIFF_SRC, [&](int64_t i) { return Interval::exactly(g[i]) * (x[i] > 0 ? 1 : w[i]); });
        run.expect(DNNL_ARG_DIFF_WEIGHTS, [&](int64_t i) { return sums[i].in_f32(); });
        EXPECT_TRUE(run.passes());
    });
}

} // namespace
} // namespace spinel::test
