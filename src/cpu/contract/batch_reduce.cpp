#include "cpu/contract/batch_reduce.hpp"

#include <cstring>

namespace spinel::cpu {
namespace {

void copy_rows(const void *from, Dim from_stride, void *to, Dim to_stride, Dim rows, Dim columns) {
    for (Dim row = 0; row < rows; ++row)
        std::memcpy(static_cast<uint32_t *>(to) + row * to_stride,
                    static_cast<const uint32_t *>(from) + row * from_stride, 4 * columns);
}

void *past(const void *start, Dim bytes) { return const_cast<char *>(static_cast<const char *>(start)) + bytes; }

} // namespace

Layout packed_layout(DataType type, Dim pitch) {
    const Dim step = per_word(type);
    return {0, {step, Axis(std::array{Axis::Factor{step, 1}}, pitch * step)}};
}

void pack_blocks(const View &from, Dim n, Dim k, Dim pitch, void *to) {
    const Dim words = ceil_div(k, per_word(from.type));
    for (Dim column = 0; column < n; column += pitch) {
        const Range columns = Range{0, n}.slice(column, pitch);
        const Words block{static_cast<uint32_t *>(to) + column * words, pitch, kernels().lanes};
        pack_words(from, columns, {0, k}, block);
        for (Dim word = 0; columns.size() < pitch && word < words; ++word)
            std::memset(block.at(word, 0) + columns.size(), 0, 4 * (pitch - columns.size()));
    }
}

BatchReduce::BatchReduce(Contract step, Dim members, Dim c_row, bool adds)
    : step_(std::move(step)),
      members_(members),
      c_row_(c_row),
      a_span_(bytes_of(step_.a.values.type, step_.k)),
      b_span_(step_.k % per_word(step_.b.values.type)
                  ? -1
                  : bytes_of(step_.b.values.type, column_axis(step_.b.values).offset(step_.k))),
      adds_(adds),
      epilogue_(step_.epilogue, step_.accumulator_type(), false) {
    if (step_.a.values.type == dnnl_f32 && step_.b.values.type == dnnl_f32) {
        a_rows_.resize(step_.m), row_axis(step_.a.values).offsets({0, step_.m}, a_rows_.data());
        return;
    }
    Contract longest = step_;
    longest.k *= members;
    strategy_ = choose_strategy(longest);
}

// The kernel keeps its sums in registers for as long as B continues, wherever A goes.
void BatchReduce::sum_floats(const float *a, const float *b, const Dim *offsets, float *sums, Dim stride) const {
    constexpr Dim most_runs = 64;
    for (Dim member = 0; member < members_;) {
        Product<float> product{step_.m,
                               step_.n,
                               step_.k,
                               a,
                               row_axis(step_.a.values).stride,
                               1,
                               {b + offsets[2 * member + 1] / 4, column_axis(step_.b.values).stride, kernels().lanes},
                               sums,
                               stride};
        product.finish.beta = adds_ || member > 0;
        Run runs[most_runs], *last = runs;
        *last = {offsets[2 * member] / 4, step_.k};
        for (++member; member < members_ && last < &runs[most_runs - 1]
                       && offsets[2 * member + 1] - offsets[2 * member - 1] == b_span_;
             ++member) {
            if (const Dim next = offsets[2 * member] / 4; next == last->offset + last->words)
                last->words += step_.k;
            else
                *++last = {next, step_.k};
        }
        if (last == runs)
            product.a += last->offset, product.k = last->words;
        else
            product.a_rows = a_rows_.data(), product.a_runs = {runs, last + 1};
        kernels().product.f32(product);
    }
}

// Members that continue each other on both sides are one longer product.
void BatchReduce::sum(const void *a, const void *b, const Dim *offsets, void *sums, Dim stride) const {
    if (!strategy_)
        return sum_floats(static_cast<const float *>(a), static_cast<const float *>(b), offsets,
                          static_cast<float *>(sums), stride);
    for (Dim first = 0, member = 0; first < members_; first = member) {
        const auto continues = [&](const Dim *pair) {
            return b_span_ > 0 && pair[0] - pair[-2] == a_span_ && pair[1] - pair[-1] == b_span_;
        };
        do ++member;
        while (member < members_ && continues(offsets + 2 * member));
        void *const sides[]{past(a, offsets[2 * first]), past(b, offsets[2 * first + 1])};
        const Matrix left(step_.a, sides, nullptr), right(step_.b, sides, nullptr);
        const Range rows{0, step_.m}, columns{0, step_.n}, depth{0, step_.k * (member - first)};
        for (Dim column = 0; column < step_.n; column += strategy_->block_columns)
            for (Dim k = 0; k < depth.end; k += strategy_->block_depth) {
                const Finish<float> finish{.beta = float(adds_ || first > 0 || k > 0)};
                const auto for_each_strip = [&](ProductBlock::StripBody body) {
                    for (Dim row = 0; row < step_.m; row += strategy_->strip) {
                        Frame frame;
                        body(rows.slice(row, strategy_->strip),
                             {past(sums, 4 * (row * stride + column)), stride, finish, false, false}, frame);
                    }
                };
                Frame frame;
                strategy_->multiply({left, right, columns.slice(column, strategy_->block_columns),
                                     depth.slice(k, strategy_->block_depth), frame, for_each_strip});
            }
    }
}

Array<uint32_t> BatchReduce::staged(const void *a, const void *b, const Dim *offsets, const void *c,
                                    Frame &frame) const {
    const Dim stride = round_up(step_.n, widest_tile) + widest_vector;
    auto *sums = frame.take<uint32_t>(step_.m * stride);
    if (adds_) copy_rows(c, c_row_, sums, stride, step_.m, step_.n);
    return sum(a, b, offsets, sums, stride), Array<uint32_t>{sums, stride};
}

void BatchReduce::accumulate(const void *a, const void *b, const Dim *offsets, void *c) const {
    if (!strategy_ || strategy_->finishes) return sum(a, b, offsets, c, c_row_);
    Frame frame;
    const Array<uint32_t> sums = staged(a, b, offsets, c, frame);
    copy_rows(sums.data, sums.stride, c, c_row_, step_.m, step_.n);
}

void BatchReduce::finish(void *const *buffers, const Dim *offsets, const void *c) const {
    Frame frame;
    const Array<uint32_t> sums = staged(buffers[0], buffers[1], offsets, c, frame);
    Epilogue::At(epilogue_, buffers, nullptr, frame).run({0, step_.m}, {0, step_.n}, sums.data, sums.stride);
}

} // namespace spinel::cpu
