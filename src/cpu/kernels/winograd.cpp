// Winograd's transforms.
#include "cpu/kernels/winograd.hpp"
#include "cpu/kernels/target.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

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

const WinogradKernels winograd_kernels{transform_filter, transform_patch, restore_tile};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
