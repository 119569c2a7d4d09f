// Checks kernels before their first use. Each check prints a warning and returns false if a result is wrong.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

// Multiplies words of `left_type` by words of f32, bf16 or s8, beside plain arithmetic.
template <class T>
bool passes_self_check(const char *name, void (*kernel)(const Product<T> &), DataType left_type, Dim lanes);

// Checks the products of a whole table, and compares its conversions, operations and transposes with another's.
bool passes_self_check(const Kernels &candidate, const Kernels &portable);

} // namespace spinel::cpu
