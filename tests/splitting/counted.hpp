// What the CPU engine's plans ask of each thread. The main kernels only count, and the tasks run one after another.
#pragma once

#include <cstddef>

namespace test {

// Summed over the steps of a plan, each of which ends when its last thread does.
struct Burden {
    double cycles = 0; // estimated from the kernels' sizes
    double bytes = 0;  // of the tensors, in whole cache lines, that the busiest thread touches
};

// Tensors must come from here to count. They last until `free_tensors`.
void *allocate_tensor(size_t bytes);
void free_tensors();

// Since the last call.
Burden take_burden();

} // namespace test
