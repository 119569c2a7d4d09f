// Runs primitives on a program's own CUDA devices, streams and memory. It needs no CUDA header: the types here are
// those of cudaStream_t, CUstream, cudaEvent_t and CUevent.
#pragma once

#include "oneapi/dnnl/dnnl.h"

SPINEL_BEGIN_C

typedef struct CUstream_st *spinel_cuda_stream_t;
typedef struct CUevent_st *spinel_cuda_event_t;

/// An engine on the primary context of `device`, which counts as in cudaSetDevice.
DNNL_API dnnl_status_t spinel_cuda_engine_create(dnnl_engine_t *engine, int device);
DNNL_API dnnl_status_t spinel_cuda_engine_get_device(dnnl_engine_t engine, int *device);

/// A stream whose work goes to `cuda_stream`, which must outlive it. NULL is CUDA's legacy default stream. `flags` are
/// dnnl_stream_flags_t values.
DNNL_API dnnl_status_t spinel_cuda_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine,
                                                 spinel_cuda_stream_t cuda_stream, unsigned flags);
DNNL_API dnnl_status_t spinel_cuda_stream_get_cuda_stream(dnnl_stream_t stream, spinel_cuda_stream_t *cuda_stream);

/// Memory at an address that the engine's device can reach, which stays the caller's. DNNL_MEMORY_ALLOCATE and
/// DNNL_MEMORY_NONE work as in dnnl_memory_create.
DNNL_API dnnl_status_t spinel_cuda_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t md,
                                                 dnnl_engine_t engine, void *device_pointer);

/// Executes a primitive after the `dependencies`. Unless `finished` is NULL, it receives a new event that follows the
/// primitive, for the caller to destroy.
DNNL_API dnnl_status_t spinel_cuda_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                                     const dnnl_exec_arg_t *args, int ndependencies,
                                                     const spinel_cuda_event_t *dependencies,
                                                     spinel_cuda_event_t *finished);

SPINEL_END_C
