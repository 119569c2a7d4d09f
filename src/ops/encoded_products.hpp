// What matmul does for sparse and grouped tensors.
#pragma once

#include "core/encodings.hpp"
#include "core/primitive.hpp"

namespace spinel::ops {

// Throws unless the arguments' encodings go together, and the attributes with them.
void check_encodings(const Operation &operation);
// For a grouped src, in the place of the usual rules.
void check_grouped_shapes(const MemoryDesc &src, const MemoryDesc &weights, const MemoryDesc &bias,
                          const MemoryDesc &dst);

// Puts an axis for the groups before those of each operand that has only two.
void add_group_axis(const Operation &operation, Contract &product);
// Appends a product of which one side is sparse.
void add_sparse(const Operation &operation, Contract product, Plan &plan);

} // namespace spinel::ops
