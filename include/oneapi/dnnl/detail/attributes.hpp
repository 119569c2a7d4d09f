// Part of dnnl.hpp: post-ops and attributes. attributes.h explains their parameters.
#pragma once

#include "oneapi/dnnl/detail/primitive.hpp"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_post_ops);
SPINEL_HANDLE_TRAITS(dnnl_primitive_attr);

/// Operations that a primitive applies to its result, in the order in which they were appended.
struct post_ops : public handle<dnnl_post_ops_t> {
    using handle::handle;
    post_ops() : handle(c_api::make("could not create post-ops", dnnl_post_ops_create)) {}
    /// Takes `ops` over.
    post_ops(dnnl_post_ops_t ops) : handle(ops) {}

    int len() const { return dnnl_post_ops_len(get()); }

    primitive::kind kind(int index) const {
        c_api::require(index < len(), "there is no post-op at this index");
        return primitive::kind(dnnl_post_ops_get_kind(get(), index));
    }

    /// Adds scale * (old destination - zero_point).
    void append_sum(float scale = 1.f, int32_t zero_point = 0, memory::data_type type = memory::data_type::undef) {
        append(dnnl_post_ops_append_sum, scale, zero_point, type);
    }
    void get_params_sum(int index, float &scale, int32_t &zero_point, memory::data_type &type) const {
        dnnl_data_type_t c_type;
        read(dnnl_post_ops_get_params_sum, index, &scale, &zero_point, &c_type);
        type = memory::data_type(c_type);
    }
    void get_params_sum(int index, float &scale, memory::data_type &type) const {
        int32_t zero_point;
        get_params_sum(index, scale, zero_point, type);
    }
    void get_params_sum(int index, float &scale) const {
        memory::data_type type;
        get_params_sum(index, scale, type);
    }

    void append_eltwise(algorithm alg, float alpha, float beta) {
        append(dnnl_post_ops_append_eltwise, alg, alpha, beta);
    }
    void get_params_eltwise(int index, algorithm &alg, float &alpha, float &beta) const {
        dnnl_alg_kind_t c_alg;
        read(dnnl_post_ops_get_params_eltwise, index, &c_alg, &alpha, &beta);
        alg = algorithm(c_alg);
    }

    /// The operand comes as DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_SRC_1, and broadcasts.
    void append_binary(algorithm alg, const memory::desc &src1) { append(dnnl_post_ops_append_binary, alg, src1); }
    void append_binary(algorithm alg, const memory::desc &src1, const memory::desc &src2) {
        append(dnnl_post_ops_append_binary_v2, alg, src1, src2);
    }
    void get_params_binary(int index, algorithm &alg, memory::desc &src1, memory::desc &src2) const {
        dnnl_alg_kind_t c_alg;
        const_dnnl_memory_desc_t operands[2] = {};
        read(dnnl_post_ops_get_params_binary_v2, index, &c_alg, &operands[0], &operands[1]);
        alg = algorithm(c_alg);
        src1 = c_api::copy_desc(operands[0]);
        src2 = c_api::copy_desc(operands[1]);
    }
    void get_params_binary(int index, algorithm &alg, memory::desc &src1) const {
        memory::desc src2;
        get_params_binary(index, alg, src1, src2);
    }

    void append_prelu(int mask) { append(dnnl_post_ops_append_prelu, mask); }
    void get_params_prelu(int index, int &mask) const { read(dnnl_post_ops_get_params_prelu, index, &mask); }

    void append_dw(memory::data_type weights_dt, memory::data_type bias_dt, memory::data_type dst_dt,
                   memory::dim kernel, memory::dim stride, memory::dim padding_l) {
        append(dnnl_post_ops_append_dw, weights_dt, bias_dt, dst_dt, kernel, stride, padding_l);
    }
    void get_params_dw(int index, memory::data_type &weights_dt, memory::data_type &bias_dt, memory::data_type &dst_dt,
                       memory::dim &kernel, memory::dim &stride, memory::dim &padding_l) const {
        dnnl_data_type_t types[3];
        read(dnnl_post_ops_get_params_dw, index, &types[0], &types[1], &types[2], &kernel, &stride, &padding_l);
        weights_dt = memory::data_type(types[0]);
        bias_dt = memory::data_type(types[1]);
        dst_dt = memory::data_type(types[2]);
    }

private:
    template <typename Function, typename... Args> void append(Function function, const Args &...args) {
        c_api::call("could not append a post-op", function, *this, args...);
    }
    template <typename Function, typename... Args> void read(Function function, const Args &...args) const {
        c_api::call("could not read a post-op", function, *this, args...);
    }
};

/// Options that adjust what a primitive computes. Copies share their state.
struct primitive_attr : public handle<dnnl_primitive_attr_t> {
    using handle::handle;
    primitive_attr() : handle(c_api::make("could not create attributes", dnnl_primitive_attr_create)) {}
    /// Takes `attr` over.
    primitive_attr(dnnl_primitive_attr_t attr) : handle(attr) {}

    post_ops get_post_ops() const {
        return c_api::make("could not copy post-ops", dnnl_post_ops_clone,
                           value<const_dnnl_post_ops_t>(dnnl_primitive_attr_get_post_ops));
    }
    /// Stores a copy.
    void set_post_ops(const post_ops &ops) { write(dnnl_primitive_attr_set_post_ops, ops); }

    scratchpad_mode get_scratchpad_mode() const {
        return scratchpad_mode(value<dnnl_scratchpad_mode_t>(dnnl_primitive_attr_get_scratchpad_mode));
    }
    void set_scratchpad_mode(scratchpad_mode mode) { write(dnnl_primitive_attr_set_scratchpad_mode, mode); }

    fpmath_mode get_fpmath_mode() const {
        return fpmath_mode(value<dnnl_fpmath_mode_t>(dnnl_primitive_attr_get_fpmath_mode));
    }
    void get_fpmath_mode(fpmath_mode &mode, bool &apply_to_int) const {
        dnnl_fpmath_mode_t c_mode;
        apply_to_int = value<int>(dnnl_primitive_attr_get_fpmath_mode_v2, &c_mode);
        mode = fpmath_mode(c_mode);
    }
    /// `apply_to_int` has integer weights converted to floating point (weight decompression).
    void set_fpmath_mode(fpmath_mode mode, bool apply_to_int = false) {
        write(dnnl_primitive_attr_set_fpmath_mode_v2, mode, apply_to_int);
    }

    accumulation_mode get_accumulation_mode() const {
        return accumulation_mode(value<dnnl_accumulation_mode_t>(dnnl_primitive_attr_get_accumulation_mode));
    }
    void set_accumulation_mode(accumulation_mode mode) { write(dnnl_primitive_attr_set_accumulation_mode, mode); }

    bool get_deterministic() const { return value<int>(dnnl_primitive_attr_get_deterministic); }
    void set_deterministic(bool deterministic) { write(dnnl_primitive_attr_set_deterministic, deterministic); }

    rounding_mode get_rounding_mode(int arg) const {
        return rounding_mode(value<dnnl_rounding_mode_t>(dnnl_primitive_attr_get_rounding, arg));
    }
    void set_rounding_mode(int arg, rounding_mode mode) { write(dnnl_primitive_attr_set_rounding, arg, mode); }

    void get_dropout(memory::desc &mask) const {
        mask = c_api::copy_desc(value<const_dnnl_memory_desc_t>(dnnl_primitive_attr_get_dropout));
    }
    void get_dropout(memory::desc &mask, memory::data_type &seed_dt, bool &use_offset, bool &use_host_scalars) const {
        const_dnnl_memory_desc_t c_mask;
        dnnl_data_type_t c_type;
        int offset;
        use_host_scalars = value<int>(dnnl_primitive_attr_get_dropout_v2, &c_mask, &c_type, &offset);
        use_offset = offset;
        seed_dt = memory::data_type(c_type);
        mask = c_api::copy_desc(c_mask);
    }
    void set_dropout(const memory::desc &mask) { write(dnnl_primitive_attr_set_dropout, mask); }
    void set_dropout(const memory::desc &mask, memory::data_type seed_dt, bool use_offset, bool use_host_scalars) {
        write(dnnl_primitive_attr_set_dropout_v2, mask, seed_dt, use_offset, use_host_scalars);
    }

    // Quantization of tensor `arg`: real = scale * (stored - zero point). Bit i of `mask` says that the values vary
    // along axis i, and `groups` says how many neighbours along the last axes share one.
    void set_scales_mask(int arg, int mask) { write(dnnl_primitive_attr_set_scales_mask, arg, mask); }
    void set_scales(int arg, int mask, const memory::dims &groups, memory::data_type type = memory::data_type::f32,
                    bool is_on_host = false, quantization_mode mode = quantization_mode::static_sazp) {
        write(dnnl_primitive_attr_set_scales_v3, arg, mask, groups.size(), groups, type, is_on_host, mode);
    }
    void set_host_scale(int arg, memory::data_type type = memory::data_type::f32) {
        set_scales(arg, 0, {}, type, true);
    }

    void set_zero_points_mask(int arg, int mask) { write(dnnl_primitive_attr_set_zero_points_mask, arg, mask); }
    void set_zero_points(int arg, int mask, const memory::dims &groups, memory::data_type type = memory::data_type::s32,
                         bool is_on_host = false) {
        write(dnnl_primitive_attr_set_zero_points_v2, arg, mask, groups.size(), groups, type, is_on_host);
    }
    void set_host_zero_point(int arg, memory::data_type type = memory::data_type::s32) {
        set_zero_points(arg, 0, {}, type, true);
    }

    void set_precomputed_reductions(int arg, int mask, const memory::dims &groups,
                                    memory::data_type type = memory::data_type::s32) {
        write(dnnl_primitive_attr_set_precomputed_reductions, arg, mask, groups.size(), groups, type);
    }

    // Quantization of RNNs: stored = scale * real + shift.
    void get_rnn_data_qparams(float &scale, float &shift) const {
        shift = value<float>(dnnl_primitive_attr_get_rnn_data_qparams, &scale);
    }
    void set_rnn_data_qparams(float scale, float shift) {
        write(dnnl_primitive_attr_set_rnn_data_qparams, scale, shift);
    }

    void get_rnn_weights_qparams(int &mask, std::vector<float> &scales) const {
        scales = rnn_scales(dnnl_primitive_attr_get_rnn_weights_qparams, mask);
    }
    void set_rnn_weights_qparams(int mask, const std::vector<float> &scales) {
        write(dnnl_primitive_attr_set_rnn_weights_qparams, scales.size(), mask, scales);
    }

    void get_rnn_weights_projection_qparams(int &mask, std::vector<float> &scales) const {
        scales = rnn_scales(dnnl_primitive_attr_get_rnn_weights_projection_qparams, mask);
    }
    void set_rnn_weights_projection_qparams(int mask, const std::vector<float> &scales) {
        write(dnnl_primitive_attr_set_rnn_weights_projection_qparams, scales.size(), mask, scales);
    }

private:
    template <typename Function, typename... Args> void write(Function function, const Args &...args) {
        c_api::call("could not set an attribute", function, *this, args...);
    }
    template <typename T, typename Function, typename... Args> T value(Function function, const Args &...args) const {
        return c_api::fetch<T>("could not read an attribute", function, *this, args...);
    }
    template <typename Function> std::vector<float> rnn_scales(Function function, int &mask) const {
        memory::dim count = 0;
        const float *scales = value<const float *>(function, &count, &mask);
        return std::vector<float>(scales, scales + count);
    }
};

} // namespace dnnl
