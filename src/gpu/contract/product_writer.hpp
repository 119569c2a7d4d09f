// What the kernels for a Contract share: finding a tile, reading a side, and passing sums through the epilogue.
#pragma once

#include "gpu/contract/strategy.hpp"
#include "gpu/evaluation.hpp"

namespace spinel::gpu {

inline const Axis &row_axis(const Layout &layout) { return layout.axes.end()[-2]; }
inline const Axis &column_axis(const Layout &layout) { return layout.axes.back(); }
// Whether some window reaches outside the image.
bool reads_padding(const Contract::Unfolded &axis);
inline bool reads_padding(const Contract::Side &side) {
    return std::ranges::any_of(side.unfolded, [](const auto &axis) { return reads_padding(axis); });
}
// Whether an epilogue's input has a contiguous row for each row of the results.
inline bool is_large(const Operand &input) {
    return input.buffer >= 0 && row_axis(input.layout).step() != 0 && column_axis(input.layout).is(1);
}
// The batch axes, and then these two.
Dims space_of(const Contract &step, Dim rows, Dim columns);
// The bytes of shared memory through which a warp passes `columns` of its sums.
constexpr Dim staging_bytes(Dim columns) { return 16 * std::min<Dim>(columns, 64) * 4; }
inline Text shared_objection(Dim bytes, const Hardware &hardware) {
    return bytes <= hardware.shared_bytes
               ? ""
               : cat("it needs ", bytes, " bytes of shared memory; a block may have ", hardware.shared_bytes);
}

// Words of f32 become tf32, for NVIDIA's matrix instructions.
Texts rounded_for_mma(Code &code, Texts words, DataType element);

class ProductWriter : public Writer {
public:
    // With split K, the epilogue's outputs have a last axis for the parts.
    ProductWriter(const Contract &step, const Strategy &strategy, Generation &generation, const char *form,
                  Dim threads);

    struct Tile {
        Texts batch;
        Text part, row, column, first_step, steps;
        Text end{}; // of the rows

        Point at(const Index &first, const Index &second) const;
    };
    // Those of a cluster count as one.
    Dim tiles() const;
    // Prints the statement `skip` for a tile that no group needs.
    Tile locate(const Text &number, const char *skip = "return;");
    // The end of the tile's part of K.
    Text depth_end(const Tile &tile);

    // The text of an MMA() call on these sums and six words.
    Text mma(const Text &sums, const Texts &words) const;
    // The names of the types in PTX: sums, A and B.
    Text ptx_types(bool swapped = false) const;

    // The columns that the epilogue takes at once.
    Dim output_width(Dim most) const;
    // The epilogue at a run of columns, with the condition that they exist. Its loads are under way.
    std::pair<Evaluation, Text> epilogue_at(const Tile &tile, const Text &row, const Text &column, Dim count);
    struct Rectangle {
        Text row, column; // within the tile
        Dim rows, columns;
    };
    // Threads share a rectangle of sums, which `read` takes from shared memory.
    void finish_rectangle(const Tile &tile, const Rectangle &rectangle, const Text &thread, Dim threads,
                          FunctionRef<Texts(const Text &row, const Text &column, Dim count)> read);
    // The same, for sums that lie at the offsets `place`, in runs of four.
    void finish_staged(const Tile &tile, const Rectangle &rectangle, const Text &thread, Dim threads,
                       FunctionRef<Text(const Text &row, const Text &column)> place);
    // A warp's array sums[rows / 16][columns / 8][4], as matrix instructions leave it. Its groups of 16 rows lie
    // `row_step` apart.
    void finish_fragments(const Tile &tile, const Rectangle &rectangle, Dim row_step, const Text &staging);

    const Contract &step;
    const Strategy &strategy;
    const Elements elements;
    const int rows_axis, columns_axis;
    const Text m; // a parameter
    const Dim steps = steps_of(step, strategy);
    Dim runs_at_once = 4; // whose inputs a thread loads together in the epilogue

private:
    void find_group(Tile &tile, const char *skip);
};

} // namespace spinel::gpu
