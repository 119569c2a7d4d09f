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

} // namespace spinel
