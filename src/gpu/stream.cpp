#include "gpu/stream.hpp"

#include <cstring>

#include "gpu/shared_library.hpp"

namespace spinel::gpu {

Work::Argument Work::argument(const KernelParameter &parameter) const {
    if (const auto *address = std::get_if<BufferAddress>(&parameter)) {
        const Storage *storage = buffers[address->buffer].get();
        return {storage ? uintptr_t(storage->handle()) : 0, true, storage};
    }
    Argument scalar;
    if (const auto *value = std::get_if<HostValue>(&parameter))
        std::memcpy(&scalar.number, buffers[value->buffer]->handle(), value->bytes);
    else if (const auto *size = std::get_if<Dim>(&parameter))
        scalar.number = *size;
    return scalar;
}

// In order, a buffer is free again as soon as its borrower's commands are in the queue.
StoragePtr DeviceStream::borrow(size_t bytes) {
    if (!in_order) return engine->allocate(bytes);
    const std::lock_guard lock(mutex_);
    const auto idle = std::ranges::find(scratch_, 1, [](const auto &entry) { return entry.second.use_count(); });
    if (idle == scratch_.end()) return scratch_.emplace_back(bytes, engine->allocate(bytes)).second;
    if (idle->first < bytes) {
        if (!held_.empty()) held_.back().objects.push_back(idle->second);
        *idle = {bytes, engine->allocate(bytes)};
    }
    return idle->second;
}

EventPtr DeviceStream::submit(const Submission &submission) {
    Work work{nullptr, {}, submission.dependencies};
    work.buffers.reserve(submission.buffers.size() + 2);
    for (const StoragePtr *storage : submission.buffers) work.buffers.push_back(storage ? *storage : nullptr);
    for (const auto &[buffer, bytes, in, out] : submission.transfers) {
        const StoragePtr outside = std::exchange(work.buffers[buffer], borrow(bytes.end));
        if (in) work.inward.push_back({outside, work.buffers[buffer], bytes});
        if (out) work.outward.push_back({work.buffers[buffer], outside, bytes});
    }
    std::vector<int> misaligned;
    for (size_t i = 0; i < work.buffers.size(); ++i)
        if (work.buffers[i] && work.buffers[i]->address % 16) misaligned.push_back(int(i));
    work.launches = static_cast<const DeviceProgram &>(*submission.program).launches(misaligned);
    return perform(std::move(work));
}

EventPtr DeviceStream::perform(Work work) {
    const Launches &launches = *work.launches;
    work.buffers.resize(launches.workspace);
    work.buffers.push_back(launches.workspace_bytes ? borrow(launches.workspace_bytes) : nullptr);
    work.buffers.push_back(launches.tables);
    const std::lock_guard lock(mutex_);
    return record(issue(work));
}

EventPtr DeviceStream::record(const Interval &interval) {
    if (profiled) intervals_.push_back(interval);
    return interval.last;
}

void DeviceStream::hold(const Work &work, DeviceEventPtr end, std::shared_ptr<const void> more) {
    while (!held_.empty() && held_.front().end->finished()) held_.pop_front();
    Held &held = held_.emplace_back(Held{std::move(end), {work.launches, std::move(more)}});
    const auto add = [&](const StoragePtr &storage) {
        if (storage && !storage->outlasts_work
            && !std::ranges::count(scratch_, storage, &std::pair<size_t, StoragePtr>::second))
            held.objects.push_back(storage);
    };
    std::ranges::for_each(work.buffers, add);
    for (const Work::Copy &copy : work.inward) add(copy.from);
    for (const Work::Copy &copy : work.outward) add(copy.to);
}

void DeviceStream::settle() noexcept {
    for (const Held &held : held_) {
        try {
            if (!process_ends()) held.end->wait();
        } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): failed work has ended too
        }
    }
    held_.clear(), intervals_.clear(), scratch_.clear();
}

void DeviceStream::wait() {
    drain();
    const std::lock_guard lock(mutex_);
    std::erase_if(held_, [](const Held &held) { return held.end->finished(); });
}

std::optional<std::vector<uint64_t>> DeviceStream::timings() {
    if (!profiled) return {};
    const std::lock_guard lock(mutex_);
    std::vector<uint64_t> nanoseconds;
    for (const auto &[first, last] : intervals_) last->wait(), nanoseconds.push_back(last->nanoseconds_since(*first));
    return nanoseconds;
}

bool DeviceStream::reset_timings() {
    const std::lock_guard lock(mutex_);
    intervals_.clear();
    return profiled;
}

} // namespace spinel::gpu
