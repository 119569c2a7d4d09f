// Runs primitives on a program's own SYCL devices, queues and memory. Each void pointer is the address of the SYCL
// object that its name says. Spinel copies the objects that it keeps, and the getters lend theirs.
#pragma once

#include "oneapi/dnnl/dnnl.h"
#include "oneapi/dnnl/dnnl_sycl_types.h"

SPINEL_BEGIN_C

/// The engine's kind is dnnl_cpu for a CPU device, and dnnl_gpu for any other.
DNNL_API dnnl_status_t dnnl_sycl_interop_engine_create(dnnl_engine_t *engine, const void *device, const void *context);
DNNL_API dnnl_status_t dnnl_sycl_interop_engine_get_context(dnnl_engine_t engine, void **context);
DNNL_API dnnl_status_t dnnl_sycl_interop_engine_get_device(dnnl_engine_t engine, void **device);

/// The stream takes its order and its profiling from the queue.
DNNL_API dnnl_status_t dnnl_sycl_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, void *queue);
DNNL_API dnnl_status_t dnnl_sycl_interop_stream_get_queue(dnnl_stream_t stream, void **queue);

/// A handle is a USM pointer, the address of a sycl::buffer<uint8_t, 1>, DNNL_MEMORY_ALLOCATE or DNNL_MEMORY_NONE.
DNNL_API dnnl_status_t dnnl_sycl_interop_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                       dnnl_engine_t engine,
                                                       dnnl_sycl_interop_memory_kind_t memory_kind, void *handle);
DNNL_API dnnl_status_t dnnl_sycl_interop_memory_create_v2(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                          dnnl_engine_t engine,
                                                          dnnl_sycl_interop_memory_kind_t memory_kind, int nhandles,
                                                          void **handles);
DNNL_API dnnl_status_t dnnl_sycl_interop_memory_get_memory_kind(const_dnnl_memory_t memory,
                                                                dnnl_sycl_interop_memory_kind_t *memory_kind);
/// Takes a sycl::buffer<uint8_t, 1>. The memory's kind becomes buffer.
DNNL_API dnnl_status_t dnnl_sycl_interop_memory_set_buffer(dnnl_memory_t memory, void *buffer);

/// Executes a primitive after `deps`, a std::vector<sycl::event>. `return_event` is a sycl::event that is set to end
/// with the primitive. Either may be NULL.
DNNL_API dnnl_status_t dnnl_sycl_interop_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream,
                                                           int nargs, const dnnl_exec_arg_t *args, const void *deps,
                                                           void *return_event);

SPINEL_END_C
