// dnnl_sgemm, dnnl_gemm_u8s8s32, dnnl_gemm_s8s8s32 and their threadpool forms.
#include "blas/run.h"
#include "support/thread_pool.h"

namespace spinel::test {
namespace {

class Gemm : public testing::TestWithParam<Type> {
protected:
    static GemmProblem draw(Random &random, ShapeClass shape_class) {
        return random_gemm(random, GetParam(), random_shape(random, shape_class));
    }
};

TEST_P(Gemm, SmallShapes) {
    for_each_case(120, [](Random &random) {
        EXPECT_TRUE(passes(draw(random, random.pick({ShapeClass::tiny, ShapeClass::small})), random));
    });
}

TEST_P(Gemm, LargeShapes) {
    for_each_case(5, [](Random &random) {
        for (const ShapeClass shape_class : threaded_shape_classes)
            EXPECT_TRUE(passes(draw(random, shape_class), random));
    });
}

TEST_P(Gemm, OnAPool) {
    ThreadPool synchronous(3, false), asynchronous(3, true);
    for_each_case(12, [&](Random &random) {
        GemmProblem p = draw(random, random.chance(0.5) ? ShapeClass::small : random.pick(threaded_shape_classes));
        p.pool = random.pick<ThreadPool *>({&synchronous, &asynchronous, nullptr});
        EXPECT_TRUE(passes(p, random));
    });
}

// A zero K still scales C and adds the offsets.
TEST_P(Gemm, ZeroSizes) {
    for_each_case(30, [](Random &random) {
        ProductShape shape = random_shape(random, ShapeClass::small);
        *random.pick({&shape.m, &shape.n, &shape.k}) = 0;
        EXPECT_TRUE(passes(random_gemm(random, GetParam(), shape), random));
    });
}

TEST_P(Gemm, RefusesBadArgumentsAndLeavesCAlone) {
    ThreadPool pool(2, false);
    for_each_case(60, [&](Random &random) {
        GemmProblem p = draw(random, ShapeClass::small);
        const GemmRun run(p, random);
        const auto row = [](char trans, int64_t plain, int64_t transposed) {
            return trans == 'N' || trans == 'n' ? plain : transposed;
        };
        const int64_t fault = random.integer(GetParam() == Type::f32 ? 1 : 0, 6);
        switch (fault) {
        case 0: p.offsetc = 'X'; break;
        case 1: p.transa = 'X'; break;
        case 2: p.transb = '\0'; break;
        case 3: *random.pick({&p.shape.m, &p.shape.n, &p.shape.k}) = -1; break;
        case 4: p.lda = row(p.transa, p.shape.k, p.shape.m) - 1; break;
        case 5: p.ldb = row(p.transb, p.shape.n, p.shape.k) - 1; break;
        default: p.ldc = p.shape.n - 1;
        }
        if (random.chance(0.5)) p.pool = &pool;
        const std::vector<uint8_t> before = run.c.bytes();
        EXPECT_EQ(run.call(p), dnnl_invalid_arguments) << "fault " << fault;
        EXPECT_TRUE(run.c.bytes() == before) << "fault " << fault;
    });
}

INSTANTIATE_TEST_SUITE_P(, Gemm, testing::Values(Type::f32, Type::u8, Type::s8),
                         [](const auto &type) { return name_of(type.param); });

TEST(GemmArguments, NullMatricesAreRefused) {
    float x = 7;
    EXPECT_EQ(dnnl_sgemm('N', 'N', 1, 1, 1, 1, nullptr, 1, &x, 1, 0, &x, 1), dnnl_invalid_arguments);
    EXPECT_EQ(dnnl_sgemm('N', 'N', 1, 1, 1, 1, &x, 1, nullptr, 1, 0, &x, 1), dnnl_invalid_arguments);
    EXPECT_EQ(dnnl_sgemm('N', 'N', 1, 1, 1, 1, &x, 1, &x, 1, 0, nullptr, 1), dnnl_invalid_arguments);
    EXPECT_EQ(x, 7);
}

TEST(IntegerGemm, SaturatesAtTheEndsOfS32) {
    for_each_case(30, [](Random &random) {
        const Type type = random.pick({Type::u8, Type::s8});
        GemmProblem p = random_gemm(random, type, random_shape(random, ShapeClass::small));
        p.alpha = random.pick({1.0F, 1.0F, 1e5F});
        p.beta = 1;
        GemmRun run(p, random);
        run.c.fill(random, [&] { return random.pick({-1, 1}) * (0x1p31 - random.real(0, 1e5)); });
        EXPECT_TRUE(run.passes());
    });
}

TEST(IntegerGemm, IsExactAtTheLimitsOfSevenBits) {
    for_each_case(120, [](Random &random) {
        GemmProblem p = random_gemm(random, Type::u8, random_shape(random, ShapeClass::small));
        p.alpha = 1, p.beta = 0, p.bo = 0;
        GemmRun run(p, random);
        const auto [a, b] =
            random.pick({std::pair(255, 64), std::pair(255, -64), std::pair(127, -128), std::pair(127, 127)});
        run.a.fill(random, [&] { return a; });
        run.b.fill(random, [&] { return b; });
        // One larger value takes a pair of products beyond 16 bits.
        Tensor &narrow = a == 127 ? run.a : run.b;
        if (narrow.size() > 0 && random.chance(0.7))
            narrow.set(random.integer(0, narrow.size() - 1), a == 127 ? 255 : b + b / 64);
        EXPECT_TRUE(run.passes());
    });
}

TEST(IntegerGemm, RoundsTiesToEven) {
    const uint8_t a = 1;
    const int8_t b[] = {1, 3, 5, -1, -3, -5};
    const int32_t offset = 0;
    std::vector<int32_t> c(6);
    ASSERT_EQ(dnnl_gemm_u8s8s32('N', 'N', 'F', 1, 6, 1, 0.5F, &a, 1, 0, b, 6, 0, 0, c.data(), 6, &offset),
              dnnl_success);
    EXPECT_EQ(c, (std::vector{0, 2, 2, 0, -2, -2}));
}

} // namespace
} // namespace spinel::test
