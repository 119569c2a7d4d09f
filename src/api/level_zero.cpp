// Interoperation with Level Zero.

#define SPINEL_ZE_HANDLES_ONLY
#include <oneapi/dnnl/dnnl_ze.h>

#include "api/arguments.hpp"
#include "core/primitive.hpp"
#include "runtimes/level_zero/stream.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

level_zero::Stream &own_stream(dnnl_stream_t stream) {
    return stream_on<level_zero::Stream>("a Level Zero engine", stream);
}
level_zero::Device &own_device(dnnl_engine_t engine) { return level_zero::device_of(deref(engine, "engine")); }

} // namespace

dnnl_status_t dnnl_ze_interop_engine_create(dnnl_engine_t *engine, ze_driver_handle_t driver, ze_device_handle_t device,
                                            ze_context_handle_t context) {
    return guard(__func__, [&] {
        not_null(engine, "engine"), not_null(driver, "driver"), not_null(device, "device"),
            not_null(context, "context");
        hand_over_engine(engine, level_zero::create_engine(driver, device, context));
    });
}

dnnl_status_t dnnl_ze_interop_engine_get_driver(dnnl_engine_t engine, ze_driver_handle_t *driver) {
    return guard(__func__,
                 [&] { deref(driver, "driver") = static_cast<ze_driver_handle_t>(own_device(engine).owner); });
}

dnnl_status_t dnnl_ze_interop_engine_get_device(dnnl_engine_t engine, ze_device_handle_t *device) {
    return guard(__func__, [&] { deref(device, "device") = static_cast<ze_device_handle_t>(own_device(engine).id); });
}

dnnl_status_t dnnl_ze_interop_engine_get_context(dnnl_engine_t engine, ze_context_handle_t *context) {
    return guard(__func__,
                 [&] { deref(context, "context") = static_cast<ze_context_handle_t>(own_device(engine).context); });
}

dnnl_status_t dnnl_ze_interop_engine_get_cache_blob_id(ze_driver_handle_t driver, ze_device_handle_t device,
                                                       size_t *size, uint8_t * /*cache_blob_id*/) {
    return guard(__func__, [&] { not_null(driver, "driver"), not_null(device, "device"), deref(size, "size") = 0; });
}

dnnl_status_t dnnl_ze_interop_engine_get_cache_blob(dnnl_engine_t engine, size_t *size, uint8_t * /*cache_blob*/) {
    return guard(__func__, [&] { own_device(engine), deref(size, "size") = 0; });
}

dnnl_status_t dnnl_ze_interop_engine_create_from_cache_blob(dnnl_engine_t *engine, ze_driver_handle_t driver,
                                                            ze_device_handle_t device, ze_context_handle_t context,
                                                            size_t size, const uint8_t * /*cache_blob*/) {
    const dnnl_status_t status = guard(__func__, [&] { check_engine_blob(size); });
    return status == dnnl_success ? dnnl_ze_interop_engine_create(engine, driver, device, context) : status;
}

dnnl_status_t dnnl_ze_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, ze_command_list_handle_t list,
                                            int profiling) {
    return guard(__func__, [&] {
        not_null(stream, "stream"), not_null(list, "list");
        *stream = new level_zero::Stream(deref(engine, "engine").shared_from_this(), list, profiling);
    });
}

dnnl_status_t dnnl_ze_interop_stream_get_list(dnnl_stream_t stream, ze_command_list_handle_t *list) {
    return guard(__func__,
                 [&] { deref(list, "list") = static_cast<ze_command_list_handle_t>(own_stream(stream).list); });
}

dnnl_status_t dnnl_ze_interop_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                            dnnl_engine_t engine, int nhandles, void **handles) {
    const dnnl_status_t status = guard(__func__, [&] { own_device(engine); });
    return status == dnnl_success ? dnnl_memory_create_v2(memory, memory_desc, engine, nhandles, handles) : status;
}

dnnl_status_t dnnl_ze_interop_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                                const dnnl_exec_arg_t *args, int ndeps, const ze_event_handle_t *deps,
                                                ze_event_handle_t *return_event) {
    return guard(__func__, [&] {
        level_zero::Stream &own = own_stream(stream);
        std::vector<EventPtr> dependencies;
        for (ze_event_handle_t event : listed(ndeps, deps, "deps"))
            if (event) dependencies.push_back(std::make_shared<level_zero::Event>(event));
        const EventPtr end = deref(primitive, "primitive").execute(own, listed(nargs, args, "args"), dependencies);
        if (return_event) *return_event = static_cast<ze_event_handle_t>(own.publish(end));
    });
}
