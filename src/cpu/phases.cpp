#include "cpu/phases.hpp"

#include <algorithm>

namespace spinel::cpu {
namespace {

constexpr Dim longest_period = 12, fewest_repeats = 3;

Dim first_input(const TapPhase &output) { return output.taps.empty() ? 0 : output.taps[0].input + output.shift; }

bool is_shifted(const TapPhase &earlier, const TapPhase &later, Dim step) {
    const Dim distance = earlier.shift + step - later.shift;
    return earlier.divisor == later.divisor
           && std::ranges::equal(earlier.taps, later.taps,
                                 [&](Tap own, const Tap &next) { return own.input += distance, own == next; });
}

// How many of the single outputs, from the first on, repeat with this period.
Dim repeating(std::span<const TapPhase> outputs, Dim period) {
    Dim end = period;
    for (; end < std::ssize(outputs); ++end) {
        const Dim step = first_input(outputs[end % period + period]) - first_input(outputs[end % period]);
        if (!is_shifted(outputs[end - period], outputs[end], step)) break;
    }
    return end;
}

} // namespace

TapPhases::TapPhases(const Taps &axis) {
    const auto is_long = [](const TapSpan &span) { return span.outputs.size() >= longest_period; };
    phases_.reserve(std::min<size_t>(axis.spans.size(), 16)), stretches_.reserve(phases_.capacity());
    for (auto next = axis.spans.begin(); next != axis.spans.end();) {
        const auto end = std::find_if(next, axis.spans.end(), is_long);
        if (end - next > fewest_repeats) add_short_spans({std::exchange(next, end), end});
        for (; next != axis.spans.end() && next <= end; ++next) {
            phases_.push_back({next->outputs.begin, next->outputs.size(), 1, 0, next->step, next->taps, next->divisor});
            stretches_.push_back(next->outputs);
        }
    }
}

void TapPhases::add_short_spans(std::span<const TapSpan> spans) {
    std::vector<TapPhase> singles;
    singles.reserve(spans.back().outputs.end - spans[0].outputs.begin);
    for (const TapSpan &span : spans)
        for (Dim output = span.outputs.begin; output < span.outputs.end; ++output)
            singles.push_back({output, 1, 1, span.shift(output), 0, span.taps, span.divisor});
    for (std::span<const TapPhase> rest = singles; !rest.empty();) {
        Dim period = 1, length = repeating(rest, 1);
        for (Dim other = 2; other <= longest_period && fewest_repeats * other <= std::ssize(rest); ++other)
            if (const Dim own = repeating(rest, other); own >= fewest_repeats * other && own > length + other)
                period = other, length = own;
        for (Dim i = 0; i < period; ++i) {
            TapPhase &phase = phases_.emplace_back(rest[i]);
            phase.count = ceil_div(length - i, period), phase.period = period;
            if (phase.count > 1) phase.step = first_input(rest[i + period]) - first_input(phase);
            stretches_.push_back({rest[0].first, rest[0].first + length});
        }
        rest = rest.subspan(length);
    }
}

TapPhase *TapPhases::within(Range outputs, TapPhase *to) const {
    auto stretch = std::ranges::partition_point(stretches_, [&](Range own) { return own.end <= outputs.begin; });
    for (; stretch != stretches_.end() && stretch->begin < outputs.end; ++stretch) {
        TapPhase phase = phases_[stretch - stretches_.begin()];
        if (stretch->begin < outputs.begin || stretch->end > outputs.end) {
            const auto before = [&](Dim output) {
                return std::min(phase.count, ceil_div(std::max<Dim>(output - phase.first, 0), phase.period));
            };
            const Dim skipped = before(outputs.begin);
            phase.count = before(outputs.end) - skipped;
            phase.first += skipped * phase.period, phase.shift += skipped * phase.step;
        }
        if (phase.count > 0) *to++ = phase;
    }
    return to;
}

} // namespace spinel::cpu
