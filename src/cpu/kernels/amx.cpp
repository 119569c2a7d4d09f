// Products of words on AMX. Tiles 0 to 3 hold a 2x2 block of sums, 4 and 5 the left side, 6 and 7 the right.
#include "cpu/kernels/target.hpp"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

constexpr Dim side = 16, strip = 2 * side; // a tile is a square of words
constexpr Dim most_steps = 32;             // of 16 words, in one pass over the left side

// The instructions are written out because the compilers' intrinsics do not order themselves against memory.
template <int Tile> SPINEL_INLINE void load_tile(const void *from, Dim words_apart) {
    asm volatile("tileloadd (%0,%1), %%tmm%c2" ::"r"(from), "r"(4 * words_apart), "i"(Tile) : "memory");
}
template <int Tile> SPINEL_INLINE void store_tile(void *to, Dim words_apart) {
    asm volatile("tilestored %%tmm%c2, (%0,%1)" ::"r"(to), "r"(4 * words_apart), "i"(Tile) : "memory");
}
template <int Tile> SPINEL_INLINE void zero_tile() { asm volatile("tilezero %%tmm%c0" ::"i"(Tile)); }
template <class T, int Row, int Column> SPINEL_INLINE void multiply_add() {
    if constexpr (std::is_integral_v<T>)
        asm volatile("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(2 * Row + Column), "i"(4 + Row), "i"(6 + Column));
    else
        asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(2 * Row + Column), "i"(4 + Row), "i"(6 + Column));
}

void configure_tiles() {
    static constexpr struct alignas(64) {
        uint8_t palette = 1, reserved[15]{};
        uint16_t row_bytes[16]{64, 64, 64, 64, 64, 64, 64, 64};
        uint8_t rows[16]{16, 16, 16, 16, 16, 16, 16, 16};
    } configuration{};
    asm volatile("ldtilecfg %0" ::"m"(configuration));
}

// The left side of one strip, in rows an odd number of cache lines apart, padded with zeros to whole tiles.
template <class T> struct Left {
    static constexpr Dim stride = (most_steps + 1) * side;
    alignas(64) T words[strip * stride];

    SPINEL_INLINE void gather(const Product<T> &product, Range rows, Range depth) {
        const Run whole{0, product.k};
        const Dim padded = round_up(depth.size(), side);
        for (Dim row = 0; row < round_up(rows.size(), side); ++row)
            for (Dim at = row < rows.size() ? round_down(depth.size(), side) : 0; at < padded; at += side)
                hn::StoreU(splat<T>(0), tag<T>, words + row * stride + at);
        Dim first = 0;
        for (const Run &run : product.a_rows ? product.a_runs : std::span(&whole, 1)) {
            const Dim begin = std::max(first, depth.begin), count = std::min(first + run.words, depth.end) - begin;
            for (Dim row = rows.begin; count > 0 && row < rows.end; ++row) {
                const T *from = product.a + (product.a_rows ? product.a_rows[row] : row * product.a_row) + run.offset
                                + begin - first;
                T *to = words + (row - rows.begin) * stride + begin - depth.begin;
                for_each_vector<T>(count, [&](Dim at, Dim valid) SPINEL_LAMBDA {
                    store(load(tag<T>, from + at, valid), tag<T>, to + at, valid);
                });
            }
            first += run.words;
        }
    }
};

// Adds one pass to a block of sums, whose rows are `strip` apart.
template <class T, bool TwoRows, bool TwoColumns>
void multiply_block(const Left<T> &left, Panels<const T> b, Dim words, T *sums, bool accumulate) {
    const auto each_sum = [&](auto &&visit) SPINEL_LAMBDA {
        unrolled<4>([&](auto tile) SPINEL_LAMBDA {
            if constexpr ((TwoRows || tile() < 2) && (TwoColumns || tile() % 2 == 0))
                visit(tile, sums + tile() / 2 * side * strip + tile() % 2 * side);
        });
    };
    const auto step = [&](const T *a, Panels<const T> right) SPINEL_LAMBDA {
        load_tile<4>(a, left.stride), load_tile<6>(right.data, right.depth_stride), multiply_add<T, 0, 0>();
        if constexpr (TwoColumns) load_tile<7>(right.at(0, 1), right.depth_stride), multiply_add<T, 0, 1>();
        if constexpr (TwoRows) load_tile<5>(a + side * left.stride, left.stride), multiply_add<T, 1, 0>();
        if constexpr (TwoRows && TwoColumns) multiply_add<T, 1, 1>();
    };
    each_sum([&](auto tile, T *at) SPINEL_LAMBDA { accumulate ? load_tile<tile()>(at, strip) : zero_tile<tile()>(); });
    Dim word = 0;
    for (; word + side <= words; word += side) step(left.words + word, {b.at(word, 0), b.depth_stride, b.panel_stride});
    if (word < words) {
        alignas(64) T rest[2 * side * side];
        for (Dim panel = 0; panel <= TwoColumns; ++panel)
            for (Dim row = 0; row < side; ++row)
                hn::StoreU(word + row < words ? hn::LoadU(tag<T>, b.at(word + row, panel)) : splat<T>(0), tag<T>,
                           rest + (panel * side + row) * side);
        step(left.words + word, {rest, side, side * side});
    }
    each_sum([](auto tile, T *at) SPINEL_LAMBDA { store_tile<tile()>(at, strip); });
}

template <class T> void finish_block(const Product<T> &product, const T *sums, Range rows, Range columns) {
    for_each_vector<T>(columns.size(), [&](Dim at, Dim valid) SPINEL_LAMBDA {
        const Dim column = columns.begin + at;
        const Vec<T> start = product.start ? hn::LoadU(tag<T>, product.start + column) : splat<T>(0);
        const auto finish = [&]<class U>(const Finish<U> how, auto &&convert) SPINEL_LAMBDA {
            for (Dim row = 0; row < rows.size(); ++row) {
                Vec<U> sum = convert(hn::LoadU(tag<T>, sums + row * strip + at) + start);
                finish_sums(how, column, reinterpret_cast<U *>(product.c) + (rows.begin + row) * product.c_row + column,
                            [&](auto &&visit) SPINEL_LAMBDA { visit(sum, 0, 0, valid); });
            }
        };
        if constexpr (std::is_integral_v<T>)
            if (product.conversion)
                return finish(*product.conversion,
                              [](I32 sum) SPINEL_LAMBDA { return hn::ConvertTo(tag<float>, sum); });
        finish(product.finish, [](Vec<T> sum) SPINEL_LAMBDA { return sum; });
    });
}

} // namespace

template <class T> void tile_product(const Product<T> &product) {
    constexpr Dim pass_words = most_steps * side, blocks = 8; // whose sums wait between passes
    static constexpr std::array kernels{multiply_block<T, false, false>, multiply_block<T, false, true>,
                                        multiply_block<T, true, false>, multiply_block<T, true, true>};
    Left<T> left;
    alignas(64) T sums[blocks][strip * strip];
    configure_tiles();
    const Dim group = product.k <= pass_words ? product.n : blocks * strip;
    for (Dim row = 0; row < product.m; row += strip)
        for (Dim first = 0; first < product.n; first += group)
            for (Dim word = 0; word < product.k; word += pass_words) {
                const Range rows = Range{0, product.m}.slice(row, strip),
                            depth = Range{0, product.k}.slice(word, pass_words);
                left.gather(product, rows, depth);
                for (Dim column = first; column < std::min(first + group, product.n); column += strip) {
                    const Range columns = Range{0, product.n}.slice(column, strip);
                    T *own = sums[product.k <= pass_words ? 0 : column / strip % blocks];
                    kernels[2 * (rows.size() > side) + (columns.size() > side)](
                        left, {product.b.at(word, column / side), product.b.depth_stride, product.b.panel_stride},
                        depth.size(), own, word > 0);
                    if (depth.end == product.k) finish_block(product, own, rows, columns);
                }
            }
    asm volatile("tilerelease");
}
template void tile_product(const Product<float> &);
template void tile_product(const Product<int32_t> &);

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
#endif
