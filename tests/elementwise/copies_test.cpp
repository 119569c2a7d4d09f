// Sum, concat and shuffle.
#include "support/execution.h"

namespace spinel::test {
namespace {

using enum Type;

std::vector<Desc> sources_of(const Operands &o) {
    std::vector<Desc> sources;
    sources.reserve(o.inputs.size());
    for (const auto &[argument, desc] : o.inputs) sources.push_back(desc);
    return sources;
}

int random_source_count(Random &random, Size size) {
    return size == Size::large ? 2 : random.pick({1, 2, 2, 3, 4, 9, 40});
}

/// The number of elements that one step along `axis` spans in row-major order.
int64_t inner_volume(const Dims &dims, int axis) { return volume(Dims(dims.begin() + axis + 1, dims.end())); }

TEST(Sum, ScalesAndAddsItsSources) {
    for_each_size(80, 2, [](Random &random, Size size) {
        const Dims dims = random_dims(random, size);
        const Type type = random_data_type(random);
        Operands o{{}, {{DNNL_ARG_DST, random_layout_or_any(random, dims, type)}}};
        std::vector<float> scales(random_source_count(random, size));
        for (int argument = DNNL_ARG_MULTIPLE_SRC; float &scale : scales) {
            scale = random.pick({1.0F, 1.0F, -1.0F, 0.3F, 2.0F, 0.0F});
            o.inputs[argument++] = random_layout(random, dims, random_type_beside(random, type));
        }
        o.maybe_in_place(random, DNNL_ARG_MULTIPLE_SRC);
        Execution run(dnnl::sum::primitive_desc(test_engine(), o[DNNL_ARG_DST], scales, sources_of(o)), o, random);
        run.expect(DNNL_ARG_DST, [&](int64_t i) {
            Dot total;
            for (int argument = DNNL_ARG_MULTIPLE_SRC; const float scale : scales)
                total.add(scale * run[argument++][i]);
            return total.in_f32();
        });
        EXPECT_TRUE(run.passes());
    });
}

void check_concat(const Operands &o, int axis, Random &random) {
    Execution run(
        dnnl::concat::primitive_desc(test_engine(), o[DNNL_ARG_DST], axis, sources_of(o), o.attributes.to_dnnl()), o,
        random);
    const Dims &dims = run[DNNL_ARG_DST].dims();
    const int64_t inner = inner_volume(dims, axis);
    std::vector<double> joined(volume(dims));
    for (int64_t start = 0; const auto &[argument, desc] : o.inputs) {
        const std::vector<double> values = run.dequantized(argument);
        const int64_t row = desc.get_dims()[axis] * inner;
        for (int64_t i = 0; i < std::ssize(values); ++i)
            joined[i / row * dims[axis] * inner + start + i % row] = values[i];
        start += row;
    }
    run.expect(DNNL_ARG_DST, [&](int64_t i) { return in_f32(Interval::exactly(joined[i])); });
    EXPECT_TRUE(run.passes());
}

TEST(Concat, JoinsAlongAnyAxis) {
    for_each_size(100, 2, [](Random &random, Size size) {
        Dims dims = random_dims(random, size);
        const int axis = random_axis(random, dims), count = random_source_count(random, size);
        const Type type = random_data_type(random);
        const int64_t longest = dims[axis];
        int64_t total = 0;
        Operands o;
        for (int argument = DNNL_ARG_MULTIPLE_SRC; argument < DNNL_ARG_MULTIPLE_SRC + count; ++argument) {
            total += dims[axis] = random.pick({longest, random.integer(0, longest)});
            o.inputs[argument] = random_layout(random, dims, random_type_beside(random, type));
            if (random.chance(0.2)) o.attributes.scales[argument] = {};
        }
        dims[axis] = total;
        o.outputs[DNNL_ARG_DST] = random_layout_or_any(random, dims, type);
        check_concat(o, axis, random);
    });
}

TEST(Concat, SourcesMayStartInsideABlock) {
    for_each_case(60, [](Random &random) {
        const std::vector<Tag> tags = {Tag::aBcd8b, Tag::aBcd16b, Tag::ABcd16a16b, Tag::ABcd4b16a4b, Tag::acdb};
        const Type type = random_data_type(random);
        const int axis = random.pick({0, 1, 1});
        Dims dims = {random.extent(1, 18), random.extent(1, 18), random.integer(1, 2), random.integer(1, 3)};
        int64_t total = 0;
        Operands o;
        for (int i = 0; i < 3; ++i) {
            total += dims[axis] = random.pick<int64_t>({8, 16, random.integer(1, 20), random.integer(1, 20)});
            o.inputs[DNNL_ARG_MULTIPLE_SRC + i] = Desc(dims, type, random.pick(tags));
        }
        dims[axis] = total;
        o.outputs[DNNL_ARG_DST] = Desc(dims, type, random.chance(0.2) ? Tag::any : random.pick(tags));
        check_concat(o, axis, random);
    });
}

TEST(Shuffle, TransposesTheGroupsAndBack) {
    for_each_size(100, 2, [](Random &random, Size size) {
        const Dims dims = random_dims(random, size);
        const Type type = size == Size::small ? random_data_type(random) : f32;
        const int axis = random_axis(random, dims), group = static_cast<int>(random_divisor(random, dims[axis]));
        const auto expect_transpose = [&](Execution &run, int from, int to, int64_t columns) {
            const int64_t inner = inner_volume(dims, axis);
            const std::vector<double> x = run[from].values();
            run.expect(to, [&](int64_t i) {
                const int64_t index = i / inner % dims[axis], rows = dims[axis] / columns;
                return Interval::exactly(x[i + (index % rows * columns + index / rows - index) * inner]);
            });
            EXPECT_TRUE(run.passes());
        };
        Operands o = random_ends(random, dims, type, type);
        const dnnl::shuffle_forward::primitive_desc pd(test_engine(), dnnl::prop_kind::forward_training,
                                                       o[DNNL_ARG_SRC], o[DNNL_ARG_DST], axis, group);
        Execution forward(pd, o, random);
        expect_transpose(forward, DNNL_ARG_SRC, DNNL_ARG_DST, group);

        o = random_gradients(random, dims, type);
        Execution backward(dnnl::shuffle_backward::primitive_desc(test_engine(), o[DNNL_ARG_DIFF_SRC],
                                                                  o[DNNL_ARG_DIFF_DST], axis, group, pd),
                           o, random, &forward);
        expect_transpose(backward, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_SRC, dims[axis] / group);
    });
}

} // namespace
} // namespace spinel::test
