#include "graph/constant_cache.hpp"

#include <charconv>

#include "core/settings.hpp"

namespace spinel::graph {

// The variable reads like "cpu:1024;gpu:2048".
ConstantCache::ConstantCache(const char *kind) {
    const std::string setting = onednn_environment("GRAPH_CONSTANT_TENSOR_CACHE_CAPACITY");
    if (const size_t at = setting.find(kind); at != setting.npos)
        std::from_chars(setting.data() + at + std::string_view(kind).size(), setting.data() + setting.size(),
                        megabytes_);
    megabytes_ = std::min(megabytes_, unlimited);
}

// They outlive the static objects of the program, which may hold compiled partitions.
ConstantCache &ConstantCache::of(dnnl_engine_kind_t kind) {
    static auto *const cpu = new ConstantCache("cpu:"), *const gpu = new ConstantCache("gpu:");
    return kind == dnnl_gpu ? *gpu : *cpu;
}

size_t ConstantCache::capacity() const {
    const std::lock_guard lock(mutex_);
    return megabytes_;
}

void ConstantCache::set_capacity(size_t megabytes) {
    const std::lock_guard lock(mutex_);
    megabytes_ = std::min(megabytes, unlimited), bytes_ = 0, entries_.clear();
}

ConstantCache::Entry ConstantCache::find(const Key &key) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? Entry() : found->second;
}

void ConstantCache::offer(Key key, const Entry &entry) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end())
        found->second = entry;
    else if (entry.bytes <= (megabytes_ << 20) - bytes_)
        entries_.emplace(std::move(key), entry), bytes_ += entry.bytes;
}

void ConstantCache::forget(const void *owner) {
    const std::lock_guard lock(mutex_);
    for (auto own = entries_.lower_bound({owner}); own != entries_.end() && own->first[0] == owner;
         own = entries_.erase(own))
        bytes_ -= own->second.bytes;
}

} // namespace spinel::graph
