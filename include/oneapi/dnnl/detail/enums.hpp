// Part of dnnl.hpp: the enumerations at namespace scope. Their enumerators are listed in enum_tables.h.
#pragma once

#include "oneapi/dnnl/dnnl.h"
#include "oneapi/dnnl/dnnl_common.hpp"

namespace dnnl {

enum class status { SPINEL_STATUSES(SPINEL_ENUMERATOR_CPP) };
enum class prop_kind { SPINEL_PROP_KINDS(SPINEL_ENUMERATOR_CPP) SPINEL_PROP_KIND_ALIASES(SPINEL_ENUMERATOR_CPP) };
enum class algorithm { SPINEL_ALGORITHMS(SPINEL_ENUMERATOR_CPP) };
enum class normalization_flags : unsigned { SPINEL_NORMALIZATION_FLAGS(SPINEL_ENUMERATOR_CPP) };
enum class rnn_flags : unsigned { SPINEL_RNN_FLAGS(SPINEL_ENUMERATOR_CPP) };
enum class rnn_direction { SPINEL_RNN_DIRECTIONS(SPINEL_ENUMERATOR_CPP) };
enum class scratchpad_mode { SPINEL_SCRATCHPAD_MODES(SPINEL_ENUMERATOR_CPP) };
enum class rounding_mode { SPINEL_ROUNDING_MODES(SPINEL_ENUMERATOR_CPP) };
enum class quantization_mode { SPINEL_QUANTIZATION_MODES(SPINEL_ENUMERATOR_CPP) };
enum class query { SPINEL_QUERIES(SPINEL_ENUMERATOR_CPP) };
enum class profiling_data_kind { SPINEL_PROFILING_DATA_KINDS(SPINEL_ENUMERATOR_CPP) };
enum class cpu_isa { SPINEL_CPU_ISAS(SPINEL_ENUMERATOR_CPP) SPINEL_CPU_ISA_ALIASES(SPINEL_ENUMERATOR_CPP) };
enum class cpu_isa_hints { SPINEL_CPU_ISA_HINTS(SPINEL_ENUMERATOR_CPP) };

SPINEL_CONVERT_TO_C(prop_kind, dnnl_prop_kind_t)
SPINEL_CONVERT_TO_C(algorithm, dnnl_alg_kind_t)
SPINEL_CONVERT_TO_C(normalization_flags, dnnl_normalization_flags_t)
SPINEL_CONVERT_TO_C(rnn_flags, dnnl_rnn_flags_t)
SPINEL_CONVERT_TO_C(rnn_direction, dnnl_rnn_direction_t)
SPINEL_CONVERT_TO_C(scratchpad_mode, dnnl_scratchpad_mode_t)
SPINEL_CONVERT_TO_C(rounding_mode, dnnl_rounding_mode_t)
SPINEL_CONVERT_TO_C(quantization_mode, dnnl_quantization_mode_t)
SPINEL_CONVERT_TO_C(query, dnnl_query_t)

DNNL_DEFINE_BITMASK_OPS(normalization_flags)
DNNL_DEFINE_BITMASK_OPS(rnn_flags)

} // namespace dnnl
