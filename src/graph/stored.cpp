#include "graph/stored.hpp"

#include "core/desc_views.hpp"

namespace spinel::graph {
namespace {

void resize(MemoryDesc &desc, size_t axis, Dim extent) { desc.dims[axis] = desc.padded_dims[axis] = extent; }

Dims without_ones(Dims dims) { return std::erase(dims, 1), dims; }

// Groups survive only the adding and dropping of axes of one element.
std::optional<Stored> reshaped_parameter(Stored parameter, const Dims &from, const Dims &to) {
    if (without_ones(from) == without_ones(to)) {
        Dims counts = to;
        for (size_t old_axis = 0; Dim & count : counts) {
            if (count == 1) continue;
            while (from[old_axis] == 1) ++old_axis;
            count = parameter.desc.dims[old_axis++];
        }
        return parameter.reshaped(counts);
    }
    for (size_t axis = 0; axis < from.size(); ++axis) {
        if (!one_of(parameter.desc.dims[axis], 1, from[axis])) return {};
        if (parameter.desc.dims[axis] == 1) parameter.desc.strides[axis] = 0, resize(parameter.desc, axis, from[axis]);
    }
    std::optional<Stored> result = parameter.reshaped(to);
    for (size_t axis = 0; result && axis < to.size(); ++axis)
        if (result->desc.strides[axis] == 0) resize(result->desc, axis, 1);
    return result;
}

} // namespace

Stored Stored::permuted(const Order &order) const {
    return order.empty() ? *this : Stored{buffer, permute_axes(desc, inverse(order).data())};
}

std::optional<Stored> Stored::reshaped(const Dims &to) const {
    if (is_empty(desc)) return Stored{buffer, plain_desc(to, desc.type)};
    try {
        return Stored{buffer, reshape(desc, space_of(to))};
    } catch (const Error &) {
        return {};
    }
}

Coded Coded::permuted(const Order &order) const {
    Coded result{values.permuted(order), scale, zero_point};
    for (std::optional<Stored> *parameter : {&result.scale, &result.zero_point})
        if (*parameter) *parameter = (*parameter)->permuted(order);
    return result;
}

std::optional<Coded> Coded::reshaped(const Dims &to) const {
    const std::optional<Stored> own = values.reshaped(to);
    if (!own) return {};
    Coded result{*own, scale, zero_point};
    for (std::optional<Stored> *parameter : {&result.scale, &result.zero_point}) {
        if (!*parameter) continue;
        *parameter = reshaped_parameter(**parameter, values.dims(), space_of(to));
        if (!*parameter) return {};
    }
    return result;
}

Dims Coded::groups(const Stored &parameter) const {
    Dims sizes = values.dims();
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        sizes[axis] = parameter.desc.dims[axis] > 1 ? sizes[axis] / parameter.desc.dims[axis] : 1;
    return sizes;
}

Operand Coded::operand(const Stored &parameter) const {
    Operand result = parameter.operand();
    for (auto axis = result.layout.axes.begin(); const Dim group : groups(parameter))
        *axis = Axis().inside(group, *axis), ++axis;
    return result;
}

} // namespace spinel::graph
