// Shape inference, and the attributes that it shares with lowering.
#pragma once

#include "graph/node.hpp"

namespace spinel::graph {

using Order = std::vector<int>; // the old axis at each new place

Order identity(size_t rank);
Dims permuted(Shape dims, const Order &order);
Order inverse(const Order &order);
// From the node's data_format to the batch, the channels and then the spatial axes.
Order channels_first(const Node &node, size_t rank);
Order transposition(const Node &node, size_t rank);

// The shape of each output. `declared` is that of the first where the user gave it, for the kinds that leave a choice.
std::vector<Dims> infer(const Node &node, std::span<const Dims> inputs, const Dims *declared);

// A convolution or pooling, in the primitives' terms. The wide image is the src of a forward convolution.
struct Geometry {
    Geometry(const Node &node, std::span<const Dims> inputs, const Dims *declared);

    bool reversed;
    dnnl_prop_kind_t pass;
    Dims wide, narrow; // channels first
    Dims kernel, strides, dilations, before, after;
    // The weights as given; an order that puts their channels first; and the axis of those two that the groups cut.
    Dims weights;
    Order weights_order;
    int grouped_axis = 0;

private:
    void arrange_weights(const Node &node);
    void slide(const Node &node);
};

// The sides of a MatMul as matrices of one rank, before any transposition.
struct Product {
    Product(const Node &node, const Dims &a, const Dims &b);

    Dims sides[2], result;
    bool transposed[2];
    Order result_axes; // the output's axis at each place of `result`, or -1 where it has none
};

// A bit for each.
unsigned reduced_axes(const Node &node, size_t rank);
inline int softmax_axis(const Node &node, size_t rank) {
    return node.axis(Attr::axis, node.schema().algorithm == dnnl_softmax_log ? -1 : 1, rank);
}
// The axes of the result that come after those of a parameter, which lies along the channels or along `axis`.
int axes_after(const Node &node, Shape result, Shape parameter);
// The number of scales or zero points along each axis of a tensor, for this many in all.
Dims quantization_counts(const Node &node, const Dims &dims, Dim count);

} // namespace spinel::graph
