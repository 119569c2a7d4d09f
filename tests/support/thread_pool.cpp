#include "support/thread_pool.h"

namespace spinel::test {
namespace {

thread_local const ThreadPool *current_pool = nullptr;

} // namespace

ThreadPool::ThreadPool(int threads, bool asynchronous) : asynchronous_(asynchronous), workers_(threads) {
    for (std::thread &worker : workers_) worker = std::thread([this] { work(); });
}

ThreadPool::~ThreadPool() {
    wait();
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread &worker : workers_) worker.join();
}

bool ThreadPool::get_in_parallel() const { return current_pool == this; }

void ThreadPool::parallel_for(int n, const std::function<void(int, int)> &fn) {
    ++submissions_;
    if (get_in_parallel() || n <= 0) {
        for (int i = 0; i < n; ++i) fn(i, n);
        return;
    }
    {
        const std::lock_guard lock(mutex_);
        loops_.push_back({fn, n});
    }
    changed_.notify_all();
    if (!asynchronous_) wait();
}

void ThreadPool::wait() {
    if (get_in_parallel()) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return loops_.empty(); });
}

void ThreadPool::work() {
    current_pool = this;
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return stopping_ || (!loops_.empty() && loops_[0].started < loops_[0].size); });
        if (stopping_) return;
        Loop &loop = loops_[0];
        const int index = loop.started++;
        lock.unlock();
        loop.body(index, loop.size);
        lock.lock();
        if (++loop.finished < loop.size) continue;
        loops_.pop_front();
        changed_.notify_all();
    }
}

} // namespace spinel::test
