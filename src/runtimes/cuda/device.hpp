// NVIDIA GPUs, each through its primary context: the one that CUDA's runtime API uses.
#pragma once

#include <set>

#include "gpu/program.hpp"
#include "runtimes/cuda/driver.hpp"

namespace spinel::cuda {

size_t device_count();
// Empty, or a semicolon and the cause.
std::string why_no_devices();
EnginePtr create_engine(int ordinal);

// It lasts as long as the process.
class Device final : public gpu::Device {
public:
    explicit Device(int ordinal);

    std::string compiler() const override;
    Bytes compile(const std::string &source) const override;
    std::unique_ptr<gpu::Module> load(const Bytes &binary) const override;
    StoragePtr allocate(size_t bytes) const override;
    std::unique_ptr<gpu::VendorCall> delegate(const Contract &step, const gpu::Generation &generation) const override;

    // A graph may need these after their primitive is gone.
    void keep_for_graphs(const gpu::Launches &launches, const StoragePtr *constants);

    const int ordinal;
    Handle context = nullptr, pool = nullptr;

private:
    std::mutex mutex_;
    std::set<std::shared_ptr<const void>> captured_;
};

// Refuses an engine of another runtime.
Device &device_of(const Engine &engine);

// Makes a device's context current. Calls that do not touch a capturing stream then leave its capture alone.
class Current {
public:
    explicit Current(const Device &device) {
        driver().push_context.attempt(device.context), driver().exchange_capture_mode.attempt(&mode_);
    }
    Current(const Current &) = delete;
    ~Current() {
        Handle popped = nullptr;
        driver().exchange_capture_mode.attempt(&mode_), driver().pop_context.attempt(&popped);
    }

private:
    int mode_ = relaxed_capture;
};

} // namespace spinel::cuda
