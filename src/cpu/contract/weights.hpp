// The layout that weights of format `any` get.
#pragma once

#include "core/engine.hpp"

namespace spinel::cpu {

// The kernels' panels of words, so that products read the weights in place.
MemoryDesc arrange_in_panels(const MemoryDesc &weights, const WeightsUse &use);

} // namespace spinel::cpu
