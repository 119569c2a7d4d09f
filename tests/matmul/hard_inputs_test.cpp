// Inputs of the kinds that have hurt oneDNN's users.
#include <malloc.h>
#include <sys/mman.h>

#include "matmul/run.h"
#include "spinel/error.h"

namespace spinel::test {
namespace {

using enum Type;

class MatmulHardInputs : public testing::Test {
protected:
    Random random;
};

TEST_F(MatmulHardInputs, Int8PairsDoNotSaturate) {
    MatmulRun run(plain_matmul({1, 1, 4}, {u8, s8, s32}), random);
    run[DNNL_ARG_SRC].assign([](int64_t i) { return i < 2 ? 255 : 0; });
    run[DNNL_ARG_WEIGHTS].assign([](int64_t i) { return i < 2 ? 127 : 0; });
    ASSERT_TRUE(run.passes());
    EXPECT_EQ(run[DNNL_ARG_DST][0], 64770);
}

TEST_F(MatmulHardInputs, Int8IsExactAtTheEndsOfItsRange) {
    for_each_case(40, [](Random &random) {
        const ProductShape shape = random_shape(random, random.pick({ShapeClass::small, ShapeClass::deep}));
        MatmulProblem p = plain_matmul(shape, {random.pick({u8, s8}), random.pick({u8, s8}), s32});
        p.any_weights = random.chance(0.5);
        MatmulRun run(p, random);
        for (Tensor *tensor : {&run[DNNL_ARG_SRC], &run[DNNL_ARG_WEIGHTS]}) {
            const double share = random.pick({0.0, 0.5, 1.0});
            tensor->fill(random,
                         [&] { return random.chance(share) ? lowest(tensor->type()) : highest(tensor->type()); });
        }
        EXPECT_TRUE(run.passes());
    });
}

TEST_F(MatmulHardInputs, PostOpOperandKeepsItsStrides) {
    MatmulProblem p = plain_matmul({2, 4, 3});
    p.attributes.post_ops = {PostOp::binary(Algorithm::binary_add, Desc({2, 4}, f32, Dims{16, 4}))};
    EXPECT_TRUE(passes(p, random));
}

TEST_F(MatmulHardInputs, FeaturesWorkTogether) {
    for (const MatmulTypes types : {MatmulTypes{f32, f32, f32}, {u8, s8, f32}, {s8, s8, s8}}) {
        MatmulProblem p{Desc({3, 30, 1}, types.src, Tag::acb), row_major({3, 1, 20}, types.weights),
                        Desc({3, 30, 20}, types.dst, Tag::bac)};
        p.runtime_strides = p.runtime_k = true;
        p.runtime_axes = 7;
        p.attributes.scales = {{DNNL_ARG_SRC, {}}, {DNNL_ARG_WEIGHTS, {4}}, {DNNL_ARG_DST, {}}};
        p.attributes.post_ops = {PostOp::sum(1), PostOp::eltwise(Algorithm::eltwise_relu),
                                 PostOp::binary(Algorithm::binary_add, row_major({1, 1, 1}, u8))};
        EXPECT_TRUE(passes(p, random));
    }
}

TEST_F(MatmulHardInputs, GroupedWeightZeroPointsJoinASourceZeroPoint) {
    MatmulProblem p = plain_matmul({32, 15, 64}, {u8, s8, s32});
    p.attributes.zero_points = {{DNNL_ARG_SRC, {0, s32}}, {DNNL_ARG_WEIGHTS, {3, s8, {32, 1}}}};
    MatmulRun run(p, random);
    run[DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_SRC].set(0, 1);
    EXPECT_TRUE(run.passes());
}

TEST_F(MatmulHardInputs, Bf16RunsOnEveryProcessor) {
    EXPECT_TRUE(passes(plain_matmul({512, 512, 512}, {bf16, bf16, bf16}), random));
}

TEST_F(MatmulHardInputs, PackedInt4Weights) {
    MatmulProblem p = plain_matmul({4, 512, 1024}, {bf16, s4, bf16});
    p.attributes.scales[DNNL_ARG_WEIGHTS] = {3, bf16, {128, 1}};
    p.any_weights = true;
    EXPECT_TRUE(passes(p, random));
}

TEST_F(MatmulHardInputs, Int8WithAFactorPerBatch) {
    MatmulProblem p{row_major({6, 50, 64}, s8), row_major({6, 64, 50}, s8), row_major({6, 50, 50}, f32)};
    p.attributes.post_ops = {PostOp::binary(Algorithm::binary_mul, row_major({6, 1, 1}, f32))};
    EXPECT_TRUE(passes(p, random));
}

TEST_F(MatmulHardInputs, TallSourceByTwoTransposedColumns) {
    MatmulProblem p = plain_matmul({63448 / 16, 2, 640});
    p.weights = Desc({640, 2}, f32, Tag::ba);
    EXPECT_TRUE(passes(p, random));
}

TEST_F(MatmulHardInputs, OffsetsExceed32Bits) {
    // Three 2x2 matrices interleave in one mapping, of which only two pages are ever touched.
    constexpr int64_t stride = (int64_t{1} << 32) + 64;
    void *mapping =
        mmap(nullptr, stride + 64, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) GTEST_SKIP() << "4 GiB of address space is not available";
    int8_t *a = static_cast<int8_t *>(mapping), *b = a + 16, *c = a + 32;
    a[0] = 1, a[1] = 2, a[stride] = 3, a[stride + 1] = 4;
    b[0] = 5, b[1] = 6, b[stride] = 7, b[stride + 1] = 8;
    const Desc desc({2, 2}, s8, Dims{stride, 1});
    dnnl::stream stream(test_engine());
    dnnl::matmul(make_primitive_desc({desc, desc, desc}))
        .execute(stream, {{DNNL_ARG_SRC, {desc, test_engine(), a}},
                          {DNNL_ARG_WEIGHTS, {desc, test_engine(), b}},
                          {DNNL_ARG_DST, {desc, test_engine(), c}}});
    stream.wait();
    EXPECT_EQ((Dims{c[0], c[1], c[stride], c[stride + 1]}), (Dims{19, 22, 43, 50}));
    munmap(mapping, stride + 64);
}

#ifdef __GLIBC__
TEST_F(MatmulHardInputs, MemoryStaysFlatAsShapesChange) {
    dnnl::stream stream(test_engine());
    std::vector<float> a(256), b(256), c(256);
    const auto heap_after = [&](int first, int last) {
        for (int i = first; i < last; ++i) {
            const MatmulProblem p = plain_matmul({1 + i % 16, 1 + i / 16 % 16, 16 - i / 256});
            dnnl::matmul(make_primitive_desc(p))
                .execute(stream, {{DNNL_ARG_SRC, {p.src, test_engine(), a.data()}},
                                  {DNNL_ARG_WEIGHTS, {p.weights, test_engine(), b.data()}},
                                  {DNNL_ARG_DST, {p.dst, test_engine(), c.data()}}});
        }
        stream.wait();
        const auto heap = mallinfo2();
        return heap.uordblks + heap.hblkhd;
    };
    const size_t settled = heap_after(0, 2048);
    EXPECT_LT(heap_after(2048, 4096), settled + (256 << 10));
}
#endif

/// Whether the problem is invalid, with a message that holds `cause`.
testing::AssertionResult refused(const MatmulProblem &p, const std::string &cause) {
    try {
        make_primitive_desc(p);
    } catch (const dnnl::error &error) {
        const std::string message = spinel_last_error();
        if (error.status == dnnl_invalid_arguments && message.find(cause) != std::string::npos)
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << "status " << error.status << ": " << message;
    }
    return testing::AssertionFailure() << "accepted";
}

TEST_F(MatmulHardInputs, ImpossibleShapesAreRefusedWithTheCause) {
    const auto of = [](const Dims &dims) { return row_major(dims, f32); };
    EXPECT_TRUE(refused({of({2, 3}), of({37, 4}), of({2, 4})}, "37"));
    EXPECT_TRUE(refused({of({2, 3}), of({3, 4}), of({37, 4})}, "37"));
    EXPECT_TRUE(refused({of({2, 3}), of({3, 4}), of({2, 37})}, "37"));
    EXPECT_TRUE(refused({of({5, 2, 3}), of({37, 3, 4}), of({5, 2, 4})}, "37"));
    EXPECT_TRUE(refused({of({1, 2, 3}), of({1, 3, 4}), of({37, 2, 4})}, "37"));
    EXPECT_TRUE(refused({of({2, 3}), of({1, 3, 4}), of({2, 4})}, "weights"));
    EXPECT_TRUE(refused({of({2, 3}), of({3, 4}), of({2, 4}), of({1, 37})}, "bias"));
}

} // namespace
} // namespace spinel::test
