// What the library knows about each storage type.
#pragma once

#include <oneapi/dnnl/dnnl_types.h>

#include <array>
#include <limits>

#include "core/util.hpp"

namespace spinel {

using DataType = dnnl_data_type_t;

struct TypeTraits {
    int bits = 0;      // of storage; 0 for an unknown type
    int precision = 0; // significant bits
    bool integer = false;
    double lowest = 0, highest = 0; // finite values
    double least_normal = 1;
};

constexpr TypeTraits describe_type(int type) {
    constexpr double f32_max = std::numeric_limits<float>::max(), f64_max = std::numeric_limits<double>::max();
    switch (type) {
    case dnnl_f64: return {64, 53, false, -f64_max, f64_max, 0x1p-1022};
    case dnnl_f32: return {32, 24, false, -f32_max, f32_max, 0x1p-126};
    case dnnl_bf16: return {16, 8, false, -0x1.fep127, 0x1.fep127, 0x1p-126};
    case dnnl_f16: return {16, 11, false, -65504, 65504, 0x1p-14};
    case dnnl_f8_e5m2: return {8, 3, false, -57344, 57344, 0x1p-14};
    case dnnl_f8_e4m3: return {8, 4, false, -448, 448, 0x1p-6};
    case dnnl_e8m0: return {8, 1, false, 0x1p-127, 0x1p127, 0x1p-127};
    case dnnl_f4_e2m1: return {4, 2, false, -6, 6, 1};
    case dnnl_f4_e3m0: return {4, 1, false, -16, 16, 0.25};
    case dnnl_s64: return {64, 63, true, -0x1p63, 0x1.fffffffffffffp62};
    case dnnl_s32: return {32, 31, true, -0x1p31, 0x1p31 - 1};
    case dnnl_s8: return {8, 7, true, -128, 127};
    case dnnl_u8: return {8, 8, true, 0, 255};
    case dnnl_s4: return {4, 3, true, -8, 7};
    case dnnl_u4: return {4, 4, true, 0, 15};
    case dnnl_boolean: return {8, 1, true, 0, 1};
    default: return {};
    }
}

constexpr int type_count = dnnl_s64 + 1;
inline constexpr auto type_table = [] {
    std::array<TypeTraits, type_count> table;
    for (int type = 0; type < type_count; ++type) table[type] = describe_type(type);
    return table;
}();

constexpr const TypeTraits &traits(DataType type) { return type_table[unsigned(type) < type_count ? type : 0]; }
constexpr int bits_of(DataType type) { return traits(type).bits; }
constexpr bool is_integer(DataType type) { return traits(type).integer; }
constexpr bool is_tensor_type(DataType type) { return bits_of(type) != 0 && type != dnnl_boolean; }

// Bytes that hold `count` elements.
constexpr Dim bytes_of(DataType type, Dim count) {
    return bits_of(type) == 4 ? ceil_div(count, 2) : count * (bits_of(type) / 8);
}

template <class T>
constexpr DataType type_of = std::is_same_v<T, float>    ? dnnl_f32
                             : std::is_same_v<T, double> ? dnnl_f64
                                                         : dnnl_s32;

} // namespace spinel
