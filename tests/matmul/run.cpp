#include "matmul/run.h"

#include <algorithm>
#include <cfloat>

namespace spinel::test {
namespace {

using enum Type;

Arguments make_arguments(const MatmulProblem &p, Random &random) {
    Arguments arguments(random, p.data);
    arguments.add_input(DNNL_ARG_SRC, p.src);
    arguments.add_input(DNNL_ARG_WEIGHTS, p.weights);
    if (!p.bias.is_zero()) arguments.add_input(DNNL_ARG_BIAS, p.bias);
    arguments.add_output(DNNL_ARG_DST, p.dst);
    arguments.add_attributes(p.attributes);
    return arguments;
}

/// The error that a correct library may make in the product and bias of a problem.
class Tolerance {
public:
    explicit Tolerance(const MatmulProblem &p) : small_integers_(p.data == Data::small_integers) {
        const Type src = p.src.get_data_type();
        const int last = 1 << (p.src.get_ndims() - 1);
        const auto &scales = p.attributes.scales;
        const auto scaled = [&](int argument, int axis) {
            return scales.contains(argument) && (axis == 0 || (scales.at(argument).mask & axis) != 0);
        };
        scalings_ = scaled(DNNL_ARG_SRC, 0) + scaled(DNNL_ARG_WEIGHTS, 0);
        integer_sum_ = is_integer(src) && !scaled(DNNL_ARG_SRC, last) && !scaled(DNNL_ARG_WEIGHTS, last / 2);
        if (src == f64) unit_ = 2 * 0x1p-53; // the reference errs as much as the library

        // Scaled weights may be rounded to the type of src, and operands to the type that the fpmath mode names.
        if (src != p.weights.get_data_type() && bits_of(src) == 16 && scaled(DNNL_ARG_WEIGHTS, 0)) {
            conversion_ = src == bf16 ? 0x1p-8 : 0x1p-11;
        }
        using Mode = dnnl::fpmath_mode;
        if (const Mode mode = p.attributes.fpmath; mode != Mode::strict && !is_integer(src) && src != f64) {
            conversion_ = std::max(conversion_, mode == Mode::bf16 || mode == Mode::any ? 0x1p-7 : 0x1p-9);
            underflow_ = 0x1p-22; // f16 has few bits for small operands
        }
    }

    Interval operator()(Dot dot, double bias) const {
        // Scales of 1/2 make the terms multiples of 1/4, so f32 holds every partial sum below 2^22.
        if (small_integers_ && dot.magnitude < 0x1p21) return Interval::exactly(dot.sum + bias);
        if (integer_sum_) {
            if (scalings_ == 0 && bias == 0) return Interval::exactly(dot.sum);
            const double conversions = unit_ * (2 + 2 * scalings_) * (std::abs(dot.sum) + std::abs(bias));
            return Interval::around(dot.sum + bias, conversions + dot.error(0x1p-53));
        }
        const double operands =
            (conversion_ + 2 * scalings_ * unit_) * dot.magnitude + underflow_ * static_cast<double>(dot.length);
        dot.sum += bias;
        dot.magnitude += std::abs(bias);
        return Interval::around(dot.sum, dot.error(unit_) + operands);
    }

private:
    bool small_integers_, integer_sum_;
    int scalings_;
    double unit_ = f32_unit, conversion_ = 0, underflow_ = 4 * FLT_TRUE_MIN;
};

/// The scale that a group with this largest magnitude gets.
double dynamic_scale(dnnl::quantization_mode mode, Type dst, double largest) {
    if (mode == dnnl::quantization_mode::dynamic_mx) {
        return round_to(e8m0, round_to(e8m0, largest) / round_to(e8m0, highest(dst)));
    }
    return largest == 0 ? 1 : largest / highest(dst);
}

} // namespace

dnnl::matmul::primitive_desc make_primitive_desc(const MatmulProblem &p) {
    Desc src = p.src, weights = p.weights, bias = p.bias, dst = p.dst;
    if (p.runtime_strides) {
        const int columns = 1 << (dst.get_ndims() - 1), rows = columns / 2;
        src = with_placeholders(src, (p.runtime_axes & ~columns) | (p.runtime_k ? columns : 0));
        weights = with_placeholders(weights, (p.runtime_axes & ~rows) | (p.runtime_k ? rows : 0));
        dst = with_placeholders(dst, p.runtime_axes);
        int bias_axes = 0;
        for (int axis = 0; axis < bias.get_ndims(); ++axis) bias_axes |= (bias.get_dims()[axis] > 1) << axis;
        if (!bias.is_zero()) bias = with_placeholders(bias, p.runtime_axes & bias_axes);
    }
    if (p.any_weights) weights = Desc(p.weights.get_dims(), p.weights.get_data_type(), Tag::any);
    return {test_engine(), src, weights, bias, dst, p.attributes.to_dnnl()};
}

MatmulRun::MatmulRun(const MatmulProblem &problem, Random &random)
    : problem_(problem), arguments_(make_arguments(problem, random)), epilogue_(problem.attributes, arguments_) {}

void MatmulRun::execute(dnnl::stream stream, dnnl::matmul primitive) {
    if (substitute) return with_mirrors(arguments_.memories(), stream, [&] { substitute(stream); });
    const dnnl::matmul::primitive_desc pd = make_primitive_desc(problem_);
    if (problem_.any_weights) {
        dnnl::memory given = arguments_[DNNL_ARG_WEIGHTS].memory();
        dnnl::memory packed = arguments_.add_opaque(DNNL_ARG_WEIGHTS, pd.weights_desc());
        submit(dnnl::reorder(given, packed), stream, {{DNNL_ARG_FROM, given}, {DNNL_ARG_TO, packed}});
    }
    if (problem_.attributes.user_scratchpad) arguments_.add_opaque(DNNL_ARG_SCRATCHPAD, pd.scratchpad_desc());
    if (!primitive) primitive = dnnl::matmul(pd);
    submit(primitive, stream, arguments_.memories());
    stream.wait();
}

void MatmulRun::for_each_result(double budget, const Visitor &visit) const {
    const auto batch_of = [](const Desc &desc) {
        Dims dims = desc.get_dims();
        dims.resize(dims.size() - 2);
        return dims;
    };
    const Dims dims = problem_.dst.get_dims(), batch = batch_of(problem_.dst);
    const ProductShape shape = {dims[dims.size() - 2], dims.back(), problem_.src.get_dims().back()};

    // Without zero points, the values are their own magnitudes.
    const auto magnitudes = [&](int argument) {
        const bool shifted = problem_.attributes.zero_points.contains(argument);
        return shifted ? arguments_.dequantized_magnitudes(argument) : std::vector<double>();
    };
    const auto matrix = [](std::span<const double> values, std::span<const double> sizes, int64_t first) {
        return Factor{values.subspan(first), (sizes.empty() ? values : sizes).subspan(first)};
    };
    const std::vector<double> a = arguments_.dequantized(DNNL_ARG_SRC), a_sizes = magnitudes(DNNL_ARG_SRC);
    const std::vector<double> b = arguments_.dequantized(DNNL_ARG_WEIGHTS), b_sizes = magnitudes(DNNL_ARG_WEIGHTS);
    const std::vector<double> bias =
        problem_.bias.is_zero() ? std::vector<double>() : arguments_[DNNL_ARG_BIAS].values(dims);
    const std::vector<int64_t> a_index = covering_positions(batch_of(problem_.src), batch);
    const std::vector<int64_t> b_index = covering_positions(batch_of(problem_.weights), batch);

    const Tolerance tolerance(problem_);
    bool going = true;
    for (int64_t i = 0; going && i < volume(batch); ++i) {
        for_each_dot(shape, matrix(a, a_sizes, a_index[i] * shape.m * shape.k),
                     matrix(b, b_sizes, b_index[i] * shape.k * shape.n), budget / static_cast<double>(volume(batch)),
                     [&](int64_t row, int64_t column, const Dot &dot) {
                         const int64_t position = (i * shape.m + row) * shape.n + column;
                         return going = visit(position,
                                              epilogue_(tolerance(dot, bias.empty() ? 0 : bias[position]), position));
                     });
    }
}

testing::AssertionResult MatmulRun::check_dst() const {
    const auto scales = problem_.attributes.scales.find(DNNL_ARG_DST);
    if (scales != problem_.attributes.scales.end() && scales->second.is_dynamic()) {
        return check_dynamically_scaled_dst(scales->second);
    }
    const Tensor &dst = arguments_[DNNL_ARG_DST];
    testing::AssertionResult result = testing::AssertionSuccess();
    for_each_result(reference_budget, [&](int64_t position, Interval expected) {
        result = dst.holds(position, expected);
        return static_cast<bool>(result);
    });
    return result;
}

testing::AssertionResult MatmulRun::check_dynamically_scaled_dst(const Quantization &q) const {
    const Tensor &dst = arguments_[DNNL_ARG_DST], &scales = arguments_[DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST];
    const std::vector<int64_t> group_of = covering_positions(scales.dims(), dst.dims());
    std::vector<Interval> results(dst.size()), largest(scales.size(), Interval::exactly(0));
    for_each_result(INFINITY, [&](int64_t position, Interval x) {
        results[position] = x;
        Interval &top = largest[group_of[position]];
        top = {std::max({top.lo, x.lo, -x.hi}), std::max(top.hi, x.magnitude())};
        return true;
    });
    const double limit = highest(dst.type());
    for (int64_t i = 0; i < dst.size(); ++i) {
        const Interval top = largest[group_of[i]];
        const double first = dynamic_scale(q.mode, dst.type(), top.lo),
                     second = dynamic_scale(q.mode, dst.type(), top.hi);
        Interval scale = {std::min(first, second), std::max(first, second)};
        if (q.type != e8m0) scale = in_f32(scale);
        if (auto result = scales.holds(group_of[i], scale); !result) return result;
        // The scale is rounded, so the largest quotients may lie beyond the range of dst. They saturate.
        Interval x = results[i] / scales[group_of[i]];
        if (x.is_finite()) x = {std::clamp(x.lo, -limit, limit), std::clamp(x.hi, -limit, limit)};
        if (auto result = dst.holds(i, x); !result) return result;
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult MatmulRun::check_dropout_mask() const {
    if (!arguments_.has(DNNL_ARG_ATTR_DROPOUT_MASK)) return testing::AssertionSuccess();
    const Tensor &mask = arguments_[DNNL_ARG_ATTR_DROPOUT_MASK];
    for (int64_t i = 0; i < mask.size(); ++i) {
        if (auto result = mask.holds(i, Interval::exactly(epilogue_.keeps(i))); !result) return result;
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult MatmulRun::passes(const dnnl::stream &stream, const dnnl::matmul &primitive) {
    return with_problem(describe(problem_), [&] {
        execute(stream, primitive);
        testing::AssertionResult result = check_dropout_mask();
        if (result) result = check_dst();
        return result ? arguments_.surroundings_intact() : result;
    });
}

} // namespace spinel::test
