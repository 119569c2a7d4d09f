#include "runtimes/cuda_and_hip/device.hpp"

#include "gpu/staged_storage.hpp"
#include "runtimes/cuda_and_hip/stream.hpp"
#include "runtimes/cuda_and_hip/vendors.hpp"

namespace spinel::cuda_and_hip {
namespace {

class DeviceStorage final : public gpu::StagedStorage {
public:
    DeviceStorage(const Device &device, void *address, bool owned)
        : StagedStorage(address), device_(device), owned_(owned) {}
    DeviceStorage(const DeviceStorage &) = delete;
    // Freeing waits for the work in flight.
    ~DeviceStorage() override {
        if (owned_ && !gpu::process_ends()) Current{device_}, device_.api.free.attempt(handle());
    }

private:
    // On the default stream, which follows the work of the library's own streams.
    void exchange(void *host, size_t bytes, bool inward) const override {
        const Current current(device_);
        device_.copy(inward ? handle() : host, inward ? host : handle(), bytes, nullptr);
        device_.api.await_stream(nullptr);
    }

    const Device &device_;
    bool owned_;
};

class Module final : public gpu::Module {
public:
    Module(const Device &device, const Bytes &binary) : device_(device) {
        Current{device}, device.api.load_module(&handle_, binary.data());
    }
    Module(const Module &) = delete;
    ~Module() override {
        if (!gpu::process_ends()) Current{device_}, device_.unload(handle_);
    }

    Handle handle() const override { return handle_; }
    Handle function(const gpu::Kernel &kernel) const override {
        const Current current(device_);
        Handle found = nullptr;
        device_.api.module_function(&found, handle_, kernel.name.c_str());
        device_.allow_shared(found, kernel.shared_bytes);
        return found;
    }

private:
    const Device &device_;
    Handle handle_ = nullptr;
};

struct OwnEngine final : gpu::DeviceEngine {
    explicit OwnEngine(Device &own) : DeviceEngine(own), own(own) {}

    // In-order execution is a valid order for an out-of-order stream too.
    std::unique_ptr<spinel::Stream> create_stream(unsigned flags) override {
        return own.create_stream(shared_from_this(), flags, {});
    }
    StoragePtr wrap(void *handle) override { return std::make_shared<DeviceStorage>(own, handle, false); }
    bool reaches(const Engine &other) const override {
        const auto *peer = dynamic_cast<const OwnEngine *>(&other);
        return !other.device || (peer && &peer->own.api == &own.api);
    }

    Device &own;
};

} // namespace

void Device::create_pool() {
    const Current current(*this);
    const PoolProperties properties{.device = ordinal};
    uint64_t kept_bytes = 1 << 30; // of idle scratch memory
    api.create_pool(&pool, &properties), api.set_pool_attribute(pool, release_threshold, &kept_bytes);
}

EnginePtr Device::create_engine() { return std::make_shared<OwnEngine>(*this); }

std::unique_ptr<Stream> Device::create_stream(EnginePtr engine, unsigned flags, std::optional<Handle> given) const {
    return std::make_unique<Stream>(std::move(engine), flags, given);
}

std::unique_ptr<gpu::Module> Device::load(const Bytes &binary) const { return std::make_unique<Module>(*this, binary); }

// Kernels write 4-bit elements through the words that hold them.
StoragePtr Device::allocate(size_t bytes) const {
    const Current current(*this);
    void *address = nullptr;
    try {
        api.allocate(&address, round_up(Dim(bytes), 4));
    } catch (const Error &error) {
        fail(error.status, "GPU ", ordinal, " could not allocate ", bytes, " bytes: ", error.what());
    }
    return std::make_shared<DeviceStorage>(*this, address, true);
}

std::unique_ptr<gpu::VendorCall> Device::delegate(const Contract &step, const gpu::Generation &generation) const try {
    const std::optional<PlainProduct> product = as_large_and_plain(step, generation);
    if (!product) return nullptr;
    const Current current(*this);
    return vendor_call(*product, generation);
} catch (const Error &) { // the library declined
    return nullptr;
}

void Device::keep_for_graphs(const gpu::Work &work) {
    const std::lock_guard lock(mutex_);
    for (const gpu::Launch &launch : work.launches->list) captured_.insert(launch.loaded);
    captured_.insert({work.launches->tables, work.constants()});
}

} // namespace spinel::cuda_and_hip
