#include "cpu/engine.hpp"

#include <chrono>

#include "core/error.hpp"
#include "cpu/arena.hpp"
#include "cpu/contract/weights.hpp"
#include "cpu/isa.hpp"
#include "cpu/program.hpp"
#include "cpu/threads/pool.hpp"

namespace spinel::cpu {
namespace {

struct HostStorage final : Storage {
    explicit HostStorage(void *borrowed) : Storage(borrowed) {}
    explicit HostStorage(Buffer own) : Storage(own.get()), buffer(std::move(own)) {}
    Buffer buffer;
};

// A tensor without elements has no storage, but kernels may add offsets to its address.
void *address_of(const StoragePtr *storage) {
    alignas(64) static std::byte nothing;
    return storage ? handle_of(storage) : &nothing;
}

void await(std::span<const EventPtr> events) {
    for (const EventPtr &event : events)
        if (event) event->wait();
}

// Finishes each submission before it returns.
class HostStream : public Stream {
public:
    HostStream(EnginePtr engine, const Threads &threads) : Stream(std::move(engine)), threads_(threads) {}

    StoragePtr borrow(size_t bytes) override { return std::make_shared<HostStorage>(borrow_buffer(bytes)); }
    EventPtr submit(const Submission &submission) override {
        await(submission.dependencies);
        SmallArray<void *> buffers(submission.buffers.size());
        std::ranges::transform(submission.buffers, buffers.data(), address_of);
        static_cast<const HostProgram &>(*submission.program).run(buffers.data(), threads_);
        return nullptr;
    }
    void wait() override {}
    bool synchronous() const override { return true; }

private:
    const Threads &threads_;
};

struct JobEnd final : Event {
    explicit JobEnd(const std::shared_ptr<JobQueue> &queue) : queue(queue) {}
    bool failed() const override { return has_failed; }
    void wait() override {
        if (const auto alive = queue.lock()) alive->serve(count);
        if (has_failed) fail(dnnl_out_of_memory, "the work that this depends on has failed");
    }

    std::weak_ptr<JobQueue> queue; // its pool keeps it until its jobs have finished
    Dim count = 0;
    std::atomic<bool> has_failed = false;
};

class PoolStream final : public HostStream {
public:
    PoolStream(EnginePtr engine, Pool *pool)
        : HostStream(std::move(engine), threads_),
          pool(pool),
          threads_(pool),
          queue_(is_asynchronous(pool) ? std::make_shared<JobQueue>(*pool) : nullptr) {}

    EventPtr submit(const Submission &submission) override {
        if (!queue_) return HostStream::submit(submission);
        std::vector<StoragePtr> kept;
        std::vector<void *> buffers;
        for (const StoragePtr *storage : submission.buffers) {
            if (storage) kept.push_back(*storage);
            buffers.push_back(address_of(storage));
        }
        // Waking the pool's other threads takes longer than short work does.
        constexpr int least_shared = 100;
        const auto program = std::static_pointer_cast<const HostProgram>(submission.program);
        const auto end = std::make_shared<JobEnd>(queue_);
        end->count = queue_->submit(
            [program, end, kept = std::move(kept), buffers = std::move(buffers),
             earlier =
                 std::vector(submission.dependencies.begin(), submission.dependencies.end())](const Threads &threads) {
                try {
                    await(earlier);
                    const auto start = std::chrono::steady_clock::now();
                    program->run(buffers.data(), threads);
                    program->microseconds = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1)
                                            * Team(threads, 1e9).size();
                } catch (...) {
                    end->has_failed = true;
                    throw;
                }
            },
            program->microseconds < least_shared);
        return end;
    }
    void wait() override {
        if (queue_) queue_->wait();
    }
    bool synchronous() const override { return !queue_; }

    Pool *const pool;

private:
    PoolThreads threads_;
    std::shared_ptr<JobQueue> queue_;
};

struct HostEngine final : Engine {
    dnnl_engine_kind_t kind() const override { return dnnl_cpu; }
    // In-order execution is a valid order for an out-of-order stream too.
    std::unique_ptr<Stream> create_stream(unsigned /*flags*/) override {
        return std::make_unique<HostStream>(shared_from_this(), default_threads);
    }
    StoragePtr allocate(size_t bytes) override { return cpu::allocate(bytes); }
    StoragePtr wrap(void *handle) override { return std::make_shared<HostStorage>(handle); }
    MemoryDesc arrange_weights(const MemoryDesc &weights, const WeightsUse &use) const override {
        return arrange_in_panels(weights, use);
    }
    std::shared_ptr<const Program> compile(Plan plan) override {
        return std::make_shared<HostProgram>(std::move(plan));
    }
};

} // namespace

HostProgram::HostProgram(Plan plan) {
    for (Step &step : plan.steps) std::visit([&](auto &form) { compile(std::move(form), routines_); }, step);
    name_ = std::string("spinel:") + (routines_.empty() ? "empty" : routines_[0]->name()) + ':' + kernels().name;
}

EnginePtr create_engine() { return std::make_shared<HostEngine>(); }

StoragePtr allocate(size_t bytes) { return std::make_shared<HostStorage>(allocate_buffer(bytes)); }

std::unique_ptr<Stream> create_pool_stream(EnginePtr engine, Pool *pool) {
    return std::make_unique<PoolStream>(std::move(engine), pool);
}

Pool *pool_of(const Stream &stream) {
    const auto *pool_stream = dynamic_cast<const PoolStream *>(&stream);
    return pool_stream ? pool_stream->pool : nullptr;
}

} // namespace spinel::cpu
