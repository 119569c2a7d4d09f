// Reorder, concat, sum and shuffle.
#include "ops/declare.hpp"
#include "ops/epilogue.hpp"
#include "ops/quantization.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

void check_reorder(Operation &operation) {
    require_shape(DNNL_ARG_DST, operation.desc(DNNL_ARG_DST), shape_of(operation.desc(DNNL_ARG_SRC)));
    operation = complete(std::move(operation), {scales_of(DNNL_ARG_SRC), scales_of(DNNL_ARG_DST),
                                                zero_points_of(DNNL_ARG_SRC), zero_points_of(DNNL_ARG_DST)});
}

// One attribute object may hold an RNN's parameters for its data and for its weights; the shape tells which apply.
Value quantize_for_rnn(const Operation &operation, Plan &plan, Value x) {
    const MemoryDesc &dst = operation.desc(DNNL_ARG_DST);
    const Attributes &attributes = operation.attributes;
    if (is_integer(operation.desc(DNNL_ARG_SRC).type) || !one_of(dst.type, dnnl_s8, dnnl_u8)) return x;
    if (dst.type == dnnl_u8 || dst.rank < 4 || (dst.rank == 4 && dst.block_count == 0))
        return x * attributes.rnn_data_scale + attributes.rnn_data_shift;
    const RnnWeightScales &scales = dst.rank == 4 ? attributes.rnn_projection : attributes.rnn_weights;
    return scales.mask == 0 ? x * scales.scales[0] : x * x.expression->load(rnn_scales(plan, scales, shape_of(dst)));
}

void lower_reorder(const Operation &operation, Plan &plan) {
    if (!operation.find(DNNL_ARG_DST)) return;
    add_map(plan, shape_of(operation.desc(DNNL_ARG_DST)), [&](Expression &expression) {
        store_result(operation,
                     quantize_for_rnn(operation, plan, load_dequantized(operation, expression, DNNL_ARG_SRC)));
    });
}

// Declares the sources, and a dst of these dimensions with the layout of the largest.
void declare_many(Operation &operation, Descs sources, const MemoryDesc &dst, Shape dims) {
    require_support(operation.attributes.post_ops.entries.empty() && !operation.attributes.dropout,
                    dnnl_prim_kind2str(operation.kind), " takes no post-ops or dropout");
    for (int id = DNNL_ARG_MULTIPLE_SRC; const MemoryDesc *source : sources) {
        require(!is_any(*source), ArgumentName{id}, " has format any");
        operation.declare(id++, *source);
    }
    const MemoryDesc *largest =
        *std::ranges::max_element(sources, {}, [](const MemoryDesc *source) { return volume(shape_of(*source)); });
    const MemoryDesc wanted = is_absent(dst) ? tagged_desc(dims, sources[0]->type, dnnl_format_tag_any) : dst;
    require_shape(DNNL_ARG_DST, wanted, dims);
    operation.declare(DNNL_ARG_DST, wanted, settled(wanted, {largest}), true);
}

void lower_concat(const Operation &operation, Plan &plan, int count, int axis) {
    const Operand dst = operation.operand(DNNL_ARG_DST);
    Dims origin(dst.layout.axes.size());
    for (int id = DNNL_ARG_MULTIPLE_SRC; id < DNNL_ARG_MULTIPLE_SRC + count; ++id) {
        const Shape dims = shape_of(operation.desc(id));
        Reindex place = Reindex::identity(dims);
        place.origin = origin;
        std::vector<Range> ranges = whole(dims);
        Operand from = operation.operand(id), to = dst;
        if (std::optional<Layout> layout = place.of(dst.layout)) {
            to.layout = std::move(*layout);
        } else { // the source starts inside a block, so count in dst's indices
            from = unblocked(plan, from, dims);
            from.layout.offset -= from.layout.axes[axis].offset(origin[axis]);
            ranges[axis] = {origin[axis], origin[axis] + dims[axis]};
        }
        add_map(plan, ranges, [&](Expression &expression) {
            const Operand scale = parameter(operation, scales_of(id));
            const Value x = expression.load(from);
            expression.store(to, scale ? x * expression.load(scale) : x);
        });
        origin[axis] += dims[axis];
    }
}

} // namespace

Operation reorder(const Request &request, Desc src, Desc dst) {
    require(!is_any(src) && !is_any(dst), is_any(src) ? "src" : "dst", " has format any; a reorder needs both layouts");
    require(dst.format != dnnl_format_kind_host_scalar, "dst cannot be a host scalar");
    Operation operation = begin(request, dnnl_reorder, lower_reorder);
    operation.check = check_reorder;
    operation.declare(DNNL_ARG_SRC, src);
    operation.declare(DNNL_ARG_DST, dst, true);
    check_reorder(operation);
    return operation;
}

Operation concat(const Request &request, Descs sources, int axis, Desc dst) {
    require_axis(axis, *sources[0]);
    Dims dims(sources[0]->dims, sources[0]->dims + sources[0]->rank);
    Dim total = 0;
    for (int id = DNNL_ARG_MULTIPLE_SRC; const MemoryDesc *source : sources) {
        total = checked_sum(total, dims[axis] = source->dims[axis]);
        const Quantization *scales = quantization_of(request.attributes, scales_of(id));
        require_support(!scales || scales->mask == 0, "concat takes one scale for each source");
        require_shape(id++, *source, dims);
    }
    dims[axis] = total;
    const int count = int(sources.size());
    Operation operation =
        begin(request, dnnl_concat, [=](const Operation &self, Plan &plan) { lower_concat(self, plan, count, axis); });
    declare_many(operation, sources, dst, dims);
    operation.describe({{dnnl_query_axis_s32, axis}});
    return complete(std::move(operation), {scales_of(DNNL_ARG_MULTIPLE_SRC)});
}

Operation sum(const Request &request, Descs sources, const float *scales, Desc dst) {
    require_rank(DNNL_ARG_MULTIPLE_SRC, *sources[0], 1, max_rank);
    for (int id = DNNL_ARG_MULTIPLE_SRC; const MemoryDesc *source : sources)
        require_shape(id++, *source, shape_of(*sources[0]));
    Operation operation = begin(
        request, dnnl_sum, [factors = std::vector(scales, scales + sources.size())](const Operation &self, Plan &plan) {
            add_map(plan, shape_of(self.desc(DNNL_ARG_DST)), [&](Expression &expression) {
                const auto term = [&](int index) {
                    return expression.load(self.operand(DNNL_ARG_MULTIPLE_SRC + index)) * factors[index];
                };
                Value total = term(0);
                for (int index = 1; index < std::ssize(factors); ++index) total = total + term(index);
                expression.store(self.operand(DNNL_ARG_DST), total);
            });
        });
    declare_many(operation, sources, dst, shape_of(*sources[0]));
    return complete(std::move(operation));
}

// The axis is read as a matrix with rows of `group`, and written transposed.
Operation shuffle(const Request &request, Desc src, Desc dst, int axis, Dim group) {
    require_axis(axis, src);
    require(group > 0 && src.dims[axis] % group == 0, "the group size is ", group, "; expected a divisor of ",
            src.dims[axis]);
    const bool forward = request.forward();
    Operation operation = begin(request, dnnl_shuffle, [=](const Operation &self, Plan &plan) {
        const Shape dims = shape_of(self.arguments[0].desc);
        if (volume(dims) == 0) return;
        const Dim columns = forward ? group : dims[axis] / group, rows = dims[axis] / columns;
        const Operand source = unblocked(plan, self.operand(forward ? DNNL_ARG_SRC : DNNL_ARG_DIFF_DST), dims);
        Reindex transposed = Reindex::identity(dims);
        transposed.axes[axis] = {{axis, rows, columns}, {axis, columns}};
        add_copy(plan, dims, reindexed(plan, source, dims, transposed),
                 self.operand(forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_SRC));
    });
    require_support(request.attributes.post_ops.entries.empty() && !request.attributes.dropout,
                    "shuffle takes no post-ops or dropout");
    declare_equal_ends(operation, request, src, dst);
    operation.describe({{dnnl_query_axis_s32, axis}, {dnnl_query_group_size_s64, group}});
    return complete(std::move(operation));
}

} // namespace spinel::ops
