// Reduction and softmax.
#include <algorithm>
#include <cfloat>

#include "support/execution.h"

namespace spinel::test {
namespace {

using Type::f32, Type::f64, Type::u8;
using enum dnnl::algorithm;

/// The elements of a tensor that each element of a reduction of it covers.
struct Groups {
    std::vector<int64_t> of;
    std::vector<std::vector<double>> members;

    Groups(const Tensor &tensor, const Dims &kept)
        : of(covering_positions(kept, tensor.dims())), members(volume(kept)) {
        for (size_t i = 0; const double x : tensor.values()) members[of[i++]].push_back(x);
    }
};

struct Reduction {
    Algorithm algorithm;
    float p = 0, epsilon = 0;

    Execution on(const Operands &o, Random &random) const {
        return {dnnl::reduction::primitive_desc(test_engine(), algorithm, o[DNNL_ARG_SRC], o[DNNL_ARG_DST], p, epsilon,
                                                o.attributes.to_dnnl()),
                o, random};
    }

    Interval operator()(const std::vector<double> &xs) const {
        if (std::ranges::any_of(xs, [](double x) { return std::isnan(x); })) return Interval::exactly(NAN);
        Dot total;
        double product = 1;
        for (const double x : xs) total.add(p > 0 ? std::pow(std::abs(x), p) : x), product *= x;
        switch (algorithm) {
        case reduction_max: return Interval::exactly(std::ranges::max(xs));
        case reduction_min: return Interval::exactly(std::ranges::min(xs));
        case reduction_mul: return Interval::around(product, 32 * f32_unit * std::abs(product));
        case reduction_sum: return total.in_f32();
        case reduction_mean: return std::isinf(total.sum) ? total.in_f32() : total.in_f32() / total.length;
        default:
            const bool adds = algorithm == reduction_norm_lp_sum || algorithm == reduction_norm_lp_power_p_sum;
            const bool roots = algorithm == reduction_norm_lp_sum || algorithm == reduction_norm_lp_max;
            const double guarded = adds ? total.sum + epsilon : std::max<double>(total.sum, epsilon);
            const double y = roots ? std::pow(guarded, 1.0 / p) : guarded;
            return Interval::around(y, y * f32_unit * (64 + 2 * std::sqrt(total.length)));
        }
    }

    testing::AssertionResult passes(Execution &run) const {
        const Groups groups(run[DNNL_ARG_SRC], run[DNNL_ARG_DST].dims());
        run.expect(DNNL_ARG_DST, [&](int64_t i) { return (*this)(groups.members[i]); });
        return run.passes();
    }
};

Reduction random_reduction(Random &random) {
    if (random.chance(0.6))
        return {random.pick({reduction_max, reduction_min, reduction_sum, reduction_mul, reduction_mean})};
    return {random.pick({reduction_norm_lp_max, reduction_norm_lp_sum, reduction_norm_lp_power_p_max,
                         reduction_norm_lp_power_p_sum}),
            random.pick({1.0F, 2.0F, 2.0F, 3.0F, 1.5F}), random.pick({0.0F, 1e-3F, 2.0F})};
}

TEST(Reduction, EveryAlgorithmOverAnyAxes) {
    for_each_size(300, 14, [](Random &random, Size size) {
        const Reduction reduction = random_reduction(random);
        const Dims dims = random_dims(random, size);
        Dims kept = masked(dims, random.pick({-1, random.mask(dims.size())}) & ~(1 << random_axis(random, dims)));
        for (size_t axis = 0; axis < dims.size(); ++axis) kept[axis] = std::min(kept[axis], dims[axis]);
        const Type type = random_data_type(random);
        Operands o{
            {{DNNL_ARG_SRC, random_layout(random, dims, type)}},
            {{DNNL_ARG_DST, random_layout_or_any(random, kept, type == f64 || random.chance(0.5) ? type : f32)}}};
        o.add_random_attributes(random);
        Execution run = reduction.on(o, random);
        if (Tensor &src = run[DNNL_ARG_SRC]; reduction.algorithm == reduction_mul && src.size() > 0) {
            // Few factors change the magnitude, so that the product stays in range.
            src.fill(random, [&] { return random.pick({1, type == u8 ? 1 : -1}); });
            for (int64_t i = 0; i < 4 * volume(kept); ++i)
                src.set(random.integer(0, src.size() - 1), random.real(0.6, 3));
        }
        EXPECT_TRUE(reduction.passes(run));
    });
}

TEST(Reduction, NanAndInfinityReachOnlyTheirOwnResult) {
    for_each_case(80, [](Random &random) {
        const Reduction reduction = random_reduction(random);
        const Dims dims = {random.extent(2, 40), random.extent(2, 40)};
        const Operands o{{{DNNL_ARG_SRC, random_layout(random, dims, random_float_type(random))}},
                         {{DNNL_ARG_DST, row_major(masked(dims, random.pick({1, 2})), f32)}}};
        Execution run = reduction.on(o, random);
        run[DNNL_ARG_SRC].fill(random, [&] { return random.pick({-2, -1, 1}); });
        run[DNNL_ARG_SRC].set(random.integer(0, volume(dims) - 1), random.pick({NAN, INFINITY, -INFINITY}));
        EXPECT_TRUE(reduction.passes(run));
    });
}

struct Softmax {
    Algorithm algorithm;
    int axis;

    dnnl::softmax_forward::primitive_desc pd(const Operands &o) const {
        return {
            test_engine(),         dnnl::prop_kind::forward_training, algorithm, o[DNNL_ARG_SRC], o[DNNL_ARG_DST], axis,
            o.attributes.to_dnnl()};
    }

    testing::AssertionResult forward_passes(Execution &run) const {
        const Tensor &src = run[DNNL_ARG_SRC];
        const Groups rows(src, masked(src.dims(), ~(1 << axis)));
        std::vector<double> tops(rows.members.size(), -INFINITY);
        std::vector<Dot> totals(tops.size());
        for (size_t row = 0; row < tops.size(); ++row) {
            for (const double x : rows.members[row]) tops[row] = std::max(tops[row], x);
            for (const double x : rows.members[row]) totals[row].add(std::exp(x - tops[row]));
        }
        constexpr int scale = DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC;
        run.expect(DNNL_ARG_DST, [&](int64_t i) {
            const Dot &total = totals[rows.of[i]];
            const double exponent = src[i] - tops[rows.of[i]] - std::log(total.sum), y = std::exp(exponent);
            const double error = total.error(f32_unit) / total.sum + f32_unit * (16 + 4 * std::abs(exponent));
            const Interval result = algorithm == softmax_log ? Interval::around(exponent, error)
                                    : std::isinf(exponent)   ? Interval::exactly(0)
                                                             : Interval::around(y, y * error + FLT_MIN);
            return run.has(scale) ? result * run[scale][0] : result;
        });
        return run.passes();
    }

    testing::AssertionResult backward_passes(Execution &run) const {
        const Dims &dims = run[DNNL_ARG_DST].dims(), kept = masked(dims, ~(1 << axis));
        const std::vector<int64_t> row_of = covering_positions(kept, dims);
        const std::vector<double> y = run[DNNL_ARG_DST].values(), g = run[DNNL_ARG_DIFF_DST].values();
        const bool logarithm = algorithm == softmax_log;
        std::vector<Dot> totals(volume(kept));
        for (size_t i = 0; i < y.size(); ++i) totals[row_of[i]].add(logarithm ? g[i] : g[i] * y[i]);
        run.expect(DNNL_ARG_DIFF_SRC, [&](int64_t i) {
            const Dot &total = totals[row_of[i]];
            const double share = logarithm ? std::exp(y[i]) : y[i], own = logarithm ? g[i] : g[i] * y[i];
            return Interval::around(own - share * total.sum,
                                    3 * share * total.error(f32_unit) + 4 * f32_unit * std::abs(own) + FLT_MIN);
        });
        return run.passes();
    }
};

Softmax random_softmax(Random &random, const Dims &dims) {
    return {random.pick({softmax_accurate, softmax_log}), random_axis(random, dims)};
}

TEST(Softmax, Forward) {
    for_each_size(150, 5, [](Random &random, Size size) {
        const Dims dims = random_dims(random, size);
        const Softmax softmax = random_softmax(random, dims);
        const Type type = random_data_type(random);
        Operands o = random_ends(random, dims, type, is_integer(type) ? f32 : random_type_beside(random, type));
        o.maybe_in_place(random, DNNL_ARG_SRC);
        o.add_random_attributes(random, {DNNL_ARG_SRC, DNNL_ARG_DST});
        Execution run(softmax.pd(o), o, random);
        const double centre = random.pick({0, 0, 1000, -1000}), spread = random.pick({1, 10, 100});
        if (!is_integer(type)) run[DNNL_ARG_SRC].fill(random, [&] { return centre + random.real(-spread, spread); });
        EXPECT_TRUE(softmax.forward_passes(run));
    });
}

TEST(Softmax, AlongAndAcrossAxesAsLongAsAVector) {
    for_each_case(24, [](Random &random) {
        const Dims dims = {random.pick({1, 1, 3}), random.extent(2, 90), random.pick({4, 8, 16})};
        const Softmax softmax{softmax_accurate, random.pick({1, 1, 2})};
        Operands o{{{DNNL_ARG_SRC, row_major(dims, f32)}}, {{DNNL_ARG_DST, row_major(dims, f32)}}};
        o.maybe_in_place(random, DNNL_ARG_SRC);
        Execution run(softmax.pd(o), o, random);
        EXPECT_TRUE(softmax.forward_passes(run));
    });
}

TEST(Softmax, LongRows) {
    for_each_case(12, [](Random &random) {
        const Dims dims = {random.integer(1, 3), random.integer(8000, 40000), random.integer(1, 2)};
        const Softmax softmax{softmax_accurate, 1};
        Operands o = random_ends(random, dims, random.pick({f32, f32, Type::bf16}), f32);
        o.maybe_in_place(random, DNNL_ARG_SRC);
        o.add_random_attributes(random, {DNNL_ARG_SRC, DNNL_ARG_DST});
        Execution run(softmax.pd(o), o, random);
        EXPECT_TRUE(softmax.forward_passes(run));
    });
}

TEST(Softmax, LongRowsThatAreMostlyMasked) {
    for_each_case(6, [](Random &random) {
        const Dims dims = {2, 8 * random.integer(12000, 20000)};
        const Softmax softmax{random.pick({softmax_accurate, softmax_log}), 1};
        const Desc data = row_major(dims, random.pick({f32, Type::bf16}));
        const Operands o{{{DNNL_ARG_SRC, data}}, {{DNNL_ARG_DST, data}}};
        Execution run(softmax.pd(o), o, random);
        const int64_t first = random.integer(0, dims[1] - 300);
        run[DNNL_ARG_SRC].assign([&](int64_t i) {
            return i % dims[1] >= first && i % dims[1] < first + 300 ? static_cast<double>(i % 9) : -HUGE_VAL;
        });
        EXPECT_TRUE(softmax.forward_passes(run));
    });
}

TEST(Softmax, Backward) {
    for_each_size(80, 3, [](Random &random, Size size) {
        const Dims dims = random_dims(random, size);
        const Softmax softmax = random_softmax(random, dims);
        const Type type = size == Size::small && random.chance(0.4) ? f64 : random_float_type(random);
        Operands o = random_ends(random, dims, type, type);
        const auto hint = softmax.pd(o);
        Execution forward(hint, o, random);
        forward.execute();
        o = random_gradients(random, dims, type);
        o.inputs[DNNL_ARG_DST] = hint.dst_desc();
        o.maybe_in_place(random, DNNL_ARG_DIFF_DST);
        Execution run(dnnl::softmax_backward::primitive_desc(test_engine(), softmax.algorithm, o[DNNL_ARG_DIFF_SRC],
                                                             o[DNNL_ARG_DIFF_DST], o[DNNL_ARG_DST], softmax.axis, hint),
                      o, random, &forward);
        EXPECT_TRUE(softmax.backward_passes(run));
    });
}

TEST(Softmax, MinusInfinityMasksAndNanStaysInItsRow) {
    for_each_case(40, [](Random &random) {
        const Dims dims = {random.extent(8, 70), random.extent(8, 70)};
        const Softmax softmax = random_softmax(random, dims);
        const Operands o = random_ends(random, dims, random_float_type(random), f32);
        Execution run(softmax.pd(o), o, random);
        for (const float x : {-INFINITY, -INFINITY, -INFINITY, NAN})
            run[DNNL_ARG_SRC].set(random.integer(0, volume(dims) - 1), x);
        EXPECT_TRUE(softmax.forward_passes(run));
    });
}

} // namespace
} // namespace spinel::test
