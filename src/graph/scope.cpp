// The ops that work point by point, as expressions.
#include "graph/builder.hpp"
#include "ops/formulas.hpp"

namespace spinel::graph {
namespace {

using enum Kind;

EltwisePostOp function_of(const Node &node) {
    dnnl_alg_kind_t algorithm = node.schema().algorithm;
    if (node.says(Attr::mode, "gelu_tanh")) algorithm = dnnl_eltwise_gelu_tanh;
    if (!node.integer(Attr::use_dst, 1)) algorithm = ops::forward_form(algorithm);
    switch (ops::forward_form(algorithm)) {
    case dnnl_eltwise_clip:
        return {algorithm == dnnl_eltwise_clip ? dnnl_eltwise_clip_v2 : algorithm, node.number(Attr::min),
                node.number(Attr::max)};
    case dnnl_eltwise_hardswish: return {algorithm, 1.f / 6, 0.5};
    case dnnl_eltwise_pow: return {algorithm, 1, node.kind == Reciprocal ? -1 : node.number(Attr::beta)};
    case dnnl_eltwise_soft_relu: return {algorithm, node.number(Attr::beta, 1), 0};
    default: return {algorithm, node.number(Attr::alpha), node.number(Attr::beta)};
    }
}

} // namespace

Operand Scope::placed(Operand operand, int after) const {
    std::vector<Axis> &axes = operand.layout.axes;
    if (!operand.layout.varies_along(~0U)) axes.clear(), after = 0;
    axes.resize(axes.size() + after);
    axes.insert(axes.begin(), rank_ - axes.size(), Axis());
    if (reindex_) operand.layout = *reindex_->of(operand.layout);
    return operand;
}

Value Scope::value(const Tensor &tensor, int after) {
    if (const auto found = known_.find({&tensor, after}); found != known_.end()) return found->second;
    const Value result = tensor.coded ? decoded(*tensor.coded, after) : formula(*tensor.producer, after);
    return known_.emplace(std::pair{&tensor, after}, result), result;
}

Value Scope::decoded(const Coded &coded, int after) {
    Value x = expression_.load(placed(coded.values.operand(), after));
    if (coded.zero_point) x = x - expression_.load(placed(coded.operand(*coded.zero_point), after));
    return coded.scale ? x * expression_.load(placed(coded.operand(*coded.scale), after)) : x;
}

Value Scope::formula(const Node &node, int after) {
    const Dims &dims = builder_.output(node).dims;
    const auto input = [&](size_t index) { return value(builder_.input(node, index), after); };
    const auto parameter = [&](size_t index) {
        const Tensor &own = builder_.input(node, index);
        return value(own, after + axes_after(node, dims, own.dims));
    };
    if (node.kind == GenIndex) {
        const int axis = node.axis(Attr::axis, 0, dims.size());
        return expression_.load(placed(builder_.counting(dims[axis]), after + int(dims.size()) - 1 - axis));
    }
    const Value x = input(0);
    if (node.family() == Family::unary) return ops::eltwise(function_of(node), x);
    if (node.family() == Family::gradient) return ops::eltwise_gradient(function_of(node), x, input(1));
    if (node.family() == Family::binary)
        return ops::power(ops::binary(node.schema().algorithm, x, input(1)), node.kind == SquaredDifference ? 2 : 1);
    switch (node.kind) {
    case BiasAdd: return x + parameter(1);
    case PReLU: return apply(Op::leaky_relu, x, parameter(1));
    case Select: {
        const Value yes = input(1);
        return select(x, yes, input(2));
    }
    case BatchNormInference: {
        const Value scale = parameter(1), shift = parameter(2), centred = x - parameter(3);
        return multiply_add(centred, scale / apply(Op::sqrt, parameter(4) + node.number(Attr::epsilon)), shift);
    }
    case DynamicQuantize: {
        const Value quotient = x / parameter(1);
        return node.inputs.size() > 2 ? quotient + parameter(2) : quotient;
    }
    case Quantize: {
        const Coded coded = builder_.with_attributes(node, {Operand::no_buffer, plain_desc(space_of(dims), dnnl_f32)});
        const Value quotient = x / expression_.load(placed(coded.operand(*coded.scale), after));
        return coded.zero_point ? quotient + expression_.load(placed(coded.operand(*coded.zero_point), after))
                                : quotient;
    }
    case Dropout: {
        const auto key = [&](size_t index) {
            const Tensor &own = builder_.input(node, index);
            require_support(!own.producer && one_of(own.type, dnnl_s32, dnnl_s64),
                            "its seed and offset must be inputs of type s32 or s64");
            return own.coded->values.operand();
        };
        const Value probability = input(3);
        const Operand position = placed(operand_of(Operand::no_buffer, plain_desc(space_of(dims), dnnl_f32)), after);
        return ops::thinned(x, expression_.random(Op::random_above, probability, position, key(1), key(2)),
                            probability);
    }
    default: return x;
    }
}

} // namespace spinel::graph
