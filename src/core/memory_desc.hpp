// A tensor's shape, type and arrangement, as the API presents them.
#pragma once

#include <oneapi/dnnl/dnnl_types.h>

#include <iosfwd>
#include <span>
#include <string_view>

#include "core/data_type.hpp"
#include "core/layout.hpp"

namespace spinel {

// Grouped and packed values lie as dense ones do. The others are a list, in the format `sparse`.
struct Encoding {
    dnnl_sparse_encoding_t kind = dnnl_sparse_encoding_undef;
    Dim count = 0; // of entries, or of groups
    DataType index_type = dnnl_data_type_undef, pointer_type = dnnl_data_type_undef;
    int axis = 0; // along which the groups lie

    explicit operator bool() const { return kind != dnnl_sparse_encoding_undef; }
    bool operator==(const Encoding &) const = default;
};

} // namespace spinel

// The API hands out pointers to these arrays, so they have the API's types.
struct dnnl_memory_desc {
    int rank = 0;
    spinel::DataType type = dnnl_data_type_undef;
    dnnl_format_kind_t format = dnnl_format_kind_undef;
    int block_count = 0;
    spinel::Dim offset = 0;
    dnnl_dims_t dims{}, padded_dims{};
    dnnl_dims_t strides{};                   // between whole blocks
    dnnl_dims_t block_sizes{}, block_axes{}; // outermost first
    spinel::Encoding encoding{};
};

namespace spinel {

using MemoryDesc = dnnl_memory_desc;
using Shape = std::span<const Dim>;

constexpr Dim runtime_dim = DNNL_RUNTIME_DIM_VAL;
constexpr int max_rank = DNNL_MAX_NDIMS;
inline constexpr MemoryDesc absent_desc;

struct Block {
    int axis;
    Dim size;
};

// Dense, with the axes in `order` and then the `blocks`, both outermost first.
MemoryDesc blocked_desc(Shape dims, DataType type, std::span<const int> order, std::span<const Block> blocks = {});
// Dense and row-major.
MemoryDesc plain_desc(Shape dims, DataType type);
// Arranged as the name of a format tag spells out, such as "aBcd16b".
MemoryDesc named_desc(Shape dims, DataType type, std::string_view name);
MemoryDesc tagged_desc(Shape dims, DataType type, dnnl_format_tag_t tag);
MemoryDesc strided_desc(Shape dims, DataType type, const Dim *strides);
MemoryDesc host_scalar_desc(DataType type);
// Dense, with the axis order and blocks of `model`.
MemoryDesc desc_like(Shape dims, DataType type, const MemoryDesc &model);
// Throws unless the fields describe a tensor whose elements are distinct and addressable.
void validate(const MemoryDesc &desc);

inline Shape shape_of(const MemoryDesc &desc) { return {desc.dims, size_t(desc.rank)}; }
inline bool is_absent(const MemoryDesc &desc) { return desc.rank == 0; }
inline bool is_any(const MemoryDesc &desc) { return desc.format == dnnl_format_kind_any; }
bool is_empty(const MemoryDesc &desc);
bool has_runtime_values(const MemoryDesc &desc);
// The product of the blocks on `axis`.
Dim block_of(const MemoryDesc &desc, int axis);
// The buffer size that the API reports, which leaves out `offset`.
size_t size_in_bytes(const MemoryDesc &desc);
// The bytes from the start of the buffer to the end of the last element.
Dim reach_in_bytes(const MemoryDesc &desc);
// Covers the padding too.
Layout layout_of(const MemoryDesc &desc);
bool equivalent(const MemoryDesc &a, const MemoryDesc &b);

// For messages: prints as 2x3x4.
struct Extents {
    Shape dims;
};
std::ostream &operator<<(std::ostream &out, Extents extents);
inline Extents extents_of(const MemoryDesc &desc) { return {shape_of(desc)}; }

} // namespace spinel
