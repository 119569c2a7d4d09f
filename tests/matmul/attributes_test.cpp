// Each attribute of a matmul, on its own and among others.
#include "matmul/run.h"

namespace spinel::test {
namespace {

using enum Type;

MatmulProblem random_matmul_of(Random &random, MatmulTypes types, Layouts layouts = Layouts::blocked) {
    return random_matmul(random, random_shape_class(random), types, layouts);
}

/// Exact sums leave the error bound to the post-op alone.
MatmulProblem exact_matmul(Random &random) {
    MatmulProblem p = random_matmul(random, random.pick({ShapeClass::tiny, ShapeClass::small}), {f32, f32, f32});
    p.data = Data::small_integers;
    return p;
}

TEST(MatmulPostOps, EveryEltwiseAlgorithm) {
    for_each_case(5, [](Random &random) {
        for (const Algorithm algorithm : eltwise_algorithms()) {
            MatmulProblem p = exact_matmul(random);
            p.attributes.post_ops = {PostOp::eltwise(Algorithm::eltwise_linear, random.pick({0x1p-8F, 0x1p-4F, 1.0F})),
                                     random_eltwise(random, algorithm)};
            EXPECT_TRUE(passes(p, random));
        }
    });
}

TEST(MatmulPostOps, EveryBinaryAlgorithm) {
    for_each_case(8, [](Random &random) {
        for (const Algorithm algorithm : binary_algorithms()) {
            MatmulProblem p = exact_matmul(random);
            p.attributes.post_ops = {random_binary(random, algorithm, p.dst.get_dims())};
            EXPECT_TRUE(passes(p, random));
        }
    });
}

TEST(MatmulPostOps, Chains) {
    for_each_case(250, [](Random &random) {
        MatmulProblem p = random_matmul(random);
        p.attributes.post_ops = random_post_ops(random, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(MatmulPostOps, LongestChain) {
    for_each_case(5, [](Random &random) {
        MatmulProblem p = exact_matmul(random);
        while (p.attributes.post_ops.size() < 32) {
            const Algorithm algorithm = random.pick({Algorithm::binary_add, Algorithm::binary_sub});
            p.attributes.post_ops.push_back(random_binary(random, algorithm, p.dst.get_dims()));
        }
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(MatmulQuantization, ScalesAndZeroPoints) {
    for_each_case(400, [](Random &random) {
        MatmulProblem p = random_matmul(random);
        add_quantization(random, p);
        p.any_weights = random.chance(0.3);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(MatmulQuantization, FewRowsByGroupsAlongN) {
    for_each_case(30, [](Random &random) {
        const int64_t group = random.pick({16, 48, 128}), depth = random.pick({1, 1, 3});
        const Type type = random.pick({s4, u4});
        MatmulProblem p =
            plain_matmul({random.integer(1, 9), group * 2 * random.integer(1, 4), depth * random.extent(1, 700)},
                         {random.pick({f32, bf16}), type, f32});
        p.attributes.scales[DNNL_ARG_WEIGHTS] = {3, random.pick({f32, f16}), {depth, group}};
        if (random.chance(0.6))
            p.attributes.zero_points[DNNL_ARG_WEIGHTS] = {3, random.pick({type, s8}), {depth, group}};
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(MatmulQuantization, PrecomputedReductions) {
    for_each_case(30, [](Random &random) {
        const int64_t group = random.pick({16, 32, 64}), k = 2 * group * random.extent(1, 8);
        MatmulProblem p =
            plain_matmul({random.extent(1, 40), 2 * random.extent(1, 50), k}, random_types(random, Family::int8));
        const Dims groups = {random.pick({group, 2 * group, k}), 1};
        p.attributes.reductions[DNNL_ARG_SRC] = {3, s32, {1, group}};
        p.attributes.zero_points[DNNL_ARG_WEIGHTS] = {3, random.pick({s8, u8, s32}), groups};
        if (random.chance(0.5)) p.attributes.scales[DNNL_ARG_WEIGHTS] = {3, f32, groups};
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(MatmulQuantization, DynamicDstScales) {
    for_each_case(60, [](Random &random) {
        using Mode = dnnl::quantization_mode;
        const bool mx = random.chance(0.6);
        const int64_t group = mx ? 32 : 16, batch = random.integer(1, 3), m = random.extent(1, 40);
        const int64_t n = group * random.extent(1, 9), k = group * random.extent(1, 4);
        const Type type = mx ? random.pick({f8_e4m3, f8_e5m2, f4_e2m1}) : f4_e2m1, scale_type = mx ? e8m0 : f8_e4m3;
        MatmulProblem p{row_major({batch, m, k}, type), row_major({batch, k, n}, type), row_major({batch, m, n}, type)};
        if (random.chance(0.5)) {
            p.attributes.scales[DNNL_ARG_SRC] = {7, scale_type, {1, group}};
            p.attributes.scales[DNNL_ARG_WEIGHTS] = {7, scale_type, {group, 1}};
        }
        p.attributes.scales[DNNL_ARG_DST] = {
            7, scale_type, {1, group}, false, mx ? Mode::dynamic_mx : Mode::dynamic_fp};
        if (random.chance(0.3)) p.bias = row_major({1, 1, n}, f32);
        if (random.chance(0.3)) p.attributes.post_ops = {PostOp::eltwise(Algorithm::eltwise_relu)};
        if (random.chance(0.5)) p.data = Data::small_integers;
        p.attributes.user_scratchpad = random.chance(0.3);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Matmul, StaysWithinItsFpmathMode) {
    for_each_case(60, [](Random &random) {
        using Mode = dnnl::fpmath_mode;
        const Family family = random.pick({Family::f32, Family::half, Family::compressed_weights});
        MatmulProblem p = random_common_matmul(random, random_shape_class(random), family);
        p.attributes.fpmath = random.pick({Mode::bf16, Mode::f16, Mode::tf32, Mode::any});
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Matmul, Dropout) {
    for_each_case(80, [](Random &random) {
        MatmulProblem p =
            random_matmul_of(random, random_types(random, random.pick({Family::f32, Family::half})), Layouts::permuted);
        const Type seed_type = random.pick({s32, s64});
        p.attributes.dropout = {.enabled = true,
                                .mask = random.chance(0.7) ? Desc(p.dst.get_dims(), u8, p.dst.get_strides()) : Desc(),
                                .probability = random.pick({0.0F, 0.1F, 0.5F, 0.75F, 1.0F}),
                                .seed_type = seed_type,
                                .seed = random.integer(0, seed_type == s64 ? int64_t{1} << 60 : INT32_MAX),
                                .offset = random.pick<int64_t>({0, 5, int64_t{3} << 40}),
                                .use_offset = random.chance(0.5),
                                .on_host = random.chance(0.5)};
        if (p.attributes.dropout.probability == 0.1F) p.data = Data::full_range; // its factor rounds each partial sum
        if (random.chance(0.4)) p.attributes.post_ops = random_post_ops(random, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

MatmulTypes stochastic_types(Random &random) {
    const Type type = random.pick({bf16, f16, f8_e5m2, f8_e4m3});
    return {type, type, type};
}

TEST(MatmulStochasticRounding, GivesANeighbour) {
    for_each_case(40, [](Random &random) {
        MatmulProblem p = random_matmul_of(random, stochastic_types(random));
        p.attributes.rounding_seed = static_cast<int32_t>(random.bits());
        if (random.chance(0.3)) p.attributes.scales[DNNL_ARG_DST] = {};
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(MatmulStochasticRounding, FollowsItsSeed) {
    for_each_case(8, [](Random &random) {
        MatmulProblem p = plain_matmul({128, 128, 24}, stochastic_types(random));
        const auto result = [&](int32_t seed) {
            p.attributes.rounding_seed = seed;
            return checked_result(p, random);
        };
        const std::vector<uint8_t> first = result(1);
        EXPECT_TRUE(first == result(1)) << describe(p);
        EXPECT_TRUE(first != result(2)) << describe(p);
    });
}

} // namespace
} // namespace spinel::test
