// Part of dnnl.h: memory descriptors (shape, type and layout) and memory objects (a descriptor with its buffers).
#pragma once

#include "oneapi/dnnl/dnnl_types.h"

SPINEL_BEGIN_C

DNNL_API size_t dnnl_data_type_size(dnnl_data_type_t data_type);

// Dense descriptors.
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_tag(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                        dnnl_data_type_t data_type, dnnl_format_tag_t tag);
/// Strides count elements; NULL means row-major.
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_strides(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                            dnnl_data_type_t data_type, const dnnl_dims_t strides);
/// One value that lives on the host, whichever engine reads it.
DNNL_API dnnl_status_t dnnl_memory_desc_create_host_scalar(dnnl_memory_desc_t *md, dnnl_data_type_t data_type);

// Sparse descriptors. Buffer 0 holds the `nnz` values and the others locate them.
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_csr_encoding(dnnl_memory_desc_t *md, int ndims,
                                                                 const dnnl_dims_t dims, dnnl_data_type_t data_type,
                                                                 dnnl_dim_t nnz, dnnl_data_type_t indices_dt,
                                                                 dnnl_data_type_t pointers_dt);
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_coo_encoding(dnnl_memory_desc_t *md, int ndims,
                                                                 const dnnl_dims_t dims, dnnl_data_type_t data_type,
                                                                 dnnl_dim_t nnz, dnnl_data_type_t indices_dt);
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_packed_encoding(dnnl_memory_desc_t *md, int ndims,
                                                                    const dnnl_dims_t dims, dnnl_data_type_t data_type,
                                                                    dnnl_dim_t nnz);
/// Groups of differing lengths along one axis, back to back. Buffer 1 holds their offsets.
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_grouped_encoding(dnnl_memory_desc_t *md, int ndims,
                                                                     const dnnl_dims_t dims, dnnl_data_type_t data_type,
                                                                     int variable_dim_idx, dnnl_dim_t group_count,
                                                                     dnnl_data_type_t offsets_dt);

// Other views of the same bytes.
DNNL_API dnnl_status_t dnnl_memory_desc_create_submemory(dnnl_memory_desc_t *md, const_dnnl_memory_desc_t parent,
                                                         const dnnl_dims_t dims, const dnnl_dims_t offsets);
DNNL_API dnnl_status_t dnnl_memory_desc_reshape(dnnl_memory_desc_t *md, const_dnnl_memory_desc_t original, int ndims,
                                                const dnnl_dims_t dims);
/// Axis i of the original becomes axis permutation[i].
DNNL_API dnnl_status_t dnnl_memory_desc_permute_axes(dnnl_memory_desc_t *md, const_dnnl_memory_desc_t original,
                                                     const int *permutation);

/// Serializes a descriptor. With a NULL `blob`, reports the size only.
DNNL_API dnnl_status_t dnnl_memory_desc_get_blob(uint8_t *blob, size_t *size, const_dnnl_memory_desc_t md);
DNNL_API dnnl_status_t dnnl_memory_desc_create_with_blob(dnnl_memory_desc_t *md, const uint8_t *blob);

DNNL_API dnnl_status_t dnnl_memory_desc_clone(dnnl_memory_desc_t *copy, const_dnnl_memory_desc_t md);
DNNL_API dnnl_status_t dnnl_memory_desc_destroy(dnnl_memory_desc_t md);
DNNL_API int dnnl_memory_desc_equal(const_dnnl_memory_desc_t a, const_dnnl_memory_desc_t b);

// Here and below, a _v2 form takes the index of a buffer and the plain form means buffer 0.
DNNL_API dnnl_status_t dnnl_memory_desc_query(const_dnnl_memory_desc_t md, dnnl_query_t what, void *result);
DNNL_API dnnl_status_t dnnl_memory_desc_query_v2(const_dnnl_memory_desc_t md, dnnl_query_t what, int index,
                                                 void *result);
/// In bytes, padding included; DNNL_RUNTIME_SIZE_VAL if an extent or stride is not yet known.
DNNL_API size_t dnnl_memory_desc_get_size(const_dnnl_memory_desc_t md);
DNNL_API size_t dnnl_memory_desc_get_size_v2(const_dnnl_memory_desc_t md, int index);

/// `handle` is a buffer that stays yours, DNNL_MEMORY_ALLOCATE or DNNL_MEMORY_NONE.
DNNL_API dnnl_status_t dnnl_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, dnnl_engine_t engine,
                                          void *handle);
DNNL_API dnnl_status_t dnnl_memory_create_v2(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, dnnl_engine_t engine,
                                             int nhandles, void **handles);
DNNL_API dnnl_status_t dnnl_memory_destroy(dnnl_memory_t memory);
DNNL_API dnnl_status_t dnnl_memory_get_memory_desc(const_dnnl_memory_t memory, const_dnnl_memory_desc_t *md);
DNNL_API dnnl_status_t dnnl_memory_get_engine(const_dnnl_memory_t memory, dnnl_engine_t *engine);
DNNL_API dnnl_status_t dnnl_memory_get_data_handle(const_dnnl_memory_t memory, void **handle);
DNNL_API dnnl_status_t dnnl_memory_get_data_handle_v2(const_dnnl_memory_t memory, void **handle, int index);
DNNL_API dnnl_status_t dnnl_memory_set_data_handle(dnnl_memory_t memory, void *handle);
DNNL_API dnnl_status_t dnnl_memory_set_data_handle_v2(dnnl_memory_t memory, void *handle, int index);

// Host access to a buffer on any engine. Unmap it before a primitive uses it again.
DNNL_API dnnl_status_t dnnl_memory_map_data(const_dnnl_memory_t memory, void **mapped);
DNNL_API dnnl_status_t dnnl_memory_map_data_v2(const_dnnl_memory_t memory, void **mapped, int index);
DNNL_API dnnl_status_t dnnl_memory_unmap_data(const_dnnl_memory_t memory, void *mapped);
DNNL_API dnnl_status_t dnnl_memory_unmap_data_v2(const_dnnl_memory_t memory, void *mapped, int index);

// A host scalar keeps its own copy of the value.
DNNL_API dnnl_status_t dnnl_memory_create_host_scalar(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, void *value);
DNNL_API dnnl_status_t dnnl_memory_get_host_scalar_value(const_dnnl_memory_t memory, void *value);
DNNL_API dnnl_status_t dnnl_memory_set_host_scalar_value(dnnl_memory_t memory, const void *value);

SPINEL_END_C
