// Waves of 64 lanes, MFMA and WMMA, with the register layouts of AMD's manuals. Every thread of a block takes part in
// each call, so lanes meet in shared memory.
R"(
typedef int idx;
template <class T, int N> struct Vector {
    T parts[N];
    __device__ T &operator[](int i) { return parts[i]; }
};
#define MODEL static __device__ __attribute__((noinline))

MODEL const u32 *offer(const void *value, int words) {
    __shared__ u32 offers[8192];
    BARRIER();
    for (int i = 0; i < words; ++i) offers[THREAD * words + i] = ((const u32 *)value)[i];
    BARRIER();
    return offers;
}

template <class T> FUNCTION T __shfl_xor(T value, int mask) {
    if (mask < 32) return __shfl_xor_sync(~0u, value, mask);
    const u32 *other = offer(&value, sizeof value / 4) + (THREAD ^ mask) * (sizeof value / 4);
    __builtin_memcpy(&value, other, sizeof value);
    return value;
}

enum Element { F32, F16, BF16, S8, U8 };
enum Unit { MFMA, WMMA3, WMMA4 };

FUNCTION float element(Element type, const u32 *words, int number) {
    if (type == F32) return as_float(words[number]);
    if (type == S8 || type == U8) return ((words[number / 4] >> number % 4 * 8 & 255) ^ (type == S8 ? 128 : 0)) - (type == S8 ? 128.f : 0.f);
    return type == F16 ? from_f16(words[number / 2] >> number % 2 * 16) : from_bf16(words[number / 2] >> number % 2 * 16);
}

// `both` has the lane's words of A, and then those of B.
MODEL void multiply(Unit unit, Element a, Element b, const u32 *both, int words, u32 *sums) {
    const int wave = unit == MFMA ? 64 : 32, lane = THREAD % wave;
    const u32 *lanes = offer(both, 2 * words) + (THREAD - lane) * 2 * words;
    const int held = words * (a == F32 ? 1 : a >= S8 ? 4 : 2), groups = unit == MFMA ? 4 : unit == WMMA4 ? 2 : 1;
    for (int r = 0; r < 256 / wave; ++r) {
        const int row = (unit == WMMA3 ? 2 * r + lane / 16 : lane / 16 * (256 / wave) + r) ^ FAULT;
        float dot = 0;
        for (int group = 0; group < groups; ++group) {
            const int first = unit == WMMA3 ? lane / 16 * 16 : group * 16; // RDNA 3 has each line in both halves
            for (int k = 0; k < held; ++k)
                dot = fma(element(a, lanes + (first + row) * 2 * words, k),
                          element(b, lanes + (first + lane % 16) * 2 * words + words, k), dot);
        }
        sums[r] = a >= S8 ? sums[r] + (int)dot : as_uint(as_float(sums[r]) + dot);
    }
}

template <class Side, class Sums> FUNCTION Sums product(Unit unit, Element left, Element right, Side a, Side b, Sums sums) {
    u32 both[sizeof a / 2], words[sizeof sums / 4];
    __builtin_memcpy(both, &a, sizeof a), __builtin_memcpy(both + sizeof a / 4, &b, sizeof b);
    __builtin_memcpy(words, &sums, sizeof sums);
    multiply(unit, left, right, both, sizeof a / 4, words);
    __builtin_memcpy(&sums, words, sizeof sums);
    return sums;
}

#define MFMA_OF(name, type, sum, ...) \
    FUNCTION Vector<sum, 4> __builtin_amdgcn_mfma_##name(__VA_ARGS__ a, __VA_ARGS__ b, Vector<sum, 4> sums, int, int, int) { \
        return product(MFMA, type, type, a, b, sums); \
    }
MFMA_OF(f32_16x16x4f32, F32, float, float)
MFMA_OF(f32_16x16x16f16, F16, float, Vector<_Float16, 4>)
MFMA_OF(f32_16x16x16bf16_1k, BF16, float, Vector<short, 4>)
MFMA_OF(i32_16x16x16i8, S8, int, int)
MFMA_OF(i32_16x16x32_i8, S8, int, i64)

#define WMMA_OF(suffix, unit, held) \
    FUNCTION Vector<float, 8> __builtin_amdgcn_wmma_f32_16x16x16_f16_##suffix( \
        Vector<_Float16, held> a, Vector<_Float16, held> b, Vector<float, 8> sums) { return product(unit, F16, F16, a, b, sums); } \
    FUNCTION Vector<float, 8> __builtin_amdgcn_wmma_f32_16x16x16_bf16_##suffix( \
        Vector<short, held> a, Vector<short, held> b, Vector<float, 8> sums) { return product(unit, BF16, BF16, a, b, sums); } \
    FUNCTION Vector<int, 8> __builtin_amdgcn_wmma_i32_16x16x16_iu8_##suffix( \
        bool a_signed, Vector<int, held / 4> a, bool b_signed, Vector<int, held / 4> b, Vector<int, 8> sums, bool) { \
        return product(unit, a_signed ? S8 : U8, b_signed ? S8 : U8, a, b, sums); \
    }
WMMA_OF(w32, WMMA3, 16)
WMMA_OF(w32_gfx12, WMMA4, 8)
)"
