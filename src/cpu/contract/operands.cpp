#include "cpu/contract/operands.hpp"

#include <bit>
#include <cstring>
#include <numeric>

namespace spinel::cpu {
namespace {

// Each of these packs what it can of a block, from the start of `k`, and returns the number of words done.
struct Packer {
    const View &from;
    Range columns, k;
    Words to;
    Dim *offsets; // room for one for each element along K, or for a vector of columns
    const Kernels &use = kernels();
    Dim step = per_word(from.type), lanes = use.lanes;

    bool all_multiples(Dim count, Dim first, Dim of) const {
        return of == 1 || std::accumulate(offsets, offsets + count, first, std::bit_or()) % of == 0;
    }
    Dim byte_grain() const { return bits_of(from.type) == 4 ? 2 : 1; }
    bool has_vectors(Dim distance) const {
        return from.rows->step() == distance && (from.rows->affine() || from.rows->run() % lanes == 0);
    }

    // Rows along K of `type`, whose columns are `distance` elements apart.
    Dim interleave_runs(DataType type, Dim count, Dim distance) const {
        const Dim grain = distance > 1 ? distance : byte_grain();
        for (Range run{columns.begin, columns.begin}; run.end < columns.end;) {
            run = from.rows->run_at(columns, run.end);
            const Dim first = from.first + from.rows->offset(run.begin);
            if (first % grain != 0) return 0;
            use.pack.interleave({from.data, type, first / distance, offsets, count}, run.size(),
                                {to.at(0, (run.begin - columns.begin) / lanes), to.depth_stride, to.panel_stride});
        }
        return ceil_div(count, per_word(type));
    }

    Dim from_adjacent_columns() const {
        if (!has_vectors(1)) return 0;
        from.columns->offsets(k, offsets);
        return all_multiples(k.size(), 0, byte_grain()) ? interleave_runs(from.type, k.size(), 1) : 0;
    }

    Dim from_words() const {
        if (step == 1 || !has_vectors(step) || from.columns->step() != 1 || from.columns->affine()
            || from.columns->run() % step != 0)
            return 0;
        const Dim words = k.size() / step;
        for (Dim word = 0; word < words; ++word) offsets[word] = from.columns->offset(k.begin + word * step);
        if (!all_multiples(words, 0, step)) return 0;
        for (Dim word = 0; word < words; ++word) offsets[word] /= step;
        return interleave_runs(dnnl_f32, words, step);
    }

    // Fills the last panel by repeating the last column.
    void panel_offsets(Dim column) const {
        const Range some = columns.slice(column, lanes);
        from.rows->offsets(some, offsets);
        std::fill(offsets + some.size(), offsets + lanes, offsets[some.size() - 1]);
    }

    Dim from_adjacent_depth() const {
        const Axis &depth = *from.columns;
        if (depth.step() != 1 || (!depth.affine() && (depth.run() % step != 0 || depth.run() < 4 * step))) return 0;
        for (Dim column = columns.begin, panel = 0; column < columns.end; column += lanes, ++panel) {
            panel_offsets(column);
            for (Range run{k.begin, k.begin}; run.end < k.end;) {
                run = depth.run_at(k, run.end);
                const Dim first = from.first + depth.offset(run.begin);
                if (!all_multiples(lanes, first, byte_grain())) return 0;
                use.pack.transpose({from.data, from.type, first, offsets, lanes}, run.size() / step,
                                   to.at((run.begin - k.begin) / step, panel), to.depth_stride);
            }
        }
        return k.size() / step;
    }

    // Any layout, element by element.
    void from_anywhere(Dim first_word, Frame &frame) const {
        const Range rest{k.begin + first_word * step, k.end};
        const Dim words = ceil_div(rest.size(), step);
        auto *rows = frame.take<uint32_t>(lanes * words);
        Dim starts[widest_vector];
        Axis(words).offsets({0, lanes}, starts);
        std::fill_n(rows, lanes * words, 0);
        from.columns->offsets(rest, offsets);
        for (Dim column = columns.begin, panel = 0; column < columns.end; column += lanes, ++panel) {
            for (Dim i = 0; i < columns.slice(column, lanes).size(); ++i)
                gather(from.data, from.type, from.first + from.rows->offset(column + i), offsets, rest.size(),
                       rows + starts[i]);
            use.pack.transpose({rows, dnnl_f32, 0, starts, lanes}, words, to.at(first_word, panel), to.depth_stride);
        }
    }
};

} // namespace

Dim segment_of(const Contract::Side &side) {
    Dim segment = 0;
    for (const Operand *parameter : {&side.scale, &side.zero_point, &side.group_sums})
        if (*parameter && !column_axis(*parameter).is(0))
            segment = std::gcd(segment, column_axis(*parameter).step() == 0 ? column_axis(*parameter).run() : 1);
    return segment;
}

bool lies_in_panels(DataType type, const Axis &columns, const Axis &depth) {
    const Dim step = per_word(type);
    return step > 0 && columns.has_only({kernels().lanes, step})
           && (step == 1 ? depth.affine() : depth.has_only({step, 1}))
           && ((columns.stride | depth.stride) & (step - 1)) == 0;
}

template <class T>
void load_dequantized(const Matrix &side, Range rows, Range columns, T *to, Dim stride, bool transposed) {
    const auto oriented = [&](const View &view) { return transposed ? view.transposed() : view; };
    load_tile(oriented(side.values), rows, columns, to, stride);
    for (const auto &[parameter, op] : {std::pair{&side.zero_point, Op::subtract}, {&side.scale, Op::multiply}}) {
        if (!*parameter) continue;
        const View view = oriented(*parameter);
        Frame frame;
        if (view.columns->step() == 0 && view.columns->run() >= widest_vector && view.rows->step() != 0) {
            T *by_row = frame.take<T>(rows.size() * widest_vector); // one value for each row of a group of columns
            for (Range group{columns.begin, columns.begin}; group.end < columns.end;) {
                group = view.columns->run_at(columns, group.end);
                load_tile(view.transposed(), group.slice(group.begin, 1), rows, by_row, 0);
                kernels().elements<T>().splat_rows(by_row, rows.size());
                T *target = to + (group.begin - columns.begin);
                kernels().elements<T>().apply(op, {target, stride, 1}, {by_row, widest_vector, 0}, rows.size(),
                                              group.size(), target, stride);
            }
            continue;
        }
        T *loaded = frame.take<T>(std::min<Dim>(rows.size(), widest_vector) * stride);
        for (Range some{rows.begin, rows.begin}; some.end < rows.end;) {
            const bool same = view.rows->step() == 0;
            some = same ? view.rows->run_at(rows, some.end) : rows.slice(some.end, widest_vector);
            load_tile(view, same ? some.slice(some.begin, 1) : some, columns, loaded, stride);
            T *target = to + (some.begin - rows.begin) * stride;
            kernels().elements<T>().apply(op, {target, stride, 1}, {loaded, same ? 0 : stride, 1}, some.size(),
                                          columns.size(), target, stride);
        }
    }
}

template <class T> Array<const T> rows_of(const Matrix &side, Range rows, Range k, Frame &frame, Dim grain) {
    const Dim padded = round_up(k.size(), grain), stride = spread_stride(padded);
    if (!side.quantized() && padded == k.size() && side.values.is_array(type_of<T>, rows, k))
        return {side.values.at<T>(rows.begin, k.begin), side.values.rows->step()};
    T *to = frame.take<T>(rows.size() * stride);
    load_dequantized(side, rows, k, to, stride);
    for (Dim row = 0; padded > k.size() && row < rows.size(); ++row)
        std::fill(to + row * stride + k.size(), to + row * stride + padded, 0);
    return {to, stride};
}

template <class T> Panels<const T> dequantized_panels(const Matrix &side, Range columns, Range k, Frame &frame) {
    const Dim stride = spread_stride(columns.size());
    T *to = frame.take<T>(k.size() * stride);
    load_dequantized(side, k, columns, to, stride, true);
    return {to, stride, kernels().elements<T>().lanes};
}

Array<uint32_t> rows_of_words(const View &values, DataType type, Range rows, Range k, bool may_borrow, Frame &frame,
                              int fill) {
    const Dim size = bits_of(type) / 8, bytes = k.size() * size, stride = spread_stride(ceil_div(bytes, 4));

    if (may_borrow && values.is_array(type, rows, k)) {
        const Dim row_bytes = values.rows->step() * size;
        void *first = values.address(rows.begin, k.begin);
        if ((bytes | row_bytes | reinterpret_cast<intptr_t>(first)) % 4 == 0)
            return {static_cast<uint32_t *>(first), row_bytes / 4};
    }
    auto *to = frame.take<uint32_t>(rows.size() * stride);
    auto *to_bytes = reinterpret_cast<uint8_t *>(to);
    for (Dim row = 0; bytes % 64 && row < rows.size(); ++row)
        std::memset(to_bytes + 4 * row * stride + round_down(bytes, 64), fill, 64);
    if (values.type == type && values.columns->step() == 1 && values.columns->run() >= 8) {
        Frame scratch;
        Dim *const offsets = scratch.take<Dim>(rows.size());
        values.rows->offsets(rows, offsets);
        for (Range run{k.begin, k.begin}; run.end < k.end;) {
            run = values.columns->run_at(k, run.end);
            const Rows from{values.data, type, values.first + values.columns->offset(run.begin), offsets, rows.size()};
            for (Dim row = 0; row < rows.size(); ++row)
                std::memcpy(to_bytes + 4 * row * stride + (run.begin - k.begin) * size,
                            static_cast<uint8_t *>(from.data) + from.start(row) * size, run.size() * size);
        }
    } else {
        constexpr Dim height = 48, width = 128;
        const Axis down(stride * per_word(type)), across(1);
        const View target(to, type, -rows.begin * down.stride - k.begin, down, across);
        float relay[height * width];
        for (Dim row = rows.begin; row < rows.end; row += height)
            for (Dim column = k.begin; column < k.end; column += width) {
                load_tile(values, rows.slice(row, height), k.slice(column, width), relay, width);
                store_tile(relay, width, target, rows.slice(row, height), k.slice(column, width));
            }
    }
    return {to, stride};
}

Scattered::Scattered(const View &values, DataType type, Range k, Frame &frame)
    : values_(values), shift_(std::countr_zero(unsigned(per_word(type)))) {
    const Axis &depth = *values.columns;
    const Dim step = per_word(type);
    if (values.type != type || depth.run() < 3 * step) return;
    const auto strides_of = [](const Axis &axis, size_t skipped) {
        Dim all = axis.inner.size() >= skipped ? axis.stride : 0;
        for (size_t i = skipped; i < axis.inner.size(); ++i) all |= axis.inner[i].stride;
        return all;
    };
    const Dim bounds = values.first | k.begin | k.end | (depth.affine() ? 0 : depth.run()) | strides_of(depth, 1)
                       | strides_of(*values.rows, 0);
    if (step > 1 && (depth.step() != 1 || bounds % step != 0 || reinterpret_cast<intptr_t>(values.data) % 4 != 0))
        return;
    Run *const runs = frame.take<Run>(k.size() / std::min(depth.run(), k.size()) + 2), *next = runs;
    for (Range run{k.begin, k.begin}; run.end < k.end;) {
        run = depth.run_at(k, run.end);
        *next++ = {(values.first + depth.offset(run.begin)) >> shift_, run.size() >> shift_};
    }
    runs_ = {runs, next};
}

Words new_panels(Dim columns, Dim words, Frame &frame) {
    const Dim lanes = kernels().lanes, panel_stride = spread_stride(words * lanes);
    return {frame.take<uint32_t>(ceil_div(columns, lanes) * panel_stride), lanes, panel_stride};
}

Words panels_of_words(const View &values, Range columns, Range k, bool may_borrow, Frame &frame) {
    const Dim step = per_word(values.type), words = ceil_div(k.size(), step);
    if (may_borrow && (k.size() | values.first) % step == 0
        && lies_in_panels(values.type, *values.rows, *values.columns))
        return {static_cast<uint32_t *>(values.data) + values.offset(columns.begin, k.begin) / step,
                values.columns->stride / step, values.rows->stride / step};
    // Rows of words are panels too, if they hold whole vectors.
    if (may_borrow && step > 1 && (k.size() | values.first | values.columns->stride) % step == 0
        && values.rows->is(step) && columns.size() % kernels().lanes == 0 && values.columns->has_only({step, 1}))
        return {static_cast<uint32_t *>(values.address(columns.begin, k.begin)), values.columns->stride / step,
                kernels().lanes};
    const Words to = new_panels(columns.size(), words, frame);
    return pack_words(values, columns, k, to), to;
}

void pack_words(const View &values, Range columns, Range k, const Words &to) {
    Frame scratch;
    const Packer packer{values, columns, k, to, scratch.take<Dim>(std::max(k.size(), widest_vector))};
    Dim done = packer.from_adjacent_columns();
    if (done == 0) done = packer.from_words();
    if (done == 0) done = packer.from_adjacent_depth();
    if (done < ceil_div(k.size(), packer.step)) packer.from_anywhere(done, scratch);
}

template <class T> T *by_segment(const View &parameter, Range indices, Range k, Dim segment, Frame &frame) {
    if (!parameter) return nullptr;
    const Range segments = segment ? Range{k.begin / segment, ceil_div(k.end, segment)} : Range{0, 1};
    const Dim stride = round_up(indices.size(), widest_vector);
    T *to = frame.take<T>(segments.size() * stride);
    const Axis &depth = *parameter.columns;
    if (depth.affine() || (depth.inner.size() == 1 && depth.run() == segment)) {
        const Axis along(depth.offset(segment));
        load_tile({parameter.data, parameter.type, parameter.first, along, *parameter.rows}, segments, indices, to,
                  stride);
    } else {
        for (Dim i = 0; i < segments.size(); ++i)
            load_tile(parameter.transposed(), k.slice(k.begin + i * segment, 1), indices, to + i * stride, stride);
    }
    for (Dim i = 0; i < segments.size(); ++i) std::fill(to + i * stride + indices.size(), to + (i + 1) * stride, 0);
    return to;
}

Dequantization dequantization_of(const Matrix &side, Range columns, Range k, Dim segment, Frame &frame) {
    return {ceil_div(segment ? segment : k.size(), per_word(side.values.type)),
            by_segment<float>(side.scale, columns, k, segment, frame),
            by_segment<float>(side.zero_point, columns, k, segment, frame), round_up(columns.size(), widest_vector)};
}

template void load_dequantized(const Matrix &, Range, Range, float *, Dim, bool);
template void load_dequantized(const Matrix &, Range, Range, double *, Dim, bool);
template Array<const float> rows_of(const Matrix &, Range, Range, Frame &, Dim);
template Array<const double> rows_of(const Matrix &, Range, Range, Frame &, Dim);
template Panels<const float> dequantized_panels(const Matrix &, Range, Range, Frame &);
template Panels<const double> dequantized_panels(const Matrix &, Range, Range, Frame &);
template float *by_segment(const View &, Range, Range, Dim, Frame &);
template double *by_segment(const View &, Range, Range, Dim, Frame &);

} // namespace spinel::cpu
