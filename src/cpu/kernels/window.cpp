// Sums and maxima over taps.
#include "cpu/kernels/window.hpp"

#include "cpu/kernels/target.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

using Kind = Window::Kind;

// Outputs with the same taps, along a row or down a column. All distances are in positions.
struct Line {
    const TapPhase &phase;
    Dim shift, step, output, period;
    // Three taps as far apart as the outputs, or half as far, share their inputs. The others start here.
    const Tap *singles = phase.taps.data();
    Dim gap = 0;

    void find_triples() {
        const Tap *const end = singles + phase.taps.size();
        if (end - singles >= 3) gap = singles[1].input - singles[0].input;
        while (one_of(step, gap, 2 * gap) && end - singles >= 3 && singles[1].input - singles[0].input == gap
               && singles[2].input - singles[1].input == gap)
            singles += 3;
    }
};

// `Pixels` outputs from `index` on, by `Vectors` vectors from `vector` on, the last of which has `last` lanes.
template <class T, Kind Operation, bool Winners, int Pixels, int Vectors>
SPINEL_INLINE void window_tile(const WindowRows<T> &rows, const Line &line, Dim index, Dim vector, Dim last) {
    constexpr Dim width = lanes_of<T>;
    constexpr bool filters = one_of(Operation, Kind::filtered, Kind::grouped);
    const auto columns_of = [&](int own) SPINEL_LAMBDA { return own == Vectors - 1 ? last : width; };
    const auto each = [&](auto &&visit) SPINEL_LAMBDA {
        SPINEL_UNROLL for (int i = 0; i < Pixels; ++i) SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) visit(i, j);
    };
    const Tap *const begin = line.phase.taps.data(), *const end = begin + line.phase.taps.size();
    const bool empty = rows.outer.empty() || begin == end;
    Vec<T> sums[Pixels][Vectors], ids[Pixels][Vectors];
    each([&](int i, int j) SPINEL_LAMBDA {
        sums[i][j] = splat<T>(Operation != Kind::max ? 0 : empty ? rows.lowest : -INFINITY);
        if constexpr (Winners) ids[i][j] = splat(empty ? T(0) : T(rows.outer[0].id + begin->id));
    });
    const Dim shift = line.shift + index * line.step, stride = rows.source.stride, other_stride = rows.other.stride,
              apart = rows.source.vector_stride;
    const T *const first = rows.source.data + vector * apart, *const other = filters || Operation == Kind::routed
                                                                                 ? rows.other.data + vector * width
                                                                                 : nullptr;
    const auto factor = [&](const Tap &outer, const Tap &tap, Dim member, int j) SPINEL_LAMBDA {
        const Dim id = outer.id + tap.id + member;
        if constexpr (filters)
            return load(tag<T>, other + id * other_stride + j * width, columns_of(j));
        else
            return splat(Operation == Kind::sum ? T(outer.coefficient * tap.coefficient) : T(id));
    };
    const auto take = [&](int i, int j, Vec<T> x, Vec<T> number) SPINEL_LAMBDA {
        if constexpr (Operation == Kind::max && !Winners && HWY_ARCH_X86) { // all ones are a NaN
            x = shared_by_uses(x);
            sums[i][j] = at_least(sums[i][j], x) | hn::VecFromMask(tag<T>, hn::IsNaN(x));
        } else if constexpr (Operation == Kind::max) {
            const auto wins = hn::Or(x > sums[i][j], hn::IsNaN(x));
            sums[i][j] = hn::IfThenElse(wins, x, sums[i][j]);
            if constexpr (Winners) ids[i][j] = hn::IfThenElse(wins, number, ids[i][j]);
        } else {
            sums[i][j] = hn::MulAdd(x, number, sums[i][j]);
        }
    };
    const auto for_each_tap = [&](const Tap *from, const Tap *to, int step, Dim next, auto &&visit) SPINEL_LAMBDA {
        if (from == to) return;
        for (const Tap &outer : rows.outer)
            for (const Tap *tap = from; tap != to; tap += step) {
                const Dim position = outer.input + tap->input + shift;
                const T *const source = in_register(first + position * stride);
                SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) {
                    const T *pixel = source + j * apart;
                    visit(outer, tap, position, j, [&]() SPINEL_LAMBDA {
                        return load(tag<T>, Pixels > 1 ? std::exchange(pixel, in_register(pixel + next)) : pixel,
                                    columns_of(j));
                    });
                }
            }
    };
    constexpr bool shares = Pixels > 1 && !Winners && one_of(Operation, Kind::sum, Kind::filtered, Kind::max);
    if constexpr (shares)
        with_constant<1, 2>(line.gap == line.step ? 1 : 2, [&](auto spacing) SPINEL_LAMBDA {
            for_each_tap(begin, line.singles, 3, line.gap * stride,
                         [&](const Tap &outer, const Tap *tap, Dim, int j, auto &&next_input) SPINEL_LAMBDA {
                             const Vec<T> numbers[] = {factor(outer, tap[0], 0, j), factor(outer, tap[1], 0, j),
                                                       factor(outer, tap[2], 0, j)};
                             constexpr int inputs = (Pixels - 1) * decltype(spacing)::value + 3;
                             SPINEL_UNROLL for (int i = 0; i < inputs; ++i) {
                                 const Vec<T> x = next_input();
                                 SPINEL_UNROLL for (int t = 0; t < 3; ++t) {
                                     if (i >= t && (i - t) % spacing == 0 && i - t < Pixels * spacing)
                                         take((i - t) / spacing, j, x, numbers[t]);
                                 }
                             }
                         });
        });
    for_each_tap(shares ? line.singles : begin, end, 1, line.step * stride,
                 [&](const Tap &outer, const Tap *tap, Dim position, int j, auto &&next_input) SPINEL_LAMBDA {
                     constexpr int members = Operation == Kind::grouped ? Window::group : 1;
                     Vec<T> numbers[members];
                     SPINEL_UNROLL for (int member = 0; member < members; ++member) numbers[member] =
                         factor(outer, *tap, member * rows.member_step, j);
                     SPINEL_UNROLL for (int i = 0; i < Pixels; ++i) {
                         const Vec<T> x = next_input();
                         if constexpr (Operation == Kind::grouped) {
                             unrolled<members>([&](auto member) SPINEL_LAMBDA {
                                 take(i, j, hn::Broadcast<member()>(x), numbers[member()]);
                             });
                         } else if constexpr (Operation == Kind::routed) {
                             const T *route = other + (position + i * line.step) * other_stride + j * width;
                             sums[i][j] =
                                 sums[i][j] + hn::IfThenElseZero(load(tag<T>, route, columns_of(j)) == numbers[0], x);
                         } else {
                             take(i, j, x, numbers[0]);
                         }
                     }
                 });
    if (const Dim divisor = rows.divisor * line.phase.divisor; Operation == Kind::sum && divisor > 1) {
        if (rows.divides_exactly)
            each([&](int i, int j) SPINEL_LAMBDA { sums[i][j] = sums[i][j] / splat(T(divisor)); });
        else
            each([&, reciprocal = 1 / T(divisor)](int i, int j)
                     SPINEL_LAMBDA { sums[i][j] = sums[i][j] * splat(reciprocal); });
    }
    const Image<T> &result = in_register(&rows)->result; // or addresses are derived early, and wait on the stack
    const Dim next = line.period * result.stride, across = result.vector_stride,
              start = line.output * result.stride + index * next + vector * across;
    if constexpr (Winners)
        each([&](int i, int j) SPINEL_LAMBDA {
            store(ids[i][j], tag<T>, rows.winners + start + i * next + j * across, columns_of(j));
        });
    finish_sums(rows.finish, vector * width, result.data + start, [&](auto &&visit) SPINEL_LAMBDA {
        each([&](int i, int j) SPINEL_LAMBDA { visit(sums[i][j], i * next + j * across, j * width, columns_of(j)); });
    });
}

template <class T, Kind Operation, bool Winners, int Pixels>
[[gnu::noinline]] void window_pixels(const WindowRows<T> &rows, const Line &line, Range indices) {
    constexpr Dim width = lanes_of<T>;
    constexpr int room = registers * 3 / 4 / (Winners ? 2 : 1) / Pixels,
                  vectors = sizeof(T) == 8 || room < 2                               ? 1
                            : room < 4 || (Operation == Kind::grouped && Pixels > 3) ? 2
                                                                                     : 4;
    const Dim whole = rows.channels / width;
    for (Dim index = indices.begin; index < indices.end; index += Pixels) {
        Dim vector = 0;
        if constexpr (vectors > 1)
            for (; vector + vectors <= whole; vector += vectors)
                window_tile<T, Operation, Winners, Pixels, vectors>(rows, line, index, vector, width);
        if constexpr (vectors > 2 && Pixels > 1 && Operation == Kind::filtered)
            if (vector + 2 <= whole)
                window_tile<T, Operation, Winners, Pixels, 2>(rows, line, index, vector, width), vector += 2;
        for (; vector < whole; ++vector)
            window_tile<T, Operation, Winners, Pixels, 1>(rows, line, index, vector, width);
        if (partial<T>(rows.channels))
            window_tile<T, Operation, Winners, Pixels, 1>(rows, line, index, vector, partial<T>(rows.channels));
    }
}

// One output at a time, with the addresses and weights of its few taps in registers for all the channels.
template <Kind Operation, int Count>
[[gnu::noinline]] void stream_line(const WindowRows<float> &rows, const Line &line, Dim count) {
    const Dim stride = rows.source.stride, apart = rows.source.vector_stride, across = rows.result.vector_stride,
              channels = rows.channels, step = line.step * stride, next = line.period * rows.result.stride;
    const float *sources[Count];
    F32 weights[Count];
    const Tap *outer = rows.outer.data(), *tap = line.phase.taps.data();
    SPINEL_UNROLL for (int i = 0; i < Count; ++i) {
        sources[i] = rows.source.data + (outer->input + tap->input + line.shift) * stride;
        weights[i] = splat(float(outer->coefficient * tap->coefficient));
        if (++tap == line.phase.taps.data() + line.phase.taps.size()) tap = line.phase.taps.data(), ++outer;
    }
    const F32 share = splat(1 / float(rows.divisor * line.phase.divisor));
    float *result = rows.result.data + line.output * rows.result.stride;
    for (Dim start = 0; count > 0; --count, start += step, result += next) {
        Dim from = start;
        float *to = result;
        for_each_vector<float>(channels, [&](Dim, Dim valid) SPINEL_LAMBDA {
            F32 x[Count], total;
            SPINEL_UNROLL for (int i = 0; i < Count; ++i) x[i] = load(tag<float>, sources[i] + from, valid);
            if constexpr (Operation == Kind::sum) {
                F32 parts[]{x[0] * weights[0], Count > 1 ? x[1 % Count] * weights[1 % Count] : x[0]};
                SPINEL_UNROLL for (int i = 2; i < Count; ++i) parts[i % 2] = hn::MulAdd(x[i], weights[i], parts[i % 2]);
                total = (Count > 1 ? parts[0] + parts[1] : parts[0]) * share;
            } else {
                total = x[0];
                F32 invalid = splat(0.f); // all ones are a NaN
                SPINEL_UNROLL for (int i = 1; i < Count; ++i) {
                    total = at_least(total, x[i] = shared_by_uses(x[i]));
                    if (i % 2 == 0 || i == Count - 1)
                        invalid = invalid | hn::VecFromMask(tag<float>, hn::IsEitherNaN(x[i], x[i - 1]));
                }
                total = total | invalid;
            }
            store(total, tag<float>, to, valid), from += apart, to += across;
        });
    }
}

template <class T, Kind Operation, bool Winners = false> void window_rows(const WindowRows<T> &rows) {
    constexpr bool may_stream = sizeof(T) == 4 && !Winners && one_of(Operation, Kind::sum, Kind::max);
    const Finish<T> &finish = rows.finish;
    const bool is_plain = may_stream && finish.alpha == 1 && finish.beta == 0 && !finish.scales && !finish.bias
                          && !finish.clamped && !(Operation == Kind::sum && rows.divides_exactly),
               is_wide = rows.source.vector_stride == lanes && rows.channels >= 4 * lanes;
    const auto run = [&](Line line, Dim count) SPINEL_LAMBDA {
        if constexpr (may_stream) {
            const size_t taps = rows.outer.size() * line.phase.taps.size();
            if (is_plain && one_of(taps, 1U, 2U, 3U, 4U, 6U, 8U, 9U) && (is_wide || taps <= 4 || count < 3))
                return with_constant<1, 2, 3, 4, 6, 8, 9>(
                    int(taps), [&](auto own) SPINEL_LAMBDA { stream_line<Operation, own()>(rows, line, count); });
        }
        Dim index = 0;
        if constexpr (sizeof(T) == 4)
            if (count >= 3) {
                line.find_triples(), index = round_down(count, 6);
                if (index) window_pixels<T, Operation, Winners, 6>(rows, line, {0, index});
                // A last tile may overlap the one before it, where that is harmless.
                for (; count - index >= (finish.beta == 0 ? 2 : 3); index += 3)
                    index = std::min(index, count - 3),
                    window_pixels<T, Operation, Winners, 3>(rows, line, {index, index + 3});
            }
        if (index < count) window_pixels<T, Operation, Winners, 1>(rows, line, {index, count});
    };
    const Dim fewest = rows.count >= 3 ? 3 : 0; // fewer outputs of a row go down their columns instead
    for (Dim row = 0; row < rows.count; ++row)
        for (const TapPhase &phase : rows.columns)
            if (phase.count >= fewest)
                run({phase, phase.shift + row * rows.source_step, phase.step, phase.first + row * rows.result_step,
                     phase.period},
                    phase.count);
    for (const TapPhase &phase : rows.columns)
        for (Dim i = 0; i < phase.count && phase.count < fewest; ++i)
            run({phase, phase.shift + i * phase.step, rows.source_step, phase.first + i * phase.period,
                 rows.result_step},
                rows.count);
}

template <class T> void window(const WindowRows<T> &rows) {
    if (rows.winners) return window_rows<T, Kind::max, true>(rows);
    if constexpr (sizeof(T) == 4)
        if (rows.kind == Kind::grouped) return window_rows<T, Kind::grouped>(rows);
    with_constant<Kind::sum, Kind::filtered, Kind::max, Kind::routed>(
        rows.kind, [&](auto kind) SPINEL_LAMBDA { window_rows<T, kind()>(rows); });
}

} // namespace

const WindowKernels window_kernels{window<float>, window<double>};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
