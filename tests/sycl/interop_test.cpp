// A program's own SYCL devices, queues, memory and events. It is a program of its own, which links with the runtime.
#include <future>
#include <oneapi/dnnl/dnnl_graph_sycl.hpp>
#include <oneapi/dnnl/dnnl_sycl.hpp>
#include <spinel/gemm.hpp>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

namespace interop = dnnl::sycl_interop;
using Floats = std::vector<float>;
using Kind = dnnl::engine::kind;

/// An out-of-order queue. The GPU engine is the first that SPINEL_GPU_RUNTIME lists.
class Sycl : public testing::TestWithParam<Kind> {
protected:
    void triple(const memory &values) const {
        dnnl::eltwise_forward(scaling(3, engine)).execute(stream, {{DNNL_ARG_SRC, values}, {DNNL_ARG_DST, values}});
    }

    bool makes_kernels() const {
        return queue.get_backend() == sycl::backend::opencl
               || queue.get_backend() == sycl::backend::ext_oneapi_level_zero;
    }

    const Desc four{{4}, f32, Tag::a};
    dnnl::engine engine = GetParam() == Kind::gpu ? dnnl::engine(Kind::gpu, 0) : [] {
        const sycl::device device(sycl::cpu_selector_v);
        return interop::make_engine(device, sycl::context(device));
    }();
    sycl::queue queue{interop::get_context(engine), interop::get_device(engine)};
    dnnl::stream stream = interop::make_stream(engine, queue);
};
INSTANTIATE_TEST_SUITE_P(, Sycl, testing::Values(Kind::cpu, Kind::gpu));

TEST_P(Sycl, ObjectsAreTheProgramsOwn) {
    EXPECT_EQ(engine.get_kind(), GetParam());
    EXPECT_TRUE(interop::get_queue(stream) == queue);
    EXPECT_TRUE(interop::get_queue(dnnl::stream(engine)).is_in_order());
    EXPECT_FALSE(interop::get_queue(dnnl::stream(engine, dnnl::stream::flags::out_of_order)).is_in_order());
    auto *shared = sycl::malloc_shared<float>(4, queue);
    std::iota(shared, shared + 4, 1);
    const memory values(four, engine, shared);
    EXPECT_EQ(interop::get_memory_kind(values), interop::memory_kind::usm);
    triple(values), stream.wait();
    EXPECT_EQ(Floats(shared, shared + 4), (Floats{3, 6, 9, 12}));
    sycl::free(shared, queue);
}

TEST_P(Sycl, APartitionUsesTheProgramsAllocator) {
    namespace graph = dnnl::graph;
    const graph::allocator shared = graph::sycl_interop::make_allocator(
        [](size_t size, size_t, const void *device, const void *context) {
            return sycl::malloc_shared(size, *static_cast<const sycl::device *>(device),
                                       *static_cast<const sycl::context *>(context));
        },
        [](void *buffer, const void *, const void *context, void *) {
            sycl::free(buffer, *static_cast<const sycl::context *>(context));
        });
    const dnnl::engine own =
        graph::sycl_interop::make_engine_with_allocator(queue.get_device(), queue.get_context(), shared);
    const auto port = [](size_t id) {
        return graph::logical_tensor(id, graph::logical_tensor::data_type::f32, Dims{2}, Dims{1});
    };
    const graph::tensor both(port(1), own);
    auto *values = static_cast<float *>(both.get_data_handle());
    ASSERT_EQ(sycl::get_pointer_type(values, queue.get_context()), sycl::usm::alloc::shared);
    values[0] = 2, values[1] = -3;
    const graph::compiled_partition square =
        graph::partition({1, graph::op::kind::Square, {port(1)}, {port(2)}}, own.get_kind())
            .compile({port(1)}, {port(2)}, own);
    dnnl::stream own_stream = interop::make_stream(own, queue);
    graph::sycl_interop::execute(square, own_stream, {both}, {both}).wait();
    EXPECT_EQ(Floats(values, values + 2), (Floats{4, 9}));
    const_dnnl_graph_tensor_t handle = both.get();
    dnnl_graph_sycl_interop_compiled_partition_execute(square.get(), own_stream.get(), 1, &handle, 1, &handle, nullptr,
                                                       nullptr);
    own_stream.wait();
    EXPECT_EQ(Floats(values, values + 2), (Floats{16, 81}));
}

// No wait: accessors order the work, and the buffer's last reference writes it back.
TEST_P(Sycl, BuffersOrderTheWorkAndAreNotKept) {
    alignas(64) float host[5]{0, 1, 2, 3, 4};
    {
        sycl::buffer<float> buffer(host + 1, sycl::range<1>(4));
        const memory values = interop::make_memory(four, engine, buffer);
        EXPECT_EQ(interop::get_memory_kind(values), interop::memory_kind::buffer);
        triple(values), triple(values);
        EXPECT_EQ(interop::get_buffer<float>(values).get_host_access()[3], 36);
        triple(values);
    }
    EXPECT_EQ(Floats(host, host + 5), (Floats{0, 27, 54, 81, 108}));
}

TEST_P(Sycl, APartOfABufferIsAMemory) {
    Floats host(2048, 1);
    {
        sycl::buffer<float> whole(host.data(), sycl::range<1>(2048)), part(whole, sycl::id<1>(1024), sycl::range<1>(4));
        if (!makes_kernels()) {
            EXPECT_UNIMPLEMENTED("sub-buffer", interop::make_memory(four, engine, part));
            return;
        }
        triple(interop::make_memory(four, engine, part));
    }
    EXPECT_EQ(Floats(&host[1023], &host[1029]), (Floats{1, 3, 3, 3, 3, 1}));
    EXPECT_EQ(host[0], 1);
}

// The inputs and the primitives are gone before any of the work starts.
TEST_P(Sycl, WorkWaitsForALateEventAndThenFreesWhatItKept) {
    constexpr int length = 1 << 18;
    std::promise<void> gate;
    const sycl::event late = queue.submit(
        [&](sycl::handler &group) { group.host_task([open = gate.get_future().share()] { open.wait(); }); });
    const memory total({{1}, f32, Tag::a}, engine);
    sycl::event summed;
    void *staged_address = nullptr;
    {
        const memory staged({{length}, f32, Tag::a}, engine),
            host = holding(staged.get_desc(), Floats(length, 2), cpu_engine());
        const sycl::event copied = interop::execute(dnnl::reorder(host, staged), stream,
                                                    {{DNNL_ARG_FROM, host}, {DNNL_ARG_TO, staged}}, {late});
        const dnnl::reduction sum({engine, dnnl::algorithm::reduction_sum, staged.get_desc(), total.get_desc(), 0, 0});
        summed = interop::execute(sum, stream, {{DNNL_ARG_SRC, staged}, {DNNL_ARG_DST, total}}, {copied});
        staged_address = staged.get_data_handle();
    }
    const auto is_allocated = [&] {
        return sycl::get_pointer_type(staged_address, queue.get_context()) != sycl::usm::alloc::unknown;
    };
    EXPECT_TRUE(summed.get_info<sycl::info::event::command_execution_status>()
                != sycl::info::event_command_status::complete);
    EXPECT_TRUE(is_allocated());
    gate.set_value(), summed.wait();
    EXPECT_EQ(contents(total), Floats{2 * length});
    stream.wait();
    EXPECT_FALSE(is_allocated());
}

TEST_P(Sycl, ReordersReachTheBuffersOfAnotherContext) {
    const sycl::device device(sycl::cpu_selector_v);
    const dnnl::engine other = interop::make_engine(device, sycl::context(device));
    memory from = interop::make_memory({{2, 2}, f32, Tag::ab}, other, interop::memory_kind::buffer),
           there({{2, 2}, f32, Tag::ba}, engine),
           back = interop::make_memory(there.get_desc(), other, interop::memory_kind::buffer);
    std::ranges::copy(Floats{1, 2, 3, 4}, interop::get_buffer<float>(from).get_host_access().begin());
    for (auto [source, target] : {std::pair{from, there}, {there, back}}) {
        const dnnl::reorder::primitive_desc pd(source, target);
        dnnl::stream own(pd.get_engine());
        dnnl::reorder(pd).execute(own, source, target), own.wait();
    }
    EXPECT_EQ(contents(back), (Floats{1, 3, 2, 4}));
}

TEST_P(Sycl, AGeneratedKernelIsASyclKernel) {
    if (GetParam() == Kind::cpu) {
        EXPECT_INVALID("not a GPU engine", dnnl::gemm::make_kernel(small_product(), engine));
        return;
    }
    if (!makes_kernels()) GTEST_SKIP() << "the kernel is the back end's own";
    const dnnl::gemm::kernel kernel = dnnl::gemm::make_kernel(small_product(), engine);
    const spinel_gemm_launch_t launch = kernel.launches().at(0);
    const memory input = holding(four, {1, 2, 3, 4}, engine), output(four, engine);
    queue
        .submit([&](sycl::handler &group) {
            group.set_args(input.get_data_handle(), input.get_data_handle(), output.get_data_handle(),
                           static_cast<void *>(nullptr));
            group.parallel_for(sycl::nd_range<1>(launch.blocks * launch.threads, launch.threads),
                               *static_cast<sycl::kernel *>(launch.function));
        })
        .wait();
    EXPECT_EQ(contents(output), (Floats{7, 10, 15, 22}));
}

TEST_P(Sycl, ForeignNullAndShortObjectsAreRefused) {
    const sycl::device device = queue.get_device();
    sycl::queue elsewhere(sycl::context(device), device);
    sycl::buffer<float> two(sycl::range<1>(2));
    dnnl_engine_t made = nullptr;
    EXPECT_INVALID("context is null", dnnl_sycl_interop_engine_create(&made, &device, nullptr));
    EXPECT_INVALID("context is null", dnnl_sycl_interop_engine_get_context(engine.get(), nullptr));
    EXPECT_INVALID("memory is null", dnnl_sycl_interop_memory_set_buffer(nullptr, &two));
    EXPECT_INVALID("not a SYCL engine", interop::get_device(cpu_engine()));
    EXPECT_INVALID("not a SYCL engine", interop::make_memory(four, cpu_engine(), two));
    EXPECT_INVALID("not on a SYCL engine", interop::get_queue(dnnl::stream(cpu_engine())));
    EXPECT_INVALID("another device or context", interop::make_stream(engine, elsewhere));
    EXPECT_INVALID("kind is usm", interop::get_buffer<float>(memory(four, engine)));
    EXPECT_INVALID("src holds 8 bytes", triple(interop::make_memory(four, engine, two)));
    const memory buffered = interop::make_memory(four, engine, interop::memory_kind::buffer);
    EXPECT_INVALID("outside the primitive's engine",
                   dnnl::eltwise_forward(scaling(3, cpu_engine()))
                       .execute(dnnl::stream(cpu_engine()), {{DNNL_ARG_SRC, buffered}, {DNNL_ARG_DST, buffered}}));
}

} // namespace
} // namespace spinel::test::api
