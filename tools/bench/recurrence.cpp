// RNNs, from their lines in a log.
#include "bench/job.hpp"

namespace spinel::tool {
namespace {

const Names<dnnl_rnn_direction_t> directions{"direction", {SPINEL_RNN_DIRECTIONS(SPINEL_NAMED)}};

// The tensors of one pass, or their gradients.
struct Tensors {
    Desc src, src_iter, src_cell, attention, weights, weights_iter, peephole, projection, bias, dst, dst_iter, dst_cell;
};

// The log has neither the cell states nor the attention, so they are taken as plain.
Tensors tensors_of(const Problem &problem, const std::string &prefix) {
    const std::string cell = problem.setting("alg"), direction = problem.setting("direction");
    const bool lstm = cell == "vanilla_lstm";
    const Dim layers = problem.size("l"), sides = direction.starts_with("bi") ? 2 : 1, steps = problem.size("t"),
              batch = problem.size("mb"), inputs = problem.size("slc"), states = problem.size("sic"),
              hidden = problem.size("dhc"), outputs = problem.size("dic"),
              gates = lstm                    ? 4
                      : cell == "vanilla_rnn" ? 1
                                              : 3;
    const auto desc = [&](const char *name, const Dims &dims) { return describe(problem.find({prefix + name}), dims); };
    const auto cell_state = [&](const char *name) {
        return lstm && problem.find({name}) ? row_major("f32", {layers, sides, batch, hidden}) : nullptr;
    };
    return {desc("src_layer", {steps, batch, inputs}),
            desc("src_iter", {layers, sides, batch, states}),
            cell_state("src_iter"),
            row_major(problem.tensor({prefix + "src_layer"}).type, {steps, batch, 1}),
            desc("wei_layer", {layers, sides, inputs, gates, hidden}),
            desc("wei_iter", {layers, sides, states, gates, hidden}),
            desc("wei_peephole", {layers, sides, 3, hidden}),
            desc("wei_proj", {layers, sides, hidden, outputs}),
            desc("bias", {layers, sides, gates + cell.starts_with("lbr"), hidden}),
            desc("dst_layer", {steps, batch, outputs * (direction == "bidirectional_concat" ? 2 : 1)}),
            desc("dst_iter", {layers, sides, batch, outputs}),
            cell_state("dst_iter")};
}

#define PLAIN(own) own.src, own.src_iter, own.weights, own.weights_iter, own.bias, own.dst, own.dst_iter
#define ATTENDING(own) \
    own.src, own.src_iter, own.attention, own.weights, own.weights_iter, own.bias, own.dst, own.dst_iter
#define WITH_CELL(own)                                                                                          \
    own.src, own.src_iter, own.src_cell, own.weights, own.weights_iter, own.peephole, own.projection, own.bias, \
        own.dst, own.dst_iter, own.dst_cell

} // namespace

Passes recurrence(const Problem &problem, dnnl_prop_kind_t pass, const_dnnl_primitive_attr_t attr) {
    const bool backward = problem.backward();
    const Tensors values = tensors_of(problem, ""), gradients = backward ? tensors_of(problem, "diff_") : values;
    Tensors forward = values; // the two passes lay out their weights differently
    if (backward)
        for (Desc *weights : {&forward.weights, &forward.weights_iter, &forward.projection})
            if (*weights) *weights = describe(Tensor{"", problem.tensor({"wei_layer"}).type, true}, dims_of(*weights));
    const dnnl_rnn_direction_t direction = directions[problem.setting("direction")];
    const unsigned flags = problem.settings.contains("flags") && problem.setting("flags") == "O";

    Passes made{};
    for (const Desc weights : {values.weights, values.weights_iter, values.projection})
        if (weights)
            made.flops += (backward ? 4 : 2) * volume(dims_of(weights)) * volume(masked(dims_of(values.src), 3));
#define SPINEL_CELL(kind, list)                                                                                 \
    made.forward = CREATE(kind##_forward, pass, direction, list(forward), 0, attr);                             \
    if (backward)                                                                                               \
        made.backward = CREATE(kind##_backward, dnnl_backward, direction, list(values), list(gradients), flags, \
                               made.forward, attr);                                                             \
    return made
    switch (algorithms[problem.setting("alg")]) {
    case dnnl_vanilla_lstm: SPINEL_CELL(lstm, WITH_CELL);
    case dnnl_vanilla_gru: SPINEL_CELL(gru, PLAIN);
    case dnnl_lbr_gru: SPINEL_CELL(lbr_gru, PLAIN);
    case dnnl_vanilla_augru: SPINEL_CELL(augru, ATTENDING);
    case dnnl_lbr_augru: SPINEL_CELL(lbr_augru, ATTENDING);
    default: break;
    }
    const dnnl_alg_kind_t activation = algorithms[problem.setting("activation")];
    made.forward = CREATE(vanilla_rnn_forward, pass, activation, direction, PLAIN(forward), 0, 0, 0, attr);
    if (backward)
        made.backward = CREATE(vanilla_rnn_backward, dnnl_backward, activation, direction, PLAIN(values),
                               PLAIN(gradients), flags, 0, 0, made.forward, attr);
    return made;
}

} // namespace spinel::tool
