#include "cpu/contract/rewrite.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

constexpr int none = Expression::none;
using AxisLists = std::vector<std::vector<Axis> *>;

void add_axes(Contract::Side &side, AxisLists &lists) {
    for (Operand *operand : {&side.values, &side.scale, &side.zero_point, &side.group_sums})
        if (*operand) lists.push_back(&operand->layout.axes);
}

// Makes `axis` part of the axis after it, or of M, where that has this extent.
void absorb(const AxisLists &lists, size_t axis, Dim inner_extent) {
    for (std::vector<Axis> *axes : lists) {
        (*axes)[axis] = (*axes)[axis + 1].inside(inner_extent, (*axes)[axis]);
        axes->erase(axes->begin() + Dim(axis) + 1);
    }
}

void simplify_batch(Contract &step) {
    AxisLists along_m, others;
    add_axes(step.a, along_m), add_axes(step.b, others);
    step.epilogue.for_each_operand([&](Operand &operand) { along_m.push_back(&operand.layout.axes); });
    AxisLists all = along_m;
    all.insert(all.end(), others.begin(), others.end());
    const auto drop = [](const AxisLists &lists, size_t axis) {
        for (std::vector<Axis> *axes : lists) axes->erase(axes->begin() + Dim(axis));
    };

    for (size_t axis = step.batch.size(); axis-- > 0;) {
        const bool last = axis + 1 == step.batch.size();
        Dim &inner = last ? step.m : step.batch[axis + 1];
        const auto whole = [&](const std::vector<Axis> *axes) { return inner % (*axes)[axis + 1].period() == 0; };
        const auto continued = [&](const std::vector<Axis> *axes) {
            return whole(axes) && (*axes)[axis + 1].inside(inner, (*axes)[axis]).affine();
        };
        if (step.batch[axis] == 1) {
            drop(all, axis);
        } else if (!last && std::ranges::all_of(all, continued)) {
            absorb(all, axis, inner);
        } else if (last && std::ranges::all_of(others, [&](const auto *axes) { return (*axes)[axis].is(0); })
                   && std::ranges::all_of(along_m, whole)
                   && (step.m < 64 || (continued(along_m.front()) && continued(along_m.back())))) {
            absorb(along_m, axis, inner), drop(others, axis);
        } else {
            continue;
        }
        inner *= step.batch[axis];
        step.batch.erase(step.batch.begin() + Dim(axis));
    }
}

// The right side is the one that kernels decode and stream, and its columns should be adjacent in the output.
bool better_swapped(const Contract &step) {
    const Operand &a = step.a.values, &output = step.epilogue.outputs.back().target;
    if (step.a.group_sums || lies_in_panels(step.b.values) || (step.m <= few_rows && step.m <= step.n)) return false;
    if (step.n > few_rows) return row_axis(output).step() == 1 && column_axis(output).step() != 1;
    if (column_axis(a).step() != 1) return true;
    return !is_integer(a.type) && a.type != dnnl_f64 && (a.type != dnnl_f32 || step.n == 1) && step.k >= widest_vector;
}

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

void normalize(Contract &step) {
    simplify_batch(step);
    // An axis of one index counts as adjacent.
    for (Operand *values : {&step.a.values, &step.b.values})
        if (step.k == 1 && !lies_in_panels(*values)) values->layout.axes.back() = 1;
    if (better_swapped(step)) {
        std::swap(step.a, step.b), std::swap(step.m, step.n);
        step.epilogue.for_each_operand(
            [](Operand &operand) { std::swap(operand.layout.axes.back(), operand.layout.axes.end()[-2]); });
    }
    if (step.n > 1) return;
    step.b.values.layout.axes.end()[-2] = 1;
    step.epilogue.for_each_operand([](Operand &operand) { operand.layout.axes.back() = 1; });
}

Peeled peel(Expression &epilogue) {
    Chain chain(epilogue);
    const int start = chain.node;
    Peeled peeled = follow(epilogue, true, chain);
    if (!peeled.complete) chain.node = start, peeled = follow(epilogue, false, chain);
    epilogue.nodes[chain.node] = epilogue.nodes[start];
    return peeled;
}

} // namespace spinel::cpu
