// What a GPU runtime provides to the generated programs.
#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "core/engine.hpp"
#include "gpu/kernel.hpp"
#include "gpu/kernel_store.hpp"

namespace spinel::gpu {

// A binary that is loaded on a device.
class Module {
public:
    virtual ~Module() = default;
    // The runtime's handle of a kernel, ready for launches with that much shared memory.
    virtual void *function(const std::string &name, Dim shared_bytes) const = 0;
};

struct LoadedKernel {
    StoredKernel stored;
    std::unique_ptr<Module> module;
    void *function;
};

// A step that a vendor's library computes.
class VendorCall {
public:
    virtual ~VendorCall() = default;
    virtual void run(void *const *buffers, void *workspace, void *native_stream) const = 0;

    const char *name = "";
    Dim workspace_bytes = 0;
};

// Engines on the same device share one.
class Device {
public:
    explicit Device(Hardware hardware) : hardware(std::move(hardware)) {}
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

private:
    using Recent = std::list<std::shared_ptr<const LoadedKernel>>; // the latest first

    std::mutex mutex_;
    Recent recent_;
    std::unordered_map<std::string_view, Recent::iterator> by_key_;
};

} // namespace spinel::gpu
