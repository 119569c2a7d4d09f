// Naive f64 formulas for the driver's primitives, which settle a disagreement between two libraries.
#pragma once

#include <oneapi/dnnl/dnnl.h>

#include <functional>
#include <map>
#include <vector>

namespace spinel::stress {

using Dims = std::vector<int64_t>;

struct Reference {
    /// An argument as it was first given. Each element stands for a group of indices along each axis.
    struct Input {
        std::vector<float> values;
        Dims dims, groups;
        dnnl_data_type_t type;
    };
    using Formula = std::function<double(const Reference &, const Dims &index)>;

    /// Axes of extent 1 broadcast.
    double at(int argument, const Dims &index, double if_absent = 0) const;
    double dequantized(int argument, const Dims &index) const;
    /// For dst, the post-ops and its quantization follow the formula.
    std::vector<float> values_of(int output) const;

    std::map<int, Input> inputs;
    std::map<int, Formula> formulas; // by output
    std::vector<std::function<double(const Reference &, const Dims &index, double)>> post_ops;
};

void for_each_index(const Dims &dims, const std::function<void(const Dims &)> &visit);

/// Over the indices of `dims` that equal `index` along the axes that are `fixed`.
double sum_over(const Dims &dims, const Dims &index, const std::function<bool(size_t)> &fixed,
                const std::function<double(const Dims &)> &term);

/// What an element of the source adds to one of the result, for each unit of its value.
using Coupling = std::function<double(const Reference &, const Dims &from, const Dims &to)>;
/// Sets dst and diff_src of a primitive that is linear in src, and keeps the batch and channels apart.
void define_linear(Reference &reference, const Coupling &coupling);
Coupling resampling_coupling(bool linear);

void define_reduction(Reference &reference, dnnl_alg_kind_t algorithm, double p, double epsilon);
void define_matmul(Reference &reference);
void define_prelu(Reference &reference);

struct Sliding {
    Dims strides, dilations, before;
};
/// Also a deconvolution, which is `reversed`, and an inner product, which does not slide.
void define_convolution(Reference &reference, const Sliding &sliding, bool reversed);
void define_pooling(Reference &reference, const Sliding &sliding, const Dims &kernel, dnnl_alg_kind_t algorithm);

void define_binary(Reference &reference, dnnl_alg_kind_t algorithm);
void define_softmax(Reference &reference, bool logarithm, int axis);
void define_normalization(Reference &reference, dnnl_primitive_kind_t kind, int64_t groups, unsigned flags,
                          double epsilon);
/// For channels of one width, tanh, and no peephole or projection.
void define_rnn(Reference &reference, dnnl_alg_kind_t cell, dnnl_rnn_direction_t direction);

} // namespace spinel::stress
