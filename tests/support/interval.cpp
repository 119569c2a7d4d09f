#include "support/interval.h"

#include <algorithm>
#include <cfloat>
#include <iomanip>
#include <ostream>

namespace spinel::test {
namespace {

Interval between(double a, double b) { return {std::min(a, b), std::max(a, b)}; }

/// Like round_to(), but an overflow gives infinity also in f8_e4m3.
double round_monotonically(Type type, double value) {
    const double rounded = round_to(type, value);
    return std::isnan(rounded) ? std::copysign(INFINITY, value) : rounded;
}

/// The greatest value of a floating-point type that is at most `value`, where subnormals may be flushed to zero.
double round_down(Type type, double value) {
    value = std::clamp(value, lowest(type), highest(type));
    if (std::abs(value) < least_normal(type)) return value < 0 ? -least_normal(type) : 0;
    const uint64_t code = encode(type, value);
    return decode(type, decode(type, code) <= value ? code : value > 0 ? code - 1 : code + 1);
}

} // namespace

std::ostream &operator<<(std::ostream &out, Interval x) {
    return out << std::setprecision(12) << (x.lo + x.hi) / 2 << " +- " << (x.hi - x.lo) / 2;
}

Interval in_f32(Interval x) {
    if (!x.is_finite() || x.magnitude() > FLT_MAX) return Interval::anything();
    if (x.is_exact() && static_cast<float>(x.lo) == x.lo) return x;
    // The second unit lets the library fuse or reorder neighbouring operations.
    return x.widened(2 * f32_unit * x.magnitude() + FLT_MIN);
}

Interval operator+(Interval x, double y) { return in_f32({x.lo + y, x.hi + y}); }
Interval operator*(Interval x, double y) { return in_f32(between(x.lo * y, x.hi * y)); }

Interval operator/(Interval x, double y) {
    const Interval reciprocal = in_f32(Interval::exactly(1 / y));
    if (!reciprocal.is_finite()) return Interval::anything();
    return in_f32(between(x.lo / y, x.hi / y).widened(x.magnitude() * (reciprocal.hi - reciprocal.lo) / 2));
}

Interval rounded_either_way(Interval x, Type type) {
    return x.is_finite() ? Interval{round_down(type, x.lo), -round_down(type, -x.hi)} : Interval::anything();
}

bool admits(Interval x, Type type, double actual) {
    if (x.lo == -INFINITY && x.hi == INFINITY) return true;
    if (std::isnan(x.lo)) return is_integer(type) ? actual == 0 : std::isnan(actual) || !has_nan(type);
    if (x.lo <= actual && actual <= x.hi) return true;
    const double lo = round_monotonically(type, x.lo), hi = round_monotonically(type, x.hi);
    if (std::isnan(actual)) return type == Type::f8_e4m3 && (std::isinf(lo) || std::isinf(hi));
    return lo <= actual && actual <= hi;
}

} // namespace spinel::test
