// Intel's offline compiler, ocloc, which needs no device.
#pragma once

#include "gpu/hardware.hpp"

namespace spinel::intel {

// A binary is native to the architecture, and assembly is its disassembly.
Bytes compile(const std::string &source, const gpu::Hardware &hardware, gpu::Output output);
Bytes to_spirv(const std::string &source, const std::string &options);

} // namespace spinel::intel
