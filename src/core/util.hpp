// Small general helpers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace spinel {

using Dim = int64_t;
using Dims = std::vector<Dim>;
using Bytes = std::vector<uint8_t>;

constexpr Dim ceil_div(Dim value, Dim step) { return (value + step - 1) / step; }
constexpr Dim round_up(Dim value, Dim step) { return ceil_div(value, step) * step; }
constexpr Dim round_down(Dim value, Dim step) { return value / step * step; }

constexpr Dim volume(std::span<const Dim> extents) {
    Dim product = 1;
    for (const Dim extent : extents) product *= extent;
    return product;
}

template <class T, class... Choices> constexpr bool one_of(const T &value, const Choices &...choices) {
    return ((value == choices) || ...);
}

// FNV-1a, of 64 bits.
inline uint64_t checksum_of(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const uint8_t byte : std::span(static_cast<const uint8_t *>(bytes), size))
        hash = (hash ^ byte) * 0x100000001b3;
    return hash;
}

// The indices [begin, end).
struct Range {
    Dim begin = 0, end = 0;

    constexpr Dim size() const { return end - begin; }
    // At most `length` indices of this range, from `from` on.
    constexpr Range slice(Dim from, Dim length) const { return {from, from + length < end ? from + length : end}; }
    // One of `parts` near-equal pieces, each starting at a multiple of `grain` from `begin`.
    constexpr Range share(Dim part, Dim parts, Dim grain = 1) const {
        const Dim grains = ceil_div(size(), grain), first = grains * part / parts, last = grains * (part + 1) / parts;
        return slice(begin + first * grain, (last - first) * grain);
    }
    bool operator==(const Range &) const = default;
};

// Uninitialized elements that lie on the stack when they are few.
template <class T, size_t Few = 24> class SmallArray {
public:
    explicit SmallArray(size_t size) : size_(size), many_(size > Few ? new T[size] : nullptr) {}
    T *data() { return many_ ? many_.get() : few_; }
    T &operator[](size_t index) { return data()[index]; }
    std::span<T> span() { return {data(), size_}; }

private:
    size_t size_;
    std::unique_ptr<T[]> many_;
    T few_[Few];
};

// A reference to a callable that outlives it.
template <class Signature> class FunctionRef;
template <class Result, class... Arguments> class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable>
    FunctionRef(const Callable &callable)
        : callable_(&callable), call_([](const void *target, Arguments... arguments) -> Result {
              return (*static_cast<const Callable *>(target))(std::forward<Arguments>(arguments)...);
          }) {}
    Result operator()(Arguments... arguments) const { return call_(callable_, std::forward<Arguments>(arguments)...); }

private:
    const void *callable_;
    Result (*call_)(const void *, Arguments...);
};

} // namespace spinel
