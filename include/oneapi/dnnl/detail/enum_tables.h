// One table per enumeration, of rows X(C name, C++ name, value). Each yields a C enum, a C++ enum class and the
// strings of dnnl_debug.h. An _ALIASES table holds second names for values of the table before it.
#pragma once

// clang-format off
#define SPINEL_ENUMERATOR_C(c_name, cpp_name, value) c_name = value,
#define SPINEL_ENUMERATOR_CPP(c_name, cpp_name, value) cpp_name = c_name,

#define SPINEL_STATUSES(X) \
    X(dnnl_success, success, 0) X(dnnl_out_of_memory, out_of_memory, 1) \
    X(dnnl_invalid_arguments, invalid_arguments, 2) X(dnnl_unimplemented, unimplemented, 3) \
    X(dnnl_last_impl_reached, last_impl_reached, 4) X(dnnl_runtime_error, runtime_error, 5) \
    X(dnnl_not_required, not_required, 6)

// Failures that only the graph API reports.
#define SPINEL_GRAPH_STATUSES(X) \
    X(dnnl_invalid_graph, invalid_graph, 7) X(dnnl_invalid_graph_op, invalid_graph_op, 8) \
    X(dnnl_invalid_shape, invalid_shape, 9) X(dnnl_invalid_data_type, invalid_data_type, 10)

// Types of both primitives and graphs. s4 and u4 hold two elements a byte, the first in the low half.
#define SPINEL_SHARED_DATA_TYPES(X) \
    X(dnnl_data_type_undef, undef, 0) X(dnnl_f16, f16, 1) X(dnnl_bf16, bf16, 2) X(dnnl_f32, f32, 3) \
    X(dnnl_s32, s32, 4) X(dnnl_s8, s8, 5) X(dnnl_u8, u8, 6) X(dnnl_f8_e5m2, f8_e5m2, 9) X(dnnl_f8_e4m3, f8_e4m3, 10) \
    X(dnnl_s4, s4, 11) X(dnnl_u4, u4, 12) X(dnnl_s64, s64, 16)

// e8m0 is a bare power of two: the scale type of the MX formats.
#define SPINEL_PRIMITIVE_DATA_TYPES(X) \
    X(dnnl_f64, f64, 7) X(dnnl_e8m0, e8m0, 13) X(dnnl_f4_e2m1, f4_e2m1, 14) X(dnnl_f4_e3m0, f4_e3m0, 15)

#define SPINEL_GRAPH_DATA_TYPES(X) \
    X(dnnl_boolean, boolean, 8)

// The narrowest type to which a primitive may round its f32 inputs; strict allows none.
#define SPINEL_FPMATH_MODES(X) \
    X(dnnl_fpmath_mode_strict, strict, 0) X(dnnl_fpmath_mode_bf16, bf16, 1) X(dnnl_fpmath_mode_f16, f16, 2) \
    X(dnnl_fpmath_mode_any, any, 3) X(dnnl_fpmath_mode_tf32, tf32, 4)

// The type of partial sums; strict means f32, or s32 for integers.
#define SPINEL_ACCUMULATION_MODES(X) \
    X(dnnl_accumulation_mode_strict, strict, 0) X(dnnl_accumulation_mode_relaxed, relaxed, 1) \
    X(dnnl_accumulation_mode_any, any, 2) X(dnnl_accumulation_mode_s32, s32, 3) X(dnnl_accumulation_mode_f32, f32, 4) \
    X(dnnl_accumulation_mode_f16, f16, 5)

#define SPINEL_ENGINE_KINDS(X) \
    X(dnnl_any_engine, any, 0) X(dnnl_cpu, cpu, 1) X(dnnl_gpu, gpu, 2)

#define SPINEL_STREAM_FLAGS(X) \
    X(dnnl_stream_in_order, in_order, 1) X(dnnl_stream_out_of_order, out_of_order, 2) \
    X(dnnl_stream_profiling, profiling, 4)
#define SPINEL_STREAM_FLAG_ALIASES(X) \
    X(dnnl_stream_default_flags, default_flags, 1)

// blocked covers every dense layout, plain strides included.
#define SPINEL_FORMAT_KINDS(X) \
    X(dnnl_format_kind_undef, undef, 0) X(dnnl_format_kind_any, any, 1) X(dnnl_blocked, blocked, 2) \
    X(dnnl_format_kind_opaque, opaque, 3) X(dnnl_format_kind_sparse, sparse, 4) \
    X(dnnl_format_kind_host_scalar, host_scalar, 5)

#define SPINEL_SPARSE_ENCODINGS(X) \
    X(dnnl_sparse_encoding_undef, undef, 0) X(dnnl_csr, csr, 1) X(dnnl_packed, packed, 2) X(dnnl_coo, coo, 3) \
    X(dnnl_grouped, grouped, 4)

// Times are in nanoseconds.
#define SPINEL_PROFILING_DATA_KINDS(X) \
    X(dnnl_profiling_data_kind_undef, undef, 0) X(dnnl_profiling_data_kind_time, time, 1)

// forward_training also writes what the backward pass needs; forward_inference does not.
#define SPINEL_PROP_KINDS(X) \
    X(dnnl_prop_kind_undef, undef, 0) X(dnnl_forward_training, forward_training, 64) \
    X(dnnl_forward_inference, forward_inference, 96) X(dnnl_backward, backward, 128) \
    X(dnnl_backward_data, backward_data, 160) X(dnnl_backward_weights, backward_weights, 192) \
    X(dnnl_backward_bias, backward_bias, 193)
#define SPINEL_PROP_KIND_ALIASES(X) \
    X(dnnl_forward, forward, 64)

#define SPINEL_PRIMITIVE_KINDS(X) \
    X(dnnl_undefined_primitive, undef, 0) X(dnnl_reorder, reorder, 1) X(dnnl_shuffle, shuffle, 2) \
    X(dnnl_concat, concat, 3) X(dnnl_sum, sum, 4) X(dnnl_convolution, convolution, 5) \
    X(dnnl_deconvolution, deconvolution, 6) X(dnnl_eltwise, eltwise, 7) X(dnnl_lrn, lrn, 8) \
    X(dnnl_batch_normalization, batch_normalization, 9) X(dnnl_inner_product, inner_product, 10) X(dnnl_rnn, rnn, 11) \
    X(dnnl_binary, binary, 13) X(dnnl_matmul, matmul, 14) X(dnnl_resampling, resampling, 15) \
    X(dnnl_pooling, pooling, 16) X(dnnl_reduction, reduction, 17) X(dnnl_prelu, prelu, 18) \
    X(dnnl_softmax, softmax, 19) X(dnnl_layer_normalization, layer_normalization, 20) \
    X(dnnl_group_normalization, group_normalization, 21)

#define SPINEL_ALGORITHMS(X) \
    X(dnnl_alg_kind_undef, undef, 0) X(dnnl_convolution_direct, convolution_direct, 1) \
    X(dnnl_convolution_winograd, convolution_winograd, 2) X(dnnl_convolution_auto, convolution_auto, 3) \
    X(dnnl_deconvolution_direct, deconvolution_direct, 0xa) \
    X(dnnl_deconvolution_winograd, deconvolution_winograd, 0xb) X(dnnl_eltwise_relu, eltwise_relu, 0x20) \
    X(dnnl_eltwise_tanh, eltwise_tanh, 0x21) X(dnnl_eltwise_elu, eltwise_elu, 0x22) \
    X(dnnl_eltwise_square, eltwise_square, 0x23) X(dnnl_eltwise_abs, eltwise_abs, 0x24) \
    X(dnnl_eltwise_sqrt, eltwise_sqrt, 0x25) X(dnnl_eltwise_linear, eltwise_linear, 0x26) \
    X(dnnl_eltwise_soft_relu, eltwise_soft_relu, 0x27) X(dnnl_eltwise_hardsigmoid, eltwise_hardsigmoid, 0x28) \
    X(dnnl_eltwise_logistic, eltwise_logistic, 0x29) X(dnnl_eltwise_exp, eltwise_exp, 0x2a) \
    X(dnnl_eltwise_gelu_tanh, eltwise_gelu_tanh, 0x2b) X(dnnl_eltwise_swish, eltwise_swish, 0x2c) \
    X(dnnl_eltwise_log, eltwise_log, 0x2d) X(dnnl_eltwise_clip, eltwise_clip, 0x2e) \
    X(dnnl_eltwise_clip_v2, eltwise_clip_v2, 0x2f) X(dnnl_eltwise_pow, eltwise_pow, 0x30) \
    X(dnnl_eltwise_gelu_erf, eltwise_gelu_erf, 0x31) X(dnnl_eltwise_round, eltwise_round, 0x32) \
    X(dnnl_eltwise_mish, eltwise_mish, 0x33) X(dnnl_eltwise_hardswish, eltwise_hardswish, 0x34) \
    X(dnnl_eltwise_relu_use_dst_for_bwd, eltwise_relu_use_dst_for_bwd, 0x100) \
    X(dnnl_eltwise_tanh_use_dst_for_bwd, eltwise_tanh_use_dst_for_bwd, 0x101) \
    X(dnnl_eltwise_elu_use_dst_for_bwd, eltwise_elu_use_dst_for_bwd, 0x102) \
    X(dnnl_eltwise_sqrt_use_dst_for_bwd, eltwise_sqrt_use_dst_for_bwd, 0x103) \
    X(dnnl_eltwise_logistic_use_dst_for_bwd, eltwise_logistic_use_dst_for_bwd, 0x104) \
    X(dnnl_eltwise_exp_use_dst_for_bwd, eltwise_exp_use_dst_for_bwd, 0x105) \
    X(dnnl_eltwise_clip_v2_use_dst_for_bwd, eltwise_clip_v2_use_dst_for_bwd, 0x106) \
    X(dnnl_pooling_max, pooling_max, 0x1ff) X(dnnl_pooling_avg_include_padding, pooling_avg_include_padding, 0x2ff) \
    X(dnnl_pooling_avg_exclude_padding, pooling_avg_exclude_padding, 0x3ff) \
    X(dnnl_lrn_across_channels, lrn_across_channels, 0xaff) X(dnnl_lrn_within_channel, lrn_within_channel, 0xbff) \
    X(dnnl_vanilla_rnn, vanilla_rnn, 0x1fff) X(dnnl_vanilla_lstm, vanilla_lstm, 0x2fff) \
    X(dnnl_vanilla_gru, vanilla_gru, 0x3fff) X(dnnl_lbr_gru, lbr_gru, 0x4fff) \
    X(dnnl_vanilla_augru, vanilla_augru, 0x5fff) X(dnnl_lbr_augru, lbr_augru, 0x6fff) \
    X(dnnl_binary_add, binary_add, 0x1fff0) X(dnnl_binary_mul, binary_mul, 0x1fff1) \
    X(dnnl_binary_max, binary_max, 0x1fff2) X(dnnl_binary_min, binary_min, 0x1fff3) \
    X(dnnl_binary_div, binary_div, 0x1fff4) X(dnnl_binary_sub, binary_sub, 0x1fff5) \
    X(dnnl_binary_ge, binary_ge, 0x1fff6) X(dnnl_binary_gt, binary_gt, 0x1fff7) X(dnnl_binary_le, binary_le, 0x1fff8) \
    X(dnnl_binary_lt, binary_lt, 0x1fff9) X(dnnl_binary_eq, binary_eq, 0x1fffa) X(dnnl_binary_ne, binary_ne, 0x1fffb) \
    X(dnnl_binary_select, binary_select, 0x1fffc) X(dnnl_resampling_nearest, resampling_nearest, 0x2fff0) \
    X(dnnl_resampling_linear, resampling_linear, 0x2fff1) X(dnnl_reduction_max, reduction_max, 0x2fff2) \
    X(dnnl_reduction_min, reduction_min, 0x2fff3) X(dnnl_reduction_sum, reduction_sum, 0x2fff4) \
    X(dnnl_reduction_mul, reduction_mul, 0x2fff5) X(dnnl_reduction_mean, reduction_mean, 0x2fff6) \
    X(dnnl_reduction_norm_lp_max, reduction_norm_lp_max, 0x2fff7) \
    X(dnnl_reduction_norm_lp_sum, reduction_norm_lp_sum, 0x2fff8) \
    X(dnnl_reduction_norm_lp_power_p_max, reduction_norm_lp_power_p_max, 0x2fff9) \
    X(dnnl_reduction_norm_lp_power_p_sum, reduction_norm_lp_power_p_sum, 0x2fffa) \
    X(dnnl_softmax_accurate, softmax_accurate, 0x30000) X(dnnl_softmax_log, softmax_log, 0x30001)

// use_global_stats reads the mean and variance instead of computing them.
#define SPINEL_NORMALIZATION_FLAGS(X) \
    X(dnnl_normalization_flags_none, none, 0) X(dnnl_use_global_stats, use_global_stats, 1) \
    X(dnnl_use_scale, use_scale, 2) X(dnnl_use_shift, use_shift, 4) X(dnnl_fuse_norm_relu, fuse_norm_relu, 8) \
    X(dnnl_fuse_norm_add_relu, fuse_norm_add_relu, 0x10) X(dnnl_rms_norm, rms_norm, 0x20)

// Weight gradients are added to their buffers unless diff_weights_overwrite is set.
#define SPINEL_RNN_FLAGS(X) \
    X(dnnl_rnn_flags_undef, undef, 0) X(dnnl_rnn_flags_diff_weights_overwrite, diff_weights_overwrite, 1)

#define SPINEL_RNN_DIRECTIONS(X) \
    X(dnnl_rnn_direction_undef, undef, 0) X(dnnl_unidirectional_left2right, unidirectional_left2right, 1) \
    X(dnnl_unidirectional_right2left, unidirectional_right2left, 2) \
    X(dnnl_bidirectional_concat, bidirectional_concat, 3) X(dnnl_bidirectional_sum, bidirectional_sum, 4)

// Who supplies temporary memory. In user mode, pass it to each execution as DNNL_ARG_SCRATCHPAD.
#define SPINEL_SCRATCHPAD_MODES(X) \
    X(dnnl_scratchpad_mode_library, library, 0) X(dnnl_scratchpad_mode_user, user, 1)

// Stochastic rounding takes its seed from DNNL_ARG_ATTR_ROUNDING_SEED.
#define SPINEL_ROUNDING_MODES(X) \
    X(dnnl_rounding_mode_environment, environment, 0) X(dnnl_rounding_mode_stochastic, stochastic, 1)

// static_sazp reads the scales and zero points that you pass; the dynamic modes compute and write the scales.
#define SPINEL_QUANTIZATION_MODES(X) \
    X(dnnl_quantization_mode_undef, undef, 0) X(dnnl_quantization_mode_static_sazp, static_sazp, 1) \
    X(dnnl_quantization_mode_dynamic_mx, dynamic_mx, 2) X(dnnl_quantization_mode_dynamic_fp, dynamic_fp, 3)

// A suffix names the type of the answer: _s32 int, _s64 dnnl_dim_t, _f32 float, _str text, _md a descriptor.
#define SPINEL_QUERIES(X) \
    X(dnnl_query_undef, undef, 0) X(dnnl_query_engine, engine, 1) X(dnnl_query_primitive_kind, primitive_kind, 2) \
    X(dnnl_query_num_of_inputs_s32, num_of_inputs_s32, 3) X(dnnl_query_num_of_outputs_s32, num_of_outputs_s32, 4) \
    X(dnnl_query_time_estimate_f64, time_estimate_f64, 5) \
    X(dnnl_query_memory_consumption_s64, memory_consumption_s64, 6) \
    X(dnnl_query_scratchpad_engine, scratchpad_engine, 7) X(dnnl_query_impl_info_str, impl_info_str, 8) \
    X(dnnl_query_reorder_src_engine, reorder_src_engine, 9) X(dnnl_query_reorder_dst_engine, reorder_dst_engine, 10) \
    X(dnnl_query_prop_kind, prop_kind, 11) X(dnnl_query_cache_blob_id_size_s64, cache_blob_id_size_s64, 12) \
    X(dnnl_query_cache_blob_id, cache_blob_id, 13) X(dnnl_query_strides, strides, 14) \
    X(dnnl_query_dilations, dilations, 15) X(dnnl_query_padding_l, padding_l, 16) \
    X(dnnl_query_padding_r, padding_r, 17) X(dnnl_query_epsilon_f32, epsilon_f32, 18) X(dnnl_query_flags, flags, 19) \
    X(dnnl_query_alg_kind, alg_kind, 20) X(dnnl_query_alpha_f32, alpha_f32, 21) X(dnnl_query_beta_f32, beta_f32, 22) \
    X(dnnl_query_axis_s32, axis_s32, 23) X(dnnl_query_local_size_s64, local_size_s64, 24) \
    X(dnnl_query_k_f32, k_f32, 25) X(dnnl_query_p_f32, p_f32, 26) X(dnnl_query_factors, factors, 27) \
    X(dnnl_query_cell_kind, cell_kind, 28) X(dnnl_query_direction, direction, 29) \
    X(dnnl_query_activation_kind, activation_kind, 30) X(dnnl_query_kernel, kernel, 31) \
    X(dnnl_query_group_size_s64, group_size_s64, 32) X(dnnl_query_src_md, src_md, 129) \
    X(dnnl_query_diff_src_md, diff_src_md, 130) X(dnnl_query_weights_md, weights_md, 131) \
    X(dnnl_query_diff_weights_md, diff_weights_md, 132) X(dnnl_query_dst_md, dst_md, 133) \
    X(dnnl_query_diff_dst_md, diff_dst_md, 134) X(dnnl_query_workspace_md, workspace_md, 135) \
    X(dnnl_query_scratchpad_md, scratchpad_md, 136) X(dnnl_query_exec_arg_md, exec_arg_md, 255) \
    X(dnnl_query_ndims_s32, ndims_s32, 256) X(dnnl_query_dims, dims, 257) X(dnnl_query_data_type, data_type, 258) \
    X(dnnl_query_submemory_offset_s64, submemory_offset_s64, 259) X(dnnl_query_padded_dims, padded_dims, 260) \
    X(dnnl_query_padded_offsets, padded_offsets, 261) X(dnnl_query_format_kind, format_kind, 262) \
    X(dnnl_query_inner_nblks_s32, inner_nblks_s32, 263) X(dnnl_query_inner_blks, inner_blks, 264) \
    X(dnnl_query_inner_idxs, inner_idxs, 265) X(dnnl_query_sparse_encoding, sparse_encoding, 266) \
    X(dnnl_query_nnz_s64, nnz_s64, 267) X(dnnl_query_num_handles_s32, num_handles_s32, 268)

// Bit sets: an instruction set has all the bits of those it includes.
#define SPINEL_CPU_ISAS(X) \
    X(dnnl_cpu_isa_default, isa_default, 0) X(dnnl_cpu_isa_sse41, sse41, 1) X(dnnl_cpu_isa_avx, avx, 3) \
    X(dnnl_cpu_isa_avx2, avx2, 7) X(dnnl_cpu_isa_avx2_vnni, avx2_vnni, 0xf) \
    X(dnnl_cpu_isa_avx2_vnni_2, avx2_vnni_2, 0x1f) X(dnnl_cpu_isa_avx512_core, avx512_core, 0x27) \
    X(dnnl_cpu_isa_avx512_core_vnni, avx512_core_vnni, 0x67) X(dnnl_cpu_isa_avx512_core_bf16, avx512_core_bf16, 0xe7) \
    X(dnnl_cpu_isa_avx10_1_512, avx10_1_512, 0x1ef) X(dnnl_cpu_isa_avx10_1_512_amx, avx10_1_512_amx, 0xfef) \
    X(dnnl_cpu_isa_avx10_1_512_amx_fp16, avx10_1_512_amx_fp16, 0x1fef) X(dnnl_cpu_isa_avx10_2, avx10_2, 0x201ff) \
    X(dnnl_cpu_isa_avx10_2_amx_2, avx10_2_amx_2, 0x22fff)
#define SPINEL_CPU_ISA_ALIASES(X) \
    X(dnnl_cpu_isa_avx512_core_fp16, avx512_core_fp16, 0x1ef) X(dnnl_cpu_isa_avx512_core_amx, avx512_core_amx, 0xfef) \
    X(dnnl_cpu_isa_avx512_core_amx_fp16, avx512_core_amx_fp16, 0x1fef) \
    X(dnnl_cpu_isa_avx10_2_512, avx10_2_512, 0x201ff) X(dnnl_cpu_isa_avx10_2_512_amx_2, avx10_2_512_amx_2, 0x22fff)

#define SPINEL_CPU_ISA_HINTS(X) \
    X(dnnl_cpu_isa_no_hints, no_hints, 0) X(dnnl_cpu_isa_prefer_ymm, prefer_ymm, 1)

// Layouts of a microkernel's B matrix; pack32 interleaves rows so that 32 bits hold neighbours along K.
#define SPINEL_PACK_TYPES(X) \
    X(dnnl_pack_type_undef, undef, 0) X(dnnl_pack_type_no_trans, no_trans, 1) X(dnnl_pack_type_trans, trans, 2) \
    X(dnnl_pack_type_pack32, pack32, 3)
// clang-format on
