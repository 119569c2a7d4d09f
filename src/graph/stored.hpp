// Tensors in a Plan's buffers, and views of them.
#pragma once

#include "core/plan.hpp"
#include "graph/shapes.hpp"

namespace spinel::graph {

// A scalar has one axis in memory and in an index space.
inline Dims space_of(Dims dims) { return dims.empty() ? Dims{1} : std::move(dims); }

struct Stored {
    int buffer;
    MemoryDesc desc;

    Dims dims() const { return {desc.dims, desc.dims + desc.rank}; }
    Operand operand() const { return operand_of(buffer, desc); }
    Stored permuted(const Order &order) const;
    // Nothing if that needs a copy.
    std::optional<Stored> reshaped(const Dims &dims) const;
};

// The value is (values - zero_point) * scale. A parameter has the rank of the values, and one element for each group.
struct Coded {
    Stored values;
    std::optional<Stored> scale{}, zero_point{};

    Coded permuted(const Order &order) const;
    std::optional<Coded> reshaped(const Dims &dims) const;
    // The elements that share a parameter, along each axis that has several.
    Dims groups(const Stored &parameter) const;
    Operand operand(const Stored &parameter) const;
};

} // namespace spinel::graph
