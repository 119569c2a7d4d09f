#include "runtimes/opencl/stream.hpp"

#include <cstring>

namespace spinel::opencl {
namespace {

bool has_property(cl_command_queue queue, cl_command_queue_properties property) {
    return value_of<cl_command_queue_properties>(driver().queue_info, queue, CL_QUEUE_PROPERTIES) & property;
}

} // namespace

void Event::wait() {
    cl_event event = handle.get();
    driver().await_events(1, &event);
}

// Each command follows the one before it, and the first follows the dependencies.
class Stream::Chain {
public:
    Chain(cl_command_queue queue, std::span<const EventPtr> dependencies) : queue_(queue) {
        for (const EventPtr &event : dependencies) awaited_.push_back(static_cast<Event &>(*event).handle.get());
    }

    template <class Command, class... Arguments> void add(const Command &enqueue, Arguments... arguments) {
        cl_event event = nullptr;
        enqueue(queue_, arguments..., cl_uint(awaited_.size()), awaited_.empty() ? nullptr : awaited_.data(), &event);
        last = std::make_shared<Event>(Owned<cl_event>(event, driver().release_event));
        if (!first) first = last;
        awaited_ = {event};
    }

    std::shared_ptr<Event> first, last;

private:
    cl_command_queue queue_;
    std::vector<cl_event> awaited_;
};

Stream::Stream(EnginePtr owner, cl_command_queue given)
    : spinel::Stream(std::move(owner)),
      device(device_of(*engine)),
      queue(retained(given, driver().retain_queue, driver().release_queue)),
      in_order(!has_property(given, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
      profiled(has_property(given, CL_QUEUE_PROFILING_ENABLE)) {
    require(value_of<cl_context>(driver().queue_info, given, CL_QUEUE_CONTEXT) == device.context.get()
                && value_of<cl_device_id>(driver().queue_info, given, CL_QUEUE_DEVICE) == device.id,
            "the OpenCL queue belongs to another device or context than the engine");
}

Stream::~Stream() {
    if (process_ends()) return;
    for (const auto &[event, host] : copies_) {
        cl_event handle = event->handle.get();
        driver().await_events.attempt(1, &handle);
    }
}

// In order, a buffer is free again as soon as its borrower's commands are in the queue.
StoragePtr Stream::borrow(size_t bytes) {
    if (!in_order) return device.allocate(bytes);
    const std::lock_guard lock(mutex_);
    const auto idle = std::ranges::find(scratch_, 1, [](const auto &entry) { return entry.second.use_count(); });
    if (idle == scratch_.end()) return scratch_.emplace_back(bytes, device.allocate(bytes)).second;
    if (idle->first < bytes) *idle = {bytes, device.allocate(bytes)};
    return idle->second;
}

EventPtr Stream::submit(const Submission &submission) {
    std::vector<Storage *> buffers;
    for (const StoragePtr *storage : submission.buffers) buffers.push_back(storage ? storage->get() : nullptr);
    std::vector<StoragePtr> borrowed;
    for (const Transfer &transfer : submission.transfers)
        buffers[transfer.buffer] = borrowed.emplace_back(borrow(transfer.bytes.end)).get();
    std::vector<int> misaligned;
    for (size_t i = 0; i < buffers.size(); ++i)
        if (buffers[i] && buffers[i]->address % 16) misaligned.push_back(int(i));
    const auto launches = static_cast<const gpu::DeviceProgram &>(*submission.program).launches(misaligned);
    const StoragePtr workspace = launches->workspace_bytes ? borrow(launches->workspace_bytes) : nullptr;
    buffers.insert(buffers.end(), {workspace.get(), launches->tables.get()});

    const std::lock_guard lock(mutex_);
    forget_finished();
    Chain chain(queue.get(), submission.dependencies);
    const auto move = [&](const Transfer &transfer, const auto &command) {
        const StoragePtr &host = *submission.buffers[transfer.buffer];
        chain.add(command, static_cast<cl_mem>(buffers[transfer.buffer]->handle()), CL_FALSE, transfer.bytes.begin,
                  transfer.bytes.size(), static_cast<char *>(host->handle()) + transfer.bytes.begin);
        copies_.emplace_back(chain.last, host);
    };
    for (const Transfer &transfer : submission.transfers)
        if (transfer.in) move(transfer, driver().write_buffer);
    for (const gpu::Launch &each : launches->list) launch(each, buffers, chain);
    for (const Transfer &transfer : submission.transfers)
        if (transfer.out) move(transfer, driver().read_buffer);
    if (!chain.last) chain.add(driver().mark);
    if (profiled) intervals_.emplace_back(chain.first, chain.last);
    driver().flush(queue.get());
    return chain.last;
}

void Stream::launch(const gpu::Launch &launch, std::span<Storage *const> buffers, Chain &chain) {
    const std::lock_guard lock(device.launching);
    auto *kernel = static_cast<cl_kernel>(launch.loaded->function);
    for (cl_uint i = 0; i < launch.kernel.parameters.size(); ++i) {
        const gpu::KernelParameter &parameter = launch.kernel.parameters[i];
        uint64_t number = 0; // also a null buffer
        if (const auto *address = std::get_if<gpu::BufferAddress>(&parameter)) {
            if (const auto *storage = static_cast<const DeviceStorage *>(buffers[address->buffer])) {
                storage->pass_to(kernel, i);
                continue;
            }
        } else if (const auto *value = std::get_if<gpu::HostValue>(&parameter)) {
            std::memcpy(&number, buffers[value->buffer]->handle(), value->bytes);
        } else {
            number = std::get<Dim>(parameter);
        }
        driver().set_argument(kernel, i, sizeof number, &number);
    }
    const size_t group = launch.kernel.threads, items = group * launch.kernel.blocks;
    chain.add(driver().launch, kernel, 1, nullptr, &items, &group);
}

void Stream::forget_finished() {
    std::erase_if(copies_, [](const auto &copy) {
        return value_of<cl_int>(driver().event_info, copy.first->handle.get(), CL_EVENT_COMMAND_EXECUTION_STATUS)
               <= CL_COMPLETE;
    });
}

void Stream::wait() {
    driver().finish(queue.get());
    const std::lock_guard lock(mutex_);
    forget_finished();
}

std::optional<std::vector<uint64_t>> Stream::timings() {
    if (!profiled) return {};
    const std::lock_guard lock(mutex_);
    std::vector<uint64_t> nanoseconds;
    for (const auto &[first, last] : intervals_) {
        last->wait();
        nanoseconds.push_back(
            value_of<cl_ulong>(driver().event_time, last->handle.get(), CL_PROFILING_COMMAND_END)
            - value_of<cl_ulong>(driver().event_time, first->handle.get(), CL_PROFILING_COMMAND_START));
    }
    return nanoseconds;
}

bool Stream::reset_timings() {
    const std::lock_guard lock(mutex_);
    intervals_.clear();
    return profiled;
}

} // namespace spinel::opencl
