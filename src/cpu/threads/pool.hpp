// Running on a threadpool of the user's.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

#include "cpu/threads/threads.hpp"

namespace spinel::cpu {

inline bool is_asynchronous(const Pool *pool) { return pool && pool->get_flags() & Pool::ASYNCHRONOUS; }

// The threads of any pool, for a caller that waits. A null pool has only the caller's thread.
class PoolThreads final : public Threads {
public:
    explicit PoolThreads(Pool *pool) : pool_(pool) {}
    int enter() const override;
    void spread(int width, FunctionRef<void(int)> worker) const override;

private:
    Pool *pool_;
};

// Runs jobs in order on an asynchronous pool, whatever order the pool takes its tasks in. The first thread to arrive
// leads the oldest job, and the others help with its loops. Nobody waits for a thread that has not arrived.
class JobQueue : public std::enable_shared_from_this<JobQueue> {
public:
    using Job = std::function<void(const Threads &)>;

    explicit JobQueue(Pool &pool) : pool_(pool) {}
    // Returns the number of jobs so far.
    Dim submit(Job job, bool alone);
    // Works until `count` jobs have finished.
    void serve(Dim count, int width = 1);
    // Throws the first failure since the last wait.
    void wait();

private:
    class Helpers;
    struct Loop {
        FunctionRef<void(int)> worker;
        int width, claimed = 0, finished = 0;
    };
    using Lock = std::unique_lock<std::mutex>;

    void lead(Lock &lock, int width);
    bool help(Lock &lock);

    Pool &pool_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> waiting_;
    Dim submitted_ = 0, finished_ = 0;
    bool led_ = false;
    Loop *loop_ = nullptr;
    std::exception_ptr failure_;
};

} // namespace spinel::cpu
