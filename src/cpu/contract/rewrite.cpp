#include "cpu/contract/rewrite.hpp"

#include <algorithm>

#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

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
    if (!column_axis(a).affine() && step.m > step.n) return false; // patches are read in place as the left side
    if (step.n > few_rows) return row_axis(output).step() == 1 && column_axis(output).step() != 1;
    if (column_axis(a).step() != 1) return true;
    return !is_integer(a.type) && a.type != dnnl_f64 && (a.type != dnnl_f32 || step.n == 1) && step.k >= widest_vector;
}

} // namespace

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

} // namespace spinel::cpu
