// The primitives. Each function checks its arguments, settles format `any`, and returns the operation.
#pragma once

#include "core/primitive.hpp"

namespace spinel::ops {

Operation matmul(const Engine &engine, const MemoryDesc &src, const MemoryDesc &weights, const MemoryDesc &bias,
                 const MemoryDesc &dst, const Attributes &attributes);
Operation reorder(const MemoryDesc &src, const MemoryDesc &dst, const Attributes &attributes);

} // namespace spinel::ops
