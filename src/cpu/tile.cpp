#include "cpu/tile.hpp"

#include <atomic>
#include <cstring>

namespace spinel::cpu {
namespace {

constexpr Dim side = 64;        // of the squares that pass through the stack
constexpr Dim shortest_run = 4; // that is worth a vector

constexpr auto square_rows = [] {
    std::array<Dim, side> offsets{};
    for (Dim row = 0; row < side; ++row) offsets[row] = row * side;
    return offsets;
}();

bool has_runs(const Axis &axis, Range range) {
    return axis.step() == 1 && std::min(axis.run(), range.size()) >= shortest_run;
}

// Calls `visit` with up to `side` rows at a time, and each run of up to `longest` columns.
void for_each_run(const View &view, Range rows, Range columns, Dim longest, auto &&visit) {
    Dim offsets[side];
    for (Dim row = rows.begin; row < rows.end; row += side) {
        const Range some = rows.slice(row, side);
        view.rows->offsets(some, offsets);
        for (Range run{columns.begin, columns.begin}; run.end < columns.end;) {
            run = view.columns->run_at(columns, run.end).slice(run.end, longest);
            visit(Rows{view.data, view.type, view.first + view.columns->offset(run.begin), offsets, some.size()},
                  row - rows.begin, run.begin - columns.begin, run.size());
        }
    }
}

// Calls `visit` with each square, and the offsets of its columns from a first one.
void for_each_square(const View &view, Range rows, Range columns, auto &&visit) {
    Dim offsets[side], first = view.first;
    for (Dim column = columns.begin; column < columns.end; column += side) {
        const Range some = columns.slice(column, side);
        if (column > columns.begin && view.columns->affine())
            first += side * view.columns->stride;
        else
            view.columns->offsets(some, offsets);
        for (Dim row = rows.begin; row < rows.end; row += side)
            visit(rows.slice(row, side), column - columns.begin, first, offsets, some.size());
    }
}

// Whether each column is a few adjacent elements and the next follows it, as in the pixels of a colour image.
bool lies_in_groups(const View &view, Range rows, Range columns) {
    return rows.size() > 1 && rows.size() <= 4 && view.rows->step() == 1 && view.rows->in_one_run(rows)
           && view.columns->step() == rows.size() && view.columns->in_one_run(columns);
}

// Calls `visit` with as many such columns at a time as fit in a square, as one row.
void for_each_stretch(const View &view, Range rows, Range columns, auto &&visit) {
    constexpr Dim stretch = side * side / 4;
    for (Dim column = columns.begin; column < columns.end; column += stretch)
        visit(Rows{view.data, view.type, view.offset(rows.begin, column), square_rows.data(), 1},
              column - columns.begin, columns.slice(column, stretch).size());
}

void with_code(DataType type, auto &&body) {
    switch (bits_of(type)) {
    case 8: return body(uint8_t{});
    case 16: return body(uint16_t{});
    case 32: return body(uint32_t{});
    default: return body(uint64_t{});
    }
}

int nibble_at(const void *data, Dim index) {
    return static_cast<const uint8_t *>(data)[index / 2] >> index % 2 * 4 & 15;
}

void scatter(const void *from, DataType type, Dim first, const Dim *offsets, Dim count, void *to) {
    if (bits_of(type) != 4)
        return with_code(type, [&]<class Code>(Code) {
            for (Dim i = 0; i < count; ++i)
                static_cast<Code *>(to)[first + offsets[i]] = static_cast<const Code *>(from)[i];
        });
    for (Dim i = 0; i < count; ++i) { // another thread may be writing the other half of the byte
        const Dim at = first + offsets[i], shift = at % 2 * 4;
        const std::atomic_ref byte(static_cast<uint8_t *>(to)[at / 2]);
        byte.fetch_xor(uint8_t(((byte.load(std::memory_order_relaxed) >> shift & 15) ^ nibble_at(from, i)) << shift),
                       std::memory_order_relaxed);
    }
}

} // namespace

void gather(const void *from, DataType type, Dim first, const Dim *offsets, Dim count, void *to) {
    if (bits_of(type) != 4)
        return with_code(type, [&]<class Code>(Code) {
            _Pragma("GCC unroll 8") for (Dim i = 0; i < count; ++i) static_cast<Code *>(to)[i] =
                static_cast<const Code *>(from)[first + offsets[i]];
        });
    for (Dim i = 0; i < count; i += 2)
        static_cast<uint8_t *>(to)[i / 2] =
            nibble_at(from, first + offsets[i]) | (i + 1 < count ? nibble_at(from, first + offsets[i + 1]) << 4 : 0);
}

template <class T> void load_tile(const View &from, Range rows, Range columns, T *to, Dim stride) {
    const Kernels &use = kernels();
    const auto load = use.elements<T>().load;
    alignas(64) T square[side * side * sizeof(double) / sizeof(T)];
    if (has_runs(*from.columns, columns) || from.columns->is(1))
        return for_each_run(from, rows, columns, columns.size(),
                            [&](const Rows &source, Dim row, Dim column, Dim count) {
                                load(source, count, to + row * stride + column, stride);
                            });
    if constexpr (std::is_same_v<T, float>) {
        const bool as_is = from.type == dnnl_f32;
        if (lies_in_groups(from, rows, columns))
            return for_each_stretch(from, rows, columns, [&](const Rows &source, Dim column, Dim count) {
                if (!as_is) load(source, count * rows.size(), square, 0);
                use.pack.split_groups(as_is ? source.at<T>(0) : square, rows.size(), count, to + column, stride);
            });
        // The target is written a few lines at a time if it has no more, or if they crowd the cache's sets.
        if (as_is && from.columns->affine() && has_runs(*from.rows, rows)
            && (from.rows->run_at(rows, rows.begin).size() <= widest_vector
                || (stride % 256 == 0 && stride > from.columns->stride))) {
            for (Range run{rows.begin, rows.begin}; run.end < rows.end;) {
                run = from.rows->run_at(rows, run.end);
                use.pack.transpose_out(from.at<T>(run.begin, columns.begin), from.columns->stride, columns.size(),
                                       run.size(), to + (run.begin - rows.begin) * stride, stride);
            }
            return;
        }
        if (has_runs(*from.rows, rows) && columns.size() > 1)
            return for_each_run(from.transposed(), columns, rows, as_is ? rows.size() : side,
                                [&](const Rows &source, Dim column, Dim row, Dim count) {
                                    if (!as_is) load(source, count, square, side);
                                    use.pack.transpose(
                                        as_is ? source : Rows{square, dnnl_f32, 0, square_rows.data(), source.count},
                                        count, to + row * stride + column, stride);
                                });
    }
    for_each_square(from, rows, columns, [&](Range some, Dim column, Dim first, const Dim *offsets, Dim count) {
        const Rows codes{square, from.type, 0, square_rows.data(), some.size()};
        const bool as_is = from.type == type_of<T>;
        T *target = to + (some.begin - rows.begin) * stride + column;
        for (Dim i = 0; i < some.size(); ++i)
            gather(from.data, from.type, first + from.rows->offset(some.begin + i), offsets, count,
                   as_is ? static_cast<void *>(target + i * stride) : codes.bytes(i));
        if (!as_is) load(codes, count, target, stride);
    });
}

template <class T> void store_tile(const T *from, Dim stride, const View &to, Range rows, Range columns) {
    const Kernels &use = kernels();
    const auto store = use.elements<T>().store;
    alignas(64) T square[side * side * sizeof(double) / sizeof(T)];
    if (has_runs(*to.columns, columns) || to.columns->is(1) || columns.size() == 1)
        return for_each_run(to, rows, columns, columns.size(), [&](const Rows &target, Dim row, Dim column, Dim count) {
            store(from + row * stride + column, stride, target, count);
        });
    if constexpr (std::is_same_v<T, float>) {
        const bool as_is = to.type == dnnl_f32 && to.columns->affine();
        if (lies_in_groups(to, rows, columns))
            return for_each_stretch(to, rows, columns, [&](const Rows &target, Dim column, Dim count) {
                use.pack.join_groups(from + column, stride, rows.size(), count, as_is ? target.at<T>(0) : square);
                if (!as_is) store(square, 0, target, count * rows.size());
            });
        if (has_runs(*to.rows, rows) && columns.size() > 1)
            return for_each_run(to.transposed(), columns, rows, as_is ? rows.size() : side,
                                [&](const Rows &target, Dim column, Dim row, Dim count) {
                                    use.pack.transpose_out(from + row * stride + column, stride, count, target.count,
                                                           as_is ? target.at<T>(0) : square,
                                                           as_is ? to.columns->stride : side);
                                    if (!as_is) store(square, side, target, count);
                                });
    }
    for_each_square(to, rows, columns, [&](Range some, Dim column, Dim first, const Dim *offsets, Dim count) {
        const Rows codes{square, to.type, 0, square_rows.data(), some.size()};
        store(from + (some.begin - rows.begin) * stride + column, stride, codes, count);
        for (Dim i = 0; i < some.size(); ++i)
            scatter(codes.bytes(i), to.type, first + to.rows->offset(some.begin + i), offsets, count, to.data);
    });
}

bool copy_tile(const View &from, const View &to, Range rows, Range columns) {
    const Dim bytes = bytes_of(to.type, columns.size());
    if (bits_of(to.type) < 8 || bytes < 128 || !from.is_array(to.type, rows, columns)
        || !to.is_array(to.type, rows, columns))
        return false;
    for (Dim row = rows.begin; row < rows.end; ++row)
        std::memmove(to.address(row, columns.begin), from.address(row, columns.begin), bytes);
    return true;
}

template void load_tile(const View &, Range, Range, float *, Dim);
template void load_tile(const View &, Range, Range, double *, Dim);
template void store_tile(const float *, Dim, const View &, Range, Range);
template void store_tile(const double *, Dim, const View &, Range, Range);

} // namespace spinel::cpu
