// What each operation of an Expression does to vectors.
#pragma once

#include "cpu/kernels/math.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {

template <Op Operation, class V> SPINEL_INLINE V compute(V x, V y, V z) {
    using enum Op;
    const V zero = math::number(x, 0), one = math::number(x, 1);
    if constexpr (Operation == abs)
        return hn::Abs(x);
    else if constexpr (Operation == sqrt)
        return hn::Sqrt(x);
    else if constexpr (Operation == round)
        return hn::Round(x);
    else if constexpr (Operation == exp)
        return math::exp(x);
    else if constexpr (Operation == expm1)
        return math::expm1(x);
    else if constexpr (Operation == log)
        return math::log(x);
    else if constexpr (Operation == log1p)
        return math::log1p(x);
    else if constexpr (Operation == tanh)
        return math::tanh(x);
    else if constexpr (Operation == logistic)
        return math::logistic(x);
    else if constexpr (Operation == normal_cdf)
        return math::normal_cdf(x);
    else if constexpr (Operation == add)
        return x + y;
    else if constexpr (Operation == subtract)
        return x - y;
    else if constexpr (Operation == multiply)
        return x * y;
    else if constexpr (Operation == divide)
        return x / y;
    else if constexpr ((Operation == max || Operation == min) && HWY_ARCH_X86) // all ones are a NaN
        return (Operation == max ? at_least(x, y) : at_most(x, y)) | hn::VecFromMask(hn::DFromV<V>(), hn::IsNaN(y));
    else if constexpr (Operation == max)
        return hn::IfThenElse(hn::IsNaN(y), y, at_least(x, y));
    else if constexpr (Operation == min)
        return hn::IfThenElse(hn::IsNaN(y), y, at_most(x, y));
    else if constexpr (Operation == pow)
        return math::pow(x, y);
    else if constexpr (Operation == greater)
        return hn::IfThenElseZero(x > y, one);
    else if constexpr (Operation == greater_equal)
        return hn::IfThenElseZero(x >= y, one);
    else if constexpr (Operation == equal)
        return hn::IfThenElseZero(x == y, one);
    else if constexpr (Operation == not_equal)
        return hn::IfThenZeroElse(x == y, one);
    else if constexpr (Operation == gate)
        return hn::IfThenZeroElse(y == zero, x * y);
    else if constexpr (Operation == leaky_relu)
        return hn::IfThenElse(x < zero, hn::IfThenZeroElse(y == zero, x * y), x);
    else if constexpr (Operation == multiply_add)
        return hn::MulAdd(x, y, z);
    else
        return hn::IfThenElse(x == zero, z, y);
}

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
