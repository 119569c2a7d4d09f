#include "stress/allocations.h"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "stress/driver.h"

namespace spinel::stress {
namespace {

std::atomic<int64_t> live, count, first_failure = INT64_MAX, last_failure;

void *allocate(size_t bytes, size_t alignment) {
    const int64_t number = in_call ? count++ : -1;
    if (number >= first_failure && number <= last_failure) return nullptr;
    return alignment ? std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment)
                     : std::malloc(bytes);
}

void *counted(size_t bytes, size_t alignment = 0) {
    void *memory = allocate(std::max<size_t>(bytes, 1), alignment);
    if (!memory) throw std::bad_alloc();
    return ++live, memory;
}

void release(void *memory) { live -= memory != nullptr, std::free(memory); }

} // namespace

int64_t live_allocations() { return live; }

FailedAllocations::FailedAllocations(int64_t first, bool lasting) {
    count = 0, first_failure = first, last_failure = lasting ? INT64_MAX : first;
}
FailedAllocations::~FailedAllocations() { first_failure = INT64_MAX; }
int64_t FailedAllocations::attempts() { return count; }

} // namespace spinel::stress

using namespace spinel::stress;

// The library's buffers come from this one.
extern "C" int posix_memalign(void **memory, size_t alignment, size_t bytes) noexcept {
    return (*memory = allocate(bytes, alignment)) ? 0 : ENOMEM;
}

void *operator new(size_t bytes) { return counted(bytes); }
void *operator new[](size_t bytes) { return counted(bytes); }
void *operator new(size_t bytes, const std::nothrow_t &) noexcept {
    void *memory = allocate(bytes, 0);
    return live += memory != nullptr, memory;
}
void operator delete(void *memory) noexcept { release(memory); }
void operator delete[](void *memory) noexcept { release(memory); }
void operator delete(void *memory, size_t) noexcept { release(memory); }
void operator delete[](void *memory, size_t) noexcept { release(memory); }
