// Expression operations over a tile, alone and fused.
#include "cpu/kernels/compute.hpp"
#include "cpu/kernels/fusions.hpp"
#include "cpu/kernels/random.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

// Op::input alone is a copy.
template <int Kernel>
constexpr Fusion tree = Kernel >= op_count ? fusions[std::max(Kernel - op_count, 0)]
                        : Kernel == 0      ? Fusion{{Op::input}}
                                           : [] {
                                            Fusion single{{Op(Kernel)}};
                                            for (int i = 0; i < arity(Op(Kernel)); ++i)
                                                single.terms[1 + i] = {Op::input, i};
                                            return single;
                                        }();

template <int Kernel, int Index = 0, class V> SPINEL_INLINE V evaluate(const V *leaves) {
    constexpr const Fusion &fusion = tree<Kernel>;
    constexpr Op op = fusion.terms[Index].op;
    if constexpr (arity(op) == 0) {
        return leaves[fusion.terms[Index].number];
    } else {
        constexpr int first = Index + 1, second = arity(op) > 1 ? fusion.end_of(first) : first,
                      third = arity(op) > 2 ? fusion.end_of(second) : second;
        if constexpr (op == Op::add && fusion.terms[first].op == Op::multiply && fusion.end_of(0) == 5)
            return hn::MulAdd(leaves[0], leaves[1], leaves[2]);
        const V x = evaluate<Kernel, first>(leaves), y = second == first ? x : evaluate<Kernel, second>(leaves);
        if constexpr (one_of(op, Op::max, Op::min) && fusion.terms[second].op == Op::constant) // which is no NaN
            return op == Op::max ? at_least(x, y) : at_most(x, y);
        return compute<op>(x, y, third == second ? y : evaluate<Kernel, third>(leaves));
    }
}

// Whether it reads several values, and takes few cycles.
constexpr bool is_light(const Fusion &fusion) {
    const auto is_costly = [](Term term) { return (term.op >= Op::exp && term.op < Op::add) || term.op == Op::pow; };
    return fusion.leaf(1) == Op::input && std::ranges::none_of(fusion.terms, is_costly);
}

// Without this, the compiler keeps multiples of each step on the stack. It is free to reorder this statement.
template <class T> SPINEL_INLINE T *next_of(T *pointer, Dim step) {
    pointer += step;
    asm("" : "+r"(pointer));
    return pointer;
}

template <int Kernel, class T>
void apply(const Values<T> *const *arguments, Dim rows, Dim columns, const Values<T> &result) {
    constexpr const Fusion &fusion = tree<Kernel>;
    constexpr Dim width = lanes_of<T>;
    // Several vectors at once hide the latency of long formulas.
    constexpr int together = sizeof(T) == 8 || Kernel == int(Op::pow) ? 1 : 4, most = Fusion::most_leaves;
    const auto each = [](auto &&visit) SPINEL_LAMBDA {
        unrolled<most>([&](auto i) SPINEL_LAMBDA {
            if constexpr (tree<Kernel>.leaf(i()) == Op::input) visit(i());
        });
    };
    Vec<T> leaves[most]{};
    unrolled<most>([&](auto i) SPINEL_LAMBDA {
        if constexpr (fusion.leaf(i()) == Op::constant) leaves[i()] = hn::LoadU(tag<T>, arguments[i()]->data);
    });
    // It walks along lines of vectors: the rows, or else the columns of a narrow tile.
    const bool down = columns < together * width && rows > together;
    const Dim lines = down ? ceil_div(columns, width) : rows, across = result.step * width,
              line_stride = down ? across : result.row_stride, step = down ? result.row_stride : across;
    const T *starts[most];
    Dim line_strides[most], steps[most];
    alignas(64) T copies[most][together * width]; // of the inputs that are the same along a line
    bool adjacent = step == width, repeated = false;
    each([&](int i) SPINEL_LAMBDA {
        starts[i] = arguments[i]->data, line_strides[i] = arguments[i]->row_stride,
        steps[i] = arguments[i]->step * width;
        if (down) std::swap(line_strides[i], steps[i]);
        adjacent &= steps[i] == 0 || steps[i] == width, repeated |= steps[i] == 0;
    });
    T *start = const_cast<T *>(result.data);
    for (Dim line = 0; line < lines; ++line, start += line_stride) {
        const T *from[most];
        each([&](int i) SPINEL_LAMBDA { from[i] = starts[i] + line * line_strides[i]; });
        const auto next = [&](Dim valid) SPINEL_LAMBDA {
            each([&](int i)
                     SPINEL_LAMBDA { leaves[i] = load(tag<T>, from[i], valid), from[i] = next_of(from[i], steps[i]); });
            return evaluate<Kernel>(leaves);
        };
        Dim whole = !down ? columns / width : columns - line * width >= width ? rows : 0;
        const Dim parts = down ? rows - whole : partial<T>(columns) != 0;
        T *to = start;
        // With fewer instructions for each vector, more of memory is in flight.
        if constexpr (together > 1 && is_light(fusion))
            if (adjacent && (!repeated || (fusion.leaf(2) == Op::input && whole >= 2 * together))) {
                each([&](int i) SPINEL_LAMBDA {
                    if (steps[i]) return;
                    SPINEL_UNROLL for (int j = 0; j < together; ++j)
                        hn::StoreU(hn::LoadU(tag<T>, from[i]), tag<T>, copies[i] + j * width);
                    from[i] = copies[i];
                });
                for (; whole >= together; whole -= together, to += together * width) {
                    Vec<T> results[together];
                    SPINEL_UNROLL for (int j = 0; j < together; ++j) {
                        each([&](int i) SPINEL_LAMBDA { leaves[i] = hn::LoadU(tag<T>, from[i] + j * width); });
                        results[j] = evaluate<Kernel>(leaves);
                    }
                    SPINEL_UNROLL for (int j = 0; j < together; ++j) hn::StoreU(results[j], tag<T>, to + j * width);
                    each([&](int i) SPINEL_LAMBDA { from[i] += together * steps[i]; });
                }
            }
        if constexpr (together > 1)
            for (; whole >= together; whole -= together) {
                Vec<T> results[together];
                SPINEL_UNROLL for (int i = 0; i < together; ++i) results[i] = next(width);
                SPINEL_UNROLL for (int i = 0; i < together; ++i) hn::StoreU(results[i], tag<T>, to),
                    to = next_of(to, step);
            }
        for (Dim left = whole + parts; left > 0; --left, to += step) {
            const Dim valid = left > parts ? width : partial<T>(columns);
            store(next(valid), tag<T>, to, valid);
        }
    }
}

template <class T, int Kernel> constexpr typename ElementKernels<T>::Operation operation() {
    if constexpr (Kernel >= op_count || (Kernel != int(Op::constant) && Kernel <= int(Op::select)))
        return apply<Kernel, T>;
    else
        return nullptr;
}
template <class T, int... Kernel> constexpr auto operations(std::integer_sequence<int, Kernel...>) {
    return std::array{operation<T, Kernel>()...};
}
constexpr auto f32_operations = operations<float>(std::make_integer_sequence<int, op_count + fusions.size()>());
constexpr auto f64_operations = operations<double>(std::make_integer_sequence<int, op_count>());

template <class T> void splat_rows(T *values, Dim rows) {
    while (rows-- > 0) hn::StoreU(splat(values[rows]), tag<T>, values + rows * widest_vector);
}

} // namespace

const ElementKernels<float> f32_kernels{
    lanes, load_f32, store_f32, f32_operations.data(), splat_rows<float>, fold<float>, random_row<float>};
const ElementKernels<double> f64_kernels{lanes_of<double>,   load_f64,     store_f64,         f64_operations.data(),
                                         splat_rows<double>, fold<double>, random_row<double>};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
