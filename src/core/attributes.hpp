// Primitive attributes and post-ops, as the user set them.
#pragma once

#include <map>
#include <optional>
#include <variant>

#include "core/memory_desc.hpp"
#include "core/settings.hpp"

namespace spinel {

struct SumPostOp {
    static constexpr auto kind = dnnl_sum;
    float scale;
    int32_t zero_point;
    DataType type;
};
struct EltwisePostOp {
    static constexpr auto kind = dnnl_eltwise;
    dnnl_alg_kind_t algorithm;
    float alpha, beta;
};
struct BinaryPostOp {
    static constexpr auto kind = dnnl_binary;
    dnnl_alg_kind_t algorithm;
    MemoryDesc operand, condition;
};
struct PreluPostOp {
    static constexpr auto kind = dnnl_prelu;
    int mask;
};
struct DepthwisePostOp {
    static constexpr auto kind = dnnl_convolution;
    DataType weights_type, bias_type, dst_type;
    Dim kernel, stride, padding;
};
using PostOp = std::variant<SumPostOp, EltwisePostOp, BinaryPostOp, PreluPostOp, DepthwisePostOp>;

// How scales, zero points or precomputed reductions vary over a tensor.
struct Quantization {
    int mask = 0; // a bit for each axis along which they vary
    Dims groups;  // elements that share a value, along the last axes
    DataType type = dnnl_f32;
    bool on_host = false;
    dnnl_quantization_mode_t mode = dnnl_quantization_mode_static_sazp;

    bool dynamic() const { return one_of(mode, dnnl_quantization_mode_dynamic_mx, dnnl_quantization_mode_dynamic_fp); }
};

struct Dropout {
    MemoryDesc mask;
    DataType seed_type;
    bool use_offset, host_scalars;
};

struct RnnWeightScales {
    int mask = 0;
    std::vector<float> scales{1.f};
};

} // namespace spinel

struct dnnl_post_ops {
    static constexpr int limit = 32;
    std::vector<spinel::PostOp> entries;
};

struct dnnl_primitive_attr {
    dnnl_scratchpad_mode_t scratchpad_mode = dnnl_scratchpad_mode_library;
    dnnl_fpmath_mode_t fpmath_mode = spinel::default_fpmath_mode();
    bool fpmath_applies_to_integers = false;
    dnnl_accumulation_mode_t accumulation_mode = dnnl_accumulation_mode_strict;
    bool deterministic = false;
    // Keyed by the argument that passes the values, such as DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC.
    std::map<int, spinel::Quantization> quantization;
    std::map<int, dnnl_rounding_mode_t> rounding;
    std::optional<spinel::Dropout> dropout;
    dnnl_post_ops post_ops;
    float rnn_data_scale = 1, rnn_data_shift = 0;
    spinel::RnnWeightScales rnn_weights, rnn_projection;
};

namespace spinel {
using Attributes = dnnl_primitive_attr;
} // namespace spinel
