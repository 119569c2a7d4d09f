// Exact products of integers of up to 8 bits. Zero points and scales join each segment's sums afterwards:
//   sum (a - za)(b - zb) = sum ab - za * sum b + (length * za - sum a) * zb
#include <cstring>
#include <numeric>

#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

bool is_signed(DataType type) { return traits(type).lowest < 0; }

// Sums wrap around like the hardware's, so the total is right whenever it fits.
int32_t wrapped(int64_t value) { return int32_t(uint32_t(value)); }

// Byte instructions take one type on each side, so others move by 128, along with their zero points. Without them, both
// sides widen to 16 bits, where no sum of two products saturates, unless the values of a side turn out to need 7 bits.
class Integers final : public Strategy {
public:
    Integers(const Contract &step, Dim segment_length)
        : bytes_(processor().bytes),
          product_(bytes_ ? kernels().product.bytes : kernels().product.s16),
          a_type_(is_signed(step.a.values.type) ? dnnl_s8 : dnnl_u8),
          a_shift_(!bytes_ || a_type_ == kernels().product.left_bytes ? 0
                   : a_type_ == dnnl_s8                               ? 128
                                                                      : -128),
          b_shift_(bytes_ && step.b.values.type == dnnl_u8 ? -128 : 0),
          expansion_(bytes_ ? 1 : 2) {
        name = "integer", sums_type = step.accumulator_type(), speed = bytes_ ? 4 : 1.5, segment = segment_length;
        const Operand &b = step.b.values;
        in_tiles_ = fills_tiles(step.m, step.n, (segment ? segment : step.k) / 4);
        if (in_tiles_) name = "amx_integer", speed = 16;
        if (segment) strip = in_tiles_ ? 32 : 24; // the partial sums stay in the nearest cache
        const Dim budget = processor().l2_bytes / 2 / expansion_;
        if (step.m > 2 * few_rows)
            choose_blocks(step, (step.k <= 4608 ? 4608 : 2048) / expansion_, budget);
        else if (row_axis(b).is(1) && step.n >= 4 * widest_tile)
            choose_blocks(step, 64, budget / 8);
        else
            choose_blocks(step, 4096, budget / 4);
        borrows_ = block_depth >= step.k || step.m <= 96;
        b_ahead_ = step.m <= 2 * few_rows ? reading_ahead(step) : 0;
        // Where the only term is the same in all rows, the sums start from it.
        one_pass_ = sums_type == dnnl_s32 && !segment && !b_shift_ && !step.b.zero_point
                    && (!step.a.zero_point || row_axis(step.a.zero_point).is(0));
        seeks_small_ = !bytes_ && kernels().product.small_bytes && one_pass_ && a_type_ == dnnl_u8 && b.type != dnnl_u8;
        finishes = one_pass_ && block_depth >= step.k;
        const Operand &known = step.a.group_sums;
        uses_known_sums_ =
            known
            && (column_axis(known).is(0) ? block_depth >= step.k && !segment : column_axis(known).run() == segment);
    }

    void multiply(const ProductBlock &block) const override {
        const Range n = block.n, k = block.k;
        const Dim length = segment ? segment : k.size(), segments = ceil_div(k.size(), length),
                  stride = round_up(n.size(), widest_vector);
        const Words b_bytes = right_bytes(block);
        const bool small_b =
            seeks_small_ && kernels().pack.lie_within(b_bytes, ceil_div(k.size(), 4), n.size(), -64, 64);
        const bool widens = !bytes_ && (!small_b || block.a.zero_point);
        const Panels<const int32_t> b =
            (widens ? widened(b_bytes, block.b.values.type == dnnl_u8 ? dnnl_u8 : dnnl_s8, block) : b_bytes)
                .as<const int32_t>();
        const auto part = [&](Dim index) { return Range{0, k.size()}.slice(index * length, length); };
        const auto multiply_part = [&](Dim index, Dim rows, Array<uint32_t> a, Dim columns, Panels<const int32_t> right,
                                       void *c, Dim c_row, bool accumulate) {
            const Dim first = part(index).begin / 4 * expansion_;
            right.data = right.at(first, 0);
            Product<int32_t> product{rows,
                                     columns,
                                     ceil_div(part(index).size(), 4) * expansion_,
                                     reinterpret_cast<const int32_t *>(a.data) + first,
                                     a.stride,
                                     1,
                                     right,
                                     static_cast<int32_t *>(c),
                                     c_row};
            product.finish.beta = accumulate;
            run(product);
        };

        const int32_t *b_zeros = zero_points(block.b.zero_point, b_shift_, n, k, segments, block.frame);
        const float *b_scales = by_segment<float>(block.b.scale, n, k, segment, block.frame);
        int32_t *b_sums = nullptr;
        if (a_shift_ || block.a.zero_point) {
            const Array<uint32_t> ones = row_of_ones(k.size(), block.frame);
            b_sums = block.frame.take<int32_t>(segments * stride);
            for (Dim i = 0; i < segments; ++i) multiply_part(i, 1, ones, n.size(), b, b_sums + i * stride, 0, false);
        }

        if (one_pass_ && b_sums) {
            const int64_t zero = *zero_points(block.a.zero_point, a_shift_, {0, 1}, k, 1, block.frame);
            for (Dim i = 0; i < n.size(); ++i) b_sums[i] = wrapped(-zero * b_sums[i]);
        }
        const Scattered scattered = one_pass_ && (bytes_ || small_b) && !a_shift_
                                        ? Scattered(block.a.values, a_type_, k, block.frame)
                                        : Scattered();
        block.for_each_strip([&](Range rows, const Sums &sums, Frame &frame) {
            if (one_pass_) {
                Product<int32_t> product =
                    sums.product<int32_t>(rows.size(), n.size(), ceil_div(k.size(), 4), b_bytes.as<const int32_t>());
                product.start = b_sums, product.b_ahead = b_ahead_;
                const Array<uint32_t> a = scattered ? Array<uint32_t>{} : left_bytes(block.a.values, rows, k, frame);
                scattered ? scattered.describe(product, rows, frame) : a.describe(product);
                if (small_b || (seeks_small_ && kernels().pack.lie_within(as_words(a), product.m, product.k, 0, 127)))
                    return kernels().product.small_bytes(product);
                if (!bytes_) widened(a, rows.size(), k.size(), frame).describe(product), product.b = b, product.k *= 2;
                return run(product);
            }
            const Dim height = rows.size(), a_stride = round_up(height, widest_vector);
            const Array<uint32_t> a = widened(left_bytes(block.a.values, rows, k, frame), height, k.size(), frame);

            const int32_t *a_zeros = zero_points(block.a.zero_point, a_shift_, rows, k, segments, frame);
            const float *a_scales = by_segment<float>(block.a.scale, rows, k, segment, frame);
            const double *known_sums =
                uses_known_sums_ ? by_segment<double>(block.a.group_sums, rows, k, segment, frame) : nullptr;
            int32_t *partial = frame.take<int32_t>(height * stride), *terms = frame.take<int32_t>(2 * height),
                    ones[widest_vector];
            std::ranges::fill(ones, bytes_ ? 0x01010101 : 0x00010001);
            for (Dim i = 0; i < segments; ++i) {
                if (b_zeros && !known_sums) multiply_part(i, height, a, 1, {ones, 0, 0}, partial, stride, false);
                for (Dim row = 0; row < height; ++row) {
                    const int64_t zero = a_zeros ? a_zeros[i * a_stride + row] : 0, count = part(i).size();
                    terms[row] = wrapped(-zero);
                    if (b_zeros)
                        terms[height + row] =
                            wrapped(count * zero
                                    - (known_sums ? int64_t(known_sums[i * a_stride + row]) + count * a_shift_
                                                  : partial[row * stride]));
                }
                multiply_part(i, height, a, n.size(), b, partial, stride, false);
                const auto row_of = [&](const auto *array, Dim distance) {
                    return array ? array + i * distance : nullptr;
                };
                kernels().decode.add_segment({height,
                                              n.size(),
                                              partial,
                                              dnnl_s32,
                                              stride,
                                              {b_sums ? terms : nullptr, b_zeros ? terms + height : nullptr},
                                              {row_of(b_sums, stride), row_of(b_zeros, stride)},
                                              row_of(a_scales, a_stride),
                                              row_of(b_scales, stride),
                                              sums.data,
                                              sums_type,
                                              sums.stride,
                                              sums.accumulate() || i > 0});
            }
        });
    }

private:
    void run(const Product<int32_t> &product) const {
        (in_tiles_ && std::min(product.m, product.n) > 1 ? kernels().product.bytes_in_tiles : product_)(product);
    }

    static Words as_words(Array<uint32_t> rows) { return {rows.data, rows.stride, kernels().lanes}; }

    // To elements of twice the size.
    static Words widened(Words b, DataType type, const ProductBlock &block) {
        const Dim words = ceil_div(block.k.size(), per_word(type));
        const Words wider = new_panels(block.n.size(), 2 * words, block.frame);
        kernels().pack.widen(type, b, words, block.n.size(), wider);
        return wider;
    }

    Words right_bytes(const ProductBlock &block) const {
        const DataType type = block.b.values.type;
        const Words b =
            panels_of_words(block.b.values, block.n, block.k, borrows_ || !bytes_ || type != dnnl_s8, block.frame);
        if (bits_of(type) == 4) return widened(b, type, block);
        if (!b_shift_) return b;
        const Dim words = ceil_div(block.k.size(), 4);
        const Words shifted = new_panels(block.n.size(), words, block.frame);
        kernels().pack.flip_signs(b, words, block.n.size(), shifted);
        return shifted;
    }

    Array<uint32_t> widened(Array<uint32_t> bytes, Dim rows, Dim depth, Frame &frame) const {
        if (bytes_) return bytes;
        const Dim stride = spread_stride(2 * round_up(ceil_div(depth, 4), widest_vector));
        const Array<uint32_t> wide{frame.take<uint32_t>(rows * stride), stride};
        for (Dim row = 0; row < rows; ++row)
            kernels().pack.widen_adjacent(a_type_, bytes.data + row * bytes.stride, ceil_div(depth, 4),
                                          wide.data + row * wide.stride);
        return wide;
    }

    // Its padding is zero, even after the shift.
    Array<uint32_t> left_bytes(const View &values, Range rows, Range k, Frame &frame) const {
        const bool may_borrow =
            bytes_ ? !a_shift_ : k.size() % (4 * kernels().lanes) == 0; // widening reads whole vectors
        const Array<uint32_t> a = rows_of_words(values, a_type_, rows, k, may_borrow, frame, a_shift_);
        if (a_shift_) kernels().pack.flip_signs(as_words(a), rows.size(), ceil_div(k.size(), 4), as_words(a));
        return a;
    }

    Array<uint32_t> row_of_ones(Dim depth, Frame &frame) const {
        const Dim words = round_up(depth, 64) / 4;
        auto *row = frame.take<uint32_t>(words);
        std::memset(row, 0, 4 * words), std::memset(row, 1, depth);
        return widened({row, words}, 1, depth, frame);
    }

    // Null where all are zero.
    const int32_t *zero_points(const View &given, int shift, Range indices, Range k, Dim segments, Frame &frame) const {
        if (!given && !shift) return nullptr;
        const Dim count = segments * round_up(indices.size(), widest_vector);
        auto *zeros = frame.take<int32_t>(count);
        if (const double *values = by_segment<double>(given, indices, k, segment, frame))
            for (Dim i = 0; i < count; ++i) zeros[i] = int32_t(uint32_t(int32_t(values[i])) + shift);
        else
            std::fill_n(zeros, count, shift);
        return zeros;
    }

    bool bytes_;
    void (*product_)(const Product<int32_t> &);
    DataType a_type_;
    int a_shift_, b_shift_;
    Dim expansion_; // words for every four elements
    Dim b_ahead_;
    bool in_tiles_, borrows_, one_pass_, seeks_small_, uses_known_sums_;
};

} // namespace

std::unique_ptr<Strategy> integer_strategy(const Contract &step) {
    const auto is_small = [](const Operand &values) { return is_integer(values.type) && bits_of(values.type) <= 8; };
    const Dim segment = std::gcd(segment_of(step.a), segment_of(step.b));
    return is_small(step.a.values) && is_small(step.b.values) && segment % 8 == 0
               ? std::make_unique<Integers>(step, segment)
               : nullptr;
}

} // namespace spinel::cpu
