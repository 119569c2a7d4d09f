// One pass of a convolution, deconvolution or inner product, checked against its defining sum.
#pragma once

#include "windows/images.h"

namespace spinel::test {

using Pass = dnnl::prop_kind;
using Kind = dnnl::primitive::kind;

inline const std::vector<Kind> all_kinds = {Kind::convolution, Kind::deconvolution, Kind::inner_product};
inline const std::vector<Pass> all_passes = {Pass::forward_training, Pass::backward_data, Pass::backward_weights};

/// Channels count within one group. A deconvolution slides over dst, and an inner product has one window.
struct ConvolutionShape {
    int64_t batch, groups, inputs, outputs;
    Slides slides;
};

/// Those of the gradients, where a pass has them.
struct ConvolutionTypes {
    Type src = Type::f32, weights = Type::f32, dst = Type::f32, bias = Type::undef;
};

struct Convolution {
    Kind kind;
    Pass pass;
    ConvolutionShape shape;
    Desc src = {}, weights = {}, bias = {}, dst = {};
    bool winograd = false, automatic = false;
    Attributes attributes = {};
    Data data = Data::full_range;

    bool is_forward() const { return pass != Pass::backward_data && pass != Pass::backward_weights; }
    /// The mask of weights' parameters that vary with the channel of dst.
    int per_channel() const { return weights.get_ndims() > src.get_ndims() ? 3 : 1; }
    /// Sets the descriptors. Each takes `format` or, without one, a random layout.
    Convolution &lay_out(Random &random, ConvolutionTypes types, std::optional<Format> format = {});
};

std::string describe(const Convolution &p);
dnnl::primitive_desc make_primitive_desc(const Convolution &p, const dnnl::primitive_attr &attr);

class ConvolutionRun : public Execution {
public:
    /// With a `forward` run in f64, a backward pass is also checked by finite differences.
    ConvolutionRun(const Convolution &p, Random &random, Execution *forward = nullptr);

    /// Runs the pass and checks all that it writes.
    testing::AssertionResult holds();

private:
    void expect_sums();
    void expect_bias_gradient();

    Convolution p_;
};

testing::AssertionResult passes(const Convolution &p, Random &random);

} // namespace spinel::test
