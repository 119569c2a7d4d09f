// Batch, layer and group normalization.
#include "oneapi/dnnl/dnnl_debug.h"
#include "support/execution.h"

namespace spinel::test {
namespace {

using enum Type;
using Kind = dnnl::primitive::kind;
using Pass = dnnl::prop_kind;
constexpr unsigned either_relu = dnnl_fuse_norm_relu | dnnl_fuse_norm_add_relu;

struct Norm {
    Kind kind;
    Dims dims;
    unsigned flags = 0;
    int64_t groups = 1;
    float epsilon = 1e-5F;
    Type parameter_type = f32;

    bool has(unsigned flag) const { return flags & flag; }
    bool by_layer() const { return kind == Kind::layer_normalization; }
    size_t channel_axis() const { return by_layer() ? dims.size() - 1 : 1; }
    /// The shape of the statistics, at the rank of the data.
    Dims kept() const {
        Dims shape = masked(dims, by_layer() ? ~(1 << channel_axis()) : kind == Kind::batch_normalization ? 2 : 1);
        if (kind == Kind::group_normalization) shape[1] = groups;
        return shape;
    }
    Dims statistics_dims() const {
        if (by_layer()) return {dims.begin(), dims.end() - 1};
        return kind == Kind::batch_normalization ? Dims{dims[1]} : Dims{dims[0], groups};
    }
    void add_statistics(std::map<int, Desc> &to, const Desc &desc) const {
        to[DNNL_ARG_VARIANCE] = desc;
        if (!has(dnnl_rms_norm)) to[DNNL_ARG_MEAN] = desc;
    }
    void add_parameter(std::map<int, Desc> &to, unsigned flag, int argument) const {
        if (has(flag)) to[argument] = row_major({dims[channel_axis()]}, parameter_type);
    }

    /// The backward pass if there is a hint.
    dnnl::primitive_desc_base pd(Pass pass, const Operands &o, dnnl_primitive_desc_t hint = nullptr) const {
        const dnnl::engine &engine = test_engine();
        const auto options = static_cast<dnnl::normalization_flags>(flags);
        const dnnl::primitive_attr attr = o.attributes.to_dnnl();
        const Desc &src = o[DNNL_ARG_SRC], &dst = o[DNNL_ARG_DST], &statistics = o[DNNL_ARG_VARIANCE];
        const Desc &diff_src = o[DNNL_ARG_DIFF_SRC], &diff_dst = o[DNNL_ARG_DIFF_DST];
        if (by_layer() && hint)
            return dnnl::layer_normalization_backward::primitive_desc(engine, pass, diff_src, diff_dst, src, statistics,
                                                                      parameter_type, parameter_type, epsilon, options,
                                                                      hint);
        if (by_layer())
            return dnnl::layer_normalization_forward::primitive_desc(engine, pass, src, dst, statistics, parameter_type,
                                                                     epsilon, options, attr);
        if (kind == Kind::group_normalization && hint)
            return dnnl::group_normalization_backward::primitive_desc(engine, pass, diff_src, diff_dst, src, groups,
                                                                      epsilon, options, hint);
        if (kind == Kind::group_normalization)
            return dnnl::group_normalization_forward::primitive_desc(engine, pass, src, dst, groups, epsilon, options,
                                                                     attr);
        if (hint)
            return dnnl::batch_normalization_backward::primitive_desc(engine, pass, diff_src, diff_dst, src, epsilon,
                                                                      options, hint);
        return dnnl::batch_normalization_forward::primitive_desc(engine, pass, src, dst, epsilon, options, attr);
    }
};

Norm random_norm(Random &random, Kind kind, Size size) {
    Norm norm{kind, random_dims(random, size, 2)};
    norm.epsilon = random.pick({1e-5F, 1e-3F, 0.5F});
    if (random.chance(0.25)) norm.flags |= dnnl_use_global_stats;
    if (random.chance(0.6)) norm.flags |= dnnl_use_scale;
    if (random.chance(0.6)) norm.flags |= dnnl_use_shift;
    if (kind == Kind::group_normalization) norm.groups = random_divisor(random, norm.dims[1]);
    if (kind == Kind::batch_normalization)
        norm.flags |= random.pick<unsigned>({0, 0, dnnl_fuse_norm_relu, dnnl_fuse_norm_add_relu});
    if (norm.by_layer() && random.chance(0.4)) norm.flags |= dnnl_rms_norm;
    return norm;
}

Operands forward_operands(Random &random, const Norm &norm, Pass pass, Type src, Type dst) {
    Operands o = random_ends(random, norm.dims, src, dst);
    const Type type = src == f64 ? f64 : f32;
    const Desc statistics = norm.by_layer()
                                ? random_layout_or_any(random, norm.statistics_dims(), type, Layouts::strided)
                                : row_major(norm.statistics_dims(), type);
    if (norm.has(dnnl_use_global_stats)) {
        norm.add_statistics(o.inputs, statistics);
    } else if (pass == Pass::forward_training) {
        norm.add_statistics(o.outputs, statistics);
    }
    norm.add_parameter(o.inputs, dnnl_use_scale, DNNL_ARG_SCALE);
    norm.add_parameter(o.inputs, dnnl_use_shift, DNNL_ARG_SHIFT);
    if (norm.has(dnnl_fuse_norm_add_relu)) o.inputs[DNNL_ARG_SRC_1] = o.outputs[DNNL_ARG_DST] = o[DNNL_ARG_SRC];
    return o;
}

/// The data of a norm, with its statistics and the errors that computing them in f32 may leave.
struct Normalized {
    std::vector<double> x, scale, shift; // for each element
    std::vector<int64_t> group;
    std::vector<double> mean, variance, mean_error, variance_error;
    double epsilon;

    Normalized(const Norm &norm, const Execution &run, bool given)
        : x(run[DNNL_ARG_SRC].values()), group(covering_positions(norm.kept(), norm.dims)), epsilon(norm.epsilon) {
        const std::vector<int64_t> channel = covering_positions(masked(norm.dims, 1 << norm.channel_axis()), norm.dims);
        const auto per_element = [&](int argument, double absent) {
            std::vector<double> values(x.size(), absent);
            for (size_t i = 0; i < x.size() && run.has(argument); ++i) values[i] = run[argument][channel[i]];
            return values;
        };
        scale = per_element(DNNL_ARG_SCALE, 1), shift = per_element(DNNL_ARG_SHIFT, 0);
        mean = variance = mean_error = variance_error = std::vector<double>(volume(norm.kept()));
        const auto take = [&](int argument, std::vector<double> &values, std::vector<double> &errors, auto term) {
            if (given) return void(values = run[argument].values());
            for (size_t g = 0; const Dot &total : sums(term)) {
                values[g] = total.sum / total.length;
                errors[g] =
                    total.error(f32_unit) / total.length + (argument == DNNL_ARG_MEAN ? 0 : std::pow(mean_error[g], 2));
                ++g;
            }
        };
        if (!norm.has(dnnl_rms_norm)) take(DNNL_ARG_MEAN, mean, mean_error, [&](size_t i) { return x[i]; });
        take(DNNL_ARG_VARIANCE, variance, variance_error, [&](size_t i) { return std::pow(x[i] - mean[group[i]], 2); });
    }

    std::vector<Dot> sums(const std::function<double(size_t)> &term) const {
        std::vector<Dot> totals(mean.size());
        for (size_t i = 0; i < x.size(); ++i) totals[group[i]].add(term(i));
        return totals;
    }
    double inverse(size_t i) const { return 1 / std::sqrt(variance[group[i]] + epsilon); }
    double operator[](size_t i) const { return (x[i] - mean[group[i]]) * inverse(i); }
    double error(size_t i) const {
        const double relative = 8 * f32_unit + variance_error[group[i]] * inverse(i) * inverse(i);
        return mean_error[group[i]] * inverse(i) + std::abs((*this)[i]) * relative;
    }
};

testing::AssertionResult forward_passes(const Norm &norm, Execution &run, Random &random) {
    const bool given = norm.has(dnnl_use_global_stats);
    if (given) run[DNNL_ARG_VARIANCE].fill(random, [&] { return random.real(0.1, 4); });
    const Normalized n(norm, run, given);
    const auto expect_statistic = [&](int argument, const std::vector<double> &values,
                                      const std::vector<double> &errors) {
        if (given || !run.has(argument)) return;
        run.expect(argument, [&](int64_t g) {
            return n.x.empty() ? Interval::anything() : Interval::around(values[g], errors[g]);
        });
    };
    expect_statistic(DNNL_ARG_MEAN, n.mean, n.mean_error);
    expect_statistic(DNNL_ARG_VARIANCE, n.variance, n.variance_error);
    constexpr int src_scale = DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC;
    run.expect(DNNL_ARG_DST, [&](int64_t i) {
        if (std::isnan(n[i])) return Interval::exactly(NAN);
        Interval y = Interval::around(n[i], n.error(i)) * n.scale[i] + n.shift[i];
        if (norm.has(dnnl_fuse_norm_add_relu)) y = y + run[DNNL_ARG_SRC_1][i];
        if (norm.has(either_relu)) y = eltwise(Algorithm::eltwise_relu, y, 0, 0);
        return run.has(src_scale) ? y * run[src_scale][0] : y;
    });
    return run.passes();
}

testing::AssertionResult backward_passes(const Norm &norm, Execution &run, const Tensor &dst) {
    const Normalized n(norm, run, true);
    std::vector<double> g = run[DNNL_ARG_DIFF_DST].values();
    for (size_t i = 0; i < g.size() && norm.has(either_relu); ++i) g[i] *= dst[i] > 0;
    if (run.has(DNNL_ARG_DIFF_SRC_1))
        run.expect(DNNL_ARG_DIFF_SRC_1, [&](int64_t i) { return Interval::exactly(g[i]); });

    const std::vector<int64_t> channel = covering_positions(masked(norm.dims, 1 << norm.channel_axis()), norm.dims);
    for (const int argument : {DNNL_ARG_DIFF_SCALE, DNNL_ARG_DIFF_SHIFT}) {
        if (!run.has(argument)) continue;
        std::vector<Dot> totals(run[argument].size());
        for (size_t i = 0; i < g.size(); ++i)
            totals[channel[i]].add(argument == DNNL_ARG_DIFF_SCALE ? g[i] * n[i] : g[i]);
        run.expect(argument, [&](int64_t c) { return totals[c].in_f32(); });
    }

    const bool moves = !norm.has(dnnl_use_global_stats), centres = moves && !norm.has(dnnl_rms_norm);
    const std::vector<Dot> plain = n.sums([&](size_t i) { return centres ? g[i] * n.scale[i] : 0; });
    const std::vector<Dot> weighted = n.sums([&](size_t i) { return moves ? g[i] * n.scale[i] * n[i] : 0; });
    run.expect(DNNL_ARG_DIFF_SRC, [&](int64_t i) {
        const Dot &a = plain[n.group[i]], &b = weighted[n.group[i]];
        const double own = g[i] * n.scale[i],
                     error = (a.error(f32_unit) + std::abs(n[i]) * b.error(f32_unit)) / a.length;
        return Interval::around(own - (a.sum + n[i] * b.sum) / a.length, 2 * error + 8 * f32_unit * std::abs(own))
               * n.inverse(i);
    });
    return run.passes();
}

class Normalization : public testing::TestWithParam<Kind> {};

TEST_P(Normalization, Forward) {
    for_each_size(100, 3, [](Random &random, Size size) {
        Norm norm = random_norm(random, GetParam(), size);
        if (norm.by_layer()) norm.parameter_type = random_float_type(random);
        const Pass pass = random.pick({Pass::forward_training, Pass::forward_inference});
        const Type type = random_data_type(random);
        Operands o = forward_operands(random, norm, pass, type, random_type_beside(random, type));
        o.maybe_in_place(random, DNNL_ARG_SRC);
        if (norm.kind != Kind::batch_normalization) o.add_random_attributes(random, {DNNL_ARG_SRC, DNNL_ARG_DST});
        Execution run(norm.pd(pass, o), o, random);
        EXPECT_TRUE(forward_passes(norm, run, random));
    });
}

TEST_P(Normalization, Backward) {
    for_each_size(70, 2, [](Random &random, Size size) {
        Norm norm = random_norm(random, GetParam(), size);
        const Type type = size == Size::small && random.chance(0.4) ? f64 : random_float_type(random);
        if (norm.by_layer() && random.chance(0.5)) norm.parameter_type = type;
        const Operands ends = forward_operands(random, norm, Pass::forward_training, type, type);
        const auto hint = norm.pd(Pass::forward_training, ends);
        Execution forward(hint, ends, random);
        if (norm.has(dnnl_use_global_stats))
            forward[DNNL_ARG_VARIANCE].fill(random, [&] { return random.real(0.1, 4); });
        forward.execute();

        const Pass pass = random.pick({Pass::backward, Pass::backward, Pass::backward_data});
        Operands o = random_gradients(random, norm.dims, type);
        o.inputs[DNNL_ARG_SRC] = ends[DNNL_ARG_SRC];
        norm.add_statistics(o.inputs, forward[DNNL_ARG_VARIANCE].desc());
        norm.add_parameter(o.inputs, dnnl_use_scale, DNNL_ARG_SCALE);
        if (pass == Pass::backward) {
            norm.add_parameter(o.outputs, dnnl_use_scale, DNNL_ARG_DIFF_SCALE);
            norm.add_parameter(o.outputs, dnnl_use_shift, DNNL_ARG_DIFF_SHIFT);
        }
        if (norm.has(dnnl_fuse_norm_add_relu)) o.outputs[DNNL_ARG_DIFF_SRC_1] = o[DNNL_ARG_DIFF_DST];
        o.maybe_in_place(random, DNNL_ARG_DIFF_DST);
        Execution run(norm.pd(pass, o, hint.get()), o, random, &forward);
        EXPECT_TRUE(backward_passes(norm, run, forward[DNNL_ARG_DST]));
    });
}

// A value near 10000 has a unit of 0.001 in f32, so a result that is off by 0.01 has lost a digit.
TEST_P(Normalization, ALargeMeanDoesNotCancelTheSpread) {
    Random random;
    for (const int64_t length : {100, 40000}) {
        for (const Tag tag : {Tag::abc, Tag::acb}) {
            const Norm norm{GetParam(), {1, 4, length}, 0, 2};
            Operands o = forward_operands(random, norm, Pass::forward_inference, f32, f32);
            o.inputs[DNNL_ARG_SRC] = o.outputs[DNNL_ARG_DST] = Desc(norm.dims, f32, tag);
            Execution run(norm.pd(Pass::forward_inference, o), o, random);
            run[DNNL_ARG_SRC].fill(random, [&] { return 1e4 + random.real(-2, 2); });
            const Normalized n(norm, run, false);
            run.expect(DNNL_ARG_DST, [&](int64_t i) { return Interval::around(n[i], 0.01); });
            EXPECT_TRUE(run.passes());
        }
    }
}

TEST_P(Normalization, NanReachesOnlyWhatSharesItsStatistics) {
    for_each_case(20, [](Random &random) {
        const Norm norm = random_norm(random, GetParam(), Size::small);
        const Operands o = forward_operands(random, norm, Pass::forward_training, f32, f32);
        Execution run(norm.pd(Pass::forward_training, o), o, random);
        if (Tensor &src = run[DNNL_ARG_SRC]; src.size() > 0) src.set(random.integer(0, src.size() - 1), NAN);
        EXPECT_TRUE(forward_passes(norm, run, random));
    });
}

INSTANTIATE_TEST_SUITE_P(
    , Normalization, testing::Values(Kind::batch_normalization, Kind::layer_normalization, Kind::group_normalization),
    [](const auto &kind) { return dnnl_prim_kind2str(static_cast<dnnl_primitive_kind_t>(kind.param)); });

} // namespace
} // namespace spinel::test
