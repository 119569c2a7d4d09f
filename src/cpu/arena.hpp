// Host memory: aligned buffers, and each thread's stack of working memory.
#pragma once

#include <cstdlib>
#include <memory>

#include "core/util.hpp"

namespace spinel::cpu {

// A stride for rows of this many 32-bit words: an odd number of cache lines, so that they spread over the cache's sets.
inline Dim spread_stride(Dim words) {
    constexpr Dim line_words = 16;
    return round_up(words, line_words) | line_words;
}

struct Release {
    size_t lent_bytes = 0;
    void operator()(std::byte *buffer) const;
};
using Buffer = std::unique_ptr<std::byte, Release>;

// Aligned to a cache line. Large buffers lie on huge pages where the system offers them.
Buffer allocate_buffer(size_t bytes);
// The same for a short while. A few large buffers are kept for later, since fresh pages cost more than most work on
// them.
Buffer borrow_buffer(size_t bytes);

// Uninitialized memory that lasts until the frame ends. Only a thread's latest frame may take more.
class Frame {
public:
    Frame();
    Frame(const Frame &) = delete;
    ~Frame();

    template <class T> T *take(Dim count) { return static_cast<T *>(take_bytes(count * Dim(sizeof(T)))); }
    void *take_bytes(Dim bytes);

private:
    struct Arena;
    Arena &arena_;
    Dim used_;
    std::vector<Buffer> overflow_;
};

} // namespace spinel::cpu
