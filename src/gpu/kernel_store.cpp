#include "gpu/kernel_store.hpp"

#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "core/verbose.hpp"

namespace spinel::gpu {
namespace {

void warn(const std::exception &error) {
    if (is_verbose(Verbose::warn, "primitive"))
        print_verbose(milliseconds_now(), [&] { return std::string("common,warn,kernel cache,") + error.what(); });
}

namespace fs = std::filesystem;

constexpr std::string_view signature = "SPNLKERN", extension = ".kernel";
constexpr uint64_t current_version = 1;
constexpr uint64_t shelves = 16; // folders, each trimmed by itself

uint64_t disk_limit() { return uint64_t(environment_number("SPINEL_CACHE_MEGABYTES", 256)) << 20; }

// Empty where there is no cache.
fs::path path_of(const std::string &key) {
    const uint64_t hash = checksum_of(key.data(), key.size());
    for (const auto &[variable, rest] :
         {std::pair{"SPINEL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "spinel"}, {"HOME", ".cache/spinel"}})
        if (const char *folder = secure_getenv(variable); folder && *folder && disk_limit())
            return fs::path(folder) / rest / ("kernels-" + std::to_string(hash >> 60))
                   / (std::to_string(hash) += extension);
    return {};
}

// Removes the entries that were used longest ago. Other processes may be removing them too.
void trim(const fs::path &shelf) {
    std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
    for (const fs::directory_entry &entry : fs::directory_iterator(shelf)) {
        std::error_code gone;
        const uintmax_t size = entry.file_size(gone);
        if (!gone && entry.path().extension() == extension)
            entries.emplace_back(entry.last_write_time(gone), size, entry.path());
    }
    std::ranges::sort(entries, std::greater());
    for (uintmax_t total = 0; const auto &[time, size, path] : entries) {
        total += size;
        if (total > disk_limit() / shelves) fs::remove(path);
    }
}

} // namespace

Bytes to_blob(std::span<const StoredKernel *const> kernels) {
    Bytes blob;
    const auto put_number = [&](uint64_t number) {
        std::ranges::copy(std::bit_cast<std::array<uint8_t, 8>>(number), std::back_inserter(blob));
    };
    const auto put = [&](const auto &bytes) {
        put_number(bytes.size()), blob.insert(blob.end(), bytes.begin(), bytes.end());
    };
    std::ranges::copy(signature, std::back_inserter(blob));
    put_number(current_version), put_number(kernels.size());
    for (const StoredKernel *kernel : kernels) put(kernel->key), put(kernel->binary);
    put_number(checksum_of(blob.data(), blob.size()));
    return blob;
}

std::vector<StoredKernel> from_blob(std::span<const uint8_t> blob) {
    std::span rest = blob;
    const auto take = [&](uint64_t size) {
        require(size <= rest.size(), "the cache blob is cut short or damaged");
        return std::exchange(rest, rest.subspan(size)).first(size);
    };
    const auto take_number = [&] {
        uint64_t number = 0;
        std::memcpy(&number, take(sizeof number).data(), sizeof number);
        return number;
    };
    require(std::ranges::equal(take(signature.size()), signature),
            "the cache blob was not written by Spinel: its signature is wrong");
    const uint64_t version = take_number();
    require(version == current_version, "the cache blob has format version ", version, "; this release reads version ",
            current_version);
    std::vector<StoredKernel> kernels;
    for (uint64_t count = take_number(); count > 0; --count) {
        const auto key = take(take_number()), binary = take(take_number());
        kernels.push_back({{key.begin(), key.end()}, {binary.begin(), binary.end()}});
    }
    const uint64_t checksum = checksum_of(blob.data(), blob.size() - rest.size());
    require(take_number() == checksum, "the cache blob is damaged: its checksum is wrong");
    return kernels;
}

std::optional<StoredKernel> read_from_disk(const std::string &key) try {
    const fs::path path = path_of(key);
    std::ifstream file(path, std::ios::binary);
    if (!file) return {};
    std::vector<StoredKernel> kernels = from_blob(Bytes(std::istreambuf_iterator<char>(file), {}));
    if (kernels.size() != 1 || kernels[0].key != key) return {};
    std::error_code read_only;
    fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
    return std::move(kernels[0]);
} catch (const std::runtime_error &error) {
    warn(error);
    return {};
}

// The entry appears whole or not at all. A file that a dying process leaves behind is trimmed like an entry.
void write_to_disk(const StoredKernel &kernel) try {
    const fs::path path = path_of(kernel.key), shelf = path.parent_path();
    if (path.empty()) return;
    if (fs::create_directories(shelf)) fs::permissions(shelf, fs::perms::owner_all);
    const fs::path unfinished = fs::path(path).replace_extension(std::to_string(std::random_device()()) += extension);
    const Bytes blob = to_blob(std::array{&kernel});
    std::ofstream file(unfinished, std::ios::binary);
    file.write(reinterpret_cast<const char *>(blob.data()), std::ssize(blob)), file.close();
    file ? fs::rename(unfinished, path) : void(fs::remove(unfinished));
    trim(shelf);
} catch (const std::runtime_error &error) {
    warn(error);
}

} // namespace spinel::gpu
