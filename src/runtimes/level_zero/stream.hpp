// An immediate command list, and the events that it signals.
#pragma once

#include "gpu/stream.hpp"
#include "runtimes/level_zero/device.hpp"

namespace spinel::level_zero {

struct Event;

// Pools of events, which grow. An event is used again once it has been signalled and nothing refers to it.
class Events : public std::enable_shared_from_this<Events> {
public:
    Events(std::shared_ptr<const Device> device, bool timed) : device(std::move(device)), timed_(timed) {}

    std::shared_ptr<Event> take();
    void give_back(Handle event);

    const std::shared_ptr<const Device> device;

private:
    bool timed_;
    std::mutex mutex_;
    std::vector<Owned> pools_, events_;
    std::deque<Handle> idle_;
};

struct Event final : gpu::DeviceEvent {
    // Without an owner, it is the program's.
    explicit Event(Handle handle, std::shared_ptr<Events> owner = nullptr) : handle(handle), owner(std::move(owner)) {}
    Event(const Event &) = delete;
    ~Event() override {
        if (owner) owner->give_back(handle);
    }

    void wait() override { driver().await_event(handle, UINT64_MAX); }
    bool finished() override { return driver().query_event.attempt(handle) != not_ready; }
    uint64_t nanoseconds_since(DeviceEvent &first) override;

    Handle handle;
    std::shared_ptr<Events> owner; // which gets it back
};

class Stream final : public gpu::DeviceStream {
public:
    // Without a list, it makes one.
    Stream(EnginePtr engine, Handle list, bool profiled);
    ~Stream() override { settle(); }

    // The handle of one of its events, which then lasts as long as the stream.
    Handle publish(const EventPtr &event);

private:
    Interval issue(const gpu::Work &work) override;
    void drain() override;
    void append(const gpu::Work &work);
    // An event that follows all commands so far.
    std::shared_ptr<Event> mark();

    Device &device_;
    std::shared_ptr<Events> events_;
    Owned own_list_;
    std::vector<EventPtr> published_;

public:
    Handle list;
};

} // namespace spinel::level_zero
