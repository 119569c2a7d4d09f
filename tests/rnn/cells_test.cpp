// Every RNN cell, in both passes.
#include <algorithm>

#include "api/common.h"
#include "rnn/network.h"

namespace spinel::test {
namespace {

using Type::f32, Type::f64, Type::f16, Type::bf16, Type::s8, Type::u8;
using enum dnnl::algorithm;
using api::fails;

bool is_output(int argument) { return argument >= DNNL_ARG_DST && argument <= DNNL_ARG_DST_ITER_C; }
bool is_parameter(int argument) { return argument >= DNNL_ARG_WEIGHTS && argument <= DNNL_ARG_BIAS; }
bool is_matrix(int argument) {
    return is_parameter(argument) && argument != DNNL_ARG_WEIGHTS_PEEPHOLE && argument != DNNL_ARG_BIAS;
}

Network random_network(Random &random, Algorithm cell, Type type, Size size) {
    Network net{cell, random.pick({dnnl_unidirectional_left2right, dnnl_unidirectional_right2left,
                                   dnnl_bidirectional_concat, dnnl_bidirectional_sum})};
    net.type = type;
    const bool large = size == Size::large, wide = !large && random.chance(0.25);
    const auto channels = [&] { return large ? random.integer(50, 70) : random.extent(1, wide ? 40 : 8); };
    net.layers = large || wide ? 1 : random.pick({1, 1, 2, 3});
    net.steps = large ? 2 : random.pick({1, 2, 3, 8, 11});
    net.batch = large ? 17 : random.chance(0.04) ? 0 : random.extent(1, wide ? 2 : 5);
    net.hidden = channels();
    net.outputs = net.is_lstm() && random.chance(0.4) ? channels() : net.hidden;
    net.inputs = net.layers > 1 ? net.outputs : channels();
    net.states = net.steps > 1 || net.gates() == 3 ? net.outputs : channels();
    // In 16 bits, rounding could take a ReLU to the other side of its kink.
    const Algorithm function =
        random.pick({eltwise_tanh, eltwise_logistic, bits_of(type) > 16 ? eltwise_relu : eltwise_tanh});
    net.activation = PostOp::eltwise(function, function == eltwise_relu ? random.pick({0.0F, 0.25F}) : 0);
    return net;
}

Type type_of(const Network &net, int argument, Random &random) {
    const bool memory = argument == DNNL_ARG_SRC_ITER_C || argument == DNNL_ARG_DST_ITER_C;
    if (memory || (is_parameter(argument) && !is_matrix(argument))) return net.type == f64 ? f64 : f32;
    if (!is_integer(net.type) || argument == DNNL_ARG_SRC_LAYER) return net.type;
    return is_matrix(argument) ? s8 : random.pick({net.type, f32});
}

/// Leaves out some of the optional tensors.
Operands random_operands(Random &random, const Network &net) {
    Operands o;
    for (const auto &[argument, dims] : net.shapes()) {
        const bool optional = argument == DNNL_ARG_WEIGHTS_PROJECTION ? net.outputs == net.hidden : dims.size() == 4;
        if (optional && random.chance(0.35)) continue;
        const Type type = type_of(net, argument, random);
        (is_output(argument) ? o.outputs : o.inputs)[argument] = is_matrix(argument) && random.chance(0.3)
                                                                     ? any_layout(dims, type)
                                                                     : random_layout_or_any(random, dims, type);
    }
    return o;
}

/// The tolerance is a share of the largest value of each tensor, since errors spread over the steps and channels.
testing::AssertionResult passes(const Network &net, const Operands &o, Execution &run) {
    std::map<int, std::vector<double>> reference = evaluate(net, run);
    const std::map<Type, double> shares = {{f64, 1e-12}, {f32, 1e-5}, {f16, 4e-3}, {bf16, 3e-2}};
    for (const auto &[argument, desc] : o.outputs) {
        std::vector<double> &values = reference[argument];
        const Tensor &tensor = run[argument];
        const bool accumulates = !net.flags && is_parameter(argument - gradient_of(0));
        double largest = 0.5;
        for (size_t i = 0; i < values.size(); ++i) {
            largest = std::fmax(largest, std::abs(values[i]));
            if (accumulates) values[i] += tensor[i];
        }
        // A state that lies at a tie may take either code, and so move its successors.
        const double error = is_integer(net.type) ? 2 / (is_integer(tensor.type()) ? 1 : net.coding.scale)
                                                  : shares.at(net.type) * largest;
        run.expect(argument, [&](int64_t i) { return Interval::around(values[i], error); });
    }
    return run.passes();
}

/// Keeps the sums in the gates near 1, so that they neither saturate nor amplify rounding errors.
void scale_weights(Execution &run, const Operands &o, Random &random) {
    for (const auto &[argument, desc] : o.inputs) {
        if (!is_matrix(argument)) continue;
        const double limit = 1 / std::sqrt(desc.get_dims()[2]);
        run[argument].fill(random, [&] { return random.real(-limit, limit); });
    }
}

class Rnn : public testing::TestWithParam<Algorithm> {};

TEST_P(Rnn, Forward) {
    for_each_size(24, 1, [](Random &random, Size size) {
        const Network net = random_network(random, GetParam(), random_float_type(random), size);
        const Operands o = random_operands(random, net);
        Execution run(net.pd(random.pick({dnnl_forward_inference, dnnl_forward_training}), o), o, random);
        scale_weights(run, o, random);
        EXPECT_TRUE(passes(net, o, run));
    });
}

TEST_P(Rnn, Backward) {
    for_each_size(15, 1, [](Random &random, Size size) {
        Network net = random_network(random, GetParam(),
                                     size == Size::large ? f32 : random.pick({f32, f32, bf16, f64, f64}), size);
        const Operands ends = random_operands(random, net);
        const auto hint = net.pd(dnnl_forward_training, ends);
        Execution forward(hint, ends, random);
        scale_weights(forward, ends, random);
        forward.execute();

        Operands o = {ends.inputs};
        o.inputs.insert(ends.outputs.begin(), ends.outputs.end());
        for (const auto &[argument, dims] : net.shapes()) {
            if (!forward.has(argument)) continue;
            (is_output(argument) ? o.inputs : o.outputs)[gradient_of(argument)] =
                random_layout_or_any(random, dims, net.type == f64 ? f64 : f32, Layouts::submemory);
        }
        // Finite differences know nothing of what was accumulated before.
        if (net.type == f64 || random.chance(0.3)) net.flags = dnnl_rnn_flags_diff_weights_overwrite;
        Execution run(net.pd(dnnl_backward, o, hint.get()), o, random, &forward);
        for (const auto &[argument, desc] : ends.inputs) {
            if (is_parameter(argument) && !net.flags) run[gradient_of(argument)].fill(random, Data::full_range);
        }
        EXPECT_TRUE(passes(net, o, run));
    });
}

TEST_P(Rnn, NanStaysInItsSequence) {
    Random random;
    const Network net{GetParam(), dnnl_bidirectional_sum, 2, 3, 3, 19, 19, 19, 19};
    const Operands o = random_operands(random, net);
    Execution run(net.pd(dnnl_forward_inference, o), o, random);
    scale_weights(run, o, random);
    run[DNNL_ARG_SRC_LAYER].set(4 * net.inputs, NAN);
    EXPECT_TRUE(passes(net, o, run));
}

INSTANTIATE_TEST_SUITE_P(, Rnn,
                         testing::Values(vanilla_rnn, vanilla_lstm, vanilla_gru, lbr_gru, vanilla_augru, lbr_augru),
                         [](const auto &cell) { return name_of(cell.param); });

std::vector<float> random_weight_scales(Random &random, int64_t rows, int64_t columns) {
    std::vector<float> scales(random.pick({int64_t{1}, columns}));
    for (float &scale : scales) scale = 127 * std::sqrt(rows) * random.real(1, 2);
    return scales;
}

TEST(RnnInt8, Inference) {
    for_each_size(60, 1, [](Random &random, Size size) {
        Network net = random_network(random, random.pick({vanilla_lstm, vanilla_gru}), random.pick({u8, u8, s8}), size);
        net.coding = {random.pick({100.0F, 127.0F}), net.type == u8 ? random.pick({128.0F, 100.0F}) : 0,
                      random_weight_scales(random, std::max(net.inputs, net.states), net.gates() * net.hidden),
                      random_weight_scales(random, net.hidden, net.outputs)};
        const Operands o = random_operands(random, net);
        Execution run(net.pd(dnnl_forward_inference, o), o, random);
        EXPECT_TRUE(passes(net, o, run));
    });
}

/// An LSTM with every optional tensor.
class RnnArguments : public testing::Test {
protected:
    RnnArguments() {
        for (const auto &[argument, dims] : net.shapes())
            (is_output(argument) ? o.outputs : o.inputs)[argument] = row_major(dims, f32);
    }

    Random random;
    Network net{vanilla_lstm, dnnl_bidirectional_concat, 1, 2, 3, 4, 5, 6, 5};
    Operands o;
    const std::map<int, const char *> names = {{DNNL_ARG_SRC_LAYER, "src_layer"},
                                               {DNNL_ARG_SRC_ITER, "src_iter"},
                                               {DNNL_ARG_SRC_ITER_C, "src_iter_c"},
                                               {DNNL_ARG_WEIGHTS_LAYER, "weights_layer"},
                                               {DNNL_ARG_WEIGHTS_ITER, "weights_iter"},
                                               {DNNL_ARG_WEIGHTS_PEEPHOLE, "weights_peephole"},
                                               {DNNL_ARG_WEIGHTS_PROJECTION, "weights_projection"},
                                               {DNNL_ARG_BIAS, "bias"},
                                               {DNNL_ARG_DST_LAYER, "dst_layer"},
                                               {DNNL_ARG_DST_ITER, "dst_iter"},
                                               {DNNL_ARG_DST_ITER_C, "dst_iter_c"}};
};

TEST_F(RnnArguments, AreReported) {
    const dnnl::lstm_forward::primitive_desc pd(net.pd(dnnl_forward_training, o).get());
    EXPECT_EQ(pd.get_cell_kind(), vanilla_lstm);
    EXPECT_EQ(pd.get_direction(), dnnl::rnn_direction::bidirectional_concat);
    const std::vector<Desc> reported = {
        pd.src_layer_desc(),        pd.src_iter_desc(),           pd.src_iter_c_desc(),    pd.dst_layer_desc(),
        pd.dst_iter_desc(),         pd.dst_iter_c_desc(),         pd.weights_layer_desc(), pd.weights_iter_desc(),
        pd.weights_peephole_desc(), pd.weights_projection_desc(), pd.bias_desc()};
    for (size_t i = 0; const auto &[argument, name] : names) EXPECT_TRUE(reported[i++] == o[argument]) << name;
    EXPECT_FALSE(pd.workspace_desc().is_zero());
    EXPECT_TRUE(net.pd(dnnl_forward_inference, o).workspace_desc().is_zero());

    const Network vanilla{.cell = vanilla_rnn, .activation = PostOp::eltwise(eltwise_relu, 0.25F)};
    const auto other = vanilla.pd(dnnl_forward_inference, random_operands(random, vanilla));
    EXPECT_EQ(other.get_activation_kind(), eltwise_relu);
    EXPECT_EQ(other.get_alpha(), 0.25F);
}

TEST_F(RnnArguments, OfTheWrongShapeAreRefusedByName) {
    for (const auto &[argument, name] : names) {
        if (argument == DNNL_ARG_SRC_LAYER || argument == DNNL_ARG_WEIGHTS_ITER) continue; // these define the shapes
        Operands wrong = o;
        Dims dims = o[argument].get_dims();
        dims[0] = 37;
        wrong.inputs[argument] = row_major(dims, f32);
        EXPECT_INVALID((name + std::string(" is 37")).c_str(), net.pd(dnnl_forward_inference, wrong));
    }
}

TEST_F(RnnArguments, ThatAreMissingAreRefusedByName) {
    const Execution run(net.pd(dnnl_forward_training, o), o, random);
    for (const auto &[argument, name] : names) EXPECT_TRUE(run.needs(argument, name));
    EXPECT_TRUE(run.needs(DNNL_ARG_WORKSPACE, "workspace"));
}

TEST_F(RnnArguments, AreQuantizedByAReorder) {
    net.type = u8;
    net.coding = {100, 128, std::vector<float>(net.gates() * net.hidden)};
    for (float &scale : net.coding.weights) scale = random.real(50, 127);
    for (const int argument : {DNNL_ARG_SRC_LAYER, DNNL_ARG_WEIGHTS_LAYER}) {
        const bool weights = is_parameter(argument);
        const Operands ends{{{DNNL_ARG_SRC, o[argument]}},
                            {{DNNL_ARG_DST, row_major(o[argument].get_dims(), weights ? s8 : u8)}}};
        Execution run(dnnl::reorder::primitive_desc(test_engine(), ends[DNNL_ARG_SRC], test_engine(),
                                                    ends[DNNL_ARG_DST], net.attributes()),
                      ends, random);
        run.expect(DNNL_ARG_DST, [&](int64_t i) {
            const Interval x = Interval::exactly(run[DNNL_ARG_SRC][i]);
            return weights ? x * net.coding.weights[i % net.coding.weights.size()] : x * 100 + 128;
        });
        EXPECT_TRUE(run.passes());
    }
}

} // namespace
} // namespace spinel::test
