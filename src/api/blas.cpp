// The BLAS calls, with and without a threadpool.
#include "ops/blas.hpp"

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_threadpool.h>

#include <array>

#include "api/guard.hpp"
#include "core/verbose.hpp"
#include "cpu/contract/direct.hpp"
#include "cpu/program.hpp"
#include "cpu/threads/pool.hpp"

using namespace spinel;
using api::guard;
using ops::Gemm;

namespace {

using Buffers = std::array<const void *, Gemm::buffer_count>;

// The calling thread's latest programs. A caller that works block by block repeats a few shapes.
class Programs {
public:
    // A call made while the thread is ending, or from within another call, keeps its program to itself.
    static void run(const Gemm &gemm, void *const *buffers, const cpu::Threads &threads) {
        thread_local bool unavailable = false;
        if (unavailable) return cpu::HostProgram(gemm.plan()).run(buffers, threads);
        thread_local Programs programs(unavailable);
        const cpu::HostProgram &program = programs.find(gemm);
        const std::unique_ptr<bool, void (*)(bool *)> in_use(&(unavailable = true), [](bool *flag) { *flag = false; });
        program.run(buffers, threads);
    }

    explicit Programs(bool &unavailable) : unavailable_(unavailable) {}
    Programs(const Programs &) = delete;
    ~Programs() { unavailable_ = true; }

private:
    const cpu::HostProgram &find(const Gemm &gemm) {
        for (const auto &[key, program] : entries_)
            if (key == gemm && program) return *program;
        auto &[key, program] = entries_[oldest_++ % entries_.size()];
        program = std::make_unique<cpu::HostProgram>(gemm.plan());
        key = gemm;
        return *program;
    }

    std::array<std::pair<Gemm, std::unique_ptr<cpu::HostProgram>>, 16> entries_{};
    size_t oldest_ = 0;
    bool &unavailable_;
};

[[gnu::always_inline]] inline bool has_work(const Gemm &gemm, const void *a, const void *b, const void *c) {
    gemm.check();
    if (gemm.m == 0 || gemm.n == 0) return false;
    if (gemm.k > 0) api::not_null(a, "A"), api::not_null(b, "B");
    return api::not_null(c, "C");
}

void run(const Gemm &gemm, const Buffers &buffers, const cpu::Threads &threads) {
    Programs::run(gemm, const_cast<void *const *>(buffers.data()), threads);
}

// The line is in the form that oneDNN keeps for these calls.
[[gnu::cold, gnu::noinline]] void print_call(const Gemm &gemm, double start) {
    if (!is_verbose(Verbose::exec, "gemm_api")) return;
    print_timed(start, [&] {
        const bool real = gemm.a_type == dnnl_f32, by_column = Gemm::transposes(gemm.transa),
                   along_k = Gemm::transposes(gemm.transb);
        const auto unless = [](const char *name, auto value, auto usual) {
            return value == usual ? "" : text(name, value, ' ');
        };
        return text("primitive,exec,cpu,gemm_api,,undef,src_", gemm.a_type, "::blocked:", by_column ? "ba" : "ab",
                    ":f0 wei_", real ? "f32" : "s8", "::blocked:", along_k ? "ba" : "ab", ":f0 dst_",
                    real ? "f32" : "s32", "::blocked:ab:f0,", unless("lda:", gemm.lda, by_column ? gemm.m : gemm.k),
                    unless("ldb:", gemm.ldb, along_k ? gemm.k : gemm.n),
                    unless("attr-scales:src:common:", gemm.alpha, 1), unless("attr-post-ops:sum:", gemm.beta, 0), ",,",
                    gemm.m, 'x', gemm.k, ':', gemm.k, 'x', gemm.n);
    });
}

[[gnu::always_inline]] inline void multiply(const Gemm &gemm, const float *a, const float *b, float *c,
                                            const cpu::Threads &threads) {
    // A tiny product takes less time than finding its program.
    constexpr Dim tiny = 64;
    const bool by_column = Gemm::transposes(gemm.transa), along_k = Gemm::transposes(gemm.transb);
    if ((gemm.m | gemm.n | gemm.k) >= (along_k ? tiny / 4 : tiny) || gemm.alpha == 0 || gemm.k == 0)
        return run(gemm, {a, b, c}, threads);
    const cpu::Kernels &use = cpu::kernels();
    cpu::Product<float> product{gemm.m,
                                gemm.n,
                                gemm.k,
                                a,
                                by_column ? 1 : gemm.lda,
                                by_column ? gemm.lda : 1,
                                {b, gemm.ldb, along_k ? gemm.ldb : use.lanes},
                                c,
                                gemm.ldc};
    product.finish.alpha = gemm.alpha, product.finish.beta = gemm.beta;
    if (!along_k)
        use.product.f32(product);
    else if (!by_column && gemm.m * gemm.n <= tiny)
        use.product.dot(product, dnnl_f32);
    else
        cpu::multiply_transposing(product);
}

[[gnu::always_inline]] inline void sgemm(const Gemm &gemm, const float *a, const float *b, float *c,
                                         const cpu::Threads &threads) {
    if (!has_work(gemm, a, b, c)) return;
    const double start = start_of(Verbose::exec);
    multiply(gemm, a, b, c, threads);
    if (start != 0) print_call(gemm, start);
}

template <class A>
void integer_gemm(Gemm gemm, const A *a, A a_offset, const int8_t *b, int8_t b_offset, int32_t *c,
                  const int32_t *c_offsets, const cpu::Threads &threads) {
    gemm.a_type = std::is_signed_v<A> ? dnnl_s8 : dnnl_u8, gemm.has_a_offset = a_offset, gemm.has_b_offset = b_offset;
    if (!has_work(gemm, a, b, c)) return;
    if (api::deref(c_offsets, "co") == 0 && one_of(gemm.offsetc, 'F', 'f')) gemm.offsetc = 0;
    const double start = start_of(Verbose::exec);
    run(gemm, {a, b, c, &a_offset, &b_offset, c_offsets}, threads);
    if (start != 0) print_call(gemm, start);
}

cpu::PoolThreads on(void *pool) { return cpu::PoolThreads(static_cast<cpu::Pool *>(pool)); }

} // namespace

dnnl_status_t dnnl_sgemm(char transa, char transb, Dim M, Dim N, Dim K, float alpha, const float *A, Dim lda,
                         const float *B, Dim ldb, float beta, float *C, Dim ldc) {
    return guard(__func__,
                 [&] { sgemm({M, N, K, lda, ldb, ldc, alpha, beta, transa, transb}, A, B, C, cpu::default_threads); });
}

dnnl_status_t dnnl_threadpool_interop_sgemm(char transa, char transb, Dim M, Dim N, Dim K, float alpha, const float *A,
                                            Dim lda, const float *B, Dim ldb, float beta, float *C, Dim ldc,
                                            void *threadpool) {
    return guard(__func__,
                 [&] { sgemm({M, N, K, lda, ldb, ldc, alpha, beta, transa, transb}, A, B, C, on(threadpool)); });
}

#define SPINEL_INTEGER_GEMM(name, A_TYPE, threads, ...)                                                           \
    dnnl_status_t name(char transa, char transb, char offsetc, Dim M, Dim N, Dim K, float alpha, const A_TYPE *A, \
                       Dim lda, A_TYPE ao, const int8_t *B, Dim ldb, int8_t bo, float beta, int32_t *C, Dim ldc,  \
                       const int32_t *co __VA_OPT__(, ) __VA_ARGS__) {                                            \
        return guard(__func__, [&] {                                                                              \
            integer_gemm({M, N, K, lda, ldb, ldc, alpha, beta, transa, transb, offsetc}, A, ao, B, bo, C, co,     \
                         threads);                                                                                \
        });                                                                                                       \
    }
SPINEL_INTEGER_GEMM(dnnl_gemm_u8s8s32, uint8_t, cpu::default_threads)
SPINEL_INTEGER_GEMM(dnnl_gemm_s8s8s32, int8_t, cpu::default_threads)
SPINEL_INTEGER_GEMM(dnnl_threadpool_interop_gemm_u8s8s32, uint8_t, on(threadpool), void *threadpool)
SPINEL_INTEGER_GEMM(dnnl_threadpool_interop_gemm_s8s8s32, int8_t, on(threadpool), void *threadpool)
