#include "cpu/contract/rewrite.hpp"

#include <algorithm>

#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

// The right side is the one that kernels decode and stream, and its columns should be adjacent in the output.
bool better_swapped(const Contract &step) {
    const Operand &a = step.a.values, &output = step.epilogue.outputs.back().target;
    if (step.a.group_sums || !step.a.unfolded.empty() || lies_in_panels(step.b.values)
        || (step.m <= few_rows && step.m <= step.n))
        return false;
    if (!column_axis(a).affine() && step.m > step.n) return false; // patches are read in place as the left side
    if (step.n > few_rows) return row_axis(output).step() == 1 && column_axis(output).step() != 1;
    if (column_axis(a).step() != 1) return true;
    return !is_integer(a.type) && a.type != dnnl_f64 && (a.type != dnnl_f32 || step.n == 1) && step.k >= widest_vector;
}

} // namespace

void normalize(Contract &step) {
    step.simplify_batch();
    // An axis of one index counts as adjacent.
    for (Operand *values : {&step.a.values, &step.b.values})
        if (step.k == 1 && !lies_in_panels(*values)) values->layout.axes.back() = 1;
    if (!step.ends && better_swapped(step)) step.swap_sides();
    if (step.n > 1) return;
    step.b.values.layout.axes.end()[-2] = 1;
    step.epilogue.for_each_operand([](Operand &operand) { operand.layout.axes.back() = 1; });
}

} // namespace spinel::cpu
