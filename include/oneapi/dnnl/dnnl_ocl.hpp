// The C++ form of dnnl_ocl.h.
#pragma once

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_ocl.h"

namespace dnnl {
namespace ocl_interop {

enum class memory_kind { usm = dnnl_ocl_interop_usm, buffer = dnnl_ocl_interop_buffer };

inline dnnl_ocl_interop_memory_kind_t convert_to_c(memory_kind akind) {
    return static_cast<dnnl_ocl_interop_memory_kind_t>(akind);
}

inline engine make_engine(cl_device_id device, cl_context context) {
    return engine(c_api::make("could not create an OpenCL engine", dnnl_ocl_interop_engine_create, device, context));
}
inline engine make_engine(cl_device_id device, cl_context context, const std::vector<uint8_t> &cache_blob) {
    return engine(c_api::make("could not create an OpenCL engine", dnnl_ocl_interop_engine_create_from_cache_blob,
                              device, context, cache_blob.size(), cache_blob));
}

inline cl_context get_context(const engine &aengine) {
    return c_api::fetch<cl_context>("could not get an engine's OpenCL context", dnnl_ocl_interop_engine_get_context,
                                    aengine);
}
inline cl_device_id get_device(const engine &aengine) {
    return c_api::fetch<cl_device_id>("could not get an engine's OpenCL device", dnnl_ocl_interop_get_device, aengine);
}

inline std::vector<uint8_t> get_engine_cache_blob_id(cl_device_id device) {
    return c_api::fetch_blob(dnnl_ocl_interop_engine_get_cache_blob_id, device);
}
inline std::vector<uint8_t> get_engine_cache_blob(const engine &aengine) {
    return c_api::fetch_blob(dnnl_ocl_interop_engine_get_cache_blob, aengine);
}

inline stream make_stream(const engine &aengine, cl_command_queue queue) {
    return stream(
        c_api::make("could not create a stream on an OpenCL queue", dnnl_ocl_interop_stream_create, aengine, queue));
}
inline cl_command_queue get_command_queue(const stream &astream) {
    return c_api::fetch<cl_command_queue>("could not get a stream's OpenCL queue",
                                          dnnl_ocl_interop_stream_get_command_queue, astream);
}

/// With no handles, the library allocates.
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, memory_kind kind,
                          std::vector<void *> handles = {}) {
    if (handles.empty()) handles.assign(memory_desc.get_num_handles(), DNNL_MEMORY_ALLOCATE);
    return memory(c_api::make("could not create memory on an OpenCL engine", dnnl_ocl_interop_memory_create_v2,
                              memory_desc, aengine, kind, handles.size(), handles.data()));
}
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, memory_kind kind, void *handle) {
    return make_memory(memory_desc, aengine, kind, std::vector<void *>(1, handle));
}
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, std::vector<cl_mem> mem_objects) {
    if (mem_objects.empty()) mem_objects.resize(memory_desc.get_num_handles());
    return make_memory(memory_desc, aengine, memory_kind::buffer,
                       std::vector<void *>(mem_objects.begin(), mem_objects.end()));
}
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, cl_mem mem_object) {
    return make_memory(memory_desc, aengine, memory_kind::buffer, mem_object);
}

inline memory_kind get_memory_kind(const memory &amemory) {
    return static_cast<memory_kind>(c_api::fetch<dnnl_ocl_interop_memory_kind_t>(
        "could not get a memory object's kind", dnnl_ocl_interop_memory_get_memory_kind, amemory));
}
inline cl_mem get_mem_object(const memory &amemory) {
    return c_api::fetch<cl_mem>("could not get a memory object's OpenCL buffer", dnnl_ocl_interop_memory_get_mem_object,
                                amemory);
}
inline void set_mem_object(memory &amemory, cl_mem mem_object) {
    c_api::call("could not set a memory object's OpenCL buffer", dnnl_ocl_interop_memory_set_mem_object, amemory,
                mem_object);
}

/// Returns an event that ends with the primitive, for the caller to release, or null if the stream is in order.
inline cl_event execute(const primitive &aprimitive, const stream &astream, const std::unordered_map<int, memory> &args,
                        const std::vector<cl_event> &deps = {}) {
    const std::vector<dnnl_exec_arg_t> c_args = c_api::arguments(args);
    return c_api::fetch<cl_event>("could not execute a primitive", dnnl_ocl_interop_primitive_execute, aprimitive,
                                  astream, c_args.size(), c_args, deps, deps.size());
}

} // namespace ocl_interop
} // namespace dnnl
