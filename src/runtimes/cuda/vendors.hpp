// cuBLASLt and cuDNN, for the plain large products at which they are quicker than the generated kernels.
#pragma once

#include "runtimes/cuda/device.hpp"

namespace spinel::cuda {

// A product of unquantized floating-point sides of one type, whose epilogue at most adds a bias to each column.
struct PlainProduct {
    const Contract &step;
    Operand result, bias;
};

// Null where the libraries are absent, do not take the step, or would be slower.
std::unique_ptr<gpu::VendorCall> vendor_call(const Device &device, Contract step, const gpu::Generation &generation);
// Both give null, or throw, for a product that their library does not take. The context must be current.
std::unique_ptr<gpu::VendorCall> cublas_call(const Device &device, const PlainProduct &product);
std::unique_ptr<gpu::VendorCall> cudnn_call(const Device &device, const PlainProduct &product);

inline void *address_of(const Operand &operand, void *const *buffers) {
    return static_cast<char *>(buffers[operand.buffer]) + bytes_of(operand.type, operand.layout.offset);
}

// A library that is loaded once, with a handle for each device. Its calls take turns.
template <class Functions> struct Vendor : Functions {
    // Null if the library is absent.
    static Vendor *get() {
        static Vendor *const loaded = []() -> Vendor * {
            try {
                return new Vendor;
            } catch (const Error &) {
                return nullptr;
            }
        }();
        return loaded;
    }

    Handle handle_for(const Device &device) {
        const std::lock_guard lock(mutex);
        Handle &handle = handles[device.ordinal];
        if (!handle) this->create(&handle);
        return handle;
    }

    std::mutex mutex;
    std::map<int, Handle> handles;
};

inline void vendor_failed(const char *function, int result) {
    fail(dnnl_runtime_error, function, " failed with status ", result);
}

} // namespace spinel::cuda
