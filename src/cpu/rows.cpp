#include "cpu/rows.hpp"

#include "cpu/kernels/rows.hpp"
#include "cpu/tile.hpp"

namespace spinel::cpu {
namespace {

constexpr int absent = -1;

// Operands go by their numbers in the tiling.
struct Form {
    bool softmax = false, centred = false;
    float epsilon = 0;
    int source = absent, result = absent, scale = absent, shift = absent;
    std::array<int, 2> statistics{absent, absent};
};

// Reads nodes from the result back. Each step gives `absent` where it finds something else, or is given `absent`.
class Reader {
public:
    explicit Reader(const Expression &expression) : expression_(expression) {}

    std::optional<Form> read(Dim count) const {
        const int result = expression_.outputs.back().node;
        const int weight = argument(result, Op::multiply), shifted = argument(weight, Op::exp),
                  x = argument(shifted, Op::subtract);
        Form form{.source = input(x), .result = int(expression_.inputs.size() + expression_.outputs.size()) - 1};
        if (form.source == absent) return read_norm(form, result, count);
        form.softmax = argument(argument(shifted, Op::subtract, 1), Op::fold_max) == x
                       && argument(inverted(argument(result, Op::multiply, 1)), Op::fold_sum) == weight;
        return form.softmax && expression_.outputs.size() == 1 ? std::optional(form) : std::nullopt;
    }

private:
    std::optional<Form> read_norm(Form form, int result, Dim count) const {
        const Op last = is(result, Op::multiply_add) ? Op::multiply_add : Op::multiply;
        int value = argument(result, last), factor = argument(result, last, 1);
        form.shift = input(argument(result, Op::multiply_add, 2));
        if (last == Op::multiply_add && form.shift == absent) return {};
        if (form.scale = input(factor); form.scale != absent)
            factor = argument(value, Op::multiply, 1), value = argument(value, Op::multiply);

        int variance = argument(inverted(factor), Op::sqrt);
        if (const int epsilon = argument(variance, Op::add, 1); is(epsilon, Op::constant))
            form.epsilon = float(expression_.nodes[epsilon].constant), variance = argument(variance, Op::add);
        const int squares = averaged(variance, count), mean = argument(value, Op::subtract, 1);
        const int x = (form.centred = mean != absent) ? argument(value, Op::subtract) : value;
        form.source = input(x);
        if (form.source == absent || argument(squares, Op::multiply) != value
            || argument(squares, Op::multiply, 1) != value || (form.centred && averaged(mean, count) != x))
            return {};
        for (int output = 0; output + 1 < std::ssize(expression_.outputs); ++output) {
            const int node = expression_.outputs[output].node;
            int &statistic = form.statistics[node == variance];
            if (!one_of(node, mean, variance) || statistic != absent) return {};
            statistic = int(expression_.inputs.size()) + output;
        }
        return form;
    }

    bool is(int node, Op op) const { return node != absent && expression_.nodes[node].op == op; }
    bool equals(int node, double value) const {
        return is(node, Op::constant) && expression_.nodes[node].constant == value;
    }
    int argument(int node, Op op, int position = 0) const {
        return is(node, op) ? expression_.nodes[node].arguments[position] : absent;
    }
    int input(int node) const { return is(node, Op::input) ? expression_.nodes[node].input : absent; }
    int inverted(int node) const {
        return equals(argument(node, Op::divide), 1) ? argument(node, Op::divide, 1) : absent;
    }
    int averaged(int node, Dim count) const {
        return equals(argument(node, Op::divide, 1), double(count)) ? argument(argument(node, Op::divide), Op::fold_sum)
                                                                    : absent;
    }

    const Expression &expression_;
};

class RowRoutine final : public Routine {
public:
    RowRoutine(const Form &form, const Tiling::Piece &piece)
        : form_(form),
          rows_(piece.rows),
          columns_(piece.columns),
          nanoseconds_(double(rows_) * (10 + double(ceil_div(columns_, kernels().lanes)) * (form.softmax ? 3 : 1))) {
        for (const Operand &operand : piece.operands)
            places_.push_back({operand.buffer, operand.layout.offset, row_axis(operand).stride});
    }

    const char *name() const override { return "rows"; }

    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, nanoseconds_);
        const Dim tasks =
            std::min(rows_, team.size() * Dim(team.size() > 1 && nanoseconds_ > 1e5 * team.size() ? 4 : 1));
        team.for_each(tasks, [&](Dim task) {
            const Range rows = Range{0, rows_}.share(task, tasks);
            const auto stride = [&](int number) { return number == absent ? 0 : places_[number].stride; };
            const auto start = [&](int number) {
                if (number == absent) return static_cast<float *>(nullptr);
                return static_cast<float *>(buffers[places_[number].buffer]) + places_[number].offset
                       + rows.begin * stride(number);
            };
            const auto [mean, variance] = form_.statistics;
            (form_.softmax ? kernels().rows.softmax : kernels().rows.normalize)({rows.size(),
                                                                                 columns_,
                                                                                 start(form_.source),
                                                                                 start(form_.result),
                                                                                 stride(form_.source),
                                                                                 stride(form_.result),
                                                                                 form_.centred,
                                                                                 form_.epsilon,
                                                                                 start(form_.scale),
                                                                                 start(form_.shift),
                                                                                 {start(mean), start(variance)},
                                                                                 {stride(mean), stride(variance)}});
        });
    }

private:
    struct Place {
        int buffer;
        Dim offset, stride;
    };

    Form form_;
    Dim rows_, columns_;
    double nanoseconds_;
    std::vector<Place> places_;
};

} // namespace

std::unique_ptr<Routine> row_routine(const Expression &expression, const Tiling &tiling) {
    constexpr Dim longest = 16384; // for one thread, and for a few chains of sums
    const Tiling::Piece &piece = tiling.pieces[0];
    const auto suits = [](const Operand &operand) { return operand.type == dnnl_f32 && row_axis(operand).affine(); };
    if (tiling.pieces.size() * tiling.blocks * piece.tiles > 1 || !tiling.columns_reduced || tiling.by_lane
        || (tiling.rows_reduced && piece.rows > 1) || piece.columns > longest
        || !std::ranges::all_of(piece.operands, suits))
        return nullptr;
    const std::optional<Form> form = Reader(expression).read(piece.columns);
    if (!form) return nullptr;
    for (const int number : {form->source, form->result, form->scale, form->shift})
        if (number != absent
            && (!column_axis(piece.operands[number]).is(1)
                || (one_of(number, form->scale, form->shift) && !row_axis(piece.operands[number]).is(0))))
            return nullptr;
    for (const int number : form->statistics)
        if (number != absent && !column_axis(piece.operands[number]).is(0)) return nullptr;
    return std::make_unique<RowRoutine>(*form, piece);
}

} // namespace spinel::cpu
