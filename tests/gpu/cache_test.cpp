// Compiled kernels in memory, on disk and in cache blobs.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "gpu/support.h"

namespace spinel::test::api {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<uint8_t>;
using Floats = std::vector<float>;

/// Starts with an empty folder, and with no kernels kept in memory.
class GpuCache : public testing::Test {
protected:
    void SetUp() override {
        setenv("SPINEL_CACHE_DIR", folder.c_str(), 1), setenv("SPINEL_CACHE_MEGABYTES", "64", 1);
        dnnl::set_primitive_cache_capacity(0);
        const dnnl::eltwise_forward evicting(scaling(static_cast<float>(--unique_)));
        fs::remove_all(folder);
    }
    void TearDown() override {
        fs::remove_all(folder);
        setenv("SPINEL_CACHE_DIR", old_folder_.c_str(), 1), setenv("SPINEL_CACHE_MEGABYTES", old_limit_.c_str(), 1);
        dnnl::set_primitive_cache_capacity(old_capacity_);
    }

    std::vector<fs::path> entries() const {
        std::vector<fs::path> files;
        if (!fs::exists(folder)) return files;
        for (const fs::directory_entry &entry : fs::recursive_directory_iterator(folder))
            if (entry.is_regular_file()) files.push_back(entry.path());
        return files;
    }
    static Bytes read(const fs::path &path) {
        std::ifstream file(path, std::ios::binary);
        return {std::istreambuf_iterator<char>(file), {}};
    }
    static void write(const fs::path &path, const Bytes &bytes) {
        std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char *>(bytes.data()), std::ssize(bytes));
    }
    static void expect_right() { EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(5))), (Floats{5, 10, 15, 20})); }

    const fs::path folder = fs::temp_directory_path() / ("spinel cache " + std::to_string(getpid()));

private:
    static inline int unique_ = -1;
    std::string old_folder_ = setting("SPINEL_CACHE_DIR", ""), old_limit_ = setting("SPINEL_CACHE_MEGABYTES", "");
    int old_capacity_ = dnnl::get_primitive_cache_capacity();
};

TEST_F(GpuCache, MemoryComesBeforeTheDisk) {
    dnnl::set_primitive_cache_capacity(4);
    expect_right();
    EXPECT_EQ(entries().size(), 1U);
    fs::remove_all(folder);
    expect_right();
    EXPECT_TRUE(entries().empty());
}

TEST_F(GpuCache, MemoryIsBoundedInBytes) {
    dnnl::set_primitive_cache_capacity(4), setenv("SPINEL_MEMORY_CACHE_MEGABYTES", "0", 1);
    expect_right();
    fs::remove_all(folder);
    expect_right();
    EXPECT_EQ(entries().size(), 1U);
    unsetenv("SPINEL_MEMORY_CACHE_MEGABYTES");
}

TEST_F(GpuCache, AnEntryIsReusedUntilItIsDamaged) {
    expect_right();
    ASSERT_EQ(entries().size(), 1U);
    const fs::path entry = entries()[0], link = folder / "link";
    const Bytes whole = read(entry);
    fs::create_hard_link(entry, link);
    expect_right();
    EXPECT_TRUE(fs::equivalent(entry, link));

    Bytes flipped = whole;
    flipped[whole.size() - 100] ^= 1;
    for (const Bytes &damaged : {flipped, Bytes(whole.begin(), whole.end() - 9), Bytes()}) {
        write(entry, damaged);
        expect_right();
        EXPECT_EQ(read(entry).size(), whole.size());
        EXPECT_NE(read(entry), damaged);
    }
}

TEST_F(GpuCache, TheOldestEntriesMakeRoom) {
    expect_right();
    const fs::path entry = entries().at(0), old = entry.parent_path() / "1.kernel",
                   recent = entry.parent_path() / "2.kernel", foreign = entry.parent_path() / "notes.txt";
    for (const fs::path &path : {old, recent, foreign}) write(path, Bytes(3 << 20)); // a folder may hold 4 MiB
    fs::last_write_time(old, fs::last_write_time(recent) - std::chrono::hours(1));
    fs::remove(entry);
    expect_right();
    EXPECT_FALSE(fs::exists(old));
    EXPECT_TRUE(fs::exists(entry) && fs::exists(recent) && fs::exists(foreign));
}

TEST_F(GpuCache, WorksWithoutAFolder) {
    setenv("SPINEL_CACHE_MEGABYTES", "0", 1);
    expect_right();
    EXPECT_FALSE(fs::exists(folder));
    setenv("SPINEL_CACHE_MEGABYTES", "64", 1);
    write(folder, {});
    expect_right();
}

TEST_F(GpuCache, ABlobSparesTheCompiler) {
    const Bytes blob = dnnl::eltwise_forward(scaling(5)).get_cache_blob();
    EXPECT_EQ(scaling(5).get_cache_blob_id(), scaling(5).get_cache_blob_id());
    EXPECT_NE(scaling(5).get_cache_blob_id(), scaling(6).get_cache_blob_id());
    fs::remove_all(folder);
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(5), blob)), (Floats{5, 10, 15, 20}));
    EXPECT_TRUE(entries().empty());
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(6), blob)),
              (Floats{6, 12, 18, 24})); // another primitive's is not used
}

TEST_F(GpuCache, ABlobOfVersion1Opens) {
    const std::string_view stored(
        "SPNLKERN\1\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0old\2\0\0\0\0\0\0\0\xca\xfe"
        "\xf6\x3b\x97\x3f\x0d\xc4\xf2\xce",
        53);
    EXPECT_EQ(applied(dnnl::eltwise_forward(scaling(5), Bytes(stored.begin(), stored.end()))), (Floats{5, 10, 15, 20}));
}

TEST_F(GpuCache, ADamagedBlobIsRefused) {
    const Bytes blob = dnnl::eltwise_forward(scaling(5)).get_cache_blob();
    const auto changed = [&](size_t byte) {
        Bytes copy = blob;
        copy[byte] ^= 2;
        return dnnl::eltwise_forward(scaling(5), copy);
    };
    EXPECT_INVALID("signature", changed(0));
    EXPECT_INVALID("format version 3", changed(8));
    EXPECT_INVALID("cut short", changed(31));
    EXPECT_INVALID("checksum", changed(blob.size() - 100));
    EXPECT_INVALID("cut short", dnnl::eltwise_forward(scaling(5), Bytes(blob.begin(), blob.end() - 1)));
}

} // namespace
} // namespace spinel::test::api
