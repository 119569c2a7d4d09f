#include "runtimes/cuda_and_hip/vendors.hpp"

#include "gpu/contract/feed.hpp"

namespace spinel::cuda_and_hip {

std::optional<PlainProduct> as_large_and_plain(const Contract &step, const gpu::Generation &generation) {
    if (double(volume(step.batch)) * double(step.m) * double(step.n) * double(step.k) < generation.least_for_vendors)
        return {};
    const DataType type = step.a.values.type;
    if (!one_of(type, dnnl_bf16, dnnl_f16, dnnl_f32, dnnl_f64) || step.b.values.type != type
        || step.epilogue.outputs.size() != 1 || step.ends)
        return {};
    if (step.a.scale || step.a.zero_point || step.b.scale || step.b.zero_point) return {};
    PlainProduct product{step, {}, {}};
    product.step.simplify_batch();
    const Expression &epilogue = product.step.epilogue;
    product.result = epilogue.outputs[0].target;
    int sums = epilogue.outputs[0].node;
    if (const Expression::Node &last = epilogue.nodes[sums]; last.op == Op::add) {
        sums = last.arguments[0], product.bias = epilogue.input_at(last.arguments[1]);
        std::vector<Axis> by_column(product.step.batch.size() + 2);
        by_column.back() = 1;
        if (product.bias.type != product.result.type || product.bias.layout.axes != by_column) return {};
    }
    if (epilogue.input_at(sums).buffer != Operand::accumulator || !gpu::column_axis(product.result.layout).is(1))
        return {};
    for (const Operand &operand : {step.a.values, step.b.values, product.result, product.bias})
        if (std::ranges::count(generation.misaligned, operand.buffer)) return {};
    return product;
}

bool PlainProduct::is_matmul() const {
    const auto is_matrix = [](const Operand &operand) {
        return std::ranges::all_of(operand.layout.axes, &Axis::affine)
               && (gpu::row_axis(operand.layout).is(1) || gpu::column_axis(operand.layout).is(1));
    };
    return step.batch.size() <= 1 && !gpu::reads_padding(step.a) && std::ranges::all_of(matrices(), is_matrix)
           && one_of(result.type, step.a.values.type, step.accumulator_type());
}

std::optional<PlainConvolution> as_convolution(const PlainProduct &product) {
    const Contract &step = product.step;
    const std::optional<gpu::Image> image = gpu::image_of(step, step.a);
    if (!image || step.a.unfolded.size() != 2 || product.bias || product.result.type != step.a.values.type) return {};
    PlainConvolution plain{
        {step.a.values, step.b.values, product.result}, int(image->count), int(image->channels), int(step.n)};
    plain.operands[0].layout.offset = image->offset;
    Dim size = image->channels;
    for (const int i : {1, 0}) { // the padding is the same at both ends
        const Contract::Unfolded &axis = step.a.unfolded[i];
        const Dim room = axis.extent - 2 * axis.coordinate.offset - (axis.taps - 1) * axis.tap_step - 1;
        if (axis.stride != size || axis.tap_step < 1 || axis.coordinate.offset > 0 || room < 0
            || room / axis.step + 1 != axis.positions)
            return {};
        size *= axis.extent;
        plain.input[i] = int(axis.extent), plain.output[i] = int(axis.positions), plain.taps[i] = int(axis.taps);
        plain.padding[i] = int(-axis.coordinate.offset), plain.strides[i] = int(axis.step),
        plain.dilations[i] = int(axis.tap_step);
    }
    const auto is_dense = [](const Operand &operand, Dim columns) {
        return operand.layout.axes == std::vector<Axis>{columns, 1} && operand.layout.offset % 8 == 0;
    };
    const bool takes = (image->count == 1 || image->stride == size)
                       && (image->offset | image->channels | step.n) % 8 == 0 && is_dense(step.b.values, step.k)
                       && is_dense(product.result, step.n)
                       && std::max({size * image->count, step.m * step.n, step.n * step.k}) < 1 << 30;
    return takes ? std::optional(plain) : std::nullopt;
}

} // namespace spinel::cuda_and_hip
