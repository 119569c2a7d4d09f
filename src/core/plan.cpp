#include "core/plan.hpp"

#include "core/error.hpp"

namespace spinel {
namespace {

using AxisLists = std::vector<std::vector<Axis> *>;

void add_axes(Contract::Side &side, AxisLists &lists) {
    for_each_operand(side, [&](Operand &operand) { lists.push_back(&operand.layout.axes); });
    for (Contract::Unfolded &axis : side.unfolded) lists.push_back(&axis.coordinate.axes);
}

// Makes `axis` part of the axis after it, or of M, where that has this extent.
void absorb(const AxisLists &lists, size_t axis, Dim inner_extent) {
    for (std::vector<Axis> *axes : lists) {
        (*axes)[axis] = (*axes)[axis + 1].inside(inner_extent, (*axes)[axis]);
        axes->erase(axes->begin() + Dim(axis) + 1);
    }
}

struct OperandWalk {
    OperandVisitor visit;

    void operator()(Map &step) const { step.expression.for_each_operand(visit); }
    void operator()(Reduce &step) const { step.expression.for_each_operand(visit); }
    void operator()(Contract &step) const {
        for_each_operand(step.a, visit), for_each_operand(step.b, visit), step.epilogue.for_each_operand(visit);
        if (step.ends) visit(step.ends);
    }
    void operator()(Sparse &step) const {
        visit(step.values), visit(step.rows), visit(step.columns), visit(step.dense),
            step.epilogue.for_each_operand(visit);
    }
    void operator()(Window &step) const {
        for_each_operand(step.source, visit), for_each_operand(step.other, visit),
            step.epilogue.for_each_operand(visit);
    }
    void operator()(Winograd &step) const {
        visit(step.image), visit(step.filter), step.epilogue.for_each_operand(visit);
    }
    void operator()(Attention &step) const {
        (*this)(step.scores), (*this)(step.weights), (*this)(step.result);
        for (Operand *operand : {&step.reach, &step.unmasked, &step.counting})
            if (*operand) visit(*operand);
    }
};

} // namespace

void for_each_operand(Contract::Side &side, OperandVisitor visit) {
    for (Operand *operand : {&side.values, &side.scale, &side.zero_point, &side.group_sums})
        if (*operand) visit(*operand);
}

void for_each_operand(Step &step, OperandVisitor visit) { std::visit(OperandWalk{visit}, step); }

void Reduce::settle_empty_folds() {
    for (size_t axis = 0; axis < ranges.size(); ++axis) {
        if (ranges[axis].size() > 0 || !(reduced_axes >> axis & 1)) continue;
        // Folds of nothing have their identities, and only outputs that are one for all points have elements.
        for (Expression::Node &node : expression.nodes)
            if (is_fold(node.op)) node = {.op = Op::constant, .constant = identity_of(node.op)};
        std::erase_if(expression.outputs,
                      [&](const Expression::Output &output) { return !output.target.layout.axes[axis].is(0); });
        ranges[axis] = {0, 1};
    }
}

void Contract::simplify_batch(Contract *second) {
    if (ends) return;
    AxisLists along_m, others;
    for (Contract *product : {this, second}) {
        if (!product) continue;
        add_axes(product->a, along_m), add_axes(product->b, others);
        product->epilogue.for_each_operand([&](Operand &operand) { along_m.push_back(&operand.layout.axes); });
    }
    AxisLists all = along_m;
    all.insert(all.end(), others.begin(), others.end());
    const auto drop = [](const AxisLists &lists, size_t axis) {
        for (std::vector<Axis> *axes : lists) axes->erase(axes->begin() + Dim(axis));
    };

    for (size_t axis = batch.size(); axis-- > 0;) {
        const bool last = axis + 1 == batch.size();
        Dim &inner = last ? m : batch[axis + 1];
        const auto whole = [&](const std::vector<Axis> *axes) { return inner % (*axes)[axis + 1].period() == 0; };
        const auto continued = [&](const std::vector<Axis> *axes) {
            return whole(axes) && (*axes)[axis + 1].inside(inner, (*axes)[axis]).affine();
        };
        if (batch[axis] == 1) {
            drop(all, axis);
        } else if (!last && std::ranges::all_of(all, continued)) {
            absorb(all, axis, inner);
        } else if (last && std::ranges::all_of(others, [&](const auto *axes) { return (*axes)[axis].is(0); })
                   && std::ranges::all_of(along_m, whole)
                   && (m < 64 || (!second && continued(along_m.front()) && continued(along_m.back())))) {
            absorb(along_m, axis, inner), drop(others, axis);
        } else {
            continue;
        }
        inner *= batch[axis];
        batch.erase(batch.begin() + Dim(axis));
    }
    if (second) second->batch = batch, second->m = m;
}

void Contract::swap_sides() {
    std::swap(a, b), std::swap(m, n);
    epilogue.for_each_operand(
        [](Operand &operand) { std::swap(operand.layout.axes.back(), operand.layout.axes.end()[-2]); });
}

Operand Allotment::place(const MemoryDesc &desc) {
    constexpr Dim alignment = 64;
    Operand operand = operand_of(buffer, desc);
    operand.layout.offset = checked_product(bytes, 8) / bits_of(desc.type);
    bytes = checked_sum(bytes, round_up(Dim(size_in_bytes(desc)), alignment));
    return operand;
}

Operand Plan::constant(std::span<const float> values) {
    Operand operand{scratch.buffer + 1, dnnl_f32, {std::ssize(constants), {Dim{values.size() > 1}}}};
    constants.insert(constants.end(), values.begin(), values.end());
    return operand;
}

Operand operand_of(int buffer, const MemoryDesc &desc) {
    Operand operand{buffer, desc.type, layout_of(desc)};
    for (int axis = 0; axis < desc.rank; ++axis)
        if (desc.dims[axis] <= 1) operand.layout.axes[axis] = desc.dims[axis] == 0; // an empty axis is no broadcast
    return operand;
}

std::vector<Range> whole(std::span<const Dim> extents) {
    std::vector<Range> ranges(extents.size());
    for (size_t axis = 0; axis < extents.size(); ++axis) ranges[axis].end = extents[axis];
    return ranges;
}

} // namespace spinel
