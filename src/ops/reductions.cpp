// Reduction and softmax.
#include <cmath>

#include "ops/declare.hpp"
#include "ops/epilogue.hpp"
#include "ops/formulas.hpp"
#include "ops/quantization.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

Value below_greatest(const Operation &operation, Expression &expression) {
    const Value x = expression.load(operation.operand(DNNL_ARG_SRC));
    return x - apply(Op::fold_max, x);
}

void softmax_forward(const Operation &operation, Expression &expression, bool logarithm) {
    const Value shifted = below_greatest(operation, expression);
    const Value weight = apply(Op::exp, shifted), total = apply(Op::fold_sum, weight);
    store_result(operation,
                 scaled(operation, DNNL_ARG_SRC, logarithm ? shifted - apply(Op::log, total) : weight * (1 / total)));
}

// The weights of a long axis wait in dst, so that they are not computed twice.
void add_long_softmax(const Operation &operation, Plan &plan, int axis) {
    const Shape dims = shape_of(operation.desc(DNNL_ARG_DST));
    Dims kept(dims.begin(), dims.end());
    kept[axis] = 1;
    const Operand weights = operation.operand(DNNL_ARG_DST), factors = plan.scratch.place(kept, dnnl_f32);
    add_reduce(plan, dims, 1U << axis, [&](Expression &expression) {
        const Value weight = apply(Op::exp, below_greatest(operation, expression));
        expression.store(weights, weight);
        expression.store(factors, 1 / apply(Op::fold_sum, weight));
    });
    add_map(plan, dims, [&](Expression &expression) {
        store_result(operation, scaled(operation, DNNL_ARG_SRC, expression.load(weights) * expression.load(factors)));
    });
}

void softmax_backward(const Operation &operation, Expression &expression, bool logarithm) {
    const Value y = expression.load(operation.operand(DNNL_ARG_DST)),
                gradient = expression.load(operation.operand(DNNL_ARG_DIFF_DST));
    expression.store(operation.operand(DNNL_ARG_DIFF_SRC),
                     logarithm ? gradient - apply(Op::exp, y) * apply(Op::fold_sum, gradient)
                               : y * (gradient - apply(Op::fold_sum, gradient * y)));
}

} // namespace

Operation reduction(const Request &request, dnnl_alg_kind_t algorithm, Desc src, Desc dst, float p, float epsilon) {
    require(algorithm >= dnnl_reduction_max && algorithm <= dnnl_reduction_norm_lp_power_p_sum, "the algorithm ",
            algorithm, " is not a reduction");
    require(!is_norm(algorithm) || (p >= 1 && std::isfinite(p)), "p is ", p, "; a norm needs a finite p of at least 1");
    require_rank(DNNL_ARG_SRC, src, 1, max_rank);
    check_broadcast(DNNL_ARG_DST, dst, src);
    Operation operation = begin(request, dnnl_reduction, [=](const Operation &self, Plan &plan) {
        const Shape dims = shape_of(self.desc(DNNL_ARG_SRC)), kept = shape_of(self.desc(DNNL_ARG_DST));
        const unsigned axes = broadcast_axes(kept, dims);
        if (volume(kept) == 0) return;
        add_reduce(plan, dims, axes, [&](Expression &expression) {
            store_result(self, reduce(algorithm, expression.load(self.operand(DNNL_ARG_SRC)), axes,
                                      volume(dims) / volume(kept), p, epsilon));
        });
    });
    operation.declare(DNNL_ARG_SRC, settled(src));
    operation.declare(DNNL_ARG_DST, dst, settled(dst, {src.block_count ? &absent_desc : &src}), true);
    operation.describe({{dnnl_query_alg_kind, algorithm}, {dnnl_query_p_f32, p}, {dnnl_query_epsilon_f32, epsilon}});
    return complete(std::move(operation));
}

Operation softmax(const Request &request, dnnl_alg_kind_t algorithm, Desc src, Desc dst, Desc data, int axis) {
    require(one_of(algorithm, dnnl_softmax_accurate, dnnl_softmax_log), "the algorithm ", algorithm,
            " is not a softmax");
    require_axis(axis, src);
    const bool forward = request.forward();
    const auto build = forward ? softmax_forward : softmax_backward;
    Operation operation = begin(request, dnnl_softmax, [=](const Operation &self, Plan &plan) {
        const MemoryDesc &result = self.desc(DNNL_ARG_DST);
        if (forward && algorithm == dnnl_softmax_accurate && result.type == dnnl_f32
            && self.desc(DNNL_ARG_SRC).type != dnnl_f64 && result.dims[axis] > 8192
            && self.attributes.post_ops.entries.empty())
            return add_long_softmax(self, plan, axis);
        add_reduce(plan, shape_of(result), 1U << axis,
                   [&](Expression &expression) { build(self, expression, algorithm == dnnl_softmax_log); });
    });
    declare_equal_ends(operation, request, src, dst, DNNL_ARG_DST, data);
    operation.describe({{dnnl_query_alg_kind, algorithm}, {dnnl_query_axis_s32, axis}});
    return complete(std::move(operation), {scales_of(DNNL_ARG_SRC), scales_of(DNNL_ARG_DST)});
}

} // namespace spinel::ops
