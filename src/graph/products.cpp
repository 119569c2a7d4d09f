// MatMul and the convolutions, as primitives.
#include "graph/builder.hpp"
#include "ops/declare.hpp"
#include "ops/quantization.hpp"

namespace spinel::graph {
namespace {

constexpr int src_id = DNNL_ARG_SRC, weights_id = DNNL_ARG_WEIGHTS, bias_id = DNNL_ARG_BIAS;

int mask_of(const std::optional<Stored> &parameter) {
    int mask = 0;
    for (int axis = 0; parameter && axis < parameter->desc.rank; ++axis)
        mask |= (parameter->desc.dims[axis] > 1) << axis;
    return mask;
}

bool has_groups(const Coded &side, const std::optional<Stored> &parameter) {
    return parameter && volume(side.groups(*parameter)) > 1;
}

// The sides of a product, with the attributes that describe their quantization.
struct Sides {
    Builder &builder;
    Attributes attributes = builder.attributes;
    std::vector<Builder::Binding> bindings{};

    void add(int id, const Coded &side) {
        bindings.emplace_back(id, side.values);
        for (const auto &[own_id, parameter] :
             {std::pair{ops::scales_of(id), side.scale}, {ops::zero_points_of(id), side.zero_point}}) {
            if (!parameter) continue;
            attributes.quantization[own_id] = {mask_of(parameter),
                                               has_groups(side, parameter) ? side.groups(*parameter) : Dims(),
                                               parameter->desc.type};
            bindings.emplace_back(own_id, *parameter);
        }
    }

    // Constant weights are put once into the layout that the primitive prefers.
    void finish(bool constant, FunctionRef<Operation(const MemoryDesc &weights)> make, Builder::Sink sink) {
        Stored &weights = std::ranges::find(bindings, weights_id, &Builder::Binding::first)->second;
        Operation operation =
            make(constant ? tagged_desc(weights.dims(), weights.desc.type, dnnl_format_tag_any) : weights.desc);
        if (const MemoryDesc &preferred = operation.desc(weights_id);
            constant && !equivalent(preferred, weights.desc)) {
            const Stored given = std::exchange(weights, builder.prepared(preferred));
            builder.prepare([&] {
                builder.add(ops::reorder({builder.engine, builder.attributes}, given.desc, preferred),
                            {{DNNL_ARG_FROM, given}, {DNNL_ARG_TO, weights}});
            });
        }
        builder.add(std::move(operation), bindings, std::move(sink));
    }
};

// Quantized values multiply in place if the other side has few bits too, or if they are the weights.
bool stays_coded(const Tensor &src, const Coded &weights) {
    return !src.coded || bits_of(src.coded->values.desc.type) > 8
               ? !src.coded || !src.coded->zero_point
               : is_integer(src.coded->values.desc.type) == is_integer(weights.values.desc.type)
                     && bits_of(weights.values.desc.type) <= 8;
}

} // namespace

void lower_matmul(Builder &builder, const Node &node) {
    Tensor &a = builder.input(node, 0), &b = builder.input(node, 1), &result = builder.output(node);
    const Product product(node, a.dims, b.dims);
    Coded sides[2];
    sides[1] = builder.coded(b, product.sides[1]);
    sides[0] =
        stays_coded(a, sides[1]) ? builder.coded(a, product.sides[0]) : Coded{builder.stored(a, product.sides[0])};
    Order swapped = identity(product.result.size());
    std::swap(swapped.back(), swapped.end()[-2]);
    Sides own{builder};
    for (const int side : {0, 1}) {
        if (product.transposed[side]) sides[side] = sides[side].permuted(swapped);
        own.add(side ? weights_id : src_id, sides[side]);
    }
    const Tensor *bias = node.inputs.size() > 2 ? &builder.input(node, 2) : nullptr;
    own.finish(
        b.constant,
        [&](const MemoryDesc &weights) {
            return ops::matmul({builder.engine, own.attributes}, sides[0].values.desc, weights, absent_desc,
                               plain_desc(product.result, result.type));
        },
        builder.epilogue(result, reordering(result.dims, product.result_axes), absent_desc,
                         [bias](Scope &scope, Value sums) { return bias ? sums + scope.value(*bias) : sums; }));
}

void lower_convolution(Builder &builder, const Node &node) {
    Tensor &result = builder.output(node);
    const Geometry geometry(node, builder.input_dims(node), &result.dims);
    const Order order = channels_first(node, result.dims.size());
    const bool forward = geometry.pass == dnnl_forward_inference;
    const Dim groups = node.integer(Attr::groups, 1);
    const auto image = [&](size_t index) { return builder.stored(builder.input(node, index)).permuted(order); };

    // The primitives take the groups, the channels of dst, those of src and then the taps.
    Dims split = permuted(geometry.weights, geometry.weights_order);
    split[geometry.grouped_axis] /= groups, split.insert(split.begin() + geometry.grouped_axis, groups);
    Order arranged{geometry.grouped_axis, !geometry.grouped_axis, 2};
    if (geometry.reversed) std::swap(arranged[1], arranged[2]);
    for (int axis = 3; axis < std::ssize(split); ++axis) arranged.push_back(axis);
    const auto as_weights = [&](const Coded &given) {
        const std::optional<Coded> own = given.permuted(geometry.weights_order).reshaped(split);
        return own ? std::optional(own->permuted(arranged)) : own;
    };
    Sides own{builder};
    const auto make = [&](const MemoryDesc &src, const MemoryDesc &weights, const MemoryDesc &bias,
                          const MemoryDesc &dst) {
        return ops::convolution(
            {builder.engine, own.attributes, geometry.pass}, geometry.reversed ? dnnl_deconvolution : dnnl_convolution,
            geometry.reversed ? dnnl_deconvolution_direct : dnnl_convolution_direct, src, weights, bias, dst,
            {geometry.strides.data(), geometry.dilations.data(), geometry.before.data(), geometry.after.data()});
    };

    if (geometry.pass == dnnl_backward_weights) {
        const Stored src = image(0), gradient = image(1), weights = as_weights({builder.place(result)})->values;
        return builder.add(make(src.desc, weights.desc, absent_desc, gradient.desc),
                           {{src_id, src}, {DNNL_ARG_DIFF_DST, gradient}, {DNNL_ARG_DIFF_WEIGHTS, weights}});
    }

    // Quantized sides stay so if both are, with one scale for src and one for each channel of dst.
    Tensor &given_src = builder.input(node, 0), &given_weights = builder.input(node, 1);
    std::optional<Coded> src, weights;
    if (forward && given_src.coded && given_weights.coded)
        src = given_src.coded->permuted(order), weights = as_weights(*given_weights.coded);
    const auto suits = [](const Coded &side, int scales, int zero_points) {
        return bits_of(side.values.desc.type) == 8 && !(mask_of(side.scale) & ~scales)
               && !(mask_of(side.zero_point) & ~zero_points) && !has_groups(side, side.scale)
               && !has_groups(side, side.zero_point) && (!side.zero_point || is_integer(side.values.desc.type));
    };
    if (!weights || !suits(*src, 0, 2) || !suits(*weights, 3, 3) || !stays_coded(given_src, *weights))
        src = {image(0)}, weights = as_weights({builder.stored(given_weights)});
    own.add(forward ? src_id : DNNL_ARG_DIFF_DST, *src), own.add(weights_id, *weights);

    const MemoryDesc dense = ops::channels_last(permuted(result.dims, order), result.type);
    const MemoryDesc model = Stored{0, dense}.permuted(inverse(order)).desc;
    if (!forward) {
        const Stored gradient = builder.place(result, model).permuted(order);
        own.bindings.emplace_back(DNNL_ARG_DIFF_SRC, gradient);
        return own.finish(
            given_weights.constant,
            [&](const MemoryDesc &desc) { return make(gradient.desc, desc, absent_desc, src->values.desc); }, {});
    }
    MemoryDesc bias;
    if (node.inputs.size() > 2) {
        Tensor &given = builder.input(node, 2);
        bias = own.bindings.emplace_back(bias_id, builder.stored(given, {volume(given.dims)})).second.desc;
    }
    own.finish(
        given_weights.constant, [&](const MemoryDesc &desc) { return make(src->values.desc, desc, bias, dense); },
        builder.epilogue(result, reordering(result.dims, order), model));
}

} // namespace spinel::graph
