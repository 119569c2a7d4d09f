// The C++ form of dnnl_graph_ocl.h.
#pragma once

#include "oneapi/dnnl/dnnl_graph.hpp"
#include "oneapi/dnnl/dnnl_graph_ocl.h"
#include "oneapi/dnnl/dnnl_ocl.hpp"

namespace dnnl {
namespace graph {
namespace ocl_interop {

inline allocator make_allocator(dnnl_graph_ocl_allocate_f allocate, dnnl_graph_ocl_deallocate_f deallocate) {
    return allocator(
        c_api::make("could not create an allocator", dnnl_graph_ocl_interop_allocator_create, allocate, deallocate));
}

inline engine make_engine_with_allocator(cl_device_id device, cl_context context, const allocator &source,
                                         const std::vector<uint8_t> &cache_blob = {}) {
    return engine(c_api::make("could not create an engine",
                              dnnl_graph_ocl_interop_make_engine_from_cache_blob_with_allocator, device, context,
                              source, cache_blob.size(), cache_blob));
}

/// Returns an event that ends with the partition, for the caller to release, or null if the stream is in order.
inline cl_event execute(const compiled_partition &compiled, const stream &astream, const std::vector<tensor> &inputs,
                        const std::vector<tensor> &outputs, const tensor &scratchpad,
                        const std::vector<cl_event> &deps = {}) {
    return c_api::fetch<cl_event>("could not execute a compiled partition",
                                  dnnl_graph_ocl_interop_compiled_partition_execute_v2, compiled, astream,
                                  inputs.size(), tensor::borrow(inputs).data(), outputs.size(),
                                  tensor::borrow(outputs).data(), scratchpad.get(true), deps, deps.size());
}
inline cl_event execute(const compiled_partition &compiled, const stream &astream, const std::vector<tensor> &inputs,
                        const std::vector<tensor> &outputs, const std::vector<cl_event> &deps = {}) {
    return execute(compiled, astream, inputs, outputs, tensor(), deps);
}

} // namespace ocl_interop
} // namespace graph
} // namespace dnnl
