// Memory, threads and barriers.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "launch.h"

// Saves the calling fiber's stack pointer, and resumes another.
extern "C" void switch_fiber(void **from, void *to);
asm(".text; switch_fiber: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi);"
    "mov %rsi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");

namespace emulated {

thread_local const Thread *self;

namespace {

constexpr size_t capacity = size_t{1} << 30, stack_bytes = 256 << 10;

std::recursive_mutex mutex; // one kernel runs at a time
std::map<uintptr_t, size_t> allocations;
size_t allocated = 0;

struct Gate {
    unsigned waiting = 0, generation = 0;
};
struct Warp {
    Gate gate;
    unsigned offers[2][32][8];
};
struct Block {
    Gate gate;
    std::vector<Warp> warps;
    std::vector<char> shared;
};
struct Fiber : Thread {
    Block *home;
    void *stack_pointer;
    bool finished;
};

struct Cluster {
    const Function *function;
    void **parameters;
    Gate gate;
    std::vector<Block> blocks;
    void *scheduler;
    bool progressed;
} running;

Fiber &fiber() { return *const_cast<Fiber *>(static_cast<const Fiber *>(self)); }
void yield() { switch_fiber(&fiber().stack_pointer, running.scheduler); }

void begin_fiber() {
    running.function->entry(running.parameters);
    fiber().finished = running.progressed = true;
    yield();
}

struct Barrier {
    int16_t pending;
    uint16_t count : 15, phase : 1;
    int32_t bytes;
};

void update_barrier(long offset, int rank, int arrivals, int bytes) {
    Barrier &barrier = *reinterpret_cast<Barrier *>(shared_at(offset, 8, rank));
    barrier.pending -= arrivals, barrier.bytes += bytes, running.progressed = true;
    if (barrier.pending < 0) fault("too many arrivals at a barrier");
    if (barrier.pending == 0 && barrier.bytes == 0) barrier.pending = barrier.count, barrier.phase ^= 1;
}

} // namespace

void fault(const char *message) {
    std::fprintf(stderr, "emulated GPU: %s, in thread %u of block %u\n", message, self->number, self->block);
    std::abort();
}

void *allocate(size_t bytes) {
    const std::lock_guard lock(mutex);
    if (bytes > capacity - allocated) return nullptr;
    void *address = std::memset(std::aligned_alloc(256, (bytes + 255) / 256 * 256), 0xff, bytes);
    allocated += allocations[reinterpret_cast<uintptr_t>(address)] = bytes;
    return address;
}

bool release(void *address) {
    const std::lock_guard lock(mutex);
    const auto found = allocations.extract(reinterpret_cast<uintptr_t>(address));
    if (found) allocated -= found.mapped(), std::free(address);
    return !found.empty();
}

char *global_at(const void *address, unsigned bytes, unsigned alignment) {
    const auto first = reinterpret_cast<uintptr_t>(address);
    if (first % alignment) fault("a misaligned access to global memory");
    auto found = allocations.upper_bound(first);
    if (found == allocations.begin() || first + bytes > std::prev(found)->first + std::prev(found)->second)
        fault("an access outside global memory");
    return reinterpret_cast<char *>(first);
}

char *shared_at(long offset, unsigned bytes, int rank) {
    std::vector<char> &shared = (rank < 0 ? *fiber().home : running.blocks.at(rank)).shared;
    if (offset < 0 || offset % bytes || offset + bytes > std::ssize(shared))
        fault("a misaligned access to shared memory, or one outside it");
    return shared.data() + offset;
}

void synchronize(Scope scope) {
    Block &block = *fiber().home;
    Gate &gate = scope == Scope::warp    ? block.warps[self->number / 32].gate
                 : scope == Scope::block ? block.gate
                                         : running.gate;
    const unsigned generation = gate.generation;
    const unsigned members =
        scope == Scope::warp ? 32 : running.function->threads * (scope == Scope::block ? 1 : running.function->cluster);
    running.progressed = true;
    if (++gate.waiting == members) gate = {0, generation + 1};
    while (gate.generation == generation) yield();
}

Offers exchange(const void *value, unsigned bytes) {
    Warp &warp = fiber().home->warps[self->number / 32];
    auto &offers = warp.offers[warp.gate.generation % 2];
    __builtin_memcpy(offers[self->number % 32], value, bytes);
    synchronize(Scope::warp);
    return offers;
}

void init_barrier(long offset, int count) {
    *reinterpret_cast<Barrier *>(shared_at(offset, 8)) = {static_cast<int16_t>(count), static_cast<uint16_t>(count), 0,
                                                          0};
}
void arrive(long offset, int rank, int expected_bytes) { update_barrier(offset, rank, 1, expected_bytes); }
void complete_bytes(long barrier, int rank, int bytes) { update_barrier(barrier, rank, 0, -bytes); }
void await_phase(long offset, unsigned parity) {
    while (reinterpret_cast<Barrier *>(shared_at(offset, 8))->phase == parity) yield();
    running.progressed = true;
}

void launch(const Function &function, unsigned blocks, unsigned shared_bytes, void **parameters) {
    const std::lock_guard lock(mutex);
    std::vector<Fiber> fibers(function.threads * function.cluster);
    static std::vector<std::unique_ptr<char[]>> stacks;
    while (stacks.size() < fibers.size()) stacks.push_back(std::make_unique_for_overwrite<char[]>(stack_bytes));
    for (unsigned first = 0; first < blocks; first += function.cluster) {
        const Block fresh{{}, std::vector<Warp>((function.threads + 31) / 32), std::vector<char>(shared_bytes, -1)};
        running = {&function, parameters, {}, std::vector(function.cluster, fresh), nullptr, true};
        for (unsigned i = 0; i < fibers.size(); ++i) {
            void **top =
                reinterpret_cast<void **>(stacks[i].get() + stack_bytes - i % 64 * 64) - 2; // spread over the cache
            *top = reinterpret_cast<void *>(begin_fiber);
            fibers[i] = {{i % function.threads, first + i / function.threads, blocks},
                         &running.blocks[i / function.threads],
                         top - 6,
                         false};
        }
        for (bool unfinished = true; unfinished;) {
            if (!running.progressed) fault("a deadlock");
            unfinished = running.progressed = false;
            for (Fiber &own : fibers) {
                if (!own.finished) self = &own, switch_fiber(&running.scheduler, own.stack_pointer);
                unfinished |= !own.finished;
            }
        }
    }
}

} // namespace emulated
