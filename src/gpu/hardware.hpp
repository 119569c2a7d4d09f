// What the generator needs to know about a device.
#pragma once

#include <string>

#include "core/util.hpp"

namespace spinel::gpu {

enum class Dialect : uint8_t { cuda, hip, opencl };

struct Hardware {
    Dialect dialect;
    std::string architecture; // as its compiler names it
    int capability;           // of an NVIDIA device, such as 90; else 0
    Dim multiprocessors;
    Dim shared_bytes; // the most that one block may have

    Dim most_threads() const { return dialect == Dialect::opencl ? 256 : 1024; }
    // The threads that can exchange registers.
    Dim lanes() const { return dialect == Dialect::opencl ? 1 : 32; }
    // The blocks that can write each other's shared memory.
    Dim largest_cluster() const { return capability >= 90 ? 8 : 1; }
    bool has_mma() const { return capability >= 80; }
    bool has_wgmma() const { return architecture == "sm_90a"; }
    // Whether a kernel may start while the one before it ends.
    bool overlaps_kernels() const { return capability >= 90; }
};

// A typical device of an architecture: sm_NN, sm_90a, gfxNNN or opencl.
Hardware named_hardware(const std::string &architecture);

} // namespace spinel::gpu
