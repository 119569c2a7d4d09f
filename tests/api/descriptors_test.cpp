// Memory descriptors made from tags and strides.
#include <oneapi/dnnl/dnnl_debug.h>

#include <cctype>

#include "api/common.h"

namespace spinel::test::api {
namespace {

/// A tag's name, read as nested loops from the outermost in. The loops over whole blocks have size 0.
struct Loop {
    int axis, size;
};

std::vector<Loop> loops_of(const std::string &name) {
    std::vector<Loop> loops;
    int size = 0;
    for (const char letter : name) {
        if (std::isdigit(letter))
            size = size * 10 + (letter - '0');
        else
            loops.push_back({std::tolower(letter) - 'a', std::exchange(size, 0)});
    }
    return loops;
}

TEST(Descriptors, EveryTagIsLaidOutAsItsNameSays) {
    for (int tag = dnnl_a; tag < dnnl_format_tag_last; ++tag) {
        const std::string name = dnnl_fmt_tag2str(dnnl_format_tag_t(tag));
        SCOPED_TRACE(name);
        const std::vector<Loop> loops = loops_of(name);
        Dims dims, block_sizes, block_axes;
        for (const Loop &loop : loops) {
            if (loop.size == 0) {
                dims.push_back(std::array{67, 2, 5, 1, 130, 3, 16}[(tag + dims.size()) % 7]);
            } else {
                block_sizes.push_back(loop.size);
                block_axes.push_back(loop.axis);
            }
        }
        Dims strides(dims.size()), padded(dims.size(), 1);
        memory::dim volume = 1;
        for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
            memory::dim count = loop->size;
            while (loop->size == 0 && count * padded[loop->axis] < dims[loop->axis]) ++count;
            strides[loop->axis] = volume;
            padded[loop->axis] *= count;
            volume *= count;
        }

        const Desc desc(dims, bf16, Tag(tag));
        ASSERT_EQ(desc.get_dims(), dims);
        ASSERT_EQ(desc.get_padded_dims(), padded);
        ASSERT_EQ(desc.get_strides(), strides);
        ASSERT_EQ(desc.get_inner_blks(), block_sizes);
        ASSERT_EQ(desc.get_inner_idxs(), block_axes);
        ASSERT_EQ(desc.get_padded_offsets(), Dims(dims.size()));
        ASSERT_EQ(desc.get_size(), size_t(volume) * 2);
        ASSERT_EQ(Desc(desc.get_blob()), desc);
    }
}

TEST(Descriptors, SizesFollowTypesAndStrides) {
    EXPECT_EQ(Desc({3, 4}, f64, Tag::ab).get_size(), 96U);
    EXPECT_EQ(Desc({5}, u4, Tag::a).get_size(), 3U);
    EXPECT_EQ(Desc({3, 4}, f32, Dims{10, 1}).get_size(), 120U);
    EXPECT_EQ(Desc({3, 4}, f32, Dims{0, 1}).get_size(), 16U);
    EXPECT_EQ(Desc({3, 0}, f32, Tag::ab).get_size(), 0U);
    EXPECT_EQ(Desc({3, 4}, f32, Tag::any).get_size(), 0U);
    EXPECT_EQ(Desc({runtime, 4}, f32, Tag::ab).get_size(), DNNL_RUNTIME_SIZE_VAL);
    EXPECT_EQ(Desc({3, 4}, f32, Tag::ab).get_size(1), 0U);
    EXPECT_EQ(memory::data_type_size(s4), 1U);
    EXPECT_EQ(memory::data_type_size(s64), 8U);
}

TEST(Descriptors, EqualityComparesLayouts) {
    const Desc plain({2, 3, 4}, f32, Tag::abc);
    EXPECT_EQ(plain, Desc({2, 3, 4}, f32, Dims{12, 4, 1}));
    EXPECT_EQ(plain, Desc({2, 3, 4}, f32, Dims{}));
    EXPECT_NE(plain, Desc({2, 3, 4}, f32, Tag::acb));
    EXPECT_NE(plain, Desc({2, 3, 4}, s32, Tag::abc));
    EXPECT_NE(plain, Desc({2, 3, 4}, f32, Tag::any));
    EXPECT_EQ(Desc({1, 4}, f32, Tag::ab), Desc({1, 4}, f32, Dims{-7, 1})) << "an axis of one element never steps";
    EXPECT_EQ(Desc(), Desc({2, 3}, f32, Tag::undef));
    EXPECT_FALSE(dnnl_memory_desc_equal(plain.get(), nullptr));
}

TEST(Descriptors, RunTimeDimensionsSpreadToOuterStrides) {
    EXPECT_EQ(Desc({2, runtime, 4}, f32, Tag::abc).get_strides(), (Dims{runtime, 4, 1}));
}

TEST(Descriptors, BadShapesAreRefused) {
    EXPECT_INVALID("dims[1] is -3", Desc({2, -3}, f32, Tag::ab));
    EXPECT_INVALID("abc has 3 dimensions", Desc({2, 3}, f32, Tag::abc));
    EXPECT_INVALID("undef", Desc({2, 3}, undef, Tag::ab));
    EXPECT_INVALID("run-time", Desc({2, runtime}, f32, Tag::any));
    EXPECT_INVALID("overflows", Desc({1LL << 62, 4}, f32, Tag::ab));
    EXPECT_INVALID("overflows", Desc({1LL << 61, 2}, f32, Tag::ab));
    EXPECT_INVALID("overflows", Desc({4, 2}, f32, Dims{1LL << 62, 1}));
    EXPECT_INVALID("strides[0] is 2", Desc({2, 3}, f32, Dims{2, 1}));
    EXPECT_INVALID("strides[0] is -3", Desc({2, 3}, f32, Dims{-3, 1}));
    EXPECT_INVALID("even", Desc({2, 3}, s4, Tag::ab));
    dnnl_memory_desc_t md = nullptr;
    const dnnl_dims_t dims{};
    EXPECT_INVALID("ndims is 13", dnnl_memory_desc_create_with_strides(&md, 13, dims, dnnl_f32, nullptr));
    EXPECT_INVALID("ndims is -1", dnnl_memory_desc_create_with_tag(&md, -1, dims, dnnl_f32, dnnl_a));
    EXPECT_INVALID("dims is null", dnnl_memory_desc_create_with_tag(&md, 1, nullptr, dnnl_f32, dnnl_a));
    EXPECT_EQ(md, nullptr);
}

TEST(Descriptors, QueriesThatDoNotApplyFail) {
    const Desc any({2, 3}, f32, Tag::any);
    memory::dim result = 0;
    EXPECT_INVALID("blocked", dnnl_memory_desc_query(any.get(), dnnl_query_strides, &result));
    EXPECT_INVALID("blocked", dnnl_memory_desc_query(any.get(), dnnl_query_inner_nblks_s32, &result));
    EXPECT_INVALID("sparse", dnnl_memory_desc_query_v2(any.get(), dnnl_query_nnz_s64, 0, &result));
    EXPECT_INVALID("index is 1", dnnl_memory_desc_query_v2(any.get(), dnnl_query_data_type, 1, &result));
    EXPECT_UNIMPLEMENTED("query 1 ", dnnl_memory_desc_query(any.get(), dnnl_query_engine, &result));
    EXPECT_EQ(any.get_num_handles(), 1);
}

} // namespace
} // namespace spinel::test::api
