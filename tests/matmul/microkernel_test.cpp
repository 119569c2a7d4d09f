// The microkernel API. A matmul is cut along K into the members of a batch, and checked like any other.
#include <cstring>
#include <oneapi/dnnl/dnnl_ukernel.hpp>

#include "api/common.h"
#include "matmul/run.h"

namespace spinel::test::api {
namespace {

using enum Type;
using dnnl::ukernel::brgemm, dnnl::ukernel::pack_type, dnnl::ukernel::transform;
using Offsets = std::vector<std::pair<int64_t, int64_t>>;

int64_t size_of(Type type) { return bits_of(type) / 8; }
int64_t round_up(int64_t value, int64_t step) { return (value + step - 1) / step * step; }

/// Where pack32 puts an element, which for f32 is where no_trans does.
int64_t packed_offset(Type type, int64_t pitch, int64_t k, int64_t n) {
    const int64_t step = 4 / size_of(type);
    return (k / step * pitch + n) * step + k % step;
}

MatmulTypes random_sides(Random &random) {
    const Type dst = random.pick({f32, f32, bf16, f16, s32, s8, u8}), both = random.pick({f32, f32, bf16, f16});
    return random.pick<MatmulTypes>({{both, both, dst},
                                     {both, both, dst},
                                     {random.pick({u8, s8}), random.pick({u8, s8}), dst},
                                     {u8, s8, dst},
                                     {random.pick({f8_e4m3, f8_e5m2}), random.pick({f8_e4m3, f8_e5m2}), dst}});
}

/// B, packed by hand a member at a time.
class PackedMembers {
public:
    PackedMembers(const Tensor &b, int64_t members, Random &random)
        : depth_(b.dims()[0] / members),
          pitch_(random.pick({b.dims()[1], round_up(b.dims()[1], 16), b.dims()[1] + 3})),
          member_bytes_(round_up(depth_ * size_of(b.type()), 4) * pitch_),
          gap_(random.pick({0, 0, 64})),
          bytes_(start(members) - gap_ - 4 * (pitch_ - b.dims()[1]), random.chance(0.7)) {
        const int64_t n = b.dims()[1], size = size_of(b.type());
        for (int64_t member = 0; member < members; ++member)
            for (int64_t k = 0; k < round_up(depth_, 4 / size); ++k)
                for (int64_t column = 0; column < n; ++column) {
                    const uint64_t bits = k < depth_ ? b.bits((member * depth_ + k) * n + column) : 0;
                    std::memcpy(bytes_.data() + start(member) + size * packed_offset(b.type(), pitch_, k, column),
                                &bits, size);
                }
    }

    const void *data() const { return bytes_.data(); }
    int64_t pitch() const { return pitch_; }
    int64_t start(int64_t member) const { return member * (member_bytes_ + gap_); }

private:
    int64_t depth_, pitch_, member_bytes_, gap_;
    GuardedBuffer bytes_;
};

/// Computes the problem with one brgemm, or with one that sums some members and another that adds the rest.
void multiply(const MatmulProblem &p, MatmulRun &run, int64_t members, Random &random) {
    const Tensor &a = run[DNNL_ARG_SRC], &b = run[DNNL_ARG_WEIGHTS], &d = run[DNNL_ARG_DST];
    const int64_t m = d.dims()[0], n = d.dims()[1], k = a.dims()[1] / members, ldd = p.dst.get_strides()[0];
    const Type sums_type = is_integer(a.type()) ? s32 : f32;
    const PackedMembers packed(b, members, random);

    // A is in the order of the members or not, and so is B.
    std::vector<int> order = random.permutation(members);
    if (random.chance(0.6)) std::ranges::sort(order);
    Offsets early, late;
    const int64_t first_late = random.pick({int64_t{0}, random.integer(0, members - 1)});
    for (const int member : order)
        (std::ssize(early) < first_late ? early : late)
            .emplace_back(member * k * size_of(a.type()), packed.start(member));
    const auto make = [&](const Offsets &offsets) {
        return brgemm(m, n, k, std::ssize(offsets), p.src.get_strides()[0], packed.pitch(), ldd, a.type(), b.type(),
                      sums_type);
    };

    brgemm last = make(late);
    last.set_add_C(!early.empty());
    last.set_post_ops(ldd, d.type(), p.attributes.to_dnnl().get_post_ops());
    dnnl::ukernel::attr_params params;
    const auto scales = [&](int argument) { return run[DNNL_ARG_ATTR_SCALES | argument].data(); };
    for (const auto &[argument, quantization] : p.attributes.scales) {
        if (argument == DNNL_ARG_SRC) last.set_A_scales(quantization.mask), params.set_A_scales(scales(argument));
        if (argument == DNNL_ARG_WEIGHTS) last.set_B_scales(quantization.mask), params.set_B_scales(scales(argument));
        if (argument == DNNL_ARG_DST) last.set_D_scales(quantization.mask), params.set_D_scales(scales(argument));
    }
    std::vector<const void *> operands;
    for (int i = 0; i < std::ssize(p.attributes.post_ops); ++i)
        for (const int part : {DNNL_ARG_SRC_1, DNNL_ARG_SRC_2, DNNL_ARG_WEIGHTS})
            if (const int id = DNNL_ARG_ATTR_MULTIPLE_POST_OP(i) | part; run.memories().contains(id))
                operands.push_back(run[id].data());
    params.set_post_ops_args(operands.data());
    ASSERT_TRUE(last.finalize());
    last.generate();

    const bool finishes = last.is_execute_postops_valid();
    EXPECT_EQ(finishes, d.type() != sums_type || !p.attributes.scales.empty() || !p.attributes.post_ops.empty());
    const Tensor own_sums(Desc({m, n}, sums_type, Dims{ldd, 1}), random);
    void *const sums = finishes ? own_sums.data() : d.data();
    std::vector<char> scratchpad(last.get_scratchpad_size());
    last.set_hw_context();
    if (!early.empty()) {
        brgemm first = make(early);
        ASSERT_TRUE(first.finalize());
        first.execute(a.data(), packed.data(), early, sums, scratchpad.data());
    }
    if (finishes)
        last.execute(a.data(), packed.data(), late, sums, d.data(), scratchpad.data(), params);
    else
        last.execute(a.data(), packed.data(), late, sums, scratchpad.data());
    brgemm::release_hw_context();
    EXPECT_TRUE(own_sums.surroundings_intact());
}

TEST(Microkernel, BatchesAreSummed) {
    for_each_case(600, [](Random &random) {
        const MatmulTypes types = random_sides(random);
        const int64_t members = random.pick({1, 1, 2, 3, 8, 70}), m = random.extent(1, random.pick({8, 40, 200}));
        const int64_t n = random.pick({random.extent(1, 100), 16 * random.integer(1, 4), random.extent(1, 600)});
        const int64_t k = members * random.pick({random.extent(1, 40), 4 * random.extent(1, 200 / members)});
        MatmulProblem p = plain_matmul({m, n, k}, types);
        p.src = Desc({m, k}, types.src, Dims{k + random.pick({0, 0, 5, 8}), 1});
        p.dst = Desc({m, n}, types.dst, Dims{n + random.pick({0, 0, 3}), 1});
        if (random.chance(0.4)) p.attributes.post_ops = random_post_ops(random, p.dst);
        for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST})
            if (random.chance(0.2))
                p.attributes.scales[argument] = {argument == DNNL_ARG_WEIGHTS ? random.pick({0, 2}) : 0};
        MatmulRun run(p, random);
        run.substitute = [&](const dnnl::stream &) { multiply(p, run, members, random); };
        EXPECT_TRUE(run.passes()) << members << " members";
    });
}

TEST(Microkernel, TransformsPackBlocksOfColumns) {
    for_each_case(300, [](Random &random) {
        const Type type = random.pick({f32, bf16, f16, f8_e4m3, f8_e5m2, s8, u8});
        const int64_t k = random.extent(1, 140), n = random.extent(1, 140), pitch = 16 * random.integer(1, 5),
                      size = size_of(type);
        const bool transposed = random.chance(0.5);
        const int64_t ld = (transposed ? k : n) + random.pick({0, 0, 1, 16}), depth = round_up(k, 4 / size);
        Tensor from(Desc({k, n}, type, transposed ? Dims{1, ld} : Dims{ld, 1}), random);
        from.fill(random, Data::full_range);
        std::vector<uint8_t> expected(depth * round_up(n, pitch) * size);
        for (int64_t i = 0; i < k * n; ++i) {
            const uint64_t bits = from.bits(i);
            std::memcpy(
                &expected[size * (i % n / pitch * pitch * depth + packed_offset(type, pitch, i / n, i % n % pitch))],
                &bits, size);
        }

        const GuardedBuffer to(expected.size(), random.chance(0.5));
        transform pack(k, n, transposed ? pack_type::trans : pack_type::no_trans, ld, pitch, type, type);
        pack.generate();
        pack.execute(from.data(), to.data());
        EXPECT_TRUE(std::equal(expected.begin(), expected.end(), to.data()) && to.margins_untouched())
            << describe(from.desc()) << " with pitch " << pitch;
    });
}

TEST(Microkernel, OnlyF32IsLeftUnpacked) {
    EXPECT_EQ(brgemm::get_B_pack_type(f32, f32), pack_type::no_trans);
    EXPECT_EQ(brgemm::get_B_pack_type(bf16, bf16), pack_type::pack32);
    EXPECT_EQ(brgemm::get_B_pack_type(u8, s8), pack_type::pack32);
    EXPECT_EQ(brgemm::get_B_pack_type(u8, f32), pack_type::undef);
}

TEST(Microkernel, MistakesAreNamed) {
    EXPECT_INVALID("M is 0", brgemm(0, 4, 4, 1, 4, 4, 4, f32, f32, f32));
    EXPECT_INVALID("ldb is 3", brgemm(4, 4, 4, 1, 4, 3, 4, f32, f32, f32));
    EXPECT_INVALID("c_dt is bf16", brgemm(4, 4, 4, 1, 4, 4, 4, bf16, bf16, bf16));
    EXPECT_UNIMPLEMENTED("A is s4", brgemm(4, 4, 4, 1, 4, 4, 4, s4, s8, s32));
    EXPECT_INVALID("out_ld is 20", transform(4, 4, pack_type::no_trans, 4, 20, s8, s8));
    EXPECT_INVALID("in_ld is 4", transform(8, 4, pack_type::trans, 4, 16, s8, s8));
    EXPECT_UNIMPLEMENTED("out_dt is bf16", transform(4, 4, pack_type::trans, 4, 16, f32, bf16));

    float a = 2, b = 3, c = 0;
    brgemm kernel(1, 1, 1, 1, 1, 1, 1, f32, f32, f32);
    EXPECT_INVALID("not been finalized", kernel.execute(&a, &b, {{0, 0}}, &c, nullptr));
    EXPECT_INVALID("mask is 1", kernel.set_A_scales(1));
    kernel.set_B_scales(0);
    ASSERT_TRUE(kernel.finalize());
    EXPECT_INVALID("offsets count bytes", kernel.execute(&a, &b, {{1, 0}}, &c, nullptr));
    EXPECT_INVALID("B is null", kernel.execute(&a, nullptr, {{0, 0}}, &c, nullptr));
    EXPECT_INVALID("weights scales is null", kernel.execute(&a, &b, {{0, 0}}, nullptr, &c, nullptr));
    EXPECT_EQ(c, 0);
}

} // namespace
} // namespace spinel::test::api
