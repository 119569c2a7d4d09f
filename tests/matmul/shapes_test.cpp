// Every family of types on every class of shape, and every way of giving shapes and layouts.
#include "matmul/run.h"

namespace spinel::test {
namespace {

struct ShapeCases {
    const char *name;
    ShapeClass shape_class;
    int count;

    friend void PrintTo(const ShapeCases &cases, std::ostream *out) { *out << cases.name; }
};

class MatmulShape : public testing::TestWithParam<ShapeCases> {
protected:
    static void check_common(Family family) {
        for_each_case(GetParam().count, [&](Random &random) {
            EXPECT_TRUE(passes(random_common_matmul(random, GetParam().shape_class, family), random));
        });
    }
};

TEST_P(MatmulShape, F32) { check_common(Family::f32); }
TEST_P(MatmulShape, F64) { check_common(Family::f64); }
TEST_P(MatmulShape, Half) { check_common(Family::half); }
TEST_P(MatmulShape, Int8) { check_common(Family::int8); }
TEST_P(MatmulShape, CompressedWeights) { check_common(Family::compressed_weights); }
TEST_P(MatmulShape, Minifloat) { check_common(Family::minifloat); }

TEST_P(MatmulShape, AnyMixOfFeatures) {
    for_each_case(4 * GetParam().count, [](Random &random) {
        EXPECT_TRUE(passes(random_full_matmul(random, GetParam().shape_class), random));
    });
}

INSTANTIATE_TEST_SUITE_P(
    , MatmulShape,
    testing::Values(ShapeCases{"tiny", ShapeClass::tiny, 60}, ShapeCases{"small", ShapeClass::small, 60},
                    ShapeCases{"few_rows", ShapeClass::few_rows, 25}, ShapeCases{"skinny", ShapeClass::skinny, 12},
                    ShapeCases{"deep", ShapeClass::deep, 12}, ShapeCases{"large", ShapeClass::large, 5}),
    testing::PrintToStringParamName());

TEST(Matmul, HonoursLayoutsAndBroadcasts) {
    for_each_case(300, [](Random &random) { EXPECT_TRUE(passes(random_matmul(random), random)); });
}

TEST(Matmul, ChoosesLayouts) {
    for_each_case(60, [](Random &random) {
        MatmulProblem p = random_matmul(random);
        for (Desc *desc : {&p.src, &p.bias, &p.dst}) {
            if (!desc->is_zero() && random.chance(0.7)) *desc = Desc(desc->get_dims(), desc->get_data_type(), Tag::any);
        }
        const auto pd = make_primitive_desc(p);
        p.src = pd.src_desc(), p.bias = pd.bias_desc(), p.dst = pd.dst_desc();
        EXPECT_TRUE(MatmulRun(p, random).passes(test_stream(), dnnl::matmul(pd)));
    });
}

TEST(Matmul, TakesDimensionsAtRunTime) {
    for_each_case(150, [](Random &random) {
        MatmulProblem p = random_matmul(random, Layouts::strided);
        p.runtime_strides = true;
        p.runtime_axes = random.mask(p.dst.get_ndims());
        p.runtime_k = random.chance(0.5);
        if (random.chance(0.4)) add_quantization(random, p);
        if (random.chance(0.4)) p.attributes.post_ops = random_post_ops(random, p.dst, ~p.runtime_axes & 0xfff);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Matmul, OnePrimitiveServesEveryRunTimeShape) {
    for_each_case(10, [](Random &random) {
        const MatmulTypes types = random_types(random, random_family(random));
        dnnl::matmul primitive;
        for (int i = 0; i < 6; ++i) {
            const auto [m, n, k] = random_shape(random, random_shape_class(random));
            MatmulProblem p = plain_matmul({m, n + 1, k + 1}, types);
            p.runtime_strides = p.runtime_k = true;
            p.runtime_axes = 3;
            if (!primitive) primitive = dnnl::matmul(make_primitive_desc(p));
            ASSERT_TRUE(MatmulRun(p, random).passes(test_stream(), primitive));
        }
    });
}

// An empty dst is left alone, and an empty K leaves the bias and the post-ops.
TEST(Matmul, AcceptsZeroDimensions) {
    for_each_case(60, [](Random &random) {
        Dims extents = {random.integer(1, 3), random.extent(1, 40), random.extent(1, 40), random.extent(1, 40)};
        extents[random.integer(0, 3)] = 0;
        const int64_t batch = extents[0], m = extents[1], n = extents[2], k = extents[3];
        const MatmulTypes types = random_types(random, random.pick({Family::f32, Family::half, Family::int8}));
        MatmulProblem p{row_major({batch, m, k}, types.src), row_major({batch, k, n}, types.weights),
                        row_major({batch, m, n}, types.dst)};
        if (random.chance(0.5)) p.bias = row_major({1, 1, n}, Type::f32);
        if (random.chance(0.5))
            p.attributes.post_ops = {PostOp::sum(0.5F), PostOp::eltwise(Algorithm::eltwise_linear, 2, 1)};
        p.runtime_strides = p.runtime_k = random.chance(0.3);
        p.runtime_axes = 3;
        p.any_weights = !p.runtime_strides && random.chance(0.3);
        EXPECT_TRUE(passes(p, random));
    });
}

// Many short rows of weights, along either axis, as in attention's keys and values.
TEST(Matmul, FewRowsByShortLines) {
    for_each_case(12, [](Random &random) {
        const Type type = random.pick({Type::f32, Type::f32, Type::bf16, Type::f16});
        const int64_t line = random.integer(64, 200),
                      lines = (tests_gpu() ? 1 << 16 : 5 << 20) / (bits_of(type) / 8) / line + random.integer(0, 40);
        const bool along_k = random.chance(0.5);
        const int64_t m = random.pick({1, 1, 2, 3, 4, 7}), n = along_k ? lines : line, k = along_k ? line : lines;
        MatmulProblem p = plain_matmul({m, n, k}, {type, type, Type::f32});
        p.weights = Desc({k, n}, type, along_k ? Tag::ba : Tag::ab);
        if (random.chance(0.5)) p.bias = row_major({1, n}, Type::f32), p.attributes.post_ops.push_back(PostOp::sum(1));
        EXPECT_TRUE(passes(p, random));
    });
}

} // namespace
} // namespace spinel::test
