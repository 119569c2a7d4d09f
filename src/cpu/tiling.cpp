#include "cpu/tiling.hpp"

#include <algorithm>

#include "cpu/evaluator.hpp"

namespace spinel::cpu {
namespace {

using Loops = std::vector<Loop>; // innermost first

constexpr Dim tile_values = Evaluator::tile_values;
constexpr Dim longest_whole_fold =
    4 * tile_values; // of values that stay in one tile, so that nothing is computed twice

Dim extent_of(const Loops &loops) {
    Dim product = 1;
    for (const Loop &loop : loops) product *= loop.extent;
    return product;
}

Axis axis_of(const Loops &loops, size_t layout) {
    if (loops.size() <= 1) return loops.empty() ? 0 : loops[0].strides[layout];
    std::vector<Axis::Factor> factors;
    for (size_t i = 0; i + 1 < loops.size(); ++i) factors.push_back({loops[i].extent, loops[i].strides[layout]});
    return {factors, loops.back().strides[layout]};
}

// Removes the innermost loops, until they cover `enough` points.
Loops take(Loops &loops, Dim enough) {
    Loops taken;
    for (; !loops.empty() && extent_of(taken) < enough; loops.erase(loops.begin()))
        taken.push_back(std::move(loops.front()));
    return taken;
}

// Puts first a loop along which some layout is adjacent, although it is far apart along `columns`.
bool bring_transposed_first(Loops &loops, const Loop &columns) {
    for (size_t layout = 0; layout < columns.strides.size(); ++layout) {
        if (columns.strides[layout] <= 1) continue;
        const auto found = std::ranges::find_if(loops, [&](const Loop &loop) { return loop.strides[layout] == 1; });
        if (found == loops.end()) continue;
        std::rotate(loops.begin(), found, found + 1);
        return true;
    }
    return false;
}

// Near-equal steps of at most about `limit`, in multiples of `grain`.
Dim step_within(Dim extent, Dim limit, Dim grain) {
    return std::min(extent, round_up(ceil_div(extent, ceil_div(extent, std::max<Dim>(limit, 1))), grain));
}

// The layout that orders the loops: the first that moves along the most axes.
const Layout *leader_of(const std::vector<const Operand *> &operands, size_t inputs) {
    const auto moving = [](const Operand *operand) {
        return std::ranges::count_if(operand->layout.axes, [](const Axis &axis) { return !axis.is(0); });
    };
    const Operand *leader = operands[inputs];
    for (const Operand *operand : operands)
        if (moving(operand) > moving(leader)) leader = operand;
    return &leader->layout;
}

// Each list of loops becomes one axis.
struct Axes {
    Loops outer, rows, columns;
};

// Chooses the rows and columns among the kept loops, or marks them as reduced.
Axes choose_axes(Loops kept, const Nest *reduced, Tiling &tiling) {
    Axes axes;
    bool &transposed = tiling.transposed;
    if (tiling.by_lane) axes.columns = take(kept, 2);
    if (reduced && !reduced->loops.empty()) {
        const Loop &inner = reduced->loops[0];
        const bool short_run = !kept.empty() && inner.extent < 8 && kept[0].extent > inner.extent;
        tiling.columns_reduced =
            tiling.by_lane || kept.empty() || (inner.strides[0] < kept[0].strides[0] && !short_run);
        tiling.rows_reduced = !tiling.columns_reduced || kept.empty()
                              || (reduced->loops.size() > 1 && inner.extent < tile_values / 4
                                  && reduced->loops[1].strides[0] < kept[0].strides[0]);
    } else {
        tiling.rows_reduced = reduced;
    }
    if (tiling.by_lane && !reduced) {
        axes.columns.push_back(take(kept, 2)[0]);
        transposed = std::ranges::max(axes.columns[1].strides) > axes.columns[0].extent;
    } else if (!tiling.columns_reduced && !kept.empty()) {
        // A very short loop is better as the rows.
        if (kept.size() > 1 && kept[0].extent < 8 && kept[1].extent > kept[0].extent && !reduced)
            std::swap(kept[0], kept[1]);
        axes.columns = take(kept, 2);
        transposed = !reduced && bring_transposed_first(kept, axes.columns[0]);
    }
    // Rows of several loops must be copied, as transposed ones are anyway.
    const Dim enough = tiling.by_lane ? 0 : transposed ? tile_values : tile_values / 8;
    if (!tiling.rows_reduced)
        axes.rows = take(kept, tiling.columns_reduced ? 2 : std::max<Dim>(2, enough / extent_of(axes.columns)));
    axes.outer = std::move(kept);
    return axes;
}

// Whether the innermost kept loop is one vector of adjacent elements, as in a blocked layout, and makes up the columns
// with `next`. Kernels take vectors of their own type at any distance, but conversions need them to follow each other.
bool leads_by_lane(const Loop &first, const Loop &next, std::span<const Operand *const> operands, DataType own_type) {
    const Dim lanes = kernels().lanes * 32 / bits_of(own_type);
    for (size_t layout = 1; first.extent == lanes && layout <= operands.size(); ++layout) {
        const Dim inner = first.strides[layout], outer = next.strides[layout];
        if (inner != 1 ? inner | outer : operands[layout - 1]->type == own_type ? outer % lanes : outer & ~lanes)
            return false;
    }
    return first.extent == lanes && std::ranges::count(next.strides, lanes);
}

} // namespace

void Tiling::cut(Dim streamed) {
    Dim rows = 1, columns = 1;
    for (const Piece &piece : pieces) rows = std::max(rows, piece.rows), columns = std::max(columns, piece.columns);
    Dim widest = tile_values, budget = tile_values;
    if (columns_reduced) {
        if (columns <= longest_whole_fold) widest = columns;
        budget = longest_whole_fold;
    } else if (rows_reduced) {
        const bool whole = rows * 4 * widest_vector <= longest_whole_fold;
        widest = whole ? std::max(4 * widest_vector, round_down(2 * tile_values / rows, 4 * widest_vector))
                       : tile_values / 2;
        budget = whole ? longest_whole_fold : 8 * tile_values;
    } else if (transposed) {
        budget = std::clamp(streamed && !by_lane ? points / 8 : 0, 2 * tile_values, 8 * tile_values);
        widest = std::max<Dim>(budget / 64, round_down(budget / rows, widest_vector));
    } else if (streamed) {
        widest = budget =
            std::clamp(points / 256, std::clamp(streamed, tile_values, 4 * tile_values), 16 * tile_values);
    }
    width = step_within(columns, widest, widest_vector);
    height = step_within(rows, budget / round_up(width, widest_vector), transposed ? widest_vector : 1);

    for (Piece &piece : pieces) {
        piece.row_tiles = ceil_div(piece.rows, height), piece.column_tiles = ceil_div(piece.columns, width);
        piece.tiles *= (rows_reduced ? piece.row_tiles : 1) * (columns_reduced ? piece.column_tiles : 1);
        tiles += piece.tiles;
    }
    blocks *= (rows_reduced ? 1 : pieces[0].row_tiles) * (columns_reduced ? 1 : pieces[0].column_tiles);
}

std::vector<Tiling> tilings_of(const Reduce &step) {
    std::vector<const Operand *> operands;
    operands.reserve(step.expression.inputs.size() + step.expression.outputs.size());
    for (const Operand &input : step.expression.inputs) operands.push_back(&input);
    for (const Expression::Output &output : step.expression.outputs) operands.push_back(&output.target);
    std::vector<const Layout *> layouts{leader_of(operands, step.expression.inputs.size())};
    for (const Operand *operand : operands) layouts.push_back(&operand->layout);

    const auto nests_over = [&](unsigned axes) {
        std::vector<Range> ranges = step.ranges;
        for (size_t axis = 0; axis < ranges.size(); ++axis)
            if (!(axes >> axis & 1)) ranges[axis] = {0, 1};
        return simplify(ranges, layouts);
    };
    std::vector<Nest> reduced_nests = step.reduced_axes ? nests_over(step.reduced_axes) : std::vector<Nest>(1);
    if (reduced_nests.empty()) return {};
    std::ranges::stable_sort(reduced_nests, std::greater(), [](const Nest &nest) { return extent_of(nest.loops); });

    const DataType own_type = step.expression.needs_f64() ? dnnl_f64 : dnnl_f32;
    std::vector<Tiling> tilings;
    for (Nest &kept_nest : nests_over(~step.reduced_axes)) {
        Tiling &tiling = tilings.emplace_back();
        Loops &loops = kept_nest.loops;
        const auto follows = [&](const Loop &next) { return leads_by_lane(loops[0], next, operands, own_type); };
        if (!loops.empty() && step.reduced_axes) {
            tiling.by_lane = std::ranges::all_of(
                reduced_nests, [&](const Nest &nest) { return !nest.loops.empty() && follows(nest.loops[0]); });
        } else if (!loops.empty()) {
            const auto next = std::find_if(loops.begin() + 1, loops.end(), follows);
            if (tiling.by_lane = next != loops.end(); tiling.by_lane) std::rotate(loops.begin() + 1, next, next + 1);
        }
        const Axes kept =
            choose_axes(std::move(kept_nest.loops), step.reduced_axes ? reduced_nests.data() : nullptr, tiling);
        for (const Nest &nest : reduced_nests) {
            Axes reduced{nest.loops, {}, {}};
            if (tiling.columns_reduced) reduced.columns = take(reduced.outer, 2);
            if (tiling.columns_reduced && tiling.by_lane)
                reduced.columns.insert(reduced.columns.begin(), kept.columns[0]);
            if (tiling.rows_reduced) reduced.rows = take(reduced.outer, widest_vector);
            const Loops &rows = tiling.rows_reduced ? reduced.rows : kept.rows,
                        &columns = tiling.columns_reduced ? reduced.columns : kept.columns;
            Tiling::Piece &piece = tiling.pieces.emplace_back(
                Tiling::Piece{{}, extent_of(rows), extent_of(columns), 1, 1, extent_of(reduced.outer)});
            piece.operands.reserve(operands.size());
            for (size_t i = 1; i < layouts.size(); ++i) {
                const Dim offset =
                    kept_nest.offsets[i] + (nest.offsets.empty() ? 0 : nest.offsets[i] - layouts[i]->offset);
                piece.operands.push_back(
                    {operands[i - 1]->buffer,
                     operands[i - 1]->type,
                     {offset,
                      {axis_of(kept.outer, i), axis_of(reduced.outer, i), axis_of(rows, i), axis_of(columns, i)}}});
            }
            tiling.points += extent_of(kept.outer) * piece.tiles * piece.rows * piece.columns;
        }
        tiling.blocks = extent_of(kept.outer);
    }
    return tilings;
}

} // namespace spinel::cpu
