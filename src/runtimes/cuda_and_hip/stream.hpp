// A CUDA or HIP stream, which launches programs in order without waiting for them.
#pragma once

#include "runtimes/cuda_and_hip/device.hpp"

namespace spinel::cuda_and_hip {

class Stream : public gpu::DeviceStream {
public:
    Stream(EnginePtr engine, unsigned flags, std::optional<Handle> given);
    ~Stream() override;

    StoragePtr borrow(size_t bytes) override;

    // Runs `enqueue` with the device current, after the runtime's own events. `finished` may receive a new one.
    template <class Event>
    void between(std::span<const Event> dependencies, Event *finished, FunctionRef<void()> enqueue) {
        const Current current(device);
        for (Event event : dependencies) {
            require(event, "a dependency is null");
            device.api.follow_event(handle, event, 0);
        }
        enqueue();
        if (finished) *finished = static_cast<Event>(mark(untimed_event).release());
    }
    // Only the launches. The work has its workspace and tables.
    void launch(const gpu::Work &work);

    Device &device;
    Handle handle = nullptr;

private:
    Interval issue(const gpu::Work &work) override;
    void drain() override { Current{device}, device.api.await_stream(handle); }
    // A new event that follows the work so far.
    Owned mark(unsigned flags) const;

    bool owned_;
};

} // namespace spinel::cuda_and_hip
