// Extreme numbers, which are refused at once or else cost nothing.
#include <oneapi/dnnl/dnnl_graph.hpp>

#include "api/common.h"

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

} // namespace
} // namespace spinel::test::api
