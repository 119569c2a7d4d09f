// The kernel for any Contract: threads bring tiles of both sides into shared memory, converting them on the way. The
// classes that derive from its writer multiply those tiles.
#pragma once

#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {

// One side's tile in shared memory. It has lines, along K or along its rows. Padding spreads them over the
// banks, or else swizzling: asynchronous copies into padded lines are several times slower.
struct SharedTile {
    SharedTile(const Contract::Side &side, Dim rows, const Strategy &strategy, DataType element,
               const Hardware &hardware)
        : element(element),
          reads_along_k(column_axis(side.values.layout).step() == 1 || row_axis(side.values.layout).step() != 1),
          along_k(strategy.instruction == Instruction::mma
                  && (reads_along_k || bits_of(element) != 16 || !hardware.has_mma())),
          rows(rows),
          swizzled(strategy.instruction == Instruction::mma && hardware.has_mma()),
          pitch(round_up(bytes_of(element, along_k ? strategy.tile_k : rows), 16) + (swizzled ? 0 : 16)),
          bytes(pitch * (along_k ? rows : strategy.tile_k)) {}

    Text offset(const Text &row, const Text &k) const {
        const Text line = cat("(", along_k ? row : k, ")"),
                   place = cat("(", along_k ? k : row, ") * ", bytes_of(element, 1));
        if (!swizzled) return cat(line, " * ", pitch, " + ", place);
        return cat(line, " * ", pitch, " + (", place, " ^ (", line, " * ", std::min<Dim>(pitch / 8, 16), " & ",
                   std::min<Dim>(pitch, 128) - 16, "))");
    }

    DataType element;
    bool reads_along_k, along_k; // in global memory, and here
    Dim rows;
    bool swizzled;
    Dim pitch, bytes;
};

class TiledWriter : public ProductWriter {
public:
    TiledWriter(const Contract &step, const Strategy &strategy, Generation &generation);
    TiledWriter(const TiledWriter &) = delete;
    virtual ~TiledWriter() = default;
    void write();

protected:
    virtual void declare_sums() = 0;
    // Adds the product of the stage at `start`.
    virtual void multiply(const Text &start) = 0;
    // A matrix instruction's sums may pass through the warp's shared memory at `staging`.
    virtual void finish_sums(const Tile &tile, const Text &staging) = 0;

    const SharedTile a_, b_;
    const Dim lanes_, rows_, columns_; // of a warp
    Text lane_, row_, column_;
};

void write_with_fma(const Contract &step, const Strategy &strategy, Generation &generation);
void write_with_mma(const Contract &step, const Strategy &strategy, Generation &generation);
// MFMA, WMMA and DPAS, in which each lane holds a column.
void write_with_columns(const Contract &step, const Strategy &strategy, Generation &generation);

} // namespace spinel::gpu
