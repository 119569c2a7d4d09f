// Stands in for libcuda.so.1, with two devices of the capability in SPINEL_TEST_CAPABILITY. All work finishes before
// its call returns. A real GPU's binary loads too, and its kernels do nothing.
#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <vector>

#include "launch.h"

namespace {

constexpr int success = 0, invalid_value = 1, out_of_memory = 2, invalid_context = 201, invalid_image = 200;
using Clock = std::chrono::steady_clock;

int contexts[2];
thread_local std::vector<void *> current;

int capability() { return std::stoi(std::getenv("SPINEL_TEST_CAPABILITY")); }
int shared_limit() { return (capability() == 90 ? 227 : capability() == 80 ? 163 : 64) << 10; }
template <class T> int give(T *result, const std::type_identity_t<T> &value) { return *result = value, success; }
template <class T> int destroy(T *object) { return delete object, success; }

int describe_tensor(emulated::TensorMap &map, int type, unsigned rank, char *first, const uint64_t *extents,
                    const uint64_t *strides, const unsigned *steps) {
    map.first = first, map.rank = rank, map.element_bytes = type < 2 ? type + 1 : 4;
    std::copy_n(extents, rank, map.extents), std::copy_n(strides, rank - 1, map.strides),
        std::copy_n(steps, rank, map.steps);
    const bool aligned = reinterpret_cast<uintptr_t>(first) % 16 == 0
                         && std::ranges::all_of(map.strides, [](uint64_t stride) { return stride % 16 == 0; });
    return aligned && map.box[0] * map.element_bytes == 128 && map.box[1] <= 256 && std::ranges::max(map.steps) <= 8
               ? success
               : invalid_value;
}

struct LaunchConfig {
    unsigned blocks[3], threads[3], shared_bytes;
};

} // namespace

extern "C" {

int cuGetErrorName(int error, const char **name) {
    return give(name, error == out_of_memory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR");
}
int cuGetErrorString(int error, const char **text) {
    return give(text, error == out_of_memory ? "out of memory" : "an invalid call");
}
int cuInit(unsigned) { return success; }
int cuDeviceGetCount(int *count) { return give(count, std::size(contexts)); }
int cuDeviceGet(int *device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetName(char *name, int size, int) { return std::snprintf(name, size, "Emulated GPU"), success; }
int cuDeviceGetAttribute(int *value, int which, int) {
    return give(value, which == 16   ? 132
                       : which == 75 ? capability() / 10
                       : which == 76 ? capability() % 10
                                     : shared_limit());
}

int cuDevicePrimaryCtxRetain(void **context, int device) { return give(context, contexts + device); }
int cuCtxPushCurrent_v2(void *context) { return current.push_back(context), success; }
int cuCtxPopCurrent_v2(void **context) { return *context = current.back(), current.pop_back(), success; }

int cuCtxSynchronize() { return success; }

int cuMemAlloc_v2(void **address, size_t bytes) {
    return current.empty() ? invalid_context : (*address = emulated::allocate(bytes)) ? success : out_of_memory;
}
int cuMemFree_v2(void *address) { return emulated::release(address) ? success : invalid_value; }
int cuMemPoolCreate(void **pool, const void *) { return give(pool, current.back()); }
int cuMemPoolSetAttribute(void *, int, void *) { return success; }
int cuMemAllocFromPoolAsync(void **address, size_t bytes, void *, void *) { return cuMemAlloc_v2(address, bytes); }
int cuMemFreeAsync(void *address, void *) { return cuMemFree_v2(address); }
int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *) { return std::memcpy(to, from, bytes), success; }

int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, void *) {
    return std::memset(to, value, bytes), success;
}
int cuLaunchHostFunc(void *, void (*task)(void *), void *data) { return task(data), success; }

// A stream holds its context.
int cuStreamCreate(void ***stream, unsigned) { return give(stream, new void *(current.back())); }
int cuStreamDestroy_v2(void **stream) { return destroy(stream); }
int cuStreamSynchronize(void *) { return success; }
int cuStreamGetCtx(void **stream, void **context) { return give(context, stream ? *stream : current.back()); }
int cuStreamWaitEvent(void *, void *, unsigned) { return success; }
int cuStreamIsCapturing(void *, int *status) { return give(status, 0); }
int cuThreadExchangeStreamCaptureMode(int *) { return success; }

int cuEventCreate(Clock::time_point **event, unsigned) { return give(event, new Clock::time_point); }
int cuEventDestroy_v2(Clock::time_point *event) { return destroy(event); }
int cuEventSynchronize(void *) { return success; }
int cuEventQuery(void *) { return success; }
int cuEventRecord(Clock::time_point *event, void *) { return give(event, Clock::now()); }
int cuEventElapsedTime(float *milliseconds, const Clock::time_point *start, const Clock::time_point *end) {
    return give(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}

int cuModuleLoadData(void **module, const Elf64_Ehdr *image) {
    if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return invalid_image;
    if (image->e_machine == EM_CUDA || image->e_machine == EM_AMDGPU) return give(module, nullptr);
    const auto path =
        std::filesystem::temp_directory_path() / ("spinel_module_" + std::to_string(std::random_device()()));
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char *>(image),
               static_cast<long>(image->e_shoff + image->e_shnum * image->e_shentsize));
    *module = dlopen(path.c_str(), RTLD_NOW);
    std::filesystem::remove(path);
    return *module ? success : invalid_image;
}
int cuModuleUnload(void *module) { return module ? dlclose(module) : success; }
int cuModuleGetFunction(void **function, void *module, const char *name) {
    return give(function, module ? dlsym(module, (std::string(name) + "_function").c_str()) : nullptr);
}
int cuFuncSetAttribute(void *, int, int shared_bytes) {
    return shared_bytes <= shared_limit() ? success : invalid_value;
}

int cuLaunchKernelEx(const LaunchConfig *config, const emulated::Function *function, void **parameters, void **) {
    if (current.empty()) return invalid_context;
    if (config->blocks[0] == 0 || config->threads[0] > 1024) return invalid_value;
    if (!function) return success;
    if (config->threads[0] != function->threads || config->blocks[0] % function->cluster) return invalid_value;
    return emulated::launch(*function, config->blocks[0], config->shared_bytes, parameters), success;
}

int cuTensorMapEncodeTiled(emulated::TensorMap *map, int type, unsigned rank, char *first, const uint64_t *extents,
                           const uint64_t *strides, const unsigned *box, const unsigned *steps, int, int, int, int) {
    std::copy_n(box, rank, (*map = {}).box);
    return describe_tensor(*map, type, rank, first, extents, strides, steps);
}

int cuTensorMapEncodeIm2col(emulated::TensorMap *map, int type, unsigned rank, char *first, const uint64_t *extents,
                            const uint64_t *strides, const int *lower, const int *upper, unsigned channels,
                            unsigned positions, const unsigned *steps, int, int, int, int) {
    (*map = {}).windows = true, map->box[0] = channels, map->box[1] = positions;
    std::copy_n(lower, rank - 2, map->lower), std::copy_n(upper, rank - 2, map->upper);
    return describe_tensor(*map, type, rank, first, extents, strides, steps);
}
}
