#include "graph/shapes.hpp"

#include <numeric>

namespace spinel::graph {
namespace {

using enum Kind;

Dims with_rank(Dims dims, size_t rank) { return dims.insert(dims.begin(), rank - dims.size(), 1), dims; }

void require_equal(const Dims &a, const Dims &b) {
    require(a == b, "the shapes ", Extents{a}, " and ", Extents{b}, " differ");
}

Dims broadcast(const Dims &a, const Dims &b) {
    const size_t rank = std::max(a.size(), b.size());
    Dims result = with_rank(a, rank);
    for (size_t axis = 0; const Dim other : with_rank(b, rank)) {
        Dim &own = result[axis++];
        require(own == other || own == 1 || other == 1, "the shapes ", Extents{a}, " and ", Extents{b},
                " do not broadcast");
        if (own == 1) own = other;
    }
    return result;
}

void require_within(const Dims &part, const Dims &full) {
    require(volume(part) == 1 || broadcast(part, full) == full, "the shape ", Extents{part}, " does not broadcast to ",
            Extents{full});
}

// A list with a value for each spatial axis.
Dims spatial(const Node &node, Attr attribute, size_t count, Dim least) {
    Dims values = node.list<Dims>(attribute);
    if (values.empty() && !std::ranges::count(node.schema().required, attribute)) values.assign(count, least);
    require(values.size() >= count, attribute, " has ", values.size(), " values; expected ", count);
    values.resize(count);
    for (const Dim value : values)
        require(value >= least && value < Dim{1} << 31, attribute, " has the value ", value, "; expected at least ",
                least, " and less than 2^31");
    return values;
}

// From an attribute, or else from the output. Empty if neither has it.
Dims stated_shape(const Node &node, Attr attribute, const Dims *declared) {
    Dims dims = node.list<Dims>(attribute);
    if (std::ranges::count(dims, 0) == std::ssize(dims)) return declared ? *declared : Dims();
    return plain_desc(dims, dnnl_f32), dims;
}

Dims reshaped(const Node &node, const Dims &from) {
    const Dims given = node.list<Dims>(Attr::shape);
    require(std::ranges::all_of(given, [](Dim extent) { return extent >= -1; }), "the shape is ", Extents{given},
            "; expected extents of at least -1");
    Dims dims = given;
    for (size_t axis = 0; node.integer(Attr::special_zero) && axis < std::min(dims.size(), from.size()); ++axis)
        if (dims[axis] == 0) dims[axis] = from[axis];
    const auto open = std::ranges::find(dims, -1);
    if (open != dims.end()) *open = 1;
    if (!dims.empty()) plain_desc(dims, dnnl_f32);
    if (open != dims.end()) *open = volume(from) / std::max<Dim>(volume(dims), 1);
    require(volume(dims) == volume(from), "cannot reshape ", Extents{from}, " to ", Extents{given});
    return dims;
}

Dims concatenated(const Node &node, std::span<const Dims> inputs) {
    Dims result = inputs[0];
    const int axis = node.axis(Attr::axis, 0, result.size());
    for (const Dims &dims : inputs.subspan(1)) {
        Dims expected = inputs[0];
        if (dims.size() == expected.size()) expected[axis] = dims[axis];
        require(dims == expected, "the shapes ", Extents{inputs[0]}, " and ", Extents{dims}, " differ beside axis ",
                axis);
        result[axis] = checked_sum(result[axis], dims[axis]);
    }
    return result;
}

Dims resampled(const Node &node, const Dims &from) {
    const Order order = channels_first(node, from.size());
    const auto scales = node.list<std::vector<float>>(Attr::scales);
    const size_t count = std::max<size_t>(from.size(), 2) - 2;
    const bool sized = !node.list<Dims>(Attr::sizes).empty();
    require(sized || scales.size() == count, "it needs sizes or scales for ", count, " spatial axes");
    Dims dims = from;
    for (size_t i = 0; i < count; ++i) {
        Dim &extent = dims[order[i + 2]];
        require(sized || (scales[i] > 0 && scales[i] * float(extent) < 0x1p31f), "scales[", i,
                "] gives no valid extent");
        extent = sized ? spatial(node, Attr::sizes, count, 0)[i] : Dim(float(extent) * scales[i]);
    }
    return dims;
}

std::vector<Dims> normalized(const Node &node, std::span<const Dims> inputs) {
    const Dims &dims = inputs[0];
    const bool by_layer = one_of(node.kind, LayerNorm, LayerNormBackward, RMSNorm);
    require(dims.size() >= (by_layer ? 1U : 2U), "src has ", dims.size(), " dimensions, which are too few");
    const int axis = by_layer ? node.axis(Attr::begin_norm_axis, -1, dims.size()) : node.channel_axis(dims.size());
    const Dims channels{by_layer ? volume(Shape(dims).subspan(axis)) : dims[axis]};
    const Dims statistics = by_layer                 ? Dims(dims.begin(), dims.begin() + axis)
                            : node.kind == GroupNorm ? Dims{dims[0], node.integer(Attr::groups)}
                                                     : channels;
    const auto expect = [&](size_t first, size_t last, const Dims &expected) {
        for (size_t i = first; i < std::min(last, inputs.size()); ++i)
            require(volume(inputs[i]) == volume(expected), "input ", i, " is ", Extents{inputs[i]}, "; expected ",
                    Extents{expected});
    };
    if (node.kind == RMSNorm) return require_within(inputs.back(), dims), std::vector<Dims>{dims};
    if (!one_of(node.kind, LayerNormBackward, BatchNormTrainingBackward))
        return expect(1, 5, channels), std::vector{dims, statistics, statistics, statistics, statistics};
    require_equal(dims, inputs[1]), expect(2, 4, statistics), expect(4, 6, channels);
    const Dims &gradients = inputs.size() > 4 ? inputs[4] : channels;
    return {dims, gradients, gradients};
}

Dims pointwise(const Node &node, std::span<const Dims> inputs) {
    const Dims &first = inputs[0];
    if (node.family() == Family::gradient || node.says(Attr::auto_broadcast, "none"))
        for (const Dims &dims : inputs) require_equal(first, dims);
    if (node.family() == Family::binary) return broadcast(first, inputs[1]);
    if (node.kind == Select) return broadcast(first, broadcast(inputs[1], inputs[2]));
    if (node.kind == GenIndex) node.axis(Attr::axis, 0, first.size());
    for (Dims parameter : inputs.subspan(1)) {
        require(node.kind != Dropout || volume(parameter) == 1, "its seed, offset and probability must be scalars");
        parameter.insert(parameter.end(), axes_after(node, first, parameter), 1);
        require_within(parameter, first);
    }
    return first;
}

} // namespace

Order identity(size_t rank) {
    Order order(rank);
    return std::iota(order.begin(), order.end(), 0), order;
}

Dims permuted(Shape dims, const Order &order) {
    Dims result(order.size());
    std::ranges::transform(order, result.begin(), [&](int axis) { return dims[axis]; });
    return result;
}

Order inverse(const Order &order) {
    Order result(order.size());
    for (int place = 0; const int axis : order) result[axis] = place++;
    return result;
}

Order channels_first(const Node &node, size_t rank) {
    Order order = identity(rank);
    if (rank > 2) std::rotate(order.begin() + 1, order.begin() + node.channel_axis(rank), order.end());
    return order;
}

Order transposition(const Node &node, size_t rank) {
    Order order;
    for (const Dim axis : node.list<Dims>(Attr::order)) order.push_back(checked_axis(axis, rank));
    require(std::ranges::is_permutation(order, identity(rank)), "the order is no permutation of ", rank, " axes");
    return order;
}

Geometry::Geometry(const Node &node, std::span<const Dims> inputs, const Dims *declared)
    : reversed(one_of(node.kind, ConvTranspose, ConvTransposeBackwardData, ConvTransposeBackwardWeights)),
      pass(one_of(node.kind, Convolution, ConvTranspose, AvgPool, MaxPool)               ? dnnl_forward_inference
           : one_of(node.kind, ConvolutionBackwardWeights, ConvTransposeBackwardWeights) ? dnnl_backward_weights
                                                                                         : dnnl_backward_data) {
    const size_t rank = inputs[0].size();
    require(rank >= 3 && rank <= 5, "input 0 has ", rank, " dimensions; expected 3 to 5");
    const auto image = [&](const Dims &dims) {
        require(dims.empty() || dims.size() == rank, "the shapes ", Extents{inputs[0]}, " and ", Extents{dims},
                " differ in rank");
        return dims.empty() ? dims : permuted(dims, channels_first(node, rank));
    };
    Dims &src = reversed ? narrow : wide, &dst = reversed ? wide : narrow;
    if (pass == dnnl_backward_weights || node.kind == MaxPoolBackward)
        src = image(inputs[0]), dst = image(inputs[1]);
    else
        (pass == dnnl_backward_data ? dst : src) = image(inputs[0]);
    if (wide.empty())
        wide = image(stated_shape(node, node.kind == AvgPoolBackward ? Attr::src_shape : Attr::dst_shape, declared));

    if (node.family() == Family::pooling) {
        kernel = spatial(node, Attr::kernel, rank - 2, 1);
        for (Dims *dims : {&wide, &narrow})
            if (dims->empty()) *dims = image(inputs[0]), dims->resize(2);
    } else {
        weights = pass == dnnl_backward_weights ? stated_shape(node, Attr::weights_shape, declared) : inputs[1];
        require(weights.size() == rank, "the weights have ", weights.size(), " dimensions; expected ", rank);
        arrange_weights(node);
    }
    slide(node);
}

// Gives an image that is still unknown its batch and channels.
void Geometry::arrange_weights(const Node &node) {
    const std::string format = node.list<std::string>(Attr::weights_format);
    const bool taps_first = format.empty() || format[0] == 'x';
    Order &order = weights_order = identity(weights.size());
    if (taps_first) std::rotate(order.begin(), order.end() - 2, order.end()), std::swap(order[0], order[1]);
    if (!format.empty() && one_of(format, "iox", "xoi") != reversed) std::swap(order[0], order[1]);
    const Dims own = permuted(weights, order);
    const Dim groups = node.integer(Attr::groups, 1);
    // The weights of a transposed convolution may have all the channels of either image.
    grouped_axis = reversed && groups > 1 && (narrow.empty() ? wide[1] == own[1] : narrow[1] != own[0]);
    require(groups > 0 && own[grouped_axis] % groups == 0, "groups is ", groups, "; expected a divisor of ",
            own[grouped_axis]);
    if (narrow.empty()) narrow = {wide[0], checked_product(own[0], grouped_axis ? groups : 1)};
    if (wide.empty()) wide = {narrow[0], checked_product(own[1], grouped_axis ? 1 : groups)};
    kernel.assign(own.begin() + 2, own.end());
}

// Gives it its spatial extents. The padding after the image follows from the others.
void Geometry::slide(const Node &node) {
    const size_t count = kernel.size();
    const bool same = node.says(Attr::auto_pad, "same_upper") || node.says(Attr::auto_pad, "same_lower");
    const bool padded = !same && !node.says(Attr::auto_pad, "valid");
    strides = spatial(node, Attr::strides, count, 1), dilations = spatial(node, Attr::dilations, count, 1);
    before = padded ? spatial(node, Attr::pads_begin, count, 0) : Dims(count);
    after = padded ? spatial(node, Attr::pads_end, count, INT32_MIN) : Dims(count);
    const Dims extra = spatial(node, Attr::output_padding, count, 0);
    for (size_t i = 0, axis = 2; i < count; ++i, ++axis) {
        const Dim stride = strides[i], span = checked_product(kernel[i] - 1, dilations[i]--) + 1;
        const auto reach = [&] { return checked_sum(checked_product(narrow[axis] - 1, stride), span); };
        if (wide.size() == axis)
            wide.push_back(same ? checked_product(narrow[axis], stride) + extra[i]
                                : reach() - before[i] - after[i] + extra[i]);
        const Dim room = wide[axis] + before[i] + after[i] - span;
        require(wide[axis] >= 0 && (same || room >= 0 || wide[axis] == 0), "the window of ", span,
                " exceeds the padded extent ", room + span, " of spatial axis ", i);
        const Dim least = same ? ceil_div(wide[axis], stride) : wide[axis] == 0 ? 0 : room / stride + 1;
        const Dim most = same || wide[axis] == 0 ? least : ceil_div(room, stride) + 1;
        if (narrow.size() == axis) narrow.push_back(node.says(Attr::rounding_type, "ceil") ? most : least);
        require(same || narrow[axis] == least || (node.family() == Family::pooling && narrow[axis] == most)
                    || (extra[i] && narrow[axis] == (room - extra[i]) / stride + 1),
                "along spatial axis ", i, ", an extent of ", wide[axis], " has ", least, " windows, not ",
                narrow[axis]);
        const Dim total = reach() - wide[axis];
        if (same) before[i] = std::max<Dim>(total + extra[i] + node.says(Attr::auto_pad, "same_lower"), 0) / 2;
        after[i] = total - before[i];
    }
}

Product::Product(const Node &node, const Dims &a, const Dims &b)
    : sides{a, b},
      transposed{a.size() > 1 && node.integer(Attr::transpose_a), b.size() > 1 && node.integer(Attr::transpose_b)} {
    require(!a.empty() && !b.empty(), "a scalar is no side of a product");
    if (b.size() == 1) sides[1].push_back(1);
    const size_t rank = std::max(a.size(), sides[1].size()), rows = rank - 2;
    for (Dims &side : sides) side = with_rank(side, rank);
    require(sides[0][rows + !transposed[0]] == sides[1][rows + transposed[1]], "the shapes ", Extents{a}, " and ",
            Extents{b}, " differ along K");
    result = broadcast({sides[0].begin(), sides[0].end() - 2}, {sides[1].begin(), sides[1].end() - 2});
    result.insert(result.end(), {sides[0][rows + transposed[0]], sides[1][rows + !transposed[1]]});
    result_axes = identity(rows);
    result_axes.push_back(a.size() > 1 ? int(rows) : -1);
    result_axes.push_back(b.size() > 1 ? int(rows) + (a.size() > 1) : -1);
}

unsigned reduced_axes(const Node &node, size_t rank) {
    if (node.kind == BiasAddBackward) return ((1U << rank) - 1) ^ 1U << checked_axis(node.channel_axis(rank), rank);
    unsigned axes = 0;
    for (const Dim axis : node.list<Dims>(Attr::axes)) axes |= 1U << checked_axis(axis, rank);
    return axes;
}

int axes_after(const Node &node, Shape result, Shape parameter) {
    if (parameter.size() != 1 || parameter[0] == 1 || result.empty() || !node.integer(Attr::per_channel_broadcast, 1))
        return 0;
    return int(result.size()) - 1
           - (node.kind == DynamicQuantize ? node.axis(Attr::axis, 1, result.size())
                                           : node.channel_axis(result.size()));
}

Dims quantization_counts(const Node &node, const Dims &dims, Dim count) {
    Dims counts(std::max<size_t>(dims.size(), 1), 1);
    if (count == 1) return counts;
    if (node.says(Attr::qtype, "per_group")) {
        const Dims groups = spatial(node, Attr::group_shape, dims.size(), 1);
        for (size_t axis = 0; axis < dims.size(); ++axis) {
            require(dims[axis] % groups[axis] == 0, "groups of ", Extents{groups}, " do not divide ", Extents{dims});
            counts[axis] = dims[axis] / groups[axis];
        }
    } else if (node.says(Attr::qtype, "per_channel")) {
        // oneDNN takes the scales of weights for those of their output channels, whatever `axis` says.
        size_t axis = node.axis(Attr::axis, 1, dims.size());
        if (dims[axis] != count && std::ranges::count(dims, count) == 1)
            axis = std::ranges::find(dims, count) - dims.begin();
        counts[axis] = dims[axis];
    }
    require(volume(counts) == count, "it has ", count, " scales or zero points for ", Extents{dims}, "; expected ",
            volume(counts));
    return counts;
}

std::vector<Dims> infer(const Node &node, std::span<const Dims> inputs, const Dims *declared) {
    Dims dims = inputs[0];
    switch (node.family()) {
    case Family::view:
        return {node.kind == StaticReshape     ? reshaped(node, dims)
                : node.kind == StaticTranspose ? permuted(dims, transposition(node, dims.size()))
                                               : dims};
    case Family::concat: return {concatenated(node, inputs)};
    case Family::matmul: {
        const Product product(node, dims, inputs[1]);
        dims.clear();
        for (size_t axis = 0; axis < product.result.size(); ++axis)
            if (product.result_axes[axis] >= 0) dims.push_back(product.result[axis]);
        if (inputs.size() > 2) require_within(inputs[2], dims);
        return {dims};
    }
    case Family::convolution:
    case Family::pooling: {
        const Geometry geometry(node, inputs, declared);
        if (geometry.pass == dnnl_backward_weights) return {geometry.weights};
        const bool widens = (geometry.pass == dnnl_backward_data) != geometry.reversed;
        return {permuted(widens ? geometry.wide : geometry.narrow, inverse(channels_first(node, dims.size())))};
    }
    case Family::resampling: return {node.kind == Interpolate ? resampled(node, dims) : dims};
    case Family::reduction: {
        const unsigned axes = reduced_axes(node, dims.size());
        for (Dim axis = std::ssize(dims); axis-- > 0;)
            if (axes >> axis & 1)
                node.integer(Attr::keep_dims) ? void(dims[axis] = 1) : void(dims.erase(dims.begin() + axis));
        return {dims};
    }
    case Family::softmax:
        require_equal(dims, inputs.back());
        dims[softmax_axis(node, dims.size())] = 1;
        return {inputs[0], dims};
    case Family::norm: return normalized(node, inputs);
    case Family::prelu_gradient:
        return require_equal(dims, inputs[2]), std::vector{pointwise(node, inputs.first(2)), inputs[1]};
    case Family::decode:
    case Family::end: return {dims};
    default: return {pointwise(node, inputs)};
    }
}

} // namespace spinel::graph
