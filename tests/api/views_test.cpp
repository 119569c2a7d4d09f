// Submemory, reshape and permute_axes: each element must stay where it is.
#include <numeric>

#include "api/common.h"

namespace spinel::test::api {
namespace {

/// The offset of every element, in row-major order of their indices.
Dims offsets_of(const Desc &desc) {
    const Dims dims = desc.get_dims(), strides = desc.get_strides();
    const Dims block_sizes = desc.get_inner_blks(), block_axes = desc.get_inner_idxs();
    Dims offsets(std::reduce(dims.begin(), dims.end(), memory::dim{1}, std::multiplies{}), desc.get_submemory_offset());
    for (size_t element = 0; element < offsets.size(); ++element) {
        Dims index(dims.size());
        for (size_t axis = dims.size(), rest = element; axis-- > 0; rest /= dims[axis]) index[axis] = rest % dims[axis];
        for (size_t block = block_sizes.size(), step = 1; block-- > 0; step *= block_sizes[block]) {
            offsets[element] += index[block_axes[block]] % block_sizes[block] * step;
            index[block_axes[block]] /= block_sizes[block];
        }
        offsets[element] += std::inner_product(index.begin(), index.end(), strides.begin(), memory::dim{0});
    }
    return offsets;
}

TEST(Submemory, IsAWindowOnItsParent) {
    for (const Tag tag : {Tag::ab, Tag::ba, Tag::Ab4a, Tag::AB16b16a}) {
        const Desc parent({40, 37}, f32, tag);
        const Dims all = offsets_of(parent);
        Dims window;
        for (int row = 16; row < 32; ++row)
            for (int column = 32; column < 37; ++column) window.push_back(all[row * 37 + column]);
        const Desc view = parent.submemory_desc({16, 5}, {16, 32});
        EXPECT_EQ(offsets_of(view), window);
        EXPECT_EQ(parent.submemory_desc({24, 21}, {16, 16}).submemory_desc({16, 5}, {0, 16}), view);
    }
}

TEST(Submemory, RefusesWhatItCannotDescribe) {
    const Desc parent({16, 6}, f32, Tag::Ab4a);
    EXPECT_INVALID("does not fit", parent.submemory_desc({16, 4}, {0, 3}));
    EXPECT_INVALID("does not fit", parent.submemory_desc({4, 4}, {-4, 0}));
    EXPECT_UNIMPLEMENTED("blocks of 4", parent.submemory_desc({4, 6}, {2, 0}));
    EXPECT_UNIMPLEMENTED("blocks of 4", parent.submemory_desc({6, 6}, {0, 0}));
    EXPECT_UNIMPLEMENTED("run-time", parent.submemory_desc({runtime, 6}, {0, 0}));
    EXPECT_UNIMPLEMENTED("any", Desc({4}, f32, Tag::any).submemory_desc({2}, {0}));
}

TEST(Reshape, KeepsTheElementsInPlace) {
    const std::pair<Desc, Dims> cases[] = {
        {{{2, 3, 4}, f32, Tag::abc}, {24}},
        {{{2, 3, 4}, f32, Tag::abc}, {1, 4, 1, 6, 1}},
        {{{2, 3, 4, 5}, f32, Tag::acdb}, {2, 3, 20}},
        {{{6, 4}, f32, Dims{10, 2}}, {2, 3, 2, 2}},
        {{{2, 20, 3, 4}, f32, Tag::aBcd8b}, {1, 2, 20, 12}},
        {{{1, 1, 3, 4}, f32, Tag::aBcd8b}, {1, 6, 2}},
        {Desc({8, 6}, f32, Tag::ab).submemory_desc({4, 6}, {2, 0}), {24}},
    };
    for (const auto &[desc, dims] : cases) {
        const Desc reshaped = desc.reshape(dims);
        EXPECT_EQ(reshaped.get_dims(), dims);
        EXPECT_EQ(offsets_of(reshaped), offsets_of(desc));
    }
    EXPECT_EQ(Desc({2, 6}, f32, Tag::any).reshape({3, 4}), Desc({3, 4}, f32, Tag::any));
    EXPECT_EQ(Desc({0, 6}, f32, Tag::ab).reshape({0, 2, 3}), Desc({0, 2, 3}, f32, Tag::abc));
}

TEST(Reshape, RefusesWhatWouldMoveElements) {
    EXPECT_INVALID("volumes differ", Desc({2, 6}, f32, Tag::ab).reshape({13}));
    EXPECT_INVALID("not adjacent", Desc({2, 6}, f32, Tag::ba).reshape({12}));
    EXPECT_INVALID("not adjacent", Desc({2, 6}, f32, Dims{8, 1}).reshape({12}));
    EXPECT_INVALID("blocked axis", Desc({8, 6}, f32, Tag::Ab4a).reshape({2, 4, 6}));
    EXPECT_INVALID("run-time", Desc({runtime, 6}, f32, Tag::ab).reshape({6}));
    EXPECT_INVALID("empty", Desc().reshape({1}));
}

TEST(PermuteAxes, RenamesTheAxes) {
    EXPECT_EQ(Desc({2, 3, 4}, f32, Tag::abc).permute_axes({2, 0, 1}), Desc({3, 4, 2}, f32, Tag::cab));
    EXPECT_EQ(Desc({20, 40}, f32, Tag::AB16b16a).permute_axes({1, 0}), Desc({40, 20}, f32, Tag::BA16a16b));
    EXPECT_EQ(Desc({2, 3}, f32, Tag::any).permute_axes({1, 0}), Desc({3, 2}, f32, Tag::any));
    EXPECT_INVALID("permutation[1] is 0", Desc({2, 3}, f32, Tag::ab).permute_axes({0, 0}));
    EXPECT_INVALID("permutation[0] is 2", Desc({2, 3}, f32, Tag::ab).permute_axes({2, 0}));
}

} // namespace
} // namespace spinel::test::api
