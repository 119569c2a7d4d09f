// Sums and maxima over taps, and Winograd's transforms.
#include "cpu/kernels/window.hpp"

#include "cpu/kernels/target.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

using Kind = Window::Kind;

// `Pixels` outputs of a span by `Vectors` vectors of channels, the last of which has `last` lanes.
template <class T, Kind Operation, bool Winners, int Pixels, int Vectors>
SPINEL_INLINE void window_tile(const WindowRow<T> &row, const TapSpan &span, Dim output, Dim channel, Dim last) {
    constexpr Dim width = lanes_of<T>;
    const auto columns_of = [&](int vector) SPINEL_LAMBDA { return vector == Vectors - 1 ? last : width; };
    const auto each = [&](auto &&visit) SPINEL_LAMBDA {
        SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) SPINEL_UNROLL for (int i = 0; i < Pixels; ++i) visit(i, j);
    };
    const bool empty = row.outer.empty() || span.taps.empty();
    Vec<T> sums[Pixels][Vectors], ids[Pixels][Vectors];
    each([&](int i, int j) SPINEL_LAMBDA {
        sums[i][j] = splat<T>(Operation != Kind::max ? 0 : empty ? row.lowest : -INFINITY);
        if constexpr (Winners) ids[i][j] = splat(empty ? T(0) : T(row.outer[0].id + span.taps[0].id));
    });
    const Dim shift = span.shift(output), stride = row.source_stride;
    const Dim filter_stride = row.other_stride;
    const T *const filter = one_of(Operation, Kind::filtered, Kind::grouped) ? row.other + channel : nullptr;
    const auto factor = [&](const Tap &outer, const Tap &tap, Dim member, int j) SPINEL_LAMBDA {
        const Dim id = outer.id + tap.id + member;
        if constexpr (one_of(Operation, Kind::filtered, Kind::grouped))
            return load(tag<T>, filter + id * filter_stride + j * width, columns_of(j));
        else
            return splat(Operation == Kind::sum ? T(outer.coefficient * tap.coefficient) : T(id));
    };
    const auto take = [&](int i, int j, Vec<T> x, Vec<T> number) SPINEL_LAMBDA {
        if constexpr (Operation == Kind::max && !Winners && HWY_ARCH_X86) { // all ones are a NaN
            sums[i][j] = at_least(sums[i][j], x) | hn::VecFromMask(tag<T>, hn::IsNaN(x));
        } else if constexpr (Operation == Kind::max) {
            const auto wins = hn::Or(x > sums[i][j], hn::IsNaN(x));
            sums[i][j] = hn::IfThenElse(wins, x, sums[i][j]);
            if constexpr (Winners) ids[i][j] = hn::IfThenElse(wins, number, ids[i][j]);
        } else {
            sums[i][j] = hn::MulAdd(x, number, sums[i][j]);
        }
    };
    // Three taps as far apart as the outputs, or half as far, share their inputs.
    const Tap *const begin = span.taps.data(), *const end = begin + span.taps.size(), *singles = begin;
    constexpr bool shares = Pixels > 1 && !Winners && one_of(Operation, Kind::sum, Kind::filtered, Kind::max);
    const Dim gap = shares && end - begin >= 3 ? begin[1].input - begin[0].input : 0;
    if (shares && one_of(span.step, gap, 2 * gap))
        while (end - singles >= 3 && singles[1].input - singles[0].input == gap
               && singles[2].input - singles[1].input == gap)
            singles += 3;
    const auto for_each_tap = [&](const Tap *from, const Tap *to, int step, Dim next, auto &&visit) SPINEL_LAMBDA {
        if (from == to) return;
        for (const Tap &outer : row.outer)
            for (const Tap *tap = from; tap != to; tap += step) {
                const Dim position = outer.input + tap->input + shift;
                const T *const source = in_register(row.source + position * stride + channel);
                SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) {
                    const T *pixel = source;
                    visit(outer, tap, position, j, [&]() SPINEL_LAMBDA {
                        return load(tag<T>, std::exchange(pixel, in_register(pixel + next)) + j * width, columns_of(j));
                    });
                }
            }
    };
    if constexpr (shares)
        with_constant<1, 2>(gap == span.step ? 1 : 2, [&](auto apart) SPINEL_LAMBDA {
            for_each_tap(begin, singles, 3, gap * stride,
                         [&](const Tap &outer, const Tap *tap, Dim, int j, auto &&next_input) SPINEL_LAMBDA {
                             const Vec<T> numbers[] = {factor(outer, tap[0], 0, j), factor(outer, tap[1], 0, j),
                                                       factor(outer, tap[2], 0, j)};
                             constexpr int inputs = (Pixels - 1) * decltype(apart)::value + 3;
                             SPINEL_UNROLL for (int i = 0; i < inputs; ++i) {
                                 const Vec<T> x = next_input();
                                 SPINEL_UNROLL for (int t = 0; t < 3;
                                                    ++t) if (i >= t && (i - t) % apart == 0 && i - t < Pixels * apart)
                                     take((i - t) / apart, j, x, numbers[t]);
                             }
                         });
        });
    for_each_tap(
        singles, end, 1, span.step * stride,
        [&](const Tap &outer, const Tap *tap, Dim position, int j, auto &&next_input) SPINEL_LAMBDA {
            constexpr int members = Operation == Kind::grouped ? Window::group : 1;
            Vec<T> numbers[members];
            SPINEL_UNROLL for (int member = 0; member < members; ++member) numbers[member] =
                factor(outer, *tap, member * row.member_step, j);
            SPINEL_UNROLL for (int i = 0; i < Pixels; ++i) {
                const Vec<T> x = next_input();
                if constexpr (Operation == Kind::grouped) {
                    unrolled<members>([&](auto member)
                                          SPINEL_LAMBDA { take(i, j, hn::Broadcast<member()>(x), numbers[member()]); });
                } else if constexpr (Operation == Kind::routed) {
                    const T *route = row.other + (position + i * span.step) * row.other_stride + channel + j * width;
                    sums[i][j] = sums[i][j] + hn::IfThenElseZero(load(tag<T>, route, columns_of(j)) == numbers[0], x);
                } else {
                    take(i, j, x, numbers[0]);
                }
            }
        });
    const Dim first = (output - row.outputs.begin) * row.result_stride + channel, result_stride = row.result_stride;
    if (const Dim divisor = row.divisor * span.divisor; Operation == Kind::sum && divisor > 1) {
        if (row.divides_exactly)
            each([&](int i, int j) SPINEL_LAMBDA { sums[i][j] = sums[i][j] / splat(T(divisor)); });
        else
            each([&, reciprocal = 1 / T(divisor)](int i, int j)
                     SPINEL_LAMBDA { sums[i][j] = sums[i][j] * splat(reciprocal); });
    }
    if constexpr (Winners)
        each([&](int i, int j) SPINEL_LAMBDA {
            store(ids[i][j], tag<T>, row.winners + first + i * result_stride + j * width, columns_of(j));
        });
    finish_sums(row.finish, channel, row.result + first, [&](auto &&visit) SPINEL_LAMBDA {
        each([&](int i, int j)
                 SPINEL_LAMBDA { visit(sums[i][j], i * result_stride + j * width, j * width, columns_of(j)); });
    });
}

template <class T, Kind Operation, bool Winners, int Pixels>
[[gnu::noinline]] void window_pixels(const WindowRow<T> &row, const TapSpan &span, Dim output) {
    constexpr Dim width = lanes_of<T>;
    constexpr int room = registers * 3 / 4 / (Winners ? 2 : 1) / Pixels,
                  vectors = sizeof(T) == 8 || room < 2                               ? 1
                            : room < 4 || (Operation == Kind::grouped && Pixels > 3) ? 2
                                                                                     : 4;
    Dim channel = 0;
    if constexpr (vectors > 1)
        for (; channel + vectors * width <= row.channels; channel += vectors * width)
            window_tile<T, Operation, Winners, Pixels, vectors>(row, span, output, channel, width);
    for (; channel + width <= row.channels; channel += width)
        window_tile<T, Operation, Winners, Pixels, 1>(row, span, output, channel, width);
    if (channel < row.channels)
        window_tile<T, Operation, Winners, Pixels, 1>(row, span, output, channel, partial<T>(row.channels));
}

// A plain sum with few taps, whose addresses and weights then stay in registers for all the channels.
template <int Outer, int Inner>
SPINEL_INLINE void weigh_pixel(const WindowRow<float> &row, const TapSpan &span, Dim output) {
    const float *sources[Outer * Inner];
    F32 weights[Outer * Inner];
    SPINEL_UNROLL for (int i = 0; i < Outer * Inner; ++i) {
        const Tap &outer = row.outer[i / Inner], &tap = span.taps[i % Inner];
        sources[i] = row.source + (outer.input + tap.input + span.shift(output)) * row.source_stride;
        weights[i] = splat(float(outer.coefficient * tap.coefficient));
    }
    float *const result = row.result + (output - row.outputs.begin) * row.result_stride;
    for_each_vector<float>(row.channels, [&](Dim at, Dim count) SPINEL_LAMBDA {
        F32 sum = splat(0.f);
        SPINEL_UNROLL for (int i = 0; i < Outer * Inner; ++i) sum =
            hn::MulAdd(load(tag<float>, sources[i] + at, count), weights[i], sum);
        store(sum, tag<float>, result + at, count);
    });
}

// Takes the spans from `span` on for as long as they are short and have one or two taps, as in upsampling.
template <int Outer>
[[gnu::noinline]] void weigh_spans(const WindowRow<float> &given, const TapSpan *&next, Dim &reached) {
    const WindowRow<float> row = given;
    const TapSpan *span = next;
    Dim output = reached;
    for (; output < row.outputs.end && span->outputs.size() < 6 && span->divisor == 1 && span->taps.size() - 1 < 2;
         ++span)
        for (const Dim end = std::min(span->outputs.end, row.outputs.end); output < end; ++output)
            span->taps.size() == 1 ? weigh_pixel<Outer, 1>(row, *span, output)
                                   : weigh_pixel<Outer, 2>(row, *span, output);
    next = span, reached = output;
}

template <class T, Kind Operation, bool Winners = false> void window_channels(const WindowRow<T> &row) {
    Dim output = row.outputs.begin;
    [[maybe_unused]] const Finish<T> &finish = row.finish;
    for (const TapSpan *span = row.spans; output < row.outputs.end; ++span) {
        if constexpr (sizeof(T) == 4 && Operation == Kind::sum) {
            if (row.divisor == 1 && finish.alpha == 1 && finish.beta == 0 && !finish.scales && !finish.bias
                && !finish.clamped)
                with_constant<1, 2, 4>(int(row.outer.size()),
                                       [&](auto outer) SPINEL_LAMBDA { weigh_spans<outer()>(row, span, output); });
            if (output == row.outputs.end) return;
        }
        [[maybe_unused]] const Dim first = output, end = std::min(span->outputs.end, row.outputs.end);
        if constexpr (sizeof(T) == 4 && Operation != Kind::routed) {
            for (; end - output >= 6; output += 6) window_pixels<T, Operation, Winners, 6>(row, *span, output);
            // A last tile may overlap the one before it, where that is harmless.
            for (const Dim least = end - first >= 3 && finish.beta == 0 ? 2 : 3; end - output >= least; output += 3)
                window_pixels<T, Operation, Winners, 3>(row, *span, output = std::min(output, end - 3));
        }
        for (; output < end; ++output) window_pixels<T, Operation, Winners, 1>(row, *span, output);
    }
}

template <class T> void window(const WindowRow<T> &row) {
    if (row.winners) return window_channels<T, Kind::max, true>(row);
    if constexpr (sizeof(T) == 4)
        if (row.kind == Kind::grouped) return window_channels<T, Kind::grouped>(row);
    with_constant<Kind::sum, Kind::filtered, Kind::max, Kind::routed>(
        row.kind, [&](auto kind) SPINEL_LAMBDA { window_channels<T, kind()>(row); });
}

// Applies a one-dimensional transform down the columns of a square and then along its rows.
template <int Inputs, int Outputs, class Read, class Transform, class Write>
SPINEL_INLINE void both_ways(Read &&read, Transform &&transform, Write &&write) {
    F32 middle[Outputs][Inputs], line[Inputs], result[Outputs];
    SPINEL_UNROLL for (int x = 0; x < Inputs; ++x) {
        SPINEL_UNROLL for (int y = 0; y < Inputs; ++y) line[y] = read(y, x);
        transform(line, result);
        SPINEL_UNROLL for (int y = 0; y < Outputs; ++y) middle[y][x] = result[y];
    }
    SPINEL_UNROLL for (int y = 0; y < Outputs; ++y) transform(middle[y], result), write(y, result);
}

SPINEL_INLINE F32 add_times(F32 sum, float factor, F32 x) { return hn::MulAdd(splat(factor), x, sum); }

// The transforms evaluate at 0, 1, -1, 2, -2 and infinity (Lavin and Gray, 2016).
void transform_filter(const float *taps, Dim count, float *to, Dim stride) {
    const auto evaluate = [](const F32 *g, F32 *u) SPINEL_LAMBDA {
        const F32 near = (g[0] + g[2]) * splat(-1.f / 6), far = add_times(g[0] * splat(1.f / 24), 1.f / 6, g[2]);
        u[0] = g[0] * splat(0.25f), u[5] = g[2];
        u[1] = add_times(near, -1.f / 6, g[1]), u[2] = add_times(near, 1.f / 6, g[1]);
        u[3] = add_times(far, 1.f / 12, g[1]), u[4] = add_times(far, -1.f / 12, g[1]);
    };
    for (Dim at = 0; at < count; at += lanes)
        both_ways<3, winograd_patch>(
            [&](int y, int x) SPINEL_LAMBDA { return hn::LoadU(tag<float>, taps + (3 * y + x) * count + at); },
            evaluate,
            [&](int y, const F32 *u) SPINEL_LAMBDA {
                SPINEL_UNROLL for (int x = 0; x < winograd_patch; ++x)
                    hn::StoreU(u[x], tag<float>, to + (y * winograd_patch + x) * stride + at);
            });
}

void transform_patch(const float *const *pixels, Dim channels, float *to, Dim stride) {
    const auto evaluate = [](const F32 *d, F32 *v) SPINEL_LAMBDA {
        const F32 near_even = add_times(d[4], -4, d[2]), near_odd = add_times(d[3], -4, d[1]), far_even = d[4] - d[2],
                  far_odd = d[3] - d[1];
        v[0] = add_times(add_times(d[4], -5, d[2]), 4, d[0]), v[5] = add_times(add_times(d[5], -5, d[3]), 4, d[1]);
        v[1] = near_even + near_odd, v[2] = near_even - near_odd;
        v[3] = add_times(far_even, 2, far_odd), v[4] = add_times(far_even, -2, far_odd);
    };
    for_each_vector<float>(channels, [&](Dim at, Dim count) SPINEL_LAMBDA {
        both_ways<winograd_patch, winograd_patch>(
            [&](int y, int x) SPINEL_LAMBDA { return load(tag<float>, pixels[y * winograd_patch + x] + at, count); },
            evaluate,
            [&](int y, const F32 *v) SPINEL_LAMBDA {
                SPINEL_UNROLL for (int x = 0; x < winograd_patch; ++x)
                    hn::StoreU(v[x], tag<float>, to + (y * winograd_patch + x) * stride + at);
            });
    });
}

void restore_tile(const float *from, Dim stride, Dim channels, float *to, Dim rows, Dim row_stride, Dim columns,
                  Dim column_stride, const Finish<float> &finish) {
    const auto interpolate = [](const F32 *m, F32 *y) SPINEL_LAMBDA {
        const F32 near_sum = m[1] + m[2], near_difference = m[1] - m[2], far_sum = m[3] + m[4],
                  far_difference = m[3] - m[4];
        y[0] = m[0] + near_sum + far_sum, y[1] = add_times(near_difference, 2, far_difference);
        y[2] = add_times(near_sum, 4, far_sum), y[3] = add_times(near_difference, 8, far_difference) + m[5];
    };
    for_each_vector<float>(channels, [&](Dim at, Dim count) SPINEL_LAMBDA {
        both_ways<winograd_patch, winograd_tile>(
            [&](int y, int x)
                SPINEL_LAMBDA { return hn::LoadU(tag<float>, from + (y * winograd_patch + x) * stride + at); },
            interpolate,
            [&](int y, F32 *sums) SPINEL_LAMBDA {
                if (y >= rows) return;
                finish_sums(finish, 0, to, [&](auto &&visit) SPINEL_LAMBDA {
                    SPINEL_UNROLL for (int x = 0; x < winograd_tile; ++x) if (x < columns)
                        visit(sums[x], y * row_stride + x * column_stride + at, at, count);
                });
            });
    });
}

} // namespace

const WindowKernels window_kernels{window<float>, window<double>, transform_filter, transform_patch, restore_tile};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
