// Part of dnnl.hpp: the primitives that slide a window: pooling, resampling and local response normalization.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

/// The lists have one entry per spatial axis. A dilation of 0 is a dense window.
struct pooling_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::pooling); }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, const memory::dims &strides, const memory::dims &kernel,
                       const memory::dims &dilation, const memory::dims &padding_l, const memory::dims &padding_r,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("pooling_forward", allow_empty, dnnl_pooling_forward_primitive_desc_create, eng, prop, alg, src,
                        dst, per_axis(strides, src), per_axis(kernel, src), per_axis(dilation, src),
                        per_axis(padding_l, src), per_axis(padding_r, src), attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(pooling_forward)
};

struct pooling_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::pooling, prop_kind::backward_data); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::dims &strides, const memory::dims &kernel, const memory::dims &dilation,
                       const memory::dims &padding_l, const memory::dims &padding_r,
                       const pooling_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("pooling_backward", allow_empty, dnnl_pooling_backward_primitive_desc_create, eng, alg,
                        diff_src, diff_dst, per_axis(strides, diff_src), per_axis(kernel, diff_src),
                        per_axis(dilation, diff_src), per_axis(padding_l, diff_src), per_axis(padding_r, diff_src),
                        hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(pooling_backward)
};

/// Resizes the spatial axes, to the extents of `dst` or by `factors`.
struct resampling_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::resampling); }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("resampling_forward", allow_empty, dnnl_resampling_forward_primitive_desc_create, eng, prop,
                        alg, nullptr, src, dst, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const std::vector<float> &factors,
                       const memory::desc &src, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("resampling_forward", allow_empty, dnnl_resampling_forward_primitive_desc_create, eng, prop,
                        alg, per_axis(factors, src), src, nullptr, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const std::vector<float> &factors,
                       const memory::desc &src, const memory::desc &dst, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("resampling_forward", allow_empty, dnnl_resampling_forward_primitive_desc_create, eng, prop,
                        alg, per_axis(factors, src), src, dst, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(resampling_forward)
};

struct resampling_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::resampling, prop_kind::backward_data); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const resampling_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("resampling_backward", allow_empty, dnnl_resampling_backward_primitive_desc_create, eng, alg,
                        nullptr, diff_src, diff_dst, hint, attr);
        }
        primitive_desc(const engine &eng, algorithm alg, const std::vector<float> &factors,
                       const memory::desc &diff_src, const memory::desc &diff_dst,
                       const resampling_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("resampling_backward", allow_empty, dnnl_resampling_backward_primitive_desc_create, eng, alg,
                        per_axis(factors, diff_src), diff_src, diff_dst, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(resampling_backward)
};

/// dst = src * (k + alpha * the mean square over a window of side `local_size`) ^ -beta.
struct lrn_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::lrn); }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, memory::dim local_size, float alpha, float beta, float k,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("lrn_forward", allow_empty, dnnl_lrn_forward_primitive_desc_create, eng, prop, alg, src, dst,
                        local_size, alpha, beta, k, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lrn_forward)
};

struct lrn_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::lrn, prop_kind::backward_data); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &src, memory::dim local_size, float alpha, float beta, float k,
                       const lrn_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("lrn_backward", allow_empty, dnnl_lrn_backward_primitive_desc_create, eng, alg, diff_src,
                        diff_dst, src, local_size, alpha, beta, k, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lrn_backward)
};

} // namespace dnnl
