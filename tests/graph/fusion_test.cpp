// Random graphs give the same results fused as op by op.
#include "graph/model.h"

namespace spinel::test {
namespace {

using enum Kind;
using enum Type;

class Grower {
public:
    explicit Grower(Random &random) : model(random), random_(random) {
        Dims dims(random.integer(1, 4));
        for (int64_t &extent : dims) extent = random.extent(1, dims.size() < 3 ? 40 : 7);
        made_.emplace_back(model.random_input(dims), dims);
    }

    void grow() {
        std::tie(id_, dims_) = random_.chance(0.8) ? made_.back() : random_.pick(made_);
        if (!dims_.empty() && volume(dims_) < 20000)
            (this
                 ->*random_.pick({&Grower::unary, &Grower::binary, &Grower::binary, &Grower::product, &Grower::view,
                                  &Grower::fold, &Grower::window}))();
        made_.emplace_back(id_, dims_);
        if (random_.chance(0.1)) model.add(random_.pick({End, End, Wildcard}), {id_}, {}, f32, 0);
    }

    Model model;

private:
    void then(Kind kind, std::vector<size_t> others = {}, const Settings &settings = {}) {
        others.insert(others.begin(), id_), id_ = model.add(kind, others, settings);
    }
    int64_t rank() const { return std::ssize(dims_); }
    int64_t axis() { return random_.integer(0, rank() - 1); }

    // An earlier tensor or a new one, which may be constant or quantized.
    size_t operand(const Dims &dims) {
        for (const auto &[id, own] : made_)
            if (own == dims && random_.chance(0.5)) return id;
        const auto property = random_.chance(0.5) ? Logical::property_type::constant : Logical::property_type::variable;
        if (random_.chance(0.6)) return model.random_input(dims, -1, 1, f32, property);
        const int64_t along = random_.integer(0, std::ssize(dims) - 1), count = random_.pick({int64_t{1}, dims[along]});
        std::vector<float> scales(count);
        Dims zeros(count);
        for (int64_t i = 0; i < count; ++i)
            scales[i] = random_.pick({0.125F, 0.25F}), zeros[i] = random_.pick({0, 0, 1});
        const Settings settings{
            {Attr::qtype, std::string("per_channel")}, {Attr::axis, along}, {Attr::scales, scales}, {Attr::zps, zeros}};
        const Type type = random_.pick({s8, u8});
        return model.add(Dequantize,
                         {random_.chance(0.7)
                              ? model.random_input(dims, 0, 7, type, property)
                              : model.add(Quantize, {model.random_input(dims, -1, 1, f32, property)}, settings, type)},
                         settings);
    }

    void unary() { then(random_.pick({Abs, GELU, HardSwish, ReLU, Sigmoid, Tanh})); }

    void binary() {
        if (random_.chance(0.2))
            return then(random_.pick({BiasAdd, PReLU}), {operand({dims_[rank() > 1]})},
                        {{Attr::data_format, std::string("NCX")}});
        if (random_.chance(0.15)) return then(Add, {model.add(GenIndex, {id_}, {{Attr::axis, axis()}}, s32)});
        Dims other = random_.chance(0.5) ? dims_ : masked(dims_, random_.mask(rank()));
        if (random_.chance(0.3)) other.erase(other.begin(), other.begin() + axis());
        then(random_.pick({Add, Add, Maximum, Multiply, Subtract}), {operand(other)});
    }

    void product() {
        if (random_.chance(0.3)) id_ = operand(dims_);
        const int64_t n = random_.extent(1, 24);
        const bool transposed = random_.chance(0.4);
        Dims other = random_.chance(0.5) && rank() > 1 ? dims_ : Dims(2);
        other.end()[-2] = transposed ? n : dims_.back(), other.back() = transposed ? dims_.back() : n;
        then(MatMul, random_.chance(0.3) ? std::vector{operand(other), operand({n})} : std::vector{operand(other)},
             {{Attr::transpose_b, transposed}});
        dims_.back() = n;
    }

    void view() {
        if (const int64_t along = axis(); random_.chance(0.25)) {
            then(Concat, {operand(dims_)}, {{Attr::axis, along}}), dims_[along] *= 2;
        } else if (random_.chance(0.5)) {
            dims_ = random_.pick<Dims>(
                {{dims_[0], volume(dims_) / dims_[0]}, {volume(dims_) / dims_.back(), 1, dims_.back()}});
            then(StaticReshape, {}, {{Attr::shape, dims_}, {Attr::special_zero, false}});
        } else {
            const std::vector<int> order = random_.permutation(rank());
            const Dims old = dims_;
            for (int64_t i = 0; i < rank(); ++i) dims_[i] = old[order[i]];
            then(StaticTranspose, {}, {{Attr::order, Dims(order.begin(), order.end())}});
        }
    }

    void fold() {
        const int64_t along = random_.pick({axis(), rank() - 1});
        if (random_.chance(0.5)) {
            then(SoftMax, {}, {{Attr::axis, along}});
            return random_.chance(0.5) ? product() : void();
        }
        if (random_.chance(0.4))
            return then(random_.pick({LayerNorm, RMSNorm}), {},
                        {{Attr::begin_norm_axis, along}, {Attr::epsilon, 0.5F}});
        const bool keeps = random_.chance(0.5);
        then(random_.pick({ReduceL2, ReduceMax, ReduceMean}), {},
             {{Attr::axes, Dims{along}}, {Attr::keep_dims, keeps}});
        keeps ? void(dims_[along] = 1) : void(dims_.erase(dims_.begin() + along));
    }

    void window() {
        if (rank() < 3) return unary();
        if (random_.chance(0.3)) id_ = operand(dims_);
        const Dims ones(rank() - 2, 1), threes(rank() - 2, 3);
        const bool channels_first = random_.chance(0.5);
        Settings settings{{Attr::strides, ones},    {Attr::dilations, ones},
                          {Attr::pads_begin, ones}, {Attr::pads_end, ones},
                          {Attr::kernel, threes},   {Attr::data_format, std::string(channels_first ? "NCX" : "NXC")}};
        if (random_.chance(0.3)) return then(random_.pick({AvgPool, MaxPool}), {}, settings);
        int64_t &channels = channels_first ? dims_[1] : dims_.back();
        const int64_t groups = random_.pick({int64_t{1}, channels}), outputs = groups * random_.integer(1, 3);
        Dims weights = threes;
        const bool reversed = random_.chance(0.3);
        weights.insert(weights.end(), {(reversed ? outputs : channels) / groups, reversed ? channels : outputs});
        settings[Attr::groups] = groups;
        then(reversed ? ConvTranspose : Convolution, {operand(weights)}, settings), channels = outputs;
    }

    Random &random_;
    std::vector<std::pair<size_t, Dims>> made_;
    size_t id_ = 0;
    Dims dims_;
};

TEST(GraphFusion, ChangesNoResult) {
    for_each_case(400, [](Random &random) {
        Grower grower(random);
        for (int64_t count = random.integer(1, 8); count > 0; --count) grower.grow();
        dnnl::graph::set_constant_tensor_cache(random.chance(0.5));
        EXPECT_TRUE(with_problem(grower.model.description(), [&] {
            const auto separate = grower.model.run(Policy::debug);
            for (const auto &[id, fused] : grower.model.run()) {
                if (fused.dims != separate.at(id).dims)
                    return testing::AssertionFailure() << "the shape of tensor " << id << " differs";
                if (auto verdict = are_close(fused.values, separate.at(id).values, 2e-4); !verdict)
                    return verdict << " in tensor " << id;
            }
            return testing::AssertionSuccess();
        }));
    });
    dnnl::graph::set_constant_tensor_cache(0);
}

TEST(GraphFusion, AFormulaJoinsTheFoldAfterIt) {
    for_each_case(4, [](Random &random) {
        Model model(random);
        const size_t y =
            model.add(SoftMax, {model.add(Sigmoid, {model.random_input({32, 3})})}, {{Attr::axis, int64_t{0}}});
        EXPECT_TRUE(are_close(model.run()[y].values, model.run(Policy::debug)[y].values));
    });
}

TEST(GraphFusion, ConversionsStillRound) {
    Random random;
    Model model(random);
    const size_t x = model.add(ReLU, {model.input({3}, {1.001, 2.6, 300})});
    const Settings unit{{Attr::scales, std::vector{1.F}}};
    const size_t cast = model.add(TypeCast, {model.add(TypeCast, {x}, {}, bf16)}),
                 quantized = model.add(Dequantize, {model.add(Quantize, {x}, unit, u8)}, unit);
    EXPECT_EQ(model.partitions().size(), 1U);
    auto results = model.run();
    EXPECT_EQ(results[cast].values, (Values{1, 2.59375, 300}));
    EXPECT_EQ(results[quantized].values, (Values{1, 3, 255}));
}

TEST(GraphFusion, AGatedMlpWithInt4WeightsIsOnePartition) {
    Random random;
    Model model(random);
    const auto weights = [&](int64_t k, int64_t n) {
        return model.add(DynamicDequantize,
                         {model.random_input({k, n}, 0, 15, u4), model.random_input({k / 32, n}, 0, 0.2),
                          model.random_input({k / 32, n}, 7, 9, u8)},
                         {{Attr::qtype, std::string("per_group")}, {Attr::group_shape, Dims{32, 1}}});
    };
    const size_t x = model.random_input({3, 64}), gate = model.add(MatMul, {x, weights(64, 96)}),
                 up = model.add(MatMul, {x, weights(64, 96)});
    const size_t y = model.add(
        MatMul, {model.add(Multiply, {model.add(Multiply, {gate, model.add(Sigmoid, {gate})}), up}), weights(96, 64)});
    EXPECT_EQ(model.partitions().size(), 1U);
    EXPECT_TRUE(are_close(model.run()[y].values, model.run(Policy::debug)[y].values));
}

} // namespace
} // namespace spinel::test
