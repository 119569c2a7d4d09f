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
    const Dim shift = span.shift(output), stride = row.source_stride, next = span.step * stride;
    for (const Tap &outer : row.outer)
        for (const Tap &tap : span.taps) {
            const Dim position = outer.input + tap.input + shift, id = outer.id + tap.id;
            const T *source = row.source + position * stride + channel;
            const Vec<T> number = splat(Operation == Kind::sum ? T(outer.coefficient * tap.coefficient) : T(id));
            Vec<T> filter = number;
            each([&](int i, int j) SPINEL_LAMBDA {
                const Vec<T> x = load(tag<T>, source + i * next + j * width, columns_of(j));
                Vec<T> &sum = sums[i][j];
                if constexpr (Operation == Kind::max) {
                    const auto wins = hn::Or(x > sum, hn::IsNaN(x));
                    sum = hn::IfThenElse(wins, x, sum);
                    if constexpr (Winners) ids[i][j] = hn::IfThenElse(wins, number, ids[i][j]);
                } else if constexpr (Operation == Kind::routed) {
                    const T *route = row.other + (position + i * span.step) * row.other_stride + channel + j * width;
                    sum = sum + hn::IfThenElseZero(load(tag<T>, route, columns_of(j)) == number, x);
                } else {
                    if (Operation == Kind::filtered && i == 0)
                        filter = load(tag<T>, row.other + id * row.other_stride + channel + j * width, columns_of(j));
                    sum = hn::MulAdd(x, filter, sum);
                }
            });
        }
    const Dim first = (output - row.outputs.begin) * row.result_stride + channel, result_stride = row.result_stride;
    if (const Dim divisor = row.divisor * span.divisor; Operation == Kind::sum && divisor > 1)
        each([&](int i, int j) SPINEL_LAMBDA { sums[i][j] = sums[i][j] / splat(T(divisor)); });
    if constexpr (Winners)
        each([&](int i, int j) SPINEL_LAMBDA {
            store(ids[i][j], tag<T>, row.winners + first + i * result_stride + j * width, columns_of(j));
        });
    finish_sums(row.finish, row.finish.bias ? row.finish.bias + channel : nullptr, row.result + first,
                [&](auto &&visit) SPINEL_LAMBDA {
                    each([&](int i, int j) SPINEL_LAMBDA {
                        visit(sums[i][j], i * result_stride + j * width, j * width, columns_of(j));
                    });
                });
}

template <class T, Kind Operation, bool Winners, int Vectors, bool Partial>
[[gnu::noinline]] void window_columns(const WindowRow<T> &row, Dim channel) {
    constexpr int pixels = sizeof(T) == 8 ? 1 : std::min(8, registers / (Winners ? 4 : 2) / Vectors);
    const Dim last = Partial ? partial<T>(row.channels) : lanes_of<T>;
    Dim output = row.outputs.begin;
    for (const TapSpan *span = row.spans; output < row.outputs.end; ++span) {
        const Dim end = std::min(span->outputs.end, row.outputs.end);
        if constexpr (pixels > 1)
            for (; output + pixels <= end; output += pixels)
                window_tile<T, Operation, Winners, pixels, Vectors>(row, *span, output, channel, last);
        for (; output < end; ++output)
            window_tile<T, Operation, Winners, 1, Vectors>(row, *span, output, channel, last);
    }
}

template <class T, Kind Operation, bool Winners = false> void window_channels(const WindowRow<T> &row) {
    constexpr Dim width = lanes_of<T>;
    Dim channel = 0;
    if constexpr (sizeof(T) == 4) {
        for (; channel + 4 * width <= row.channels; channel += 4 * width)
            window_columns<T, Operation, Winners, 4, false>(row, channel);
        if (channel + 2 * width <= row.channels)
            window_columns<T, Operation, Winners, 2, false>(row, channel), channel += 2 * width;
    }
    for (; channel + width <= row.channels; channel += width)
        window_columns<T, Operation, Winners, 1, false>(row, channel);
    if (channel < row.channels) window_columns<T, Operation, Winners, 1, true>(row, channel);
}

template <class T> void window(const WindowRow<T> &row) {
    if (row.winners) return window_channels<T, Kind::max, true>(row);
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
                finish_sums(finish, finish.bias, to, [&](auto &&visit) SPINEL_LAMBDA {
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
