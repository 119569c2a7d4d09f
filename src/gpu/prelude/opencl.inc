// OpenCL C 1.2, with no extension but f64 where a kernel has that type.
R"(
#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define FUNCTION static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED_MEMORY(bytes) __local uint4 shared_words[(bytes + 15) / 16]; __local char *shared = (__local char *)shared_words
#define THREAD ((idx)get_local_id(0))
#define BLOCK ((idx)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define make_uint2 (uint2)
#define make_uint4 (uint4)

FUNCTION float from_f16(u32 code) { const u16 bits = code; return vload_half(0, (const half *)&bits); }
FUNCTION u32 to_f16(float x) { u16 bits; vstore_half_rte(x, 0, (half *)&bits); return bits; }
)"
