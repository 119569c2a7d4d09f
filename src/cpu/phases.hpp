// The outputs along one axis of a Window, as sets that are evenly spaced and whose taps differ only by a shift.
#pragma once

#include <span>

#include "core/taps.hpp"

namespace spinel::cpu {

struct TapPhase {
    Dim first, count, period; // the outputs
    Dim shift, step;          // of the taps: for the first output, and from one to the next
    std::span<const Tap> taps;
    Dim divisor;
};

// Spans that repeat in turn, as in resampling or in the gradient of a strided window, become one phase each.
class TapPhases {
public:
    // It refers to the taps of `axis`.
    explicit TapPhases(const Taps &axis);

    // Writes the parts that lie in `outputs`, which are at most as many, and returns their end.
    TapPhase *within(Range outputs, TapPhase *to) const;
    Dim size() const { return std::ssize(phases_); }

private:
    void add_short_spans(std::span<const TapSpan> spans);

    std::vector<TapPhase> phases_;
    std::vector<Range> stretches_; // for each phase, the outputs that it and those interleaved with it cover
};

} // namespace spinel::cpu
