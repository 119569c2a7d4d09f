#include "runtimes/opencl/stream.hpp"

namespace spinel::opencl {
namespace {

bool has_property(cl_command_queue queue, cl_command_queue_properties property) {
    return value_of<cl_command_queue_properties>(driver().queue_info, queue, CL_QUEUE_PROPERTIES) & property;
}

// The first command follows the dependencies. With `links`, each has an event, which the next follows.
class Chain {
public:
    Chain(cl_command_queue queue, std::span<const EventPtr> dependencies, bool links) : queue_(queue), links_(links) {
        for (const EventPtr &event : dependencies) awaited_.push_back(static_cast<Event &>(*event).handle.get());
    }

    template <class Command, class... Arguments> void add(const Command &enqueue, Arguments... arguments) {
        cl_event event = nullptr;
        enqueue(queue_, arguments..., cl_uint(awaited_.size()), awaited_.empty() ? nullptr : awaited_.data(),
                links_ ? &event : nullptr);
        awaited_.assign(links_, event);
        if (links_) ends.last = std::make_shared<Event>(Owned<cl_event>(event, driver().release_event));
        if (!ends.first) ends.first = ends.last;
    }

    gpu::DeviceStream::Interval ends;

private:
    cl_command_queue queue_;
    bool links_;
    std::vector<cl_event> awaited_;
};

} // namespace

void Event::wait() {
    cl_event event = handle.get();
    driver().await_events(1, &event);
}

bool Event::finished() {
    return value_of<cl_int>(driver().event_info, handle.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

uint64_t Event::nanoseconds_since(DeviceEvent &first) {
    return value_of<cl_ulong>(driver().event_time, handle.get(), CL_PROFILING_COMMAND_END)
           - value_of<cl_ulong>(driver().event_time, static_cast<Event &>(first).handle.get(),
                                CL_PROFILING_COMMAND_START);
}

Stream::Stream(EnginePtr owner, cl_command_queue given)
    : DeviceStream(std::move(owner), !has_property(given, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                   has_property(given, CL_QUEUE_PROFILING_ENABLE)),
      device(device_of(*engine)),
      queue(retained(given, driver().retain_queue, driver().release_queue)) {
    require(value_of<cl_context>(driver().queue_info, given, CL_QUEUE_CONTEXT) == device.context.get()
                && value_of<cl_device_id>(driver().queue_info, given, CL_QUEUE_DEVICE) == device.id,
            "the OpenCL queue belongs to another device or context than the engine");
}

Stream::Interval Stream::issue(const gpu::Work &work) {
    const Driver &api = driver();
    const bool copies = !work.inward.empty() || !work.outward.empty();
    Chain chain(queue.get(), work.dependencies, !in_order || profiled || copies);
    for (const gpu::Work::Copy &copy : work.inward)
        chain.add(api.write_buffer, static_cast<cl_mem>(copy.to->handle()), CL_FALSE, copy.bytes.begin,
                  copy.bytes.size(), copy.source());
    for (const auto &[kernel, loaded, vendor] : work.launches->list) {
        const std::lock_guard lock(device.launching);
        auto *function = static_cast<cl_kernel>(loaded->function);
        for (cl_uint i = 0; i < kernel.parameters.size(); ++i) {
            const gpu::Work::Argument argument = work.argument(kernel.parameters[i]);
            if (argument.storage && static_cast<const DeviceStorage *>(argument.storage)->unified)
                device.unified.set_argument(function, i, argument.storage->handle());
            else
                api.set_argument(function, i, sizeof argument.number, &argument.number);
        }
        const size_t group = kernel.threads, items = group * kernel.blocks;
        chain.add(api.launch, function, 1, nullptr, &items, &group);
    }
    for (const gpu::Work::Copy &copy : work.outward)
        chain.add(api.read_buffer, static_cast<cl_mem>(copy.from->handle()), CL_FALSE, copy.bytes.begin,
                  copy.bytes.size(), copy.target());
    if (!copies && work.launches->list.empty()) chain.add(api.mark);
    if (copies) hold(work, chain.ends.last);     // for the host's memory
    if (chain.ends.last) api.flush(queue.get()); // so that other queues can wait for it
    return chain.ends;
}

} // namespace spinel::opencl
