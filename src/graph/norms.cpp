// The norms, as primitives.
#include "graph/builder.hpp"
#include "ops/steps.hpp"

namespace spinel::graph {
namespace {

using enum Kind;

// A layer becomes one last axis, after at least one other.
Reindex layered(const Node &node, const Dims &dims) {
    const int first = node.axis(Attr::begin_norm_axis, -1, dims.size());
    Reindex reindex = reordering(dims, first ? identity(first) : Order{-1});
    Digits &layer = reindex.axes.emplace_back();
    for (int axis = int(dims.size()); axis-- > first;) layer.push_back({axis, dims[axis]});
    return reindex;
}

void update_running_statistics(Builder &builder, const Node &node, const Dims &channels) {
    const double momentum = node.number(Attr::momentum, 0.5);
    for (const size_t index : {1, 2}) {
        const Stored old = builder.stored(builder.input(node, index), channels),
                     own = builder.place(builder.output(node, index));
        ops::add_map(builder.plan, channels, [&](Expression &expression) {
            const Value fresh = Scope(builder, expression, 1).value(builder.output(node, index + 2)) * (1 - momentum);
            expression.store(own.operand(), fresh + expression.load(old.operand()) * momentum);
        });
    }
}

} // namespace

void lower_norm(Builder &builder, const Node &node) {
    Tensor &result = builder.output(node);
    const bool by_layer = one_of(node.kind, LayerNorm, LayerNormBackward, RMSNorm),
               training = node.kind == BatchNormForwardTraining;
    const bool backward = one_of(node.kind, LayerNormBackward, BatchNormTrainingBackward);
    const Order order = by_layer ? Order() : channels_first(node, result.dims.size());
    const Reindex reindex = by_layer ? layered(node, result.dims) : reordering(result.dims, order);
    const Dims space = reindex.extents(), &data = by_layer ? space : result.dims,
               channels{by_layer ? space.back() : space[1]};
    const Dims statistics = by_layer                 ? Dims(space.begin(), space.end() - 1)
                            : node.kind == GroupNorm ? Dims{space[0], node.integer(Attr::groups)}
                                                     : channels;

    std::vector<Builder::Binding> bindings;
    const auto read = [&](int id, size_t index, const Dims &dims, const Order &own_order = {}) {
        return bindings.emplace_back(id, builder.stored(builder.input(node, index), dims).permuted(own_order))
            .second.desc;
    };
    const auto write = [&](int id, size_t index, const Dims &dims, const Order &own_order = {}) {
        if (index < node.outputs.size())
            bindings.emplace_back(id, builder.place_as(builder.output(node, index), dims).permuted(own_order));
        return index < node.outputs.size();
    };
    const MemoryDesc src = read(DNNL_ARG_SRC, 0, data, order), dst = plain_desc(space, result.type);
    ops::Normalization settings{by_layer                 ? dnnl_layer_normalization
                                : node.kind == GroupNorm ? dnnl_group_normalization
                                                         : dnnl_batch_normalization,
                                node.number(Attr::epsilon, 1e-5f), node.kind == RMSNorm ? unsigned{dnnl_rms_norm} : 0,
                                node.integer(Attr::groups, 1)};
    const size_t gamma = backward ? 4 : training ? 3 : 1;
    if (node.kind != RMSNorm && node.integer(Attr::use_affine, 1) && node.inputs.size() > gamma) {
        settings.flags |= dnnl_use_scale, read(DNNL_ARG_SCALE, gamma, channels);
        if (!backward && node.inputs.size() > gamma + 1)
            settings.flags |= dnnl_use_shift, read(DNNL_ARG_SHIFT, gamma + 1, channels);
    }
    const auto make = [&](dnnl_prop_kind_t pass) {
        return ops::normalization({builder.engine, builder.attributes, pass}, settings, src, dst, src);
    };

    if (backward) {
        read(DNNL_ARG_DIFF_DST, 1, data, order), read(DNNL_ARG_MEAN, 2, statistics),
            read(DNNL_ARG_VARIANCE, 3, statistics);
        write(DNNL_ARG_DIFF_SRC, 0, data, order);
        const bool for_parameters = write(DNNL_ARG_DIFF_SCALE, 1, channels);
        require(!for_parameters || settings.flags, "the gradients of gamma and beta need gamma as an input");
        if (write(DNNL_ARG_DIFF_SHIFT, 2, channels)) settings.flags |= dnnl_use_shift;
        return builder.add(make(for_parameters ? dnnl_backward : dnnl_backward_data), bindings);
    }
    const Tensor *weights = node.kind == RMSNorm && node.inputs.size() > 1 ? &builder.input(node, 1) : nullptr;
    Builder::Sink sink =
        builder.epilogue(result, reindex, builder.input(node, 0).layout(),
                         [weights](Scope &scope, Value y) { return weights ? y * scope.value(*weights) : y; });
    const bool keeps_statistics = write(DNNL_ARG_MEAN, training ? 3 : 1, statistics);
    write(DNNL_ARG_VARIANCE, training ? 4 : 2, statistics);
    builder.add(make(keeps_statistics ? dnnl_forward_training : dnnl_forward_inference), bindings, std::move(sink));
    if (training) update_running_statistics(builder, node, channels);
}

} // namespace spinel::graph
