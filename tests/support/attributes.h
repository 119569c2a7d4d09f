// Primitive attributes as plain data, which tests can draw at random, print, and hand to a reference.
#pragma once

#include <map>
#include <optional>

#include "support/layout.h"
#include "support/scalar_ops.h"

namespace spinel::test {

/// The scales, zero points or precomputed reductions of one argument.
struct Quantization {
    int mask = 0;
    Type type = Type::f32;
    Dims groups = {};
    bool on_host = false;
    dnnl::quantization_mode mode = dnnl::quantization_mode::static_sazp;

    bool is_dynamic() const { return mode != dnnl::quantization_mode::static_sazp; }
    /// The shape of the parameters of a tensor with these dimensions.
    Dims shape(const Dims &dims) const;
};

struct PostOp {
    using Kind = dnnl::primitive::kind;

    Kind kind = Kind::eltwise;
    Algorithm algorithm = Algorithm::undef;
    float alpha = 0, beta = 0; // alpha is also the scale of a sum
    int zero_point = 0;        // of a sum
    Type type = Type::undef;   // of a sum
    int mask = 0;              // of a PReLU
    Desc operand = {}, condition = {};

    static PostOp eltwise(Algorithm algorithm, float alpha = 0, float beta = 0) {
        return {.algorithm = algorithm, .alpha = alpha, .beta = beta};
    }
    static PostOp binary(Algorithm algorithm, const Desc &operand) {
        return {.kind = Kind::binary, .algorithm = algorithm, .operand = operand};
    }
    static PostOp sum(float scale) { return {.kind = Kind::sum, .alpha = scale}; }
};

struct Dropout {
    bool enabled = false;
    Desc mask = {};
    float probability = 0;
    Type seed_type = Type::s32;
    int64_t seed = 0, offset = 0;
    bool use_offset = false, on_host = false;
};

struct Attributes {
    std::map<int, Quantization> scales = {}, zero_points = {}, reductions = {}; // by argument
    std::vector<PostOp> post_ops = {};
    Dropout dropout = {};
    std::optional<int32_t> rounding_seed = {}; // for stochastic rounding of dst
    dnnl::fpmath_mode fpmath = dnnl::fpmath_mode::strict;
    bool fpmath_on_integers = false, user_scratchpad = false, deterministic = false;

    dnnl::primitive_attr to_dnnl() const;
};

std::string describe(const Attributes &attributes);

/// These draw any mask, type and groups that the API allows.
Quantization random_scales(Random &random, const Dims &dims, bool may_group = true);
Quantization random_zero_points(Random &random, const Dims &dims, int argument);

PostOp random_eltwise(Random &random, Algorithm algorithm);
/// The operands of these vary only along `axes`.
PostOp random_binary(Random &random, Algorithm algorithm, const Dims &dst, int axes = -1);
std::vector<PostOp> random_post_ops(Random &random, const Desc &dst, int axes = -1);

} // namespace spinel::test
