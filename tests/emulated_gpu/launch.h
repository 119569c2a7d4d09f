// What the parts of the emulated driver ask of its machine.
#pragma once

#include "machine.h"

namespace emulated {

struct Function {
    void (*entry)(void **parameters);
    unsigned threads, cluster;
};
void launch(const Function &function, unsigned blocks, unsigned shared_bytes, void **parameters);

/// Null where the device is full.
void *allocate(unsigned long bytes);
bool release(void *address);
/// Counts `bytes` as having arrived at a barrier of block `rank`.
void complete_bytes(long barrier, int rank, int bytes);
[[noreturn]] void fault(const char *message);

} // namespace emulated
