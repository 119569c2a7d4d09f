// The driver of property tests, and the report of a failed case.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "support/random.h"

namespace spinel::test {

/// An environment variable.
std::string setting(const char *name, const char *fallback);

/// Runs `property` on `count` seeds and stops at the first failure or crash, which says how to run that case alone.
/// SPINEL_TEST_SEED sets the first seed. SPINEL_TEST_CASES multiplies `count`; at least one case runs.
void for_each_case(int count, const std::function<void(Random &)> &property);

/// The result of `check`, where an error from the library is a failure. A failure or a crash prints `problem`.
testing::AssertionResult with_problem(const std::string &problem,
                                      const std::function<testing::AssertionResult()> &check);

} // namespace spinel::test
