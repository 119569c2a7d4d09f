// What a GPU runtime provides to the generated programs.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/engine.hpp"
#include "gpu/kernel.hpp"
#include "gpu/kernel_store.hpp"
#include "gpu/shared_library.hpp"

namespace spinel::gpu {

// A binary that is loaded on a device.
class Module {
public:
    virtual ~Module() = default;
    virtual Handle handle() const = 0;
    // The runtime's handle of a kernel, ready for its launches.
    virtual Handle function(const Kernel &kernel) const = 0;
};

struct LoadedKernel {
    StoredKernel stored;
    std::unique_ptr<Module> module;
    Handle function;

    Dim bytes() const { return std::ssize(stored.key) + 2 * std::ssize(stored.binary); } // the driver has a copy
};

struct Work;

// A step that a vendor's library computes.
class VendorCall {
public:
    virtual ~VendorCall() = default;
    virtual void run(const Work &work, Stream &stream) const = 0;

    const char *name = "";
    Dim workspace_bytes = 0;
};

// Engines on the same device share one.
class Device {
public:
    explicit Device(Hardware given) : hardware(std::move(given)), prelude_(prelude(hardware)) {}
    virtual ~Device() = default;

    // Names the compiler, its version and its options.
    virtual std::string compiler() const = 0;
    virtual Bytes compile(const std::string &source) const = 0;
    virtual std::unique_ptr<Module> load(const Bytes &binary) const = 0;
    virtual StoragePtr allocate(size_t bytes) const = 0;
    // Null unless a library is present, takes the step and is quicker at it.
    virtual std::unique_ptr<VendorCall> delegate(const Contract &, const Generation &) const { return nullptr; }

    // Everything that a kernel's binary depends on.
    std::string key_of(const Kernel &kernel) const;
    // From memory, from `offered`, from the disk, or else from the compiler.
    std::shared_ptr<const LoadedKernel> obtain(const Kernel &kernel, std::span<const StoredKernel> offered);

    const Hardware hardware;
    std::string model; // as its driver names it
    std::mutex checking;
    std::map<std::string, bool> verdicts; // of self-checks

private:
    using Recent = std::list<std::shared_ptr<const LoadedKernel>>; // the latest first

    const std::string prelude_;
    std::mutex mutex_;
    Recent recent_;
    Dim recent_bytes_ = 0;
    std::unordered_map<std::string_view, Recent::iterator> by_key_;
};

// The one `Own` for a key, for as long as something refers to it. It is also found by its own `key()`.
template <class Own, class Key, class Make> std::shared_ptr<Own> shared_device(const Key &key, const Make &make) {
    static std::mutex mutex;
    static auto &devices = *new std::map<Key, std::weak_ptr<Own>>;
    const std::lock_guard lock(mutex);
    std::erase_if(devices, [](const auto &entry) { return entry.second.expired(); });
    std::shared_ptr<Own> device = devices[key].lock();
    if (!device) device = make(), devices[key] = devices[device->key()] = device;
    return device;
}

} // namespace spinel::gpu
