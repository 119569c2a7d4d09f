#include "api/guard.hpp"

#include <spinel/error.h>

#include <cstdio>

#include "core/verbose.hpp"

namespace spinel::api {
namespace {

// Of fixed size, so that a failure can be recorded when memory has run out.
thread_local char last_error[1024];

// The function's name stands for its component.
void report(dnnl_status_t status, const char *function) {
    const auto names = [&](const char *part) { return std::string_view(function).find(part) != std::string::npos; };
    const Verbose topic = status == dnnl_runtime_error   ? Verbose::error
                          : status == dnnl_out_of_memory ? Verbose::warn
                          : status == dnnl_unimplemented ? Verbose::dispatch
                                                         : Verbose::check;
    const char *api = names("graph") ? "graph" : "primitive",
               *stage = names("execute") || names("_gemm") || names("sgemm") ? "exec" : "create";
    if (!is_verbose(topic, function, api)) return;
    const char *operation = topic == Verbose::error   ? "error"
                            : topic == Verbose::warn  ? "warn"
                            : topic == Verbose::check ? ":check"
                                                      : ":dispatch";
    print_verbose(milliseconds_now(), [&] {
        return text(api, ',', *operation == ':' ? stage : "", operation, ',', function, ',', last_error);
    });
}

dnnl_status_t record(dnnl_status_t status, const char *function, const char *message, const char *suffix = "") {
    std::snprintf(last_error, sizeof last_error, "%s%s", message, suffix);
    report(status, function);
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
