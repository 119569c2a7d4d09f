// Attention, against a naive reference.
#include <cmath>

#include "graph/model.h"

namespace spinel::test {
namespace {

using enum Kind;
using enum Type;

enum class Mask : uint8_t { none, added, selected, causal };

TEST(GraphAttention, MatchesTheReference) {
    for_each_case(60, [](Random &random) {
        const int64_t heads = random.integer(1, 3), repeats = random.pick({1, 1, 4}), d = random.pick({8, 16, 20});
        const int64_t queries = random.pick({int64_t{1}, random.extent(1, 60), random.integer(100, 420 / repeats)}),
                      keys = random.extent(1, 330);
        const Mask mask = random.pick({Mask::none, Mask::added, Mask::selected, Mask::causal, Mask::causal});
        const double fill = random.pick<double>({-INFINITY, -INFINITY, -2}), cap = random.pick({0, 0, 4});
        const int64_t shift = random.pick({int64_t{0}, keys - queries});
        const Type type = random.pick({f32, f32, bf16, f16}), kept = type == f32 && random.chance(0.3) ? s8 : type;
        const auto shows = [&](int64_t row, int64_t column) {
            return mask == Mask::none || (column <= row + shift && (mask == Mask::causal || column % 5 != 1));
        };

        Model model(random);
        const auto scalar = [&](double value, Type own = f32) {
            return model.input(
                {}, {value}, own,
                random.chance(0.5) ? Logical::property_type::host_scalar : Logical::property_type::undef);
        };
        const size_t q = model.random_input({heads, repeats, queries, d}, -1, 1, type),
                     k = model.random_input({heads, 1, keys, d}, -2, 2, kept),
                     v = model.random_input({heads, 1, keys, d}, -2, 2, kept);
        const auto decoded = [&](size_t id) {
            return kept == s8 ? model.add(DynamicDequantize, {id, model.input({1}, {1})}) : id;
        };
        size_t scores =
            model.add(Multiply, {model.add(MatMul, {q, decoded(k)}, {{Attr::transpose_b, true}}), scalar(0.25)});
        if (cap != 0)
            scores = model.add(Multiply, {model.add(Tanh, {model.add(Divide, {scores, scalar(cap)})}), scalar(cap)});
        Values table(queries * keys);
        for (int64_t i = 0; i < queries * keys; ++i)
            table[i] = mask == Mask::added ? (shows(i / keys, i % keys) ? 0 : fill) : shows(i / keys, i % keys);
        const auto index = [&](int64_t axis) { return model.add(GenIndex, {scores}, {{Attr::axis, axis}}, s32); };
        if (mask == Mask::added) scores = model.add(Add, {scores, model.input({queries, keys}, table)});
        if (mask == Mask::selected)
            scores = model.add(Select, {model.input({queries, keys}, table, u8), scores, scalar(fill)});
        if (mask == Mask::causal)
            scores = model.add(
                Select,
                {model.add(GreaterEqual, {model.add(Add, {index(-2), scalar(double(shift), s32)}, {}, s32), index(-1)},
                           {}, u8),
                 scores, scalar(fill)});
        const size_t weights = model.add(
            SoftMax, {scores}, {{Attr::axis, int64_t{-1}}, {Attr::mode, std::string("inf_as_zero")}}, type, 2);
        const size_t result = model.add(MatMul, {weights, decoded(v)});

        Values expected(heads * repeats * queries * d), statistics(heads * repeats * queries);
        const Values &left = model[q], &right = model[k], &values = model[v];
        for (int64_t row = 0; row < heads * repeats * queries; ++row) {
            const int64_t first = row / queries / repeats * keys * d;
            double total = 0;
            for (int64_t column = 0; column < keys; ++column) {
                double score = 0;
                for (int64_t i = 0; i < d; ++i) score += left[row * d + i] * right[first + column * d + i] / 4;
                if (cap != 0) score = cap * std::tanh(score / cap);
                const double weight = std::exp(shows(row % queries, column) ? score
                                               : mask == Mask::added        ? score + fill
                                                                            : fill);
                total += weight;
                for (int64_t i = 0; i < d; ++i) expected[row * d + i] += weight * values[first + column * d + i];
            }
            for (int64_t i = 0; total > 0 && i < d; ++i) expected[row * d + i] /= total;
            statistics[row] = total > 0 ? std::log(total) : 0;
        }
        ASSERT_EQ(model.partitions().size(), 1U);
        auto results = model.run();
        EXPECT_TRUE(are_close(results[result].values, expected, type == f32 ? 1e-5 : 1e-2)) << model.description();
        EXPECT_TRUE(are_close(results[weights + 1].values, statistics)) << model.description();
    });
}

TEST(GraphOnHost, AttentionKeepsNoScores) {
    Random random;
    Model model(random);
    const size_t x = model.input({}, {0}), scores = model.add(MatMul, {x, x}, {{Attr::transpose_b, true}});
    const size_t y = model.add(MatMul, {model.add(SoftMax, {scores}, {{Attr::axis, int64_t{-1}}}), x});
    const auto port = [](size_t id) {
        return Logical(id, Logical::data_type::f32, Dims{8, 32768, 64}, Logical::layout_type::strided);
    };
    EXPECT_EQ(model.partitions()[0]
                  .compile({port(x)}, {port(y)}, test_engine())
                  .get_scratchpad_logical_tensor()
                  .get_mem_size(),
              0U);
}

} // namespace
} // namespace spinel::test
