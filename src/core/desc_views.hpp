// Other views of the memory that a descriptor describes.
#pragma once

#include "core/memory_desc.hpp"

namespace spinel {

MemoryDesc submemory(const MemoryDesc &parent, const Dim *dims, const Dim *offsets);
MemoryDesc reshape(const MemoryDesc &desc, Shape dims);
// Axis i of `desc` becomes axis permutation[i].
MemoryDesc permute_axes(const MemoryDesc &desc, const int *permutation);

} // namespace spinel
