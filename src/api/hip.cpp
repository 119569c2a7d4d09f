// Interoperation with HIP.

#include <spinel/hip.h>

#include "api/arguments.hpp"
#include "core/primitive.hpp"
#include "runtimes/hip/device.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

hip::Stream &hip_stream_of(dnnl_stream_t stream) { return stream_on<hip::Stream>("a HIP engine", stream); }

dnnl_status_t enqueue(const char *function, dnnl_stream_t stream, int ndependencies,
                      const spinel_hip_event_t *dependencies, spinel_hip_event_t *finished,
                      FunctionRef<void(hip::Stream &)> command) {
    return guard(function, [&] {
        hip::Stream &own = hip_stream_of(stream);
        own.between(listed(ndependencies, dependencies, "dependencies"), finished, [&] { command(own); });
    });
}

} // namespace

dnnl_status_t spinel_hip_engine_create(dnnl_engine_t *engine, int device) {
    return guard(__func__, [&] { hand_over_engine(engine, hip::Devices::create_engine(device)); });
}

dnnl_status_t spinel_hip_engine_get_device(dnnl_engine_t engine, int *device) {
    return guard(__func__, [&] { deref(device, "device") = hip::Devices::of(deref(engine, "engine")).ordinal; });
}

dnnl_status_t spinel_hip_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, spinel_hip_stream_t hip_stream,
                                       unsigned flags) {
    return guard(__func__, [&] {
        not_null(stream, "stream");
        *stream = hip::Devices::of(deref(engine, "engine"))
                      .create_stream(engine->shared_from_this(), flags, hip_stream)
                      .release();
    });
}

dnnl_status_t spinel_hip_stream_get_hip_stream(dnnl_stream_t stream, spinel_hip_stream_t *hip_stream) {
    return guard(__func__, [&] {
        deref(hip_stream, "hip_stream") = static_cast<spinel_hip_stream_t>(hip_stream_of(stream).handle);
    });
}

dnnl_status_t spinel_hip_stream_get_device(dnnl_stream_t stream, int *device) {
    return guard(__func__, [&] { deref(device, "device") = hip_stream_of(stream).device.ordinal; });
}

dnnl_status_t spinel_hip_stream_get_rocblas_handle(dnnl_stream_t stream, spinel_rocblas_handle_t *handle) {
    return guard(__func__, [&] {
        deref(handle, "handle") = static_cast<spinel_rocblas_handle_t>(hip_stream_of(stream).rocblas());
    });
}

dnnl_status_t spinel_hip_stream_get_miopen_handle(dnnl_stream_t stream, spinel_miopen_handle_t *handle) {
    return guard(__func__, [&] {
        deref(handle, "handle") = static_cast<spinel_miopen_handle_t>(hip_stream_of(stream).miopen());
    });
}

dnnl_status_t spinel_hip_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, dnnl_engine_t engine,
                                       void *device_pointer) {
    const dnnl_status_t status = guard(__func__, [&] { hip::Devices::of(deref(engine, "engine")); });
    return status == dnnl_success ? dnnl_memory_create(memory, md, engine, device_pointer) : status;
}

dnnl_status_t spinel_hip_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                           const dnnl_exec_arg_t *args, int ndependencies,
                                           const spinel_hip_event_t *dependencies, spinel_hip_event_t *finished) {
    return enqueue(__func__, stream, ndependencies, dependencies, finished,
                   [&](hip::Stream &own) { deref(primitive, "primitive").execute(own, listed(nargs, args, "args")); });
}

dnnl_status_t spinel_hip_stream_copy(dnnl_stream_t stream, void *to, const void *from, size_t bytes, int ndependencies,
                                     const spinel_hip_event_t *dependencies, spinel_hip_event_t *finished) {
    return enqueue(__func__, stream, ndependencies, dependencies, finished, [&](hip::Stream &own) {
        if (bytes) own.device.copy(not_null(to, "to"), not_null(from, "from"), bytes, own.handle);
    });
}

dnnl_status_t spinel_hip_stream_fill(dnnl_stream_t stream, void *to, uint8_t value, size_t bytes, int ndependencies,
                                     const spinel_hip_event_t *dependencies, spinel_hip_event_t *finished) {
    return enqueue(__func__, stream, ndependencies, dependencies, finished, [&](hip::Stream &own) {
        if (bytes) hip::Device::driver().fill(not_null(to, "to"), value, bytes, own.handle);
    });
}

dnnl_status_t spinel_hip_stream_host_task(dnnl_stream_t stream, void (*task)(void *), void *data, int ndependencies,
                                          const spinel_hip_event_t *dependencies, spinel_hip_event_t *finished) {
    return enqueue(__func__, stream, ndependencies, dependencies, finished, [&](hip::Stream &own) {
        hip::Device::driver().call_host(own.handle, not_null(task, "task"), data);
    });
}
