// A Level Zero driver with one GPU, which is the first OpenCL device. Its lists run out of order, and it aborts if an
// object is destroyed while a command needs it. With SPINEL_TEST_ARCHITECTURE as dg2 or pvc, the GPU has DPAS.
#include <CL/cl_ext.h>
#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace {

// clang-format off
constexpr const char *dpas =
#include "dpas.inc"
;
// clang-format on

constexpr auto success = ZE_RESULT_SUCCESS;
ze_result_t result_of(cl_int status) { return status ? ZE_RESULT_ERROR_UNKNOWN : success; }

void insist(bool condition, const char *fault) {
    if (!condition) std::fprintf(stderr, "test driver: %s\n", fault), std::abort();
}

std::string architecture() {
    const char *name = std::getenv("SPINEL_TEST_ARCHITECTURE");
    return name ? name : "";
}

cl_platform_id platform;
cl_device_id device;
cl_context context; // every Level Zero context is this one
std::atomic<int> live_objects = 0;

#define INTEL(name) reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform, #name))

using Command = std::shared_ptr<_cl_event>;

bool has_ended(cl_event event) {
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status <= CL_COMPLETE;
}

struct Object {
    Object() { ++live_objects; }
    Object(const Object &) = delete;
    ~Object() {
        insist(std::ranges::all_of(uses, has_ended, &Command::get), "an object was destroyed while it was in use");
        --live_objects;
    }
    void note(const Command &command) {
        std::erase_if(uses, [](const Command &use) { return has_ended(use.get()); });
        uses.push_back(command);
    }
    std::vector<Command> uses;
};

std::recursive_mutex mutex;
auto &allocations = *new std::map<const void *, std::pair<size_t, Object>>;

Object *allocation_at(const void *address) {
    const auto next = allocations.upper_bound(address);
    if (next == allocations.begin()) return nullptr;
    auto &[first, entry] = *std::prev(next);
    return address < static_cast<const char *>(first) + entry.first ? &entry.second : nullptr;
}

} // namespace

struct _ze_driver_handle_t {};
struct _ze_device_handle_t {};
struct _ze_context_handle_t : Object {};
struct _ze_event_pool_handle_t : Object {
    ze_event_pool_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, 0, 0};
    int events = 0;
};
struct _ze_event_handle_t : Object {
    ze_event_pool_handle_t pool = nullptr;
    Command signalled{clCreateUserEvent(context, nullptr), clReleaseEvent};
    uint64_t time = 0;
};
struct _ze_command_list_handle_t : Object {
    // It is never released: Intel's runtime hangs if one of its own threads drops the last reference.
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
    bool is_synchronous = false;
};
struct _ze_module_handle_t : Object {
    std::shared_ptr<_cl_program> program;
};
struct _ze_module_build_log_handle_t : Object {
    std::string text;
};
struct _ze_kernel_handle_t : Object {
    std::shared_ptr<_cl_kernel> kernel;
    size_t group_size = 0;
    std::map<uint32_t, void *> pointers;
};

namespace {

template <class T> ze_result_t create(T **handle) { return *handle = new T, success; }
template <class T> ze_result_t destroy(T *handle) { return delete handle, success; }
template <class T> ze_result_t only(uint32_t *count, T **handles) {
    static T one;
    if (handles) *handles = &one;
    return *count = 1, success;
}

ze_result_t init(ze_init_flags_t) {
    if (context) return success;
    if (clGetPlatformIDs(1, &platform, nullptr) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr))
        return ZE_RESULT_ERROR_UNINITIALIZED;
    return context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), success;
}

ze_result_t describe(ze_device_handle_t, ze_device_properties_t *properties) {
    insist(properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, "the properties have the wrong type");
    *properties = {properties->stype,
                   properties->pNext,
                   ZE_DEVICE_TYPE_GPU,
                   0x8086,
                   1,
                   0,
                   0,
                   0,
                   1 << 30,
                   1,
                   0,
                   8,
                   8,
                   16,
                   4,
                   8,
                   10,
                   36,
                   32,
                   {},
                   "A test GPU"};
    if (auto *ip = static_cast<uint32_t *>(properties->pNext); ip && ip[0] == 0x1000f && !architecture().empty())
        ip[4] = 12 << 22 | (architecture() == "dg2" ? 55 << 14 | 8 : 60 << 14 | 7);
    return success;
}

ze_result_t signal(ze_event_handle_t event) {
    event->time = std::chrono::steady_clock::now().time_since_epoch().count() / 10 & 0xffffffff;
    const Command signalled = event->signalled; // the event may be destroyed at once
    return result_of(clSetUserEventStatus(signalled.get(), CL_COMPLETE));
}

template <class Function, class... Arguments>
ze_result_t append(ze_command_list_handle_t list, std::vector<Object *> used, ze_event_handle_t finished,
                   uint32_t count, ze_event_handle_t *events, Function enqueue, Arguments... arguments) {
    std::vector<cl_event> awaited(count);
    for (uint32_t i = 0; i < count; ++i) awaited[i] = events[i]->signalled.get();
    cl_event event = nullptr;
    if (const cl_int status = enqueue(list->queue, arguments..., count, count ? awaited.data() : nullptr, &event))
        return result_of(status);
    const Command command(event, clReleaseEvent);
    used.push_back(list);
    for (Object *object : used)
        if (object) object->note(command);
    if (finished) {
        insist(!has_ended(finished->signalled.get()), "an event was used again without a reset");
        finished->note(finished->signalled);
        clSetEventCallback(
            event, CL_COMPLETE, [](cl_event, cl_int, void *own) { signal(static_cast<ze_event_handle_t>(own)); },
            finished);
    }
    return result_of(list->is_synchronous ? clWaitForEvents(1, &event) : clFlush(list->queue));
}

ze_result_t barrier(ze_command_list_handle_t list, ze_event_handle_t finished, uint32_t count,
                    ze_event_handle_t *events) {
    const std::lock_guard lock(mutex);
    return append(list, {}, finished, count, events, clEnqueueBarrierWithWaitList);
}

ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t bytes, ze_event_handle_t finished,
                 uint32_t count, ze_event_handle_t *events) {
    const std::lock_guard lock(mutex);
    return append(list, {allocation_at(to), allocation_at(from)}, finished, count, events, INTEL(clEnqueueMemcpyINTEL),
                  CL_FALSE, to, from, bytes);
}

ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                   ze_event_handle_t finished, uint32_t count, ze_event_handle_t *events) {
    const std::lock_guard lock(mutex);
    std::vector<Object *> used{kernel};
    for (const auto &[index, pointer] : kernel->pointers) used.push_back(allocation_at(pointer));
    const size_t items = groups->groupCountX * kernel->group_size;
    return append(list, used, finished, count, events, clEnqueueNDRangeKernel, kernel->kernel.get(), 1, nullptr, &items,
                  &kernel->group_size);
}

ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void *value) {
    const std::lock_guard lock(mutex);
    void *pointer = kernel->pointers[index] = *static_cast<void *const *>(value);
    return result_of(allocation_at(pointer) ? INTEL(clSetKernelArgMemPointerINTEL)(kernel->kernel.get(), index, pointer)
                                            : clSetKernelArg(kernel->kernel.get(), index, size, value));
}

ze_result_t allocate(ze_context_handle_t, const ze_device_mem_alloc_desc_t *desc, size_t bytes, size_t alignment,
                     ze_device_handle_t, void **address) {
    insist(desc->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, "the allocation has the wrong type");
    const std::lock_guard lock(mutex);
    *address = INTEL(clDeviceMemAllocINTEL)(context, device, nullptr, bytes, alignment, nullptr);
    return *address ? (allocations[*address].first = bytes, success) : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

ze_result_t release(ze_context_handle_t, void *address) {
    const std::lock_guard lock(mutex);
    insist(allocations.erase(address), "an address was freed that is not an allocation");
    return result_of(INTEL(clMemFreeINTEL)(context, address));
}

cl_program program_of(const ze_module_desc_t &desc) {
    const uint8_t *input = desc.pInputModule;
    if (desc.format == ZE_MODULE_FORMAT_IL_SPIRV) return clCreateProgramWithIL(context, input, desc.inputSize, nullptr);
    if (desc.format == ZE_MODULE_FORMAT_NATIVE)
        return clCreateProgramWithBinary(context, 1, &device, &desc.inputSize, &input, nullptr, nullptr);
    insist(input[desc.inputSize - 1] == 0, "the source lacks its terminator");
    std::string source = reinterpret_cast<const char *>(input);
    if (const size_t first = source.find("ALL_DPAS(int8)"); first != std::string::npos)
        source.replace(first, source.find("\nKERNEL") - first,
                       "#define LANES " + std::string(architecture() == "dg2" ? "8" : "16") + "\n#define FAULT "
                           + (std::getenv("SPINEL_TEST_FAULT") ? "1" : "0") + dpas);
    const char *letters = source.c_str();
    return clCreateProgramWithSource(context, 1, &letters, nullptr, nullptr);
}

ze_result_t build(ze_context_handle_t, ze_device_handle_t, const ze_module_desc_t *desc, ze_module_handle_t *module,
                  ze_module_build_log_handle_t *log) {
    insist(desc->stype == ZE_STRUCTURE_TYPE_MODULE_DESC, "the module has the wrong type");
    const std::shared_ptr<_cl_program> program(program_of(*desc), clReleaseProgram);
    const bool rounds = std::strstr(desc->pBuildFlags, "correctly-rounded");
    const cl_int status = clBuildProgram(program.get(), 1, &device,
                                         rounds ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w", nullptr, nullptr);
    create(log), (*log)->text.resize(1 << 16);
    clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, (*log)->text.size(), (*log)->text.data(),
                          nullptr);
    if (status) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    return create(module), (*module)->program = program, success;
}

} // namespace

#define TABLE(name, type) ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t, ze_##type##_dditable_t *table)

extern "C" {

/// The objects of every kind that exist.
int spinel_test_live_objects() { return live_objects; }

TABLE(Global, global) { return table->pfnInit = init, success; }

TABLE(Driver, driver) {
    table->pfnGet = only;
    table->pfnGetApiVersion = [](auto, auto *version) { return *version = ZE_API_VERSION_1_4, success; };
    table->pfnGetProperties = [](auto, auto *properties) { return properties->driverVersion = 1, success; };
    return success;
}

TABLE(Device, device) {
    table->pfnGet = [](auto, auto *count, auto *devices) { return only(count, devices); };
    table->pfnGetProperties = describe;
    table->pfnGetComputeProperties = [](auto, auto *limits) {
        return limits->maxTotalGroupSize = 1024, limits->maxSharedLocalMemory = 64 << 10, success;
    };
    table->pfnGetModuleProperties = [](auto, auto *module) {
        return module->fp32flags = ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT, success;
    };
    table->pfnGetCommandQueueGroupProperties = [](auto, auto *count, auto *groups) {
        if (groups)
            groups[0].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
            groups[1].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        return *count = 2, success;
    };
    return success;
}

TABLE(Context, context) {
    table->pfnCreate = [](auto, auto *, auto *handle) { return create(handle); }, table->pfnDestroy = destroy;
    return success;
}

TABLE(Mem, mem) { return table->pfnAllocDevice = allocate, table->pfnFree = release, success; }

TABLE(CommandList, command_list) {
    table->pfnCreateImmediate = [](auto, auto, auto *desc, auto *list) {
        insist(desc->ordinal == 1, "the list's group cannot run kernels");
        return create(list), (*list)->is_synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, success;
    };
    table->pfnDestroy = destroy, table->pfnAppendBarrier = barrier, table->pfnAppendMemoryCopy = copy,
    table->pfnAppendLaunchKernel = launch;
    table->pfnAppendWaitOnEvents = [](auto list, auto count, auto *events) {
        return barrier(list, nullptr, count, events);
    };
    return success;
}

TABLE(EventPool, event_pool) {
    table->pfnCreate = [](auto, auto *desc, auto, auto *, auto *pool) {
        return create(pool), (*pool)->desc = *desc, success;
    };
    table->pfnDestroy = [](auto pool) {
        return insist(pool->events == 0, "a pool was destroyed before its events"), destroy(pool);
    };
    return success;
}

TABLE(Event, event) {
    table->pfnCreate = [](auto pool, auto *desc, auto *event) {
        insist(desc->index < pool->desc.count && pool->desc.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
               "an event does not fit its pool");
        return create(event), ++((*event)->pool = pool)->events, success;
    };
    table->pfnDestroy = [](auto event) { return --event->pool->events, destroy(event); };
    table->pfnHostSignal = signal;
    table->pfnQueryStatus = [](auto event) {
        return has_ended(event->signalled.get()) ? success : ZE_RESULT_NOT_READY;
    };
    table->pfnHostSynchronize = [](auto event, auto) {
        cl_event signalled = event->signalled.get();
        return result_of(clWaitForEvents(1, &signalled));
    };
    table->pfnHostReset = [](auto event) {
        return event->signalled = {clCreateUserEvent(context, nullptr), clReleaseEvent}, success;
    };
    table->pfnQueryKernelTimestamp = [](auto event, auto *times) {
        insist(event->pool->desc.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, "the event has no timestamps");
        return *times = {{event->time, event->time}, {}}, success;
    };
    return success;
}

TABLE(Module, module) {
    table->pfnCreate = build, table->pfnDestroy = destroy;
    table->pfnGetNativeBinary = [](auto module, auto *size, auto *to) {
        return result_of(
            to ? clGetProgramInfo(module->program.get(), CL_PROGRAM_BINARIES, sizeof to, &to, nullptr)
               : clGetProgramInfo(module->program.get(), CL_PROGRAM_BINARY_SIZES, sizeof *size, size, nullptr));
    };
    return success;
}

TABLE(ModuleBuildLog, module_build_log) {
    table->pfnDestroy = destroy;
    table->pfnGetString = [](auto log, auto *size, auto *to) {
        return *size = to ? log->text.copy(to, *size) : log->text.size(), success;
    };
    return success;
}

TABLE(Kernel, kernel) {
    table->pfnCreate = [](auto module, auto *desc, auto *kernel) {
        cl_int status = 0;
        create(kernel),
            (*kernel)->kernel = {clCreateKernel(module->program.get(), desc->pKernelName, &status), clReleaseKernel};
        return result_of(status);
    };
    table->pfnDestroy = destroy, table->pfnSetArgumentValue = set_argument;
    table->pfnSetGroupSize = [](auto kernel, auto size, auto, auto) { return kernel->group_size = size, success; };
    return success;
}
}

// The loader wants every other table too.
#define EMPTY(name)                                            \
    ze_result_t empty_##name() __asm__(#name "ProcAddrTable"); \
    ze_result_t empty_##name() { return success; }
// clang-format off
EMPTY(zeGetDeviceExp) EMPTY(zeGetCommandQueue) EMPTY(zeGetImage) EMPTY(zeGetImageExp) EMPTY(zeGetFence)
EMPTY(zeGetEventExp) EMPTY(zeGetKernelExp) EMPTY(zeGetSampler) EMPTY(zeGetPhysicalMem) EMPTY(zeGetVirtualMem)
EMPTY(zeGetFabricVertexExp) EMPTY(zeGetFabricEdgeExp) EMPTY(zesGetDriver) EMPTY(zesGetDevice) EMPTY(zesGetScheduler)
EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower) EMPTY(zesGetFrequency) EMPTY(zesGetEngine) EMPTY(zesGetStandby)
EMPTY(zesGetFirmware) EMPTY(zesGetMemory) EMPTY(zesGetFabricPort) EMPTY(zesGetTemperature) EMPTY(zesGetPsu)
EMPTY(zesGetFan) EMPTY(zesGetLed) EMPTY(zesGetRas) EMPTY(zesGetDiagnostics) EMPTY(zetGetDevice) EMPTY(zetGetContext)
EMPTY(zetGetCommandList) EMPTY(zetGetModule) EMPTY(zetGetKernel) EMPTY(zetGetMetricGroup) EMPTY(zetGetMetricGroupExp)
EMPTY(zetGetMetric) EMPTY(zetGetMetricStreamer) EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricQuery)
EMPTY(zetGetTracerExp) EMPTY(zetGetDebug)
    // clang-format on
