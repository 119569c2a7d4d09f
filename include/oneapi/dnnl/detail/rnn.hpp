// Part of dnnl.hpp: the recurrent primitives.
//
// Pass a zero descriptor for an _iter state, a bias, or an LSTM's peephole or projection weights to leave it out.
// lbr stands for linear before reset, and an AUGRU is a GRU whose update gate is scaled by attention.
#pragma once

#include "oneapi/dnnl/detail/primitive_desc.hpp"

namespace dnnl {

/// What the descriptors of all the cells share.
struct rnn_primitive_desc_base : public primitive_desc {
    using primitive_desc::primitive_desc;
    rnn_primitive_desc_base() = default;
    rnn_primitive_desc_base(dnnl_primitive_desc_t pd, dnnl::prop_kind prop, dnnl::algorithm cell)
        : rnn_primitive_desc_base(pd, prop, prop, cell) {}

    memory::desc src_layer_desc() const { return arg_desc(DNNL_ARG_SRC_LAYER); }
    memory::desc src_iter_desc() const { return arg_desc(DNNL_ARG_SRC_ITER); }
    memory::desc src_iter_c_desc() const { return arg_desc(DNNL_ARG_SRC_ITER_C); }
    memory::desc augru_attention_desc() const { return arg_desc(DNNL_ARG_AUGRU_ATTENTION); }
    memory::desc weights_layer_desc() const { return arg_desc(DNNL_ARG_WEIGHTS_LAYER); }
    memory::desc weights_iter_desc() const { return arg_desc(DNNL_ARG_WEIGHTS_ITER); }
    memory::desc weights_peephole_desc() const { return arg_desc(DNNL_ARG_WEIGHTS_PEEPHOLE); }
    memory::desc weights_projection_desc() const { return arg_desc(DNNL_ARG_WEIGHTS_PROJECTION); }
    memory::desc bias_desc() const { return arg_desc(DNNL_ARG_BIAS); }
    memory::desc dst_layer_desc() const { return arg_desc(DNNL_ARG_DST_LAYER); }
    memory::desc dst_iter_desc() const { return arg_desc(DNNL_ARG_DST_ITER); }
    memory::desc dst_iter_c_desc() const { return arg_desc(DNNL_ARG_DST_ITER_C); }

    memory::desc diff_src_layer_desc() const { return arg_desc(DNNL_ARG_DIFF_SRC_LAYER); }
    memory::desc diff_src_iter_desc() const { return arg_desc(DNNL_ARG_DIFF_SRC_ITER); }
    memory::desc diff_src_iter_c_desc() const { return arg_desc(DNNL_ARG_DIFF_SRC_ITER_C); }
    memory::desc diff_augru_attention_desc() const { return arg_desc(DNNL_ARG_DIFF_AUGRU_ATTENTION); }
    memory::desc diff_weights_layer_desc() const { return arg_desc(DNNL_ARG_DIFF_WEIGHTS_LAYER); }
    memory::desc diff_weights_iter_desc() const { return arg_desc(DNNL_ARG_DIFF_WEIGHTS_ITER); }
    memory::desc diff_weights_peephole_desc() const { return arg_desc(DNNL_ARG_DIFF_WEIGHTS_PEEPHOLE); }
    memory::desc diff_weights_projection_desc() const { return arg_desc(DNNL_ARG_DIFF_WEIGHTS_PROJECTION); }
    memory::desc diff_bias_desc() const { return arg_desc(DNNL_ARG_DIFF_BIAS); }
    memory::desc diff_dst_layer_desc() const { return arg_desc(DNNL_ARG_DIFF_DST_LAYER); }
    memory::desc diff_dst_iter_desc() const { return arg_desc(DNNL_ARG_DIFF_DST_ITER); }
    memory::desc diff_dst_iter_c_desc() const { return arg_desc(DNNL_ARG_DIFF_DST_ITER_C); }

protected:
    using rnn_base = rnn_primitive_desc_base;

    rnn_primitive_desc_base(dnnl_primitive_desc_t pd, dnnl::prop_kind prop, dnnl::prop_kind other_prop,
                            dnnl::algorithm cell) {
        adopt(pd, primitive::kind::rnn, prop, other_prop);
        c_api::require(pd && get_cell_kind() == cell, "the primitive descriptor does not belong to this kind of cell");
    }

private:
    memory::desc arg_desc(int arg) const { return query_md(query::exec_arg_md, arg); }
};

/// `alpha` is the slope for negative inputs when the activation is eltwise_relu.
struct vanilla_rnn_forward : public primitive {
    struct primitive_desc : public rnn_primitive_desc_base {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd)
            : rnn_base(pd, prop_kind::forward_training, prop_kind::forward_inference, algorithm::vanilla_rnn) {}
        primitive_desc(const engine &eng, prop_kind prop, algorithm activation, rnn_direction direction,
                       const memory::desc &src_layer, const memory::desc &src_iter, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, float alpha, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("vanilla_rnn_forward", allow_empty, dnnl_vanilla_rnn_forward_primitive_desc_create, eng, prop,
                        activation, direction, src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer,
                        dst_iter, rnn_flags::undef, alpha, 0.f, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, algorithm activation, rnn_direction direction,
                       const memory::desc &src_layer, const memory::desc &src_iter, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(eng, prop, activation, direction, src_layer, src_iter, weights_layer, weights_iter, bias,
                             dst_layer, dst_iter, 0.f, attr, allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(vanilla_rnn_forward)
};

struct vanilla_rnn_backward : public primitive {
    struct primitive_desc : public rnn_primitive_desc_base {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) : rnn_base(pd, prop_kind::backward, algorithm::vanilla_rnn) {}
        primitive_desc(const engine &eng, prop_kind prop, algorithm activation, rnn_direction direction,
                       const memory::desc &src_layer, const memory::desc &src_iter, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const memory::desc &diff_src_layer,
                       const memory::desc &diff_src_iter, const memory::desc &diff_weights_layer,
                       const memory::desc &diff_weights_iter, const memory::desc &diff_bias,
                       const memory::desc &diff_dst_layer, const memory::desc &diff_dst_iter, float alpha,
                       const vanilla_rnn_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("vanilla_rnn_backward", allow_empty, dnnl_vanilla_rnn_backward_primitive_desc_create, eng, prop,
                        activation, direction, src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer,
                        dst_iter, diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias,
                        diff_dst_layer, diff_dst_iter, rnn_flags::undef, alpha, 0.f, hint, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, algorithm activation, rnn_direction direction,
                       const memory::desc &src_layer, const memory::desc &src_iter, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const memory::desc &diff_src_layer,
                       const memory::desc &diff_src_iter, const memory::desc &diff_weights_layer,
                       const memory::desc &diff_weights_iter, const memory::desc &diff_bias,
                       const memory::desc &diff_dst_layer, const memory::desc &diff_dst_iter,
                       const vanilla_rnn_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(eng, prop, activation, direction, src_layer, src_iter, weights_layer, weights_iter, bias,
                             dst_layer, dst_iter, diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter,
                             diff_bias, diff_dst_layer, diff_dst_iter, 0.f, hint, attr, allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(vanilla_rnn_backward)
};

struct lstm_forward : public primitive {
    struct primitive_desc : public rnn_primitive_desc_base {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd)
            : rnn_base(pd, prop_kind::forward_training, prop_kind::forward_inference, algorithm::vanilla_lstm) {}
        primitive_desc(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
                       const memory::desc &src_iter, const memory::desc &src_iter_c, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &weights_peephole,
                       const memory::desc &weights_projection, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const memory::desc &dst_iter_c,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false) {
            create_desc("lstm_forward", allow_empty, dnnl_lstm_forward_primitive_desc_create, eng, prop, direction,
                        src_layer, src_iter, src_iter_c, weights_layer, weights_iter, weights_peephole,
                        weights_projection, bias, dst_layer, dst_iter, dst_iter_c, rnn_flags::undef, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
                       const memory::desc &src_iter, const memory::desc &src_iter_c, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &weights_peephole, const memory::desc &bias,
                       const memory::desc &dst_layer, const memory::desc &dst_iter, const memory::desc &dst_iter_c,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, prop, direction, src_layer, src_iter, src_iter_c, weights_layer, weights_iter,
                             weights_peephole, memory::desc(), bias, dst_layer, dst_iter, dst_iter_c, attr,
                             allow_empty) {}
        primitive_desc(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
                       const memory::desc &src_iter, const memory::desc &src_iter_c, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const memory::desc &dst_iter_c,
                       const primitive_attr &attr = default_attr(), bool allow_empty = false)
            : primitive_desc(eng, prop, direction, src_layer, src_iter, src_iter_c, weights_layer, weights_iter,
                             memory::desc(), memory::desc(), bias, dst_layer, dst_iter, dst_iter_c, attr, allow_empty) {
        }
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lstm_forward)
};

struct lstm_backward : public primitive {
    struct primitive_desc : public rnn_primitive_desc_base {
        primitive_desc() = default;
        primitive_desc(dnnl_primitive_desc_t pd) : rnn_base(pd, prop_kind::backward, algorithm::vanilla_lstm) {}
        primitive_desc(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
                       const memory::desc &src_iter, const memory::desc &src_iter_c, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &weights_peephole,
                       const memory::desc &weights_projection, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const memory::desc &dst_iter_c, const memory::desc &diff_src_layer,
                       const memory::desc &diff_src_iter, const memory::desc &diff_src_iter_c,
                       const memory::desc &diff_weights_layer, const memory::desc &diff_weights_iter,
                       const memory::desc &diff_weights_peephole, const memory::desc &diff_weights_projection,
                       const memory::desc &diff_bias, const memory::desc &diff_dst_layer,
                       const memory::desc &diff_dst_iter, const memory::desc &diff_dst_iter_c,
                       const lstm_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false) {
            create_desc("lstm_backward", allow_empty, dnnl_lstm_backward_primitive_desc_create, eng, prop, direction,
                        src_layer, src_iter, src_iter_c, weights_layer, weights_iter, weights_peephole,
                        weights_projection, bias, dst_layer, dst_iter, dst_iter_c, diff_src_layer, diff_src_iter,
                        diff_src_iter_c, diff_weights_layer, diff_weights_iter, diff_weights_peephole,
                        diff_weights_projection, diff_bias, diff_dst_layer, diff_dst_iter, diff_dst_iter_c,
                        rnn_flags::undef, hint, attr);
        }
        primitive_desc(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
                       const memory::desc &src_iter, const memory::desc &src_iter_c, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &weights_peephole, const memory::desc &bias,
                       const memory::desc &dst_layer, const memory::desc &dst_iter, const memory::desc &dst_iter_c,
                       const memory::desc &diff_src_layer, const memory::desc &diff_src_iter,
                       const memory::desc &diff_src_iter_c, const memory::desc &diff_weights_layer,
                       const memory::desc &diff_weights_iter, const memory::desc &diff_weights_peephole,
                       const memory::desc &diff_bias, const memory::desc &diff_dst_layer,
                       const memory::desc &diff_dst_iter, const memory::desc &diff_dst_iter_c,
                       const lstm_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(eng, prop, direction, src_layer, src_iter, src_iter_c, weights_layer, weights_iter,
                             weights_peephole, memory::desc(), bias, dst_layer, dst_iter, dst_iter_c, diff_src_layer,
                             diff_src_iter, diff_src_iter_c, diff_weights_layer, diff_weights_iter,
                             diff_weights_peephole, memory::desc(), diff_bias, diff_dst_layer, diff_dst_iter,
                             diff_dst_iter_c, hint, attr, allow_empty) {}
        primitive_desc(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
                       const memory::desc &src_iter, const memory::desc &src_iter_c, const memory::desc &weights_layer,
                       const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
                       const memory::desc &dst_iter, const memory::desc &dst_iter_c, const memory::desc &diff_src_layer,
                       const memory::desc &diff_src_iter, const memory::desc &diff_src_iter_c,
                       const memory::desc &diff_weights_layer, const memory::desc &diff_weights_iter,
                       const memory::desc &diff_bias, const memory::desc &diff_dst_layer,
                       const memory::desc &diff_dst_iter, const memory::desc &diff_dst_iter_c,
                       const lstm_forward::primitive_desc &hint, const primitive_attr &attr = default_attr(),
                       bool allow_empty = false)
            : primitive_desc(eng, prop, direction, src_layer, src_iter, src_iter_c, weights_layer, weights_iter,
                             memory::desc(), memory::desc(), bias, dst_layer, dst_iter, dst_iter_c, diff_src_layer,
                             diff_src_iter, diff_src_iter_c, diff_weights_layer, diff_weights_iter, memory::desc(),
                             memory::desc(), diff_bias, diff_dst_layer, diff_dst_iter, diff_dst_iter_c, hint, attr,
                             allow_empty) {}
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lstm_backward)
};

namespace pd_detail {

template <algorithm Cell> struct gru_fwd : public rnn_primitive_desc_base {
    gru_fwd() = default;
    gru_fwd(dnnl_primitive_desc_t pd) : rnn_base(pd, prop_kind::forward_training, prop_kind::forward_inference, Cell) {}
    gru_fwd(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
            const memory::desc &src_iter, const memory::desc &weights_layer, const memory::desc &weights_iter,
            const memory::desc &bias, const memory::desc &dst_layer, const memory::desc &dst_iter,
            const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        constexpr bool lbr = Cell == algorithm::lbr_gru;
        create_desc(lbr ? "lbr_gru_forward" : "gru_forward", allow_empty,
                    lbr ? dnnl_lbr_gru_forward_primitive_desc_create : dnnl_gru_forward_primitive_desc_create, eng,
                    prop, direction, src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter,
                    rnn_flags::undef, attr);
    }
};

template <algorithm Cell, typename Hint> struct gru_bwd : public rnn_primitive_desc_base {
    gru_bwd() = default;
    gru_bwd(dnnl_primitive_desc_t pd) : rnn_base(pd, prop_kind::backward, Cell) {}
    gru_bwd(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
            const memory::desc &src_iter, const memory::desc &weights_layer, const memory::desc &weights_iter,
            const memory::desc &bias, const memory::desc &dst_layer, const memory::desc &dst_iter,
            const memory::desc &diff_src_layer, const memory::desc &diff_src_iter,
            const memory::desc &diff_weights_layer, const memory::desc &diff_weights_iter,
            const memory::desc &diff_bias, const memory::desc &diff_dst_layer, const memory::desc &diff_dst_iter,
            const Hint &hint, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        constexpr bool lbr = Cell == algorithm::lbr_gru;
        create_desc(lbr ? "lbr_gru_backward" : "gru_backward", allow_empty,
                    lbr ? dnnl_lbr_gru_backward_primitive_desc_create : dnnl_gru_backward_primitive_desc_create, eng,
                    prop, direction, src_layer, src_iter, weights_layer, weights_iter, bias, dst_layer, dst_iter,
                    diff_src_layer, diff_src_iter, diff_weights_layer, diff_weights_iter, diff_bias, diff_dst_layer,
                    diff_dst_iter, rnn_flags::undef, hint, attr);
    }
};

template <algorithm Cell> struct augru_fwd : public rnn_primitive_desc_base {
    augru_fwd() = default;
    augru_fwd(dnnl_primitive_desc_t pd)
        : rnn_base(pd, prop_kind::forward_training, prop_kind::forward_inference, Cell) {}
    augru_fwd(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
              const memory::desc &src_iter, const memory::desc &attention, const memory::desc &weights_layer,
              const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
              const memory::desc &dst_iter, const primitive_attr &attr = default_attr(), bool allow_empty = false) {
        constexpr bool lbr = Cell == algorithm::lbr_augru;
        create_desc(lbr ? "lbr_augru_forward" : "augru_forward", allow_empty,
                    lbr ? dnnl_lbr_augru_forward_primitive_desc_create : dnnl_augru_forward_primitive_desc_create, eng,
                    prop, direction, src_layer, src_iter, attention, weights_layer, weights_iter, bias, dst_layer,
                    dst_iter, rnn_flags::undef, attr);
    }

    memory::desc attention_desc() const { return augru_attention_desc(); }
};

template <algorithm Cell, typename Hint> struct augru_bwd : public rnn_primitive_desc_base {
    augru_bwd() = default;
    augru_bwd(dnnl_primitive_desc_t pd) : rnn_base(pd, prop_kind::backward, Cell) {}
    augru_bwd(const engine &eng, prop_kind prop, rnn_direction direction, const memory::desc &src_layer,
              const memory::desc &src_iter, const memory::desc &attention, const memory::desc &weights_layer,
              const memory::desc &weights_iter, const memory::desc &bias, const memory::desc &dst_layer,
              const memory::desc &dst_iter, const memory::desc &diff_src_layer, const memory::desc &diff_src_iter,
              const memory::desc &diff_attention, const memory::desc &diff_weights_layer,
              const memory::desc &diff_weights_iter, const memory::desc &diff_bias, const memory::desc &diff_dst_layer,
              const memory::desc &diff_dst_iter, const Hint &hint, const primitive_attr &attr = default_attr(),
              bool allow_empty = false) {
        constexpr bool lbr = Cell == algorithm::lbr_augru;
        create_desc(lbr ? "lbr_augru_backward" : "augru_backward", allow_empty,
                    lbr ? dnnl_lbr_augru_backward_primitive_desc_create : dnnl_augru_backward_primitive_desc_create,
                    eng, prop, direction, src_layer, src_iter, attention, weights_layer, weights_iter, bias, dst_layer,
                    dst_iter, diff_src_layer, diff_src_iter, diff_attention, diff_weights_layer, diff_weights_iter,
                    diff_bias, diff_dst_layer, diff_dst_iter, rnn_flags::undef, hint, attr);
    }

    memory::desc attention_desc() const { return augru_attention_desc(); }
    memory::desc diff_attention_desc() const { return diff_augru_attention_desc(); }
};

} // namespace pd_detail

struct gru_forward : public primitive {
    struct primitive_desc : public pd_detail::gru_fwd<algorithm::vanilla_gru> {
        using gru_fwd::gru_fwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(gru_forward)
};

struct gru_backward : public primitive {
    struct primitive_desc : public pd_detail::gru_bwd<algorithm::vanilla_gru, gru_forward::primitive_desc> {
        using gru_bwd::gru_bwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(gru_backward)
};

struct lbr_gru_forward : public primitive {
    struct primitive_desc : public pd_detail::gru_fwd<algorithm::lbr_gru> {
        using gru_fwd::gru_fwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lbr_gru_forward)
};

struct lbr_gru_backward : public primitive {
    struct primitive_desc : public pd_detail::gru_bwd<algorithm::lbr_gru, lbr_gru_forward::primitive_desc> {
        using gru_bwd::gru_bwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lbr_gru_backward)
};

struct augru_forward : public primitive {
    struct primitive_desc : public pd_detail::augru_fwd<algorithm::vanilla_augru> {
        using augru_fwd::augru_fwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(augru_forward)
};

struct augru_backward : public primitive {
    struct primitive_desc : public pd_detail::augru_bwd<algorithm::vanilla_augru, augru_forward::primitive_desc> {
        using augru_bwd::augru_bwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(augru_backward)
};

struct lbr_augru_forward : public primitive {
    struct primitive_desc : public pd_detail::augru_fwd<algorithm::lbr_augru> {
        using augru_fwd::augru_fwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lbr_augru_forward)
};

struct lbr_augru_backward : public primitive {
    struct primitive_desc : public pd_detail::augru_bwd<algorithm::lbr_augru, lbr_augru_forward::primitive_desc> {
        using augru_bwd::augru_bwd;
    };
    SPINEL_PRIMITIVE_CONSTRUCTORS(lbr_augru_backward)
};

} // namespace dnnl
