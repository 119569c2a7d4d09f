#include "core/encodings.hpp"

#include "core/error.hpp"

namespace spinel {

MemoryDesc encoded_desc(Shape dims, DataType type, const Encoding &encoding) {
    const bool grouped = encoding.kind == dnnl_grouped, packed = encoding.kind == dnnl_packed;
    require(std::ranges::count(dims, runtime_dim) == 0, "a sparse or grouped tensor cannot have run-time dimensions");
    MemoryDesc desc = grouped ? plain_desc(dims, type) : tagged_desc(dims, type, dnnl_format_tag_any);
    if (!grouped && !packed) desc.format = dnnl_format_kind_sparse;
    desc.encoding = encoding;
    require(desc.rank == 2 || packed || encoding.kind == dnnl_coo, "ndims is ", desc.rank, "; expected 2 for a ",
            encoding_name(desc), " tensor");
    require(encoding.count >= grouped, grouped ? "the number of groups" : "nnz", " is ", encoding.count,
            "; expected at least ", int(grouped));
    checked_product(checked_sum(encoding.count, 1), 8);
    require(encoding.axis >= 0 && encoding.axis < desc.rank, "the variable dimension is ", encoding.axis,
            "; expected 0 to ", desc.rank - 1);
    for (int buffer = 1; buffer < buffer_count(desc); ++buffer) index_desc(desc, buffer);
    return desc;
}

int buffer_count(const MemoryDesc &desc) {
    const dnnl_sparse_encoding_t kind = desc.encoding.kind;
    return kind == dnnl_csr ? 3 : kind == dnnl_coo ? 1 + desc.rank : kind == dnnl_grouped ? 2 : 1;
}

MemoryDesc index_desc(const MemoryDesc &desc, int buffer) {
    const bool pointers = desc.encoding.kind == dnnl_csr && buffer == 2;
    const DataType type = pointers ? desc.encoding.pointer_type : desc.encoding.index_type;
    require(is_integer(type), "the ", pointers ? "pointers" : "indices", " have type ", type,
            "; expected an integer type");
    return plain_desc(std::array{pointers ? checked_sum(desc.dims[0], 1) : desc.encoding.count}, type);
}

const char *encoding_name(const MemoryDesc &desc) {
    return std::array{"dense", "CSR", "packed", "COO", "grouped"}[desc.encoding.kind];
}

} // namespace spinel
