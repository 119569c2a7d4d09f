// A thread pool such as a framework would lend to the library.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "oneapi/dnnl/dnnl_threadpool_iface.hpp"

namespace spinel::test {

/// Runs its parallel_for() calls one after another, in the order of submission. An asynchronous pool returns from
/// them at once. A call from one of its own workers runs on that worker.
class ThreadPool final : public dnnl::threadpool_interop::threadpool_iface {
public:
    ThreadPool(int threads, bool asynchronous);
    ~ThreadPool() override;

    int get_num_threads() const override { return static_cast<int>(workers_.size()); }
    bool get_in_parallel() const override;
    uint64_t get_flags() const override { return asynchronous_ ? ASYNCHRONOUS : 0; }
    void parallel_for(int n, const std::function<void(int, int)> &fn) override;
    void wait() override;

    int submissions() const { return submissions_; }

private:
    struct Loop {
        std::function<void(int, int)> body;
        int size, started = 0, finished = 0;
    };
    void work();

    bool asynchronous_, stopping_ = false;
    std::atomic<int> submissions_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Loop> loops_;
    std::vector<std::thread> workers_;
};

} // namespace spinel::test
