#include "runtimes/cuda/stream.hpp"

#include <cstring>

namespace spinel::cuda {
namespace {

// Freed in stream order. Under capture it is the graph's own memory, so every replay has it.
class Borrowed final : public Storage {
public:
    Borrowed(const Stream &stream, void *address) : Storage(address), stream_(stream) {}
    Borrowed(const Borrowed &) = delete;
    ~Borrowed() override { Current{stream_.device}, driver().free_in_stream.attempt(handle(), stream_.handle); }

private:
    const Stream &stream_;
};

void encode(const gpu::TensorMap &map, void *const *buffers, EncodedTensorMap &encoded) {
    constexpr int bytes = 0, pairs = 1, tf32 = 11, swizzle_128 = 3, promote_128 = 2;
    const Dim size = bytes_of(map.first.type, 1);
    const int type = size == 1 ? bytes : size == 2 ? pairs : tf32;
    void *first = static_cast<char *>(buffers[map.first.buffer]) + map.first.layout.offset * size;
    Dim strides[5];
    unsigned box[5], steps[5]{1, 1, 1, 1, 1};
    std::ranges::transform(map.strides, strides, [&](Dim stride) { return stride * size; });
    std::ranges::copy(map.box, box), std::ranges::copy(map.steps, steps);
    if (map.steps.empty())
        driver().encode_boxes(&encoded, type, map.extents.size(), first, map.extents.data(), strides, box, steps, 0,
                              swizzle_128, promote_128, 0);
    else
        driver().encode_windows(&encoded, type, map.extents.size(), first, map.extents.data(), strides,
                                map.lower_corner.data(), map.upper_corner.data(), box[0], box[1], steps, 0, swizzle_128,
                                promote_128, 0);
}

} // namespace

Arguments::Arguments(const gpu::Kernel &kernel, void *const *buffers)
    : numbers_(kernel.parameters.size()), pointers_(kernel.parameters.size()) {
    for (size_t i = 0, maps = 0; i < kernel.parameters.size(); ++i) {
        const gpu::KernelParameter &parameter = kernel.parameters[i];
        pointers_[i] = &(numbers_[i] = 0);
        if (const auto *address = std::get_if<gpu::BufferAddress>(&parameter))
            numbers_[i] = uintptr_t(buffers[address->buffer]);
        else if (const auto *value = std::get_if<gpu::HostValue>(&parameter))
            std::memcpy(&numbers_[i], buffers[value->buffer], value->bytes);
        else if (const auto *map = std::get_if<gpu::TensorMap>(&parameter))
            encode(*map, buffers, maps_.at(maps)), pointers_[i] = &maps_[maps++];
        else
            numbers_[i] = std::get<Dim>(parameter);
    }
}

Stream::Stream(EnginePtr owner, unsigned flags, std::optional<Handle> given)
    : spinel::Stream(std::move(owner)),
      device(device_of(*engine)),
      owned_(!given),
      profiled_(flags & dnnl_stream_profiling) {
    const Current current(device);
    if (!given) {
        driver().create_stream(&handle, 0);
        return;
    }
    Handle context = nullptr;
    driver().stream_context(handle = *given, &context);
    require(context == device.context, "the CUDA stream belongs to another device or context than the engine");
}

Stream::~Stream() {
    const Current current(device);
    intervals_.clear();
    if (owned_) driver().destroy_stream.attempt(handle);
}

StoragePtr Stream::borrow(size_t bytes) {
    const Current current(device);
    void *address = nullptr;
    try {
        driver().allocate_in_stream(&address, round_up(Dim(bytes), 4), device.pool, handle);
    } catch (const Error &error) {
        fail(error.status, "GPU ", device.ordinal, " could not allocate ", bytes,
             " bytes of scratch memory: ", error.what());
    }
    return std::make_shared<Borrowed>(*this, address);
}

Owned Stream::record(unsigned flags) const {
    Owned event = created(driver().create_event, driver().destroy_event, flags);
    driver().record_event(event.get(), handle);
    return event;
}

EventPtr Stream::submit(const Submission &submission) {
    const Current current(device);
    for (const EventPtr &event : submission.dependencies)
        if (event) event->wait();
    if (!profiled_) return run(submission), nullptr;
    const std::lock_guard lock(mutex_);
    Owned start = record();
    run(submission);
    intervals_.emplace_back(std::move(start), record());
    return nullptr;
}

void Stream::run(const Submission &submission) {
    const size_t count = submission.buffers.size();
    SmallArray<void *> buffers(count + 2);
    std::ranges::transform(submission.buffers, buffers.data(), handle_of);
    std::vector<StoragePtr> borrowed;
    const auto move = [&](const Transfer &transfer, bool inward) {
        char *there = static_cast<char *>(handle_of(submission.buffers[transfer.buffer])) + transfer.bytes.begin;
        char *here = static_cast<char *>(buffers[transfer.buffer]) + transfer.bytes.begin;
        driver().copy(inward ? here : there, inward ? there : here, transfer.bytes.size(), handle);
    };
    for (const Transfer &transfer : submission.transfers) {
        buffers[transfer.buffer] = borrowed.emplace_back(borrow(transfer.bytes.end))->handle();
        if (transfer.in) move(transfer, true);
    }

    std::vector<int> misaligned;
    for (size_t i = 0; i < count; ++i)
        if (uintptr_t(buffers[i]) % 16) misaligned.push_back(int(i));
    const auto launches = static_cast<const gpu::DeviceProgram &>(*submission.program).launches(misaligned);
    buffers[count + 1] = launches->tables ? launches->tables->handle() : nullptr;
    launch(*launches, buffers.data(), buffers[count], submission.buffers.back());

    for (const Transfer &transfer : submission.transfers)
        if (transfer.out) move(transfer, false);
}

void Stream::launch(const gpu::Launches &launches, void *const *buffers, void *&workspace,
                    const StoragePtr *constants) {
    const Current current(device);
    int capturing = 0;
    driver().is_capturing(handle, &capturing);
    if (capturing) device.keep_for_graphs(launches, constants);
    const StoragePtr borrowed = launches.workspace_bytes ? borrow(launches.workspace_bytes) : nullptr;
    workspace = borrowed ? borrowed->handle() : nullptr;
    for (const auto &[kernel, loaded, vendor] : launches.list) {
        if (vendor) {
            vendor->run(buffers, workspace, handle);
            continue;
        }
        static constexpr LaunchAttribute early;
        const LaunchConfig config{{unsigned(kernel.blocks), 1, 1},
                                  {unsigned(kernel.threads), 1, 1},
                                  unsigned(kernel.shared_bytes),
                                  handle,
                                  &early,
                                  device.hardware.overlaps_kernels()};
        driver().launch(&config, loaded->function, Arguments(kernel, buffers).pointers(), nullptr);
    }
}

void Stream::wait() { Current{device}, driver().await_stream(handle); }

std::optional<std::vector<uint64_t>> Stream::timings() {
    if (!profiled_) return {};
    const Current current(device);
    const std::lock_guard lock(mutex_);
    std::vector<uint64_t> nanoseconds;
    for (const auto &[start, end] : intervals_) {
        float milliseconds = 0;
        driver().await_event(end.get()), driver().elapsed_time(&milliseconds, start.get(), end.get());
        nanoseconds.push_back(uint64_t(1e6 * milliseconds));
    }
    return nanoseconds;
}

bool Stream::reset_timings() {
    const Current current(device);
    const std::lock_guard lock(mutex_);
    intervals_.clear();
    return profiled_;
}

} // namespace spinel::cuda
