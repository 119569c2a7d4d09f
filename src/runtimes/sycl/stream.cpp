#include "runtimes/sycl/stream.hpp"

#include "cpu/program.hpp"
#include "runtimes/cuda_and_hip/stream.hpp"

namespace spinel::sycl {
namespace {

Objects objects_of(std::span<const EventPtr> events) {
    Objects objects;
    for (const EventPtr &event : events) objects.push_back(static_cast<Event &>(*event).object);
    return objects;
}

std::vector<Value> values_of(std::span<const StoragePtr> buffers) {
    std::vector<Value> values;
    for (const StoragePtr &storage : buffers) values.push_back(value_of(storage.get()));
    return values;
}

} // namespace

// A queue spreads its commands over several of the back end's streams.
class Stream::NativeStreams {
public:
    explicit NativeStreams(EnginePtr engine) : engine_(std::move(engine)) {}

    void launch(gpu::Work work, void *const *addresses, void *handle) {
        for (StoragePtr &storage : work.buffers) storage = engine_->wrap(*addresses++);
        auto &device = static_cast<cuda_and_hip::Device &>(static_cast<gpu::DeviceEngine &>(*engine_).gpu());
        const std::lock_guard lock(mutex_);
        std::unique_ptr<cuda_and_hip::Stream> &stream = streams_[handle];
        if (!stream) stream = device.create_stream(engine_, 0, handle);
        cuda_and_hip::Current{device}, stream->launch(work);
    }

private:
    EnginePtr engine_;
    std::mutex mutex_;
    std::map<void *, std::unique_ptr<cuda_and_hip::Stream>> streams_;
};

Stream::Stream(EnginePtr owner, Queue given)
    : DeviceStream(std::move(owner), given.in_order, given.profiled), queue(std::move(given)) {
    if (EnginePtr under = launching_engine(*engine)) native_ = std::make_shared<NativeStreams>(std::move(under));
}

// A CPU engine uses the memory of other CPU engines in place.
EventPtr Stream::submit(const Submission &submission) {
    if (engine->kind() == dnnl_gpu) return DeviceStream::submit(submission);
    gpu::Work work;
    for (const StoragePtr *storage : submission.buffers) work.buffers.push_back(storage ? *storage : nullptr);
    const std::lock_guard lock(mutex_);
    const auto event = std::make_shared<Event>(
        adapter().run_on_host(queue, objects_of(submission.dependencies), values_of(work.buffers),
                              [program = submission.program](void *const *addresses, void * /*stream*/) {
                                  static_cast<const cpu::HostProgram &>(*program).run(addresses, cpu::default_threads);
                              }));
    hold(work, event);
    return record({event, event});
}

Stream::Interval Stream::issue(const gpu::Work &work) {
    const Adapter &api = adapter();
    Objects after = objects_of(work.dependencies);
    Interval ends;
    const auto add = [&](const Object &event) {
        after = {event}, ends.last = std::make_shared<Event>(event);
        if (!ends.first) ends.first = ends.last;
    };
    const auto move = [&](const gpu::Work::Copy &copy) {
        add(api.copy(queue, after, value_of(copy.to.get()), value_of(copy.from.get()), copy.bytes));
    };
    const auto launch = [&](const gpu::Launch &each) {
        std::vector<Value> values;
        for (const gpu::KernelParameter &parameter : each.kernel.parameters) {
            const gpu::Work::Argument argument = work.argument(parameter);
            values.push_back(argument.is_pointer ? value_of(argument.storage)
                                                 : Value{Value::Kind::number, argument.number});
        }
        add(api.launch(queue, after, each.loaded->function, values, each.kernel.blocks, each.kernel.threads));
    };
    try {
        std::ranges::for_each(work.inward, move);
        if (native_)
            add(api.run_natively(
                queue, after, values_of(work.buffers),
                [streams = native_, bare = gpu::Work{work.launches, std::vector<StoragePtr>(work.buffers.size())}](
                    void *const *addresses, void *stream) { streams->launch(bare, addresses, stream); }));
        else
            std::ranges::for_each(work.launches->list, launch);
        std::ranges::for_each(work.outward, move);
        if (!ends.last) add(api.run_on_host(queue, after, {}, [](void *const *, void *) {}));
    } catch (...) {
        if (ends.last) hold(work, ends.last);
        throw;
    }
    hold(work, ends.last);
    return ends;
}

} // namespace spinel::sycl
