// The C++ API for primitives. Failures throw dnnl::error.
//
//     dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
//     dnnl::stream queue(cpu);
//     dnnl::matmul product(dnnl::matmul::primitive_desc(cpu, a.get_desc(), b.get_desc(), c.get_desc()));
//     product.execute(queue, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}});
//     queue.wait();
#pragma once

#include "oneapi/dnnl/detail/convolutions.hpp"
#include "oneapi/dnnl/detail/copies.hpp"
#include "oneapi/dnnl/detail/elementwise.hpp"
#include "oneapi/dnnl/detail/products.hpp"
#include "oneapi/dnnl/detail/reductions.hpp"
#include "oneapi/dnnl/detail/rnn.hpp"
#include "oneapi/dnnl/detail/windows.hpp"

namespace dnnl {

// The BLAS calls, on row-major matrices: see dnnl.h. They return their status and never throw.
inline status sgemm(char transa, char transb, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K, float alpha, const float *A,
                    dnnl_dim_t lda, const float *B, dnnl_dim_t ldb, float beta, float *C, dnnl_dim_t ldc) {
    return status(dnnl_sgemm(transa, transb, M, N, K, alpha, A, lda, B, ldb, beta, C, ldc));
}
inline status gemm_u8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K,
                           float alpha, const uint8_t *A, dnnl_dim_t lda, uint8_t ao, const int8_t *B, dnnl_dim_t ldb,
                           int8_t bo, float beta, int32_t *C, dnnl_dim_t ldc, const int32_t *co) {
    return status(dnnl_gemm_u8s8s32(transa, transb, offsetc, M, N, K, alpha, A, lda, ao, B, ldb, bo, beta, C, ldc, co));
}
inline status gemm_s8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K,
                           float alpha, const int8_t *A, dnnl_dim_t lda, int8_t ao, const int8_t *B, dnnl_dim_t ldb,
                           int8_t bo, float beta, int32_t *C, dnnl_dim_t ldc, const int32_t *co) {
    return status(dnnl_gemm_s8s8s32(transa, transb, offsetc, M, N, K, alpha, A, lda, ao, B, ldb, bo, beta, C, ldc, co));
}

using version_t = dnnl_version_t;
inline const version_t *version() { return dnnl_version(); }

// Process-wide settings: see dnnl.h and dnnl_common.h.
inline status set_verbose(int level) { return status(dnnl_set_verbose(level)); }
inline bool verbose_profiling_enabled() {
    return c_api::fetch<int>("could not read the verbose mode", dnnl_verbose_profiling_enabled);
}

inline fpmath_mode get_default_fpmath_mode() {
    return fpmath_mode(
        c_api::fetch<dnnl_fpmath_mode_t>("could not get the default fpmath mode", dnnl_get_default_fpmath_mode));
}
inline status set_default_fpmath_mode(fpmath_mode mode) {
    return status(c_api::attempt(dnnl_set_default_fpmath_mode, mode));
}

inline cpu_isa get_effective_cpu_isa() { return cpu_isa(dnnl_get_effective_cpu_isa()); }
inline status set_max_cpu_isa(cpu_isa isa) { return status(c_api::attempt(dnnl_set_max_cpu_isa, isa)); }
inline cpu_isa_hints get_cpu_isa_hints() { return cpu_isa_hints(dnnl_get_cpu_isa_hints()); }
inline status set_cpu_isa_hints(cpu_isa_hints hints) { return status(c_api::attempt(dnnl_set_cpu_isa_hints, hints)); }

inline int get_primitive_cache_capacity() {
    return c_api::fetch<int>("could not get the primitive cache's capacity", dnnl_get_primitive_cache_capacity);
}
inline void set_primitive_cache_capacity(int capacity) {
    c_api::call("could not set the primitive cache's capacity", dnnl_set_primitive_cache_capacity, capacity);
}

inline status set_jit_dump(int enable) { return status(dnnl_set_jit_dump(enable)); }
inline status set_jit_profiling_flags(unsigned flags) { return status(dnnl_set_jit_profiling_flags(flags)); }
inline status set_jit_profiling_jitdumpdir(const std::string &dir) {
    return status(dnnl_set_jit_profiling_jitdumpdir(dir.c_str()));
}

// Timings of the work on a stream that was created with stream::flags::profiling.
inline void reset_profiling(stream &astream) {
    c_api::call("could not reset profiling", dnnl_reset_profiling, astream);
}
inline std::vector<uint64_t> get_profiling_data(stream &astream, profiling_data_kind kind) {
    const char *context = "could not get profiling data";
    int count = 0;
    c_api::call(context, dnnl_query_profiling_data, astream, kind, &count, nullptr);
    std::vector<uint64_t> entries(static_cast<size_t>(count));
    if (count) c_api::call(context, dnnl_query_profiling_data, astream, kind, &count, entries.data());
    return entries;
}

} // namespace dnnl
