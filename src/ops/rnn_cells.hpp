// An RNN cell as a list of stages over all time steps. The stages give the backward pass as well as the forward one.
#pragma once

#include <variant>

#include "ops/rnn.hpp"

namespace spinel::ops {

// A tensor over gates, time, batch and channels, with the tensor that collects its gradient in a backward pass.
struct Series {
    static constexpr int gate_axis = 0, time_axis = 1, batch_axis = 2, channel_axis = 3;
    Operand value, gradient{};

    // From this index of an axis on.
    Series from(int axis, Dim index) const;
};

// The next `gates` gates of `to` get `from` times those of the weights from `first_gate` on.
struct ProductStage {
    Series from, to;
    int weights; // the argument
    Dim first_gate, gates;
    Dim depth, columns;
    enum { add, set, set_with_bias } mode = add;
};

// Over the hidden channels. The series are the expression's inputs and outputs, in order.
struct PointwiseStage {
    Expression expression;
    std::vector<Series> inputs, outputs;
};

using Stage = std::variant<ProductStage, PointwiseStage>;

// How 8-bit states hold their values: stored = value * scale + shift. Other types hold them as they are.
struct StateCoding {
    double scale, shift;

    Value load(Expression &expression, const Operand &state) const;
    void store(const Operand &state, Value value) const;
};

// What a cell reads and writes in one layer and direction. The gates arrive with the layer's input and bias in them.
struct CellTensors {
    Series gates, state, next_state;
    Series memory, next_memory; // of an LSTM
    Series inner;               // between a cell's two products
    Series peephole, attention; // optional
    bool projects;
};

std::vector<Stage> cell_stages(const Network &net, const CellTensors &tensors, const StateCoding &coding);

} // namespace spinel::ops
