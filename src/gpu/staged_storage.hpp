// Device memory that the host reaches through a copy.
#pragma once

#include <map>
#include <mutex>

#include "core/engine.hpp"
#include "core/error.hpp"

namespace spinel::gpu {

class StagedStorage : public Storage {
public:
    void *map(size_t bytes) override {
        if (!handle()) return nullptr;
        Mapping mapping{std::make_unique_for_overwrite<std::byte[]>(bytes), bytes};
        void *data = mapping.data.get();
        exchange(data, bytes, false);
        const std::lock_guard lock(mutex_);
        mappings_[data] = std::move(mapping);
        return data;
    }

    void unmap(void *mapped) override {
        const std::lock_guard lock(mutex_);
        const auto found = mappings_.find(mapped);
        require(found != mappings_.end(), "the pointer is not a mapping of this memory");
        exchange(mapped, found->second.bytes, true);
        mappings_.erase(found);
    }

protected:
    using Storage::Storage;
    // Copies the first bytes to the device, or from it, and waits.
    virtual void exchange(void *host, size_t bytes, bool inward) const = 0;

private:
    struct Mapping {
        std::unique_ptr<std::byte[]> data;
        size_t bytes = 0;
    };

    std::mutex mutex_;
    std::map<void *, Mapping> mappings_;
};

} // namespace spinel::gpu
