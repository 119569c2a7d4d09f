// A program's own HIP streams, memory and events, and the libraries that a stream owns handles of.
#include <atomic>
#include <spinel/cuda.hpp>
#include <spinel/hip.hpp>

#include "convolution/run.h"
#include "gpu/support.h"
#include "matmul/run.h"

namespace spinel::test::api {
namespace {

namespace hip = dnnl::hip_interop;
using Floats = std::vector<float>;

template <class... Arguments> int rocm(const char *function, Arguments... arguments) {
    const char *library = function[0] == 'r'   ? "librocblas.so.4"
                          : function[0] == 'm' ? "libMIOpen.so.1"
                                               : "libamdhip64.so.6";
    return call_in(library, function, arguments...);
}

TEST(Hip, CommandsFollowALateEventAndNothingLeaks) {
    const dnnl::eltwise_forward primitive(scaling(3));
    applied(primitive);
    const int objects = rocm("spinel_test_live_objects");
    spinel_hip_stream_t native = nullptr;
    ASSERT_EQ(rocm("hipStreamCreateWithFlags", &native, 1U), 0);
    {
        const dnnl::stream consumer = hip::make_stream(test_engine(), native), producer(test_engine());
        EXPECT_EQ(hip::get_hip_stream(consumer), native);
        EXPECT_EQ(hip::get_device(consumer), hip::get_device(test_engine()));
        const Desc four({4}, f32, Tag::a);
        const memory source = holding(four, {1, 2, 3, 4}), result = hip::make_memory(four, test_engine());
        const memory view = hip::make_memory(four, test_engine(), source.get_data_handle());

        std::atomic open = is_emulated(); // emulated work is synchronous
        hip::events events{
            hip::host_task(producer, [](void *flag) { static_cast<std::atomic<bool> *>(flag)->wait(false); }, &open)};
        events.push_back(hip::fill(producer, source.get_data_handle(), 0, 2 * sizeof(float)));
        events.push_back(
            hip::execute(primitive, consumer, {{DNNL_ARG_SRC, view}, {DNNL_ARG_DST, view}}, {events.back()}));
        events.push_back(hip::copy(producer, result.get_data_handle(), view.get_data_handle(), 16, {events.back()}));
        EXPECT_EQ(rocm("hipEventQuery", events[2]) == 0, is_emulated());
        open = true, open.notify_all();
        EXPECT_EQ(rocm("hipEventSynchronize", events.back()), 0);
        EXPECT_EQ(contents(result), (Floats{0, 0, 9, 12}));
        for (spinel_hip_event_t event : events) rocm("hipEventDestroy", event);
    }
    rocm("hipStreamDestroy", native);
    EXPECT_EQ(rocm("spinel_test_live_objects"), objects);
}

TEST(Hip, TheProgramsDeviceAndErrorAreLeftAlone) {
    const int last = static_cast<int>(dnnl::engine::get_count(dnnl::engine::kind::gpu)) - 1;
    const dnnl::engine other = hip::make_engine(last);
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3, other)), other), (Floats{3, 6, 9, 12}));
    EXPECT_FAILS(dnnl_out_of_memory, "could not allocate", memory({{1 << 20, 1 << 20}, f32, Tag::ab}, other));
    int current = -1;
    EXPECT_EQ(rocm("hipGetDevice", &current), 0);
    EXPECT_EQ(current, 0);
    EXPECT_EQ(rocm("hipGetLastError"), 0);
    const dnnl::stream stream(test_engine());
    if (last > 0) {
        EXPECT_INVALID("another device", hip::make_stream(other, hip::get_hip_stream(stream)));
    }
}

TEST(Hip, ForeignObjectsAreRefused) {
    const dnnl::stream stream(test_engine());
    EXPECT_INVALID("the number of HIP devices", hip::make_engine(99));
    EXPECT_INVALID("not a HIP engine", hip::get_device(cpu_engine()));
    EXPECT_INVALID("not a HIP engine", hip::make_stream(dnnl::cuda_interop::make_engine(0), nullptr));
    EXPECT_INVALID("not on a HIP engine", hip::fill(dnnl::stream(cpu_engine()), nullptr, 0, 0));
    EXPECT_INVALID("not on a CUDA engine", dnnl::cuda_interop::get_cuda_stream(stream));
    EXPECT_INVALID("task is null", hip::host_task(stream, nullptr, nullptr));
    EXPECT_INVALID("a dependency is null", hip::fill(stream, nullptr, 0, 0, {nullptr}));
}

TEST(Hip, EachStreamOwnsHandlesThatAreBoundToIt) {
    const dnnl::stream first(test_engine()), second(test_engine());
    for (const dnnl::stream &stream : {first, second, first}) {
        spinel_hip_stream_t of_rocblas = nullptr, of_miopen = nullptr;
        rocm("rocblas_get_stream", hip::get_rocblas_handle(stream), &of_rocblas);
        rocm("miopenGetStream", hip::get_miopen_handle(stream), &of_miopen);
        EXPECT_TRUE(of_rocblas == hip::get_hip_stream(stream) && of_miopen == of_rocblas);
    }
}

/// Gives the libraries products of any size.
class HipLibraries : public testing::Test {
protected:
    HipLibraries() { setenv("SPINEL_VENDOR_LIBRARIES", "2", 1); }
    ~HipLibraries() override { setenv("SPINEL_VENDOR_LIBRARIES", before_.c_str(), 1); }

private:
    std::string before_ = setting("SPINEL_VENDOR_LIBRARIES", "1");
};

TEST_F(HipLibraries, RocblasTakesPlainProducts) {
    for_each_case(200, [](Random &random) {
        const Type type = random.pick({f32, f64, bf16, f16});
        const int64_t batch = random.pick({1, 3}), m = random.extent(2, 40), n = random.extent(2, 40),
                      k = random.extent(2, 40);
        const MatmulProblem p{{{batch, m, k}, type, random.pick({Tag::abc, Tag::acb, Tag::bac})},
                              {{random.pick({batch, int64_t{1}}), k, n}, type, random.pick({Tag::abc, Tag::acb})},
                              {{batch, m, n}, type == f64 ? f64 : random.pick({type, f32}), Tag::abc}};
        EXPECT_TRUE(passes(p, random));
        if (p.weights.get_dims()[0] == batch) {
            EXPECT_TRUE(is_run_by("rocblas", dnnl::matmul::primitive_desc(test_engine(), p.src, p.weights, p.dst)));
        }
    });
}

dnnl::convolution_forward::primitive_desc small_convolution() {
    return {test_engine(),
            dnnl::prop_kind::forward_inference,
            dnnl::algorithm::convolution_direct,
            {{2, 8, 7, 9}, f16, Tag::nhwc},
            {{16, 8, 3, 3}, f16, Tag::any},
            {{2, 16, 4, 7}, f16, Tag::nhwc},
            {2, 1},
            {1, 0},
            {1, 0}};
}

TEST_F(HipLibraries, MiopenTakesPlainConvolutions) {
    EXPECT_TRUE(is_run_by("miopen", small_convolution()));
    for_each_case(100, [](Random &random) {
        const Type type = random.pick({f32, bf16, f16});
        const auto slide = [&] {
            const int64_t padding = random.integer(0, 2);
            return Slide{random.integer(7, 12),
                         random.pick({2, 3}),
                         random.pick({1, 2}),
                         random.pick({0, 0, 1}),
                         padding,
                         padding};
        };
        Convolution p{
            Kind::convolution,
            Pass::forward_inference,
            {random.integer(1, 3), 1, 8 * random.integer(1, 2), 8 * random.integer(1, 3), {slide(), slide()}}};
        p.lay_out(random, {type, type, type}, Format::any);
        p.bias = {};
        EXPECT_TRUE(passes(p, random));
    });
}

// CTest runs this where the libraries give wrong results.
TEST_F(HipLibraries, DISABLED_AFaultyOneStepsAside) {
    Random random(1);
    const MatmulProblem p = plain_matmul({24, 20, 16}, {f32, f32, f32});
    const std::string warnings = printed_by([&] {
        EXPECT_TRUE(passes(p, random));
        EXPECT_FALSE(is_run_by("miopen", small_convolution()));
    });
    EXPECT_NE(warnings.find("warning: rocblas ("), std::string::npos) << warnings;
    EXPECT_NE(warnings.find("warning: miopen ("), std::string::npos) << warnings;
}

} // namespace
} // namespace spinel::test::api
