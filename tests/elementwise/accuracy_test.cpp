// The error bounds that docs/numerics.md states for activations and for Winograd in f32.
#include <bit>
#include <cfloat>

#include "support/scalar_ops.h"
#include "support/tensor.h"

namespace spinel::test {
namespace {

using enum dnnl::algorithm;

struct Bound {
    Algorithm algorithm;
    double units;               // in the last place of the result
    double floor = 4 * FLT_MIN; // a smaller result counts as this large
    float alpha = 1, beta = 0;
};

std::vector<Bound> bounds() {
    const double gate = tests_gpu() ? 80 : 3;
    return {{eltwise_abs, 0},
            {eltwise_clip, 0, FLT_MIN, -1, 6},
            {eltwise_round, 0},
            {eltwise_relu, 0.5, FLT_MIN, 0.01},
            {eltwise_square, 0.5},
            {eltwise_sqrt, 0.5},
            {eltwise_linear, 2, 1, 0.3, 0.7},
            {eltwise_hardsigmoid, 2, 1, 1. / 6, 0.5},
            {eltwise_hardswish, 2, 1, 1. / 6, 0.5},
            {eltwise_exp, 2},
            {eltwise_log, 2},
            {eltwise_elu, 2},
            {eltwise_pow, 3, 4 * FLT_MIN, 1, 2.7},
            {eltwise_tanh, 3},
            {eltwise_soft_relu, 3},
            {eltwise_gelu_erf, 3, 0.25},
            {eltwise_gelu_tanh, 3, 0.25},
            {eltwise_logistic, gate, 1e-30},
            {eltwise_swish, gate, 1e-30},
            {eltwise_mish, 5, 1e-30}};
}

// Each case takes numbers at equal steps through all of f32.
TEST(Activations, StayWithinTheirBounds) {
    constexpr int64_t count = 1 << 16;
    const Desc desc({count}, Type::f32, Tag::a);
    for (const auto &[algorithm, units, floor, alpha, beta] : bounds()) {
        const dnnl::eltwise_forward activation(
            {test_engine(), dnnl::prop_kind::forward_inference, algorithm, desc, desc, alpha, beta});
        double worst = 0, worst_at = 0;
        for_each_case(2, [&, algorithm = algorithm, floor = floor, alpha = alpha, beta = beta](Random &random) {
            Tensor src(desc, random), dst(desc, random);
            for (int64_t i = 0; i < count; ++i) src.set_bits(i, i << 16 | random.bits() >> 48);
            submit(activation, test_stream(), {{DNNL_ARG_SRC, src.memory()}, {DNNL_ARG_DST, dst.memory()}});
            const float *xs = static_cast<float *>(src.data()), *ys = static_cast<float *>(dst.data());
            for (int64_t i = 0; i < count; ++i) {
                const double expected = eltwise(algorithm, xs[i], alpha, beta);
                if (!std::isfinite(xs[i]) || !(std::abs(expected) < 3e38)) continue;
                const double error =
                    std::abs(ys[i] - expected) / std::ldexp(1, std::ilogb(std::max(std::abs(expected), floor)) - 23);
                if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error, worst_at = xs[i];
            }
        });
        RecordProperty(name_of(algorithm), std::to_string(worst));
        EXPECT_LE(worst, units) << name_of(algorithm) << " at " << worst_at;
    }
}

TEST(Winograd, StaysWithinItsBound) {
    double worst = 0;
    for_each_case(6, [&](Random &random) {
        const int64_t channels = random.pick({16, 64, 256, 512}), side = 8, outputs = 16;
        const double low = random.pick({-1, 0});
        Tensor src({{1, channels, side + 2, side + 2}, Type::f32, Tag::abcd}, random),
            weights({{outputs, channels, 3, 3}, Type::f32, Tag::abcd}, random),
            dst({{1, outputs, side, side}, Type::f32, Tag::abcd}, random);
        src.fill(random, [&] { return random.real(low, 1); }), weights.fill(random, [&] { return random.real(-1, 1); });
        submit(dnnl::convolution_forward({test_engine(),
                                          dnnl::prop_kind::forward_inference,
                                          convolution_winograd,
                                          src.desc(),
                                          weights.desc(),
                                          dst.desc(),
                                          {1, 1},
                                          {0, 0},
                                          {0, 0}}),
               test_stream(),
               {{DNNL_ARG_SRC, src.memory()}, {DNNL_ARG_WEIGHTS, weights.memory()}, {DNNL_ARG_DST, dst.memory()}});
        const std::vector<double> image = src.values(), filter = weights.values();
        double largest = 0, error = 0;
        for (int64_t i = 0; i < dst.size(); ++i) {
            double sum = 0;
            for (int64_t k = 0; k < 9 * channels; ++k)
                sum += image[(k / 9 * (side + 2) + i / side % side + k / 3 % 3) * (side + 2) + i % side + k % 3]
                       * filter[i / (side * side) * 9 * channels + k];
            largest = std::max(largest, std::abs(sum)), error = std::max(std::abs(dst[i] - sum), error);
        }
        worst = std::max(error / largest, worst);
    });
    RecordProperty("error", testing::PrintToString(worst));
    EXPECT_LE(worst, 3e-5);
}

} // namespace
} // namespace spinel::test
