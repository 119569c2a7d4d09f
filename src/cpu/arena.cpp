#include "cpu/arena.hpp"

#include <sys/mman.h>

#include <new>

namespace spinel::cpu {
namespace {

constexpr Dim line_bytes = 64, huge_page_bytes = 2 << 20;

// Under AddressSanitizer every piece is an allocation of its own, so that overruns show.
#ifdef __SANITIZE_ADDRESS__
constexpr Dim arena_bytes = 0;
#else
constexpr Dim arena_bytes = 4 * huge_page_bytes;
#endif

} // namespace

Buffer allocate_buffer(size_t bytes) {
    const bool large = bytes >= huge_page_bytes;
    void *buffer = nullptr;
    if (posix_memalign(&buffer, large ? huge_page_bytes : line_bytes, bytes) != 0) throw std::bad_alloc();
    if (large) madvise(buffer, bytes, MADV_HUGEPAGE);
    return Buffer(static_cast<std::byte *>(buffer));
}

struct Frame::Arena {
    Buffer buffer = allocate_buffer(arena_bytes);
    Dim used = 0;

    // A thread's destructors may still call the library; they get separate allocations.
    ~Arena() { *const_cast<volatile Dim *>(&used) = arena_bytes; }
    static Arena &of_this_thread() {
        thread_local Arena arena;
        return arena;
    }
};

Frame::Frame() : arena_(Arena::of_this_thread()), used_(arena_.used) {}

Frame::~Frame() { arena_.used = used_; }

void *Frame::take_bytes(Dim bytes) {
    if (arena_.used + bytes >= arena_bytes) [[unlikely]]
        return overflow_.emplace_back(allocate_buffer(bytes)).get();
    return arena_.buffer.get() + std::exchange(arena_.used, arena_.used + round_up(bytes, line_bytes));
}

} // namespace spinel::cpu
