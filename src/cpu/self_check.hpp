// Checks a kernel for special matrix instructions against plain arithmetic.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

// Multiplies words of `left_type` by words of bf16 or s8. Prints a warning and returns false if the result is wrong.
template <class T>
bool passes_self_check(const char *name, void (*kernel)(const Product<T> &), DataType left_type, Dim lanes);

} // namespace spinel::cpu
