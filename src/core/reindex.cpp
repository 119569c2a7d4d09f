#include "core/reindex.hpp"

namespace spinel {
namespace {

// Whether no digit on a blocked axis ever carries into a block's digit but at its own end.
bool follows_blocks(const Reindex &reindex, int old_axis, const Axis &axis, Dim origin) {
    if (axis.affine()) return true;
    Dim highest = 0, covered = 1;
    for (const Digits &digits : reindex.axes)
        for (const Digit &digit : digits)
            if (digit.axis == old_axis && digit.extent > 1) highest = std::max(highest, digit.step);
    const auto nested = [](Dim a, Dim b) { return a % b == 0 || b % a == 0; };
    for (const Digits &digits : reindex.axes)
        for (const Digit &digit : digits) {
            if (digit.axis != old_axis || digit.extent <= 1) continue;
            if (digit.step <= 0) return false;
            const Dim end = digit.step * digit.extent;
            const bool open = digit.step == highest
                              && std::all_of(&digit + 1, digits.data() + digits.size(),
                                             [](const Digit &outer) { return outer.extent == 1; });
            if (digit.step == highest ? std::exchange(covered, 0) == 0 : highest % end != 0) return false;
            for (Dim period = 1; const Axis::Factor &factor : axis.inner) {
                period *= factor.extent;
                if (!nested(digit.step, period) || (!nested(end, period) && (!open && end > period))) return false;
                if (end < period && digit.step != highest && period % end != 0) return false;
            }
        }
    return highest == 0 || origin % axis.period() == 0;
}

} // namespace

Reindex Reindex::identity(std::span<const Dim> extents) {
    Reindex reindex;
    for (int axis = 0; axis < std::ssize(extents); ++axis) reindex.axes.push_back({{axis, extents[axis]}});
    return reindex;
}

Dim Reindex::extent(size_t axis) const {
    Dim product = 1;
    for (const Digit &digit : axes[axis]) product *= digit.extent;
    return product;
}

Dims Reindex::extents() const {
    Dims result(axes.size());
    for (size_t axis = 0; axis < axes.size(); ++axis) result[axis] = extent(axis);
    return result;
}

std::optional<Layout> Reindex::of(const Layout &layout) const {
    Layout result{layout.offset, {}};
    for (int axis = 0; axis < std::ssize(layout.axes); ++axis) {
        const Dim start = axis < std::ssize(origin) ? origin[axis] : 0;
        if (!follows_blocks(*this, axis, layout.axes[axis], start)) return {};
        result.offset += layout.axes[axis].offset(start);
    }
    result.axes.reserve(axes.size());
    std::vector<Axis::Factor> factors;
    for (const Digits &digits : axes) {
        factors.clear();
        for (const Digit &digit : digits) {
            if (digit.extent == 1) continue;
            const Axis &old = layout.axes[digit.axis];
            if (digit.extent == 0) { // an empty axis is no broadcast
                factors.assign(1, {1, !old.is(0)});
                break;
            }
            if (digit.step == 0) {
                factors.push_back({digit.extent, 0});
                continue;
            }
            Dim step = digit.step;
            for (Dim period = 1; const Axis::Factor &factor : old.inner)
                if (period *= factor.extent; step < period && period <= digit.step * digit.extent)
                    factors.push_back({period / step, old.offset(step)}), step = period;
            factors.push_back({ceil_div(digit.extent, step / digit.step), old.offset(step)});
        }
        if (factors.empty())
            result.axes.emplace_back();
        else
            result.axes.emplace_back(std::span(factors).first(factors.size() - 1), factors.back().stride);
    }
    return result;
}

} // namespace spinel
