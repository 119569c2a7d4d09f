// Primitive attributes, apart from quantization.

#include "core/attributes.hpp"

#include "api/arguments.hpp"
#include "core/primitive.hpp"

using namespace spinel;
using namespace spinel::api;

dnnl_status_t dnnl_primitive_attr_create(dnnl_primitive_attr_t *attr) {
    return guard(__func__, [&] { hand_over(attr, "attr", Attributes{}); });
}

dnnl_status_t dnnl_primitive_attr_clone(dnnl_primitive_attr_t *copy, const_dnnl_primitive_attr_t attr) {
    return guard(__func__, [&] { hand_over(copy, "copy", deref(attr, "attr")); });
}

dnnl_status_t dnnl_primitive_attr_destroy(dnnl_primitive_attr_t attr) { return destroy(attr); }

dnnl_status_t dnnl_primitive_attr_get_scratchpad_mode(const_dnnl_primitive_attr_t attr, dnnl_scratchpad_mode_t *mode) {
    return guard(__func__, [&] { deref(mode, "mode") = deref(attr, "attr").scratchpad_mode; });
}

dnnl_status_t dnnl_primitive_attr_set_scratchpad_mode(dnnl_primitive_attr_t attr, dnnl_scratchpad_mode_t mode) {
    return guard(__func__, [&] {
        deref(attr, "attr").scratchpad_mode = enumerator(mode, "the scratchpad mode", dnnl_scratchpad_mode_user);
    });
}

dnnl_status_t dnnl_primitive_attr_get_fpmath_mode(const_dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t *mode) {
    return guard(__func__, [&] { deref(mode, "mode") = deref(attr, "attr").fpmath_mode; });
}

dnnl_status_t dnnl_primitive_attr_get_fpmath_mode_v2(const_dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t *mode,
                                                     int *apply_to_int) {
    return guard(__func__, [&] {
        offer(mode, deref(attr, "attr").fpmath_mode);
        offer(apply_to_int, attr->fpmath_applies_to_integers);
    });
}

dnnl_status_t dnnl_primitive_attr_set_fpmath_mode(dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t mode) {
    return dnnl_primitive_attr_set_fpmath_mode_v2(attr, mode, false);
}

dnnl_status_t dnnl_primitive_attr_set_fpmath_mode_v2(dnnl_primitive_attr_t attr, dnnl_fpmath_mode_t mode,
                                                     int apply_to_int) {
    return guard(__func__, [&] {
        deref(attr, "attr").fpmath_mode = known_fpmath_mode(mode);
        attr->fpmath_applies_to_integers = apply_to_int;
    });
}

dnnl_status_t dnnl_primitive_attr_get_accumulation_mode(const_dnnl_primitive_attr_t attr,
                                                        dnnl_accumulation_mode_t *mode) {
    return guard(__func__, [&] { deref(mode, "mode") = deref(attr, "attr").accumulation_mode; });
}

dnnl_status_t dnnl_primitive_attr_set_accumulation_mode(dnnl_primitive_attr_t attr, dnnl_accumulation_mode_t mode) {
    return guard(__func__, [&] {
        deref(attr, "attr").accumulation_mode = enumerator(mode, "the accumulation mode", dnnl_accumulation_mode_f16);
    });
}

dnnl_status_t dnnl_primitive_attr_get_deterministic(const_dnnl_primitive_attr_t attr, int *value) {
    return guard(__func__, [&] { deref(value, "value") = deref(attr, "attr").deterministic; });
}

dnnl_status_t dnnl_primitive_attr_set_deterministic(dnnl_primitive_attr_t attr, int value) {
    return guard(__func__, [&] { deref(attr, "attr").deterministic = value; });
}

dnnl_status_t dnnl_primitive_attr_get_rounding(dnnl_primitive_attr_t attr, int arg, dnnl_rounding_mode_t *mode) {
    return guard(__func__, [&] {
        const auto &rounding = deref(attr, "attr").rounding;
        deref(mode, "mode") = rounding.contains(arg) ? rounding.at(arg) : dnnl_rounding_mode_environment;
    });
}

// The default mode is stored as no entry.
dnnl_status_t dnnl_primitive_attr_set_rounding(dnnl_primitive_attr_t attr, int arg, dnnl_rounding_mode_t mode) {
    return guard(__func__, [&] {
        auto &rounding = deref(attr, "attr").rounding;
        if (enumerator(mode, "the rounding mode", dnnl_rounding_mode_stochastic) == dnnl_rounding_mode_environment) {
            rounding.erase(arg);
            return;
        }
        require(one_of(arg, DNNL_ARG_DST, DNNL_ARG_DIFF_SRC, DNNL_ARG_DIFF_WEIGHTS), "stochastic rounding is set for ",
                ArgumentName{arg}, "; expected dst, diff_src or diff_weights");
        rounding[arg] = mode;
    });
}

dnnl_status_t dnnl_primitive_attr_get_dropout(const_dnnl_primitive_attr_t attr, const_dnnl_memory_desc_t *mask) {
    return dnnl_primitive_attr_get_dropout_v2(attr, mask, nullptr, nullptr, nullptr);
}

dnnl_status_t dnnl_primitive_attr_get_dropout_v2(const_dnnl_primitive_attr_t attr, const_dnnl_memory_desc_t *mask,
                                                 dnnl_data_type_t *seed_dt, int *use_offset, int *use_host_scalars) {
    return guard(__func__, [&] {
        static constexpr Dropout none{};
        const Dropout &dropout = deref(attr, "attr").dropout ? *attr->dropout : none;
        offer(mask, &dropout.mask);
        offer(seed_dt, dropout.seed_type);
        offer(use_offset, dropout.use_offset);
        offer(use_host_scalars, dropout.host_scalars);
    });
}

dnnl_status_t dnnl_primitive_attr_set_dropout(dnnl_primitive_attr_t attr, const_dnnl_memory_desc_t mask) {
    return dnnl_primitive_attr_set_dropout_v2(attr, mask, dnnl_s32, false, false);
}

dnnl_status_t dnnl_primitive_attr_set_dropout_v2(dnnl_primitive_attr_t attr, const_dnnl_memory_desc_t mask,
                                                 dnnl_data_type_t seed_dt, int use_offset, int use_host_scalars) {
    return guard(__func__, [&] {
        const MemoryDesc &desc = deref(mask, "mask");
        require(is_absent(desc) || desc.type == dnnl_u8, "the dropout mask has type ", desc.type, "; expected u8");
        const DataType seed = known_type(seed_dt, "seed_dt");
        require(one_of(seed, dnnl_s32, dnnl_s64), "the dropout seed has type ", seed, "; expected s32 or s64");
        deref(attr, "attr").dropout = Dropout{desc, seed, use_offset != 0, use_host_scalars != 0};
    });
}

dnnl_status_t dnnl_primitive_attr_get_post_ops(const_dnnl_primitive_attr_t attr, const_dnnl_post_ops_t *post_ops) {
    return guard(__func__, [&] { deref(post_ops, "post_ops") = &deref(attr, "attr").post_ops; });
}

dnnl_status_t dnnl_primitive_attr_set_post_ops(dnnl_primitive_attr_t attr, const_dnnl_post_ops_t post_ops) {
    return guard(__func__, [&] { deref(attr, "attr").post_ops = deref(post_ops, "post_ops"); });
}
