// A Plan as launches on a device, and what the engines of all GPU runtimes share.
#pragma once

#include "gpu/device.hpp"

namespace spinel::gpu {

// A generated kernel, or else a vendor's call.
struct Launch {
    Kernel kernel;
    std::shared_ptr<const LoadedKernel> loaded{};
    std::shared_ptr<const VendorCall> vendor{};
};

// They take the Plan's buffers, then a workspace, then the tables.
struct Launches {
    void add(std::shared_ptr<const VendorCall> vendor);
    // Adds the kernels so far.
    void take(Generation &generation);
    void load(Device &device, std::span<const StoredKernel> offered = {});

    std::vector<Launch> list;
    int workspace = 0; // its number among the buffers
    Dim workspace_bytes = 0;
    Bytes table_bytes;
    StoragePtr tables;
    bool ready = false;
};

class DeviceEngine;

class DeviceProgram final : public Program {
public:
    DeviceProgram(Plan plan, DeviceEngine &engine);

    const char *name() const override { return name_.c_str(); }
    void prepare(std::span<const uint8_t> cache_blob) const override;
    Bytes cache_blob() const override;
    std::span<const uint8_t> cache_blob_id() const override;

    // Buffers that do not start at a multiple of 16 bytes need kernels of their own, which are built on first use.
    std::shared_ptr<const Launches> launches(const std::vector<int> &misaligned,
                                             std::span<const StoredKernel> offered = {}) const;

private:
    std::shared_ptr<Launches> generated(const std::vector<int> &misaligned) const;

    Plan plan_;
    DeviceEngine &engine_;
    int delegates_; // SPINEL_VENDOR_LIBRARIES
    std::string name_;
    mutable std::mutex mutex_;
    mutable std::map<std::vector<int>, std::shared_ptr<Launches>> variants_;
    mutable Bytes id_;
};

class DeviceEngine : public Engine {
public:
    explicit DeviceEngine(Device &own) : own_(own) { device = &own; }

    dnnl_engine_kind_t kind() const override { return dnnl_gpu; }
    StoragePtr allocate(size_t bytes) override { return own_.allocate(bytes); }
    MemoryDesc arrange_weights(const MemoryDesc &weights, const WeightsUse &use) const override;
    bool accepts(const Attention &step) const override { return can_generate(step, own_.hardware); }
    std::shared_ptr<const Program> compile(Plan plan) override {
        return std::make_shared<DeviceProgram>(std::move(plan), *this);
    }

    Device &gpu() const { return own_; }

private:
    Device &own_;
};

} // namespace spinel::gpu
