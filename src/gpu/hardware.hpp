// What the generator needs to know about a device.
#pragma once

#include <string>

#include "core/util.hpp"

namespace spinel::gpu {

enum class Dialect : uint8_t { cuda, hip, opencl };
enum class Output : uint8_t { binary, assembly }; // of a compiler
// The matrix instructions of NVIDIA, of AMD's CDNA 2 and 3, of its RDNA 3 and 4, and of Intel by sub-group size.
enum class Matrices : uint8_t { none, mma, mfma2, mfma3, wmma3, wmma4, dpas8, dpas16 };

struct Hardware {
    Dialect dialect;
    std::string architecture;
    int capability; // of an NVIDIA device, such as 90; else 0
    Dim multiprocessors;
    Dim shared_bytes; // the most that one block may have
    Dim most_threads = 1024;
    Dim lanes = 32; // the threads that can exchange registers
    Matrices matrices = Matrices::none;

    // The threads that share a matrix instruction.
    Dim matrix_lanes() const { return matrices == Matrices::dpas8 ? 8 : matrices == Matrices::dpas16 ? 16 : lanes; }
    bool has_mma() const { return matrices == Matrices::mma; }
    bool has_wgmma() const { return architecture == "sm_90a"; }
    // Whether a kernel may start while the one before it ends.
    bool overlaps_kernels() const { return dialect == Dialect::cuda && capability >= 90; }
    // The blocks that can write each other's shared memory.
    Dim largest_cluster() const { return overlaps_kernels() ? 8 : 1; }
    bool is_intel() const { return dialect == Dialect::opencl && !architecture.starts_with("opencl"); }
};

// A typical device of an architecture. docs/gemm.md lists the names.
Hardware named_hardware(const std::string &architecture);
// A real device that takes OpenCL C. Throws if its limits are too low for the kernels.
Hardware opencl_hardware(const std::string &architecture, Dim multiprocessors, Dim most_threads, Dim shared_bytes);
// For its compiler. `rounds` says whether the device can divide and take roots with correct rounding.
std::string opencl_options(const Hardware &hardware, bool rounds);
// The name of an Intel GPU, from the IP version that its driver reports.
std::string intel_architecture(uint32_t version);

} // namespace spinel::gpu
