// Part of dnnl.h: attributes, which adjust what a primitive computes, and post-ops, which it applies to its result.
#pragma once

#include "oneapi/dnnl/dnnl_types.h"

SPINEL_BEGIN_C

DNNL_API dnnl_status_t dnnl_primitive_attr_create(dnnl_primitive_attr_t *attr);
DNNL_API dnnl_status_t dnnl_primitive_attr_clone(dnnl_primitive_attr_t *copy, const_dnnl_primitive_attr_t attr);
DNNL_API dnnl_status_t dnnl_primitive_attr_destroy(dnnl_primitive_attr_t attr);

DNNL_API dnnl_status_t dnnl_primitive_attr_get_scratchpad_mode(const_dnnl_primitive_attr_t attr,
                                                               dnnl_scratchpad_mode_t *mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_scratchpad_mode(dnnl_primitive_attr_t attr, dnnl_scratchpad_mode_t mode);

// Numerics. `apply_to_int` has integer weights converted to floating point (weight decompression).
DNNL_API dnnl_status_t dnnl_primitive_attr_get_fpmath_mode(const_dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t *mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_fpmath_mode(dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_fpmath_mode_v2(const_dnnl_primitive_attr_t attr,
                                                              dnnl_fpmath_mode_t *mode, int *apply_to_int);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_fpmath_mode_v2(dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t mode,
                                                              int apply_to_int);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_accumulation_mode(const_dnnl_primitive_attr_t attr,
                                                                 dnnl_accumulation_mode_t *mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_accumulation_mode(dnnl_primitive_attr_t attr,
                                                                 dnnl_accumulation_mode_t mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_deterministic(const_dnnl_primitive_attr_t attr, int *value);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_deterministic(dnnl_primitive_attr_t attr, int value);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_rounding(dnnl_primitive_attr_t attr, int arg,
                                                        dnnl_rounding_mode_t *mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_rounding(dnnl_primitive_attr_t attr, int arg, dnnl_rounding_mode_t mode);

// Dropout of the result. `mask` describes the tensor that records which elements were kept.
DNNL_API dnnl_status_t dnnl_primitive_attr_get_dropout(const_dnnl_primitive_attr_t attr,
                                                       const_dnnl_memory_desc_t *mask);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_dropout(dnnl_primitive_attr_t attr, const_dnnl_memory_desc_t mask);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_dropout_v2(const_dnnl_primitive_attr_t attr,
                                                          const_dnnl_memory_desc_t *mask, dnnl_data_type_t *seed_dt,
                                                          int *use_offset, int *use_host_scalars);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_dropout_v2(dnnl_primitive_attr_t attr, const_dnnl_memory_desc_t mask,
                                                          dnnl_data_type_t seed_dt, int use_offset,
                                                          int use_host_scalars);

// Quantization of tensor `arg`: real = scale * (stored - zero point). Bit i of `mask` says that the values vary along
// axis i, and `group_dims` says how many neighbours along the last axes share one. The values come at execution, as
// DNNL_ARG_ATTR_SCALES | arg and DNNL_ARG_ATTR_ZERO_POINTS | arg.
DNNL_API dnnl_status_t dnnl_primitive_attr_set_scales_mask(dnnl_primitive_attr_t attr, int arg, int mask);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_scales(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                      const dnnl_dims_t group_dims, dnnl_data_type_t data_type);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_scales_v2(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                         const dnnl_dims_t group_dims, dnnl_data_type_t data_type,
                                                         int is_on_host);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_scales_v3(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                         const dnnl_dims_t group_dims, dnnl_data_type_t data_type,
                                                         int is_on_host, dnnl_quantization_mode_t mode);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_zero_points_mask(dnnl_primitive_attr_t attr, int arg, int mask);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_zero_points(dnnl_primitive_attr_t attr, int arg, int mask,
                                                           int group_ndims, const dnnl_dims_t group_dims,
                                                           dnnl_data_type_t data_type);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_zero_points_v2(dnnl_primitive_attr_t attr, int arg, int mask,
                                                              int group_ndims, const dnnl_dims_t group_dims,
                                                              dnnl_data_type_t data_type, int is_on_host);
/// Promises the sums of `arg` over each group, which the weights' zero points are multiplied by.
DNNL_API dnnl_status_t dnnl_primitive_attr_set_precomputed_reductions(dnnl_primitive_attr_t attr, int arg, int mask,
                                                                      int group_ndims, const dnnl_dims_t group_dims,
                                                                      dnnl_data_type_t data_type);

// Quantization of RNNs: stored = scale * real + shift.
DNNL_API dnnl_status_t dnnl_primitive_attr_get_rnn_data_qparams(const_dnnl_primitive_attr_t attr, float *scale,
                                                                float *shift);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_rnn_data_qparams(dnnl_primitive_attr_t attr, float scale, float shift);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_rnn_weights_qparams(const_dnnl_primitive_attr_t attr, dnnl_dim_t *count,
                                                                   int *mask, const float **scales);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_rnn_weights_qparams(dnnl_primitive_attr_t attr, dnnl_dim_t count,
                                                                   int mask, const float *scales);
DNNL_API dnnl_status_t dnnl_primitive_attr_get_rnn_weights_projection_qparams(const_dnnl_primitive_attr_t attr,
                                                                              dnnl_dim_t *count, int *mask,
                                                                              const float **scales);
DNNL_API dnnl_status_t dnnl_primitive_attr_set_rnn_weights_projection_qparams(dnnl_primitive_attr_t attr,
                                                                              dnnl_dim_t count, int mask,
                                                                              const float *scales);

DNNL_API dnnl_status_t dnnl_primitive_attr_get_post_ops(const_dnnl_primitive_attr_t attr,
                                                        const_dnnl_post_ops_t *post_ops);
/// Stores a copy.
DNNL_API dnnl_status_t dnnl_primitive_attr_set_post_ops(dnnl_primitive_attr_t attr, const_dnnl_post_ops_t post_ops);

// Post-ops run in the order in which they were appended.
DNNL_API dnnl_status_t dnnl_post_ops_create(dnnl_post_ops_t *post_ops);
DNNL_API dnnl_status_t dnnl_post_ops_clone(dnnl_post_ops_t *copy, const_dnnl_post_ops_t post_ops);
DNNL_API dnnl_status_t dnnl_post_ops_destroy(dnnl_post_ops_t post_ops);
DNNL_API int dnnl_post_ops_len(const_dnnl_post_ops_t post_ops);
DNNL_API dnnl_primitive_kind_t dnnl_post_ops_get_kind(const_dnnl_post_ops_t post_ops, int index);

/// Adds scale * (old destination - zero_point), reading the destination as `data_type` unless that is undef.
DNNL_API dnnl_status_t dnnl_post_ops_append_sum(dnnl_post_ops_t post_ops, float scale, int32_t zero_point,
                                                dnnl_data_type_t data_type);
DNNL_API dnnl_status_t dnnl_post_ops_get_params_sum(const_dnnl_post_ops_t post_ops, int index, float *scale,
                                                    int32_t *zero_point, dnnl_data_type_t *data_type);

DNNL_API dnnl_status_t dnnl_post_ops_append_eltwise(dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm, float alpha,
                                                    float beta);
DNNL_API dnnl_status_t dnnl_post_ops_get_params_eltwise(const_dnnl_post_ops_t post_ops, int index,
                                                        dnnl_alg_kind_t *algorithm, float *alpha, float *beta);

/// The operand comes as DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_SRC_1, and broadcasts.
DNNL_API dnnl_status_t dnnl_post_ops_append_binary(dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm,
                                                   const_dnnl_memory_desc_t src1);
DNNL_API dnnl_status_t dnnl_post_ops_get_params_binary(const_dnnl_post_ops_t post_ops, int index,
                                                       dnnl_alg_kind_t *algorithm, const_dnnl_memory_desc_t *src1);
/// `src2` is the condition of dnnl_binary_select.
DNNL_API dnnl_status_t dnnl_post_ops_append_binary_v2(dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm,
                                                      const_dnnl_memory_desc_t src1, const_dnnl_memory_desc_t src2);
DNNL_API dnnl_status_t dnnl_post_ops_get_params_binary_v2(const_dnnl_post_ops_t post_ops, int index,
                                                          dnnl_alg_kind_t *algorithm, const_dnnl_memory_desc_t *src1,
                                                          const_dnnl_memory_desc_t *src2);

/// The slopes vary along the axes in `mask` and come as DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_WEIGHTS.
DNNL_API dnnl_status_t dnnl_post_ops_append_prelu(dnnl_post_ops_t post_ops, int mask);
DNNL_API dnnl_status_t dnnl_post_ops_get_params_prelu(const_dnnl_post_ops_t post_ops, int index, int *mask);

/// A depthwise convolution fused after a 1x1 convolution.
DNNL_API dnnl_status_t dnnl_post_ops_append_dw(dnnl_post_ops_t post_ops, dnnl_data_type_t weights_dt,
                                               dnnl_data_type_t bias_dt, dnnl_data_type_t dst_dt, dnnl_dim_t kernel,
                                               dnnl_dim_t stride, dnnl_dim_t padding_l);
DNNL_API dnnl_status_t dnnl_post_ops_get_params_dw(const_dnnl_post_ops_t post_ops, int index,
                                                   dnnl_data_type_t *weights_dt, dnnl_data_type_t *bias_dt,
                                                   dnnl_data_type_t *dst_dt, dnnl_dim_t *kernel, dnnl_dim_t *stride,
                                                   dnnl_dim_t *padding_l);

SPINEL_END_C
