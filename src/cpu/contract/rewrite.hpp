// Rewrites a Contract into an equal one that suits the kernels.
#pragma once

#include "core/plan.hpp"

namespace spinel::cpu {

// Merges batch axes, joins those that share weights to M, and puts the sides in the better order.
void normalize(Contract &step);

} // namespace spinel::cpu
