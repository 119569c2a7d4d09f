// A synchronous threadpool, of the kind that a framework lends to the library. Its threads never sleep.
#pragma once

#include <atomic>
#include <oneapi/dnnl/dnnl_threadpool_iface.hpp>
#include <thread>

namespace spinel::tool {

// It lasts as long as the process.
class Pool final : public dnnl::threadpool_interop::threadpool_iface {
public:
    explicit Pool(int threads) : threads_(threads) {
        for (int index = 1; index < threads; ++index)
            std::thread([this, index] {
                for (unsigned seen = 0;; ++seen) {
                    while (round_ == seen) std::this_thread::yield();
                    work(index), --busy_;
                }
            }).detach();
    }

    int get_num_threads() const override { return threads_; }
    bool get_in_parallel() const override { return inside; }
    uint64_t get_flags() const override { return 0; }
    void wait() override {}
    void parallel_for(int count, const std::function<void(int, int)> &body) override {
        body_ = &body, count_ = count, busy_ = threads_ - 1, ++round_;
        work(0);
        while (busy_ > 0) std::this_thread::yield();
    }

private:
    void work(int index) const {
        inside = true;
        for (; index < count_; index += threads_) (*body_)(index, count_);
        inside = false;
    }

    inline static thread_local bool inside = false;
    int threads_, count_ = 0;
    const std::function<void(int, int)> *body_ = nullptr;
    std::atomic<unsigned> round_ = 0;
    std::atomic<int> busy_ = 0;
};

} // namespace spinel::tool
