#include "support/codec.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

/// What a floating-point format keeps in its highest codes.
enum class Top : uint8_t { infinity_and_nan, nan, numbers };

struct Format {
    int bits;
    int exponent_bits = 0; // none in an integer
    Top top = Top::numbers;

    int mantissa_bits() const { return bits - 1 - exponent_bits; }
    int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
    uint64_t sign() const { return uint64_t{1} << (bits - 1); }
    uint64_t largest_finite() const {
        if (top == Top::infinity_and_nan) return sign() - (uint64_t{1} << mantissa_bits()) - 1;
        return sign() - (top == Top::nan ? 2 : 1);
    }
};

Format format_of(Type type) {
    switch (type) {
    case Type::f64: return {64, 11, Top::infinity_and_nan};
    case Type::f32: return {32, 8, Top::infinity_and_nan};
    case Type::bf16: return {16, 8, Top::infinity_and_nan};
    case Type::f16: return {16, 5, Top::infinity_and_nan};
    case Type::f8_e5m2: return {8, 5, Top::infinity_and_nan};
    case Type::f8_e4m3: return {8, 4, Top::nan};
    case Type::e8m0: return {8, 8, Top::nan};
    case Type::f4_e2m1: return {4, 2};
    case Type::f4_e3m0: return {4, 3};
    case Type::s64: return {64};
    case Type::s32: return {32};
    case Type::s8:
    case Type::u8: return {8};
    default: return {4};
    }
}

bool is_unsigned(Type type) { return type == Type::u8 || type == Type::u4; }

} // namespace

const std::vector<Type> &data_types() {
    using enum Type;
    static const std::vector<Type> types = {f32, bf16, f16,     f64,     s32,     s8,     u8,
                                            s4,  u4,   f8_e5m2, f8_e4m3, f4_e2m1, f4_e3m0};
    return types;
}

const char *name_of(Type type) { return dnnl_dt2str(static_cast<dnnl_data_type_t>(type)); }
int bits_of(Type type) { return format_of(type).bits; }
bool is_integer(Type type) { return format_of(type).exponent_bits == 0; }
bool has_nan(Type type) { return format_of(type).top != Top::numbers; }

double highest(Type type) {
    if (is_integer(type)) return std::ldexp(is_unsigned(type) ? 2 : 1, bits_of(type) - 1) - 1;
    return type == Type::e8m0 ? 0x1p127 : decode(type, format_of(type).largest_finite());
}

double lowest(Type type) {
    if (is_integer(type)) return is_unsigned(type) ? 0 : -highest(type) - 1;
    return type == Type::e8m0 ? 0x1p-127 : -highest(type);
}

double least_normal(Type type) { return std::ldexp(1, format_of(type).min_exponent()); }

double decode(Type type, uint64_t bits) {
    if (type == Type::f64) return std::bit_cast<double>(bits);
    if (type == Type::f32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (type == Type::e8m0) return bits == 255 ? NAN : std::ldexp(1, static_cast<int>(bits) - 127);
    if (is_unsigned(type)) return static_cast<double>(bits);
    const Format f = format_of(type);
    if (is_integer(type)) return static_cast<double>(static_cast<int64_t>((bits ^ f.sign()) - f.sign()));

    const double sign = bits & f.sign() ? -1 : 1;
    const uint64_t code = bits & (f.sign() - 1);
    if (code > f.largest_finite()) {
        return f.top == Top::infinity_and_nan && code == f.largest_finite() + 1 ? sign * INFINITY : NAN;
    }
    // Subnormals share their spacing with the first binade of normal numbers.
    const uint64_t binade = std::max<uint64_t>(code >> f.mantissa_bits(), 1) - 1;
    const uint64_t steps = code - (binade << f.mantissa_bits());
    return sign * std::ldexp(steps, f.min_exponent() + static_cast<int>(binade) - f.mantissa_bits());
}

uint64_t encode(Type type, double value) {
    if (type == Type::f64) return std::bit_cast<uint64_t>(value);
    if (type == Type::e8m0) return std::isfinite(value) ? std::clamp(std::ilogb(value), -127, 128) + 127 : 255;
    const Format f = format_of(type);
    if (is_integer(type)) {
        const double whole = std::isnan(value) ? 0 : std::nearbyint(std::clamp(value, lowest(type), highest(type)));
        return static_cast<uint64_t>(static_cast<int64_t>(whole)) & (2 * f.sign() - 1);
    }

    const uint64_t sign = std::signbit(value) ? f.sign() : 0;
    const uint64_t overflow = f.largest_finite() + (f.top == Top::numbers ? 0 : 1);
    if (std::isnan(value)) return sign | (f.sign() - 1);
    if (std::isinf(value)) return sign | overflow;
    const int exponent = std::max(std::ilogb(value), f.min_exponent());
    const auto steps = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), f.mantissa_bits() - exponent)));
    return sign | std::min((static_cast<uint64_t>(exponent - f.min_exponent()) << f.mantissa_bits()) + steps, overflow);
}

} // namespace spinel::test
