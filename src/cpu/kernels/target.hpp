// What every kernel source starts from. The build names one Highway target, and the namespace SPINEL_TARGET for it.
// No compiler flag names an instruction set, so code shared with the rest of the library stays portable.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cpu/kernels/kernels.hpp"
#if HWY_TARGET_IS_SVE
#include "cpu/kernels/sized_sve.hpp"
#endif

#define SPINEL_INLINE [[gnu::always_inline]] inline
#define SPINEL_LAMBDA __attribute__((always_inline)) HWY_ATTR
#ifdef __SANITIZE_ADDRESS__ // instrumented copies of each body would take minutes to compile
#define SPINEL_UNROLL
#else
#define SPINEL_UNROLL _Pragma("GCC unroll 16")
#endif

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {

#if !HWY_TARGET_IS_SVE
namespace hn = hwy::HWY_NAMESPACE;
#endif

template <class T> constexpr hn::ScalableTag<T> tag{};
template <class T> using Vec = hn::Vec<hn::ScalableTag<T>>;
template <class T> constexpr Dim lanes_of = hn::MaxLanes(tag<T>);
// As many lanes of a narrower type as a vector has floats.
template <class T> constexpr hn::Rebind<T, hn::ScalableTag<float>> narrow{};

using F32 = Vec<float>;
using U32 = Vec<uint32_t>;
using I32 = Vec<int32_t>;
constexpr Dim lanes = lanes_of<float>;
constexpr int registers = HWY_ARCH_X86 && lanes < 16 ? 16 : 32;

template <class T> SPINEL_INLINE Vec<T> splat(T value) { return hn::Set(tag<T>, value); }
template <class T, class V> SPINEL_INLINE Vec<T> bits_as(V vector) { return hn::BitCast(tag<T>, vector); }

// Touch only the first `count` lanes in memory; the other lanes load as zeros.
template <class D> SPINEL_INLINE hn::Vec<D> load(D d, const hn::TFromD<D> *from, Dim count) {
    return HWY_LIKELY(count >= Dim(hn::Lanes(d))) ? hn::LoadU(d, from) : hn::LoadN(d, from, count);
}
template <class D> SPINEL_INLINE void store_part(hn::Vec<D> vector, D d, hn::TFromD<D> *to, Dim count) {
    if constexpr (HWY_TARGET != HWY_AVX2 || sizeof(*to) < 4) {
        hn::StoreN(vector, d, to, count);
    } else if constexpr (constexpr Dim some = hn::MaxLanes(D()) / 2; some > 0) { // AMD's masked stores take 25 cycles
        constexpr hn::Half<D> half;
        auto rest = hn::LowerHalf(half, vector);
        if (count & some) hn::StoreU(rest, half, to), to += some, rest = hn::UpperHalf(half, vector);
        store_part(rest, half, to, count);
    }
}
template <class D> SPINEL_INLINE void store(hn::Vec<D> vector, D d, hn::TFromD<D> *to, Dim count) {
    HWY_LIKELY(count >= Dim(hn::Lanes(d))) ? hn::StoreU(vector, d, to) : store_part(vector, d, to, count);
}

// Keeps the compiler from deriving each address anew, which needs more registers than there are.
template <class T> SPINEL_INLINE T *in_register(T *pointer) {
    asm volatile("" : "+r"(pointer));
    return pointer;
}

// Hides how a vector was made, so that the compiler does not make it again for each use.
template <class V> SPINEL_INLINE V shared_by_uses(V vector) {
#if HWY_ARCH_X86
    asm("" : "+v"(vector.raw));
#else
    asm("" : "+w"(vector.raw));
#endif
    return vector;
}

// a * b + sum, in the register of the sum. With only 16 of them, the compiler's other choices spill.
template <class V> SPINEL_INLINE V add_product(V sum, V a, V b) {
#if HWY_TARGET == HWY_AVX2
    if constexpr (std::is_same_v<V, F32>)
        asm("vfmadd231ps %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    else
        asm("vfmadd231pd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    return sum;
#else
    return hn::MulAdd(a, b, sum);
#endif
}

// max and min that return x where it is NaN.
template <class V> SPINEL_INLINE V at_least(V x, V low) {
    if constexpr (HWY_ARCH_X86)
        return hn::Max(low, x);
    else
        return hn::IfThenElse(hn::Lt(x, low), low, x);
}
template <class V> SPINEL_INLINE V at_most(V x, V high) {
    if constexpr (HWY_ARCH_X86)
        return hn::Min(high, x);
    else
        return hn::IfThenElse(hn::Gt(x, high), high, x);
}

// Applies a Finish to a tile of sums that starts at `column`, and stores it. `each` visits the sums with their offsets
// in c, their columns in the tile, and the number of those.
template <class T, class Each> SPINEL_INLINE void finish_sums(const Finish<T> &finish, Dim column, T *c, Each &&each) {
    using V = Vec<T>;
    if constexpr (std::is_integral_v<T>) {
        if (finish.beta)
            each([&](V &sum, Dim at, Dim, Dim count) SPINEL_LAMBDA { sum = sum + load(tag<T>, c + at, count); });
    } else {
        if (const T alpha = finish.alpha; alpha != 1)
            each([&](V &sum, Dim, Dim, Dim) SPINEL_LAMBDA { sum = sum * splat(alpha); });
        if (const T *scales = finish.scales)
            each([&](V &sum, Dim, Dim own, Dim count)
                     SPINEL_LAMBDA { sum = sum * load(tag<T>, scales + column + own, count); });
        if (const T beta = finish.beta; beta != 0)
            each([&](V &sum, Dim at, Dim, Dim count)
                     SPINEL_LAMBDA { sum = hn::MulAdd(load(tag<T>, c + at, count), splat(beta), sum); });
        if (const T *bias = finish.bias)
            each([&](V &sum, Dim, Dim own, Dim count)
                     SPINEL_LAMBDA { sum = sum + load(tag<T>, bias + column + own, count); });
        if (finish.clamped)
            each([&](V &sum, Dim, Dim, Dim)
                     SPINEL_LAMBDA { sum = at_most(at_least(sum, splat(finish.low)), splat(finish.high)); });
    }
    each([&](V &sum, Dim at, Dim, Dim count) SPINEL_LAMBDA { store(sum, tag<T>, c + at, count); });
}

// Tells the compiler that `count` is less than a vector, so that loads and stores of that many need no test.
template <class T> SPINEL_INLINE Dim partial(Dim count) { return count & (lanes_of<T> - 1); }

// Calls `body` with the start and length of each vector of `count` values.
template <class T, class Body> SPINEL_INLINE void for_each_vector(Dim count, Body &&body) {
    Dim at = 0;
    for (; at + lanes_of<T> <= count; at += lanes_of<T>) body(at, lanes_of<T>);
    if (at < count) body(at, partial<T>(count));
}

// Calls `body` with the one of `Choices` that equals `value`, as a compile-time constant.
template <auto... Choices, class Body> SPINEL_INLINE void with_constant(auto value, Body &&body) {
    (void)((value == Choices && (body(std::integral_constant<decltype(Choices), Choices>()), true)) || ...);
}

// Calls `body` with each of 0 to Count - 1, as compile-time constants.
template <int Count, class Body> SPINEL_INLINE void unrolled(Body &&body) {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(body);
        body(std::integral_constant<int, Count - 1>());
    }
}

void load_f32(const Rows &from, Dim columns, float *to, Dim stride);
void load_f64(const Rows &from, Dim columns, double *to, Dim stride);
void store_f32(const float *from, Dim stride, const Rows &to, Dim columns);
void store_f64(const double *from, Dim stride, const Rows &to, Dim columns);
template <class T>
void fold(Op op, Terms terms, const Values<T> &x, const Values<T> &y, Dim rows, Dim columns, const Values<T> &total,
          bool fresh, bool by_lane);
template <class T> void tile_product(const Product<T> &product);
void multiply_sparse(const SparseRows &sparse);
extern const ElementKernels<float> f32_kernels;
extern const ElementKernels<double> f64_kernels;
extern const PackKernels pack_kernels;
extern const ProductKernels product_kernels;
extern const DecodeKernels decode_kernels;
extern const RowKernels row_kernels;
extern const WindowKernels window_kernels;
extern const WinogradKernels winograd_kernels;
extern const Kernels kernels;

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
