// Tensors of more than 2^31 elements, checked at sampled places. They take up to 14 GB, and so run only on request.
#include <cstring>
#include <numeric>

#include "support/codec.h"
#include "support/tensor.h"

namespace spinel::test {
namespace {

using dnnl::algorithm, dnnl::memory;
using enum Type;
constexpr auto inference = dnnl::prop_kind::forward_inference;

/// Small whole numbers with a prime period, so that an offset which wraps around finds another one.
class Large {
public:
    Large(const Dims &dims, Type type, Tag tag)
        : desc(dims, type, tag), data(desc, test_engine()), strides_(desc.get_strides()) {
        const size_t width = bits_of(type) / 8, size = desc.get_size();
        std::vector<uint8_t> pattern(period * width);
        for (int64_t i = 0; i < period; ++i) {
            const uint64_t bits = encode(type, value(i));
            std::memcpy(&pattern[i * width], &bits, width);
        }
        auto *bytes = data.map_data<uint8_t>();
        for (size_t at = 0; at < size; at += pattern.size())
            std::memcpy(bytes + at, pattern.data(), std::min(pattern.size(), size - at));
        data.unmap_data(bytes);
    }

    /// What it held at first, or 0 outside.
    double operator[](const Dims &index) const {
        const Dims dims = desc.get_dims();
        return std::ranges::equal(index, dims, [](int64_t i, int64_t extent) { return i >= 0 && i < extent; })
                   ? value(offset(index) % period)
                   : 0;
    }
    /// Favours the ends of each axis.
    void expect(const std::function<double(const Dims &)> &formula, double tolerance = 0, int samples = 3000) const {
        const Type type = desc.get_data_type();
        auto *bytes = data.map_data<uint8_t>();
        for (Random random; samples-- > 0 && !testing::Test::HasFailure();) {
            Dims index = desc.get_dims();
            for (int64_t &i : index)
                i = random.pick<int64_t>({0, i - 1, random.integer(0, i - 1), random.integer(0, i - 1)});
            uint64_t bits = 0;
            std::memcpy(&bits, bytes + offset(index) * bits_of(type) / 8, bits_of(type) / 8);
            const double expected = decode(type, encode(type, formula(index)));
            EXPECT_NEAR(decode(type, bits), expected, tolerance * std::abs(expected)) << testing::PrintToString(index);
        }
        data.unmap_data(bytes);
    }

    const Desc desc;
    const memory data;

private:
    static constexpr int64_t period = 1000003;
    static double value(int64_t place) { return double(Random(place).bits() % 5) - 2; }
    int64_t offset(const Dims &index) const {
        return std::inner_product(index.begin(), index.end(), strides_.begin(), int64_t{0});
    }

    Dims strides_;
};

void run(const dnnl::primitive &primitive, const Large &src, const Large &dst, const Memories &more = {}) {
    Memories all = more;
    all[DNNL_ARG_SRC] = src.data, all[DNNL_ARG_DST] = dst.data;
    dnnl::stream stream = test_stream();
    primitive.execute(stream, all), stream.wait();
}

double sum_of(int64_t count, const std::function<double(int64_t)> &term) {
    double sum = 0;
    for (int64_t i = 0; i < count; ++i) sum += term(i);
    return sum;
}

constexpr int64_t side = 46349; // its square is just over 2^31

TEST(DISABLED_LargeTensors, Reorder) {
    for (const auto &[type, tag] : {std::pair{s8, Tag::ba}, {bf16, Tag::ab}}) {
        const Large src({side, side}, s8, Tag::ab), dst({side, side}, type, tag);
        run(dnnl::reorder(src.data, dst.data), src, dst);
        dst.expect([&](const Dims &at) { return src[at]; });
    }
}

// Each of the three operands in turn is the large one.
TEST(DISABLED_LargeTensors, Matmul) {
    for (const Type type : {s8, bf16})
        for (const auto &[m, k, n] :
             {std::array<int64_t, 3>{side, side, 17}, {3, side, side}, {40, side, side}, {side, 5, side}}) {
            const Large src({m, k}, type, Tag::ab), weights({k, n}, type, m == 3 ? Tag::ba : Tag::ab),
                dst({m, n}, k == 5 ? type : f32, Tag::ab);
            run(dnnl::matmul({test_engine(), src.desc, weights.desc, dst.desc}), src, dst,
                {{DNNL_ARG_WEIGHTS, weights.data}});
            dst.expect(
                [&, k = k](const Dims &at) {
                    return sum_of(k, [&](int64_t i) { return src[{at[0], i}] * weights[{i, at[1]}]; });
                },
                0, k == 5 ? 3000 : 40);
        }
}

TEST(DISABLED_LargeTensors, Convolution) {
    for (const auto &[type, tag, groups, width] : {std::tuple{s8, Tag::nhwc, 1, 32400},
                                                   {bf16, Tag::nchw, 1, 32400},
                                                   {s8, Tag::nhwc, 64, 8100},
                                                   {bf16, Tag::nchw, 64, 6240},
                                                   {f32, Tag::nhwc, 64, 6240}}) {
        const int64_t members = groups == 1 ? 16 : 1;
        const Dims dims{1, groups * members, 4160, width};
        const Large src(dims, type, tag), weights({groups, members, members, 3, 3}, type, Tag::goihw),
            dst(dims, type, tag);
        run(dnnl::convolution_forward({test_engine(),
                                       inference,
                                       algorithm::convolution_direct,
                                       src.desc,
                                       weights.desc,
                                       dst.desc,
                                       {1, 1},
                                       {1, 1},
                                       {1, 1}}),
            src, dst, {{DNNL_ARG_WEIGHTS, weights.data}});
        dst.expect([&](const Dims &at) {
            return sum_of(members * 9, [&](int64_t i) {
                const int64_t group = at[1] / members, y = i / 3 % 3, x = i % 3;
                return src[{0, group * members + i / 9, at[2] + y - 1, at[3] + x - 1}]
                       * weights[{group, at[1] % members, i / 9, y, x}];
            });
        });
    }
}

TEST(DISABLED_LargeTensors, MapsAndWindows) {
    const Dims dims{1, 16, 4160, 32400};
    const Large src(dims, s8, Tag::nhwc), column({1, 1, 4160, 1}, s8, Tag::nhwc), dst(dims, s8, Tag::nhwc);
    run(dnnl::binary({test_engine(), algorithm::binary_sub, src.desc, column.desc, dst.desc}), src, dst,
        {{DNNL_ARG_SRC_1, column.data}});
    dst.expect([&](const Dims &at) { return src[at] - column[{0, 0, at[2], 0}]; });
    run(dnnl::pooling_forward({test_engine(),
                               inference,
                               algorithm::pooling_max,
                               src.desc,
                               dst.desc,
                               {1, 1},
                               {2, 1},
                               {0, 0},
                               {1, 0},
                               {0, 0}}),
        src, dst);
    dst.expect(
        [&](const Dims &at) { return std::max(src[at], src[{0, at[1], std::max<int64_t>(at[2] - 1, 0), at[3]}]); });
}

TEST(DISABLED_LargeTensors, Folds) {
    const Large src({side, side}, bf16, Tag::ab), totals({1, side}, f32, Tag::ab), dst({side, side}, bf16, Tag::ab);
    run(dnnl::reduction({test_engine(), algorithm::reduction_sum, src.desc, totals.desc, 0, 0}), src, totals);
    totals.expect([&](const Dims &at) { return sum_of(side, [&](int64_t row) { return src[{row, at[1]}]; }); }, 0, 40);
    run(dnnl::softmax_forward({test_engine(), inference, algorithm::softmax_accurate, src.desc, dst.desc, 1}), src,
        dst);
    dst.expect(
        [&](const Dims &at) {
            return std::exp(src[at]) / sum_of(side, [&](int64_t i) { return std::exp(src[{at[0], i}]); });
        },
        0.01, 40);
}

} // namespace
} // namespace spinel::test
