// What an engine runs on.
#pragma once

#include "oneapi/dnnl/dnnl_common_types.h"

SPINEL_BEGIN_C

/// The name of a GPU, or that of the kernels which a CPU runs, such as avx2. It lasts as long as the engine.
DNNL_API dnnl_status_t spinel_engine_get_name(dnnl_engine_t engine, const char **name);

SPINEL_END_C
