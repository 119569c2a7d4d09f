#include "ops/quantization.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace spinel::ops {
namespace {

int tensor_of(int id) {
    return id & ~(scales_of(0) | zero_points_of(0) | (id < DNNL_ARG_MULTIPLE_SRC ? reductions_of(0) : 0));
}

// A group may be longer than its axis.
Dim group_along(const Quantization &quantization, int axis, const MemoryDesc &tensor) {
    const Dim index = axis - tensor.rank + std::ssize(quantization.groups), extent = tensor.dims[axis];
    return index < 0 ? 1 : extent > 0 ? std::min(quantization.groups[index], extent) : quantization.groups[index];
}

// The number of values along each axis of the tensor. They lie in row-major order.
Dims counts_of(const Quantization &quantization, int id, const MemoryDesc &tensor) {
    require(quantization.mask >= 0, ArgumentName{id}, " have the negative mask ", quantization.mask);
    Dims counts(tensor.rank, 1);
    for (int axis = 0; axis < tensor.rank; ++axis) {
        if (!(quantization.mask >> axis & 1)) continue;
        const Dim extent = tensor.dims[axis], group = group_along(quantization, axis, tensor);
        require(group > 0 && (extent == runtime_dim || extent % group == 0), ArgumentName{id}, " have groups of ",
                group, ", which do not divide dims[", axis, "] of ", extents_of(tensor));
        counts[axis] = extent == runtime_dim ? extent : extent / group;
    }
    return counts;
}

} // namespace

const Quantization *quantization_of(const Attributes &attributes, int id) {
    const auto found = attributes.quantization.find(id);
    return found == attributes.quantization.end() ? nullptr : &found->second;
}

void declare_quantization(Operation &operation, std::initializer_list<int> supported) {
    for (const auto &[id, quantization] : operation.attributes.quantization) {
        const bool listed = std::ranges::count(supported, id)
                            || (id & DNNL_ARG_MULTIPLE_SRC && std::ranges::count(supported, id & ~1023));
        const MemoryDesc &tensor = operation.desc(tensor_of(id));
        require_support(listed && !is_absent(tensor), dnnl_prim_kind2str(operation.kind), " takes no ",
                        ArgumentName{id});
        require_support(!quantization.dynamic() || (id == scales_of(DNNL_ARG_DST) && operation.kind == dnnl_matmul),
                        ArgumentName{id}, " cannot be computed dynamically");
        const Dims counts = counts_of(quantization, id, tensor);
        operation.declare(
            id, quantization.on_host ? host_scalar_desc(quantization.type) : plain_desc(counts, quantization.type),
            quantization.dynamic());
    }
}

Operand parameter(const Operation &operation, int id) {
    const Quantization *quantization = quantization_of(operation.attributes, id);
    if (!quantization) return {};
    const MemoryDesc &tensor = operation.desc(tensor_of(id));
    Operand operand = operation.operand(id);
    operand.layout.axes.resize(tensor.rank);
    for (int axis = 0; axis < tensor.rank; ++axis) {
        Axis &along = operand.layout.axes[axis];
        if (!along.is(0))
            along = Axis(std::array{Axis::Factor{group_along(*quantization, axis, tensor), 0}}, along.stride);
    }
    return operand;
}

Value load_dequantized(const Operation &operation, Expression &expression, int tensor) {
    Value value = expression.load(operation.operand(tensor));
    if (Operand zero_point = parameter(operation, zero_points_of(tensor)))
        value = value - expression.load(std::move(zero_point));
    return scaled(operation, tensor, value);
}

Value scaled(const Operation &operation, int tensor, Value x) {
    return scaled(x, parameter(operation, scales_of(tensor)), {});
}

Value scaled(Value sums, const Operand &src_scale, const Operand &weights_scale) {
    Expression &expression = *sums.expression;
    if (src_scale && weights_scale) return sums * (expression.load(src_scale) * expression.load(weights_scale));
    return src_scale || weights_scale ? sums * expression.load(src_scale ? src_scale : weights_scale) : sums;
}

Operand rnn_scales(Plan &plan, const RnnWeightScales &scales, Shape dims) {
    Dims counts(dims.size());
    for (size_t axis = 0; axis < dims.size(); ++axis) counts[axis] = scales.mask >> axis & 1 ? dims[axis] : 1;
    require(volume(counts) <= std::ssize(scales.scales), "the RNN weights have ", scales.scales.size(),
            " scales; mask ", scales.mask, " needs ", volume(counts));
    Operand operand = plan.constant(scales.scales);
    operand.layout.axes = operand_of(0, plain_desc(counts, dnnl_f32)).layout.axes;
    return operand;
}

} // namespace spinel::ops
