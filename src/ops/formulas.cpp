#include "ops/formulas.hpp"

#include <numbers>

#include "core/error.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

Value linear(Value x, double slope, double offset) {
    if (slope == 1 || offset == 0) return x * slope + offset;
    return multiply_add(x, x.expression->constant(slope), x.expression->constant(offset));
}

// log(1 + e^x), without overflow.
Value softplus(Value x) { return apply(Op::max, x, 0) + apply(Op::log1p, apply(Op::exp, apply(Op::abs, x) * -1)); }

// The argument of the logistic function that equals (1 + tanh) / 2 in GELU's approximation.
Value gelu_tanh_argument(Value x, double cubic_factor) {
    constexpr double scale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x * linear(x * x, scale * 0.044715 * cubic_factor, scale);
}

// tanh(log(1 + e)) = e(e + 2) / (e(e + 2) + 2), for e = exp(x).
Value mish_factor(Value x) {
    const Value e = apply(Op::exp, apply(Op::min, x, 40)), top = e * (e + 2);
    return top / (top + 2);
}

// The slope of x * logistic(f(x)), given f and x * f'.
Value gated_slope(Value argument, Value stretch) {
    const Value small = apply(Op::logistic, apply(Op::abs, argument) * -1), large = 1 - small;
    return select(argument > 0, large, small) + apply(Op::gate, stretch, small * large);
}

} // namespace

dnnl_alg_kind_t forward_form(dnnl_alg_kind_t algorithm) {
    switch (algorithm) {
    case dnnl_eltwise_relu_use_dst_for_bwd: return dnnl_eltwise_relu;
    case dnnl_eltwise_tanh_use_dst_for_bwd: return dnnl_eltwise_tanh;
    case dnnl_eltwise_elu_use_dst_for_bwd: return dnnl_eltwise_elu;
    case dnnl_eltwise_sqrt_use_dst_for_bwd: return dnnl_eltwise_sqrt;
    case dnnl_eltwise_logistic_use_dst_for_bwd: return dnnl_eltwise_logistic;
    case dnnl_eltwise_exp_use_dst_for_bwd: return dnnl_eltwise_exp;
    case dnnl_eltwise_clip_v2_use_dst_for_bwd:
    case dnnl_eltwise_clip_v2: return dnnl_eltwise_clip;
    default: return algorithm;
    }
}

Value power(Value x, double exponent) {
    if (exponent == 0) return x.expression->constant(1);
    if (exponent == 1) return x;
    if (exponent == 2) return x * x;
    if (exponent == -1) return 1 / x;
    return apply(Op::pow, x, exponent);
}

void check_eltwise(const EltwisePostOp &eltwise) {
    const auto [algorithm, alpha, beta] = eltwise;
    const dnnl_alg_kind_t form = forward_form(algorithm);
    require(form >= dnnl_eltwise_relu && form <= dnnl_eltwise_hardswish, "the algorithm ", algorithm,
            " is not an eltwise one");
    require(form != dnnl_eltwise_clip || beta >= alpha, algorithm, " has the lower bound ", alpha,
            " above the upper bound ", beta);
    require(!one_of(algorithm, dnnl_eltwise_relu_use_dst_for_bwd, dnnl_eltwise_elu_use_dst_for_bwd) || alpha >= 0,
            algorithm, " has alpha ", alpha, "; expected at least 0");
}

Value eltwise(const EltwisePostOp &eltwise, Value x) {
    const double alpha = eltwise.alpha, beta = eltwise.beta;
    switch (forward_form(eltwise.algorithm)) {
    case dnnl_eltwise_relu: return apply(alpha == 0 ? Op::max : Op::leaky_relu, x, alpha);
    case dnnl_eltwise_tanh: return apply(Op::tanh, x);
    case dnnl_eltwise_elu: return apply(Op::max, x, 0) + apply(Op::expm1, apply(Op::min, x, 0)) * alpha;
    case dnnl_eltwise_square: return x * x;
    case dnnl_eltwise_abs: return apply(Op::abs, x);
    case dnnl_eltwise_sqrt: return apply(Op::sqrt, x);
    case dnnl_eltwise_linear: return linear(x, alpha, beta);
    case dnnl_eltwise_soft_relu: return softplus(x * alpha) / alpha;
    case dnnl_eltwise_hardsigmoid: return clamp(linear(x, alpha, beta), 0, 1);
    case dnnl_eltwise_hardswish: return apply(Op::gate, x, clamp(linear(x, alpha, beta), 0, 1));
    case dnnl_eltwise_logistic: return apply(Op::logistic, x);
    case dnnl_eltwise_exp: return apply(Op::exp, x);
    case dnnl_eltwise_gelu_tanh: return apply(Op::gate, x, apply(Op::logistic, gelu_tanh_argument(x, 1)));
    case dnnl_eltwise_gelu_erf: return apply(Op::gate, x, apply(Op::normal_cdf, x));
    case dnnl_eltwise_swish: return alpha == 0 ? x * 0.5 : apply(Op::gate, x, apply(Op::logistic, x * alpha));
    case dnnl_eltwise_log: return apply(Op::log, x);
    case dnnl_eltwise_clip: return clamp(x, alpha, beta);
    case dnnl_eltwise_pow: return power(x, beta) * alpha;
    case dnnl_eltwise_round: return apply(Op::round, x);
    default: return apply(Op::gate, x, mish_factor(x));
    }
}

Value eltwise_gradient(const EltwisePostOp &function, Value data, Value gradient) {
    const double alpha = function.alpha, beta = function.beta;
    const bool from_result = reads_dst_backward(function.algorithm);
    const Value x = data, y = from_result ? data : eltwise(function, data);
    const auto where = [&](Value condition, Value slope) { return apply(Op::gate, slope, condition); };
    switch (forward_form(function.algorithm)) {
    case dnnl_eltwise_relu: return alpha == 0 ? where(x > 0, gradient) : select(x > 0, gradient, gradient * alpha);
    case dnnl_eltwise_tanh: return gradient * (1 - y) * (y + 1);
    case dnnl_eltwise_elu:
        return select(x > 0, gradient, gradient * (from_result ? y + alpha : apply(Op::exp, x) * alpha));
    case dnnl_eltwise_square: return gradient * x * 2;
    case dnnl_eltwise_abs: return where((x > 0) - (x < 0), gradient);
    case dnnl_eltwise_sqrt: return gradient / (y * 2);
    case dnnl_eltwise_linear: return gradient * alpha;
    case dnnl_eltwise_soft_relu: return gradient * apply(Op::logistic, x * alpha);
    case dnnl_eltwise_hardsigmoid: return where((y > 0) * (y < 1), gradient * alpha);
    case dnnl_eltwise_hardswish: {
        const auto line = [&](double slope) {
            return multiply_add(x, x.expression->constant(slope), x.expression->constant(beta));
        };
        const Value ramp = line(alpha);
        return where(ramp > 0, select(ramp < 1, gradient * line(2 * alpha), gradient));
    }
    case dnnl_eltwise_logistic: return gradient * y * (1 - y);
    case dnnl_eltwise_exp: return gradient * y;
    case dnnl_eltwise_gelu_tanh: return gradient * gated_slope(gelu_tanh_argument(x, 1), gelu_tanh_argument(x, 3));
    case dnnl_eltwise_gelu_erf: {
        const Value density = apply(Op::exp, x * x * -0.5) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        return gradient * (apply(Op::normal_cdf, x) + apply(Op::gate, x, density));
    }
    case dnnl_eltwise_swish: {
        const Value scaled = x * alpha;
        return gradient * gated_slope(scaled, scaled);
    }
    case dnnl_eltwise_log: return gradient / x;
    case dnnl_eltwise_clip:
        return where((x > alpha) * (function.algorithm == dnnl_eltwise_clip ? 1 - (x > beta) : x < beta), gradient);
    case dnnl_eltwise_pow:
        return beta == 0 ? x.expression->constant(0) : gradient * (power(x, beta - 1) * (alpha * beta));
    default: {
        const Value factor = mish_factor(x);
        return gradient * (factor + apply(Op::gate, x, apply(Op::logistic, x) * (1 - factor * factor)));
    }
    }
}

Value binary(dnnl_alg_kind_t algorithm, Value x, Value y) {
    switch (algorithm) {
    case dnnl_binary_add: return x + y;
    case dnnl_binary_sub: return x - y;
    case dnnl_binary_mul: return x * y;
    case dnnl_binary_div: return x / y;
    case dnnl_binary_max: return apply(Op::max, x, y);
    case dnnl_binary_min: return apply(Op::min, x, y);
    case dnnl_binary_ge: return apply(Op::greater_equal, x, y);
    case dnnl_binary_gt: return apply(Op::greater, x, y);
    case dnnl_binary_le: return apply(Op::greater_equal, y, x);
    case dnnl_binary_lt: return apply(Op::greater, y, x);
    case dnnl_binary_eq: return apply(Op::equal, x, y);
    default: return apply(Op::not_equal, x, y);
    }
}

Value reduce(dnnl_alg_kind_t algorithm, Value x, unsigned axes, Dim count, double p, double epsilon) {
    if (algorithm == dnnl_reduction_max) return fold(Op::fold_max, x, axes);
    if (algorithm == dnnl_reduction_min) return fold(Op::fold_min, x, axes);
    if (algorithm == dnnl_reduction_mul) return fold(Op::fold_product, x, axes);
    if (!is_norm(algorithm)) return fold(Op::fold_sum, x, axes) / double(algorithm == dnnl_reduction_mean ? count : 1);
    const Value sum = fold(Op::fold_sum, power(p == 2 ? x : apply(Op::abs, x), p), axes);
    const Value guarded = one_of(algorithm, dnnl_reduction_norm_lp_max, dnnl_reduction_norm_lp_power_p_max)
                              ? apply(Op::max, sum, epsilon)
                              : sum + epsilon;
    if (algorithm >= dnnl_reduction_norm_lp_power_p_max) return guarded;
    return p == 2 ? apply(Op::sqrt, guarded) : power(guarded, 1 / p);
}

Value thinned(Value x, Value kept, Value probability) {
    return select(kept, x * (1 / (1 - probability)), x.expression->constant(0));
}

} // namespace spinel::ops
