#include "core/taps.hpp"

#include "core/error.hpp"

namespace spinel {

void check_tap_count(double taps) {
    constexpr Dim most = 1 << 26;
    require_support(taps <= most, "the windows along one axis need a table of ", taps, " entries; the limit is ", most);
}

void Taps::append(const std::vector<Tap> &taps, Dim divisor) {
    if (!spans.empty() && spans.back().taps.size() == taps.size() && spans.back().divisor == divisor) {
        TapSpan &last = spans.back();
        const Dim shift = taps.empty() ? 0 : taps[0].input - last.taps[0].input,
                  step = last.outputs.size() == 1 ? shift : last.step;
        const auto shifted = [&](const Tap &first, const Tap &next) {
            return next == Tap{first.input + shift, first.id, first.coefficient};
        };
        if (shift == step * last.outputs.size() && std::ranges::equal(last.taps, taps, shifted)) {
            last.step = step, ++last.outputs.end;
            return;
        }
    }
    spans.push_back({{outputs(), outputs() + 1}, 0, taps, divisor});
}

const TapSpan *Taps::find(Dim output) const {
    return &*std::ranges::partition_point(spans, [&](const TapSpan &span) { return span.outputs.end <= output; });
}

Range Taps::reach(Range outputs) const {
    Range range{inputs, 0};
    for (const TapSpan *span = find(outputs.begin);
         span != spans.data() + spans.size() && span->outputs.begin < outputs.end; ++span)
        for (const Dim output :
             {std::max(outputs.begin, span->outputs.begin), std::min(outputs.end, span->outputs.end) - 1})
            for (const Tap &tap : span->taps) {
                const Dim input = tap.input + span->shift(output);
                range = {std::min(range.begin, input), std::max(range.end, input + 1)};
            }
    return range.size() > 0 ? range : Range{};
}

Taps Taps::transposed() const {
    auto count = double(inputs);
    for (const TapSpan &span : spans) count += double(span.outputs.size()) * double(span.taps.size() + 1);
    check_tap_count(count);
    std::vector<std::vector<Tap>> readers(inputs);
    for (const TapSpan &span : spans)
        for (Dim output = span.outputs.begin; output < span.outputs.end; ++output)
            for (const Tap &tap : span.taps)
                readers[tap.input + span.shift(output)].push_back(
                    {output, tap.id, tap.coefficient / double(span.divisor)});
    Taps result{outputs()};
    for (const std::vector<Tap> &taps : readers) result.append(taps);
    return result;
}

} // namespace spinel
