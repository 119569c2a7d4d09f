// C++ types that primitives and graphs share. The enumerators are listed in detail/enum_tables.h.
#pragma once

// Programs written for oneDNN rely on getting these.
#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "oneapi/dnnl/detail/handle.hpp"
#include "oneapi/dnnl/dnnl_common.h"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_engine);
SPINEL_HANDLE_TRAITS(dnnl_stream);

/// A device.
struct engine : public handle<dnnl_engine_t> {
    enum class kind { SPINEL_ENGINE_KINDS(SPINEL_ENUMERATOR_CPP) };

    using handle::handle;
    engine() = default;
    /// `index` is below get_count(akind).
    engine(kind akind, size_t index) {
        reset(c_api::make("could not create an engine", dnnl_engine_create, akind, index));
    }

    static size_t get_count(kind akind) { return dnnl_engine_get_count(static_cast<dnnl_engine_kind_t>(akind)); }

    kind get_kind() const {
        return kind(c_api::fetch<dnnl_engine_kind_t>("could not get an engine's kind", dnnl_engine_get_kind, *this));
    }
};

/// A queue of work on an engine.
struct stream : public handle<dnnl_stream_t> {
    enum class flags : unsigned {
        SPINEL_STREAM_FLAGS(SPINEL_ENUMERATOR_CPP) SPINEL_STREAM_FLAG_ALIASES(SPINEL_ENUMERATOR_CPP)
    };

    using handle::handle;
    stream() = default;
    explicit stream(const engine &eng, flags aflags = flags::default_flags) {
        reset(c_api::make("could not create a stream", dnnl_stream_create, eng, aflags));
    }

    engine get_engine() const {
        return engine(c_api::fetch<dnnl_engine_t>("could not get a stream's engine", dnnl_stream_get_engine, *this),
                      true);
    }

    /// Returns once all the work queued so far is done.
    stream &wait() {
        c_api::call("could not wait on a stream", dnnl_stream_wait, *this);
        return *this;
    }
};

enum class fpmath_mode { SPINEL_FPMATH_MODES(SPINEL_ENUMERATOR_CPP) };
enum class accumulation_mode { SPINEL_ACCUMULATION_MODES(SPINEL_ENUMERATOR_CPP) };

SPINEL_CONVERT_TO_C(engine::kind, dnnl_engine_kind_t)
SPINEL_CONVERT_TO_C(fpmath_mode, dnnl_fpmath_mode_t)
SPINEL_CONVERT_TO_C(accumulation_mode, dnnl_accumulation_mode_t)
DNNL_DEFINE_BITMASK_OPS(stream::flags)

} // namespace dnnl

namespace oneapi {
namespace dnnl = ::dnnl;
} // namespace oneapi
