// The devices that each kind of engine stands for, which SPINEL_CPU_RUNTIME and SPINEL_GPU_RUNTIME choose.
#pragma once

#include <functional>

#include "core/engine.hpp"

namespace spinel {

struct Listing {
    std::vector<std::function<EnginePtr()>> engines;
    std::string obstacles; // each is a semicolon and a cause of there being none
};

const Listing &listing_of(dnnl_engine_kind_t kind);

} // namespace spinel
