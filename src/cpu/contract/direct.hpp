// f32 products that fit in cache and need no packing or epilogue: one kernel call for each thread.
#pragma once

#include "cpu/epilogue.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {

// For a right side of at most this many elements, whose columns are adjacent along K and b.panel_stride apart.
constexpr Dim most_transposed = 8192;
inline bool transposes_on_stack(Dim n, Dim k) { return k <= most_transposed / round_up(n, widest_vector); }
void multiply_transposing(const Product<float> &product);

// Null unless the product is one of those.
std::unique_ptr<Routine> direct_product(const Contract &step, const Epilogue &epilogue);

} // namespace spinel::cpu
