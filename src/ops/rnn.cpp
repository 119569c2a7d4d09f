// The arguments of an RNN.
#include "ops/rnn.hpp"

#include "ops/declare.hpp"

namespace spinel::ops {
namespace {

struct Expected {
    int id;
    Dims dims;
    bool required;
};

std::vector<Expected> expected_tensors(const Network &net) {
    const Dim layers = net.layers, directions = net.directions,
              width = net.settings.direction == dnnl_bidirectional_concat ? 2 : 1;
    return {{DNNL_ARG_SRC_LAYER, {net.steps, net.batch, net.inputs}, true},
            {DNNL_ARG_SRC_ITER, {layers, directions, net.batch, net.states}, false},
            {DNNL_ARG_SRC_ITER_C, {layers, directions, net.batch, net.hidden}, false},
            {DNNL_ARG_AUGRU_ATTENTION, {net.steps, net.batch, 1}, net.attends()},
            {DNNL_ARG_WEIGHTS_LAYER, {layers, directions, net.inputs, net.gates(), net.hidden}, true},
            {DNNL_ARG_WEIGHTS_ITER, {layers, directions, net.states, net.gates(), net.hidden}, true},
            {DNNL_ARG_WEIGHTS_PEEPHOLE, {layers, directions, 3, net.hidden}, false},
            {DNNL_ARG_WEIGHTS_PROJECTION, {layers, directions, net.hidden, net.outputs}, false},
            {DNNL_ARG_BIAS, {layers, directions, net.biases(), net.hidden}, false},
            {DNNL_ARG_DST_LAYER, {net.steps, net.batch, width * net.outputs}, true},
            {DNNL_ARG_DST_ITER, {layers, directions, net.batch, net.outputs}, false},
            {DNNL_ARG_DST_ITER_C, {layers, directions, net.batch, net.hidden}, false}};
}

// Forward, each gate is a product of its own. Backward, the gates are part of K.
MemoryDesc arrange_weights(const Request &request, const Network &net, const MemoryDesc &weights) {
    if (is_absent(weights)) return weights;
    const int last = weights.rank - 1;
    return request.engine.arrange_weights(weights, request.forward()
                                                       ? WeightsUse{net.type, 2, last}
                                                       : WeightsUse{dnnl_f32, last, 2, last == 4 ? 1U << 3 : 0});
}

void check_channels(const Network &net) {
    const auto require_equal = [](bool needed, Dim channels, Dim expected, const char *name, const char *reason) {
        require(!needed || channels == expected, name, " has ", channels, " channels; expected ", expected, ", as ",
                reason);
    };
    require_equal(net.layers > 1, net.inputs, net.outputs, "src_layer", "each layer feeds the next");
    constexpr Dim most_cells = 1 << 18; // each takes steps of its own
    require_support(double(std::max<Dim>(net.steps, 1)) * double(net.layers) * double(net.directions) <= most_cells,
                    "an RNN may have ", most_cells, " cells, but has ", net.steps, " steps of ", net.layers,
                    " layers in ", net.directions, " directions");
    require_equal(net.steps > 1, net.states, net.outputs, "src_iter", "each step feeds the next");
    require_equal(net.gates() == 3, net.states, net.hidden, "src_iter", "a GRU mixes it with the gates");
}

} // namespace

Operation rnn(const Request &request, const Recurrence &settings, std::span<const Argument> tensors) {
    const auto given = [&](int id) -> const MemoryDesc & {
        const auto found = std::ranges::find(tensors, id, &Argument::id);
        return found == tensors.end() ? absent_desc : found->desc;
    };
    const MemoryDesc &src = given(DNNL_ARG_SRC_LAYER), &weights = given(DNNL_ARG_WEIGHTS_ITER),
                     &projection = given(DNNL_ARG_WEIGHTS_PROJECTION);
    require_rank({DNNL_ARG_SRC_LAYER, dnnl_rnn}, src, 3, 3);
    require_rank(DNNL_ARG_WEIGHTS_ITER, weights, 5, 5);
    require(settings.direction != dnnl_rnn_direction_undef, "the direction is undefined");
    require(settings.flags <= dnnl_rnn_flags_diff_weights_overwrite, "the RNN flags ", settings.flags, " are unknown");
    require(settings.cell != dnnl_vanilla_rnn
                || one_of(settings.activation.algorithm, dnnl_eltwise_relu, dnnl_eltwise_tanh, dnnl_eltwise_logistic),
            "the activation is ", settings.activation.algorithm, "; expected relu, tanh or logistic");
    require_support(
        is_integer(src.type) == is_integer(weights.type)
            && (!is_integer(src.type) || (bits_of(src.type) == 8 && request.pass == dnnl_forward_inference)),
        "an RNN on integers needs 8-bit src_layer, integer weights and forward inference");
    require_support(request.attributes.post_ops.entries.empty() && !request.attributes.dropout,
                    "an RNN takes no post-ops or dropout");
    Network net{settings,        request.pass,
                weights.dims[0], settings.direction >= dnnl_bidirectional_concat ? 2 : 1,
                src.dims[0],     src.dims[1],
                src.dims[2],     weights.dims[2],
                weights.dims[4], is_absent(projection) ? weights.dims[4] : projection.dims[3],
                src.type};
    check_channels(net);

    Operation operation = begin(request, dnnl_rnn, {});
    const bool forward = request.forward();
    for (const auto &[id, dims, required] : expected_tensors(net)) {
        const MemoryDesc &desc = given(id), &gradient = given(gradient_of(id));
        if (is_absent(desc) && is_absent(gradient) && !required) continue;
        require_shape({id, dnnl_rnn}, desc, dims);
        const bool multiplies = one_of(id, DNNL_ARG_WEIGHTS_LAYER, DNNL_ARG_WEIGHTS_ITER, DNNL_ARG_WEIGHTS_PROJECTION);
        const bool is_result = one_of(id, DNNL_ARG_DST_LAYER, DNNL_ARG_DST_ITER, DNNL_ARG_DST_ITER_C);
        operation.declare(id, desc, multiplies && is_any(desc) ? arrange_weights(request, net, desc) : settled(desc),
                          forward && is_result);
        if (forward) continue;
        require_shape({gradient_of(id), dnnl_rnn}, gradient, dims);
        require_support(gradient.block_count == 0, ArgumentName{gradient_of(id), dnnl_rnn},
                        " cannot have a blocked layout");
        operation.declare(gradient_of(id), gradient, settled(gradient), !is_result);
    }
    net.recurrent_layout = arrange_weights(request, net, weights),
    net.projection_layout = arrange_weights(request, net, projection);
    if (request.pass != dnnl_forward_inference)
        declare_workspace(operation, request, plain_desc(std::array{net.workspace_bytes()}, dnnl_u8));
    operation.describe({{dnnl_query_cell_kind, settings.cell},
                        {dnnl_query_direction, settings.direction},
                        {dnnl_query_activation_kind, settings.activation.algorithm},
                        {dnnl_query_alpha_f32, settings.activation.alpha},
                        {dnnl_query_beta_f32, settings.activation.beta},
                        {dnnl_query_flags, int(settings.flags)}});
    operation.lower = net;
    return complete(std::move(operation));
}

} // namespace spinel::ops
