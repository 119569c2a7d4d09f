// The attributes that describe quantization.

#include "api/arguments.hpp"
#include "core/primitive.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

bool is_any_weights(int arg) { return one_of(arg, DNNL_ARG_WEIGHTS, DNNL_ARG_WEIGHTS_1, DNNL_ARG_WEIGHTS_2); }

bool takes_zero_points(int arg) {
    return one_of(arg, DNNL_ARG_SRC, DNNL_ARG_SRC_2, DNNL_ARG_DST) || is_any_weights(arg);
}

bool takes_scales(int arg) {
    return takes_zero_points(arg) || arg == DNNL_ARG_SRC_1 || (arg > 0 && arg & DNNL_ARG_MULTIPLE_SRC)
           || one_of(arg ^ DNNL_ARG_ATTR_POST_OP_DW, DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST);
}

// The checks that scales, zero points and precomputed reductions share.
Quantization describe(ArgumentName name, int mask, int group_ndims, const Dim *group_dims, const DataType &type,
                      bool on_host) {
    require(mask >= 0, "the mask of the ", name, " is ", mask, "; a mask cannot be negative");
    require(!on_host || mask == 0, "the mask of the ", name, " is ", mask, "; expected 0 for a host scalar");
    require(one_of(group_ndims, 0, 2), "group_ndims of the ", name, " is ", group_ndims, "; expected 0 or 2");
    Quantization result{.mask = mask, .groups = {}, .type = known_type(type, "data_type"), .on_host = on_host};
    if (group_ndims == 0) return result;
    require(mask != 0, "the mask of the ", name, " is 0; with groups it must name the axes that they divide");
    not_null(group_dims, "group_dims");
    result.groups.assign(group_dims, group_dims + group_ndims);
    for (const Dim group : result.groups)
        require(group > 0, "a group of the ", name, " has size ", group, "; expected at least 1");
    return result;
}

void get_rnn_scales(const RnnWeightScales &stored, Dim *count, int *mask, const float **scales) {
    offer(count, Dim(stored.scales.size()));
    offer(mask, stored.mask);
    offer(scales, stored.scales.data());
}

RnnWeightScales rnn_scales(Dim count, int mask, const float *scales) {
    require(count > 0, "count is ", count, "; expected at least 1");
    require(mask >= 0, "mask is ", mask, "; a mask cannot be negative");
    const bool placeholder = is_runtime_value(deref(scales, "scales")); // stands for all of them
    if (placeholder) return {mask, std::vector<float>(count, *scales)};
    return {count == 1 ? 0 : mask, {scales, scales + count}};
}

} // namespace

dnnl_status_t dnnl_primitive_attr_set_scales_mask(dnnl_primitive_attr_t attr, int arg, int mask) {
    return dnnl_primitive_attr_set_scales(attr, arg, mask, 0, nullptr, dnnl_f32);
}

dnnl_status_t dnnl_primitive_attr_set_scales(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                             const dnnl_dims_t group_dims, dnnl_data_type_t data_type) {
    return dnnl_primitive_attr_set_scales_v2(attr, arg, mask, group_ndims, group_dims, data_type, false);
}

dnnl_status_t dnnl_primitive_attr_set_scales_v2(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                const dnnl_dims_t group_dims, dnnl_data_type_t data_type,
                                                int is_on_host) {
    return dnnl_primitive_attr_set_scales_v3(attr, arg, mask, group_ndims, group_dims, data_type, is_on_host,
                                             dnnl_quantization_mode_static_sazp);
}

dnnl_status_t dnnl_primitive_attr_set_scales_v3(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                const dnnl_dims_t group_dims, dnnl_data_type_t data_type,
                                                int is_on_host, dnnl_quantization_mode_t mode) {
    return guard(__func__, [&] {
        require(takes_scales(arg), ArgumentName{arg}, " cannot have scales; expected a source, weights or dst");
        const ArgumentName name{DNNL_ARG_ATTR_SCALES | arg};
        Quantization scales = describe(name, mask, group_ndims, group_dims, data_type, is_on_host);
        scales.mode = enumerator(mode, "the quantization mode", dnnl_quantization_mode_dynamic_fp);
        require(mode != dnnl_quantization_mode_undef,
                "the quantization mode is undef; expected static_sazp, dynamic_mx or dynamic_fp");
        require(
            one_of(data_type, dnnl_f32, dnnl_bf16, dnnl_f16) || (mask && one_of(data_type, dnnl_e8m0, dnnl_f8_e4m3)),
            "the ", name, " have type ", data_type, "; expected f32, bf16 or f16, or with a mask e8m0 or f8_e4m3");
        deref(attr, "attr").quantization[name.id] = std::move(scales);
    });
}

dnnl_status_t dnnl_primitive_attr_set_zero_points_mask(dnnl_primitive_attr_t attr, int arg, int mask) {
    return dnnl_primitive_attr_set_zero_points(attr, arg, mask, 0, nullptr, dnnl_s32);
}

dnnl_status_t dnnl_primitive_attr_set_zero_points(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                  const dnnl_dims_t group_dims, dnnl_data_type_t data_type) {
    return dnnl_primitive_attr_set_zero_points_v2(attr, arg, mask, group_ndims, group_dims, data_type, false);
}

dnnl_status_t dnnl_primitive_attr_set_zero_points_v2(dnnl_primitive_attr_t attr, int arg, int mask, int group_ndims,
                                                     const dnnl_dims_t group_dims, dnnl_data_type_t data_type,
                                                     int is_on_host) {
    return guard(__func__, [&] {
        require(takes_zero_points(arg), ArgumentName{arg}, " cannot have zero points; expected src, weights or dst");
        const ArgumentName name{DNNL_ARG_ATTR_ZERO_POINTS | arg};
        Quantization zero_points = describe(name, mask, group_ndims, group_dims, data_type, is_on_host);
        require(one_of(data_type, dnnl_s32, dnnl_s8, dnnl_u8) || (mask && one_of(data_type, dnnl_s4, dnnl_u4)), "the ",
                name, " have type ", data_type, "; expected s32, s8 or u8, or with a mask s4 or u4");
        require(arg == DNNL_ARG_SRC || is_any_weights(arg) || (data_type == dnnl_s32 && group_ndims == 0), "the ", name,
                " have type ", data_type, " and group_ndims ", group_ndims, "; expected s32 and 0");
        deref(attr, "attr").quantization[name.id] = std::move(zero_points);
    });
}

dnnl_status_t dnnl_primitive_attr_set_precomputed_reductions(dnnl_primitive_attr_t attr, int arg, int mask,
                                                             int group_ndims, const dnnl_dims_t group_dims,
                                                             dnnl_data_type_t data_type) {
    return guard(__func__, [&] {
        require(arg == DNNL_ARG_SRC, ArgumentName{arg}, " cannot have precomputed reductions; expected src");
        const ArgumentName name{DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS | arg};
        Quantization sums = describe(name, mask, group_ndims, group_dims, data_type, false);
        require(data_type == dnnl_s32, "the ", name, " have type ", data_type, "; expected s32");
        deref(attr, "attr").quantization[name.id] = std::move(sums);
    });
}

dnnl_status_t dnnl_primitive_attr_get_rnn_data_qparams(const_dnnl_primitive_attr_t attr, float *scale, float *shift) {
    return guard(__func__, [&] {
        offer(scale, deref(attr, "attr").rnn_data_scale);
        offer(shift, attr->rnn_data_shift);
    });
}

dnnl_status_t dnnl_primitive_attr_set_rnn_data_qparams(dnnl_primitive_attr_t attr, float scale, float shift) {
    return guard(__func__, [&] {
        deref(attr, "attr").rnn_data_scale = scale;
        attr->rnn_data_shift = shift;
    });
}

dnnl_status_t dnnl_primitive_attr_get_rnn_weights_qparams(const_dnnl_primitive_attr_t attr, dnnl_dim_t *count,
                                                          int *mask, const float **scales) {
    return guard(__func__, [&] { get_rnn_scales(deref(attr, "attr").rnn_weights, count, mask, scales); });
}

dnnl_status_t dnnl_primitive_attr_set_rnn_weights_qparams(dnnl_primitive_attr_t attr, dnnl_dim_t count, int mask,
                                                          const float *scales) {
    return guard(__func__, [&] { deref(attr, "attr").rnn_weights = rnn_scales(count, mask, scales); });
}

dnnl_status_t dnnl_primitive_attr_get_rnn_weights_projection_qparams(const_dnnl_primitive_attr_t attr,
                                                                     dnnl_dim_t *count, int *mask,
                                                                     const float **scales) {
    return guard(__func__, [&] { get_rnn_scales(deref(attr, "attr").rnn_projection, count, mask, scales); });
}

dnnl_status_t dnnl_primitive_attr_set_rnn_weights_projection_qparams(dnnl_primitive_attr_t attr, dnnl_dim_t count,
                                                                     int mask, const float *scales) {
    return guard(__func__, [&] { deref(attr, "attr").rnn_projection = rnn_scales(count, mask, scales); });
}
