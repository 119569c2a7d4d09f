// Part of dnnl.hpp: the primitives that work element by element: eltwise, binary, sum and PReLU.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

/// A function of one tensor. The algorithm gives `alpha` and `beta` their meaning; left out, they are 0.
struct eltwise_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::eltwise); }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, float alpha, float beta, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("eltwise_forward", allow_empty, dnnl_eltwise_forward_primitive_desc_create, eng, prop, alg, src,
                        dst, alpha, beta, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, float alpha, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(eng, prop, alg, src, dst, alpha, 0.f, attr, allow_empty) {}
        primitive_desc(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src,
                       const memory::desc &dst, const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, prop, alg, src, dst, 0.f, 0.f, attr, allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(eltwise_forward)
};

/// `data` is the forward destination for the _use_dst_for_bwd algorithms, and the forward source otherwise.
struct eltwise_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::eltwise, prop_kind::backward_data); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &data, float alpha, float beta, const eltwise_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("eltwise_backward", allow_empty, dnnl_eltwise_backward_primitive_desc_create, eng, alg,
                        diff_src, diff_dst, data, alpha, beta, hint, attr);
        }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &data, float alpha, const eltwise_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, alg, diff_src, diff_dst, data, alpha, 0.f, hint, attr, allow_empty) {}
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &diff_dst,
                       const memory::desc &data, const eltwise_forward::primitive_desc &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, alg, diff_src, diff_dst, data, 0.f, 0.f, hint, attr, allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(eltwise_backward)
};

/// A function of two tensors, whose axes of extent 1 broadcast. `src2` is the condition of binary_select.
struct binary : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::binary); }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &src0, const memory::desc &src1,
                       const memory::desc &dst, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("binary", allow_empty, dnnl_binary_primitive_desc_create, eng, alg, src0, src1, dst, attr);
        }
        primitive_desc(const engine &eng, algorithm alg, const memory::desc &src0, const memory::desc &src1,
                       const memory::desc &src2, const memory::desc &dst, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("binary", allow_empty, dnnl_binary_primitive_desc_create_v2, eng, alg, src0, src1, src2, dst,
                        attr);
        }

        memory::desc src0_desc() const { return src_desc(0); }
        memory::desc src1_desc() const { return src_desc(1); }
        memory::desc src2_desc() const { return src_desc(2); }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(binary)
};

/// The sum of scales[i] times source i, which comes as DNNL_ARG_MULTIPLE_SRC + i.
struct sum : public primitive {
    struct primitive_desc : public primitive_desc_base {
        using primitive_desc_base::primitive_desc_base;
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::sum); }
        primitive_desc(const engine &eng, const std::vector<float> &scales, const std::vector<memory::desc> &srcs,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("sum", allow_empty, dnnl_sum_primitive_desc_create, eng, nullptr, count(scales, srcs), scales,
                        convert_to_c(srcs), attr);
        }
        primitive_desc(const engine &eng, const memory::desc &dst, const std::vector<float> &scales,
                       const std::vector<memory::desc> &srcs, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("sum", allow_empty, dnnl_sum_primitive_desc_create, eng, dst, count(scales, srcs), scales,
                        convert_to_c(srcs), attr);
        }

    private:
        static size_t count(const std::vector<float> &scales, const std::vector<memory::desc> &srcs) {
            c_api::require(scales.size() == srcs.size(), "a sum needs one scale for each source");
            return srcs.size();
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(sum)
};

/// A ReLU whose slopes for negative inputs are a tensor, which broadcasts.
struct prelu_forward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt_forward(pd, kind::prelu); }
        primitive_desc(const engine &eng, prop_kind prop, const memory::desc &src, const memory::desc &weights,
                       const memory::desc &dst, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("prelu_forward", allow_empty, dnnl_prelu_forward_primitive_desc_create, eng, prop, src, weights,
                        dst, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(prelu_forward)
};

struct prelu_backward : public primitive {
    struct primitive_desc : public dnnl::primitive_desc {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) { adopt(pd, kind::prelu, prop_kind::backward); }
        primitive_desc(const engine &eng, const memory::desc &src, const memory::desc &weights,
                       const memory::desc &diff_src, const memory::desc &diff_weights, const memory::desc &diff_dst,
                       const prelu_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("prelu_backward", allow_empty, dnnl_prelu_backward_primitive_desc_create, eng, src, weights,
                        diff_src, diff_weights, diff_dst, hint, attr);
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(prelu_backward)
};

} // namespace dnnl
