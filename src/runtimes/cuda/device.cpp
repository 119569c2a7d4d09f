#include "runtimes/cuda/device.hpp"

#include "gpu/staged_storage.hpp"
#include "runtimes/cuda/compiler.hpp"
#include "runtimes/cuda/stream.hpp"
#include "runtimes/cuda/vendors.hpp"

namespace spinel::cuda {
namespace {

class DeviceStorage final : public gpu::StagedStorage {
public:
    DeviceStorage(const Device &device, void *address, bool owned)
        : StagedStorage(address), device_(device), owned_(owned) {}
    DeviceStorage(const DeviceStorage &) = delete;
    // Freeing waits for the work in flight.
    ~DeviceStorage() override {
        if (owned_) Current{device_}, driver().free.attempt(handle());
    }

private:
    // On the default stream, which follows the work of the library's own streams.
    void exchange(void *host, size_t bytes, bool inward) const override {
        const Current current(device_);
        driver().copy(inward ? handle() : host, inward ? host : handle(), bytes, nullptr);
        driver().await_stream(nullptr);
    }

    const Device &device_;
    bool owned_;
};

class Module final : public gpu::Module {
public:
    Module(const Device &device, const Bytes &binary) : device_(device) {
        Current{device}, driver().load_module(&handle_, binary.data());
    }
    Module(const Module &) = delete;
    ~Module() override { Current{device_}, driver().unload_module.attempt(handle_); }

    void *function(const std::string &name, Dim shared_bytes) const override {
        const Current current(device_);
        Handle found = nullptr;
        driver().module_function(&found, handle_, name.c_str());
        driver().set_function_attribute(found, dynamic_shared_bytes, int(shared_bytes));
        return found;
    }

private:
    const Device &device_;
    Handle handle_ = nullptr;
};

struct CudaEngine final : gpu::DeviceEngine {
    using DeviceEngine::DeviceEngine;
    // In-order execution is a valid order for an out-of-order stream too.
    std::unique_ptr<spinel::Stream> create_stream(unsigned flags) override {
        return std::make_unique<Stream>(shared_from_this(), flags);
    }
    StoragePtr wrap(void *handle) override { return std::make_shared<DeviceStorage>(device_of(*this), handle, false); }
    bool reaches(const Engine &other) const override {
        return !other.device || dynamic_cast<const CudaEngine *>(&other);
    }
};

int handle_of(int ordinal) {
    int device = 0;
    driver().device(&device, ordinal);
    return device;
}

gpu::Hardware hardware_of(int ordinal) {
    const auto attribute = [&](DeviceAttribute which) {
        int value = 0;
        driver().device_attribute(&value, which, handle_of(ordinal));
        return value;
    };
    const int capability = 10 * attribute(capability_major) + attribute(capability_minor);
    return {gpu::Dialect::cuda, "sm_" + std::to_string(capability) + (capability == 90 ? "a" : ""), capability,
            attribute(multiprocessor_count), attribute(block_shared_bytes)};
}

const std::pair<int, std::string> &census() {
    static const auto result = []() -> std::pair<int, std::string> {
        try {
            int count = 0;
            driver().init(0), driver().device_count(&count);
            return {count, ""};
        } catch (const Error &error) {
            return {0, text("; ", error.what())};
        }
    }();
    return result;
}

} // namespace

size_t device_count() { return census().first; }
std::string why_no_devices() { return census().second; }

EnginePtr create_engine(int ordinal) {
    require(ordinal >= 0 && size_t(ordinal) < device_count(), "the device is ", ordinal,
            ", but the number of CUDA devices is ", device_count(), why_no_devices());
    static std::mutex mutex;
    static auto &devices = *new std::map<int, Device>; // the driver may be gone by the time that destructors run
    const std::lock_guard lock(mutex);
    return std::make_shared<CudaEngine>(devices.try_emplace(ordinal, ordinal).first->second);
}

Device &device_of(const Engine &engine) {
    const auto *own = dynamic_cast<const CudaEngine *>(&engine);
    require(own, "the engine is not a CUDA engine");
    return static_cast<Device &>(own->gpu());
}

Device::Device(int ordinal) : gpu::Device(hardware_of(ordinal)), ordinal(ordinal) {
    driver().retain_context(&context, handle_of(ordinal));
    const Current current(*this);
    const PoolProperties properties{.device = ordinal};
    uint64_t kept_bytes = 1 << 30; // of idle scratch memory
    driver().create_pool(&pool, &properties), driver().set_pool_attribute(pool, release_threshold, &kept_bytes);
}

std::string Device::compiler() const { return compiler_version() + " for " + hardware.architecture; }

Bytes Device::compile(const std::string &source) const {
    return cuda::compile(source, hardware.architecture, Output::cubin);
}

std::unique_ptr<gpu::Module> Device::load(const Bytes &binary) const { return std::make_unique<Module>(*this, binary); }

// Kernels write 4-bit elements through the words that hold them.
StoragePtr Device::allocate(size_t bytes) const {
    const Current current(*this);
    void *address = nullptr;
    try {
        driver().allocate(&address, round_up(Dim(bytes), 4));
    } catch (const Error &error) {
        fail(error.status, "GPU ", ordinal, " could not allocate ", bytes, " bytes: ", error.what());
    }
    return std::make_shared<DeviceStorage>(*this, address, true);
}

std::unique_ptr<gpu::VendorCall> Device::delegate(const Contract &step, const gpu::Generation &generation) const {
    return vendor_call(*this, step, generation);
}

void Device::keep_for_graphs(const gpu::Launches &launches, const StoragePtr *constants) {
    const std::lock_guard lock(mutex_);
    for (const gpu::Launch &launch : launches.list) captured_.insert(launch.loaded);
    captured_.insert({launches.tables, constants ? *constants : nullptr});
}

} // namespace spinel::cuda
