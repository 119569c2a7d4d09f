// The matrix instructions and the copy engine, as the PTX manual describes them.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <string>

#include "launch.h"

namespace emulated {
namespace {

struct Element {
    int bytes;
    double (*decode)(uint32_t);
};

// Such as m16n8k16.row.col.f32.bf16.bf16.f32, or the same with only three types.
struct Variant {
    int n = 0, k = 0;
    bool integer;
    Element a, b;

    explicit Variant(const std::string &name)
        : n(std::stoi(name.substr(name.find('n') + 1))), k(std::stoi(name.substr(name.find('k') + 1))) {
        static const std::map<std::string, Element> elements{
            {"tf32", {4, [](uint32_t x) -> double { return std::bit_cast<float>(x & ~0x1fffU); }}},
            {"bf16", {2, [](uint32_t x) -> double { return std::bit_cast<float>(x << 16); }}},
            {"f16", {2, [](uint32_t x) -> double { return std::bit_cast<_Float16>(static_cast<uint16_t>(x)); }}},
            {"s8", {1, [](uint32_t x) -> double { return static_cast<int8_t>(x); }}},
            {"u8", {1, [](uint32_t x) -> double { return static_cast<uint8_t>(x); }}}};
        integer = name.find(".s32.") != std::string::npos;
        const size_t first = name.find(integer ? ".s32." : ".f32.") + 5, second = name.find('.', first) + 1;
        a = elements.at(name.substr(first, second - first - 1)),
        b = elements.at(name.substr(second, name.find('.', second) - second));
    }

    static const Variant &named(const char *name) {
        static std::map<std::string, Variant, std::less<>> known;
        const auto found = known.find(name);
        return (found != known.end() ? found : known.emplace(name, name).first)->second;
    }

    // Adds the products to a lane's sums, given the codes at a row or column and a depth.
    void multiply(void *sums, bool fresh, auto &&left, auto &&right) const {
        const int lane = static_cast<int>(self->number % 32);
        double rows[2][32];
        for (int i = 0; i < 2 * k; ++i) rows[i / k][i % k] = a.decode(left(lane / 4 + i / k * 8, i % k));
        for (int i = 0; i < n / 4; ++i) {
            double dots[2]{};
            for (int depth = 0; depth < k; ++depth) {
                const double factor = b.decode(right(i / 2 * 8 + lane % 4 * 2 + i % 2, depth));
                dots[0] += rows[0][depth] * factor, dots[1] += rows[1][depth] * factor;
            }
            for (int half = 0; half < 2; ++half) {
                auto &sum = static_cast<uint32_t *>(sums)[i / 2 * 4 + half * 2 + i % 2];
                const uint32_t old = fresh ? 0 : sum;
                sum = integer ? old + static_cast<int>(dots[half])
                              : std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<float>(old) + dots[half]));
            }
        }
    }
};

long swizzled(long offset) { return offset ^ (offset >> 3 & 0x70); }

uint32_t shared_code(long offset, int bytes) {
    const char *place = shared_at(offset & ~3, 4);
    return *reinterpret_cast<const uint32_t *>(place) >> (offset & (4 - bytes)) * 8;
}

uint32_t offered_code(Offers lanes, int line, int byte, int first_word, int word_step) {
    return lanes[line * 4 + byte % 16 / 4][first_word + byte / 16 * word_step] >> byte % 4 * 8;
}

} // namespace

void load_matrices(unsigned *to, long offset, bool transposed) {
    shared_at(offset, 16);
    const Offers lines = exchange(&offset, 4);
    const unsigned group = self->number % 32 / 4, pair = self->number % 4 * 2;
    for (unsigned i = 0; i < 4; ++i)
        to[i] = transposed ? (shared_code(lines[8 * i + pair][0] + 2 * group, 2) & 0xffff)
                                 | shared_code(lines[8 * i + pair + 1][0] + 2 * group, 2) << 16
                           : shared_code(lines[8 * i + group][0] + 2 * pair, 4);
}

void mma(const char *name, void *sums, const unsigned (&words)[6]) {
    const Offers lanes = exchange(words, sizeof words);
    const Variant &variant = Variant::named(name);
    variant.multiply(
        sums, false,
        [&](int row, int depth) { return offered_code(lanes, row % 8, depth * variant.a.bytes, row / 8, 2); },
        [&](int column, int depth) { return offered_code(lanes, column, depth * variant.a.bytes, 4, 1); });
}

void wgmma(const char *name, unsigned *registers, const char *names, unsigned long a, unsigned long b, bool fresh,
           const char *options, const char *a_names) {
    const std::string_view flags = options;
    const bool a_transposed = flags.starts_with(", 1, 1, 1"), b_transposed = flags.size() > 6 && flags.ends_with('1');
    void *sums = registers + std::strtol(names + 3, nullptr, 10);
    const Variant &variant = Variant::named(name);
    const auto code = [&](unsigned long descriptor, bool transposed, long row, long depth) {
        const auto field = [&](int shift) { return static_cast<long>(descriptor >> shift & 0x3fff) * 16; };
        const long place = transposed ? row / 64 * field(16) + depth / 8 * field(32) + depth % 8 * 128 + row % 64 * 2
                                      : row / 8 * field(32) + row % 8 * 128 + depth * variant.a.bytes;
        return shared_code(swizzled(field(0) + place), variant.a.bytes);
    };
    const Offers lanes = a_names ? exchange(registers + std::strtol(a_names + 3, nullptr, 10), 16) : nullptr;
    variant.multiply(
        sums, fresh,
        [&](int row, int depth) {
            return lanes ? offered_code(lanes, row % 8, depth * variant.a.bytes, row / 8, 2)
                         : code(a, a_transposed, self->number % 128 / 32 * 16 + row, depth);
        },
        [&](int column, int depth) { return code(b, b_transposed, column, depth); });
    synchronize(Scope::warp);
}

void copy_box(const TensorMap &map, long offset, long barrier, bool multicast, const int (&numbers)[9]) {
    if (offset % 1024) fault("a box does not start at a multiple of 1024 bytes");
    const int taps = map.windows ? map.rank - 2 : 0, mask = multicast ? numbers[map.rank + taps] : 0;
    for (int rank = multicast ? 0 : -1; rank < 0 || mask >> rank; ++rank) {
        long at[5];
        std::copy_n(numbers, 5, at);
        for (long line = 0; line < map.box[1]; ++line) {
            for (long i = 0; i < map.box[0]; ++i) {
                long place = (at[0] + i) * map.element_bytes;
                bool inside = at[0] + i >= 0 && at[0] + i < map.extents[0];
                for (int axis = 1; axis < map.rank; ++axis) {
                    const long index = at[axis] + (axis <= taps ? numbers[map.rank + axis - 1] : 0);
                    inside &= index >= 0 && index < map.extents[axis],
                        place += index * static_cast<long>(map.strides[axis - 1]);
                }
                char *to = shared_at(swizzled(offset + line * 128 + i * map.element_bytes), map.element_bytes, rank);
                const char *from = inside ? global_at(map.first + place, map.element_bytes, 1) : "\0\0\0";
                for (int byte = 0; byte < map.element_bytes; ++byte) to[byte] = from[byte];
            }
            int axis = 1;
            for (; (at[axis] += map.steps[axis])
                       >= static_cast<long>(map.extents[axis]) + (axis <= taps ? map.upper[axis - 1] : 0)
                   && axis <= taps;
                 ++axis)
                at[axis] = map.lower[axis - 1];
        }
        complete_bytes(barrier, rank, map.box[1] * 128);
    }
}

} // namespace emulated
