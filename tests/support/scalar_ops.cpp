#include "support/scalar_ops.h"

#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

using enum dnnl::algorithm;

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// The only point, other than zero, where the function changes direction.
double turning_point(Algorithm algorithm, double alpha, double beta) {
    switch (algorithm) {
    case eltwise_gelu_erf: return -0.7517915;
    case eltwise_gelu_tanh: return -0.7524614;
    case eltwise_mish: return -1.1924312;
    case eltwise_swish: return -1.2784645 / alpha;
    case eltwise_hardswish: return -beta / (2 * alpha);
    default: return 0;
    }
}

/// The error of evaluating the function in f32 at magnitudes up to `x`, with results up to `y`.
double evaluation_error(Algorithm algorithm, Interval input, double y, double alpha, double beta) {
    const double x = input.magnitude(), unsaturated = std::min(x, 64.0);
    switch (algorithm) {
    case eltwise_abs:
    case eltwise_clip:
    case eltwise_clip_v2:
    case eltwise_clip_v2_use_dst_for_bwd:
    case eltwise_relu:
    case eltwise_relu_use_dst_for_bwd:
    case eltwise_round:
    case eltwise_square: return 0;
    case eltwise_sqrt:
    case eltwise_sqrt_use_dst_for_bwd: return 2 * f32_unit * y;
    case eltwise_linear: return ((input * alpha) + beta).is_exact() ? 0 : 2 * f32_unit * std::abs(alpha) * x;
    case eltwise_hardsigmoid: return 4 * f32_unit * (1 + std::abs(beta));
    case eltwise_hardswish: return 4 * f32_unit * (1 + std::abs(beta)) * unsaturated;
    case eltwise_exp:
    case eltwise_exp_use_dst_for_bwd: return 16 * f32_unit * y;
    case eltwise_pow: return 64 * f32_unit * y;
    // Like 1 + erf(x), these cancel somewhere, so part of their error follows the terms and not the result.
    case eltwise_gelu_erf:
    case eltwise_gelu_tanh:
    case eltwise_mish:
    case eltwise_swish: return f32_unit * (16 * y + 8 * unsaturated);
    default: return f32_unit * (16 * y + 8);
    }
}

Interval truth(bool certain, bool possible) { return {certain ? 1.0 : 0.0, possible ? 1.0 : 0.0}; }

} // namespace

const std::vector<Algorithm> &eltwise_algorithms() {
    static const std::vector<Algorithm> algorithms = {eltwise_abs,
                                                      eltwise_clip,
                                                      eltwise_clip_v2,
                                                      eltwise_elu,
                                                      eltwise_exp,
                                                      eltwise_gelu_erf,
                                                      eltwise_gelu_tanh,
                                                      eltwise_hardsigmoid,
                                                      eltwise_hardswish,
                                                      eltwise_linear,
                                                      eltwise_log,
                                                      eltwise_logistic,
                                                      eltwise_mish,
                                                      eltwise_pow,
                                                      eltwise_relu,
                                                      eltwise_round,
                                                      eltwise_soft_relu,
                                                      eltwise_sqrt,
                                                      eltwise_square,
                                                      eltwise_swish,
                                                      eltwise_tanh,
                                                      eltwise_clip_v2_use_dst_for_bwd,
                                                      eltwise_elu_use_dst_for_bwd,
                                                      eltwise_exp_use_dst_for_bwd,
                                                      eltwise_logistic_use_dst_for_bwd,
                                                      eltwise_relu_use_dst_for_bwd,
                                                      eltwise_sqrt_use_dst_for_bwd,
                                                      eltwise_tanh_use_dst_for_bwd};
    return algorithms;
}

const std::vector<Algorithm> &binary_algorithms() {
    static const std::vector<Algorithm> algorithms = {binary_add, binary_sub, binary_mul,   binary_div, binary_min,
                                                      binary_max, binary_ge,  binary_gt,    binary_le,  binary_lt,
                                                      binary_eq,  binary_ne,  binary_select};
    return algorithms;
}

const char *name_of(Algorithm algorithm) { return dnnl_alg_kind2str(static_cast<dnnl_alg_kind_t>(algorithm)); }

double eltwise(Algorithm algorithm, double x, double alpha, double beta) {
    using std::numbers::pi, std::numbers::sqrt2;
    switch (algorithm) {
    case eltwise_abs: return std::abs(x);
    case eltwise_clip:
    case eltwise_clip_v2:
    case eltwise_clip_v2_use_dst_for_bwd: return std::clamp(x, alpha, beta);
    case eltwise_elu:
    case eltwise_elu_use_dst_for_bwd: return x > 0 ? x : alpha * std::expm1(x);
    case eltwise_exp:
    case eltwise_exp_use_dst_for_bwd: return std::exp(x);
    case eltwise_gelu_erf: return x / 2 * std::erfc(-x / sqrt2);
    case eltwise_gelu_tanh: return x / 2 * (1 + std::tanh(std::sqrt(2 / pi) * (x + 0.044715 * x * x * x)));
    case eltwise_hardsigmoid: return std::clamp(alpha * x + beta, 0.0, 1.0);
    case eltwise_hardswish: return x * std::clamp(alpha * x + beta, 0.0, 1.0);
    case eltwise_linear: return alpha * x + beta;
    case eltwise_log: return std::log(x);
    case eltwise_logistic:
    case eltwise_logistic_use_dst_for_bwd: return logistic(x);
    case eltwise_mish: return x * std::tanh(softplus(x));
    case eltwise_pow: return alpha * std::pow(x, beta);
    case eltwise_relu:
    case eltwise_relu_use_dst_for_bwd: return x > 0 ? x : alpha * x;
    case eltwise_round: return std::nearbyint(x);
    case eltwise_soft_relu: return softplus(alpha * x) / alpha;
    case eltwise_sqrt:
    case eltwise_sqrt_use_dst_for_bwd: return std::sqrt(x);
    case eltwise_square: return x * x;
    case eltwise_swish: return x * logistic(alpha * x);
    case eltwise_tanh:
    case eltwise_tanh_use_dst_for_bwd: return std::tanh(x);
    default: throw std::invalid_argument("not an eltwise algorithm");
    }
}

Interval eltwise(Algorithm algorithm, Interval x, double alpha, double beta) {
    if (!x.is_finite()) return Interval::anything();
    Interval y = {INFINITY, -INFINITY};
    for (const double point : {x.lo, x.hi, 0.0, turning_point(algorithm, alpha, beta)}) {
        if (!(x.lo <= point && point <= x.hi)) continue;
        const double value = eltwise(algorithm, point, alpha, beta);
        if (!std::isfinite(value)) return Interval::anything();
        y = {std::min(y.lo, value), std::max(y.hi, value)};
    }
    return in_f32(y.widened(evaluation_error(algorithm, x, y.magnitude(), alpha, beta)));
}

Interval binary(Algorithm algorithm, Interval x, double y, bool condition) {
    if (!x.is_finite()) return Interval::anything();
    const bool is_y = x.lo == y && x.hi == y, may_be_y = x.lo <= y && y <= x.hi;
    switch (algorithm) {
    case binary_add: return x + y;
    case binary_sub: return x + -y;
    case binary_mul: return x * y;
    case binary_div: return x / y;
    case binary_min: return {std::min(x.lo, y), std::min(x.hi, y)};
    case binary_max: return {std::max(x.lo, y), std::max(x.hi, y)};
    case binary_ge: return truth(x.lo >= y, x.hi >= y);
    case binary_gt: return truth(x.lo > y, x.hi > y);
    case binary_le: return truth(x.hi <= y, x.lo <= y);
    case binary_lt: return truth(x.hi < y, x.lo < y);
    case binary_eq: return truth(is_y, may_be_y);
    case binary_ne: return truth(!may_be_y, !is_y);
    case binary_select: return condition ? x : Interval::exactly(y);
    default: throw std::invalid_argument("not a binary algorithm");
    }
}

} // namespace spinel::test
