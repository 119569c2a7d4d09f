// Winograd's transforms. Their vectors run along the channels.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

// Winograd's F(4x4, 3x3). A transformed tile has 36 planes, `stride` apart and padded to whole vectors.
constexpr int winograd_tile = 4, winograd_patch = 6, winograd_planes = winograd_patch * winograd_patch;

struct WinogradKernels {
    // `taps` has nine planes of `count` values, in whole vectors.
    void (*transform_filter)(const float *taps, Dim count, float *to, Dim stride);
    void (*transform_patch)(const float *const *pixels, Dim channels, float *to, Dim stride);
    // Writes the first `rows` and `columns` of a tile.
    void (*restore_tile)(const float *from, Dim stride, Dim channels, float *to, Dim rows, Dim row_stride, Dim columns,
                         Dim column_stride, const Finish<float> &);
};

} // namespace spinel::cpu
