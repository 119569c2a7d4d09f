// The sizes of an RNN, and its lowering.
#pragma once

#include "ops/ops.hpp"

namespace spinel::ops {

struct Network {
    Recurrence settings;
    dnnl_prop_kind_t pass;
    Dim layers, directions, steps, batch;
    Dim inputs, states, hidden, outputs; // channels of src_layer, src_iter, the gates and dst_iter
    DataType type;                       // of src_layer, and of the states between cells
    // The layouts that suit weights_iter and weights_projection.
    MemoryDesc recurrent_layout{}, projection_layout{};

    bool is_lstm() const { return settings.cell == dnnl_vanilla_lstm; }
    bool resets_late() const { return one_of(settings.cell, dnnl_lbr_gru, dnnl_lbr_augru); }
    bool attends() const { return one_of(settings.cell, dnnl_vanilla_augru, dnnl_lbr_augru); }
    Dim gates() const { return settings.cell == dnnl_vanilla_rnn ? 1 : is_lstm() ? 4 : 3; }
    Dim biases() const { return gates() + resets_late(); }

    Dim workspace_bytes() const;
    void operator()(const Operation &operation, Plan &plan) const;
};

} // namespace spinel::ops
