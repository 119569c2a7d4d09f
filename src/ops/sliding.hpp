// The geometry of a window that slides over the spatial axes, which follow the batch and the channels.
#pragma once

#include "ops/ops.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {

// Tap t of output o reads input o * stride + t * spacing - padding.
struct Slide {
    Dim input, output, kernel, stride = 1, spacing = 1, padding = 0;
};
using Slides = std::vector<Slide>;

// Checks that the output has the extents that the window gives, and answers queries about the window.
Slides check_sliding(Operation &operation, const Argument &input, const Argument &output, const Dim *kernel,
                     const Sliding &sliding);

enum class Divisor { none, kernel, taps };
// The taps that fall inside the input. Their ids count the kernel in row-major order.
std::array<Taps, 3> taps_of(const Slides &slides, Divisor divisor = Divisor::none);
std::array<Taps, 3> transposed(const std::array<Taps, 3> &axes);

// The digits of the axes from `first` on, as one row-major axis.
Digits flattened(Shape dims, int first);
// A tensor as a Window sees it.
Reindex by_position(Shape dims);
// Appends a Window whose source and epilogue are over tensors of these dimensions.
void add_window(Plan &plan, Window window, Shape source_dims, Shape result_dims, Reindex (*view)(Shape) = by_position);

} // namespace spinel::ops
