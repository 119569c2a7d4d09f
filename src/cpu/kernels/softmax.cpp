// Softmax over rows that are in the cache. Each pass takes several rows, so that their chains of operations overlap.
#include <cfloat>

#include "cpu/kernels/math.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

constexpr int together = 4; // rows, or parts of one row

// 2^(x * factor) for a power of at most 0. `least` is the x of 2^-127, which gives 0.
SPINEL_INLINE F32 weight_of(F32 x, float factor, float least) {
    x = at_least(x, splat(least));
    const math::Power power(x, factor);
    const F32 rest = hn::MulSub(x, splat(factor), power.value);
    F32 curve = splat(0.00132647303f);
    SPINEL_UNROLL for (const float coefficient : {0.00967151812f, 0.0555073379f, 0.24022242f, 0.693146978f, 1.f})
        curve = hn::MulAdd(curve, rest, splat(coefficient));
    return curve * power.over(splat(1.f));
}

// Several rows in step, or else one row in as many strands.
template <int Rows> SPINEL_INLINE void normalize(float *scores, Dim columns, Dim stride, float gain, bool guarded) {
    const float factor = gain * 1.44269504f, least = -127 / factor;
    const Dim whole = round_down(columns, lanes);
    const auto tail = hn::FirstN(tag<float>, partial<float>(columns));
    const F32 hidden = splat(-INFINITY);
    const auto sweep = [&](auto &&visit) SPINEL_LAMBDA {
        Dim at = 0;
        if constexpr (Rows == 1)
            for (; at + together * lanes <= whole; at += together * lanes)
                SPINEL_UNROLL for (int i = 0; i < together; ++i)
                    visit(i, scores + at + i * lanes, hn::LoadU(tag<float>, scores + at + i * lanes));
        for (; at < whole; at += lanes)
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i)
                visit(i, scores + i * stride + at, hn::LoadU(tag<float>, scores + i * stride + at));
        if (whole < columns)
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i)
                visit(i, scores + i * stride + at,
                      hn::IfThenElse(tail, hn::LoadU(tag<float>, scores + i * stride + at), hidden));
    };
    F32 peaks[together], totals[together];
    SPINEL_UNROLL for (int i = 0; i < together; ++i) peaks[i] = splat(-FLT_MAX), totals[i] = splat(0.f);

    sweep([&](int i, float *, F32 x) SPINEL_LAMBDA { peaks[i] = hn::Max(peaks[i], x); });
    if constexpr (Rows == 1) peaks[0] = hn::Max(hn::Max(peaks[0], peaks[1]), hn::Max(peaks[2], peaks[3]));
    SPINEL_UNROLL for (int i = 0; i < together; ++i) peaks[i] =
        i < Rows ? hn::MaxOfLanes(tag<float>, peaks[i]) : peaks[0];

    sweep([&](int i, float *place, F32 x) SPINEL_LAMBDA {
        const F32 weight = weight_of(x - peaks[i], factor, least);
        hn::StoreU(weight, tag<float>, place), totals[i] = totals[i] + weight;
    });
    if constexpr (Rows == 1) totals[0] = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    SPINEL_UNROLL for (int i = 0; i < together; ++i) totals[i] =
        i < Rows ? splat(1.f) / at_least(hn::SumOfLanes(tag<float>, totals[i]), splat(float(guarded))) : totals[0];

    sweep([&](int i, float *place, F32 weight) SPINEL_LAMBDA { hn::StoreU(weight * totals[i], tag<float>, place); });
}

} // namespace

void softmax(float *scores, Dim rows, Dim columns, Dim stride, float gain, bool guarded) {
    if (!(gain > 0x1p-60f && gain < 0x1p60f)) { // it cannot join the exponent
        for (Dim row = 0; row < rows; ++row)
            for (Dim column = 0; column < columns; ++column) scores[row * stride + column] *= gain;
        gain = 1;
    }
    for (; rows >= together && columns <= 1024; rows -= together, scores += together * stride)
        normalize<together>(scores, columns, stride, gain, guarded);
    for (; rows > 0; --rows, scores += stride) normalize<1>(scores, columns, stride, gain, guarded);
}

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
