#include "gpu/codec.hpp"

#include <oneapi/dnnl/dnnl_debug.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace spinel::gpu {

Text literal(double value, DataType arithmetic) {
    if (arithmetic == dnnl_s32) return cat(int(value));
    const bool wide = arithmetic == dnnl_f64;
    if (!std::isfinite(wide ? value : float(value)))
        return cat("(", c_type(arithmetic), ")as_float(", std::bit_cast<uint32_t>(float(value)), "u)");
    char digits[32];
    const auto format = std::chars_format::scientific;
    char *end = (wide ? std::to_chars(digits, std::end(digits), value, format)
                      : std::to_chars(digits, std::end(digits), float(value), format))
                    .ptr;
    return cat("(", Text(digits, end), wide ? ")" : "f)");
}

Text decoded(const Text &code, DataType type, DataType arithmetic) {
    if (arithmetic != dnnl_s32) return cat("(", c_type(arithmetic), ")from_", dnnl_dt2str(type), "(", code, ")");
    const int above = std::max(32 - bits_of(type), 0);
    return cat("(int)((", traits(type).lowest < 0 ? "int" : "u32", ")((u32)", code, " << ", above, ") >> ", above, ")");
}

Text encoded(Code &code, const Text &value, DataType arithmetic, DataType type) {
    const char *name = dnnl_dt2str(type);
    if (arithmetic == dnnl_s32) return cat("(u32)", value);
    if (arithmetic == dnnl_f32) return cat("to_", name, "(", value, ")");
    if (traits(type).precision > 24) return cat("double_to_", name, "(", value, ")");
    return encoded(code, code.let("float", cat(type == dnnl_f32 ? "(float)" : "double_to_odd", "(", value, ")")),
                   dnnl_f32, type);
}

Texts packed(Code &code, std::span<const Text> codes, DataType type) {
    const int bits = bits_of(type);
    Texts words;
    for (size_t i = 0; i < codes.size();) {
        if (bits == 64) {
            const Text whole = code.let("u64", codes[i++]);
            words.insert(words.end(), {cat("(u32)", whole), cat("(u32)(", whole, " >> 32)")});
            continue;
        }
        Texts fields;
        for (int shift = 0; shift < 32 && i < codes.size(); shift += bits, ++i)
            fields.push_back(bits == 32 ? codes[i] : cat("(", codes[i], " & ", (1 << bits) - 1, "u) << ", shift));
        words.push_back(code.let("u32", joined(fields, " | ")));
    }
    return words;
}

Texts packed_values(Code &code, std::span<const Text> values, DataType arithmetic, DataType type) {
    const bool in_pairs = bits_of(type) == 16 && arithmetic == dnnl_f32;
    Texts codes;
    for (size_t i = 0; i < values.size(); i += 1 + in_pairs)
        codes.push_back(in_pairs ? cat("to_", dnnl_dt2str(type), "_pair(", values[i], ", ",
                                       values[std::min(i + 1, values.size() - 1)], ")")
                                 : encoded(code, values[i], arithmetic, type));
    return packed(code, codes, in_pairs ? dnnl_s32 : type);
}

Texts unpacked(std::span<const Text> words, DataType type, Dim count) {
    const int bits = bits_of(type);
    Texts codes;
    for (Dim bit = 0; bit < count * bits; bit += bits) {
        const Text &word = words[bit / 32];
        codes.push_back(bits == 64 ? cat("((u64)", words[bit / 32 + 1], " << 32 | ", word, ")")
                        : bit % 32 ? cat("(", word, " >> ", bit % 32, ")")
                                   : word);
    }
    return codes;
}

const char *access_type(Dim bytes) {
    return std::array{"u8", "u16", "u32", "uint2", "uint4"}[std::countr_zero(uint64_t(bytes))];
}

Text access_value(std::span<const Text> words) {
    return words.size() == 1 ? words[0] : cat("make_uint", words.size(), "(", joined(words, ", "), ")");
}

Texts access_words(const Text &value, Dim bytes) {
    if (bytes <= 4) return {value};
    Texts words{value + ".x", value + ".y", value + ".z", value + ".w"};
    words.resize(bytes / 4);
    return words;
}

} // namespace spinel::gpu
