#include "ops/rnn_cells.hpp"

#include "ops/formulas.hpp"

namespace spinel::ops {
namespace {

class CellBuilder {
public:
    CellBuilder(const Network &net, const CellTensors &tensors, const StateCoding &coding)
        : net_(net), tensors_(tensors), coding_(coding) {}

    std::vector<Stage> build() {
        net_.gates() == 1 ? vanilla() : net_.is_lstm() ? lstm() : gru();
        return std::move(stages_);
    }

private:
    void vanilla() {
        recur(tensors_.state, 0, 1, 0);
        store(tensors_.next_state, eltwise(net_.settings.activation, gate(0)));
        end_pointwise();
    }

    void lstm() {
        recur(tensors_.state, 0, 4, 0);
        const auto opening = [&](Dim index, Dim peephole, Value memory) {
            const Value sum = gate(index);
            return apply(Op::logistic, tensors_.peephole.value
                                           ? sum + load(tensors_.peephole.from(Series::gate_axis, peephole)) * memory
                                           : sum);
        };
        const Value old = load(tensors_.memory), admitted = opening(0, 0, old) * apply(Op::tanh, gate(2)),
                    memory = opening(1, 1, old) * old + admitted;
        store(tensors_.next_memory, memory);
        store(tensors_.projects ? tensors_.inner : tensors_.next_state,
              opening(3, 2, memory) * apply(Op::tanh, memory));
        end_pointwise();
        if (tensors_.projects)
            stages_.emplace_back(ProductStage{tensors_.inner, tensors_.next_state, DNNL_ARG_WEIGHTS_PROJECTION, 0, 1,
                                              net_.hidden, net_.outputs, ProductStage::set});
    }

    // A late reset keeps the candidate's recurrent part apart, in a fourth gate.
    void gru() {
        recur(tensors_.state, 0, 2, 0);
        if (net_.resets_late()) {
            recur(tensors_.state, 2, 1, 3);
        } else {
            const Value reset = apply(Op::logistic, gate(1));
            store(tensors_.inner, reset * load(tensors_.state));
            end_pointwise();
            recur(tensors_.inner, 2, 1, 2);
        }
        Value update = apply(Op::logistic, gate(0)), candidate = gate(2);
        if (net_.resets_late()) {
            const Value reset = apply(Op::logistic, gate(1));
            candidate = candidate + reset * gate(3);
        }
        if (net_.attends()) update = (1 - load(tensors_.attention)) * update;
        store(tensors_.next_state, update * load(tensors_.state) + (1 - update) * apply(Op::tanh, candidate));
        end_pointwise();
    }

    void recur(const Series &from, Dim first_gate, Dim gates, Dim target_gate) {
        stages_.emplace_back(ProductStage{from, tensors_.gates.from(Series::gate_axis, target_gate),
                                          DNNL_ARG_WEIGHTS_ITER, first_gate, gates, net_.states, net_.hidden});
    }

    Value load(const Series &series) {
        return coding_.load(pointwise_.expression, pointwise_.inputs.emplace_back(series).value);
    }
    Value gate(Dim index) { return load(tensors_.gates.from(Series::gate_axis, index)); }
    void store(const Series &series, Value value) {
        coding_.store(pointwise_.outputs.emplace_back(series).value, value);
    }
    void end_pointwise() { stages_.emplace_back(std::exchange(pointwise_, {})); }

    const Network &net_;
    const CellTensors &tensors_;
    const StateCoding &coding_;
    PointwiseStage pointwise_;
    std::vector<Stage> stages_;
};

} // namespace

Series Series::from(int axis, Dim index) const {
    Series part = *this;
    for (Operand *operand : {&part.value, &part.gradient})
        if (*operand) operand->layout.offset += operand->layout.axes[axis].offset(index);
    return part;
}

Value StateCoding::load(Expression &expression, const Operand &state) const {
    const Value stored = expression.load(state);
    return is_integer(state.type) ? (stored - shift) * (1 / scale) : stored;
}

void StateCoding::store(const Operand &state, Value value) const {
    value.expression->store(state, is_integer(state.type) ? value * scale + shift : value);
}

std::vector<Stage> cell_stages(const Network &net, const CellTensors &tensors, const StateCoding &coding) {
    return CellBuilder(net, tensors, coding).build();
}

} // namespace spinel::ops
