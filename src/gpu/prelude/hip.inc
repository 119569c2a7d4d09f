// HIP's own spellings.
R"(
#define SHUFFLE_XOR(value, mask) __shfl_xor(value, mask)

FUNCTION int convert_int_sat_rte(float x) {
    return x != x ? 0 : x >= 0x1p31f ? 0x7fffffff : (int)rintf(fmaxf(x, -0x1p31f));
}
FUNCTION float from_f16(u32 code) { return __builtin_bit_cast(_Float16, (u16)code); }
FUNCTION u32 to_f16(float x) { return __builtin_bit_cast(u16, (_Float16)x); }
)"
