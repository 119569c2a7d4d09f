// Runs primitives on a program's own OpenCL devices, queues and memory. Spinel retains the objects that it keeps, and
// the getters lend theirs without retaining them.
#pragma once

#include <CL/cl.h>

#include "oneapi/dnnl/dnnl.h"
#include "oneapi/dnnl/dnnl_ocl_types.h"

SPINEL_BEGIN_C

/// The device may be of any type. The engine's kind is dnnl_gpu.
DNNL_API dnnl_status_t dnnl_ocl_interop_engine_create(dnnl_engine_t *engine, cl_device_id device, cl_context context);
DNNL_API dnnl_status_t dnnl_ocl_interop_engine_get_context(dnnl_engine_t engine, cl_context *context);
DNNL_API dnnl_status_t dnnl_ocl_interop_get_device(dnnl_engine_t engine, cl_device_id *device);

/// An engine compiles nothing for itself, so its blob and that blob's ID are empty.
DNNL_API dnnl_status_t dnnl_ocl_interop_engine_get_cache_blob_id(cl_device_id device, size_t *size,
                                                                 uint8_t *cache_blob_id);
DNNL_API dnnl_status_t dnnl_ocl_interop_engine_get_cache_blob(dnnl_engine_t engine, size_t *size, uint8_t *cache_blob);
DNNL_API dnnl_status_t dnnl_ocl_interop_engine_create_from_cache_blob(dnnl_engine_t *engine, cl_device_id device,
                                                                      cl_context context, size_t size,
                                                                      const uint8_t *cache_blob);

/// The stream takes its order and its profiling from the queue.
DNNL_API dnnl_status_t dnnl_ocl_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine,
                                                      cl_command_queue queue);
DNNL_API dnnl_status_t dnnl_ocl_interop_stream_get_command_queue(dnnl_stream_t stream, cl_command_queue *queue);

/// A handle is of `memory_kind`, or is DNNL_MEMORY_ALLOCATE or DNNL_MEMORY_NONE.
DNNL_API dnnl_status_t dnnl_ocl_interop_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                      dnnl_engine_t engine, dnnl_ocl_interop_memory_kind_t memory_kind,
                                                      void *handle);
DNNL_API dnnl_status_t dnnl_ocl_interop_memory_create_v2(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                         dnnl_engine_t engine,
                                                         dnnl_ocl_interop_memory_kind_t memory_kind, int nhandles,
                                                         void **handles);
DNNL_API dnnl_status_t dnnl_ocl_interop_memory_get_memory_kind(const_dnnl_memory_t memory,
                                                               dnnl_ocl_interop_memory_kind_t *memory_kind);
/// These two refuse memory of the kind usm.
DNNL_API dnnl_status_t dnnl_ocl_interop_memory_get_mem_object(const_dnnl_memory_t memory, cl_mem *mem_object);
DNNL_API dnnl_status_t dnnl_ocl_interop_memory_set_mem_object(dnnl_memory_t memory, cl_mem mem_object);

/// Executes a primitive after the events in `deps`. Unless `return_event` is NULL, it receives an event that ends with
/// the primitive, for the caller to release, or NULL if the stream is in order.
DNNL_API dnnl_status_t dnnl_ocl_interop_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream,
                                                          int nargs, const dnnl_exec_arg_t *args, const cl_event *deps,
                                                          int ndeps, cl_event *return_event);

SPINEL_END_C
