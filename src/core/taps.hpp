// Which inputs each output of a Window reads along one axis.
#pragma once

#include <vector>

#include "core/util.hpp"

namespace spinel {

struct Tap {
    Dim input;
    Dim id = 0; // its place in the filter; those of all axes add up
    double coefficient = 1;

    bool operator==(const Tap &) const = default;
};

// Consecutive outputs whose taps differ only by `step` inputs.
struct TapSpan {
    Range outputs;
    Dim step;
    std::vector<Tap> taps; // of the first output
    Dim divisor;           // of the sum

    Dim shift(Dim output) const { return (output - outputs.begin) * step; }
};

// Tables take time and memory to make, so one that would have to visit too many taps is refused.
void check_tap_count(double taps);

struct Taps {
    Dim inputs = 1;
    std::vector<TapSpan> spans{};

    // The axis of one input and one output.
    static Taps single() { return {1, {{{0, 1}, 0, {{0}}, 1}}}; }

    Dim outputs() const { return spans.empty() ? 0 : spans.back().outputs.end; }
    void append(const std::vector<Tap> &taps, Dim divisor = 1);
    // The span that has this output.
    const TapSpan *find(Dim output) const;
    // The least range that holds the inputs of these outputs.
    Range reach(Range outputs) const;
    // The same sums, seen from the inputs: what a gradient needs.
    Taps transposed() const;
};

} // namespace spinel
