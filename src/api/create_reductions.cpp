// Primitive descriptors for reduction, softmax and the normalizations.
#include "api/creation.hpp"

using namespace spinel;
using namespace spinel::api;

dnnl_status_t dnnl_reduction_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                   dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t src,
                                                   const_dnnl_memory_desc_t dst, float p, float eps,
                                                   const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(Pass(), ops::reduction(request, known(algorithm), SPINEL_TENSOR(src), SPINEL_TENSOR(dst), p, eps));
}

dnnl_status_t dnnl_softmax_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                         dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
                                                         const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t dst,
                                                         int axis, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  ops::softmax(request, known(algorithm), SPINEL_TENSOR(src), SPINEL_TENSOR(dst), absent_desc, axis));
}

dnnl_status_t dnnl_softmax_backward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                          dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t diff_src,
                                                          const_dnnl_memory_desc_t diff_dst,
                                                          const_dnnl_memory_desc_t dst, int axis,
                                                          const_dnnl_primitive_desc_t hint_fwd_pd,
                                                          const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd), ops::softmax(request, known(algorithm), SPINEL_TENSOR(diff_src),
                                                      SPINEL_TENSOR(diff_dst), SPINEL_TENSOR(dst), axis));
}

dnnl_status_t dnnl_batch_normalization_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                                     dnnl_prop_kind_t prop_kind,
                                                                     const_dnnl_memory_desc_t src,
                                                                     const_dnnl_memory_desc_t dst, float epsilon,
                                                                     unsigned flags, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::normalization(request, {dnnl_batch_normalization, epsilon, flags},
                                                         SPINEL_TENSOR(src), SPINEL_TENSOR(dst), absent_desc));
}

dnnl_status_t dnnl_batch_normalization_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t diff_src,
    const_dnnl_memory_desc_t diff_dst, const_dnnl_memory_desc_t src, float epsilon, unsigned flags,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(either_backward(hint_fwd_pd, prop_kind),
                  ops::normalization(request, {dnnl_batch_normalization, epsilon, flags}, SPINEL_TENSOR(diff_src),
                                     SPINEL_TENSOR(diff_dst), SPINEL_TENSOR(src)));
}

dnnl_status_t dnnl_group_normalization_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t src,
    const_dnnl_memory_desc_t dst, dnnl_dim_t groups, float epsilon, unsigned flags, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::normalization(request, {dnnl_group_normalization, epsilon, flags, groups},
                                                         SPINEL_TENSOR(src), SPINEL_TENSOR(dst), absent_desc));
}

dnnl_status_t dnnl_group_normalization_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t diff_src,
    const_dnnl_memory_desc_t diff_dst, const_dnnl_memory_desc_t src, dnnl_dim_t groups, float epsilon, unsigned flags,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(either_backward(hint_fwd_pd, prop_kind),
                  ops::normalization(request, {dnnl_group_normalization, epsilon, flags, groups},
                                     SPINEL_TENSOR(diff_src), SPINEL_TENSOR(diff_dst), SPINEL_TENSOR(src)));
}

dnnl_status_t dnnl_layer_normalization_forward_primitive_desc_create_v2(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t src,
    const_dnnl_memory_desc_t dst, const_dnnl_memory_desc_t stat, dnnl_data_type_t scale_shift_dt, float epsilon,
    unsigned flags, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  ops::normalization(request,
                                     {dnnl_layer_normalization, epsilon, flags, 1, SPINEL_OPTIONAL(stat),
                                      known_type(scale_shift_dt, "scale_shift_dt")},
                                     SPINEL_TENSOR(src), SPINEL_TENSOR(dst), absent_desc));
}

dnnl_status_t dnnl_layer_normalization_backward_primitive_desc_create_v2(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t diff_src,
    const_dnnl_memory_desc_t diff_dst, const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t stat,
    dnnl_data_type_t diff_scale_shift_dt, dnnl_data_type_t scale_shift_dt, float epsilon, unsigned flags,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(either_backward(hint_fwd_pd, prop_kind),
                  ops::normalization(request,
                                     {dnnl_layer_normalization, epsilon, flags, 1, SPINEL_OPTIONAL(stat),
                                      known_type(scale_shift_dt, "scale_shift_dt"),
                                      known_type(diff_scale_shift_dt, "diff_scale_shift_dt")},
                                     SPINEL_TENSOR(diff_src), SPINEL_TENSOR(diff_dst), SPINEL_TENSOR(src)));
}

dnnl_status_t dnnl_layer_normalization_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                                     dnnl_prop_kind_t prop_kind,
                                                                     const_dnnl_memory_desc_t src,
                                                                     const_dnnl_memory_desc_t dst,
                                                                     const_dnnl_memory_desc_t stat, float epsilon,
                                                                     unsigned flags, const_dnnl_primitive_attr_t attr) {
    return dnnl_layer_normalization_forward_primitive_desc_create_v2(pd, engine, prop_kind, src, dst, stat, dnnl_f32,
                                                                     epsilon, flags, attr);
}

dnnl_status_t dnnl_layer_normalization_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t diff_src,
    const_dnnl_memory_desc_t diff_dst, const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t stat, float epsilon,
    unsigned flags, const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    return dnnl_layer_normalization_backward_primitive_desc_create_v2(
        pd, engine, prop_kind, diff_src, diff_dst, src, stat, dnnl_f32, dnnl_f32, epsilon, flags, hint_fwd_pd, attr);
}
