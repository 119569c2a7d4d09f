// A Level Zero device within one context, and the engine on it.
#pragma once

#include <atomic>

#include "gpu/program.hpp"
#include "runtimes/level_zero/driver.hpp"

namespace spinel::level_zero {

// The GPUs of every driver, each after its driver. Throws where there is no loader.
std::vector<std::pair<Handle, Handle>> list_devices();
// Without a context, engines on the device share one of the library's.
EnginePtr create_engine(Handle owner, Handle id, Handle context = nullptr);

// It lasts as long as its engines and memory.
class Device final : public gpu::Device, public std::enable_shared_from_this<Device> {
public:
    Device(Handle owner, Handle id, Handle context);

    std::string compiler() const override { return compiler_; }
    Bytes compile(const std::string &source) const override;
    std::unique_ptr<gpu::Module> load(const Bytes &binary) const override;
    StoragePtr allocate(size_t bytes) const override;

    std::pair<Handle, Handle> key() const { return {id, context}; }
    // An immediate list, in order if the driver has such lists.
    Owned create_list(uint32_t mode) const;
    // Waits for the copy, and for no stream.
    void copy(void *to, const void *from, size_t bytes) const;

private:
    // Null if the driver does not know the format.
    Owned build(Format format, const void *input, size_t size) const;

    std::shared_ptr<void> own_context_; // its modules share it
    std::string options_, compiler_;
    mutable std::atomic<bool> takes_opencl_c_ = true;
    mutable std::mutex copying_;
    Owned copying_list_{nullptr, {}};

public:
    Handle owner, id, context; // the first is the driver
    const DeviceProperties properties;
    std::mutex launching; // a kernel holds its arguments until it is appended
};

// Refuses an engine of another runtime.
Device &device_of(const Engine &engine);

} // namespace spinel::level_zero
