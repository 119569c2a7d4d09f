// Reading and writing the small pieces of text that the commands share.
#pragma once

#include <oneapi/dnnl/dnnl_types.h>

#include <charconv>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace spinel::tool {

using Dim = dnnl_dim_t;
using Dims = std::vector<Dim>;

template <class... Parts> std::string text(const Parts &...parts) {
    std::ostringstream out;
    (out << ... << parts);
    return out.str();
}

template <class... Parts> [[noreturn]] void fail(const Parts &...parts) { throw std::runtime_error(text(parts...)); }

inline std::string fixed(double value, int decimals) { return text(std::fixed, std::setprecision(decimals), value); }

// An empty string has no pieces.
inline std::vector<std::string> split(const std::string &whole, char separator) {
    std::vector<std::string> pieces;
    std::istringstream in(whole.empty() ? whole : whole + separator);
    for (std::string piece; std::getline(in, piece, separator);) pieces.push_back(piece);
    return pieces;
}

template <class List> std::string join(const List &items, const char *separator) {
    std::string whole;
    for (const auto &item : items) whole += text(&item == &*std::begin(items) ? "" : separator, item);
    return whole;
}

template <class Number = Dim> Number number(const std::string &digits) {
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) fail("'", digits, "' is not a valid number");
    return value;
}

// From 2x3x4.
inline Dims dims_from(const std::string &extents) {
    Dims dims;
    for (const std::string &extent : split(extents, 'x')) dims.push_back(number(extent));
    if (dims.size() > DNNL_MAX_NDIMS) fail("'", extents, "' has more than ", DNNL_MAX_NDIMS, " dimensions");
    return dims;
}

// The enumerators of one type, by the names that oneDNN prints.
template <class Enum> struct Names {
    const char *what;
    std::map<std::string, Enum> values;

    Enum operator[](const std::string &name) const {
        if (!values.contains(name)) fail("'", name, "' is not a known ", what);
        return values.at(name);
    }
};
#define SPINEL_NAMED(c_name, cpp_name, value) {#cpp_name, c_name},

inline const Names<dnnl_data_type_t> types{
    "data type", {SPINEL_SHARED_DATA_TYPES(SPINEL_NAMED) SPINEL_PRIMITIVE_DATA_TYPES(SPINEL_NAMED)}};

} // namespace spinel::tool
