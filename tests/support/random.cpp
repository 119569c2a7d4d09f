#include "support/random.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spinel::test {

int64_t Random::extent(int64_t lo, int64_t hi) {
    const double ratio = static_cast<double>(hi + 1) / static_cast<double>(lo);
    auto size = static_cast<int64_t>(static_cast<double>(lo) * std::pow(ratio, real(0, 1)));
    if (size > 12 && chance(0.4)) size = (size + 8) / 16 * 16 + pick({-1, 0, 0, 1});
    return std::clamp(size, lo, hi);
}

std::vector<int> Random::permutation(size_t size) {
    std::vector<int> order(size);
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = size; i > 1; --i) std::swap(order[i - 1], order[bits() % i]);
    return order;
}

} // namespace spinel::test
