// Sparse and grouped tensors, which have buffers of indices after that of their values.
#pragma once

#include "core/memory_desc.hpp"

namespace spinel {

MemoryDesc encoded_desc(Shape dims, DataType type, const Encoding &encoding);

int buffer_count(const MemoryDesc &desc);
// One of the buffers from 1 on, as a vector.
MemoryDesc index_desc(const MemoryDesc &desc, int buffer);
// For messages.
const char *encoding_name(const MemoryDesc &desc);

inline bool is_sparse(const MemoryDesc &desc) { return desc.format == dnnl_format_kind_sparse; }
inline bool is_grouped(const MemoryDesc &desc) { return desc.encoding.kind == dnnl_grouped; }

} // namespace spinel
