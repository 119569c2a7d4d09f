// An OpenCL queue of either order. The commands of one submission are chained by their events.
#pragma once

#include "runtimes/opencl/storage.hpp"

namespace spinel::opencl {

struct Event final : spinel::Event {
    explicit Event(Owned<cl_event> handle) : handle(std::move(handle)) {}
    explicit Event(cl_event lent) : handle(retained(lent, driver().retain_event, driver().release_event)) {}
    void wait() override;
    // A new reference, for the caller to release.
    cl_event share() const { return driver().retain_event(handle.get()), handle.get(); }

    const Owned<cl_event> handle;
};

class Stream final : public spinel::Stream {
public:
    Stream(EnginePtr engine, cl_command_queue queue);
    ~Stream() override;

    StoragePtr borrow(size_t bytes) override;
    // The dependencies are OpenCL events.
    EventPtr submit(const Submission &submission) override;
    void wait() override;
    std::optional<std::vector<uint64_t>> timings() override;
    bool reset_timings() override;

    Device &device;
    const Owned<cl_command_queue> queue;
    const bool in_order, profiled;

private:
    class Chain;
    using EventPair = std::pair<std::shared_ptr<Event>, std::shared_ptr<Event>>;

    void launch(const gpu::Launch &launch, std::span<Storage *const> buffers, Chain &chain);
    void forget_finished();

    std::mutex mutex_;
    std::vector<std::pair<size_t, StoragePtr>> scratch_;                // with their sizes
    std::vector<std::pair<std::shared_ptr<Event>, StoragePtr>> copies_; // host memory, until its copy ends
    std::vector<EventPair> intervals_;                                  // the first and last of each submission
};

} // namespace spinel::opencl
