// Attributes and post-ops give back what they were given, and refuse what makes no sense.
#include "api/common.h"

namespace spinel::test::api {
namespace {

using dnnl::algorithm;

TEST(Attributes, ModesAreKeptAndCloned) {
    dnnl::primitive_attr original;
    EXPECT_EQ(original.get_scratchpad_mode(), dnnl::scratchpad_mode::library);
    EXPECT_EQ(original.get_accumulation_mode(), dnnl::accumulation_mode::strict);
    EXPECT_FALSE(original.get_deterministic());
    original.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    original.set_fpmath_mode(dnnl::fpmath_mode::tf32, true);
    original.set_accumulation_mode(dnnl::accumulation_mode::f16);
    original.set_deterministic(true);
    original.set_rounding_mode(DNNL_ARG_DST, dnnl::rounding_mode::stochastic);

    dnnl_primitive_attr_t cloned = nullptr;
    ASSERT_EQ(dnnl_primitive_attr_clone(&cloned, original.get()), dnnl_success);
    const dnnl::primitive_attr copy(cloned);
    original.set_rounding_mode(DNNL_ARG_DST, dnnl::rounding_mode::environment);
    EXPECT_EQ(original.get_rounding_mode(DNNL_ARG_DST), dnnl::rounding_mode::environment);
    EXPECT_EQ(copy.get_rounding_mode(DNNL_ARG_DST), dnnl::rounding_mode::stochastic);
    EXPECT_EQ(copy.get_scratchpad_mode(), dnnl::scratchpad_mode::user);
    EXPECT_EQ(copy.get_accumulation_mode(), dnnl::accumulation_mode::f16);
    EXPECT_TRUE(copy.get_deterministic());
    dnnl::fpmath_mode mode{};
    bool applies_to_integers = false;
    copy.get_fpmath_mode(mode, applies_to_integers);
    EXPECT_EQ(mode, dnnl::fpmath_mode::tf32);
    EXPECT_TRUE(applies_to_integers);
    EXPECT_INVALID("set for src", original.set_rounding_mode(DNNL_ARG_SRC, dnnl::rounding_mode::stochastic));
}

TEST(Attributes, DropoutIsKept) {
    const dnnl::primitive_attr attr;
    const Desc mask({2, 3}, u8, Tag::ab);
    const_dnnl_memory_desc_t stored = nullptr;
    ASSERT_EQ(dnnl_primitive_attr_get_dropout(attr.get(), &stored), dnnl_success);
    EXPECT_TRUE(dnnl_memory_desc_equal(stored, Desc().get()));
    ASSERT_EQ(dnnl_primitive_attr_set_dropout_v2(attr.get(), mask.get(), dnnl_s64, true, false), dnnl_success);
    EXPECT_INVALID("expected u8", dnnl_primitive_attr_set_dropout(attr.get(), Desc({2}, f32, Tag::a).get()));
    EXPECT_INVALID("expected s32 or s64", dnnl_primitive_attr_set_dropout_v2(attr.get(), mask.get(), dnnl_u8, 0, 0));

    dnnl_data_type_t seed{};
    int use_offset = 0, host_scalars = 1;
    ASSERT_EQ(dnnl_primitive_attr_get_dropout_v2(attr.get(), &stored, &seed, &use_offset, &host_scalars), dnnl_success);
    EXPECT_TRUE(dnnl_memory_desc_equal(stored, mask.get()));
    EXPECT_EQ(std::tuple(seed, use_offset, host_scalars), std::tuple(dnnl_s64, 1, 0));
}

TEST(Attributes, RnnQuantizationIsKept) {
    dnnl::primitive_attr attr;
    attr.set_rnn_data_qparams(2, 3);
    attr.set_rnn_weights_qparams(8, {4, 5});
    attr.set_rnn_weights_projection_qparams(4, {6, 7, 8});
    float scale = 0, shift = 0;
    int mask = 0;
    std::vector<float> scales;
    attr.get_rnn_data_qparams(scale, shift);
    EXPECT_EQ(std::pair(scale, shift), std::pair(2.f, 3.f));
    attr.get_rnn_weights_qparams(mask, scales);
    EXPECT_EQ(std::pair(mask, scales), std::pair(8, std::vector<float>{4, 5}));
    attr.get_rnn_weights_projection_qparams(mask, scales);
    EXPECT_EQ(std::pair(mask, scales), std::pair(4, std::vector<float>{6, 7, 8}));
}

TEST(Attributes, QuantizationIsChecked) {
    dnnl::primitive_attr attr;
    attr.set_scales(DNNL_ARG_WEIGHTS, 3, {32, 1}, e8m0);
    attr.set_scales_mask(DNNL_ARG_MULTIPLE_SRC + 2, 0);
    attr.set_zero_points(DNNL_ARG_WEIGHTS, 3, {32, 1}, u4);
    attr.set_precomputed_reductions(DNNL_ARG_SRC, 3, {1, 32});
    EXPECT_INVALID("bias cannot have scales", attr.set_scales_mask(DNNL_ARG_BIAS, 0));
    EXPECT_INVALID("mask of the src scales is -1", attr.set_scales_mask(DNNL_ARG_SRC, -1));
    EXPECT_INVALID("have type s8", attr.set_scales(DNNL_ARG_SRC, 0, {}, s8));
    EXPECT_INVALID("have type e8m0", attr.set_scales(DNNL_ARG_SRC, 0, {}, e8m0));
    EXPECT_INVALID("expected 0 or 2", attr.set_scales(DNNL_ARG_SRC, 2, {32}, f32));
    EXPECT_INVALID("has size 0", attr.set_scales(DNNL_ARG_SRC, 2, {1, 0}, f32));
    EXPECT_INVALID("with groups", attr.set_scales(DNNL_ARG_SRC, 0, {1, 32}, f32));
    EXPECT_INVALID("host scalar",
                   dnnl_primitive_attr_set_scales_v2(attr.get(), DNNL_ARG_SRC, 1, 0, nullptr, dnnl_f32, 1));
    EXPECT_INVALID("src1 cannot have zero points", attr.set_zero_points_mask(DNNL_ARG_SRC_1, 0));
    EXPECT_INVALID("have type f32", attr.set_zero_points(DNNL_ARG_SRC, 0, {}, f32));
    EXPECT_INVALID("dst zero points have type s8", attr.set_zero_points(DNNL_ARG_DST, 0, {}, s8));
    EXPECT_INVALID("expected src", attr.set_precomputed_reductions(DNNL_ARG_WEIGHTS, 3, {1, 32}));
}

TEST(PostOps, AreKeptInOrder) {
    const Desc operand({1, 3}, bf16, Tag::ab), condition({2, 3}, s8, Tag::ab);
    dnnl::post_ops original;
    original.append_sum(2, 3, s8);
    original.append_eltwise(algorithm::eltwise_clip, 4, 5);
    original.append_binary(algorithm::binary_select, operand, condition);
    original.append_prelu(2);
    original.append_dw(s8, f32, u8, 3, 2, 1);
    dnnl::primitive_attr attr;
    attr.set_post_ops(original);
    original.append_sum();

    const dnnl::post_ops chain = attr.get_post_ops();
    std::vector<dnnl::primitive::kind> kinds(chain.len());
    for (int index = 0; index < chain.len(); ++index) kinds[index] = chain.kind(index);
    using Kind = dnnl::primitive::kind;
    EXPECT_EQ(kinds, (std::vector{Kind::sum, Kind::eltwise, Kind::binary, Kind::prelu, Kind::convolution}));

    float alpha = 0, beta = 0;
    int number = 0;
    algorithm kind{};
    memory::data_type types[3]{};
    Desc descs[2];
    Dims window(3);
    chain.get_params_sum(0, alpha, number, types[0]);
    EXPECT_EQ(std::tuple(alpha, number, types[0]), std::tuple(2.f, 3, s8));
    chain.get_params_eltwise(1, kind, alpha, beta);
    EXPECT_EQ(std::tuple(kind, alpha, beta), std::tuple(algorithm::eltwise_clip, 4.f, 5.f));
    chain.get_params_binary(2, kind, descs[0], descs[1]);
    EXPECT_EQ(std::tuple(kind, descs[0], descs[1]), std::tuple(algorithm::binary_select, operand, condition));
    chain.get_params_prelu(3, number);
    EXPECT_EQ(number, 2);
    chain.get_params_dw(4, types[0], types[1], types[2], window[0], window[1], window[2]);
    EXPECT_EQ(std::tuple(types[0], types[1], types[2], window), std::tuple(s8, f32, u8, Dims{3, 2, 1}));

    EXPECT_INVALID("post-op 0 is sum; expected prelu", chain.get_params_prelu(0, number));
    EXPECT_INVALID("index is 5", chain.get_params_prelu(5, number));
    EXPECT_EQ(dnnl_post_ops_get_kind(chain.get(), -1), dnnl_undefined_primitive);
}

TEST(PostOps, AreChecked) {
    dnnl::post_ops chain;
    const Desc operand({3}, f32, Tag::a);
    EXPECT_INVALID("binary_add", chain.append_eltwise(algorithm::binary_add, 0, 0));
    EXPECT_INVALID("eltwise_clip", chain.append_eltwise(algorithm::eltwise_clip, 2, 1));
    EXPECT_INVALID("scale is DNNL_RUNTIME_F32_VAL", chain.append_sum(DNNL_RUNTIME_F32_VAL));
    EXPECT_INVALID("eltwise_relu", chain.append_binary(algorithm::eltwise_relu, operand));
    EXPECT_INVALID("run-time", chain.append_binary(algorithm::binary_add, Desc({runtime}, f32, Tag::a)));
    EXPECT_INVALID("src2 is null", dnnl_post_ops_append_binary(chain.get(), dnnl_binary_select, operand.get()));
    EXPECT_INVALID("padding_l is 3", chain.append_dw(f32, f32, f32, 3, 1, 3));
    EXPECT_EQ(chain.len(), 0);
    while (chain.len() < 32) chain.append_prelu(0);
    EXPECT_FAILS(dnnl_out_of_memory, "32 post-ops", chain.append_sum());
}

} // namespace
} // namespace spinel::test::api
