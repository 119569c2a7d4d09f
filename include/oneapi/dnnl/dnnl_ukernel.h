// The C API for microkernels: single-threaded building blocks for loops that you write and thread yourself.
#pragma once

#include "oneapi/dnnl/dnnl.h"
#include "oneapi/dnnl/dnnl_ukernel_types.h"

SPINEL_BEGIN_C

// Batch-reduce GEMM: C = the sum of A_i * B_i over a batch. Create, set options, finalize, generate, then execute.
DNNL_API dnnl_status_t dnnl_brgemm_create(dnnl_brgemm_t *brgemm, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K,
                                          dnnl_dim_t batch_size, dnnl_dim_t lda, dnnl_dim_t ldb, dnnl_dim_t ldc,
                                          dnnl_data_type_t a_dt, dnnl_data_type_t b_dt, dnnl_data_type_t c_dt);
DNNL_API dnnl_status_t dnnl_brgemm_destroy(dnnl_brgemm_t brgemm);
/// Nonzero adds to C instead of overwriting it.
DNNL_API dnnl_status_t dnnl_brgemm_set_add_C(dnnl_brgemm_t brgemm, int add_C);
/// Describes D, which receives C after scales, post-ops and conversion.
DNNL_API dnnl_status_t dnnl_brgemm_set_post_ops(dnnl_brgemm_t brgemm, dnnl_dim_t ldd, dnnl_data_type_t d_dt,
                                                const_dnnl_post_ops_t post_ops);
DNNL_API dnnl_status_t dnnl_brgemm_set_A_scales(dnnl_brgemm_t brgemm, int mask);
DNNL_API dnnl_status_t dnnl_brgemm_set_B_scales(dnnl_brgemm_t brgemm, int mask);
DNNL_API dnnl_status_t dnnl_brgemm_set_D_scales(dnnl_brgemm_t brgemm, int mask);
DNNL_API dnnl_status_t dnnl_brgemm_finalize(dnnl_brgemm_t brgemm);
DNNL_API dnnl_status_t dnnl_brgemm_generate(dnnl_brgemm_t brgemm);

/// The layout that B must have for these types.
DNNL_API dnnl_status_t dnnl_brgemm_get_B_pack_type(dnnl_pack_type_t *pack_type, dnnl_data_type_t a_dt,
                                                   dnnl_data_type_t b_dt);
DNNL_API dnnl_status_t dnnl_brgemm_get_scratchpad_size(const_dnnl_brgemm_t brgemm, size_t *size);
DNNL_API dnnl_status_t dnnl_brgemm_is_execute_postops_valid(const_dnnl_brgemm_t brgemm, int *valid);

// Bracket the executions on each thread with these, for the sake of matrix units that hold state.
DNNL_API dnnl_status_t dnnl_brgemm_set_hw_context(const_dnnl_brgemm_t brgemm);
DNNL_API dnnl_status_t dnnl_brgemm_release_hw_context(void);

// `A_B_offsets` holds a pair of byte offsets, into A and into B, for each member of the batch.
DNNL_API dnnl_status_t dnnl_brgemm_execute(const_dnnl_brgemm_t brgemm, const void *A, const void *B,
                                           const dnnl_dim_t *A_B_offsets, void *C, void *scratchpad);
DNNL_API dnnl_status_t dnnl_brgemm_execute_postops(const_dnnl_brgemm_t brgemm, const void *A, const void *B,
                                                   const dnnl_dim_t *A_B_offsets, const void *C, void *D,
                                                   void *scratchpad, const_dnnl_ukernel_attr_params_t params);

// The buffers that scales and binary post-ops read during an execution.
DNNL_API dnnl_status_t dnnl_ukernel_attr_params_create(dnnl_ukernel_attr_params_t *params);
DNNL_API dnnl_status_t dnnl_ukernel_attr_params_destroy(dnnl_ukernel_attr_params_t params);
DNNL_API dnnl_status_t dnnl_ukernel_attr_params_set_post_ops_args(dnnl_ukernel_attr_params_t params, const void **args);
DNNL_API dnnl_status_t dnnl_ukernel_attr_params_set_A_scales(dnnl_ukernel_attr_params_t params, const void *scales);
DNNL_API dnnl_status_t dnnl_ukernel_attr_params_set_B_scales(dnnl_ukernel_attr_params_t params, const void *scales);
DNNL_API dnnl_status_t dnnl_ukernel_attr_params_set_D_scales(dnnl_ukernel_attr_params_t params, const void *scales);

// A transform packs a K x N matrix for use as B.
DNNL_API dnnl_status_t dnnl_transform_create(dnnl_transform_t *transform, dnnl_dim_t K, dnnl_dim_t N,
                                             dnnl_pack_type_t in_pack_type, dnnl_dim_t in_ld, dnnl_dim_t out_ld,
                                             dnnl_data_type_t in_dt, dnnl_data_type_t out_dt);
DNNL_API dnnl_status_t dnnl_transform_destroy(dnnl_transform_t transform);
DNNL_API dnnl_status_t dnnl_transform_generate(dnnl_transform_t transform);
DNNL_API dnnl_status_t dnnl_transform_execute(const_dnnl_transform_t transform, const void *in, void *out);

SPINEL_END_C
