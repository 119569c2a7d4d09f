// Softmax and the norms. Several rows are in hand at once, so that their arithmetic and memory traffic overlap.
#include "cpu/kernels/rows.hpp"

#include <cfloat>

#include "cpu/kernels/math.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

constexpr int together = 4; // rows, or parts of one row
constexpr float log2_e = 1.44269504f;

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

// Scores of several rows in step, or else one row in as many strands.
template <int Rows> SPINEL_INLINE void weigh(float *scores, Dim columns, Dim stride, float gain, bool guarded) {
    const float factor = gain * log2_e, least = -127 / factor;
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

void weigh_scores(float *scores, Dim rows, Dim columns, Dim stride, float gain, bool guarded) {
    if (!(gain > 0x1p-60f && gain < 0x1p60f)) { // it cannot join the exponent
        for (Dim row = 0; row < rows; ++row)
            for (Dim column = 0; column < columns; ++column) scores[row * stride + column] *= gain;
        gain = 1;
    }
    for (; rows >= together && columns <= 1024; rows -= together, scores += together * stride)
        weigh<together>(scores, columns, stride, gain, guarded);
    for (; rows > 0; --rows, scores += stride) weigh<1>(scores, columns, stride, gain, guarded);
}

// Three passes along each row. A pass has `take` for a vector, on one of two chains, and `end` for the row. One loop
// runs the first pass of a row, the second of the row before it and the third of the one before that.
template <class Passes> SPINEL_INLINE void run_pipeline(const RowJob &job, Passes passes) {
    const Dim columns = job.columns;
    for (Dim row = 0; row < job.rows + 2; ++row) {
        const auto sweep = [&](auto... pass) SPINEL_LAMBDA {
            const auto take = [&](int chain, Dim at, Dim count) SPINEL_LAMBDA {
                (passes.take(pass, job.source + (row - pass) * job.source_stride,
                             job.result + (row - pass) * job.result_stride, chain, at, count),
                 ...);
            };
            Dim at = 0;
            for (; at + 2 * lanes <= columns; at += 2 * lanes) take(0, at, lanes), take(1, at + lanes, lanes);
            if (at + lanes <= columns) take(0, at, lanes), at += lanes;
            if (at < columns) take(1, at, partial<float>(columns));
        };
        constexpr std::integral_constant<int, 0> first;
        constexpr std::integral_constant<int, 1> second;
        constexpr std::integral_constant<int, 2> third;
        const bool has_first = row < job.rows, has_second = row > 0 && row <= job.rows;
        if (has_first && row > 1) {
            sweep(first, second, third);
        } else {
            if (has_first) sweep(first);
            if (has_second) sweep(second);
            if (row > 1) sweep(third);
        }
        if (has_second) passes.end(second, row - 1);
        if (has_first) passes.end(first, row);
    }
}

SPINEL_INLINE F32 take_total(F32 (&parts)[2]) {
    const F32 total = hn::SumOfLanes(tag<float>, parts[0] + parts[1]);
    return parts[0] = parts[1] = splat(0.f), total;
}

struct SoftmaxPasses {
    F32 peaks[2], totals[2], peak, share;

    SPINEL_INLINE void take(int pass, const float *from, float *to, int chain, Dim at, Dim count) {
        if (pass == 2) return store(load(tag<float>, to + at, count) * share, tag<float>, to + at, count);
        const F32 x = count < lanes ? hn::LoadNOr(splat(-INFINITY), tag<float>, from + at, count)
                                    : hn::LoadU(tag<float>, from + at);
        if (pass == 0) return void(peaks[chain] = hn::Max(peaks[chain], x));
        const F32 weight = weight_of(x - peak, log2_e, -127 / log2_e);
        store(weight, tag<float>, to + at, count), totals[chain] = totals[chain] + weight;
    }
    SPINEL_INLINE void end(int pass, Dim /*row*/) {
        if (pass == 1) return void(share = splat(1.f) / take_total(totals));
        peak = hn::MaxOfLanes(tag<float>, hn::Max(peaks[0], peaks[1])), peaks[0] = peaks[1] = splat(-FLT_MAX);
    }
};

void softmax(const RowJob &job) {
    const F32 zero = splat(0.f), lowest = splat(-FLT_MAX);
    run_pipeline(RowJob(job), SoftmaxPasses{{lowest, lowest}, {zero, zero}, zero, zero});
}

// The variance is taken about the mean.
template <bool Scales, bool Shifts> struct NormPasses {
    const RowJob job;
    F32 sums[2], squares[2], mean, last_mean, factor;

    SPINEL_INLINE void take(int pass, const float *from, float *to, int chain, Dim at, Dim count) {
        F32 x = load(tag<float>, from + at, count);
        if (pass == 0) return void(sums[chain] = sums[chain] + x);
        if (pass == 1) {
            x = count < lanes ? hn::IfThenElseZero(hn::FirstN(tag<float>, count), x - mean) : x - mean;
            return void(squares[chain] = hn::MulAdd(x, x, squares[chain]));
        }
        x = Scales ? (x - last_mean) * factor : x - last_mean;
        const F32 gain = Scales ? load(tag<float>, job.scale + at, count) : factor;
        store(Shifts ? hn::MulAdd(x, gain, load(tag<float>, job.shift + at, count)) : x * gain, tag<float>, to + at,
              count);
    }
    SPINEL_INLINE void end(int pass, Dim row) {
        const F32 average = (pass ? take_total(squares) : take_total(sums)) / splat(float(job.columns));
        if (float *statistic = job.statistics[pass])
            statistic[row * job.statistics_strides[pass]] = hn::GetLane(average);
        if (pass)
            last_mean = mean, factor = splat(1.f) / hn::Sqrt(average + splat(job.epsilon));
        else if (job.centred)
            mean = average;
    }
};

void normalize(const RowJob &job) {
    const F32 zero = splat(0.f);
    with_constant<0, 1, 2, 3>(!!job.scale + 2 * !!job.shift, [&](auto given) SPINEL_LAMBDA {
        run_pipeline(RowJob(job),
                     NormPasses<given() % 2, given() / 2>{job, {zero, zero}, {zero, zero}, zero, zero, zero});
    });
}

} // namespace

const RowKernels row_kernels{softmax, normalize, weigh_scores};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
