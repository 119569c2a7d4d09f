// The library's own threads: OpenMP, oneTBB or none, under concurrent callers and in restricted processes.
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <barrier>
#include <future>

#include "blas/run.h"
#include "spinel/error.h"
#include "threads/workload.h"

namespace spinel::test {
namespace {

/// Expects `check` to pass four times on each of several threads that start together.
void expect_on_threads(int threads, Random &random, const std::function<testing::AssertionResult(Random &)> &check) {
    std::barrier start(threads);
    std::vector<std::future<testing::AssertionResult>> results(threads);
    for (auto &result : results) {
        result = std::async(std::launch::async, [&, own = Random(random.bits())]() mutable {
            start.arrive_and_wait();
            testing::AssertionResult outcome = check(own);
            for (int round = 1; outcome && round < 4; ++round) outcome = check(own);
            return outcome;
        });
    }
    for (auto &result : results) EXPECT_TRUE(result.get());
}

testing::AssertionResult passes_in_child(const std::function<testing::AssertionResult()> &check) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(120); // ends a deadlock
        const testing::AssertionResult result = check();
        std::fputs(result.message(), stderr);
        _exit(result ? 0 : 1);
    }
    int status = -1;
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the child process ended with wait status " << status;
}

class Threading : public testing::TestWithParam<spinel_threading_t> {
protected:
    void SetUp() override {
        if (GetParam() == spinel_threading_tbb && !dlopen("libtbb.so.12", RTLD_LAZY)) {
            GTEST_SKIP() << "oneTBB is not installed";
        }
        ASSERT_EQ(spinel_get_threading(), GetParam()) << spinel_last_error();
    }

private:
    ScopedThreading threading_{GetParam()};
};

TEST_P(Threading, RunsPrimitives) {
    for_each_case(5, [](Random &random) { EXPECT_TRUE(workload_passes(random)); });
}

TEST_P(Threading, GivesTheSameBitsOnEveryRun) {
    for_each_case(3, [](Random &random) {
        const MatmulProblem p = threaded_matmul(random);
        EXPECT_TRUE(checked_result(p, random) == checked_result(p, random)) << describe(p);
    });
}

TEST_P(Threading, RunsInsideAnOpenMpRegion) {
    for_each_case(1, [](Random &random) {
        const uint64_t seed = random.bits();
        std::vector<testing::AssertionResult> results(3, testing::AssertionFailure());
#pragma omp parallel for num_threads(3)
        for (int i = 0; i < 3; ++i) results[i] = workload_passes(Random(seed + i));
        for (const testing::AssertionResult &result : results) EXPECT_TRUE(result);
    });
}

TEST_P(Threading, SharesOnePrimitiveAmongCallers) {
    for_each_case(2, [](Random &random) {
        const MatmulProblem p = random_common_matmul(random, ShapeClass::few_rows, random_family(random));
        const dnnl::matmul primitive(make_primitive_desc(p));
        expect_on_threads(
            4, random, [&](Random &own) { return MatmulRun(p, own).passes(dnnl::stream(test_engine()), primitive); });
    });
}

// The callers do little but execute, so that their executions overlap.
TEST_P(Threading, KeepsScratchMemoryApart) {
    for_each_case(1, [](Random &random) {
        MatmulProblem p = plain_matmul({96, 160, 200}, {Type::f16, Type::f16, Type::f32});
        p.data = Data::small_integers;
        const dnnl::matmul primitive(make_primitive_desc(p));
        expect_on_threads(4, random, [&](Random &own) {
            dnnl::stream stream(test_engine());
            MatmulRun run(p, own);
            testing::AssertionResult result = run.passes(stream, primitive);
            const std::vector<uint8_t> first = run[DNNL_ARG_DST].bytes();
            for (int i = 0; result && i < 10; ++i) {
                run.execute(stream, primitive);
                if (run[DNNL_ARG_DST].bytes() != first) result = testing::AssertionFailure() << "the result changed";
            }
            return result;
        });
    });
}

TEST_P(Threading, RunsSgemmForManyCallers) {
    for_each_case(1, [](Random &random) {
        expect_on_threads(8, random, [](Random &own) {
            return passes(random_gemm(own, Type::f32, {own.extent(1, 200), own.extent(60, 200), own.extent(60, 200)}),
                          own);
        });
    });
}

TEST_P(Threading, RunsInAChildAfterFork) {
    Random random;
    const auto large_product = [&] { return passes(plain_matmul({256, 256, 256}), random); };
    ASSERT_TRUE(large_product());
    EXPECT_TRUE(passes_in_child(large_product));
    EXPECT_TRUE(large_product());
}

INSTANTIATE_TEST_SUITE_P(, Threading,
                         testing::Values(spinel_threading_openmp, spinel_threading_sequential, spinel_threading_tbb),
                         [](const auto &threading) {
                             return (std::array{"openmp", "sequential", "tbb"})[threading.index];
                         });

TEST(Process, NeedsNoExecutableMemory) {
    constexpr int set_mdwe = 65, get_mdwe = 66; // since Linux 6.3
    if (prctl(get_mdwe, 0L, 0L, 0L, 0L) < 0) GTEST_SKIP() << "the kernel lacks PR_SET_MDWE";
    EXPECT_TRUE(passes_in_child([] {
        if (prctl(set_mdwe, 1L, 0L, 0L, 0L) != 0) return testing::AssertionFailure() << "PR_SET_MDWE failed";
        return workload_passes(Random());
    }));
}

} // namespace
} // namespace spinel::test
