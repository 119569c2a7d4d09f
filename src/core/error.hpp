// Failures travel as exceptions that carry a status and name their cause.
#pragma once

#include <oneapi/dnnl/dnnl_debug.h>

#include <sstream>
#include <stdexcept>
#include <string>

#include "core/util.hpp"

namespace spinel {

struct Error : std::runtime_error {
    Error(dnnl_status_t status, const std::string &message) : std::runtime_error(message), status(status) {}
    dnnl_status_t status;
};

inline std::ostream &operator<<(std::ostream &out, dnnl_data_type_t type) { return out << dnnl_dt2str(type); }
inline std::ostream &operator<<(std::ostream &out, dnnl_alg_kind_t kind) { return out << dnnl_alg_kind2str(kind); }

template <class... Parts> std::string text(const Parts &...parts) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    (out << ... << parts);
    return out.str();
}

// The parts are copied so that the callers can keep theirs in registers.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(dnnl_status_t status, Parts... parts) { // NOLINT(*-value-param)
    throw Error(status, text(parts...));
}

// Refuses an invalid argument. The message is built only on failure.
template <class... Parts> void require(bool condition, const Parts &...message) {
    if (!condition) [[unlikely]]
        fail(dnnl_invalid_arguments, message...);
}

// Refuses a well-formed request that has no implementation.
template <class... Parts> void require_support(bool condition, const Parts &...message) {
    if (!condition) [[unlikely]]
        fail(dnnl_unimplemented, message...);
}

inline Dim checked_product(Dim a, Dim b) {
    Dim product = 0;
    require(!__builtin_mul_overflow(a, b, &product), "a size overflows 64 bits: ", a, " times ", b);
    return product;
}

inline Dim checked_sum(Dim a, Dim b) {
    Dim sum = 0;
    require(!__builtin_add_overflow(a, b, &sum), "a size overflows 64 bits: ", a, " plus ", b);
    return sum;
}

} // namespace spinel
