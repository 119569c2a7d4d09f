// The process-wide choice among OpenMP, oneTBB and no threads.
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "core/error.hpp"
#include "core/modules.hpp"
#include "core/settings.hpp"
#include "cpu/threads/tbb_adapter.hpp"
#include "cpu/threads/threads.hpp"

namespace spinel::cpu {
namespace {

// Counts the user's threads that call at once. It remembers a crowd for a while, because one caller that happens to
// be alone would start a team that then spins on the other callers' cores.
class Crowd {
public:
    int enter() {
        const int present = present_.fetch_add(1, relaxed) + 1;
        int peak = peak_.load(relaxed);
        if (present == 1 && peak == 1) return 1;
        const auto now = std::chrono::steady_clock::now();
        if (present >= peak || now > forget_at_.load(relaxed)) {
            forget_at_.store(now + std::chrono::milliseconds(500), relaxed);
            peak_.store(peak = present, relaxed);
        }
        return peak;
    }
    void leave() { present_.fetch_sub(1, relaxed); }
    int peak() const { return peak_.load(relaxed); }
    void disperse() { present_ = 0; }

private:
    static constexpr auto relaxed = std::memory_order_relaxed;
    std::atomic<int> present_ = 0, peak_ = 1;
    std::atomic<std::chrono::steady_clock::time_point> forget_at_{};
};
constinit Crowd crowd;

int openmp_width(int callers) {
    // A child of fork inherits OpenMP's record of its threads but not the threads, so release them beforehand.
    [[maybe_unused]] static const int registered =
        pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, [] { crowd.disperse(); });
    return std::max(1, omp_get_max_threads() / callers);
}

void openmp_spread(int width, FunctionRef<void(int)> worker) {
    // libgomp ends and restarts threads when a team's size changes, so the team may be wider than the work.
#pragma omp parallel firstprivate(width, worker) num_threads(openmp_width(crowd.peak()))
    for (int i = omp_get_thread_num(); i < width; i += omp_get_num_threads()) worker(i);
}

const TbbAdapter &tbb() {
    static const TbbAdapter &adapter = *static_cast<const TbbAdapter *>(open_module("spinel_tbb", "oneTBB"));
    return adapter;
}

std::atomic<spinel_threading_t> &choice() {
    static std::atomic chosen = [] {
        const std::string name = environment("SPINEL_THREADING");
        require(one_of(name, "", "omp", "seq", "tbb"), "SPINEL_THREADING is '", name, "'; expected omp, seq or tbb");
        return name == "tbb"   ? spinel_threading_tbb
               : name == "seq" ? spinel_threading_sequential
                               : spinel_threading_openmp;
    }();
    return chosen;
}

// Reads the choice only when there is work to share. A change between `enter` and `spread` is harmless.
struct Chosen final : Threads {
    int enter() const override {
        if (omp_in_parallel()) return 1; // such callers are OpenMP's own team, not a crowd to remember
        const spinel_threading_t chosen = choice();
        const int others = chosen == spinel_threading_tbb ? tbb().concurrency() : 1, callers = crowd.enter();
        return chosen == spinel_threading_openmp ? openmp_width(callers) : others;
    }
    void leave() const override {
        if (!omp_in_parallel()) crowd.leave();
    }
    void spread(int width, FunctionRef<void(int)> worker) const override {
        choice() == spinel_threading_tbb ? tbb().spread(width, worker) : openmp_spread(width, worker);
    }
};
constexpr Chosen chosen_threads;

} // namespace

void set_threading(spinel_threading_t threading) {
    require(one_of(threading, spinel_threading_openmp, spinel_threading_sequential, spinel_threading_tbb),
            "the threading ", int(threading), " is unknown");
    if (threading == spinel_threading_tbb) tbb();
    choice() = threading;
}

spinel_threading_t threading() { return choice(); }

constinit const Threads &default_threads = chosen_threads;

} // namespace spinel::cpu
