// The seeded source of every random choice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace spinel::test {

/// SplitMix64. Unlike the distributions of <random>, it gives the same values with every standard library.
class Random {
public:
    explicit Random(uint64_t seed = 1) : state_(seed) {}

    uint64_t bits() {
        uint64_t z = state_ += 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }
    double real(double lo, double hi) { return lo + (hi - lo) * 0x1p-53 * static_cast<double>(bits() >> 11); }
    bool chance(double probability) { return real(0, 1) < probability; }
    /// Both ends are included.
    int64_t integer(int64_t lo, int64_t hi) {
        return lo + static_cast<int64_t>(bits() % static_cast<uint64_t>(hi - lo + 1));
    }
    /// A size in [lo, hi], with lo >= 1, that favours small values and the neighbours of multiples of 16.
    int64_t extent(int64_t lo, int64_t hi);
    /// A subset of the axes of a tensor.
    int mask(size_t rank) { return static_cast<int>(bits() % (1U << rank)); }
    std::vector<int> permutation(size_t size);

    template <typename T> T pick(std::initializer_list<T> choices) { return choices.begin()[bits() % choices.size()]; }
    template <typename T> T pick(const std::vector<T> &choices) { return choices[bits() % choices.size()]; }

private:
    uint64_t state_;
};

} // namespace spinel::test
