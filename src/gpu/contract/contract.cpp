// Contract: the rewriting around its kernels, for zero points, an empty K and a split one.
#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {
namespace {

// The epilogue, on sums that `compute` makes in their type.
Expression with_sums(const Contract &step, FunctionRef<Value(Expression &)> compute) {
    Expression result;
    const Value sums = compute(result);
    for (Expression::Node &node : result.nodes) node.integral = step.accumulator_type() == dnnl_s32;
    result.append(step.epilogue, {{Operand::accumulator, sums}});
    return result;
}

Value load_sums(const Contract &step, Expression &expression) {
    return expression.load(
        {Operand::accumulator, step.accumulator_type(), {0, std::vector<Axis>(step.batch.size() + 2)}});
}

// The sums of a side's values along K, by a kernel of their own.
Operand add_totals(const Contract &step, const Operand &values, Dim rows, Generation &generation) {
    Dims dims = space_of(step, rows, 1);
    for (size_t axis = 0; axis < dims.size(); ++axis)
        if (values.layout.axes[axis].is(0)) dims[axis] = 1;
    Operand totals = generation.workspace.place(dims, dnnl_s32);
    dims.back() = step.k;
    Reduce reduce{whole(dims), 1U << (dims.size() - 1), {}};
    reduce.expression.store(totals, apply(Op::fold_sum, reduce.expression.load(values)));
    generate(std::move(reduce), generation);
    return totals;
}

// Zero points that are the same all along K leave the sides, which can then use the instructions for bytes:
//   sum (a - za)(b - zb) = sum ab - za * sum b - zb * (sum a - K * za)
void move_zero_points(Contract &step, Generation &generation) {
    const auto movable = [](const Contract::Side &side, const Contract::Side &other) {
        return bits_of(side.values.type) <= 8
               && (!side.zero_point || (column_axis(side.zero_point.layout).is(0) && !reads_padding(other)));
    };
    if (step.k > 1 << 16 || !movable(step.a, step.b) || !movable(step.b, step.a))
        return; // f32 holds the totals exactly
    const auto by_column = [](Operand operand) {
        std::swap(operand.layout.axes.back(), operand.layout.axes.end()[-2]);
        return operand;
    };
    const Operand a_zero = std::exchange(step.a.zero_point, {}), b_zero = std::exchange(step.b.zero_point, {});
    step.epilogue = with_sums(step, [&](Expression &expression) {
        Value sums = load_sums(step, expression);
        if (a_zero)
            sums = sums
                   - expression.load(a_zero)
                         * expression.load(by_column(add_totals(step, step.b.values, step.n, generation)));
        if (!b_zero) return sums;
        Value totals = expression.load(add_totals(step, step.a.values, step.m, generation));
        if (a_zero) totals = totals - expression.load(a_zero) * double(step.k);
        return sums - expression.load(by_column(b_zero)) * totals;
    });
}

} // namespace

void store_sums(Contract &step, const Operand &target) {
    step.epilogue = {};
    step.epilogue.store(target, load_sums(step, step.epilogue));
    step.epilogue.nodes[0].integral = step.accumulator_type() == dnnl_s32;
}

Strategy approved(const Contract &step, const Strategy &strategy, const Generation &generation) {
    if (strategy.instruction == Instruction::fma || !generation.approves
        || generation.approves(without_groups(step), strategy))
        return strategy;
    Generation portable = generation;
    portable.hardware.matrices = Matrices::none;
    return choose_strategy(step, portable);
}

void prepare(Contract &step, Generation &generation) {
    step.simplify_batch();
    if (step.accumulator_type() != dnnl_s32) return;
    step.epilogue = with_sums(step, [&](Expression &expression) { return load_sums(step, expression); });
    if (generation.hardware.matrices != Matrices::none && (step.a.zero_point || step.b.zero_point))
        move_zero_points(step, generation);
}

void generate(Contract step, const Strategy &strategy, Generation &generation) {
    if (strategy.transposed) step.swap_sides();
    const auto write = strategy.instruction == Instruction::wgmma          ? write_hopper
                       : strategy.instruction == Instruction::streamed_mma ? write_streamed
                                                                           : write_tiled;
    if (strategy.split_k == 1) return write(step, strategy, generation);

    const Dims dims = space_of(step, step.m, step.n);
    const Dim size = volume(dims);
    Operand partials = generation.workspace.place(std::array{size * strategy.split_k}, step.accumulator_type());
    partials.layout.axes = operand_of(0, plain_desc(dims, partials.type)).layout.axes;
    Map total{whole(dims), with_sums(step, [&](Expression &expression) {
                  Value sum = expression.load(partials);
                  for (Operand part = partials;
                       (part.layout.offset += size) < partials.layout.offset + size * strategy.split_k;)
                      sum = sum + expression.load(part);
                  return sum;
              })};
    partials.layout.axes.emplace_back(size);
    store_sums(step, partials);
    write(step, strategy, generation);
    generate(std::move(total), generation);
}

void generate(Contract step, Generation &generation) {
    const Dims dims = space_of(step, step.m, step.n);
    if (volume(dims) == 0) return;
    if (step.k == 0)
        return generate(
            Map{whole(dims), with_sums(step, [](Expression &expression) { return expression.constant(0); })},
            generation);
    prepare(step, generation);
    const Strategy strategy = approved(step, choose_strategy(step, generation), generation);
    generate(std::move(step), strategy, generation);
}

} // namespace spinel::gpu
