// The enumerations of the graph API, in the row format of enum_tables.h.
#pragma once

// clang-format off
// any lets compilation choose; opaque is a layout so chosen, known only by its id.
#define SPINEL_GRAPH_LAYOUT_TYPES(X) \
    X(dnnl_graph_layout_type_undef, undef, 0) X(dnnl_graph_layout_type_any, any, 1) \
    X(dnnl_graph_layout_type_strided, strided, 2) X(dnnl_graph_layout_type_opaque, opaque, 3)

// A constant tensor keeps its contents between executions, so the library may cache a packed copy.
#define SPINEL_GRAPH_TENSOR_PROPERTIES(X) \
    X(dnnl_graph_tensor_property_undef, undef, 0) X(dnnl_graph_tensor_property_variable, variable, 1) \
    X(dnnl_graph_tensor_property_constant, constant, 2) X(dnnl_graph_tensor_property_host_scalar, host_scalar, 3)

// debug puts each operation in a partition of its own.
#define SPINEL_GRAPH_PARTITION_POLICIES(X) \
    X(dnnl_graph_partition_policy_fusion, fusion, 1) X(dnnl_graph_partition_policy_debug, debug, 2)

#define SPINEL_GRAPH_DUMP_MODES(X) \
    X(dnnl_graph_dump_mode_none, none, 0) X(dnnl_graph_dump_mode_subgraph, subgraph, 1) \
    X(dnnl_graph_dump_mode_graph, graph, 2)

#define SPINEL_GRAPH_OP_KINDS(X) \
    X(dnnl_graph_op_abs, Abs, 0) X(dnnl_graph_op_abs_backward, AbsBackward, 1) X(dnnl_graph_op_add, Add, 2) \
    X(dnnl_graph_op_avg_pool, AvgPool, 3) X(dnnl_graph_op_avg_pool_backward, AvgPoolBackward, 4) \
    X(dnnl_graph_op_batch_norm_backward, BatchNormTrainingBackward, 5) \
    X(dnnl_graph_op_batch_norm_forward_training, BatchNormForwardTraining, 6) \
    X(dnnl_graph_op_batch_norm_inference, BatchNormInference, 7) X(dnnl_graph_op_bias_add, BiasAdd, 8) \
    X(dnnl_graph_op_bias_add_backward, BiasAddBackward, 9) X(dnnl_graph_op_clamp, Clamp, 10) \
    X(dnnl_graph_op_clamp_backward, ClampBackward, 11) X(dnnl_graph_op_concat, Concat, 12) \
    X(dnnl_graph_op_convolution, Convolution, 13) \
    X(dnnl_graph_op_convolution_backward_data, ConvolutionBackwardData, 14) \
    X(dnnl_graph_op_convolution_backward_weights, ConvolutionBackwardWeights, 15) \
    X(dnnl_graph_op_conv_transpose, ConvTranspose, 16) \
    X(dnnl_graph_op_conv_transpose_backward_data, ConvTransposeBackwardData, 17) \
    X(dnnl_graph_op_conv_transpose_backward_weights, ConvTransposeBackwardWeights, 18) \
    X(dnnl_graph_op_dequantize, Dequantize, 19) X(dnnl_graph_op_divide, Divide, 20) \
    X(dnnl_graph_op_dynamic_dequantize, DynamicDequantize, 21) X(dnnl_graph_op_dynamic_quantize, DynamicQuantize, 22) \
    X(dnnl_graph_op_elu, Elu, 23) X(dnnl_graph_op_elu_backward, EluBackward, 24) X(dnnl_graph_op_end, End, 25) \
    X(dnnl_graph_op_exp, Exp, 26) X(dnnl_graph_op_gelu, GELU, 27) X(dnnl_graph_op_gelu_backward, GELUBackward, 28) \
    X(dnnl_graph_op_hard_swish, HardSwish, 29) X(dnnl_graph_op_hard_swish_backward, HardSwishBackward, 30) \
    X(dnnl_graph_op_interpolate, Interpolate, 31) X(dnnl_graph_op_interpolate_backward, InterpolateBackward, 32) \
    X(dnnl_graph_op_layer_norm, LayerNorm, 33) X(dnnl_graph_op_layer_norm_backward, LayerNormBackward, 34) \
    X(dnnl_graph_op_leaky_relu, LeakyReLU, 35) X(dnnl_graph_op_log, Log, 36) \
    X(dnnl_graph_op_log_softmax, LogSoftmax, 37) X(dnnl_graph_op_log_softmax_backward, LogSoftmaxBackward, 38) \
    X(dnnl_graph_op_matmul, MatMul, 39) X(dnnl_graph_op_maximum, Maximum, 40) X(dnnl_graph_op_max_pool, MaxPool, 41) \
    X(dnnl_graph_op_max_pool_backward, MaxPoolBackward, 42) X(dnnl_graph_op_minimum, Minimum, 43) \
    X(dnnl_graph_op_mish, Mish, 44) X(dnnl_graph_op_mish_backward, MishBackward, 45) \
    X(dnnl_graph_op_multiply, Multiply, 46) X(dnnl_graph_op_prelu, PReLU, 47) \
    X(dnnl_graph_op_prelu_backward, PReLUBackward, 48) X(dnnl_graph_op_quantize, Quantize, 49) \
    X(dnnl_graph_op_reciprocal, Reciprocal, 50) X(dnnl_graph_op_reduce_l1, ReduceL1, 51) \
    X(dnnl_graph_op_reduce_l2, ReduceL2, 52) X(dnnl_graph_op_reduce_max, ReduceMax, 53) \
    X(dnnl_graph_op_reduce_mean, ReduceMean, 54) X(dnnl_graph_op_reduce_min, ReduceMin, 55) \
    X(dnnl_graph_op_reduce_prod, ReduceProd, 56) X(dnnl_graph_op_reduce_sum, ReduceSum, 57) \
    X(dnnl_graph_op_relu, ReLU, 58) X(dnnl_graph_op_relu_backward, ReLUBackward, 59) \
    X(dnnl_graph_op_reorder, Reorder, 60) X(dnnl_graph_op_round, Round, 61) X(dnnl_graph_op_sigmoid, Sigmoid, 62) \
    X(dnnl_graph_op_sigmoid_backward, SigmoidBackward, 63) X(dnnl_graph_op_softmax, SoftMax, 64) \
    X(dnnl_graph_op_softmax_backward, SoftMaxBackward, 65) X(dnnl_graph_op_softplus, SoftPlus, 66) \
    X(dnnl_graph_op_softplus_backward, SoftPlusBackward, 67) X(dnnl_graph_op_sqrt, Sqrt, 68) \
    X(dnnl_graph_op_sqrt_backward, SqrtBackward, 69) X(dnnl_graph_op_square, Square, 70) \
    X(dnnl_graph_op_squared_difference, SquaredDifference, 71) X(dnnl_graph_op_static_reshape, StaticReshape, 72) \
    X(dnnl_graph_op_static_transpose, StaticTranspose, 73) X(dnnl_graph_op_subtract, Subtract, 74) \
    X(dnnl_graph_op_tanh, Tanh, 75) X(dnnl_graph_op_tanh_backward, TanhBackward, 76) \
    X(dnnl_graph_op_type_cast, TypeCast, 77) X(dnnl_graph_op_wildcard, Wildcard, 78) \
    X(dnnl_graph_op_hard_sigmoid, HardSigmoid, 79) X(dnnl_graph_op_hard_sigmoid_backward, HardSigmoidBackward, 80) \
    X(dnnl_graph_op_select, Select, 81) X(dnnl_graph_op_pow, Pow, 82) X(dnnl_graph_op_group_norm, GroupNorm, 83) \
    X(dnnl_graph_op_gen_index, GenIndex, 84) X(dnnl_graph_op_greater_equal, GreaterEqual, 85) \
    X(dnnl_graph_op_rms_norm, RMSNorm, 86) X(dnnl_graph_op_dropout, Dropout, 87) \
    X(dnnl_graph_op_last_symbol, LastSymbol, 88)

// The value tells the type: float from 0x1, floats from 0x20, int64_t from 0x30, int64_ts from 0x40, bool from 0x60
// and string from 0x80.
#define SPINEL_GRAPH_OP_ATTRS(X) \
    X(dnnl_graph_op_attr_undef, undef, 0) X(dnnl_graph_op_attr_alpha, alpha, 1) X(dnnl_graph_op_attr_beta, beta, 2) \
    X(dnnl_graph_op_attr_epsilon, epsilon, 3) X(dnnl_graph_op_attr_max, max, 4) X(dnnl_graph_op_attr_min, min, 5) \
    X(dnnl_graph_op_attr_momentum, momentum, 6) X(dnnl_graph_op_attr_scales, scales, 0x20) \
    X(dnnl_graph_op_attr_axis, axis, 0x30) X(dnnl_graph_op_attr_begin_norm_axis, begin_norm_axis, 0x31) \
    X(dnnl_graph_op_attr_groups, groups, 0x32) X(dnnl_graph_op_attr_axes, axes, 0x40) \
    X(dnnl_graph_op_attr_dilations, dilations, 0x41) X(dnnl_graph_op_attr_dst_shape, dst_shape, 0x42) \
    X(dnnl_graph_op_attr_kernel, kernel, 0x43) X(dnnl_graph_op_attr_order, order, 0x44) \
    X(dnnl_graph_op_attr_output_padding, output_padding, 0x45) X(dnnl_graph_op_attr_pads_begin, pads_begin, 0x46) \
    X(dnnl_graph_op_attr_pads_end, pads_end, 0x47) X(dnnl_graph_op_attr_shape, shape, 0x48) \
    X(dnnl_graph_op_attr_sizes, sizes, 0x49) X(dnnl_graph_op_attr_src_shape, src_shape, 0x4a) \
    X(dnnl_graph_op_attr_strides, strides, 0x4b) X(dnnl_graph_op_attr_weights_shape, weights_shape, 0x4c) \
    X(dnnl_graph_op_attr_zps, zps, 0x4d) X(dnnl_graph_op_attr_group_shape, group_shape, 0x4e) \
    X(dnnl_graph_op_attr_exclude_pad, exclude_pad, 0x60) X(dnnl_graph_op_attr_keep_dims, keep_dims, 0x61) \
    X(dnnl_graph_op_attr_keep_stats, keep_stats, 0x62) \
    X(dnnl_graph_op_attr_per_channel_broadcast, per_channel_broadcast, 0x63) \
    X(dnnl_graph_op_attr_special_zero, special_zero, 0x64) X(dnnl_graph_op_attr_transpose_a, transpose_a, 0x65) \
    X(dnnl_graph_op_attr_transpose_b, transpose_b, 0x66) X(dnnl_graph_op_attr_use_affine, use_affine, 0x67) \
    X(dnnl_graph_op_attr_use_dst, use_dst, 0x68) X(dnnl_graph_op_attr_auto_broadcast, auto_broadcast, 0x80) \
    X(dnnl_graph_op_attr_auto_pad, auto_pad, 0x81) \
    X(dnnl_graph_op_attr_coordinate_transformation_mode, coordinate_transformation_mode, 0x82) \
    X(dnnl_graph_op_attr_data_format, data_format, 0x83) X(dnnl_graph_op_attr_mode, mode, 0x84) \
    X(dnnl_graph_op_attr_qtype, qtype, 0x85) X(dnnl_graph_op_attr_rounding_type, rounding_type, 0x86) \
    X(dnnl_graph_op_attr_weights_format, weights_format, 0x87) \
    X(dnnl_graph_op_attr_accumulation_mode, accumulation_mode, 0x88) X(dnnl_graph_op_attr_end, end, 0xff)
// clang-format on
