// A way to multiply one block of a Contract. The driver cuts the blocks, shares them out and runs the epilogue.
#pragma once

#include "cpu/contract/operands.hpp"

namespace spinel::cpu {

// Where the sums of a strip go.
struct Sums {
    void *data;
    Dim stride;
    Finish<float> finish;

    bool cold;     // likely not in the nearest caches
    bool finishes; // or else only beta counts, as 0 or 1

    bool accumulate() const { return finish.beta != 0; }
    // All but the left side.
    template <class T> Product<T> product(Dim m, Dim n, Dim words, Panels<const T> b) const {
        Product<T> result{m, n, words, nullptr, 0, 1, b, static_cast<T *>(data), stride};
        result.finish.beta = T(accumulate());
        if constexpr (std::is_same_v<T, float>) result.finish = finish;
        if (std::is_integral_v<T> && finishes) result.conversion = &finish;
        result.cold_c = cold;
        return result;
    }
};

struct ProductBlock {
    using StripBody = FunctionRef<void(Range rows, const Sums &, Frame &)>;

    const Matrix &a, &b;
    Range n, k;
    Frame &frame;
    // Calls the body for each strip of the block's rows, with a frame that lasts for that strip.
    FunctionRef<void(StripBody)> for_each_strip;
};

class Strategy {
public:
    virtual ~Strategy() = default;
    virtual void multiply(const ProductBlock &block) const = 0;

    const char *name = "";
    DataType sums_type = dnnl_f32;
    // Whether it can apply all of a Finish and write exactly the block. If not, its rows of sums are padded to
    // widest_tile.
    bool finishes = false;
    Dim strip = 96, block_columns = 0, block_depth = 0;
    Dim segment = 0;  // that blocks along K must not cut; 0 for none
    double speed = 1; // in multiply-adds, relative to f32

protected:
    // Near-equal blocks of at most about `depth` along K, as wide as fit in `elements`.
    void choose_blocks(const Contract &step, Dim depth, Dim elements);
};

std::unique_ptr<const Strategy> choose_strategy(const Contract &step);

// Each returns null if it does not suit the product, but the last suits any.
std::unique_ptr<Strategy> integer_strategy(const Contract &step);
bool suits_streaming(const Contract &step);
std::unique_ptr<Strategy> streaming_strategy(const Contract &step);
std::unique_ptr<Strategy> dot_strategy(const Contract &step);
std::unique_ptr<Strategy> decoding_strategy(const Contract &step);
std::unique_ptr<Strategy> bf16_strategy(const Contract &step);
std::unique_ptr<Strategy> outer_strategy(const Contract &step);

// Up to this many rows, reading the weights takes longer than multiplying by them.
constexpr Dim few_rows = 12;

// Whether a product of this many rows, columns and words is large enough for AMX, on a processor that has it.
inline bool fills_tiles(Dim m, Dim n, Dim words) { return processor().amx && m > few_rows && std::min(n, words) >= 12; }

// The columns of most register tiles, or of a cache line if that has more.
inline Dim usual_tile() { return kernels().lanes == widest_vector ? widest_tile : widest_vector; }

// How far ahead to fetch weights that stream from panels, in words; 0 if they stay in the cache.
inline Dim reading_ahead(const Contract &step) {
    const Operand &b = step.b.values;
    return lies_in_panels(b) && bytes_of(b.type, step.n * step.k) > 2 * processor().l2_bytes ? page_words : 0;
}

// Whether few rows wait for a right side that comes from memory in short lines of `length` elements. The processor
// fetches those fastest as a few streams that lie far apart.
inline bool reads_short_lines(const Contract &step, Dim length) {
    const DataType type = step.b.values.type;
    return step.m <= 8 && bytes_of(type, length) >= 128 && bytes_of(type, length) < 4 * page_words
           && bytes_of(type, step.n * step.k) >= 32 << 10
           && bytes_of(type, volume(step.batch) * step.n * step.k) > 2 * processor().l2_bytes;
}

// Whether dot products beat outer products, given the share of the right side that each must rearrange first.
bool dots_are_faster(Dim m, Dim n, Dim k, bool adjacent_along_k);

} // namespace spinel::cpu
