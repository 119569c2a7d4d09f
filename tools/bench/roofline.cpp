#include "bench/roofline.hpp"

#include <algorithm>
#include <barrier>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

namespace spinel::tool {
namespace {

constexpr int chains = 12, steps = 1 << 17, streams = 4;
struct alignas(64) Line {
    float values[16];
};
volatile float seed = 0.5f;
thread_local volatile float sink;

// With no lines to read, it multiplies. Returns the operations or the bytes.
template <class Vector>
[[gnu::always_inline]] inline double work_in_vectors(const std::vector<Line> &lines, int passes) {
    constexpr size_t width = sizeof(Vector);
    Vector sums[chains];
    for (Vector &sum : sums) sum = Vector{} + seed;
    const Vector factor = Vector{} + seed, *data = reinterpret_cast<const Vector *>(lines.data());
    const size_t length = lines.size() * sizeof(Line) / width / streams;
    for (int step = 0; step < steps && lines.empty(); ++step)
#pragma GCC unroll 12
        for (Vector &sum : sums) sum = sum * factor + factor;
    for (int pass = 0; pass < passes; ++pass)
        for (size_t i = 0; i < length; i += 2)
#pragma GCC unroll 8
            for (size_t j = 0; j < 2 * streams; ++j) sums[j] += data[j / 2 * length + i + j % 2];
#pragma GCC unroll 12
    for (const Vector &sum : sums) sink = sum[0];
    return lines.empty() ? 2.0 * chains * steps * width / sizeof(float) : double(passes * lines.size() * sizeof(Line));
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double work_in_64(const std::vector<Line> &lines, int passes) {
    return work_in_vectors<float __attribute__((vector_size(64)))>(lines, passes);
}
[[gnu::target("avx2,fma")]] double work_in_32(const std::vector<Line> &lines, int passes) {
    return work_in_vectors<float __attribute__((vector_size(32)))>(lines, passes);
}
#endif

double work(const std::vector<Line> &lines, int passes) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return work_in_64(lines, passes);
    if (__builtin_cpu_supports("fma")) return work_in_32(lines, passes);
#endif
    return work_in_vectors<float __attribute__((vector_size(16)))>(lines, passes);
}

// Of all threads at once, in the best of some rounds.
double rate(int threads, double bytes, int rounds) {
    using Clock = std::chrono::steady_clock;
    const auto count = size_t(std::ceil(bytes / threads / sizeof(Line) / (2 * streams))) * 2 * streams;
    const int passes = count ? int(std::ceil(16e6 / double(count * sizeof(Line)))) : 0;
    std::vector<double> amounts(threads);
    double best = 0;
    std::barrier meeting(threads, [&, last = Clock::now()]() mutable noexcept {
        const std::chrono::duration<double> elapsed = Clock::now() - std::exchange(last, Clock::now());
        best = std::max(best, amounts[0] * threads / elapsed.count());
    });
    std::vector<std::jthread> team;
    team.reserve(threads);
    for (double &amount : amounts)
        team.emplace_back([&] {
            const std::vector<Line> lines(count, Line{{1}});
            meeting.arrive_and_wait();
            for (int round = 0; round < rounds; ++round) amount = work(lines, passes), meeting.arrive_and_wait();
        });
    team.clear();
    return best;
}

} // namespace

Roofline::Roofline(int threads) : threads(threads), peak_flops(rate(threads, 0, 300)) {}

double Roofline::seconds(double flops, double bytes) {
    const int size = int(4 * std::log2(std::clamp(bytes, 16e3, 1e9)));
    if (!read_rates_.contains(size)) read_rates_[size] = rate(threads, std::exp2(size / 4.), bytes > 1e8 ? 4 : 20);
    return std::max(flops / peak_flops, bytes / read_rates_[size]);
}

} // namespace spinel::tool
