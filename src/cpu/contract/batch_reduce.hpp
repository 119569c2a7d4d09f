// The microkernel API's product: the sum of A_i * B_i over a list of offsets, on the calling thread.
#pragma once

#include "cpu/contract/strategy.hpp"
#include "cpu/epilogue.hpp"

namespace spinel::cpu {

// Row-major B in words, with `pitch` columns between its rows of words: the layouts no_trans and pack32. N comes first.
Layout packed_layout(DataType type, Dim pitch);
// Writes blocks of `pitch` columns, a multiple of 16, one after another. `from` is N by K, and the padding is zero.
void pack_blocks(const View &from, Dim n, Dim k, Dim pitch, void *to);

class BatchReduce {
public:
    // `step` is one of the products. A is its buffer 0, with rows along K, and B its buffer 1, in the packed layout.
    BatchReduce(Contract step, Dim members, Dim c_row, bool adds);

    // `offsets` has the bytes into A and into B of each member. C holds sums of the step's accumulator type.
    void accumulate(const void *a, const void *b, const Dim *offsets, void *c) const;
    // Passes the sums through the step's epilogue instead, and leaves C as it is.
    void finish(void *const *buffers, const Dim *offsets, const void *c) const;

private:
    void sum_floats(const float *a, const float *b, const Dim *offsets, float *sums, Dim stride) const;
    void sum(const void *a, const void *b, const Dim *offsets, void *sums, Dim stride) const;
    // Padded rows of sums, in the frame.
    Array<uint32_t> staged(const void *a, const void *b, const Dim *offsets, const void *c, Frame &frame) const;

    Contract step_;
    Dim members_, c_row_;
    Dim a_span_, b_span_; // the bytes from a member to one that continues it along K; -1 where none can
    bool adds_;
    std::unique_ptr<const Strategy> strategy_; // null for f32
    Dims a_rows_;
    Epilogue epilogue_;
};

} // namespace spinel::cpu
