// Brings blocks of a product's sides into the forms that kernels read, in place where they already have them.
#pragma once

#include "core/plan.hpp"
#include "cpu/arena.hpp"
#include "cpu/tile.hpp"

namespace spinel::cpu {

// A Contract::Side at one batch index. Rows run along M or N, and columns along K.
struct Matrix {
    View values, scale, zero_point, group_sums;

    Matrix(const Contract::Side &side, void *const *buffers, const Dim *index)
        : values(side.values, buffers, index),
          scale(side.scale, buffers, index),
          zero_point(side.zero_point, buffers, index),
          group_sums(side.group_sums, buffers, index) {}
    bool quantized() const { return scale || zero_point; }
};

inline bool is_quantized(const Contract::Side &side) { return side.scale || side.zero_point; }

constexpr Dim per_word(DataType type) { return 32 / bits_of(type); }

// The length of the stretches of K over which a side's parameters stay the same; 0 if they never change.
Dim segment_of(const Contract::Side &side);
// Whether the values lie in the kernels' panels of words.
bool lies_in_panels(DataType type, const Axis &columns, const Axis &depth);
inline bool lies_in_panels(const Operand &values) {
    return lies_in_panels(values.type, row_axis(values), column_axis(values));
}

template <class T> struct Array {
    T *data;
    Dim stride; // between rows

    // As the left side.
    template <class Word> void describe(Product<Word> &product) const {
        product.a = reinterpret_cast<const Word *>(data), product.a_row = stride;
    }
};

// The left side of outer products, read in place through tables of offsets: the patches of a convolution.
class Scattered {
public:
    Scattered() = default;
    // Finds no runs unless the values have `type` and whole words of them lie evenly spaced in long enough runs.
    Scattered(const View &values, DataType type, Range k, Frame &frame);
    explicit operator bool() const { return !runs_.empty(); }

    template <class T> void describe(Product<T> &product, Range rows, Frame &frame) const {
        Dim *offsets = frame.take<Dim>(rows.size());
        values_.rows->offsets(rows, offsets);
        for (Dim i = 0; shift_ && i < rows.size(); ++i) offsets[i] >>= shift_;
        product.a = static_cast<const T *>(values_.data), product.a_depth = shift_ ? 1 : values_.columns->step();
        product.a_rows = offsets, product.a_runs = runs_;
    }

private:
    View values_;
    int shift_ = 0; // from elements to words
    std::span<const Run> runs_;
};

template <class T>
void load_dequantized(const Matrix &side, Range rows, Range columns, T *to, Dim stride, bool transposed = false);
// Dequantized rows along K, with zeros up to a multiple of `grain`.
template <class T> Array<const T> rows_of(const Matrix &side, Range rows, Range k, Frame &frame, Dim grain = 1);
// The transpose of that, as panels.
template <class T> Panels<const T> dequantized_panels(const Matrix &side, Range columns, Range k, Frame &frame);

// Rows along K as words of `type`, which holds the values exactly. A copy is padded with bytes of `fill` to whole
// cache lines.
Array<uint32_t> rows_of_words(const View &values, DataType type, Range rows, Range k, bool may_borrow, Frame &frame,
                              int fill = 0);
// The values as they are, in panels of words padded with zeros along K.
Words panels_of_words(const View &values, Range columns, Range k, bool may_borrow, Frame &frame);
// The same into given panels.
void pack_words(const View &values, Range columns, Range k, const Words &to);
Words new_panels(Dim columns, Dim words, Frame &frame);

// A row for each segment of `k`, padded to whole vectors: a parameter's values for `indices` along M or N.
template <class T> T *by_segment(const View &parameter, Range indices, Range k, Dim segment, Frame &frame);
Dequantization dequantization_of(const Matrix &side, Range columns, Range k, Dim segment, Frame &frame);

} // namespace spinel::cpu
