// Attention, against a naive reference.
#include <cfloat>
#include <cmath>
#include <numeric>

#include "graph/model.h"

namespace spinel::test {
namespace {

using enum Kind;
using enum Type;

enum class Mask : uint8_t { none, added, selected, causal };

void check_attention(Random &random, int64_t heads, bool aligned) {
    const int64_t repeats = random.pick({1, 1, 4}), d = random.pick({8, 16, aligned ? 64 : 20, 72, 128});
    const int64_t width = random.pick<int64_t>({d, d, aligned ? 8 : 7, 24, 136}), most = d + width > 64 ? 200 : 420;
    const int64_t queries = random.pick({int64_t{1}, random.extent(1, 60), random.integer(40, most / repeats)}),
                  keys = queries < 4 && random.chance(0.5) ? random.integer(500, 1500) : random.extent(1, 330);
    const double scale = random.pick({0.25, 0.25, 0.125, -0.5, 512.});
    const bool guarded = random.chance(0.7), with_statistics = guarded && random.chance(0.5),
               turned = random.chance(0.2) && (!aligned || keys % 8 == 0);
    const Mask mask = random.pick({Mask::none, Mask::added, Mask::selected, Mask::causal, Mask::causal});
    const double fill = random.pick<double>({-INFINITY, -INFINITY, -2, -FLT_MAX}), cap = random.pick({0, 0, 4});
    const int64_t shift = random.pick({int64_t{0}, keys - queries});
    const Type type = random.chance(0.5) && !aligned ? f32 : random.pick({bf16, f16}),
               kept = random.chance(aligned ? 0 : 0.3) ? s8 : type;
    const auto shows = [&](int64_t row, int64_t column) {
        return mask == Mask::none || (column <= row + shift && (mask == Mask::causal || column % 5 != 1));
    };

    Model model(random);
    model.row_major_chance = aligned ? 1 : 0.5;
    const auto scalar = [&](double value, Type own = f32) {
        return model.input({}, {value}, own,
                           random.chance(0.5) ? Logical::property_type::host_scalar : Logical::property_type::undef);
    };
    const size_t q = model.random_input({heads, repeats, queries, d}, -1, 1, type),
                 k = model.random_input({heads, 1, turned ? d : keys, turned ? keys : d}, -2, 2, kept),
                 v = model.random_input({heads, 1, keys, width}, -2, 2, kept);
    const auto decoded = [&](size_t id, int64_t axis, int64_t count) {
        if (kept != s8) return id;
        if (random.chance(0.5)) return model.add(DynamicDequantize, {id, model.input({1}, {1})}, {}, type);
        return model.add(DynamicDequantize, {id, model.input({count}, Values(count, 1), type)},
                         {{Attr::qtype, std::string("per_channel")}, {Attr::axis, axis}}, type);
    };
    size_t scores = model.add(
        Multiply,
        {model.add(MatMul, {q, decoded(k, 2, turned ? d : keys)}, {{Attr::transpose_b, !turned}}), scalar(scale)});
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
            Select, {model.add(GreaterEqual,
                               {model.add(Add, {index(-2), scalar(double(shift), s32)}, {}, s32), index(-1)}, {}, u8),
                     scores, scalar(fill)});
    const size_t weights = model.add(
        SoftMax, {scores}, {{Attr::axis, int64_t{-1}}, {Attr::mode, std::string(guarded ? "inf_as_zero" : "none")}},
        type, 1 + with_statistics);
    const size_t result = model.add(MatMul, {weights, decoded(v, 2, keys)});

    Values expected(heads * repeats * queries * width), statistics(heads * repeats * queries), own(keys);
    const Values &left = model[q], &right = model[k], &values = model[v];
    for (int64_t row = 0; row < heads * repeats * queries; ++row) {
        const int64_t first = row / queries / repeats * keys;
        for (int64_t column = 0; column < keys; ++column) {
            double score = 0;
            for (int64_t i = 0; i < d; ++i)
                score += left[row * d + i] * right[first * d + (turned ? i * keys + column : column * d + i)] * scale;
            if (cap != 0) score = cap * std::tanh(score / cap);
            own[column] = shows(row % queries, column) ? score : mask == Mask::added ? score + fill : fill;
        }
        const double peak = std::max<double>(std::ranges::max(own), -FLT_MAX);
        double total = 0;
        for (double &weight : own) total += weight = std::exp(weight - peak);
        for (int64_t column = 0; column < keys && (total > 0 || !guarded); ++column)
            for (int64_t i = 0; i < width; ++i)
                expected[row * width + i] += own[column] / total * values[(first + column) * width + i];
        statistics[row] = total > 0 ? peak + std::log(total) : 0;
    }
    ASSERT_EQ(model.partitions().size(), 1U);
    EXPECT_TRUE(with_problem(model.description(), [&] {
        auto results = model.run();
        testing::AssertionResult close = are_close(results[result].values, expected, type == f32 ? 1e-5 : 1e-2);
        return close && with_statistics ? are_close(results[weights + 1].values, statistics) : close;
    }));
}

TEST(GraphAttention, MatchesTheReference) {
    for_each_case(60, [](Random &random) { check_attention(random, random.integer(1, 3), false); });
}

// These reach the copy engine, and give a block of threads several tiles.
TEST(GpuShapes, AlignedAttention) {
    for_each_case(100, [](Random &random) { check_attention(random, random.pick({1, 2, 7, 7, 150}), true); });
}

// The scores are large enough to be taken in bands: of heads, or of rows.
TEST(GraphTraining, AttentionMatchesTheReference) {
    for_each_case(4, [](Random &random) {
        const int64_t d = 4, heads = random.pick({1, 2, 5}), repeats = random.pick({1, 2}),
                      keys = random.integer(500, 700),
                      queries = (tests_gpu() ? 18000 : 2300) / heads / repeats + random.integer(0, 50);
        const Dims rows{heads, repeats, queries, d}, columns{heads, 1, keys, d};
        const bool drops = random.chance(0.5);
        const auto dropped = [&](Model &model, size_t id) {
            return drops ? model.add(Dropout,
                                     {id, model.input({}, {7}, s32), model.input({}, {3}, s32), model.input({}, {0.5})})
                         : id;
        };
        Values kept(heads * repeats * queries * keys, 1);
        if (Model alone(random); drops) {
            const size_t id = dropped(alone, alone.input({heads, repeats, queries, keys}, kept));
            kept = alone.run()[id].values;
        }

        Model model(random);
        const size_t q = model.random_input(rows), k = model.random_input(columns), v = model.random_input(columns),
                     gradient = model.random_input(rows), result = model.random_input(rows),
                     statistics = model.random_input({heads, repeats, queries, 1}, 5, 7);
        const auto product = [&](size_t a, size_t b, Attr turned) {
            return model.add(MatMul, {a, b}, {{turned, true}});
        };
        const auto summed = [&](size_t id, int64_t axis) {
            return model.add(ReduceSum, {id}, {{Attr::axes, Dims{axis}}, {Attr::keep_dims, true}});
        };
        const size_t weights = model.add(Exp, {model.add(Subtract, {product(q, k, Attr::transpose_b), statistics})});
        const size_t by_values = summed(product(dropped(model, weights), gradient, Attr::transpose_a), 1);
        const size_t by_weights = dropped(model, product(gradient, v, Attr::transpose_b));
        const size_t shift = summed(model.add(Multiply, {result, gradient}), 3);
        const size_t by_scores = model.add(Multiply, {weights, model.add(Subtract, {by_weights, shift})});
        const size_t by_queries = model.add(MatMul, {by_scores, k}),
                     by_keys = summed(product(by_scores, q, Attr::transpose_a), 1);
        const size_t forward = model.add(
            MatMul,
            {dropped(model, model.add(SoftMax, {product(q, k, Attr::transpose_b)}, {{Attr::axis, int64_t{3}}})), v});

        Values dq(volume(rows)), dk(volume(columns)), dv = dk, o = dq;
        const double *qs = model[q].data(), *ks = model[k].data(), *vs = model[v].data(), *gs = model[gradient].data();
        const auto dot = [](const double *x, const double *y) { return std::inner_product(x, x + d, y, 0.); };
        for (int64_t row = 0; row < heads * repeats * queries; ++row) {
            const int64_t r = row * d;
            const double logarithm = model[statistics][row], mean = dot(model[result].data() + r, gs + r);
            double total = 0;
            for (int64_t column = 0; column < keys; ++column) {
                const int64_t c = (row / queries / repeats * keys + column) * d;
                const double weight = std::exp(dot(qs + r, ks + c) - logarithm), keep = kept[row * keys + column],
                             slope = weight * (dot(gs + r, vs + c) * keep - mean);
                total += weight;
                for (int64_t i = 0; i < d; ++i)
                    dq[r + i] += slope * ks[c + i], dk[c + i] += slope * qs[r + i],
                        dv[c + i] += weight * keep * gs[r + i], o[r + i] += weight * keep * vs[c + i];
            }
            for (int64_t i = 0; i < d; ++i) o[r + i] /= total;
        }
        auto results = model.run();
        for (const auto &[id, expected] : {std::pair{by_queries, &dq}, {by_keys, &dk}, {by_values, &dv}, {forward, &o}})
            EXPECT_TRUE(are_close(results[id].values, *expected)) << id << " of\n" << model.description();
    });
}

// At length 32,768 the scores of one head would take 4 GB.
TEST(GraphMemory, AttentionKeepsNoScores) {
    for (const bool backward : {false, true}) {
        Random random;
        Model model(random);
        const size_t x = model.input({}, {0}), scores = model.add(MatMul, {x, x}, {{Attr::transpose_b, true}});
        const size_t weights =
            backward ? model.add(Exp, {scores}) : model.add(SoftMax, {scores}, {{Attr::axis, int64_t{-1}}});
        const size_t y = model.add(MatMul, {weights, x}, {{Attr::transpose_a, backward}});
        const auto port = [](size_t id) {
            return Logical(id, Logical::data_type::f32, Dims{2, 32768, 64}, Logical::layout_type::strided);
        };
        EXPECT_LE(model.partitions()[0]
                      .compile({port(x)}, {port(y)}, test_engine())
                      .get_scratchpad_logical_tensor()
                      .get_mem_size(),
                  backward || tests_gpu() ? 48U << 20 : 0);
    }
}

} // namespace
} // namespace spinel::test
