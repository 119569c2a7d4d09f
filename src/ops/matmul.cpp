#include <algorithm>

#include "ops/declare.hpp"
#include "ops/encoded_products.hpp"
#include "ops/epilogue.hpp"
#include "ops/quantization.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

void check_shapes(const MemoryDesc &src, const MemoryDesc &weights, const MemoryDesc &bias, const MemoryDesc &dst) {
    if (is_grouped(src)) return check_grouped_shapes(src, weights, bias, dst);
    const int rank = dst.rank, m = rank - 2, n = rank - 1;
    const auto refuse_unless = [&](bool condition, const char *rule) {
        require(condition, "src is ", extents_of(src), ", weights are ", extents_of(weights), " and dst is ",
                extents_of(dst), "; ", rule);
    };
    refuse_unless(rank >= 2 && src.rank == rank && weights.rank == rank,
                  "all three need the same number of dimensions, at least 2");
    refuse_unless(src.dims[n] == weights.dims[m],
                  "the last dimension of src must equal the next to last of the weights");
    refuse_unless(src.dims[m] == dst.dims[m], "src and dst must have the same number of rows");
    refuse_unless(weights.dims[n] == dst.dims[n], "the weights and dst must have the same number of columns");
    for (int axis = 0; axis < m; ++axis) {
        const Dim left = src.dims[axis], right = weights.dims[axis];
        refuse_unless((left == right || left == 1 || right == 1) && dst.dims[axis] == (left == 1 ? right : left),
                      "batch dimensions must be equal, or 1 in src or the weights");
    }
    if (!is_absent(bias)) check_broadcast(bias_id, bias, dst);
}

void check(Operation &operation) {
    check_shapes(operation.desc(src_id), operation.desc(weights_id), operation.desc(bias_id), operation.desc(dst_id));
    declare_quantization(operation,
                         {scales_of(src_id), scales_of(weights_id), scales_of(dst_id), zero_points_of(src_id),
                          zero_points_of(weights_id), zero_points_of(dst_id), reductions_of(src_id)});
    declare_epilogue(operation);
    check_encodings(operation);
}

void lower(const Operation &operation, Plan &plan, double alpha, double beta) {
    const MemoryDesc &src = operation.desc(src_id), &weights = operation.desc(weights_id),
                     &dst = operation.desc(dst_id);
    const int rank = weights.rank, m = rank - 2, n = rank - 1;
    const auto side = [&](int id) {
        return Contract::Side{operation.operand(id), parameter(operation, scales_of(id)),
                              parameter(operation, zero_points_of(id)), parameter(operation, reductions_of(id))};
    };
    Contract product{Dims((is_grouped(dst) ? weights : dst).dims, (is_grouped(dst) ? weights : dst).dims + m),
                     dst.dims[dst.rank - 2],
                     weights.dims[n],
                     weights.dims[m],
                     side(src_id),
                     side(weights_id),
                     precision_for(operation.attributes.fpmath_mode),
                     {}};

    // A scale that is the same all along K multiplies the finished sums.
    Operand src_scale, weights_scale;
    if (product.a.scale && product.a.scale.layout.axes.back().is(0)) std::swap(src_scale, product.a.scale);
    if (product.b.scale && product.b.scale.layout.axes[m].is(0)) std::swap(weights_scale, product.b.scale);
    for (Operand *operand : {&product.b.values, &product.b.scale, &product.b.zero_point})
        if (*operand) std::swap(operand->layout.axes[m], operand->layout.axes[n]);

    Expression &epilogue = product.epilogue;
    Value result = scaled(load_results(epilogue, rank, product.accumulator_type()), src_scale, weights_scale) * alpha;
    if (Operand bias = operation.operand(bias_id)) result = result + epilogue.load(std::move(bias));
    if (beta != 0) result = result + epilogue.load(operation.operand(dst_id)) * beta;
    result = apply_post_ops(operation, result);

    const Quantization *dst_scales = quantization_of(operation.attributes, scales_of(dst_id));
    const Operand staged =
        dst_scales && dst_scales->dynamic() ? plan.scratch.place(shape_of(dst), dnnl_f32) : Operand();
    staged ? epilogue.store(staged, result) : store_quantized(operation, result);
    if (is_sparse(src) || is_sparse(weights)) return add_sparse(operation, std::move(product), plan);
    if (is_grouped(dst)) add_group_axis(operation, product);
    if (product.ends && product.k == 0) { // each row still takes the epilogue of its own group
        Operand zero = plan.constant(std::array{0.f, 0.f});
        zero.layout.axes.assign(rank, {}), product.k = 1;
        for (Contract::Side *own : {&product.a, &product.b}) zero.type = own->values.type, *own = {zero};
        product.epilogue.inputs[0].type = product.accumulator_type();
    }
    plan.steps.emplace_back(std::move(product));
    if (staged) quantize_dynamically(operation, staged, plan);
}

} // namespace

Operation matmul(const Request &request, Desc src, Desc weights, Desc bias, Desc dst, double alpha, double beta) {
    check_shapes(src, weights, bias, dst);
    Operation operation =
        begin(request, dnnl_matmul, [=](const Operation &self, Plan &plan) { lower(self, plan, alpha, beta); });
    operation.check = check;
    for (const auto &[id, desc] : {std::pair{src_id, &src}, {weights_id, &weights}, {bias_id, &bias}, {dst_id, &dst}}) {
        require(desc->format != dnnl_format_kind_host_scalar, ArgumentName{id}, " cannot be a host scalar");
        MemoryDesc arranged =
            !is_any(*desc)     ? *desc
            : id == weights_id ? request.engine.arrange_weights(weights, {src.type, weights.rank - 2, weights.rank - 1})
                               : plain_desc(shape_of(*desc), desc->type);
        arranged.encoding = desc->encoding;
        operation.declare(id, *desc, arranged, id == dst_id);
    }
    operation.declare_indices(src_id), operation.declare_indices(weights_id);
    check(operation);
    return operation;
}

} // namespace spinel::ops
