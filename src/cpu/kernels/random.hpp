// Dropout and stochastic rounding. Counters and keys are laid out so that the streams equal oneDNN's.
#pragma once

#include <bit>

#include "cpu/kernels/target.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {

// Philox4x32-10 (Salmon et al., 2011): element `index` of the stream, for each lane.
SPINEL_INLINE U32 philox(RandomKey key, U32 index, U32 index_high) {
    const U32 block = index & splat(~3U);
    U32 a = splat(uint32_t(key.offset)), b = splat(uint32_t(key.offset >> 32)), c = block, d = index_high;
    auto low_key = uint32_t(key.seed), high_key = uint32_t(key.seed >> 32);
    U32 choice = index;
    if (key.offset == 0) { // the 32-bit stream, which takes one word of each block
        a = block, b = block + splat(1U), c = block, d = block + splat(3U);
        high_key = low_key, choice = splat(2U);
    }
    const U32 first_factor = splat(0xd2511f53U), second_factor = splat(0xcd9e8d57U);
    for (int round = 0; round < 10; ++round, low_key += 0x9e3779b9U, high_key += 0xbb67ae85U) {
        const U32 next_a = hn::Xor3(hn::MulHigh(c, second_factor), b, splat(low_key));
        const U32 next_c = hn::Xor3(hn::MulHigh(a, first_factor), d, splat(high_key));
        b = c * second_factor, d = a * first_factor, a = next_a, c = next_c;
    }
    const auto odd = hn::TestBit(choice, splat(1U));
    return hn::IfThenElse(hn::TestBit(choice, splat(2U)), hn::IfThenElse(odd, d, c), hn::IfThenElse(odd, b, a));
}

// Adds noise below the last digit of `type` and truncates. The result is finite, and normal or zero.
SPINEL_INLINE float round_with_noise(float value, uint32_t noise, DataType type) {
    if (std::isnan(value)) return value;
    const TypeTraits &target = traits(type);
    const uint32_t dropped = (1U << (24 - target.precision)) - 1;
    const auto rounded = std::bit_cast<float>((std::bit_cast<uint32_t>(value) + (noise & dropped)) & ~dropped);
    return std::abs(rounded) < target.least_normal ? 0
                                                   : std::clamp(rounded, float(target.lowest), float(target.highest));
}

template <class T>
void random_row(Op op, RandomKey key, const Dim *positions, DataType type, const Values<T> &argument, Dim columns,
                T *result) {
    // Rounding shares one draw among four elements of 16 bits, or two narrower ones.
    const int sharing = op == Op::random_above ? 0 : bits_of(type) == 16 ? 2 : 1, noise_bits = 32 >> sharing;
    for (Dim column = 0; column < columns; column += lanes) {
        const Dim count = std::min(lanes, columns - column);
        uint32_t low[lanes]{}, high[lanes]{}, draws[lanes];
        for (Dim i = 0; i < count; ++i)
            low[i] = uint32_t(positions[column + i]) >> sharing, high[i] = positions[column + i] >> 32;
        hn::StoreU(philox(key, hn::LoadU(tag<uint32_t>, low), hn::LoadU(tag<uint32_t>, high)), tag<uint32_t>, draws);
        for (Dim i = 0; i < count; ++i) {
            const Dim lane = (column + i) % lanes_of<T>;
            const T value = argument.data[(column + i - lane) * argument.step + lane];
            const uint64_t share = draws[i] >> (positions[column + i] & ((1 << sharing) - 1)) * noise_bits;
            result[column + i] = op == Op::random_above
                                     ? T(draws[i] > 0xffffffffU * double(value))
                                     : T(round_with_noise(float(value), share & ((1ULL << noise_bits) - 1), type));
        }
    }
}

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
