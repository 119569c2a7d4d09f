// Each kind of op, on values worked out by hand.
#include <cmath>

#include "graph/model.h"

namespace spinel::test {
namespace {

using enum Kind;

/// Checks the first outputs of one op.
void expect(Kind kind, const std::vector<Result> &inputs, const Settings &settings,
            const std::vector<Result> &expected) {
    Random random{uint64_t(kind)};
    Model model(random);
    std::vector<size_t> ids;
    ids.reserve(inputs.size());
    for (const Result &input : inputs) ids.push_back(model.input(input.dims, input.values));
    size_t id = model.add(kind, ids, settings, Type::f32, int(expected.size()));
    auto results = model.run();
    for (const Result &own : expected) {
        EXPECT_EQ(results[id].dims, own.dims) << model.description();
        EXPECT_TRUE(are_close(results[id++].values, own.values)) << model.description();
    }
}

Result row(const Values &values) { return {{std::ssize(values)}, values}; }
Result image(const Values &values) { return {{1, std::ssize(values), 1}, values}; } // of one channel
Result filter(const Values &values) { return {{std::ssize(values), 1, 1}, values}; }

TEST(GraphOps, UnaryOpsAndTheirGradients) {
    const Settings settings{
        {Attr::alpha, 0.5F}, {Attr::beta, 2.F}, {Attr::min, -1.F}, {Attr::max, 1.F}, {Attr::use_dst, false}};
    const std::vector<std::tuple<Kind, Kind, double (*)(double)>> functions{
        {Abs, AbsBackward, [](double x) { return std::abs(x); }},
        {Clamp, ClampBackward, [](double x) { return std::clamp(x, -1., 1.); }},
        {Elu, EluBackward, [](double x) { return x > 0 ? x : std::expm1(x) / 2; }},
        {Exp, End, [](double x) { return std::exp(x); }},
        {GELU, GELUBackward, [](double x) { return x * std::erfc(-x / std::sqrt(2)) / 2; }},
        {HardSigmoid, HardSigmoidBackward, [](double x) { return std::clamp(x / 2 + 2, 0., 1.); }},
        {HardSwish, HardSwishBackward, [](double x) { return x * std::clamp(x + 3, 0., 6.) / 6; }},
        {LeakyReLU, End, [](double x) { return x > 0 ? x : x / 2; }},
        {Log, End, [](double x) { return std::log(x); }},
        {Mish, MishBackward, [](double x) { return x * std::tanh(std::log1p(std::exp(x))); }},
        {Pow, End, [](double x) { return x * x; }},
        {Reciprocal, End, [](double x) { return 1 / x; }},
        {ReLU, ReLUBackward, [](double x) { return std::max(x, 0.); }},
        {Round, End, [](double x) { return std::nearbyint(x); }},
        {Sigmoid, SigmoidBackward, [](double x) { return 1 / (1 + std::exp(-x)); }},
        {SoftPlus, SoftPlusBackward, [](double x) { return std::log1p(std::exp(2 * x)) / 2; }},
        {Sqrt, SqrtBackward, [](double x) { return std::sqrt(x); }},
        {Square, End, [](double x) { return x * x; }},
        {Tanh, TanhBackward, [](double x) { return std::tanh(x); }}};
    for (const auto &[kind, backward, function] : functions) {
        const Values points{-2.5, -0.25, 0.75, 3.5};
        Values results, slopes;
        for (const double x : points)
            results.push_back(function(x)), slopes.push_back((function(x + 1e-6) - function(x - 1e-6)) / 1e-6);
        Settings own = settings;
        if (kind == ReLU) own.erase(Attr::alpha);
        expect(kind, {row(points)}, own, {row(results)});
        if (backward != End) expect(backward, {row(points), row({2, 2, 2, 2})}, own, {row(slopes)});
    }
    expect(TanhBackward, {row({0.5}), row({2})}, {}, {row({1.5})});
}

TEST(GraphOps, PointwiseOpsBroadcast) {
    const Result column{{2, 1}, {4, -2}}, square{{2, 2}, {1, -2, 3, -4}};
    for (const auto &[kind, values] : std::map<Kind, Values>{{Add, {5, 8, -1, 2}},
                                                             {Subtract, {3, 0, -3, -6}},
                                                             {Multiply, {4, 16, -2, -8}},
                                                             {Divide, {4, 1, -2, -0.5}},
                                                             {Maximum, {4, 4, 1, 4}},
                                                             {Minimum, {1, 4, -2, -2}},
                                                             {GreaterEqual, {1, 1, 0, 0}},
                                                             {SquaredDifference, {9, 0, 9, 36}}})
        expect(kind, {column, row({1, 4})}, {}, {{{2, 2}, values}});
    expect(Select, {row({1, 0}), square, {{}, {7}}}, {}, {{{2, 2}, {1, 7, 3, 7}}});
    expect(BiasAdd, {{{1, 2, 2}, square.values}, row({10, 20})}, {{Attr::data_format, std::string("NCX")}},
           {{{1, 2, 2}, {11, 8, 23, 16}}});
    expect(PReLU, {square, row({5, 0.5})}, {}, {{{2, 2}, {1, -1, 3, -2}}});
    expect(PReLUBackward, {square, row({5, 0.5}), square}, {}, {{{2, 2}, {1, -1, 3, -2}}, row({0, 20})});
    expect(DynamicQuantize, {square, row({1, 0.5}), row({1})}, {{Attr::axis, int64_t{0}}}, {{{2, 2}, {2, -1, 7, -7}}});
    expect(GenIndex, {square}, {{Attr::axis, int64_t{0}}}, {{{2, 2}, {0, 0, 1, 1}}});
    expect(BatchNormInference, {square, row({1, 2}), row({0, 1}), row({1, 0}), row({3, 15})}, {{Attr::epsilon, 1.F}},
           {{{2, 2}, {0, 0, 1, -1}}});
}

TEST(GraphOps, ViewsProductsAndFolds) {
    const Result wide{{2, 3}, {1, 2, 3, 4, 5, -6}};
    expect(StaticTranspose, {wide}, {{Attr::order, Dims{-1, 0}}}, {{{3, 2}, {1, 4, 2, 5, 3, -6}}});
    expect(StaticReshape, {wide}, {{Attr::shape, Dims{0, 1, -1}}, {Attr::special_zero, true}},
           {{{2, 1, 3}, wide.values}});
    expect(Reorder, {wide}, {}, {wide});
    expect(Concat, {wide, {{2, 1}, {7, 8}}}, {{Attr::axis, int64_t{-1}}}, {{{2, 4}, {1, 2, 3, 7, 4, 5, -6, 8}}});
    expect(MatMul, {wide, row({1, 1, 0}), row({10, 20})}, {}, {row({13, 29})});
    expect(MatMul, {wide, {{2, 1}, {1, 2}}}, {{Attr::transpose_a, true}}, {{{3, 1}, {9, 12, -9}}});
    expect(MatMul, {row({1, 2}), row({3, 4})}, {}, {{{}, {11}}});
    for (const auto &[kind, values] : std::map<Kind, Values>{{ReduceL1, {6, 15}},
                                                             {ReduceL2, {std::sqrt(14), std::sqrt(77)}},
                                                             {ReduceMax, {3, 5}},
                                                             {ReduceMean, {2, 1}},
                                                             {ReduceMin, {1, -6}},
                                                             {ReduceProd, {6, -120}},
                                                             {ReduceSum, {6, 3}}})
        expect(kind, {wide}, {{Attr::axes, Dims{-1}}}, {row(values)});
    expect(BiasAddBackward, {wide}, {}, {row({5, 7, -3})});
    const Result logarithms{{1, 2}, {std::log(0.25), std::log(0.75)}}, first{{1, 2}, {1, 0}};
    expect(LogSoftmax, {{{1, 2}, {0, std::log(3)}}}, {}, {logarithms});
    expect(LogSoftmaxBackward, {first, logarithms}, {}, {{{1, 2}, {0.75, -0.75}}});
    expect(SoftMaxBackward, {first, {{1, 2}, {0.25, 0.75}}}, {}, {{{1, 2}, {0.1875, -0.1875}}});
}

TEST(GraphOps, Norms) {
    const Settings settings{{Attr::epsilon, 3.F}, {Attr::momentum, 0.75F}, {Attr::groups, int64_t{1}}};
    const Result across{{1, 2}, {1, 3}}, down{{2, 1}, {1, 3}};
    expect(LayerNorm, {across, row({2, 4}), row({0, 1})}, settings, {{{1, 2}, {-1, 3}}, row({2}), row({1})});
    expect(GroupNorm, {across}, settings, {{{1, 2}, {-0.5, 0.5}}, {{1, 1}, {2}}, {{1, 1}, {1}}});
    expect(RMSNorm, {{{2}, {1, -1}}, row({2, 4})}, settings, {row({1, -2})});
    expect(BatchNormForwardTraining, {down, row({6}), row({5})}, settings,
           {{{2, 1}, {-0.5, 0.5}}, row({5}), row({4}), row({2}), row({1})});
    expect(LayerNormBackward, {across, {{1, 2}, {1, 0}}, row({2}), row({1}), row({1, 1})}, settings,
           {{{1, 2}, {0.1875, -0.1875}}, row({-0.5, 0}), row({1, 0})});
    expect(BatchNormTrainingBackward, {down, {{2, 1}, {1, 0}}, row({2}), row({1}), row({1})}, settings,
           {{{2, 1}, {0.1875, -0.1875}}, row({-0.5}), row({1})});
}

TEST(GraphOps, Windows) {
    const auto with = [](Settings more) {
        more.insert({{Attr::strides, Dims{2}},
                     {Attr::dilations, Dims{1}},
                     {Attr::pads_begin, Dims{0}},
                     {Attr::pads_end, Dims{0}},
                     {Attr::kernel, Dims{2}}});
        return more;
    };
    const Result three = image({1, 2, 3}), four = image({1, 4, 3, 2}), two = image({1, 2}), taps = filter({1, 10});
    expect(Convolution, {three, taps, row({100})}, with({{Attr::auto_pad, std::string("SAME_UPPER")}}),
           {image({121, 103})});
    expect(Convolution, {three, taps}, with({{Attr::auto_pad, std::string("same_lower")}}), {image({10, 32})});
    expect(Convolution, {three, taps}, with({{Attr::dilations, Dims{2}}}), {image({31})});
    expect(ConvTranspose, {two, taps}, with({{Attr::output_padding, Dims{1}}}), {image({1, 10, 2, 20, 0})});
    expect(ConvolutionBackwardData, {two, taps}, with({{Attr::dst_shape, Dims{1, 5, 1}}}), {image({1, 10, 2, 20, 0})});
    expect(ConvTransposeBackwardData, {four, taps}, with({}), {image({41, 23})});
    expect(ConvolutionBackwardWeights, {four, two}, with({{Attr::weights_shape, taps.dims}}), {filter({7, 8})});
    expect(ConvTransposeBackwardWeights, {two, four}, with({{Attr::weights_shape, taps.dims}}), {filter({7, 8})});
    expect(MaxPool, {three}, with({{Attr::rounding_type, std::string("ceil")}}), {image({2, 3})});
    expect(AvgPool, {three}, with({{Attr::pads_begin, Dims{1}}, {Attr::exclude_pad, true}}), {image({1, 2.5})});
    expect(MaxPoolBackward, {four, two}, with({}), {image({0, 1, 2, 0})});
    expect(AvgPoolBackward, {two}, with({{Attr::src_shape, four.dims}}), {image({0.5, 0.5, 1, 1})});
    expect(Interpolate, {two}, {{Attr::mode, std::string("linear")}, {Attr::scales, std::vector{2.F}}},
           {image({1, 1.25, 1.75, 2})});
    expect(InterpolateBackward, {two, four}, {{Attr::mode, std::string("nearest")}}, {image({5, 5})});
}

TEST(GraphOps, DropoutScalesWhatItKeeps) {
    Random random;
    Model model(random);
    const size_t id = model.add(Dropout, {model.input({1000}, Values(1000, 3)), model.input({1}, {5}, Type::s32),
                                          model.input({1}, {0}, Type::s32), model.input({}, {0.25})});
    const Values values = model.run()[id].values;
    const auto dropped = std::ranges::count(values, 0);
    EXPECT_NEAR(double(dropped), 250, 50);
    EXPECT_EQ(std::ranges::count_if(values, [](double value) { return std::abs(value - 4) < 1e-5; }), 1000 - dropped);
}

} // namespace
} // namespace spinel::test
