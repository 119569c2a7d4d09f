#include "cpu/epilogue.hpp"

#include <cmath>

namespace spinel::cpu {
namespace {

constexpr int none = Expression::none;
constexpr Dim tile_values = Evaluator::tile_values, transposed_tile_values = 3 * tile_values;

struct Peeled {
    Finish<float> finish;
    Operand bias;
    bool complete = false;
};

// Follows a chain of nodes from the accumulator, each used once.
class Chain {
public:
    explicit Chain(const Expression &epilogue) : node(accumulator_node(epilogue)), epilogue_(epilogue) {}

    // Moves on if the next operation is `op` and `accept` takes its other argument.
    bool take(Op op, auto &&accept) {
        int user = none, uses = int(std::ranges::count(epilogue_.outputs, node, &Expression::Output::node));
        for (int i = node + 1; i < std::ssize(epilogue_.nodes); ++i)
            if (const auto count = std::ranges::count(epilogue_.nodes[i].arguments, node)) user = i, uses += int(count);
        if (user == none || uses != 1 || epilogue_.nodes[user].op != op) return false;
        const auto &arguments = epilogue_.nodes[user].arguments;
        if (!accept(epilogue_.nodes[arguments[arguments[0] == node]])) return false;
        node = user;
        return true;
    }
    bool take_constant(Op op, float &value) {
        return take(op, [&](const Expression::Node &other) {
            return other.op == Op::constant && (value = float(other.constant), true);
        });
    }

    int node;

private:
    const Expression &epilogue_;
};

bool has_f32_rows(const Operand &operand) {
    return operand.type == dnnl_f32 && column_axis(operand).is(1) && row_axis(operand).affine();
}

Peeled follow(const Expression &epilogue, bool with_beta, Chain &chain) {
    const Operand &output = epilogue.outputs[0].target;
    Peeled peeled;
    Finish<float> &finish = peeled.finish;
    const auto is_output = [&](const Expression::Node &node) {
        return node.op == Op::input && epilogue.inputs[node.input] == output;
    };
    const auto as_beta = [&](const Expression::Node &node) {
        if (!with_beta || finish.beta != 0) return false;
        if (is_output(node))
            finish.beta = 1;
        else if (node.op == Op::multiply && is_output(epilogue.nodes[node.arguments[0]]))
            finish.beta = float(epilogue.nodes[node.arguments[1]].constant);
        return finish.beta != 0;
    };
    const auto as_bias = [&](const Expression::Node &node) {
        if (peeled.bias || node.op != Op::input) return false;
        const Operand &input = epilogue.inputs[node.input];
        if (input.buffer != output.buffer && has_f32_rows(input) && row_axis(input).is(0)) peeled.bias = input;
        return bool(peeled.bias);
    };
    chain.take_constant(Op::multiply, finish.alpha);
    while (chain.take(Op::add, as_beta) || chain.take(Op::add, as_bias)) {
    }
    finish.low = -INFINITY, finish.high = INFINITY;
    finish.clamped = chain.take_constant(Op::max, finish.low);
    finish.clamped |= chain.take_constant(Op::min, finish.high);
    peeled.complete = epilogue.outputs.size() == 1 && epilogue.outputs[0].node == chain.node && has_f32_rows(output);
    return peeled;
}

} // namespace

int accumulator_node(const Expression &epilogue) {
    const auto reads_sums = [&](const Expression::Node &node) {
        return node.op == Op::input && epilogue.inputs[node.input].buffer == Operand::accumulator;
    };
    return int(std::ranges::find_if(epilogue.nodes, reads_sums) - epilogue.nodes.begin());
}

Epilogue::Epilogue(Expression expression, DataType sums_type, bool finishes) : expression_(std::move(expression)) {
    Chain chain(expression_);
    const int start = chain.node;
    sums_input_ = expression_.nodes[start].input;
    expression_.inputs[sums_input_].type = sums_type;
    for (int input = 0; input < std::ssize(expression_.inputs); ++input)
        if (expression_.inputs[input].buffer == Operand::winners)
            winners_input_ = input, expression_.inputs[input].type = sums_type;
    if (finishes && !expression_.needs_f64()) {
        Peeled peeled = follow(expression_, true, chain);
        if (!peeled.complete) chain.node = start, peeled = follow(expression_, false, chain);
        finish_ = peeled.finish, bias_ = std::move(peeled.bias);
        if (peeled.complete) return;
        expression_.nodes[chain.node] = expression_.nodes[start];
    }
    relabel_copies(expression_);
    rest_.emplace(expression_);
    transposes_ = column_axis(output()).step() != 1;
}

Epilogue::At::At(const Epilogue &epilogue, void *const *buffers, const Dim *index, Frame &frame)
    : output(epilogue.output(), buffers, index), epilogue_(epilogue) {
    if (epilogue.bias_) bias_ = View(epilogue.bias_, buffers, index).at<float>(0, 0);
    if (!epilogue.rest_) return;
    const Expression &expression = epilogue.expression_;
    View *view = views_ = frame.take<View>(std::ssize(expression.inputs) + std::ssize(expression.outputs));
    for (const Operand &input : expression.inputs) *view++ = {input, buffers, index};
    for (const Expression::Output &each : expression.outputs) *view++ = {each.target, buffers, index};
    workspace_ = frame.take_bytes(
        epilogue.rest_->workspace_bytes(1, epilogue.transposes_ ? transposed_tile_values : tile_values));
}

Finish<float> Epilogue::At::finish(Dim column) const {
    Finish<float> finish = epilogue_.finish_;
    if (bias_) finish.bias = bias_ + column;
    return finish;
}

void Epilogue::At::run(Range rows, Range columns, void *sums, Dim stride, void *winners) const {
    if (!views_) return;
    const Axis down(stride), across(1);
    for (const auto &[input, data] : {std::pair{epilogue_.sums_input_, sums}, {epilogue_.winners_input_, winners}})
        if (input != none)
            views_[input] = {data, views_[input].type, -rows.begin * stride - columns.begin, down, across};
    const bool transposes = epilogue_.transposes_;
    const Dim width = std::min(round_up(columns.size(), widest_vector), transposes ? widest_tile : tile_values);
    const Dim height = (transposes ? transposed_tile_values : tile_values) / width;
    for (Dim row = rows.begin; row < rows.end; row += height)
        for (Dim column = columns.begin; column < columns.end; column += width)
            epilogue_.rest_->run(views_, rows.slice(row, height), columns.slice(column, width), workspace_);
}

} // namespace spinel::cpu
