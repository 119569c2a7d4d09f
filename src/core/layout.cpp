#include "core/layout.hpp"

#include <algorithm>
#include <numeric>

namespace spinel {

Axis::Axis(std::span<const Factor> factors, Dim stride) : stride(stride) {
    for (const Factor &factor : factors) {
        if (factor.extent == 1) continue;
        if (!inner.empty() && inner.back().extent * inner.back().stride == factor.stride)
            inner.back().extent *= factor.extent;
        else
            inner.push_back(factor);
    }
    if (!inner.empty() && inner.back().extent * inner.back().stride == stride) {
        this->stride = inner.back().stride;
        inner.pop_back();
    }
}

void Axis::offsets(Range range, Dim *result) const {
    const Dim distance = step();
    for (Dim index = range.begin; index < range.end;) {
        const Dim end = run_at(range, index).end;
        for (Dim at = offset(index); index < end; ++index, at += distance) *result++ = at;
    }
}

Dim Axis::period() const {
    Dim product = 1;
    for (const Factor &factor : inner) product *= factor.extent;
    return product;
}

Dim Axis::constant_run(Dim extent) const { return step() == 0 ? std::min(run(), extent) : 1; }

Axis Axis::inside(Dim extent, const Axis &outer) const {
    std::vector<Factor> factors = inner;
    factors.push_back({extent / period(), stride});
    factors.insert(factors.end(), outer.inner.begin(), outer.inner.end());
    return {factors, outer.stride};
}

namespace {

// Indices first + sum of (counter * step) over the steps, each counter below its extent.
struct Piece {
    Dim first;
    std::vector<Axis::Factor> steps;
};

// Cuts `range` into pieces whose steps cross the multiples of each of `periods` only in a regular way.
void cut(Range range, const Dims &periods, std::vector<Piece> &pieces) {
    if (range.size() <= 0) return;
    Dim common = 1, longest = 1;
    for (const Dim period : periods) {
        if (round_up(range.begin + 1, period) >= range.end) continue;
        longest = std::max(longest, period);
        const Dim multiplier = period / std::gcd(common, period);
        common = common > range.end / multiplier ? range.end : common * multiplier;
    }
    const Range whole{round_up(range.begin, common), round_down(range.end, common)};
    if (longest == 1) {
        pieces.push_back({range.begin, {{range.size(), 1}}});
    } else if (whole.size() > common) {
        cut({range.begin, whole.begin}, periods, pieces);
        const size_t first_repeated = pieces.size();
        cut(whole.slice(whole.begin, common), periods, pieces);
        for (size_t i = first_repeated; i < pieces.size(); ++i)
            pieces[i].steps.push_back({whole.size() / common, common});
        cut({whole.end, range.end}, periods, pieces);
    } else {
        for (Dim from = range.begin, to = 0; from < range.end; from = to)
            cut({from, to = std::min(range.end, round_up(from + 1, longest))}, periods, pieces);
    }
}

void extend(Nest &nest, int axis, const Piece &piece, std::span<const Layout *const> layouts) {
    for (size_t i = 0; i < layouts.size(); ++i) nest.offsets[i] += layouts[i]->axes[axis].offset(piece.first);
    for (const auto [extent, step] : piece.steps) {
        if (extent == 1) continue;
        Loop &loop = nest.loops.emplace_back(Loop{extent, Dims(layouts.size())});
        for (size_t i = 0; i < layouts.size(); ++i) {
            const Axis &along = layouts[i]->axes[axis];
            loop.strides[i] = along.offset(piece.first + step) - along.offset(piece.first);
        }
    }
}

void sort_and_merge(std::vector<Loop> &loops) {
    std::ranges::sort(loops, {}, &Loop::strides);
    std::vector<Loop> merged;
    for (Loop &loop : loops) {
        const auto continued_by_loop = [&](const Loop &inner) {
            return std::ranges::equal(inner.strides, loop.strides, [&](Dim a, Dim b) { return a * inner.extent == b; });
        };
        if (!merged.empty() && continued_by_loop(merged.back()))
            merged.back().extent *= loop.extent;
        else
            merged.push_back(std::move(loop));
    }
    loops = std::move(merged);
}

} // namespace

std::vector<Nest> simplify(std::span<const Range> ranges, std::span<const Layout *const> layouts) {
    std::vector<Nest> nests(1);
    for (const Layout *layout : layouts) nests[0].offsets.push_back(layout->offset);
    std::vector<Piece> pieces;
    for (int axis = 0; axis < std::ssize(ranges); ++axis) {
        Dims periods;
        for (const Layout *layout : layouts)
            for (Dim period = 1; const Axis::Factor &factor : layout->axes[axis].inner)
                periods.push_back(period *= factor.extent);
        pieces.clear();
        cut(ranges[axis], periods, pieces);
        if (pieces.empty()) return {};
        for (size_t i = 0, count = nests.size(); i < count; ++i) {
            for (size_t piece = 1; piece < pieces.size(); ++piece)
                extend(nests.emplace_back(nests[i]), axis, pieces[piece], layouts);
            extend(nests[i], axis, pieces[0], layouts);
        }
    }
    for (Nest &nest : nests) sort_and_merge(nest.loops);
    return nests;
}

} // namespace spinel
