#include "runtimes/hip/device.hpp"

#include <cstring>

#include "runtimes/hip/compiler.hpp"

namespace spinel::hip {
namespace {

void complain(const char *function, int result) {
    constexpr int out_of_memory = 2;
    const char *name = nullptr;
    Device::driver().error_name.attempt(result, &name);
    Device::driver().clear_error.attempt(); // the program would take it for one of its own
    fail(result == out_of_memory ? dnnl_out_of_memory : dnnl_runtime_error, "HIP's ", function,
         " failed: ", name ? name : std::to_string(result));
}

Properties properties_of(int ordinal) {
    Properties properties{};
    return Device::driver().properties(&properties, ordinal), properties;
}

gpu::Hardware hardware_of(int ordinal) {
    const Properties properties = properties_of(ordinal);
    gpu::Hardware hardware = gpu::named_hardware({properties.architecture, std::strcspn(properties.architecture, ":")});
    hardware.multiprocessors = std::max(properties.multiprocessors, 2),
    hardware.shared_bytes = Dim(properties.shared_bytes);
    return hardware;
}

} // namespace

Driver::Driver() : cuda_and_hip::Driver({"HIP's runtime", {"libamdhip64.so.7", "libamdhip64.so.6"}, complain}, true) {}

const Driver &Device::driver() {
    gpu::watch_for_exit();
    static const Driver loaded;
    return loaded;
}

Device::Device(int ordinal) : cuda_and_hip::Device(driver(), hardware_of(ordinal), ordinal) {
    model = properties_of(ordinal).name, create_pool();
}

std::string Device::compiler() const { return compiler_version() + " for " + hardware.architecture; }

Bytes Device::compile(const std::string &source) const {
    return hip::compile(source, hardware.architecture, gpu::Output::binary);
}

int Device::enter() const {
    int previous = ordinal;
    driver().get_device.attempt(&previous);
    if (previous != ordinal) driver().set_device.attempt(ordinal);
    return previous;
}

void Device::leave(int previous) const {
    if (previous != ordinal) driver().set_device.attempt(previous);
}

bool Device::owns(Handle stream) const {
    int device = 0;
    driver().stream_device(stream, &device);
    return device == ordinal;
}

void Device::copy(void *to, const void *from, size_t bytes, Handle stream) const {
    constexpr int by_the_addresses = 4;
    driver().copy(to, from, bytes, by_the_addresses, stream);
}

// HIP does not promise to wait for a module's kernels.
void Device::unload(Handle module) const noexcept {
    driver().await_device.attempt(), api.unload_module.attempt(module);
}

void Device::launch(const gpu::Launch &launch, void **values, const gpu::Work & /*work*/, Handle stream) const {
    const gpu::Kernel &kernel = launch.kernel;
    require_support(kernel.blocks * kernel.threads >> 32 == 0, "a kernel would need ", kernel.blocks * kernel.threads,
                    " threads; HIP allows fewer than 2^32");
    driver().launch(launch.loaded->function, kernel.blocks, 1, 1, kernel.threads, 1, 1, kernel.shared_bytes, stream,
                    values, nullptr);
}

std::unique_ptr<gpu::VendorCall> Device::vendor_call(const PlainProduct &product, const gpu::Generation &) const {
    auto call = rocblas_call(product);
    return call ? std::move(call) : miopen_call(*this, product);
}

std::unique_ptr<cuda_and_hip::Stream> Device::create_stream(EnginePtr engine, unsigned flags,
                                                            std::optional<Handle> given) const {
    return std::make_unique<Stream>(std::move(engine), flags, given);
}

// A handle's own memory may be in use.
Stream::~Stream() {
    if (gpu::process_ends() || (!rocblas_ && !miopen_)) return;
    const cuda_and_hip::Current current(device);
    device.api.await_stream.attempt(handle), rocblas_.reset(), miopen_.reset();
}

Handle Stream::rocblas() {
    const std::lock_guard lock(making_);
    if (!rocblas_) cuda_and_hip::Current{device}, rocblas_ = rocblas_handle(handle);
    return rocblas_.get();
}

Handle Stream::miopen() {
    const std::lock_guard lock(making_);
    if (!miopen_) cuda_and_hip::Current{device}, miopen_ = miopen_handle(handle);
    return miopen_.get();
}

} // namespace spinel::hip
