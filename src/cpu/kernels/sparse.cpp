// The entries of a sparse row, times rows of a dense matrix.
#include "cpu/kernels/codec.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

// The last of the vectors has `last` lanes.
template <DataType Type, int Vectors> SPINEL_INLINE void gather_some(const SparseRow &row, Dim column, Dim last) {
    const auto *dense = static_cast<const Code<Type> *>(row.dense) + column;
    F32 sums[Vectors];
    SPINEL_UNROLL for (F32 &sum : sums) sum = splat(0.f);
    for (Dim i = 0; i < row.count; ++i) {
        const Code<Type> *from = dense + row.indices[i] * row.stride;
        SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] = hn::MulAdd(
            splat(row.values[i]), load_values<Type>(from + j * lanes, j + 1 < Vectors ? lanes : last), sums[j]);
    }
    SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) hn::StoreU(sums[j], tag<float>, row.sums + column + j * lanes);
}

template <DataType Type> void gather(const SparseRow &row) {
    Dim column = 0;
    for (; column + 8 * lanes <= row.columns; column += 8 * lanes) gather_some<Type, 8>(row, column, lanes);
    for (; column + 4 * lanes <= row.columns; column += 4 * lanes) gather_some<Type, 4>(row, column, lanes);
    const Dim left = row.columns - column;
    with_constant<1, 2, 3, 4>(ceil_div(left, lanes), [&](auto vectors) SPINEL_LAMBDA {
        gather_some<Type, vectors()>(row, column, left - (vectors() - 1) * lanes);
    });
}

template <DataType Type> void scatter(const SparseRow &row) {
    const SparseRow own = row; // which the stores cannot change
    for_each_vector<float>(own.columns, [&](Dim column, Dim count) SPINEL_LAMBDA {
        const F32 factors = load_values<Type>(static_cast<const Code<Type> *>(own.dense) + column, count);
        for (Dim i = 0; i < own.count; ++i) {
            float *to = own.sums + own.indices[i] * own.stride + column;
            hn::StoreU(hn::MulAdd(splat(own.values[i]), factors, hn::LoadU(tag<float>, to)), tag<float>, to);
        }
    });
}

} // namespace

void multiply_sparse(const SparseRow &row) {
    with_constant<dnnl_f32, dnnl_bf16, dnnl_f16>(
        row.type, [&](auto type) SPINEL_LAMBDA { row.scatters ? scatter<type()>(row) : gather<type()>(row); });
}

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
