// Loads and stores of a tile.
#include <atomic>

#include "cpu/kernels/codec.hpp"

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
            if constexpr (is_integer(Type) || bits_of(Type) > 8)
                for (; i + 4 * lanes <= columns;)
                    SPINEL_UNROLL for (int j = 0; j < 4; ++j, i += lanes)
                        hn::StoreU(load_values<Type>(codes + i, lanes), tag<float>, to + i);
            for (; i + lanes <= columns; i += lanes)
                hn::StoreU(load_values<Type>(codes + i, lanes), tag<float>, to + i);
            if (i < columns) store_part(load_values<Type>(codes + i, columns - i), tag<float>, to + i, columns - i);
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
            if constexpr (Type == dnnl_bf16)
                for (; i + 2 * lanes <= columns; i += 2 * lanes) {
                    const auto halves = [&](Dim at) SPINEL_LAMBDA {
                        return bits_as<uint16_t>(round_to_bf16(hn::LoadU(tag<float>, from + at)));
                    };
                    hn::StoreU(hn::ConcatOdd(tag<uint16_t>, halves(i + lanes), halves(i)), tag<uint16_t>, codes + i);
                }
#if HWY_ARCH_X86 // NaN and whatever is far below zero convert to the lowest integer, and packing saturates
            if constexpr (one_of(Type, dnnl_s8, dnnl_u8))
                for (; i + 4 * lanes <= columns; i += 4 * lanes) {
                    const auto whole = [&](Dim at) SPINEL_LAMBDA {
                        F32 value = hn::LoadU(tag<float>, from + at);
                        if (Type == dnnl_s8) value = hn::IfThenZeroElse(hn::IsNaN(value), value);
                        return hn::ConvertInRangeTo(tag<int32_t>, hn::Round(at_most(value, splat(255.f))));
                    };
                    const auto pair = [&](Dim at) SPINEL_LAMBDA {
                        return hn::OrderedDemote2To(tag<int16_t>, whole(at), whole(at + lanes));
                    };
                    using Byte = std::conditional_t<Type == dnnl_s8, int8_t, uint8_t>;
                    hn::StoreU(bits_as<uint8_t>(hn::OrderedDemote2To(tag<Byte>, pair(i), pair(i + 2 * lanes))),
                               tag<uint8_t>, codes + i);
                }
#endif
            for (; i + lanes <= columns; i += lanes)
                store_values<Type>(hn::LoadU(tag<float>, from + i), codes + i, lanes);
            if (i < columns) store_values<Type>(hn::LoadN(tag<float>, from + i, columns - i), codes + i, columns - i);
        }
    }
}

} // namespace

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
SPINEL_INLINE static float to_odd(double value) {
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

const Kernels kernels{HWY_STR(SPINEL_TARGET), lanes,           f32_kernels,    f64_kernels,
                      pack_kernels,           product_kernels, decode_kernels, window_kernels,
                      winograd_kernels,       multiply_sparse, row_kernels};

} // namespace spinel::cpu::SPINEL_TARGET
HWY_AFTER_NAMESPACE();
