// Products with quantized operands: a few rows by weights decoded in registers, and the joining of segments.
#include "cpu/kernels/codec.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

constexpr int most_rows = registers / 4;

// Adds each `Count` neighbouring lanes of as many vectors.
template <int Count, int First = 0, class Get> SPINEL_INLINE F32 sum_neighbours(Get vector) {
    if constexpr (Count == 1) {
        return vector(First);
    } else {
        const F32 low = sum_neighbours<Count / 2, First>(vector),
                  high = sum_neighbours<Count / 2, First + Count / 2>(vector);
        return hn::ConcatEven(tag<float>, high, low) + hn::ConcatOdd(tag<float>, high, low);
    }
}

// The first `Count` values, over and over.
template <int Count> SPINEL_INLINE F32 repeated(const float *values) {
    if constexpr (Count == 4) return hn::LoadDup128(tag<float>, values);
    double pair = 0;
    std::memcpy(&pair, values, sizeof(pair));
    return bits_as<float>(splat(pair));
}

// A tile past the last panel repeats that panel, into the padding of c.
template <DataType Type, bool Shifted, bool ByRows, int Rows>
void decoding_rows(const DecodingProduct &product, Dim row) {
    using Word = std::conditional_t<ByRows, Code<Type>, uint32_t>;
    constexpr int per_word = ByRows ? 1 : 32 / bits_of(Type);
    // Some types widen fastest in the order of memory. Each element of a word then has a lane of its own.
    constexpr bool in_order =
        !ByRows && !Shifted && one_of(Type, dnnl_f16, dnnl_s8, dnnl_u8) && Rows * per_word <= registers / 2;
    constexpr int vectors = in_order ? std::min(4, registers / 2 / Rows / per_word) : 2 * Rows <= most_rows ? 4 : 2;
    constexpr int chains = in_order ? per_word
                           : Rows * vectors < 8 && !ByRows && (registers > 16 || per_word < 8)
                               ? 2
                               : 1; // sums that hide latency
    const Dequantization steps = product.dequantization;
    const Dim panels = ceil_div(product.n, lanes), a_row = product.a_row, b_depth = product.b.depth_stride;
    const auto one_tile = [&](Dim panel, bool whole) SPINEL_LAMBDA {
        const Word *b[vectors];
        Dim columns[vectors];
        SPINEL_UNROLL for (int j = 0; j < vectors; ++j) {
            columns[j] = (whole ? panel + j : std::min(panel + j, panels - 1)) * lanes;
            b[j] = product.b.as<const Word>().at(0, columns[j] / lanes);
        }
        const float *a = product.a + row * a_row;
        float *c = product.c + row * product.c_row + panel * lanes;
        for (Dim first = 0, at = 0, step = 0; first < product.k; first += steps.segment, step += steps.stride) {
            F32 sums[chains * Rows][vectors], zero_points[vectors];
            SPINEL_UNROLL for (int j = 0; j < vectors; ++j) {
                zero_points[j] = Shifted ? hn::LoadU(tag<float>, steps.zero_points + step + columns[j]) : splat(0.f);
                SPINEL_UNROLL for (int i = 0; i < chains * Rows; ++i) sums[i][j] = splat(0.f);
            }
            for (Dim left = std::min(steps.segment, product.k - first); left > 0;
                 --left, at += b_depth, a += per_word) {
                U32 words[vectors];
                SPINEL_UNROLL for (int j = 0; j < vectors; ++j) {
                    if constexpr (ByRows)
                        words[j] =
                            bits_as<uint32_t>(load_values<Type>(b[j] + at, whole ? lanes : product.n - columns[j]));
                    else
                        words[j] = hn::LoadU(tag<uint32_t>, b[j] + at);
                    if (j * lanes * sizeof(Word) % 64 == 0)
                        __builtin_prefetch(b[j] + at + (ByRows ? 256 / sizeof(Word) : page_words), 0, ByRows ? 2 : 3);
                }
                unrolled<per_word>([&](auto index) SPINEL_LAMBDA {
                    F32 weights[vectors];
                    SPINEL_UNROLL for (int j = 0; j < vectors; ++j) {
                        if constexpr (in_order)
                            weights[j] = load_values<Type>(
                                reinterpret_cast<const Code<Type> *>(b[j] + at) + index() * lanes, lanes);
                        else
                            weights[j] = decode<ByRows ? dnnl_f32 : Type, index()>(words[j]);
                        if (Shifted) weights[j] = weights[j] - zero_points[j];
                    }
                    SPINEL_UNROLL for (int i = 0; i < Rows; ++i) {
                        const F32 value = in_order ? repeated<per_word>(a + i * a_row) : splat(a[i * a_row + index()]);
                        SPINEL_UNROLL for (int j = 0; j < vectors; ++j) {
                            F32 &sum = sums[index() % chains * Rows + i][j];
                            sum = add_product(sum, value, weights[j]);
                        }
                    }
                });
            }
            const bool accumulate = product.accumulate || first > 0;
            SPINEL_UNROLL for (int j = 0; j < vectors; ++j) {
                const F32 scale = steps.scales ? hn::LoadU(tag<float>, steps.scales + step + columns[j]) : splat(1.f);
                SPINEL_UNROLL for (int i = 0; i < Rows; ++i) {
                    float *total = c + i * product.c_row + j * lanes;
                    if constexpr (in_order)
                        sums[i][j] =
                            sum_neighbours<chains>([&](int chain) SPINEL_LAMBDA { return sums[chain * Rows + i][j]; });
                    else if constexpr (chains == 2)
                        sums[i][j] = sums[i][j] + sums[Rows + i][j];
                    hn::StoreU(hn::MulAdd(sums[i][j], scale, accumulate ? hn::LoadU(tag<float>, total) : splat(0.f)),
                               tag<float>, total);
                }
            }
        }
    };
    Dim panel = 0;
    if constexpr (ByRows)
        for (; (panel + vectors) * lanes <= product.n; panel += vectors) one_tile(panel, true);
    for (; panel < panels; panel += vectors) one_tile(panel, false);
}

// Only some heights have kernels, and the rarer types have fewer.
template <DataType Type, bool Shifted, bool ByRows> void decoding(const DecodingProduct &product) {
    constexpr int tallest = !ByRows && (is_integer(Type) || bits_of(Type) == 16) ? most_rows : std::min(most_rows, 4);
    for (Dim row = 0, rows = 0; row < product.m; row += rows) {
        rows = Dim(std::bit_floor(size_t(std::min<Dim>(tallest, product.m - row))));
        with_constant<1, 2, 4, 8>(rows, [&](auto count) SPINEL_LAMBDA {
            if constexpr (count() <= tallest) decoding_rows<Type, Shifted, ByRows, count()>(product, row);
        });
    }
}

void multiply(const DecodingProduct &product) {
    with_narrow_type(product.type, [&](auto constant) SPINEL_LAMBDA {
        constexpr DataType type = decltype(constant)::value;
        constexpr bool shifts = is_integer(type), by_rows = decodes_by_rows(type);
        const bool shifted = product.dequantization.zero_points;
        (product.by_rows ? (shifted ? decoding<type, shifts, by_rows> : decoding<type, false, by_rows>)
                         : (shifted ? decoding<type, shifts, false> : decoding<type, false, false>))(product);
    });
}

void add_segment(const Segment &shared) {
    const Segment segment = shared;
    for (Dim row = 0; row < segment.rows; ++row) {
        const auto *sums = static_cast<const int32_t *>(segment.sums) + row * segment.sums_stride;
        auto *totals = static_cast<int32_t *>(segment.totals) + row * segment.totals_stride;
        const F32 row_scale = splat(segment.row_scales ? segment.row_scales[row] : 1.f);
        for (Dim column = 0; column < segment.columns; column += lanes) {
            I32 sum = hn::LoadU(tag<int32_t>, sums + column);
            for (int term = 0; term < 2; ++term)
                if (segment.row_terms[term])
                    sum = hn::MulAdd(splat(segment.row_terms[term][row]),
                                     hn::LoadU(tag<int32_t>, segment.column_terms[term] + column), sum);
            const I32 total = segment.accumulate ? hn::LoadU(tag<int32_t>, totals + column) : splat(0);
            if (segment.totals_type == dnnl_s32) {
                sum = sum + total;
            } else {
                const F32 value = segment.sums_type == dnnl_s32 ? hn::ConvertTo(tag<float>, sum) : bits_as<float>(sum);
                const F32 scale = segment.column_scales
                                      ? hn::LoadU(tag<float>, segment.column_scales + column) * row_scale
                                      : row_scale;
                sum = bits_as<int32_t>(hn::MulAdd(value, scale, bits_as<float>(total)));
            }
            hn::StoreU(sum, tag<int32_t>, totals + column);
        }
    }
}

// Adds the products at `Streams` indices of K that lie `apart`.
template <DataType Type, int Rows, int Streams>
SPINEL_INLINE void add_streams(const DecodingProduct &product, Dim row, Dim k, Dim apart) {
    const Code<Type> *b = product.b.as<const Code<Type>>().at(k, 0);
    const Dim b_apart = apart * product.b.depth_stride, c_row = product.c_row;
    float *c = product.c + row * c_row;
    F32 factors[Rows][Streams];
    SPINEL_UNROLL for (int i = 0; i < Rows; ++i) SPINEL_UNROLL for (int j = 0; j < Streams; ++j) factors[i][j] =
        splat(product.a[(row + i) * product.a_row + k + j * apart]);
    for_each_vector<float>(product.n, [&](Dim column, Dim count) SPINEL_LAMBDA {
        F32 sums[Rows];
        SPINEL_UNROLL for (int j = 0; j < Streams; ++j) {
            const F32 weights = load_values<Type>(b + j * b_apart + column, count);
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i) sums[i] =
                j ? add_product(sums[i], factors[i][j], weights) : factors[i][j] * weights;
        }
        SPINEL_UNROLL for (int i = 0; i < Rows; ++i)
            hn::StoreU(sums[i] + hn::LoadU(tag<float>, c + i * c_row + column), tag<float>, c + i * c_row + column);
    });
}

// The same for 4-bit weights whose groups lie along N. A scale joins the factor of its row.
template <DataType Type, int Streams>
SPINEL_INLINE void add_groups(const DecodingProduct &product, Dim row, Dim k, Dim apart) {
    const Dequantization &groups = product.dequantization;
    const uint8_t *b = reinterpret_cast<const uint8_t *>(product.b.data) + k * product.b.depth_stride / 2;
    const Dim b_apart = apart * product.b.depth_stride / 2;
    float *c = product.c + row * product.c_row;
    for (Dim first = -product.skipped, at = k * groups.stride; first < product.n; first += groups.segment, ++at) {
        F32 factors[Streams], zero_points[Streams];
        SPINEL_UNROLL for (int j = 0; j < Streams; ++j) {
            const Dim own = at + j * apart * groups.stride;
            factors[j] = splat(product.a[row * product.a_row + k + j * apart] * groups.scales[own]);
            zero_points[j] = splat(groups.zero_points ? groups.zero_points[own] : 0);
        }
        const auto add = [&](Dim column, Dim count) SPINEL_LAMBDA {
            F32 even = splat(0.f), odd = even;
            SPINEL_UNROLL for (int j = 0; j < Streams; ++j) {
                const U32 pairs = load_codes(b + j * b_apart + column / 2, ceil_div(count, 2));
                even = add_product(even, factors[j], decode<Type, 0>(pairs) - zero_points[j]);
                odd = add_product(odd, factors[j], decode<Type, 1>(pairs) - zero_points[j]);
            }
            float *to = c + column;
            hn::StoreU(hn::InterleaveWholeLower(tag<float>, even, odd) + hn::LoadU(tag<float>, to), tag<float>, to);
            if (to += lanes; count > lanes)
                hn::StoreU(hn::InterleaveWholeUpper(tag<float>, even, odd) + hn::LoadU(tag<float>, to), tag<float>, to);
        };
        Dim column = std::max<Dim>(first, 0);
        const Dim end = std::min(first + groups.segment, product.n);
        for (; column + 2 * lanes <= end; column += 2 * lanes) add(column, 2 * lanes);
        if (column < end) add(column, end - column);
    }
}

template <DataType Type> void stream_groups(const DecodingProduct &product) {
    for (Dim k = 0; k < product.k / 4; ++k)
        for (Dim row = 0; row < product.m; ++row) add_groups<Type, 4>(product, row, k, product.k / 4);
    for (Dim k = round_down(product.k, 4); k < product.k; ++k)
        for (Dim row = 0; row < product.m; ++row) add_groups<Type, 1>(product, row, k, 0);
}

template <DataType Type> void stream_typed(const DecodingProduct &product) {
    const auto add = [&](auto streams, Dim k, Dim apart) SPINEL_LAMBDA {
        Dim row = 0;
        if constexpr (streams() <= 4)
            for (; row + 2 <= product.m; row += 2) add_streams<Type, 2, streams()>(product, row, k, apart);
        if (row < product.m) add_streams<Type, 1, streams()>(product, row, k, apart);
    };
    with_constant<8, 4>(product.m == 1 ? 8 : 4, [&](auto streams) SPINEL_LAMBDA {
        for (Dim k = 0; k < product.k / streams(); ++k) add(streams, k, product.k / streams());
    });
    for (Dim k = round_down(product.k, product.m == 1 ? 8 : 4); k < product.k; ++k)
        add(std::integral_constant<int, 1>(), k, 0);
}

void stream(const DecodingProduct &product) {
    for (Dim row = 0; row < product.m && !product.accumulate; ++row)
        std::fill_n(product.c + row * product.c_row, round_up(product.n, lanes), 0.f);
    with_constant<dnnl_s4, dnnl_u4>(product.type, [&](auto type) SPINEL_LAMBDA { stream_groups<type()>(product); });
    with_constant<dnnl_f32, dnnl_bf16, dnnl_f16, dnnl_s8, dnnl_u8>(
        product.type, [&](auto type) SPINEL_LAMBDA { stream_typed<type()>(product); });
}

} // namespace

const DecodeKernels decode_kernels{multiply, add_segment, stream};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
