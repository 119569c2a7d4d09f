#include "convolution/run.h"

#include <algorithm>
#include <array>
#include <cfloat>

#include "oneapi/dnnl/dnnl_debug.h"
#include "support/product.h"

namespace spinel::test {
namespace {

/// The arguments that a pass multiplies and the one that it writes, in the roles of src, weights and dst.
struct Roles {
    std::array<int, 3> arguments;
    size_t result;

    explicit Roles(const Convolution &p)
        : arguments{p.pass == Pass::backward_data ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC,
                    p.pass == Pass::backward_weights ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS,
                    p.is_forward() ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST},
          result(p.is_forward() ? 2 : p.pass == Pass::backward_weights) {}

    size_t factor(size_t which) const { return (result + 1 + which) % 3; }
};

Operands operands_of(const Convolution &p) {
    const Roles roles(p);
    Operands operands{.attributes = p.attributes, .data = p.data};
    const std::array descs = {p.src, p.weights, p.dst};
    for (size_t role = 0; role < 3; ++role)
        (role == roles.result ? operands.outputs : operands.inputs)[roles.arguments[role]] = descs[role];
    if (!p.bias.is_zero() && p.is_forward()) operands.inputs[DNNL_ARG_BIAS] = p.bias;
    if (!p.bias.is_zero() && p.pass == Pass::backward_weights) operands.outputs[DNNL_ARG_DIFF_BIAS] = p.bias;
    return operands;
}

template <class Forward, class ForData, class ForWeights>
dnnl::primitive_desc describe_pass(const Convolution &p, Algorithm algorithm, const dnnl::primitive_attr &attr) {
    const Slides &slides = p.shape.slides;
    const Dims strides = each(slides, &Slide::stride), dilations = each(slides, &Slide::dilation),
               before = each(slides, &Slide::before), after = each(slides, &Slide::after);
    const auto forward = [&](Pass pass, const dnnl::primitive_attr &own) {
        return typename Forward::primitive_desc(test_engine(), pass, algorithm, p.src, p.weights, p.bias, p.dst,
                                                strides, dilations, before, after, own);
    };
    if (p.is_forward()) return forward(p.pass, attr);
    if (p.pass == Pass::backward_data) {
        return typename ForData::primitive_desc(test_engine(), algorithm, p.src, p.weights, p.dst, strides, dilations,
                                                before, after, forward(Pass::forward, {}), attr);
    }
    return typename ForWeights::primitive_desc(test_engine(), algorithm, p.src, p.weights, p.bias, p.dst, strides,
                                               dilations, before, after, forward(Pass::forward, {}), attr);
}

/// The error that a correct library may make in one sum and its bias.
Interval tolerated(const Convolution &p, Dot dot, double bias) {
    const Type type = p.weights.get_data_type();
    const double unit = unit_of(type), scalings = static_cast<double>(p.attributes.scales.size());
    // A sum post-op may start the accumulation, whose partial sums are then inexact unless its scale is a round one.
    const auto inexact = [](const PostOp &op) {
        return op.kind == Kind::sum && 2 * op.alpha != std::round(2 * op.alpha);
    };
    const bool exact = p.data == Data::small_integers && std::ranges::none_of(p.attributes.post_ops, inexact);
    if (exact && dot.magnitude < 0x1p21) return Interval::exactly(dot.sum + bias);
    if (is_integer(type)) {
        if (scalings == 0 && bias == 0) return Interval::exactly(dot.sum);
        const double conversions = unit * (2 + 2 * scalings) * (std::abs(dot.sum) + std::abs(bias));
        return Interval::around(dot.sum + bias, conversions + dot.error(0x1p-53));
    }
    dot.sum += bias, dot.magnitude += std::abs(bias);
    return Interval::around(dot.sum, dot.error(unit) + 2 * scalings * unit * dot.magnitude);
}

/// Winograd's transforms mix the elements of a tile, so its error follows the size of a whole window of typical terms.
double winograd_error(const std::vector<double> &a, const std::vector<double> &b, int64_t length) {
    const auto largest = [](const std::vector<double> &x) {
        return std::max(std::ranges::max(x), -std::ranges::min(x));
    };
    return 256 * f32_unit * largest(a) * largest(b) * std::sqrt(static_cast<double>(length));
}

} // namespace

Convolution &Convolution::lay_out(Random &random, ConvolutionTypes types, std::optional<Format> format) {
    const int64_t groups = shape.groups, inputs = shape.inputs, outputs = shape.outputs;
    const Slides &slides = shape.slides;
    const bool reversed = kind == Kind::deconvolution, sliding = kind != Kind::inner_product;
    const auto image = [&](int64_t channels, bool whole) {
        return whole ? each(slides, &Slide::input, {shape.batch, channels})
                     : each(sliding ? slides : Slides(), &Slide::output, {shape.batch, channels});
    };
    Dims filter = each(slides, &Slide::kernel, {outputs, inputs});
    if (groups != 1 || (sliding && !format && random.chance(0.1))) filter.insert(filter.begin(), groups);

    const Format first = format.value_or(random_format(random));
    const Format second = format.value_or(random.chance(0.7) ? first : random_format(random));
    const Format third = format.value_or(random.chance(0.4) ? Format::any : random_format(random));
    src = laid_out(random, image(groups * inputs, !reversed), types.src, first);
    dst = laid_out(random, image(groups * outputs, reversed), types.dst, second);
    weights = laid_out(random, filter, types.weights, third);
    if (types.bias != Type::undef && pass != Pass::backward_data) {
        bias = laid_out(random, {groups * outputs}, types.bias, third >= Format::any ? third : Format::plain);
    }
    return *this;
}

std::string describe(const Convolution &p) {
    return std::string(dnnl_prim_kind2str(static_cast<dnnl_primitive_kind_t>(p.kind))) + " "
           + dnnl_prop_kind2str(static_cast<dnnl_prop_kind_t>(p.pass)) + (p.winograd ? " winograd" : "")
           + (p.automatic ? " auto" : "") + (p.data == Data::small_integers ? " on small integers" : "") + "\n  src "
           + describe(p.src) + "\n  weights " + describe(p.weights) + "\n  bias " + describe(p.bias) + "\n  dst "
           + describe(p.dst) + describe(p.shape.slides) + describe(p.attributes);
}

dnnl::primitive_desc make_primitive_desc(const Convolution &p, const dnnl::primitive_attr &attr) {
    using namespace dnnl;
    using enum algorithm;
    const engine &cpu = test_engine();
    if (p.kind == Kind::inner_product) {
        if (p.is_forward())
            return inner_product_forward::primitive_desc(cpu, p.pass, p.src, p.weights, p.bias, p.dst, attr);
        const inner_product_forward::primitive_desc hint(cpu, Pass::forward, p.src, p.weights, p.bias, p.dst);
        if (p.pass == Pass::backward_data) {
            return inner_product_backward_data::primitive_desc(cpu, p.src, p.weights, p.dst, hint, attr);
        }
        return inner_product_backward_weights::primitive_desc(cpu, p.src, p.weights, p.bias, p.dst, hint, attr);
    }
    if (p.kind == Kind::deconvolution) {
        return describe_pass<deconvolution_forward, deconvolution_backward_data, deconvolution_backward_weights>(
            p, p.winograd ? deconvolution_winograd : deconvolution_direct, attr);
    }
    return describe_pass<convolution_forward, convolution_backward_data, convolution_backward_weights>(
        p,
        p.automatic  ? convolution_auto
        : p.winograd ? convolution_winograd
                     : convolution_direct,
        attr);
}

ConvolutionRun::ConvolutionRun(const Convolution &p, Random &random, Execution *forward)
    : Execution(make_primitive_desc(p, p.attributes.to_dnnl()), operands_of(p), random, forward), p_(p) {}

void ConvolutionRun::expect_sums() {
    const ConvolutionShape &shape = p_.shape;
    const Roles roles(p_);
    const Links links = links_of(shape.slides);
    const bool reversed = p_.kind == Kind::deconvolution;
    const std::array<int64_t, 3> places = {reversed ? links.outputs : links.inputs, links.taps,
                                           reversed ? links.inputs : links.outputs};
    std::vector<std::vector<std::array<int64_t, 3>>> terms(places[roles.result]);
    for (const Link &link : links.list) {
        const std::array term = {reversed ? link.output : link.input, link.tap, reversed ? link.input : link.output};
        terms[term[roles.result]].push_back(term);
    }

    // Before its places, each tensor has three of these four indices. A pass sums over the one that its result lacks.
    enum : uint8_t { n, g, ic, oc };
    constexpr std::array<std::array<size_t, 3>, 3> indices = {{{n, g, ic}, {g, oc, ic}, {n, g, oc}}};
    const size_t summed = std::array{oc, n, ic}[roles.result], x = roles.factor(0), y = roles.factor(1);
    const std::array<int64_t, 4> extents = {shape.batch, shape.groups, shape.inputs, shape.outputs};
    std::array<int64_t, 4> index = {};
    const auto start_of = [&](size_t role) {
        int64_t start = 0;
        for (const size_t i : indices[role]) start = start * extents[i] + index[i];
        return start * places[role];
    };

    const std::vector<double> a = dequantized(roles.arguments[x]), b = dequantized(roles.arguments[y]);
    const int result = roles.arguments[roles.result];
    const double spread = p_.winograd ? winograd_error(a, b, extents[summed] * links.taps) : 0;
    const int64_t size = (*this)[result].size(),
                  products = shape.batch * shape.groups * shape.inputs * shape.outputs * std::ssize(links.list);
    Random random(size);
    expect(result, [&](int64_t position) {
        // Where the whole reference would be slow, it covers a sample. The rest must not be NaN, as poison is.
        if (position < size - 1 && !random.chance(reference_budget / static_cast<double>(products + 1)))
            return Interval{-DBL_MAX, DBL_MAX};
        int64_t rest = position / places[roles.result];
        for (size_t i = 3; i-- > 0;) {
            const size_t axis = indices[roles.result][i];
            index[axis] = rest % extents[axis], rest /= extents[axis];
        }
        Dot dot;
        for (index[summed] = 0; index[summed] < extents[summed]; ++index[summed]) {
            const int64_t in_a = start_of(x), in_b = start_of(y);
            for (const auto &term : terms[position % places[roles.result]])
                dot.add(a[in_a + term[x]] * b[in_b + term[y]]);
        }
        const double bias = has(DNNL_ARG_BIAS) ? (*this)[DNNL_ARG_BIAS][index[g] * shape.outputs + index[oc]] : 0;
        return tolerated(p_, dot, bias).widened(spread);
    });
}

void ConvolutionRun::expect_bias_gradient() {
    const Tensor &gradient = (*this)[DNNL_ARG_DIFF_DST];
    const std::vector<double> values = gradient.values();
    const std::vector<int64_t> channel_of = covering_positions(masked(gradient.dims(), 2), gradient.dims());
    std::vector<Dot> sums(gradient.dims()[1]);
    for (size_t i = 0; i < values.size(); ++i) sums[channel_of[i]].add(values[i]);
    expect(DNNL_ARG_DIFF_BIAS, [&](int64_t i) { return tolerated(p_, sums[i], 0); });
}

testing::AssertionResult ConvolutionRun::holds() {
    expect_sums();
    if (has(DNNL_ARG_DIFF_BIAS)) expect_bias_gradient();
    return passes();
}

testing::AssertionResult passes(const Convolution &p, Random &random) {
    return with_problem(describe(p), [&] { return ConvolutionRun(p, random).holds(); });
}

} // namespace spinel::test
