// The C functions that the C++ API has no use for: earlier forms of others, and names.
#include <oneapi/dnnl/dnnl_debug.h>

#include "api/common.h"

namespace spinel::test::api {
namespace {

TEST(PlainForms, EnumeratorsHaveNames) {
    for (const auto &[name, expected] : std::initializer_list<std::pair<const char *, const char *>>{
             {dnnl_accumulation_mode2str(dnnl_accumulation_mode_relaxed), "relaxed"},
             {dnnl_cpu_isa2str(dnnl_cpu_isa_avx2), "cpu_isa_avx2"},
             {dnnl_cpu_isa_hints2str(dnnl_cpu_isa_prefer_ymm), "cpu_isa_prefer_ymm"},
             {dnnl_engine_kind2str(dnnl_gpu), "gpu"},
             {dnnl_fmt_kind2str(dnnl_blocked), "blocked"},
             {dnnl_quantization_mode2str(dnnl_quantization_mode_dynamic_mx), "dynamic_mx"},
             {dnnl_rnn_direction2str(dnnl_bidirectional_sum), "bidirectional_sum"},
             {dnnl_rnn_flags2str(dnnl_rnn_flags_undef), "undef"},
             {dnnl_rounding_mode2str(dnnl_rounding_mode_stochastic), "stochastic"},
             {dnnl_runtime2str(DNNL_RUNTIME_OMP), "OpenMP"},
             {dnnl_scratchpad_mode2str(dnnl_scratchpad_mode_user), "user"},
             {dnnl_sparse_encoding2str(dnnl_csr), "csr"}})
        EXPECT_STREQ(name, expected);
}

TEST(PlainForms, SettingsAreAccepted) {
    dnnl_fpmath_mode_t mode = dnnl_fpmath_mode_any;
    EXPECT_EQ(dnnl_get_default_fpmath_mode(&mode), dnnl_success);
    EXPECT_EQ(mode, dnnl_fpmath_mode_t(dnnl::primitive_attr().get_fpmath_mode()));
    EXPECT_FALSE(dnnl::verbose_profiling_enabled());
    EXPECT_EQ(dnnl_set_jit_dump(0), dnnl_success);
    EXPECT_EQ(dnnl_set_jit_profiling_jitdumpdir(nullptr), dnnl_success);
}

TEST(PlainForms, MemoryMeansItsFirstBuffer) {
    float value = 0;
    void *handle = nullptr, *mapped = nullptr;
    const memory one({{1}, f32, Tag::a}, cpu_engine());
    EXPECT_EQ(dnnl_memory_set_data_handle(one.get(), &value), dnnl_success);
    dnnl_memory_get_data_handle(one.get(), &handle), dnnl_memory_map_data(one.get(), &mapped);
    EXPECT_TRUE(handle == &value && mapped == &value);
    EXPECT_EQ(dnnl_memory_unmap_data(one.get(), mapped), dnnl_success);
}

TEST(PlainForms, AttributesKeepTheirArguments) {
    const Desc square({4, 4}, s8, Tag::ab);
    dnnl::post_ops post_ops;
    post_ops.append_binary(dnnl::algorithm::binary_max, square);
    dnnl_alg_kind_t algorithm{};
    const_dnnl_memory_desc_t operand = nullptr;
    dnnl_post_ops_get_params_binary(post_ops.get(), 0, &algorithm, &operand);
    EXPECT_TRUE(algorithm == dnnl_binary_max && dnnl_memory_desc_equal(operand, square.get()));

    const dnnl::primitive_attr attributes;
    dnnl_primitive_attr_set_zero_points(attributes.get(), DNNL_ARG_WEIGHTS, 3, 2, Dims{3, 1}.data(), dnnl_s4);
    EXPECT_INVALID("zero points have groups of 3",
                   dnnl::matmul::primitive_desc(cpu_engine(), square, square, square, attributes));
}

TEST(PlainForms, LayerNormHasF32Parameters) {
    const Desc data({3, 8}, bf16, Tag::ab), parameters({8}, f32, Tag::a);
    const dnnl::engine engine = cpu_engine();
    dnnl_primitive_desc_t first = nullptr, second = nullptr;
    dnnl_layer_normalization_forward_primitive_desc_create(&first, engine.get(), dnnl_forward_training, data.get(),
                                                           data.get(), nullptr, 1e-5, dnnl_use_scale, nullptr);
    dnnl_layer_normalization_backward_primitive_desc_create(&second, engine.get(), dnnl_backward, data.get(),
                                                            data.get(), data.get(), nullptr, 1e-5, dnnl_use_scale,
                                                            first, nullptr);
    EXPECT_TRUE(
        dnnl_memory_desc_equal(dnnl_primitive_desc_query_md(first, dnnl_query_weights_md, 0), parameters.get()));
    EXPECT_TRUE(
        dnnl_memory_desc_equal(dnnl_primitive_desc_query_md(second, dnnl_query_diff_weights_md, 0), parameters.get()));
    dnnl_primitive_desc_destroy(first), dnnl_primitive_desc_destroy(second);
}

} // namespace
} // namespace spinel::test::api
