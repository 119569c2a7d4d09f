// What the element-wise and reducing primitives report about themselves, and what they refuse.
#include "api/common.h"
#include "support/execution.h"

namespace spinel::test::api {
namespace {

using enum dnnl::algorithm;
using Flags = dnnl::normalization_flags;
using Eltwise = dnnl::eltwise_forward::primitive_desc;
using Binary = dnnl::binary::primitive_desc;
using Prelu = dnnl::prelu_forward::primitive_desc;
using Sum = dnnl::sum::primitive_desc;
using Concat = dnnl::concat::primitive_desc;
using Shuffle = dnnl::shuffle_forward::primitive_desc;
using Reduction = dnnl::reduction::primitive_desc;
using Softmax = dnnl::softmax_forward::primitive_desc;
using BatchNorm = dnnl::batch_normalization_forward::primitive_desc;
using BatchNormBackward = dnnl::batch_normalization_backward::primitive_desc;
using LayerNorm = dnnl::layer_normalization_forward::primitive_desc;
using GroupNorm = dnnl::group_normalization_forward::primitive_desc;

constexpr auto training = dnnl::prop_kind::forward_training, inference = dnnl::prop_kind::forward_inference,
               backward = dnnl::prop_kind::backward;

class Operations : public testing::Test {
protected:
    static Desc of(const Dims &dims) { return row_major(dims, f32); }

    /// Expects an execution that lacks any one of these to be refused.
    static void expect_needed(const dnnl::primitive_desc_base &pd, const std::map<int, const char *> &inputs,
                              const std::map<int, const char *> &outputs) {
        Random random;
        Operands o;
        for (const auto &[argument, name] : inputs)
            o.inputs[argument] = pd.query_md(dnnl::query::exec_arg_md, argument);
        for (const auto &[argument, name] : outputs)
            o.outputs[argument] = pd.query_md(dnnl::query::exec_arg_md, argument);
        const Execution run(pd, o, random);
        for (const auto *names : {&inputs, &outputs}) {
            for (const auto &[argument, name] : *names) EXPECT_TRUE(run.needs(argument, name));
        }
    }

    const dnnl::engine &cpu = test_engine();
    const Desc x = of({2, 6, 4}), row = of({1, 6, 1}), wrong = of({2, 37, 4}), any = any_layout({2, 6, 4}, f32);
    const Flags affine = Flags::use_scale | Flags::use_shift;
};

TEST_F(Operations, ReportTheirParameters) {
    const Eltwise eltwise(cpu, inference, eltwise_linear, x, x, 2.0F, 3.0F);
    EXPECT_EQ(std::tuple(eltwise.get_prop_kind(), eltwise.get_algorithm(), eltwise.get_alpha(), eltwise.get_beta()),
              std::tuple(inference, eltwise_linear, 2.0F, 3.0F));
    EXPECT_EQ(Binary(cpu, binary_max, x, row, x).get_algorithm(), binary_max);
    EXPECT_EQ(Prelu(cpu, training, x, row, x).get_prop_kind(), training);
    const Shuffle shuffle(cpu, training, x, x, 1, 3);
    EXPECT_EQ(shuffle.get_axis(), 1);
    EXPECT_EQ(shuffle.get_group_size(), 3);
    const Reduction norm(cpu, reduction_norm_lp_sum, x, row, 3, 0.5F);
    EXPECT_EQ(std::tuple(norm.get_algorithm(), norm.get_p(), norm.get_epsilon()),
              std::tuple(reduction_norm_lp_sum, 3.0F, 0.5F));
    const Softmax softmax(cpu, training, softmax_log, x, x, 2);
    EXPECT_EQ(softmax.get_algorithm(), softmax_log);
    EXPECT_EQ(softmax.get_axis(), 2);
    EXPECT_EQ(BatchNorm(cpu, training, x, x, 0.25F, affine).get_flags(), affine);
    EXPECT_EQ(LayerNorm(cpu, training, x, x, 0.25F, affine).get_epsilon(), 0.25F);
    EXPECT_EQ(GroupNorm(cpu, training, x, x, 3, 0.25F, affine).get_group_size(), 3);
}

TEST_F(Operations, ReportTheirTensors) {
    const Binary binary(cpu, binary_add, x, row, any);
    EXPECT_TRUE(binary.src0_desc() == x && binary.src1_desc() == row && binary.dst_desc() == x);
    EXPECT_TRUE(Prelu(cpu, training, x, row, x).weights_desc() == row);
    const Concat concat(cpu, 1, {x, wrong});
    EXPECT_TRUE(concat.src_desc(1) == wrong && concat.src_desc(2).is_zero() && concat.dst_desc() == of({2, 43, 4}));
    EXPECT_TRUE(Sum(cpu, {1, 2}, {x, x}).dst_desc() == x);

    const BatchNorm batch(cpu, training, x, x, 0.1F, affine | Flags::fuse_norm_relu);
    const BatchNormBackward gradient(cpu, backward, any, any, x, 0.1F, batch.get_flags(), batch);
    for (const Desc &desc : {batch.mean_desc(), batch.variance_desc(), batch.weights_desc(), gradient.mean_desc(),
                             gradient.diff_weights_desc()})
        EXPECT_TRUE(desc == of({6})) << describe(desc);
    EXPECT_TRUE(gradient.diff_src_desc() == x && gradient.diff_dst_desc() == x);
    EXPECT_TRUE(!batch.workspace_desc().is_zero() && gradient.workspace_desc() == batch.workspace_desc());
    EXPECT_TRUE(BatchNorm(cpu, inference, x, x, 0.1F, Flags::fuse_norm_relu).workspace_desc().is_zero());
    EXPECT_TRUE(LayerNorm(cpu, training, x, x, 0.1F, affine).variance_desc() == of({2, 6}));
    EXPECT_TRUE(LayerNorm(cpu, inference, x, x, 0.1F, Flags::use_global_stats).mean_desc() == of({2, 6}));
    EXPECT_TRUE(GroupNorm(cpu, training, x, x, 3, 0.1F, affine).mean_desc() == of({2, 3}));
}

TEST_F(Operations, GiveDstTheLayoutOfSrc) {
    for (const Tag tag : {Tag::acb, Tag::aBc8b}) {
        const Desc src({2, 6, 4}, f32, tag);
        for (const Desc &dst :
             {Eltwise(cpu, training, eltwise_abs, src, any).dst_desc(),
              Binary(cpu, binary_add, src, row, any).dst_desc(),
              Softmax(cpu, training, softmax_log, src, any, 1).dst_desc(),
              BatchNorm(cpu, training, src, any, 0.1F, affine).dst_desc(), Sum(cpu, {1, 1}, {src, src}).dst_desc()})
            EXPECT_TRUE(dst == src) << describe(dst);
    }
}

TEST_F(Operations, RefuseImpossibleShapesByName) {
    EXPECT_INVALID("dst is 2x37x4", Eltwise(cpu, training, eltwise_abs, x, wrong));
    EXPECT_INVALID("src1 is 2x37x4", Binary(cpu, binary_add, x, wrong, x));
    EXPECT_INVALID("dst is 2x6x4", Binary(cpu, binary_add, row, row, x));
    EXPECT_INVALID("src2", Binary(cpu, binary_select, x, x, x));
    EXPECT_INVALID("weights is 2x37x4", Prelu(cpu, training, x, wrong, x));
    EXPECT_INVALID("src 1 is 2x37x4", Sum(cpu, {1, 1}, {x, wrong}));
    EXPECT_INVALID("src 1 is 2x37x4", Concat(cpu, 0, {x, wrong}));
    EXPECT_INVALID("dst is 2x37x4", Concat(cpu, wrong, 1, {x, x}));
    EXPECT_INVALID("dst is 2x37x4", Shuffle(cpu, training, x, wrong, 1, 2));
    EXPECT_INVALID("dst is 2x37x4", Reduction(cpu, reduction_sum, x, wrong, 0, 0));
    EXPECT_INVALID("dst is 2x37x4", Softmax(cpu, training, softmax_log, x, wrong, 0));
    EXPECT_INVALID("src has 1 dim", BatchNorm(cpu, training, of({6}), of({6}), 0.1F, affine));
    EXPECT_INVALID("is 2x37", LayerNorm(cpu, training, x, x, of({2, 37}), 0.1F, affine));
    const BatchNorm hint(cpu, training, x, x, 0.1F, affine);
    EXPECT_INVALID("diff_dst is 2x37x4", BatchNormBackward(cpu, backward, x, wrong, x, 0.1F, affine, hint));
    EXPECT_FALSE(Softmax(cpu, training, softmax_log, x, wrong, 0, {}, true));
}

TEST_F(Operations, RefuseImpossibleParametersByName) {
    EXPECT_INVALID("binary_add", Eltwise(cpu, training, binary_add, x, x));
    EXPECT_INVALID("lower bound 2", Eltwise(cpu, training, eltwise_clip, x, x, 2.0F, 1.0F));
    EXPECT_INVALID("eltwise_abs", Binary(cpu, eltwise_abs, x, x, x));
    EXPECT_INVALID("axis is 3", Concat(cpu, 3, {x, x}));
    EXPECT_INVALID("axis is -1", Softmax(cpu, training, softmax_log, x, x, -1));
    EXPECT_INVALID("group size is 4", Shuffle(cpu, training, x, x, 1, 4));
    EXPECT_INVALID("p is 0.5", Reduction(cpu, reduction_norm_lp_sum, x, row, 0.5F, 0));
    EXPECT_INVALID("groups is 4", GroupNorm(cpu, training, x, x, 4, 0.1F, affine));
    EXPECT_INVALID("flags", BatchNorm(cpu, training, x, x, 0.1F, Flags::rms_norm));
}

TEST_F(Operations, RefuseMissingArgumentsByName) {
    const std::pair<const int, const char *> src = {DNNL_ARG_SRC, "src"}, dst = {DNNL_ARG_DST, "dst"},
                                             scale = {DNNL_ARG_SCALE, "scale"}, shift = {DNNL_ARG_SHIFT, "shift"},
                                             mean = {DNNL_ARG_MEAN, "mean"}, variance = {DNNL_ARG_VARIANCE, "variance"},
                                             first = {DNNL_ARG_MULTIPLE_SRC, "src 0"},
                                             second = {DNNL_ARG_MULTIPLE_SRC + 1, "src 1"};
    expect_needed(Eltwise(cpu, training, eltwise_abs, x, x), {src}, {dst});
    expect_needed(Binary(cpu, binary_add, x, row, x), {src, {DNNL_ARG_SRC_1, "src1"}}, {dst});
    expect_needed(Prelu(cpu, training, x, row, x), {src, {DNNL_ARG_WEIGHTS, "weights"}}, {dst});
    expect_needed(Sum(cpu, {1, 1}, {x, x}), {first, second}, {dst});
    expect_needed(Concat(cpu, 0, {x, x}), {first, second}, {dst});
    expect_needed(Shuffle(cpu, training, x, x, 1, 2), {src}, {dst});
    expect_needed(Reduction(cpu, reduction_sum, x, row, 0, 0), {src}, {dst});
    expect_needed(Softmax(cpu, training, softmax_log, x, x, 1), {src}, {dst});
    expect_needed(LayerNorm(cpu, inference, x, x, 0.1F, Flags::use_global_stats), {src, mean, variance}, {dst});
    expect_needed(GroupNorm(cpu, training, x, x, 2, 0.1F, affine), {src, scale, shift}, {dst, mean, variance});
    const BatchNorm hint(cpu, training, x, x, 0.1F, affine);
    expect_needed(
        BatchNormBackward(cpu, backward, x, x, x, 0.1F, affine, hint),
        {src, mean, variance, scale, {DNNL_ARG_DIFF_DST, "diff_dst"}},
        {{DNNL_ARG_DIFF_SRC, "diff_src"}, {DNNL_ARG_DIFF_SCALE, "diff_scale"}, {DNNL_ARG_DIFF_SHIFT, "diff_shift"}});
}

} // namespace
} // namespace spinel::test::api
