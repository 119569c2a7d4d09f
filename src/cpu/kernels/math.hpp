// Elementary functions over the whole range of their type: NaN gives NaN, and an infinity gives the limit.
#pragma once

#include "core/normal_tail.hpp"
#include "cpu/kernels/target.hpp"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET::math {

using F64 = Vec<double>;

template <class V> SPINEL_INLINE V number(V, double value) { return splat(hn::TFromV<V>(value)); }

// Coefficients go from the highest power down. The even and odd powers are two chains, which halves the latency.
template <class... Rest> SPINEL_INLINE F32 polynomial(F32 x, float highest, float second, Rest... rest) {
    const F32 square = x * x;
    F32 older = splat(highest), newer = splat(second);
    SPINEL_UNROLL for (const float coefficient : {rest...}) {
        const F32 newest = hn::MulAdd(older, square, splat(coefficient));
        older = newer, newer = newest;
    }
    return hn::MulAdd(older, x, newer);
}

// The whole number nearest to x * factor. Adding a large constant leaves it in the lowest bits.
struct Power {
    static constexpr float shifter = 0x1.8p23f + 2 * 127;
    F32 shifted, value;

    SPINEL_INLINE Power(F32 x, float factor)
        : shifted(hn::MulAdd(x, splat(factor), splat(shifter))), value(shifted - splat(shifter)) {}

    // 2^value / divisor, where that is a normal number and the divisor a power of two.
    SPINEL_INLINE F32 over(F32 divisor) const {
        return bits_as<float>(hn::ShiftLeft<23>(bits_as<uint32_t>(shifted)) - bits_as<uint32_t>(divisor));
    }
};

// e^x = (1 + fraction) * 2^power.
struct Exponential {
    Power power;
    F32 fraction;

    SPINEL_INLINE explicit Exponential(F32 x) : power(x, 1.44269504f) {
        const F32 rest =
            hn::MulAdd(power.value, splat(2.12194440e-4f), hn::MulAdd(power.value, splat(-0.693359375f), x));
        const F32 curve = polynomial(rest, 0.00138825213f, 0.00836654156f, 0.0416672005f, 0.166665435f, 0.499999982f);
        fraction = hn::MulAdd(curve, rest * rest, rest);
    }
};

// Arguments whose result is 0 are replaced, since an underflow is slow.
template <bool MayGrow = true> SPINEL_INLINE F32 exp(F32 x) {
    const auto vanishes = x < splat(-104.f);
    const Exponential parts(hn::IfThenZeroElse(vanishes, MayGrow ? at_most(x, splat(89.f)) : x));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    return hn::IfThenZeroElse(vanishes, hn::MulByFloorPow2(parts.fraction + splat(1.f), parts.power.value));
#else
    // The last factor takes the result beyond the normal numbers.
    const F32 last = MayGrow ? hn::IfNegativeThenElse(x, splat(0x1p-30f), splat(2.f)) : splat(0x1p-30f);
    const F32 unit = parts.power.over(last);
    return hn::MulAdd(parts.fraction, unit, unit) * hn::IfThenZeroElse(vanishes, last);
#endif
}

SPINEL_INLINE F32 expm1(F32 x) {
    const Exponential parts(at_least(at_most(x, splat(89.f)), splat(-30.f)));
    const F32 half_unit = parts.power.over(splat(2.f));
    return hn::MulAdd(parts.fraction, half_unit, half_unit - splat(0.5f)) * splat(2.f);
}

SPINEL_INLINE F32 tanh(F32 x) {
    const Exponential parts(at_most(hn::Abs(x + x), splat(20.f)));
    const F32 unit = parts.power.over(splat(1.f)), grown = hn::MulAdd(parts.fraction, unit, unit - splat(1.f));
    return hn::CopySignToAbs(grown / (grown + splat(2.f)), x);
}

SPINEL_INLINE F32 normal_cdf(F32 x) {
    const F32 distance = at_most(hn::Abs(x), splat(12.f));
    const F32 log2 = polynomial(distance, SPINEL_NORMAL_TAIL);
    const Power power(log2, 1);
    const F32 tail =
        polynomial(log2 - power.value, 0.00132647303f, 0.00967151812f, 0.0555073379f, 0.24022242f, 0.693146978f, 1.f)
        * hn::IfThenZeroElse(x < splat(-12.f), power.over(splat(1.f)));
    return hn::IfNegativeThenElse(x, tail, splat(1.f) - tail);
}

// Gives a logarithm its values at and beyond the ends of its domain, which starts at `pole`.
template <class V> SPINEL_INLINE V with_log_limits(V result, V x, double pole) {
    result = hn::IfThenElse(x > number(x, pole), result,
                            hn::IfThenElse(x == number(x, pole), number(x, -HUGE_VAL), number(x, NAN)));
    return hn::IfThenElse(x == number(x, HUGE_VAL), x, result);
}
template <class V> SPINEL_INLINE V log(V x) { return with_log_limits(hn::Log(hn::DFromV<V>(), x), x, 0); }
template <class V> SPINEL_INLINE V log1p(V x) {
    const V near = hn::Log1p(hn::DFromV<V>(), at_most(x, number(x, 0x1p60)));
    const auto far = x > number(x, 0x1p60);
    return with_log_limits(hn::AllFalse(hn::DFromV<V>(), far) ? near : hn::IfThenElse(far, log(x), near), x, -1);
}

template <class V, class Function> SPINEL_INLINE V each_lane(V x, V y, Function function) {
    using T = hn::TFromV<V>;
    T xs[lanes_of<T>], ys[lanes_of<T>];
    hn::StoreU(x, tag<T>, xs), hn::StoreU(y, tag<T>, ys);
    for (Dim lane = 0; lane < lanes_of<T>; ++lane) xs[lane] = function(xs[lane], ys[lane]);
    return hn::LoadU(tag<T>, xs);
}

template <bool = true> SPINEL_INLINE F64 exp(F64 x) {
    return each_lane(x, x, [](double a, double) { return std::exp(a); });
}
SPINEL_INLINE F64 expm1(F64 x) {
    return each_lane(x, x, [](double a, double) { return std::expm1(a); });
}
SPINEL_INLINE F64 tanh(F64 x) {
    return each_lane(x, x, [](double a, double) { return std::tanh(a); });
}
SPINEL_INLINE F64 normal_cdf(F64 x) {
    return each_lane(x, x, [](double a, double) { return std::erfc(-a * M_SQRT1_2) / 2; });
}
SPINEL_INLINE F64 pow(F64 x, F64 y) {
    return each_lane(x, y, [](double a, double b) { return std::pow(a, b); });
}

// For a finite y that is not 0. The logarithm is taken in f64, because y magnifies its error.
SPINEL_INLINE F32 pow(F32 x, F32 y) {
    const auto half = [](F64 base, F64 power) SPINEL_LAMBDA {
        const F64 exponent = at_least(at_most(log(base) * power, splat(200.)), splat(-200.));
        return hn::DemoteTo(hn::Half<hn::ScalableTag<float>>(),
                            hn::IfThenElse(hn::IsNaN(exponent), exponent, hn::Exp(tag<double>, exponent)));
    };
    const F32 base = hn::Abs(x);
    const F32 magnitude =
        hn::Combine(tag<float>, half(hn::PromoteUpperTo(tag<double>, base), hn::PromoteUpperTo(tag<double>, y)),
                    half(hn::PromoteLowerTo(tag<double>, base), hn::PromoteLowerTo(tag<double>, y)));
    const F32 halved = y * splat(0.5f);
    const F32 for_whole = hn::IfThenElse(hn::Round(halved) == halved, magnitude, hn::CopySignToAbs(magnitude, x));
    const auto undefined = hn::And(x < splat(0.f), hn::IsFinite(x));
    return hn::IfThenElse(hn::Round(y) == y, for_whole, hn::IfThenElse(undefined, splat(NAN), magnitude));
}

template <class V> SPINEL_INLINE V logistic(V x) {
    const V small = exp<false>(x | number(x, -0.)), one = number(x, 1);
    return hn::IfNegativeThenElse(x, small, one) / (one + small);
}

} // namespace spinel::cpu::SPINEL_TARGET::math
HWY_AFTER_NAMESPACE();
