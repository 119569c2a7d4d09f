// C types and constants of the primitive API. The enumerators are listed in detail/enum_tables.h and
// detail/format_tag_tables.h.
#pragma once

#include "oneapi/dnnl/detail/format_tag_tables.h"
#include "oneapi/dnnl/dnnl_common_types.h"

SPINEL_BEGIN_C

// clang-format off
#define SPINEL_TAG(tag) dnnl_##tag,
#define SPINEL_TAG_ALIAS(alias, tag) dnnl_##alias = dnnl_##tag,
typedef enum {
    dnnl_format_tag_undef,
    dnnl_format_tag_any, ///< the primitive chooses; query its descriptor for the choice
    SPINEL_FORMAT_TAGS(SPINEL_TAG)
    dnnl_format_tag_last,
    SPINEL_FORMAT_TAG_ALIASES(SPINEL_TAG_ALIAS)
} dnnl_format_tag_t;
#undef SPINEL_TAG
#undef SPINEL_TAG_ALIAS

typedef enum { SPINEL_FORMAT_KINDS(SPINEL_ENUMERATOR_C) dnnl_format_kind_max = 0x7fff } dnnl_format_kind_t;
typedef enum { SPINEL_SPARSE_ENCODINGS(SPINEL_ENUMERATOR_C) } dnnl_sparse_encoding_t;
typedef enum { SPINEL_PROP_KINDS(SPINEL_ENUMERATOR_C) SPINEL_PROP_KIND_ALIASES(SPINEL_ENUMERATOR_C) } dnnl_prop_kind_t;
typedef enum {
    SPINEL_PRIMITIVE_KINDS(SPINEL_ENUMERATOR_C)
    dnnl_gemm = 12,
    dnnl_primitive_kind_max = 0x7fff
} dnnl_primitive_kind_t;
typedef enum { SPINEL_ALGORITHMS(SPINEL_ENUMERATOR_C) } dnnl_alg_kind_t;
typedef enum { SPINEL_NORMALIZATION_FLAGS(SPINEL_ENUMERATOR_C) } dnnl_normalization_flags_t;
typedef enum { SPINEL_RNN_FLAGS(SPINEL_ENUMERATOR_C) } dnnl_rnn_flags_t;
typedef enum { SPINEL_RNN_DIRECTIONS(SPINEL_ENUMERATOR_C) } dnnl_rnn_direction_t;
typedef enum { SPINEL_SCRATCHPAD_MODES(SPINEL_ENUMERATOR_C) } dnnl_scratchpad_mode_t;
typedef enum { SPINEL_ROUNDING_MODES(SPINEL_ENUMERATOR_C) } dnnl_rounding_mode_t;
typedef enum { SPINEL_QUANTIZATION_MODES(SPINEL_ENUMERATOR_C) } dnnl_quantization_mode_t;
typedef enum { SPINEL_QUERIES(SPINEL_ENUMERATOR_C) dnnl_query_some_md = 128, dnnl_query_max = 0x7fff } dnnl_query_t;
typedef enum {
    SPINEL_PROFILING_DATA_KINDS(SPINEL_ENUMERATOR_C)
    dnnl_profiling_data_max = 0x7fff
} dnnl_profiling_data_kind_t;
typedef enum { SPINEL_CPU_ISAS(SPINEL_ENUMERATOR_C) SPINEL_CPU_ISA_ALIASES(SPINEL_ENUMERATOR_C) } dnnl_cpu_isa_t;
typedef enum { SPINEL_CPU_ISA_HINTS(SPINEL_ENUMERATOR_C) } dnnl_cpu_isa_hints_t;
// clang-format on

typedef struct dnnl_memory_desc *dnnl_memory_desc_t;
typedef const struct dnnl_memory_desc *const_dnnl_memory_desc_t;
typedef struct dnnl_memory *dnnl_memory_t;
typedef const struct dnnl_memory *const_dnnl_memory_t;
typedef struct dnnl_post_ops *dnnl_post_ops_t;
typedef const struct dnnl_post_ops *const_dnnl_post_ops_t;
typedef struct dnnl_primitive_attr *dnnl_primitive_attr_t;
typedef const struct dnnl_primitive_attr *const_dnnl_primitive_attr_t;
typedef struct dnnl_primitive_desc *dnnl_primitive_desc_t;
typedef const struct dnnl_primitive_desc *const_dnnl_primitive_desc_t;
typedef struct dnnl_primitive *dnnl_primitive_t;
typedef const struct dnnl_primitive *const_dnnl_primitive_t;

/// One tensor of an execution and the role that it plays.
typedef struct {
    int arg; ///< a DNNL_ARG_* value
    dnnl_memory_t memory;
} dnnl_exec_arg_t;

// Placeholders for values that become known only at execution.
#define DNNL_RUNTIME_DIM_VAL INT64_MIN
#define DNNL_RUNTIME_SIZE_VAL ((size_t)DNNL_RUNTIME_DIM_VAL)
#define DNNL_RUNTIME_S32_VAL DNNL_RUNTIME_S32_VAL_REP
#define DNNL_RUNTIME_F32_VAL (DNNL_RUNTIME_F32_VAL_REP.f) // a NaN: compare its bits
static const int DNNL_RUNTIME_S32_VAL_REP = INT32_MIN;
static const union {
    unsigned u;
    float f;
} DNNL_RUNTIME_F32_VAL_REP = {0x7fc000d0};

#define DNNL_ARG_UNDEF 0

// Sources, destinations and parameters.
#define DNNL_ARG_SRC_0 1
#define DNNL_ARG_SRC DNNL_ARG_SRC_0
#define DNNL_ARG_FROM DNNL_ARG_SRC_0
#define DNNL_ARG_SRC_LAYER DNNL_ARG_SRC_0
#define DNNL_ARG_SRC_1 2
#define DNNL_ARG_SRC_ITER DNNL_ARG_SRC_1
#define DNNL_ARG_SRC_2 3
#define DNNL_ARG_SRC_ITER_C DNNL_ARG_SRC_2
#define DNNL_ARG_SRC_3 4
#define DNNL_ARG_AUGRU_ATTENTION DNNL_ARG_SRC_3
#define DNNL_ARG_DST_0 17
#define DNNL_ARG_DST DNNL_ARG_DST_0
#define DNNL_ARG_TO DNNL_ARG_DST_0
#define DNNL_ARG_DST_LAYER DNNL_ARG_DST_0
#define DNNL_ARG_DST_1 18
#define DNNL_ARG_DST_ITER DNNL_ARG_DST_1
#define DNNL_ARG_DST_2 19
#define DNNL_ARG_DST_ITER_C DNNL_ARG_DST_2
#define DNNL_ARG_WEIGHTS_0 33
#define DNNL_ARG_WEIGHTS DNNL_ARG_WEIGHTS_0
#define DNNL_ARG_WEIGHTS_LAYER DNNL_ARG_WEIGHTS_0
#define DNNL_ARG_WEIGHTS_1 34
#define DNNL_ARG_WEIGHTS_ITER DNNL_ARG_WEIGHTS_1
#define DNNL_ARG_WEIGHTS_2 35
#define DNNL_ARG_WEIGHTS_PEEPHOLE DNNL_ARG_WEIGHTS_2
#define DNNL_ARG_WEIGHTS_3 36
#define DNNL_ARG_WEIGHTS_PROJECTION DNNL_ARG_WEIGHTS_3
#define DNNL_ARG_BIAS 41
#define DNNL_ARG_REDUCE 42
#define DNNL_ARG_MEAN 49
#define DNNL_ARG_VARIANCE 50
#define DNNL_ARG_SCALE 51
#define DNNL_ARG_SHIFT 52
#define DNNL_ARG_WORKSPACE 64
#define DNNL_ARG_SCRATCHPAD 80
#define DNNL_ARG_HINT_MAX_GROUP_SIZE 384

// Their gradients.
#define DNNL_ARG_DIFF_SRC_0 129
#define DNNL_ARG_DIFF_SRC DNNL_ARG_DIFF_SRC_0
#define DNNL_ARG_DIFF_SRC_LAYER DNNL_ARG_DIFF_SRC_0
#define DNNL_ARG_DIFF_SRC_1 130
#define DNNL_ARG_DIFF_SRC_ITER DNNL_ARG_DIFF_SRC_1
#define DNNL_ARG_DIFF_SRC_2 131
#define DNNL_ARG_DIFF_SRC_ITER_C DNNL_ARG_DIFF_SRC_2
#define DNNL_ARG_DIFF_SRC_3 132
#define DNNL_ARG_DIFF_AUGRU_ATTENTION DNNL_ARG_DIFF_SRC_3
#define DNNL_ARG_DIFF_DST_0 145
#define DNNL_ARG_DIFF_DST DNNL_ARG_DIFF_DST_0
#define DNNL_ARG_DIFF_DST_LAYER DNNL_ARG_DIFF_DST_0
#define DNNL_ARG_DIFF_DST_1 146
#define DNNL_ARG_DIFF_DST_ITER DNNL_ARG_DIFF_DST_1
#define DNNL_ARG_DIFF_DST_2 147
#define DNNL_ARG_DIFF_DST_ITER_C DNNL_ARG_DIFF_DST_2
#define DNNL_ARG_DIFF_WEIGHTS_0 161
#define DNNL_ARG_DIFF_WEIGHTS DNNL_ARG_DIFF_WEIGHTS_0
#define DNNL_ARG_DIFF_WEIGHTS_LAYER DNNL_ARG_DIFF_WEIGHTS_0
#define DNNL_ARG_DIFF_WEIGHTS_1 162
#define DNNL_ARG_DIFF_WEIGHTS_ITER DNNL_ARG_DIFF_WEIGHTS_1
#define DNNL_ARG_DIFF_WEIGHTS_2 163
#define DNNL_ARG_DIFF_WEIGHTS_PEEPHOLE DNNL_ARG_DIFF_WEIGHTS_2
#define DNNL_ARG_DIFF_WEIGHTS_3 164
#define DNNL_ARG_DIFF_WEIGHTS_PROJECTION DNNL_ARG_DIFF_WEIGHTS_3
#define DNNL_ARG_DIFF_BIAS 169
#define DNNL_ARG_DIFF_SCALE 255
#define DNNL_ARG_DIFF_SHIFT 256

// The operands of concat and sum: add the operand's index.
#define DNNL_ARG_MULTIPLE_SRC 1024
#define DNNL_ARG_MULTIPLE_DST 2048

// Tensors that attributes call for.
#define DNNL_ARG_ATTR_DROPOUT_OFFSET 507
#define DNNL_ARG_ATTR_ROUNDING_SEED 508
#define DNNL_ARG_ATTR_DROPOUT_MASK 509
#define DNNL_ARG_ATTR_DROPOUT_PROBABILITY 510
#define DNNL_ARG_ATTR_DROPOUT_SEED 511
#define DNNL_ARG_ATTR_OUTPUT_SCALES 513

// Bits to combine with a role, as in DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS.
#define DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS 512
#define DNNL_ARG_ATTR_SCALES 4096
#define DNNL_ARG_ATTR_ZERO_POINTS 8192
#define DNNL_ARG_ATTR_POST_OP_DW 16384
#define DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE 32768
#define DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) (((index) + 1) * DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE)

// Flags of dnnl_set_jit_profiling_flags.
#define DNNL_JIT_PROFILE_NONE 0u
#define DNNL_JIT_PROFILE_VTUNE 1u
#define DNNL_JIT_PROFILE_LINUX_PERFMAP 2u
#define DNNL_JIT_PROFILE_LINUX_JITDUMP 4u
#define DNNL_JIT_PROFILE_LINUX_JITDUMP_USE_TSC 8u
#define DNNL_JIT_PROFILE_LINUX_PERF (DNNL_JIT_PROFILE_LINUX_PERFMAP | DNNL_JIT_PROFILE_LINUX_JITDUMP)

SPINEL_END_C
