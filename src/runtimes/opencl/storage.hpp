// Memory on an OpenCL device: a buffer, or a pointer to unified shared memory.
#pragma once

#include "gpu/staged_storage.hpp"
#include "runtimes/opencl/device.hpp"

namespace spinel::opencl {

class DeviceStorage final : public gpu::StagedStorage {
public:
    static StoragePtr allocate(const Device &device, size_t bytes, bool unified);
    static StoragePtr wrap(const Device &device, void *handle, bool unified);

    // It releases or frees `handle` if `owned`.
    DeviceStorage(const Device &device, void *handle, bool unified, bool owned);
    DeviceStorage(const DeviceStorage &) = delete;
    ~DeviceStorage() override;

    const bool unified;

private:
    void exchange(void *host, size_t bytes, bool inward) const override;
    cl_mem buffer() const { return static_cast<cl_mem>(handle()); }

    std::shared_ptr<const Device> device_;
    bool owned_;
};

} // namespace spinel::opencl
