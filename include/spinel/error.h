// Why a call failed.
#pragma once

#include "oneapi/dnnl/dnnl_config.h"

SPINEL_BEGIN_C

/// The message that names the cause of the calling thread's latest failed call. Never NULL. Copy it if you need it
/// after that thread's next failure.
DNNL_API const char *spinel_last_error(void);

SPINEL_END_C
