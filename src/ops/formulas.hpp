// The eltwise, binary and reduction algorithms, as expressions.
#pragma once

#include "core/attributes.hpp"
#include "core/expression.hpp"

namespace spinel::ops {

// Throws unless the algorithm is an eltwise one that takes these parameters.
void check_eltwise(const EltwisePostOp &eltwise);
Value eltwise(const EltwisePostOp &eltwise, Value x);

// The algorithm that computes the same forward pass.
dnnl_alg_kind_t forward_form(dnnl_alg_kind_t algorithm);
constexpr bool reads_dst_backward(dnnl_alg_kind_t algorithm) { return algorithm >= dnnl_eltwise_relu_use_dst_for_bwd; }
// `data` is the forward result or argument, as that says.
Value eltwise_gradient(const EltwisePostOp &eltwise, Value data, Value gradient);

Value power(Value x, double exponent);

constexpr bool is_binary(dnnl_alg_kind_t algorithm) {
    return algorithm >= dnnl_binary_add && algorithm <= dnnl_binary_select;
}
// For all but dnnl_binary_select.
Value binary(dnnl_alg_kind_t algorithm, Value x, Value y);

constexpr bool is_norm(dnnl_alg_kind_t algorithm) { return algorithm >= dnnl_reduction_norm_lp_max; }
// Over `count` points of the `axes`.
Value reduce(dnnl_alg_kind_t algorithm, Value x, unsigned axes, Dim count, double p, double epsilon);

// What dropout leaves of x.
Value thinned(Value x, Value kept, Value probability);

} // namespace spinel::ops
