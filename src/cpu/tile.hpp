// Moves rectangles between tensors of any type and layout and dense arrays of f32 or f64.
#pragma once

#include "cpu/isa.hpp"

namespace spinel::cpu {

inline const Axis &row_axis(const Operand &operand) { return operand.layout.axes.end()[-2]; }
inline const Axis &column_axis(const Operand &operand) { return operand.layout.axes.back(); }

// The last two axes of an operand, at one index of the others.
struct View {
    void *data = nullptr;
    DataType type = dnnl_data_type_undef;
    Dim first = 0;
    const Axis *rows = nullptr, *columns = nullptr;

    View() = default;
    View(void *data, DataType type, Dim first, const Axis &rows, const Axis &columns)
        : data(data), type(type), first(first), rows(&rows), columns(&columns) {}
    // Empty for an operand with no layout.
    View(const Operand &operand, void *const *buffers, const Dim *outer_index) {
        const std::vector<Axis> &axes = operand.layout.axes;
        if (axes.empty()) return;
        *this = {operand.buffer < 0 ? nullptr : buffers[operand.buffer], operand.type, operand.layout.offset,
                 axes.end()[-2], axes.back()};
        for (const Axis *axis = axes.data(); axis != rows; ++axis) first += axis->offset(*outer_index++);
    }

    explicit operator bool() const { return rows; }
    View transposed() const { return {data, type, first, *columns, *rows}; }
    Dim offset(Dim row, Dim column) const { return first + rows->offset(row) + columns->offset(column); }
    template <class T> T *at(Dim row, Dim column) const { return static_cast<T *>(data) + offset(row, column); }

    void *address(Dim row, Dim column) const {
        return static_cast<std::byte *>(data) + bytes_of(type, offset(row, column));
    }

    // Whether the rectangle is an array of `element`, with adjacent columns and rows->step() between rows.
    bool is_array(DataType element, Range row_range, Range column_range) const {
        return type == element && (columns->step() == 1 || column_range.size() == 1)
               && columns->in_one_run(column_range) && rows->in_one_run(row_range);
    }
    // Whether kernels can take the rectangle where it lies: it is an array, or has its columns in blocks of one vector.
    template <class T> bool describe(Range row_range, Range column_range, Values<T> &values) const {
        if (type != type_of<T> || !rows->in_one_run(row_range)) return false;
        if ((columns->step() == 1 || column_range.size() == 1) && columns->in_one_run(column_range)) {
            values.step = 1;
        } else {
            const Dim lanes = kernels().elements<T>().lanes;
            if (!columns->has_only({lanes, 1}) || (columns->stride | column_range.begin) % lanes) return false;
            values.step = columns->stride / lanes;
        }
        values.data = at<T>(row_range.begin, column_range.begin);
        values.row_stride = row_range.size() > 1 ? rows->step() : 0;
        return true;
    }
};

template <class T> void load_tile(const View &from, Range rows, Range columns, T *to, Dim stride);
template <class T> void store_tile(const T *from, Dim stride, const View &to, Range rows, Range columns);

// Does nothing and returns false unless both rectangles are arrays of one type of whole bytes, with long rows.
bool copy_tile(const View &from, const View &to, Range rows, Range columns);

// Copies the elements at first + offsets[i] to adjacent places, as they are.
void gather(const void *from, DataType type, Dim first, const Dim *offsets, Dim count, void *to);

} // namespace spinel::cpu
