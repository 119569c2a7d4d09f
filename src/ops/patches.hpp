// The windows of a convolution, as the left side of a product: its rows are positions, and K is taps by channels.
#pragma once

#include "ops/sliding.hpp"

namespace spinel::ops {

// Axes of an image whose channels are split into groups.
constexpr int image_batch = 0, image_group = 1, image_channel = 2, first_spatial = 3;

struct Walk {
    Dim origin, step;
};

// Evenly spaced results along one axis that use the same taps.
struct Phase {
    Dim results, taps;
    Walk result, image, filter;
    Dim tap_step; // in the image
};
using Phases = std::vector<Phase>; // one for each spatial axis

// Together they cover the results. With `trimmed`, none reads padding.
std::vector<Phases> all_phases(const Slides &slides, bool backward, bool trimmed = false);

Digits spatial_digits(const Phases &phases, int first_axis, auto &&extent_and_step) {
    Digits digits;
    for (int i = int(phases.size()); i-- > 0;) {
        const auto [extent, step] = extent_and_step(phases[i]);
        digits.push_back({first_axis + i, extent, step});
    }
    return digits;
}

Digits joined(Digits inner, const Digits &outer);
Dims origin_of(const Phases &phases, size_t first_axis, Walk Phase::*walk);

// An image with its channels split into groups, ready for the phases to read.
struct Patches {
    Operand operand;
    bool filled = false; // whether some of those are padding

    // `depth` may exceed the channels of a group. With `keep_order`, a copy need not have its channels last. With
    // `skips`, any engine gets the image without padding.
    Patches(Plan &plan, const Operand &image, Shape dims, Dim groups, Dim depth, const std::vector<Phases> &all,
            bool keep_order, bool skips = false);

    // Groups, then positions, then taps and channels in either order.
    Contract::Side product_side(const Phases &phases, Dim batch, Dim groups, Dim depth, bool taps_first) const;

private:
    Dims unfolded_extents_; // of an image that is read in place, padding and all

    void copy(Plan &plan, const Dims &extents, std::vector<Range> needed, bool channels_last);
};

} // namespace spinel::ops
