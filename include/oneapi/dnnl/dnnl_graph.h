// The C API for graphs. Add operations to a graph, finalize it, and filter it into partitions; compile each supported
// partition for concrete shapes, and execute it on tensors.
#pragma once

#include "oneapi/dnnl/dnnl_common.h"
#include "oneapi/dnnl/dnnl_graph_types.h"

SPINEL_BEGIN_C

// An engine whose temporary and cached buffers come from your allocator.
DNNL_API dnnl_status_t dnnl_graph_allocator_create(dnnl_graph_allocator_t *allocator,
                                                   dnnl_graph_host_allocate_f allocate,
                                                   dnnl_graph_host_deallocate_f deallocate);
DNNL_API dnnl_status_t dnnl_graph_allocator_destroy(dnnl_graph_allocator_t allocator);
DNNL_API dnnl_status_t dnnl_graph_make_engine_with_allocator(dnnl_engine_t *engine, dnnl_engine_kind_t kind,
                                                             size_t index, const_dnnl_graph_allocator_t allocator);

// Logical tensors are plain values and need no destruction.
DNNL_API dnnl_status_t dnnl_graph_logical_tensor_init(dnnl_graph_logical_tensor_t *lt, size_t id,
                                                      dnnl_data_type_t data_type, int32_t ndims,
                                                      dnnl_graph_layout_type_t layout_type,
                                                      dnnl_graph_tensor_property_t property);
DNNL_API dnnl_status_t dnnl_graph_logical_tensor_init_with_dims(dnnl_graph_logical_tensor_t *lt, size_t id,
                                                                dnnl_data_type_t data_type, int32_t ndims,
                                                                const dnnl_dims_t dims,
                                                                dnnl_graph_layout_type_t layout_type,
                                                                dnnl_graph_tensor_property_t property);
DNNL_API dnnl_status_t dnnl_graph_logical_tensor_init_with_strides(dnnl_graph_logical_tensor_t *lt, size_t id,
                                                                   dnnl_data_type_t data_type, int32_t ndims,
                                                                   const dnnl_dims_t dims, const dnnl_dims_t strides,
                                                                   dnnl_graph_tensor_property_t property);
DNNL_API dnnl_status_t dnnl_graph_logical_tensor_get_mem_size(const dnnl_graph_logical_tensor_t *lt, size_t *size);
DNNL_API dnnl_status_t dnnl_graph_logical_tensor_is_equal(const dnnl_graph_logical_tensor_t *a,
                                                          const dnnl_graph_logical_tensor_t *b, uint8_t *is_equal);

// A tensor is a logical tensor with a buffer.
DNNL_API dnnl_status_t dnnl_graph_tensor_create(dnnl_graph_tensor_t *tensor, const dnnl_graph_logical_tensor_t *lt,
                                                dnnl_engine_t engine, void *handle);
DNNL_API dnnl_status_t dnnl_graph_tensor_create_scalar(dnnl_graph_tensor_t *tensor,
                                                       const dnnl_graph_logical_tensor_t *lt, void *handle);
DNNL_API dnnl_status_t dnnl_graph_tensor_destroy(dnnl_graph_tensor_t tensor);
DNNL_API dnnl_status_t dnnl_graph_tensor_get_data_handle(const_dnnl_graph_tensor_t tensor, void **handle);
DNNL_API dnnl_status_t dnnl_graph_tensor_set_data_handle(dnnl_graph_tensor_t tensor, void *handle);
DNNL_API dnnl_status_t dnnl_graph_tensor_get_engine(const_dnnl_graph_tensor_t tensor, dnnl_engine_t *engine);
DNNL_API dnnl_status_t dnnl_graph_tensor_get_logical_tensor(const_dnnl_graph_tensor_t tensor,
                                                            dnnl_graph_logical_tensor_t *lt);

// Operations.
DNNL_API dnnl_status_t dnnl_graph_op_create(dnnl_graph_op_t *op, size_t id, dnnl_graph_op_kind_t kind,
                                            const char *verbose_name);
DNNL_API dnnl_status_t dnnl_graph_op_destroy(dnnl_graph_op_t op);
DNNL_API dnnl_status_t dnnl_graph_op_add_input(dnnl_graph_op_t op, const dnnl_graph_logical_tensor_t *input);
DNNL_API dnnl_status_t dnnl_graph_op_add_output(dnnl_graph_op_t op, const dnnl_graph_logical_tensor_t *output);
DNNL_API dnnl_status_t dnnl_graph_op_set_attr_f32(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const float *value,
                                                  size_t length);
DNNL_API dnnl_status_t dnnl_graph_op_set_attr_s64(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const int64_t *value,
                                                  size_t length);
DNNL_API dnnl_status_t dnnl_graph_op_set_attr_bool(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const uint8_t *value,
                                                   size_t length);
DNNL_API dnnl_status_t dnnl_graph_op_set_attr_str(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const char *value,
                                                  size_t length);
DNNL_API dnnl_status_t dnnl_graph_op_get_id(const_dnnl_graph_op_t op, size_t *id);
DNNL_API dnnl_status_t dnnl_graph_op_get_kind(const_dnnl_graph_op_t op, dnnl_graph_op_kind_t *kind);

// Graphs. A finalized graph takes no more operations.
DNNL_API dnnl_status_t dnnl_graph_graph_create(dnnl_graph_graph_t *graph, dnnl_engine_kind_t kind);
DNNL_API dnnl_status_t dnnl_graph_graph_create_with_fpmath_mode(dnnl_graph_graph_t *graph, dnnl_engine_kind_t kind,
                                                                dnnl_fpmath_mode_t mode);
DNNL_API dnnl_status_t dnnl_graph_graph_destroy(dnnl_graph_graph_t graph);
DNNL_API dnnl_status_t dnnl_graph_graph_get_fpmath_mode(dnnl_graph_graph_t graph, dnnl_fpmath_mode_t *mode,
                                                        int *apply_to_int);
DNNL_API dnnl_status_t dnnl_graph_graph_set_fpmath_mode(dnnl_graph_graph_t graph, dnnl_fpmath_mode_t mode,
                                                        int apply_to_int);
DNNL_API dnnl_status_t dnnl_graph_add_op(dnnl_graph_graph_t graph, dnnl_graph_op_t op);
DNNL_API dnnl_status_t dnnl_graph_graph_finalize(dnnl_graph_graph_t graph);
DNNL_API dnnl_status_t dnnl_graph_graph_is_finalized(dnnl_graph_graph_t graph, uint8_t *finalized);
DNNL_API dnnl_status_t dnnl_graph_graph_filter(dnnl_graph_graph_t graph, dnnl_graph_partition_policy_t policy);
DNNL_API dnnl_status_t dnnl_graph_graph_get_partition_num(const_dnnl_graph_graph_t graph, size_t *num);
/// The partitions are yours to destroy.
DNNL_API dnnl_status_t dnnl_graph_graph_get_partitions(dnnl_graph_graph_t graph, size_t num,
                                                       dnnl_graph_partition_t *partitions);

// Partitions. Running the operations of an unsupported one is up to you.
DNNL_API dnnl_status_t dnnl_graph_partition_create_with_op(dnnl_graph_partition_t *partition, const_dnnl_graph_op_t op,
                                                           dnnl_engine_kind_t kind);
DNNL_API dnnl_status_t dnnl_graph_partition_destroy(dnnl_graph_partition_t partition);
DNNL_API dnnl_status_t dnnl_graph_partition_is_supported(const_dnnl_graph_partition_t partition, uint8_t *is_supported);
DNNL_API dnnl_status_t dnnl_graph_partition_get_id(const_dnnl_graph_partition_t partition, size_t *id);
DNNL_API dnnl_status_t dnnl_graph_partition_get_engine_kind(const_dnnl_graph_partition_t partition,
                                                            dnnl_engine_kind_t *kind);
DNNL_API dnnl_status_t dnnl_graph_partition_get_op_num(const_dnnl_graph_partition_t partition, size_t *num);
DNNL_API dnnl_status_t dnnl_graph_partition_get_ops(dnnl_graph_partition_t partition, size_t num, size_t *ids);
DNNL_API dnnl_status_t dnnl_graph_partition_get_input_ports_num(const_dnnl_graph_partition_t partition, size_t *num);
DNNL_API dnnl_status_t dnnl_graph_partition_get_input_ports(const_dnnl_graph_partition_t partition, size_t num,
                                                            dnnl_graph_logical_tensor_t *inputs);
DNNL_API dnnl_status_t dnnl_graph_partition_get_output_ports_num(const_dnnl_graph_partition_t partition, size_t *num);
DNNL_API dnnl_status_t dnnl_graph_partition_get_output_ports(const_dnnl_graph_partition_t partition, size_t num,
                                                             dnnl_graph_logical_tensor_t *outputs);
/// Fills `compiled`, which comes from dnnl_graph_compiled_partition_create.
DNNL_API dnnl_status_t dnnl_graph_partition_compile(dnnl_graph_partition_t partition,
                                                    dnnl_graph_compiled_partition_t compiled, size_t num_inputs,
                                                    const dnnl_graph_logical_tensor_t **inputs, size_t num_outputs,
                                                    const dnnl_graph_logical_tensor_t **outputs, dnnl_engine_t engine);

// Compiled partitions. Pass tensors in the order given at compilation.
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_create(dnnl_graph_compiled_partition_t *compiled,
                                                            dnnl_graph_partition_t partition);
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_destroy(dnnl_graph_compiled_partition_t compiled);
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_execute(const_dnnl_graph_compiled_partition_t compiled,
                                                             dnnl_stream_t stream, size_t num_inputs,
                                                             const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                                             const_dnnl_graph_tensor_t *outputs);
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_execute_v2(const_dnnl_graph_compiled_partition_t compiled,
                                                                dnnl_stream_t stream, size_t num_inputs,
                                                                const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                                                const_dnnl_graph_tensor_t *outputs,
                                                                const_dnnl_graph_tensor_t scratchpad);
/// The shape and layout that compilation settled on.
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_query_logical_tensor(
    const_dnnl_graph_compiled_partition_t compiled, size_t id, dnnl_graph_logical_tensor_t *lt);
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_get_scratchpad_logical_tensor(
    const_dnnl_graph_compiled_partition_t compiled, dnnl_graph_logical_tensor_t *lt);
DNNL_API dnnl_status_t dnnl_graph_compiled_partition_get_inplace_ports(const_dnnl_graph_compiled_partition_t compiled,
                                                                       size_t *num,
                                                                       const dnnl_graph_inplace_pair_t **pairs);

// Process-wide settings. The constant tensor cache is sized in megabytes.
DNNL_API dnnl_status_t dnnl_graph_get_compiled_partition_cache_capacity(int *capacity);
DNNL_API dnnl_status_t dnnl_graph_set_compiled_partition_cache_capacity(int capacity);
DNNL_API dnnl_status_t dnnl_graph_get_constant_tensor_cache(int *enabled);
DNNL_API dnnl_status_t dnnl_graph_set_constant_tensor_cache(int enabled);
DNNL_API dnnl_status_t dnnl_graph_get_constant_tensor_cache_capacity(dnnl_engine_kind_t kind, size_t *size);
DNNL_API dnnl_status_t dnnl_graph_set_constant_tensor_cache_capacity(dnnl_engine_kind_t kind, size_t size);
DNNL_API dnnl_status_t dnnl_graph_set_dump_mode(dnnl_graph_dump_mode_t modes);

SPINEL_END_C
