// How the output of a batch of products is shared among threads.
#pragma once

#include <algorithm>

#include "core/plan.hpp"
#include "cpu/tile.hpp"

namespace spinel::cpu {

struct Split {
    Dim row_parts = 1, column_parts = 1; // of each product

    // Parts that end soonest, in up to a few turns of all threads. Each reads all of its rows and columns.
    Split(Dim batch, Dim m, Dim n, Dim threads) {
        if (threads == 1 || batch >= 8 * threads) return;
        const Dim lanes = kernels().lanes, panels = ceil_div(n, lanes);
        constexpr Dim reading = 8; // the cost of fetching a row or column, in rows or columns of arithmetic
        Dim least = std::numeric_limits<Dim>::max();
        const auto consider = [&](Dim down, Dim across) {
            down = std::min(down, m), across = std::min(across, panels);
            const Dim cost = ceil_div(batch * down * across, threads) * (ceil_div(m, down) + reading)
                             * (ceil_div(panels, across) * lanes + reading);
            if (cost < least) least = cost, row_parts = down, column_parts = across;
        };
        for (Dim parts = 0, turns = ceil_div(batch, threads), tries = 0;
             tries < 3 && (!parts || batch * parts % threads); ++tries) {
            parts = std::max(parts + 1, (turns + tries) * threads / batch);
            for (Dim factor = 1; factor * factor <= parts; ++factor)
                consider(factor, parts / factor), consider(parts / factor, factor);
        }
    }

    Dim parts() const { return row_parts * column_parts; }
    Range rows(Dim m, Dim part) const {
        return row_parts == 1 ? Range{0, m} : Range{0, m}.share(part % row_parts, row_parts);
    }
    Range columns(Dim n, Dim part) const {
        return column_parts == 1 ? Range{0, n} : Range{0, n}.share(part / row_parts, column_parts, kernels().lanes);
    }
};

// Where the products of a batch write short parts of the same rows, as the groups of a convolution do, bands of rows
// take all of them in turn, so that threads share no cache lines. Gives the number of bands, or 0.
inline Dim bands_of(const Contract &step, const Operand &output, Dim threads) {
    constexpr Dim height = 192;
    const bool interleaves = !step.batch.empty() && output.layout.axes[0].step() < row_axis(output).step();
    const Dim share = volume(step.batch) / threads * step.n; // of a row
    const bool gains = share % widest_vector || share < widest_tile || share * step.m > processor().l2_bytes;
    return interleaves && gains && step.n <= 2 * widest_tile && step.n * step.k <= 8192
                   && step.m >= threads * height / 4
               ? round_up(ceil_div(step.m, height), threads)
               : 0;
}

// An estimate for one thread, from the multiply-adds or the bytes of the right side.
inline double product_nanoseconds(double batch, double m, Dim n, double k, double speed = 1) {
    const double lanes = double(kernels().lanes), vectors = double(ceil_div(n, kernels().lanes));
    return batch * (5 + vectors * (k * std::max(m / 6, lanes / 48) / speed + m / 2));
}

} // namespace spinel::cpu
