#include "api/guard.hpp"

#include <spinel/error.h>

#include <cstdio>

#include "core/settings.hpp"

namespace spinel::api {
namespace {

// Of fixed size, so that a failure can be recorded when memory has run out.
thread_local char last_error[1024];

dnnl_status_t record(dnnl_status_t status, const char *function, const char *message, const char *suffix = "") {
    std::snprintf(last_error, sizeof last_error, "%s%s", message, suffix);
    report_error(function, last_error);
    return status;
}

} // namespace

dnnl_status_t current_failure(const char *function) noexcept {
    try {
        throw;
    } catch (const Error &error) {
        return record(error.status, function, error.what());
    } catch (const std::bad_alloc &) {
        return record(dnnl_out_of_memory, function, "out of memory");
    } catch (const std::length_error &) {
        return record(dnnl_out_of_memory, function, "out of memory: a size is too large to allocate");
    } catch (const std::exception &error) {
        return record(dnnl_runtime_error, function, error.what());
    } catch (...) {
        return record(dnnl_runtime_error, function, "an exception of unknown type was thrown");
    }
}

dnnl_status_t unimplemented(const char *function) noexcept {
    return record(dnnl_unimplemented, function, function, " is not implemented in this release of Spinel");
}

} // namespace spinel::api

const char *spinel_last_error() { return spinel::api::last_error; }
