// Runs graphs on a program's own SYCL objects, which are passed as in dnnl_sycl.h. The handle of a tensor is a USM
// pointer.
#pragma once

#include "oneapi/dnnl/dnnl_graph.h"

SPINEL_BEGIN_C

typedef void *(*dnnl_graph_sycl_allocate_f)(size_t size, size_t alignment, const void *device, const void *context);
/// Spinel calls it once the buffer is out of use, with a null event.
typedef void (*dnnl_graph_sycl_deallocate_f)(void *buffer, const void *device, const void *context, void *event);

DNNL_API dnnl_status_t dnnl_graph_sycl_interop_allocator_create(dnnl_graph_allocator_t *allocator,
                                                                dnnl_graph_sycl_allocate_f allocate,
                                                                dnnl_graph_sycl_deallocate_f deallocate);
DNNL_API dnnl_status_t dnnl_graph_sycl_interop_make_engine_with_allocator(dnnl_engine_t *engine, const void *device,
                                                                          const void *context,
                                                                          const_dnnl_graph_allocator_t allocator);

DNNL_API dnnl_status_t dnnl_graph_sycl_interop_compiled_partition_execute(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_stream_t stream, size_t num_inputs,
    const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs, const void *deps,
    void *return_event);
DNNL_API dnnl_status_t dnnl_graph_sycl_interop_compiled_partition_execute_v2(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_stream_t stream, size_t num_inputs,
    const_dnnl_graph_tensor_t *inputs, size_t num_outputs, const_dnnl_graph_tensor_t *outputs,
    const_dnnl_graph_tensor_t scratchpad, const void *deps, void *return_event);

SPINEL_END_C
