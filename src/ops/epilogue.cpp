#include "ops/epilogue.hpp"

#include <algorithm>
#include <cmath>

#include "core/encodings.hpp"
#include "core/error.hpp"
#include "ops/declare.hpp"
#include "ops/formulas.hpp"
#include "ops/quantization.hpp"

namespace spinel::ops {
namespace {

template <class... Cases> struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

void for_each_post_op(const Operation &operation, const auto &visit) {
    for (int index = 0; const PostOp &entry : operation.attributes.post_ops.entries)
        std::visit([&](const auto &post_op) { visit(post_op, DNNL_ARG_ATTR_MULTIPLE_POST_OP(index)); }, entry), ++index;
}

bool rounds_stochastically(const Attributes &attributes) {
    const auto mode = attributes.rounding.find(DNNL_ARG_DST);
    return mode != attributes.rounding.end() && mode->second == dnnl_rounding_mode_stochastic;
}

MemoryDesc scalar_desc(DataType type, bool on_host) {
    return on_host ? host_scalar_desc(type) : plain_desc(std::array{Dim{1}}, type);
}

Operand scalar(const Operation &operation, int id) {
    Operand operand = operation.operand(id);
    operand.layout.axes.resize(operation.desc(DNNL_ARG_DST).rank);
    return operand;
}

void declare_operand(Operation &operation, int id, const MemoryDesc &operand, const MemoryDesc &dst) {
    if (is_absent(operand)) return;
    if (operand.format == dnnl_format_kind_host_scalar) return operation.declare(id, operand);
    MemoryDesc full = dst;
    if (is_grouped(dst) && operand.dims[0] == dst.encoding.count)
        full.dims[0] = operand.dims[0]; // a row for each group
    check_broadcast(id, operand, full);
    const bool is_vector = std::ranges::count(shape_of(operand), 1) + 1 >= operand.rank;
    operation.declare(id, !is_any(operand) ? operand
                          : is_vector      ? plain_desc(shape_of(operand), operand.type)
                                           : desc_like(shape_of(operand), operand.type, dst));
}

// The slopes have their channels last.
MemoryDesc slopes_desc(int mask, const MemoryDesc &dst) {
    Dims dims(dst.rank);
    for (int axis = 0; axis < dst.rank; ++axis) dims[axis] = mask >> axis & 1 ? dst.dims[axis] : 1;
    return channels_last(dims, dnnl_f32);
}

void declare_dropout(Operation &operation, const Dropout &dropout, const MemoryDesc &dst) {
    if (!is_absent(dropout.mask)) {
        require(std::ranges::equal(shape_of(dropout.mask), shape_of(dst)), "the dropout mask is ",
                extents_of(dropout.mask), "; expected ", extents_of(dst));
        operation.declare(DNNL_ARG_ATTR_DROPOUT_MASK,
                          is_any(dropout.mask) ? desc_like(shape_of(dst), dropout.mask.type, dst) : dropout.mask, true);
    }
    operation.declare(DNNL_ARG_ATTR_DROPOUT_PROBABILITY, scalar_desc(dnnl_f32, dropout.host_scalars));
    operation.declare(DNNL_ARG_ATTR_DROPOUT_SEED, scalar_desc(dropout.seed_type, dropout.host_scalars));
    if (dropout.use_offset)
        operation.declare(DNNL_ARG_ATTR_DROPOUT_OFFSET, scalar_desc(dnnl_s64, dropout.host_scalars));
}

// Random numbers are indexed by the place of each element in dst.
Operand position_in_dst(const Operation &operation) {
    Operand position = operation.operand(DNNL_ARG_DST);
    position.buffer = Operand::no_buffer;
    return position;
}

Value drop_out(const Operation &operation, Value x) {
    Expression &expression = *x.expression;
    const Value probability = expression.load(scalar(operation, DNNL_ARG_ATTR_DROPOUT_PROBABILITY));
    const Value kept = expression.random(Op::random_above, probability, position_in_dst(operation),
                                         operation.operand(DNNL_ARG_ATTR_DROPOUT_SEED),
                                         operation.operand(DNNL_ARG_ATTR_DROPOUT_OFFSET));
    if (Operand mask = operation.operand(DNNL_ARG_ATTR_DROPOUT_MASK)) expression.store(std::move(mask), kept);
    return thinned(x, kept, probability);
}

} // namespace

void check_broadcast(int id, const MemoryDesc &operand, const MemoryDesc &full) {
    const auto fits = [](Dim extent, Dim whole) { return extent == 1 || extent == whole || whole == runtime_dim; };
    require(std::ranges::equal(shape_of(operand), shape_of(full), fits), ArgumentName{id}, " is ", extents_of(operand),
            ", which does not broadcast to ", extents_of(full));
}

void declare_epilogue(Operation &operation) {
    const MemoryDesc dst = operation.desc(DNNL_ARG_DST);
    for_each_post_op(operation,
                     Overloaded{[&](const SumPostOp &sum, int) {
                                    require_support(
                                        sum.type == dnnl_data_type_undef || bits_of(sum.type) == bits_of(dst.type),
                                        "the sum post-op reads dst as ", sum.type, ", which has another size than ",
                                        dst.type);
                                },
                                [&](const BinaryPostOp &binary, int base) {
                                    declare_operand(operation, base | DNNL_ARG_SRC_1, binary.operand, dst);
                                    if (binary.algorithm == dnnl_binary_select)
                                        declare_operand(operation, base | DNNL_ARG_SRC_2, binary.condition, dst);
                                },
                                [&](const PreluPostOp &prelu, int base) {
                                    operation.declare(base | DNNL_ARG_WEIGHTS, slopes_desc(prelu.mask, dst));
                                },
                                [](const EltwisePostOp &, int) {},
                                [](const DepthwisePostOp &, int) {
                                    fail(dnnl_unimplemented, "the depthwise post-op needs a convolution");
                                }});
    if (operation.attributes.dropout) declare_dropout(operation, *operation.attributes.dropout, dst);
    if (rounds_stochastically(operation.attributes)) {
        require_support(!is_integer(dst.type), "stochastic rounding needs a floating-point dst, not ", dst.type);
        operation.declare(DNNL_ARG_ATTR_ROUNDING_SEED, scalar_desc(dnnl_s32, false));
    }
}

Value apply_post_ops(const Operation &operation, Value result) {
    Expression &expression = *result.expression;
    const auto load = [&](int id) { return expression.load(scalar(operation, id)); };
    if (operation.attributes.dropout) result = drop_out(operation, result);
    for_each_post_op(
        operation, Overloaded{[&](const SumPostOp &sum, int) {
                                  Operand old = operation.operand(DNNL_ARG_DST);
                                  if (sum.type != dnnl_data_type_undef) old.type = sum.type;
                                  if (sum.scale != 0)
                                      result = result + (expression.load(std::move(old)) - sum.zero_point) * sum.scale;
                              },
                              [&](const BinaryPostOp &post_op, int base) {
                                  const Value operand = load(base | DNNL_ARG_SRC_1);
                                  result = post_op.algorithm == dnnl_binary_select
                                               ? select(load(base | DNNL_ARG_SRC_2), result, operand)
                                               : binary(post_op.algorithm, result, operand);
                              },
                              [&](const PreluPostOp &, int base) {
                                  result = apply(Op::leaky_relu, result, load(base | DNNL_ARG_WEIGHTS));
                              },
                              [&](const EltwisePostOp &post_op, int) { result = eltwise(post_op, result); },
                              [](const DepthwisePostOp &, int) {}});
    return result;
}

void store_quantized(const Operation &operation, Value result) {
    if (operation.sink) return operation.sink(result);
    Expression &expression = *result.expression;
    Operand dst = operation.operand(DNNL_ARG_DST);
    if (Operand scale = parameter(operation, scales_of(DNNL_ARG_DST))) {
        result = result / expression.load(std::move(scale));
        // A computed scale is rounded, which may leave the largest quotient just out of range.
        if (quantization_of(operation.attributes, scales_of(DNNL_ARG_DST))->dynamic())
            result = clamp(result, traits(dst.type).lowest, traits(dst.type).highest);
    }
    if (Operand zero_point = parameter(operation, zero_points_of(DNNL_ARG_DST)))
        result = result + expression.load(std::move(zero_point));
    if (rounds_stochastically(operation.attributes) && bits_of(dst.type) < 32)
        result = expression.random(Op::stochastic_round, result, position_in_dst(operation),
                                   operation.operand(DNNL_ARG_ATTR_ROUNDING_SEED), {});
    expression.store(std::move(dst), result);
}

void quantize_dynamically(const Operation &operation, const Operand &staged, Plan &plan) {
    const MemoryDesc &dst = operation.desc(DNNL_ARG_DST), &scales = operation.desc(scales_of(DNNL_ARG_DST));
    if (is_empty(dst)) return;
    // Each axis becomes two: the groups, and the elements of one group.
    Reduce reduce{whole(shape_of(scales)), ((1U << dst.rank) - 1) << dst.rank, {}};
    Operand grouped = staged, target = operation.operand(scales_of(DNNL_ARG_DST));
    target.layout.axes.resize(2 * dst.rank);
    for (int axis = 0; axis < dst.rank; ++axis) {
        const Dim group = dst.dims[axis] / scales.dims[axis];
        reduce.ranges.push_back({0, group});
        grouped.layout.axes.push_back(staged.layout.axes[axis]);
        grouped.layout.axes[axis].stride *= group;
    }
    Expression &expression = reduce.expression;
    const Value largest = apply(Op::fold_max, apply(Op::abs, expression.load(std::move(grouped))));
    const double limit = traits(dst.type).highest;
    if (quantization_of(operation.attributes, scales_of(DNNL_ARG_DST))->mode == dnnl_quantization_mode_dynamic_mx)
        expression.store(std::move(target), largest / std::exp2(std::floor(std::log2(limit))));
    else
        expression.store(std::move(target), select(largest, largest / limit, expression.constant(1)));
    plan.steps.emplace_back(std::move(reduce));

    Map map{whole(shape_of(dst)), {}};
    store_quantized(operation, map.expression.load(staged));
    plan.steps.emplace_back(std::move(map));
}

} // namespace spinel::ops
