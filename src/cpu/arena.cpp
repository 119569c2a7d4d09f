#include "cpu/arena.hpp"

#include <sys/mman.h>

#include <array>
#include <mutex>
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

// Never waits for its lock, so a child of fork cannot hang on it. Its destructor is trivial, so it outlives every user.
struct Spares {
    static constexpr size_t least_bytes = 64 << 10, most_bytes = arena_bytes ? 512 << 20 : 0;
    std::mutex mutex;
    std::array<std::pair<size_t, std::byte *>, 8> buffers{}; // the smallest first
};
constinit Spares spares;

} // namespace

void Release::operator()(std::byte *buffer) const {
    if (const std::unique_lock lock(spares.mutex, std::try_to_lock); lock && lent_bytes > spares.buffers[0].first) {
        std::free(spares.buffers[0].second);
        spares.buffers[0] = {lent_bytes, std::exchange(buffer, nullptr)};
        std::ranges::sort(spares.buffers);
        size_t kept = 0;
        for (auto spare = spares.buffers.rbegin(); spare != spares.buffers.rend(); ++spare) {
            kept += spare->first;
            if (kept > Spares::most_bytes) std::free(std::exchange(*spare, {}).second);
        }
    }
    std::free(buffer);
}

Buffer borrow_buffer(size_t bytes) {
    if (bytes < Spares::least_bytes || bytes > Spares::most_bytes) return allocate_buffer(bytes);
    if (const std::unique_lock lock(spares.mutex, std::try_to_lock); lock) {
        const auto fit = std::ranges::find_if(spares.buffers, [&](const auto &spare) { return spare.first >= bytes; });
        if (fit != spares.buffers.end()) {
            const auto [size, buffer] = std::exchange(*fit, {});
            std::rotate(spares.buffers.begin(), fit, fit + 1);
            return {buffer, Release{size}};
        }
    }
    return {allocate_buffer(bytes).release(), Release{bytes}};
}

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
        return overflow_.emplace_back(borrow_buffer(bytes)).get();
    return arena_.buffer.get() + std::exchange(arena_.used, arena_.used + round_up(bytes, line_bytes));
}

} // namespace spinel::cpu
