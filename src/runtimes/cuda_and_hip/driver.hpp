// The functions that CUDA's driver and HIP's runtime have alike, declared here so that building needs no toolkit.
#pragma once

#include "gpu/shared_library.hpp"

namespace spinel::cuda_and_hip {

using gpu::created, gpu::Handle, gpu::Import, gpu::Owned;

constexpr int release_threshold = 4; // of a pool
constexpr unsigned untimed_event = 2;
constexpr int relaxed_capture = 2;

struct PoolProperties {
    int pinned = 1, handle_types = 0, on_device = 1, device;
    uint64_t reserved[9]{};
};

struct Driver {
    Driver(const gpu::SharedLibrary &library, bool is_hip) : library(library), is_hip(is_hip) {}
    const char *pick(const char *cuda, const char *hip) const { return is_hip ? hip : cuda; }

    const gpu::SharedLibrary library;
    const bool is_hip;
    const char *const name = pick("CUDA", "HIP");

    Import<unsigned> init{library, pick("cuInit", "hipInit")};
    Import<int *> device_count{library, pick("cuDeviceGetCount", "hipGetDeviceCount")};

    Import<void **, size_t> allocate{library, pick("cuMemAlloc_v2", "hipMalloc")};
    Import<void *> free{library, pick("cuMemFree_v2", "hipFree")};
    Import<Handle *, const PoolProperties *> create_pool{library, pick("cuMemPoolCreate", "hipMemPoolCreate")};
    Import<Handle, int, void *> set_pool_attribute{library, pick("cuMemPoolSetAttribute", "hipMemPoolSetAttribute")};
    Import<void **, size_t, Handle, Handle> allocate_in_stream{
        library, pick("cuMemAllocFromPoolAsync", "hipMallocFromPoolAsync")};
    Import<void *, Handle> free_in_stream{library, pick("cuMemFreeAsync", "hipFreeAsync")};

    Import<Handle *, unsigned> create_stream{library, pick("cuStreamCreate", "hipStreamCreateWithFlags")};
    Import<Handle> destroy_stream{library, pick("cuStreamDestroy_v2", "hipStreamDestroy")};
    Import<Handle> await_stream{library, pick("cuStreamSynchronize", "hipStreamSynchronize")};
    Import<Handle, Handle, unsigned> follow_event{library, pick("cuStreamWaitEvent", "hipStreamWaitEvent")};
    Import<Handle, int *> is_capturing{library, pick("cuStreamIsCapturing", "hipStreamIsCapturing")};
    Import<int *> exchange_capture_mode{
        library, pick("cuThreadExchangeStreamCaptureMode", "hipThreadExchangeStreamCaptureMode")};

    Import<Handle *, unsigned> create_event{library, pick("cuEventCreate", "hipEventCreateWithFlags")};
    Import<Handle> destroy_event{library, pick("cuEventDestroy_v2", "hipEventDestroy")};
    Import<Handle> await_event{library, pick("cuEventSynchronize", "hipEventSynchronize")};
    Import<Handle> query_event{library, pick("cuEventQuery", "hipEventQuery")};
    Import<Handle, Handle> record_event{library, pick("cuEventRecord", "hipEventRecord")};
    Import<float *, Handle, Handle> elapsed_time{library, pick("cuEventElapsedTime", "hipEventElapsedTime")};

    Import<Handle *, const void *> load_module{library, pick("cuModuleLoadData", "hipModuleLoadData")};
    Import<Handle> unload_module{library, pick("cuModuleUnload", "hipModuleUnload")};
    Import<Handle *, Handle, const char *> module_function{library,
                                                           pick("cuModuleGetFunction", "hipModuleGetFunction")};
};

} // namespace spinel::cuda_and_hip
