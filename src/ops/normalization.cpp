// Batch, layer and group normalization, which differ in the axes that their statistics and parameters run along.
#include <numeric>

#include "ops/declare.hpp"
#include "ops/epilogue.hpp"
#include "ops/quantization.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

class NormLowerer {
public:
    NormLowerer(const Normalization &settings, const Operation &operation, Plan &plan)
        : settings_(settings),
          operation_(operation),
          plan_(plan),
          dims_(shape_of(operation.desc(DNNL_ARG_SRC))),
          rank_(int(dims_.size())),
          channel_axis_(is(dnnl_layer_normalization) ? rank_ - 1 : 1),
          space_(Reindex::identity(dims_)) {
        const unsigned all = (1U << rank_) - 1;
        reduced_axes_ = is(dnnl_layer_normalization) ? 1U << channel_axis_ : all & ~2U;
        if (is(dnnl_group_normalization)) { // the channels of a group become a last axis
            const Dim members = dims_[1] / settings.groups;
            space_.axes[1] = {{1, settings.groups, std::max<Dim>(members, 1)}};
            space_.axes.push_back({{1, members}});
            reduced_axes_ = (2 * all + 1) & ~3U;
        }
        for (size_t axis = 0; axis < space_.axes.size(); ++axis)
            count_ *= reduced_axes_ >> axis & 1 ? double(space_.extent(axis)) : 1;
    }

    // The variance is taken about the mean, so a large mean does not cancel it.
    void forward() {
        Expression expression;
        std::map<int, Operand> known;
        if (has(dnnl_use_global_stats))
            for (const int id : {DNNL_ARG_MEAN, DNNL_ARG_VARIANCE}) known[id] = statistics(id);
        else if (groups_interleave())
            known = statistics_from_channels();
        const bool given = !known.empty();
        const auto statistic = [&](int id, Value terms) {
            const Value value = given ? expression.load(known[id]) : mean_of(terms);
            if (!given && operation_.find(id)) expression.store(statistics(id), value);
            return value;
        };
        Value x = load(expression, DNNL_ARG_SRC);
        if (!has(dnnl_rms_norm)) x = x - statistic(DNNL_ARG_MEAN, x);
        Value factor = inverse_deviation(statistic(DNNL_ARG_VARIANCE, x * x));
        if (has(dnnl_use_scale)) {
            const Value scale = expression.load(parameters(DNNL_ARG_SCALE));
            if (is(dnnl_layer_normalization))
                x = x * factor, factor = scale;
            else
                factor = factor * scale;
        }
        Value y =
            has(dnnl_use_shift) ? multiply_add(x, factor, expression.load(parameters(DNNL_ARG_SHIFT))) : x * factor;
        if (has(dnnl_fuse_norm_add_relu)) y = y + load(expression, DNNL_ARG_SRC_1);
        if (operation_.find(DNNL_ARG_WORKSPACE)) expression.store(operation_.operand(DNNL_ARG_WORKSPACE), y > 0);
        if (has(dnnl_fuse_norm_relu | dnnl_fuse_norm_add_relu)) y = apply(Op::max, y, 0);
        store_result(operation_, scaled(operation_, DNNL_ARG_SRC, y));
        given ? add_map(plan_, dims_, [&](Expression &map) { map = std::move(expression); })
              : add(std::move(expression), dims_);
    }

    // In a batch norm, the parameters' gradients are the very sums that the data's gradient needs.
    void backward() {
        const bool shared = is(dnnl_batch_normalization);
        if (!shared) {
            const unsigned axes = ((1U << rank_) - 1) & ~(1U << channel_axis_);
            add_reduce(plan_, dims_, axes, [&](Expression &expression) {
                store_parameter_gradients(sums_of(incoming(expression), normalized(expression).first, axes));
            });
        }
        Expression expression;
        const auto [x, inverse] = normalized(expression);
        Value gradient = incoming(expression), factor = inverse;
        if (has(dnnl_fuse_norm_add_relu)) expression.store(operation_.operand(DNNL_ARG_DIFF_SRC_1), gradient);
        if (has(dnnl_use_scale)) {
            Value &scaled = shared ? factor : gradient;
            scaled = scaled * expression.load(parameters(DNNL_ARG_SCALE));
        }
        const Sums sums = sums_of(gradient, x, reduced_axes_);
        if (shared) store_parameter_gradients(sums);
        if (!has(dnnl_use_global_stats))
            gradient = gradient
                       - (has(dnnl_rms_norm) ? x * (sums.weighted / count_)
                                             : multiply_add(x, sums.weighted / count_, sums.plain / count_));
        expression.store(operation_.operand(DNNL_ARG_DIFF_SRC), gradient * factor);
        add(std::move(expression), dims_);
    }

private:
    struct Sums {
        Value plain, weighted;
    };

    bool is(dnnl_primitive_kind_t kind) const { return settings_.kind == kind; }
    bool has(unsigned flags) const { return settings_.flags & flags; }
    Value load(Expression &expression, int id) const { return expression.load(operation_.operand(id)); }
    Operand parameters(int id) const { return along(operation_.operand(id), channel_axis_, rank_); }
    Value mean_of(Value terms) const { return apply(Op::fold_sum, terms) / std::max(count_, 1.); }
    Value inverse_deviation(Value variance) const { return 1 / apply(Op::sqrt, variance + settings_.epsilon); }

    Operand statistics(int id) const {
        Operand operand = operation_.operand(id);
        if (is(dnnl_batch_normalization)) return along(std::move(operand), 1, rank_);
        operand.layout.axes.resize(rank_);
        if (is(dnnl_group_normalization))
            operand.layout.axes[1] =
                Axis().inside(std::max<Dim>(dims_[1] / settings_.groups, 1), operand.layout.axes[1]);
        return operand;
    }

    // Whether a CPU would find each group in short runs, as with channels last.
    bool groups_interleave() const {
        return is(dnnl_group_normalization) && !plan_.unfolds && dims_[1] > settings_.groups && volume(dims_) > 0
               && volume(dims_.subspan(2)) > 1 && operation_.operand(DNNL_ARG_SRC).layout.axes[1].step() == 1;
    }

    // Each channel's statistics first, which follow memory, and then each group's. They are repeated for its channels.
    std::map<int, Operand> statistics_from_channels() const {
        Dims each(rank_, 1);
        each[0] = dims_[0], each[1] = dims_[1];
        const auto place = [&] { return plan_.scratch.place(each, working_type(operation_.desc(DNNL_ARG_SRC).type)); };
        const Operand means = place(), variances = place();
        std::map<int, Operand> joined{{DNNL_ARG_MEAN, place()}, {DNNL_ARG_VARIANCE, place()}};
        const auto positions = double(volume(dims_.subspan(2))), members = count_ / positions;
        add_reduce(plan_, dims_, (1U << rank_) - 4, [&](Expression &expression) {
            const Value x = load(expression, DNNL_ARG_SRC), mean = apply(Op::fold_sum, x) / positions,
                        offset = x - mean;
            expression.store(means, mean),
                expression.store(variances, apply(Op::fold_sum, offset * offset) / positions);
        });
        Expression expression;
        const Value own = expression.load(means), mean = apply(Op::fold_sum, own) / members, offset = own - mean,
                    variance = apply(Op::fold_sum, multiply_add(offset, offset, expression.load(variances))) / members;
        for (const auto &[id, value] : {std::pair{DNNL_ARG_MEAN, mean}, {DNNL_ARG_VARIANCE, variance}}) {
            expression.store(joined.at(id), value);
            if (operation_.find(id)) expression.store(statistics(id), value);
        }
        add(std::move(expression), each);
        return joined;
    }

    // With the inverse of the deviation.
    std::pair<Value, Value> normalized(Expression &expression) const {
        const Value x = load(expression, DNNL_ARG_SRC),
                    inverse = inverse_deviation(expression.load(statistics(DNNL_ARG_VARIANCE)));
        return {(has(dnnl_rms_norm) ? x : x - expression.load(statistics(DNNL_ARG_MEAN))) * inverse, inverse};
    }

    Value incoming(Expression &expression) const {
        const Value gradient = load(expression, DNNL_ARG_DIFF_DST);
        return operation_.find(DNNL_ARG_WORKSPACE) ? apply(Op::gate, gradient, load(expression, DNNL_ARG_WORKSPACE))
                                                   : gradient;
    }

    static Sums sums_of(Value gradient, Value x, unsigned axes) {
        return {fold(Op::fold_sum, gradient, axes), fold(Op::fold_sum, gradient * x, axes)};
    }

    void store_parameter_gradients(const Sums &sums) const {
        for (const auto &[id, sum] : {std::pair{DNNL_ARG_DIFF_SCALE, sums.weighted}, {DNNL_ARG_DIFF_SHIFT, sums.plain}})
            if (operation_.find(id)) sum.expression->store(parameters(id), sum);
    }

    // `dims` may have fewer positions than the tensors.
    void add(Expression expression, Shape dims) const {
        Reindex space = space_;
        for (int axis = 2; axis < rank_; ++axis) space.axes[axis] = {{axis, dims[axis]}};
        add_reindexed(plan_, Reduce{whole(space.extents()), reduced_axes_, std::move(expression)}, &Reduce::expression,
                      dims, space);
    }

    const Normalization &settings_;
    const Operation &operation_;
    Plan &plan_;
    Shape dims_;
    int rank_, channel_axis_;
    Reindex space_;
    unsigned reduced_axes_;
    double count_ = 1;
};

MemoryDesc statistics_desc(const Normalization &settings, const MemoryDesc &src, DataType type) {
    if (settings.kind == dnnl_batch_normalization) return plain_desc(shape_of(src).subspan(1, 1), type);
    if (settings.kind == dnnl_group_normalization) return plain_desc(std::array{src.dims[0], settings.groups}, type);
    const Shape dims = shape_of(src).first(src.rank - 1);
    if (!is_absent(settings.statistics)) require_shape(DNNL_ARG_MEAN, settings.statistics, dims);
    if (settings.statistics.format == dnnl_blocked) return settings.statistics;
    std::vector<int> order(dims.size());
    std::iota(order.begin(), order.end(), 0);
    if (src.block_count == 0)
        std::ranges::stable_sort(order, std::greater(), [&](int axis) { return src.strides[axis]; });
    return blocked_desc(dims, type, order);
}

} // namespace

Operation normalization(const Request &request, const Normalization &settings, Desc src, Desc dst, Desc data) {
    const bool forward = request.forward(), by_layer = settings.kind == dnnl_layer_normalization;
    const unsigned flags = settings.flags, relu = dnnl_fuse_norm_relu | dnnl_fuse_norm_add_relu;
    const unsigned known = dnnl_use_global_stats | dnnl_use_scale | dnnl_use_shift
                           | (by_layer                                    ? unsigned{dnnl_rms_norm}
                              : settings.kind == dnnl_batch_normalization ? relu
                                                                          : 0);
    require((flags & ~known) == 0, "the flags ", flags & ~known, " do not apply to ",
            dnnl_prim_kind2str(settings.kind));
    require_rank(forward ? DNNL_ARG_SRC : DNNL_ARG_DIFF_SRC, src, 2, max_rank);
    require(settings.groups > 0 && src.dims[1] % settings.groups == 0, "groups is ", settings.groups,
            "; expected a divisor of the ", src.dims[1], " channels");
    Operation operation = begin(request, settings.kind, [=](const Operation &self, Plan &plan) {
        NormLowerer lowerer(settings, self, plan);
        forward ? lowerer.forward() : lowerer.backward();
    });
    declare_equal_ends(operation, request, src, dst, DNNL_ARG_SRC, data);
    const MemoryDesc source = operation.desc(DNNL_ARG_SRC);

    const bool reads_statistics = !forward || flags & dnnl_use_global_stats;
    if (reads_statistics || request.pass == dnnl_forward_training) {
        const MemoryDesc statistics = statistics_desc(settings, source, working_type(source.type));
        operation.declare(DNNL_ARG_MEAN, statistics, !reads_statistics && !(flags & dnnl_rms_norm));
        operation.arguments.back().unused = flags & dnnl_rms_norm;
        operation.declare(DNNL_ARG_VARIANCE, statistics, !reads_statistics);
    }
    const auto declare_parameter = [&](unsigned flag, int id, DataType type, bool output) {
        if (flags & flag)
            operation.declare(id, plain_desc({&source.dims[by_layer ? source.rank - 1 : 1], 1}, type), output);
    };
    declare_parameter(dnnl_use_scale, DNNL_ARG_SCALE, settings.parameter_type, false);
    if (forward) declare_parameter(dnnl_use_shift, DNNL_ARG_SHIFT, settings.parameter_type, false);
    if (request.pass == dnnl_backward) {
        declare_parameter(dnnl_use_scale, DNNL_ARG_DIFF_SCALE, settings.gradient_type, true);
        declare_parameter(dnnl_use_shift, DNNL_ARG_DIFF_SHIFT, settings.gradient_type, true);
    }
    if (flags & dnnl_fuse_norm_add_relu)
        operation.declare(forward ? DNNL_ARG_SRC_1 : DNNL_ARG_DIFF_SRC_1,
                          MemoryDesc(operation.desc(forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST)), !forward);
    if (flags & relu) declare_workspace(operation, request, desc_like(shape_of(source), dnnl_u8, source));
    operation.describe({{dnnl_query_epsilon_f32, settings.epsilon}, {dnnl_query_flags, int(flags)}});
    if (settings.kind == dnnl_group_normalization) operation.describe({{dnnl_query_group_size_s64, settings.groups}});
    return complete(std::move(operation), {scales_of(DNNL_ARG_SRC), scales_of(DNNL_ARG_DST)});
}

} // namespace spinel::ops
