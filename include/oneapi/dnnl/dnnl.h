// The C API for primitives. Describe the tensors, create a primitive descriptor from them, create the primitive from
// that, and execute it on a stream as often as you like.
//
// Objects from a _create or _clone call are yours to destroy; those from a _get or _query call are borrowed from their
// owner. After a failure, spinel_last_error() (spinel/error.h) names the cause.
#pragma once

#include "oneapi/dnnl/detail/attributes.h"
#include "oneapi/dnnl/detail/memory.h"
#include "oneapi/dnnl/detail/operations.h"
#include "oneapi/dnnl/dnnl_common.h"
#include "oneapi/dnnl/dnnl_types.h"

SPINEL_BEGIN_C

// Primitive descriptors: an operation with its implementation and layouts chosen. detail/operations.h creates them.
DNNL_API dnnl_status_t dnnl_primitive_desc_clone(dnnl_primitive_desc_t *copy, const_dnnl_primitive_desc_t pd);
DNNL_API dnnl_status_t dnnl_primitive_desc_destroy(dnnl_primitive_desc_t pd);
/// Moves on to another implementation, or returns dnnl_last_impl_reached.
DNNL_API dnnl_status_t dnnl_primitive_desc_next_impl(dnnl_primitive_desc_t pd);
DNNL_API dnnl_status_t dnnl_primitive_desc_get_attr(const_dnnl_primitive_desc_t pd, const_dnnl_primitive_attr_t *attr);
/// `index` picks among tensors of one kind; for dnnl_query_exec_arg_md it is a DNNL_ARG_* value.
DNNL_API dnnl_status_t dnnl_primitive_desc_query(const_dnnl_primitive_desc_t pd, dnnl_query_t what, int index,
                                                 void *result);
/// A tensor that the operation lacks has the zero descriptor; a failed query gives NULL.
DNNL_API const_dnnl_memory_desc_t dnnl_primitive_desc_query_md(const_dnnl_primitive_desc_t pd, dnnl_query_t what,
                                                               int index);
/// A failed query gives 0.
DNNL_API int dnnl_primitive_desc_query_s32(const_dnnl_primitive_desc_t pd, dnnl_query_t what, int index);

// Primitives.
DNNL_API dnnl_status_t dnnl_primitive_create(dnnl_primitive_t *primitive, const_dnnl_primitive_desc_t pd);
DNNL_API dnnl_status_t dnnl_primitive_create_from_cache_blob(dnnl_primitive_t *primitive,
                                                             const_dnnl_primitive_desc_t pd, size_t size,
                                                             const uint8_t *cache_blob);
DNNL_API dnnl_status_t dnnl_primitive_destroy(dnnl_primitive_t primitive);
/// May return before the work is done: wait on the stream before reading results.
DNNL_API dnnl_status_t dnnl_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                              const dnnl_exec_arg_t *args);
DNNL_API dnnl_status_t dnnl_primitive_get_primitive_desc(const_dnnl_primitive_t primitive,
                                                         const_dnnl_primitive_desc_t *pd);
/// With a NULL `cache_blob`, reports the size only.
DNNL_API dnnl_status_t dnnl_primitive_get_cache_blob(const_dnnl_primitive_t primitive, size_t *size,
                                                     uint8_t *cache_blob);

/// C = alpha * op(A) * op(B) + beta * C on row-major matrices, where op transposes for 'T' and not for 'N'.
DNNL_API dnnl_status_t dnnl_sgemm(char transa, char transb, dnnl_dim_t M, dnnl_dim_t N, dnnl_dim_t K, float alpha,
                                  const float *A, dnnl_dim_t lda, const float *B, dnnl_dim_t ldb, float beta, float *C,
                                  dnnl_dim_t ldc);
// C = alpha * (op(A) - ao) * (op(B) - bo) + beta * C + co. By `offsetc`, co holds one value ('F'), a column of M
// values ('C') or a row of N values ('R').
DNNL_API dnnl_status_t dnnl_gemm_u8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M, dnnl_dim_t N,
                                         dnnl_dim_t K, float alpha, const uint8_t *A, dnnl_dim_t lda, uint8_t ao,
                                         const int8_t *B, dnnl_dim_t ldb, int8_t bo, float beta, int32_t *C,
                                         dnnl_dim_t ldc, const int32_t *co);
DNNL_API dnnl_status_t dnnl_gemm_s8s8s32(char transa, char transb, char offsetc, dnnl_dim_t M, dnnl_dim_t N,
                                         dnnl_dim_t K, float alpha, const int8_t *A, dnnl_dim_t lda, int8_t ao,
                                         const int8_t *B, dnnl_dim_t ldb, int8_t bo, float beta, int32_t *C,
                                         dnnl_dim_t ldc, const int32_t *co);

// Process-wide settings.
DNNL_API dnnl_status_t dnnl_get_primitive_cache_capacity(int *capacity);
DNNL_API dnnl_status_t dnnl_set_primitive_cache_capacity(int capacity);
/// Overrides ONEDNN_MAX_CPU_ISA. Call it before anything else in the library.
DNNL_API dnnl_status_t dnnl_set_max_cpu_isa(dnnl_cpu_isa_t isa);
DNNL_API dnnl_cpu_isa_t dnnl_get_effective_cpu_isa(void);
DNNL_API dnnl_status_t dnnl_set_cpu_isa_hints(dnnl_cpu_isa_hints_t hints);
DNNL_API dnnl_cpu_isa_hints_t dnnl_get_cpu_isa_hints(void);

// For compatibility: the CPU kernels are compiled ahead of time, so profilers see them unaided.
DNNL_API dnnl_status_t dnnl_set_jit_dump(int enable);
DNNL_API dnnl_status_t dnnl_set_jit_profiling_flags(unsigned flags);
DNNL_API dnnl_status_t dnnl_set_jit_profiling_jitdumpdir(const char *dir);

// Timings of the work on a stream that was created with dnnl_stream_profiling.
DNNL_API dnnl_status_t dnnl_reset_profiling(dnnl_stream_t stream);
/// With a NULL `data`, reports the number of entries only.
DNNL_API dnnl_status_t dnnl_query_profiling_data(dnnl_stream_t stream, dnnl_profiling_data_kind_t kind,
                                                 int *num_entries, uint64_t *data);

SPINEL_END_C
