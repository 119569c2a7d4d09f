// Reductions, softmax and PReLU's gradients.
#include <cfloat>

#include "graph/builder.hpp"
#include "ops/formulas.hpp"
#include "ops/steps.hpp"

namespace spinel::graph {

using enum Kind;

void lower_reduction(Builder &builder, const Node &node) {
    Tensor &source = builder.input(node, 0), &result = builder.output(node);
    const Dims dims = space_of(source.dims);
    const unsigned axes = reduced_axes(node, source.dims.size());
    Order order(dims.size(), -1);
    for (int axis = 0, next = 0; axis < std::ssize(source.dims); ++axis)
        if (!(axes >> axis & 1) || node.integer(Attr::keep_dims)) order[axis] = next++;
    const Builder::Sink sink = builder.epilogue(result, reordering(result.dims, order));
    if (volume(result.dims) == 0) return;
    ops::add_reduce(builder.plan, dims, axes, [&](Expression &expression) {
        sink(ops::reduce(node.schema().algorithm, Scope(builder, expression, dims.size()).value(source), axes,
                         volume(dims) / volume(result.dims), node.kind == ReduceL2 ? 2 : 1, 0));
    });
}

void lower_softmax(Builder &builder, const Node &node) {
    Tensor &source = builder.input(node, 0), &result = builder.output(node);
    const Dims &dims = source.dims;
    const int axis = softmax_axis(node, dims.size());
    if (node.inputs.size() > 1) {
        const Stored gradient = builder.stored(source), data = builder.stored(builder.input(node, 1)),
                     own = builder.place(result, gradient.desc);
        return builder.add(ops::softmax({builder.engine, builder.attributes, dnnl_backward_data},
                                        node.schema().algorithm, own.desc, gradient.desc, data.desc, axis),
                           {{DNNL_ARG_DIFF_DST, gradient}, {DNNL_ARG_DST, data}, {DNNL_ARG_DIFF_SRC, own}});
    }

    // Weights that only products read are left undivided, with the inverse of their total for a scale.
    const auto reads_as_src = [&](const Node *reader) {
        return reader->kind == MatMul && !reader->integer(Attr::transpose_a)
               && reader->inputs[1].id != node.outputs[0].id;
    };
    const bool defers = node.kind == SoftMax && axis + 1 == std::ssize(dims) && result.port < 0 && !result.home
                        && bits_of(result.type) >= 16 && !is_integer(result.type)
                        && std::ranges::all_of(result.readers, reads_as_src);
    const bool guarded = node.says(Attr::mode, "inf_as_zero"); // only a row of -infinity has a total below 1
    Builder::Sink sink;
    if (defers) {
        Dims rows = dims;
        rows.back() = 1;
        const bool overwrites = source.home && source.home->buffer >= Draft::first_temporary
                                && source.type == result.type && source.readers.size() == 1;
        result.coded = {overwrites ? *source.home : builder.temporary(plain_desc(dims, result.type)),
                        builder.temporary(plain_desc(rows, dnnl_f32))};
        result.ready = true;
        (builder.draft.softmaxes[result.coded->values.buffer] = masking_of(builder, source)).guarded = guarded;
    } else {
        sink = builder.epilogue(result, Reindex::identity(dims), source.layout());
    }
    const Operand statistics = node.outputs.size() > 1 ? builder.place(builder.output(node, 1)).operand() : Operand();
    ops::add_reduce(builder.plan, dims, 1U << axis, [&](Expression &expression) {
        const Value x = Scope(builder, expression, dims.size()).value(source), peak = apply(Op::fold_max, x);
        const Value shifted = x - (guarded ? apply(Op::max, peak, -FLT_MAX) : peak);
        const Value weight = apply(Op::exp, shifted), total = apply(Op::fold_sum, weight);
        const Value factor = 1 / (guarded ? apply(Op::max, total, 1) : total), logarithm = apply(Op::log, total);
        if (statistics)
            expression.store(statistics, guarded ? apply(Op::gate, peak + logarithm, apply(Op::not_equal, total, 0))
                                                 : peak + logarithm);
        if (!defers) return sink(node.kind == LogSoftmax ? shifted - logarithm : weight * factor);
        expression.store(result.coded->values.operand(), weight);
        expression.store(result.coded->scale->operand(), factor);
    });
}

void lower_prelu_gradient(Builder &builder, const Node &node) {
    Tensor &slopes = builder.input(node, 1);
    const Stored src = builder.stored(builder.input(node, 0)), gradient = builder.stored(builder.input(node, 2));
    Dims dims = volume(slopes.dims) == 1 ? Dims() : slopes.dims;
    dims.insert(dims.end(), axes_after(node, src.dims(), dims), 1),
        dims.insert(dims.begin(), src.desc.rank - dims.size(), 1);
    const Stored weights = builder.stored(slopes, dims), own = builder.place(builder.output(node), src.desc);
    const Stored sums = builder.place_as(builder.output(node, 1), dims);
    builder.add(ops::prelu_backward({builder.engine, builder.attributes, dnnl_backward}, src.desc, weights.desc,
                                    own.desc, sums.desc, gradient.desc),
                {{DNNL_ARG_SRC, src},
                 {DNNL_ARG_WEIGHTS, weights},
                 {DNNL_ARG_DIFF_DST, gradient},
                 {DNNL_ARG_DIFF_SRC, own},
                 {DNNL_ARG_DIFF_WEIGHTS, sums}});
}

} // namespace spinel::graph
