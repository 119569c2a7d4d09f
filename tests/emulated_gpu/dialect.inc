// The generator's CUDA dialect, in terms of the emulated machine.
#include "launch.h"
using namespace emulated;

struct alignas(8) uint2 { u32 x, y; };
struct alignas(16) uint4 { u32 x, y, z, w; };
struct alignas(8) int2 { int x, y; };
struct alignas(8) float2 { float x, y; };
#define make_int2(x, y) int2{x, y}
#define make_float2(x, y) float2{x, y}
#define make_uint2(x, y) uint2{(u32)(x), (u32)(y)}
#define make_uint4(x, y, z, w) uint4{(u32)(x), (u32)(y), (u32)(z), (u32)(w)}

template <class... Parameters> void unpack(void (*kernel)(Parameters...), void **values) {
    struct Call { Call(void (*kernel)(Parameters...), const Parameters &...all) { kernel(all...); } };
    Call{kernel, *(Parameters *)*values++...};
}
#define FUNCTION_OF(name, threads, cluster) \
    extern "C" const Function name##_function{[](void **values) { unpack(name, values); }, threads, cluster};

#define KERNEL(...) static
#define CLUSTER(blocks)
#define FUNCTION static inline
#define __grid_constant__
#define __device__
#define __shared__ static
#define GLOBAL
#define SHARED_MEMORY(bytes)
#define THREAD ((idx)self->number)
#define BLOCK ((idx)self->block)
#define BLOCKS ((idx)self->blocks)
#define AT(type, address) (*(type *)global_at(address, sizeof(type), sizeof(type)))
#define SHARED_AT(type, offset) (*(type *)shared_at(offset, sizeof(type)))
#define SEND(word, offset, barrier, rank) (*(u32 *)shared_at(offset, 4, rank) = (word), complete_bytes(barrier, rank, 4))
#define WARP_BARRIER() synchronize(Scope::warp)
#define BARRIER() synchronize(Scope::block)
#define CLUSTER_BARRIER() synchronize(Scope::cluster)
template <class T> T __shfl_xor_sync(unsigned, T value, int mask) { return *(const T *)exchange(&value, sizeof value)[self->number % 32 ^ mask]; }

#define atomic_add(place, more) ((*(place) += (more)) - (more))
#define quick_exp2 exp2
#define atomic_and(place, bits) (*(place) &= (bits))
#define atomic_or(place, bits) (*(place) |= (bits))
#define mul_hi(x, y) (u32)((u64)(x) * (y) >> 32)
#define as_float(x) __builtin_bit_cast(float, (u32)(x))
#define as_uint(x) __builtin_bit_cast(u32, (float)(x))
#define as_double(x) __builtin_bit_cast(double, (u64)(x))
#define as_ulong(x) __builtin_bit_cast(u64, (double)(x))
#define MATH(name) \
    template <class... Rest> float name(float x, Rest... rest) { return __builtin_##name##f(x, rest...); } \
    template <class... Rest> double name(double x, Rest... rest) { return __builtin_##name(x, rest...); }
MATH(fabs) MATH(sqrt) MATH(rint) MATH(exp) MATH(exp2) MATH(expm1) MATH(log) MATH(log1p) MATH(tanh) MATH(erfc) MATH(pow)
MATH(fma) MATH(fmin) MATH(fmax)

FUNCTION int convert_int_sat_rte(float x) { return x != x ? 0 : x >= 0x1p31f ? 0x7fffffff : (int)rint(fmax(x, -0x1p31f)); }
FUNCTION float from_f16(u32 code) { return __builtin_bit_cast(_Float16, (u16)code); }
FUNCTION u32 to_f16(float x) { return __builtin_bit_cast(u16, (_Float16)x); }
FUNCTION u32 to_tf32(float x) { return x != x ? 0x7fffffff : (as_uint(x) + 0x1000) & ~0x1fffu; }
#define __byte_perm(x, y, halves) (halves == 0x5410 ? x & 0xffff | y << 16 : x >> 16 | y & 0xffff0000)
#define and_xor(x, mask, flip) ((x) & (mask) ^ (flip))
FUNCTION u32 to_bf16(float x);
#define PAIR(type, from) \
    FUNCTION u32 fma_##type##_pair(u32 x, u32 y, u32 z) { \
        return to_##type(fma(from(x), from(y), from(z))) | to_##type(fma(from(x >> 16), from(y >> 16), from(z >> 16))) << 16; \
    }
#define widened(code) as_float((code) << 16)
PAIR(bf16, widened)
PAIR(f16, from_f16)

#define COPY_ASYNC(offset, from, valid) (SHARED_AT(uint4, offset) = (valid) ? AT(uint4, from) : uint4{})
#define LOAD_MATRICES(to, offset, transposed) load_matrices(to, offset, sizeof transposed > 1)
#define MMA(variant, constraint, sums, ...) mma(variant, sums, {__VA_ARGS__})
#define PREFETCH(from) global_at(from, 1, 1)
#define INIT_BARRIER init_barrier
#define EXPECT_BYTES(barrier, bytes) arrive(barrier, -1, bytes)
#define ARRIVE(barrier, rank) arrive(barrier, rank, 0)
#define AWAIT_PHASE await_phase
#define COPY_BOX(mode, multicast, coordinates, rest, offset, map, barrier, ...) \
    copy_box(map, offset, barrier, sizeof multicast > 1, {__VA_ARGS__})
#define TILE_DESCRIPTOR(offset) (0x2000000 | (offset) >> 4)
#define DECLARE_SUMS(type, count) u32 registers[count]
#define READ_SUM(to, constraint, number) __builtin_memcpy(&to, registers + number, 4)
#define WGMMA(variant, sums, a, b, fresh, options) \
    wgmma(variant, registers, sums, 0x40000040ul << 32 | a, 0x40000040ul << 32 | b, fresh, options)
#define WRITE_SUM(from, constraint, number) (registers[number] = __builtin_bit_cast(u32, from))
#define WGMMA_FROM_SUMS(variant, sums, a, b, fresh, options) \
    wgmma(variant, registers, sums, 0, 0x40000040ul << 32 | b, fresh, options, a)
#define UNIFORM(value) (value)

#define ADMIT_NEXT_KERNEL()
#define AWAIT_PREVIOUS_KERNEL()
#define COMMIT_COPIES()
#define AWAIT_COPIES(pending)
#define PUBLISH_BARRIERS()
#define PREFETCH_MAP(map)
#define SET_REGISTERS(change, count)
#define BEGIN_PRODUCTS()
#define COMMIT_PRODUCTS()
#define AWAIT_PRODUCTS(pending)
