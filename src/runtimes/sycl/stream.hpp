// A SYCL queue of either order. The commands of one execution are chained by their events.
#pragma once

#include "gpu/stream.hpp"
#include "runtimes/sycl/engine.hpp"

namespace spinel::sycl {

struct Event final : gpu::DeviceEvent {
    explicit Event(Object object) : object(std::move(object)) {}

    void wait() override { adapter().await(object); }
    bool finished() override { return adapter().finished(object); }
    uint64_t nanoseconds_since(DeviceEvent &first) override {
        return adapter().nanoseconds_between(static_cast<Event &>(first).object, object);
    }

    const Object object;
};

class Stream final : public gpu::DeviceStream {
public:
    Stream(EnginePtr engine, Queue queue);
    ~Stream() override { settle(); }

    // The dependencies are SYCL events.
    EventPtr submit(const Submission &submission) override;

    const Queue queue;

private:
    class NativeStreams;

    Interval issue(const gpu::Work &work) override;
    void drain() override { adapter().drain(queue); }

    std::shared_ptr<NativeStreams> native_; // on CUDA and HIP
};

} // namespace spinel::sycl
