// Convolution, deconvolution and inner product: their arguments, and their roles in a Correlation.
#include <cmath>
#include <numeric>

#include "ops/correlation.hpp"
#include "ops/declare.hpp"
#include "ops/epilogue.hpp"
#include "ops/quantization.hpp"

namespace spinel::ops {
namespace {

// A deconvolution is a convolution from dst to src, run backward.
struct Lowerer {
    Correlation geometry;
    dnnl_prop_kind_t pass;
    bool reversed, grouped;

    Operand as_filter(Operand weights) const {
        if (!weights) return weights;
        std::vector<Axis> &axes = weights.layout.axes;
        if (!grouped) axes.emplace(axes.begin());
        if (reversed) std::swap(axes[1], axes[2]);
        return weights;
    }

    // The weights' scales, along the channels of dst.
    Operand channel_scales(const Operation &operation, int rank) const {
        Operand scales = parameter(operation, scales_of(weights_id));
        if (!scales) return scales;
        const std::vector<Axis> &axes = scales.layout.axes;
        scales.layout.axes = {
            grouped ? axes[1].inside(std::max<Dim>(reversed ? geometry.inputs : geometry.outputs, 1), axes[0])
                    : axes[0]};
        return along(std::move(scales), 1, rank);
    }

    void operator()(const Operation &operation, Plan &plan) const {
        if (pass == dnnl_backward_weights) return backward_weights(operation, plan);
        const Contract::Side filter{
            as_filter(operation.operand(weights_id)), {}, as_filter(parameter(operation, zero_points_of(weights_id)))};
        if (pass == dnnl_backward_data)
            return geometry.add_pass(plan, !reversed, {operation.operand(DNNL_ARG_DIFF_DST)}, filter, [&](Value sums) {
                sums.expression->store(operation.operand(DNNL_ARG_DIFF_SRC), sums);
            });
        const int rank = operation.desc(dst_id).rank;
        geometry.add_pass(plan, reversed, {operation.operand(src_id), {}, parameter(operation, zero_points_of(src_id))},
                          filter, [&](Value sums) {
                              Operand src_scale = parameter(operation, scales_of(src_id));
                              if (src_scale) src_scale.layout.axes.resize(rank);
                              const Value result = scaled(sums, src_scale, channel_scales(operation, rank));
                              const Operand bias = along(operation.operand(bias_id), 1, rank);
                              store_result(operation, bias ? result + sums.expression->load(bias) : result);
                          });
    }

    void backward_weights(const Operation &operation, Plan &plan) const {
        const Operand src = operation.operand(src_id), gradient = operation.operand(DNNL_ARG_DIFF_DST);
        geometry.add_filter_gradient(plan, reversed ? gradient : src, reversed ? src : gradient,
                                     as_filter(operation.operand(DNNL_ARG_DIFF_WEIGHTS)));
        const MemoryDesc &dst = operation.desc(DNNL_ARG_DIFF_DST);
        if (const Operand bias = along(operation.operand(DNNL_ARG_DIFF_BIAS), 1, dst.rank))
            add_reduce(plan, shape_of(dst), ((1U << dst.rank) - 1) & ~2U, [&](Expression &expression) {
                expression.store(bias, apply(Op::fold_sum, expression.load(gradient)));
            });
    }
};

// Transforms cost as much as a few dozen channels, and the filter's is repaid only over several tiles.
bool winograd_pays(const Correlation &geometry) {
    const Dim height = geometry.slides[0].output, width = geometry.slides[1].output,
              tiles = ceil_div(height, 4) * ceil_div(width, 4);
    return std::min(geometry.inputs, geometry.outputs) >= 16 && geometry.batch * tiles >= 16
           && 8 * tiles <= height * width;
}

MemoryDesc arrange_weights(const Request &request, const Lowerer &lowerer, const MemoryDesc &weights,
                           const MemoryDesc &image) {
    const int first = lowerer.grouped, spatial = first + 2;
    const bool for_weights = request.pass == dnnl_backward_weights, forward = request.forward();
    if (!for_weights
        && lowerer.geometry.in_windows(image.type)) { // what the pass sums over, the taps, then the result's channels
        std::vector<int> order(weights.rank - 1);
        std::iota(order.begin(), order.end(), 2);
        order.front() = 1 + forward, order.back() = 0;
        order.push_back(2 - forward);
        return blocked_desc(shape_of(weights), weights.type, order);
    }
    if (for_weights) {
        // The taps, then the channels that the pass sums over or keeps apart, then those that it has in vectors.
        std::vector<int> order(weights.rank - spatial);
        std::iota(order.begin(), order.end(), spatial);
        order.insert(order.end(), {first + !lowerer.reversed, first + lowerer.reversed});
        if (lowerer.grouped) order.insert(lowerer.geometry.depthwise() ? order.end() : order.begin(), 0);
        return blocked_desc(shape_of(weights), weights.type, order);
    }
    WeightsUse use{image.type, first + forward, first + !forward, (1U << weights.rank) - (1U << spatial)};
    // An image whose channels lie apart is read along its rows, if they are all one window or there are few channels.
    const bool by_rows = image.rank > 2 && image.strides[image.rank - 1] == 1 && image.dims[image.rank - 1] > 1
                         && weights.dims[weights.rank - 1] > 1;
    if (forward && by_rows && weights.type == dnnl_f32 && (lowerer.geometry.output_rank == 2 || image.dims[1] < 8))
        use.outer_depth_axes ^= 1U << std::exchange(use.depth_axis, weights.rank - 1) | 1U << (weights.rank - 1);
    return request.engine.arrange_weights(weights, use);
}

void check_quantization(const Attributes &attributes, bool grouped, const MemoryDesc &src, const MemoryDesc &weights) {
    const int per_channel = grouped ? 3 : 1;
    for (const auto &[id, allowed] : {std::pair{scales_of(src_id), 0},
                                      {scales_of(weights_id), per_channel},
                                      {zero_points_of(src_id), 2},
                                      {zero_points_of(weights_id), per_channel}})
        if (const Quantization *quantization = quantization_of(attributes, id)) {
            require_support((quantization->mask & ~allowed) == 0 && quantization->groups.empty(), ArgumentName{id},
                            " have mask ", quantization->mask, " or groups; expected no groups and a mask within ",
                            allowed);
            require_support(!(id & zero_points_of(0)) || (is_integer(src.type) && is_integer(weights.type)),
                            ArgumentName{id}, " need integer src and weights");
        }
}

Operation convolve(const Request &request, dnnl_primitive_kind_t kind, dnnl_alg_kind_t algorithm, Desc src,
                   Desc weights, Desc bias, Desc dst, const Sliding &sliding) {
    const bool slides = kind != dnnl_inner_product, reversed = kind == dnnl_deconvolution,
               grouped = slides && weights.rank == src.rank + 1;
    const bool forward = request.forward(), for_data = request.pass == dnnl_backward_data,
               for_weights = request.pass == dnnl_backward_weights;
    const Argument from{id_of(src_id, for_data), src}, to{id_of(dst_id, !forward), dst};
    require_rank(id_of(src_id, for_data), src, slides ? 3 : 2, 5);
    require_rank(id_of(weights_id, for_weights), weights, src.rank, src.rank + slides);
    require_rank(id_of(dst_id, !forward), dst, slides ? src.rank : 2, slides ? src.rank : 2);
    const Dim groups = grouped ? weights.dims[0] : 1, *own = weights.dims + grouped;
    const auto refuse_unless = [&](bool condition, const char *rule) {
        require(condition, ArgumentName{from.id}, " is ", extents_of(src), ", ",
                ArgumentName{id_of(weights_id, for_weights)}, " are ", extents_of(weights), " and ",
                ArgumentName{to.id}, " is ", extents_of(dst), "; ", rule);
    };
    refuse_unless(src.dims[0] == dst.dims[0], "src and dst must have the same batch");
    refuse_unless(src.dims[1] == checked_product(groups, own[1]),
                  "the channels of src must equal the weights' input channels, times any groups");
    refuse_unless(dst.dims[1] == checked_product(groups, own[0]),
                  "the channels of dst must equal the weights' output channels, times any groups");
    refuse_unless(slides || std::equal(src.dims + 2, src.dims + src.rank, own + 2),
                  "src and the weights must have the same spatial extents");
    if (!is_absent(bias)) require_shape(id_of(bias_id, for_weights), bias, {dst.dims + 1, 1});
    check_quantization(request.attributes, grouped, src, weights);

    Operation operation = begin(request, kind, {});
    Correlation geometry{src.dims[0],
                         groups,
                         own[!reversed],
                         own[reversed],
                         {},
                         dst.rank,
                         precision_for(request.attributes.fpmath_mode)};
    if (slides) {
        const dnnl_alg_kind_t direct = reversed ? dnnl_deconvolution_direct : dnnl_convolution_direct,
                              winograd = reversed ? dnnl_deconvolution_winograd : dnnl_convolution_winograd;
        require(one_of(algorithm, direct, winograd, reversed ? direct : dnnl_convolution_auto), "the algorithm ",
                algorithm, " is not one for ", dnnl_prim_kind2str(kind));
        geometry.slides = check_sliding(operation, reversed ? to : from, reversed ? from : to, own + 2, sliding);
        const DataType image = for_data ? dst.type : src.type;
        geometry.winograd = algorithm != direct && !for_weights && request.engine.kind() == dnnl_cpu
                            && geometry.fits_winograd() && !is_integer(image) && image != dnnl_f64
                            && (algorithm == winograd || (image == dnnl_f32 && winograd_pays(geometry)));
        operation.describe({{dnnl_query_alg_kind, geometry.winograd ? winograd : direct}});
    } else {
        for (int axis = 2; axis < src.rank; ++axis) geometry.slides.push_back({src.dims[axis], 1, src.dims[axis]});
    }

    const auto arranged = [&](const MemoryDesc &image, const MemoryDesc &other) {
        if (!is_any(image)) return image;
        if (!slides && image.rank > 2 && weights.format == dnnl_blocked && weights.block_count == 0)
            return desc_like(shape_of(image), image.type, weights);
        return other.format == dnnl_blocked && other.rank == image.rank && other.dims[1] >= 8 && other.block_count == 0
                   ? desc_like(shape_of(image), image.type, other)
                   : channels_last(shape_of(image), image.type);
    };
    const MemoryDesc own_src = arranged(src, dst), own_dst = arranged(dst, src);
    const Lowerer lowerer{std::move(geometry), request.pass, reversed, grouped};
    operation.declare(id_of(src_id, for_data), src, own_src, for_data);
    operation.declare(
        id_of(weights_id, for_weights), weights,
        is_any(weights) ? arrange_weights(request, lowerer, weights, for_data ? own_dst : own_src) : weights,
        for_weights);
    operation.declare(id_of(bias_id, for_weights), bias, settled(bias), for_weights);
    operation.declare(id_of(dst_id, !forward), dst, own_dst, forward);
    operation.lower = lowerer;
    return complete(std::move(operation), {scales_of(src_id), scales_of(weights_id), scales_of(dst_id),
                                           zero_points_of(src_id), zero_points_of(weights_id), zero_points_of(dst_id)});
}

// The depthwise post-op is a second convolution, which takes the post-ops after it. Those keep their numbers, and its
// other arguments carry DNNL_ARG_ATTR_POST_OP_DW.
Operation fuse_depthwise(const Request &request, size_t index, FunctionRef<Operation(const Request &)> make_first) {
    constexpr int marker = DNNL_ARG_ATTR_POST_OP_DW;
    const std::vector<PostOp> &entries = request.attributes.post_ops.entries;
    const auto &depthwise = std::get<DepthwisePostOp>(entries[index]);
    require_support(std::none_of(entries.begin(), entries.begin() + Dim(index),
                                 [](const PostOp &entry) { return std::holds_alternative<SumPostOp>(entry); }),
                    "a sum post-op cannot come before the depthwise one");
    Attributes before = request.attributes, after = request.attributes;
    before.post_ops.entries.resize(index), before.dropout.reset();
    std::fill_n(after.post_ops.entries.begin(), index + 1, EltwisePostOp{dnnl_eltwise_linear, 1, 0});
    std::erase_if(before.quantization, [](const auto &entry) { return entry.first & marker; });
    after.quantization.clear();
    for (const auto &[id, quantization] : request.attributes.quantization)
        if (id & marker) after.quantization[id & ~marker] = quantization;
    const bool inherits_scale =
        before.quantization.contains(scales_of(dst_id))
        && after.quantization.emplace(scales_of(src_id), before.quantization[scales_of(dst_id)]).second;

    Operation first = make_first({request.engine, before, request.pass});
    const MemoryDesc middle = first.desc(dst_id);
    const Dim channels = middle.dims[1];
    Dims dst_dims{middle.dims[0], channels}, weights_dims{channels, 1, 1}, strides, padding_l, padding_r;
    for (const Dim extent : shape_of(middle).subspan(2)) {
        dst_dims.push_back(checked_sum(extent, depthwise.stride - 1) / depthwise.stride);
        weights_dims.push_back(depthwise.kernel);
        strides.push_back(depthwise.stride), padding_l.push_back(depthwise.padding);
        padding_r.push_back(
            checked_sum((dst_dims.back() - 1) * depthwise.stride - extent, depthwise.kernel - depthwise.padding));
    }
    Operation second = convolve(
        {request.engine, after, request.pass}, dnnl_convolution, dnnl_convolution_direct, middle,
        tagged_desc(weights_dims, depthwise.weights_type, dnnl_format_tag_any),
        depthwise.bias_type == dnnl_data_type_undef ? absent_desc : plain_desc({&channels, 1}, depthwise.bias_type),
        tagged_desc(dst_dims, depthwise.dst_type, dnnl_format_tag_any),
        {strides.data(), nullptr, padding_l.data(), padding_r.data()});

    Operation fused{dnnl_convolution, request.attributes, {}, {}, {}, first.parameters};
    const auto adopt = [&](Argument &argument, int id) {
        fused.declare(id, argument.desc, argument.output);
        argument.buffer = fused.find(id)->buffer;
    };
    for (Argument &argument : first.arguments)
        if (argument.id != dst_id) adopt(argument, argument.id);
    for (Argument &argument : second.arguments) {
        const bool marked = one_of(argument.id & ~scales_of(0), weights_id, bias_id) || (argument.id & scales_of(0));
        if (argument.id != src_id)
            adopt(argument, inherits_scale && argument.id == scales_of(src_id) ? scales_of(dst_id)
                                                                               : argument.id | (marked ? marker : 0));
    }
    fused.declare(marker | src_id, middle), fused.arguments.back().unused = true, fused.chosen = first.chosen;
    fused.lower = [first, second, middle](const Operation &, Plan &plan) {
        const Operand place = plan.scratch.place(middle);
        for (auto [part, id] : {std::pair{first, dst_id}, {second, src_id}}) {
            Argument &argument = *std::ranges::find(part.arguments, id, &Argument::id);
            argument.buffer = place.buffer, argument.desc.offset = place.layout.offset;
            part.lower(part, plan);
        }
    };
    return fused;
}

} // namespace

Operation convolution(const Request &request, dnnl_primitive_kind_t kind, dnnl_alg_kind_t algorithm, Desc src,
                      Desc weights, Desc bias, Desc dst, const Sliding &sliding) {
    const auto make = [&](const Request &own) {
        return convolve(own, kind, algorithm, src, weights, bias, dst, sliding);
    };
    const std::vector<PostOp> &entries = request.attributes.post_ops.entries;
    const auto depthwise = std::ranges::find_if(
        entries, [](const PostOp &entry) { return std::holds_alternative<DepthwisePostOp>(entry); });
    return depthwise == entries.end() || kind != dnnl_convolution || !request.forward()
               ? make(request)
               : fuse_depthwise(request, depthwise - entries.begin(), make);
}

} // namespace spinel::ops
