// C functions that primitives and graphs share: engines, streams and process-wide settings.
#pragma once

#include "oneapi/dnnl/dnnl_common_types.h"
#include "oneapi/dnnl/dnnl_version.h"

SPINEL_BEGIN_C

// An engine is a device. `index` counts the devices of one kind from zero.
DNNL_API size_t dnnl_engine_get_count(dnnl_engine_kind_t kind);
DNNL_API dnnl_status_t dnnl_engine_create(dnnl_engine_t *engine, dnnl_engine_kind_t kind, size_t index);
DNNL_API dnnl_status_t dnnl_engine_get_kind(dnnl_engine_t engine, dnnl_engine_kind_t *kind);
DNNL_API dnnl_status_t dnnl_engine_destroy(dnnl_engine_t engine);

// A stream is a queue of work on an engine. `flags` combines dnnl_stream_flags_t values.
DNNL_API dnnl_status_t dnnl_stream_create(dnnl_stream_t *stream, dnnl_engine_t engine, unsigned flags);
DNNL_API dnnl_status_t dnnl_stream_get_engine(const_dnnl_stream_t stream, dnnl_engine_t *engine);
/// Returns once all the work queued so far is done.
DNNL_API dnnl_status_t dnnl_stream_wait(dnnl_stream_t stream);
DNNL_API dnnl_status_t dnnl_stream_destroy(dnnl_stream_t stream);

// The fpmath mode with which new attributes start.
DNNL_API dnnl_status_t dnnl_get_default_fpmath_mode(dnnl_fpmath_mode_t *mode);
DNNL_API dnnl_status_t dnnl_set_default_fpmath_mode(dnnl_fpmath_mode_t mode);

/// Overrides ONEDNN_VERBOSE: 0 is silent, 1 prints each execution, and 2 each creation too.
DNNL_API dnnl_status_t dnnl_set_verbose(int level);
DNNL_API dnnl_status_t dnnl_verbose_profiling_enabled(int *enabled);
DNNL_API const dnnl_version_t *dnnl_version(void);

SPINEL_END_C
