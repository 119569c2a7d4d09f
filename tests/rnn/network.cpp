#include "rnn/network.h"

#include <tuple>

namespace spinel::test {

std::map<int, Dims> Network::shapes() const {
    const int64_t sides = directions();
    std::map<int, Dims> all = {
        {DNNL_ARG_SRC_LAYER, {steps, batch, inputs}},
        {DNNL_ARG_SRC_ITER, {layers, sides, batch, states}},
        {DNNL_ARG_WEIGHTS_LAYER, {layers, sides, inputs, gates(), hidden}},
        {DNNL_ARG_WEIGHTS_ITER, {layers, sides, states, gates(), hidden}},
        {DNNL_ARG_BIAS, {layers, sides, gates() + resets_late(), hidden}},
        {DNNL_ARG_DST_LAYER, {steps, batch, (direction == dnnl_bidirectional_concat ? 2 : 1) * outputs}},
        {DNNL_ARG_DST_ITER, {layers, sides, batch, outputs}}};
    if (attends()) all[DNNL_ARG_AUGRU_ATTENTION] = {steps, batch, 1};
    if (!is_lstm()) return all;
    all[DNNL_ARG_SRC_ITER_C] = all[DNNL_ARG_DST_ITER_C] = {layers, sides, batch, hidden};
    all[DNNL_ARG_WEIGHTS_PEEPHOLE] = {layers, sides, 3, hidden};
    all[DNNL_ARG_WEIGHTS_PROJECTION] = {layers, sides, hidden, outputs};
    return all;
}

dnnl::primitive_attr Network::attributes() const {
    dnnl::primitive_attr attr;
    if (!is_integer(type)) return attr;
    attr.set_rnn_data_qparams(coding.scale, coding.shift);
    attr.set_rnn_weights_qparams(coding.weights.size() > 1 ? 0b11000 : 0, coding.weights);
    attr.set_rnn_weights_projection_qparams(coding.projection.size() > 1 ? 0b1000 : 0, coding.projection);
    return attr;
}

// Only the C API takes the flags.
dnnl::primitive_desc_base Network::pd(dnnl_prop_kind_t pass, const Operands &o, dnnl_primitive_desc_t hint) const {
    const dnnl::primitive_attr attr = attributes();
    dnnl_primitive_desc_t result = nullptr;
    const auto create = [&](auto forward, auto backward, auto... arguments) {
        dnnl_engine_t engine = test_engine().get();
        const dnnl_status_t status =
            hint ? backward(&result, engine, pass, direction, o[arguments].get()..., o[gradient_of(arguments)].get()...,
                            flags, hint, attr.get())
                 : forward(&result, engine, pass, direction, o[arguments].get()..., flags, attr.get());
        dnnl::error::wrap_c_api(status, "could not create an RNN");
    };
    const auto with_states = [&](auto forward, auto backward, auto... attention) {
        create(forward, backward, DNNL_ARG_SRC_LAYER, DNNL_ARG_SRC_ITER, attention..., DNNL_ARG_WEIGHTS_LAYER,
               DNNL_ARG_WEIGHTS_ITER, DNNL_ARG_BIAS, DNNL_ARG_DST_LAYER, DNNL_ARG_DST_ITER);
    };
    const auto function = static_cast<dnnl_alg_kind_t>(activation.algorithm);
    // A vanilla cell also takes its activation, before the direction, and the parameters of that, after the flags.
    const auto vanilla = [&](auto call, auto... last) {
        return [&, call, last...](auto out, auto engine, auto prop, auto... rest) {
            const std::tuple all(rest...);
            return [&]<size_t... i>(std::index_sequence<i...>) {
                return call(out, engine, prop, function, std::get<i>(all)..., activation.alpha, activation.beta,
                            last...);
            }(std::make_index_sequence<sizeof...(rest) - sizeof...(last)>());
        };
    };
    switch (cell) {
    case Algorithm::vanilla_rnn:
        with_states(vanilla(dnnl_vanilla_rnn_forward_primitive_desc_create, attr.get()),
                    vanilla(dnnl_vanilla_rnn_backward_primitive_desc_create, hint, attr.get()));
        break;
    case Algorithm::vanilla_gru:
        with_states(dnnl_gru_forward_primitive_desc_create, dnnl_gru_backward_primitive_desc_create);
        break;
    case Algorithm::lbr_gru:
        with_states(dnnl_lbr_gru_forward_primitive_desc_create, dnnl_lbr_gru_backward_primitive_desc_create);
        break;
    case Algorithm::vanilla_augru:
        with_states(dnnl_augru_forward_primitive_desc_create, dnnl_augru_backward_primitive_desc_create,
                    DNNL_ARG_AUGRU_ATTENTION);
        break;
    case Algorithm::lbr_augru:
        with_states(dnnl_lbr_augru_forward_primitive_desc_create, dnnl_lbr_augru_backward_primitive_desc_create,
                    DNNL_ARG_AUGRU_ATTENTION);
        break;
    default:
        create(dnnl_lstm_forward_primitive_desc_create, dnnl_lstm_backward_primitive_desc_create, DNNL_ARG_SRC_LAYER,
               DNNL_ARG_SRC_ITER, DNNL_ARG_SRC_ITER_C, DNNL_ARG_WEIGHTS_LAYER, DNNL_ARG_WEIGHTS_ITER,
               DNNL_ARG_WEIGHTS_PEEPHOLE, DNNL_ARG_WEIGHTS_PROJECTION, DNNL_ARG_BIAS, DNNL_ARG_DST_LAYER,
               DNNL_ARG_DST_ITER, DNNL_ARG_DST_ITER_C);
    }
    dnnl::primitive_desc_base pd;
    pd.reset(result);
    return pd;
}

} // namespace spinel::test
