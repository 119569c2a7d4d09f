// Extreme numbers, which are refused at once or else cost nothing.
#include <oneapi/dnnl/dnnl_graph.hpp>

#include "api/common.h"

extern "C" dnnl_status_t dnnl_memory_desc_create_with_string_tag(dnnl_memory_desc_t *, int, const dnnl_dims_t,
                                                                 dnnl_data_type_t, const char *);

namespace spinel::test::api {
namespace {

using dnnl::algorithm, dnnl::prop_kind;
constexpr memory::dim huge = memory::dim{1} << 30;

Desc line(memory::dim length) { return {{1, 1, length}, f32, Tag::abc}; }

auto pooling(memory::dim input, memory::dim kernel, memory::dim stride, memory::dim padding) {
    return dnnl::pooling_forward::primitive_desc(cpu_engine(), prop_kind::forward_inference, algorithm::pooling_max,
                                                 line(input), line((input + 2 * padding - kernel) / stride + 1),
                                                 {stride}, {kernel}, {0}, {padding}, {padding});
}

TEST(Limits, Windows) {
    EXPECT_EQ(pooling(huge, 3, 1, 1).dst_desc(), line(huge));
    EXPECT_UNIMPLEMENTED("the limit is 67108864", pooling(huge, huge / 2, 1, huge / 4));
    EXPECT_UNIMPLEMENTED("padding is 4294967296; the limit is 2147483647", pooling(5, 3, 4 * huge, 0));
    EXPECT_UNIMPLEMENTED("the limit is 67108864",
                         dnnl::resampling_forward::primitive_desc(cpu_engine(), prop_kind::forward_inference,
                                                                  algorithm::resampling_linear, line(3), line(huge)));
    const dnnl::lrn_forward::primitive_desc wide(cpu_engine(), prop_kind::forward_inference,
                                                 algorithm::lrn_within_channel, line(5), line(5), INT64_MAX, 1, 1, 1);
    EXPECT_EQ(wide.get_local_size(), INT64_MAX);
}

TEST(Limits, Strides) {
    const auto deconvolution = [](memory::dim stride) {
        return dnnl::deconvolution_forward::primitive_desc(
            cpu_engine(), prop_kind::forward_inference, algorithm::deconvolution_direct, {{1, 2, 2}, f32, Tag::abc},
            {{1, 2, 1}, f32, Tag::abc}, line(stride + 1), {stride}, {0}, {0});
    };
    EXPECT_EQ(deconvolution(1024).dst_desc(), line(1025));
    EXPECT_UNIMPLEMENTED("sets of taps; the limit is 16384", deconvolution(huge));
}

TEST(Limits, RnnCells) {
    const Desc layer({huge, 1, 1}, f32, Tag::tnc), weights({1, 1, 1, 3, 1}, f32, Tag::ldigo);
    EXPECT_UNIMPLEMENTED("262144 cells",
                         dnnl::gru_forward::primitive_desc(cpu_engine(), prop_kind::forward_inference,
                                                           dnnl::rnn_direction::unidirectional_left2right, layer, {},
                                                           weights, weights, {}, layer, {}));
}

TEST(Limits, PostOps) {
    EXPECT_INVALID("src1 is an empty descriptor", dnnl::post_ops().append_binary(algorithm::binary_add, {}));
    EXPECT_INVALID("padding_l is -1", dnnl::post_ops().append_dw(f32, f32, f32, 3, 1, -1));
}

TEST(Limits, AGroupMayBeLongerThanItsAxis) {
    const dnnl::engine cpu = cpu_engine();
    dnnl::primitive_attr attributes;
    attributes.set_scales(DNNL_ARG_WEIGHTS, 3, {32, 1}), attributes.set_fpmath_mode(dnnl::fpmath_mode::strict, true);
    const Desc row({1, 2}, f32, Tag::ab), square({2, 2}, s8, Tag::ab);
    std::array<float, 2> src{1, 2}, scales{10, 100}, dst{};
    std::array<int8_t, 4> weights{1, 2, 3, 4};
    dnnl::stream stream(cpu);
    dnnl::matmul({cpu, row, square, row, attributes})
        .execute(stream, {{DNNL_ARG_SRC, {row, cpu, src.data()}},
                          {DNNL_ARG_WEIGHTS, {square, cpu, weights.data()}},
                          {DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, {row, cpu, scales.data()}},
                          {DNNL_ARG_DST, {row, cpu, dst.data()}}});
    stream.wait();
    EXPECT_EQ(dst, (std::array<float, 2>{70, 1000}));
}

TEST(Limits, LayoutsByName) {
    const auto named = [](const char *tag) {
        dnnl_memory_desc_t md = nullptr;
        dnnl::error::wrap_c_api(dnnl_memory_desc_create_with_string_tag(&md, 2, Dims{5, 7}.data(), dnnl_f32, tag), "");
        return Desc(md);
    };
    EXPECT_EQ(named("AB8a2b"), Desc({5, 7}, f32, Tag::AB8a2b));
    EXPECT_EQ(named("bA3a").get_strides(), (Dims{3, 6}));
    for (const char *tag :
         {"", "aa", "a?", "abc", "aB8", "aB8c", "aB0b", "aB8b-2a", "aB2048b2048b", "aB99999999999999999999b"})
        EXPECT_INVALID("the format tag", named(tag));
}

TEST(Limits, GraphShapes) {
    using namespace dnnl::graph;
    const auto port = [](size_t id, const Dims &dims) {
        return logical_tensor(id, logical_tensor::data_type::f32, dims, Dims(dims.size(), 1));
    };
    op reshape(0, op::kind::StaticReshape, {port(0, {2})}, {port(1, {-1, -1})});
    EXPECT_INVALID("overflow", reshape.add_input(port(2, {huge, huge, huge})));
    reshape.set_attr(op::attr::shape, Dims{INT64_MIN, 2}).set_attr(op::attr::special_zero, false);
    graph own(dnnl::engine::kind::cpu);
    own.add_op(reshape), own.finalize();
    const partition whole = own.get_partitions().at(0);
    EXPECT_FAILS(dnnl_invalid_shape, "at least -1",
                 whole.compile(whole.get_input_ports(), whole.get_output_ports(), cpu_engine()));
}

TEST(Limits, ScoresFarLargerThanThePortsTakeFewBands) {
    using namespace dnnl::graph;
    constexpr memory::dim side = 1 << 22;
    const auto port = [](size_t id, const Dims &dims) {
        return logical_tensor(id, logical_tensor::data_type::f32, dims, logical_tensor::layout_type::strided);
    };
    const logical_tensor a = port(0, {side, 1}), b = port(1, {1, side}), scores = port(2, {side, side}),
                         weights = port(3, {side, side}), greatest = port(4, {side, 1});
    graph own(dnnl::engine::kind::cpu);
    own.add_op(op(0, op::kind::MatMul, {a, b}, {scores}));
    own.add_op(op(1, op::kind::SoftMax, {scores}, {weights}).set_attr<int64_t>(op::attr::axis, 1));
    own.add_op(op(2, op::kind::ReduceMax, {weights}, {greatest})
                   .set_attr(op::attr::axes, Dims{1})
                   .set_attr(op::attr::keep_dims, true));
    own.finalize();
    const size_t bytes = own.get_partitions()
                             .at(0)
                             .compile({a, b}, {greatest}, cpu_engine())
                             .get_scratchpad_logical_tensor()
                             .get_mem_size();
    EXPECT_GE(bytes, 4 * side * side / 4096);
    EXPECT_LE(bytes, 4 * side * side / 1024);
}

} // namespace
} // namespace spinel::test::api
