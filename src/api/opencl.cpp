// Interoperation with OpenCL.

#include "runtimes/opencl/stream.hpp"
// After the version of OpenCL is chosen.
#include <oneapi/dnnl/dnnl_graph_ocl.h>
#include <oneapi/dnnl/dnnl_ocl.h>

#include "api/graph.hpp"
#include "core/primitive.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

opencl::Stream &opencl_stream_of(dnnl_stream_t stream) { return stream_on<opencl::Stream>("an OpenCL engine", stream); }

bool is_unified(const_dnnl_memory_t memory) {
    const auto *own = dynamic_cast<const opencl::DeviceStorage *>(deref(memory, "memory").storage.get());
    require(own, "the memory is not on an OpenCL engine");
    return own->unified;
}

void require_buffer(const_dnnl_memory_t memory) {
    require(!is_unified(memory), "the memory's kind is usm; expected buffer");
}

dnnl_status_t submit(const char *function, dnnl_stream_t stream, const cl_event *deps, int ndeps,
                     cl_event *return_event, FunctionRef<EventPtr(std::span<const EventPtr>)> execute) {
    return guard(function, [&] {
        const opencl::Stream &own = opencl_stream_of(stream);
        std::vector<EventPtr> dependencies;
        for (cl_event event : listed(ndeps, deps, "deps"))
            if (event) // an in-order stream returns null events
                dependencies.push_back(std::make_shared<opencl::Event>(event));
        const EventPtr end = execute(dependencies);
        if (return_event) *return_event = own.in_order ? nullptr : static_cast<opencl::Event &>(*end).share();
    });
}

} // namespace

dnnl_status_t dnnl_ocl_interop_engine_create(dnnl_engine_t *engine, cl_device_id device, cl_context context) {
    return guard(__func__, [&] {
        not_null(engine, "engine"), not_null(device, "device"), not_null(context, "context");
        hand_over_engine(engine, opencl::create_engine(device, context));
    });
}

dnnl_status_t dnnl_ocl_interop_engine_get_context(dnnl_engine_t engine, cl_context *context) {
    return guard(__func__,
                 [&] { deref(context, "context") = opencl::device_of(deref(engine, "engine")).context.get(); });
}

dnnl_status_t dnnl_ocl_interop_get_device(dnnl_engine_t engine, cl_device_id *device) {
    return guard(__func__, [&] { deref(device, "device") = opencl::device_of(deref(engine, "engine")).id; });
}

dnnl_status_t dnnl_ocl_interop_engine_get_cache_blob_id(cl_device_id device, size_t *size,
                                                        uint8_t * /*cache_blob_id*/) {
    return guard(__func__, [&] { not_null(device, "device"), deref(size, "size") = 0; });
}

dnnl_status_t dnnl_ocl_interop_engine_get_cache_blob(dnnl_engine_t engine, size_t *size, uint8_t * /*cache_blob*/) {
    return guard(__func__, [&] { opencl::device_of(deref(engine, "engine")), deref(size, "size") = 0; });
}

dnnl_status_t dnnl_ocl_interop_engine_create_from_cache_blob(dnnl_engine_t *engine, cl_device_id device,
                                                             cl_context context, size_t size,
                                                             const uint8_t * /*cache_blob*/) {
    const dnnl_status_t status = guard(__func__, [&] { check_engine_blob(size); });
    return status == dnnl_success ? dnnl_ocl_interop_engine_create(engine, device, context) : status;
}

dnnl_status_t dnnl_ocl_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, cl_command_queue queue) {
    return guard(__func__, [&] {
        not_null(stream, "stream"), not_null(queue, "queue");
        *stream = new opencl::Stream(deref(engine, "engine").shared_from_this(), queue);
    });
}

dnnl_status_t dnnl_ocl_interop_stream_get_command_queue(dnnl_stream_t stream, cl_command_queue *queue) {
    return guard(__func__, [&] { deref(queue, "queue") = opencl_stream_of(stream).queue.get(); });
}

dnnl_status_t dnnl_ocl_interop_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                             dnnl_engine_t engine, dnnl_ocl_interop_memory_kind_t memory_kind,
                                             void *handle) {
    return dnnl_ocl_interop_memory_create_v2(memory, memory_desc, engine, memory_kind, 1, &handle);
}

dnnl_status_t dnnl_ocl_interop_memory_create_v2(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                dnnl_engine_t engine, dnnl_ocl_interop_memory_kind_t memory_kind,
                                                int nhandles, void **handles) {
    return guard(__func__, [&] {
        const opencl::Device &device = opencl::device_of(deref(engine, "engine"));
        const bool unified =
            enumerator(memory_kind, "the memory kind", dnnl_ocl_interop_buffer) == dnnl_ocl_interop_usm;
        hand_over(memory, "memory",
                  buffer_memory(
                      or_absent(memory_desc), *engine, nhandles, handles,
                      [&](void *handle) { return opencl::DeviceStorage::wrap(device, handle, unified); },
                      [&](size_t bytes) { return opencl::DeviceStorage::allocate(device, bytes, unified); }));
    });
}

dnnl_status_t dnnl_ocl_interop_memory_get_memory_kind(const_dnnl_memory_t memory,
                                                      dnnl_ocl_interop_memory_kind_t *memory_kind) {
    return guard(__func__, [&] {
        deref(memory_kind, "memory_kind") = is_unified(memory) ? dnnl_ocl_interop_usm : dnnl_ocl_interop_buffer;
    });
}

dnnl_status_t dnnl_ocl_interop_memory_get_mem_object(const_dnnl_memory_t memory, cl_mem *mem_object) {
    return guard(__func__, [&] {
        require_buffer(memory);
        deref(mem_object, "mem_object") = static_cast<cl_mem>(memory->storage->handle());
    });
}

dnnl_status_t dnnl_ocl_interop_memory_set_mem_object(dnnl_memory_t memory, cl_mem mem_object) {
    const dnnl_status_t status = guard(__func__, [&] { require_buffer(memory); });
    return status == dnnl_success ? dnnl_memory_set_data_handle(memory, mem_object) : status;
}

dnnl_status_t dnnl_ocl_interop_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                                 const dnnl_exec_arg_t *args, const cl_event *deps, int ndeps,
                                                 cl_event *return_event) {
    return submit(__func__, stream, deps, ndeps, return_event, [&](std::span<const EventPtr> dependencies) {
        return deref(primitive, "primitive").execute(*stream, listed(nargs, args, "args"), dependencies);
    });
}

dnnl_status_t dnnl_graph_ocl_interop_allocator_create(dnnl_graph_allocator_t *allocator,
                                                      dnnl_graph_ocl_allocate_f allocate,
                                                      dnnl_graph_ocl_deallocate_f deallocate) {
    return guard(__func__, [&] {
        hand_over(allocator, "allocator",
                  user_allocator(
                      allocate, deallocate, opencl::is_opencl,
                      [=](Engine &engine, size_t bytes, size_t alignment) {
                          return allocate(bytes, alignment, opencl::device_of(engine).id,
                                          opencl::device_of(engine).context.get());
                      },
                      [=](Engine &engine, void *address) {
                          deallocate(address, opencl::device_of(engine).id, opencl::device_of(engine).context.get(),
                                     nullptr);
                      }));
    });
}

dnnl_status_t dnnl_graph_ocl_interop_make_engine_with_allocator(dnnl_engine_t *engine, cl_device_id device,
                                                                cl_context context,
                                                                const_dnnl_graph_allocator_t allocator) {
    return create_with_allocator(__func__, engine, allocator,
                                 [&] { return dnnl_ocl_interop_engine_create(engine, device, context); });
}

dnnl_status_t dnnl_graph_ocl_interop_make_engine_from_cache_blob_with_allocator(dnnl_engine_t *engine,
                                                                                cl_device_id device, cl_context context,
                                                                                const_dnnl_graph_allocator_t allocator,
                                                                                size_t size,
                                                                                const uint8_t *cache_blob) {
    return create_with_allocator(__func__, engine, allocator, [&] {
        return dnnl_ocl_interop_engine_create_from_cache_blob(engine, device, context, size, cache_blob);
    });
}

dnnl_status_t dnnl_graph_ocl_interop_compiled_partition_execute(const_dnnl_graph_compiled_partition_t compiled,
                                                                dnnl_stream_t stream, size_t num_inputs,
                                                                const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                                                const_dnnl_graph_tensor_t *outputs,
                                                                const cl_event *deps, int ndeps,
                                                                cl_event *return_event) {
    return dnnl_graph_ocl_interop_compiled_partition_execute_v2(compiled, stream, num_inputs, inputs, num_outputs,
                                                                outputs, nullptr, deps, ndeps, return_event);
}

dnnl_status_t dnnl_graph_ocl_interop_compiled_partition_execute_v2(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_stream_t stream, size_t num_inputs,
    const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs,
    const_dnnl_graph_tensor_t scratchpad, const cl_event *deps, int ndeps, cl_event *return_event) {
    return submit(__func__, stream, deps, ndeps, return_event, [&](std::span<const EventPtr> dependencies) {
        return execute_partition(compiled, *stream, num_inputs, inputs, num_outputs, outputs, scratchpad, dependencies);
    });
}
