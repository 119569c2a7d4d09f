#include "cpu/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cpu/kernels/fusions.hpp"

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

// Leaves out those that repeat the first column or the first vector.
template <class T> Range distinct_columns(const View &view, Range columns) {
    const Axis &axis = *view.columns;
    if (is_constant(axis, columns)) return columns.slice(columns.begin, 1);
    if (axis.stride != 0) return columns;
    const Dim lanes = kernels().elements<T>().lanes;
    return axis.has_only({lanes, 1}) && columns.begin % lanes == 0 ? columns.slice(columns.begin, lanes) : columns;
}

uint64_t integer_at(const View &view) {
    return !view.data ? 0 : view.type == dnnl_s64 ? *view.at<int64_t>(0, 0) : *view.at<int32_t>(0, 0);
}

// A slot has a place for each shape of values, so that a result may replace an argument of the same shape only.
template <class T> struct Slots {
    T *workspace;
    Dim height, stride;

    T *place(int slot, bool by_row, bool by_column, Values<T> &values) const {
        const Dim width = by_column ? stride : widest_vector, full = height * stride;
        T *start = workspace + slot * (full + stride + (height + 1) * widest_vector) + (by_column ? 0 : full + stride)
                   + (by_row ? 0 : height * width);
        values.data = start, values.row_stride = by_row ? width : 0, values.step = by_column;
        return start;
    }
};

template <class T>
void load_values(const View &view, Range rows, Range columns, const Slots<T> &slots, int slot, Values<T> &values) {
    const bool by_row = !is_constant(*view.rows, rows);
    if (!by_row) rows.end = rows.begin + 1;
    const Range own = distinct_columns<T>(view, columns);
    if (own.size() == 1 && columns.size() > 1) {
        T *to = slots.place(slot, by_row, false, values);
        if (view.type == type_of<T> && !by_row)
            *to = *view.at<T>(rows.begin, columns.begin);
        else
            load_tile(view.transposed(), columns.slice(columns.begin, 1), rows, to, 0);
        kernels().elements<T>().splat_rows(to, rows.size());
    } else if (view.describe(rows, own, values)) {
        if (own != columns) values.step = 0;
    } else {
        T *to = slots.place(slot, by_row, own == columns, values);
        load_tile(view, rows, own, to, values.row_stride);
    }
}

// `views` has the position, the seed and the offset.
template <class T>
void draw(Op op, const View *views, const Values<T> &argument, Range rows, Range columns, T *result, Dim stride) {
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

// Orders the nodes that a goal needs, and fuses trees of them that have a kernel.
class Evaluator::Compiler {
public:
    Compiler(Evaluator &evaluator, const Expression &expression, const Goal &goal)
        : evaluator_(evaluator),
          expression_(expression),
          nodes_(expression.nodes),
          goal_(goal),
          uses_(nodes_.size()),
          instruction_of_(nodes_.size(), none) {
        for (const int fold : goal.folds) ++uses_[fold];
        for (const int output : goal.outputs) ++uses_[expression.outputs[output].node];
        for (int index = int(nodes_.size()); index-- > 0;)
            for (int i = 0; uses_[index] && i < arguments_of(index); ++i) ++uses_[nodes_[index].arguments[i]];
    }

    int emit(int index) {
        if (instruction_of_[index] != none) return instruction_of_[index];
        const Expression::Node &node = nodes_[index];
        Instruction instruction{node.op, {}, is_fold(node.op) ? 0 : int(node.op), node.input, none};
        instruction.arguments.fill(none);
        std::copy_n(node.arguments.begin(), arguments_of(index), instruction.arguments.begin());
        if (node.op == Op::fold_sum && arguments_of(index))
            fuse_terms(instruction);
        else if (!evaluator_.f64_)
            fuse(index, instruction);
        for (int &argument : instruction.arguments)
            if (argument != none) argument = emit(argument);
        if (is_fold(node.op)) instruction.source = expression_.folds_before(index);
        if (node.op == Op::constant)
            instruction.source = evaluator_.f64_ ? add_constant(evaluator_.f64_constants_, node.constant)
                                                 : add_constant(evaluator_.f32_constants_, node.constant);
        else
            count_time(node.op);
        evaluator_.instructions_.push_back(instruction);
        return instruction_of_[index] = int(evaluator_.instructions_.size()) - 1;
    }

private:
    int arguments_of(int index) const {
        return is_fold(nodes_[index].op) && !std::ranges::count(goal_.folds, index) ? 0 : arity(nodes_[index].op);
    }
    void count_time(Op op) const {
        evaluator_.nanoseconds_ +=
            cycles_per_vector(op) * double(evaluator_.value_bytes()) / double(12 * kernels().lanes);
    }

    template <class T> static int add_constant(std::vector<T> &constants, double value) {
        constants.insert(constants.end(), widest_vector, T(value));
        return int(constants.size() - widest_vector);
    }

    // A difference from an input is cheaper to repeat than to keep.
    bool absorbs(int index, int uses) const {
        const Expression::Node &node = nodes_[index];
        return uses_[index] == uses || (node.op == Op::subtract && nodes_[node.arguments[0]].op == Op::input);
    }

    void fuse_terms(Instruction &sum) const {
        if (!may_start(sum.arguments[0], Op::multiply) || !absorbs(sum.arguments[0], 1)) return;
        const auto &factors = nodes_[sum.arguments[0]].arguments;
        const bool squares = factors[0] == factors[1] && may_start(factors[0], Op::subtract) && absorbs(factors[0], 2);
        std::copy_n(squares ? nodes_[factors[0]].arguments.begin() : factors.begin(), 2, sum.arguments.begin());
        sum.kernel = int(squares ? Terms::squared_differences : Terms::products);
    }

    struct Match {
        std::array<int, most_arguments> leaves;
        std::array<std::pair<int, int>, 20> inner; // nodes, with their uses inside the tree
        int count = 0;
    };

    bool matches(const Fusion &fusion, int term, int index, Match &match, bool counts = true) const {
        const Term &wanted = fusion.terms[term];
        const Expression::Node &node = nodes_[index];
        if (arity(wanted.op) == 0) {
            const int earlier = std::exchange(match.leaves[wanted.number], index);
            return (earlier == none || earlier == index)
                   && (wanted.op == Op::input || (node.op == Op::constant && !std::isnan(node.constant)));
        }
        if (node.op != wanted.op || instruction_of_[index] != none) return false;
        const auto end = match.inner.begin() + match.count;
        const auto own = std::ranges::find(match.inner.begin(), end, index, &std::pair<int, int>::first);
        if (own == end) *own = {index, 0}, ++match.count;
        own->second += counts;
        const auto take = [&](bool swapped) {
            for (int i = 0, next = term + 1; i < arity(node.op); ++i, next = fusion.end_of(next))
                if (!matches(fusion, next, node.arguments[i < 2 && swapped ? 1 - i : i], match, own == end))
                    return false;
            return true;
        };
        // The first factor or term is the one with the wanted operation.
        const Op first = fusion.terms[term + 1].op;
        return take(one_of(node.op, Op::add, Op::multiply, Op::multiply_add) && arity(first)
                    && !may_start(node.arguments[0], first));
    }
    bool may_start(int index, Op op) const { return nodes_[index].op == op && instruction_of_[index] == none; }

    void fuse(int index, Instruction &instruction) const {
        static_assert(most_arguments == Fusion::most_leaves);
        for (const Fusion &fusion : fusions) {
            if (fusion.terms[0].op != instruction.op) continue;
            Match match;
            match.leaves.fill(none);
            if (!matches(fusion, 0, index, match)) continue;
            const auto inner = std::span(match.inner).subspan(1, match.count - 1);
            if (!std::ranges::all_of(inner, [&](auto own) { return absorbs(own.first, own.second); })) continue;
            instruction.arguments = match.leaves, instruction.kernel = op_count + int(&fusion - fusions.data());
            for (const auto &[node, uses] : inner) count_time(nodes_[node].op);
            return;
        }
    }

    Evaluator &evaluator_;
    const Expression &expression_;
    const std::vector<Expression::Node> &nodes_;
    const Goal &goal_;
    std::vector<int> uses_, instruction_of_;
};

Evaluator::Evaluator(const Expression &expression) : Evaluator(expression, all_outputs(expression)) {}

Evaluator::Evaluator(const Expression &expression, const Goal &goal) : f64_(expression.needs_f64()) {
    Compiler compiler(*this, expression, goal);
    instructions_.reserve(expression.nodes.size());
    for (const int fold : goal.folds) compiler.emit(fold);
    for (const int output : goal.outputs)
        stores_.push_back({int(expression.inputs.size()) + output, compiler.emit(expression.outputs[output].node)});
    assign_slots();
    copies_ = instructions_.size() == 1 && instructions_[0].op == Op::input && stores_.size() == 1;
}

// The last slot is spare.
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
            int(std::ranges::find_if(busy_until, [&](int until) { return until <= i; }) - busy_until.begin());
        if (instruction.slot == std::ssize(busy_until)) busy_until.emplace_back();
        busy_until[instruction.slot] = last_use[i];
    }
    slots_ = int(busy_until.size()) + 1;
}

bool Evaluator::streams(std::span<const Operand> operands) const {
    const bool has_rows = !row_axis(operands.back()).is(0);
    const DataType type = copies_ ? operands.back().type : dnnl_f32;
    SmallArray<int> varies(instructions_.size()); // 1 by row, and 2 by column
    int passes = operands.back().type != type || stores_.size() > 1;
    for (int index = 0; const Instruction &instruction : instructions_) {
        int &own = varies[index++] = is_random(instruction.op) ? 3 : 0;
        for (const int argument : instruction.arguments)
            if (argument != none) own |= varies[argument];
        if (instruction.op != Op::input) {
            passes += own == 3;
            continue;
        }
        const Operand &input = operands[instruction.source];
        own = (!has_rows || !row_axis(input).is(0)) | (column_axis(input).stride != 0) << 1;
        passes += own == 3 && input.type != type;
    }
    return passes <= 1;
}

template <class T>
void Evaluator::run_in(const View *views, Range rows, Range columns, void *workspace, const Folds *folds) const {
    const ElementKernels<T> &use = kernels().elements<T>();
    const Dim height = rows.size(), width = columns.size();
    const Slots<T> slots{static_cast<T *>(workspace), height, round_up(width, widest_vector)};
    const T *constants = nullptr;
    if constexpr (std::is_same_v<T, float>)
        constants = f32_constants_.data();
    else
        constants = f64_constants_.data();
    // The last instruction writes the only output in place, if it can.
    const View *target = stores_.size() == 1 && stores_[0].instruction + 1 == std::ssize(instructions_)
                             ? views + stores_[0].view
                             : nullptr;
    Values<T> output{};
    const Instruction *in_place =
        target && target->describe(rows, columns, output) && output.step && (output.row_stride || height == 1)
            ? &instructions_.back()
            : nullptr;

    if (copies_ && copy_tile(views[instructions_[0].source], *target, rows, columns)) return;

    SmallArray<Values<T>> storage(instructions_.size());
    Values<T> *const values = storage.data(), *next = values;
    for (const Instruction &instruction : instructions_) {
        const Op op = instruction.op;
        Values<T> &result = *next++;
        const Values<T> *arguments[most_arguments];
        Dim by_row = 0, by_column = 0;
        int count = 0;
        for (; count < most_arguments && instruction.arguments[count] != none; ++count) {
            arguments[count] = values + instruction.arguments[count];
            by_row |= arguments[count]->row_stride, by_column |= arguments[count]->step;
        }
        for (int i = most_arguments - 1; i > count && instruction.arguments[i] != none; --i) // a fusion's constants
            arguments[i] = values + instruction.arguments[i];
        if (op == Op::constant) {
            result = {constants + instruction.source, 0, 0};
        } else if (is_fold(op)) {
            result = {static_cast<T *>(folds->states) + instruction.source * folds->state_size,
                      folds->across_rows ? 0 : widest_vector, !folds->across_columns};
            if (count)
                use.fold(op, Terms(instruction.kernel), *arguments[0], *arguments[count - 1], height, width, result,
                         folds->fresh, folds->by_lane);
        } else if (op == Op::input) {
            const View &view = views[instruction.source];
            if (&instruction == in_place && output.step == 1
                && !(view.describe(rows, columns, result) && result.step != 1))
                return load_tile(view, rows, columns, const_cast<T *>(output.data), output.row_stride);
            load_values(view, rows, columns, slots, instruction.slot, result);
        } else if (is_random(op)) {
            draw(op, views + instruction.source, *arguments[0], rows, columns,
                 slots.place(instruction.slot, true, true, result), slots.stride);
        } else if (&instruction == in_place && (by_column || width == 1) && (by_row || height == 1)) {
            return use.operations[instruction.kernel](arguments, height, width, output);
        } else {
            slots.place(instruction.slot, by_row, by_column, result);
            use.operations[instruction.kernel](arguments, by_row ? height : 1, by_column ? width : use.lanes, result);
        }
    }

    for (const Store &store : stores_) {
        const View &view = views[store.view];
        const Range own_rows = is_constant(*view.rows, rows) ? rows.slice(rows.begin, 1) : rows;
        const Range own_columns = distinct_columns<T>(view, columns);
        const Values<T> *value = values + store.instruction;
        if (own_columns.size() > use.lanes && (value->step != 1 || !view.columns->affine())) {
            if (view.describe(own_rows, own_columns, output)) {
                use.copy(*value, own_rows.size(), width, output);
                continue;
            }
            if (value->step != 1) {
                slots.place(slots_ - 1, value->row_stride, true, output);
                use.copy(*value, value->row_stride ? height : 1, width, output), value = &output;
            }
        }
        store_tile(value->data, value->row_stride, view, own_rows, own_columns);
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
