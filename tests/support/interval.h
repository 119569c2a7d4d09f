// Expected results are intervals, which carry the rounding errors that a correct library may make.
#pragma once

#include <cmath>
#include <iosfwd>

#include "support/codec.h"

namespace spinel::test {

/// The relative error of one rounding to f32.
constexpr double f32_unit = 0x1p-24;

struct Interval {
    double lo, hi;

    static Interval exactly(double value) { return {value, value}; }
    static Interval around(double value, double error) {
        return std::isfinite(value) ? Interval{value - error, value + error} : exactly(value);
    }
    /// No claim at all, as after a division by what may be zero.
    static Interval anything() { return {-INFINITY, INFINITY}; }

    bool is_exact() const { return lo == hi; }
    bool is_finite() const { return std::isfinite(lo) && std::isfinite(hi); }
    double magnitude() const { return std::fmax(std::abs(lo), std::abs(hi)); }
    Interval widened(double error) const { return {lo - error, hi + error}; }
};

std::ostream &operator<<(std::ostream &out, Interval x);

/// Arithmetic in f32. Results that f32 holds exactly stay exact.
Interval in_f32(Interval x);
Interval operator+(Interval x, double y);
Interval operator*(Interval x, double y);
Interval operator/(Interval x, double y);

/// What stochastic rounding to `type` may give. It saturates.
Interval rounded_either_way(Interval x, Type type);

/// Whether rounding some value of `x` to `type` gives `actual`.
bool admits(Interval x, Type type, double actual);

/// A sum of products in f64, with the sum of their magnitudes.
struct Dot {
    double sum = 0, magnitude = 0;
    int64_t length = 0;

    /// The error of accumulating it, in any order, in a type with this unit roundoff. The worst case, `length` units
    /// of `magnitude`, would hide the loss of several bits. On random data the roundings are independent: they come
    /// to half a unit of `magnitude` where the signs vary, and grow as the root of `length` where they do not.
    double error(double unit) const {
        return unit * (8 * magnitude + 2 * std::sqrt(static_cast<double>(length)) * std::abs(sum));
    }
    Interval in_f32() const { return Interval::around(sum, error(f32_unit)); }
    void add(double term) { sum += term, magnitude += std::abs(term), ++length; }
};

} // namespace spinel::test
