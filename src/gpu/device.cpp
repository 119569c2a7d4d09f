#include "gpu/device.hpp"

#include "core/error.hpp"
#include "core/settings.hpp"

namespace spinel::gpu {

std::string Device::key_of(const Kernel &kernel) const {
    return "// " + compiler() + '\n' + prelude_ + kernel.source();
}

std::shared_ptr<const LoadedKernel> Device::obtain(const Kernel &kernel, std::span<const StoredKernel> offered) {
    std::string key = key_of(kernel);
    std::unique_lock lock(mutex_);
    if (const auto found = by_key_.find(key); found != by_key_.end()) {
        recent_.splice(recent_.begin(), recent_, found->second);
        return recent_.front();
    }
    lock.unlock();

    const auto given = std::ranges::find(offered, key, &StoredKernel::key);
    const auto loaded = std::make_shared<LoadedKernel>();
    if (given != offered.end())
        loaded->stored = *given;
    else if (std::optional<StoredKernel> found = read_from_disk(key))
        loaded->stored = std::move(*found);
    else
        write_to_disk(loaded->stored = {key, compile(key)});
    loaded->module = load(loaded->stored.binary);
    loaded->function = loaded->module->function(kernel);

    Recent evicted; // unloading waits for the device, so it comes after the lock
    const std::lock_guard guard(mutex_);
    if (Recent added{loaded}; by_key_.emplace(loaded->stored.key, added.begin()).second)
        recent_.splice(recent_.begin(), added), recent_bytes_ += loaded->bytes();
    for (const Dim room = cache_bytes(); std::ssize(recent_) > cache_capacity() || recent_bytes_ > room;) {
        by_key_.erase(recent_.back()->stored.key), recent_bytes_ -= recent_.back()->bytes();
        evicted.splice(evicted.begin(), recent_, std::prev(recent_.end()));
    }
    return loaded;
}

} // namespace spinel::gpu
