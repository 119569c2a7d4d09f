// An OpenCL queue of either order. Out of order, the commands of one execution are chained by their events.
#pragma once

#include "gpu/stream.hpp"
#include "runtimes/opencl/storage.hpp"

namespace spinel::opencl {

struct Event final : gpu::DeviceEvent {
    explicit Event(Owned<cl_event> handle) : handle(std::move(handle)) {}
    explicit Event(cl_event lent) : handle(retained(lent, driver().retain_event, driver().release_event)) {}

    void wait() override;
    bool finished() override;
    uint64_t nanoseconds_since(DeviceEvent &first) override;
    // A new reference, for the caller to release.
    cl_event share() const { return driver().retain_event(handle.get()), handle.get(); }

    const Owned<cl_event> handle;
};

class Stream final : public gpu::DeviceStream {
public:
    Stream(EnginePtr engine, cl_command_queue queue);
    ~Stream() override { settle(); }

    Device &device;
    const Owned<cl_command_queue> queue;

private:
    // The dependencies are OpenCL events.
    Interval issue(const gpu::Work &work) override;
    void drain() override { driver().finish(queue.get()); }
};

} // namespace spinel::opencl
