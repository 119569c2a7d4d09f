// Folds over a tile.
#include "cpu/kernels/compute.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

template <Op Fold, Terms Kind, class T>
void fold_with(const Values<T> &first, const Values<T> &second, Dim rows, Dim columns, const Values<T> &total,
               bool fresh, bool by_lane) {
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
        if (!by_lane) {
            if constexpr (width > 2) part = join(part, hn::Reverse4(tag<T>, part));
            if constexpr (width > 4) part = join(part, hn::Reverse8(tag<T>, part));
            if constexpr (width > 8) part = join(part, hn::Reverse(tag<T>, part));
            part = join(part, hn::Reverse2(tag<T>, part));
        }
        finish(part, row * total.row_stride);
        restart();
    }
}

} // namespace

template <class T>
void fold(Op op, Terms terms, const Values<T> &x, const Values<T> &y, Dim rows, Dim columns, const Values<T> &total,
          bool fresh, bool by_lane) {
    using enum Op;
    static constexpr std::array table{fold_with<fold_sum, Terms::squared_differences, T>,
                                      fold_with<fold_sum, Terms::products, T>,
                                      fold_with<fold_sum, Terms::plain, T>,
                                      fold_with<fold_product, Terms::plain, T>,
                                      fold_with<fold_max, Terms::plain, T>,
                                      fold_with<fold_min, Terms::plain, T>};
    table[2 + int(op) - int(fold_sum) - int(terms)](x, y, rows, columns, total, fresh, by_lane);
}
template void fold(Op, Terms, const Values<float> &, const Values<float> &, Dim, Dim, const Values<float> &, bool,
                   bool);
template void fold(Op, Terms, const Values<double> &, const Values<double> &, Dim, Dim, const Values<double> &, bool,
                   bool);

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
