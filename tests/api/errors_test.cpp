// How failures reach the caller.
#include <thread>

#include "api/common.h"

namespace spinel::test::api {
namespace {

/// Calls a C function as C can, with plain integers for its enumerations.
template <class Result, class... Parameters, class... Arguments>
__attribute__((no_sanitize("undefined"))) Result call_from_c(Result (*function)(Parameters...),
                                                             Arguments... arguments) {
    using Loose = Result (*)(std::conditional_t<std::is_enum_v<Parameters>, int, Parameters>...);
    void (*volatile untyped)() = reinterpret_cast<void (*)()>(function);
    return reinterpret_cast<Loose>(untyped)(arguments...);
}

TEST(Errors, AnyIntegerMayBePassedForAnEnumeration) {
    const dnnl::primitive_attr attr;
    const dnnl::post_ops chain;
    const Desc desc({2}, f32, Tag::a);
    const dnnl_dims_t dims{2};
    dnnl_memory_desc_t md = nullptr;
    dnnl_engine_t engine = nullptr;
    for (const int value : {-1, 1 << 20, INT32_MIN}) {
        const std::string words = "is " + std::to_string(value);
        const auto expect_refusal = [&](auto function, auto... arguments) {
            EXPECT_INVALID(words.c_str(), call_from_c(function, arguments...));
        };
        expect_refusal(dnnl_engine_create, &engine, value, 0U);
        expect_refusal(dnnl_memory_desc_create_with_tag, &md, 1, dims, value, dnnl_a);
        expect_refusal(dnnl_memory_desc_create_with_tag, &md, 1, dims, dnnl_f32, value);
        expect_refusal(dnnl_memory_desc_create_host_scalar, &md, value);
        expect_refusal(dnnl_primitive_attr_set_scratchpad_mode, attr.get(), value);
        expect_refusal(dnnl_primitive_attr_set_fpmath_mode, attr.get(), value);
        expect_refusal(dnnl_primitive_attr_set_accumulation_mode, attr.get(), value);
        expect_refusal(dnnl_primitive_attr_set_rounding, attr.get(), DNNL_ARG_DST, value);
        expect_refusal(dnnl_primitive_attr_set_scales, attr.get(), DNNL_ARG_SRC, 0, 0, nullptr, value);
        expect_refusal(dnnl_primitive_attr_set_scales_v3, attr.get(), DNNL_ARG_SRC, 0, 0, nullptr, dnnl_f32, 0, value);
        expect_refusal(dnnl_post_ops_append_sum, chain.get(), 1.f, 0, value);
        expect_refusal(dnnl_post_ops_append_eltwise, chain.get(), value, 0.f, 0.f);
        expect_refusal(dnnl_post_ops_append_binary, chain.get(), value, desc.get());
        expect_refusal(dnnl_set_default_fpmath_mode, value);
        expect_refusal(dnnl_set_max_cpu_isa, value);
        expect_refusal(dnnl_set_cpu_isa_hints, value);
        EXPECT_UNIMPLEMENTED("query", call_from_c(dnnl_memory_desc_query, desc.get(), value, &md));
        EXPECT_EQ(call_from_c(dnnl_engine_get_count, value), 0U);
    }
}

TEST(Errors, NullPointersAreNamed) {
    const dnnl::engine engine = cpu_engine();
    const Desc desc({2, 2}, f32, Tag::ab);
    dnnl_primitive_desc_t pd = nullptr;
    EXPECT_INVALID("engine is null", dnnl_engine_create(nullptr, dnnl_cpu, 0));
    EXPECT_INVALID("stream is null", dnnl_stream_wait(nullptr));
    EXPECT_INVALID("copy is null", dnnl_memory_desc_clone(nullptr, desc.get()));
    EXPECT_INVALID("memory is null", dnnl_memory_create(nullptr, desc.get(), engine.get(), DNNL_MEMORY_ALLOCATE));
    EXPECT_INVALID("attr is null", dnnl_primitive_attr_set_scales_mask(nullptr, DNNL_ARG_SRC, 0));
    EXPECT_INVALID("post_ops is null", dnnl_post_ops_append_prelu(nullptr, 0));
    EXPECT_INVALID("pd is null", dnnl_primitive_desc_next_impl(nullptr));
    EXPECT_INVALID("weights is null", dnnl_matmul_primitive_desc_create(&pd, engine.get(), desc.get(), nullptr, nullptr,
                                                                        desc.get(), nullptr));
    for (const dnnl_status_t status :
         {dnnl_engine_destroy(nullptr), dnnl_stream_destroy(nullptr), dnnl_memory_desc_destroy(nullptr),
          dnnl_memory_destroy(nullptr), dnnl_primitive_attr_destroy(nullptr), dnnl_post_ops_destroy(nullptr),
          dnnl_primitive_desc_destroy(nullptr), dnnl_primitive_destroy(nullptr)})
        EXPECT_EQ(status, dnnl_success);
}

TEST(Errors, EachThreadKeepsItsLatestMessage) {
    dnnl_stream_wait(nullptr);
    std::thread([] {
        EXPECT_STREQ(spinel_last_error(), "");
        dnnl_set_verbose(9);
    }).join();
    cpu_engine();
    EXPECT_STREQ(spinel_last_error(), "stream is null");
}

} // namespace
} // namespace spinel::test::api
