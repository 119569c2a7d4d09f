// The random stream that decides which elements dropout keeps. Saved masks and seeds depend on every bit of it.
#pragma once

#include <array>
#include <cstdint>

namespace spinel::test {

/// Philox 4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3").
inline std::array<uint32_t, 4> philox(std::array<uint32_t, 4> counter, std::array<uint32_t, 2> key) {
    for (int round = 0; round < 10; ++round) {
        const uint64_t p = uint64_t{0xd2511f53} * counter[0], q = uint64_t{0xcd9e8d57} * counter[2];
        counter = {static_cast<uint32_t>(q >> 32) ^ counter[1] ^ key[0], static_cast<uint32_t>(q),
                   static_cast<uint32_t>(p >> 32) ^ counter[3] ^ key[1], static_cast<uint32_t>(p)};
        key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
    }
    return counter;
}

/// The random word of the element at `index` in memory. A zero offset selects an older stream, which uses 32 bits of
/// the seed and one word of each block.
inline uint32_t dropout_word(uint64_t index, uint64_t seed, uint64_t offset) {
    const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
    const uint64_t block = index / 4 * 4;
    if (offset == 0) return philox({low(block), low(block + 1), low(block), low(block + 3)}, {low(seed), low(seed)})[2];
    return philox({low(offset), low(offset >> 32), low(block), low(block >> 32)},
                  {low(seed), low(seed >> 32)})[index % 4];
}

} // namespace spinel::test
