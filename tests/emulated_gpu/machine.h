// A model of an NVIDIA GPU, on which generated kernels run as host code. Threads are fibers, and every asynchronous
// instruction finishes at once. Each access is checked for its bounds and alignment.
#pragma once

namespace emulated {

struct Thread {
    unsigned number, block, blocks;
};
extern thread_local const Thread *self;

char *global_at(const void *address, unsigned bytes, unsigned alignment);
/// `rank` is a block of the cluster, or -1 for the thread's own.
char *shared_at(long offset, unsigned bytes, int rank = -1);

enum class Scope { warp, block, cluster };
void synchronize(Scope scope);
/// Each lane of a warp offers up to 32 bytes, and sees those of all.
using Offers = const unsigned (*)[8];
Offers exchange(const void *value, unsigned bytes);

void init_barrier(long offset, int count);
void arrive(long offset, int rank, int expected_bytes);
void await_phase(long offset, unsigned parity);

void load_matrices(unsigned *to, long offset, bool transposed);
void mma(const char *variant, void *sums, const unsigned (&words)[6]);
/// The left side lies in registers if `a_names` has their names.
void wgmma(const char *variant, unsigned *registers, const char *names, unsigned long a, unsigned long b, bool fresh,
           const char *options, const char *a_names = nullptr);

struct alignas(64) TensorMap {
    char *first;
    unsigned long strides[4];
    unsigned extents[5];
    unsigned short box[5];
    short lower[3], upper[3];
    unsigned char steps[5], rank, element_bytes;
    bool windows;
};
static_assert(sizeof(TensorMap) == 128);
/// `numbers` has the coordinates, then any offsets of a tap, then any mask of blocks.
void copy_box(const TensorMap &map, long offset, long barrier, bool multicast, const int (&numbers)[9]);

} // namespace emulated
