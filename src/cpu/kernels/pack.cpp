// Rearranges and converts the operands of products.
#include "cpu/kernels/codec.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

constexpr auto words_tag = tag<uint32_t>;

// Swaps ever larger pieces between pairs of vectors.
SPINEL_INLINE void transpose_square(U32 (&square)[lanes]) {
    SPINEL_UNROLL for (int i = 0; i < lanes; i += 4) {
        const auto low01 = bits_as<uint64_t>(hn::InterleaveLower(words_tag, square[i], square[i + 1]));
        const auto high01 = bits_as<uint64_t>(hn::InterleaveUpper(words_tag, square[i], square[i + 1]));
        const auto low23 = bits_as<uint64_t>(hn::InterleaveLower(words_tag, square[i + 2], square[i + 3]));
        const auto high23 = bits_as<uint64_t>(hn::InterleaveUpper(words_tag, square[i + 2], square[i + 3]));
        square[i] = bits_as<uint32_t>(hn::InterleaveLower(tag<uint64_t>, low01, low23));
        square[i + 1] = bits_as<uint32_t>(hn::InterleaveUpper(tag<uint64_t>, low01, low23));
        square[i + 2] = bits_as<uint32_t>(hn::InterleaveLower(tag<uint64_t>, high01, high23));
        square[i + 3] = bits_as<uint32_t>(hn::InterleaveUpper(tag<uint64_t>, high01, high23));
    }
    if constexpr (lanes == 16) {
        SPINEL_UNROLL for (int i = 0; i < lanes; ++i) {
            if (i & 4) continue;
            const U32 even = hn::InterleaveEvenBlocks(words_tag, square[i], square[(i + 4) % lanes]);
            square[(i + 4) % lanes] = hn::InterleaveOddBlocks(words_tag, square[i], square[(i + 4) % lanes]);
            square[i] = even;
        }
    }
    if constexpr (lanes > 4) {
        SPINEL_UNROLL for (int i = 0; i < lanes / 2; ++i) {
            const U32 lower = hn::ConcatLowerLower(words_tag, square[i + lanes / 2], square[i]);
            square[i + lanes / 2] = hn::ConcatUpperUpper(words_tag, square[i + lanes / 2], square[i]);
            square[i] = lower;
        }
    }
}

// Short rows end before the processor's own prefetching starts.
SPINEL_INLINE void fetch_rows(const Rows &from, Range rows, Dim bytes) {
    if (bytes > 2048 || bytes < 128) return;
    for (Dim row = rows.begin; row < std::min(rows.end, from.count); ++row)
        for (Dim at = 0; at < bytes; at += 64) __builtin_prefetch(from.bytes(row) + at, 0, 2);
}

// `start` gives the address of each row.
SPINEL_INLINE void move_square(auto &&start, Dim word, Dim words, Dim rows, uint32_t *to, Dim stride) {
    U32 square[lanes];
    SPINEL_UNROLL for (int i = 0; i < lanes; ++i) square[i] =
        words >= lanes || HWY_TARGET != HWY_AVX2 || reinterpret_cast<uintptr_t>(start(i)) % 4 // AVX2 masks only words
            ? bits_as<uint32_t>(load(tag<uint8_t>, start(i) + 4 * word, 4 * words))
            : hn::LoadN(words_tag, reinterpret_cast<const uint32_t *>(start(i)) + word, words);
    transpose_square(square);
    SPINEL_UNROLL for (int i = 0; i < lanes; ++i) if (i < words)
        store(square[i], words_tag, to + (word + i) * stride, rows);
}

void transpose(const Rows &from, Dim words, void *target, Dim stride) {
    Dim row = 0;
    // Enough rows at a time to write whole cache lines.
    for (; lanes < widest_vector && words % lanes == 0 && row + widest_vector <= from.count; row += widest_vector) {
        const uint8_t *starts[widest_vector];
        for (Dim i = 0; i < widest_vector; ++i) starts[i] = from.bytes(row + i);
        for (Dim word = 0; word < words; word += lanes)
            SPINEL_UNROLL for (int first = 0; first < widest_vector; first += lanes)
                move_square([&](int i) SPINEL_LAMBDA { return starts[first + i]; }, word, lanes, lanes,
                            static_cast<uint32_t *>(target) + row + first, stride);
    }
    for (; row < from.count; row += lanes) {
        const Dim rows = std::min(lanes, from.count - row);
        const uint8_t *starts[lanes];
        for (Dim i = 0; i < lanes; ++i) starts[i] = from.bytes(row + std::min(i, rows - 1));
        const auto start = [&](int i) SPINEL_LAMBDA { return starts[i]; };
        uint32_t *to = static_cast<uint32_t *>(target) + row;
        Dim word = 0;
        if (rows == lanes)
            for (; word + lanes <= words; word += lanes) move_square(start, word, lanes, lanes, to, stride);
        for (; word < words; word += lanes) move_square(start, word, words - word, rows, to, stride);
    }
}

// Finishes a few rows of the target at a time, so that it writes whole cache lines.
void transpose_out(const float *from, Dim from_stride, Dim rows, Dim words, float *target, Dim stride) {
    auto *to = reinterpret_cast<uint32_t *>(target);
    for (Dim word = 0; word < words; word += lanes)
        for (Dim row = 0; row < rows; row += lanes) {
            const auto *first = reinterpret_cast<const uint8_t *>(from + row * from_stride);
            const Dim left = rows - row;
            if (left >= lanes && words - word >= lanes)
                move_square([&](Dim i) SPINEL_LAMBDA { return first + 4 * i * from_stride; }, word, lanes, lanes,
                            to + row, stride);
            else
                move_square([&](Dim i) SPINEL_LAMBDA { return first + 4 * std::min(i, left - 1) * from_stride; }, word,
                            words - word, left, to + row, stride);
        }
}

void split_groups(const float *from, Dim members, Dim count, float *to, Dim stride) {
    Dim at = 0;
    for (; at + lanes <= count; at += lanes) {
        const F32 zero = splat(0.f);
        F32 rows[]{zero, zero, zero, zero};
        const float *groups = from + at * members;
        if (members == 2) hn::LoadInterleaved2(tag<float>, groups, rows[0], rows[1]);
        if (members == 3) hn::LoadInterleaved3(tag<float>, groups, rows[0], rows[1], rows[2]);
        if (members == 4) hn::LoadInterleaved4(tag<float>, groups, rows[0], rows[1], rows[2], rows[3]);
        SPINEL_UNROLL for (int i = 0; i < 4; ++i) if (i < members)
            hn::StoreU(rows[i], tag<float>, to + i * stride + at);
    }
    for (; at < count; ++at)
        for (Dim member = 0; member < members; ++member) to[member * stride + at] = from[at * members + member];
}

void join_groups(const float *from, Dim stride, Dim members, Dim count, float *to) {
    Dim at = 0;
    for (; at + lanes <= count; at += lanes) {
        const auto row = [&](Dim member) SPINEL_LAMBDA { return hn::LoadU(tag<float>, from + member * stride + at); };
        float *groups = to + at * members;
        if (members == 2) hn::StoreInterleaved2(row(0), row(1), tag<float>, groups);
        if (members == 3) hn::StoreInterleaved3(row(0), row(1), row(2), tag<float>, groups);
        if (members == 4) hn::StoreInterleaved4(row(0), row(1), row(2), row(3), tag<float>, groups);
    }
    for (; at < count; ++at)
        for (Dim member = 0; member < members; ++member) to[at * members + member] = from[member * stride + at];
}

// Words made of one code from each of several rows, taking every `Apart`-th row.
template <class T, int Apart = 1> SPINEL_INLINE U32 gather_rows(const uint8_t *const *rows, Dim first, Dim count) {
    U32 word = splat(0U);
    unrolled<4 / sizeof(T)>([&](auto i) SPINEL_LAMBDA {
        word = word
               | hn::ShiftLeft<8 * sizeof(T) * i()>(
                   load_codes(reinterpret_cast<const T *>(rows[i() * Apart]) + first, count));
    });
    return word;
}

template <int Bits> void interleave_rows(const Rows from, Dim columns, const Words to) {
    constexpr Dim per_word = 32 / Bits, width = Bits == 4 ? 2 * lanes : lanes;
    for (Dim row = 0; row < from.count; row += per_word) {
        const Dim rows = std::min(per_word, from.count - row);
        fetch_rows(from, {row + 16, row + 16 + per_word}, columns * Bits / 8);
        const uint8_t *starts[per_word];
        for (Dim i = 0; i < per_word; ++i) starts[i] = from.bytes(row + std::min(i, rows - 1));
        uint32_t *target = to.at(row / per_word, 0);
        const auto one_group = [&](Dim column, Dim valid, U32 keep) SPINEL_LAMBDA {
            if constexpr (Bits == 4) {
                const U32 even_rows = gather_rows<uint8_t, 2>(starts, column / 2, ceil_div(valid, 2));
                const U32 odd_rows = gather_rows<uint8_t, 2>(starts + 1, column / 2, ceil_div(valid, 2)),
                          low = splat(0x0f0f0f0fU);
                const U32 even = hn::BitwiseIfThenElse(low, even_rows, hn::ShiftLeft<4>(odd_rows)) & keep;
                const U32 odd = hn::BitwiseIfThenElse(low, hn::ShiftRight<4>(even_rows), odd_rows) & keep;
                hn::StoreU(hn::InterleaveWholeLower(words_tag, even, odd), words_tag, target);
                if (valid > lanes)
                    hn::StoreU(hn::InterleaveWholeUpper(words_tag, even, odd), words_tag, target + to.panel_stride);
            } else {
                hn::StoreU(gather_rows<hwy::UnsignedFromSize<Bits / 8>>(starts, column, valid) & keep, words_tag,
                           target);
            }
            target += to.panel_stride * (width / lanes);
        };
        Dim column = 0;
        if (rows == per_word)
            for (; column + width <= columns; column += width) one_group(column, width, splat(~0U));
        for (; column < columns; column += width) one_group(column, columns - column, splat(~0U >> (32 - rows * Bits)));
    }
}

void interleave(const Rows &from, Dim columns, const Words &to) {
    with_constant<4, 8, 16, 32>(bits_of(from.type),
                                [&](auto bits) SPINEL_LAMBDA { interleave_rows<bits()>(from, columns, to); });
}

// A word of two bf16 values from the high halves of two lanes.
SPINEL_INLINE U32 pair_up(U32 first, U32 second) {
    return hn::BitwiseIfThenElse(splat(0xffff0000U), second, hn::ShiftRight<16>(first));
}

template <DataType Type, bool ToBf16, bool Adjusted>
void decode_panels(const Words from, Dim words, Dim columns, const Dequantization steps, const Words to) {
    constexpr int per_word = 32 / bits_of(Type);
    for (Dim panel = 0; panel * lanes < columns; ++panel) {
        const uint32_t *source = from.at(0, panel);
        uint32_t *target = to.at(0, panel);
        for (Dim first = 0, at = panel * lanes; first < words; first += steps.segment, at += steps.stride) {
            const F32 scale = steps.scales ? hn::LoadU(tag<float>, steps.scales + at) : splat(1.f);
            const F32 zero_point = steps.zero_points ? hn::LoadU(tag<float>, steps.zero_points + at) : splat(0.f);
            for (Dim left = std::min(steps.segment, words - first); left > 0; --left, source += from.depth_stride) {
                const U32 word = hn::LoadU(words_tag, source);
                U32 previous = word;
                unrolled<per_word>([&](auto i) SPINEL_LAMBDA {
                    const F32 value =
                        Adjusted ? (decode<Type, i()>(word) - zero_point) * scale : decode<Type, i()>(word);
                    const U32 code =
                        ToBf16 && (Adjusted || Type == dnnl_f16) ? round_to_bf16(value) : bits_as<uint32_t>(value);
                    if (!ToBf16 || i() % 2)
                        hn::StoreU(ToBf16 ? pair_up(previous, code) : code, words_tag, target),
                            target += to.depth_stride;
                    previous = code;
                });
            }
        }
    }
}

void decode_words(DataType type, const Words &from, Dim words, Dim columns, const Dequantization &steps,
                  DataType result, const Words &to) {
    with_narrow_type(type, [&](auto constant) SPINEL_LAMBDA {
        constexpr DataType type = decltype(constant)::value;
        constexpr bool pairs = lanes == 16; // only those kernels take bf16
        const bool adjusted = steps.scales || steps.zero_points;
        (result == dnnl_bf16 ? (adjusted ? decode_panels<type, pairs, true> : decode_panels<type, pairs, false>)
                             : (adjusted ? decode_panels<type, false, true> : decode_panels<type, false, false>))(
            from, words, columns, steps, to);
    });
}

// Calls `convert` with each word and the place for its `Outputs` results.
template <int Outputs, class Convert>
SPINEL_INLINE void for_each_word(const Words from, Dim words, Dim columns, const Words to, Convert convert) {
    for (Dim panel = 0; panel * lanes < columns; ++panel)
        for (Dim word = 0; word < words; ++word) {
            const U32 source = hn::LoadU(words_tag, from.at(word, panel));
            unrolled<Outputs>([&](auto i) SPINEL_LAMBDA {
                hn::StoreU(convert(source, i), words_tag, to.at(word * Outputs + i(), panel));
            });
        }
}

// Bytes 0 and 2 of each word, or 1 and 3, as 16-bit values.
template <DataType Type, bool Odd> SPINEL_INLINE U32 widen_bytes(U32 word) {
    using Half = std::conditional_t<Type == dnnl_s8, int16_t, uint16_t>;
    return bits_as<uint32_t>(hn::ShiftRight<8>(Odd ? bits_as<Half>(word) : hn::ShiftLeft<8>(bits_as<Half>(word))));
}

void widen(DataType type, const Words &from, Dim words, Dim columns, const Words &to) {
    if (bits_of(type) == 4) {
        const auto sign = splat<uint8_t>(type == dnnl_s4 ? 8 : 0);
        for_each_word<2>(from, words, columns, to, [&](U32 word, auto half) SPINEL_LAMBDA {
            U32 spread = half() ? hn::ShiftRight<16>(word) : word & splat(0xffffU);
            spread = (spread | hn::ShiftLeft<8>(spread)) & splat(0x00ff00ffU);
            spread = (spread | hn::ShiftLeft<4>(spread)) & splat(0x0f0f0f0fU);
            return bits_as<uint32_t>((bits_as<uint8_t>(spread) ^ sign) - sign);
        });
        return;
    }
    with_constant<dnnl_s8, dnnl_u8>(type, [&](auto constant) SPINEL_LAMBDA {
        for_each_word<2>(from, words, columns, to, [](U32 word, auto odd) SPINEL_LAMBDA {
            return widen_bytes<decltype(constant)::value, odd()>(word);
        });
    });
}

void widen_adjacent(DataType type, const uint32_t *from, Dim words, uint32_t *to) {
    with_constant<dnnl_s8, dnnl_u8>(type, [&](auto constant) SPINEL_LAMBDA {
        for (Dim i = 0; i < words; i += lanes) {
            const U32 word = hn::LoadU(words_tag, from + i);
            hn::StoreInterleaved2(widen_bytes<constant(), false>(word), widen_bytes<constant(), true>(word), words_tag,
                                  to + 2 * i);
        }
    });
}

bool lie_within(const Words &from, Dim words, Dim columns, int8_t low, int8_t high) {
    for (Dim panel = 0; panel * lanes < columns; ++panel) {
        Vec<int8_t> least = splat(low), greatest = splat(high);
        for (Dim word = 0; word < words; ++word) {
            const auto bytes = bits_as<int8_t>(hn::LoadU(words_tag, from.at(word, panel)));
            least = hn::Min(least, bytes), greatest = hn::Max(greatest, bytes);
        }
        if (!hn::AllFalse(tag<int8_t>, hn::Or(least<splat(low), greatest> splat(high)))) return false;
    }
    return true;
}

void flip_signs(const Words &from, Dim words, Dim columns, const Words &to) {
    for_each_word<1>(from, words, columns, to, [](U32 word, auto) SPINEL_LAMBDA { return word ^ splat(0x80808080U); });
}

} // namespace

const PackKernels pack_kernels{transpose,    transpose_out, split_groups,   join_groups, interleave,
                               decode_words, widen,         widen_adjacent, lie_within,  flip_signs};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
