// The C++ form of spinel/hip.h.
#pragma once

#include "oneapi/dnnl/dnnl.hpp"
#include "spinel/hip.h"

namespace dnnl {
namespace hip_interop {

using events = std::vector<spinel_hip_event_t>;

inline engine make_engine(int device) {
    return engine(c_api::make("could not create a HIP engine", spinel_hip_engine_create, device));
}
inline int get_device(const engine &eng) {
    return c_api::fetch<int>("could not get an engine's HIP device", spinel_hip_engine_get_device, eng);
}

inline stream make_stream(const engine &eng, spinel_hip_stream_t hip_stream,
                          stream::flags flags = stream::flags::default_flags) {
    return stream(
        c_api::make("could not create a stream on a HIP stream", spinel_hip_stream_create, eng, hip_stream, flags));
}
inline spinel_hip_stream_t get_hip_stream(const stream &astream) {
    return c_api::fetch<spinel_hip_stream_t>("could not get a stream's HIP stream", spinel_hip_stream_get_hip_stream,
                                             astream);
}
inline int get_device(const stream &astream) {
    return c_api::fetch<int>("could not get a stream's HIP device", spinel_hip_stream_get_device, astream);
}
inline spinel_rocblas_handle_t get_rocblas_handle(const stream &astream) {
    return c_api::fetch<spinel_rocblas_handle_t>("could not get a stream's rocBLAS handle",
                                                 spinel_hip_stream_get_rocblas_handle, astream);
}
inline spinel_miopen_handle_t get_miopen_handle(const stream &astream) {
    return c_api::fetch<spinel_miopen_handle_t>("could not get a stream's MIOpen handle",
                                                spinel_hip_stream_get_miopen_handle, astream);
}

inline memory make_memory(const memory::desc &desc, const engine &eng, void *device_pointer = DNNL_MEMORY_ALLOCATE) {
    return memory(
        c_api::make("could not create memory on a HIP device", spinel_hip_memory_create, desc, eng, device_pointer));
}

// Each of the rest returns a new event that follows its command, for the caller to destroy.

inline spinel_hip_event_t execute(const primitive &aprimitive, const stream &astream,
                                  const std::unordered_map<int, memory> &args, const events &dependencies = {}) {
    const std::vector<dnnl_exec_arg_t> c_args = c_api::arguments(args);
    return c_api::fetch<spinel_hip_event_t>("could not execute a primitive", spinel_hip_primitive_execute, aprimitive,
                                            astream, c_args.size(), c_args, dependencies.size(), dependencies);
}
inline spinel_hip_event_t copy(const stream &astream, void *to, const void *from, size_t bytes,
                               const events &dependencies = {}) {
    return c_api::fetch<spinel_hip_event_t>("could not copy on a HIP stream", spinel_hip_stream_copy, astream, to, from,
                                            bytes, dependencies.size(), dependencies);
}
inline spinel_hip_event_t fill(const stream &astream, void *to, uint8_t value, size_t bytes,
                               const events &dependencies = {}) {
    return c_api::fetch<spinel_hip_event_t>("could not fill on a HIP stream", spinel_hip_stream_fill, astream, to,
                                            value, bytes, dependencies.size(), dependencies);
}
inline spinel_hip_event_t host_task(const stream &astream, void (*task)(void *), void *data,
                                    const events &dependencies = {}) {
    return c_api::fetch<spinel_hip_event_t>("could not add a host task to a HIP stream", spinel_hip_stream_host_task,
                                            astream, task, data, dependencies.size(), dependencies);
}

} // namespace hip_interop
} // namespace dnnl
