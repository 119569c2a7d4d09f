#include "ops/quantization.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace spinel::ops {
namespace {

int tensor_of(int id) {
    return id & ~(scales_of(0) | zero_points_of(0) | (id < DNNL_ARG_MULTIPLE_SRC ? reductions_of(0) : 0));
}

Dim group_along(const Quantization &quantization, int axis, int rank) {
    const Dim index = axis - rank + std::ssize(quantization.groups);
    return index < 0 ? 1 : quantization.groups[index];
}

// The number of values along each axis of the tensor. They lie in row-major order.
Dims counts_of(const Quantization &quantization, int id, const MemoryDesc &tensor) {
    require(quantization.mask >= 0, ArgumentName{id}, " have the negative mask ", quantization.mask);
    Dims counts(tensor.rank, 1);
    for (int axis = 0; axis < tensor.rank; ++axis) {
        if (!(quantization.mask >> axis & 1)) continue;
        const Dim extent = tensor.dims[axis], group = group_along(quantization, axis, tensor.rank);
        require(group > 0 && (extent == runtime_dim || extent % group == 0), ArgumentName{id}, " have groups of ",
                group, ", which do not divide dims[", axis, "] of ", extents_of(tensor));
        counts[axis] = extent == runtime_dim ? extent : extent / group;
    }
    return counts;
}

} // namespace

const Quantization *quantization_of(const Operation &operation, int id) {
    const auto found = operation.attributes.quantization.find(id);
    return found == operation.attributes.quantization.end() ? nullptr : &found->second;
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
    const Quantization *quantization = quantization_of(operation, id);
    if (!quantization) return {};
    const int rank = operation.desc(tensor_of(id)).rank;
    Operand operand = operation.operand(id);
    operand.layout.axes.resize(rank);
    for (int axis = 0; axis < rank; ++axis) {
        Axis &along = operand.layout.axes[axis];
        if (!along.is(0))
            along = Axis(std::array{Axis::Factor{group_along(*quantization, axis, rank), 0}}, along.stride);
    }
    return operand;
}

Value load_dequantized(const Operation &operation, Expression &expression, int tensor) {
    Value value = expression.load(operation.operand(tensor));
    if (Operand zero_point = parameter(operation, zero_points_of(tensor)))
        value = value - expression.load(std::move(zero_point));
    if (Operand scale = parameter(operation, scales_of(tensor))) value = value * expression.load(std::move(scale));
    return value;
}

} // namespace spinel::ops
