// The part of Level Zero 1.4 that Spinel calls, declared here so that building needs no headers.
#pragma once

#include "gpu/shared_library.hpp"

namespace spinel::level_zero {

using gpu::created, gpu::Handle, gpu::Import, gpu::Owned;

constexpr int not_ready = 1, invalid_enumeration = 0x7800000c, unsupported_enumeration = 0x7800000d;
constexpr uint32_t gpu_type = 1, computes = 1, in_order_list = 2, rounds_division = 64;
constexpr uint32_t synchronous = 1, asynchronous = 2;
constexpr uint32_t host_visible = 1, has_timestamps = 4, host_scope = 4;
enum class Format : uint32_t { spirv = 0, native = 1, opencl_c = 3 }; // the last is an extension of Intel's

// Each structure starts with its number, and a link to any extension.
#define STRUCTURE(number)   \
    uint32_t kind = number; \
    void *next = nullptr

struct DriverProperties {
    STRUCTURE(0x1);
    uint8_t uuid[16]{};
    uint32_t version = 0;
};
struct DeviceProperties {
    STRUCTURE(0x3);
    uint32_t type = 0, vendor = 0, id = 0, unused[3]{};
    uint64_t largest_allocation = 0;
    uint32_t unused_too[5]{}, cores_in_slice = 0, slices = 0;
    uint64_t nanoseconds_in_tick = 0;
    uint32_t timestamp_bits = 0, kernel_timestamp_bits = 0;
    uint8_t uuid[16]{};
    char name[256]{};
};
struct IpVersion {
    STRUCTURE(0x1000f);
    uint32_t version = 0;
};
struct ComputeProperties {
    STRUCTURE(0x4);
    uint32_t most_threads = 0, unused[6]{}, shared_bytes = 0, sub_groups[9]{};
};
struct ModuleProperties {
    STRUCTURE(0x5);
    uint32_t unused[3]{}, f32_flags = 0, rest[7]{};
};
struct QueueGroup {
    STRUCTURE(0x6);
    uint32_t flags = 0;
    size_t largest_pattern = 0;
    uint32_t queues = 0;
};
struct ContextDesc {
    STRUCTURE(0xd);
    uint32_t flags = 0;
};
struct QueueDesc {
    STRUCTURE(0xe);
    uint32_t group = 0, index = 0, flags = 0, mode = 0, priority = 0;
};
struct EventPoolDesc {
    STRUCTURE(0x10);
    uint32_t flags, count;
};
struct EventDesc {
    STRUCTURE(0x11);
    uint32_t index, signal_scope = host_scope, wait_scope = host_scope;
};
struct AllocationDesc {
    STRUCTURE(0x15);
    uint32_t flags = 0, ordinal = 0;
};
struct ModuleDesc {
    STRUCTURE(0x1b);
    Format format;
    size_t size;
    const void *input;
    const char *options;
    const void *constants = nullptr;
};
struct KernelDesc {
    STRUCTURE(0x1d);
    uint32_t flags = 0;
    const char *name;
};
#undef STRUCTURE

struct Timestamps {
    uint64_t start, end, start_in_context, end_in_context;
};

[[noreturn]] void complain(const char *function, int result);

struct Driver {
    // A command ends with the event that it signals, and those that it waits for.
    template <class... Own> using Command = Import<Handle, Own..., Handle, uint32_t, const Handle *>;

    gpu::SharedLibrary library{"the Level Zero loader", {"libze_loader.so.1"}, complain};
    Import<uint32_t> init{library, "zeInit"};
    Import<uint32_t *, Handle *> drivers{library, "zeDriverGet"};
    Import<Handle, DriverProperties *> driver_properties{library, "zeDriverGetProperties"};
    Import<Handle, uint32_t *, Handle *> devices{library, "zeDeviceGet"};
    Import<Handle, DeviceProperties *> device_properties{library, "zeDeviceGetProperties"};
    Import<Handle, ComputeProperties *> compute_properties{library, "zeDeviceGetComputeProperties"};
    Import<Handle, ModuleProperties *> module_properties{library, "zeDeviceGetModuleProperties"};
    Import<Handle, uint32_t *, QueueGroup *> queue_groups{library, "zeDeviceGetCommandQueueGroupProperties"};
    Import<Handle, const ContextDesc *, Handle *> create_context{library, "zeContextCreate"};
    Import<Handle> destroy_context{library, "zeContextDestroy"};

    Import<Handle, const AllocationDesc *, size_t, size_t, Handle, void **> allocate{library, "zeMemAllocDevice"};
    Import<Handle, void *> free{library, "zeMemFree"};

    Import<Handle, Handle, const QueueDesc *, Handle *> create_list{library, "zeCommandListCreateImmediate"};
    Import<Handle> destroy_list{library, "zeCommandListDestroy"};
    Import<Handle, uint32_t, const Handle *> follow_events{library, "zeCommandListAppendWaitOnEvents"};
    Command<> barrier{library, "zeCommandListAppendBarrier"};
    Command<void *, const void *, size_t> copy{library, "zeCommandListAppendMemoryCopy"};
    Command<Handle, const uint32_t *> launch{library, "zeCommandListAppendLaunchKernel"};

    Import<Handle, const EventPoolDesc *, uint32_t, const Handle *, Handle *> create_pool{library, "zeEventPoolCreate"};
    Import<Handle, const EventDesc *, Handle *> create_event{library, "zeEventCreate"};
    Import<Handle> destroy_pool{library, "zeEventPoolDestroy"}, destroy_event{library, "zeEventDestroy"},
        query_event{library, "zeEventQueryStatus"}, reset_event{library, "zeEventHostReset"};
    Import<Handle, uint64_t> await_event{library, "zeEventHostSynchronize"};
    Import<Handle, Timestamps *> timestamps{library, "zeEventQueryKernelTimestamp"};

    Import<Handle, Handle, const ModuleDesc *, Handle *, Handle *> create_module{library, "zeModuleCreate"};
    Import<Handle, size_t *, void *> binary{library, "zeModuleGetNativeBinary"},
        log{library, "zeModuleBuildLogGetString"};
    Import<Handle> destroy_module{library, "zeModuleDestroy"}, destroy_log{library, "zeModuleBuildLogDestroy"},
        destroy_kernel{library, "zeKernelDestroy"};
    Import<Handle, const KernelDesc *, Handle *> create_kernel{library, "zeKernelCreate"};
    Import<Handle, uint32_t, uint32_t, uint32_t> set_group_size{library, "zeKernelSetGroupSize"};
    Import<Handle, uint32_t, size_t, const void *> set_argument{library, "zeKernelSetArgumentValue"};
};

// Throws where there is no loader.
const Driver &driver();

// Answers a query that gives first the number of its results, and then those.
template <class T, class Count = uint32_t, class Query, class... Keys>
std::vector<T> list_of(const Query &query, Keys... keys) {
    Count count = 0;
    query(keys..., &count, nullptr);
    std::vector<T> values(count);
    if (count) query(keys..., &count, values.data());
    return values;
}

} // namespace spinel::level_zero
