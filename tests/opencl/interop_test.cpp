// A program's own OpenCL contexts, queues, memory and events.
#include <chrono>
#include <oneapi/dnnl/dnnl_graph_ocl.hpp>
#include <thread>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

namespace ocl = dnnl::ocl_interop;
using Floats = std::vector<float>;

#define CL(function) reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #function))

/// An engine on a context of the test's own, and an out-of-order stream.
class Opencl : public testing::Test {
protected:
    ~Opencl() override { CL(clReleaseCommandQueue)(queue), CL(clReleaseContext)(context); }

    cl_mem buffer(Floats values) const {
        return CL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data(), nullptr);
    }

    /// The runtime drops its own references some time after the work ends.
    template <class Query, class Handle> static bool has_one_reference(Query query, Handle handle, cl_uint key) {
        cl_uint count = 0;
        for (int i = 0; i < 2000 && query(handle, key, sizeof count, &count, nullptr) == 0 && count > 1; ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return count == 1;
    }

    const Desc four{{4}, f32, Tag::a};
    cl_device_id device = ocl::get_device(test_engine());
    cl_context context = CL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = CL(clCreateCommandQueue)(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
    dnnl::engine engine = ocl::make_engine(device, context);
    dnnl::stream stream = ocl::make_stream(engine, queue);
};

TEST_F(Opencl, ObjectsAreTheProgramsOwn) {
    EXPECT_EQ(ocl::get_context(engine), context);
    EXPECT_EQ(ocl::get_device(engine), device);
    EXPECT_EQ(ocl::get_command_queue(stream), queue);
    cl_mem first = buffer({1, 2, 3, 4}), second = buffer({5, 6, 7, 8});
    {
        memory values = ocl::make_memory(four, engine, first);
        EXPECT_EQ(ocl::get_memory_kind(values), ocl::memory_kind::buffer);
        ocl::set_mem_object(values, second);
        EXPECT_EQ(ocl::get_mem_object(values), second);
        dnnl::eltwise_forward(scaling(3, engine)).execute(stream, {{DNNL_ARG_SRC, values}, {DNNL_ARG_DST, values}});
        stream.wait();
        EXPECT_EQ(contents(values), (Floats{15, 18, 21, 24}));
    }
    for (cl_mem own : {first, second}) {
        EXPECT_TRUE(has_one_reference(CL(clGetMemObjectInfo), own, CL_MEM_REFERENCE_COUNT));
        CL(clReleaseMemObject)(own);
    }
    EXPECT_TRUE(ocl::get_engine_cache_blob_id(device).empty());
    const dnnl::engine twin = ocl::make_engine(device, context, ocl::get_engine_cache_blob(engine));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3, engine)), twin), (Floats{3, 6, 9, 12}));
    const dnnl::engine listed = ocl::make_engine(device, ocl::get_context(test_engine()));
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(3)), listed), (Floats{3, 6, 9, 12}));
}

// The host's memory object is gone, and the primitives too, before any of the work starts.
TEST_F(Opencl, WorkWaitsForALateEventAndKeepsNoReference) {
    constexpr int length = 1 << 18;
    const memory staged({{length}, f32, Tag::a}, engine), total({{1}, f32, Tag::a}, engine);
    cl_event late = CL(clCreateUserEvent)(context, nullptr), copied = nullptr, summed = nullptr;
    {
        const memory host = holding(staged.get_desc(), Floats(length, 2), cpu_engine());
        copied =
            ocl::execute(dnnl::reorder(host, staged), stream, {{DNNL_ARG_FROM, host}, {DNNL_ARG_TO, staged}}, {late});
        const dnnl::reduction sum({engine, dnnl::algorithm::reduction_sum, staged.get_desc(), total.get_desc(), 0, 0});
        summed = ocl::execute(sum, stream, {{DNNL_ARG_SRC, staged}, {DNNL_ARG_DST, total}}, {copied});
    }
    cl_int status = CL_COMPLETE;
    CL(clGetEventInfo)(summed, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    EXPECT_GT(status, CL_RUNNING);
    CL(clSetUserEventStatus)(late, CL_COMPLETE);
    EXPECT_EQ(CL(clWaitForEvents)(1, &summed), CL_SUCCESS);
    EXPECT_EQ(contents(total), Floats{2 * length});
    stream.wait();
    for (cl_event event : {summed, copied, late}) {
        EXPECT_TRUE(has_one_reference(CL(clGetEventInfo), event, CL_EVENT_REFERENCE_COUNT));
        CL(clReleaseEvent)(event);
    }
}

TEST_F(Opencl, APartitionWaitsForALateEvent) {
    namespace graph = dnnl::graph;
    const graph::allocator refusing =
        graph::ocl_interop::make_allocator([](size_t, size_t, cl_device_id, cl_context) -> void * { return nullptr; },
                                           [](void *, cl_device_id, cl_context, cl_event) {});
    const auto port = [](size_t id) {
        return graph::logical_tensor(id, graph::logical_tensor::data_type::f32, Dims{2}, Dims{1});
    };
    EXPECT_FAILS(dnnl_out_of_memory, "allocator",
                 graph::tensor(port(1), graph::ocl_interop::make_engine_with_allocator(ocl::get_device(engine), context,
                                                                                       refusing)));

    const graph::compiled_partition square =
        graph::partition({1, graph::op::kind::Square, {port(1)}, {port(2)}}, engine.get_kind())
            .compile({port(1)}, {port(2)}, engine);
    const graph::tensor both(port(1), engine);
    dnnl_memory_t unified = nullptr; // refused where tensors are buffers
    const Desc two({2}, f32, Tag::a);
    const memory values =
        dnnl_ocl_interop_memory_create(&unified, two.get(), engine.get(), dnnl_ocl_interop_usm, both.get_data_handle())
                == dnnl_success
            ? memory(unified)
            : memory(two, engine, both.get_data_handle());
    auto *mapped = values.map_data<float>();
    mapped[0] = 2, mapped[1] = -3, values.unmap_data(mapped);
    cl_event late = CL(clCreateUserEvent)(context, nullptr),
             done = graph::ocl_interop::execute(square, stream, {both}, {both}, {late});
    cl_int status = CL_COMPLETE;
    CL(clGetEventInfo)(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    EXPECT_GT(status, CL_RUNNING);
    CL(clSetUserEventStatus)(late, CL_COMPLETE), stream.wait();
    EXPECT_EQ(contents(values), (Floats{4, 9}));
    CL(clReleaseEvent)(done), CL(clReleaseEvent)(late);

    const_dnnl_graph_tensor_t handle = both.get();
    dnnl_graph_ocl_interop_compiled_partition_execute(square.get(), stream.get(), 1, &handle, 1, &handle, nullptr, 0,
                                                      nullptr);
    stream.wait();
    EXPECT_EQ(contents(values), (Floats{16, 81}));
    dnnl_engine_t allocating = nullptr;
    dnnl_graph_ocl_interop_make_engine_with_allocator(&allocating, device, context, refusing.get());
    EXPECT_FAILS(dnnl_out_of_memory, "allocator", graph::tensor(port(1), dnnl::engine(allocating)));
}

TEST_F(Opencl, ReordersReachTheHostAndAreTimed) {
    dnnl::stream timed(engine, dnnl::stream::flags::in_order | dnnl::stream::flags::profiling);
    Floats frame(15, 9);
    memory host = holding({{2, 3}, f32, Tag::ab}, {1, 2, 3, 4, 5, 6}, cpu_engine()),
           there({{2, 3}, f32, Tag::ba}, engine),
           window(Desc({3, 5}, f32, Tag::ab).submemory_desc({2, 3}, {1, 1}), cpu_engine(), frame.data());
    EXPECT_EQ(ocl::execute(dnnl::reorder(host, there), timed, {{DNNL_ARG_FROM, host}, {DNNL_ARG_TO, there}}), nullptr);
    dnnl::reorder(there, window).execute(timed, there, window);
    timed.wait();
    EXPECT_EQ(frame, (Floats{9, 9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 4, 5, 6, 9}));
    const auto times = dnnl::get_profiling_data(timed, dnnl::profiling_data_kind::time);
    EXPECT_TRUE(times.size() == 2 && times[0] > 0 && times[1] > 0);
}

TEST_F(Opencl, MemoryKeepsItsKindWithANewHandle) {
    const memory owner = test_memory(four, DNNL_MEMORY_ALLOCATE), view = test_memory(four, DNNL_MEMORY_NONE);
    view.set_data_handle(owner.get_data_handle());
    ASSERT_EQ(ocl::get_memory_kind(view), ocl::get_memory_kind(owner));
    if (ocl::get_memory_kind(view) == ocl::memory_kind::usm) {
        EXPECT_INVALID("kind is usm", ocl::get_mem_object(view));
    }
    memory from = holding(four, {1, 2, 3, 4}), to = view;
    dnnl::stream own = test_stream();
    dnnl::reorder(from, to).execute(own, from, to), own.wait();
    EXPECT_EQ(contents(owner), (Floats{1, 2, 3, 4}));
}

TEST_F(Opencl, AGeneratedKernelOrBinaryRunsWithItsGeometry) {
    const dnnl::gemm::kernel loaded = dnnl::gemm::make_kernel(small_product(), engine);
    const spinel_gemm_launch_t launch = loaded.launches().at(0);
    const std::string binary = dnnl::gemm::make_binary(small_product(), engine).code();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    const size_t size = binary.size(), group = launch.threads, items = group * launch.blocks;
    cl_program program = CL(clCreateProgramWithBinary)(context, 1, &device, &size, &bytes, nullptr, nullptr);
    ASSERT_EQ(CL(clBuildProgram)(program, 1, &device, "", nullptr, nullptr), CL_SUCCESS);
    cl_kernel own = CL(clCreateKernel)(program, launch.name, nullptr);
    for (cl_kernel kernel : {own, static_cast<cl_kernel>(launch.function)}) {
        const memory input = holding(four, {1, 2, 3, 4}, engine), output(four, engine);
        void *buffers[]{input.get_data_handle(), input.get_data_handle(), output.get_data_handle(), nullptr};
        for (cl_uint i = 0; i < 4; ++i) CL(clSetKernelArg)(kernel, i, sizeof(void *), &buffers[i]);
        CL(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr), stream.wait();
        EXPECT_EQ(contents(output), (Floats{7, 10, 15, 22}));
    }
    CL(clReleaseKernel)(own), CL(clReleaseProgram)(program);
}

TEST_F(Opencl, ForeignAndShortObjectsAreRefused) {
    cl_mem two = buffer({1, 2});
    const memory cramped = ocl::make_memory(four, engine, two), elsewhere(four, test_engine());
    EXPECT_INVALID("another context", ocl::make_memory(four, test_engine(), two));
    CL(clReleaseMemObject)(two);
    const dnnl::eltwise_forward primitive(scaling(3, engine));
    EXPECT_INVALID("src holds 8 bytes", primitive.execute(stream, {{DNNL_ARG_SRC, cramped}, {DNNL_ARG_DST, cramped}}));
    EXPECT_INVALID("holds 8 bytes", cramped.map_data());
    EXPECT_INVALID("src lies on a GPU",
                   primitive.execute(stream, {{DNNL_ARG_SRC, elsewhere}, {DNNL_ARG_DST, cramped}}));
    EXPECT_INVALID("through a CPU engine", dnnl::reorder(elsewhere, cramped));
    EXPECT_INVALID("another device or context", ocl::make_stream(test_engine(), queue));
    EXPECT_INVALID("context is", ocl::make_engine(device, nullptr));
    EXPECT_INVALID("not written by Spinel", ocl::make_engine(device, context, {1, 2, 3}));
    EXPECT_INVALID("not an OpenCL engine", ocl::get_context(cpu_engine()));
    EXPECT_INVALID("not on an OpenCL engine", ocl::get_command_queue(dnnl::stream(cpu_engine())));
    EXPECT_INVALID("not on an OpenCL engine", ocl::get_memory_kind(memory(four, cpu_engine())));
    EXPECT_FAILS(dnnl_out_of_memory, "could not allocate", memory({{1 << 20, 1 << 20}, f32, Tag::ab}, engine));
}

} // namespace
} // namespace spinel::test::api
