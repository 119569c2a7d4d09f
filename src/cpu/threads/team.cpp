#include <algorithm>
#include <atomic>
#include <exception>

#include "cpu/threads/threads.hpp"

namespace spinel::cpu {

void Team::share(Dim tasks, FunctionRef<void(Dim)> body) const {
    struct alignas(64) Stretch {
        Dim next, end;
    };
    const int width = int(std::min<Dim>(size_, tasks));
    SmallArray<Stretch> storage(width);
    Stretch *stretches = storage.data();
    for (int i = 0; tasks > width && i < width; ++i) {
        const Range own = Range{0, tasks}.share(i, width);
        stretches[i] = {own.begin, own.end};
    }
    std::atomic_flag failed;
    std::exception_ptr failure;
    threads_->spread(width, [=, &failed, &failure](int worker) {
        try {
            if (tasks == width) return body(worker);
            for (int i = 0; i < width; ++i) {
                Stretch &stretch = stretches[(worker + i) % width];
                const std::atomic_ref next(stretch.next);
                for (Dim task = 0; next.load(std::memory_order_relaxed) < stretch.end
                                   && (task = next.fetch_add(1, std::memory_order_relaxed)) < stretch.end;)
                    body(task);
            }
        } catch (...) {
            if (!failed.test_and_set()) failure = std::current_exception();
        }
    });
    if (failure) std::rethrow_exception(failure);
}

} // namespace spinel::cpu
