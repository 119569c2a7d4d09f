// Softmax and the norms along rows of f32.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

struct RowJob {
    Dim rows, columns;
    const float *source;
    float *result; // may be the source
    Dim source_stride, result_stride;
    // For a norm.
    bool centred = false;
    float epsilon = 0;
    const float *scale = nullptr, *shift = nullptr; // for each column
    std::array<float *, 2> statistics{};            // the mean and the variance of each row
    std::array<Dim, 2> statistics_strides{};
};

struct RowKernels {
    void (*softmax)(const RowJob &);
    void (*normalize)(const RowJob &);
    // Of the scores times `gain`, in place, on rows that are in the cache and padded to whole vectors. See Attention
    // for `guarded`.
    void (*weigh_scores)(float *scores, Dim rows, Dim columns, Dim stride, float gain, bool guarded);
};

} // namespace spinel::cpu
