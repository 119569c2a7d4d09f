#include "bench/lines.hpp"

namespace spinel::tool::lines {
namespace {

// The letter of a spatial axis.
char letter_of(const Dims &dims, size_t axis) { return "dhw"[axis + 3 - dims.size()]; }

// The padding keeps the size at stride 1, for an odd kernel. An even one has just enough for the stride, as has
// one that covers the image.
std::string windows(const Dims &src, Dim kernel, Dim stride, Dim dilation, bool reversed) {
    std::string all;
    const Dim span = (kernel - 1) * (dilation + 1) + 1,
              padding = kernel % 2 && kernel != stride ? span / 2 : std::max<Dim>(span - stride, 0) / 2;
    for (size_t axis = 2; axis < src.size(); ++axis) {
        const char own = letter_of(src, axis);
        const Dim output =
            reversed ? (src[axis] - 1) * stride + span - 2 * padding : (src[axis] + 2 * padding - span) / stride + 1;
        all += text("_i", own, src[axis], 'o', own, output, 'k', own, kernel, 's', own, stride, 'd', own, dilation, 'p',
                    own, padding);
    }
    return all;
}

// Products of integers have scales for src, and for each channel of the weights.
std::string scales(const Types &types, int weights_mask) {
    return types.src[1] == '8' ? text("attr-scales:src0:0:f32+wei:", weights_mask, ":f32 ") : "";
}

} // namespace

std::string tensor(const std::string &name, const std::string &type, const std::string &layout) {
    return name + ':' + type + (layout == "any" ? ":a:any:any" : "::blocked:" + layout) + "::f0";
}

std::string line(const std::string &kind, const std::string &pass, const std::vector<std::string> &tensors,
                 const std::string &attributes, const std::string &settings, const std::string &shape) {
    return join(std::vector{kind, pass, join(tensors, " "), attributes, settings, shape}, ",");
}

std::string post_ops(const std::string &list) { return list.empty() ? "" : "attr-post-ops:" + list; }

std::string image_shape(const Dims &dims) {
    std::string shape = text("mb", dims[0], "ic", dims[1]);
    for (size_t axis = 2; axis < dims.size(); ++axis) shape += text('i', letter_of(dims, axis), dims[axis]);
    return shape;
}

std::string gemm(Dim m, Dim n, Dim k, const std::string &orders, const std::string &type) {
    const bool real = type == "f32";
    return line(
        "gemm_api", "undef",
        {tensor("src", type, orders[0] == 'N' ? "ab" : "ba"),
         tensor("wei", real ? type : "s8", orders[1] == 'N' ? "ab" : "ba"), tensor("dst", real ? type : "s32", "ab")},
        "", "", text(m, 'x', k, ':', k, 'x', n));
}

Matmul::operator std::string() const {
    const std::string outer = batch ? text(batch, 'x') : "";
    const int column = batch ? 4 : 2;
    std::vector tensors{tensor("src", types.src, ""), tensor("wei", types.weights, weights),
                        tensor("dst", types.dst, "")};
    if (bias) tensors.push_back(tensor("bia", "f32", "") + text("_mask", column));
    const std::string decompression =
        !group       ? ""
        : group == k ? text("attr-fpmath:strict:true attr-scales:wei:", column, ":f32 ")
                     : text("attr-fpmath:strict:true attr-scales:wei:", column | column / 2, ":f32:", group, "x1 ");
    return line("matmul", "undef", tensors, scales(types, column) + decompression + post_ops(post), "",
                text(outer, m, 'x', k, ':', outer, k, 'x', n));
}

Convolution::operator std::string() const {
    const std::string kind = algorithm.substr(0, algorithm.find('_'));
    return line(kind, pass,
                {tensor("src", types.src, layouts.data), tensor("wei", types.weights, layouts.weights),
                 tensor("bia", pass == "backward_data" ? "undef" : "f32", ""), tensor("dst", types.dst, layouts.data)},
                scales(types, groups > 1 ? 3 : 1) + post_ops(post), "alg:" + algorithm,
                text(groups > 1 ? text('g', groups) : "", "mb", src[0], "_ic", src[1], "oc", outputs,
                     windows(src, kernel, stride, dilation, kind == "deconvolution")));
}

std::vector<std::string> Data::named(std::vector<std::string> names, const char *gradient) const {
    if (gradient && pass.starts_with("backward")) names.emplace_back(gradient);
    for (std::string &name : names) name = tensor(name, type, layout);
    return names;
}

std::string Data::eltwise(const std::string &function) const {
    const char *parameters = function == "relu"             ? " alpha:0 beta:0"
                             : function == "clip"           ? " alpha:0 beta:6"
                             : function.starts_with("hard") ? " alpha:0.166667 beta:0.5"
                                                            : " alpha:1 beta:0";
    return line("eltwise", pass, named({"data"}, "diff"), "", "alg:eltwise_" + function + parameters, join(dims, "x"));
}

std::string Data::softmax(int axis, const std::string &algorithm) const {
    return line("softmax", pass, named({"src", "dst"}, "diff_dst"), "", text("alg:", algorithm, " axis:", axis),
                join(dims, "x"));
}

std::string Data::normalization(const std::string &kind, const std::string &flags, Dim groups) const {
    return line(kind + "_normalization", pass, named({"src", "dst"}, "diff_src"), "", "flags:" + flags,
                kind == "layer" ? join(dims, "x") : (groups ? text('g', groups) : "") + image_shape(dims));
}

std::string Data::pooling(const std::string &algorithm, Dim kernel, Dim stride) const {
    return line("pooling", pass, named({"src", "dst"}), "", "alg:pooling_" + algorithm,
                text("mb", dims[0], "ic", dims[1], windows(dims, kernel, stride, 0, false)));
}

std::string Data::resampling(const std::string &algorithm, double factor) const {
    std::string shape = text("mb", dims[0], "ic", dims[1]);
    for (size_t axis = 2; axis < dims.size(); ++axis)
        shape +=
            text("_i", letter_of(dims, axis), dims[axis], 'o', letter_of(dims, axis), Dim(double(dims[axis]) * factor));
    return line("resampling", pass, named({"src", "dst"}), "", "alg:resampling_" + algorithm, shape);
}

std::string Data::reduction(const std::string &algorithm, const Dims &result) const {
    return line("reduction", "undef", named({"src", "dst"}), "", "alg:reduction_" + algorithm + " p:2 eps:0",
                join(dims, "x") + ':' + join(result, "x"));
}

std::string Data::binary(const std::string &algorithm, const Dims &other, const std::string &post) const {
    return line("binary", "undef", named({"src", "src", "dst"}), post_ops(post), "alg:binary_" + algorithm,
                join(dims, "x") + ':' + join(other, "x"));
}

std::string Data::reorder(const std::string &to_layout, const std::string &to_type) const {
    return line("reorder", "undef", {tensor("src", type, layout), tensor("dst", to_type, to_layout)}, "", "",
                join(dims, "x"));
}

std::string attention(Dim batch, Dim heads, Dim queries, Dim keys, Dim width, const std::string &mask,
                      const std::string &layout) {
    const std::string outer = text(batch, 'x', heads, 'x');
    return line("sdpa", "undef", {tensor("query", "f32", layout)}, "", mask.empty() ? "" : "msk:" + mask,
                text(outer, queries, 'x', width, ':', outer, width, 'x', keys, ':', outer, keys, 'x', width));
}

std::string rnn(const std::string &cell, Dim steps, Dim batch, Dim channels, const std::string &pass) {
    std::vector<std::string> tensors;
    for (const std::string name : {"src_layer", "src_iter", "wei_layer", "wei_iter", "bias", "dst_layer"})
        for (const char *prefix : {"", "diff_"})
            if (!*prefix || pass == "backward")
                tensors.push_back(tensor(prefix + name, "f32", name.starts_with("wei") ? "any" : ""));
    return line("rnn", pass, tensors, "",
                "alg:" + cell + " direction:unidirectional_left2right activation:eltwise_tanh",
                text("l1t", steps, "mb", batch, "sic", channels, "slc", channels, "dhc", channels, "dic", channels));
}

} // namespace spinel::tool::lines
