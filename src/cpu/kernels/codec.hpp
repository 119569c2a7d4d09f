// Every storage type of up to 32 bits, to f32 and back. A code is an element's bits, in the low end of a lane.
#pragma once

#include <bit>

#include "cpu/kernels/target.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {

constexpr bool has_native_f16 = !HWY_ARCH_X86 || lanes > 4;

template <DataType Type> struct Minifloat {
    static constexpr int bits = bits_of(Type), mantissa = traits(Type).precision - 1, exponent = bits - 1 - mantissa;
    static constexpr uint32_t bias = (1U << (exponent - 1)) - 1, sign = 1U << (bits - 1);
    static constexpr uint32_t top_exponent = ((1U << exponent) - 1) << mantissa, rebias = (127 - bias) << 23;
    static constexpr float least_normal = float(traits(Type).least_normal), quantum = least_normal / (1 << mantissa);
    static constexpr bool has_infinity = one_of(Type, dnnl_f16, dnnl_f8_e5m2);

    SPINEL_INLINE static F32 decode(U32 code) {
        const I32 magnitude = bits_as<int32_t>(code & splat(sign - 1));
        const U32 normal = hn::ShiftLeft<23 - mantissa>(bits_as<uint32_t>(magnitude)) + splat(rebias);
        U32 value = bits_as<uint32_t>(hn::IfThenElse(bits_as<float>(normal) < splat(least_normal),
                                                     hn::ConvertTo(tag<float>, magnitude) * splat(quantum),
                                                     bits_as<float>(normal)));
        if constexpr (bits > 4) {
            const auto special = magnitude > splat<int32_t>((has_infinity ? top_exponent : sign - 1) - 1);
            value = hn::IfThenElse(hn::RebindMask(tag<uint32_t>, special), value | splat(0x7f800000U), value);
        }
        return bits_as<float>(value | (hn::ShiftLeft<32 - bits>(code) & splat(0x80000000U)));
    }

    // To nearest, ties to even. Overflow gives infinity, or else NaN, or else the greatest value.
    SPINEL_INLINE static U32 encode(F32 value) {
        constexpr int dropped = 23 - mantissa;
        const F32 magnitude = hn::Abs(value);
        const U32 rebased = bits_as<uint32_t>(magnitude) - splat(rebias);
        // With no stored digits, the significand is always 1.
        const U32 odd = mantissa == 0 ? splat(1U) : hn::ShiftRight<dropped>(rebased) & splat(1U);
        const U32 normal = hn::ShiftRight<dropped>(rebased + odd + splat((1U << (dropped - 1)) - 1));
        const U32 subnormal = bits_as<uint32_t>(hn::NearestInt(magnitude * splat(1 / quantum)));
        U32 code = hn::IfThenElse(hn::RebindMask(tag<uint32_t>, magnitude < splat(least_normal)), subnormal,
                                  hn::Min(normal, splat(has_infinity ? top_exponent : sign - 1)));
        if constexpr (has_infinity)
            code = hn::IfThenElse(hn::RebindMask(tag<uint32_t>, hn::IsNaN(value)),
                                  splat(top_exponent | 1U << (mantissa - 1)), code);
        return code | (hn::ShiftRight<32 - bits>(bits_as<uint32_t>(value)) & splat(sign));
    }
};

// Element `Index` of each word, for an integer type.
template <DataType Type, int Index> SPINEL_INLINE F32 integer_field(U32 words) {
    constexpr int bits = bits_of(Type), above = 32 - bits * (Index + 1);
    constexpr bool is_signed = traits(Type).lowest < 0;
    if constexpr (bits == 4) {
        // A mask keeps the field, under an exponent that makes its lowest bit count 1. Elements share the rest.
        constexpr uint32_t position = bits * Index % 16, exponent = (127 + 23 - position) << 23;
        const U32 raised = is_signed ? words ^ splat(0x88888888U) : words;
        const U32 half = shared_by_uses(hn::ShiftRight<bits * Index - position>(raised) | splat(0x7f800000U));
        return bits_as<float>(half & splat(exponent | 15U << position))
               - splat(std::bit_cast<float>(exponent) + (is_signed ? 8 : 0));
    } else if constexpr (is_signed) {
        return hn::ConvertTo(tag<float>, hn::ShiftRight<32 - bits>(bits_as<int32_t>(hn::ShiftLeft<above>(words))));
    } else {
        const U32 low = hn::ShiftRight<bits * Index>(words);
        return hn::ConvertTo(tag<float>, bits_as<int32_t>(above ? low & splat(~0U >> (32 - bits)) : low));
    }
}

template <DataType Type>
inline constexpr auto nibble_values = [] {
    constexpr float e2m1[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6}, e3m0[] = {0, 0.25, 0.5, 1, 2, 4, 8, 16};
    std::array<float, 16> values{};
    for (int code = 0; code < 16; ++code) {
        const float magnitude = (Type == dnnl_f4_e2m1 ? e2m1 : e3m0)[code % 8];
        values[code] = Type == dnnl_u4   ? float(code)
                       : Type == dnnl_s4 ? float((code ^ 8) - 8)
                       : code < 8        ? magnitude
                                         : -magnitude;
    }
    return values;
}();

// The value of element `Index` of each word.
template <DataType Type, int Index = 0> SPINEL_INLINE F32 decode(U32 words) {
    constexpr int bits = bits_of(Type);
    const U32 low = hn::ShiftRight<bits * Index>(words);
    if constexpr (Type == dnnl_f32) {
        return bits_as<float>(words);
    } else if constexpr (Type == dnnl_bf16) {
        return bits_as<float>(Index ? words & splat(0xffff0000U) : hn::ShiftLeft<16>(words));
    } else if constexpr (Type == dnnl_f16 && has_native_f16) {
        return hn::PromoteTo(tag<float>, hn::BitCast(narrow<hwy::float16_t>, hn::TruncateTo(narrow<uint16_t>, low)));
    } else if constexpr (Type == dnnl_e8m0) {
        const U32 power = hn::ShiftLeft<23>(low & splat(0xffU));
        const auto special = hn::Or(power == splat(0U), power == splat(0x7f800000U));
        return bits_as<float>(power | hn::IfThenElseZero(special, splat(0x00400000U)));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    } else if constexpr (bits == 4) { // the permutation ignores all but the low four bits
        return hn::TableLookupLanes(hn::LoadU(tag<float>, nibble_values<Type>.data()), hn::Indices512<float>{low.raw});
#endif
    } else if constexpr (is_integer(Type)) {
        return integer_field<Type, Index>(words);
    } else {
        return Minifloat<Type>::decode(low);
    }
}

// Rounds to bf16, leaving the code in the high half of the lane.
SPINEL_INLINE U32 round_to_bf16(F32 value) {
    const U32 bits = bits_as<uint32_t>(value);
    const U32 rounded = bits + splat(0x7fffU) + (hn::ShiftRight<16>(bits) & splat(1U));
    return hn::IfThenElse(hn::RebindMask(tag<uint32_t>, hn::IsNaN(value)), bits | splat(0x00400000U), rounded);
}

// Adding it rounds a small number to a whole one, in the low 22 bits.
constexpr float integer_shifter = 0x1.8p23f;

// Integers saturate, and NaN becomes 0. Bits above the code are arbitrary.
template <DataType Type> SPINEL_INLINE U32 encode(F32 value) {
    if constexpr (Type == dnnl_f32) {
        return bits_as<uint32_t>(value);
    } else if constexpr (Type == dnnl_bf16) {
        return hn::ShiftRight<16>(round_to_bf16(value));
    } else if constexpr (Type == dnnl_e8m0) {
        return hn::ShiftRight<23>(bits_as<uint32_t>(value));
    } else if constexpr (is_integer(Type)) {
        const F32 number = hn::IfThenZeroElse(hn::IsNaN(value), value);
        if constexpr (Type == dnnl_s32)
            return bits_as<uint32_t>(hn::NearestInt(number));
        else
            return bits_as<uint32_t>(
                hn::Clamp(number, splat(float(traits(Type).lowest)), splat(float(traits(Type).highest)))
                + splat(integer_shifter));
    } else {
        return Minifloat<Type>::encode(value);
    }
}

template <DataType Type> using Code = hwy::UnsignedFromSize<std::max(bits_of(Type) / 8, 1)>;

// Up to one vector of adjacent codes of 8 bits or more.
template <class T> SPINEL_INLINE U32 load_codes(const T *from, Dim count) {
    if constexpr (sizeof(T) == 4)
        return load(tag<uint32_t>, from, count);
    else
        return hn::PromoteTo(tag<uint32_t>, load(narrow<T>, from, count));
}

// Up to one vector of adjacent elements of 8 bits or more.
template <DataType Type> SPINEL_INLINE F32 load_values(const Code<Type> *from, Dim count) {
    if constexpr (Type == dnnl_f16 && has_native_f16)
        return hn::PromoteTo(tag<float>, hn::BitCast(narrow<hwy::float16_t>, load(narrow<uint16_t>, from, count)));
    else if constexpr (Type == dnnl_s8)
        return hn::ConvertTo(
            tag<float>, hn::PromoteTo(tag<int32_t>, hn::BitCast(narrow<int8_t>, load(narrow<uint8_t>, from, count))));
    else if constexpr (Type == dnnl_u8)
        return hn::ConvertTo(tag<float>, bits_as<int32_t>(load_codes(from, count)));
    else
        return decode<Type>(load_codes(from, count));
}

template <DataType Type> SPINEL_INLINE void store_values(F32 values, Code<Type> *to, Dim count) {
    constexpr auto codes = narrow<Code<Type>>;
    if constexpr (Type == dnnl_f16 && has_native_f16)
        store(hn::BitCast(codes, hn::DemoteTo(narrow<hwy::float16_t>, values)), codes, to, count);
    else if constexpr (bits_of(Type) == 32)
        store(encode<Type>(values), codes, to, count);
    else
        store(hn::TruncateTo(codes, encode<Type>(values)), codes, to, count);
}

// The types of which a word holds several elements.
template <class Body> SPINEL_INLINE void with_narrow_type(DataType type, Body &&body) {
    with_constant<dnnl_bf16, dnnl_f16, dnnl_s8, dnnl_u8, dnnl_f8_e5m2, dnnl_f8_e4m3, dnnl_e8m0, dnnl_s4, dnnl_u4,
                  dnnl_f4_e2m1, dnnl_f4_e3m0>(type, body);
}

template <class Body> SPINEL_INLINE void with_type(DataType type, Body &&body) {
    with_constant<dnnl_f32, dnnl_s32>(type, body);
    with_narrow_type(type, body);
}

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
