// C types of the graph API. The enumerators are listed in detail/graph_enum_tables.h.
#pragma once

#include <limits.h>

#include "oneapi/dnnl/detail/graph_enum_tables.h"
#include "oneapi/dnnl/dnnl_common_types.h"

SPINEL_BEGIN_C

// A rank, or an extent or stride, that compilation is to work out.
#define DNNL_GRAPH_UNKNOWN_NDIMS (-1)
#define DNNL_GRAPH_UNKNOWN_DIM INT64_MIN

typedef enum { SPINEL_GRAPH_LAYOUT_TYPES(SPINEL_ENUMERATOR_C) } dnnl_graph_layout_type_t;
typedef enum { SPINEL_GRAPH_TENSOR_PROPERTIES(SPINEL_ENUMERATOR_C) } dnnl_graph_tensor_property_t;
typedef enum { SPINEL_GRAPH_PARTITION_POLICIES(SPINEL_ENUMERATOR_C) } dnnl_graph_partition_policy_t;
typedef enum { SPINEL_GRAPH_DUMP_MODES(SPINEL_ENUMERATOR_C) } dnnl_graph_dump_mode_t;
typedef enum { SPINEL_GRAPH_OP_KINDS(SPINEL_ENUMERATOR_C) } dnnl_graph_op_kind_t;
typedef enum { SPINEL_GRAPH_OP_ATTRS(SPINEL_ENUMERATOR_C) } dnnl_graph_op_attr_t;

typedef struct dnnl_graph_allocator *dnnl_graph_allocator_t;
typedef const struct dnnl_graph_allocator *const_dnnl_graph_allocator_t;
typedef struct dnnl_graph_tensor *dnnl_graph_tensor_t;
typedef const struct dnnl_graph_tensor *const_dnnl_graph_tensor_t;
typedef struct dnnl_graph_op *dnnl_graph_op_t;
typedef const struct dnnl_graph_op *const_dnnl_graph_op_t;
typedef struct dnnl_graph_graph *dnnl_graph_graph_t;
typedef const struct dnnl_graph_graph *const_dnnl_graph_graph_t;
typedef struct dnnl_graph_partition *dnnl_graph_partition_t;
typedef const struct dnnl_graph_partition *const_dnnl_graph_partition_t;
typedef struct dnnl_graph_compiled_partition *dnnl_graph_compiled_partition_t;
typedef const struct dnnl_graph_compiled_partition *const_dnnl_graph_compiled_partition_t;

/// An edge of a graph: a tensor's description without its data.
typedef struct {
    size_t id; ///< operations that name the same id are connected
    int ndims;
    dnnl_dims_t dims;
    dnnl_data_type_t data_type;
    dnnl_graph_tensor_property_t property;
    dnnl_graph_layout_type_t layout_type;
    union {
        dnnl_dims_t strides; ///< when strided
        size_t layout_id;    ///< when opaque
    } layout;
} dnnl_graph_logical_tensor_t;

/// An input and an output that may share a buffer.
typedef struct {
    size_t input_id;
    size_t output_id;
} dnnl_graph_inplace_pair_t;

typedef void *(*dnnl_graph_host_allocate_f)(size_t size, size_t alignment);
typedef void (*dnnl_graph_host_deallocate_f)(void *buffer);

SPINEL_END_C
