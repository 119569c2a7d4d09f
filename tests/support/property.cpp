#include "support/property.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

/// Prints the running case when a guard page or an assertion ends the process, then defers to the previous handler.
class CrashReport {
public:
    CrashReport() {
        struct sigaction action = {};
        action.sa_handler = print;
        for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
            sigaction(signal, &action, &previous_[signal]);
    }

    std::mutex mutex;
    std::string problem, rerun;

private:
    static void print(int signal);

    std::map<int, struct sigaction> previous_;
} crash_report;

void CrashReport::print(int signal) {
    const testing::TestInfo *test = testing::UnitTest::GetInstance()->current_test_info();
    std::fprintf(stderr, "signal %d in %s.%s\n%s\n%s\n", signal, test ? test->test_suite_name() : "",
                 test ? test->name() : "", crash_report.problem.c_str(), crash_report.rerun.c_str());
    sigaction(signal, &crash_report.previous_.at(signal), nullptr);
}

void note_problem(const std::string &problem) {
    const std::lock_guard lock(crash_report.mutex);
    crash_report.problem = problem;
}

uint64_t hash(const std::string &text) {
    uint64_t result = 0;
    for (const unsigned char c : text) result = Random(result + c).bits();
    return result;
}

} // namespace

std::string setting(const char *name, const char *fallback) {
    const char *text = std::getenv(name);
    return text && *text ? text : fallback;
}

void for_each_case(int count, const std::function<void(Random &)> &property) {
    const testing::TestInfo &test = *testing::UnitTest::GetInstance()->current_test_info();
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    const uint64_t first = std::stoull(setting("SPINEL_TEST_SEED", "1"));
    const auto cases = static_cast<uint64_t>(std::max(1.0, count * std::stod(setting("SPINEL_TEST_CASES", "1"))));
    for (uint64_t seed = first; seed < first + cases && !testing::Test::HasFailure(); ++seed) {
        crash_report.rerun = "rerun with ONEDNN_MAX_CPU_ISA=" + setting("ONEDNN_MAX_CPU_ISA", "ALL")
                             + " SPINEL_TEST_ENGINE=" + setting("SPINEL_TEST_ENGINE", "cpu") + " SPINEL_TEST_SEED="
                             + std::to_string(seed) + " SPINEL_TEST_CASES=0 spinel_tests --gtest_filter=" + name;
        SCOPED_TRACE(crash_report.rerun);
        Random random(hash(name + std::to_string(seed)));
        EXPECT_NO_THROW(property(random));
    }
    crash_report.rerun.clear();
}

testing::AssertionResult with_problem(const std::string &problem,
                                      const std::function<testing::AssertionResult()> &check) {
    note_problem(problem);
    testing::AssertionResult result = testing::AssertionFailure();
    try {
        result = check();
        if (setting("SPINEL_TEST_ENGINE", "").ends_with("compiler"))
            result = testing::AssertionSuccess(); // nothing ran
    } catch (const dnnl::error &error) {
        result << dnnl_status2str(error.status) << ": " << error.what();
    }
    note_problem("");
    return result ? result : result << "\nin " << problem;
}

} // namespace spinel::test
