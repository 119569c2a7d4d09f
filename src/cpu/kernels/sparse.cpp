// The entries of sparse rows, times rows of a dense matrix.
#include "cpu/kernels/codec.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

// `read` gives a vector of the dense side. Few vectors take several entries at a time, to hide latency.
template <DataType Type, int Vectors, class Read>
SPINEL_INLINE void gather_strip(const SparseRows sparse, Dim column, Read &&read) {
    constexpr int chains = std::max(4 / Vectors, 1);
    const auto *dense = static_cast<const Code<Type> *>(sparse.dense) + column;
    for (Dim row = 0; row < sparse.rows; ++row) {
        F32 sums[chains][Vectors];
        SPINEL_UNROLL for (auto &chain : sums) SPINEL_UNROLL for (F32 &sum : chain) sum = splat(0.f);
        const auto add = [&](int chain, Dim entry) SPINEL_LAMBDA {
            const Code<Type> *from = dense + sparse.indices[entry] * sparse.dense_stride;
            SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) sums[chain][j] =
                hn::MulAdd(splat(sparse.values[entry]), read(from + j * lanes), sums[chain][j]);
        };
        Dim entry = sparse.starts[row];
        const Dim end = sparse.starts[row + 1];
        for (; entry + chains <= end; entry += chains) SPINEL_UNROLL for (int i = 0; i < chains; ++i) add(i, entry + i);
        for (; chains > 1 && entry < end; ++entry) add(0, entry);
        SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) {
            SPINEL_UNROLL for (int i = 1; i < chains; ++i) sums[0][j] = sums[0][j] + sums[i][j];
            hn::StoreU(sums[0][j], tag<float>, sparse.sums + row * sparse.sums_stride + column + j * lanes);
        }
    }
}

template <DataType Type> void gather(const SparseRows &sparse) {
    Dim column = 0;
    unrolled<4>([&](auto halvings) SPINEL_LAMBDA {
        for (constexpr int vectors = 8 >> halvings(); column + vectors * lanes <= sparse.columns;
             column += vectors * lanes)
            gather_strip<Type, vectors>(
                sparse, column, [](const Code<Type> *from) SPINEL_LAMBDA { return load_values<Type>(from, lanes); });
    });
    if (const Dim left = partial<float>(sparse.columns); left == 1 && Type == dnnl_f32)
        gather_strip<dnnl_f32, 1>(sparse, column,
                                  [](const uint32_t *from) SPINEL_LAMBDA { return bits_as<float>(splat(*from)); });
    else if (left)
        gather_strip<Type, 1>(sparse, column,
                              [&](const Code<Type> *from) SPINEL_LAMBDA { return load_values<Type>(from, left); });
}

template <DataType Type> void scatter(const SparseRows sparse) {
    for (Dim row = 0; row < sparse.rows; ++row)
        for_each_vector<float>(sparse.columns, [&](Dim column, Dim count) SPINEL_LAMBDA {
            const F32 factors = load_values<Type>(
                static_cast<const Code<Type> *>(sparse.dense) + row * sparse.dense_stride + column, count);
            for (Dim entry = sparse.starts[row], end = sparse.starts[row + 1]; entry < end; ++entry) {
                float *to = sparse.sums + sparse.indices[entry] * sparse.sums_stride + column;
                hn::StoreU(hn::MulAdd(splat(sparse.values[entry]), factors, hn::LoadU(tag<float>, to)), tag<float>, to);
            }
        });
}

} // namespace

void multiply_sparse(const SparseRows &sparse) {
    with_constant<dnnl_f32, dnnl_bf16, dnnl_f16>(sparse.type, [&](auto type) SPINEL_LAMBDA {
        sparse.scatters ? scatter<type()>(sparse) : gather<type()>(sparse);
    });
}

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
