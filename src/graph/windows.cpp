// Pooling and interpolation, as primitives.
#include "graph/builder.hpp"

namespace spinel::graph {

void lower_window(Builder &builder, const Node &node) {
    using enum Kind;
    Tensor &result = builder.output(node);
    const Order order = channels_first(node, result.dims.size());
    std::optional<Geometry> geometry;
    if (node.family() == Family::pooling) geometry.emplace(node, builder.input_dims(node), &result.dims);
    const auto make = [&](dnnl_prop_kind_t pass, const MemoryDesc &src, const MemoryDesc &dst) {
        const ops::Request request{builder.engine, builder.attributes, pass};
        if (!geometry)
            return ops::resampling(request,
                                   node.says(Attr::mode, "nearest") ? dnnl_resampling_nearest : dnnl_resampling_linear,
                                   nullptr, src, dst);
        const dnnl_alg_kind_t algorithm = one_of(node.kind, MaxPool, MaxPoolBackward) ? dnnl_pooling_max
                                          : node.integer(Attr::exclude_pad)           ? dnnl_pooling_avg_exclude_padding
                                                                            : dnnl_pooling_avg_include_padding;
        return ops::pooling(
            request, algorithm, src, dst, geometry->kernel.data(),
            {geometry->strides.data(), geometry->dilations.data(), geometry->before.data(), geometry->after.data()});
    };

    Tensor &last = builder.input(node, node.inputs.size() - 1);
    require(last.dims.size() == order.size(), "the shapes ", Extents{result.dims}, " and ", Extents{last.dims},
            " differ in rank");
    const Stored given = builder.stored(last), source = given.permuted(order);
    if (one_of(node.kind, AvgPool, MaxPool, Interpolate))
        return builder.add(
            make(dnnl_forward_inference, source.desc, plain_desc(permuted(result.dims, order), result.type)),
            {{DNNL_ARG_SRC, source}}, builder.epilogue(result, reordering(result.dims, order), given.desc));

    std::vector<Builder::Binding> bindings{{DNNL_ARG_DIFF_DST, source}};
    if (node.kind == MaxPoolBackward) { // the forward pass finds the winners again
        const Stored src = builder.stored(builder.input(node, 0)).permuted(order);
        Operation forward = make(dnnl_forward_training, src.desc, desc_like(source.dims(), src.desc.type, src.desc));
        bindings.emplace_back(DNNL_ARG_WORKSPACE, builder.temporary(forward.desc(DNNL_ARG_WORKSPACE)));
        builder.add(std::move(forward), {{DNNL_ARG_SRC, src}, bindings.back()});
    }
    const Stored gradient =
        bindings.emplace_back(DNNL_ARG_DIFF_SRC, builder.place(result, given.desc).permuted(order)).second;
    builder.add(make(dnnl_backward_data, gradient.desc, source.desc), bindings);
}

} // namespace spinel::graph
