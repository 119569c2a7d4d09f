#include "core/expression.hpp"

#include <algorithm>

namespace spinel {

Value Expression::add(const Node &node) {
    nodes.push_back(node);
    return {this, int(nodes.size()) - 1};
}

Value Expression::load(Operand operand) {
    inputs.push_back(std::move(operand));
    return add({.op = Op::input, .input = int(inputs.size()) - 1});
}

Value Expression::constant(double value) { return add({.op = Op::constant, .constant = value}); }

Value Expression::apply(Op op, std::initializer_list<Value> arguments) {
    Node node{op};
    std::ranges::transform(arguments, node.arguments.begin(), &Value::node);
    return add(node);
}

Value Expression::random(Op op, Value argument, Operand position, Operand seed, Operand offset) {
    const int first = int(inputs.size());
    offset.layout = seed.layout = {0, std::vector<Axis>(position.layout.axes.size())};
    inputs.insert(inputs.end(), {std::move(position), std::move(seed), std::move(offset)});
    return add({.op = op, .arguments = {argument.node, none, none}, .input = first});
}

void Expression::append(const Expression &other, FunctionRef<std::optional<Value>(const Node &)> stand_in) {
    std::vector<int> moved(other.nodes.size(), none);
    std::vector<bool> needed(other.nodes.size());
    for (const Output &output : other.outputs) needed[output.node] = true;
    for (size_t i = needed.size(); i-- > 0;) {
        if (!needed[i]) continue;
        if (const std::optional<Value> given = stand_in(other.nodes[i])) moved[i] = given->node;
        for (const int argument : other.nodes[i].arguments)
            if (argument != none && moved[i] == none) needed[argument] = true;
    }
    for (size_t i = 0; i < needed.size(); ++i) {
        if (!needed[i] || moved[i] != none) continue;
        Node node = other.nodes[i];
        for (int &argument : node.arguments)
            if (argument != none) argument = moved[argument];
        if (node.input != none)
            std::copy_n(other.inputs.begin() + std::exchange(node.input, int(inputs.size())),
                        is_random(node.op) ? 3 : 1, std::back_inserter(inputs));
        moved[i] = add(node).node;
    }
    for (const Output &output : other.outputs) outputs.push_back({output.target, moved[output.node]});
}

void Expression::append(const Expression &other, std::initializer_list<std::pair<int, Value>> stand_ins) {
    append(other, [&](const Node &node) -> std::optional<Value> {
        for (const auto &[buffer, value] : stand_ins)
            if (node.op == Op::input && other.inputs[node.input].buffer == buffer) return value;
        return {};
    });
}

std::vector<bool> Expression::depending_on(FunctionRef<bool(const Operand &)> test) const {
    std::vector<bool> depends(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i)
        depends[i] = (nodes[i].input != none && test(inputs[nodes[i].input]))
                     || std::ranges::any_of(nodes[i].arguments, [&](int own) { return own != none && depends[own]; });
    return depends;
}

std::vector<bool> Expression::live_nodes() const {
    std::vector<bool> live(nodes.size());
    for (const Output &output : outputs) live[output.node] = true;
    for (size_t i = nodes.size(); i-- > 0;)
        for (const int argument : nodes[i].arguments)
            if (live[i] && argument != none) live[argument] = true;
    return live;
}

std::vector<int> Expression::fold_depths() const {
    std::vector<int> depths(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
        for (const int argument : nodes[i].arguments)
            if (argument != none) depths[i] = std::max(depths[i], depths[argument]);
        depths[i] += is_fold(nodes[i].op);
    }
    return depths;
}

int Expression::folds_before(int node) const {
    return int(
        std::count_if(nodes.begin(), nodes.begin() + node, [](const Node &earlier) { return is_fold(earlier.op); }));
}

bool Expression::needs_f64() const {
    const auto wide = [](const Operand &operand) {
        return traits(operand.type).precision > traits(dnnl_f32).precision;
    };
    const auto loads = [&](auto &&test) {
        return std::ranges::any_of(nodes,
                                   [&](const Node &node) { return node.op == Op::input && test(inputs[node.input]); });
    };
    const auto is_wide_input = [&](int node) {
        return nodes[node].integral || (nodes[node].op == Op::input && wide(inputs[nodes[node].input]));
    };
    const auto may_cancel = [&](const Node &node) {
        return node.op == Op::subtract && !node.integral && is_wide_input(node.arguments[0])
               && is_wide_input(node.arguments[1]);
    };
    return loads([](const Operand &input) { return bits_of(input.type) == 64; })
           || std::ranges::any_of(nodes, may_cancel) || std::ranges::any_of(outputs, [&](const Output &output) {
                  return bits_of(output.target.type) == 64 || (wide(output.target) && loads(wide));
              });
}

Expression without_divisions(const Expression &epilogue) {
    const std::vector<bool> varies = epilogue.depending_on(
        [](const Operand &input) { return input.buffer == Operand::accumulator || !input.layout.axes.back().is(0); });
    Expression result{{}, epilogue.inputs, epilogue.outputs};
    std::vector<int> moved;
    for (Expression::Node node : epilogue.nodes) {
        const bool inverts = node.op == Op::divide && varies[node.arguments[0]] && !varies[node.arguments[1]];
        for (int &argument : node.arguments)
            if (argument != Expression::none) argument = moved[argument];
        if (inverts) node.op = Op::multiply, node.arguments[1] = (1 / Value{&result, node.arguments[1]}).node;
        moved.push_back(int(result.nodes.size())), result.nodes.push_back(node);
    }
    for (Expression::Output &output : result.outputs) output.node = moved[output.node];
    return result;
}

} // namespace spinel
