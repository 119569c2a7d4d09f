// Memory, streams, devices and their failures on a GPU engine.
#include <atomic>
#include <future>
#include <spinel/cuda.hpp>
#include <thread>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

using Floats = std::vector<float>;
namespace interop = dnnl::cuda_interop;

TEST(GpuRuntime, ReordersCrossEngines) {
    const dnnl::engine cpu = cpu_engine();
    dnnl::stream stream(test_engine());
    memory host = holding({{2, 3}, f32, Tag::ab}, {1, 2, 3, 4, 5, 6}, cpu),
           device({{2, 3}, f32, Tag::ba}, test_engine());
    const dnnl::reorder::primitive_desc inward(host, device);
    EXPECT_EQ(inward.get_engine(), test_engine());
    dnnl::reorder(inward).execute(stream, host, device);
    stream.wait();
    EXPECT_EQ(contents(device), (Floats{1, 4, 2, 5, 3, 6}));

    // Back into the middle of a larger matrix, with a scale that lies on the host too.
    std::vector<float> frame(15, 9);
    const memory window(Desc({3, 5}, f32, Tag::ab).submemory_desc({2, 3}, {1, 1}), cpu, frame.data());
    dnnl::primitive_attr attributes;
    attributes.set_scales_mask(DNNL_ARG_SRC, 0);
    dnnl::reorder(device, window, attributes)
        .execute(stream, {{DNNL_ARG_FROM, device},
                          {DNNL_ARG_TO, window},
                          {DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC, holding({{1}, f32, Tag::a}, {10}, cpu)}});
    stream.wait();
    EXPECT_EQ(frame, (Floats{9, 9, 9, 9, 9, 9, 10, 20, 30, 9, 9, 40, 50, 60, 9}));
}

TEST(GpuRuntime, DevicesAreApart) {
    if (dnnl::engine::get_count(dnnl::engine::kind::gpu) < 2) GTEST_SKIP() << "there is one GPU";
    const dnnl::engine second = interop::make_engine(1);
    EXPECT_EQ(interop::get_device(second), 1);
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3, second)), second), (Floats{3, 6, 9, 12}));
    EXPECT_INVALID("another engine", applied(dnnl::eltwise_forward(scaling(3)), second));
    dnnl::stream stream(test_engine());
    EXPECT_INVALID("another device", interop::make_stream(second, interop::get_cuda_stream(stream)));

    memory from = holding({{2, 2}, f32, Tag::ab}, {1, 2, 3, 4}), to({{2, 2}, f32, Tag::ba}, second);
    dnnl::reorder(from, to).execute(stream, from, to);
    stream.wait();
    EXPECT_EQ(contents(to), (Floats{1, 3, 2, 4}));
}

TEST(GpuRuntime, EnginesOnOneDeviceShareMemoryAndStreams) {
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3)), interop::make_engine(0)), (Floats{3, 6, 9, 12}));
    EXPECT_INVALID("the device is 99", interop::make_engine(99));
    EXPECT_INVALID("not a CUDA engine", interop::get_device(cpu_engine()));
    EXPECT_INVALID("not on a CUDA engine", interop::get_cuda_stream(dnnl::stream(cpu_engine())));
}

TEST(GpuRuntime, MemoryThatAKernelCannotUseIsRefused) {
    const Desc four({4}, f32, Tag::a);
    const dnnl::eltwise_forward primitive(scaling(3));
    const memory device({{8}, f32, Tag::a}, test_engine());
    const auto run_on = [&](const memory &src) {
        primitive.execute(dnnl::stream(test_engine()), {{DNNL_ARG_SRC, src}, {DNNL_ARG_DST, device}});
    };
    EXPECT_INVALID("src lies on the host", run_on(memory(four, cpu_engine())));
    EXPECT_INVALID(
        "src must start at a multiple of 4 bytes",
        run_on(interop::make_memory(four, test_engine(), static_cast<char *>(device.get_data_handle()) + 1)));
    EXPECT_INVALID("src lies on a GPU",
                   dnnl::eltwise_forward(scaling(3, cpu_engine()))
                       .execute(dnnl::stream(cpu_engine()), {{DNNL_ARG_SRC, device}, {DNNL_ARG_DST, device}}));
    float elsewhere = 0;
    EXPECT_INVALID("not a mapping", device.unmap_data(&elsewhere));
}

TEST(GpuRuntime, RunningOutOfMemoryIsSurvived) {
    EXPECT_FAILS(dnnl_out_of_memory, "could not allocate 4398046511104 bytes",
                 memory({{1 << 20, 1 << 20}, f32, Tag::ab}, test_engine()));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3))), (Floats{3, 6, 9, 12}));
}

// CTest runs this where NVRTC cannot be loaded.
TEST(GpuRuntime, DISABLED_AMissingCompilerIsSurvived) {
    EXPECT_FAILS(dnnl_runtime_error, "NVRTC, which compiles the kernels for NVIDIA GPUs, could not be loaded",
                 dnnl::eltwise_forward(scaling(3)));
    EXPECT_EQ(contents(holding({{2}, f32, Tag::a}, {1, 2})), (Floats{1, 2}));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3, cpu_engine())), cpu_engine()), (Floats{3, 6, 9, 12}));
}

TEST(GpuRuntime, AProfiledStreamTimesEachExecution) {
    dnnl::stream plain(test_engine()),
        stream(test_engine(), dnnl::stream::flags::in_order | dnnl::stream::flags::profiling);
    const auto times = [](dnnl::stream &own) { return dnnl::get_profiling_data(own, dnnl::profiling_data_kind::time); };
    const memory values = holding({{4}, f32, Tag::a}, {1, 2, 3, 4});
    for (int i = 0; i < 3; ++i)
        dnnl::eltwise_forward(scaling(3)).execute(stream, {{DNNL_ARG_SRC, values}, {DNNL_ARG_DST, values}});
    stream.wait();
    ASSERT_EQ(times(stream).size(), 3U);
    for (const uint64_t nanoseconds : times(stream)) EXPECT_GT(nanoseconds, 0U);
    dnnl::reset_profiling(stream);
    EXPECT_TRUE(times(stream).empty());
    EXPECT_INVALID("profiling flag", times(plain));
}

/// Sums a long vector of ones, which takes several kernels and a workspace.
struct LongSum {
    static constexpr int length = 1 << 20;
    memory src = holding({{length}, f32, Tag::a}, Floats(length, 1)), dst = holding({{1}, f32, Tag::a}, {0});
    Memories arguments{{DNNL_ARG_SRC, src}, {DNNL_ARG_DST, dst}};

    dnnl::reduction primitive() const {
        return dnnl::reduction::primitive_desc(test_engine(), dnnl::algorithm::reduction_sum, src.get_desc(),
                                               dst.get_desc(), 0, 0);
    }
};

TEST(GpuRuntime, CallersShareAPrimitive) {
    const dnnl::reduction primitive = LongSum().primitive();
    std::vector<std::future<Floats>> totals(4);
    for (auto &total : totals)
        total = std::async(std::launch::async, [&] {
            const LongSum sum;
            dnnl::stream stream(test_engine());
            primitive.execute(stream, sum.arguments), stream.wait();
            return contents(sum.dst);
        });
    for (auto &total : totals) EXPECT_EQ(total.get(), Floats{LongSum::length});
}

TEST(GpuRuntime, OffsetsPass32Bits) {
    if (is_emulated()) GTEST_SKIP() << "the emulated device has 1 GiB";
    constexpr memory::dim stride = (memory::dim{1} << 32) + 64;
    memory narrow = holding<int8_t>({{2, 2}, s8, Tag::ab}, {1, 2, 3, 4}),
           wide({{2, 2}, s8, Dims{stride, 1}}, test_engine()), square({{2, 2}, s32, Tag::ab}, test_engine());
    dnnl::stream stream(test_engine());
    dnnl::reorder(narrow, wide).execute(stream, narrow, wide);
    dnnl::matmul({test_engine(), wide.get_desc(), wide.get_desc(), square.get_desc()})
        .execute(stream, {{DNNL_ARG_SRC, wide}, {DNNL_ARG_WEIGHTS, wide}, {DNNL_ARG_DST, square}});
    stream.wait();
    EXPECT_EQ(contents<int32_t>(square), (std::vector{7, 10, 15, 22}));
}

TEST(GpuRuntime, WorkWaitsForALateEventWithoutHoldingTheCaller) {
    if (is_emulated()) GTEST_SKIP() << "emulated work is synchronous";
    const CudaContext context;
    const LongSum sum;
    const dnnl::reduction primitive = sum.primitive();
    spinel_cuda_stream_t producer = nullptr, consumer = nullptr;
    spinel_cuda_event_t produced = nullptr;
    cuda("cuStreamCreate", &producer, 1), cuda("cuStreamCreate", &consumer, 1), cuda("cuEventCreate", &produced, 2);
    const dnnl::stream stream = interop::make_stream(test_engine(), consumer);
    EXPECT_EQ(interop::get_cuda_stream(stream), consumer);
    primitive.execute(stream, sum.arguments), cuda("cuStreamSynchronize", consumer);

    std::atomic open = false;
    cuda("cuLaunchHostFunc", producer, +[](std::atomic<bool> *flag) { flag->wait(false); }, &open);
    cuda("cuMemsetD32Async", sum.src.get_data_handle(), 0x40000000, size_t{LongSum::length}, producer); // 2
    cuda("cuEventRecord", produced, producer);
    spinel_cuda_event_t finished = interop::execute(primitive, stream, sum.arguments, {produced});
    open = true, open.notify_all();
    cuda("cuEventSynchronize", finished);
    EXPECT_EQ(contents(sum.dst), Floats{2 * LongSum::length});
    for (spinel_cuda_event_t event : {produced, finished}) cuda("cuEventDestroy_v2", event);
    for (spinel_cuda_stream_t own : {producer, consumer}) cuda("cuStreamDestroy_v2", own);
}

TEST(GpuRuntime, ACapturedGraphOutlivesItsPrimitiveAndStream) {
    if (is_emulated()) GTEST_SKIP() << "the emulated driver has no graphs";
    const CudaContext context;
    const LongSum sum;
    const int capacity = dnnl::get_primitive_cache_capacity();
    void *graph = nullptr, *runnable = nullptr;
    {
        const dnnl::reduction primitive = sum.primitive();
        dnnl::stream stream(test_engine());
        primitive.execute(stream, sum.arguments), stream.wait();
        cuda("cuStreamBeginCapture_v2", interop::get_cuda_stream(stream), 0);
        primitive.execute(stream, sum.arguments);
        cuda("cuStreamEndCapture", interop::get_cuda_stream(stream), &graph);
    }
    dnnl::set_primitive_cache_capacity(0);
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(17))), (Floats{17, 34, 51, 68})); // empties the cache
    dnnl::set_primitive_cache_capacity(capacity);
    cuda("cuGraphInstantiateWithFlags", &runnable, graph, uint64_t{0});
    for (const float value : {2.0F, 4.0F}) {
        cuda("cuMemsetD32_v2", sum.src.get_data_handle(), std::bit_cast<unsigned>(value), size_t{LongSum::length});
        cuda("cuGraphLaunch", runnable, nullptr);
        EXPECT_EQ(contents(sum.dst), Floats{value * LongSum::length});
    }
    cuda("cuGraphExecDestroy", runnable), cuda("cuGraphDestroy", graph);
}

} // namespace
} // namespace spinel::test::api
