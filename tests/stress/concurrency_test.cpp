// Objects that threads share, or that end while work is in flight. Only pools run here, which ThreadSanitizer can
// follow.
#include <cstring>
#include <future>
#include <oneapi/dnnl/dnnl_graph.hpp>
#include <oneapi/dnnl/dnnl_threadpool.hpp>

#include "stress/cases.h"
#include "support/thread_pool.h"

namespace spinel::stress {
namespace {

using namespace dnnl::graph;
using dnnl::engine, dnnl::memory, dnnl::stream, dnnl::threadpool_interop::make_stream, test::ThreadPool;
using Floats = std::vector<float>;

void on_threads(int count, const std::function<void(int)> &work) {
    std::vector<std::jthread> threads(count);
    for (int i = 0; i < count; ++i) threads[i] = std::jthread(work, i);
}

/// Of a problem that is large enough to share among the pool's threads.
std::vector<uint32_t> result_bits(std::span<const uint8_t> bytes, ThreadPool &pool) {
    Driver driver(RTLD_DEFAULT, {bytes, false});
    driver.pool = &pool, driver.scale = 6, driver.unit = 0.37F;
    outcome_of(driver, driver.one_in(4) ? drive_graph : drive_primitive);
    std::vector<uint32_t> bits;
    for (const auto &[id, values] : driver.results)
        for (const float value : values) bits.push_back(std::bit_cast<uint32_t>(value));
    return bits;
}

TEST(Concurrency, CallersWithAnyThreadsGetTheSameBits) {
    std::array<ThreadPool, 3> pools{{{1, false}, {2, true}, {7, false}}};
    for_each_case(300, [&](Random &random) {
        const std::vector<uint8_t> bytes = bytes_from(random);
        std::array<std::vector<uint32_t>, 3> bits;
        on_threads(3, [&](int i) { bits[i] = result_bits(bytes, pools[i]); });
        EXPECT_TRUE(bits[0] == bits[1] && bits[0] == bits[2]);
    });
}

/// x times the squares of constant weights, times x again.
struct Network {
    static logical_tensor port(size_t id, int64_t n) {
        using enum logical_tensor::property_type;
        return {id,
                logical_tensor::data_type::f32,
                {n, n},
                logical_tensor::layout_type::strided,
                id == 1 ? constant : undef};
    }
    static partition whole() {
        graph own(engine::kind::cpu);
        own.add_op({0, op::kind::Square, {port(1, -1)}, {port(2, -1)}});
        own.add_op({1, op::kind::MatMul, {port(0, -1), port(2, -1)}, {port(3, -1)}});
        own.add_op({2, op::kind::MatMul, {port(3, -1), port(0, -1)}, {port(4, -1)}});
        return own.finalize(), own.get_partitions().at(0);
    }

    Network(const partition &partition, const engine &engine, int64_t n)
        : compiled(partition.compile({port(0, n), port(1, n)}, {port(4, n)}, engine)),
          inputs{tensor(port(0, n), engine), tensor(port(1, n), engine)},
          expected(n * n, float(9 * n * n)) {
        for (const int i : {0, 1}) std::fill_n(static_cast<float *>(inputs[i].get_data_handle()), n * n, 1 + 2 * i);
    }
    void submit(stream &queue, Floats &result) const {
        result.assign(expected.size(), 0);
        compiled.execute(queue, inputs, {tensor(compiled.query_logical_tensor(4), queue.get_engine(), result.data())});
    }

    compiled_partition compiled;
    std::vector<tensor> inputs;
    Floats expected;
};

class ConstantCaching : public testing::Test {
protected:
    ConstantCaching() { set_constant_tensor_cache_capacity(engine::kind::cpu, 16); }
    ~ConstantCaching() override { set_constant_tensor_cache(0), set_compiled_partition_cache_capacity(1024); }
};

TEST_F(ConstantCaching, ThreadsSharePartitionsWhileTheCachesChange) {
    const engine cpu(engine::kind::cpu, 0);
    const partition whole = Network::whole();
    const Network shared(whole, cpu, 48);
    on_threads(4, [&](int thread) {
        ThreadPool pool(2, thread % 2);
        stream queue = make_stream(cpu, &pool);
        for (int round = 0; round < 40; ++round) {
            if (round % 8 == thread) set_constant_tensor_cache_capacity(engine::kind::cpu, round % 3);
            if (round % 8 == 4 + thread) set_compiled_partition_cache_capacity(round % 5);
            const Network own(whole, cpu, 40 + round % 4);
            Floats first, second;
            shared.submit(queue, first), own.submit(queue, second), queue.wait();
            EXPECT_TRUE(first == shared.expected && second == own.expected);
        }
    });
}

/// A pool that starts nothing until it is released.
struct HeldPool {
    HeldPool() {
        pool.parallel_for(1, [released = hold.get_future().share()](int, int) { released.wait(); });
    }
    void release() { hold.set_value(), pool.wait(); }

    std::promise<void> hold;
    ThreadPool pool{3, true};
};

TEST_F(ConstantCaching, ANewStreamWaitsForWhatADeadOnePrepares) {
    const engine cpu(engine::kind::cpu, 0);
    const Network network(Network::whole(), cpu, 48);
    HeldPool held;
    ThreadPool idle(2, true);
    std::array<Floats, 16> results; // so that some streams get the address of an earlier one
    for (int i = 0; Floats & result : results) {
        stream queue = make_stream(cpu, i++ < 12 ? &held.pool : &idle);
        network.submit(queue, result), idle.wait();
    }
    held.release();
    for (const Floats &result : results) EXPECT_TRUE(result == network.expected);
}

TEST_F(ConstantCaching, ObjectsEndInAnyOrderWhileTheirWorkWaits) {
    for_each_case(40, [](Random &random) {
        HeldPool held;
        Floats from_graph, from_primitive(1 << 14);
        std::vector<std::shared_ptr<void>> objects;
        const auto kept = [&]<class T>(T object) -> T & {
            return *static_cast<T *>(objects.emplace_back(std::make_shared<T>(std::move(object))).get());
        };
        const engine &cpu = kept(engine(engine::kind::cpu, 0));
        stream &queue = kept(make_stream(cpu, &held.pool));
        const Network &network = kept(Network(kept(Network::whole()), cpu, 48));
        const Floats expected = network.expected;
        network.submit(queue, from_graph);

        const memory::desc &desc = kept(memory::desc({128, 128}, memory::data_type::f32, memory::format_tag::ba));
        const memory &src = kept(memory(desc, cpu));
        std::fill_n(static_cast<float *>(src.get_data_handle()), from_primitive.size(), 2);
        kept(dnnl::matmul(kept(dnnl::matmul::primitive_desc(cpu, desc, desc, desc))))
            .execute(queue, {{DNNL_ARG_SRC, src},
                             {DNNL_ARG_WEIGHTS, src},
                             {DNNL_ARG_DST, kept(memory(desc, cpu, from_primitive.data()))}});

        const int64_t release_at = random.integer(1, std::ssize(objects));
        for (; !objects.empty(); objects.erase(objects.begin() + random.integer(0, std::ssize(objects) - 1)))
            if (std::ssize(objects) == release_at) held.hold.set_value();
        held.pool.wait();
        EXPECT_TRUE(from_graph == expected && from_primitive == Floats(from_primitive.size(), 512));
    });
}

// The handler was registered before the library was used, so it runs after any destructor of the library's.
TEST(Concurrency, TheProcessMayEndWithWorkPending) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    static std::atomic<int> rounds;
    static constexpr auto await_rounds = [] {
        for (const int last = rounds + 3; rounds < last;) std::this_thread::yield();
    };
    const auto end_while_busy = [] {
        std::atexit(await_rounds);
        std::thread([] {
            for (ThreadPool pool(3, true);; ++rounds) {
                const engine cpu(engine::kind::cpu, 0);
                stream queue = make_stream(cpu, &pool);
                const Network network(Network::whole(), cpu, 48);
                Floats result;
                if (network.submit(queue, result), queue.wait(); result != network.expected) std::abort();
            }
        }).detach();
        await_rounds(), std::exit(7);
    };
    EXPECT_EXIT(end_while_busy(), testing::ExitedWithCode(7), "");
}

} // namespace
} // namespace spinel::stress
