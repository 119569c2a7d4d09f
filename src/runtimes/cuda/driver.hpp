// The functions of CUDA's driver that HIP does not have alike.
#pragma once

#include "runtimes/cuda_and_hip/driver.hpp"

namespace spinel::cuda {

using cuda_and_hip::Handle, gpu::Import;

enum DeviceAttribute {
    multiprocessor_count = 16,
    capability_major = 75,
    capability_minor = 76,
    block_shared_bytes = 97
};
constexpr int dynamic_shared_bytes = 8; // of a function

struct LaunchAttribute {
    int id = 6; // the kernel may start early, and waits for the previous one itself
    alignas(8) int value[16]{1};
};

struct LaunchConfig {
    unsigned blocks[3], threads[3], shared_bytes;
    Handle stream;
    const LaunchAttribute *attributes;
    unsigned attribute_count;
};

struct alignas(128) EncodedTensorMap {
    uint64_t words[16];
};

struct Driver : cuda_and_hip::Driver {
    Driver();

    Import<int, const char **> error_name{library, "cuGetErrorName"}, error_string{library, "cuGetErrorString"};
    Import<int *, int> device{library, "cuDeviceGet"};
    Import<char *, int, int> device_name{library, "cuDeviceGetName"};
    Import<int *, int, int> device_attribute{library, "cuDeviceGetAttribute"};

    Import<Handle *, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
    Import<Handle> push_context{library, "cuCtxPushCurrent_v2"};
    Import<Handle *> pop_context{library, "cuCtxPopCurrent_v2"};

    Import<void *, const void *, size_t, Handle> copy{library, "cuMemcpyAsync"};
    Import<Handle, Handle *> stream_context{library, "cuStreamGetCtx"};
    Import<Handle, int, int> set_function_attribute{library, "cuFuncSetAttribute"};
    Import<const LaunchConfig *, Handle, void **, void **> launch{library, "cuLaunchKernelEx"};

    // After the extents and strides: the box or the corners, then the steps, interleave, swizzle, promotion and fill.
    Import<EncodedTensorMap *, int, unsigned, void *, const Dim *, const Dim *, const unsigned *, const unsigned *, int,
           int, int, int>
        encode_boxes{library, "cuTensorMapEncodeTiled"};
    Import<EncodedTensorMap *, int, unsigned, void *, const Dim *, const Dim *, const int *, const int *, unsigned,
           unsigned, const unsigned *, int, int, int, int>
        encode_windows{library, "cuTensorMapEncodeIm2col"};
};

// Throws where there is no driver.
const Driver &driver();

} // namespace spinel::cuda
