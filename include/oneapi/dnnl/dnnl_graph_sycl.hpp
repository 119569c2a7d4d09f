// The C++ form of dnnl_graph_sycl.h.
#pragma once

#include <sycl/sycl.hpp>

#include "oneapi/dnnl/dnnl_graph.hpp"
#include "oneapi/dnnl/dnnl_graph_sycl.h"

namespace dnnl {
namespace graph {
namespace sycl_interop {

inline allocator make_allocator(dnnl_graph_sycl_allocate_f allocate, dnnl_graph_sycl_deallocate_f deallocate) {
    return allocator(
        c_api::make("could not create an allocator", dnnl_graph_sycl_interop_allocator_create, allocate, deallocate));
}

inline engine make_engine_with_allocator(const sycl::device &device, const sycl::context &context,
                                         const allocator &source) {
    return engine(c_api::make("could not create an engine", dnnl_graph_sycl_interop_make_engine_with_allocator, &device,
                              &context, source));
}

/// Returns an event that ends with the partition.
inline sycl::event execute(const compiled_partition &compiled, const stream &astream, const std::vector<tensor> &inputs,
                           const std::vector<tensor> &outputs, const tensor &scratchpad,
                           const std::vector<sycl::event> &deps = {}) {
    sycl::event finished;
    c_api::call("could not execute a compiled partition", dnnl_graph_sycl_interop_compiled_partition_execute_v2,
                compiled, astream, inputs.size(), tensor::borrow(inputs).data(), outputs.size(),
                tensor::borrow(outputs).data(), scratchpad.get(true), &deps, &finished);
    return finished;
}
inline sycl::event execute(const compiled_partition &compiled, const stream &astream, const std::vector<tensor> &inputs,
                           const std::vector<tensor> &outputs, const std::vector<sycl::event> &deps = {}) {
    return execute(compiled, astream, inputs, outputs, tensor(), deps);
}

} // namespace sycl_interop
} // namespace graph
} // namespace dnnl
