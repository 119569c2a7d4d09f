// C types that primitives and graphs share. The enumerators are listed in detail/enum_tables.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "oneapi/dnnl/detail/enum_tables.h"
#include "oneapi/dnnl/dnnl_config.h"

SPINEL_BEGIN_C

// clang-format off
typedef enum { SPINEL_STATUSES(SPINEL_ENUMERATOR_C) SPINEL_GRAPH_STATUSES(SPINEL_ENUMERATOR_C) } dnnl_status_t;
typedef enum {
    SPINEL_SHARED_DATA_TYPES(SPINEL_ENUMERATOR_C)
    SPINEL_PRIMITIVE_DATA_TYPES(SPINEL_ENUMERATOR_C)
    SPINEL_GRAPH_DATA_TYPES(SPINEL_ENUMERATOR_C)
    dnnl_data_type_max = 0x7fff
} dnnl_data_type_t;
typedef enum { SPINEL_FPMATH_MODES(SPINEL_ENUMERATOR_C) } dnnl_fpmath_mode_t;
typedef enum { SPINEL_ACCUMULATION_MODES(SPINEL_ENUMERATOR_C) } dnnl_accumulation_mode_t;
typedef enum { SPINEL_ENGINE_KINDS(SPINEL_ENUMERATOR_C) } dnnl_engine_kind_t;
typedef enum {
    SPINEL_STREAM_FLAGS(SPINEL_ENUMERATOR_C)
    SPINEL_STREAM_FLAG_ALIASES(SPINEL_ENUMERATOR_C)
    dnnl_stream_flags_max = 0x7fff
} dnnl_stream_flags_t;
// clang-format on

#define DNNL_MAX_NDIMS 12
typedef int64_t dnnl_dim_t;
typedef dnnl_dim_t dnnl_dims_t[DNNL_MAX_NDIMS];

typedef struct dnnl_engine *dnnl_engine_t;
typedef struct dnnl_stream *dnnl_stream_t;
typedef const struct dnnl_stream *const_dnnl_stream_t;

typedef struct {
    int major;
    int minor;
    int patch;
    const char *hash;
    unsigned cpu_runtime; ///< a DNNL_RUNTIME_* value
    unsigned gpu_runtime; ///< likewise
} dnnl_version_t;

/// In place of a buffer: attach none for now.
#define DNNL_MEMORY_NONE (NULL)
/// In place of a buffer: the library allocates one and frees it with its object.
#define DNNL_MEMORY_ALLOCATE ((void *)SIZE_MAX)

SPINEL_END_C
