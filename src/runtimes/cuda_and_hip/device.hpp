// A GPU of CUDA's or HIP's, and the engine on it. The two runtimes differ in the virtual functions.
#pragma once

#include <set>

#include "gpu/stream.hpp"
#include "runtimes/cuda_and_hip/driver.hpp"

namespace spinel::cuda_and_hip {

class Stream;
struct PlainProduct;

// It lasts as long as the process.
class Device : public gpu::Device {
public:
    std::unique_ptr<gpu::Module> load(const Bytes &binary) const final;
    StoragePtr allocate(size_t bytes) const final;
    std::unique_ptr<gpu::VendorCall> delegate(const Contract &step, const gpu::Generation &generation) const final;

    // Makes it the thread's device, and returns what `leave` takes.
    virtual int enter() const = 0;
    virtual void leave(int previous) const = 0;

    // The rest need it to be current.
    virtual bool owns(Handle stream) const = 0;
    virtual void copy(void *to, const void *from, size_t bytes, Handle stream) const = 0;
    virtual void allow_shared(Handle /*function*/, Dim /*bytes*/) const {}
    virtual void unload(Handle module) const noexcept { api.unload_module.attempt(module); }
    // `values` points to each parameter's 64 bits.
    virtual void launch(const gpu::Launch &launch, void **values, const gpu::Work &work, Handle stream) const = 0;
    // Gives null, or throws, where no library is present, takes the product and is quicker at it.
    virtual std::unique_ptr<gpu::VendorCall> vendor_call(const PlainProduct &product,
                                                         const gpu::Generation &generation) const = 0;
    // Without `given`, the stream makes one of the runtime's.
    virtual std::unique_ptr<Stream> create_stream(EnginePtr engine, unsigned flags, std::optional<Handle> given) const;

    EnginePtr create_engine();
    // A graph may need these after their primitive is gone.
    void keep_for_graphs(const gpu::Work &work);

    const Driver &api;
    const int ordinal;
    Handle pool = nullptr;

protected:
    Device(const Driver &api, gpu::Hardware hardware, int ordinal)
        : gpu::Device(std::move(hardware)), api(api), ordinal(ordinal) {}
    // For the constructor, once `enter` works.
    void create_pool();

private:
    std::mutex mutex_;
    std::set<std::shared_ptr<const void>> captured_;
};

// Makes a device current. Calls that do not touch a capturing stream then leave its capture alone.
class Current {
public:
    explicit Current(const Device &device) : device_(device), previous_(device.enter()) {
        device.api.exchange_capture_mode.attempt(&mode_);
    }
    Current(const Current &) = delete;
    ~Current() { device_.api.exchange_capture_mode.attempt(&mode_), device_.leave(previous_); }

private:
    const Device &device_;
    int previous_, mode_ = relaxed_capture;
};

// The devices of one runtime. `Own` has a `driver()` that throws where there is none.
template <class Own> struct Devices {
    // Throws where the runtime is absent or finds none.
    static int count() {
        int found = 0;
        Own::driver().init(0), Own::driver().device_count(&found);
        return found;
    }

    static EnginePtr create_engine(int ordinal) {
        static std::mutex mutex;
        static auto &devices = *new std::map<int, Own>; // the driver may be gone by the time that destructors run
        const std::lock_guard lock(mutex);
        int found = 0;
        std::string obstacle;
        try {
            found = count();
        } catch (const Error &error) {
            obstacle = text("; ", error.what());
        }
        require(ordinal >= 0 && ordinal < found, "the device is ", ordinal, ", but the number of ", Own::runtime,
                " devices is ", found, obstacle);
        return devices.try_emplace(ordinal, ordinal).first->second.create_engine();
    }

    // Refuses an engine of another runtime.
    static Own &of(const Engine &engine) {
        const auto *own = dynamic_cast<const gpu::DeviceEngine *>(&engine);
        auto *device = own ? dynamic_cast<Own *>(&own->gpu()) : nullptr;
        require(device, "the engine is not a ", Own::runtime, " engine");
        return *device;
    }
};

} // namespace spinel::cuda_and_hip
