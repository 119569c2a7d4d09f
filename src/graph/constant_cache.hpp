// What compiled partitions have made of their constant inputs, within a capacity for each kind of engine.
#pragma once

#include <map>
#include <mutex>

#include "core/engine.hpp"

namespace spinel::graph {

class ConstantCache {
public:
    using Key = std::vector<const void *>; // its owner comes first
    struct Entry {
        StoragePtr storage;
        size_t bytes = 0;
        EventPtr ready;
    };
    static constexpr size_t unlimited = std::numeric_limits<size_t>::max() >> 20;

    static ConstantCache &of(dnnl_engine_kind_t kind);

    // In megabytes. Setting it empties the cache.
    size_t capacity() const;
    void set_capacity(size_t megabytes);

    // Without storage if there is none.
    Entry find(const Key &key) const;
    // Keeps the entry if there is room, or in place of one with that key.
    void offer(Key key, const Entry &entry);
    void forget(const void *owner);

private:
    explicit ConstantCache(const char *kind);

    mutable std::mutex mutex_;
    std::map<Key, Entry> entries_;
    size_t megabytes_ = 0, bytes_ = 0;
};

} // namespace spinel::graph
