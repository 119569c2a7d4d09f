// The kernels of Window. Their vectors run along the channels.
#pragma once

#include "core/plan.hpp"
#include "cpu/kernels/kernels.hpp"
#include "cpu/phases.hpp"

namespace spinel::cpu {

// Values by position and channel. The strides are in elements.
template <class T> struct Image {
    T *data;
    Dim stride, vector_stride;
};

// Rows of a Window's outputs whose taps along the first two axes differ only by a shift.
template <class T> struct WindowRows {
    Window::Kind kind;
    std::span<const Tap> outer; // the taps of those axes together, for the first row; their inputs are positions
    Dim divisor;                // of those axes
    Dim count, source_step, result_step; // the rows, and the positions from one to the next
    std::span<const TapPhase> columns;   // their outputs count from the position of `result`
    Dim channels;
    Image<const T> source, other;
    Image<T> result;
    T *winners; // laid out as the result
    T lowest;
    Finish<T> finish;
    bool divides_exactly; // so that a tie stays one for a later rounding
    Dim member_step;      // in `other`, between the filters for the members of a group
};

struct WindowKernels {
    void (*f32)(const WindowRows<float> &);
    void (*f64)(const WindowRows<double> &);
};

} // namespace spinel::cpu
