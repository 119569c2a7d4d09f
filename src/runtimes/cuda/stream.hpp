// A CUDA stream, which launches programs without waiting for them.
#pragma once

#include "runtimes/cuda/device.hpp"

namespace spinel::cuda {

// The values of a kernel's parameters, as a launch takes them.
class Arguments {
public:
    Arguments(const gpu::Kernel &kernel, void *const *buffers);
    void **pointers() { return pointers_.data(); }

private:
    SmallArray<uint64_t> numbers_;
    SmallArray<void *> pointers_;
    std::array<EncodedTensorMap, 2> maps_;
};

class Stream final : public spinel::Stream {
public:
    // Without `given`, it makes a stream of its own.
    Stream(EnginePtr engine, unsigned flags, std::optional<Handle> given = {});
    ~Stream() override;

    StoragePtr borrow(size_t bytes) override;
    EventPtr submit(const Submission &submission) override;
    void wait() override;
    std::optional<std::vector<uint64_t>> timings() override;
    bool reset_timings() override;

    // `workspace` is the element of `buffers` that receives one.
    void launch(const gpu::Launches &launches, void *const *buffers, void *&workspace,
                const StoragePtr *constants = nullptr);
    // A new event that follows the work so far. The context must be current.
    Owned record(unsigned flags = 0) const;

    Device &device;
    Handle handle = nullptr;

private:
    void run(const Submission &submission);

    bool owned_, profiled_;
    std::mutex mutex_;
    std::vector<std::pair<Owned, Owned>> intervals_;
};

} // namespace spinel::cuda
