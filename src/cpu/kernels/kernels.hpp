// The vector kernels. Their sources are compiled once per instruction set, and each build fills one table.
#pragma once

#include "core/expression.hpp"

namespace spinel::cpu {

// Rows of adjacent elements; row r starts at element first + offsets[r].
struct Rows {
    void *data;
    DataType type;
    Dim first;
    const Dim *offsets;
    Dim count;

    Dim start(Dim row) const { return first + offsets[row]; }
    template <class T> T *at(Dim row) const { return static_cast<T *>(data) + start(row); }
    uint8_t *bytes(Dim row) const { return static_cast<uint8_t *>(data) + (start(row) * bits_of(type) >> 3); }
};

constexpr Dim widest_vector = 16; // in lanes

// The values of an expression node over a tile.
template <class T> struct Values {
    const T *data;
    Dim row_stride; // 0 where all rows are the same
    Dim step;       // in vectors, from one of a row to the next; 0 where they are all the same
};

// Seeds the random operations.
struct RandomKey {
    uint64_t seed, offset;
};

// What happens to sums in registers: c = clamp(alpha * scales * sums + beta * c + bias).
template <class T> struct Finish {
    T alpha = 1, beta = 0;
    const T *scales = nullptr, *bias = nullptr; // one for each column
    bool clamped = false;
    T low = 0, high = 0;
};

// What a sum may compute from two arguments on its way.
enum class Terms : uint8_t { plain, products, squared_differences };

// Kernels that compute in lanes of type T.
template <class T> struct ElementKernels {
    Dim lanes;
    void (*load)(const Rows &from, Dim columns, T *to, Dim stride);
    void (*store)(const T *from, Dim stride, const Rows &to, Dim columns);
    using Operation = void (*)(const Values<T> *const *arguments, Dim rows, Dim columns, const Values<T> &result);
    // Indexed by an Op or, for f32, by op_count plus the number of a Fusion.
    const Operation *operations;
    // Turns each of `rows` adjacent values into a vector of copies, widest_vector apart.
    void (*splat_rows)(T *values, Dim rows);
    // Folds along the directions in which `total` is constant, and joins that to it unless it is fresh. `by_lane` keeps
    // the lanes of a row apart.
    void (*fold)(Op op, Terms terms, const Values<T> &x, const Values<T> &y, Dim rows, Dim columns,
                 const Values<T> &total, bool fresh, bool by_lane);
    // One row of a random operation, at the given element positions of a tensor of `type`.
    void (*random)(Op op, RandomKey key, const Dim *positions, DataType type, const Values<T> &argument, Dim columns,
                   T *result);

    void apply(Op op, const Values<T> &x, const Values<T> &y, Dim rows, Dim columns, T *result, Dim stride) const {
        operations[int(op)](std::array{&x, &y}.data(), rows, columns, {result, stride, 1});
    }
    void copy(const Values<T> &from, Dim rows, Dim columns, const Values<T> &to) const {
        operations[int(Op::input)](std::array{&from}.data(), rows, columns, to);
    }
};

// The right side of a product, in panels one vector wide. Each lane is a column, and holds a word: as many
// consecutive elements along K as fit in 32 bits (or one f64). Strides count words.
template <class T> struct Panels {
    T *data;
    Dim depth_stride, panel_stride;

    template <class U> Panels<U> as() const { return {reinterpret_cast<U *>(data), depth_stride, panel_stride}; }
    T *at(Dim word, Dim panel) const { return data + word * depth_stride + panel * panel_stride; }
};
using Words = Panels<uint32_t>;

// Evenly spaced words along K.
struct Run {
    Dim offset, words;
    Dim skipped = 0; // how much further on in its panels the right side continues; for f32 only
};

// A batch of matrix products. Integer ones need b padded to whole vectors.
template <class T> struct Product {
    // An aggregate would be cleared as a whole first, which takes as long as a tiny product.
    Product(Dim m, Dim n, Dim k, const T *a, Dim a_row, Dim a_depth, Panels<const T> b, T *c, Dim c_row)
        : m(m), n(n), k(k), a(a), a_row(a_row), a_depth(a_depth), b(b), c(c), c_row(c_row) {}

    Dim m, n, k; // k in words
    const T *a;
    Dim a_row, a_depth;
    Panels<const T> b;
    T *c;
    Dim c_row;
    Finish<T> finish{};
    Dim batch = 1, a_batch = 0, b_batch = 0, c_batch = 0;
    // For outer products, tables may replace a_row and k: each row's offset, and the runs that make up K.
    const Dim *a_rows = nullptr;
    std::span<const Run> a_runs{};
    const Dim *c_rows = nullptr; // for f32, another may replace c_row, which is then 0
    // What is worth fetching while the sums are computed.
    bool cold_c = false;
    Dim b_ahead = 0;      // this many words further on in each panel
    bool streams = false; // for dot products: see reads_short_lines
    // Integer sums take only beta, as 0 or 1, unless they become f32 for this.
    const Finish<float> *conversion = nullptr;
    const T *start = nullptr; // of each column's sums, if not 0
};

// Scales and zero points of the right side: a row of each for every segment of K. Rows are padded to whole vectors.
struct Dequantization {
    Dim segment;                       // in words
    const float *scales, *zero_points; // either may be null
    Dim stride;
};

// A product of a few f32 rows, decoding the right side in registers. Rows of c are padded to whole tiles.
struct DecodingProduct {
    Dim m, n, k; // k in words
    const float *a;
    Dim a_row;
    DataType type;
    Words b;
    Dequantization dequantization;
    float *c;
    Dim c_row;
    bool accumulate;
    bool by_rows = false; // b is not in panels: its words are single elements, in rows b.depth_stride elements apart
    Dim skipped = 0;      // the columns of a segment along N that come before the first
};
constexpr bool decodes_by_rows(DataType type) { return one_of(type, dnnl_bf16, dnnl_f16, dnnl_s8, dnnl_u8); }
constexpr Dim page_words = 1024; // the processor's own prefetching stops at the end of a page
constexpr Dim widest_tile = 64;  // columns

struct PackKernels {
    // to[word * stride + row] = that 32-bit word of that row.
    void (*transpose)(const Rows &from, Dim words, void *to, Dim stride);
    // The same for rows that are in the cache, to a target that may not be.
    void (*transpose_out)(const float *from, Dim from_stride, Dim rows, Dim words, float *to, Dim stride);
    // Between `count` adjacent groups of 2 to 4 values, and a row for each member.
    void (*split_groups)(const float *from, Dim members, Dim count, float *to, Dim stride);
    void (*join_groups)(const float *from, Dim stride, Dim members, Dim count, float *to);
    // Rows along K, of adjacent columns, into words. A last partial word is padded with zeros.
    void (*interleave)(const Rows &from, Dim columns, const Words &to);
    // Words of `type` into f32 panels, or into words of bf16.
    void (*decode)(DataType type, const Words &from, Dim words, Dim columns, const Dequantization &, DataType result,
                   const Words &to);
    // Words of s4 or u4 into words of s8 or u8, and words of s8 or u8 into words of s16 (elements 0 and 2, then 1 and
    // 3).
    void (*widen)(DataType type, const Words &from, Dim words, Dim columns, const Words &to);
    // The same widening of s8 or u8 for adjacent words, padded to whole vectors.
    void (*widen_adjacent)(DataType type, const uint32_t *from, Dim words, uint32_t *to);
    // Whether all bytes, as s8, lie within these bounds.
    bool (*lie_within)(const Words &from, Dim words, Dim columns, int8_t low, int8_t high);
    // Adds 128 to each byte.
    void (*flip_signs)(const Words &from, Dim words, Dim columns, const Words &to);
};

// Sums of one segment of K, which join the totals as (sums + row_terms * column_terms...) * row_scales * column_scales.
struct Segment {
    Dim rows, columns; // rows of every array are padded to whole vectors
    const void *sums;
    DataType sums_type;
    Dim sums_stride;
    std::array<const int32_t *, 2> row_terms{}, column_terms{};
    const float *row_scales = nullptr, *column_scales = nullptr;
    void *totals;
    DataType totals_type;
    Dim totals_stride;
    bool accumulate;
};

struct ProductKernels {
    void (*f32)(const Product<float> &);
    void (*f64)(const Product<double> &);
    void (*s16)(const Product<int32_t> &); // words of s16 on both sides
    // These need instructions that the caller checks for, and are null where there are none.
    void (*bytes)(const Product<int32_t> &); // `left_bytes` by s8
    DataType left_bytes;
    void (*small_bytes)(const Product<int32_t> &); // u8 by s8, where every sum of two products fits 16 bits
    void (*bf16)(const Product<float> &);
    // The same on AMX, for one product with b padded to whole vectors.
    void (*bytes_in_tiles)(const Product<int32_t> &);
    void (*bf16_in_tiles)(const Product<float> &);
    // As `f32`, with both sides adjacent along K: b.panel_stride elements of `type` lie between columns.
    void (*dot)(const Product<float> &, DataType type);
    // As `f32`, for at most half a vector of columns and rows of a that are adjacent along K. It takes no tables.
    void (*narrow)(const Product<float> &);
};

struct DecodeKernels {
    void (*multiply)(const DecodingProduct &);
    void (*add_segment)(const Segment &);
    // As `multiply` by rows, also of f32, reading several far parts of K at once. It dequantizes only s4 and u4, with a
    // row of scales for each index of K and segments along N.
    void (*stream)(const DecodingProduct &);
};

// Sparse rows, one for each row of the sums, whose indices name rows of the dense side. Scattering exchanges those
// roles, and adds to the sums.
struct SparseRows {
    Dim rows;
    const int32_t *starts, *indices;
    const float *values;
    const void *dense;
    DataType type; // f32, bf16 or f16
    Dim columns, dense_stride;
    float *sums;
    Dim sums_stride; // whole vectors
    bool scatters;
};

struct RowKernels;
struct WindowKernels;
struct WinogradKernels;

struct Kernels {
    const char *name;
    Dim lanes; // of 32 bits
    const ElementKernels<float> &f32;
    const ElementKernels<double> &f64;
    const PackKernels &pack;
    const ProductKernels &product;
    const DecodeKernels &decode;
    const WindowKernels &window;
    const WinogradKernels &winograd;
    void (*multiply_sparse)(const SparseRows &);
    const RowKernels &rows;

    template <class T> const ElementKernels<T> &elements() const {
        if constexpr (std::is_same_v<T, float>)
            return f32;
        else
            return f64;
    }
};

} // namespace spinel::cpu
