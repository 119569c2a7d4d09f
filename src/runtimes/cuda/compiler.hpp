// NVRTC, which needs neither a driver nor a device.
#pragma once

#include <string>

#include "core/util.hpp"

namespace spinel::cuda {

enum class Output : uint8_t { cubin, ptx };

std::string compiler_version();
Bytes compile(const std::string &source, const std::string &architecture, Output output);

} // namespace spinel::cuda
