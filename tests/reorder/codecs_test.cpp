// Conversions on every code of the narrow types, on every tie between two codes, and out of range.
#include <algorithm>
#include <cfloat>

#include "reorder/run.h"

namespace spinel::test {
namespace {

using enum Type;

/// Beyond the reference's check of values, zeros must keep their sign.
testing::AssertionResult converts(Type from, Type to, const std::vector<uint64_t> &codes) {
    Random random;
    const Dims dims = {std::ssize(codes)};
    ReorderRun run({row_major(dims, from), row_major(dims, to)}, random);
    for (int64_t i = 0; i < dims[0]; ++i) run.src().set_bits(i, codes[i]);
    testing::AssertionResult result = run.passes();
    for (int64_t i = 0; result && !is_integer(to) && i < dims[0]; ++i) {
        if (run.dst()[i] != 0 || std::signbit(run.dst()[i]) == std::signbit(run.src()[i])) continue;
        return testing::AssertionFailure()
               << name_of(from) << " " << run.src()[i] << " lost its sign in " << name_of(to);
    }
    return result;
}

std::vector<uint64_t> all_codes(Type type) {
    std::vector<uint64_t> codes(size_t{1} << bits_of(type));
    for (size_t i = 0; i < codes.size(); ++i) codes[i] = i;
    return codes;
}

/// Each finite value of the type, and the f32 values at and around each tie, including those just out of range.
std::vector<uint64_t> rounding_boundaries(Type type) {
    std::vector<double> values;
    for (const uint64_t code : all_codes(type)) {
        if (std::isfinite(decode(type, code))) values.push_back(decode(type, code));
    }
    std::ranges::sort(values);
    values.push_back(2 * values.back() - values[values.size() - 2]);
    values.insert(values.begin(), 2 * values[0] - values[1]);
    std::vector<uint64_t> codes;
    for (size_t i = 1; i < values.size(); ++i) {
        const auto tie = static_cast<float>((values[i - 1] + values[i]) / 2);
        for (const float x : {std::nextafter(tie, -INFINITY), tie, std::nextafter(tie, INFINITY)})
            codes.push_back(encode(f32, x));
        codes.push_back(encode(f32, values[i]));
    }
    return codes;
}

TEST(ReorderCodecs, EveryNarrowCode) {
    for (const Type from : data_types()) {
        if (bits_of(from) > 16) continue;
        for (const Type to : bits_of(from) == 16 ? std::vector{f32, bf16, f16, s8} : data_types()) {
            EXPECT_TRUE(converts(from, to, all_codes(from)));
        }
    }
}

TEST(ReorderCodecs, TiesRoundToEven) {
    for (const Type to : data_types()) {
        if (bits_of(to) > 16) continue;
        EXPECT_TRUE(converts(f32, to, rounding_boundaries(to)));
    }
}

TEST(ReorderCodecs, PowersOfTwoInE8m0) {
    EXPECT_TRUE(converts(e8m0, f32, all_codes(e8m0)));
    std::vector<uint64_t> powers;
    for (const uint64_t code : all_codes(e8m0)) powers.push_back(encode(f32, decode(e8m0, code)));
    EXPECT_TRUE(converts(f32, e8m0, powers));
}

// Integers saturate and turn NaN into 0. Floats overflow to infinity, or else to NaN, or else saturate.
TEST(ReorderCodecs, ValuesOutOfRange) {
    for (const Type from : {f32, f64, bf16, f16, s32}) {
        std::vector<uint64_t> codes;
        for (const double x :
             std::initializer_list<double>{NAN, INFINITY, 1e300, FLT_MAX, 1e10, 0x1p32, 0x1p31, 0x1p31 - 128, 65536,
                                           32768, 500, 256, 128, 16, 8, FLT_TRUE_MIN, 0}) {
            codes.insert(codes.end(), {encode(from, x), encode(from, -x)});
        }
        // These NaNs have only low bits of their payload set.
        if (from == f32) codes.insert(codes.end(), {0x7f800001, 0xff800100});
        for (const Type to : data_types()) EXPECT_TRUE(converts(from, to, codes));
    }
}

} // namespace
} // namespace spinel::test
