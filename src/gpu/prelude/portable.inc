// Codecs and functions for every dialect. A code is an element's bits; those above them are arbitrary.
R"(
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define AT(type, address) (*(GLOBAL type *)(address))
#define SHARED_AT(type, offset) (*(LOCAL type *)(shared + (offset)))
#define LESSER(x, y) ((x) < (y) ? (x) : (y))
#define GREATER(x, y) ((x) > (y) ? (x) : (y))

#define max_double(x, y) (x > y || x != x ? x : y)
#define min_double(x, y) (x < y || x != x ? x : y)
// Intel's compiler for CPUs gets a negation wrong in some kernels with barriers, but not a subtraction.
#define logistic_double(x) (1 / (1 + exp(0 - x)))
#ifndef OWN_EXTREMES
#define max_float max_double
#define min_float min_double
#endif
#ifndef OWN_LOGISTIC
#define logistic_float logistic_double
#endif

#define normal_cdf_double(x) (erfc(x * -0.70710678118654752) / 2)
FUNCTION float normal_cdf_float(float x) {
    const float terms[] = {)" SPINEL_TEXT_OF(SPINEL_NORMAL_TAIL) R"(}, beyond = fabs(x);
    float power = terms[0];
    UNROLL for (int i = 1; i < (int)(sizeof(terms) / sizeof(float)); ++i) power = fma(power, beyond, terms[i]);
    const float tail = beyond > 12.0f ? 0.0f : exp2(power);
    return x < 0.0f ? tail : 1.0f - tail;
}

FUNCTION float from_minifloat(u32 code, int bits, int mantissa, float quantum) {
    const u32 magnitude = code & ((1u << (bits - 1)) - 1), rebias = (128 - (1u << (bits - 2 - mantissa))) << 23;
    const float x = magnitude >> mantissa ? as_float((magnitude << (23 - mantissa)) + rebias) : magnitude * quantum;
    return as_float(as_uint(x) | (code << (32 - bits) & 0x80000000u));
}
// To nearest, ties to even. Overflow and NaN give `top`.
FUNCTION u32 to_minifloat(float x, int bits, int mantissa, float quantum, u32 top) {
    const u32 rebased = as_uint(fabs(x)) - ((128 - (1u << (bits - 2 - mantissa))) << 23), dropped = 23 - mantissa;
    const u32 normal = (rebased + (mantissa ? rebased >> dropped & 1 : 1) + (1u << (dropped - 1)) - 1) >> dropped;
    const u32 code = fabs(x) < quantum * (1 << mantissa) ? (u32)rint(fabs(x) * (1 / quantum)) : LESSER(normal, top);
    return code | as_uint(x) >> 31 << (bits - 1);
}
// Quicker than a conversion: the field lies under an exponent that makes its lowest bit count 1.
FUNCTION float from_field(u32 code, u32 mask, u32 sign) {
    return as_float((code & mask) ^ (0x4b000000u | sign)) - as_float(0x4b000000u | sign);
}
FUNCTION u32 to_field(float x, int low, int high) {
    const int whole = convert_int_sat_rte(x), raised = GREATER(whole, low);
    return LESSER(raised, high);
}

#define from_f32(code) as_float((u32)(code))
#define from_s32(code) ((int)(code))
#define from_s64(code) ((i64)(code))
#define from_f64(code) as_double((u64)(code))
#define from_bf16(code) as_float((u32)(code) << 16)
#define from_f8_e5m2(code) from_f16((code) << 8)
#define from_f4_e2m1(code) from_minifloat(code, 4, 1, 0.5f)
#define from_f4_e3m0(code) from_minifloat(code, 4, 0, 0.25f)
#define from_s8(code) from_field(code, 255, 128)
#define from_u8(code) from_field(code, 255, 0)
#define from_s4(code) from_field(code, 15, 8)
#define from_u4(code) from_field(code, 15, 0)
#ifndef OWN_E4M3
FUNCTION float from_f8_e4m3(u32 code) { return ~code & 127 ? from_minifloat(code, 8, 3, 0x1p-9f) : as_float(0x7fc00000u); }
#endif
FUNCTION float from_e8m0(u32 code) { return as_float((code & 255) << 23 | ((code + 1) & 254 ? 0 : 0x400000u)); }

#define to_f32 as_uint
#define to_s32(x) ((u32)convert_int_sat_rte(x))
#define to_e8m0(x) (as_uint(x) >> 23)
#define to_f8_e4m3(x) to_minifloat(x, 8, 3, 0x1p-9f, 127)
#define to_f4_e2m1(x) to_minifloat(x, 4, 1, 0.5f, 7)
#define to_f4_e3m0(x) to_minifloat(x, 4, 0, 0.25f, 7)
#define to_s8(x) to_field(x, -128, 127)
#define to_u8(x) to_field(x, 0, 255)
#define to_s4(x) to_field(x, -8, 7)
#define to_u4(x) to_field(x, 0, 15)
FUNCTION u32 to_f8_e5m2(float x) { return to_minifloat(x, 8, 2, 0x1p-16f, x != x ? 126 : 124); }
FUNCTION u32 to_bf16(float x) { return x != x ? 0x7fc0u : (as_uint(x) + 0x7fffu + (as_uint(x) >> 16 & 1)) >> 16; }
#ifndef OWN_PAIRS
#define to_bf16_pair(low, high) (to_bf16(low) | to_bf16(high) << 16)
#define to_f16_pair(low, high) (to_f16(low) | to_f16(high) << 16)
#endif

#define double_to_f64 as_ulong
#define double_to_s64(x) (u64)(x != x ? 0 : x >= 0x1p63 ? 0x7fffffffffffffffl : (i64)rint(GREATER(x, -0x1p63)))
#define double_to_s32(x) (u32)(x != x ? 0 : x >= 0x1p31 - 1 ? 0x7fffffff : (int)rint(GREATER(x, -0x1p31)))
// Rounds to odd, so that rounding the result to a narrower type gives what rounding x would.
#define double_to_odd(x) as_float((as_uint((float)x) - (fabs((double)(float)x) > fabs(x))) | ((double)(float)x != x))

FUNCTION void store_nibble(GLOBAL char *base, i64 offset, u32 code) {
    GLOBAL char *byte = base + (offset >> 1);
    const u32 place = (u32)(u64)byte & 3, shift = 8 * place + 4 * (u32)(offset & 1);
    atomic_and(&AT(u32, byte - place), ~(15u << shift));
    atomic_or(&AT(u32, byte - place), (code & 15) << shift);
}

// Element `index` of a stream of Philox4x32-10. With no offset it is the 32-bit stream, one word of each block.
FUNCTION u32 philox(u64 seed, u64 offset, u32 index, u32 index_high) {
    const u32 block = index & ~3u, choice = offset ? index & 3 : 2;
    u32 a = offset ? (u32)offset : block, b = offset ? (u32)(offset >> 32) : block + 1, c = block;
    u32 d = offset ? index_high : block + 3, low_key = (u32)seed, high_key = offset ? (u32)(seed >> 32) : low_key;
    for (int i = 0; i < 10; ++i, low_key += 0x9e3779b9u, high_key += 0xbb67ae85u) {
        const u32 next_a = mul_hi(c, 0xcd9e8d57u) ^ b ^ low_key, next_c = mul_hi(a, 0xd2511f53u) ^ d ^ high_key;
        b = c * 0xcd9e8d57u, d = a * 0xd2511f53u, a = next_a, c = next_c;
    }
    return choice == 0 ? a : choice == 1 ? b : choice == 2 ? c : d;
}
// 2^sharing elements share a draw. The result is finite, and normal or zero.
FUNCTION float round_with_noise(float x, u64 seed, u64 position, int sharing, int precision, float least, float highest) {
    const int bits = 32 >> sharing, share = position & ((1 << sharing) - 1);
    const u32 noise = philox(seed, 0, (u32)position >> sharing, 0) >> share * bits & ((1u << bits) - 1);
    const u32 dropped = (1u << (24 - precision)) - 1;
    const float rounded = as_float((as_uint(x) + (noise & dropped)) & ~dropped);
    return x != x ? x : fabs(rounded) < least ? 0 : fmin(fmax(rounded, -highest), highest);
}
)"
