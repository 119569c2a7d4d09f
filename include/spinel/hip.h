// Runs primitives on a program's own HIP devices, streams and memory. It needs no ROCm header: the types here are
// those of hipStream_t, hipEvent_t, rocblas_handle and miopenHandle_t.
#pragma once

#include "oneapi/dnnl/dnnl.h"

SPINEL_BEGIN_C

typedef struct ihipStream_t *spinel_hip_stream_t;
typedef struct ihipEvent_t *spinel_hip_event_t;
typedef struct _rocblas_handle *spinel_rocblas_handle_t;
typedef struct miopenHandle *spinel_miopen_handle_t;

/// `device` counts as in hipSetDevice.
DNNL_API dnnl_status_t spinel_hip_engine_create(dnnl_engine_t *engine, int device);
DNNL_API dnnl_status_t spinel_hip_engine_get_device(dnnl_engine_t engine, int *device);

/// A stream whose work goes to `hip_stream`, which must outlive it. NULL is the device's default stream. `flags` are
/// dnnl_stream_flags_t values.
DNNL_API dnnl_status_t spinel_hip_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine,
                                                spinel_hip_stream_t hip_stream, unsigned flags);
DNNL_API dnnl_status_t spinel_hip_stream_get_hip_stream(dnnl_stream_t stream, spinel_hip_stream_t *hip_stream);
DNNL_API dnnl_status_t spinel_hip_stream_get_device(dnnl_stream_t stream, int *device);

/// The stream owns these handles, which are bound to it; leave their settings as they are. Where a library is absent,
/// the status is dnnl_unimplemented.
DNNL_API dnnl_status_t spinel_hip_stream_get_rocblas_handle(dnnl_stream_t stream, spinel_rocblas_handle_t *handle);
DNNL_API dnnl_status_t spinel_hip_stream_get_miopen_handle(dnnl_stream_t stream, spinel_miopen_handle_t *handle);

/// Memory at an address that the engine's device can reach, which stays the caller's. DNNL_MEMORY_ALLOCATE and
/// DNNL_MEMORY_NONE work as in dnnl_memory_create.
DNNL_API dnnl_status_t spinel_hip_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t md,
                                                dnnl_engine_t engine, void *device_pointer);

// Each of the rest runs in stream order, after the `dependencies`. Unless `finished` is NULL, it receives a new event
// that follows the command, for the caller to destroy.

DNNL_API dnnl_status_t spinel_hip_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                                    const dnnl_exec_arg_t *args, int ndependencies,
                                                    const spinel_hip_event_t *dependencies,
                                                    spinel_hip_event_t *finished);
/// Either address may be the host's.
DNNL_API dnnl_status_t spinel_hip_stream_copy(dnnl_stream_t stream, void *to, const void *from, size_t bytes,
                                              int ndependencies, const spinel_hip_event_t *dependencies,
                                              spinel_hip_event_t *finished);
DNNL_API dnnl_status_t spinel_hip_stream_fill(dnnl_stream_t stream, void *to, uint8_t value, size_t bytes,
                                              int ndependencies, const spinel_hip_event_t *dependencies,
                                              spinel_hip_event_t *finished);
/// Calls `task(data)` on a thread of HIP's. The task must not call HIP.
DNNL_API dnnl_status_t spinel_hip_stream_host_task(dnnl_stream_t stream, void (*task)(void *), void *data,
                                                   int ndependencies, const spinel_hip_event_t *dependencies,
                                                   spinel_hip_event_t *finished);

SPINEL_END_C
