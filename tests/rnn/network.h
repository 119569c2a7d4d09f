// An RNN as plain data, with its reference.
#pragma once

#include "support/execution.h"

namespace spinel::test {

/// An int8 network holds value * scale + shift in its states, and value * scale in its weights.
struct RnnCoding {
    float scale = 1, shift = 0;
    std::vector<float> weights = {1}, projection = {1}; // one, or one for each column
};

struct Network {
    Algorithm cell;
    dnnl_rnn_direction_t direction = dnnl_unidirectional_left2right;
    int64_t layers = 1, steps = 1, batch = 1;
    int64_t inputs = 1, states = 1, hidden = 1, outputs = 1; // channels
    Type type = Type::f32;
    PostOp activation = PostOp::eltwise(Algorithm::eltwise_tanh); // of a vanilla cell
    unsigned flags = 0;
    RnnCoding coding = {};

    bool is_lstm() const { return cell == Algorithm::vanilla_lstm; }
    bool resets_late() const { return cell == Algorithm::lbr_gru || cell == Algorithm::lbr_augru; }
    bool attends() const { return cell == Algorithm::vanilla_augru || cell == Algorithm::lbr_augru; }
    int64_t gates() const { return cell == Algorithm::vanilla_rnn ? 1 : is_lstm() ? 4 : 3; }
    int64_t directions() const { return direction >= dnnl_bidirectional_concat ? 2 : 1; }

    /// The shapes of all tensors that the cell can take, by argument.
    std::map<int, Dims> shapes() const;
    dnnl::primitive_attr attributes() const;
    /// The backward pass if there is a hint.
    dnnl::primitive_desc_base pd(dnnl_prop_kind_t pass, const Operands &operands,
                                 dnnl_primitive_desc_t hint = nullptr) const;
};

/// The values, by argument, of the outputs of the forward pass. Where `arguments` has the gradients of the outputs,
/// also those of the inputs. Values are in the coding of their tensors.
std::map<int, std::vector<double>> evaluate(const Network &net, const Arguments &arguments);

} // namespace spinel::test
