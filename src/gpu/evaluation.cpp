#include "gpu/evaluation.hpp"

namespace spinel::gpu {

Expression dequantized(const Contract::Side &side) {
    Expression expression;
    Value value = expression.load(side.values);
    if (side.zero_point) value = value - expression.load(side.zero_point);
    if (side.scale) value = value * expression.load(side.scale);
    return expression;
}

Text formula(Op op, std::span<const Text> arguments, DataType arithmetic) {
    const Text &x = arguments.front(), &y = arguments[arguments.size() > 1], &z = arguments.back();
    const char *type = c_type(arithmetic);
    const auto call = [&](const auto &...name) { return cat(name..., "(", joined(arguments, ", "), ")"); };
    const auto infix = [&](const char *sign) {
        return arithmetic == dnnl_s32 ? cat("(int)((u32)", x, sign, "(u32)", y, ")") : cat("(", x, sign, y, ")");
    };
    switch (op) {
    case Op::abs: return call("fabs");
    case Op::sqrt: return call("sqrt");
    case Op::round: return call("rint");
    case Op::exp: return call("exp");
    case Op::expm1: return call("expm1");
    case Op::log: return call("log");
    case Op::log1p: return call("log1p");
    case Op::tanh: return call("tanh");
    case Op::logistic: return call("logistic_", type);
    case Op::normal_cdf: return call("normal_cdf_", type);
    case Op::add:
    case Op::fold_sum: return infix(" + ");
    case Op::subtract: return infix(" - ");
    case Op::multiply:
    case Op::fold_product: return infix(" * ");
    case Op::divide: return infix(" / ");
    case Op::max:
    case Op::fold_max: return call("max_", type);
    case Op::min:
    case Op::fold_min: return call("min_", type);
    case Op::pow: return call("pow");
    case Op::greater: return infix(" > ");
    case Op::greater_equal: return infix(" >= ");
    case Op::equal: return infix(" == ");
    case Op::not_equal: return infix(" != ");
    case Op::gate: return cat(y, " == 0 ? ", y, " : ", x, " * ", y); // one instruction, under a predicate
    case Op::leaky_relu: return cat(x, " < 0 ? (", y, " == 0 ? 0 : ", x, " * ", y, ") : ", x);
    case Op::multiply_add: return call("fma");
    default: return cat(x, " == 0 ? ", z, " : ", y);
    }
}

void Evaluation::give(int buffer, const Texts &values) {
    for (int i = 0; const Expression::Node &node : expression_.nodes) {
        if (node.op == Op::input && expression_.inputs[node.input].buffer == buffer) give_node(i, values);
        ++i;
    }
}

// In order.
std::vector<int> Evaluation::needed(int node) const {
    std::vector<bool> live(node + 1);
    std::vector<int> order;
    live[node] = true;
    for (int i = node; i >= 0; --i) {
        if (!live[i]) continue;
        order.push_back(i);
        for (const int argument : expression_.nodes[i].arguments)
            if (argument != Expression::none && !given_.contains(i)) live[argument] = true;
    }
    return {order.rbegin(), order.rend()};
}

void Evaluation::fetch(int node) {
    for (const int i : needed(node))
        if (const Expression::Node &own = expression_.nodes[i]; own.op == Op::input && !given_.contains(i))
            if (const Operand &input = expression_.inputs[own.input]; input.buffer >= 0) writer_.load(input, patch_);
}

void Evaluation::fetch() {
    for (const Expression::Output &output : expression_.outputs) fetch(output.node);
}

Text Evaluation::drawn(const Expression::Node &node, const Text &argument, const Point &point) {
    const Operand *const inputs = &expression_.inputs[node.input];
    const auto integer = [&](const Operand &operand) -> Text {
        return operand ? cat("(i64)from_", operand.type == dnnl_s64 ? "s64(" : "s32(",
                             writer_.load(operand, {point})[0], ")")
                       : "0";
    };
    const Text seed = integer(inputs[1]), offset = writer_.offset(inputs->layout, point);
    const Text position = writer_.let(
        "u64", cat("(i64)", offset, " + ", inputs->layout.offset ? writer_.constant(inputs->layout.offset) : "0"));
    if (node.op == Op::random_above)
        return cat("philox(", seed, ", ", integer(inputs[2]), ", (u32)", position, ", (u32)(", position,
                   " >> 32)) > 4294967295.0 * ", argument);
    const TypeTraits &target = traits(inputs->type);
    return cat("round_with_noise(", argument, ", ", seed, ", ", position, ", ", target.bits == 16 ? 2 : 1, ", ",
               target.precision, ", ", literal(target.least_normal, dnnl_f32), ", ", literal(target.highest, dnnl_f32),
               ")");
}

Texts Evaluation::values(int node) {
    std::vector<Texts> known(node + 1);
    const auto type_at = [&](int i) { return expression_.nodes[i].integral ? dnnl_s32 : arithmetic_; };
    for (const int i : needed(node)) {
        const Expression::Node &own = expression_.nodes[i];
        const DataType type = type_at(i);
        const auto given = given_.find(i);
        const Texts codes = given == given_.end() && own.op == Op::input
                                ? writer_.load(expression_.inputs[own.input], patch_)
                                : Texts();
        for (Dim point = 0; point < patch_.size(); ++point) {
            Texts arguments;
            for (int j = 0; given == given_.end() && j < arity(own.op); ++j) {
                const Text &argument = known[own.arguments[j]][point];
                arguments.push_back(type_at(own.arguments[j]) == type ? argument : writer_.let(c_type(type), argument));
            }
            known[i].push_back(writer_.let(
                c_type(type), given != given_.end()    ? given->second[point % given->second.size()]
                              : own.op == Op::input    ? decoded(codes[point], expression_.inputs[own.input].type, type)
                              : own.op == Op::constant ? literal(own.constant, type)
                              : is_random(own.op)      ? drawn(own, arguments[0], patch_.point(point))
                                                       : formula(own.op, arguments, type)));
        }
    }
    return known[node];
}

Texts Evaluation::words(int node, DataType type, const Access &access) {
    const Expression::Node &own = expression_.nodes[node];
    if (own.op == Op::input && !given_.contains(node) && expression_.inputs[own.input].type == type)
        return packed(writer_, access.of(writer_.load(expression_.inputs[own.input], patch_)), type);
    Texts some = access.of(values(node));
    if (own.integral && type == dnnl_s32) return packed_values(writer_, some, dnnl_s32, type);
    for (Text &value : some)
        if (own.integral) value = writer_.let(c_type(arithmetic_), value);
    return packed_values(writer_, some, arithmetic_, type);
}

void Evaluation::store(const Expression::Output &output) {
    for (const Access &access : writer_.accesses(output.target, patch_))
        writer_.store(output.target, patch_.point(access.first), access.count,
                      words(output.node, output.target.type, access));
}

void Evaluation::store(const Text &valid) {
    fetch(); // an output may replace an input
    for (const Expression::Output &output : expression_.outputs)
        for (const Access &access : writer_.accesses(output.target, patch_))
            words(output.node, output.target.type, access);
    writer_.when(valid, [&] {
        for (const Expression::Output &output : expression_.outputs) store(output);
    });
}

} // namespace spinel::gpu
