#include "runtimes/opencl/storage.hpp"

namespace spinel::opencl {
namespace {

void require_kind(const Device &device, bool unified) {
    require_support(!unified || device.unified.allocate.attempt,
                    "the OpenCL device lacks cl_intel_unified_shared_memory; use a buffer");
}

} // namespace

// Kernels write 4-bit elements through the words that hold them.
StoragePtr DeviceStorage::allocate(const Device &device, size_t bytes, bool unified) {
    require_kind(device, unified);
    const size_t size = round_up(Dim(bytes), 4);
    void *handle = nullptr;
    try {
        const auto total = value_of<cl_ulong>(driver().device_info, device.id, CL_DEVICE_GLOBAL_MEM_SIZE);
        require(size <= total, "it has ", total); // NVIDIA's runtime would find that out at the first use
        handle = unified ? device.unified.allocate(device.context.get(), device.id, nullptr, size, 0)
                         : driver().create_buffer(device.context.get(), CL_MEM_READ_WRITE, size, nullptr);
    } catch (const std::exception &error) {
        fail(dnnl_out_of_memory, "the OpenCL device could not allocate ", bytes, " bytes: ", error.what());
    }
    return std::make_shared<DeviceStorage>(device, handle, unified, true);
}

StoragePtr DeviceStorage::wrap(const Device &device, void *handle, bool unified) {
    require_kind(device, unified);
    const auto storage = std::make_shared<DeviceStorage>(device, handle, unified, false);
    if (unified) {
        storage->address = uintptr_t(handle);
    } else if (cl_mem buffer = storage->buffer()) {
        const auto &info = driver().buffer_info;
        require(value_of<cl_context>(info, buffer, CL_MEM_CONTEXT) == device.context.get(),
                "the OpenCL buffer belongs to another context than the engine");
        storage->limit = Dim(value_of<size_t>(info, buffer, CL_MEM_SIZE));
        storage->address = value_of<uintptr_t>(info, buffer, CL_MEM_HOST_PTR); // a device may use that in place
        driver().retain_buffer(buffer), storage->owned_ = true;
    }
    return storage;
}

DeviceStorage::DeviceStorage(const Device &device, void *handle, bool unified, bool owned)
    : StagedStorage(handle), unified(unified), device_(device.shared_from_this()), owned_(owned) {
    address = 0, outlasts_work = true;
}

// The runtime keeps a buffer for the work in flight. Freeing a pointer waits for that work.
DeviceStorage::~DeviceStorage() {
    if (owned_ && !gpu::process_ends())
        unified ? device_->unified.free.attempt(device_->context.get(), handle())
                : driver().release_buffer.attempt(buffer());
}

void DeviceStorage::exchange(void *host, size_t bytes, bool inward) const {
    require(Dim(bytes) <= limit, "the OpenCL buffer holds ", limit, " bytes; expected at least ", bytes);
    cl_command_queue queue = device_->mapping_queue.get();
    if (unified)
        device_->unified.copy(queue, CL_TRUE, inward ? handle() : host, inward ? host : handle(), bytes, 0, nullptr,
                              nullptr);
    else if (inward)
        driver().write_buffer(queue, buffer(), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr);
    else
        driver().read_buffer(queue, buffer(), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr);
    driver().finish(queue); // a blocking write may return before the device has the data
}

} // namespace spinel::opencl
