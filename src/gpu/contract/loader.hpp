// How threads bring tiles of one side of a product into shared memory, converting them on the way.
#pragma once

#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {

// A tile in shared memory. It has lines, along K or along its rows. Padding spreads them over the banks, or else
// swizzling: asynchronous copies into padded lines are several times slower.
struct SharedTile {
    // `reader` is the instruction that will multiply it.
    SharedTile(const Contract::Side &side, Dim rows, Dim depth, DataType element, Matrices reader);

    Text offset(const Text &row, const Text &k) const;
    // Declares a warp's array a or b for mma.sync: `count` rows from `first` on, by 32 bytes from the variable k on.
    void load_fragments(Code &code, char name, const Text &start, const Text &first, Dim count) const;

    DataType element;
    bool reads_along_k, along_k; // in global memory, and here
    Dim rows, depth;
    bool swizzled; // for mma.sync
    Dim pitch, bytes;
};

class Loader {
public:
    // The side ends at multiples of `rows` and `depth`.
    Loader(Writer &writer, const Contract::Side &side, const SharedTile &shared, Dim rows, Dim depth, Dim threads);

    // Starts to read a tile into shared memory at `start`. Rows from `rows` on repeat others, and K ends in zeros.
    void fetch(const Texts &batch, const Text &first_row, const Text &rows, const Text &first_k, const Text &end,
               const Text &start);
    // Converts and stores what `fetch` left in registers.
    void deposit();

    bool copies; // whether the tile goes to shared memory as it is, without passing through registers

private:
    struct Pending {
        Evaluation evaluation;
        Text start, row, k;
    };

    int result() const { return int(expression_.nodes.size()) - 1; }

    Writer &writer_;
    const Contract::Side &side_;
    const SharedTile &shared_;
    Expression expression_;
    Dim threads_;
    Run along_, across_; // global memory, and across it
    std::vector<Pending> pending_;
};

} // namespace spinel::gpu
