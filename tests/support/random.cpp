#include "support/random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string>

namespace spinel::test {
namespace {

double setting(const char *name, double fallback) {
    const char *text = std::getenv(name);
    return text ? std::stod(text) : fallback;
}

uint64_t hash(const std::string &text) {
    uint64_t result = 0;
    for (const unsigned char c : text) result = Random(result + c).bits();
    return result;
}

} // namespace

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

void for_each_case(int count, const std::function<void(Random &)> &property) {
    const testing::TestInfo &test = *testing::UnitTest::GetInstance()->current_test_info();
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    const auto first = static_cast<uint64_t>(setting("SPINEL_TEST_SEED", 1));
    const auto cases = static_cast<uint64_t>(std::max(1.0, count * setting("SPINEL_TEST_CASES", 1)));
    for (uint64_t seed = first; seed < first + cases && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE("rerun with SPINEL_TEST_SEED=" + std::to_string(seed)
                     + " SPINEL_TEST_CASES=0 spinel_tests --gtest_filter=" + name);
        Random random(hash(name + std::to_string(seed)));
        EXPECT_NO_THROW(property(random));
    }
}

} // namespace spinel::test
