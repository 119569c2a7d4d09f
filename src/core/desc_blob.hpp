// Memory descriptors as bytes that users store. docs/formats.md defines the format.
#pragma once

#include "core/memory_desc.hpp"

namespace spinel {

std::vector<uint8_t> to_blob(const MemoryDesc &desc);
MemoryDesc from_blob(const uint8_t *blob);

} // namespace spinel
