// Runs graphs on a program's own OpenCL objects. The handle of a tensor is a USM pointer or, on a device that has no
// USM, a cl_mem.
#pragma once

#include <CL/cl.h>

#include "oneapi/dnnl/dnnl_graph.h"

SPINEL_BEGIN_C

typedef void *(*dnnl_graph_ocl_allocate_f)(size_t size, size_t alignment, cl_device_id device, cl_context context);
/// Spinel calls it once the buffer is out of use, with a null event.
typedef void (*dnnl_graph_ocl_deallocate_f)(void *buffer, cl_device_id device, cl_context context, cl_event event);

DNNL_API dnnl_status_t dnnl_graph_ocl_interop_allocator_create(dnnl_graph_allocator_t *allocator,
                                                               dnnl_graph_ocl_allocate_f allocate,
                                                               dnnl_graph_ocl_deallocate_f deallocate);
DNNL_API dnnl_status_t dnnl_graph_ocl_interop_make_engine_with_allocator(dnnl_engine_t *engine, cl_device_id device,
                                                                         cl_context context,
                                                                         const_dnnl_graph_allocator_t allocator);
DNNL_API dnnl_status_t dnnl_graph_ocl_interop_make_engine_from_cache_blob_with_allocator(
    dnnl_engine_t *engine, cl_device_id device, cl_context context, const_dnnl_graph_allocator_t allocator, size_t size,
    const uint8_t *cache_blob);

/// The events are as for dnnl_ocl_interop_primitive_execute.
DNNL_API dnnl_status_t dnnl_graph_ocl_interop_compiled_partition_execute(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_stream_t stream, size_t num_inputs,
    const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs, const cl_event *deps,
    int ndeps, cl_event *return_event);
DNNL_API dnnl_status_t dnnl_graph_ocl_interop_compiled_partition_execute_v2(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_stream_t stream, size_t num_inputs,
    const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs,
    const_dnnl_graph_tensor_t scratchpad, const cl_event *deps, int ndeps, cl_event *return_event);

SPINEL_END_C
