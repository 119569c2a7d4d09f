// Scales, zero points and precomputed reductions, as arguments of an operation.
#pragma once

#include "core/primitive.hpp"

namespace spinel::ops {

constexpr int scales_of(int tensor) { return DNNL_ARG_ATTR_SCALES | tensor; }
constexpr int zero_points_of(int tensor) { return DNNL_ARG_ATTR_ZERO_POINTS | tensor; }
constexpr int reductions_of(int tensor) { return DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS | tensor; }

// Null where the attributes have none for that argument.
const Quantization *quantization_of(const Operation &operation, int id);

// Declares the arguments that the attributes call for. Refuses any that are not `supported`.
void declare_quantization(Operation &operation, std::initializer_list<int> supported);
// One of them, over the index space of its tensor. Empty where there is none.
Operand parameter(const Operation &operation, int id);

// The value of a source tensor, less its zero points and times its scales.
Value load_dequantized(const Operation &operation, Expression &expression, int tensor);

} // namespace spinel::ops
