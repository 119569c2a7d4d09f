// Interoperation with SYCL.

#include <oneapi/dnnl/dnnl_graph_sycl.h>
#include <oneapi/dnnl/dnnl_sycl.h>

#include "api/graph.hpp"
#include "core/primitive.hpp"
#include "runtimes/sycl/stream.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

sycl::Stream &sycl_stream_of(dnnl_stream_t stream) { return stream_on<sycl::Stream>("a SYCL engine", stream); }

const sycl::Site &site_of_memory(const_dnnl_memory_t memory) {
    require(deref(memory, "memory").engine != nullptr, "the memory is a host scalar, which has no engine");
    return sycl::site_of(*memory->engine);
}

dnnl_status_t submit(const char *function, dnnl_stream_t stream, const void *deps, void *return_event,
                     FunctionRef<EventPtr(std::span<const EventPtr>)> execute) {
    return guard(function, [&] {
        sycl_stream_of(stream);
        std::vector<EventPtr> dependencies;
        for (const sycl::Object &event : deps ? sycl::adapter().share_events(deps) : sycl::Objects())
            dependencies.push_back(std::make_shared<sycl::Event>(event));
        const EventPtr end = execute(dependencies);
        if (return_event) sycl::adapter().assign_event(return_event, static_cast<sycl::Event &>(*end).object);
    });
}

} // namespace

dnnl_status_t dnnl_sycl_interop_engine_create(dnnl_engine_t *engine, const void *device, const void *context) {
    return guard(__func__, [&] {
        not_null(engine, "engine"), not_null(device, "device"), not_null(context, "context");
        const sycl::Place place = sycl::adapter().place(device, context);
        hand_over_engine(engine, sycl::create_engine(place, place.is_cpu ? dnnl_cpu : dnnl_gpu));
    });
}

dnnl_status_t dnnl_sycl_interop_engine_get_context(dnnl_engine_t engine, void **context) {
    return guard(__func__,
                 [&] { deref(context, "context") = sycl::site_of(deref(engine, "engine")).place.context.get(); });
}

dnnl_status_t dnnl_sycl_interop_engine_get_device(dnnl_engine_t engine, void **device) {
    return guard(__func__,
                 [&] { deref(device, "device") = sycl::site_of(deref(engine, "engine")).place.device.get(); });
}

dnnl_status_t dnnl_sycl_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, void *queue) {
    return guard(__func__, [&] {
        not_null(stream, "stream"), not_null(queue, "queue");
        const sycl::Place &place = sycl::site_of(deref(engine, "engine")).place;
        *stream = new sycl::Stream(engine->shared_from_this(), sycl::adapter().share_queue(place, queue));
    });
}

dnnl_status_t dnnl_sycl_interop_stream_get_queue(dnnl_stream_t stream, void **queue) {
    return guard(__func__, [&] { deref(queue, "queue") = sycl_stream_of(stream).queue.object.get(); });
}

dnnl_status_t dnnl_sycl_interop_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                              dnnl_engine_t engine, dnnl_sycl_interop_memory_kind_t memory_kind,
                                              void *handle) {
    return dnnl_sycl_interop_memory_create_v2(memory, memory_desc, engine, memory_kind, 1, &handle);
}

dnnl_status_t dnnl_sycl_interop_memory_create_v2(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                 dnnl_engine_t engine, dnnl_sycl_interop_memory_kind_t memory_kind,
                                                 int nhandles, void **handles) {
    return guard(__func__, [&] {
        const sycl::Site &site = sycl::site_of(deref(engine, "engine"));
        const bool as_buffer =
            enumerator(memory_kind, "the memory kind", dnnl_sycl_interop_buffer) == dnnl_sycl_interop_buffer;
        hand_over(memory, "memory",
                  buffer_memory(
                      or_absent(memory_desc), *engine, nhandles, handles,
                      [&](void *handle) { return site.wrap(handle, as_buffer); },
                      [&](size_t bytes) { return site.allocate(bytes, as_buffer); }));
    });
}

dnnl_status_t dnnl_sycl_interop_memory_get_memory_kind(const_dnnl_memory_t memory,
                                                       dnnl_sycl_interop_memory_kind_t *memory_kind) {
    return guard(__func__, [&] {
        site_of_memory(memory);
        const bool is_buffer = sycl::value_of(memory->storage.get()).kind == sycl::Value::Kind::buffer;
        deref(memory_kind, "memory_kind") = is_buffer ? dnnl_sycl_interop_buffer : dnnl_sycl_interop_usm;
    });
}

dnnl_status_t dnnl_sycl_interop_memory_set_buffer(dnnl_memory_t memory, void *buffer) {
    return guard(__func__, [&] { memory->storage = site_of_memory(memory).wrap(not_null(buffer, "buffer"), true); });
}

dnnl_status_t dnnl_sycl_interop_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                                  const dnnl_exec_arg_t *args, const void *deps, void *return_event) {
    return submit(__func__, stream, deps, return_event, [&](std::span<const EventPtr> dependencies) {
        return deref(primitive, "primitive").execute(*stream, listed(nargs, args, "args"), dependencies);
    });
}

dnnl_status_t dnnl_graph_sycl_interop_allocator_create(dnnl_graph_allocator_t *allocator,
                                                       dnnl_graph_sycl_allocate_f allocate,
                                                       dnnl_graph_sycl_deallocate_f deallocate) {
    return guard(__func__, [&] {
        hand_over(allocator, "allocator",
                  user_allocator(
                      allocate, deallocate, sycl::is_sycl,
                      [=](Engine &engine, size_t bytes, size_t alignment) {
                          const sycl::Place &place = sycl::site_of(engine).place;
                          return allocate(bytes, alignment, place.device.get(), place.context.get());
                      },
                      [=](Engine &engine, void *address) {
                          const sycl::Place &place = sycl::site_of(engine).place;
                          deallocate(address, place.device.get(), place.context.get(), nullptr);
                      }));
    });
}

dnnl_status_t dnnl_graph_sycl_interop_make_engine_with_allocator(dnnl_engine_t *engine, const void *device,
                                                                 const void *context,
                                                                 const_dnnl_graph_allocator_t allocator) {
    return create_with_allocator(__func__, engine, allocator,
                                 [&] { return dnnl_sycl_interop_engine_create(engine, device, context); });
}

dnnl_status_t dnnl_graph_sycl_interop_compiled_partition_execute(const_dnnl_graph_compiled_partition_t compiled,
                                                                 dnnl_stream_t stream, size_t num_inputs,
                                                                 const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                                                 const_dnnl_graph_tensor_t *outputs, const void *deps,
                                                                 void *return_event) {
    return dnnl_graph_sycl_interop_compiled_partition_execute_v2(compiled, stream, num_inputs, inputs, num_outputs,
                                                                 outputs, nullptr, deps, return_event);
}

dnnl_status_t dnnl_graph_sycl_interop_compiled_partition_execute_v2(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_stream_t stream, size_t num_inputs,
    const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs,
    const_dnnl_graph_tensor_t scratchpad, const void *deps, void *return_event) {
    return submit(__func__, stream, deps, return_event, [&](std::span<const EventPtr> dependencies) {
        return execute_partition(compiled, *stream, num_inputs, inputs, num_outputs, outputs, scratchpad, dependencies);
    });
}
