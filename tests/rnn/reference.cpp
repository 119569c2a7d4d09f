// The cells from their defining equations, in f64.
#include "rnn/network.h"

#include <algorithm>
#include <deque>

namespace spinel::test {
namespace {

/// Reverse-mode differentiation of scalars, so that the reference states only the forward pass.
class Tape {
public:
    struct Node {
        double value = 0, gradient = 0;
        std::function<void(double)> propagate = {};
    };
    struct Value {
        Tape *tape;
        Node *node;

        Node *operator->() const { return node; }
    };
    using Row = std::vector<Value>;

    Value make(double value, std::function<void(double)> propagate = {}) {
        return {this, &nodes_.emplace_back(value, 0, std::move(propagate))};
    }
    void propagate() const {
        for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
            if (node->propagate) node->propagate(node->gradient);
        }
    }

    /// The product of a row by a column of weights, which starts at `first`.
    Value dot(const Row &row, const Row &weights, int64_t first, int64_t stride) {
        const auto column = [&weights, first, stride](size_t k) { return weights[first + k * stride]; };
        double sum = 0;
        for (size_t k = 0; k < row.size(); ++k) sum += row[k]->value * column(k)->value;
        return make(sum, [&row, column](double g) {
            for (size_t k = 0; k < row.size(); ++k)
                row[k]->gradient += g * column(k)->value, column(k)->gradient += g * row[k]->value;
        });
    }
    /// Rows that dot() reads must last until the gradients are propagated.
    Row &keep(Row row = {}) { return rows_.emplace_back(std::move(row)); }

private:
    std::deque<Node> nodes_;
    std::deque<Row> rows_;
};

using Value = Tape::Value;
using Row = Tape::Row;

Value mapped(Value x, double y, double slope) {
    return x.tape->make(y, [node = x.node, slope](double g) { node->gradient += g * slope; });
}
Value operator+(Value x, Value y) {
    return x.tape->make(x->value + y->value,
                        [a = x.node, b = y.node](double g) { a->gradient += g, b->gradient += g; });
}
Value operator*(Value x, Value y) {
    return x.tape->make(x->value * y->value, [a = x.node, b = y.node](double g) {
        a->gradient += g * b->value, b->gradient += g * a->value;
    });
}
Value complement(Value x) { return mapped(x, 1 - x->value, -1); }

Value activate(Algorithm algorithm, Value x, double alpha = 0) {
    const double y = eltwise(algorithm, x->value, alpha, 0);
    if (algorithm == Algorithm::eltwise_relu) return mapped(x, y, x->value > 0 ? 1 : alpha);
    return mapped(x, y, algorithm == Algorithm::eltwise_tanh ? 1 - y * y : y * (1 - y));
}
Value logistic(Value x) { return activate(Algorithm::eltwise_logistic, x); }
Value tanh(Value x) { return activate(Algorithm::eltwise_tanh, x); }

class Reference {
public:
    Reference(const Network &net, const Arguments &arguments) : net_(net), arguments_(arguments) {
        for (const auto &[argument, dims] : net.shapes()) load(argument, volume(dims));
        for (int64_t direction = 0; direction < net.directions(); ++direction) {
            for (int64_t sample = 0; sample < net.batch; ++sample) run_sequence(direction, sample);
        }
    }

    std::map<int, std::vector<double>> results() {
        std::map<int, std::vector<double>> values;
        for (const int output : {DNNL_ARG_DST_LAYER, DNNL_ARG_DST_ITER, DNNL_ARG_DST_ITER_C}) {
            if (!arguments_.has(output)) continue;
            // The sum of two directions in 8 bits is the sum of their codes, so it has the shift twice.
            const int shifts = output == DNNL_ARG_DST_LAYER && net_.direction == dnnl_bidirectional_sum ? 2 : 1;
            for (int64_t i = 0; const Value y : tensors_[output]) {
                values[output].push_back(is_coded(output) ? y->value * net_.coding.scale + shifts * net_.coding.shift
                                                          : y->value);
                if (arguments_.has(gradient_of(output))) y->gradient += arguments_[gradient_of(output)][i++];
            }
        }
        if (!arguments_.has(DNNL_ARG_DIFF_DST_LAYER)) return values;
        tape_.propagate();
        for (const auto &[argument, row] : tensors_) {
            for (const Value x : row) values[gradient_of(argument)].push_back(x->gradient);
        }
        return values;
    }

private:
    bool is_coded(int argument) const { return is_integer(arguments_[argument].type()); }

    void load(int argument, int64_t size) {
        const bool output = argument >= DNNL_ARG_DST && argument <= DNNL_ARG_DST_ITER_C;
        const bool given = !output && arguments_.has(argument), coded = given && is_coded(argument);
        const std::vector<float> &scales =
            argument == DNNL_ARG_WEIGHTS_PROJECTION ? net_.coding.projection : net_.coding.weights;
        for (size_t i = 0; double x : given ? arguments_[argument].values() : std::vector<double>(size)) {
            if (coded)
                x = argument >= DNNL_ARG_WEIGHTS ? x / scales[i++ % scales.size()]
                                                 : (x - net_.coding.shift) / net_.coding.scale;
            tensors_[argument].push_back(tape_.make(x));
        }
    }

    /// A state as the next product reads it.
    Value stored(Value x) const {
        if (!is_integer(net_.type)) return x;
        const RnnCoding &c = net_.coding;
        return mapped(x, (round_to(net_.type, x->value * c.scale + c.shift) - c.shift) / c.scale, 1);
    }

    Row &row_of(int argument, int64_t index, int64_t width) {
        const auto first = tensors_[argument].begin() + index * width;
        return tape_.keep({first, first + width});
    }

    void run_sequence(int64_t direction, int64_t sample) {
        const bool reversed = direction == 1 || net_.direction == dnnl_unidirectional_right2left;
        std::vector<const Row *> series(net_.steps);
        for (int64_t t = 0; t < net_.steps; ++t)
            series[t] = &row_of(DNNL_ARG_SRC_LAYER, t * net_.batch + sample, net_.inputs);
        for (int64_t layer = 0; layer < net_.layers; ++layer) {
            cell_ = layer * net_.directions() + direction;
            const int64_t slot = cell_ * net_.batch + sample;
            Row *state = &row_of(DNNL_ARG_SRC_ITER, slot, net_.states);
            for (Value &x : *state) x = stored(x);
            Row &memory = row_of(DNNL_ARG_SRC_ITER_C, slot, net_.is_lstm() ? net_.hidden : 0);
            for (int64_t i = 0; i < net_.steps; ++i) {
                const int64_t t = reversed ? net_.steps - 1 - i : i;
                series[t] = state = &step(*series[t], *state, memory, t * net_.batch + sample);
            }
            std::ranges::copy(*state, tensors_[DNNL_ARG_DST_ITER].begin() + slot * net_.outputs);
            std::ranges::copy(memory, tensors_[DNNL_ARG_DST_ITER_C].begin() + slot * std::ssize(memory));
        }
        const int64_t halves = net_.direction == dnnl_bidirectional_concat ? 2 : 1;
        for (int64_t t = 0; t < net_.steps; ++t) {
            Value *dst =
                &tensors_[DNNL_ARG_DST_LAYER][((t * net_.batch + sample) * halves + direction % halves) * net_.outputs];
            for (int64_t j = 0; j < net_.outputs; ++j) dst[j] = dst[j] + (*series[t])[j];
        }
    }

    Value product(const Row &row, int weights, int64_t column, int64_t columns) {
        return tape_.dot(row, tensors_[weights], cell_ * std::ssize(row) * columns + column, columns);
    }

    Row &step(const Row &x, const Row &h, Row &memory, int64_t moment) {
        const int64_t n = net_.hidden, columns = net_.gates() * n;
        const auto bias = [&](int g, int64_t j) {
            return tensors_[DNNL_ARG_BIAS][(cell_ * (net_.gates() + net_.resets_late()) + g) * n + j];
        };
        const auto input = [&](int g, int64_t j) {
            return product(x, DNNL_ARG_WEIGHTS_LAYER, g * n + j, columns) + bias(g, j);
        };
        const auto recurrent = [&](const Row &row, int g, int64_t j) {
            return product(row, DNNL_ARG_WEIGHTS_ITER, g * n + j, columns);
        };
        const auto gate = [&](int g, int64_t j) { return input(g, j) + recurrent(h, g, j); };

        Row &next = tape_.keep(), &reset = tape_.keep();
        for (int64_t j = 0; j < n && net_.gates() == 3; ++j) {
            const Value r = logistic(gate(1, j));
            reset.push_back(net_.resets_late() ? r : stored(r * h[j]));
        }
        const auto lstm = [&](int64_t j) {
            const auto peephole = [&](int g) {
                return tensors_[DNNL_ARG_WEIGHTS_PEEPHOLE][(cell_ * 3 + g) * n + j] * memory[j];
            };
            memory[j] =
                logistic(gate(1, j) + peephole(1)) * memory[j] + logistic(gate(0, j) + peephole(0)) * tanh(gate(2, j));
            return logistic(gate(3, j) + peephole(2)) * tanh(memory[j]);
        };
        const auto gru = [&](int64_t j) {
            const Value past =
                net_.resets_late() ? reset[j] * (recurrent(h, 2, j) + bias(3, j)) : recurrent(reset, 2, j);
            Value update = logistic(gate(0, j));
            if (net_.attends()) update = update * complement(tensors_[DNNL_ARG_AUGRU_ATTENTION][moment]);
            return update * h[j] + complement(update) * tanh(input(2, j) + past);
        };
        const PostOp &f = net_.activation;
        for (int64_t j = 0; j < n; ++j)
            next.push_back(stored(net_.is_lstm()      ? lstm(j)
                                  : net_.gates() == 3 ? gru(j)
                                                      : activate(f.algorithm, gate(0, j), f.alpha)));
        if (!arguments_.has(DNNL_ARG_WEIGHTS_PROJECTION)) return next;

        Row &projected = tape_.keep();
        for (int64_t j = 0; j < net_.outputs; ++j)
            projected.push_back(stored(product(next, DNNL_ARG_WEIGHTS_PROJECTION, j, net_.outputs)));
        return projected;
    }

    const Network &net_;
    const Arguments &arguments_;
    Tape tape_;
    std::map<int, Row> tensors_; // zeros where an input is absent
    int64_t cell_ = 0;           // counts layers and directions
};

} // namespace

std::map<int, std::vector<double>> evaluate(const Network &net, const Arguments &arguments) {
    return Reference(net, arguments).results();
}

} // namespace spinel::test
