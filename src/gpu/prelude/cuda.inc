// CUDA's own spellings.
R"(
#undef FUNCTION
#define FUNCTION static __device__ __forceinline__
#define SHUFFLE_XOR(value, mask) __shfl_xor_sync(~0u, value, mask)
#define WARP_BARRIER() __syncwarp()
#define SHARED_ADDRESS(offset) ((u32)__cvta_generic_to_shared(shared) + (u32)(offset))
#define convert_int_sat_rte __float2int_rn
)"
