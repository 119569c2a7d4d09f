// Part of dnnl_common.hpp: how the C++ API reports a failure.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <string>

#include "oneapi/dnnl/dnnl_common_types.h"
#include "spinel/error.h"

// Weak, so that a program built with these headers also loads with oneDNN's library, which lacks this function.
extern "C" __attribute__((weak)) const char *spinel_last_error(void);

// With exceptions off, a failure prints its message and traps.
#ifndef DNNL_ENABLE_EXCEPTIONS
#if defined(__cpp_exceptions) || defined(__EXCEPTIONS)
#define DNNL_ENABLE_EXCEPTIONS 1
#else
#define DNNL_ENABLE_EXCEPTIONS 0
#endif
#endif

#define DNNL_TRAP() __builtin_trap()
#if DNNL_ENABLE_EXCEPTIONS
#define DNNL_THROW_ERROR(status, text) throw ::dnnl::error(status, text)
#else
#define DNNL_THROW_ERROR(status, text) (static_cast<void>(status), std::fprintf(stderr, "%s\n", text), DNNL_TRAP())
#endif

namespace dnnl {

/// The exception of the C++ API. Its text says what was attempted and why that failed.
/// It is larger than oneDNN's, and the tag keeps the linker from mixing the two in one process.
struct __attribute__((abi_tag("spinel"))) error : public std::exception {
    dnnl_status_t status;
    const char *message; ///< valid while this object or a copy of it lives

    error(dnnl_status_t code, const char *text)
        : status(code), message(nullptr), text_(std::make_shared<std::string>(text ? text : "")) {
        message = text_->c_str();
    }
    // No moves: they would leave the source's message without an owner.
    error(const error &) = default;
    error &operator=(const error &) = default;

    const char *what() const noexcept override { return message; }

    /// Throws "<context>: <cause>" unless `code`, the result of the latest C call, is success.
    static void wrap_c_api(dnnl_status_t code, const char *context) {
        if (code != dnnl_success) throw_with_cause(code, context);
    }

private:
    __attribute__((noreturn, cold)) static void throw_with_cause(dnnl_status_t code, const char *context) {
        std::string text = context ? context : "";
        const char *cause = spinel_last_error ? spinel_last_error() : "";
        if (*cause) text.append(": ").append(cause);
        DNNL_THROW_ERROR(code, text.c_str());
    }

    std::shared_ptr<const std::string> text_;
};

} // namespace dnnl
