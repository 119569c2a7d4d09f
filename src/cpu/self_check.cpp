#include "cpu/self_check.hpp"

#include <bit>
#include <cstdio>
#include <cstring>

namespace spinel::cpu {

// The sizes leave a part of a tile on every side, and all sums are exact.
template <class T>
bool passes_self_check(const char *name, void (*kernel)(const Product<T> &), DataType left_type, Dim lanes) {
    constexpr bool bytes = std::is_integral_v<T>;
    constexpr Dim m = 53, n = 48, words = 21, per_word = bytes ? 4 : 2;
    const auto left = [&](Dim row, Dim k) { return int((row * 37 + k * 11) % 256) - (left_type == dnnl_u8 ? 0 : 128); };
    const auto right = [](Dim column, Dim k) { return int((column * 59 + k * 23) % 256) - 128; };
    const auto word = [](auto &&element, Dim index, Dim at) {
        uint32_t bits = 0;
        for (Dim i = 0; i < per_word; ++i) {
            const int value = element(index, at * per_word + i);
            bits |= (bytes ? uint8_t(value) : std::bit_cast<uint32_t>(float(value)) >> 16) << 32 / per_word * i;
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
        if (c[i] == T(sum)) continue;
        std::fprintf(
            stderr, "spinel: warning: the %s kernels gave a wrong result in their self-check and are not used\n", name);
        return false;
    }
    return true;
}
template bool passes_self_check(const char *, void (*)(const Product<float> &), DataType, Dim);
template bool passes_self_check(const char *, void (*)(const Product<int32_t> &), DataType, Dim);

} // namespace spinel::cpu
