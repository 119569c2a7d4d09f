// NaN propagates, infinities give the limit, and neither spreads to other elements.
#include <cfloat>

#include "matmul/run.h"

namespace spinel::test {
namespace {

std::vector<float> extreme_values() {
    std::vector<float> values = {NAN, 0};
    for (const float x : {INFINITY, 1e38F, 1e30F, 1e19F, 1e10F, 8388609.0F, 1000.0F, 104.0F, 89.0F, 88.0F, 45.0F, 20.0F,
                          9.0F, 2.5F, 1.0F, 0.5F, 1e-4F, 1e-18F, 2 * FLT_MIN}) {
        values.insert(values.end(), {x, -x});
    }
    return values;
}

Interval expected_at(const PostOp &op, double x) {
    // The C library gives pow(NaN, 0) = 1 and pow(-infinity, 0.5) = infinity; NaN is as good.
    const bool disputed = (std::isnan(x) && op.beta == 0) || (x == -INFINITY && op.beta == 0.5F);
    if (op.algorithm == Algorithm::eltwise_pow && disputed) return Interval::anything();
    if (std::isnan(x)) return Interval::exactly(x);
    double y = eltwise(op.algorithm, x, op.alpha, op.beta);
    if (std::isinf(x) && std::isnan(y)) y = eltwise(op.algorithm, std::copysign(1e100, x), op.alpha, op.beta);
    if (std::isinf(x) || !std::isfinite(y) || std::abs(y) > FLT_MAX) return Interval::exactly(y);
    return eltwise(op.algorithm, Interval::exactly(x), op.alpha, op.beta);
}

TEST(MatmulSpecialValues, EveryEltwiseAlgorithm) {
    for_each_case(12, [](Random &random) {
        const std::vector<float> values = extreme_values();
        for (const Algorithm algorithm : eltwise_algorithms()) {
            const int64_t m = random.pick({1, 20}), n = std::ssize(values);
            MatmulProblem p = plain_matmul({m, n, 1});
            const PostOp op = random_eltwise(random, algorithm);
            p.attributes.post_ops = {op};
            MatmulRun run(p, random);
            run[DNNL_ARG_SRC].assign([](int64_t) { return 1; });
            run[DNNL_ARG_WEIGHTS].assign([&](int64_t i) { return values[i]; });
            ASSERT_TRUE(run.passes());
            for (int64_t i = (m - 1) * n; i < m * n; ++i) {
                EXPECT_TRUE(run[DNNL_ARG_DST].holds(i, expected_at(op, values[i % n])))
                    << "at " << values[i % n] << describe(p.attributes);
            }
        }
    });
}

TEST(MatmulSpecialValues, StayInTheirRowOrColumn) {
    for_each_case(120, [](Random &random) {
        const Type type = random.pick({Type::f32, Type::f32, Type::bf16, Type::f16, Type::f8_e5m2});
        const ShapeClass shape_class = random_shape_class(random);
        MatmulProblem p = random_matmul(random, shape_class, {type, type, random.pick({Type::f32, type})});
        p.data = Data::full_range;
        p.any_weights = random.chance(0.3);
        MatmulRun run(p, random);
        for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}) {
            const int64_t last = run[argument].size() - 1;
            const int64_t position = random.pick<int64_t>({0, last, random.integer(0, last)});
            run[argument].set(position, random.pick({NAN, INFINITY, -INFINITY}));
        }
        EXPECT_TRUE(run.passes());
    });
}

} // namespace
} // namespace spinel::test
