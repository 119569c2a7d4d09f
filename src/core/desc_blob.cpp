#include "core/desc_blob.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/encodings.hpp"
#include "core/error.hpp"

namespace spinel {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr char signature[8] = {'S', 'P', 'N', 'L', 'D', 'E', 'S', 'C'};

struct Record {
    char signature[8];
    Dim version, rank, type, format, block_count, offset;
    dnnl_dims_t dims, padded_dims, strides, block_sizes, block_axes;
    Dim encoding, count, index_type, pointer_type, axis; // from version 2 on
};

// Before the checksum.
constexpr size_t size_of(Dim version) { return version == 1 ? offsetof(Record, encoding) : sizeof(Record); }

template <class From, class To> void copy_arrays(const From &from, To &to) {
    std::copy_n(from.dims, from.rank, to.dims);
    std::copy_n(from.padded_dims, from.rank, to.padded_dims);
    std::copy_n(from.strides, from.rank, to.strides);
    std::copy_n(from.block_sizes, from.block_count, to.block_sizes);
    std::copy_n(from.block_axes, from.block_count, to.block_axes);
}

} // namespace

std::vector<uint8_t> to_blob(const MemoryDesc &desc) {
    const auto &[kind, count, index_type, pointer_type, axis] = desc.encoding;
    Record record{{},          desc.encoding ? 2 : 1,
                  desc.rank,   desc.type,
                  desc.format, desc.block_count,
                  desc.offset, {},
                  {},          {},
                  {},          {},
                  kind,        count,
                  index_type,  pointer_type,
                  axis};
    std::ranges::copy(signature, record.signature);
    copy_arrays(desc, record);
    const size_t size = size_of(record.version);
    const uint64_t checksum = checksum_of(&record, size);
    Bytes bytes(size + sizeof checksum);
    std::memcpy(bytes.data(), &record, size), std::memcpy(bytes.data() + size, &checksum, sizeof checksum);
    return bytes;
}

// The API passes no length, so each field is read only once those before it have proved right.
MemoryDesc from_blob(const uint8_t *blob) {
    for (size_t i = 0; i < sizeof signature; ++i)
        require(blob[i] == uint8_t(signature[i]), "the blob is not a memory descriptor written by Spinel");
    Record record{};
    std::memcpy(&record, blob, offsetof(Record, rank));
    require(one_of(record.version, 1, 2), "the blob has format version ", record.version,
            "; this release reads versions 1 and 2");
    const size_t size = size_of(record.version);
    uint64_t checksum = 0;
    std::memcpy(&record, blob, size), std::memcpy(&checksum, blob + size, sizeof checksum);
    require(checksum == checksum_of(&record, size), "the blob is damaged: its checksum does not match");
    const auto below = [](Dim value, Dim limit) { return value >= 0 && value < limit; };
    require(below(record.rank, max_rank + 1) && below(record.block_count, max_rank + 1)
                && below(record.type, type_count) && below(record.format, dnnl_format_kind_host_scalar + 1)
                && below(record.encoding, dnnl_grouped + 1) && below(record.index_type, type_count)
                && below(record.pointer_type, type_count) && below(record.axis, max_rank),
            "the blob is damaged: a field is out of range");
    if (record.rank == 0) return {};
    MemoryDesc desc{int(record.rank), DataType(record.type), dnnl_format_kind_t(record.format), int(record.block_count),
                    record.offset};
    copy_arrays(record, desc);
    if (record.encoding) {
        desc.encoding = {dnnl_sparse_encoding_t(record.encoding), record.count, DataType(record.index_type),
                         DataType(record.pointer_type), int(record.axis)};
        const MemoryDesc fresh = encoded_desc(shape_of(desc), desc.type, desc.encoding);
        if (record.encoding != dnnl_packed) return fresh;
    }
    validate(desc);
    return desc;
}

} // namespace spinel
