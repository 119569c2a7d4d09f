// A program's own Level Zero contexts, command lists, memory and events.
#include <oneapi/dnnl/dnnl_ze.hpp>
#include <spinel/gemm.hpp>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

namespace ze = dnnl::ze_interop;
using Floats = std::vector<float>;

#define ZE(function) reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libze_loader.so.1", RTLD_LAZY), #function))

int live_objects() { return call_in(setting("ZE_ENABLE_ALT_DRIVERS", "").c_str(), "spinel_test_live_objects"); }

/// An engine on a context and a list of the test's own. All that is made on them must be gone in the end.
class LevelZero : public testing::Test {
protected:
    LevelZero() {
        const ze_context_desc_t context_desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
        const ze_command_queue_desc_t list_desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, 1, 0, 0, {}, {}};
        ZE(zeContextCreate)(driver, &context_desc, &context);
        ZE(zeCommandListCreateImmediate)(context, device, &list_desc, &list);
        engine = ze::make_engine(driver, device, context), stream = ze::make_stream(engine, list);
    }
    ~LevelZero() override {
        stream = {}, engine = {};
        ZE(zeCommandListDestroy)(list), ZE(zeContextDestroy)(context);
        EXPECT_EQ(live_objects(), objects_);
    }

    const Desc four{{4}, f32, Tag::a};
    ze_driver_handle_t driver = ze::get_driver(test_engine());
    ze_device_handle_t device = ze::get_device(test_engine());
    ze_context_handle_t context = nullptr;
    ze_command_list_handle_t list = nullptr;
    dnnl::engine engine;
    dnnl::stream stream;

private:
    int objects_ = live_objects();
};

TEST_F(LevelZero, ObjectsAreTheProgramsOwn) {
    EXPECT_EQ(ze::get_context(engine), context);
    EXPECT_EQ(ze::get_list(stream), list);
    const memory owner = holding(four, {1, 2, 3, 4}, engine),
                 view = ze::make_memory(four, engine, owner.get_data_handle());
    dnnl::eltwise_forward(scaling(3, engine)).execute(stream, {{DNNL_ARG_SRC, view}, {DNNL_ARG_DST, view}});
    stream.wait();
    EXPECT_EQ(contents(owner), (Floats{3, 6, 9, 12}));
    EXPECT_TRUE(ze::get_engine_cache_blob_id(driver, device).empty());
    const dnnl::engine twin = ze::make_engine(driver, device, context, ze::get_engine_cache_blob(engine));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3, engine)), twin), (Floats{3, 6, 9, 12}));
}

// The inputs and the primitives are gone before any of the work starts.
TEST_F(LevelZero, WorkWaitsForALateEventAndKeepsWhatItNeeds) {
    constexpr int length = 1 << 18;
    const ze_event_pool_desc_t pool_desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                         1};
    const ze_event_desc_t event_desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, 0, 0};
    ze_event_pool_handle_t pool = nullptr;
    ze_event_handle_t late = nullptr, summed = nullptr;
    ZE(zeEventPoolCreate)(context, &pool_desc, 0, nullptr, &pool), ZE(zeEventCreate)(pool, &event_desc, &late);
    const memory total = ze::make_memory({{1}, f32, Tag::a}, engine);
    const dnnl::stream other(engine);
    {
        const memory staged({{length}, f32, Tag::a}, engine),
            host = holding(staged.get_desc(), Floats(length, 2), cpu_engine());
        ze_event_handle_t copied =
            ze::execute(dnnl::reorder(host, staged), stream, {{DNNL_ARG_FROM, host}, {DNNL_ARG_TO, staged}}, {late});
        const dnnl::reduction sum({engine, dnnl::algorithm::reduction_sum, staged.get_desc(), total.get_desc(), 0, 0});
        summed = ze::execute(sum, other, {{DNNL_ARG_SRC, staged}, {DNNL_ARG_DST, total}}, {copied});
    }
    EXPECT_EQ(ZE(zeEventQueryStatus)(summed), ZE_RESULT_NOT_READY);
    ZE(zeEventHostSignal)(late), ZE(zeEventHostSynchronize)(summed, UINT64_MAX);
    EXPECT_EQ(contents(total), Floats{2 * length});
    ZE(zeEventDestroy)(late), ZE(zeEventPoolDestroy)(pool);
}

TEST_F(LevelZero, OnlyTheEventsThatWereHandedOutAccumulate) {
    const dnnl::eltwise_forward primitive(scaling(1, engine));
    const memory values = holding(four, {1, 2, 3, 4}, engine);
    const Memories arguments{{DNNL_ARG_SRC, values}, {DNNL_ARG_DST, values}};
    std::vector<ze_event_handle_t> events(300);
    std::ranges::generate(events, [&] { return ze::execute(primitive, stream, arguments); });
    const int before = live_objects();
    for (int i = 0; i < 300; ++i) primitive.execute(stream, arguments), stream.wait();
    EXPECT_LE(live_objects(), before + 2);
    for (ze_event_handle_t event : events) EXPECT_EQ(ZE(zeEventQueryStatus)(event), ZE_RESULT_SUCCESS);
}

TEST_F(LevelZero, AGeneratedKernelRunsFromItsModule) {
    const dnnl::gemm::kernel kernel = dnnl::gemm::make_kernel(small_product(), engine);
    const spinel_gemm_launch_t launch = kernel.launches().at(0);
    const ze_kernel_desc_t desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, launch.name};
    ze_kernel_handle_t own = nullptr;
    ASSERT_EQ(ZE(zeKernelCreate)(static_cast<ze_module_handle_t>(kernel.get_module(0)), &desc, &own),
              ZE_RESULT_SUCCESS);
    ZE(zeKernelSetGroupSize)(own, launch.threads, 1, 1);
    for (ze_kernel_handle_t function : {own, static_cast<ze_kernel_handle_t>(launch.function)}) {
        const memory input = holding(four, {1, 2, 3, 4}, engine), output(four, engine);
        void *pointers[]{input.get_data_handle(), input.get_data_handle(), output.get_data_handle(), nullptr};
        for (uint32_t i = 0; i < 4; ++i) ZE(zeKernelSetArgumentValue)(function, i, sizeof(void *), &pointers[i]);
        const ze_group_count_t groups{launch.blocks, 1, 1};
        ZE(zeCommandListAppendLaunchKernel)(list, function, &groups, nullptr, 0, nullptr), stream.wait();
        EXPECT_EQ(contents(output), (Floats{7, 10, 15, 22}));
    }
    ZE(zeKernelDestroy)(own);
}

TEST_F(LevelZero, ForeignObjectsAreRefused) {
    EXPECT_INVALID("context is null", ze::make_engine(driver, device, nullptr));
    EXPECT_INVALID("list is null", ze::make_stream(engine, nullptr));
    EXPECT_INVALID("not written by Spinel", ze::make_engine(driver, device, context, {1}));
    EXPECT_INVALID("not a Level Zero engine", ze::make_memory(four, cpu_engine()));
    EXPECT_INVALID("not a Level Zero engine", ze::make_stream(cpu_engine(), list));
    EXPECT_INVALID("not on a Level Zero engine", ze::get_list(dnnl::stream(cpu_engine())));
    EXPECT_INVALID("another engine", applied(dnnl::eltwise_forward(scaling(3)), engine));
}

} // namespace
} // namespace spinel::test::api
