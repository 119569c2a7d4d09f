#include "runtimes/cuda_and_hip/stream.hpp"

namespace spinel::cuda_and_hip {
namespace {

// Freed in stream order. Under capture it is the graph's own memory, so every replay has it.
class Borrowed final : public Storage {
public:
    Borrowed(const Stream &stream, void *address) : Storage(address), stream_(stream) {}
    Borrowed(const Borrowed &) = delete;
    ~Borrowed() override {
        Current{stream_.device}, stream_.device.api.free_in_stream.attempt(handle(), stream_.handle);
    }

private:
    const Stream &stream_;
};

struct TimedEvent final : gpu::DeviceEvent {
    TimedEvent(const Device &device, Owned handle) : device(device), handle(std::move(handle)) {}

    void wait() override { Current{device}, device.api.await_event(handle.get()); }
    bool finished() override { return Current{device}, device.api.query_event.attempt(handle.get()) == 0; }
    uint64_t nanoseconds_since(DeviceEvent &first) override {
        float milliseconds = 0;
        Current{device},
            device.api.elapsed_time(&milliseconds, static_cast<TimedEvent &>(first).handle.get(), handle.get());
        return uint64_t(1e6 * milliseconds);
    }

    const Device &device;
    Owned handle;
};

} // namespace

Stream::Stream(EnginePtr owner, unsigned flags, std::optional<Handle> given)
    : DeviceStream(std::move(owner), true, flags & dnnl_stream_profiling),
      device(static_cast<Device &>(static_cast<gpu::DeviceEngine &>(*engine).gpu())),
      owned_(!given) {
    const Current current(device);
    if (given)
        require(device.owns(handle = *given), "the ", device.api.name,
                " stream belongs to another device or context than the engine");
    else
        device.api.create_stream(&handle, 0);
}

Stream::~Stream() {
    if (gpu::process_ends()) return;
    const Current current(device);
    settle();
    if (owned_) device.api.destroy_stream.attempt(handle);
}

StoragePtr Stream::borrow(size_t bytes) {
    const Current current(device);
    void *address = nullptr;
    try {
        device.api.allocate_in_stream(&address, round_up(Dim(bytes), 4), device.pool, handle);
    } catch (const Error &error) {
        fail(error.status, "GPU ", device.ordinal, " could not allocate ", bytes,
             " bytes of scratch memory: ", error.what());
    }
    return std::make_shared<Borrowed>(*this, address);
}

Owned Stream::mark(unsigned flags) const {
    Owned event = created(device.api.create_event, device.api.destroy_event, flags);
    device.api.record_event(event.get(), handle);
    return event;
}

Stream::Interval Stream::issue(const gpu::Work &work) {
    const Current current(device);
    const auto timed = [&] { return profiled ? std::make_shared<TimedEvent>(device, mark(0)) : nullptr; };
    const auto move = [&](const gpu::Work::Copy &copy) {
        device.copy(copy.target(), copy.source(), copy.bytes.size(), handle);
    };
    const gpu::DeviceEventPtr first = timed();
    int capturing = 0;
    device.api.is_capturing(handle, &capturing);
    if (capturing) device.keep_for_graphs(work);
    std::ranges::for_each(work.inward, move), launch(work), std::ranges::for_each(work.outward, move);
    return {first, timed()};
}

void Stream::launch(const gpu::Work &work) {
    for (const gpu::Launch &each : work.launches->list) {
        if (each.vendor) {
            each.vendor->run(work, *this);
            continue;
        }
        const std::vector<gpu::KernelParameter> &parameters = each.kernel.parameters;
        SmallArray<uint64_t> numbers(parameters.size());
        SmallArray<void *> values(parameters.size());
        for (size_t i = 0; i < parameters.size(); ++i) values[i] = &(numbers[i] = work.argument(parameters[i]).number);
        device.launch(each, values.data(), work, handle);
    }
}

} // namespace spinel::cuda_and_hip
