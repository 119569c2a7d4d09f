// What the streams of all GPU runtimes share: binding buffers, lending scratch memory, profiling and lifetimes.
#pragma once

#include <deque>

#include "gpu/program.hpp"

namespace spinel::gpu {

class DeviceEvent : public Event {
public:
    virtual bool finished() = 0;
    // From the start of the work of `first` to the end of this one's. Both have finished, on a profiled stream.
    virtual uint64_t nanoseconds_since(DeviceEvent &first) = 0;
};
using DeviceEventPtr = std::shared_ptr<DeviceEvent>;

// One execution, in order: copies to the device, launches, and copies back.
struct Work {
    struct Copy {
        StoragePtr from, to;
        Range bytes;

        char *source() const { return static_cast<char *>(from->handle()) + bytes.begin; }
        char *target() const { return static_cast<char *>(to->handle()) + bytes.begin; }
    };
    // A pointer has its handle as its number, and its storage unless it is null.
    struct Argument {
        uint64_t number = 0;
        bool is_pointer = false;
        const Storage *storage = nullptr;
    };

    Argument argument(const KernelParameter &parameter) const;
    void *address_of(const Operand &operand) const {
        return static_cast<char *>(buffers[operand.buffer]->handle()) + bytes_of(operand.type, operand.layout.offset);
    }
    const StoragePtr &constants() const { return buffers[launches->workspace - 1]; }
    void *workspace() const { return launches->workspace_bytes ? buffers[launches->workspace]->handle() : nullptr; }

    std::shared_ptr<const Launches> launches;
    std::vector<StoragePtr> buffers; // null where one has no elements
    std::span<const EventPtr> dependencies{};
    std::vector<Copy> inward{}, outward{};
};

class DeviceStream : public Stream {
public:
    // The events of an execution's first and last commands. They may be null unless the stream is profiled.
    struct Interval {
        DeviceEventPtr first, last;
    };

    DeviceStream(EnginePtr engine, bool in_order, bool profiled)
        : Stream(std::move(engine)), in_order(in_order), profiled(profiled) {}

    StoragePtr borrow(size_t bytes) override;
    EventPtr submit(const Submission &submission) override;
    void wait() final;
    std::optional<std::vector<uint64_t>> timings() final;
    bool reset_timings() final;

    // Adds the workspace and the tables to the buffers, and issues the work.
    EventPtr perform(Work work);

    const bool in_order, profiled;

protected:
    // It runs under the mutex.
    virtual Interval issue(const Work &work) = 0;
    virtual void drain() = 0;

    // For `issue`: keeps alive what the runtime does not, until `end` has finished.
    void hold(const Work &work, DeviceEventPtr end, std::shared_ptr<const void> more = nullptr);
    // For a destructor: waits for the work that has something held, and drops all events.
    void settle() noexcept;
    EventPtr record(const Interval &interval);

    std::mutex mutex_;

private:
    struct Held {
        DeviceEventPtr end;
        std::vector<std::shared_ptr<const void>> objects{};
    };

    std::vector<std::pair<size_t, StoragePtr>> scratch_; // with their sizes
    std::deque<Held> held_;
    std::vector<Interval> intervals_;
};

} // namespace spinel::gpu
