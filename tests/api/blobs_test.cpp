// Memory descriptor blobs, as docs/formats.md defines them.
#include <cstring>

#include "api/common.h"

namespace spinel::test::api {
namespace {

using Blob = std::vector<uint8_t>;

/// Users keep blobs like this one, so it must always load.
constexpr std::string_view version_1_hex =
    "53504e4c44455343"
    "01000000000000000400000000000000030000000000000002000000000000000100000000000000e001000000000000"
    "02000000000000000c000000000000000300000000000000050000000000000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "020000000000000010000000000000000300000000000000050000000000000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "680100000000000078000000000000002800000000000000080000000000000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "080000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "ede758d0ada923a5";

Blob version_1_blob() {
    Blob blob;
    for (size_t at = 0; at < version_1_hex.size(); at += 2)
        blob.push_back(std::stoi(std::string(version_1_hex.substr(at, 2)), nullptr, 16));
    return blob;
}

/// The stored blob with one field changed, and a checksum that matches again.
Blob with_field(size_t position, int64_t value) {
    Blob blob = version_1_blob();
    std::memcpy(&blob[position], &value, 8);
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t at = 0; at < 536; ++at) hash = (hash ^ blob[at]) * 0x100000001b3;
    std::memcpy(&blob[536], &hash, 8);
    return blob;
}

TEST(Blobs, Version1IsReadAndWritten) {
    const Desc desc = Desc({4, 20, 3, 5}, f32, Tag::aBcd8b).submemory_desc({2, 12, 3, 5}, {1, 8, 0, 0});
    EXPECT_EQ(Desc(version_1_blob()), desc);
    EXPECT_EQ(desc.get_blob(), version_1_blob());
}

TEST(Blobs, EveryKindOfDescriptorSurvives) {
    for (const Desc &desc :
         {Desc(), Desc::host_scalar(s32), Desc({2, 3}, u8, Tag::any), Desc({0, 3}, f16, Tag::ba),
          Desc({runtime, 3}, f32, Tag::ba), Desc({2, 3}, f32, Dims{runtime, 1}), Desc({2, 3}, f32, Dims{0, 2}),
          Desc({16, 6}, s4, Tag::Ab4a).submemory_desc({3, 2}, {4, 1})})
        EXPECT_EQ(Desc(desc.get_blob()), desc);
}

TEST(Blobs, DamageToAnyByteIsNoticed) {
    const Blob intact = version_1_blob();
    for (size_t at = 0; at < intact.size(); ++at) {
        Blob blob = intact;
        blob[at] ^= 1 << at % 8;
        EXPECT_INVALID(at < 8 ? "not a memory descriptor" : at < 16 ? "version" : "checksum", Desc(blob)) << at;
    }
}

TEST(Blobs, ForeignBytesAreReadNoFurtherThanNeeded) {
    EXPECT_INVALID("not a memory descriptor", Desc(Blob{4}));
    EXPECT_INVALID("format version 3", Desc(Blob{'S', 'P', 'N', 'L', 'D', 'E', 'S', 'C', 3, 0, 0, 0, 0, 0, 0, 0}));
}

TEST(Blobs, FieldsAreCheckedToo) {
    EXPECT_INVALID("out of range", Desc(with_field(16, 13)));
    EXPECT_INVALID("out of range", Desc(with_field(24, 1LL << 32 | 3)));
    EXPECT_INVALID("format kind", Desc(with_field(32, dnnl_format_kind_sparse)));
    EXPECT_INVALID("host scalar", Desc(with_field(32, dnnl_format_kind_host_scalar)));
    EXPECT_INVALID("out of range", Desc(with_field(40, -1)));
    EXPECT_INVALID("negative", Desc(with_field(48, -1)));
    EXPECT_INVALID("overflows", Desc(with_field(48, INT64_MAX)));
    EXPECT_INVALID("padded_dims[0]", Desc(with_field(56, 3)));
    EXPECT_INVALID("overlap", Desc(with_field(248, 130)));
    EXPECT_INVALID("block 0", Desc(with_field(344, 0)));
    EXPECT_INVALID("block 0", Desc(with_field(440, 4)));
}

TEST(Blobs, AShortBufferIsRefused) {
    Blob buffer(543);
    size_t size = buffer.size();
    EXPECT_INVALID("expected at least 544", dnnl_memory_desc_get_blob(buffer.data(), &size, Desc().get()));
}

} // namespace
} // namespace spinel::test::api
