// The devices that engines of the kind gpu stand for, which SPINEL_GPU_RUNTIME chooses.
#pragma once

#include <functional>

#include "core/engine.hpp"

namespace spinel {

struct GpuListing {
    std::vector<std::function<EnginePtr()>> engines;
    std::string obstacles; // each is a semicolon and a cause of there being none
};

const GpuListing &gpu_listing();

} // namespace spinel
