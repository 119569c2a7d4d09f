// Primitive descriptors' queries, execution arguments, scratchpads and lifetimes.
#include "api/common.h"

namespace spinel::test::api {
namespace {

using dnnl::matmul;
using dnnl::query;

/// A 2x2 matmul on buffers of its own, whose result is known.
struct Primitives : testing::Test {
    dnnl::engine engine = cpu_engine();
    dnnl::stream stream{engine};
    const Desc square{{2, 2}, f32, Tag::ab};
    std::vector<float> src{1, 2, 3, 4}, weights{5, 6, 7, 8}, dst{0, 0, 0, 0};
    const std::vector<float> product{19, 22, 43, 50};
    std::unordered_map<int, memory> arguments{{DNNL_ARG_SRC, memory(square, engine, src.data())},
                                              {DNNL_ARG_WEIGHTS, memory(square, engine, weights.data())},
                                              {DNNL_ARG_DST, memory(square, engine, dst.data())}};

    matmul::primitive_desc describe(const dnnl::primitive_attr &attr = {}) const {
        return {engine, square, square, square, attr};
    }
    void run(const dnnl::primitive &primitive) {
        primitive.execute(stream, arguments);
        stream.wait();
    }
};

TEST_F(Primitives, MatmulAnswersQueries) {
    const Desc row({1, 2}, f32, Tag::ab);
    dnnl::post_ops chain;
    chain.append_binary(dnnl::algorithm::binary_mul, row);
    dnnl::primitive_attr attr;
    attr.set_post_ops(chain);
    attr.set_scales_mask(DNNL_ARG_SRC, 0);
    matmul::primitive_desc pd(engine, square, square, row, {{2, 2}, f32, Tag::any}, attr);

    EXPECT_EQ(pd.get_kind(), dnnl::primitive::kind::matmul);
    EXPECT_EQ(pd.get_engine(), engine);
    EXPECT_STRNE(pd.impl_info_str(), "");
    EXPECT_EQ(pd.src_desc(), square);
    EXPECT_EQ(pd.weights_desc(), square);
    EXPECT_EQ(pd.dst_desc(), square);
    EXPECT_EQ(pd.query_md(query::weights_md, 1), row);
    EXPECT_EQ(pd.query_md(query::exec_arg_md, DNNL_ARG_BIAS), row);
    EXPECT_EQ(pd.query_md(query::exec_arg_md, DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1), row);
    EXPECT_TRUE(pd.query_md(query::exec_arg_md, DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC).is_zero());
    EXPECT_EQ(dnnl_primitive_desc_query_s32(pd.get(), dnnl_query_num_of_inputs_s32, 0), 4);
    EXPECT_EQ(dnnl_primitive_desc_query_s32(pd.get(), dnnl_query_num_of_outputs_s32, 0), 1);
    EXPECT_EQ(pd.get_primitive_attr().get_post_ops().len(), 1);
    EXPECT_FALSE(pd.next_impl());
}

TEST_F(Primitives, QueriesThatDoNotApplyGiveNothing) {
    const matmul::primitive_desc pd = describe();
    for (const auto what : {dnnl_query_src_md, dnnl_query_weights_md, dnnl_query_diff_dst_md})
        for (const int index : {-1, 1, 7})
            EXPECT_TRUE(dnnl_memory_desc_equal(dnnl_primitive_desc_query_md(pd.get(), what, index), Desc().get()));
    EXPECT_EQ(dnnl_primitive_desc_query_md(pd.get(), dnnl_query_engine, 0), nullptr);
    EXPECT_EQ(dnnl_primitive_desc_query_s32(pd.get(), dnnl_query_src_md, 0), 0);
    void *result = nullptr;
    EXPECT_UNIMPLEMENTED("matmul", dnnl_primitive_desc_query(pd.get(), dnnl_query_reorder_src_engine, 0, &result));
    EXPECT_INVALID("index is 1", dnnl_primitive_desc_query(pd.get(), dnnl_query_scratchpad_md, 1, &result));
}

TEST_F(Primitives, ReorderKnowsBothEngines) {
    const dnnl::engine other = cpu_engine();
    const Desc transposed({2, 2}, f32, Tag::ba);
    const dnnl::reorder::primitive_desc pd(engine, square, other, transposed);
    EXPECT_EQ(pd.get_src_engine(), engine);
    EXPECT_EQ(pd.get_dst_engine(), other);
    EXPECT_EQ(pd.dst_desc(), transposed);
}

TEST_F(Primitives, HaveNoCacheBlobs) {
    const matmul::primitive_desc pd = describe();
    EXPECT_TRUE(pd.get_cache_blob_id().empty());
    EXPECT_UNIMPLEMENTED("cache blobs", matmul(pd).get_cache_blob());
    EXPECT_UNIMPLEMENTED("cache blobs", matmul(pd, {1, 2, 3}));
}

TEST_F(Primitives, RunWithEitherScratchpadMode) {
    dnnl::primitive_attr attr;
    EXPECT_TRUE(describe(attr).scratchpad_desc().is_zero());
    attr.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    const matmul::primitive_desc pd = describe(attr);
    EXPECT_EQ(pd.query_s64(query::memory_consumption_s64), 0);
    arguments[DNNL_ARG_SCRATCHPAD] = memory(pd.scratchpad_desc(), engine);
    run(matmul(pd));
    EXPECT_EQ(dst, product);
}

// Dynamic scales need the whole result before any of it is stored, so this matmul needs scratch memory.
TEST_F(Primitives, AskForTheScratchMemoryThatTheyWouldAllocate) {
    const Desc wide({2, 32}, f32, Tag::ab), narrow({2, 32}, f8_e4m3, Tag::ab);
    dnnl::primitive_attr attr;
    attr.set_scales(DNNL_ARG_DST, 3, {1, 32}, e8m0, false, dnnl::quantization_mode::dynamic_mx);
    const matmul::primitive_desc own(engine, square, wide, narrow, attr);
    attr.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    const matmul::primitive_desc lent(engine, square, wide, narrow, attr);
    ASSERT_GT(lent.scratchpad_desc().get_size(), 0U);
    EXPECT_EQ(own.query_s64(query::memory_consumption_s64), memory::dim(lent.scratchpad_desc().get_size()));

    weights.assign(64, 1);
    arguments[DNNL_ARG_WEIGHTS] = memory(wide, engine, weights.data());
    arguments[DNNL_ARG_DST] = memory(narrow, engine);
    arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST] = memory({{2}, e8m0, Tag::a}, engine);
    run(matmul(own));
    EXPECT_INVALID("scratchpad is missing", run(matmul(lent)));
    arguments[DNNL_ARG_SCRATCHPAD] = memory(lent.scratchpad_desc(), engine);
    run(matmul(lent));
}

TEST_F(Primitives, CheckTheirArguments) {
    const matmul primitive(describe());
    arguments[DNNL_ARG_WEIGHTS] = memory({{2, 2}, s32, Tag::ab}, engine);
    EXPECT_INVALID("weights has type s32; expected f32", run(primitive));
    arguments[DNNL_ARG_WEIGHTS] = memory({{1, 2}, f32, Tag::ab}, engine);
    EXPECT_INVALID("weights holds 8 bytes; expected at least 16", run(primitive));
    arguments[DNNL_ARG_WEIGHTS] = memory(square, engine, DNNL_MEMORY_NONE);
    EXPECT_INVALID("weights has a null data handle", run(primitive));
    arguments.erase(DNNL_ARG_WEIGHTS);
    EXPECT_INVALID("weights is missing", run(primitive));
    EXPECT_INVALID("args is null", dnnl_primitive_execute(primitive.get(), stream.get(), 1, nullptr));
    EXPECT_EQ(dst, std::vector<float>(4));
}

TEST_F(Primitives, OutliveTheirEngineAndDescriptor) {
    const matmul primitive(describe());
    engine = {};
    run(primitive);
    EXPECT_EQ(dst, product);
    stream = {};
    EXPECT_EQ(arguments[DNNL_ARG_DST].get_engine().get_kind(), dnnl::engine::kind::cpu);
    arguments.clear();
    EXPECT_EQ(primitive.get_kind(), dnnl::primitive::kind::matmul);
}

TEST_F(Primitives, AClonedDescriptorOutlivesTheOriginal) {
    dnnl_primitive_desc_t clone = nullptr;
    ASSERT_EQ(dnnl_primitive_desc_clone(&clone, describe().get()), dnnl_success);
    const dnnl::primitive primitive(clone);
    dnnl_primitive_desc_destroy(clone);
    run(primitive);
    EXPECT_EQ(dst, product);
}

} // namespace
} // namespace spinel::test::api
