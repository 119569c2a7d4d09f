// Primitive descriptors for the RNNs.
#include "api/creation.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

// The descriptors of one pass or of its gradients, in the order of `ids`.
using Tensors = std::array<const MemoryDesc *, 12>;
constexpr std::array ids{
    DNNL_ARG_SRC_LAYER,  DNNL_ARG_SRC_ITER,   DNNL_ARG_WEIGHTS_LAYER,    DNNL_ARG_WEIGHTS_ITER,
    DNNL_ARG_BIAS,       DNNL_ARG_DST_LAYER,  DNNL_ARG_DST_ITER,         DNNL_ARG_AUGRU_ATTENTION,
    DNNL_ARG_SRC_ITER_C, DNNL_ARG_DST_ITER_C, DNNL_ARG_WEIGHTS_PEEPHOLE, DNNL_ARG_WEIGHTS_PROJECTION};

Operation rnn(const ops::Request &request, dnnl_alg_kind_t cell, const dnnl_rnn_direction_t &direction, unsigned flags,
              const EltwisePostOp &activation, const Tensors &values, const Tensors &gradients = {}) {
    std::vector<Argument> tensors;
    for (size_t i = 0; i < ids.size(); ++i)
        for (const auto &[id, desc] :
             {std::pair{ids[i], values[i]}, {ids[i] + DNNL_ARG_DIFF_SRC - DNNL_ARG_SRC, gradients[i]}})
            if (desc) tensors.push_back({id, known_tensor(desc, text(ArgumentName{id, dnnl_rnn}).c_str())});
    return ops::rnn(request, {cell, enumerator(direction, "the direction", dnnl_bidirectional_sum), flags, activation},
                    tensors);
}

Pass backward_only(const_dnnl_primitive_desc_t hint, const dnnl_prop_kind_t &pass) {
    return {raw(pass), dnnl_backward, dnnl_backward, hint};
}

} // namespace

dnnl_status_t dnnl_vanilla_rnn_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t activation,
    dnnl_rnn_direction_t direction, const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter, unsigned flags, float alpha, float beta,
    const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  rnn(request, dnnl_vanilla_rnn, direction, flags, {known(activation), alpha, beta},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter}));
}

dnnl_status_t dnnl_vanilla_rnn_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_alg_kind_t activation,
    dnnl_rnn_direction_t direction, const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter, const_dnnl_memory_desc_t diff_src_layer,
    const_dnnl_memory_desc_t diff_src_iter, const_dnnl_memory_desc_t diff_weights_layer,
    const_dnnl_memory_desc_t diff_weights_iter, const_dnnl_memory_desc_t diff_bias,
    const_dnnl_memory_desc_t diff_dst_layer, const_dnnl_memory_desc_t diff_dst_iter, unsigned flags, float alpha,
    float beta, const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward_only(hint_fwd_pd, prop_kind),
                  rnn(request, dnnl_vanilla_rnn, direction, flags, {known(activation), alpha, beta},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter},
                      {diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                       diff_dst_iter}));
}

dnnl_status_t dnnl_lstm_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t src_iter_c,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter,
    const_dnnl_memory_desc_t weights_peephole, const_dnnl_memory_desc_t weights_projection,
    const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter,
    const_dnnl_memory_desc_t dst_iter_c, unsigned flags, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind), rnn(request, dnnl_vanilla_lstm, direction, flags, {},
                                          {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter,
                                           nullptr, src_iter_c, dst_iter_c, weights_peephole, weights_projection}));
}

dnnl_status_t dnnl_lstm_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t src_iter_c,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter,
    const_dnnl_memory_desc_t weights_peephole, const_dnnl_memory_desc_t weights_projection,
    const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter,
    const_dnnl_memory_desc_t dst_iter_c, const_dnnl_memory_desc_t diff_src_layer,
    const_dnnl_memory_desc_t diff_src_iter, const_dnnl_memory_desc_t diff_src_iter_c,
    const_dnnl_memory_desc_t diff_weights_layer, const_dnnl_memory_desc_t diff_weights_iter,
    const_dnnl_memory_desc_t diff_weights_peephole, const_dnnl_memory_desc_t diff_weights_projection,
    const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst_layer, const_dnnl_memory_desc_t diff_dst_iter,
    const_dnnl_memory_desc_t diff_dst_iter_c, unsigned flags, const_dnnl_primitive_desc_t hint_fwd_pd,
    const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward_only(hint_fwd_pd, prop_kind),
                  rnn(request, dnnl_vanilla_lstm, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter, nullptr, src_iter_c,
                       dst_iter_c, weights_peephole, weights_projection},
                      {diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                       diff_dst_iter, nullptr, diff_src_iter_c, diff_dst_iter_c, diff_weights_peephole,
                       diff_weights_projection}));
}

dnnl_status_t dnnl_gru_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t weights_layer,
    const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst_layer,
    const_dnnl_memory_desc_t dst_iter, unsigned flags, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  rnn(request, dnnl_vanilla_gru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter}));
}

dnnl_status_t dnnl_gru_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t weights_layer,
    const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst_layer,
    const_dnnl_memory_desc_t dst_iter, const_dnnl_memory_desc_t diff_src_layer, const_dnnl_memory_desc_t diff_src_iter,
    const_dnnl_memory_desc_t diff_weights_layer, const_dnnl_memory_desc_t diff_weights_iter,
    const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst_layer, const_dnnl_memory_desc_t diff_dst_iter,
    unsigned flags, const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward_only(hint_fwd_pd, prop_kind),
                  rnn(request, dnnl_vanilla_gru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter},
                      {diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                       diff_dst_iter}));
}

dnnl_status_t dnnl_lbr_gru_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t weights_layer,
    const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst_layer,
    const_dnnl_memory_desc_t dst_iter, unsigned flags, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  rnn(request, dnnl_lbr_gru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter}));
}

dnnl_status_t dnnl_lbr_gru_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t weights_layer,
    const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst_layer,
    const_dnnl_memory_desc_t dst_iter, const_dnnl_memory_desc_t diff_src_layer, const_dnnl_memory_desc_t diff_src_iter,
    const_dnnl_memory_desc_t diff_weights_layer, const_dnnl_memory_desc_t diff_weights_iter,
    const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst_layer, const_dnnl_memory_desc_t diff_dst_iter,
    unsigned flags, const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward_only(hint_fwd_pd, prop_kind),
                  rnn(request, dnnl_lbr_gru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter},
                      {diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                       diff_dst_iter}));
}

dnnl_status_t dnnl_augru_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t attention,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter, unsigned flags,
    const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  rnn(request, dnnl_vanilla_augru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter, attention}));
}

dnnl_status_t dnnl_augru_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t attention,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter, const_dnnl_memory_desc_t diff_src_layer,
    const_dnnl_memory_desc_t diff_src_iter, const_dnnl_memory_desc_t diff_attention,
    const_dnnl_memory_desc_t diff_weights_layer, const_dnnl_memory_desc_t diff_weights_iter,
    const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst_layer, const_dnnl_memory_desc_t diff_dst_iter,
    unsigned flags, const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward_only(hint_fwd_pd, prop_kind),
                  rnn(request, dnnl_vanilla_augru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter, attention},
                      {diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                       diff_dst_iter, diff_attention}));
}

dnnl_status_t dnnl_lbr_augru_forward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t attention,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter, unsigned flags,
    const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(forward(prop_kind),
                  rnn(request, dnnl_lbr_augru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter, attention}));
}

dnnl_status_t dnnl_lbr_augru_backward_primitive_desc_create(
    dnnl_primitive_desc_t *pd, dnnl_engine_t engine, dnnl_prop_kind_t prop_kind, dnnl_rnn_direction_t direction,
    const_dnnl_memory_desc_t src_layer, const_dnnl_memory_desc_t src_iter, const_dnnl_memory_desc_t attention,
    const_dnnl_memory_desc_t weights_layer, const_dnnl_memory_desc_t weights_iter, const_dnnl_memory_desc_t bias,
    const_dnnl_memory_desc_t dst_layer, const_dnnl_memory_desc_t dst_iter, const_dnnl_memory_desc_t diff_src_layer,
    const_dnnl_memory_desc_t diff_src_iter, const_dnnl_memory_desc_t diff_attention,
    const_dnnl_memory_desc_t diff_weights_layer, const_dnnl_memory_desc_t diff_weights_iter,
    const_dnnl_memory_desc_t diff_bias, const_dnnl_memory_desc_t diff_dst_layer, const_dnnl_memory_desc_t diff_dst_iter,
    unsigned flags, const_dnnl_primitive_desc_t hint_fwd_pd, const_dnnl_primitive_attr_t attr) {
    SPINEL_CREATE(backward_only(hint_fwd_pd, prop_kind),
                  rnn(request, dnnl_lbr_augru, direction, flags, {},
                      {src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter, attention},
                      {diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                       diff_dst_iter, diff_attention}));
}
