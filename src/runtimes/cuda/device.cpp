#include "runtimes/cuda/device.hpp"

#include "gpu/contract/strategy.hpp"
#include "runtimes/cuda/compiler.hpp"

namespace spinel::cuda {
namespace {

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
    gpu::Hardware hardware{gpu::Dialect::cuda, "sm_" + std::to_string(capability) + (capability == 90 ? "a" : ""),
                           capability, attribute(multiprocessor_count), attribute(block_shared_bytes)};
    if (capability >= 80) hardware.matrices = gpu::Matrices::mma;
    return hardware;
}

} // namespace

Device::Device(int ordinal) : cuda_and_hip::Device(driver(), hardware_of(ordinal), ordinal) {
    char name[256]{};
    driver().device_name(name, sizeof name - 1, handle_of(ordinal)), model = name;
    driver().retain_context(&context_, handle_of(ordinal)), create_pool();
}

std::string Device::compiler() const { return compiler_version() + " for " + hardware.architecture; }

Bytes Device::compile(const std::string &source) const {
    return cuda::compile(source, hardware.architecture, gpu::Output::binary);
}

void Device::leave(int /*previous*/) const {
    Handle popped = nullptr;
    driver().pop_context.attempt(&popped);
}

bool Device::owns(Handle stream) const {
    Handle context = nullptr;
    driver().stream_context(stream, &context);
    return context == context_;
}

EncodedTensorMap encode(const gpu::TensorMap &map, void *first) {
    constexpr int bytes = 0, pairs = 1, tf32 = 11, swizzle_128 = 3, promote_128 = 2;
    const Dim size = bytes_of(map.first.type, 1);
    const int type = size == 1 ? bytes : size == 2 ? pairs : tf32;
    Dim strides[5];
    unsigned box[5], steps[5]{1, 1, 1, 1, 1};
    std::ranges::transform(map.strides, strides, [&](Dim stride) { return stride * size; });
    std::ranges::copy(map.box, box), std::ranges::copy(map.steps, steps);
    EncodedTensorMap encoded{};
    if (map.steps.empty())
        driver().encode_boxes(&encoded, type, map.extents.size(), first, map.extents.data(), strides, box, steps, 0,
                              swizzle_128, promote_128, 0);
    else
        driver().encode_windows(&encoded, type, map.extents.size(), first, map.extents.data(), strides,
                                map.lower_corner.data(), map.upper_corner.data(), box[0], box[1], steps, 0, swizzle_128,
                                promote_128, 0);
    return encoded;
}

void Device::launch(const gpu::Launch &launch, void **values, const gpu::Work &work, Handle stream) const {
    const gpu::Kernel &kernel = launch.kernel;
    std::array<EncodedTensorMap, 3> maps; // NOLINT(*-member-init)
    for (size_t i = 0, count = 0; i < kernel.parameters.size(); ++i)
        if (const auto *map = std::get_if<gpu::TensorMap>(&kernel.parameters[i]))
            values[i] = &(maps.at(count++) = encode(*map, work.address_of(map->first)));
    static constexpr LaunchAttribute early;
    const LaunchConfig config{{unsigned(kernel.blocks), 1, 1},
                              {unsigned(kernel.threads), 1, 1},
                              unsigned(kernel.shared_bytes),
                              stream,
                              &early,
                              hardware.overlaps_kernels()};
    driver().launch(&config, launch.loaded->function, values, nullptr);
}

// The generated kernels are the quicker for up to 16 rows, and for convolutions in f32 or by wgmma.
std::unique_ptr<gpu::VendorCall> Device::vendor_call(const PlainProduct &product,
                                                     const gpu::Generation &generation) const {
    const gpu::Strategy strategy = gpu::choose_strategy(product.step, generation);
    if (strategy.instruction == gpu::Instruction::streamed_mma && strategy.tile_m <= 16) return nullptr;
    if (auto call = cublas_call(*this, product)) return call;
    if (strategy.instruction != gpu::Instruction::mma || bits_of(product.step.a.values.type) != 16) return nullptr;
    return cudnn_call(*this, product);
}

} // namespace spinel::cuda
