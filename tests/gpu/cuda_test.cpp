// A program's own CUDA devices, streams, memory, events and graphs.
#include <atomic>
#include <spinel/cuda.hpp>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

using Floats = std::vector<float>;
namespace interop = dnnl::cuda_interop;
namespace gemm = dnnl::gemm;

TEST(Cuda, DevicesAreApart) {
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

TEST(Cuda, EnginesOnOneDeviceShareMemoryAndStreams) {
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3)), interop::make_engine(0)), (Floats{3, 6, 9, 12}));
    EXPECT_INVALID("the device is 99", interop::make_engine(99));
    EXPECT_INVALID("not a CUDA engine", interop::get_device(cpu_engine()));
    EXPECT_INVALID("not on a CUDA engine", interop::get_cuda_stream(dnnl::stream(cpu_engine())));
}

TEST(Cuda, MemoryThatAKernelCannotUseIsRefused) {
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

// CTest runs this where NVRTC cannot be loaded.
TEST(Cuda, DISABLED_AMissingCompilerIsSurvived) {
    EXPECT_FAILS(dnnl_runtime_error, "NVRTC, which compiles the kernels for NVIDIA GPUs, could not be loaded",
                 dnnl::eltwise_forward(scaling(3)));
    EXPECT_EQ(contents(holding({{2}, f32, Tag::a}, {1, 2})), (Floats{1, 2}));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3, cpu_engine())), cpu_engine()), (Floats{3, 6, 9, 12}));
}

TEST(Cuda, WorkWaitsForALateEventWithoutHoldingTheCaller) {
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

TEST(Cuda, ACapturedGraphOutlivesItsPrimitiveAndStream) {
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

TEST(Cuda, AGeneratedKernelRunsThroughTheDriverWithItsGeometry) {
    constexpr int size = 64;
    gemm::kernel_desc desc = small_product();
    desc.problem.a = desc.problem.c = Desc({size, size}, f32, Tag::ab),
    desc.problem.b = Desc({size, size}, f32, Tag::ba);
    desc.problem.attr.set_fpmath_mode(dnnl::fpmath_mode::tf32), desc.problem.alpha = 3, desc.problem.beta = -2;
    desc.interface = {DNNL_ARG_DST, DNNL_ARG_SRC, DNNL_ARG_WEIGHTS};
    if (gemm::get_hardware(test_engine()).architecture == std::string("sm_90a"))
        desc.strategy = {spinel_gemm_wgmma, 64, 64, 32, 4, 1, 1, 2, 2, 2, 1, 0};
    const gemm::kernel kernel = gemm::make_kernel(desc, test_engine());
    const auto filled_with = [&](float value) {
        return holding(desc.problem.c, std::vector<float>(size * size, value));
    };
    const memory a = filled_with(2), b = filled_with(5), c = filled_with(7),
                 workspace({{memory::dim(kernel.workspace_bytes())}, u8, Tag::a}, test_engine());
    std::vector<void *> pointers{c.get_data_handle(), a.get_data_handle(), b.get_data_handle()};

    const CudaContext context;
    for (int i = 0; const spinel_gemm_launch_t &launch : kernel.launches()) {
        alignas(128) char maps[2][128];
        kernel.get_tensor_maps(i++, pointers, maps);
        void *scratch = workspace.get_data_handle(),
             *parameters[]{&pointers[0], &pointers[1], &pointers[2], &scratch, maps[0], maps[1]};
        const struct {
            unsigned blocks[3], threads[3], shared_bytes;
            void *stream_and_attributes[3];
        } config{{launch.blocks, 1, 1}, {launch.threads, 1, 1}, launch.shared_bytes, {}};
        cuda("cuLaunchKernelEx", &config, launch.function, parameters, nullptr);
    }
    EXPECT_EQ(contents(c), std::vector<float>(size * size, 3 * size * 10 - 14));
    EXPECT_INVALID("the interface has 3", kernel.execute(dnnl::stream(test_engine()), {pointers[0]}));
}

} // namespace
} // namespace spinel::test::api
