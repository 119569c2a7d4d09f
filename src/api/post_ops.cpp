// Post-op chains.

#include <algorithm>

#include "api/arguments.hpp"
#include "ops/formulas.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

// The entries of a chain that has room for one more.
std::vector<PostOp> &unfilled(dnnl_post_ops_t post_ops) {
    if (dnnl_post_ops_len(not_null(post_ops, "post_ops")) == dnnl_post_ops::limit)
        fail(dnnl_out_of_memory, "the chain already has ", dnnl_post_ops::limit, " post-ops, which is the limit");
    return post_ops->entries;
}

template <class Entry> const Entry &entry(const_dnnl_post_ops_t post_ops, int index) {
    const int length = dnnl_post_ops_len(not_null(post_ops, "post_ops"));
    require(index >= 0 && index < length, "index is ", index, ", but the chain's length is ", length);
    const dnnl_primitive_kind_t kind = dnnl_post_ops_get_kind(post_ops, index);
    require(kind == Entry::kind, "post-op ", index, " is ", dnnl_prim_kind2str(kind), "; expected ",
            dnnl_prim_kind2str(Entry::kind));
    return std::get<Entry>(post_ops->entries[index]);
}

dnnl_alg_kind_t known_algorithm(const dnnl_alg_kind_t &algorithm) {
    return enumerator(algorithm, "algorithm", dnnl_softmax_log);
}

float fixed(float value, const char *name) {
    require(!is_runtime_value(value), name, " is DNNL_RUNTIME_F32_VAL; a post-op needs the value itself");
    return value;
}

const MemoryDesc &fixed(const MemoryDesc *desc, const char *name) {
    require(!is_absent(*not_null(desc, name)), name, " is an empty descriptor; expected the post-op's operand");
    require(std::ranges::count(shape_of(*desc), runtime_dim) == 0, name, " is ", extents_of(*desc),
            "; a post-op's operand cannot have run-time dimensions");
    return *desc;
}

} // namespace

dnnl_status_t dnnl_post_ops_create(dnnl_post_ops_t *post_ops) {
    return guard(__func__, [&] { hand_over(post_ops, "post_ops", dnnl_post_ops{}); });
}

dnnl_status_t dnnl_post_ops_clone(dnnl_post_ops_t *copy, const_dnnl_post_ops_t post_ops) {
    return guard(__func__, [&] { hand_over(copy, "copy", deref(post_ops, "post_ops")); });
}

dnnl_status_t dnnl_post_ops_destroy(dnnl_post_ops_t post_ops) { return destroy(post_ops); }

int dnnl_post_ops_len(const_dnnl_post_ops_t post_ops) { return post_ops ? int(post_ops->entries.size()) : 0; }

dnnl_primitive_kind_t dnnl_post_ops_get_kind(const_dnnl_post_ops_t post_ops, int index) {
    if (index < 0 || index >= dnnl_post_ops_len(post_ops)) return dnnl_undefined_primitive;
    return std::visit([](const auto &post_op) { return post_op.kind; }, post_ops->entries[index]);
}

dnnl_status_t dnnl_post_ops_append_sum(dnnl_post_ops_t post_ops, float scale, int32_t zero_point,
                                       dnnl_data_type_t data_type) {
    return guard(__func__, [&] {
        unfilled(post_ops).emplace_back(
            SumPostOp{fixed(scale, "scale"), zero_point, known_type(data_type, "data_type")});
    });
}

dnnl_status_t dnnl_post_ops_get_params_sum(const_dnnl_post_ops_t post_ops, int index, float *scale, int32_t *zero_point,
                                           dnnl_data_type_t *data_type) {
    return guard(__func__, [&] {
        const auto &sum = entry<SumPostOp>(post_ops, index);
        offer(scale, sum.scale);
        offer(zero_point, sum.zero_point);
        offer(data_type, sum.type);
    });
}

dnnl_status_t dnnl_post_ops_append_eltwise(dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm, float alpha,
                                           float beta) {
    return guard(__func__, [&] {
        auto &entries = unfilled(post_ops);
        const EltwisePostOp eltwise{known_algorithm(algorithm), fixed(alpha, "alpha"), fixed(beta, "beta")};
        ops::check_eltwise(eltwise);
        entries.emplace_back(eltwise);
    });
}

dnnl_status_t dnnl_post_ops_get_params_eltwise(const_dnnl_post_ops_t post_ops, int index, dnnl_alg_kind_t *algorithm,
                                               float *alpha, float *beta) {
    return guard(__func__, [&] {
        const auto &eltwise = entry<EltwisePostOp>(post_ops, index);
        offer(algorithm, eltwise.algorithm);
        offer(alpha, eltwise.alpha);
        offer(beta, eltwise.beta);
    });
}

dnnl_status_t dnnl_post_ops_append_binary(dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm,
                                          const_dnnl_memory_desc_t src1) {
    return dnnl_post_ops_append_binary_v2(post_ops, algorithm, src1, nullptr);
}

dnnl_status_t dnnl_post_ops_append_binary_v2(dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm,
                                             const_dnnl_memory_desc_t src1, const_dnnl_memory_desc_t src2) {
    return guard(__func__, [&] {
        auto &entries = unfilled(post_ops);
        const dnnl_alg_kind_t kind = known_algorithm(algorithm);
        require(ops::is_binary(kind), "algorithm is ", kind, "; expected a binary one");
        const MemoryDesc &condition = kind == dnnl_binary_select ? fixed(src2, "src2") : or_absent(src2);
        entries.emplace_back(BinaryPostOp{kind, fixed(src1, "src1"), condition});
    });
}

dnnl_status_t dnnl_post_ops_get_params_binary(const_dnnl_post_ops_t post_ops, int index, dnnl_alg_kind_t *algorithm,
                                              const_dnnl_memory_desc_t *src1) {
    return dnnl_post_ops_get_params_binary_v2(post_ops, index, algorithm, src1, nullptr);
}

dnnl_status_t dnnl_post_ops_get_params_binary_v2(const_dnnl_post_ops_t post_ops, int index, dnnl_alg_kind_t *algorithm,
                                                 const_dnnl_memory_desc_t *src1, const_dnnl_memory_desc_t *src2) {
    return guard(__func__, [&] {
        const auto &binary = entry<BinaryPostOp>(post_ops, index);
        offer(algorithm, binary.algorithm);
        offer(src1, &binary.operand);
        offer(src2, &binary.condition);
    });
}

dnnl_status_t dnnl_post_ops_append_prelu(dnnl_post_ops_t post_ops, int mask) {
    return guard(__func__, [&] { unfilled(post_ops).emplace_back(PreluPostOp{mask}); });
}

dnnl_status_t dnnl_post_ops_get_params_prelu(const_dnnl_post_ops_t post_ops, int index, int *mask) {
    return guard(__func__, [&] { offer(mask, entry<PreluPostOp>(post_ops, index).mask); });
}

dnnl_status_t dnnl_post_ops_append_dw(dnnl_post_ops_t post_ops, dnnl_data_type_t weights_dt, dnnl_data_type_t bias_dt,
                                      dnnl_data_type_t dst_dt, dnnl_dim_t kernel, dnnl_dim_t stride,
                                      dnnl_dim_t padding_l) {
    return guard(__func__, [&] {
        auto &entries = unfilled(post_ops);
        const DataType weights = known_type(weights_dt, "weights_dt"), dst = known_type(dst_dt, "dst_dt");
        require(!one_of(dnnl_data_type_undef, weights, dst), "weights_dt is ", weights, " and dst_dt is ", dst,
                "; neither can be undef");
        require(kernel > 0 && stride > 0, "kernel is ", kernel, " and stride is ", stride, "; expected at least 1");
        require(padding_l >= 0 && padding_l < kernel, "padding_l is ", padding_l, "; expected 0 to ", kernel - 1);
        entries.emplace_back(DepthwisePostOp{weights, known_type(bias_dt, "bias_dt"), dst, kernel, stride, padding_l});
    });
}

dnnl_status_t dnnl_post_ops_get_params_dw(const_dnnl_post_ops_t post_ops, int index, dnnl_data_type_t *weights_dt,
                                          dnnl_data_type_t *bias_dt, dnnl_data_type_t *dst_dt, dnnl_dim_t *kernel,
                                          dnnl_dim_t *stride, dnnl_dim_t *padding_l) {
    return guard(__func__, [&] {
        const auto &depthwise = entry<DepthwisePostOp>(post_ops, index);
        offer(weights_dt, depthwise.weights_type);
        offer(bias_dt, depthwise.bias_type);
        offer(dst_dt, depthwise.dst_type);
        offer(kernel, depthwise.kernel);
        offer(stride, depthwise.stride);
        offer(padding_l, depthwise.padding);
    });
}
