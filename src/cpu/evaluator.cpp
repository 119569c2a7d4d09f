#include "cpu/evaluator.hpp"

#include <algorithm>
#include <numeric>

namespace spinel::cpu {
namespace {

constexpr int none = Expression::none;

Evaluator::Goal all_outputs(const Expression &expression) {
    std::vector<int> outputs(expression.outputs.size());
    std::iota(outputs.begin(), outputs.end(), 0);
    return {outputs, {}};
}

double cycles_per_vector(Op op) {
    return is_random(op) || op == Op::pow ? 80 : op >= Op::exp && op < Op::add ? 8 : 1.5;
}

bool is_constant(const Axis &axis, Range range) {
    return range.size() == 1 || (axis.step() == 0 && axis.in_one_run(range));
}

uint64_t integer_at(const View &view) {
    return !view.data ? 0 : view.type == dnnl_s64 ? *view.at<int64_t>(0, 0) : *view.at<int32_t>(0, 0);
}

template <class T> Values<T> load_values(const View &view, Range rows, Range columns, T *slot, Dim stride) {
    const bool same_rows = is_constant(*view.rows, rows);
    if (same_rows) rows.end = rows.begin + 1;
    if (columns.size() > 1 && is_constant(*view.columns, columns)) {
        if (view.type == type_of<T> && same_rows)
            *slot = *view.at<T>(rows.begin, columns.begin);
        else
            load_tile(view.transposed(), columns.slice(columns.begin, 1), rows, slot, 0);
        kernels().elements<T>().splat_rows(slot, rows.size());
        return {slot, same_rows ? 0 : widest_vector, 0};
    }
    if (view.is_array(type_of<T>, rows, columns))
        return {view.at<T>(rows.begin, columns.begin), same_rows ? 0 : view.rows->step(), 1};
    load_tile(view, rows, columns, slot, stride);
    return {slot, same_rows ? 0 : stride, 1};
}

// `views` has the position, the seed and the offset.
template <class T>
void draw(Op op, const View *views, Values<T> argument, Range rows, Range columns, T *result, Dim stride) {
    constexpr Dim stretch = 256;
    const RandomKey key{integer_at(views[1]), integer_at(views[2])};
    Dim positions[stretch];
    for (Dim row = 0; row < rows.size(); ++row)
        for (Dim column = 0; column < columns.size(); column += stretch) {
            const Range some = columns.slice(columns.begin + column, stretch);
            const Dim first = views->first + views->rows->offset(rows.begin + row);
            views->columns->offsets(some, positions);
            for (Dim i = 0; i < some.size(); ++i) positions[i] += first;
            const Values<T> part{argument.data + row * argument.row_stride + column * argument.step, 0, argument.step};
            kernels().elements<T>().random(op, key, positions, views->type, part, some.size(),
                                           result + row * stride + column);
        }
}

} // namespace

Evaluator::Evaluator(const Expression &expression) : Evaluator(expression, all_outputs(expression)) {}

Evaluator::Evaluator(const Expression &expression, const Goal &goal) : f64_(expression.needs_f64()) {
    const auto &nodes = expression.nodes;
    std::vector<int> instruction_of(nodes.size(), none);
    const auto emit = [&](const auto &self, int index) -> int {
        if (instruction_of[index] != none) return instruction_of[index];
        const Expression::Node &node = nodes[index];
        Instruction instruction{node.op, {none, none, none}, node.input, none};
        if (!is_fold(node.op) || std::ranges::count(goal.folds, index))
            for (int i = 0; i < 3 && node.arguments[i] != none; ++i)
                instruction.arguments[i] = self(self, node.arguments[i]);
        if (is_fold(node.op)) instruction.source = expression.folds_before(index);
        if (node.op == Op::constant) {
            instruction.source = int(f64_ ? f64_constants_.size() : f32_constants_.size());
            if (f64_)
                f64_constants_.insert(f64_constants_.end(), widest_vector, node.constant);
            else
                f32_constants_.insert(f32_constants_.end(), widest_vector, float(node.constant));
        } else {
            nanoseconds_ += cycles_per_vector(node.op) * double(value_bytes()) / double(12 * kernels().lanes);
        }
        instructions_.push_back(instruction);
        return instruction_of[index] = int(instructions_.size()) - 1;
    };
    instructions_.reserve(nodes.size());
    for (const int fold : goal.folds) emit(emit, fold);
    for (const int output : goal.outputs)
        stores_.push_back({int(expression.inputs.size()) + output, emit(emit, expression.outputs[output].node)});
    assign_slots();
}

// A result never shares a slot with its arguments, which may have another shape. The last slot is spare.
void Evaluator::assign_slots() {
    const int count = int(instructions_.size());
    std::vector<int> last_use(count), busy_until;
    for (int i = 0; i < count; ++i)
        for (const int argument : instructions_[i].arguments)
            if (argument != none) last_use[argument] = i;
    for (const Store &store : stores_) last_use[store.instruction] = count;
    for (int i = 0; i < count; ++i) {
        Instruction &instruction = instructions_[i];
        if (instruction.op == Op::constant || is_fold(instruction.op)) continue;
        instruction.slot =
            int(std::ranges::find_if(busy_until, [&](int until) { return until < i; }) - busy_until.begin());
        if (instruction.slot == std::ssize(busy_until)) busy_until.emplace_back();
        busy_until[instruction.slot] = last_use[i];
    }
    slots_ = int(busy_until.size()) + 1;
}

template <class T>
void Evaluator::run_in(const View *views, Range rows, Range columns, void *workspace, const Folds *folds) const {
    const ElementKernels<T> &use = kernels().elements<T>();
    const Dim height = rows.size(), width = columns.size(), stride = round_up(width, widest_vector);
    const auto slot_at = [&](int slot) { return static_cast<T *>(workspace) + slot * height * stride; };
    const T *constants = nullptr;
    if constexpr (std::is_same_v<T, float>)
        constants = f32_constants_.data();
    else
        constants = f64_constants_.data();

    SmallArray<Values<T>> storage(instructions_.size());
    Values<T> *const values = storage.data(), *result = values;
    for (const Instruction &instruction : instructions_) {
        const Op op = instruction.op;
        Values<T> arguments[3];
        Dim by_row = 0, by_column = 0;
        for (int i = 0; i < 3 && instruction.arguments[i] != none; ++i) {
            arguments[i] = values[instruction.arguments[i]];
            by_row |= arguments[i].row_stride, by_column |= arguments[i].step;
        }
        if (op == Op::constant) {
            *result++ = {constants + instruction.source, 0, 0};
        } else if (is_fold(op)) {
            T *state = static_cast<T *>(folds->states) + instruction.source * folds->state_size;
            const Values<T> total{state, folds->across_rows ? 0 : widest_vector, !folds->across_columns};
            if (instruction.arguments[0] != none) use.fold(op, arguments[0], height, width, total, folds->fresh);
            *result++ = total;
        } else if (T *slot = slot_at(instruction.slot); op == Op::input) {
            *result++ = load_values(views[instruction.source], rows, columns, slot, stride);
        } else if (is_random(op)) {
            draw(op, views + instruction.source, arguments[0], rows, columns, slot, stride);
            *result++ = {slot, stride, 1};
        } else if (!by_column) {
            use.apply(op, arguments, by_row ? height : 1, use.lanes, slot, widest_vector);
            *result++ = {slot, by_row ? widest_vector : 0, 0};
        } else {
            const bool last = &instruction == &instructions_.back() && stores_.size() == 1 && (by_row || height == 1);
            if (const View *target = last ? views + stores_[0].view : nullptr;
                target && target->is_array(type_of<T>, rows, columns))
                return use.apply(op, arguments, height, width, target->at<T>(rows.begin, columns.begin),
                                 target->rows->step());
            use.apply(op, arguments, by_row ? height : 1, width, slot, stride);
            *result++ = {slot, by_row ? stride : 0, 1};
        }
    }

    for (const Store &store : stores_) {
        const View &target = views[store.view];
        const Range own_rows = is_constant(*target.rows, rows) ? rows.slice(rows.begin, 1) : rows;
        const Range own_columns = is_constant(*target.columns, columns) ? columns.slice(columns.begin, 1) : columns;
        Values<T> value = values[store.instruction];
        if (value.step == 0 && own_columns.size() > use.lanes) {
            const Values<T> twice[] = {value, value};
            use.apply(Op::max, twice, value.row_stride ? height : 1, width, slot_at(slots_ - 1), stride);
            value = {slot_at(slots_ - 1), value.row_stride ? stride : 0, 1};
        }
        store_tile(value.data, value.row_stride, target, own_rows, own_columns);
    }
}

template void Evaluator::run_in<float>(const View *, Range, Range, void *, const Folds *) const;
template void Evaluator::run_in<double>(const View *, Range, Range, void *, const Folds *) const;

void relabel_copies(Expression &expression) {
    if (expression.outputs.size() != 1) return;
    DataType &to = expression.outputs[0].target.type;
    const Expression::Node &node = expression.nodes[expression.outputs[0].node];
    if (node.op != Op::input || expression.inputs[node.input].type != to || bits_of(to) == 16) return;
    const int bits = bits_of(to);
    to = expression.inputs[node.input].type = bits == 4    ? dnnl_u4
                                              : bits == 8  ? dnnl_u8
                                              : bits == 32 ? dnnl_f32
                                                           : dnnl_f64;
}

} // namespace spinel::cpu
