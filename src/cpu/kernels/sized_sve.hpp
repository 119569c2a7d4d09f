// Highway's SVE operations, on vectors whose size the build fixes with -msve-vector-bits. Highway's own SVE vectors
// have no size, so they can form no arrays and have no operators.
#pragma once

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET::hn {

namespace sve = hwy::HWY_NAMESPACE;
using sve::FixedTag, sve::Half, sve::Lanes, sve::Rebind, sve::ScalableTag, sve::TFromD;

template <class T> struct Vector;
using RawMask = svbool_t __attribute__((arm_sve_vector_bits(SPINEL_VECTOR_BITS)));
struct Mask {
    RawMask raw;
};
HWY_INLINE svbool_t unsized(Mask mask) { return mask.raw; }
HWY_INLINE Mask sized(svbool_t mask) { return {mask}; }
template <class Other> HWY_INLINE Other unsized(Other other) { return other; }

#define SPINEL_SIZED_VECTOR(T, Native)                                               \
    template <> struct Vector<T> {                                                   \
        using Lane = T;                                                              \
        using Raw = Native __attribute__((arm_sve_vector_bits(SPINEL_VECTOR_BITS))); \
        Raw raw;                                                                     \
    };                                                                               \
    HWY_INLINE Native unsized(Vector<T> vector) { return vector.raw; }               \
    HWY_INLINE Vector<T> sized(Native vector) { return {vector}; }
SPINEL_SIZED_VECTOR(double, svfloat64_t)
SPINEL_SIZED_VECTOR(float, svfloat32_t)
SPINEL_SIZED_VECTOR(hwy::float16_t, svfloat16_t)
SPINEL_SIZED_VECTOR(int64_t, svint64_t)
SPINEL_SIZED_VECTOR(int32_t, svint32_t)
SPINEL_SIZED_VECTOR(int16_t, svint16_t)
SPINEL_SIZED_VECTOR(int8_t, svint8_t)
SPINEL_SIZED_VECTOR(uint64_t, svuint64_t)
SPINEL_SIZED_VECTOR(uint32_t, svuint32_t)
SPINEL_SIZED_VECTOR(uint16_t, svuint16_t)
SPINEL_SIZED_VECTOR(uint8_t, svuint8_t)

template <class D> using Vec = Vector<TFromD<D>>;
template <class V> using TFromV = typename V::Lane;
template <class V> using DFromV = ScalableTag<TFromV<V>>;
template <class D> constexpr size_t MaxLanes(D) {
    return SPINEL_VECTOR_BITS / 8 / sizeof(TFromD<D>);
} // of a whole vector

#define SPINEL_VECTOR(name) \
    template <class... A> HWY_INLINE auto name(A... a) { return sized(sve::name(unsized(a)...)); }
#define SPINEL_NO_VECTOR(name) \
    template <class... A> HWY_INLINE auto name(A... a) { return sve::name(unsized(a)...); }
#define SPINEL_NUMBERED(name) \
    template <int Number, class V> HWY_INLINE V name(V v) { return sized(sve::name<Number>(unsized(v))); }
#define SPINEL_OPERATOR(sign, operation)                                         \
    template <class T> HWY_INLINE auto operator sign(Vector<T> a, Vector<T> b) { \
        return sized(sve::operation(unsized(a), unsized(b)));                    \
    }

// clang-format off
SPINEL_OPERATOR(+, Add) SPINEL_OPERATOR(-, Sub) SPINEL_OPERATOR(*, Mul) SPINEL_OPERATOR(/, Div)
SPINEL_OPERATOR(&, And) SPINEL_OPERATOR(|, Or) SPINEL_OPERATOR(^, Xor)
SPINEL_OPERATOR(<, Lt) SPINEL_OPERATOR(>, Gt) SPINEL_OPERATOR(>=, Ge) SPINEL_OPERATOR(==, Eq)

SPINEL_NUMBERED(Broadcast) SPINEL_NUMBERED(ShiftLeft) SPINEL_NUMBERED(ShiftRight)

SPINEL_NO_VECTOR(AllFalse) SPINEL_NO_VECTOR(GetLane) SPINEL_NO_VECTOR(StoreInterleaved2)
SPINEL_NO_VECTOR(StoreInterleaved3) SPINEL_NO_VECTOR(StoreInterleaved4) SPINEL_NO_VECTOR(StoreN) SPINEL_NO_VECTOR(StoreU)

SPINEL_VECTOR(Abs) SPINEL_VECTOR(And) SPINEL_VECTOR(BitCast) SPINEL_VECTOR(BitwiseIfThenElse) SPINEL_VECTOR(Clamp)
SPINEL_VECTOR(Combine) SPINEL_VECTOR(ConcatEven) SPINEL_VECTOR(ConcatLowerLower) SPINEL_VECTOR(ConcatOdd)
SPINEL_VECTOR(ConcatUpperUpper) SPINEL_VECTOR(ConvertTo) SPINEL_VECTOR(CopySignToAbs) SPINEL_VECTOR(DemoteTo)
SPINEL_VECTOR(Exp) SPINEL_VECTOR(Gt) SPINEL_VECTOR(IfNegativeThenElse) SPINEL_VECTOR(IfThenElse)
SPINEL_VECTOR(IfThenElseZero) SPINEL_VECTOR(IfThenZeroElse) SPINEL_VECTOR(InterleaveEvenBlocks)
SPINEL_VECTOR(InterleaveLower) SPINEL_VECTOR(InterleaveOddBlocks) SPINEL_VECTOR(InterleaveUpper)
SPINEL_VECTOR(InterleaveWholeLower) SPINEL_VECTOR(InterleaveWholeUpper) SPINEL_VECTOR(IsFinite) SPINEL_VECTOR(IsNaN)
SPINEL_VECTOR(LoadDup128) SPINEL_VECTOR(LoadN) SPINEL_VECTOR(LoadNOr) SPINEL_VECTOR(LoadU) SPINEL_VECTOR(Log)
SPINEL_VECTOR(Log1p) SPINEL_VECTOR(LowerHalf) SPINEL_VECTOR(Lt) SPINEL_VECTOR(Max) SPINEL_VECTOR(Min)
SPINEL_VECTOR(MulAdd) SPINEL_VECTOR(MulHigh) SPINEL_VECTOR(NearestInt) SPINEL_VECTOR(Or) SPINEL_VECTOR(PromoteLowerTo)
SPINEL_VECTOR(PromoteTo) SPINEL_VECTOR(PromoteUpperTo) SPINEL_VECTOR(RebindMask) SPINEL_VECTOR(Reverse)
SPINEL_VECTOR(Reverse2) SPINEL_VECTOR(Reverse4) SPINEL_VECTOR(Reverse8) SPINEL_VECTOR(Round) SPINEL_VECTOR(Set)
SPINEL_VECTOR(Sqrt) SPINEL_VECTOR(TestBit) SPINEL_VECTOR(TruncateTo) SPINEL_VECTOR(UpperHalf) SPINEL_VECTOR(VecFromMask)
SPINEL_VECTOR(WidenMulPairwiseAdd) SPINEL_VECTOR(Xor3) SPINEL_VECTOR(FirstN) SPINEL_VECTOR(MaxOfLanes)
SPINEL_VECTOR(IsEitherNaN) SPINEL_VECTOR(MulSub) SPINEL_VECTOR(SumOfLanes)
// clang-format on

#define SPINEL_LOAD_INTERLEAVED(count)                                                                              \
    template <class D, class... V> HWY_INLINE void LoadInterleaved##count(D, const float *from, V &...v) {          \
        const auto tuple = svld##count(svptrue_b32(), from);                                                        \
        [&]<int... Index>(std::integer_sequence<int, Index...>)                                                     \
            HWY_ATTR { ((v = sized(svget##count(tuple, Index))), ...); }(std::make_integer_sequence<int, count>()); \
    }
                                                                                SPINEL_LOAD_INTERLEAVED(2)
                                                                                    SPINEL_LOAD_INTERLEAVED(3)
                                                                                        SPINEL_LOAD_INTERLEAVED(4)

} // namespace spinel::cpu::SPINEL_TARGET::hn
HWY_AFTER_NAMESPACE();
