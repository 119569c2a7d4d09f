#include "ops/patches.hpp"

#include <numeric>
#include <ranges>

#include "core/error.hpp"

namespace spinel::ops {
namespace {

// Each phase becomes a step of the plan.
void check_phase_count(Dim count) {
    constexpr Dim most = 1 << 14;
    require_support(count <= most, "these strides and paddings give ", count, " or more sets of taps; the limit is ",
                    most);
}

// The first index that fails a test which all later ones fail too.
Dim end_of_run(Range range, FunctionRef<bool(Dim)> passes) {
    return *std::ranges::partition_point(std::views::iota(range.begin, range.end), passes);
}

// Backward, result i takes tap t from image element (i + padding - t * spacing) / stride, where that is whole.
std::vector<Phase> phases_of(const Slide &slide, bool backward) {
    if (!backward) return {{slide.output, slide.kernel, {0, 1}, {-slide.padding, slide.stride}, {0, 1}, slide.spacing}};
    const Dim common = std::gcd(slide.stride, slide.spacing), every = slide.stride / common;
    std::vector<Phase> phases;
    check_phase_count(std::min(slide.stride, slide.input));
    check_tap_count(double(std::min(slide.stride, slide.input)) * double(std::min(slide.kernel, every)));
    for (Dim first = 0; first < std::min(slide.stride, slide.input); ++first) {
        const auto numerator = [&](Dim tap) { return first + slide.padding - tap * slide.spacing; };
        Dim tap = 0;
        while (tap < slide.kernel && numerator(tap) % slide.stride != 0) tap = tap + 1 < every ? tap + 1 : slide.kernel;
        phases.push_back({ceil_div(slide.input - first, slide.stride),
                          ceil_div(slide.kernel - tap, every),
                          {first, slide.stride},
                          {numerator(tap) / slide.stride, 1},
                          {tap, every},
                          -slide.spacing / common});
    }
    return phases;
}

// Cuts a phase where its set of taps inside an image of this extent changes, and drops the others.
std::vector<Phase> without_padding(const Phase &phase, Dim extent) {
    const auto start_of = [&](Dim result) { return phase.image.origin + result * phase.image.step; };
    const auto taps_of = [&](Dim result) {
        const auto first_past = [&](Dim edge) {
            return end_of_run({0, phase.taps}, [&](Dim tap) {
                return (start_of(result) + tap * phase.tap_step < edge) == (phase.tap_step > 0);
            });
        };
        const auto [begin, end] = std::minmax({first_past(0), first_past(extent)});
        return Range{begin, end};
    };
    std::vector<Phase> parts;
    for (Dim result = 0; result < phase.results; result += parts.back().results) {
        const Range taps = taps_of(result);
        check_phase_count(std::ssize(parts));
        parts.push_back({end_of_run({result, phase.results}, [&](Dim next) { return taps_of(next) == taps; }) - result,
                         taps.size(),
                         {phase.result.origin + result * phase.result.step, phase.result.step},
                         {start_of(result) + taps.begin * phase.tap_step, phase.image.step},
                         {phase.filter.origin + taps.begin * phase.filter.step, phase.filter.step},
                         phase.tap_step});
    }
    return parts;
}

} // namespace

std::vector<Phases> all_phases(const Slides &slides, bool backward, bool trimmed) {
    std::vector<Phases> all(1);
    for (const Slide &slide : slides) {
        std::vector<Phase> own;
        for (const Phase &phase : phases_of(slide, backward)) {
            std::ranges::copy(
                trimmed ? without_padding(phase, backward ? slide.output : slide.input) : std::vector{phase},
                std::back_inserter(own));
            check_phase_count(std::ssize(all) * std::ssize(own));
        }
        std::vector<Phases> longer;
        for (const Phases &earlier : all)
            for (const Phase &phase : own) longer.emplace_back(earlier).push_back(phase);
        all = std::move(longer);
    }
    return all;
}

Digits joined(Digits inner, const Digits &outer) {
    inner.insert(inner.end(), outer.begin(), outer.end());
    return inner;
}

Dims origin_of(const Phases &phases, size_t first_axis, Walk Phase::*walk) {
    Dims origin(first_axis);
    for (const Phase &phase : phases) origin.push_back((phase.*walk).origin);
    return origin;
}

Patches::Patches(Plan &plan, const Operand &image, Shape dims, Dim groups, Dim depth, const std::vector<Phases> &all,
                 bool keep_order, bool skips) {
    const Dim channels = dims[1] / groups;
    Reindex split{{{{0, dims[0]}}, {{1, groups, channels}}, {{1, channels}}}};
    for (int axis = 2; axis < 2 + std::ssize(all[0]); ++axis)
        split.axes.push_back({{axis, axis < std::ssize(dims) ? dims[axis] : 1}});
    operand = reindexed(plan, image, dims, split);

    const Dims extents = split.extents();
    std::vector<Range> needed = whole(extents);
    needed[image_channel].end = depth;
    bool slides = false;
    for (const Phases &phases : all)
        for (size_t i = 0; i < phases.size() && std::ranges::count(phases, 0, &Phase::taps) == 0; ++i) {
            const Phase &phase = phases[i];
            const Dim across_taps = (phase.taps - 1) * phase.tap_step,
                      last = phase.image.origin + (phase.results - 1) * phase.image.step;
            Range &range = needed[first_spatial + i];
            range = {std::min(range.begin, phase.image.origin + std::min<Dim>(across_taps, 0)),
                     std::max(range.end, last + std::max<Dim>(across_taps, 0) + 1)};
            slides |= phase.taps > 1 && phase.results > 1;
        }
    filled = needed != whole(extents);
    const bool blocked = channels % operand.layout.axes[image_channel].period() != 0
                         || !std::all_of(operand.layout.axes.begin() + first_spatial, operand.layout.axes.end(),
                                         std::mem_fn(&Axis::affine));
    const bool adjacent = channels == 1 || operand.layout.axes[image_channel].step() == 1;
    if ((plan.unfolds || (skips && filled)) && depth == channels) unfolded_extents_ = extents, needed = whole(extents);
    const bool scattered = skips && filled && !operand.layout.axes[image_channel].is(1);
    if (needed != whole(extents) || blocked || scattered || (slides && !adjacent && !keep_order))
        copy(plan, extents, needed, adjacent || !keep_order);
}

Contract::Side Patches::product_side(const Phases &phases, Dim batch, Dim groups, Dim depth, bool taps_first) const {
    const Digits positions = spatial_digits(
        phases, first_spatial, [](const Phase &phase) { return std::pair(phase.results, phase.image.step); });
    const Digits taps =
        spatial_digits(phases, first_spatial, [](const Phase &phase) { return std::pair(phase.taps, phase.tap_step); });
    const Digits channels{{image_channel, depth}};
    const Reindex reindex{{{{image_group, groups}},
                           joined(positions, {{image_batch, batch}}),
                           taps_first ? joined(taps, channels) : joined(channels, taps)},
                          origin_of(phases, first_spatial, &Phase::image)};
    Contract::Side side{{operand.buffer, operand.type, reindex.of(operand.layout).value()}};
    for (size_t axis = first_spatial; axis < unfolded_extents_.size(); ++axis) {
        const Phase &phase = phases[axis - first_spatial];
        Layout coordinate{0, std::vector<Axis>(unfolded_extents_.size())};
        coordinate.axes[axis] = 1;
        side.unfolded.push_back({reindex.of(coordinate).value(), unfolded_extents_[axis],
                                 operand.layout.axes[axis].stride, phase.results, phase.image.step, phase.taps,
                                 phase.tap_step});
    }
    return side;
}

void Patches::copy(Plan &plan, const Dims &extents, std::vector<Range> needed, bool channels_last) {
    Dims padded;
    std::vector<int> order;
    for (int axis = 0; axis < std::ssize(needed); ++axis) {
        padded.push_back(needed[axis].size());
        if (axis != image_channel || !channels_last) order.push_back(axis);
    }
    if (channels_last) order.push_back(image_channel);
    Operand target = plan.scratch.place(blocked_desc(padded, operand.type, order));
    for (size_t axis = 0; axis < needed.size(); ++axis)
        target.layout.offset -= target.layout.axes[axis].offset(needed[axis].begin);
    for (const int axis : order) {
        for (const Range margin : {Range{needed[axis].begin, 0},
                                   Range{extents[axis], std::exchange(needed[axis], {0, extents[axis]}).end}}) {
            std::vector<Range> ranges = needed;
            ranges[axis] = margin;
            if (margin.size() > 0) add_fill(plan, std::move(ranges), target, 0);
        }
    }
    add_copy(plan, extents, std::exchange(operand, target), target);
}

} // namespace spinel::ops
