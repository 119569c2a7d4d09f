#include "runtimes/level_zero/device.hpp"

#include "gpu/code.hpp"
#include "gpu/staged_storage.hpp"
#include "runtimes/intel/compiler.hpp"
#include "runtimes/level_zero/stream.hpp"

namespace spinel::level_zero {
namespace {

template <class Properties>
Properties fetched(const Import<Handle, Properties *> &query, Handle object, void *extension = nullptr) {
    Properties properties{.next = extension};
    query(object, &properties);
    return properties.next = nullptr, properties;
}

class DeviceStorage final : public gpu::StagedStorage {
public:
    DeviceStorage(const Device &device, void *address, bool owned)
        : StagedStorage(address), device_(device.shared_from_this()), owned_(owned) {}
    DeviceStorage(const DeviceStorage &) = delete;
    ~DeviceStorage() override {
        if (owned_ && !gpu::process_ends()) driver().free.attempt(device_->context, handle());
    }

private:
    void exchange(void *host, size_t bytes, bool inward) const override {
        device_->copy(inward ? handle() : host, inward ? host : handle(), bytes);
    }

    std::shared_ptr<const Device> device_;
    bool owned_;
};

class Module final : public gpu::Module {
public:
    Module(std::shared_ptr<void> context, Owned module) : context_(std::move(context)), module_(std::move(module)) {}

    Handle handle() const override { return module_.get(); }
    Handle function(const gpu::Kernel &kernel) const override {
        const KernelDesc desc{.name = kernel.name.c_str()};
        Handle made =
            kernels_.emplace_back(created(driver().create_kernel, driver().destroy_kernel, handle(), &desc)).get();
        driver().set_group_size(made, kernel.threads, 1, 1);
        return made;
    }

private:
    std::shared_ptr<void> context_;
    Owned module_;
    mutable std::vector<Owned> kernels_;
};

struct OwnEngine final : gpu::DeviceEngine {
    explicit OwnEngine(std::shared_ptr<Device> given) : DeviceEngine(*given), own(std::move(given)) {}

    // In-order execution is a valid order for an out-of-order stream too.
    std::unique_ptr<spinel::Stream> create_stream(unsigned flags) override {
        return std::make_unique<Stream>(shared_from_this(), nullptr, flags & dnnl_stream_profiling);
    }
    StoragePtr wrap(void *handle) override { return std::make_shared<DeviceStorage>(*own, handle, false); }

    std::shared_ptr<Device> own;
};

gpu::Hardware hardware_of(Handle id) {
    IpVersion ip;
    const DeviceProperties properties = fetched(driver().device_properties, id, &ip);
    const ComputeProperties limits = fetched(driver().compute_properties, id);
    return gpu::opencl_hardware(ip.version ? gpu::intel_architecture(ip.version) : "opencl",
                                Dim{properties.slices} * properties.cores_in_slice, limits.most_threads,
                                limits.shared_bytes);
}

} // namespace

std::vector<std::pair<Handle, Handle>> list_devices() {
    driver().init(0);
    std::vector<std::pair<Handle, Handle>> all;
    for (Handle owner : list_of<Handle>(driver().drivers))
        for (Handle id : list_of<Handle>(driver().devices, owner))
            if (fetched(driver().device_properties, id).type == gpu_type) all.emplace_back(owner, id);
    return all;
}

EnginePtr create_engine(Handle owner, Handle id, Handle context) {
    return std::make_shared<OwnEngine>(gpu::shared_device<Device>(
        std::pair{id, context}, [&] { return std::make_shared<Device>(owner, id, context); }));
}

Device &device_of(const Engine &engine) {
    const auto *found = dynamic_cast<const OwnEngine *>(&engine);
    require(found, "the engine is not a Level Zero engine");
    return *found->own;
}

Device::Device(Handle owner, Handle id, Handle given)
    : gpu::Device(hardware_of(id)),
      options_(gpu::opencl_options(hardware, fetched(driver().module_properties, id).f32_flags & rounds_division)),
      owner(owner),
      id(id),
      context(given),
      properties(fetched(driver().device_properties, id)) {
    model = properties.name;
    const ContextDesc desc;
    if (!given)
        context = (own_context_ = created(driver().create_context, driver().destroy_context, owner, &desc)).get();
    compiler_ = gpu::cat("Level Zero ", fetched(driver().driver_properties, owner).version, " for device ",
                         properties.id, ", ", hardware.architecture, ", ", options_);
    copying_list_ = create_list(synchronous);
}

void Device::copy(void *to, const void *from, size_t bytes) const {
    const std::lock_guard lock(copying_);
    driver().copy(copying_list_.get(), to, from, bytes, nullptr, 0, nullptr);
}

Owned Device::create_list(uint32_t mode) const {
    const auto groups = list_of<QueueGroup>(driver().queue_groups, id);
    const auto group = std::ranges::find_if(groups, [](const QueueGroup &each) { return each.flags & computes; });
    QueueDesc desc{.group = uint32_t(group - groups.begin()), .flags = in_order_list, .mode = mode};
    Handle list = nullptr;
    if (driver().create_list.attempt(context, id, &desc, &list))
        desc.flags = 0, driver().create_list(context, id, &desc, &list);
    return {list, {driver().destroy_list.attempt}};
}

Owned Device::build(Format format, const void *input, size_t size) const {
    const ModuleDesc desc{.format = format, .size = size, .input = input, .options = options_.c_str()};
    Handle module = nullptr, log = nullptr;
    const int result = driver().create_module.attempt(context, id, &desc, &module, &log);
    const Owned own_log(log, {driver().destroy_log.attempt});
    if (result && !(format == Format::opencl_c && one_of(result, invalid_enumeration, unsupported_enumeration))) {
        const std::vector<char> words = log ? list_of<char, size_t>(driver().log, log) : std::vector<char>();
        fail(dnnl_runtime_error, compiler_, " could not build a kernel (error 0x", std::hex, result,
             "): ", std::string(words.begin(), std::ranges::find(words, '\0')));
    }
    return {result ? nullptr : module, {driver().destroy_module.attempt}};
}

// Older drivers, and the validation layer, take only SPIR-V.
Bytes Device::compile(const std::string &source) const {
    Owned module = takes_opencl_c_ ? build(Format::opencl_c, source.c_str(), source.size() + 1) : Owned(nullptr, {});
    if (!module) {
        takes_opencl_c_ = false;
        const Bytes spirv = intel::to_spirv(source, options_);
        module = build(Format::spirv, spirv.data(), spirv.size());
    }
    return list_of<uint8_t, size_t>(driver().binary, module.get());
}

std::unique_ptr<gpu::Module> Device::load(const Bytes &binary) const {
    return std::make_unique<Module>(own_context_, build(Format::native, binary.data(), binary.size()));
}

// Kernels write 4-bit elements through the words that hold them.
StoragePtr Device::allocate(size_t bytes) const {
    const AllocationDesc desc;
    void *address = nullptr;
    if (const int result = driver().allocate.attempt(context, &desc, round_up(Dim(bytes), 4), 64, id, &address))
        fail(dnnl_out_of_memory, "the Level Zero device could not allocate ", bytes, " bytes (error 0x", std::hex,
             result, ")");
    return std::make_shared<DeviceStorage>(*this, address, true);
}

} // namespace spinel::level_zero
