// Sparse and grouped products, against naive references. Small integers keep every sum exact.
#include <cstring>

#include "api/common.h"
#include "support/tensor.h"

namespace spinel::test {
namespace {

using api::fails;
using dnnl::matmul;
using dnnl::memory;
using Values = std::vector<double>;
using enum Type;

Values drawn(Random &random, int64_t count, int64_t low = -2, int64_t high = 2) {
    Values values(count);
    for (double &value : values) value = double(random.integer(low, high));
    return values;
}

Desc plain(const Dims &dims, Type type) { return {dims, type, Dims{}}; }

// Each buffer takes its values in the order of memory.
memory filled(const Desc &desc, const std::vector<Values> &buffers) {
    memory result(desc, test_engine());
    Random random;
    for (int index = 0; index < std::ssize(buffers); ++index) {
        if (buffers[index].empty()) continue;
        Tensor flat(plain({std::ssize(buffers[index])}, desc.get_data_type(index)), random);
        flat.assign([&](int64_t position) { return buffers[index][position]; });
        EXPECT_EQ(desc.get_size(index), flat.desc().get_size());
        void *mapped = result.map_data(index);
        std::memcpy(mapped, flat.data(), flat.desc().get_size());
        result.unmap_data(mapped, index);
    }
    return result;
}

// Returns the values of dst, which is f32.
Values run(const matmul::primitive_desc &pd, const Memories &memories) {
    dnnl::stream stream = test_stream();
    matmul(pd).execute(stream, memories), stream.wait();
    const memory &dst = memories.at(DNNL_ARG_DST);
    auto *mapped = dst.map_data<float>();
    Values values(mapped, mapped + volume(dst.get_desc().get_dims()));
    return dst.unmap_data(mapped), values;
}

TEST(SparseMatmul, MatchesTheReference) {
    for_each_case(120, [](Random &random) {
        const int64_t m = random.extent(1, 90), n = random.extent(1, 300),
                      k = random.chance(0.1) ? random.integer(600, 1200) : random.extent(1, 80);
        const bool on_left = random.chance(0.6), compressed = random.chance(0.5), turned = random.chance(0.3);
        const Type type = random.pick({f32, f32, f16, bf16, f8_e4m3});
        const Dims dims = on_left ? Dims{m, k} : Dims{k, n}, other = on_left ? Dims{k, n} : Dims{m, k};

        // Columns come in any order, and may repeat.
        Values values, rows, columns, pointers{0}, expanded(volume(dims));
        const int64_t most = random.pick<int64_t>({0, 2, dims[1] / 4, dims[1]});
        for (int64_t row = 0; row < dims[0]; ++row, pointers.push_back(double(values.size())))
            for (const double column : drawn(random, random.integer(0, most), 0, dims[1] - 1)) {
                rows.push_back(double(row)), columns.push_back(column), values.push_back(double(random.integer(-2, 2)));
                expanded[row * dims[1] + int64_t(column)] += values.back();
            }
        const Values dense = drawn(random, volume(other)), bias = drawn(random, n), old = drawn(random, m * n);
        Values expected(m * n);
        for (int64_t i = 0; i < m * n; ++i) {
            const auto at = [&](int64_t row, int64_t column) {
                return dense[turned ? column * other[0] + row : row * other[1] + column];
            };
            double sum = 0;
            for (int64_t j = 0; j < k; ++j)
                sum += on_left ? expanded[i / n * k + j] * at(j, i % n) : at(i / n, j) * expanded[j * n + i % n];
            expected[i] = std::max(sum / 2 + bias[i % n] + old[i], 0.);
        }

        const int64_t count = std::ssize(values);
        memory src = compressed ? filled(Desc::csr(dims, type, count, s32, s32), {values, columns, pointers})
                                : filled(Desc::coo(dims, type, count, s32), {values, rows, columns});
        memory weights = filled({other, type, turned ? memory::format_tag::ba : memory::format_tag::ab}, {dense});
        if (!on_left) std::swap(src, weights);
        dnnl::post_ops post_ops;
        post_ops.append_sum(), post_ops.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(post_ops), attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 0);
        EXPECT_EQ(
            run({test_engine(), src.get_desc(), weights.get_desc(), plain({1, n}, f32), plain({m, n}, f32), attributes},
                {{DNNL_ARG_SRC, src},
                 {DNNL_ARG_WEIGHTS, weights},
                 {DNNL_ARG_BIAS, filled(plain({1, n}, f32), {bias})},
                 {DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, filled(plain({1}, f32), {{0.5}})},
                 {DNNL_ARG_DST, filled(plain({m, n}, f32), {old})}}),
            expected);
    });
}

memory reordered(memory from, const Desc &desc) {
    memory to(desc, test_engine());
    dnnl::stream stream = test_stream();
    return dnnl::reorder(from, to).execute(stream, from, to), stream.wait(), to;
}

TEST(SparseMatmul, TakesPackedWeights) {
    const Desc src = plain({1, 3}, u8), dst = plain({1, 2}, f32);
    const matmul::primitive_desc pd(test_engine(), src, Desc::packed({3, 2}, s8, 3), dst);
    const Desc packed(pd.weights_desc().get_blob());
    EXPECT_EQ(packed.get_sparse_encoding(), memory::sparse_encoding::packed);
    EXPECT_EQ(run(pd, {{DNNL_ARG_SRC, filled(src, {{1, 2, 3}})},
                       {DNNL_ARG_WEIGHTS, reordered(filled(plain({3, 2}, f32), {{0, 4, -5, 0, 0, 6}}), packed)},
                       {DNNL_ARG_DST, filled(dst, {})}}),
              (Values{-10, 22}));
}

TEST(GroupedMatmul, MatchesTheReference) {
    for_each_case(100, [](Random &random) {
        const auto [left, right] =
            random.pick<std::pair<Type, Type>>({{f32, f32}, {bf16, bf16}, {f16, f16}, {bf16, u4}, {f32, s8}, {u8, s8}});
        const bool quantized = left != right;
        const int64_t groups = random.integer(1, 9), n = 2 * random.extent(1, 80),
                      k = quantized || random.chance(0.6) ? 32 * random.integer(1, 5) : random.integer(0, 40);
        const int64_t longest = random.pick({2, 14, 40, 220}), depth = quantized && random.chance(0.5) ? 32 : k;
        Values ends;
        std::vector<int64_t> owners;
        for (int64_t group = 0; group < groups; ++group)
            owners.insert(owners.end(), random.chance(0.2) ? 0 : random.integer(1, longest), group),
                ends.push_back(double(owners.size()));
        const int64_t m = std::ssize(owners) + random.pick({0, 0, 3}); // rows of no group stay as they are
        const bool by_group = m != groups && random.chance(0.5);
        const Dims gate_dims = by_group ? Dims{groups, 1} : Dims{m, n},
                   scale_dims{groups, quantized ? k / depth : 1, n};
        const Values a = drawn(random, m * k, 0, 3), b = drawn(random, groups * k * n, right == u4 ? 0 : -3, 3),
                     bias = drawn(random, groups * n), gates = drawn(random, volume(gate_dims)),
                     row_scales = drawn(random, m, 1, 2), scales = drawn(random, volume(scale_dims), 1, 2),
                     zeros = drawn(random, volume(scale_dims), 0, 2), old = drawn(random, m * n);
        Values expected = old;
        for (int64_t i = 0; i < std::ssize(owners) * n; ++i) {
            const int64_t row = i / n, column = i % n, group = owners[row];
            double sum = 0;
            for (int64_t j = 0; j < k; ++j) {
                const int64_t own = (group * scale_dims[1] + j / depth) * n + column;
                const double weight = b[(group * k + j) * n + column];
                sum += a[row * k + j] * (quantized ? (weight - zeros[own]) * scales[own] * row_scales[row] : weight);
            }
            expected[i] = (sum + bias[group * n + column]) * gates[by_group ? group : i];
        }

        const Desc src = Desc::grouped({m, k}, left, 0, groups), dst = Desc::grouped({m, n}, f32, 0, groups),
                   gate = by_group || random.chance(0.5) ? plain(gate_dims, f32) : dst;
        Memories memories{{DNNL_ARG_SRC, filled(src, {a, ends})},
                          {DNNL_ARG_BIAS, filled(plain({groups, n}, f32), {bias})},
                          {DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, filled(gate, {gates})},
                          {DNNL_ARG_DST, filled(dst, {old, ends})}};
        dnnl::post_ops post_ops;
        post_ops.append_binary(dnnl::algorithm::binary_mul, gate);
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(post_ops);
        if (quantized) {
            attributes.set_scales_mask(DNNL_ARG_SRC, 1), attributes.set_scales(DNNL_ARG_WEIGHTS, 7, {depth, 1}, bf16);
            attributes.set_zero_points(DNNL_ARG_WEIGHTS, 7, {depth, 1}, right);
            memories[DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC] = filled(plain({m}, f32), {row_scales});
            memories[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = filled(plain(scale_dims, bf16), {scales});
            memories[DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_WEIGHTS] = filled(plain(scale_dims, right), {zeros});
        }
        using Tag = memory::format_tag;
        const matmul::primitive_desc pd(test_engine(), src,
                                        {{groups, k, n}, right, random.pick({Tag::abc, Tag::acb, Tag::any})},
                                        plain({groups, n}, f32), dst, attributes);
        memories[DNNL_ARG_WEIGHTS] = reordered(filled(plain({groups, k, n}, right), {b}), pd.weights_desc());
        EXPECT_EQ(run(pd, memories), expected)
            << name_of(left) << ' ' << describe({groups, m, n, k}) << ' ' << pd.impl_info_str();
    });
}

// The CPU names the fault. A GPU cannot, and stays within the tensors.
void expect_refused_or_harmless(const char *words, const memory &src, const Dims &weights, const Desc &dst) {
    const auto execute = [&] {
        return run({test_engine(), src.get_desc(), plain(weights, f32), dst},
                   {{DNNL_ARG_SRC, src},
                    {DNNL_ARG_WEIGHTS, filled(plain(weights, f32), {Values(volume(weights))})},
                    {DNNL_ARG_DST, filled(dst, {Values(4)})}});
    };
    if (tests_gpu())
        EXPECT_EQ(execute(), Values(4));
    else
        EXPECT_INVALID(words, execute());
}

TEST(SparseMatmul, SurvivesWrongIndices) {
    const Desc csr = Desc::csr({2, 3}, f32, 2, s32, s32), coo = Desc::coo({2, 3}, f32, 2, s32),
               dst = plain({2, 2}, f32);
    expect_refused_or_harmless("column index 1 of the sparse tensor is 3000000",
                               filled(csr, {{1, 1}, {0, 3e6}, {0, 1, 2}}), {3, 2}, dst);
    expect_refused_or_harmless("pointer 2 ", filled(csr, {{1, 1}, {0, 1}, {0, 1, 9e6}}), {3, 2}, dst);
    expect_refused_or_harmless("row index 0 ", filled(coo, {{1, 1}, {-1, 1}, {0, 1}}), {3, 2}, dst);
    expect_refused_or_harmless("is 0; expected 1 to 1", filled(coo, {{1, 1}, {1, 0}, {0, 1}}), {3, 2}, dst);
}

TEST(GroupedMatmul, SurvivesWrongOffsets) {
    const Desc both = Desc::grouped({2, 2}, f32, 0, 2);
    expect_refused_or_harmless("offset 1 of src is 7000000", filled(both, {Values(4), {1, 7e6}}), {2, 2, 2}, both);
    expect_refused_or_harmless("offset 0 of src is -900", filled(both, {Values(4), {-900, 2}}), {2, 2, 2}, both);
}

TEST(EncodedMemory, DescribesItsBuffers) {
    const Desc csr = Desc::csr({4, 6}, f16, 5, s8, s32), coo = Desc::coo({4, 6, 2}, f32, 5, s32),
               grouped = Desc::grouped({7, 6}, s8, 0, 3);
    for (const auto &[desc, sizes] : {std::pair{csr, Dims{10, 5, 20}}, {coo, {20, 20, 20, 20}}, {grouped, {42, 12}}}) {
        ASSERT_EQ(desc.get_num_handles(), std::ssize(sizes));
        for (int index = 0; index < std::ssize(sizes); ++index) EXPECT_EQ(desc.get_size(index), sizes[index]);
        EXPECT_EQ(desc.get_format_kind(), memory::format_kind::sparse);
        EXPECT_EQ(Desc(desc.get_blob()), desc);
        EXPECT_INVALID("sparse or grouped", desc.reshape({volume(desc.get_dims())}));
    }
    EXPECT_EQ(csr.get_nnz(), 5);
    EXPECT_NE(csr, Desc::csr({4, 6}, f16, 6, s8, s32));
    EXPECT_INVALID("nnz is -1", Desc::coo({4, 6}, f32, -1, s32));
    EXPECT_INVALID("expected an integer type", Desc::csr({4, 6}, f32, 1, s32, f32));

    std::array<int32_t, 3> offsets{};
    const dnnl::engine engine = api::cpu_engine();
    const memory own(grouped, engine);
    own.set_data_handle(offsets.data(), 1);
    EXPECT_EQ(own.get_data_handle(1), offsets.data());
    EXPECT_INVALID("nhandles is 1; expected 2", memory(grouped, engine, offsets.data()));
    EXPECT_INVALID("memory object cannot have", memory(Desc::packed({2, 2}, s8, 1), engine));
    EXPECT_UNIMPLEMENTED("only matmul", dnnl::reorder::primitive_desc(engine, csr, engine, plain({4, 6}, f32)));
    EXPECT_UNIMPLEMENTED("expected s32", matmul::primitive_desc(engine, csr, plain({6, 2}, f16), plain({4, 2}, f16)));
    EXPECT_INVALID("dst must be grouped",
                   matmul::primitive_desc(engine, grouped, plain({3, 6, 2}, s8), plain({7, 2}, f32)));
}

} // namespace
} // namespace spinel::test
