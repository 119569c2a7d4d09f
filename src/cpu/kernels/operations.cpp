// Expression operations and folds over a tile.
#include "cpu/kernels/math.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

template <Op Operation, class V> SPINEL_INLINE V compute(V x, V y, V z) {
    using enum Op;
    const V zero = math::number(x, 0), one = math::number(x, 1);
    if constexpr (Operation == abs)
        return hn::Abs(x);
    else if constexpr (Operation == sqrt)
        return hn::Sqrt(x);
    else if constexpr (Operation == round)
        return hn::Round(x);
    else if constexpr (Operation == exp)
        return math::exp(x);
    else if constexpr (Operation == expm1)
        return math::expm1(x);
    else if constexpr (Operation == log)
        return math::log(x);
    else if constexpr (Operation == log1p)
        return math::log1p(x);
    else if constexpr (Operation == tanh)
        return math::tanh(x);
    else if constexpr (Operation == logistic)
        return math::logistic(x);
    else if constexpr (Operation == normal_cdf)
        return math::normal_cdf(x);
    else if constexpr (Operation == add)
        return x + y;
    else if constexpr (Operation == subtract)
        return x - y;
    else if constexpr (Operation == multiply)
        return x * y;
    else if constexpr (Operation == divide)
        return x / y;
    else if constexpr ((Operation == max || Operation == min) && HWY_ARCH_X86) // all ones are a NaN
        return (Operation == max ? at_least(x, y) : at_most(x, y)) | hn::VecFromMask(hn::DFromV<V>(), hn::IsNaN(y));
    else if constexpr (Operation == max)
        return hn::IfThenElse(hn::IsNaN(y), y, at_least(x, y));
    else if constexpr (Operation == min)
        return hn::IfThenElse(hn::IsNaN(y), y, at_most(x, y));
    else if constexpr (Operation == pow)
        return math::pow(x, y);
    else if constexpr (Operation == greater)
        return hn::IfThenElseZero(x > y, one);
    else if constexpr (Operation == greater_equal)
        return hn::IfThenElseZero(x >= y, one);
    else if constexpr (Operation == equal)
        return hn::IfThenElseZero(x == y, one);
    else if constexpr (Operation == not_equal)
        return hn::IfThenZeroElse(x == y, one);
    else if constexpr (Operation == gate)
        return hn::IfThenZeroElse(y == zero, x * y);
    else if constexpr (Operation == leaky_relu)
        return hn::IfThenElse(x < zero, hn::IfThenZeroElse(y == zero, x * y), x);
    else if constexpr (Operation == multiply_add)
        return hn::MulAdd(x, y, z);
    else
        return hn::IfThenElse(x == zero, z, y);
}

// An inner operation of Op::input passes its argument on.
template <Op Outer, Op Inner, int Position, Op First, class T>
void apply(const Values<T> *const *arguments, Dim rows, Dim columns, T *result, Dim stride) {
    constexpr int early = std::max(arity(First), 1), taken = early + std::max(arity(Inner), 1) - 1,
                  count = taken + arity(Outer) - 1;
    constexpr Dim width = lanes_of<T>;
    // Several vectors at once hide the latency of long formulas.
    constexpr int together = sizeof(T) == 8 || Outer == Op::pow ? 1 : 4;
    // It walks along lines of vectors: the rows, or else the columns of a narrow tile.
    const bool down = columns < together * width && rows > together;
    const Dim lines = down ? ceil_div(columns, width) : rows, line_stride = down ? width : stride,
              step = down ? stride : width;
    const T *starts[count];
    Dim line_strides[count], steps[count];
    SPINEL_UNROLL for (int i = 0; i < count; ++i) {
        starts[i] = arguments[i]->data, line_strides[i] = arguments[i]->row_stride,
        steps[i] = arguments[i]->step * width;
        if (down) std::swap(line_strides[i], steps[i]);
    }
    for (Dim line = 0; line < lines; ++line, result += line_stride) {
        const T *from[count];
        SPINEL_UNROLL for (int i = 0; i < count; ++i) from[i] = starts[i] + line * line_strides[i];
        const auto next = [&](Dim valid) SPINEL_LAMBDA {
            Vec<T> x[most_arguments + 2]{};
            SPINEL_UNROLL for (int i = 0; i < count; ++i) x[i] = load(tag<T>, from[i], valid), from[i] += steps[i];
            if constexpr (Outer == Op::add && Inner == Op::multiply) return hn::MulAdd(x[0], x[1], x[2]);
            if constexpr (First != Op::input) x[0] = compute<First>(x[0], x[1], x[2]);
            if constexpr (Inner != Op::input) x[0] = compute<Inner>(x[0], x[early], x[early + 1]);
            return compute<Outer>(x[Position ? taken : 0], x[Position ? 0 : taken], x[taken + 1]);
        };
        Dim whole = !down ? columns / width : columns - line * width >= width ? rows : 0;
        const Dim parts = down ? rows - whole : partial<T>(columns) != 0;
        T *to = result;
        if constexpr (together > 1)
            for (; whole >= together; whole -= together) {
                Vec<T> results[together];
                SPINEL_UNROLL for (int i = 0; i < together; ++i) results[i] = next(width);
                SPINEL_UNROLL for (int i = 0; i < together; ++i) hn::StoreU(results[i], tag<T>, to), to += step;
            }
        for (Dim left = whole + parts; left > 0; --left, to += step) {
            const Dim valid = left > parts ? width : partial<T>(columns);
            store(next(valid), tag<T>, to, valid);
        }
    }
}

template <class T, int Index> constexpr typename ElementKernels<T>::Operation operation() {
    if constexpr (Index >= int(Op::abs) && Index <= int(Op::select))
        return apply<Op(Index), Op::input, 0, Op::input, T>;
    else if constexpr (Index >= op_count && sizeof(T) == 4)
        return apply<fusions[Index - op_count].outer, fusions[Index - op_count].inner,
                     fusions[Index - op_count].position, fusions[Index - op_count].first, T>;
    else
        return nullptr;
}
template <class T, int... Index> constexpr auto operations(std::integer_sequence<int, Index...>) {
    return std::array{operation<T, Index>()...};
}
constexpr auto all_operations = std::make_integer_sequence<int, op_count + std::size(fusions)>();

template <Op Fold, Terms Kind, class T>
void fold_with(const Values<T> &first, const Values<T> &second, Dim rows, Dim columns, const Values<T> &total,
               bool fresh) {
    constexpr Dim width = lanes_of<T>;
    constexpr Op operation = Fold == Op::fold_sum       ? Op::add
                             : Fold == Op::fold_product ? Op::multiply
                             : Fold == Op::fold_max     ? Op::max
                                                        : Op::min;
    const Vec<T> identity = splat(T(identity_of(Fold)));
    const auto join = [](Vec<T> a, Vec<T> b) SPINEL_LAMBDA { return compute<operation>(a, b, a); };
    const auto absorb = [&](Vec<T> chain, const T *xs, const T *ys, Dim valid) SPINEL_LAMBDA {
        const Vec<T> x = valid < width ? hn::LoadNOr(identity, tag<T>, xs, valid) : hn::LoadU(tag<T>, xs);
        if constexpr (Kind == Terms::plain) return join(chain, x);
        const Vec<T> y = load(tag<T>, ys, valid);
        return Kind == Terms::products ? hn::MulAdd(x, y, chain) : hn::MulAdd(x - y, x - y, chain);
    };
    const auto finish = [&](Vec<T> part, Dim at) SPINEL_LAMBDA {
        T *state = const_cast<T *>(total.data) + at;
        hn::StoreU(fresh ? part : join(hn::LoadU(tag<T>, state), part), tag<T>, state);
    };
    constexpr int chains = 8;
    const Dim x_row = first.row_stride, y_row = second.row_stride, x_step = first.step * width,
              y_step = second.step * width;
    Vec<T> parts[chains];
    // Folds `count` vectors that lie `x_next` and `y_next` apart.
    const auto along = [&](const T *xs, const T *ys, Dim x_next, Dim y_next, Dim count, Dim valid) SPINEL_LAMBDA {
        for (; count >= chains; count -= chains)
            SPINEL_UNROLL for (Vec<T> &part : parts) part = absorb(part, xs, ys, valid), xs += x_next, ys += y_next;
        SPINEL_UNROLL for (int i = 0; i < chains - 1; ++i) {
            if (i == count) break;
            parts[i] = absorb(parts[i], xs, ys, valid), xs += x_next, ys += y_next;
        }
    };
    const auto restart = [&]() SPINEL_LAMBDA { SPINEL_UNROLL for (Vec<T> &part : parts) part = identity; };
    const auto joined = [&]() SPINEL_LAMBDA {
        const auto four = [&](int i) SPINEL_LAMBDA {
            return join(join(parts[i], parts[i + 1]), join(parts[i + 2], parts[i + 3]));
        };
        return join(four(0), four(4));
    };

    if (total.step) {
        Dim vector = 0;
        for (; (vector + chains) * width <= columns; vector += chains) {
            restart();
            const T *xs = first.data + vector * x_step, *ys = second.data + vector * y_step;
            for (Dim row = 0; row < rows; ++row, xs += x_row, ys += y_row)
                SPINEL_UNROLL for (int i = 0; i < chains; ++i) parts[i] =
                    absorb(parts[i], xs + i * x_step, ys + i * y_step, width);
            SPINEL_UNROLL for (int i = 0; i < chains; ++i) finish(parts[i], (vector + i) * width);
        }
        for (; vector * width < columns; ++vector) {
            restart();
            along(first.data + vector * x_step, second.data + vector * y_step, x_row, y_row, rows,
                  std::min(width, columns - vector * width));
            finish(joined(), vector * width);
        }
        return;
    }
    restart();
    for (Dim row = 0, whole = columns / width, rest = partial<T>(columns); row < rows; ++row) {
        const T *xs = first.data + row * x_row, *ys = second.data + row * y_row;
        along(xs, ys, x_step, y_step, whole, width);
        if (rest) parts[1] = absorb(parts[1], xs + whole * x_step, ys + whole * y_step, rest);
        if (total.row_stride == 0 && row + 1 < rows) continue;
        Vec<T> part = joined();
        if constexpr (width > 2) part = join(part, hn::Reverse4(tag<T>, part));
        if constexpr (width > 4) part = join(part, hn::Reverse8(tag<T>, part));
        if constexpr (width > 8) part = join(part, hn::Reverse(tag<T>, part));
        finish(join(part, hn::Reverse2(tag<T>, part)), row * total.row_stride);
        restart();
    }
}

} // namespace

constexpr decltype(f32_operations) f32_operations = operations<float>(all_operations);
constexpr decltype(f64_operations) f64_operations = operations<double>(all_operations);

template <class T>
void fold(Op op, Terms terms, const Values<T> &x, const Values<T> &y, Dim rows, Dim columns, const Values<T> &total,
          bool fresh) {
    using enum Op;
    static constexpr std::array table{fold_with<fold_sum, Terms::squared_differences, T>,
                                      fold_with<fold_sum, Terms::products, T>,
                                      fold_with<fold_sum, Terms::plain, T>,
                                      fold_with<fold_product, Terms::plain, T>,
                                      fold_with<fold_max, Terms::plain, T>,
                                      fold_with<fold_min, Terms::plain, T>};
    table[2 + int(op) - int(fold_sum) - int(terms)](x, y, rows, columns, total, fresh);
}
template void fold(Op, Terms, const Values<float> &, const Values<float> &, Dim, Dim, const Values<float> &, bool);
template void fold(Op, Terms, const Values<double> &, const Values<double> &, Dim, Dim, const Values<double> &, bool);

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
