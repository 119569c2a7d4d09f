// Reorders between all types and layouts, with all attributes.
#include <algorithm>

#include "reorder/run.h"

namespace spinel::test {
namespace {

using enum Type;

Type random_type(Random &random) {
    return random.chance(0.5) ? random.pick({f32, f32, bf16, s8, u8}) : random.pick(data_types());
}

ReorderProblem any_reorder(Random &random, int64_t elements, Layouts layouts = Layouts::blocked) {
    const Type from = random_type(random), to = random.chance(0.3) ? from : random_type(random);
    return random_reorder(random, from, to, elements, layouts);
}

void add_attributes(Random &random, ReorderProblem &p) {
    for (const auto &[argument, desc] : {std::pair(DNNL_ARG_SRC, p.src), std::pair(DNNL_ARG_DST, p.dst)}) {
        if (random.chance(0.6)) p.attributes.scales[argument] = random_scales(random, desc.get_dims());
        if (is_integer(desc.get_data_type()) && random.chance(0.5)) {
            p.attributes.zero_points[argument] = random_zero_points(random, desc.get_dims(), argument);
        }
    }
    if (random.chance(0.3)) p.attributes.post_ops = {PostOp::sum(random.pick({1.0F, 0.5F, -0.3F}))};
    p.attributes.user_scratchpad = random.chance(0.2);
    if (random.chance(0.3)) p.data = Data::small_integers;
}

TEST(Reorder, EveryPairOfTypes) {
    for_each_case(3, [](Random &random) {
        for (const Type from : data_types()) {
            for (const Type to : data_types()) EXPECT_TRUE(passes(random_reorder(random, from, to, 600), random));
        }
    });
}

TEST(Reorder, EveryTag) {
    for_each_case(1, [](Random &random) {
        for (const TagInfo &info : all_tags()) {
            Dims dims(info.axes.size(), 1);
            int64_t elements = volume(info.block_sizes);
            // Axes grow past one block while the tensor stays small.
            for (const int axis : random.permutation(dims.size())) {
                const int64_t blocks = elements < 1000 ? random.integer(2, 3) : 1, block = info.block_on(axis);
                dims[axis] = blocks * block - (random.chance(0.3) ? 0 : random.integer(0, block - 1));
                elements *= blocks;
            }
            const Type type = random.pick({f32, bf16, s8});
            ReorderProblem p{Desc(dims, type, info.tag), row_major(dims, random.pick({type, f32}))};
            if (random.chance(0.6)) std::swap(p.src, p.dst);
            ASSERT_TRUE(passes(p, random)) << info.name;
        }
    });
}

TEST(Reorder, AnyLayouts) {
    for_each_case(400,
                  [](Random &random) { EXPECT_TRUE(passes(any_reorder(random, random.extent(1, 8000)), random)); });
}

TEST(Reorder, ImagesOfFewColours) {
    for_each_case(80, [](Random &random) {
        const Dims dims = {random.integer(1, 2), random.integer(2, 5), random.integer(1, 60), random.integer(1, 60)};
        const Type pixels = random.pick({f32, bf16, f16, u8}), planes = random.pick({f32, bf16, s8});
        ReorderProblem p{Desc(dims, pixels, Tag::acdb), row_major(dims, planes)};
        if (random.chance(0.5)) std::swap(p.src, p.dst);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Reorder, ScalesZeroPointsAndSum) {
    for_each_case(400, [](Random &random) {
        ReorderProblem p = any_reorder(random, random.extent(1, 8000));
        add_attributes(random, p);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Reorder, LargeTensors) {
    for_each_case(16, [](Random &random) {
        ReorderProblem p = any_reorder(random, random.extent(100000, 600000));
        if (random.chance(0.3)) add_attributes(random, p);
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Reorder, TakesDimensionsAtRunTime) {
    for_each_case(40, [](Random &random) {
        ReorderProblem p = any_reorder(random, 2000, Layouts::strided);
        p.at_run_time = true;
        if (random.chance(0.5)) p.attributes.scales[DNNL_ARG_SRC] = {};
        EXPECT_TRUE(passes(p, random));
    });
}

TEST(Reorder, AcceptsZeroDimensions) {
    Random random;
    for (const Dims &dims : {Dims{0, 5, 3}, Dims{2, 0, 3}, Dims{2, 5, 0}}) {
        EXPECT_TRUE(passes({row_major(dims, f32), Desc(dims, s8, Tag::aBc16b)}, random));
    }
}

TEST(Reorder, CopiesEveryBitOfWideTypes) {
    for_each_case(60, [](Random &random) {
        const Type type = random.pick({s32, s64, f32, f64});
        ReorderRun run(random_reorder(random, type, type, 2000), random);
        Tensor &src = run.src();
        for (int64_t i = 0; i < src.size(); ++i) {
            src.set_bits(i, random.bits());
            if (std::isnan(src[i])) src.set(i, -0.0);
        }
        ASSERT_TRUE(run.passes());
        for (int64_t i = 0; i < src.size(); ++i) {
            ASSERT_EQ(run.dst().bits(i), src.bits(i)) << describe(src.desc()) << " to " << describe(run.dst().desc());
        }
    });
}

} // namespace
} // namespace spinel::test
