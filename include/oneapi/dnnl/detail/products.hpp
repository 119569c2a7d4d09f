// Part of dnnl.hpp: matmul and inner product.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

/// dst = src * weights + bias over the last two axes; the axes before them are batches, and broadcast.
struct matmul : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::matmul); }
        primitive_desc(const engine &eng, const memory::desc &src, const memory::desc &weights, const memory::desc &dst,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("matmul", allow_empty, dnnl_matmul_primitive_desc_create, eng, src, weights, nullptr, dst,
                        attr);
        }
        primitive_desc(const engine &eng, const memory::desc &src, const memory::desc &weights,
                       const memory::desc &bias, const memory::desc &dst, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("matmul", allow_empty, dnnl_matmul_primitive_desc_create, eng, src, weights, bias, dst, attr);
        }

        memory::desc bias_desc() const { return weights_desc(1); }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(matmul)
};

/// A fully connected layer: each output channel is the dot product of a sample with that channel's weights.
struct inner_product_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::inner_product); }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &weights,
                       const memory::desc &dst, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("inner_product_forward", allow_empty, dnnl_inner_product_forward_primitive_desc_create, eng,
                        prop, src, weights, nullptr, dst, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &weights,
                       const memory::desc &bias, const memory::desc &dst, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("inner_product_forward", allow_empty, dnnl_inner_product_forward_primitive_desc_create, eng,
                        prop, src, weights, bias, dst, attr);
        }

        memory::desc bias_desc() const { return weights_desc(1); }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(inner_product_forward)
};

struct inner_product_backward_data : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::inner_product, prop_kind::backward_data); }
        primitive_desc(const engine &eng, const memory::desc &diff_src, const memory::desc &weights,
                       const memory::desc &diff_dst, const inner_product_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("inner_product_backward_data", allow_empty,
                        dnnl_inner_product_backward_data_primitive_desc_create, eng, diff_src, weights, diff_dst, hint,
                        attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(inner_product_backward_data)
};

struct inner_product_backward_weights : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::inner_product, prop_kind::backward_weights); }
        primitive_desc(const engine &eng, const memory::desc &src, const memory::desc &diff_weights,
                       const memory::desc &diff_dst, const inner_product_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("inner_product_backward_weights", allow_empty,
                        dnnl_inner_product_backward_weights_primitive_desc_create, eng, src, diff_weights, nullptr,
                        diff_dst, hint, attr);
        }
        primitive_desc(const engine &eng, const memory::desc &src, const memory::desc &diff_weights,
                       const memory::desc &diff_bias, const memory::desc &diff_dst,
                       const inner_product_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("inner_product_backward_weights", allow_empty,
                        dnnl_inner_product_backward_weights_primitive_desc_create, eng, src, diff_weights, diff_bias,
                        diff_dst, hint, attr);
        }

        memory::desc diff_bias_desc() const { return diff_weights_desc(1); }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(inner_product_backward_weights)
};

} // namespace dnnl
