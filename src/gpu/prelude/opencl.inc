// OpenCL C 1.2, with no extension but f64 where a kernel has that type. NVIDIA's takes PTX.
R"(
#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define FUNCTION static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED_MEMORY(bytes) __local uint4 shared_words[(bytes + 15) / 16] __attribute__((aligned(128))); __local char *shared = (__local char *)shared_words
#define THREAD ((idx)get_local_id(0))
#define BLOCK ((idx)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define make_uint2 (uint2)
#define make_uint4 (uint4)

#ifdef CAPABILITY
#define OVERLOADED FUNCTION __attribute__((overloadable))
OVERLOADED float SHUFFLE_XOR(float x, int mask) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(x) : "r"(mask));
    return x;
}
OVERLOADED double SHUFFLE_XOR(double x, int mask) {
    return as_double((float2)(SHUFFLE_XOR(as_float2(x).x, mask), SHUFFLE_XOR(as_float2(x).y, mask)));
}
FUNCTION u32 __byte_perm(u32 x, u32 y, u32 bytes) { asm("prmt.b32 %0, %0, %1, %2;" : "+r"(x) : "r"(y), "r"(bytes)); return x; }
#define RESIDENT(blocks) asm volatile("// .minnctapersm " #blocks)
#define WARP_BARRIER() asm volatile("bar.warp.sync -1;" ::: "memory")
#define SHARED_ADDRESS(offset) ((u32)(size_t)shared + (u32)(offset))
#define make_int2 (int2)
#define make_float2 (float2)
#else
FUNCTION float from_f16(u32 code) { const u16 bits = code; return vload_half(0, (const half *)&bits); }
FUNCTION u32 to_f16(float x) { u16 bits; vstore_half_rte(x, 0, (half *)&bits); return bits; }
#endif
)"
