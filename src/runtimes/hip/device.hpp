// AMD GPUs, through version 6 or 7 of HIP's runtime.
#pragma once

#include "runtimes/cuda_and_hip/vendors.hpp"

namespace spinel::hip {

using cuda_and_hip::created, cuda_and_hip::factor, cuda_and_hip::Handle, cuda_and_hip::Import, cuda_and_hip::Owned,
    cuda_and_hip::PlainConvolution, cuda_and_hip::PlainProduct, cuda_and_hip::Vendor;

// The fields of hipDeviceProp_t that matter here.
struct Properties {
    char name[256];
    char before_shared_bytes[40];
    size_t shared_bytes;
    char before_multiprocessors[84];
    int multiprocessors;
    char before_architecture[768];
    char architecture[256]; // with its features, as in gfx90a:xnack-
    char rest[56];
};
static_assert(sizeof(Properties) == 1472 && offsetof(Properties, architecture) == 1160);

struct Driver : cuda_and_hip::Driver {
    Driver();

    Import<int, const char **> error_name{library, "hipDrvGetErrorName"};
    Import<> clear_error{library, "hipGetLastError"}, await_device{library, "hipDeviceSynchronize"};
    Import<Properties *, int> properties{library, "hipGetDevicePropertiesR0600"};
    Import<int *> get_device{library, "hipGetDevice"};
    Import<int> set_device{library, "hipSetDevice"};
    Import<Handle, int *> stream_device{library, "hipStreamGetDevice"};
    Import<void *, const void *, size_t, int, Handle> copy{library, "hipMemcpyAsync"};
    Import<void *, int, size_t, Handle> fill{library, "hipMemsetAsync"};
    Import<Handle, void (*)(void *), void *> call_host{library, "hipLaunchHostFunc"};
    Import<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void **, void **>
        launch{library, "hipModuleLaunchKernel"};
};

class Device final : public cuda_and_hip::Device {
public:
    static constexpr const char *runtime = "HIP";
    // Throws where there is no runtime.
    static const Driver &driver();

    explicit Device(int ordinal);

    std::string compiler() const override;
    Bytes compile(const std::string &source) const override;
    int enter() const override;
    void leave(int previous) const override;
    bool owns(Handle stream) const override;
    void copy(void *to, const void *from, size_t bytes, Handle stream) const override;
    void unload(Handle module) const noexcept override;
    void launch(const gpu::Launch &launch, void **values, const gpu::Work &work, Handle stream) const override;
    std::unique_ptr<gpu::VendorCall> vendor_call(const PlainProduct &product,
                                                 const gpu::Generation &generation) const override;
    std::unique_ptr<cuda_and_hip::Stream> create_stream(EnginePtr engine, unsigned flags,
                                                        std::optional<Handle> given) const override;
};
using Devices = cuda_and_hip::Devices<Device>;

class Stream final : public cuda_and_hip::Stream {
public:
    using cuda_and_hip::Stream::Stream;
    ~Stream() override;

    // The libraries' handles, bound to this stream and made on first use. They throw where the library is absent.
    Handle rocblas();
    Handle miopen();

private:
    std::mutex making_;
    Owned rocblas_{nullptr, {}}, miopen_{nullptr, {}};
};

Owned rocblas_handle(Handle stream);
Owned miopen_handle(Handle stream);
// Both give null, or throw, for a product that their library does not take.
std::unique_ptr<gpu::VendorCall> rocblas_call(const PlainProduct &product);
std::unique_ptr<gpu::VendorCall> miopen_call(const Device &device, const PlainProduct &product);

} // namespace spinel::hip
