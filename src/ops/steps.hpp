// Building blocks for lowering.
#pragma once

#include "core/plan.hpp"
#include "core/reindex.hpp"

namespace spinel::ops {

// The type in which results wait between steps.
constexpr DataType working_type(DataType type) { return type == dnnl_f64 ? dnnl_f64 : dnnl_f32; }

// The significant bits of f32 operands that a product must keep.
constexpr int precision_for(dnnl_fpmath_mode_t mode) {
    return mode == dnnl_fpmath_mode_strict ? 24 : one_of(mode, dnnl_fpmath_mode_f16, dnnl_fpmath_mode_tf32) ? 11 : 8;
}

// Each appends a step whose expression `build` fills in.
void add_map(Plan &plan, std::vector<Range> ranges, FunctionRef<void(Expression &)> build);
inline void add_map(Plan &plan, Shape dims, FunctionRef<void(Expression &)> build) {
    add_map(plan, whole(dims), build);
}
void add_reduce(Plan &plan, Shape dims, unsigned reduced_axes, FunctionRef<void(Expression &)> build);
void add_copy(Plan &plan, Shape dims, const Operand &from, const Operand &to);
void add_fill(Plan &plan, std::vector<Range> ranges, const Operand &target, double value);

// A fold over no axes is its argument.
inline Value fold(Op op, Value x, unsigned reduced_axes) { return reduced_axes ? apply(op, x) : x; }
// The axes along which `part` has one element and `full` has not.
unsigned broadcast_axes(Shape part, Shape full);
// The results of a Contract or Window, in an index space of this rank.
Value load_results(Expression &epilogue, size_t rank, DataType type, int buffer = Operand::accumulator);
// An operand of one axis, laid along an axis of a larger space. Empty stays empty.
Operand along(Operand vector, int axis, int rank);

// An input from another index space. If its blocks do not allow that, it is first copied.
Operand reindexed(Plan &plan, Operand input, Shape dims, const Reindex &reindex);
// An input with no blocks, copied if it has any.
Operand unblocked(Plan &plan, const Operand &input, Shape dims);

// An expression for use in other index spaces, which together cover its own. Operands whose blocks do not allow that
// pass through copies.
class Reindexed {
public:
    Reindexed(Plan &plan, Expression expression, Shape dims, std::span<const Reindex> uses);
    Expression under(const Reindex &reindex) const;
    // Comes after the steps that use it.
    void copy_outputs(Plan &plan);

private:
    Expression expression_;
    Plan copies_;
};

// Appends a step, given an expression over `dims` that it needs in another index space.
template <class Form>
void add_reindexed(Plan &plan, Form step, Expression Form::*member, Shape dims, const Reindex &reindex) {
    Reindexed separated(plan, std::move(step.*member), dims, {&reindex, 1});
    step.*member = separated.under(reindex);
    plan.steps.emplace_back(std::move(step));
    separated.copy_outputs(plan);
}

} // namespace spinel::ops
