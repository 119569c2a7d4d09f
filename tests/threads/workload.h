// Work that is large enough to be shared among threads, and the settings that choose them.
#pragma once

#include <omp.h>

#include "matmul/run.h"
#include "reorder/run.h"
#include "spinel/threading.h"

namespace spinel::test {

inline MatmulProblem threaded_matmul(Random &random) {
    const ShapeClass shape_class = random.pick(threaded_shape_classes);
    if (random.chance(0.3)) return random_full_matmul(random, shape_class);
    return random_common_matmul(random, shape_class, random_family(random));
}

/// A matmul and a reorder.
inline testing::AssertionResult workload_passes(Random random,
                                                const dnnl::stream &stream = dnnl::stream(test_engine())) {
    const testing::AssertionResult result = MatmulRun(threaded_matmul(random), random).passes(stream);
    return result ? ReorderRun(random_reorder(random, Type::f32, Type::bf16, 100000), random).passes(stream) : result;
}

/// Chooses the threading and OpenMP's number of threads until the end of its scope.
class ScopedThreading {
public:
    explicit ScopedThreading(spinel_threading_t threading, int threads = 3) {
        spinel_set_threading(threading);
        omp_set_num_threads(threads);
    }
    ScopedThreading(const ScopedThreading &) = delete;
    ScopedThreading &operator=(const ScopedThreading &) = delete;
    ~ScopedThreading() {
        spinel_set_threading(threading_);
        omp_set_num_threads(threads_);
    }

private:
    spinel_threading_t threading_ = spinel_get_threading();
    int threads_ = omp_get_max_threads();
};

} // namespace spinel::test
