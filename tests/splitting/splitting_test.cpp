// Plans for 1 to 128 threads keep them evenly busy, and give each a small part of the tensors.
#include <gtest/gtest.h>

#include <cmath>
#include <oneapi/dnnl/dnnl_graph.hpp>
#include <oneapi/dnnl/dnnl_threadpool.hpp>

#include "counted.hpp"

namespace test {
namespace {

using namespace dnnl;
using Tag = memory::format_tag;
using Type = memory::data_type;
using Dims = memory::dims;
constexpr auto inference = prop_kind::forward_inference, training = prop_kind::forward_training;

// Only its size matters.
struct Pool final : threadpool_interop::threadpool_iface {
    int get_num_threads() const override { return threads; }
    bool get_in_parallel() const override { return false; }
    uint64_t get_flags() const override { return 0; }
    void wait() override {}
    void parallel_for(int /*count*/, const std::function<void(int, int)> & /*body*/) override { FAIL(); }

    int threads = 1;
};

class Splitting : public testing::Test {
protected:
    // A thread's share of a product's sides shrinks only with the root of their number.
    enum Reading { once, as_product };

    void check(const std::string &name, const primitive_desc_base &descriptor, Reading reading) {
        free_tensors();
        std::unordered_map<int, memory> arguments;
        for (int id = 1; id <= DNNL_ARG_DIFF_SHIFT; ++id)
            if (const memory::desc desc = descriptor.query_md(query::exec_arg_md, id); !desc.is_zero())
                arguments[id] = memory(desc, cpu, allocate_tensor(desc.get_size()));
        const primitive primitive(descriptor.get());
        check(name, reading, [&](stream &stream) { primitive.execute(stream, arguments); });
    }

    void check(const std::string &name, Reading reading, const std::function<void(stream &)> &run) {
        Pool pool;
        stream stream = threadpool_interop::make_stream(cpu, &pool);
        Burden alone;
        double least_efficiency = 1, most_bytes = 0;
        int worst = 1, heaviest = 1;
        for (const int threads : {1, 2, 3, 4, 6, 7, 8, 12, 16, 23, 24, 32, 48, 56, 61, 64, 96, 127, 128}) {
            pool.threads = threads, take_burden(), run(stream);
            const Burden own = take_burden();
            if (threads == 1) alone = own;
            ASSERT_GT(own.cycles * own.bytes, 0) << name;
            const double efficiency = alone.cycles / own.cycles / threads,
                         bytes = own.bytes / alone.bytes * (reading == once ? threads : std::sqrt(threads));
            if (efficiency < least_efficiency) least_efficiency = efficiency, worst = threads;
            if (bytes > most_bytes) most_bytes = bytes, heaviest = threads;
        }
        std::printf("%-34s efficiency %.2f on %3d threads, bytes %.1f times a share on %3d\n", name.c_str(),
                    least_efficiency, worst, most_bytes, heaviest);
        EXPECT_GE(least_efficiency, 0.4) << name << " on " << worst << " threads";
        EXPECT_LE(most_bytes, 3) << name << " on " << heaviest << " threads";
    }

    void product(const Dims &src, const Dims &weights, Tag order, Type type = Type::f32) {
        Dims dst = src;
        dst.back() = weights.back();
        const Tag plain = src.size() == 2 ? Tag::ab : Tag::abc;
        check("matmul " + testing::PrintToString(dst),
              matmul::primitive_desc(cpu, {src, type == Type::s8 ? Type::u8 : Type::f32, plain}, {weights, type, order},
                                     {dst, Type::f32, plain}),
              src.end()[-2] < 16 ? once : as_product);
    }

    static memory::desc any(const Dims &dims) { return {dims, Type::f32, Tag::any}; }
    static memory::desc image(const Dims &dims, Tag layout = Tag::nhwc) { return {dims, Type::f32, layout}; }

    // Also the gradients, for a batch.
    void convolution(const Dims &src, memory::dim outputs, memory::dim kernel, algorithm how, memory::dim groups = 1) {
        const memory::desc x = image(src), y = image({src[0], outputs, src[2], src[3]}),
                           w = any({groups, outputs / groups, src[1] / groups, kernel, kernel});
        const Dims one{1, 1}, padding{kernel / 2, kernel / 2};
        const std::string name = testing::PrintToString(src) + " by " + std::to_string(kernel);
        const convolution_forward::primitive_desc forward(cpu, training, how, x, w, y, one, padding, padding);
        check("conv " + name, forward, as_product);
        if (src[0] == 1 || how != algorithm::convolution_direct) return;
        check("weights " + name,
              convolution_backward_weights::primitive_desc(cpu, how, x, w, y, one, padding, padding, forward),
              as_product);
    }

    engine cpu{engine::kind::cpu, 0};
};

TEST_F(Splitting, Products) {
    product({1536, 1024}, {1024, 1280}, Tag::ab);
    product({200, 1024}, {1024, 3000}, Tag::any);
    product({6000, 512}, {512, 96}, Tag::ba);
    product({100, 30000}, {30000, 100}, Tag::ab);
    product({24, 300, 64}, {24, 64, 300}, Tag::acb);
    product({1, 2048}, {2048, 5632}, Tag::any);
    product({4, 2048}, {2048, 4096}, Tag::ba);
    product({512, 1024}, {1024, 2048}, Tag::any, Type::s8);
}

TEST_F(Splitting, Convolutions) {
    convolution({1, 128, 56, 56}, 128, 3, algorithm::convolution_direct);
    convolution({1, 512, 7, 7}, 1024, 3, algorithm::convolution_direct);
    convolution({16, 64, 40, 40}, 96, 1, algorithm::convolution_direct);
    convolution({8, 64, 28, 28}, 64, 3, algorithm::convolution_direct);
    convolution({4, 128, 40, 40}, 128, 3, algorithm::convolution_direct, 8);
    convolution({4, 144, 56, 56}, 144, 3, algorithm::convolution_direct, 144);
    convolution({1, 256, 28, 28}, 256, 3, algorithm::convolution_auto);
    convolution({8, 64, 56, 56}, 64, 3, algorithm::convolution_auto);
}

TEST_F(Splitting, Attention) {
    using graph::logical_tensor, graph::op;
    for (const auto &[heads, length] : {std::pair<memory::dim, memory::dim>{16, 600}, {32, 1000}}) {
        const auto tensor = [&](size_t id, memory::dim rows, memory::dim columns) {
            return logical_tensor(id, logical_tensor::data_type::f32, Dims{1, heads, rows, columns},
                                  logical_tensor::layout_type::strided);
        };
        const std::vector sides{tensor(0, length, 64), tensor(1, 64, length), tensor(2, length, 64)};
        const logical_tensor scores = tensor(3, length, length), weights = tensor(4, length, length),
                             result = tensor(5, length, 64);
        graph::graph all(engine::kind::cpu);
        all.add_op(op(0, op::kind::MatMul, {sides[0], sides[1]}, {scores}));
        all.add_op(op(1, op::kind::SoftMax, {scores}, {weights}).set_attr<int64_t>(op::attr::axis, -1));
        all.add_op(op(2, op::kind::MatMul, {weights, sides[2]}, {result}));
        all.finalize(), free_tensors();
        const graph::compiled_partition compiled = all.get_partitions().at(0).compile(sides, {result}, cpu);
        const auto data = [&](const logical_tensor &own) {
            return graph::tensor(own, cpu, allocate_tensor(own.get_mem_size()));
        };
        const std::vector inputs{data(sides[0]), data(sides[1]), data(sides[2])}, outputs{data(result)};
        check("attention", as_product, [&](stream &stream) { compiled.execute(stream, inputs, outputs); });
    }
}

TEST_F(Splitting, Tensors) {
    const memory::desc rows({1000, 3072}, Type::f32, Tag::ab), long_rows({24, 128000}, Type::f32, Tag::ab),
        pixels = image({6, 96, 80, 80}), planes = image({6, 96, 80, 80}, Tag::nchw);
    const auto scaled = normalization_flags::use_scale;
    check("eltwise", eltwise_forward::primitive_desc(cpu, inference, algorithm::eltwise_tanh, rows, rows), once);
    check("reorder", reorder::primitive_desc(cpu, pixels, cpu, planes), once);
    check("layer norm", layer_normalization_forward::primitive_desc(cpu, inference, rows, rows, 0, scaled), once);
    for (const memory::desc &data : {rows, long_rows})
        check("softmax", softmax_forward::primitive_desc(cpu, inference, algorithm::softmax_accurate, data, data, 1),
              once);
    for (const memory::desc &data : {pixels, planes}) {
        check("batch norm", batch_normalization_forward::primitive_desc(cpu, training, data, data, 0, scaled),
              as_product);
        check("total", reduction::primitive_desc(cpu, algorithm::reduction_sum, data, image({1, 1, 1, 1}), 0, 0), once);
        check("pooling",
              pooling_forward::primitive_desc(cpu, inference, algorithm::pooling_max, data, any({6, 96, 40, 40}),
                                              {2, 2}, {3, 3}, {0, 0}, {1, 1}, {0, 0}),
              once);
    }
}

} // namespace
} // namespace test

int main(int count, char **arguments) { return testing::InitGoogleTest(&count, arguments), RUN_ALL_TESTS(); }
