#include "counted.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "cpu/isa.hpp"
#include "cpu/kernels/fusions.hpp"
#include "cpu/kernels/rows.hpp"
#include "cpu/kernels/window.hpp"
#include "cpu/kernels/winograd.hpp"
#include "cpu/threads/threads.hpp"

namespace test {
namespace {

using namespace spinel;
using namespace spinel::cpu;

constexpr Dim line_bytes = 64, arena_bytes = 1 << 30, lanes = 8;
char *const arena =
    static_cast<char *>(mmap(nullptr, arena_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
Dim used = 0;
std::vector<unsigned> visitors; // for each line, the last turn of a thread that touched it
unsigned turn = 1;
Burden burden;

void touch(const void *start, Dim bytes) {
    const auto first = Dim(reinterpret_cast<intptr_t>(start) - reinterpret_cast<intptr_t>(arena));
    if (first < 0 || first >= used) return;
    for (Dim line = first / line_bytes; line * line_bytes < std::min(first + bytes, used); ++line)
        burden.bytes += std::exchange(visitors[line], turn) != turn ? line_bytes : 0;
}
template <class T> void touch(const T *start, Dim rows, Dim stride, Dim length) {
    if (stride == length || stride == 0) return touch(start, (stride ? rows : 1) * length * Dim(sizeof(T)));
    for (Dim row = 0; row < rows; ++row) touch(start + row * stride, length * Dim(sizeof(T)));
}
void count(Dim rows, Dim columns, double cycles_per_vector) {
    burden.cycles += 20 + double(rows * ceil_div(columns, lanes)) * cycles_per_vector;
}
void take(const Values<float> &values, Dim rows, Dim columns) {
    touch(values.data, rows, values.row_stride, values.step ? columns : lanes);
}
void take(const Rows &rows, Dim columns) {
    for (Dim row = 0; row < rows.count; ++row) touch(rows.bytes(row), bytes_of(rows.type, columns));
    count(rows.count, columns, 2);
}
template <class T> void take(const Panels<T> &b, Dim words, Dim n) {
    if (b.panel_stride == lanes) return touch(b.data, words, b.depth_stride, n);
    for (Dim panel = 0; panel * lanes < n; ++panel) touch(b.at(0, panel), words, b.depth_stride, lanes);
}

// A step along K takes at least as long as loading the right side.
template <class T, bool Dots = false> void product(const Product<T> &p) {
    const Run whole{0, p.k};
    for (Dim item = 0; item < p.batch; ++item) {
        const T *const a = p.a + item * p.a_batch;
        for (const Run &run : p.a_rows ? p.a_runs : std::span(&whole, 1)) {
            for (Dim row = 0; p.a_depth == 1 && row < p.m; ++row)
                touch(a + (p.a_rows ? p.a_rows[row] : row * p.a_row) + run.offset, 4 * run.words);
            count(run.words, p.n, std::max(0.5 * double(p.m), 1.));
        }
        const Panels<const T> b{p.b.data + item * p.b_batch, p.b.depth_stride, p.b.panel_stride};
        Dots ? touch(b.data, p.n, b.panel_stride, p.k) : take(b, p.k, p.n);
        for (Dim row = 0; row < p.m; ++row)
            touch(p.c + item * p.c_batch + (p.c_rows ? p.c_rows[row] : row * p.c_row), 4 * p.n);
        count(p.m, p.n, 1);
    }
}

void window(const WindowRows<float> &rows) {
    for (const TapPhase &phase : rows.columns) {
        count(rows.count * phase.count, rows.channels, 1 + double(rows.outer.size() * phase.taps.size()) / 2);
        for (Dim row = 0; row < rows.count && !phase.taps.empty(); ++row) {
            const Image<const float> &from = rows.source;
            for (const Tap &outer : rows.outer)
                touch(from.data
                          + (outer.input + row * rows.source_step + phase.shift + phase.taps[0].input) * from.stride,
                      (phase.count - 1) * phase.step + std::ssize(phase.taps), from.stride, rows.channels);
            touch(rows.result.data + (phase.first + row * rows.result_step) * rows.result.stride, phase.count,
                  phase.period * rows.result.stride, rows.channels);
        }
    }
}

const Kernels &counted(const Kernels &real) {
    static const std::vector<ElementKernels<float>::Operation> operations(
        op_count + fusions.size(), [](const Values<float> *const *x, Dim rows, Dim columns, const Values<float> &to) {
            take(**x, rows, columns), take(to, rows, columns), count(rows, columns, 2);
        });
    static ElementKernels<float> f32 = real.f32;
    f32.operations = operations.data();
    f32.load = [](const Rows &from, Dim columns, float *, Dim) { take(from, columns); };
    f32.store = [](const float *, Dim, const Rows &to, Dim columns) { take(to, columns); };
    f32.fold = [](Op, Terms, const Values<float> &x, const Values<float> &, Dim rows, Dim columns,
                  const Values<float> &, bool, bool) { take(x, rows, columns), count(rows, columns, 1); };
    static PackKernels pack = real.pack;
    pack.transpose = [](const Rows &from, Dim words, void *, Dim) { take(from, words * 32 / bits_of(from.type)); };
    pack.transpose_out = [](const float *from, Dim from_stride, Dim rows, Dim words, float *to, Dim stride) {
        touch(from, rows, from_stride, words), touch(to, words, stride, rows), count(rows, words, 2);
    };
    pack.interleave = [](const Rows &from, Dim columns, const Words &) { take(from, columns); };
    static ProductKernels products = real.product;
    products.f32 = products.narrow = product<float>, products.s16 = products.small_bytes = product<int32_t>;
    products.dot = [](const Product<float> &p, DataType) { product<float, true>(p); };
    static DecodeKernels decode = real.decode;
    decode.multiply = [](const DecodingProduct &p) { take(p.b, p.k, p.n), count(p.k, p.n, 8 + 4 * double(p.m)); };
    decode.stream = [](const DecodingProduct &p) { take(p.b, p.k, p.n), count(p.k, p.n, double(p.m)); };
    decode.add_segment = [](const Segment &segment) { count(segment.rows, segment.columns, 2); };
    static const WindowKernels windows{window, real.window.f64};
    static const WinogradKernels winograd{[](const float *, Dim values, float *, Dim) { count(1, values, 50); },
                                          [](const float *const *pixels, Dim channels, float *, Dim) {
                                              for (const float *pixel : std::span(pixels, winograd_planes))
                                                  touch(pixel, 4 * channels);
                                              count(1, channels, 80);
                                          },
                                          [](const float *, Dim, Dim channels, float *, Dim, Dim, Dim, Dim,
                                             const Finish<float> &) { count(1, channels, 60); }};
    const auto along_rows = [](const RowJob &job) {
        touch(job.source, job.rows, job.source_stride, job.columns),
            touch(job.result, job.rows, job.result_stride, job.columns);
        count(job.rows, job.columns, 5);
    };
    static const RowKernels rows{along_rows, along_rows,
                                 [](float *, Dim rows, Dim columns, Dim, float, bool) { count(rows, columns, 10); }};
    static const Kernels all{real.name, real.lanes,           f32, real.f64, pack, products, decode, windows,
                             winograd,  real.multiply_sparse, rows};
    return all;
}

} // namespace

void *allocate_tensor(size_t bytes) {
    char *const start = arena + std::exchange(used, used + round_up(Dim(bytes), line_bytes));
    if (used > arena_bytes) std::abort();
    return visitors.resize(used / line_bytes), start;
}

void free_tensors() { used = 0; }

Burden take_burden() { return ++turn, std::exchange(burden, {}); }

} // namespace test

namespace spinel::cpu {
namespace avx2 {
extern const Kernels kernels;
}

void set_max_isa(dnnl_cpu_isa_t /*isa*/) {}

Processor detect_processor() {
    if (!__builtin_cpu_supports("avx2")) std::_Exit(77); // skipped
    return {dnnl_cpu_isa_avx2, test::counted(avx2::kernels), false, false, false, 32 << 10, 1 << 20};
}

// Bytes are those of each thread's own stretch of the tasks. For the time, each task goes to the first free thread.
void simulate(const Team &team, Dim tasks, FunctionRef<void(Dim)> body) asm(SPINEL_WRAPPED_SHARE);
void simulate(const Team &team, Dim tasks, FunctionRef<void(Dim)> body) {
    const test::Burden before = test::take_burden();
    std::vector<double> clocks(std::min<Dim>(team.size(), tasks));
    double most_bytes = 0;
    for (Dim thread = 0; thread < std::ssize(clocks); ++thread) {
        const Range own = Range{0, tasks}.share(thread, std::ssize(clocks));
        for (Dim task = own.begin; task < own.end; ++task)
            body(task), *std::ranges::min_element(clocks) += std::exchange(test::burden.cycles, 0);
        most_bytes = std::max(most_bytes, test::take_burden().bytes);
    }
    test::burden = {before.cycles + std::ranges::max(clocks), before.bytes + most_bytes};
}

} // namespace spinel::cpu
