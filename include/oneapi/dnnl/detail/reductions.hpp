// Part of dnnl.hpp: the primitives that fold an axis: reduction, softmax and the normalizations.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

/// Folds the axes whose extent in `dst` is 1. Only the norms use `p` and `eps`.
struct reduction : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::reduction); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &src, const memory::desc &dst, float p,
                       float eps, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("reduction", allow_empty, dnnl_reduction_primitive_desc_create, eng, alg, src, dst, p, eps,
                        attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(reduction)
};

struct softmax_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::softmax); }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, int axis, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("softmax_forward", allow_empty, dnnl_softmax_forward_primitive_desc_create, eng, prop, alg, src,
                        dst, axis, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(softmax_forward)
};

struct softmax_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::softmax, prop_kind::backward_data); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &dst, int axis, const softmax_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("softmax_backward", allow_empty, dnnl_softmax_backward_primitive_desc_create, eng, alg,
                        diff_src, diff_dst, dst, axis, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(softmax_backward)
};

namespace pd_detail {

/// What the descriptors of batch, group and layer normalization share.
struct normalization : public primitive_desc {
    normalization_flags get_flags() const { return base::get_flags<normalization_flags>(); }
    memory::desc mean_desc() const { return statistic(1); }
    memory::desc variance_desc() const { return statistic(2); }

private:
    // Only a forward pass that computes the statistics has them among its outputs.
    memory::desc statistic(int index) const {
        const bool computed = is_forward_pass() && !(base::get_flags() & dnnl_use_global_stats);
        return computed ? dst_desc(index) : src_desc(index);
    }
};

} // namespace pd_detail

/// Normalizes each channel over the batch and space.
struct batch_normalization_forward : public primitive {
    struct primitive_desc : public pd_detail::normalization {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::batch_normalization); }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst,
                       float epsilon, normalization_flags flags, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("batch_normalization_forward", allow_empty,
                        dnnl_batch_normalization_forward_primitive_desc_create, eng, prop, src, dst, epsilon, flags,
                        attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(batch_normalization_forward)
};

struct batch_normalization_backward : public primitive {
    struct primitive_desc : public pd_detail::normalization {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) {
            adopt(pd, kind::batch_normalization, prop_kind::backward, prop_kind::backward_data);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, float epsilon, normalization_flags flags,
                       const batch_normalization_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("batch_normalization_backward", allow_empty,
                        dnnl_batch_normalization_backward_primitive_desc_create, eng, prop, diff_src, diff_dst, src,
                        epsilon, flags, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(batch_normalization_backward)
};

/// Normalizes each sample over space and each of `groups` runs of channels.
struct group_normalization_forward : public primitive {
    struct primitive_desc : public pd_detail::normalization {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::group_normalization); }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst,
                       memory::dim groups, float epsilon, normalization_flags flags,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("group_normalization_forward", allow_empty,
                        dnnl_group_normalization_forward_primitive_desc_create, eng, prop, src, dst, groups, epsilon,
                        flags, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(group_normalization_forward)
};

struct group_normalization_backward : public primitive {
    struct primitive_desc : public pd_detail::normalization {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) {
            adopt(pd, kind::group_normalization, prop_kind::backward, prop_kind::backward_data);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, memory::dim groups, float epsilon, normalization_flags flags,
                       const group_normalization_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("group_normalization_backward", allow_empty,
                        dnnl_group_normalization_backward_primitive_desc_create, eng, prop, diff_src, diff_dst, src,
                        groups, epsilon, flags, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(group_normalization_backward)
};

/// Normalizes over the last axis. `stat` describes the mean and variance. Scale and shift default to f32.
struct layer_normalization_forward : public primitive {
    struct primitive_desc : public pd_detail::normalization {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::layer_normalization); }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst,
                       const memory::desc &stat, memory::data_type scale_shift_dt, float epsilon,
                       normalization_flags flags, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("layer_normalization_forward", allow_empty,
                        dnnl_layer_normalization_forward_primitive_desc_create_v2, eng, prop, src, dst, stat,
                        scale_shift_dt, epsilon, flags, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst,
                       memory::data_type scale_shift_dt, float epsilon, normalization_flags flags,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("layer_normalization_forward", allow_empty,
                        dnnl_layer_normalization_forward_primitive_desc_create_v2, eng, prop, src, dst, nullptr,
                        scale_shift_dt, epsilon, flags, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst,
                       const memory::desc &stat, float epsilon, normalization_flags flags,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, prop, src, dst, stat, memory::data_type::f32, epsilon, flags, attr, allow_empty) {}
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &dst,
                       float epsilon, normalization_flags flags, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(eng, prop, src, dst, memory::data_type::f32, epsilon, flags, attr, allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(layer_normalization_forward)
};

struct layer_normalization_backward : public primitive {
    struct primitive_desc : public pd_detail::normalization {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) {
            adopt(pd, kind::layer_normalization, prop_kind::backward, prop_kind::backward_data);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, const memory::desc &stat, memory::data_type diff_scale_shift_dt,
                       memory::data_type scale_shift_dt, float epsilon, normalization_flags flags,
                       const layer_normalization_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("layer_normalization_backward", allow_empty,
                        dnnl_layer_normalization_backward_primitive_desc_create_v2, eng, prop, diff_src, diff_dst, src,
                        stat, diff_scale_shift_dt, scale_shift_dt, epsilon, flags, hint, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, memory::data_type diff_scale_shift_dt, memory::data_type scale_shift_dt,
                       float epsilon, normalization_flags flags,
                       const layer_normalization_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("layer_normalization_backward", allow_empty,
                        dnnl_layer_normalization_backward_primitive_desc_create_v2, eng, prop, diff_src, diff_dst, src,
                        nullptr, diff_scale_shift_dt, scale_shift_dt, epsilon, flags, hint, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, const memory::desc &stat, float epsilon, normalization_flags flags,
                       const layer_normalization_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, prop, diff_src, diff_dst, src, stat, memory::data_type::f32, memory::data_type::f32,
                             epsilon, flags, hint, attr, allow_empty) {}
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, float epsilon, normalization_flags flags,
                       const layer_normalization_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, prop, diff_src, diff_dst, src, memory::data_type::f32, memory::data_type::f32,
                             epsilon, flags, hint, attr, allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(layer_normalization_backward)
};

} // namespace dnnl
