// The functions of dnnl_debug.h: the names of enumerators, from the tables that define them.

#include "core/names.hpp"

#include <cstddef>
#include <iterator>

#include "oneapi/dnnl/dnnl_debug.h"

using spinel::raw;

// Most names are the C++ enumerator's; the rest are the C enumerator's, less its "dnnl_".
#define CPP_NAME(c_name, cpp_name, value) \
    case c_name: return #cpp_name;
#define C_NAME(c_name, ...) \
    case c_name: return &#c_name[sizeof "dnnl_" - 1];

#define NAMES(what, type, cases)                \
    const char *dnnl_##what##2str(type value) { \
        switch (raw(value)) {                   \
        default: return "unknown " #what; cases \
        }                                       \
    }

// clang-format off
NAMES(status, dnnl_status_t, SPINEL_STATUSES(CPP_NAME) SPINEL_GRAPH_STATUSES(CPP_NAME))
NAMES(dt, dnnl_data_type_t, SPINEL_SHARED_DATA_TYPES(CPP_NAME) SPINEL_PRIMITIVE_DATA_TYPES(CPP_NAME)
      SPINEL_GRAPH_DATA_TYPES(CPP_NAME) C_NAME(dnnl_data_type_max))
NAMES(fpmath_mode, dnnl_fpmath_mode_t, SPINEL_FPMATH_MODES(CPP_NAME))
NAMES(accumulation_mode, dnnl_accumulation_mode_t, SPINEL_ACCUMULATION_MODES(CPP_NAME))
NAMES(engine_kind, dnnl_engine_kind_t, SPINEL_ENGINE_KINDS(CPP_NAME))
NAMES(fmt_kind, dnnl_format_kind_t, SPINEL_FORMAT_KINDS(CPP_NAME) CPP_NAME(dnnl_format_kind_max, max, ))
NAMES(sparse_encoding, dnnl_sparse_encoding_t, SPINEL_SPARSE_ENCODINGS(CPP_NAME))
NAMES(prop_kind, dnnl_prop_kind_t, SPINEL_PROP_KINDS(CPP_NAME))
NAMES(prim_kind, dnnl_primitive_kind_t, SPINEL_PRIMITIVE_KINDS(CPP_NAME) C_NAME(dnnl_gemm)
      C_NAME(dnnl_primitive_kind_max))
NAMES(alg_kind, dnnl_alg_kind_t, SPINEL_ALGORITHMS(CPP_NAME))
NAMES(rnn_flags, dnnl_rnn_flags_t, CPP_NAME(dnnl_rnn_flags_undef, undef, )
      C_NAME(dnnl_rnn_flags_diff_weights_overwrite))
NAMES(rnn_direction, dnnl_rnn_direction_t, SPINEL_RNN_DIRECTIONS(CPP_NAME))
NAMES(scratchpad_mode, dnnl_scratchpad_mode_t, SPINEL_SCRATCHPAD_MODES(CPP_NAME))
NAMES(rounding_mode, dnnl_rounding_mode_t, SPINEL_ROUNDING_MODES(CPP_NAME))
NAMES(quantization_mode, dnnl_quantization_mode_t, SPINEL_QUANTIZATION_MODES(CPP_NAME))
NAMES(cpu_isa, dnnl_cpu_isa_t, SPINEL_CPU_ISAS(C_NAME))
NAMES(cpu_isa_hints, dnnl_cpu_isa_hints_t, SPINEL_CPU_ISA_HINTS(C_NAME))
// clang-format on

const char *dnnl_fmt_tag2str(dnnl_format_tag_t value) {
    // Rows of one width, unlike pointers, need no relocation when the library loads.
#define TAG_NAME(tag) #tag,
    static constexpr char names[][20] = {"undef", "any", SPINEL_FORMAT_TAGS(TAG_NAME) "format_tag_last"};
    static_assert(std::size(names) == std::size_t{dnnl_format_tag_last} + 1);
    return unsigned(raw(value)) < std::size(names) ? names[raw(value)] : "unknown fmt_tag";
}

const char *dnnl_runtime2str(unsigned value) {
    switch (value) {
    case DNNL_RUNTIME_NONE: return "none";
    case DNNL_RUNTIME_SEQ: return "sequential";
    case DNNL_RUNTIME_OMP: return "OpenMP";
    case DNNL_RUNTIME_TBB: return "TBB";
    case DNNL_RUNTIME_THREADPOOL: return "threadpool";
    case DNNL_RUNTIME_OCL: return "OpenCL";
    case DNNL_RUNTIME_SYCL: return "SYCL";
    case DNNL_RUNTIME_ZE: return "Level Zero";
    default: return "unknown";
    }
}
