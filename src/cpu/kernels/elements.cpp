// Loads, stores and expression operations over a tile.
#include <atomic>

#include "cpu/kernels/codec.hpp"
#include "cpu/kernels/math.hpp"
#include "cpu/kernels/random.hpp"

HWY_BEFORE_NAMESPACE();
namespace spinel::cpu::SPINEL_TARGET {
namespace {

template <DataType Type> void load_nibbles(const uint8_t *bytes, bool odd_start, Dim count, float *to) {
    if (odd_start) *to++ = nibble_values<Type>[*bytes++ >> 4], --count;
    for (Dim i = 0; i < count; i += 2 * lanes) {
        const U32 pairs = load_codes(bytes + i / 2, ceil_div(count - i, 2));
        const F32 even = decode<Type, 0>(pairs), odd = decode<Type, 1>(pairs);
        store(hn::InterleaveWholeLower(tag<float>, even, odd), tag<float>, to + i, count - i);
        if (count - i > lanes)
            store(hn::InterleaveWholeUpper(tag<float>, even, odd), tag<float>, to + i + lanes, count - i - lanes);
    }
}

// Another thread may be writing the other half of the byte.
template <DataType Type> void store_nibble(float value, uint8_t &byte, int shift) {
    const uint32_t code = (hn::GetLane(encode<Type>(splat(value))) & 15) << shift;
    const std::atomic_ref shared(byte);
    for (uint8_t old = shared.load(std::memory_order_relaxed);
         !shared.compare_exchange_weak(old, uint8_t((old & ~(15 << shift)) | code), std::memory_order_relaxed);) {
    }
}

template <DataType Type> void store_nibbles(const float *from, uint8_t *bytes, bool odd_start, Dim count) {
    if (odd_start) store_nibble<Type>(*from++, *bytes++, 4), --count;
    if (count % 2) --count, store_nibble<Type>(from[count], bytes[count / 2], 0);
    for (Dim i = 0; i < count; i += 2 * lanes) {
        const U32 low = encode<Type>(load(tag<float>, from + i, count - i));
        const U32 high = count - i > lanes ? encode<Type>(load(tag<float>, from + i + lanes, count - i - lanes)) : low;
        const U32 pairs = (hn::ConcatEven(tag<uint32_t>, high, low) & splat(15U))
                          | hn::ShiftLeft<4>(hn::ConcatOdd(tag<uint32_t>, high, low));
        store(hn::TruncateTo(narrow<uint8_t>, pairs), narrow<uint8_t>, bytes + i / 2, (count - i) / 2);
    }
}

template <DataType Type> void load_rows(const Rows from, Dim columns, float *to, Dim stride) {
    for (Dim row = 0; row < from.count; ++row, to += stride) {
        if constexpr (bits_of(Type) == 4) {
            load_nibbles<Type>(from.bytes(row), from.start(row) % 2, columns, to);
        } else {
            const auto *codes = from.at<Code<Type>>(row);
            Dim i = 0;
            for (; i + lanes <= columns; i += lanes)
                hn::StoreU(load_values<Type>(codes + i, lanes), tag<float>, to + i);
            if (i < columns) hn::StoreN(load_values<Type>(codes + i, columns - i), tag<float>, to + i, columns - i);
        }
    }
}

template <DataType Type> void store_rows(const float *from, Dim stride, const Rows to, Dim columns) {
    for (Dim row = 0; row < to.count; ++row, from += stride) {
        if constexpr (bits_of(Type) == 4) {
            store_nibbles<Type>(from, to.bytes(row), to.start(row) % 2, columns);
        } else {
            auto *codes = to.at<Code<Type>>(row);
            Dim i = 0;
            for (; i + lanes <= columns; i += lanes)
                store_values<Type>(hn::LoadU(tag<float>, from + i), codes + i, lanes);
            if (i < columns) store_values<Type>(hn::LoadN(tag<float>, from + i, columns - i), codes + i, columns - i);
        }
    }
}

void load_f32(const Rows &from, Dim columns, float *to, Dim stride) {
    with_type(from.type, [&](auto type) SPINEL_LAMBDA { load_rows<type()>(from, columns, to, stride); });
}

void store_f32(const float *from, Dim stride, const Rows &to, Dim columns) {
    with_type(to.type, [&](auto type) SPINEL_LAMBDA { store_rows<type()>(from, stride, to, columns); });
}

// Types narrower than s32 pass through f32, this many at a time.
constexpr Dim relay_size = 256;

void load_f64(const Rows &from, Dim columns, double *to, Dim stride) {
    for (Dim row = 0; row < from.count; ++row, to += stride) {
        const auto widen = [](const auto *source, Dim count, double *target) SPINEL_LAMBDA {
            for (Dim i = 0; i < count; ++i) target[i] = double(source[i]);
        };
        if (from.type == dnnl_f64)
            std::memcpy(to, from.at<double>(row), columns * sizeof(double));
        else if (from.type == dnnl_s64)
            widen(from.at<int64_t>(row), columns, to);
        else if (from.type == dnnl_s32)
            widen(from.at<int32_t>(row), columns, to);
        else
            for (Dim i = 0; i < columns; i += relay_size) {
                float relay[relay_size];
                const Dim count = std::min(relay_size, columns - i);
                load_f32({from.data, from.type, from.first + i, from.offsets + row, 1}, count, relay, 0);
                widen(relay, count, to + i);
            }
    }
}

// Rounds to odd, so that a second rounding to fewer digits gives the nearest value.
SPINEL_INLINE float to_odd(double value) {
    const auto nearest = float(value);
    const uint32_t toward_zero = std::bit_cast<uint32_t>(nearest) - (std::abs(double(nearest)) > std::abs(value));
    return std::bit_cast<float>(toward_zero | (double(nearest) != value));
}

void store_f64(const double *from, Dim stride, const Rows &to, Dim columns) {
    constexpr auto halves = hn::Rebind<int32_t, hn::ScalableTag<double>>();
    for (Dim row = 0; row < to.count; ++row, from += stride) {
        if (to.type == dnnl_f64) {
            std::memmove(to.at<double>(row), from, columns * sizeof(double));
        } else if (one_of(to.type, dnnl_s32, dnnl_s64)) {
            for (Dim i = 0; i < columns; i += lanes_of<double>) {
                const auto values = load(tag<double>, from + i, columns - i);
                const auto whole = hn::IfThenZeroElse(hn::IsNaN(values), hn::Round(values));
                if (to.type == dnnl_s32)
                    store(hn::DemoteTo(halves, whole), halves, to.at<int32_t>(row) + i, columns - i);
                else
                    store(hn::ConvertTo(tag<int64_t>, whole), tag<int64_t>, to.at<int64_t>(row) + i, columns - i);
            }
        } else {
            for (Dim i = 0; i < columns; i += relay_size) {
                float relay[relay_size];
                const Dim count = std::min(relay_size, columns - i);
                for (Dim j = 0; j < count; ++j)
                    relay[j] = to.type == dnnl_f32 ? float(from[i + j]) : to_odd(from[i + j]);
                store_f32(relay, 0, {to.data, to.type, to.first + i, to.offsets + row, 1}, count);
            }
        }
    }
}

constexpr int arity(Op op) { return op < Op::add ? 1 : op < Op::multiply_add ? 2 : 3; }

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

template <Op Operation, class T>
[[gnu::noinline]] void apply_one(const Values<T> *arguments, Dim rows, Dim columns, T *result, Dim stride) {
    constexpr int count = arity(Operation);
    const Values<T> x = arguments[0], y = arguments[count > 1], z = arguments[count - 1];
    for (Dim row = 0; row < rows; ++row, result += stride) {
        const T *xs = x.data + row * x.row_stride, *ys = y.data + row * y.row_stride, *zs = z.data + row * z.row_stride;
        const auto one_vector = [&](Dim column, Dim valid) SPINEL_LAMBDA {
            const auto first = load(tag<T>, xs, valid), second = count > 1 ? load(tag<T>, ys, valid) : first;
            store(compute<Operation>(first, second, count > 2 ? load(tag<T>, zs, valid) : first), tag<T>,
                  result + column, valid);
            xs += x.step * lanes_of<T>, ys += y.step * lanes_of<T>, zs += z.step * lanes_of<T>;
        };
        Dim column = 0;
        for (; column + lanes_of<T> <= columns; column += lanes_of<T>) one_vector(column, lanes_of<T>);
        if (column < columns) one_vector(column, columns - column);
    }
}

template <class T> void apply(Op op, const Values<T> *arguments, Dim rows, Dim columns, T *result, Dim stride) {
    constexpr int first = int(Op::abs), count = int(Op::select) - first + 1;
    static constexpr auto table = []<int... Index>(std::integer_sequence<int, Index...>) {
        return std::array{&apply_one<Op(first + Index), T>...};
    }(std::make_integer_sequence<int, count>());
    table[int(op) - first](arguments, rows, columns, result, stride);
}

template <class T> void splat_rows(T *values, Dim rows) {
    while (rows-- > 0) hn::StoreU(splat(values[rows]), tag<T>, values + rows * widest_vector);
}

template <Op Operation, class T>
void fold_with(const Values<T> x, Dim rows, Dim columns, const Values<T> total, bool fresh) {
    constexpr Dim width = lanes_of<T>;
    const Vec<T> identity = splat<T>(Operation == Op::add        ? 0
                                     : Operation == Op::multiply ? 1
                                     : Operation == Op::max      ? -INFINITY
                                                                 : INFINITY);
    const auto join = [](Vec<T> a, Vec<T> b) SPINEL_LAMBDA { return compute<Operation>(a, b, a); };
    // Folds `count` vectors, in four chains.
    const auto along = [&](const T *from, Dim distance, Dim count, Dim valid) SPINEL_LAMBDA {
        Vec<T> a = identity, b = identity, c = identity, d = identity;
        const auto next = [&](Vec<T> &chain)
                              SPINEL_LAMBDA { chain = join(chain, load(tag<T>, from, valid)), from += distance; };
        for (; count >= 4; count -= 4) next(a), next(b), next(c), next(d);
        for (; count > 0; --count) next(a);
        return join(join(a, b), join(c, d));
    };
    const auto finish = [&](Vec<T> part, Dim at) SPINEL_LAMBDA {
        T *state = const_cast<T *>(total.data) + at;
        hn::StoreU(fresh ? part : join(hn::LoadU(tag<T>, state), part), tag<T>, state);
    };
    if (total.step) {
        Dim column = 0;
        for (; column + width <= columns; column += width)
            finish(along(x.data + column * x.step, x.row_stride, rows, width), column);
        if (column < columns) finish(along(x.data + column * x.step, x.row_stride, rows, columns - column), column);
        return;
    }
    Vec<T> part = identity;
    for (Dim row = 0, rest = columns % width; row < rows; ++row) {
        const T *from = x.data + row * x.row_stride;
        part = join(part, along(from, x.step * width, columns / width, width));
        if (rest) part = join(part, hn::LoadNOr(identity, tag<T>, from + (columns - rest) * x.step, rest));
        if (total.row_stride == 0 && row + 1 < rows) continue;
        if constexpr (width > 2) part = join(part, hn::Reverse4(tag<T>, part));
        if constexpr (width > 4) part = join(part, hn::Reverse8(tag<T>, part));
        if constexpr (width > 8) part = join(part, hn::Reverse(tag<T>, part));
        finish(join(part, hn::Reverse2(tag<T>, part)), row * total.row_stride);
        part = identity;
    }
}

template <class T> void fold(Op op, const Values<T> &x, Dim rows, Dim columns, const Values<T> &total, bool fresh) {
    static constexpr std::array table{fold_with<Op::add, T>, fold_with<Op::multiply, T>, fold_with<Op::max, T>,
                                      fold_with<Op::min, T>};
    table[int(op) - int(Op::fold_sum)](x, rows, columns, total, fresh);
}

} // namespace

const ElementKernels<float> f32_kernels{lanes,       load_f32,         store_f32, apply<float>, splat_rows<float>,
                                        fold<float>, random_row<float>};
const ElementKernels<double> f64_kernels{lanes_of<double>,   load_f64,     store_f64,         apply<double>,
                                         splat_rows<double>, fold<double>, random_row<double>};
const Kernels kernels{HWY_STR(SPINEL_TARGET), lanes,           f32_kernels,    f64_kernels,
                      pack_kernels,           product_kernels, decode_kernels, window_kernels};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
