// The C++ form of dnnl_sycl.h.
#pragma once

#include <sycl/sycl.hpp>

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_sycl.h"

namespace dnnl {
namespace sycl_interop {

enum class memory_kind { usm = dnnl_sycl_interop_usm, buffer = dnnl_sycl_interop_buffer };

inline dnnl_sycl_interop_memory_kind_t convert_to_c(memory_kind akind) {
    return static_cast<dnnl_sycl_interop_memory_kind_t>(akind);
}

inline engine make_engine(const sycl::device &adevice, const sycl::context &acontext) {
    return engine(c_api::make("could not create a SYCL engine", dnnl_sycl_interop_engine_create, &adevice, &acontext));
}
inline sycl::context get_context(const engine &aengine) {
    return *static_cast<sycl::context *>(
        c_api::fetch<void *>("could not get an engine's SYCL context", dnnl_sycl_interop_engine_get_context, aengine));
}
inline sycl::device get_device(const engine &aengine) {
    return *static_cast<sycl::device *>(
        c_api::fetch<void *>("could not get an engine's SYCL device", dnnl_sycl_interop_engine_get_device, aengine));
}

inline stream make_stream(const engine &aengine, sycl::queue &aqueue) {
    return stream(
        c_api::make("could not create a stream on a SYCL queue", dnnl_sycl_interop_stream_create, aengine, &aqueue));
}
inline sycl::queue get_queue(const stream &astream) {
    return *static_cast<sycl::queue *>(
        c_api::fetch<void *>("could not get a stream's SYCL queue", dnnl_sycl_interop_stream_get_queue, astream));
}

inline memory_kind get_memory_kind(const memory &amemory) {
    return static_cast<memory_kind>(c_api::fetch<dnnl_sycl_interop_memory_kind_t>(
        "could not get a memory object's kind", dnnl_sycl_interop_memory_get_memory_kind, amemory));
}

/// Memory with no data gives a new buffer of one element, because SYCL has no empty ones.
template <typename T, int ndims = 1> sycl::buffer<T, ndims> get_buffer(const memory &amemory) {
    static_assert(ndims == 1, "a memory object's buffer has one dimension");
    const bool is_buffer = get_memory_kind(amemory) == memory_kind::buffer;
    const auto *bytes = static_cast<sycl::buffer<uint8_t, 1> *>(amemory.get_data_handle());
    if (!bytes) return sycl::buffer<T, 1>(sycl::range<1>(1));
    if (!is_buffer) DNNL_THROW_ERROR(dnnl_invalid_arguments, "the memory's kind is usm; expected buffer");
    return bytes->reinterpret<T, 1>(sycl::range<1>(bytes->byte_size() / sizeof(T)));
}
template <typename T, int ndims> void set_buffer(memory &amemory, sycl::buffer<T, ndims> &abuffer) {
    auto bytes = abuffer.template reinterpret<uint8_t, 1>(sycl::range<1>(abuffer.byte_size()));
    c_api::call("could not set a memory object's SYCL buffer", dnnl_sycl_interop_memory_set_buffer, amemory, &bytes);
}

/// With no handles, the library allocates.
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, memory_kind kind,
                          std::vector<void *> handles = {}) {
    if (handles.empty()) handles.assign(memory_desc.get_num_handles(), DNNL_MEMORY_ALLOCATE);
    return memory(c_api::make("could not create memory on a SYCL engine", dnnl_sycl_interop_memory_create_v2,
                              memory_desc, aengine, kind, handles.size(), handles.data()));
}
inline memory make_memory(const memory::desc &memory_desc, const engine &aengine, memory_kind kind, void *handle) {
    return make_memory(memory_desc, aengine, kind, std::vector<void *>(1, handle));
}
template <typename T, int ndims = 1>
memory make_memory(const memory::desc &memory_desc, const engine &aengine, sycl::buffer<T, ndims> &abuffer) {
    memory result = make_memory(memory_desc, aengine, memory_kind::buffer, DNNL_MEMORY_NONE);
    set_buffer(result, abuffer);
    return result;
}

/// Returns an event that ends with the primitive.
inline sycl::event execute(const primitive &aprimitive, const stream &astream,
                           const std::unordered_map<int, memory> &args, const std::vector<sycl::event> &deps = {}) {
    const std::vector<dnnl_exec_arg_t> c_args = c_api::arguments(args);
    sycl::event finished;
    c_api::call("could not execute a primitive", dnnl_sycl_interop_primitive_execute, aprimitive, astream,
                c_args.size(), c_args, &deps, &finished);
    return finished;
}

} // namespace sycl_interop
} // namespace dnnl
