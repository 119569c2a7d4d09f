// Which threads the library runs on. Streams and BLAS calls that are given a threadpool use that pool instead.
#pragma once

#include "oneapi/dnnl/dnnl_common_types.h"

SPINEL_BEGIN_C

typedef enum { spinel_threading_openmp, spinel_threading_sequential, spinel_threading_tbb } spinel_threading_t;

/// Applies to the whole process. The default is OpenMP, or what SPINEL_THREADING says: omp, seq or tbb.
/// Choosing oneTBB returns dnnl_runtime_error when libtbb.so.12 cannot be loaded.
DNNL_API dnnl_status_t spinel_set_threading(spinel_threading_t threading);
DNNL_API spinel_threading_t spinel_get_threading(void);
/// How many threads a large primitive would run on, if the calling thread executed it now.
DNNL_API dnnl_status_t spinel_get_thread_count(int *count);

SPINEL_END_C
