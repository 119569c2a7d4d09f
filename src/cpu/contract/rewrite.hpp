// Rewrites a Contract into an equal one that suits the kernels.
#pragma once

#include <optional>

#include "core/plan.hpp"
#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

// Merges batch axes, joins those that share weights to M, and puts the sides in the better order.
void normalize(Contract &step);

// The first operations of an epilogue, which kernels apply in registers.
struct Peeled {
    Finish<float> finish; // without the bias
    Operand bias;
    bool complete = false; // nothing is left, and the sums go straight to the only output
};
// Removes them from the epilogue.
Peeled peel(Expression &epilogue);

// The node that reads the sums.
int accumulator_node(const Expression &epilogue);

} // namespace spinel::cpu
