// hiprtc. Its binaries are code objects, and its assembly is their disassembly.
#pragma once

#include "gpu/hardware.hpp"

namespace spinel::hip {

std::string compiler_version();
Bytes compile(const std::string &source, const std::string &architecture, gpu::Output output);

} // namespace spinel::hip
