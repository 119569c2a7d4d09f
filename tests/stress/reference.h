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

/// What an element of the source adds to one of the result, for each unit of its value.
using Coupling = std::function<double(const Reference &, const Dims &from, const Dims &to)>;
/// Sets dst and diff_src of a primitive that is linear in src, and keeps the batch and channels apart.
void define_linear(Reference &reference, const Coupling &coupling);
Coupling resampling_coupling(bool linear);

void define_reduction(Reference &reference, dnnl_alg_kind_t algorithm, double p, double epsilon);
void define_matmul(Reference &reference);
void define_prelu(Reference &reference);
/// A convolution or an inner product whose src or dst has no elements.
void define_empty_product(Reference &reference);

} // namespace spinel::stress
