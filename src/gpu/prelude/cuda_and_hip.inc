// What CUDA and HIP spell alike.
R"(
#define KERNEL(...) extern "C" __global__ __launch_bounds__(__VA_ARGS__)
#define FUNCTION static __device__ inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define SHARED_MEMORY(bytes) extern __shared__ __attribute__((aligned(1024))) char shared[]
#define THREAD ((idx)threadIdx.x)
#define BLOCK ((idx)blockIdx.x)
#define BLOCKS ((idx)gridDim.x)
#define BARRIER() __syncthreads()
#define atomic_add atomicAdd
#define atomic_and atomicAnd
#define atomic_or atomicOr
#define mul_hi __umulhi
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define as_double(bits) __longlong_as_double((i64)(bits))
#define as_ulong(value) ((u64)__double_as_longlong(value))
)"
