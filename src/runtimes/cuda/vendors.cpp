#include "runtimes/cuda/vendors.hpp"

#include "gpu/contract/product_writer.hpp"

namespace spinel::cuda {
namespace {

std::optional<PlainProduct> as_plain(const Contract &step, const gpu::Generation &generation) {
    const Expression &epilogue = step.epilogue;
    const DataType type = step.a.values.type;
    if (!one_of(type, dnnl_bf16, dnnl_f16, dnnl_f32, dnnl_f64) || step.b.values.type != type
        || epilogue.outputs.size() != 1)
        return {};
    if (step.a.scale || step.a.zero_point || step.b.scale || step.b.zero_point) return {};
    PlainProduct product{step, epilogue.outputs[0].target, {}};
    const auto input_at = [&](int node) {
        return epilogue.nodes[node].op == Op::input ? epilogue.inputs[epilogue.nodes[node].input] : Operand();
    };
    int sums = epilogue.outputs[0].node;
    if (const Expression::Node &last = epilogue.nodes[sums]; last.op == Op::add) {
        sums = last.arguments[0], product.bias = input_at(last.arguments[1]);
        std::vector<Axis> by_column(step.batch.size() + 2);
        by_column.back() = 1;
        if (product.bias.type != product.result.type || product.bias.layout.axes != by_column) return {};
    }
    if (input_at(sums).buffer != Operand::accumulator || !gpu::column_axis(product.result.layout).is(1)) return {};
    for (const Operand &operand : {step.a.values, step.b.values, product.result, product.bias})
        if (std::ranges::count(generation.misaligned, operand.buffer)) return {};
    return product;
}

} // namespace

// The generated kernels are the quicker for up to 16 rows, and for convolutions in f32 or by wgmma.
std::unique_ptr<gpu::VendorCall> vendor_call(const Device &device, Contract step,
                                             const gpu::Generation &generation) try {
    constexpr double large = 1 << 27; // products
    if (double(volume(step.batch)) * double(step.m) * double(step.n) * double(step.k) < large) return nullptr;
    step.simplify_batch();
    const std::optional<PlainProduct> product = as_plain(step, generation);
    if (!product) return nullptr;
    const gpu::Strategy strategy = gpu::choose_strategy(step, generation);
    if (strategy.instruction == gpu::Instruction::streamed_mma && strategy.tile_m <= 16) return nullptr;
    const Current current(device);
    if (auto call = cublas_call(device, *product)) return call;
    if (strategy.instruction != gpu::Instruction::mma || bits_of(step.a.values.type) != 16) return nullptr;
    return cudnn_call(device, *product);
} catch (const Error &) { // the library declined
    return nullptr;
}

} // namespace spinel::cuda
