// Memory, streams and their failures on any GPU engine.
#include <future>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

using Floats = std::vector<float>;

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

TEST(GpuRuntime, RunningOutOfMemoryIsSurvived) {
    EXPECT_FAILS(dnnl_out_of_memory, "could not allocate 4398046511104 bytes",
                 memory({{1 << 20, 1 << 20}, f32, Tag::ab}, test_engine()));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3))), (Floats{3, 6, 9, 12}));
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
    if (is_emulated() || dnnl::gemm::get_hardware(test_engine()).architecture == std::string("opencl")
        || test_runtime() == "level_zero")
        GTEST_SKIP() << "a stand-in has too little memory";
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

} // namespace
} // namespace spinel::test::api
