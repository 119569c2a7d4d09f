// NVRTC. Its binaries are cubins, and its assembly is PTX.
#pragma once

#include "gpu/hardware.hpp"

namespace spinel::cuda {

std::string compiler_version();
Bytes compile(const std::string &source, const std::string &architecture, gpu::Output output);

} // namespace spinel::cuda
