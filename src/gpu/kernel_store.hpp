// Compiled kernels as bytes: in cache blobs, and in the cache on disk. docs/formats.md has the format.
#pragma once

#include <optional>
#include <string>

#include "core/util.hpp"

namespace spinel::gpu {

struct StoredKernel {
    std::string key; // the source, under a comment that names the compiler and the device
    Bytes binary;
};

Bytes to_blob(std::span<const StoredKernel *const> kernels);
// Throws if the blob is damaged.
std::vector<StoredKernel> from_blob(std::span<const uint8_t> blob);

// Neither fails: a damaged entry is as good as none, and so is a folder that cannot be written.
std::optional<StoredKernel> read_from_disk(const std::string &key);
void write_to_disk(const StoredKernel &kernel);

} // namespace spinel::gpu
