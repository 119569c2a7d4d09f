#include "runtimes/opencl/device.hpp"

#include "gpu/code.hpp"
#include "runtimes/opencl/stream.hpp"

namespace spinel::opencl {
namespace {

class Module final : public gpu::Module {
public:
    explicit Module(Owned<cl_program> program) : program_(std::move(program)) {}

    gpu::Handle handle() const override { return program_.get(); }
    gpu::Handle function(const gpu::Kernel &kernel) const override {
        return kernels_
            .emplace_back(driver().create_kernel(program_.get(), kernel.name.c_str()), driver().release_kernel)
            .get();
    }

private:
    Owned<cl_program> program_;
    mutable std::vector<Owned<cl_kernel>> kernels_;
};

struct OpenclEngine final : gpu::DeviceEngine {
    explicit OpenclEngine(std::shared_ptr<Device> given) : DeviceEngine(*given), own(std::move(given)) {}

    std::unique_ptr<spinel::Stream> create_stream(unsigned flags) override {
        const cl_command_queue_properties wanted =
            (flags & dnnl_stream_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0)
            | (flags & dnnl_stream_profiling ? CL_QUEUE_PROFILING_ENABLE : 0);
        return std::make_unique<Stream>(shared_from_this(), own->create_queue(wanted).get());
    }
    StoragePtr wrap(void *handle) override { return DeviceStorage::wrap(*own, handle, false); }
    StoragePtr wrap_like(const Storage &model, void *handle) override {
        return DeviceStorage::wrap(*own, handle, static_cast<const DeviceStorage &>(model).unified);
    }
    StoragePtr allocate_pointer(size_t bytes) override { return DeviceStorage::allocate(*own, bytes, has_pointers()); }
    StoragePtr wrap_pointer(void *handle) override { return DeviceStorage::wrap(*own, handle, has_pointers()); }
    bool has_pointers() const { return own->unified.allocate.attempt; }

    std::shared_ptr<Device> own;
};

// NVIDIA's and Intel's GPUs have instructions of their own.
std::string architecture_of(cl_device_id id) {
    const auto &info = driver().device_info;
    const std::string extensions = text_of(info, id, CL_DEVICE_EXTENSIONS);
    const auto has = [&](const char *name) { return extensions.find(name) != std::string::npos; };
    const auto number = [&](cl_device_info key) { return value_of<cl_uint>(info, id, key); };
    constexpr cl_device_info ip_version = 0x4250;
    if (!(value_of<cl_device_type>(info, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU)) return "opencl";
    if (has("cl_intel_device_attribute_query")) return gpu::intel_architecture(number(ip_version));
    if (!has("cl_nv_compiler_options")) return "opencl";
    const cl_uint capability =
        10 * number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    return capability >= 75 ? gpu::cat("opencl_sm_", capability) : "opencl";
}

gpu::Hardware hardware_of(cl_device_id id) {
    const auto &info = driver().device_info;
    return gpu::opencl_hardware(architecture_of(id), value_of<cl_uint>(info, id, CL_DEVICE_MAX_COMPUTE_UNITS),
                                Dim(value_of<size_t>(info, id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
                                Dim(value_of<cl_ulong>(info, id, CL_DEVICE_LOCAL_MEM_SIZE)));
}

// NVIDIA's binaries are PTX. OpenCL C cannot say how many blocks should share a multiprocessor, without which the
// assembler spares registers and delays loads. So the directive comes as a comment in a kernel's body, and moves to its
// head.
Bytes with_residency(const Bytes &binary) {
    std::string ptx(binary.begin(), binary.end());
    for (size_t comment = 0; (comment = ptx.find("// .minnctapersm ", comment)) != std::string::npos;) {
        const std::string directive = ptx.substr(comment + 3, ptx.find('\n', comment) - comment - 2);
        if (const size_t head = ptx.rfind(".reqntid", comment); head != std::string::npos) ptx.insert(head, directive);
        comment += directive.size() + 1;
    }
    return {ptx.begin(), ptx.end()};
}

} // namespace

std::vector<cl_device_id> list_devices(cl_device_type type) {
    cl_uint count = 0; // having none is an error to OpenCL
    driver().platforms.attempt(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    if (count) driver().platforms(count, platforms.data(), nullptr);
    std::vector<cl_device_id> all;
    for (cl_platform_id platform : platforms) {
        if (driver().devices.attempt(platform, type, 0, nullptr, &count) || !count) continue;
        all.resize(all.size() + count);
        driver().devices(platform, type, count, &all[all.size() - count], nullptr);
    }
    return all;
}

EnginePtr create_engine(cl_device_id id, cl_context context) {
    return std::make_shared<OpenclEngine>(gpu::shared_device<Device>(std::pair{id, context}, [&] {
        // A device's own context is never released: programs keep pools of its memory from one engine to the next.
        static auto *const own = new std::map<cl_device_id, cl_context>;
        if (!context && !(*own)[id]) (*own)[id] = driver().create_context(nullptr, 1, &id, nullptr, nullptr);
        return std::make_shared<Device>(id, context ? context : (*own)[id]);
    }));
}

bool is_opencl(const Engine &engine) { return dynamic_cast<const OpenclEngine *>(&engine); }

Device &device_of(const Engine &engine) {
    require(is_opencl(engine), "the engine is not an OpenCL engine");
    return *static_cast<const OpenclEngine &>(engine).own;
}

Device::Device(cl_device_id id, cl_context context)
    : gpu::Device(hardware_of(id)),
      id(id),
      context(retained(context, driver().retain_context, driver().release_context)),
      mapping_queue(create_queue(0)),
      unified(id) {
    const auto &info = driver().device_info;
    model = text_of(info, id, CL_DEVICE_NAME);
    options_ = gpu::opencl_options(hardware, value_of<cl_device_fp_config>(info, id, CL_DEVICE_SINGLE_FP_CONFIG)
                                                 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    for (const cl_device_info key : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
        compiler_ += text_of(info, id, key) + ", ";
    compiler_ += options_;
    std::erase_if(compiler_, [](char letter) { return one_of(letter, '\n', '\r'); }); // it goes in a comment
}

// In-order execution is a valid order on a device that has no other.
Owned<cl_command_queue> Device::create_queue(cl_command_queue_properties properties) const {
    properties &= value_of<cl_command_queue_properties>(driver().device_info, id, CL_DEVICE_QUEUE_PROPERTIES);
    return {driver().create_queue(context.get(), id, properties), driver().release_queue};
}

void Device::build(cl_program program) const {
    if (const cl_int status = driver().build.attempt(program, 1, &id, options_.c_str(), nullptr, nullptr))
        fail(dnnl_runtime_error, "OpenCL could not build a kernel for ", compiler_, " (error ", status,
             "): ", text_of(driver().build_info, program, id, CL_PROGRAM_BUILD_LOG));
}

Bytes Device::compile(const std::string &source) const {
    const Driver &api = driver();
    const char *letters = source.c_str();
    const Owned<cl_program> program(api.program_from_source(context.get(), 1, &letters, nullptr), api.release_program);
    build(program.get());
    // The program has a place for each device of the context.
    const auto devices = list_of<cl_device_id>(api.program_info, program.get(), CL_PROGRAM_DEVICES);
    const auto own = std::ranges::find(devices, id) - devices.begin();
    const auto sizes = list_of<size_t>(api.program_info, program.get(), CL_PROGRAM_BINARY_SIZES);
    std::vector<Bytes> binaries(sizes.size());
    std::vector<uint8_t *> places;
    for (size_t i = 0; i < sizes.size(); ++i) binaries[i].resize(sizes[i]), places.push_back(binaries[i].data());
    api.program_info(program.get(), CL_PROGRAM_BINARIES, std::span(places).size_bytes(), places.data(), nullptr);
    return hardware.capability ? with_residency(binaries.at(own)) : std::move(binaries.at(own));
}

std::unique_ptr<gpu::Module> Device::load(const Bytes &binary) const {
    const uint8_t *data = binary.data();
    const size_t size = binary.size();
    Owned<cl_program> program(driver().program_from_binary(context.get(), 1, &id, &size, &data, nullptr),
                              driver().release_program);
    build(program.get());
    return std::make_unique<Module>(std::move(program));
}

StoragePtr Device::allocate(size_t bytes) const { return DeviceStorage::allocate(*this, bytes, false); }

} // namespace spinel::opencl
