// Where each element of an index space lies in memory.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "core/util.hpp"

namespace spinel {

// The offsets along one axis. The index is read as a mixed-radix number: each inner factor takes one digit,
// least significant first, and what remains is multiplied by `stride`. A broadcast has stride 0, a blocked axis has
// its blocks as inner factors, and a quantization group is an inner factor of stride 0.
struct Axis {
    struct Factor {
        Dim extent, stride;
        bool operator==(const Factor &) const = default;
    };
    std::vector<Factor> inner;
    Dim stride = 0;

    Axis() = default;
    Axis(Dim stride) : stride(stride) {}
    // Drops factors of extent 1 and merges those that continue each other.
    Axis(std::span<const Factor> factors, Dim stride);

    Dim offset(Dim index) const {
        Dim sum = 0;
        for (const Factor &factor : inner) sum += index % factor.extent * factor.stride, index /= factor.extent;
        return sum + index * stride;
    }
    void offsets(Range range, Dim *result) const;

    bool affine() const { return inner.empty(); }
    bool is(Dim step) const { return affine() && stride == step; }
    bool has_only(Factor factor) const { return inner.size() == 1 && inner[0] == factor; }
    // The distance between neighbours within a run, and the length of a run.
    Dim step() const { return affine() ? stride : inner[0].stride; }
    Dim run() const { return affine() ? std::numeric_limits<Dim>::max() : inner[0].extent; }
    // The part of `range` from `from` on that lies in one run.
    Range run_at(Range range, Dim from) const {
        return range.slice(from, affine() ? range.size() : run() - from % run());
    }
    bool in_one_run(Range range) const { return affine() || run_at(range, range.begin).end == range.end; }
    // The number of indices that the inner factors cover.
    Dim period() const;
    // The length of the aligned stretches over which the offset stays the same, at most `extent`.
    Dim constant_run(Dim extent) const;

    // This axis, cut to `extent` (a multiple of the period), as the inner part of `outer`.
    Axis inside(Dim extent, const Axis &outer) const;

    bool operator==(const Axis &) const = default;
};

struct Layout {
    Dim offset = 0; // in elements
    std::vector<Axis> axes;

    // `some` has a bit for each axis.
    bool varies_along(unsigned some) const {
        for (size_t axis = 0; axis < axes.size(); ++axis)
            if (some >> axis & 1 && !axes[axis].is(0)) return true;
        return false;
    }
    bool operator==(const Layout &) const = default;
};

// A loop over part of one axis, which moves each of several layouts by a fixed stride.
struct Loop {
    Dim extent;
    Dims strides;
};

// Loops that together visit a box of the index space.
struct Nest {
    Dims offsets; // of the first element in each layout
    std::vector<Loop> loops;
};

// Covers `ranges` with nests that are affine in all `layouts`. Each nest's loops are sorted innermost first by the
// first layout, and merged where they continue each other in every layout.
std::vector<Nest> simplify(std::span<const Range> ranges, std::span<const Layout *const> layouts);

} // namespace spinel
