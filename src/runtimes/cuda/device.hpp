// NVIDIA GPUs, each through its primary context: the one that CUDA's runtime API uses.
#pragma once

#include "runtimes/cuda/driver.hpp"
#include "runtimes/cuda_and_hip/vendors.hpp"

namespace spinel::cuda {

using cuda_and_hip::created, cuda_and_hip::factor, cuda_and_hip::Owned, cuda_and_hip::PlainConvolution,
    cuda_and_hip::PlainProduct, cuda_and_hip::Stream, cuda_and_hip::Vendor;

class Device final : public cuda_and_hip::Device {
public:
    static constexpr const char *runtime = "CUDA";
    static const Driver &driver() { return cuda::driver(); }

    explicit Device(int ordinal);

    std::string compiler() const override;
    Bytes compile(const std::string &source) const override;
    int enter() const override { return driver().push_context.attempt(context_); }
    void leave(int previous) const override;
    bool owns(Handle stream) const override;
    void copy(void *to, const void *from, size_t bytes, Handle stream) const override {
        driver().copy(to, from, bytes, stream);
    }
    void allow_shared(Handle function, Dim bytes) const override {
        driver().set_function_attribute(function, dynamic_shared_bytes, int(bytes));
    }
    void launch(const gpu::Launch &launch, void **values, const gpu::Work &work, Handle stream) const override;
    std::unique_ptr<gpu::VendorCall> vendor_call(const PlainProduct &product,
                                                 const gpu::Generation &generation) const override;

private:
    Handle context_ = nullptr;
};
using Devices = cuda_and_hip::Devices<Device>;

// `first` is the address of the map's first element.
EncodedTensorMap encode(const gpu::TensorMap &map, void *first);

// Both give null, or throw, for a product that their library does not take.
std::unique_ptr<gpu::VendorCall> cublas_call(const Device &device, const PlainProduct &product);
std::unique_ptr<gpu::VendorCall> cudnn_call(const Device &device, const PlainProduct &product);

} // namespace spinel::cuda
