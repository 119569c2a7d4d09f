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
    if (!by_key_.contains(key)) by_key_[loaded->stored.key] = recent_.insert(recent_.begin(), loaded);
    while (std::ssize(recent_) > cache_capacity()) {
        by_key_.erase(recent_.back()->stored.key);
        evicted.splice(evicted.begin(), recent_, std::prev(recent_.end()));
    }
    return loaded;
}

} // namespace spinel::gpu
