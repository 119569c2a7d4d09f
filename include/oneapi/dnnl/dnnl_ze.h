// Runs primitives on a program's own Level Zero devices, command lists and memory, which must outlive their use.
#pragma once

#ifdef SPINEL_ZE_HANDLES_ONLY // for a build that has no Level Zero headers
typedef struct _ze_driver_handle_t *ze_driver_handle_t;
typedef struct _ze_device_handle_t *ze_device_handle_t;
typedef struct _ze_context_handle_t *ze_context_handle_t;
typedef struct _ze_command_list_handle_t *ze_command_list_handle_t;
typedef struct _ze_event_handle_t *ze_event_handle_t;
#else
#include <level_zero/ze_api.h>
#endif

#include "oneapi/dnnl/dnnl.h"

SPINEL_BEGIN_C

DNNL_API dnnl_status_t dnnl_ze_interop_engine_create(dnnl_engine_t *engine, ze_driver_handle_t driver,
                                                     ze_device_handle_t device, ze_context_handle_t context);
DNNL_API dnnl_status_t dnnl_ze_interop_engine_get_driver(dnnl_engine_t engine, ze_driver_handle_t *driver);
DNNL_API dnnl_status_t dnnl_ze_interop_engine_get_device(dnnl_engine_t engine, ze_device_handle_t *device);
DNNL_API dnnl_status_t dnnl_ze_interop_engine_get_context(dnnl_engine_t engine, ze_context_handle_t *context);

/// An engine compiles nothing for itself, so its blob and that blob's ID are empty.
DNNL_API dnnl_status_t dnnl_ze_interop_engine_get_cache_blob_id(ze_driver_handle_t driver, ze_device_handle_t device,
                                                                size_t *size, uint8_t *cache_blob_id);
DNNL_API dnnl_status_t dnnl_ze_interop_engine_get_cache_blob(dnnl_engine_t engine, size_t *size, uint8_t *cache_blob);
DNNL_API dnnl_status_t dnnl_ze_interop_engine_create_from_cache_blob(dnnl_engine_t *engine, ze_driver_handle_t driver,
                                                                     ze_device_handle_t device,
                                                                     ze_context_handle_t context, size_t size,
                                                                     const uint8_t *cache_blob);

/// `list` is an immediate command list that can run kernels.
DNNL_API dnnl_status_t dnnl_ze_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine,
                                                     ze_command_list_handle_t list, int profiling);
DNNL_API dnnl_status_t dnnl_ze_interop_stream_get_list(dnnl_stream_t stream, ze_command_list_handle_t *list);

/// A handle is a USM pointer, DNNL_MEMORY_ALLOCATE or DNNL_MEMORY_NONE.
DNNL_API dnnl_status_t dnnl_ze_interop_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t memory_desc,
                                                     dnnl_engine_t engine, int nhandles, void **handles);

/// Executes a primitive after the events in `deps`. Unless `return_event` is NULL, it receives an event that ends with
/// the primitive. The stream owns that event, and keeps it until the stream is destroyed.
DNNL_API dnnl_status_t dnnl_ze_interop_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream,
                                                         int nargs, const dnnl_exec_arg_t *args, int ndeps,
                                                         const ze_event_handle_t *deps,
                                                         ze_event_handle_t *return_event);

SPINEL_END_C
