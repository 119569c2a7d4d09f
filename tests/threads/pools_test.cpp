// Streams on a user's thread pool, and results that do not depend on the threads.
#include <future>

#include "oneapi/dnnl/dnnl_threadpool.hpp"
#include "support/thread_pool.h"
#include "threads/workload.h"

namespace spinel::test {
namespace {

dnnl::stream stream_on(ThreadPool *pool) { return dnnl::threadpool_interop::make_stream(test_engine(), pool); }

/// The parameter says whether the pool is asynchronous.
using UserPool = testing::TestWithParam<bool>;

TEST_P(UserPool, RunsPrimitives) {
    for_each_case(8, [](Random &random) {
        ThreadPool pool(random.pick({1, 2, 7}), GetParam());
        EXPECT_TRUE(workload_passes(random, stream_on(&pool)));
    });
}

TEST_P(UserPool, ReceivesLargeWork) {
    Random random;
    ThreadPool pool(3, GetParam());
    EXPECT_EQ(dnnl::threadpool_interop::get_threadpool(stream_on(&pool)), &pool);
    EXPECT_TRUE(MatmulRun(plain_matmul({256, 256, 256}), random).passes(stream_on(&pool)));
    EXPECT_GT(pool.submissions(), 0);
}

TEST_P(UserPool, MayCallTheLibraryFromItsWorkers) {
    for_each_case(1, [](Random &random) {
        ThreadPool pool(3, GetParam());
        std::vector<testing::AssertionResult> results(3, testing::AssertionFailure());
        pool.parallel_for(3, [&, seed = random.bits()](int i, int) {
            results[i] = workload_passes(Random(seed + i), stream_on(&pool));
        });
        pool.wait();
        for (const testing::AssertionResult &result : results) EXPECT_TRUE(result);
    });
}

INSTANTIATE_TEST_SUITE_P(, UserPool, testing::Bool(),
                         [](const auto &flag) { return flag.param ? "asynchronous" : "synchronous"; });

TEST(NullPool, RunsPrimitives) {
    for_each_case(2, [](Random &random) { EXPECT_TRUE(workload_passes(random, stream_on(nullptr))); });
}

/// Submits large and tiny updates of `c` that do not commute. Each primitive and memory object, and a copy of `b` that
/// the library allocates, is destroyed as soon as it is submitted.
void submit_updates(const dnnl::stream &stream, const Tensor &a, const Tensor &b, const Tensor &c) {
    for (const float factor : {2.0F, -1.0F, 3.0F}) {
        const Attributes accumulate = {.post_ops = {PostOp::sum(factor)}};
        const auto pd = make_primitive_desc(
            {.src = a.desc(), .weights = b.desc(), .dst = c.desc(), .attributes = accumulate, .any_weights = true});
        dnnl::memory given = b.memory(), packed(pd.weights_desc(), test_engine());
        dnnl::reorder(given, packed).execute(stream, given, packed);
        dnnl::matmul(pd).execute(stream,
                                 {{DNNL_ARG_SRC, a.memory()}, {DNNL_ARG_WEIGHTS, packed}, {DNNL_ARG_DST, c.memory()}});

        const auto corner = [](const Tensor &tensor) {
            return dnnl::memory(tensor.desc().submemory_desc({2, 2}, {0, 0}), test_engine(), tensor.data());
        };
        dnnl::memory from = corner(a), to = corner(c);
        dnnl::reorder(from, to, accumulate.to_dnnl()).execute(stream, from, to);
    }
}

TEST(AsynchronousPool, KeepsWorkInOrderAndItsObjectsAlive) {
    for_each_case(4, [](Random &random) {
        const int64_t m = random.extent(2, 300), n = random.extent(100, 300), k = random.extent(100, 300);
        const MatmulProblem p = plain_matmul({m, n, k});
        Tensor a(p.src, random), b(p.weights, random), expected(p.dst, random), c(p.dst, random);
        for (Tensor *tensor : {&a, &b, &expected}) tensor->fill(random, Data::small_integers);
        const std::vector<double> start = expected.values();
        dnnl::stream plain(test_engine());
        submit_updates(plain, a, b, expected);
        plain.wait();

        // The user's own job comes first, and holds the pool until everything is submitted.
        std::promise<void> submitted;
        std::future_status held = std::future_status::deferred;
        ThreadPool pool(3, true);
        pool.parallel_for(1, [&, done = submitted.get_future().share()](int, int) {
            held = done.wait_for(std::chrono::minutes(1));
            c.assign([&](int64_t i) { return start[i]; });
        });
        dnnl::stream stream = stream_on(&pool);
        submit_updates(stream, a, b, c);
        submitted.set_value();
        stream.wait();
        EXPECT_EQ(held, std::future_status::ready) << "a submission waited for the pool";
        EXPECT_TRUE(c.values() == expected.values()) << describe(p);
    });
}

TEST(DeterministicMatmul, GivesTheSameBitsOnAnyThreads) {
    for_each_case(8, [](Random &random) {
        MatmulProblem p = threaded_matmul(random);
        p.attributes.deterministic = true;
        p.data = Data::full_range;
        const auto result_on = [&](spinel_threading_t threading, int threads) {
            const ScopedThreading scope(threading, threads);
            return checked_result(p, random);
        };
        const std::vector<uint8_t> first = result_on(spinel_threading_openmp, 1);
        EXPECT_TRUE(first == result_on(spinel_threading_openmp, 2)) << describe(p);
        EXPECT_TRUE(first == result_on(spinel_threading_openmp, 7)) << describe(p);
        EXPECT_TRUE(first == result_on(spinel_threading_openmp, 61)) << describe(p);
        EXPECT_TRUE(first == result_on(spinel_threading_tbb, 2)) << describe(p);
        ThreadPool pool(5, true);
        EXPECT_TRUE(first == checked_result(p, random, stream_on(&pool))) << describe(p);
    });
}

TEST(OpenMp, AnyThreadCountIsRight) {
    for_each_case(12, [](Random &random) {
        const ScopedThreading scope(spinel_threading_openmp, random.pick({1, 2, 7}));
        EXPECT_TRUE(workload_passes(random));
    });
}

} // namespace
} // namespace spinel::test
