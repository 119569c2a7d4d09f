#include "cpu/self_check.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace spinel::cpu {
namespace {

bool step_aside(const char *name) {
    std::fprintf(stderr, "spinel: warning: the %s kernels gave a wrong result in their self-check and are not used\n",
                 name);
    return false;
}

// The results of kernels whose order of arithmetic does not depend on the width of a vector.
std::vector<float> sample_results(const Kernels &use) {
    constexpr Dim rows = 19, columns = 22, count = rows * columns;
    std::array<float, count> inputs, codes;
    for (Dim i = 0; i < count; ++i) inputs[i] = float(i * 37 % 101 + 1) / 16;
    std::array<Dim, rows> offsets;
    for (Dim row = 0; row < rows; ++row) offsets[row] = row * columns;
    std::vector<float> results;
    const auto next = [&] { return &*results.insert(results.end(), count, 0.f); };

    const Values<float> x{inputs.data(), columns, 1}, y{inputs.data() + 1, 0, 1};
    for (int op = int(Op::abs); op <= int(Op::select); ++op)
        use.f32.operations[op](std::array{&x, &y, &x}.data(), rows, columns, {next(), columns, 1});
    for (const DataType type : {dnnl_bf16, dnnl_f16, dnnl_s32, dnnl_s8, dnnl_u8, dnnl_s4, dnnl_f8_e4m3}) {
        const Rows stored{codes.data(), type, 0, offsets.data(), rows};
        use.f32.store(inputs.data(), columns, stored, columns);
        use.f32.load(stored, columns, next(), columns);
    }
    use.pack.transpose({inputs.data(), dnnl_f32, 0, offsets.data(), rows}, columns, next(), rows);
    return results;
}

} // namespace

// The sizes leave a part of a tile on every side, and all sums are exact.
template <class T>
bool passes_self_check(const char *name, void (*kernel)(const Product<T> &), DataType left_type, Dim lanes) {
    constexpr bool bytes = std::is_integral_v<T>;
    constexpr Dim m = 53, n = 48, words = 21;
    const Dim bits_each = bits_of(left_type), per_word = 32 / bits_each;
    const auto left = [&](Dim row, Dim k) { return int((row * 37 + k * 11) % 256) - (left_type == dnnl_u8 ? 0 : 128); };
    const auto right = [](Dim column, Dim k) { return int((column * 59 + k * 23) % 256) - 128; };
    const auto word = [&](auto &&element, Dim index, Dim at) {
        uint32_t bits = 0;
        for (Dim i = 0; i < per_word; ++i) {
            const int value = element(index, at * per_word + i);
            bits |= (bytes ? uint8_t(value) : std::bit_cast<uint32_t>(float(value)) >> (32 - bits_each))
                    << bits_each * i;
        }
        return std::bit_cast<T>(bits);
    };
    std::vector<T> a(m * words), b(words * n), c(m * n);
    for (Dim i = 0; i < m * words; ++i) a[i] = word(left, i / words, i % words);
    for (Dim i = 0; i < words * n; ++i) b[i] = word(right, i % n, i / n);
    kernel({m, n, words, a.data(), words, 1, {b.data(), n, lanes}, c.data(), n});
    for (Dim i = 0; i < m * n; ++i) {
        int sum = 0;
        for (Dim k = 0; k < words * per_word; ++k) sum += left(i / n, k) * right(i % n, k);
        if (c[i] != T(sum)) return step_aside(name);
    }
    return true;
}
template bool passes_self_check(const char *, void (*)(const Product<float> &), DataType, Dim);
template bool passes_self_check(const char *, void (*)(const Product<int32_t> &), DataType, Dim);

bool passes_self_check(const Kernels &candidate, const Kernels &portable) {
    const ProductKernels &product = candidate.product;
    const auto are_close = [](float a, float b) { return std::abs(a - b) <= 1e-5f * std::abs(b); };
    return passes_self_check(candidate.name, product.f32, dnnl_f32, candidate.lanes)
           && passes_self_check(candidate.name, product.bytes, product.left_bytes, candidate.lanes)
           && (std::ranges::equal(sample_results(candidate), sample_results(portable), are_close)
               || step_aside(candidate.name));
}

} // namespace spinel::cpu
