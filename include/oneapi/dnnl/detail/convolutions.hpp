// Part of dnnl.hpp: convolution and deconvolution, which have the same constructors.
//
// The lists have one entry per spatial axis; a dilation of 0 is a dense kernel. Weights with one axis more than the
// source make a grouped convolution.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

namespace pd_detail {

template <primitive::kind Kind> struct conv_forward : public primitive_desc {
    conv_forward() = default;
    conv_forward(dnnl_primitive_desc_t pd) { adopt_forward(pd, Kind); }
    conv_forward(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src, const memory::desc &weights,
                 const memory::desc &bias, const memory::desc &dst, const memory::dims &strides,
                 const memory::dims &dilates, const memory::dims &padding_l, const memory::dims &padding_r,
                 const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, prop, alg, src, weights, bias.get(), dst, strides, per_axis(dilates, src), padding_l, padding_r, attr,
             allow_empty);
    }
    conv_forward(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src, const memory::desc &weights,
                 const memory::desc &dst, const memory::dims &strides, const memory::dims &dilates,
                 const memory::dims &padding_l, const memory::dims &padding_r,
                 const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, prop, alg, src, weights, nullptr, dst, strides, per_axis(dilates, src), padding_l, padding_r, attr,
             allow_empty);
    }
    conv_forward(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src, const memory::desc &weights,
                 const memory::desc &bias, const memory::desc &dst, const memory::dims &strides,
                 const memory::dims &padding_l, const memory::dims &padding_r,
                 const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, prop, alg, src, weights, bias.get(), dst, strides, nullptr, padding_l, padding_r, attr, allow_empty);
    }
    conv_forward(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src, const memory::desc &weights,
                 const memory::desc &dst, const memory::dims &strides, const memory::dims &padding_l,
                 const memory::dims &padding_r, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, prop, alg, src, weights, nullptr, dst, strides, nullptr, padding_l, padding_r, attr, allow_empty);
    }

    memory::desc bias_desc() const { return weights_desc(1); }

private:
    void init(const engine &eng, prop_kind prop, algorithm alg, const memory::desc &src, const memory::desc &weights,
              const_dnnl_memory_desc_t bias, const memory::desc &dst, const memory::dims &strides,
              const memory::dim *dilates, const memory::dims &padding_l, const memory::dims &padding_r,
              const primitive_attr &attr, bool allow_empty) {
        constexpr bool plain = Kind == primitive::kind::convolution;
        create_desc(
            plain ? "convolution_forward" : "deconvolution_forward", allow_empty,
            plain ? dnnl_convolution_forward_primitive_desc_create : dnnl_deconvolution_forward_primitive_desc_create,
            eng, prop, alg, src, weights, bias, dst, per_axis(strides, src), dilates, per_axis(padding_l, src),
            per_axis(padding_r, src), attr);
    }
};

template <primitive::kind Kind, typename Hint> struct conv_backward_data : public primitive_desc {
    conv_backward_data() = default;
    conv_backward_data(dnnl_primitive_desc_t pd) { adopt(pd, Kind, prop_kind::backward_data); }
    conv_backward_data(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &weights,
                       const memory::desc &diff_dst, const memory::dims &strides, const memory::dims &dilates,
                       const memory::dims &padding_l, const memory::dims &padding_r, const Hint &hint,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, alg, diff_src, weights, diff_dst, strides, per_axis(dilates, diff_src), padding_l, padding_r, hint,
             attr, allow_empty);
    }
    conv_backward_data(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &weights,
                       const memory::desc &diff_dst, const memory::dims &strides, const memory::dims &padding_l,
                       const memory::dims &padding_r, const Hint &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
        init(eng, alg, diff_src, weights, diff_dst, strides, nullptr, padding_l, padding_r, hint, attr, allow_empty);
    }

private:
    void init(const engine &eng, algorithm alg, const memory::desc &diff_src, const memory::desc &weights,
              const memory::desc &diff_dst, const memory::dims &strides, const memory::dim *dilates,
              const memory::dims &padding_l, const memory::dims &padding_r, const Hint &hint,
              const primitive_attr &attr, bool allow_empty) {
        constexpr bool plain = Kind == primitive::kind::convolution;
        create_desc(plain ? "convolution_backward_data" : "deconvolution_backward_data", allow_empty,
                    plain ? dnnl_convolution_backward_data_primitive_desc_create
                          : dnnl_deconvolution_backward_data_primitive_desc_create,
                    eng, alg, diff_src, weights, diff_dst, per_axis(strides, diff_src), dilates,
                    per_axis(padding_l, diff_src), per_axis(padding_r, diff_src), hint, attr);
    }
};

template <primitive::kind Kind, typename Hint> struct conv_backward_weights : public primitive_desc {
    conv_backward_weights() = default;
    conv_backward_weights(dnnl_primitive_desc_t pd) { adopt(pd, Kind, prop_kind::backward_weights); }
    conv_backward_weights(const engine &eng, algorithm alg, const memory::desc &src, const memory::desc &diff_weights,
                          const memory::desc &diff_bias, const memory::desc &diff_dst, const memory::dims &strides,
                          const memory::dims &dilates, const memory::dims &padding_l, const memory::dims &padding_r,
                          const Hint &hint, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, alg, src, diff_weights, diff_bias.get(), diff_dst, strides, per_axis(dilates, src), padding_l,
             padding_r, hint, attr, allow_empty);
    }
    conv_backward_weights(const engine &eng, algorithm alg, const memory::desc &src, const memory::desc &diff_weights,
                          const memory::desc &diff_dst, const memory::dims &strides, const memory::dims &dilates,
                          const memory::dims &padding_l, const memory::dims &padding_r, const Hint &hint,
                          const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, alg, src, diff_weights, nullptr, diff_dst, strides, per_axis(dilates, src), padding_l, padding_r,
             hint, attr, allow_empty);
    }
    conv_backward_weights(const engine &eng, algorithm alg, const memory::desc &src, const memory::desc &diff_weights,
                          const memory::desc &diff_bias, const memory::desc &diff_dst, const memory::dims &strides,
                          const memory::dims &padding_l, const memory::dims &padding_r, const Hint &hint,
                          const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        init(eng, alg, src, diff_weights, diff_bias.get(), diff_dst, strides, nullptr, padding_l, padding_r, hint, attr,
             allow_empty);
    }
    conv_backward_weights(const engine &eng, algorithm alg, const memory::desc &src, const memory::desc &diff_weights,
                          const memory::desc &diff_dst, const memory::dims &strides, const memory::dims &padding_l,
                          const memory::dims &padding_r, const Hint &hint, const primitive_attr &attr = default_attr(),
                          bool allow_empty = false) {
        init(eng, alg, src, diff_weights, nullptr, diff_dst, strides, nullptr, padding_l, padding_r, hint, attr,
             allow_empty);
    }

    memory::desc diff_bias_desc() const { return diff_weights_desc(1); }

private:
    void init(const engine &eng, algorithm alg, const memory::desc &src, const memory::desc &diff_weights,
              const_dnnl_memory_desc_t diff_bias, const memory::desc &diff_dst, const memory::dims &strides,
              const memory::dim *dilates, const memory::dims &padding_l, const memory::dims &padding_r,
              const Hint &hint, const primitive_attr &attr, bool allow_empty) {
        constexpr bool plain = Kind == primitive::kind::convolution;
        create_desc(plain ? "convolution_backward_weights" : "deconvolution_backward_weights", allow_empty,
                    plain ? dnnl_convolution_backward_weights_primitive_desc_create
                          : dnnl_deconvolution_backward_weights_primitive_desc_create,
                    eng, alg, src, diff_weights, diff_bias, diff_dst, per_axis(strides, src), dilates,
                    per_axis(padding_l, src), per_axis(padding_r, src), hint, attr);
    }
};

} // namespace pd_detail

struct convolution_forward : public primitive {
    struct primitive_desc : public pd_detail::conv_forward<kind::convolution> {
        using conv_forward::conv_forward;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(convolution_forward)
};

struct convolution_backward_data : public primitive {
    struct primitive_desc
        : public pd_detail::conv_backward_data<kind::convolution, convolution_forward::primitive_desc> {
        using conv_backward_data::conv_backward_data;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(convolution_backward_data)
};

struct convolution_backward_weights : public primitive {
    struct primitive_desc
        : public pd_detail::conv_backward_weights<kind::convolution, convolution_forward::primitive_desc> {
        using conv_backward_weights::conv_backward_weights;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(convolution_backward_weights)
};

struct deconvolution_forward : public primitive {
    struct primitive_desc : public pd_detail::conv_forward<kind::deconvolution> {
        using conv_forward::conv_forward;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(deconvolution_forward)
};

struct deconvolution_backward_data : public primitive {
    struct primitive_desc
        : public pd_detail::conv_backward_data<kind::deconvolution, deconvolution_forward::primitive_desc> {
        using conv_backward_data::conv_backward_data;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(deconvolution_backward_data)
};

struct deconvolution_backward_weights : public primitive {
    struct primitive_desc
        : public pd_detail::conv_backward_weights<kind::deconvolution, deconvolution_forward::primitive_desc> {
        using conv_backward_weights::conv_backward_weights;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(deconvolution_backward_weights)
};

} // namespace dnnl
