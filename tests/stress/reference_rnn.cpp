// The formulas of the RNNs, whose gradients come from finite differences.
#include <algorithm>
#include <cmath>

#include "stress/reference.h"

namespace spinel::stress {
namespace {

using Tensors = std::map<int, std::vector<double>>; // by argument, in row-major order
constexpr int to_gradient = DNNL_ARG_DIFF_SRC - DNNL_ARG_SRC;

struct Network {
    dnnl_alg_kind_t cell;
    dnnl_rnn_direction_t direction;

    // Adds the three results to the tensors. Absent ones are zeros.
    Tensors forward(const Reference &own, Tensors all) const {
        const Dims &src = own.inputs.at(DNNL_ARG_SRC_LAYER).dims, &weights = own.inputs.at(DNNL_ARG_WEIGHTS_ITER).dims;
        const int64_t steps = src[0], batch = src[1], width = src[2], layers = weights[0], sides = weights[1],
                      gates = weights[3], biases = gates + (cell == dnnl_lbr_gru),
                      joined = direction == dnnl_bidirectional_concat ? 2 : 1;
        for (const int id : {DNNL_ARG_SRC_ITER, DNNL_ARG_SRC_ITER_C}) all[id].resize(layers * sides * batch * width);
        all[DNNL_ARG_BIAS].resize(layers * sides * biases * width);
        all[DNNL_ARG_DST_ITER] = all[DNNL_ARG_SRC_ITER], all[DNNL_ARG_DST_ITER_C] = all[DNNL_ARG_SRC_ITER_C];
        all[DNNL_ARG_DST_LAYER].assign(steps * batch * joined * width, 0);
        for (int64_t side = 0; side < sides; ++side) {
            std::vector<double> rows = all[DNNL_ARG_SRC_LAYER];
            for_each_index({layers, steps, batch}, [&](const Dims &at) {
                const int64_t unit = at[0] * sides + side, state = (unit * batch + at[2]) * width,
                              time = side || direction == dnnl_unidirectional_right2left ? steps - 1 - at[1] : at[1];
                step(&rows[(time * batch + at[2]) * width], &all[DNNL_ARG_DST_ITER][state],
                     &all[DNNL_ARG_DST_ITER_C][state], &all[DNNL_ARG_WEIGHTS_LAYER][unit * width * gates * width],
                     &all[DNNL_ARG_WEIGHTS_ITER][unit * width * gates * width],
                     &all[DNNL_ARG_BIAS][unit * biases * width], width, gates);
            });
            for (int64_t i = 0; i < std::ssize(rows); ++i)
                all[DNNL_ARG_DST_LAYER][(i / width * joined + side % joined) * width + i % width] += rows[i];
        }
        return all;
    }

    // Replaces both `x` and `h` with the new state.
    void step(double *x, double *h, double *c, const double *w, const double *u, const double *bias, int64_t width,
              int64_t gates) const {
        const auto dot = [&](const double *row, const double *matrix, int64_t gate, int64_t j) {
            double sum = 0;
            for (int64_t k = 0; k < width; ++k) sum += row[k] * matrix[(k * gates + gate) * width + j];
            return sum;
        };
        const auto own = [&](int64_t gate, int64_t j) { return dot(x, w, gate, j) + bias[gate * width + j]; };
        const auto both = [&](int64_t gate, int64_t j) { return own(gate, j) + dot(h, u, gate, j); };
        const auto opening = [&](int64_t gate, int64_t j) { return 1 / (1 + std::exp(-both(gate, j))); };
        std::vector<double> next(width), reset(width);
        for (int64_t j = 0; j < width && cell == dnnl_vanilla_gru; ++j) reset[j] = opening(1, j) * h[j];
        for (int64_t j = 0; j < width; ++j) {
            if (cell == dnnl_vanilla_rnn) {
                next[j] = std::tanh(both(0, j));
            } else if (cell == dnnl_vanilla_lstm) {
                c[j] = opening(1, j) * c[j] + opening(0, j) * std::tanh(both(2, j));
                next[j] = opening(3, j) * std::tanh(c[j]);
            } else {
                const double memory = cell == dnnl_lbr_gru ? opening(1, j) * (dot(h, u, 2, j) + bias[3 * width + j])
                                                           : dot(reset.data(), u, 2, j);
                next[j] = std::lerp(std::tanh(own(2, j) + memory), h[j], opening(0, j));
            }
        }
        std::ranges::copy(next, x), std::ranges::copy(next, h);
    }
};

Tensors tensors_of(const Reference &own) {
    Tensors all;
    for (const auto &[id, input] : own.inputs) all[id].assign(input.values.begin(), input.values.end());
    return all;
}

int64_t position(const Dims &dims, const Dims &index) {
    int64_t place = 0;
    for (size_t axis = 0; axis < dims.size(); ++axis) place = place * dims[axis] + index[axis];
    return place;
}

} // namespace

void define_rnn(Reference &reference, dnnl_alg_kind_t cell, dnnl_rnn_direction_t direction) {
    const Network network{cell, direction};
    static constexpr int results[] = {DNNL_ARG_DST_LAYER, DNNL_ARG_DST_ITER, DNNL_ARG_DST_ITER_C};
    for (const int id : results)
        reference.formulas[id] = [=](const Reference &own, const Dims &index) {
            return network.forward(own, tensors_of(own))[id][position(own.inputs.at(id).dims, index)];
        };
    for (const int id : {DNNL_ARG_SRC_LAYER, DNNL_ARG_SRC_ITER, DNNL_ARG_SRC_ITER_C, DNNL_ARG_WEIGHTS_LAYER,
                         DNNL_ARG_WEIGHTS_ITER, DNNL_ARG_BIAS})
        reference.formulas[id + to_gradient] = [=](const Reference &own, const Dims &index) {
            const auto loss = [&](double nudge) {
                Tensors all = tensors_of(own);
                all[id][position(own.inputs.at(id).dims, index)] += nudge;
                all = network.forward(own, std::move(all));
                double sum = 0;
                for (const int result : results)
                    for (size_t i = 0; i < all[result + to_gradient].size(); ++i)
                        sum += all[result + to_gradient][i] * all[result][i];
                return sum;
            };
            return (loss(1e-6) - loss(-1e-6)) / 2e-6 + (id >= DNNL_ARG_WEIGHTS ? own.at(id + to_gradient, index) : 0);
        };
}

} // namespace spinel::stress
