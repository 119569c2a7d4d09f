// The two commonest Reduces, softmax and layer norm along rows of f32, whose passes overlap in kernels of their own.
#pragma once

#include "cpu/program.hpp"
#include "cpu/tiling.hpp"

namespace spinel::cpu {

// Null unless the expression is one of those, and the tiling, which is yet to be cut, has suitable rows.
std::unique_ptr<Routine> row_routine(const Expression &expression, const Tiling &tiling);

} // namespace spinel::cpu
