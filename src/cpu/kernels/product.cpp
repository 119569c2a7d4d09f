// Products of register tiles: outer products over panels, and dot products along K.
#include "cpu/kernels/codec.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

// An arithmetic adds the products of two vectors of words to a sum. `spare` counts the registers it needs for that.
template <class T> struct Floats {
    using Word = T;
    static constexpr int spare = HWY_NATIVE_FMA ? 0 : 1;
    SPINEL_INLINE static Vec<T> multiply_add(Vec<T> a, Vec<T> b, Vec<T> sum) { return add_product(sum, a, b); }
};

struct Pairs {
    using Word = int32_t;
    static constexpr int spare = 1;
#if HWY_TARGET == HWY_AVX2 // neighbouring multiplications are spread better over the processor's pipes
    SPINEL_INLINE static void multiply_add_two(I32 a, const I32 *b, I32 *sums) {
        I32 products;
        asm("vpmaddwd %4, %3, %2\n vpmaddwd %5, %3, %3\n vpaddd %2, %0, %0\n vpaddd %3, %1, %1"
            : "+x"(sums[0].raw), "+x"(sums[1].raw), "=&x"(products.raw), "+&x"(a.raw)
            : "x"(b[0].raw), "x"(b[1].raw));
    }
#endif
    SPINEL_INLINE static I32 multiply_add(I32 a, I32 b, I32 sum) {
#if HWY_TARGET == HWY_AVX2 // as one statement, or the compiler forms all the products first and spills
        I32 products;
        asm("vpmaddwd %3, %2, %1\n vpaddd %1, %0, %0" : "+x"(sum.raw), "=&x"(products.raw) : "x"(a.raw), "x"(b.raw));
        return sum;
#else
        return sum + hn::WidenMulPairwiseAdd(tag<int32_t>, bits_as<int16_t>(a), bits_as<int16_t>(b));
#endif
    }
};

#if HWY_TARGET == HWY_AVX2
// Adds pairs of products in 16 bits, which the caller has checked that they fit.
struct SmallQuads {
    using Word = int32_t;
    static constexpr int spare = 2;
    SPINEL_INLINE static I32 multiply_add(I32 a, I32 b, I32 sum) {
        I32 products;
        asm("vpmaddubsw %3, %2, %1\n vpmaddwd %4, %1, %1\n vpaddd %1, %0, %0"
            : "+x"(sum.raw), "=&x"(products.raw)
            : "x"(a.raw), "x"(b.raw), "x"(splat<int16_t>(1).raw));
        return sum;
    }
};
#endif

#define SPINEL_HAS_QUADS (HWY_ARCH_ARM_A64 || HWY_TARGET <= HWY_AVX2)
#if SPINEL_HAS_QUADS
// VNNI or Arm's dot product, which the caller checks for. Highway has no target that adds just those.
struct Quads {
    using Word = int32_t;
    static constexpr int spare = 0;
    SPINEL_INLINE static I32 multiply_add(I32 a, I32 b, I32 sum) {
#if HWY_TARGET_IS_SVE
        sum = hn::sized(svdot(unsized(sum), unsized(bits_as<int8_t>(a)), unsized(bits_as<int8_t>(b))));
#elif HWY_ARCH_ARM_A64
        asm(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b" : "+w"(sum.raw) : "w"(a.raw), "w"(b.raw));
#elif HWY_TARGET <= HWY_AVX3
        asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
#else
        asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
#endif
        return sum;
    }
};
#endif

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// AVX512-BF16, which the caller checks for.
struct Bf16Pairs {
    using Word = float;
    static constexpr int spare = 0;
    SPINEL_INLINE static F32 multiply_add(F32 a, F32 b, F32 sum) {
        asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
        return sum;
    }
};
#endif

template <class T> constexpr Dim line_values = 64 / sizeof(T);
constexpr int most_vectors = 4, usual_vectors = registers == 32 ? 4 : 2, most_rows = 8;
template <class Arithmetic> constexpr int rows_for(int vectors) {
    return std::min(most_rows, (registers - vectors - 1 - Arithmetic::spare) / vectors);
}

// Stacks of tiles side by side, in each of some products of the batch.
template <class T> struct Stack {
    const T *a, *b;
    T *c;
    Dim row, column;
    Dim last; // the number of columns in the last vector
    Dim tiles, across, items;
};

constexpr int turn = 4; // steps along K; with fewer turns, the end of the loop is predicted

template <class Arithmetic, int Rows, int Vectors, bool Partial, class T = typename Arithmetic::Word>
void outer_tiles(const Product<T> &product, const Stack<T> &stack) {
    constexpr Dim width = lanes_of<T>;
    const Dim a_depth = product.a_depth, b_depth = product.b.depth_stride, b_panel = product.b.panel_stride,
              last = stack.last;
    const auto columns_of = [&](int vector)
                                SPINEL_LAMBDA { return Partial && vector == Vectors - 1 ? partial<T>(last) : width; };
    constexpr bool turns = Rows + (registers == 16 && std::is_same_v<T, float> ? 2 : 0) >= rows_for<Arithmetic>(Vectors)
                           && Vectors <= usual_vectors && !Partial;
    const Run whole{0, product.k};
    const std::span<const Run> runs = product.a_rows ? product.a_runs : std::span(&whole, 1);
    const auto one_tile = [&](const T *a, Dim row, const T *b, Dim column, T *c, Dim tile) SPINEL_LAMBDA {
        Vec<T> sums[Rows][Vectors];
        const T *rows[Rows];
        const auto each = [&](auto &&visit) SPINEL_LAMBDA {
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i) SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) visit(i, j);
        };
        if (product.a_rows)
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i) rows[i] = a + product.a_rows[row + i];
        else
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i) rows[i] = a + (row + i) * product.a_row;
        const auto find_lines = [&](T *(&lines)[Rows]) SPINEL_LAMBDA {
            const Product<T> &own = *in_register(&product); // or addresses are derived early, and wait on the stack
            if (std::is_same_v<Arithmetic, Floats<float>> && own.c_rows)
                SPINEL_UNROLL for (int i = 0; i < Rows; ++i) lines[i] = c + own.c_rows[row + i];
            else
                SPINEL_UNROLL for (int i = 0; i < Rows; ++i) lines[i] = c + i * own.c_row;
        };
        T *lines[Rows];
        if (product.cold_c) {
            find_lines(lines);
            SPINEL_UNROLL for (const T *line : lines)
                SPINEL_UNROLL for (Dim at = 0; at < Vectors * width; at += line_values<T>)
                    __builtin_prefetch(line + at, 1);
        }
        each([&](int i, int j) SPINEL_LAMBDA { sums[i][j] = splat<T>(0); });
        if (std::is_integral_v<T> && product.start)
            each([&](int i, int j)
                     SPINEL_LAMBDA { sums[i][j] = hn::LoadU(tag<T>, product.start + column + j * width); });
        // The first tiles of a stack take turns to fetch the words ahead, at a pace that memory can keep.
        const auto sweep = [&](auto sharers) SPINEL_LAMBDA {
            const Dim ahead = product.b_ahead + tile * b_depth;
            const auto fetch = [&]() SPINEL_LAMBDA {
                const T *words = in_register(b + ahead);
                SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) __builtin_prefetch(words + j * b_panel, 0, 2);
            };
            const auto step = [&](Dim &at, bool fetches) SPINEL_LAMBDA {
                Vec<T> columns[Vectors];
                SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) columns[j] =
                    load(tag<T>, b + j * b_panel, std::is_integral_v<T> ? width : columns_of(j));
                if (fetches) fetch();
                SPINEL_UNROLL for (int i = 0; i < Rows; ++i) {
                    const Vec<T> value = splat(rows[i][at]);
                    if constexpr (Vectors == 2 && requires { Arithmetic::multiply_add_two; })
                        Arithmetic::multiply_add_two(value, columns, sums[i]);
                    else
                        SPINEL_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] =
                            Arithmetic::multiply_add(value, columns[j], sums[i][j]);
                }
                at += a_depth, b += b_depth;
                asm("" : "+r"(at), "+r"(b)); // or the compiler keeps a pointer for each load
            };
            for (const Run &run : runs) {
                Dim at = run.offset, left = run.words;
                if constexpr (std::is_same_v<Arithmetic, Floats<float>>) b += run.skipped;
                if constexpr (turns)
                    for (; left >= turn; left -= turn)
                        unrolled<turn>([&](auto i) SPINEL_LAMBDA { step(at, sharers && (i() & (sharers - 1)) == 0); });
                _Pragma("GCC unroll 1") for (; left > 0; --left) step(at, sharers == 1);
            }
        };
        constexpr bool may_fetch = sizeof(T) == 4 && Vectors >= std::max(usual_vectors - 1, 2) && !Partial;
        const int sharers = !turns || stack.tiles < 2 ? 1 : stack.tiles < turn ? 2 : turn;
        if (may_fetch && product.b_ahead && stack.row == 0 && tile < sharers)
            with_constant<1, 2, turn>(sharers, sweep);
        else
            sweep(std::integral_constant<int, 0>());
        find_lines(lines);
        const auto finish = [&]<class U>(const Finish<U> &how, Vec<U>(&values)[Rows][Vectors]) SPINEL_LAMBDA {
            finish_sums(how, column, reinterpret_cast<U *>(c), [&](auto &&visit) SPINEL_LAMBDA {
                each([&](int i, int j)
                         SPINEL_LAMBDA { visit(values[i][j], lines[i] - c + j * width, j * width, columns_of(j)); });
            });
        };
        if constexpr (std::is_integral_v<T>)
            if (product.conversion) {
                F32 values[Rows][Vectors];
                each([&](int i, int j) SPINEL_LAMBDA { values[i][j] = hn::ConvertTo(tag<float>, sums[i][j]); });
                return finish(*product.conversion, values);
            }
        finish(product.finish, sums);
    };

    for (Dim item = 0; item < stack.items; ++item)
        for (Dim panel = 0; panel < (Partial ? 1 : stack.across * Vectors); panel += Vectors) {
            const T *const a = stack.a + item * product.a_batch, *const b =
                                                                     stack.b + item * product.b_batch + panel * b_panel;
            T *c = stack.c + item * product.c_batch + stack.row * product.c_row + panel * width;
            for (Dim tile = 0, row = stack.row; tile < stack.tiles; ++tile, row += Rows, c += Rows * product.c_row)
                one_tile(a, row, b, stack.column + panel * width, c, tile);
        }
}

// Indexed by whether the last vector is partial, then by vectors and rows, each less one.
template <class Arithmetic>
constexpr auto outer_table = [] {
    std::array<std::array<std::array<decltype(&outer_tiles<Arithmetic, 1, 1, false>), most_rows>, most_vectors>, 2>
        table{};
    [&]<int... Index>(std::integer_sequence<int, Index...>) {
        (
            [&] {
                constexpr int vectors = Index / most_rows + 1, rows = Index % most_rows + 1;
                if constexpr (rows <= rows_for<Arithmetic>(vectors)) {
                    table[0][vectors - 1][rows - 1] = outer_tiles<Arithmetic, rows, vectors, false>;
                    table[1][vectors - 1][rows - 1] = outer_tiles<Arithmetic, rows, vectors, true>;
                }
            }(),
            ...);
    }(std::make_integer_sequence<int, most_rows * most_vectors>());
    return table;
}();

template <class Arithmetic, class T> [[gnu::noinline]] void outer_stacks(const Product<T> &product) {
    constexpr Dim width = lanes_of<T>;
    static constexpr std::array heights{0, rows_for<Arithmetic>(1), rows_for<Arithmetic>(2), rows_for<Arithmetic>(3),
                                        rows_for<Arithmetic>(4)};
    const Dim m = product.m, panels = ceil_div(product.n, width);
    const bool splits_lines = product.b_ahead && width < line_values<T>; // three vectors would fetch some twice
    // The widest tile that holds all the rows passes over the right side once, with the most sums in flight.
    const bool suits_three = m <= heights[3] || (usual_vectors == 2 && m > heights[2] && m <= 2 * heights[3]);
    const Dim widest = m <= heights[4] ? 4 : suits_three && !splits_lines ? 3 : usual_vectors;
    const Dim together = panels <= widest && m <= heights[1] ? product.batch : 1;
    for (Dim item = 0; item < product.batch; item += together)
        for (Dim panel = 0, vectors = 0, across = 0; panel < panels; panel += across * vectors) {
            // A lone vector runs at half speed, so the last two tiles share their columns more evenly.
            const Dim left = panels - panel, column = panel * width;
            vectors = left == widest + 1 && widest > 2 ? widest - 1 : std::min(left, widest);
            // Where the tiles of a stack are alike, one call takes many stacks.
            const Dim height = heights[vectors], tiles = m / height, rest = m - tiles * height;
            across = tiles && rest ? 1 : std::max<Dim>(1, (left - 2) / widest);
            Stack<T> stack{product.a + item * product.a_batch,
                           product.b.at(0, panel) + item * product.b_batch,
                           product.c + item * product.c_batch + column,
                           0,
                           column,
                           std::min(width, product.n - column - (vectors - 1) * width),
                           0,
                           across,
                           together};
            const auto &kernels = outer_table<Arithmetic>[stack.last < width][vectors - 1];
            const auto run = [&](Dim rows, Dim count) SPINEL_LAMBDA {
                stack.tiles = count;
                kernels[rows - 1](product, stack);
                stack.row += rows * count;
            };
            // A last tile of few rows shares with the one before it.
            const bool shared = rest && tiles && 2 * rest < height;
            if (tiles > shared) run(height, tiles - shared);
            if (shared) run((height + rest + 1) / 2, 1);
            if (stack.row < m) run(m - stack.row, 1);
        }
}

// Tiny products are one stack of equal tiles, and skip the planning.
template <class Arithmetic, class T = typename Arithmetic::Word> void outer(const Product<T> &product) {
    constexpr size_t width = lanes_of<T>, tall = most_rows;
    const size_t m = product.m, more_vectors = (size_t(product.n) - 1) / width, last = product.n - more_vectors * width;
    constexpr size_t tall_vectors = rows_for<Arithmetic>(3) == tall ? 3 : rows_for<Arithmetic>(2) == tall ? 2 : 1;
    if (more_vectors >= tall_vectors || (m > tall && m % tall != 0)) return outer_stacks<Arithmetic>(product);
    outer_table<Arithmetic>[last < width][more_vectors][(m - 1) % tall](
        product, {product.a, product.b.data, product.c, 0, 0, Dim(last), Dim((m + tall - 1) / tall), 1, product.batch});
}

// Each pair of lanes takes two steps along K for one column.
template <int Rows> void narrow_tiles(const Product<float> &product, Dim first_row, Dim tiles) {
    const Dim columns = partial<float>(product.n), a_row = product.a_row, b_depth = product.b.depth_stride,
              c_row = product.c_row;
    for (Dim item = 0; item < product.batch; ++item)
        for (Dim row = first_row; row < first_row + tiles * Rows; row += Rows) {
            const float *a = product.a + item * product.a_batch + row * a_row,
                        *b = product.b.data + item * product.b_batch;
            F32 sums[Rows];
            SPINEL_UNROLL for (F32 &sum : sums) sum = splat(0.f);
            const auto step = [&](Dim k, bool pair) SPINEL_LAMBDA {
                const F32 second = pair ? load(tag<float>, b + (k + 1) * b_depth, columns) : splat(0.f);
                const F32 both =
                    hn::InterleaveWholeLower(tag<float>, load(tag<float>, b + k * b_depth, columns), second);
                SPINEL_UNROLL for (int i = 0; i < Rows; ++i) {
                    double values = 0;
                    std::memcpy(&values, a + i * a_row + k, pair ? 8 : 4);
                    sums[i] = hn::MulAdd(bits_as<float>(splat(values)), both, sums[i]);
                }
            };
            for (Dim k = 0; k + 1 < product.k; k += 2) step(k, true);
            if (product.k % 2) step(product.k - 1, false);
            SPINEL_UNROLL for (F32 &sum : sums) sum = sum + hn::Reverse2(tag<float>, sum),
                                                sum = hn::ConcatEven(tag<float>, sum, sum);
            finish_sums(product.finish, 0, product.c + item * product.c_batch + row * c_row,
                        [&](auto &&visit) SPINEL_LAMBDA {
                            SPINEL_UNROLL for (int i = 0; i < Rows; ++i) visit(sums[i], i * c_row, 0, columns);
                        });
        }
}

void narrow_product(const Product<float> &product) {
    const Dim tiles = product.m / most_rows;
    if (tiles) narrow_tiles<most_rows>(product, 0, tiles);
    with_constant<1, 2, 3, 4, 5, 6, 7>(
        product.m % most_rows, [&](auto rows) SPINEL_LAMBDA { narrow_tiles<rows()>(product, tiles * most_rows, 1); });
}

// The sum of `Count` blocks of four lanes.
template <int Count, class D> SPINEL_INLINE auto sum_blocks(D, hn::Vec<D> blocks) {
    if constexpr (constexpr hn::Half<D> half; Count > 1)
        return sum_blocks<Count / 2>(half, hn::LowerHalf(half, blocks) + hn::UpperHalf(half, blocks));
    else
        return blocks;
}

// The sums of the lanes of four vectors.
SPINEL_INLINE auto sum_lanes(F32 a, F32 b, F32 c, F32 d) {
    const auto ab = bits_as<double>(hn::InterleaveLower(tag<float>, a, b) + hn::InterleaveUpper(tag<float>, a, b));
    const auto cd = bits_as<double>(hn::InterleaveLower(tag<float>, c, d) + hn::InterleaveUpper(tag<float>, c, d));
    return sum_blocks<lanes / 4>(tag<float>, bits_as<float>(hn::InterleaveLower(tag<double>, ab, cd))
                                                 + bits_as<float>(hn::InterleaveUpper(tag<double>, ab, cd)));
}

constexpr int dot_columns = 4, dot_rows = registers == 32 ? 6 : 3;

constexpr hn::FixedTag<float, dot_columns> dots;

SPINEL_INLINE void finish_dots(hn::Vec<decltype(dots)> sum, const Finish<float> &finish, float *c, Dim first_column,
                               Dim count) {
    sum = sum * hn::Set(dots, finish.alpha);
    if (finish.scales) sum = sum * load(dots, finish.scales + first_column, count);
    if (finish.beta != 0) sum = hn::MulAdd(load(dots, c, count), hn::Set(dots, finish.beta), sum);
    if (finish.bias) sum = sum + load(dots, finish.bias + first_column, count);
    if (finish.clamped) sum = at_most(at_least(sum, hn::Set(dots, finish.low)), hn::Set(dots, finish.high));
    store(sum, dots, c, count);
}

template <DataType Type, int Rows, int Columns>
void dot_tile(const Product<float> &product, const float *a, const Code<Type> *b, float *c, Dim first_column) {
    const Dim a_row = product.a_row, b_column = product.b.panel_stride, depth = product.k;
    F32 sums[Rows][dot_columns];
    SPINEL_UNROLL for (int i = 0; i < Rows; ++i) SPINEL_UNROLL for (int j = 0; j < dot_columns; ++j) sums[i][j] =
        splat(0.f);
    const auto step = [&](Dim count) SPINEL_LAMBDA {
        F32 rows[Rows];
        SPINEL_UNROLL for (int i = 0; i < Rows; ++i) rows[i] = load(tag<float>, a + i * a_row, count);
        SPINEL_UNROLL for (int j = 0; j < Columns; ++j) {
            const F32 column = load_values<Type>(b + j * b_column, count);
            SPINEL_UNROLL for (int i = 0; i < Rows; ++i) sums[i][j] = add_product(sums[i][j], rows[i], column);
        }
    };
    for (Dim left = depth / lanes; left > 0; --left, a += lanes, b += lanes) step(lanes);
    if (depth % lanes) step(depth % lanes);

    SPINEL_UNROLL for (int i = 0; i < Rows; ++i, c += product.c_row) finish_dots(
        sum_lanes(sums[i][0], sums[i][1], sums[i][2], sums[i][3]), product.finish, c, first_column, Columns);
}

template <DataType Type> void dot_typed(const Product<float> &product) {
    static constexpr auto table = []<int... Index>(std::integer_sequence<int, Index...>) {
        return std::array{&dot_tile<Type, Index / dot_columns + 1, Index % dot_columns + 1>...};
    }(std::make_integer_sequence<int, dot_rows * dot_columns>());
    for (Dim item = 0; item < product.batch; ++item) {
        const float *a = product.a + item * product.a_batch;
        const auto *b = reinterpret_cast<const Code<Type> *>(product.b.data) + item * product.b_batch;
        float *c = product.c + item * product.c_batch;
        const auto one_tile = [&](Dim row, Dim column) SPINEL_LAMBDA {
            const Dim rows = std::min<Dim>(dot_rows, product.m - row),
                      columns = std::min<Dim>(dot_columns, product.n - column);
            table[(rows - 1) * dot_columns + columns - 1](product, a + row * product.a_row,
                                                          b + column * product.b.panel_stride,
                                                          c + row * product.c_row + column, column);
        };
        // The columns of a tile lie a quarter of them apart, so that each is the next of a stream.
        const Dim quarter = product.streams ? round_down(product.n / dot_columns, dot_columns) : 0;
        Product<float> apart = product;
        apart.finish = {}, apart.b.panel_stride *= quarter, apart.c_row = dot_columns * dot_columns;
        for (Dim column = 0; column < quarter; column += dot_columns)
            for (Dim row = 0; row < product.m; row += dot_rows) {
                const Dim rows = std::min<Dim>(dot_rows, product.m - row);
                float sums[dot_rows][dot_columns * dot_columns];
                for (Dim i = 0; i < dot_columns; ++i)
                    table[rows * dot_columns - 1](apart, a + row * product.a_row,
                                                  b + (column + i) * product.b.panel_stride, sums[0] + i * dot_columns,
                                                  0);
                for (Dim i = 0; i < rows; ++i) {
                    hn::Vec<decltype(dots)> own[dot_columns];
                    hn::LoadInterleaved4(dots, sums[i], own[0], own[1], own[2], own[3]);
                    SPINEL_UNROLL for (int j = 0; j < dot_columns; ++j)
                        finish_dots(own[j], product.finish, c + (row + i) * product.c_row + j * quarter + column,
                                    j * quarter + column, dot_columns);
                }
            }
        // The larger side passes once.
        if (product.m > product.n) {
            for (Dim row = 0; row < product.m; row += dot_rows)
                for (Dim column = quarter * dot_columns; column < product.n; column += dot_columns)
                    one_tile(row, column);
        } else {
            for (Dim column = quarter * dot_columns; column < product.n; column += dot_columns)
                for (Dim row = 0; row < product.m; row += dot_rows) one_tile(row, column);
        }
    }
}

void dot(const Product<float> &product, DataType type) {
    with_constant<dnnl_f32, dnnl_bf16, dnnl_f16>(type,
                                                 [&](auto constant) SPINEL_LAMBDA { dot_typed<constant()>(product); });
}

} // namespace

constexpr ProductKernels product_kernels = [] {
    ProductKernels table{};
    table.f32 = outer<Floats<float>>, table.f64 = outer<Floats<double>>, table.dot = dot, table.narrow = narrow_product;
    table.left_bytes = HWY_ARCH_X86 ? dnnl_u8 : dnnl_s8;
#if !HWY_TARGET_IS_SVE // which always has products of bytes
    table.s16 = outer<Pairs>;
#endif
#if HWY_TARGET == HWY_AVX2
    table.small_bytes = outer<SmallQuads>;
#endif
#if SPINEL_HAS_QUADS
    table.bytes = outer<Quads>;
#endif
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    table.bf16 = outer<Bf16Pairs>, table.bytes_in_tiles = tile_product<int32_t>,
    table.bf16_in_tiles = tile_product<float>;
#endif
    return table;
}();

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
