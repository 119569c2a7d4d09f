// Stands in for libamdhip64.so.6, over the CUDA driver.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "layer.h"

namespace {

constexpr int invalid_value = 1;

thread_local int current = 0, last_error = 0;
std::atomic<int> live_objects = 0;

template <class... Arguments> int cuda(const char *function, Arguments... arguments) {
    return forward_to("libcuda.so.1", function, arguments...);
}

void *context_of(int device) {
    void *context = nullptr;
    cuda("cuDevicePrimaryCtxRetain", &context, device);
    return context;
}

// On the thread's current device.
template <class... Arguments> int call(const char *function, Arguments... arguments) {
    void *context = context_of(current);
    cuda("cuCtxPushCurrent_v2", context);
    const int result = cuda(function, arguments...);
    cuda("cuCtxPopCurrent_v2", &context);
    return result ? last_error = result : 0;
}

int counted(int change, int result) { return live_objects += result ? 0 : change, result; }

template <class T> void put(char *structure, size_t offset, T value) {
    std::memcpy(structure + offset, &value, sizeof value);
}

} // namespace

extern "C" {

/// The allocations, streams and events that exist.
int spinel_test_live_objects() { return live_objects; }

int hipInit(unsigned flags) { return cuda("cuInit", flags); }
int hipGetLastError() { return std::exchange(last_error, 0); }
int hipDrvGetErrorName(int error, const char **name) { return cuda("cuGetErrorName", error, name); }
int hipGetDeviceCount(int *count) { return cuda("cuDeviceGetCount", count); }
int hipGetDevice(int *device) { return *device = current, 0; }
int hipSetDevice(int device) { return current = device, 0; }
int hipDeviceSynchronize() { return call("cuCtxSynchronize"); }
int hipGetDevicePropertiesR0600(char *properties, int /*device*/) {
    std::memset(properties, 0, 1472);
    put(properties, 296, size_t{64} << 10), put(properties, 388, 104);
    std::strcpy(properties, "Emulated GPU");
    std::ranges::copy(architecture() + ":sramecc+:xnack-", properties + 1160);
    return 0;
}

int hipMalloc(void **address, size_t bytes) { return counted(1, call("cuMemAlloc_v2", address, bytes)); }
int hipFree(void *address) { return counted(-1, call("cuMemFree_v2", address)); }
int hipMemPoolCreate(void **pool, const void *properties) { return call("cuMemPoolCreate", pool, properties); }
int hipMemPoolSetAttribute(void *pool, int which, void *value) {
    return call("cuMemPoolSetAttribute", pool, which, value);
}
int hipMallocFromPoolAsync(void **address, size_t bytes, void *pool, void *stream) {
    return counted(1, call("cuMemAllocFromPoolAsync", address, bytes, pool, stream));
}
int hipFreeAsync(void *address, void *stream) { return counted(-1, call("cuMemFreeAsync", address, stream)); }
int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream) {
    return kind == 4 ? call("cuMemcpyAsync", to, from, bytes, stream) : invalid_value;
}
int hipMemsetAsync(void *to, int value, size_t bytes, void *stream) {
    return call("cuMemsetD8Async", to, static_cast<unsigned char>(value), bytes, stream);
}

int hipStreamCreateWithFlags(void **stream, unsigned flags) {
    return counted(1, call("cuStreamCreate", stream, flags));
}
int hipStreamDestroy(void *stream) { return counted(-1, call("cuStreamDestroy_v2", stream)); }
int hipStreamSynchronize(void *stream) { return call("cuStreamSynchronize", stream); }
int hipStreamWaitEvent(void *stream, void *event, unsigned flags) {
    return call("cuStreamWaitEvent", stream, event, flags);
}
int hipStreamIsCapturing(void *stream, int *status) { return call("cuStreamIsCapturing", stream, status); }
int hipThreadExchangeStreamCaptureMode(int *mode) { return call("cuThreadExchangeStreamCaptureMode", mode); }
int hipLaunchHostFunc(void *stream, void (*task)(void *), void *data) {
    return call("cuLaunchHostFunc", stream, task, data);
}
int hipStreamGetDevice(void *stream, int *device) {
    void *context = nullptr;
    if (const int result = call("cuStreamGetCtx", stream, &context)) return result;
    for (*device = 0; context_of(*device) != context;) ++*device;
    return 0;
}

int hipEventCreateWithFlags(void **event, unsigned flags) { return counted(1, call("cuEventCreate", event, flags)); }
int hipEventDestroy(void *event) { return counted(-1, call("cuEventDestroy_v2", event)); }
int hipEventSynchronize(void *event) { return call("cuEventSynchronize", event); }
int hipEventQuery(void *event) { return cuda("cuEventQuery", event); }
int hipEventRecord(void *event, void *stream) { return call("cuEventRecord", event, stream); }
int hipEventElapsedTime(float *milliseconds, void *start, void *end) {
    return call("cuEventElapsedTime", milliseconds, start, end);
}

int hipModuleLoadData(void **module, const void *image) { return call("cuModuleLoadData", module, image); }
int hipModuleUnload(void *module) { return call("cuModuleUnload", module); }
int hipModuleGetFunction(void **function, void *module, const char *name) {
    constexpr int dynamic_shared_bytes = 8;
    const int result = call("cuModuleGetFunction", function, module, name);
    return result ? result : call("cuFuncSetAttribute", *function, dynamic_shared_bytes, 64 << 10);
}
int hipModuleLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                          unsigned depth, unsigned shared_bytes, void *stream, void **parameters, void **extra) {
    const struct {
        unsigned sizes[7];
        void *stream, *attributes[2];
    } config{{x, y, z, width, height, depth, shared_bytes}, stream, {}};
    return call("cuLaunchKernelEx", &config, function, parameters, extra);
}
}
