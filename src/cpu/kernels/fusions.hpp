// Trees of operations that have a kernel of their own, and so pass over a tile once. Only a sum of a product rounds
// differently.
#pragma once

#include "core/expression.hpp"

namespace spinel::cpu {

// An operation, whose arguments follow it, or a leaf: Op::input for any value, or Op::constant.
struct Term {
    Op op = Op::fold_min; // ends a tree
    int number =
        0; // of a leaf, among the kernel's arguments: inputs count up from the first, constants down from the last

    constexpr Term() = default;
    constexpr Term(Op op, int number = 0) : op(op), number(number) {}
};

// The terms in prefix order.
struct Fusion {
    static constexpr int most_leaves = 8;
    std::array<Term, 40> terms;

    // One past the subtree that starts at a term.
    constexpr int end_of(int term) const {
        for (int open = 1; open > 0; ++term) open += arity(terms[term].op) - 1;
        return term;
    }
    // What a leaf must be, or Op::fold_min if there is none of this number.
    constexpr Op leaf(int number) const {
        for (const Term &term : terms)
            if (arity(term.op) == 0 && term.number == number) return term.op;
        return Op::fold_min;
    }
};

// Larger trees come before their parts.
inline constexpr std::array fusions = [] {
    using enum Op;
    constexpr Term x{input, 0}, y{input, 1}, z{input, 2}, u{input, 3}, v{input, 4};
    constexpr Term a{constant, 7}, b{constant, 6}, c{constant, 5}, d{constant, 4};
    return std::to_array<Fusion>({
        // Norms and their gradients.
        {{multiply_add, multiply, subtract, x, y, z, u, v}},
        {{max, multiply_add, subtract, x, y, z, u, a}},
        {{multiply, subtract, x, multiply_add, y, z, u, v}},
        {{multiply, subtract, x, multiply, y, z, u}},
        {{divide, x, sqrt, multiply, y, sqrt, y}},
        // Activations.
        {{gate, x, min, max, multiply_add, x, a, b, c, d}},
        {{min, max, multiply_add, x, y, z, a, b}},
        {{gate, x, logistic, multiply, x, multiply_add, multiply, x, x, a, b}},
        {{gate, x, divide, multiply, y, add, y, a, add, multiply, y, add, y, a, b}},
        {{add, max, x, a, expm1, min, x, b}},
        {{exp, multiply, abs, x, a}},
        {{logistic, multiply, abs, x, a}},
        {{exp, multiply, multiply, x, x, a}},
        {{exp, min, x, a}},
        {{gate, x, logistic, y}},
        {{gate, x, normal_cdf, y}},
        // Their gradients.
        {{select, greater, x, a, y, multiply, y, z}},
        {{gate, select, greater, a, x, multiply, y, multiply_add, z, b, c, y, greater, x, d}},
        {{multiply, x, add, select, greater, y, a, subtract, b, z, z, gate, u, multiply, z, subtract, b, z}},
        {{multiply, x, add, y, gate, z, multiply, u, subtract, a, multiply, y, y}},
        {{divide, multiply, x, add, x, a, add, multiply, x, add, x, a, b}},
        {{multiply, x, add, y, gate, z, multiply, u, a}},
        {{gate, x, multiply, greater, y, a, subtract, b, greater, y, c}},
        {{gate, x, greater, y, a}},
        {{gate, x, min, y, a}},
        // Pairs.
        {{add, multiply, x, y, z}},
        {{multiply, subtract, x, y, z}},
        {{multiply, multiply, x, y, z}},
        {{multiply_add, subtract, x, y, z, u}},
        {{multiply_add, multiply, x, y, z, u}},
        {{max, add, x, y, a}},
        {{max, subtract, x, y, a}},
        {{max, multiply, x, y, a}},
        {{max, divide, x, y, a}},
        {{max, max, x, y, a}},
        {{max, multiply_add, x, y, z, a}},
        {{min, max, x, a, b}},
        {{exp, subtract, x, y}},
        {{multiply, logistic, x, y}},
        {{multiply, tanh, x, y}},
        {{max, x, a}},
        {{leaky_relu, x, a}},
    });
}();

} // namespace spinel::cpu
