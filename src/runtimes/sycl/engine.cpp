#include "runtimes/sycl/engine.hpp"

#include <dlfcn.h>

#include "core/modules.hpp"
#include "cpu/engine.hpp"
#include "runtimes/cuda/device.hpp"
#include "runtimes/hip/device.hpp"
#include "runtimes/level_zero/device.hpp"
#include "runtimes/opencl/device.hpp"
#include "runtimes/sycl/stream.hpp"

namespace spinel::sycl {
namespace {

class SiteStorage final : public gpu::StagedStorage {
public:
    SiteStorage(const Site &site, void *pointer, bool owned)
        : StagedStorage(pointer), is_buffer(false), site_(site.shared_from_this()), owned_(owned) {}
    // A stream must not keep a buffer, whose last reference writes it back.
    SiteStorage(const Site &site, Object buffer)
        : StagedStorage(buffer.get()), is_buffer(true), site_(site.shared_from_this()), buffer_(std::move(buffer)) {
        outlasts_work = true;
        address = site.place.is_cpu ? 8 : 0; // a CPU may use the program's array in place, however it is aligned
        if (buffer_) limit = Dim(adapter().size_of(buffer_));
    }
    SiteStorage(const SiteStorage &) = delete;
    ~SiteStorage() override {
        if (owned_ && !gpu::process_ends()) adapter().free(site_->place, handle());
    }

    void *map(size_t bytes) override { return is_on_host() ? handle() : StagedStorage::map(bytes); }
    void unmap(void *mapped) override {
        if (!is_on_host()) StagedStorage::unmap(mapped);
    }

    const bool is_buffer;

private:
    bool is_on_host() const { return site_->place.is_cpu && !is_buffer; }
    void exchange(void *host, size_t bytes, bool inward) const override {
        require(Dim(bytes) <= limit, "the SYCL buffer holds ", limit, " bytes; expected at least ", bytes);
        const Value here{Value::Kind::pointer, uintptr_t(host)}, there = value_of(this);
        adapter().await(
            adapter().copy(site_->mapping_queue, {}, inward ? there : here, inward ? here : there, {0, Dim(bytes)}));
    }

    std::shared_ptr<const Site> site_;
    Object buffer_;
    bool owned_ = false;
};

// A back end's module, whose functions are sycl::kernel objects.
class Module final : public gpu::Module {
public:
    Module(std::shared_ptr<const Site> site, std::unique_ptr<gpu::Module> native)
        : site_(std::move(site)), native_(std::move(native)) {}

    gpu::Handle handle() const override { return native_->handle(); }
    gpu::Handle function(const gpu::Kernel &kernel) const override {
        return kernels_.emplace_back(adapter().kernel(site_->place, handle(), native_->function(kernel))).get();
    }

private:
    std::shared_ptr<const Site> site_;
    std::unique_ptr<gpu::Module> native_;
    mutable Objects kernels_;
};

EnginePtr native_engine(const Place &place) {
    require_support(place.backend != Backend::other,
                    "the SYCL device's back end is not OpenCL, Level Zero, CUDA or HIP");
    const NativePlace native = adapter().native(place);
    if (place.backend == Backend::cuda) return cuda::Devices::create_engine(native.ordinal);
    if (place.backend == Backend::hip) return hip::Devices::create_engine(native.ordinal);
    if (place.backend == Backend::level_zero)
        return level_zero::create_engine(native.driver, native.device, native.context);
    const opencl::Owned<cl_device_id> device(static_cast<cl_device_id>(native.device), opencl::driver().release_device);
    const opencl::Owned<cl_context> context(static_cast<cl_context>(native.context), opencl::driver().release_context);
    return opencl::create_engine(device.get(), context.get());
}

struct Device final : gpu::Device {
    Device(std::shared_ptr<const Site> site, EnginePtr engine)
        : gpu::Device(static_cast<gpu::DeviceEngine &>(*engine).gpu().hardware),
          site(std::move(site)),
          under(std::move(engine)) {
        model = native().model;
    }

    auto key() const { return site->key(); }
    const gpu::Device &native() const { return static_cast<gpu::DeviceEngine &>(*under).gpu(); }
    // SYCL makes no kernels of CUDA's or HIP's.
    bool launches_natively() const { return hardware.dialect != gpu::Dialect::opencl; }

    std::string compiler() const override { return native().compiler(); }
    Bytes compile(const std::string &source) const override { return native().compile(source); }
    std::unique_ptr<gpu::Module> load(const Bytes &binary) const override {
        return launches_natively() ? native().load(binary) : std::make_unique<Module>(site, native().load(binary));
    }
    StoragePtr allocate(size_t bytes) const override { return site->allocate(bytes, false); }
    std::unique_ptr<gpu::VendorCall> delegate(const Contract &step, const gpu::Generation &generation) const override {
        return native().delegate(step, generation);
    }

    std::shared_ptr<const Site> site;
    EnginePtr under;
};

struct OnSite {
    std::shared_ptr<const Site> site;
};

template <class Base> struct SiteEngine : Base, OnSite {
    template <class... Arguments>
    explicit SiteEngine(std::shared_ptr<const Site> site, Arguments &...arguments)
        : Base(arguments...), OnSite{std::move(site)} {}

    std::unique_ptr<spinel::Stream> create_stream(unsigned flags) override {
        return std::make_unique<Stream>(
            this->shared_from_this(),
            adapter().create_queue(site->place, !(flags & dnnl_stream_out_of_order), flags & dnnl_stream_profiling));
    }
    StoragePtr allocate(size_t bytes) override { return site->allocate(bytes, false); }
    StoragePtr wrap(void *handle) override { return site->wrap(handle, false); }
    StoragePtr wrap_like(const Storage &model, void *handle) override {
        return site->wrap(handle, static_cast<const SiteStorage &>(model).is_buffer);
    }
    bool reaches(const Engine &other) const override { return other.kind() == dnnl_cpu; }
};

struct GpuEngine final : SiteEngine<gpu::DeviceEngine> {
    explicit GpuEngine(std::shared_ptr<Device> given) : SiteEngine(given->site, *given), own(std::move(given)) {}
    std::shared_ptr<Device> own;
};

struct CpuEngine final : SiteEngine<Engine> {
    explicit CpuEngine(std::shared_ptr<const Site> given) : SiteEngine(std::move(given)) { device = site.get(); }

    dnnl_engine_kind_t kind() const override { return dnnl_cpu; }
    MemoryDesc arrange_weights(const MemoryDesc &weights, const WeightsUse &use) const override {
        return host->arrange_weights(weights, use);
    }
    std::shared_ptr<const Program> compile(Plan plan) override { return host->compile(std::move(plan)); }

    EnginePtr host = cpu::create_engine();
};

} // namespace

const Adapter &adapter() {
    gpu::watch_for_exit();
    static const Adapter *const opened =
        reinterpret_cast<OpenAdapter>(open_module("spinel_sycl", "the SYCL adapter"))(gpu::process_ends);
    return *opened;
}

bool is_in_use() {
    void *runtime = dlopen("libsycl.so.8", RTLD_LAZY | RTLD_NOLOAD);
    return runtime && dlclose(runtime) == 0;
}

// Kernels write 4-bit elements through the words that hold them.
StoragePtr Site::allocate(size_t bytes, bool as_buffer) const {
    const size_t size = round_up(Dim(bytes), 4);
    if (as_buffer) return std::make_shared<SiteStorage>(*this, adapter().create_buffer(size));
    void *address = adapter().allocate(place, size);
    if (!address) fail(dnnl_out_of_memory, "the SYCL device could not allocate ", bytes, " bytes");
    return std::make_shared<SiteStorage>(*this, address, true);
}

StoragePtr Site::wrap(void *handle, bool as_buffer) const {
    if (!as_buffer) return std::make_shared<SiteStorage>(*this, handle, false);
    return std::make_shared<SiteStorage>(*this, handle ? adapter().share_buffer(place, handle) : nullptr);
}

EnginePtr create_engine(const Place &place, dnnl_engine_kind_t kind) {
    const auto site = gpu::shared_device<Site>(place.identity, [&] { return std::make_shared<Site>(place); });
    if (kind == dnnl_cpu) return std::make_shared<CpuEngine>(site);
    return std::make_shared<GpuEngine>(gpu::shared_device<Device>(
        place.identity, [&] { return std::make_shared<Device>(site, native_engine(place)); }));
}

bool is_sycl(const Engine &engine) { return dynamic_cast<const OnSite *>(&engine); }

const Site &site_of(const Engine &engine) {
    require(is_sycl(engine), "the engine is not a SYCL engine");
    return *dynamic_cast<const OnSite &>(engine).site;
}

EnginePtr launching_engine(const Engine &engine) {
    const auto *own = dynamic_cast<const GpuEngine *>(&engine);
    return own && own->own->launches_natively() ? own->own->under : nullptr;
}

Value value_of(const Storage *storage) {
    const auto *own = dynamic_cast<const SiteStorage *>(storage);
    return {own && own->is_buffer ? Value::Kind::buffer : Value::Kind::pointer,
            storage ? uintptr_t(storage->handle()) : 0};
}

} // namespace spinel::sycl
