#include "core/desc_blob.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.hpp"

namespace spinel {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr char signature[8] = {'S', 'P', 'N', 'L', 'D', 'E', 'S', 'C'};
constexpr Dim current_version = 1;

struct Record {
    char signature[8];
    Dim version, rank, type, format, block_count, offset;
    dnnl_dims_t dims, padded_dims, strides, block_sizes, block_axes;
    uint64_t checksum;
};

template <class From, class To> void copy_arrays(const From &from, To &to) {
    std::copy_n(from.dims, from.rank, to.dims);
    std::copy_n(from.padded_dims, from.rank, to.padded_dims);
    std::copy_n(from.strides, from.rank, to.strides);
    std::copy_n(from.block_sizes, from.block_count, to.block_sizes);
    std::copy_n(from.block_axes, from.block_count, to.block_axes);
}

} // namespace

std::vector<uint8_t> to_blob(const MemoryDesc &desc) {
    Record record{
        {}, current_version, desc.rank, desc.type, desc.format, desc.block_count, desc.offset, {}, {}, {}, {}, {}, 0};
    std::ranges::copy(signature, record.signature);
    copy_arrays(desc, record);
    record.checksum = checksum_of(&record, offsetof(Record, checksum));
    const auto *bytes = reinterpret_cast<const uint8_t *>(&record);
    return {bytes, bytes + sizeof record};
}

// The API passes no length, so each field is read only once those before it have proved right.
MemoryDesc from_blob(const uint8_t *blob) {
    for (size_t i = 0; i < sizeof signature; ++i)
        require(blob[i] == uint8_t(signature[i]), "the blob is not a memory descriptor written by Spinel");
    Record record;
    std::memcpy(&record, blob, offsetof(Record, rank));
    require(record.version == current_version, "the blob has format version ", record.version,
            "; this release reads version ", current_version);
    std::memcpy(&record, blob, sizeof record);
    require(record.checksum == checksum_of(&record, offsetof(Record, checksum)),
            "the blob is damaged: its checksum does not match");
    const auto below = [](Dim value, Dim limit) { return value >= 0 && value < limit; };
    require(below(record.rank, max_rank + 1) && below(record.block_count, max_rank + 1)
                && below(record.type, type_count) && below(record.format, dnnl_format_kind_host_scalar + 1),
            "the blob is damaged: a field is out of range");
    if (record.rank == 0) return {};
    MemoryDesc desc{int(record.rank), DataType(record.type), dnnl_format_kind_t(record.format), int(record.block_count),
                    record.offset};
    copy_arrays(record, desc);
    validate(desc);
    return desc;
}

} // namespace spinel
