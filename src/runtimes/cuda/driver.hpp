// The part of the CUDA driver's API that Spinel calls, declared here so that building needs no toolkit.
#pragma once

#include "gpu/shared_library.hpp"

namespace spinel::cuda {

using Handle = void *; // a context, stream, event, module, function or pool
using gpu::Import;

using Owned = std::unique_ptr<void, int (*)(Handle)>;
template <class... Parameters>
Owned created(const Import<Handle *, Parameters...> &create, const Import<Handle> &destroy,
              std::type_identity_t<Parameters>... arguments) {
    Handle handle = nullptr;
    create(&handle, arguments...);
    return {handle, destroy.attempt};
}

enum DeviceAttribute {
    multiprocessor_count = 16,
    capability_major = 75,
    capability_minor = 76,
    block_shared_bytes = 97
};
constexpr int dynamic_shared_bytes = 8; // of a function
constexpr int release_threshold = 4;    // of a pool
constexpr unsigned untimed_event = 2;
constexpr int relaxed_capture = 2;

struct PoolProperties {
    int pinned = 1, handle_types = 0, on_device = 1, device;
    uint64_t reserved[9]{};
};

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

struct Driver {
    Driver();

    gpu::SharedLibrary library;
    Import<int, const char **> error_name{library, "cuGetErrorName"}, error_string{library, "cuGetErrorString"};
    Import<unsigned> init{library, "cuInit"};
    Import<int *> device_count{library, "cuDeviceGetCount"};
    Import<int *, int> device{library, "cuDeviceGet"};
    Import<int *, int, int> device_attribute{library, "cuDeviceGetAttribute"};

    Import<Handle *, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
    Import<Handle> push_context{library, "cuCtxPushCurrent_v2"};
    Import<Handle *> pop_context{library, "cuCtxPopCurrent_v2"};

    Import<void **, size_t> allocate{library, "cuMemAlloc_v2"};
    Import<void *> free{library, "cuMemFree_v2"};
    Import<Handle *, const PoolProperties *> create_pool{library, "cuMemPoolCreate"};
    Import<Handle, int, void *> set_pool_attribute{library, "cuMemPoolSetAttribute"};
    Import<void **, size_t, Handle, Handle> allocate_in_stream{library, "cuMemAllocFromPoolAsync"};
    Import<void *, Handle> free_in_stream{library, "cuMemFreeAsync"};
    Import<void *, const void *, size_t, Handle> copy{library, "cuMemcpyAsync"};

    Import<Handle *, unsigned> create_stream{library, "cuStreamCreate"};
    Import<Handle> destroy_stream{library, "cuStreamDestroy_v2"}, await_stream{library, "cuStreamSynchronize"};
    Import<Handle, Handle *> stream_context{library, "cuStreamGetCtx"};
    Import<Handle, Handle, unsigned> follow_event{library, "cuStreamWaitEvent"};
    Import<Handle, int *> is_capturing{library, "cuStreamIsCapturing"};
    Import<int *> exchange_capture_mode{library, "cuThreadExchangeStreamCaptureMode"};

    Import<Handle *, unsigned> create_event{library, "cuEventCreate"};
    Import<Handle> destroy_event{library, "cuEventDestroy_v2"}, await_event{library, "cuEventSynchronize"};
    Import<Handle, Handle> record_event{library, "cuEventRecord"};
    Import<float *, Handle, Handle> elapsed_time{library, "cuEventElapsedTime"};

    Import<Handle *, const void *> load_module{library, "cuModuleLoadData"};
    Import<Handle> unload_module{library, "cuModuleUnload"};
    Import<Handle *, Handle, const char *> module_function{library, "cuModuleGetFunction"};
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
