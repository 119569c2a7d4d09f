#include "stress/reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace spinel::stress {
namespace {

double stored(double value, dnnl_data_type_t type) {
    const double whole = std::isnan(value) ? 0 : std::nearbyint(value);
    switch (type) {
    case dnnl_s8: return std::clamp<double>(whole, INT8_MIN, INT8_MAX);
    case dnnl_u8: return std::clamp<double>(whole, 0, UINT8_MAX);
    case dnnl_s32: return std::clamp<double>(whole, INT32_MIN, INT32_MAX);
    case dnnl_f8_e4m3: return std::abs(value) > 464 ? NAN : value;
    case dnnl_f16: return std::abs(value) >= 65520 ? value * INFINITY : value;
    default: return value;
    }
}

double lowest(dnnl_data_type_t type) {
    const std::map<dnnl_data_type_t, double> values{
        {dnnl_u8, 0},       {dnnl_s8, INT8_MIN},      {dnnl_s32, INT32_MIN},      {dnnl_f8_e4m3, -448},
        {dnnl_f16, -65504}, {dnnl_bf16, -0x1.fep127}, {dnnl_f32, -0x1.fffffep127}};
    return values.at(type);
}

} // namespace

double sum_over(const Dims &dims, const Dims &index, const std::function<bool(size_t)> &fixed,
                const std::function<double(const Dims &)> &term) {
    Dims open = dims;
    for (size_t axis = 0; axis < dims.size(); ++axis) open[axis] = fixed(axis) ? 1 : dims[axis];
    double sum = 0;
    for_each_index(open, [&](Dims other) {
        for (size_t axis = 0; axis < dims.size(); ++axis) other[axis] = fixed(axis) ? index[axis] : other[axis];
        sum += term(other);
    });
    return sum;
}

void for_each_index(const Dims &dims, const std::function<void(const Dims &)> &visit) {
    if (std::ranges::count(dims, 0)) return;
    Dims index(dims.size());
    for (size_t axis = 1; axis > 0;) {
        visit(index);
        for (axis = dims.size(); axis > 0 && ++index[axis - 1] == dims[axis - 1]; --axis) index[axis - 1] = 0;
    }
}

double Reference::at(int argument, const Dims &index, double if_absent) const {
    if (!inputs.contains(argument)) return if_absent;
    const Input &input = inputs.at(argument);
    int64_t position = 0;
    for (size_t axis = 0; axis < input.dims.size(); ++axis)
        position = position * input.dims[axis]
                   + index[axis] / (input.groups.empty() ? 1 : input.groups[axis]) % input.dims[axis];
    return input.values.at(position);
}

double Reference::dequantized(int argument, const Dims &index) const {
    return (at(argument, index) - at(DNNL_ARG_ATTR_ZERO_POINTS | argument, index))
           * at(DNNL_ARG_ATTR_SCALES | argument, index, 1);
}

std::vector<float> Reference::values_of(int output) const {
    std::vector<float> values;
    for_each_index(inputs.at(output).dims, [&](const Dims &index) {
        double value = formulas.at(output)(*this, index);
        for (const auto &post_op : post_ops) {
            if (output == DNNL_ARG_DST) value = post_op(*this, index, value);
            if (std::abs(value) > 0x1.ffffffp127) value *= INFINITY; // post-ops work in f32
        }
        value = value / at(DNNL_ARG_ATTR_SCALES | output, index, 1) + at(DNNL_ARG_ATTR_ZERO_POINTS | output, index);
        values.push_back(float(stored(value, inputs.at(output).type)));
    });
    return values;
}

void define_linear(Reference &reference, const Coupling &coupling) {
    for (const bool forward : {true, false})
        reference.formulas[forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_SRC] = [=](const Reference &own, const Dims &index) {
            const int source = forward ? DNNL_ARG_SRC : DNNL_ARG_DIFF_DST;
            return sum_over(
                own.inputs.at(source).dims, index, [](size_t axis) { return axis < 2; },
                [&](const Dims &other) {
                    return own.at(source, other)
                           * (forward ? coupling(own, other, index) : coupling(own, index, other));
                });
        };
}

Coupling resampling_coupling(bool linear) {
    return [=](const Reference &own, const Dims &from, const Dims &to) {
        const Dims &inputs = own.inputs.at(DNNL_ARG_SRC).dims, &outputs = own.inputs.at(DNNL_ARG_DST).dims;
        double weight = 1;
        for (size_t axis = 2; axis < from.size(); ++axis) {
            const double centre = (double(to[axis]) + 0.5) * double(inputs[axis]) / double(outputs[axis]);
            weight *=
                linear
                    ? std::max(
                          0., 1 - std::abs(std::clamp(centre - 0.5, 0., double(inputs[axis] - 1)) - double(from[axis])))
                    : int64_t(centre) == from[axis];
        }
        return weight;
    };
}

void define_reduction(Reference &reference, dnnl_alg_kind_t algorithm, double p, double epsilon) {
    reference.formulas[DNNL_ARG_DST] = [=](const Reference &own, const Dims &index) {
        const Dims &all = own.inputs.at(DNNL_ARG_SRC).dims, &kept = own.inputs.at(DNNL_ARG_DST).dims;
        double greatest = -HUGE_VAL, least = HUGE_VAL, product = 1, count = 0, powers = 0;
        const double sum = sum_over(
            all, index, [&](size_t axis) { return kept[axis] == all[axis]; },
            [&](const Dims &other) {
                const double x = own.at(DNNL_ARG_SRC, other);
                greatest = std::max(greatest, x), least = std::min(least, x), product *= x, ++count;
                return powers += std::pow(std::abs(x), p), x;
            });
        return std::array{greatest,
                          least,
                          sum,
                          product,
                          sum / count,
                          std::pow(std::max(powers, epsilon), 1 / p),
                          std::pow(powers + epsilon, 1 / p),
                          std::max(powers, epsilon),
                          powers + epsilon}[algorithm - dnnl_reduction_max];
    };
}

void define_matmul(Reference &reference) {
    reference.formulas[DNNL_ARG_DST] = [](const Reference &own, const Dims &index) {
        double sum = own.at(DNNL_ARG_BIAS, index);
        Dims left = index, right = index;
        for (int64_t k = 0; k < own.inputs.at(DNNL_ARG_SRC).dims.back(); ++k) {
            left.back() = right.end()[-2] = k;
            sum += own.dequantized(DNNL_ARG_SRC, left) * own.dequantized(DNNL_ARG_WEIGHTS, right);
        }
        return sum;
    };
}

void define_prelu(Reference &reference) {
    for (const auto &[output, input] : {std::pair{DNNL_ARG_DST, DNNL_ARG_SRC}, {DNNL_ARG_DIFF_SRC, DNNL_ARG_DIFF_DST}})
        reference.formulas[output] = [input = input](const Reference &own, const Dims &index) {
            return own.at(input, index) * (own.at(DNNL_ARG_SRC, index) > 0 ? 1 : own.at(DNNL_ARG_WEIGHTS, index));
        };
    reference.formulas[DNNL_ARG_DIFF_WEIGHTS] = [](const Reference &own, const Dims &index) {
        const Dims &slopes = own.inputs.at(DNNL_ARG_WEIGHTS).dims;
        return sum_over(
            own.inputs.at(DNNL_ARG_SRC).dims, index, [&](size_t axis) { return slopes[axis] > 1; },
            [&](const Dims &other) {
                return own.at(DNNL_ARG_DIFF_DST, other) * std::min(own.at(DNNL_ARG_SRC, other), 0.);
            });
    };
}

void define_convolution(Reference &reference, const Sliding &sliding, bool reversed) {
    // Adds up every term of one output, by its index there.
    const auto sums_of = [=](const Reference &own, int output) {
        const Dims &src = own.inputs.at(DNNL_ARG_SRC).dims, &dst = own.inputs.at(DNNL_ARG_DST).dims,
                   &filter = own.inputs.at(DNNL_ARG_WEIGHTS).dims;
        const size_t grouped = filter.size() - src.size();
        Dims positions = reversed ? src : dst;
        positions[1] = 1, positions.resize(src.size(), 1);
        std::map<Dims, double> sums;
        for_each_index(filter, [&](const Dims &tap) {
            for_each_index(positions, [&](const Dims &position) {
                Dims reached = position;
                for (size_t i = 0; i + 2 < src.size(); ++i) {
                    const int64_t step = tap[grouped + 2 + i];
                    int64_t &at = reached[i + 2];
                    at = sliding.strides.empty()
                             ? step
                             : at * sliding.strides[i] + step * (sliding.dilations[i] + 1) - sliding.before[i];
                    if (at < 0 || at >= (reversed ? dst : src)[i + 2]) return;
                }
                Dims from = reversed ? position : reached, to = reversed ? reached : position;
                const int64_t group = grouped ? tap[0] : 0;
                to[1] = group * filter[grouped] + tap[grouped], to.resize(dst.size());
                from[1] = group * filter[grouped + 1] + tap[grouped + 1];
                const double x = own.dequantized(DNNL_ARG_SRC, from), w = own.dequantized(DNNL_ARG_WEIGHTS, tap);
                if (output == DNNL_ARG_DST) sums[to] += x * w;
                if (output == DNNL_ARG_DIFF_SRC) sums[from] += own.at(DNNL_ARG_DIFF_DST, to) * w;
                if (output == DNNL_ARG_DIFF_WEIGHTS) sums[tap] += own.at(DNNL_ARG_DIFF_DST, to) * x;
            });
        });
        return sums;
    };
    for (const int output : {DNNL_ARG_DST, DNNL_ARG_DIFF_SRC, DNNL_ARG_DIFF_WEIGHTS})
        reference.formulas[output] = [=, sums = std::optional<std::map<Dims, double>>()](const Reference &own,
                                                                                         const Dims &index) mutable {
            if (!sums) sums = sums_of(own, output);
            return (*sums)[index] + (output == DNNL_ARG_DST ? own.at(DNNL_ARG_BIAS, {index[1]}) : 0);
        };
    reference.formulas[DNNL_ARG_DIFF_BIAS] = [](const Reference &own, const Dims &index) {
        return sum_over(
            own.inputs.at(DNNL_ARG_DIFF_DST).dims, {0, index[0]}, [](size_t axis) { return axis == 1; },
            [&](const Dims &other) { return own.at(DNNL_ARG_DIFF_DST, other); });
    };
}

void define_pooling(Reference &reference, const Sliding &sliding, const Dims &kernel, dnnl_alg_kind_t algorithm) {
    // What each element of src weighs in one of dst. Of equal maxima, the first counts.
    const auto weights_of = [=](const Reference &own, const Dims &to) {
        std::map<Dims, double> weights;
        double taps = 0;
        for_each_index(kernel, [&](const Dims &tap) {
            Dims from = to;
            ++taps;
            for (size_t i = 0; i < tap.size(); ++i) {
                from[i + 2] = to[i + 2] * sliding.strides[i] + tap[i] * (sliding.dilations[i] + 1) - sliding.before[i];
                if (from[i + 2] < 0 || from[i + 2] >= own.inputs.at(DNNL_ARG_SRC).dims[i + 2]) return;
            }
            if (algorithm != dnnl_pooling_max || weights.empty())
                weights[from] = 1;
            else if (own.at(DNNL_ARG_SRC, from) > own.at(DNNL_ARG_SRC, weights.begin()->first))
                weights = {{from, 1}};
        });
        for (auto &[from, weight] : weights)
            weight /= algorithm == dnnl_pooling_avg_include_padding ? taps : double(weights.size());
        return weights;
    };
    define_linear(reference,
                  [=](const Reference &own, const Dims &from, const Dims &to) { return weights_of(own, to)[from]; });
    reference.formulas[DNNL_ARG_DST] = [=](const Reference &own, const Dims &to) {
        const std::map<Dims, double> weights = weights_of(own, to);
        double sum = weights.empty() && algorithm == dnnl_pooling_max ? lowest(own.inputs.at(DNNL_ARG_DST).type) : 0;
        for (const auto &[from, weight] : weights) sum += weight * own.at(DNNL_ARG_SRC, from);
        return sum;
    };
}

void define_binary(Reference &reference, dnnl_alg_kind_t algorithm) {
    reference.formulas[DNNL_ARG_DST] = [=](const Reference &own, const Dims &index) {
        const double x = own.dequantized(DNNL_ARG_SRC_0, index), y = own.dequantized(DNNL_ARG_SRC_1, index);
        const std::array comparisons{(x >= y), (x > y), (x <= y), (x < y), x == y, x != y};
        return algorithm >= dnnl_binary_ge
                   ? comparisons.at(algorithm - dnnl_binary_ge)
                   : std::array{
                         x + y, x * y, std::max(x, y), std::min(x, y), x / y, x - y}[algorithm - dnnl_binary_add];
    };
}

} // namespace spinel::stress
