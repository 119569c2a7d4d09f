// Eltwise, binary and PReLU.
#include "ops/declare.hpp"
#include "ops/epilogue.hpp"
#include "ops/formulas.hpp"
#include "ops/quantization.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {

Operation eltwise(const Request &request, const EltwisePostOp &function, Desc src, Desc dst, Desc data) {
    check_eltwise(function);
    const int data_id = reads_dst_backward(function.algorithm) ? DNNL_ARG_DST : DNNL_ARG_SRC;
    const bool forward = request.forward();
    require_support(forward || function.algorithm != dnnl_eltwise_round, "eltwise_round has no backward pass");
    Operation operation = begin(request, dnnl_eltwise, [=](const Operation &self, Plan &plan) {
        add_map(plan, shape_of(self.arguments[0].desc), [&](Expression &expression) {
            const auto load = [&](int id) { return expression.load(self.operand(id)); };
            if (forward)
                store_result(self, eltwise(function, load(DNNL_ARG_SRC)));
            else
                expression.store(self.operand(DNNL_ARG_DIFF_SRC),
                                 eltwise_gradient(function, load(data_id), load(DNNL_ARG_DIFF_DST)));
        });
    });
    declare_equal_ends(operation, request, src, dst, data_id, data);
    operation.describe({{dnnl_query_alg_kind, function.algorithm},
                        {dnnl_query_alpha_f32, function.alpha},
                        {dnnl_query_beta_f32, function.beta}});
    return complete(std::move(operation));
}

Operation binary(const Request &request, dnnl_alg_kind_t algorithm, Desc src0, Desc src1, Desc condition, Desc dst) {
    require(is_binary(algorithm), "the algorithm ", algorithm, " is not a binary one");
    require_rank(DNNL_ARG_DST, dst, 1, max_rank);
    Operation operation = begin(request, dnnl_binary, [=](const Operation &self, Plan &plan) {
        add_map(plan, shape_of(self.desc(DNNL_ARG_DST)), [&](Expression &expression) {
            const Value x = load_dequantized(self, expression, DNNL_ARG_SRC_0),
                        y = load_dequantized(self, expression, DNNL_ARG_SRC_1);
            store_result(self, algorithm == dnnl_binary_select
                                   ? select(expression.load(self.operand(DNNL_ARG_SRC_2)), x, y)
                                   : binary(algorithm, x, y));
        });
    });
    const auto declare = [&](int id, const MemoryDesc &desc) {
        check_broadcast(id, desc, dst);
        operation.declare(id, desc, settled(desc, {&src0}));
    };
    declare(DNNL_ARG_SRC_0, src0), declare(DNNL_ARG_SRC_1, src1);
    if (algorithm == dnnl_binary_select) declare(DNNL_ARG_SRC_2, condition);
    for (int axis = 0; axis < dst.rank; ++axis)
        require(one_of(dst.dims[axis], src0.dims[axis], src1.dims[axis]), "dst is ", extents_of(dst),
                ", which is larger than both sources along axis ", axis);
    operation.declare(DNNL_ARG_DST, dst, settled(dst, {&src0, &src1}), true);
    operation.describe({{dnnl_query_alg_kind, algorithm}});
    return complete(std::move(operation), {scales_of(DNNL_ARG_SRC_0), scales_of(DNNL_ARG_SRC_1)});
}

Operation prelu_forward(const Request &request, Desc src, Desc weights, Desc dst) {
    Operation operation = begin(request, dnnl_prelu, [](const Operation &self, Plan &plan) {
        add_map(plan, shape_of(self.desc(DNNL_ARG_DST)), [&](Expression &expression) {
            store_result(self, apply(Op::leaky_relu, expression.load(self.operand(DNNL_ARG_SRC)),
                                     expression.load(self.operand(DNNL_ARG_WEIGHTS))));
        });
    });
    declare_equal_ends(operation, request, src, dst);
    check_broadcast(DNNL_ARG_WEIGHTS, weights, src);
    operation.declare(DNNL_ARG_WEIGHTS, weights, settled(weights, {&src}));
    return complete(std::move(operation));
}

Operation prelu_backward(const Request &request, Desc src, Desc weights, Desc diff_src, Desc diff_weights,
                         Desc diff_dst) {
    Operation operation = begin(request, dnnl_prelu, [](const Operation &self, Plan &plan) {
        const Shape dims = shape_of(self.desc(DNNL_ARG_SRC));
        const unsigned axes = broadcast_axes(shape_of(self.desc(DNNL_ARG_WEIGHTS)), dims);
        add_reduce(plan, dims, axes, [&](Expression &expression) {
            const Value x = expression.load(self.operand(DNNL_ARG_SRC)),
                        gradient = expression.load(self.operand(DNNL_ARG_DIFF_DST));
            expression.store(self.operand(DNNL_ARG_DIFF_WEIGHTS),
                             fold(Op::fold_sum, apply(Op::gate, gradient, apply(Op::min, x, 0)), axes));
            expression.store(self.operand(DNNL_ARG_DIFF_SRC),
                             select(x > 0, gradient, gradient * expression.load(self.operand(DNNL_ARG_WEIGHTS))));
        });
    });
    declare_equal_ends(operation, request, diff_src, diff_dst, DNNL_ARG_SRC, src);
    check_broadcast(DNNL_ARG_WEIGHTS, weights, src);
    require_shape(DNNL_ARG_DIFF_WEIGHTS, diff_weights, shape_of(weights));
    operation.declare(DNNL_ARG_WEIGHTS, weights, settled(weights, {&src}));
    operation.declare(DNNL_ARG_DIFF_WEIGHTS, diff_weights, settled(diff_weights, {&weights, &src}), true);
    return complete(std::move(operation));
}

} // namespace spinel::ops
