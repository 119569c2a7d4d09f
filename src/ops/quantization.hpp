// Scales, zero points and precomputed reductions, as arguments of an operation.
#pragma once

#include "core/primitive.hpp"

namespace spinel::ops {

constexpr int scales_of(int tensor) { return DNNL_ARG_ATTR_SCALES | tensor; }
constexpr int zero_points_of(int tensor) { return DNNL_ARG_ATTR_ZERO_POINTS | tensor; }
constexpr int reductions_of(int tensor) { return DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS | tensor; }

// Null where the attributes have none for that argument.
const Quantization *quantization_of(const Attributes &attributes, int id);

// Declares the arguments that the attributes call for. Refuses any that are not `supported`.
void declare_quantization(Operation &operation, std::initializer_list<int> supported);
// One of them, over the index space of its tensor. Empty where there is none.
Operand parameter(const Operation &operation, int id);

// Times the tensor's scales, if it has any.
Value scaled(const Operation &operation, int tensor, Value x);
// Sums of products, times the scales of both sides where they have any.
Value scaled(Value sums, const Operand &src_scale, const Operand &weights_scale);
// The scales that an RNN's attributes hold, over weights of these dimensions.
Operand rnn_scales(Plan &plan, const RnnWeightScales &scales, Shape dims);

// The value of a source tensor, less its zero points and times its scales.
Value load_dequantized(const Operation &operation, Expression &expression, int tensor);

} // namespace spinel::ops
