// What the attributes do to a result on its way to dst: dropout, post-ops, quantization and rounding, in that order.
#pragma once

#include "core/primitive.hpp"

namespace spinel::ops {

// Throws unless `operand` has the rank of `full`, and its extent or 1 along each axis.
void check_broadcast(int id, const MemoryDesc &operand, const MemoryDesc &full);

// Checks the attributes against dst, and declares the arguments that they call for but quantization's.
void declare_epilogue(Operation &operation);

// The expression's index space is that of dst.
Value apply_post_ops(const Operation &operation, Value result);
void store_quantized(const Operation &operation, Value result);
inline void store_result(const Operation &operation, Value result) {
    store_quantized(operation, apply_post_ops(operation, result));
}

// Computes the scales of dst from the finished results in `staged`, and stores both.
void quantize_dynamically(const Operation &operation, const Operand &staged, Plan &plan);

} // namespace spinel::ops
