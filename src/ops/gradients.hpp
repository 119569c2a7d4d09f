// Reverse-mode differentiation of an expression of sums, products and RNN activations.
#pragma once

#include <optional>

#include "core/expression.hpp"

namespace spinel::ops {

// Given the gradient of each output, adds the nodes for that of each input; none for an input that no output uses.
std::vector<std::optional<Value>> input_gradients(Expression &expression, std::span<const Value> output_gradients);

} // namespace spinel::ops
