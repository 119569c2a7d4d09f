// What libspinel_tbb.so exports as `spinel_tbb`. Only that module links oneTBB.
#pragma once

#include "core/util.hpp"

namespace spinel::cpu {

struct TbbAdapter {
    int (*concurrency)();
    void (*spread)(int width, FunctionRef<void(int)> worker);
};

} // namespace spinel::cpu
