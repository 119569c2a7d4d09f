// The C++ form of spinel/cuda.h.
#pragma once

#include "oneapi/dnnl/dnnl.hpp"
#include "spinel/cuda.h"

namespace dnnl {
namespace cuda_interop {

inline engine make_engine(int device) {
    return engine(c_api::make("could not create a CUDA engine", spinel_cuda_engine_create, device));
}

inline int get_device(const engine &eng) {
    return c_api::fetch<int>("could not get an engine's CUDA device", spinel_cuda_engine_get_device, eng);
}

inline stream make_stream(const engine &eng, spinel_cuda_stream_t cuda_stream,
                          stream::flags flags = stream::flags::default_flags) {
    return stream(
        c_api::make("could not create a stream on a CUDA stream", spinel_cuda_stream_create, eng, cuda_stream, flags));
}

inline spinel_cuda_stream_t get_cuda_stream(const stream &astream) {
    return c_api::fetch<spinel_cuda_stream_t>("could not get a stream's CUDA stream",
                                              spinel_cuda_stream_get_cuda_stream, astream);
}

inline memory make_memory(const memory::desc &desc, const engine &eng, void *device_pointer = DNNL_MEMORY_ALLOCATE) {
    return memory(
        c_api::make("could not create memory on a CUDA device", spinel_cuda_memory_create, desc, eng, device_pointer));
}

/// Returns a new event that follows the primitive, for the caller to destroy.
inline spinel_cuda_event_t execute(const primitive &aprimitive, const stream &astream,
                                   const std::unordered_map<int, memory> &args,
                                   const std::vector<spinel_cuda_event_t> &dependencies = {}) {
    const std::vector<dnnl_exec_arg_t> c_args = c_api::arguments(args);
    return c_api::fetch<spinel_cuda_event_t>("could not execute a primitive", spinel_cuda_primitive_execute, aprimitive,
                                             astream, c_args.size(), c_args, dependencies.size(), dependencies);
}

} // namespace cuda_interop
} // namespace dnnl
