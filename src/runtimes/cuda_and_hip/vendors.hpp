// The products that a vendor's library may take, in the terms of such libraries.
#pragma once

#include "runtimes/cuda_and_hip/stream.hpp"

namespace spinel::cuda_and_hip {

// A product of unquantized floating-point sides of one type, whose epilogue at most adds a bias to each column.
struct PlainProduct {
    Contract step;
    Operand result, bias;

    // The order of the libraries, which are column-major and so compute the transpose.
    std::array<Operand, 3> matrices() const { return {step.b.values, step.a.values, result}; }
    // Whether all three are strided matrices, with at most one batch axis.
    bool is_matmul() const;
};
std::optional<PlainProduct> as_large_and_plain(const Contract &step, const gpu::Generation &generation);

// A forward 2-D convolution of dense tensors with their channels last, and no bias. Pairs are a height and a width.
struct PlainConvolution {
    std::array<Operand, 3> operands; // the source, the filter and the result
    int images, in_channels, out_channels;
    std::array<int, 2> input{}, output{}, taps{}, padding{}, strides{}, dilations{};
};
std::optional<PlainConvolution> as_convolution(const PlainProduct &product);

// A library that is loaded once, with a handle for each device. The users of those handles take turns.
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

// The address of 0 or 1, as a factor in f32 or f64.
inline const void *factor(int value, bool wide = false) {
    static constexpr float floats[]{0, 1};
    static constexpr double doubles[]{0, 1};
    return wide ? static_cast<const void *>(doubles + value) : floats + value;
}

} // namespace spinel::cuda_and_hip
