// The kernels of Window and Winograd. Their vectors run along the channels.
#pragma once

#include "core/plan.hpp"
#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

// Some outputs along the last axis of a Window. Strides lie between positions.
template <class T> struct WindowRow {
    Window::Kind kind;
    std::span<const Tap> outer; // the taps of the other two axes together; their inputs are positions
    Dim divisor;                // of those axes
    const TapSpan *spans;       // from the first output's on
    Range outputs;
    Dim channels;
    const T *source, *other;
    Dim source_stride, other_stride;
    T *result, *winners;
    Dim result_stride;
    T lowest;
    Finish<T> finish;
    bool divides_exactly; // so that a tie stays one for a later rounding
    Dim member_step;      // in `other`, between the filters for the members of a group
};

// Winograd's F(4x4, 3x3). A transformed tile has 36 planes, `stride` apart and padded to whole vectors.
constexpr int winograd_tile = 4, winograd_patch = 6, winograd_planes = winograd_patch * winograd_patch;

struct WindowKernels {
    void (*f32)(const WindowRow<float> &);
    void (*f64)(const WindowRow<double> &);
    // `taps` has nine planes of `count` values, in whole vectors.
    void (*transform_filter)(const float *taps, Dim count, float *to, Dim stride);
    void (*transform_patch)(const float *const *pixels, Dim channels, float *to, Dim stride);
    // Writes the first `rows` and `columns` of a tile.
    void (*restore_tile)(const float *from, Dim stride, Dim channels, float *to, Dim rows, Dim row_stride, Dim columns,
                         Dim column_stride, const Finish<float> &);
};

} // namespace spinel::cpu
