#include "cpu/epilogue.hpp"

#include <cmath>

namespace spinel::cpu {
namespace {

constexpr Dim transposed_tile_values = 48 * widest_tile;

struct Peeled {
    Finish<float> finish;
    int scales = Expression::none, bias = Expression::none; // nodes
    bool complete = false;
};

// Follows a chain of nodes from the accumulator, each used once.
class Chain {
public:
    explicit Chain(const Expression &epilogue) : node(accumulator_node(epilogue)), epilogue_(epilogue) {}

    // Moves on if the next operation is `op` and `accept` takes its other argument.
    bool take(Op op, auto &&accept) {
        int user = Expression::none, uses = int(std::ranges::count(epilogue_.outputs, node, &Expression::Output::node));
        for (int i = node + 1; i < std::ssize(epilogue_.nodes); ++i)
            if (const auto count = std::ranges::count(epilogue_.nodes[i].arguments, node)) user = i, uses += int(count);
        if (user == Expression::none || uses != 1 || epilogue_.nodes[user].op != op) return false;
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

bool has_rows(const Operand &operand) { return column_axis(operand).is(1) && row_axis(operand).affine(); }
bool has_f32_rows(const Operand &operand) { return operand.type == dnnl_f32 && has_rows(operand); }

// Whether a node depends only on inputs that are the same in all rows, and that no output overwrites.
bool follows_columns(const Expression &epilogue, int index) {
    return epilogue.nodes[index].op != Op::constant && !epilogue.depending_on([&](const Operand &input) {
        return input.buffer < 0 || !row_axis(input).is(0) || input == epilogue.outputs[0].target;
    })[index];
}

Peeled follow(const Expression &epilogue, bool with_beta, bool by_vectors, Chain &chain) {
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
    const auto as_columns = [&](int &chosen) {
        return [&](const Expression::Node &node) {
            const int index = int(&node - epilogue.nodes.data());
            return chosen == Expression::none && follows_columns(epilogue, index) && (chosen = index, true);
        };
    };
    chain.take_constant(Op::multiply, finish.alpha);
    chain.take(Op::multiply, as_columns(peeled.scales));
    while (chain.take(Op::add, as_beta) || chain.take(Op::add, as_columns(peeled.bias))) {
    }
    finish.low = -INFINITY, finish.high = INFINITY;
    finish.clamped = chain.take_constant(Op::max, finish.low);
    finish.clamped |= chain.take_constant(Op::min, finish.high);
    const bool in_blocks = by_vectors && column_axis(output).has_only({kernels().lanes, 1});
    peeled.complete = epilogue.outputs.size() == 1 && epilogue.outputs[0].node == chain.node && output.type == dnnl_f32
                      && row_axis(output).affine() && (column_axis(output).is(1) || in_blocks);
    return peeled;
}

} // namespace

int accumulator_node(const Expression &epilogue) {
    const auto reads_sums = [&](const Expression::Node &node) {
        return node.op == Op::input && epilogue.inputs[node.input].buffer == Operand::accumulator;
    };
    return int(std::ranges::find_if(epilogue.nodes, reads_sums) - epilogue.nodes.begin());
}

Epilogue::Epilogue(Expression expression, DataType sums_type, bool finishes, bool by_vectors)
    : expression_(std::move(expression)) {
    Chain chain(expression_);
    const int start = chain.node;
    sums_input_ = expression_.nodes[start].input;
    expression_.inputs[sums_input_].type = sums_type;
    for (int input = 0; input < std::ssize(expression_.inputs); ++input)
        if (expression_.inputs[input].buffer == Operand::winners)
            winners_input_ = input, expression_.inputs[input].type = sums_type;
    finishes_ = finishes && !expression_.needs_f64() && !(sums_type == dnnl_s32 && output().type == dnnl_s32);
    if (finishes_) {
        Peeled peeled = follow(expression_, true, by_vectors, chain);
        if (!peeled.complete) chain.node = start, peeled = follow(expression_, false, by_vectors, chain);
        finish_ = peeled.finish;
        const int bias_input = peeled.bias == Expression::none || expression_.nodes[peeled.bias].op != Op::input
                                   ? Expression::none
                                   : expression_.nodes[peeled.bias].input;
        if (bias_input != Expression::none && has_f32_rows(expression_.inputs[bias_input]))
            bias_ = expression_.inputs[bias_input];
        has_scales_ = peeled.scales != Expression::none, has_bias_ = peeled.bias != Expression::none && !bias_;
        if (has_scales_ || has_bias_) {
            Expression columns = expression_;
            columns.outputs.clear();
            if (has_scales_) columns.outputs.push_back({{Operand::no_buffer, dnnl_f32, {}}, peeled.scales});
            if (has_bias_) columns.outputs.push_back({{Operand::no_buffer, dnnl_f32, {}}, peeled.bias});
            columns_.emplace(columns);
        }
        if (peeled.complete) return;
        expression_.nodes[chain.node] = expression_.nodes[start];
        expression_.inputs[sums_input_].type = dnnl_f32;
    }
    const bool copies =
        expression_.outputs.size() == 1 && expression_.outputs[0].node == start && output().type == sums_type;
    if (finishes && copies && sums_type == dnnl_s32 && has_rows(output())) return;
    relabel_copies(expression_);
    rest_.emplace(expression_);
    transposes_ = column_axis(output()).step() != 1;
}

Epilogue::At::At(const Epilogue &epilogue, void *const *buffers, const Dim *index, Frame &frame)
    : output(epilogue.output(), buffers, index), epilogue_(epilogue) {
    if (epilogue.bias_) bias_ = View(epilogue.bias_, buffers, index).at<float>(0, 0);
    if (!epilogue.rest_ && !epilogue.columns_) return;
    const Expression &expression = epilogue.expression_;
    View *view = views_ = frame.take<View>(std::ssize(expression.inputs) + std::ssize(expression.outputs));
    for (const Operand &input : expression.inputs) *view++ = {input, buffers, index};
    for (const Expression::Output &each : expression.outputs) *view++ = {each.target, buffers, index};
    if (epilogue.rest_)
        workspace_ = frame.take_bytes(
            epilogue.rest_->workspace_bytes(epilogue.transposes_ ? transposed_tile_values : Evaluator::tile_values));
}

Finish<float> Epilogue::At::finish(Range columns, Frame &frame) const {
    Finish<float> finish = epilogue_.finish_;
    if (bias_) finish.bias = bias_ + columns.begin;
    if (!epilogue_.columns_) return finish;
    const Axis down(0), across(1);
    const Dim inputs = std::ssize(epilogue_.expression_.inputs);
    View *const views = frame.take<View>(inputs + 2), *next = std::copy_n(views_, inputs, views);
    const auto add_row = [&] {
        auto *row = frame.take<float>(columns.size());
        *next++ = {row, dnnl_f32, -columns.begin, down, across};
        return row;
    };
    if (epilogue_.has_scales_) finish.scales = add_row();
    if (epilogue_.has_bias_) finish.bias = add_row();
    Frame scratch;
    epilogue_.columns_->run(
        views, {0, 1}, columns,
        scratch.take_bytes(epilogue_.columns_->workspace_bytes(round_up(columns.size(), widest_vector))));
    return finish;
}

void Epilogue::At::run(Range rows, Range columns, void *sums, Dim stride, void *winners) const {
    if (!workspace_) return;
    const Axis down(stride), across(1);
    for (const auto &[input, data] : {std::pair{epilogue_.sums_input_, sums}, {epilogue_.winners_input_, winners}})
        if (input != Expression::none)
            views_[input] = {data, views_[input].type, -rows.begin * stride - columns.begin, down, across};
    const bool transposes = epilogue_.transposes_;
    const Dim width =
        std::min(round_up(columns.size(), widest_vector), transposes ? widest_tile : Evaluator::tile_values);
    const Dim height = (transposes ? transposed_tile_values : Evaluator::tile_values) / width;
    for (Dim row = rows.begin; row < rows.end; row += height)
        for (Dim column = columns.begin; column < columns.end; column += width)
            epilogue_.rest_->run(views_, rows.slice(row, height), columns.slice(column, width), workspace_);
}

} // namespace spinel::cpu
