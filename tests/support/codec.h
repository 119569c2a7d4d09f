// Every data type, from its definition: bit patterns to doubles and back.
#pragma once

#include <cstdint>
#include <vector>

#include "oneapi/dnnl/dnnl.hpp"

namespace spinel::test {

using Type = dnnl::memory::data_type;

/// The types that hold tensor data: all but e8m0 and s64, which hold scales and seeds.
const std::vector<Type> &data_types();

const char *name_of(Type type);
int bits_of(Type type);
bool is_integer(Type type);
bool has_nan(Type type);
/// The ends of the finite range.
double lowest(Type type);
double highest(Type type);
double least_normal(Type type);

double decode(Type type, uint64_t bits);
/// Rounds to nearest, ties to an even significand (so away from zero between f4_e3m0's powers of two); e8m0 rounds
/// toward zero. Integers and 4-bit floats saturate, f8_e4m3 overflows to NaN, and the other types overflow to infinity.
uint64_t encode(Type type, double value);
inline double round_to(Type type, double value) { return decode(type, encode(type, value)); }

} // namespace spinel::test
