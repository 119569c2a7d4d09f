// The text that converts between codes, values and 32-bit words. Arithmetic is in s32, f32 or f64.
#pragma once

#include "core/data_type.hpp"
#include "gpu/code.hpp"

namespace spinel::gpu {

inline const char *c_type(DataType arithmetic) {
    return arithmetic == dnnl_f64 ? "double" : arithmetic == dnnl_s32 ? "int" : "float";
}
Text literal(double value, DataType arithmetic);

Text decoded(const Text &code, DataType type, DataType arithmetic);
// `value` is a name. In s32 it must fit the type.
Text encoded(Code &code, const Text &value, DataType arithmetic, DataType type);

// The words that hold these elements one after another.
Texts packed(Code &code, std::span<const Text> codes, DataType type);
Texts packed_values(Code &code, std::span<const Text> values, DataType arithmetic, DataType type);
Texts unpacked(std::span<const Text> words, DataType type, Dim count);

// The C type that moves 1 to 16 bytes at once, and the words of such a value.
const char *access_type(Dim bytes);
Text access_value(std::span<const Text> words);
Texts access_words(const Text &value, Dim bytes);

} // namespace spinel::gpu
