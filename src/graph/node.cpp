#include "graph/node.hpp"

#include "core/names.hpp"

namespace spinel::graph {
namespace {

#define SPINEL_NAME_CASE(c_name, name, value) \
    case value: return #name;

const char *name_of(Attr attribute) {
    switch (int(attribute)) { SPINEL_GRAPH_OP_ATTRS(SPINEL_NAME_CASE) default : return "unknown"; }
}

Schema schema_of(Kind kind) {
    using enum Kind;
    using enum Attr;
    constexpr int many = std::numeric_limits<int>::max();
    constexpr dnnl_alg_kind_t none = dnnl_alg_kind_undef;
    const auto unary = [](dnnl_alg_kind_t algorithm, std::vector<Attr> required = {}) {
        return Schema{Family::unary, 1, 1, std::move(required), algorithm};
    };
    const auto gradient = [](dnnl_alg_kind_t algorithm, std::vector<Attr> required = {}) {
        return Schema{Family::gradient, 2, 2, std::move(required), algorithm};
    };
    const auto binary = [](dnnl_alg_kind_t algorithm) { return Schema{Family::binary, 2, 2, {}, algorithm}; };
    const auto reduction = [](dnnl_alg_kind_t algorithm) { return Schema{Family::reduction, 1, 2, {}, algorithm}; };
    const auto sliding = [](Family family, int least, int most, Attr more) {
        return Schema{family, least, most, {strides, pads_begin, pads_end, more}};
    };
    switch (kind) {
    case Abs: return unary(dnnl_eltwise_abs);
    case Clamp: return unary(dnnl_eltwise_clip_v2, {min, max});
    case Elu: return unary(dnnl_eltwise_elu, {alpha});
    case Exp: return unary(dnnl_eltwise_exp);
    case GELU: return unary(dnnl_eltwise_gelu_erf);
    case HardSigmoid: return unary(dnnl_eltwise_hardsigmoid, {alpha, beta});
    case HardSwish: return unary(dnnl_eltwise_hardswish);
    case LeakyReLU: return unary(dnnl_eltwise_relu, {alpha});
    case Log: return unary(dnnl_eltwise_log);
    case Mish: return unary(dnnl_eltwise_mish);
    case Pow: return unary(dnnl_eltwise_pow, {beta});
    case Reciprocal: return unary(dnnl_eltwise_pow);
    case ReLU: return unary(dnnl_eltwise_relu);
    case Round: return unary(dnnl_eltwise_round);
    case Sigmoid: return unary(dnnl_eltwise_logistic);
    case SoftPlus: return unary(dnnl_eltwise_soft_relu);
    case Sqrt: return unary(dnnl_eltwise_sqrt);
    case Square: return unary(dnnl_eltwise_square);
    case Tanh: return unary(dnnl_eltwise_tanh);

    case AbsBackward: return gradient(dnnl_eltwise_abs);
    case ClampBackward: return gradient(dnnl_eltwise_clip_v2_use_dst_for_bwd, {min, max});
    case EluBackward: return gradient(dnnl_eltwise_elu_use_dst_for_bwd, {alpha});
    case GELUBackward: return gradient(dnnl_eltwise_gelu_erf);
    case HardSigmoidBackward: return gradient(dnnl_eltwise_hardsigmoid, {alpha, beta});
    case HardSwishBackward: return gradient(dnnl_eltwise_hardswish);
    case MishBackward: return gradient(dnnl_eltwise_mish);
    case ReLUBackward: return gradient(dnnl_eltwise_relu_use_dst_for_bwd);
    case SigmoidBackward: return gradient(dnnl_eltwise_logistic_use_dst_for_bwd);
    case SoftPlusBackward: return gradient(dnnl_eltwise_soft_relu);
    case SqrtBackward: return gradient(dnnl_eltwise_sqrt_use_dst_for_bwd);
    case TanhBackward: return gradient(dnnl_eltwise_tanh_use_dst_for_bwd);

    case Add: return binary(dnnl_binary_add);
    case Divide: return binary(dnnl_binary_div);
    case GreaterEqual: return binary(dnnl_binary_ge);
    case Maximum: return binary(dnnl_binary_max);
    case Minimum: return binary(dnnl_binary_min);
    case Multiply: return binary(dnnl_binary_mul);
    case SquaredDifference:
    case Subtract: return binary(dnnl_binary_sub);

    case BatchNormInference: return {Family::formula, 5, 5, {epsilon}};
    case BiasAdd:
    case PReLU: return {Family::formula, 2};
    case Dropout: return {Family::formula, 4};
    case DynamicQuantize: return {Family::formula, 2, 3};
    case GenIndex: return {Family::formula, 1, 1, {axis}};
    case Quantize: return {Family::formula, 1, 1, {scales}};
    case Select: return {Family::formula, 3};
    case TypeCast: return {Family::formula};

    case Dequantize: return {Family::decode, 1, 1, {scales}};
    case DynamicDequantize: return {Family::decode, 2, 3};
    case Reorder: return {Family::view};
    case StaticReshape: return {Family::view, 1, 1, {shape, special_zero}};
    case StaticTranspose: return {Family::view, 1, 1, {order}};
    case Concat: return {Family::concat, 1, many, {axis}};
    case MatMul: return {Family::matmul, 2, 3};

    case Convolution:
    case ConvolutionBackwardData:
    case ConvolutionBackwardWeights:
    case ConvTranspose:
    case ConvTransposeBackwardWeights: return sliding(Family::convolution, 2, 3, dilations);
    case ConvTransposeBackwardData: return sliding(Family::convolution, 2, 2, dilations);
    case AvgPool:
    case MaxPool: return sliding(Family::pooling, 1, 1, kernel);
    case AvgPoolBackward: return sliding(Family::pooling, 1, 2, kernel);
    case MaxPoolBackward: return sliding(Family::pooling, 2, 2, kernel);
    case Interpolate: return {Family::resampling, 1, 2, {mode}};
    case InterpolateBackward: return {Family::resampling, 2, 3, {mode}};

    case BiasAddBackward: return {Family::reduction, 1, 1, {}, dnnl_reduction_sum};
    case ReduceL1:
    case ReduceL2: return reduction(dnnl_reduction_norm_lp_sum);
    case ReduceMax: return reduction(dnnl_reduction_max);
    case ReduceMean: return reduction(dnnl_reduction_mean);
    case ReduceMin: return reduction(dnnl_reduction_min);
    case ReduceProd: return reduction(dnnl_reduction_mul);
    case ReduceSum: return reduction(dnnl_reduction_sum);
    case SoftMax: return {Family::softmax, 1, 1, {}, dnnl_softmax_accurate, 1, 2};
    case LogSoftmax: return {Family::softmax, 1, 1, {}, dnnl_softmax_log};
    case SoftMaxBackward: return {Family::softmax, 2, 2, {}, dnnl_softmax_accurate};
    case LogSoftmaxBackward: return {Family::softmax, 2, 2, {}, dnnl_softmax_log};

    case BatchNormForwardTraining: return {Family::norm, 3, 5, {epsilon}, none, 5};
    case BatchNormTrainingBackward: return {Family::norm, 4, 5, {epsilon}, none, 1, 3};
    case GroupNorm: return {Family::norm, 1, 3, {groups}, none, 1, 3};
    case LayerNorm: return {Family::norm, 1, 3, {}, none, 1, 3};
    case LayerNormBackward: return {Family::norm, 4, 6, {}, none, 1, 3};
    case RMSNorm: return {Family::norm, 1, 2};
    case PReLUBackward: return {Family::prelu_gradient, 3, 3, {}, none, 2};
    case End: return {Family::end, 1, 1, {}, none, 0};
    default: return {Family::foreign, 0, many, {}, none, 0, many};
    }
}

// Each between spaces.
std::string_view words_for(const Node &node, Attr attribute) {
    switch (attribute) {
    case Attr::auto_broadcast: return " none numpy ";
    case Attr::auto_pad: return " none same_upper same_lower valid ";
    case Attr::coordinate_transformation_mode: return " half_pixel align_corners ";
    case Attr::data_format: return " ncx nxc ";
    case Attr::qtype: return " per_tensor per_channel per_group ";
    case Attr::rounding_type: return " floor ceil ";
    case Attr::weights_format: return " oix xio iox xoi ";
    case Attr::accumulation_mode: return " strict relaxed any f32 s32 f16 ";
    default:
        return node.family() == Family::resampling ? " nearest linear bilinear trilinear "
               : node.family() == Family::softmax  ? " none inf_as_zero "
                                                   : " gelu_erf gelu_tanh ";
    }
}

bool all_known(Shape values) {
    return std::ranges::all_of(values, [](Dim value) { return value >= 0; });
}

Shape strides_of(const LogicalTensor &tensor) { return {tensor.layout.strides, dims_of(tensor).size()}; }

} // namespace

const char *name_of(Kind kind) {
    switch (int(kind)) { SPINEL_GRAPH_OP_KINDS(SPINEL_NAME_CASE) default : return "unknown"; }
}

std::ostream &operator<<(std::ostream &out, Attr attribute) { return out << name_of(attribute); }

bool has_shape(const LogicalTensor &tensor) { return tensor.ndims >= 0 && all_known(dims_of(tensor)); }

bool has_strides(const LogicalTensor &tensor) {
    return tensor.layout_type == dnnl_graph_layout_type_strided && has_shape(tensor) && all_known(strides_of(tensor));
}

bool same(const LogicalTensor &a, const LogicalTensor &b) {
    return a.id == b.id && a.ndims == b.ndims && a.data_type == b.data_type && a.property == b.property
           && a.layout_type == b.layout_type && std::ranges::equal(dims_of(a), dims_of(b))
           && (a.layout_type != dnnl_graph_layout_type_strided || std::ranges::equal(strides_of(a), strides_of(b)))
           && (a.layout_type != dnnl_graph_layout_type_opaque || a.layout.layout_id == b.layout.layout_id);
}

LogicalTensor checked(const LogicalTensor &tensor) {
    for (const auto &[name, value, least, most] : {std::tuple{"rank", tensor.ndims, -1, max_rank},
                                                   {"data type", raw(tensor.data_type), 0, type_count - 1},
                                                   {"property", raw(tensor.property), 0, 3},
                                                   {"layout type", raw(tensor.layout_type), 0, 3}})
        require(value >= least && value <= most, "the ", name, " of tensor ", tensor.id, " is ", value, "; expected ",
                least, " to ", most);
    Dim count = 1;
    for (const Dim extent : dims_of(tensor)) count = checked_product(count, std::max<Dim>(extent, 1));
    return tensor;
}

// Unlike those of a memory object, the elements may overlap.
MemoryDesc desc_of(const LogicalTensor &tensor) {
    require(has_shape(tensor), "the shape of tensor ", tensor.id, " is unknown");
    require(tensor.data_type != dnnl_data_type_undef, "the data type of tensor ", tensor.id, " is undef");
    require(tensor.layout_type != dnnl_graph_layout_type_opaque, "tensor ", tensor.id,
            " has an opaque layout that no compiled partition chose: those of Spinel are all strided");
    MemoryDesc desc = plain_desc(tensor.ndims ? dims_of(tensor) : Shape(Dims{1}), storage_type(tensor.data_type));
    if (!has_strides(tensor)) return desc;
    bytes_spanned(tensor); // refuses strides that overflow
    std::ranges::copy(strides_of(tensor), desc.strides);
    return desc;
}

Dim bytes_spanned(const LogicalTensor &tensor) {
    Dim last = 0;
    for (int axis = 0; axis < tensor.ndims; ++axis) {
        if (tensor.dims[axis] == 0) return 0;
        last = checked_sum(last, checked_product(tensor.dims[axis] - 1, tensor.layout.strides[axis]));
    }
    return ceil_div(checked_product(checked_sum(last, 1), 2 * Dim(bits_of(tensor.data_type))), 16);
}

std::string describe(const Node &node) {
    return text("op ", node.id, " (", name_of(node.kind), node.name.empty() ? "" : " \"", node.name,
                node.name.empty() ? ")" : "\")");
}

int checked_axis(Dim axis, size_t rank) {
    require(axis >= -Dim(rank) && axis < Dim(rank), "the axis is ", axis, ", but the tensor has ", rank, " dimensions");
    return int(axis < 0 ? axis + Dim(rank) : axis);
}

void blaming(const Node &node, dnnl_status_t status, FunctionRef<void()> work) {
    try {
        work();
    } catch (const Error &error) {
        fail(error.status == dnnl_invalid_arguments ? status : error.status, describe(node), ": ", error.what());
    }
}

} // namespace spinel::graph

using namespace spinel;
using namespace spinel::graph;

const Schema &dnnl_graph_op::schema() const {
    static const auto &schemas = *[] {
        auto all = std::make_unique<std::array<Schema, size_t(Kind::LastSymbol)>>();
        for (size_t i = 0; i < all->size(); ++i) (*all)[i] = schema_of(Kind(i));
        return all.release();
    }();
    return schemas[size_t(kind)];
}

void dnnl_graph_op::check() const {
    const Schema &own = schema();
    if (own.family == Family::foreign) return;
    blaming(*this, dnnl_invalid_graph_op, [&] {
        for (const auto &[what, count, least, most] :
             {std::tuple{"inputs", std::ssize(inputs), own.least_inputs, own.most_inputs},
              {"outputs", std::ssize(outputs), own.least_outputs, own.most_outputs}})
            require(count >= least && count <= most, "the number of ", what, " is ", count, "; expected ",
                    count < least ? "at least " : "at most ", count < least ? least : most);
        for (const Attr attribute : own.required)
            require(attributes.contains(attribute), "the attribute ", attribute, " is missing");
        for (const auto &[attribute, value] : attributes)
            if (const auto *word = std::get_if<std::string>(&value)) {
                const std::string_view words = words_for(*this, attribute);
                require(word->find(' ') == words.npos && words.find(text(' ', *word, ' ')) != words.npos,
                        "the attribute ", attribute, " is \"", *word, "\"; expected one of",
                        words.substr(0, words.size() - 1));
            }
    });
}

bool dnnl_graph_op::supported() const {
    const bool takes_shape =
        one_of(family(), Family::convolution, Family::pooling, Family::resampling, Family::reduction)
        && !one_of(kind, Kind::Convolution, Kind::ConvTranspose);
    return family() != Family::foreign && !(takes_shape && std::ssize(inputs) > schema().least_inputs)
           && !says(Attr::coordinate_transformation_mode, "align_corners");
}

float dnnl_graph_op::number(Attr attribute, float otherwise) const {
    return attributes.contains(attribute) ? list<std::vector<float>>(attribute)[0] : otherwise;
}

Dim dnnl_graph_op::integer(Attr attribute, Dim otherwise) const {
    return attributes.contains(attribute) ? list<Dims>(attribute)[0] : otherwise;
}

int dnnl_graph_op::axis(Attr attribute, Dim otherwise, size_t rank) const {
    return checked_axis(integer(attribute, otherwise), rank);
}
