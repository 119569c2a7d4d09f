// Memory descriptors.

#include <algorithm>

#include "api/arguments.hpp"
#include "core/desc_blob.hpp"
#include "core/desc_views.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

Shape shape(int ndims, const Dim *dims) {
    require(ndims >= 0 && ndims <= max_rank, "ndims is ", ndims, "; expected 0 to ", max_rank);
    return {ndims ? not_null(dims, "dims") : nullptr, size_t(ndims)};
}

// The API has each row of 4-bit elements start on a byte.
MemoryDesc in_whole_bytes(const MemoryDesc &desc) {
    if (bits_of(desc.type) != 4 || is_empty(desc) || has_runtime_values(desc)) return desc;
    for (int axis = 0; axis < desc.rank; ++axis)
        require(desc.padded_dims[axis] == 1 || desc.strides[axis] == 1 || desc.strides[axis] % 2 == 0, "strides[", axis,
                "] is ", desc.strides[axis], "; expected 1 or an even number for the type ", desc.type);
    return desc;
}

void query(const MemoryDesc &desc, int what, void *result) {
    const dnnl_format_kind_t format = desc.encoding ? dnnl_format_kind_sparse : desc.format;
    const auto encoding = [&] {
        require(bool(desc.encoding), "query ", what, " needs a sparse descriptor");
        return desc.encoding;
    };
    const auto blocked = [&] {
        require(format == dnnl_blocked, "the descriptor's format kind is ", dnnl_fmt_kind2str(format),
                "; only a blocked one has strides and blocks");
        return &desc;
    };
    not_null(result, "result");
    switch (what) {
    case dnnl_query_ndims_s32: return answer(result, desc.rank);
    case dnnl_query_dims: return answer(result, &desc.dims);
    case dnnl_query_data_type: return answer(result, desc.type);
    case dnnl_query_submemory_offset_s64: return answer(result, desc.offset);
    case dnnl_query_padded_dims: return answer(result, &desc.padded_dims);
    case dnnl_query_padded_offsets: return answer(result, &absent_desc.dims); // always zeros
    case dnnl_query_format_kind: return answer(result, format);
    case dnnl_query_num_handles_s32: return answer(result, buffer_count(desc));
    case dnnl_query_sparse_encoding: return answer(result, encoding().kind);
    case dnnl_query_nnz_s64: return answer(result, is_grouped(desc) ? volume(shape_of(desc)) : encoding().count);
    case dnnl_query_strides: return answer(result, &blocked()->strides);
    case dnnl_query_inner_nblks_s32: return answer(result, blocked()->block_count);
    case dnnl_query_inner_blks: return answer(result, &blocked()->block_sizes);
    case dnnl_query_inner_idxs: return answer(result, &blocked()->block_axes);
    default: fail(dnnl_unimplemented, "query ", what, " does not apply to a memory descriptor");
    }
}

void create_encoded(dnnl_memory_desc_t *md, int ndims, const Dim *dims, const DataType &type,
                    const Encoding &encoding) {
    hand_over(md, "md",
              ndims ? in_whole_bytes(encoded_desc(shape(ndims, dims), known_type(type, "data_type"), encoding))
                    : absent_desc);
}

} // namespace

size_t dnnl_data_type_size(dnnl_data_type_t data_type) {
    const int bits = describe_type(raw(data_type)).bits;
    return bits ? ceil_div(bits, 8) : SIZE_MAX;
}

dnnl_status_t dnnl_memory_desc_create_with_tag(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                               dnnl_data_type_t data_type, dnnl_format_tag_t tag) {
    return guard(__func__, [&] {
        if (ndims == 0 || raw(tag) == dnnl_format_tag_undef) return hand_over(md, "md", absent_desc);
        const auto known_tag = enumerator(tag, "the format tag", dnnl_format_tag_t(dnnl_format_tag_last - 1));
        hand_over(md, "md",
                  in_whole_bytes(tagged_desc(shape(ndims, dims), known_type(data_type, "data_type"), known_tag)));
    });
}

// oneDNN exports this for its own tools, with no header. It takes layouts that have no enumerator.
extern "C" DNNL_API dnnl_status_t dnnl_memory_desc_create_with_string_tag(dnnl_memory_desc_t *md, int ndims,
                                                                          const dnnl_dims_t dims,
                                                                          dnnl_data_type_t data_type, const char *tag) {
    return guard(__func__, [&] {
        hand_over(md, "md",
                  ndims ? in_whole_bytes(
                              named_desc(shape(ndims, dims), known_type(data_type, "data_type"), not_null(tag, "tag")))
                        : absent_desc);
    });
}

dnnl_status_t dnnl_memory_desc_create_with_strides(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                   dnnl_data_type_t data_type, const dnnl_dims_t strides) {
    return guard(__func__, [&] {
        if (ndims == 0) return hand_over(md, "md", absent_desc);
        hand_over(md, "md",
                  in_whole_bytes(strided_desc(shape(ndims, dims), known_type(data_type, "data_type"), strides)));
    });
}

dnnl_status_t dnnl_memory_desc_create_host_scalar(dnnl_memory_desc_t *md, dnnl_data_type_t data_type) {
    return guard(__func__, [&] { hand_over(md, "md", host_scalar_desc(known_type(data_type, "data_type"))); });
}

dnnl_status_t dnnl_memory_desc_create_with_csr_encoding(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                        dnnl_data_type_t data_type, dnnl_dim_t nnz,
                                                        dnnl_data_type_t indices_dt, dnnl_data_type_t pointers_dt) {
    return guard(__func__, [&] {
        create_encoded(md, ndims, dims, data_type,
                       {dnnl_csr, nnz, known_type(indices_dt, "indices_dt"), known_type(pointers_dt, "pointers_dt")});
    });
}

dnnl_status_t dnnl_memory_desc_create_with_coo_encoding(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                        dnnl_data_type_t data_type, dnnl_dim_t nnz,
                                                        dnnl_data_type_t indices_dt) {
    return guard(__func__, [&] {
        create_encoded(md, ndims, dims, data_type, {dnnl_coo, nnz, known_type(indices_dt, "indices_dt")});
    });
}

dnnl_status_t dnnl_memory_desc_create_with_packed_encoding(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                           dnnl_data_type_t data_type, dnnl_dim_t nnz) {
    return guard(__func__, [&] { create_encoded(md, ndims, dims, data_type, {dnnl_packed, nnz}); });
}

dnnl_status_t dnnl_memory_desc_create_with_grouped_encoding(dnnl_memory_desc_t *md, int ndims, const dnnl_dims_t dims,
                                                            dnnl_data_type_t data_type, int variable_dim_idx,
                                                            dnnl_dim_t group_count, dnnl_data_type_t offsets_dt) {
    return guard(__func__, [&] {
        create_encoded(md, ndims, dims, data_type,
                       {dnnl_grouped, group_count, known_type(offsets_dt, "offsets_dt"), {}, variable_dim_idx});
    });
}

dnnl_status_t dnnl_memory_desc_create_submemory(dnnl_memory_desc_t *md, const_dnnl_memory_desc_t parent,
                                                const dnnl_dims_t dims, const dnnl_dims_t offsets) {
    return guard(__func__, [&] {
        hand_over(md, "md", submemory(deref(parent, "parent"), not_null(dims, "dims"), not_null(offsets, "offsets")));
    });
}

dnnl_status_t dnnl_memory_desc_reshape(dnnl_memory_desc_t *md, const_dnnl_memory_desc_t original, int ndims,
                                       const dnnl_dims_t dims) {
    return guard(__func__, [&] { hand_over(md, "md", reshape(deref(original, "original"), shape(ndims, dims))); });
}

dnnl_status_t dnnl_memory_desc_permute_axes(dnnl_memory_desc_t *md, const_dnnl_memory_desc_t original,
                                            const int *permutation) {
    return guard(__func__, [&] {
        hand_over(md, "md", permute_axes(deref(original, "original"), not_null(permutation, "permutation")));
    });
}

dnnl_status_t dnnl_memory_desc_get_blob(uint8_t *blob, size_t *size, const_dnnl_memory_desc_t md) {
    return guard(__func__, [&] {
        const std::vector<uint8_t> bytes = to_blob(deref(md, "md"));
        not_null(size, "size");
        if (!blob) *size = bytes.size();
        require(*size >= bytes.size(), "size is ", *size, "; expected at least ", bytes.size());
        if (blob) std::ranges::copy(bytes, blob);
    });
}

dnnl_status_t dnnl_memory_desc_create_with_blob(dnnl_memory_desc_t *md, const uint8_t *blob) {
    return guard(__func__, [&] { hand_over(md, "md", from_blob(not_null(blob, "blob"))); });
}

dnnl_status_t dnnl_memory_desc_clone(dnnl_memory_desc_t *copy, const_dnnl_memory_desc_t md) {
    return guard(__func__, [&] { hand_over(copy, "copy", deref(md, "md")); });
}

dnnl_status_t dnnl_memory_desc_destroy(dnnl_memory_desc_t md) { return destroy(md); }

int dnnl_memory_desc_equal(const_dnnl_memory_desc_t a, const_dnnl_memory_desc_t b) {
    return a == b || (a && b && equivalent(*a, *b));
}

dnnl_status_t dnnl_memory_desc_query(const_dnnl_memory_desc_t md, dnnl_query_t what, void *result) {
    return guard(__func__, [&] { query(deref(md, "md"), raw(what), result); });
}

dnnl_status_t dnnl_memory_desc_query_v2(const_dnnl_memory_desc_t md, dnnl_query_t what, int index, void *result) {
    return guard(__func__, [&] {
        const MemoryDesc &desc = deref(md, "md");
        buffer_index(desc, std::max(index, 0)) && raw(what) == dnnl_query_data_type
            ? answer(result, index_desc(desc, index).type)
            : query(desc, raw(what), result);
    });
}

size_t dnnl_memory_desc_get_size(const_dnnl_memory_desc_t md) { return size_in_bytes(or_absent(md)); }

size_t dnnl_memory_desc_get_size_v2(const_dnnl_memory_desc_t md, int index) {
    if (!md || index < 0 || index >= buffer_count(*md)) return 0;
    return size_in_bytes(index ? index_desc(*md, index) : *md);
}
