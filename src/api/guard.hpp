// The boundary between C callers and the library: exceptions become statuses, and null pointers are refused.
#pragma once

#include "core/error.hpp"

namespace spinel::api {

// Records the exception being handled as the calling thread's latest failure, and returns its status.
[[gnu::cold]] dnnl_status_t current_failure(const char *function) noexcept;
// Records that `function` is not implemented.
[[gnu::cold]] dnnl_status_t unimplemented(const char *function) noexcept;

// Runs the body of a C function.
template <class Body> [[gnu::always_inline]] inline dnnl_status_t guard(const char *function, Body &&body) noexcept {
    try {
        body();
        return dnnl_success;
    } catch (...) {
        return current_failure(function);
    }
}

template <class T> T *not_null(T *pointer, const char *name) {
    require(pointer, name, " is null");
    return pointer;
}

template <class T> T &deref(T *pointer, const char *name) { return *not_null(pointer, name); }

} // namespace spinel::api
