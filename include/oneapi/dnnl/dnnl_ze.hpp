// The C++ form of dnnl_ze.h.
#pragma once

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_ze.h"

namespace dnnl {
namespace ze_interop {

inline engine make_engine(ze_driver_handle_t adriver, ze_device_handle_t adevice, ze_context_handle_t acontext) {
    return engine(
        c_api::make("could not create a Level Zero engine", dnnl_ze_interop_engine_create, adriver, adevice, acontext));
}
inline engine make_engine(ze_driver_handle_t driver, ze_device_handle_t device, ze_context_handle_t context,
                          const std::vector<uint8_t> &cache_blob) {
    return engine(c_api::make("could not create a Level Zero engine", dnnl_ze_interop_engine_create_from_cache_blob,
                              driver, device, context, cache_blob.size(), cache_blob));
}

inline ze_driver_handle_t get_driver(const engine &aengine) {
    return c_api::fetch<ze_driver_handle_t>("could not get an engine's Level Zero driver",
                                            dnnl_ze_interop_engine_get_driver, aengine);
}
inline ze_device_handle_t get_device(const engine &aengine) {
    return c_api::fetch<ze_device_handle_t>("could not get an engine's Level Zero device",
                                            dnnl_ze_interop_engine_get_device, aengine);
}
inline ze_context_handle_t get_context(const engine &aengine) {
    return c_api::fetch<ze_context_handle_t>("could not get an engine's Level Zero context",
                                             dnnl_ze_interop_engine_get_context, aengine);
}

inline std::vector<uint8_t> get_engine_cache_blob_id(ze_driver_handle_t driver, ze_device_handle_t device) {
    return c_api::fetch_blob(dnnl_ze_interop_engine_get_cache_blob_id, driver, device);
}
inline std::vector<uint8_t> get_engine_cache_blob(const engine &aengine) {
    return c_api::fetch_blob(dnnl_ze_interop_engine_get_cache_blob, aengine);
}

inline stream make_stream(const engine &aengine, ze_command_list_handle_t alist, bool aprofiling = false) {
    return stream(c_api::make("could not create a stream on a Level Zero command list", dnnl_ze_interop_stream_create,
                              aengine, alist, aprofiling));
}
inline ze_command_list_handle_t get_list(const stream &astream) {
    return c_api::fetch<ze_command_list_handle_t>("could not get a stream's Level Zero command list",
                                                  dnnl_ze_interop_stream_get_list, astream);
}

/// With no handles, the library allocates.
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, std::vector<void *> handles = {}) {
    if (handles.empty()) handles.assign(memory_desc.get_num_handles(), DNNL_MEMORY_ALLOCATE);
    return memory(c_api::make("could not create memory on a Level Zero engine", dnnl_ze_interop_memory_create,
                              memory_desc, aengine, handles.size(), handles.data()));
}
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, void *handle) {
    return make_memory(memory_desc, aengine, std::vector<void *>(1, handle));
}

/// Returns an event that ends with the primitive, and lasts as long as the stream.
inline ze_event_handle_t execute(const primitive &aprimitive, const stream &astream,
                                 const std::unordered_map<int, memory> &args,
                                 const std::vector<ze_event_handle_t> &deps = {}) {
    const std::vector<dnnl_exec_arg_t> c_args = c_api::arguments(args);
    return c_api::fetch<ze_event_handle_t>("could not execute a primitive", dnnl_ze_interop_primitive_execute,
                                           aprimitive, astream, c_args.size(), c_args, deps.size(), deps);
}

} // namespace ze_interop
} // namespace dnnl
