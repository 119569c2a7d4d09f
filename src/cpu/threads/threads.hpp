// One parallel loop over whichever threads the user chose.
#pragma once

#include <spinel/threading.h>

#include <oneapi/dnnl/dnnl_threadpool_iface.hpp>

#include "core/util.hpp"

namespace spinel::cpu {

using Pool = dnnl::threadpool_interop::threadpool_iface;

// Throws if the choice is unknown or cannot be loaded.
void set_threading(spinel_threading_t threading);
spinel_threading_t threading();

// A source of threads.
class Threads {
public:
    // How many threads the caller may use until it leaves.
    virtual int enter() const = 0;
    virtual void leave() const {}
    // Calls `worker` with each of 0 to width - 1 and waits. The calls need not overlap, and must not throw.
    virtual void spread(int width, FunctionRef<void(int)> worker) const = 0;

protected:
    ~Threads() = default;
};

// Those that set_threading chose.
extern const Threads &default_threads;

// How many of them the caller would get now.
inline int thread_count() {
    const int count = default_threads.enter();
    return default_threads.leave(), count;
}

// The threads that share one piece of work.
class Team {
public:
    // `nanoseconds` estimates the time on one thread. Short work stays on the caller's.
    Team(const Threads &threads, double nanoseconds) {
        if (nanoseconds < 2 * least_share) return;
        const int available = threads.enter();
        threads_ = &threads;
        size_ = nanoseconds < available * least_share ? int(nanoseconds / least_share) : available;
    }
    Team(const Team &) = delete;
    ~Team() {
        if (threads_) threads_->leave();
    }

    int size() const { return size_; }

    // Each thread starts on its own stretch of the tasks, the same on every call, and then helps the others.
    template <class Body> void for_each(Dim tasks, const Body &body) const {
        if (size_ > 1 && tasks > 1) return share(tasks, body);
        for (Dim task = 0; task < tasks; ++task) body(task);
    }

    // The nanoseconds of work that repay waking a thread.
    static constexpr double least_share = 1300;

private:
    void share(Dim tasks, FunctionRef<void(Dim)> body) const;

    const Threads *threads_ = nullptr;
    int size_ = 1;
};

} // namespace spinel::cpu
