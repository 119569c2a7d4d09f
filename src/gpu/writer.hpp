// Prints one kernel: its parameters, and its accesses to operands and to shared memory.
#pragma once

#include <bit>
#include <map>

#include "gpu/codec.hpp"
#include "gpu/kernel.hpp"

namespace spinel::gpu {

// The greatest power of two that divides `value` and `most`.
constexpr Dim power_dividing(Dim value, Dim most) { return (value | most) & -(value | most); }
constexpr Dim power_above(Dim value) { return Dim(std::bit_ceil(uint64_t(value))); }
constexpr Dim power_below(Dim value) { return Dim(std::bit_floor(uint64_t(std::max<Dim>(value, 1)))); }
// The elements of the widest access.
constexpr Dim per_vector(DataType type) { return 128 / bits_of(type); }

// The constant part stays apart, so that it can become the constant part of an address.
struct Index {
    Index(Text base = "0", Dim delta = 0) : base(std::move(base)), delta(delta) {}
    Index(const char *base) : Index(Text(base)) {}
    Index operator+(Dim more) const { return {base, delta + more}; }
    Text text() const { return plus(base, delta); }

    Text base;
    Dim delta;
};
using Point = std::vector<Index>; // one for each axis

inline Point point_at(const Texts &batch, const Index &row, const Index &column) {
    Point point(batch.begin(), batch.end());
    point.insert(point.end(), {row, column});
    return point;
}

// Adjacent indices of an axis. Their count is a power of two, and the first is a multiple of it.
struct Run {
    int axis = 0;
    Dim count = 1;
};

// The points that a thread handles together, numbered row by row.
struct Patch {
    Point first;
    Run columns{}, rows{};
    Text readable{}; // where this is false, loads touch nothing and give codes of 0

    Dim size() const { return columns.count * rows.count; }
    Point point(Dim number) const;
};

// The points of a patch that one access moves.
struct Access {
    Dim first, step, count;

    Texts of(const Texts &all) const;
};

class Writer : public Code {
public:
    Writer(Generation &generation, const char *form, Dim threads);

    Generation &generation() const { return generation_; }
    const Hardware &hardware() const { return generation_.hardware; }
    // Every operand is announced, so that idx is wide enough.
    void cover(const Layout &layout, Shape extents);
    void cover(const Expression &expression, Shape extents);
    // Comes before the first access to an operand. The next kernel's blocks take their places once this one admits
    // them, or ends.
    void await_previous_kernel(bool admits = true);
    void admit_next_kernel();
    // Adds the kernel to the generation. Its registers must let `resident` blocks share a multiprocessor.
    void finish(Dim blocks, Dim cluster = 1, Dim resident = 0);

    // A number that does not change the source, as an i64 or an idx.
    Text constant(Dim value);
    Text size(Dim value) { return cat("(idx)", constant(value)); }
    Text parameter(const Text &type, KernelParameter value);

    // From the layout's first element.
    Text offset(const Layout &layout, const Point &point);
    Text address(const Operand &operand, Point point);
    Texts load(const Operand &operand, const Patch &patch);
    Text load_value(const Operand &operand, const Point &point, DataType arithmetic);
    std::vector<Access> accesses(const Operand &operand, const Patch &patch) const;
    void store(const Operand &operand, const Point &first, Dim count, const Texts &words);

    // Returns the offset of that many bytes of shared memory.
    Dim reserve_shared(Dim bytes) {
        return std::exchange(kernel_.shared_bytes, kernel_.shared_bytes + round_up(bytes, 16));
    }
    // Both take up to 16 bytes at a time, at a multiple of their number.
    Texts load_shared(const Text &offset, DataType arithmetic, Dim count);
    void store_shared(const Text &offset, Dim bytes, const Texts &words);

protected:
    Text attributes_; // of the kernel, each followed by a space

private:
    // The words of a run that is contiguous and aligned.
    Texts load_words(const Operand &operand, const Point &first, Dim count, const Text &readable);
    Text buffer(int number);
    Text base(const Operand &operand);

    Generation &generation_;
    Kernel kernel_;
    Texts declarations_;
    Code prologue_;
    std::map<int, Text> buffers_;
    std::map<std::pair<int, Dim>, Text> bases_; // by buffer and offset
    bool wide_ = false;
};

// A bound on the distance of any element from the first.
double reach_of(const Layout &layout, Shape extents);
// How many adjacent elements along `run` one access can move.
Dim access_width(const Generation &generation, const Operand &operand, Run run);

} // namespace spinel::gpu
