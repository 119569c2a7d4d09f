#include "runtimes/level_zero/stream.hpp"

namespace spinel::level_zero {

std::shared_ptr<Event> Events::take() {
    const std::lock_guard lock(mutex_);
    Handle event = nullptr;
    const auto signalled = [](Handle idle) { return driver().query_event.attempt(idle) != not_ready; };
    if (const auto found = std::ranges::find_if(idle_, signalled); found != idle_.end()) {
        driver().reset_event(event = *found), idle_.erase(found);
    } else {
        constexpr uint32_t pool_size = 256;
        const EventPoolDesc pool{.flags = host_visible | (timed_ ? has_timestamps : 0), .count = pool_size};
        if (events_.size() == pools_.size() * pool_size)
            pools_.push_back(
                created(driver().create_pool, driver().destroy_pool, device->context, &pool, 1, &device->id));
        const EventDesc desc{.index = uint32_t(events_.size() % pool_size)};
        event = events_.emplace_back(created(driver().create_event, driver().destroy_event, pools_.back().get(), &desc))
                    .get();
    }
    return std::make_shared<Event>(event, shared_from_this());
}

void Events::give_back(Handle event) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(event);
}

// Both events are those of barriers.
uint64_t Event::nanoseconds_since(DeviceEvent &first) {
    Timestamps before{}, after{};
    driver().timestamps(static_cast<Event &>(first).handle, &before), driver().timestamps(handle, &after);
    const DeviceProperties &properties = owner->device->properties;
    const uint64_t mask = UINT64_MAX >> (64 - std::clamp(properties.kernel_timestamp_bits, 1U, 64U));
    return ((after.end - before.end) & mask) * properties.nanoseconds_in_tick;
}

Stream::Stream(EnginePtr owner, Handle given, bool profiled)
    : DeviceStream(std::move(owner), true, profiled),
      device_(device_of(*engine)),
      events_(std::make_shared<Events>(device_.shared_from_this(), profiled)),
      own_list_(given ? Owned(nullptr, {}) : device_.create_list(asynchronous)),
      list(given ? given : own_list_.get()) {}

std::shared_ptr<Event> Stream::mark() {
    std::shared_ptr<Event> event = events_->take();
    driver().barrier(list, event->handle, 0, nullptr);
    return event;
}

Stream::Interval Stream::issue(const gpu::Work &work) {
    std::vector<Handle> awaited;
    for (const EventPtr &event : work.dependencies) awaited.push_back(static_cast<Event &>(*event).handle);
    if (!awaited.empty()) driver().follow_events(list, awaited.size(), awaited.data());
    const std::shared_ptr<Event> first = profiled ? mark() : nullptr;
    try {
        append(work);
    } catch (...) {
        hold(work, mark());
        throw;
    }
    const std::shared_ptr<Event> last = mark();
    hold(work, last);
    return {first, last};
}

// Barriers part the commands, because Level Zero 1.4 has no lists that are in order.
void Stream::append(const gpu::Work &work) {
    bool follows = false;
    const auto add = [&](const auto &command, auto... arguments) {
        if (std::exchange(follows, true)) driver().barrier(list, nullptr, 0, nullptr);
        command(list, arguments..., nullptr, 0, nullptr);
    };
    const auto move = [&](const gpu::Work::Copy &copy) {
        add(driver().copy, copy.target(), copy.source(), copy.bytes.size());
    };
    std::ranges::for_each(work.inward, move);
    for (const auto &[kernel, loaded, vendor] : work.launches->list) {
        const std::lock_guard lock(device_.launching);
        for (uint32_t i = 0; i < kernel.parameters.size(); ++i) {
            const uint64_t number = work.argument(kernel.parameters[i]).number;
            driver().set_argument(loaded->function, i, sizeof number, &number);
        }
        const uint32_t groups[]{uint32_t(kernel.blocks), 1, 1};
        add(driver().launch, loaded->function, groups);
    }
    std::ranges::for_each(work.outward, move);
}

void Stream::drain() {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Event> last = mark();
    lock.unlock(), last->wait();
}

Handle Stream::publish(const EventPtr &event) {
    const std::lock_guard lock(mutex_);
    return static_cast<Event &>(*published_.emplace_back(event)).handle;
}

} // namespace spinel::level_zero
