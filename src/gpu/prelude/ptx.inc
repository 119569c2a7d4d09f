// NVIDIA's own instructions, in CUDA and in OpenCL C. The OWN_ macros turn off the portable forms.
R"(
FUNCTION float from_f16(u32 code) { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((u16)code)); return x; }
FUNCTION u32 to_f16(float x) { u16 code; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(x)); return code; }

FUNCTION float quick_exp2(float x) { asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
#define OWN_LOGISTIC
FUNCTION float logistic_float(float x) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(quick_exp2(x * -1.44269504f) + 1.0f));
    return x;
}

#if CAPABILITY >= 80
#define OWN_PAIRS
#define PAIR(type) \
    FUNCTION u32 to_##type##_pair(float low, float high) { \
        u32 word; \
        asm("cvt.rn." #type "x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low)); \
        return word; \
    } \
    FUNCTION u32 fma_##type##_pair(u32 x, u32 y, u32 z) { \
        asm("fma.rn." #type "x2 %0, %0, %1, %2;" : "+r"(x) : "r"(y), "r"(z)); \
        return x; \
    }
PAIR(bf16)
PAIR(f16)
FUNCTION u32 to_tf32(float x) { u32 code; asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(code) : "f"(x)); return code; }
FUNCTION u32 and_xor(u32 x, u32 mask, u32 flip) {
    asm("lop3.b32 %0, %0, %1, %2, 0x6a;" : "+r"(x) : "r"(mask), "r"(flip));
    return x;
}

#define OWN_EXTREMES
FUNCTION float max_float(float x, float y) { asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y)); return x; }
FUNCTION float min_float(float x, float y) { asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y)); return x; }

// Copies 16 bytes, or zeros unless `valid`.
#define COPY_ASYNC(offset, from, valid) \
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" \
                 :: "r"(SHARED_ADDRESS(offset)), "l"(from), "r"((valid) ? 16 : 0) : "memory")
#define COMMIT_COPIES() asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_COPIES(pending) asm volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory")
#define LOAD_MATRICES(to, offset, transposed) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" transposed ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(SHARED_ADDRESS(offset)) : "memory")
#define MMA(variant, constraint, sums, a0, a1, a2, a3, b0, b1) \
    asm("mma.sync.aligned." variant " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]), constraint(sums[3]) \
        : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1))
#endif

#if CAPABILITY >= 89
#define OWN_E4M3
FUNCTION float from_f8_e4m3(u32 code) {
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(code) : "h"((u16)code));
    return from_f16(code);
}
#endif
)"
