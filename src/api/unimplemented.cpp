// Exports the rest of oneDNN's C functions, so that any program links and loads. Each returns dnnl_unimplemented.
// To implement one, delete it here.

#include "api/guard.hpp"
#include "oneapi/dnnl/dnnl_common_types.h"

// A stub reads no arguments, and the caller removes them in every supported ABI, so it declares none. It is a C++
// function of its own, apart from the C declaration, and takes the C symbol through an assembler label. Clang's check
// of indirect calls would object to the difference in type.
#ifdef __clang__
#define ANY_SIGNATURE __attribute__((no_sanitize("function")))
#else
#define ANY_SIGNATURE
#endif

#define STUB(name)                                                             \
    DNNL_API ANY_SIGNATURE dnnl_status_t dnnl_##name() __asm__("dnnl_" #name); \
    dnnl_status_t dnnl_##name() { return spinel::api::unimplemented(__func__); }

namespace spinel::api::stubs {

// clang-format off
// Sparse and grouped memory
STUB(memory_desc_create_with_coo_encoding) STUB(memory_desc_create_with_csr_encoding)
STUB(memory_desc_create_with_grouped_encoding) STUB(memory_desc_create_with_packed_encoding)

// Exported by oneDNN, but declared in none of its public headers
STUB(gemm_bf16bf16f32) STUB(impl_notify_profiling_complete) STUB(impl_zero_pad)
STUB(memory_desc_create_with_string_tag) STUB(memory_desc_set_data_type)

// Graphs
STUB(graph_add_op) STUB(graph_allocator_create) STUB(graph_allocator_destroy) STUB(graph_compiled_partition_create)
STUB(graph_compiled_partition_destroy) STUB(graph_compiled_partition_execute) STUB(graph_compiled_partition_execute_v2)
STUB(graph_compiled_partition_get_inplace_ports) STUB(graph_compiled_partition_get_scratchpad_logical_tensor)
STUB(graph_compiled_partition_query_logical_tensor) STUB(graph_get_compiled_partition_cache_capacity)
STUB(graph_get_constant_tensor_cache) STUB(graph_get_constant_tensor_cache_capacity) STUB(graph_graph_create)
STUB(graph_graph_create_with_fpmath_mode) STUB(graph_graph_destroy) STUB(graph_graph_filter) STUB(graph_graph_finalize)
STUB(graph_graph_get_fpmath_mode) STUB(graph_graph_get_partition_num) STUB(graph_graph_get_partitions)
STUB(graph_graph_is_finalized) STUB(graph_graph_set_fpmath_mode) STUB(graph_logical_tensor_get_mem_size)
STUB(graph_logical_tensor_init) STUB(graph_logical_tensor_init_with_dims) STUB(graph_logical_tensor_init_with_strides)
STUB(graph_logical_tensor_is_equal) STUB(graph_make_engine_with_allocator) STUB(graph_op_add_input)
STUB(graph_op_add_output) STUB(graph_op_create) STUB(graph_op_destroy) STUB(graph_op_get_id) STUB(graph_op_get_kind)
STUB(graph_op_set_attr_bool) STUB(graph_op_set_attr_f32) STUB(graph_op_set_attr_s64) STUB(graph_op_set_attr_str)
STUB(graph_partition_compile) STUB(graph_partition_create_with_op) STUB(graph_partition_destroy)
STUB(graph_partition_get_engine_kind) STUB(graph_partition_get_id) STUB(graph_partition_get_input_ports)
STUB(graph_partition_get_input_ports_num) STUB(graph_partition_get_op_num) STUB(graph_partition_get_ops)
STUB(graph_partition_get_output_ports) STUB(graph_partition_get_output_ports_num) STUB(graph_partition_is_supported)
STUB(graph_set_compiled_partition_cache_capacity) STUB(graph_set_constant_tensor_cache)
STUB(graph_set_constant_tensor_cache_capacity) STUB(graph_set_dump_mode) STUB(graph_tensor_create)
STUB(graph_tensor_create_scalar) STUB(graph_tensor_destroy) STUB(graph_tensor_get_data_handle)
STUB(graph_tensor_get_engine) STUB(graph_tensor_get_logical_tensor) STUB(graph_tensor_set_data_handle)

// Graphs on OpenCL
STUB(graph_ocl_interop_allocator_create) STUB(graph_ocl_interop_compiled_partition_execute)
STUB(graph_ocl_interop_compiled_partition_execute_v2) STUB(graph_ocl_interop_make_engine_from_cache_blob_with_allocator)
STUB(graph_ocl_interop_make_engine_with_allocator)

// Graphs on SYCL
STUB(graph_sycl_interop_allocator_create) STUB(graph_sycl_interop_compiled_partition_execute)
STUB(graph_sycl_interop_compiled_partition_execute_v2) STUB(graph_sycl_interop_make_engine_with_allocator)
// clang-format on

} // namespace spinel::api::stubs
