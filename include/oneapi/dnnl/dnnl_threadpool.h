// C functions for running on threads of your own. `threadpool` points to a dnnl::threadpool_interop::threadpool_iface,
// which must outlive its streams.
#pragma once

#include "oneapi/dnnl/dnnl_types.h"

SPINEL_BEGIN_C

DNNL_API dnnl_status_t dnnl_threadpool_interop_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine,
                                                             void *threadpool);
DNNL_API dnnl_status_t dnnl_threadpool_interop_stream_get_threadpool(dnnl_stream_t stream, void **threadpool);

// A setting of the calling thread, kept for compatibility: primitives size their work by the pool that runs them.
DNNL_API dnnl_status_t dnnl_threadpool_interop_set_max_concurrency(int max_concurrency);
DNNL_API dnnl_status_t dnnl_threadpool_interop_get_max_concurrency(int *max_concurrency);

// The BLAS calls of dnnl.h, on a pool.
DNNL_API dnnl_status_t dnnl_threadpool_interop_sgemm(char transa, char transb, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K,
                                                     float alpha, const float *A, dnnl_dim_t lda, const float *B,
                                                     dnnl_dim_t ldb, float beta, float *C, dnnl_dim_t ldc,
                                                     void *threadpool);
DNNL_API dnnl_status_t dnnl_threadpool_interop_gemm_u8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M,
                                                            dnnl_dim_t N, dnnl_dim_t K, float alpha, const uint8_t *A,
                                                            dnnl_dim_t lda, uint8_t ao, const int8_t *B, dnnl_dim_t ldb,
                                                            int8_t bo, float beta, int32_t *C, dnnl_dim_t ldc,
                                                            const int32_t *co, void *threadpool);
DNNL_API dnnl_status_t dnnl_threadpool_interop_gemm_s8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M,
                                                            dnnl_dim_t N, dnnl_dim_t K, float alpha, const int8_t *A,
                                                            dnnl_dim_t lda, int8_t ao, const int8_t *B, dnnl_dim_t ldb,
                                                            int8_t bo, float beta, int32_t *C, dnnl_dim_t ldc,
                                                            const int32_t *co, void *threadpool);

SPINEL_END_C
