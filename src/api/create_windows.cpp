// Primitive descriptors for convolutions, inner product, pooling, resampling and LRN.
#include "api/creation.hpp"

using namespace spinel;
using namespace spinel::api;

dnnl_status_t dnnl_convolution_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
    const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t weights, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst, const dnnl_dims_t strides, const dnnl_dims_t dilates, const dnnl_dims_t padding_l,
    const dnnl_dims_t padding_r, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::convolution(request, dnnl_convolution, known(algorithm), SPINEL_TENSOR(src),
                                                       SPINEL_TENSOR(weights), SPINEL_OPTIONAL(bias),
                                                       SPINEL_TENSOR(dst), {strides, dilates, padding_l, padding_r}));
}

dnnl_status_t dnnl_convolution_backward_data_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t diff_src,
    const_dnnl_memory_desc_t weights, const_dnnl_memory_desc_t diff_dst, const dnnl_dims_t strides,
    const dnnl_dims_t dilates, const dnnl_dims_t padding_l, const dnnl_dims_t padding_r,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(
        backward(hint_fwd_pd),
        ops::convolution(request, dnnl_convolution, known(algorithm), SPINEL_TENSOR(diff_src), SPINEL_TENSOR(weights),
                         absent_desc, SPINEL_TENSOR(diff_dst), {strides, dilates, padding_l, padding_r}));
}

dnnl_status_t dnnl_convolution_backward_weights_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t src,
    const_dnnl_memory_desc_t diff_weights, const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst,
    const dnnl_dims_t strides, const dnnl_dims_t dilates, const dnnl_dims_t padding_l, const dnnl_dims_t padding_r,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd, dnnl_backward_weights),
                  ops::convolution(request, dnnl_convolution, known(algorithm), SPINEL_TENSOR(src),
                                   SPINEL_TENSOR(diff_weights), SPINEL_OPTIONAL(diff_bias), SPINEL_TENSOR(diff_dst),
                                   {strides, dilates, padding_l, padding_r}));
}

dnnl_status_t dnnl_deconvolution_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
    const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t weights, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst, const dnnl_dims_t strides, const dnnl_dims_t dilates, const dnnl_dims_t padding_l,
    const dnnl_dims_t padding_r, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(
        forward(prop_kind),
        ops::convolution(request, dnnl_deconvolution, known(algorithm), SPINEL_TENSOR(src), SPINEL_TENSOR(weights),
                         SPINEL_OPTIONAL(bias), SPINEL_TENSOR(dst), {strides, dilates, padding_l, padding_r}));
}

dnnl_status_t dnnl_deconvolution_backward_data_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t diff_src,
    const_dnnl_memory_desc_t weights, const_dnnl_memory_desc_t diff_dst, const dnnl_dims_t strides,
    const dnnl_dims_t dilates, const dnnl_dims_t padding_l, const dnnl_dims_t padding_r,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(
        backward(hint_fwd_pd),
        ops::convolution(request, dnnl_deconvolution, known(algorithm), SPINEL_TENSOR(diff_src), SPINEL_TENSOR(weights),
                         absent_desc, SPINEL_TENSOR(diff_dst), {strides, dilates, padding_l, padding_r}));
}

dnnl_status_t dnnl_deconvolution_backward_weights_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t src,
    const_dnnl_memory_desc_t diff_weights, const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst,
    const dnnl_dims_t strides, const dnnl_dims_t dilates, const dnnl_dims_t padding_l, const dnnl_dims_t padding_r,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd, dnnl_backward_weights),
                  ops::convolution(request, dnnl_deconvolution, known(algorithm), SPINEL_TENSOR(src),
                                   SPINEL_TENSOR(diff_weights), SPINEL_OPTIONAL(diff_bias), SPINEL_TENSOR(diff_dst),
                                   {strides, dilates, padding_l, padding_r}));
}

dnnl_status_t dnnl_inner_product_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                               dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t src,
                                                               const_dnnl_memory_desc_t weights,
                                                               const_dnnl_memory_desc_t bias,
                                                               const_dnnl_memory_desc_t dst,
                                                               const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  ops::convolution(request, dnnl_inner_product, {}, SPINEL_TENSOR(src), SPINEL_TENSOR(weights),
                                   SPINEL_OPTIONAL(bias), SPINEL_TENSOR(dst), {}));
}

dnnl_status_t dnnl_inner_product_backward_data_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                                     const_dnnl_memory_desc_t diff_src,
                                                                     const_dnnl_memory_desc_t weights,
                                                                     const_dnnl_memory_desc_t diff_dst,
                                                                     const_dnnl_primitive_desc_t hint_fwd_pd,
                                                                     const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd),
                  ops::convolution(request, dnnl_inner_product, {}, SPINEL_TENSOR(diff_src), SPINEL_TENSOR(weights),
                                   absent_desc, SPINEL_TENSOR(diff_dst), {}));
}

dnnl_status_t dnnl_inner_product_backward_weights_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, const_dnnl_memory_desc_t src,
    const_dnnl_memory_desc_t diff_weights, const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd, dnnl_backward_weights),
                  ops::convolution(request, dnnl_inner_product, {}, SPINEL_TENSOR(src), SPINEL_TENSOR(diff_weights),
                                   SPINEL_OPTIONAL(diff_bias), SPINEL_TENSOR(diff_dst), {}));
}

dnnl_status_t dnnl_pooling_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                         dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
                                                         const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t dst,
                                                         const dnnl_dims_t strides, const dnnl_dims_t kernel,
                                                         const dnnl_dims_t dilation, const dnnl_dims_t padding_l,
                                                         const dnnl_dims_t padding_r,
                                                         const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::pooling(request, known(algorithm), SPINEL_TENSOR(src), SPINEL_TENSOR(dst),
                                                   kernel, {strides, dilation, padding_l, padding_r}));
}

dnnl_status_t dnnl_pooling_backward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                          dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t diff_src,
                                                          const_dnnl_memory_desc_t diff_dst, const dnnl_dims_t strides,
                                                          const dnnl_dims_t kernel, const dnnl_dims_t dilation,
                                                          const dnnl_dims_t padding_l, const dnnl_dims_t padding_r,
                                                          const_dnnl_primitive_desc_t hint_fwd_pd,
                                                          const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd),
                  ops::pooling(request, known(algorithm), SPINEL_TENSOR(diff_src), SPINEL_TENSOR(diff_dst), kernel,
                               {strides, dilation, padding_l, padding_r}));
}

dnnl_status_t dnnl_resampling_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                            dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
                                                            const float *factors, const_dnnl_memory_desc_t src,
                                                            const_dnnl_memory_desc_t dst,
                                                            const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  ops::resampling(request, known(algorithm), factors, SPINEL_TENSOR(src), SPINEL_OPTIONAL(dst)));
}

dnnl_status_t dnnl_resampling_backward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                             dnnl_alg_kind_t algorithm, const float *factors,
                                                             const_dnnl_memory_desc_t diff_src,
                                                             const_dnnl_memory_desc_t diff_dst,
                                                             const_dnnl_primitive_desc_t hint_fwd_pd,
                                                             const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd), ops::resampling(request, known(algorithm), factors, SPINEL_TENSOR(diff_src),
                                                         SPINEL_OPTIONAL(diff_dst)));
}

dnnl_status_t dnnl_lrn_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                     dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
                                                     const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t dst,
                                                     dnnl_dim_t local_size, float alpha, float beta, float k,
                                                     const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::lrn(request, known(algorithm), SPINEL_TENSOR(src), SPINEL_TENSOR(dst),
                                               absent_desc, local_size, alpha, beta, k));
}

dnnl_status_t dnnl_lrn_backward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                      dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t diff_src,
                                                      const_dnnl_memory_desc_t diff_dst, const_dnnl_memory_desc_t src,
                                                      dnnl_dim_t local_size, float alpha, float beta, float k,
                                                      const_dnnl_primitive_desc_t hint_fwd_pd,
                                                      const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd),
                  ops::lrn(request, known(algorithm), SPINEL_TENSOR(diff_src), SPINEL_TENSOR(diff_dst),
                           SPINEL_TENSOR(src), local_size, alpha, beta, k));
}
