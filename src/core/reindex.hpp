// Views a layout from another index space: slices, splits, joins and sliding windows.
#pragma once

#include <optional>

#include "core/layout.hpp"

namespace spinel {

// A counter that moves an old axis by `step`.
struct Digit {
    int axis;
    Dim extent, step = 1;
};
using Digits = std::vector<Digit>; // least significant first

struct Reindex {
    std::vector<Digits> axes; // the new ones
    Dims origin{};            // along the first old axes

    // Each old axis as it is.
    static Reindex identity(std::span<const Dim> extents);
    Dim extent(size_t axis) const;
    Dims extents() const;
    // Nothing if a digit cuts across the layout's blocks, so that offsets would not add up.
    std::optional<Layout> of(const Layout &layout) const;
};

} // namespace spinel
