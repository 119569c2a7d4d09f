// The C++ API for running on threads of your own.
#pragma once

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_threadpool.h"
#include "oneapi/dnnl/dnnl_threadpool_iface.hpp"

namespace dnnl {
namespace threadpool_interop {

/// A stream whose work runs on `threadpool`, which must outlive it.
inline stream make_stream(const engine &eng, threadpool_iface *threadpool) {
    return stream(c_api::make("could not create a stream on a threadpool", dnnl_threadpool_interop_stream_create, eng,
                              threadpool));
}

inline threadpool_iface *get_threadpool(const stream &astream) {
    return static_cast<threadpool_iface *>(c_api::fetch<void *>(
        "could not get a stream's threadpool", dnnl_threadpool_interop_stream_get_threadpool, astream));
}

// The BLAS calls of dnnl.hpp, on a pool.
inline status sgemm(char transa, char transb, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K, float alpha, const float *A,
                    dnnl_dim_t lda, const float *B, dnnl_dim_t ldb, float beta, float *C, dnnl_dim_t ldc,
                    threadpool_iface *pool) {
    return status(dnnl_threadpool_interop_sgemm(transa, transb, M, N, K, alpha, A, lda, B, ldb, beta, C, ldc, pool));
}
inline status gemm_u8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K,
                           float alpha, const uint8_t *A, dnnl_dim_t lda, uint8_t ao, const int8_t *B, dnnl_dim_t ldb,
                           int8_t bo, float beta, int32_t *C, dnnl_dim_t ldc, const int32_t *co,
                           threadpool_iface *pool) {
    return status(dnnl_threadpool_interop_gemm_u8s8s32(transa, transb, offsetc, M, N, K, alpha, A, lda, ao, B, ldb, bo,
                                                       beta, C, ldc, co, pool));
}
inline status gemm_s8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K,
                           float alpha, const int8_t *A, dnnl_dim_t lda, int8_t ao, const int8_t *B, dnnl_dim_t ldb,
                           int8_t bo, float beta, int32_t *C, dnnl_dim_t ldc, const int32_t *co,
                           threadpool_iface *pool) {
    return status(dnnl_threadpool_interop_gemm_s8s8s32(transa, transb, offsetc, M, N, K, alpha, A, lda, ao, B, ldb, bo,
                                                       beta, C, ldc, co, pool));
}

} // namespace threadpool_interop
} // namespace dnnl
