// Primitive descriptors for matmul, the copies and the element-wise operations.
#include "api/creation.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

ops::Descs sources(int count, const const_dnnl_memory_desc_t *descs) {
    require(count > 0 && count <= DNNL_ARG_MULTIPLE_DST - DNNL_ARG_MULTIPLE_SRC, "n is ", count,
            "; expected 1 to 1024 sources");
    const ops::Descs all(not_null(descs, "srcs"), count);
    for (const MemoryDesc *desc : all) known_tensor(desc, "a source");
    return all;
}

} // namespace

dnnl_status_t dnnl_reorder_primitive_desc_create(dnnl_primitive_desc_t *pd, const_dnnl_memory_desc_t src,
                                                 dnnl_engine_t src_engine, const_dnnl_memory_desc_t dst,
                                                 dnnl_engine_t dst_engine, const_dnnl_primitive_attr_t attr) {
    const auto make = [&](const ops::Request &request) {
        not_null(dst_engine, "dst_engine");
        return ops::reorder(request, deref(src, "src"), deref(dst, "dst"));
    };
    return create(__func__, pd, src_engine, attr, {}, make, dst_engine);
}

dnnl_status_t dnnl_matmul_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t weights,
                                                const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst,
                                                const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(
        Pass(), ops::matmul(request, deref(src, "src"), deref(weights, "weights"), or_absent(bias), deref(dst, "dst")));
}

dnnl_status_t dnnl_concat_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                const_dnnl_memory_desc_t dst, int n, int axis,
                                                const const_dnnl_memory_desc_t *srcs,
                                                const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(Pass(), ops::concat(request, sources(n, srcs), axis, SPINEL_OPTIONAL(dst)));
}

dnnl_status_t dnnl_sum_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                             const_dnnl_memory_desc_t dst, int n, const float *scales,
                                             const const_dnnl_memory_desc_t *srcs, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(Pass(), ops::sum(request, sources(n, srcs), not_null(scales, "scales"), SPINEL_OPTIONAL(dst)));
}

dnnl_status_t dnnl_binary_primitive_desc_create_v2(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                   dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t src0,
                                                   const_dnnl_memory_desc_t src1, const_dnnl_memory_desc_t src2,
                                                   const_dnnl_memory_desc_t dst, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(Pass(), ops::binary(request, known(algorithm), SPINEL_TENSOR(src0), SPINEL_TENSOR(src1),
                                      SPINEL_OPTIONAL(src2), SPINEL_TENSOR(dst)));
}

dnnl_status_t dnnl_eltwise_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                         dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t algorithm,
                                                         const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t dst,
                                                         float alpha, float beta, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::eltwise(request, {known(algorithm), alpha, beta}, SPINEL_TENSOR(src),
                                                   SPINEL_TENSOR(dst), absent_desc));
}

dnnl_status_t dnnl_eltwise_backward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                          dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t diff_src,
                                                          const_dnnl_memory_desc_t diff_dst,
                                                          const_dnnl_memory_desc_t data, float alpha, float beta,
                                                          const_dnnl_primitive_desc_t hint_fwd_pd,
                                                          const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd), ops::eltwise(request, {known(algorithm), alpha, beta}, SPINEL_TENSOR(diff_src),
                                                      SPINEL_TENSOR(diff_dst), SPINEL_TENSOR(data)));
}

dnnl_status_t dnnl_prelu_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                       dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t src,
                                                       const_dnnl_memory_desc_t weights, const_dnnl_memory_desc_t dst,
                                                       const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  ops::prelu_forward(request, SPINEL_TENSOR(src), SPINEL_TENSOR(weights), SPINEL_TENSOR(dst)));
}

dnnl_status_t dnnl_prelu_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t weights,
    const_dnnl_memory_desc_t diff_src, const_dnnl_memory_desc_t diff_weights, const_dnnl_memory_desc_t diff_dst,
    const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd, dnnl_backward),
                  ops::prelu_backward(request, SPINEL_TENSOR(src), SPINEL_TENSOR(weights), SPINEL_TENSOR(diff_src),
                                      SPINEL_TENSOR(diff_weights), SPINEL_TENSOR(diff_dst)));
}

dnnl_status_t dnnl_shuffle_forward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                         dnnl_prop_kind_t prop_kind, const_dnnl_memory_desc_t src,
                                                         const_dnnl_memory_desc_t dst, int axis, dnnl_dim_t group_size,
                                                         const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), ops::shuffle(request, SPINEL_TENSOR(src), SPINEL_TENSOR(dst), axis, group_size));
}

dnnl_status_t dnnl_shuffle_backward_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                          const_dnnl_memory_desc_t diff_src,
                                                          const_dnnl_memory_desc_t diff_dst, int axis,
                                                          dnnl_dim_t group_size,
                                                          const_dnnl_primitive_desc_t hint_fwd_pd,
                                                          const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward(hint_fwd_pd),
                  ops::shuffle(request, SPINEL_TENSOR(diff_src), SPINEL_TENSOR(diff_dst), axis, group_size));
}

dnnl_status_t dnnl_binary_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                dnnl_alg_kind_t algorithm, const_dnnl_memory_desc_t src0,
                                                const_dnnl_memory_desc_t src1, const_dnnl_memory_desc_t dst,
                                                const_dnnl_primitive_attr_t attr) {
    return dnnl_binary_primitive_desc_create_v2(pd, engine, algorithm, src0, src1, nullptr, dst, attr);
}
