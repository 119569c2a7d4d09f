#include "cpu/threads/tbb_adapter.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace {

int concurrency() { return tbb::this_task_arena::max_concurrency(); }

void spread(int width, spinel::FunctionRef<void(int)> worker) {
    tbb::parallel_for(0, width, worker, tbb::static_partitioner());
}

} // namespace

extern "C" [[gnu::visibility("default")]] const spinel::cpu::TbbAdapter spinel_tbb{concurrency, spread};
