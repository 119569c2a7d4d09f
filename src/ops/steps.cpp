#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

// The extents that an operand does not broadcast along.
Dims own_dims(const Operand &operand, Shape dims) {
    Dims own(dims.begin(), dims.end());
    for (size_t axis = 0; axis < own.size(); ++axis)
        if (operand.layout.axes[axis].is(0)) own[axis] = 1;
    return own;
}

Operand plain_copy(Plan &plan, const Operand &input, Shape dims) {
    const Dims own = own_dims(input, dims);
    if (input.buffer == Operand::no_buffer) return operand_of(input.buffer, plain_desc(own, input.type));
    Operand copy = plan.scratch.place(own, input.type);
    add_copy(plan, own, input, copy);
    return copy;
}

} // namespace

void add_map(Plan &plan, std::vector<Range> ranges, FunctionRef<void(Expression &)> build) {
    Map map{std::move(ranges), {}};
    build(map.expression);
    plan.steps.emplace_back(std::move(map));
}

void add_reduce(Plan &plan, Shape dims, unsigned reduced_axes, FunctionRef<void(Expression &)> build) {
    Reduce reduce{whole(dims), reduced_axes, {}};
    build(reduce.expression);
    plan.steps.emplace_back(std::move(reduce));
}

void add_copy(Plan &plan, Shape dims, const Operand &from, const Operand &to) {
    add_map(plan, dims, [&](Expression &expression) { expression.store(to, expression.load(from)); });
}

void add_fill(Plan &plan, std::vector<Range> ranges, const Operand &target, double value) {
    add_map(plan, std::move(ranges),
            [&](Expression &expression) { expression.store(target, expression.constant(value)); });
}

unsigned broadcast_axes(Shape part, Shape full) {
    unsigned axes = 0;
    for (size_t axis = 0; axis < full.size(); ++axis) axes |= unsigned(part[axis] != full[axis]) << axis;
    return axes;
}

Value load_results(Expression &epilogue, size_t rank, DataType type, int buffer) {
    return epilogue.load({buffer, type, {0, std::vector<Axis>(rank)}});
}

Operand along(Operand vector, int axis, int rank) {
    if (!vector) return vector;
    vector.layout.axes.resize(rank);
    std::swap(vector.layout.axes[0], vector.layout.axes[axis]);
    return vector;
}

Operand reindexed(Plan &plan, Operand input, Shape dims, const Reindex &reindex) {
    if (!input) return input;
    std::optional<Layout> layout = reindex.of(input.layout);
    if (!layout) input = plain_copy(plan, input, dims), layout = reindex.of(input.layout);
    input.layout = std::move(*layout);
    return input;
}

Operand unblocked(Plan &plan, const Operand &input, Shape dims) {
    return std::ranges::all_of(input.layout.axes, &Axis::affine) ? input : plain_copy(plan, input, dims);
}

Reindexed::Reindexed(Plan &plan, Expression expression, Shape dims, std::span<const Reindex> uses)
    : expression_(std::move(expression)), copies_(0) {
    const auto follows = [&](const Operand &operand) {
        return std::ranges::all_of(operand.layout.axes, &Axis::affine)
               || std::ranges::all_of(uses, [&](const Reindex &use) { return use.of(operand.layout).has_value(); });
    };
    for (Operand &input : expression_.inputs)
        if (!follows(input)) input = plain_copy(plan, input, dims);
    for (Expression::Output &output : expression_.outputs) {
        if (follows(output.target)) continue;
        const Dims own = own_dims(output.target, dims);
        const Operand target = std::exchange(output.target, plan.scratch.place(own, output.target.type));
        add_copy(copies_, own, output.target, target);
    }
}

Expression Reindexed::under(const Reindex &reindex) const {
    Expression expression = expression_;
    expression.for_each_operand([&](Operand &operand) { operand.layout = *reindex.of(operand.layout); });
    return expression;
}

void Reindexed::copy_outputs(Plan &plan) { std::ranges::move(copies_.steps, std::back_inserter(plan.steps)); }

} // namespace spinel::ops
