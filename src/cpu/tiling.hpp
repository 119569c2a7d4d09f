// Cuts the index space of a Reduce into tiles that follow memory.
#pragma once

#include "core/plan.hpp"

namespace spinel::cpu {

// A box of kept points, with all their reduced points.
struct Tiling {
    // A box of the reduced points. Its operands are the expression's inputs and outputs, over four axes: the outer kept
    // loops, the outer reduced loops, rows and columns.
    struct Piece {
        std::vector<Operand> operands;
        Dim rows = 1, columns = 1;
        Dim row_tiles = 1, column_tiles = 1, tiles = 1;
    };
    struct Tile {
        const Piece *piece;
        std::array<Dim, 2> outer;
        Range rows, columns;
    };

    std::vector<Piece> pieces;
    bool rows_reduced = false, columns_reduced = false;
    bool by_lane = false;      // the columns are a kept loop as long as a vector, inside another loop
    bool transposed = false;   // whether some operand is adjacent along the rows
    Dim height = 1, width = 1; // of the largest tile
    Dim points = 0;
    Dim blocks = 1; // tiles' worth of kept points
    Dim tiles = 0;  // that cover a block's reduced points

    // Chooses the size of the tiles, and counts them. Where no values wait in the cache, `streamed` is how many are
    // worth a thread, and else 0.
    void cut(Dim streamed);

    Tile tile(Dim block, Dim index) const {
        const Piece *piece = pieces.data();
        for (; index >= piece->tiles; ++piece) index -= piece->tiles;
        const auto next_digit = [](Dim &number, Dim base) {
            return number < base ? std::exchange(number, 0) : std::exchange(number, number / base) % base;
        };
        const Dim column = next_digit(columns_reduced ? index : block, piece->column_tiles);
        const Dim row = next_digit(rows_reduced ? index : block, piece->row_tiles);
        return {piece,
                {block, index},
                Range{0, piece->rows}.slice(row * height, height),
                Range{0, piece->columns}.slice(column * width, width)};
    }
};

// They are yet to be cut. None if the space is empty.
std::vector<Tiling> tilings_of(const Reduce &step);

} // namespace spinel::cpu
