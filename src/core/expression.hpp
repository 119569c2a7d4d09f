// A small graph of scalar operations, evaluated at each point of an index space.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/data_type.hpp"
#include "core/layout.hpp"

namespace spinel {

// Elements of one of a Plan's buffers, seen from an index space.
struct Operand {
    static constexpr int accumulator = -1; // the results that an epilogue starts from
    static constexpr int winners = -3;     // the ids of a Window's greatest taps
    static constexpr int no_buffer = -2;   // only the layout matters

    int buffer = no_buffer;
    DataType type = dnnl_data_type_undef;
    Layout layout;

    explicit operator bool() const { return buffer != no_buffer; }
    bool operator==(const Operand &) const = default;
};

// NaN propagates through every operation but comparisons, which give 1 or 0.
enum class Op : uint8_t {
    input,
    constant,
    // One argument.
    // clang-format off
    abs, sqrt, round, exp, expm1, log, log1p, tanh, logistic, normal_cdf,
    // Two arguments.
    add, subtract, multiply, divide, max, min, pow,
    greater, greater_equal, equal, not_equal,
    gate,       // x * y, but 0 where y is 0, even for an infinite x
    leaky_relu, // x where x > 0, else gate(x, y)
    // Three arguments.
    multiply_add,
    select, // y where x is not 0, else z
    // These draw from Philox4x32-10 and read three inputs themselves: the position, the seed and the offset.
    random_above,     // 1 where a uniform number in [0, 1] exceeds x
    stochastic_round, // x rounded to the type of the position
    // Over the reduced axes of a Reduce.
    fold_sum, fold_product, fold_max, fold_min,
    // clang-format on
};

constexpr int op_count = int(Op::fold_min) + 1;
constexpr int arity(Op op) {
    return op < Op::abs ? 0 : op < Op::add || op > Op::select ? 1 : op < Op::multiply_add ? 2 : 3;
}
constexpr bool is_random(Op op) { return one_of(op, Op::random_above, Op::stochastic_round); }
constexpr bool is_fold(Op op) { return op >= Op::fold_sum; }

constexpr double identity_of(Op fold) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return fold == Op::fold_sum ? 0 : fold == Op::fold_product ? 1 : fold == Op::fold_max ? -infinity : infinity;
}

class Expression;

// A node of an Expression. Arithmetic on values adds nodes.
struct Value {
    Expression *expression;
    int node;
};

class Expression {
public:
    static constexpr int none = -1;
    struct Node {
        Op op;
        std::array<int, 3> arguments{none, none, none}; // earlier nodes
        int input = none;
        double constant = 0;
        bool integral = false; // computed in s32, which wraps around; only a GPU's own rewriting sets it
    };
    struct Output {
        Operand target;
        int node;
    };

    std::vector<Node> nodes;
    std::vector<Operand> inputs;
    std::vector<Output> outputs;

    Value load(Operand operand);
    Value constant(double value);
    Value apply(Op op, std::initializer_list<Value> arguments);
    Value random(Op op, Value argument, Operand position, Operand seed, Operand offset);
    void store(Operand target, Value value) { outputs.push_back({std::move(target), value.node}); }
    // Adds the outputs of another expression, with the nodes that they need. `stand_in` may give a value for a node.
    void append(const Expression &other, FunctionRef<std::optional<Value>(const Node &)> stand_in);
    // The same, with values for the inputs from some buffers.
    void append(const Expression &other, std::initializer_list<std::pair<int, Value>> stand_ins = {});

    // Which nodes depend on an input that passes the test.
    std::vector<bool> depending_on(FunctionRef<bool(const Operand &)> test) const;
    // Which nodes the outputs depend on.
    std::vector<bool> live_nodes() const;
    // For each node, the longest chain of folds that ends in it.
    std::vector<int> fold_depths() const;
    // The number of folds among the nodes before `node`.
    int folds_before(int node) const;
    // Whether f32 arithmetic would lose digits that the outputs can hold.
    bool needs_f64() const;

    // Empty unless the node is an input.
    Operand input_at(int node) const { return nodes[node].op == Op::input ? inputs[nodes[node].input] : Operand(); }

    // Visits the inputs and then the outputs.
    void for_each_operand(auto &&visit) {
        for (Operand &input : inputs) visit(input);
        for (Output &output : outputs) visit(output.target);
    }

private:
    Value add(const Node &node);
};

// Multiplies by the inverse of each divisor that is the same along the last axis, which may change the last digit.
Expression without_divisions(const Expression &epilogue);

inline Value apply(Op op, Value x) { return x.expression->apply(op, {x}); }
inline Value apply(Op op, Value x, Value y) { return x.expression->apply(op, {x, y}); }
inline Value apply(Op op, Value x, double y) { return apply(op, x, x.expression->constant(y)); }
inline Value select(Value condition, Value yes, Value no) {
    return yes.expression->apply(Op::select, {condition, yes, no});
}
inline Value clamp(Value x, double low, double high) { return apply(Op::min, apply(Op::max, x, low), high); }

inline Value operator+(Value x, Value y) { return apply(Op::add, x, y); }
inline Value operator-(Value x, Value y) { return apply(Op::subtract, x, y); }
inline Value operator*(Value x, Value y) { return apply(Op::multiply, x, y); }
inline Value operator/(Value x, Value y) { return apply(Op::divide, x, y); }
inline Value operator+(Value x, double y) { return y == 0 ? x : apply(Op::add, x, y); }
inline Value operator-(Value x, double y) { return x + -y; }
inline Value operator*(Value x, double y) { return y == 1 ? x : apply(Op::multiply, x, y); }
inline Value operator/(Value x, double y) { return y == 1 ? x : apply(Op::divide, x, y); }
inline Value operator>(Value x, double y) { return apply(Op::greater, x, y); }
inline Value operator<(Value x, double y) { return apply(Op::greater, x.expression->constant(y), x); }
inline Value multiply_add(Value x, Value y, Value z) { return x.expression->apply(Op::multiply_add, {x, y, z}); }
inline Value operator-(double x, Value y) { return y.expression->constant(x) - y; }
inline Value operator/(double x, Value y) { return y.expression->constant(x) / y; }

} // namespace spinel
