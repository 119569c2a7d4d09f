#include "cpu/threads/pool.hpp"

#include <algorithm>

namespace spinel::cpu {

int PoolThreads::enter() const {
    return pool_ && !pool_->get_in_parallel() ? std::max(1, pool_->get_num_threads()) : 1;
}

void PoolThreads::spread(int width, FunctionRef<void(int)> worker) const {
    pool_->parallel_for(width, [worker](int index, int) { worker(index); });
    if (is_asynchronous(pool_)) pool_->wait();
}

class JobQueue::Helpers final : public Threads {
public:
    Helpers(JobQueue &queue, int width) : queue_(queue), width_(width) {}
    int enter() const override { return width_; }
    void spread(int width, FunctionRef<void(int)> worker) const override {
        Loop loop{worker, width};
        Lock lock(queue_.mutex_);
        queue_.loop_ = &loop;
        queue_.changed_.notify_all();
        while (loop.finished < width)
            if (!queue_.help(lock)) queue_.changed_.wait(lock);
        queue_.loop_ = nullptr;
    }

private:
    JobQueue &queue_;
    int width_;
};

Dim JobQueue::submit(Job job, bool alone) {
    const int width = alone ? 1 : std::max(1, pool_.get_num_threads());
    Lock lock(mutex_);
    waiting_.push_back(std::move(job));
    const Dim count = ++submitted_;
    lock.unlock();
    pool_.parallel_for(width, [self = shared_from_this(), count, width](int, int) { self->serve(count, width); });
    return count;
}

void JobQueue::wait() {
    if (!pool_.get_in_parallel()) pool_.wait();
    Lock lock(mutex_);
    const Dim count = submitted_;
    lock.unlock();
    serve(count);
    lock.lock();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void JobQueue::serve(Dim count, int width) {
    Lock lock(mutex_);
    while (finished_ < count) {
        if (!led_)
            lead(lock, width);
        else if (!help(lock))
            changed_.wait(lock);
    }
}

void JobQueue::lead(Lock &lock, int width) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    led_ = true;
    lock.unlock();
    std::exception_ptr failure;
    try {
        job(Helpers(*this, width));
    } catch (...) {
        failure = std::current_exception();
    }
    job = nullptr;
    lock.lock();
    if (!failure_) failure_ = failure;
    led_ = false, ++finished_;
    changed_.notify_all();
}

bool JobQueue::help(Lock &lock) {
    Loop *loop = loop_;
    if (!loop || loop->claimed == loop->width) return false;
    const int index = loop->claimed++;
    lock.unlock();
    loop->worker(index);
    lock.lock();
    if (++loop->finished == loop->width) changed_.notify_all();
    return true;
}

} // namespace spinel::cpu
