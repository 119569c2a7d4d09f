// The eltwise and binary algorithms, as expressions.
#pragma once

#include "core/attributes.hpp"
#include "core/expression.hpp"

namespace spinel::ops {

// Throws unless the algorithm is an eltwise one that takes these parameters.
void check_eltwise(const EltwisePostOp &eltwise);
Value eltwise(const EltwisePostOp &eltwise, Value x);

constexpr bool reads_dst_backward(dnnl_alg_kind_t algorithm) { return algorithm >= dnnl_eltwise_relu_use_dst_for_bwd; }
// `data` is the forward result or argument, as that says.
Value eltwise_gradient(const EltwisePostOp &eltwise, Value data, Value gradient);

Value power(Value x, double exponent);

constexpr bool is_binary(dnnl_alg_kind_t algorithm) {
    return algorithm >= dnnl_binary_add && algorithm <= dnnl_binary_select;
}
// For all but dnnl_binary_select.
Value binary(dnnl_alg_kind_t algorithm, Value x, Value y);

} // namespace spinel::ops
