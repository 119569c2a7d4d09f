// f32 products that fit in cache and need no packing or epilogue: one kernel call for each thread.
#pragma once

#include "cpu/epilogue.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {

// Null unless the product is one of those.
std::unique_ptr<Routine> direct_product(const Contract &step, const Epilogue &epilogue);

} // namespace spinel::cpu
