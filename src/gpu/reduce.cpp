// Reduce: a team of threads shares the reduced points of each kept one, and holds them in registers if they fit.
#include <ranges>

#include "gpu/evaluation.hpp"
#include "gpu/space.hpp"

namespace spinel::gpu {
namespace {

// The threads of a block count along reduced points, then kept ones, then reduced ones again, as memory does.
struct Teams {
    Teams(const Reduce &step, const Space &space, const Hardware &hardware);

    Dim threads() const { return inner * kept * outer; }
    Dim members() const { return inner * outer * cluster * chunks; }
    Dim groups() const { return ceil_div(kept_items, kept * rounds); }

    Run vector;
    Dim reduced_items = 1, kept_items = 1; // vectors, along the first axis
    Dim inner = 1, kept = 1, outer = 1;
    Dim cluster = 1; // the blocks of a team, which meet in shared memory
    Dim chunks = 1;  // or else those that meet in the workspace
    Dim rounds = 1;  // the kept items of a team, which share its loads of parameters
    Dim resident = 0;
    Dim held; // the items that a thread loads at once
};

Teams::Teams(const Reduce &step, const Space &space, const Hardware &hardware) : vector(space.vector(0)) {
    vector.count = std::min<Dim>(vector.count, 8);
    for (int axis = 0; axis < space.rank(); ++axis)
        (step.reduced_axes >> axis & 1 ? reduced_items : kept_items) *= space.extent(axis) / (axis ? 1 : vector.count);
    const Dim points = step.expression.nodes.size() > 32 ? 8 : 32;
    held = std::min<Dim>(points / vector.count, 16);
    const Dim most = std::min<Dim>(hardware.most_threads, 512), full = hardware.multiprocessors * 1024;
    const Dim wanted =
        power_above(std::max(ceil_div(reduced_items, held), std::min(reduced_items, full / kept_items / 2)));
    const Dim line = 64; // elements that neighbouring threads should cover
    const bool by_rows = step.reduced_axes & 1;
    if (by_rows && (space.extent(0) >= line || space.rank() < 3 || step.reduced_axes & 2)) {
        inner = std::min(most, std::max(wanted, std::min(power_above(reduced_items), line / 2 / vector.count)));
        kept = std::max<Dim>(128 / inner, 1);
    } else {
        inner = by_rows ? space.extent(0) / vector.count : 1;
        kept = std::min(power_above(kept_items), power_above(ceil_div(line, inner * vector.count)));
        outer = std::min(power_below(std::min(most, by_rows ? most : 256) / (inner * kept)),
                         power_above(ceil_div(wanted, inner)));
        kept = std::max(kept, power_below(128 / (inner * outer)));
    }

    const Dim turns = ceil_div(reduced_items, inner * outer * held),
              idle = ceil_div(2 * hardware.multiprocessors, groups());
    const Dim largest = hardware.largest_cluster();
    if (turns <= largest)
        cluster = power_above(turns);
    else if (idle <= 2 * largest || turns <= 4 * largest)
        cluster = std::min(power_above(idle), largest);
    else
        chunks = std::min(2 * idle, turns);
    // Three smaller blocks on each multiprocessor leave fewer places unused by whole clusters.
    if (cluster > 1 && turns <= cluster && inner == 512 && vector.count == 8) inner /= 2, held *= 2, resident = 3;
    held = std::min(held, ceil_div(reduced_items, members()));
    const auto is_parameter = [&](const Operand &input) {
        return input.layout.varies_along(step.reduced_axes) && !input.layout.varies_along(~step.reduced_axes);
    };
    if (turns == 1 && std::ranges::any_of(step.expression.inputs, is_parameter))
        rounds = std::clamp<Dim>(groups() / (8 * hardware.multiprocessors), 1, 3);
}

// The folds that the outputs need. Those of a pass depend only on earlier passes.
std::vector<std::vector<int>> passes_of(const Expression &expression) {
    const std::vector<int> depths = expression.fold_depths();
    const std::vector<bool> live = expression.live_nodes();
    std::vector<std::vector<int>> passes;
    for (int node = 0; node < std::ssize(depths); ++node) {
        if (!live[node] || !is_fold(expression.nodes[node].op)) continue;
        passes.resize(std::max<size_t>(passes.size(), depths[node]));
        passes[depths[node] - 1].push_back(node);
    }
    return passes;
}

class ReduceWriter : Writer {
public:
    // With chunks, the outputs have a last axis for those.
    ReduceWriter(Generation &generation, const Reduce &step, const Space &space, const Teams &teams)
        : Writer(generation, "reduce", teams.threads()),
          step_(step),
          expression_(step.expression),
          space_(space),
          teams_(teams),
          arithmetic_(arithmetic_of(expression_)),
          width_(step.reduced_axes & 1 ? 1 : teams.vector.count) {}

    void write() {
        Dims ends = space_.ends();
        if (teams_.chunks > 1) ends.push_back(teams_.chunks);
        cover(expression_, ends);
        cover({0, {1}}, std::array{teams_.reduced_items});
        locate();
        const std::vector<std::vector<int>> passes = passes_of(expression_);
        if (teams_.cluster > 1) {
            barrier_ = reserve_shared(8 * std::ssize(passes));
            when("THREAD == 0", [&] {
                for (int i = 0; i < std::ssize(passes); ++i) line("INIT_BARRIER(", barrier_ + 8 * i, ", 1);");
                line("PUBLISH_BARRIERS();");
            });
            line("CLUSTER_BARRIER();");
        }
        await_previous_kernel(teams_.cluster == 1); // clusters that start early crowd onto a few multiprocessors

        for (Dim round = 0; teams_.rounds > 1 && round < teams_.rounds; ++round) {
            begin_round(round);
            for (const std::vector<int> &folds : passes | std::views::take(1)) for_each_batch(folds, [](Batch &) {});
        }
        for (Dim round = 0; round < teams_.rounds; ++round) {
            begin_round(round);
            for (const std::vector<int> &folds : passes) fold(folds);
            store_outputs();
        }
        finish(teams_.groups() * teams_.cluster * teams_.chunks, teams_.cluster, teams_.resident);
    }

private:
    // Sets the indices of the kept axes, or of the reduced ones, to those of an item.
    void place(Point &point, bool reduced, const Text &item, int first_axis = 0) {
        std::vector<Run> runs;
        for (int axis = first_axis; axis < space_.rank(); ++axis)
            if (bool(step_.reduced_axes >> axis & 1) == reduced) runs.push_back(axis ? Run{axis} : teams_.vector);
        Numeral numeral(*this, item);
        for (const Run &run : runs)
            point[run.axis] = space_.index(
                *this, run, &run == &runs.back() ? numeral.rest() : numeral.take(space_.extent(run.axis) / run.count));
    }

    void locate() {
        Numeral thread(*this, "THREAD"), block(*this, "BLOCK");
        inner_ = thread.take(teams_.inner), slot_ = thread.take(teams_.kept), outer_ = thread.take(teams_.outer);
        part_ = block.take(teams_.cluster * teams_.chunks);
        group_ = block.rest(), count_ = size(teams_.kept_items);
    }

    void begin_round(Dim round) {
        const Text item = index("(", group_, " * ", teams_.rounds, " + ", round, ") * ", teams_.kept, " + ", slot_);
        valid_ = cat(item, " < ", count_);
        totals_.clear();
        first_.assign(space_.rank() + 1, part_);
        place(first_, false, index("LESSER(", item, ", ", count_, " - 1)"));
        place(first_, true, "0");
    }

    Evaluation evaluation(const Point &point, Run run) {
        Evaluation result(*this, expression_, {point, run});
        for (const auto &[node, values] : totals_) result.give_node(node, values);
        return result;
    }

    using Batch = std::vector<std::pair<Evaluation, Text>>; // with the condition that each is a real item

    // Walks the thread's reduced items, loading what `nodes` need for a batch at a time. If there is one batch, later
    // walks find its values in registers.
    void for_each_batch(const std::vector<int> &nodes, FunctionRef<void(Batch &)> visit) {
        const Dim stride = teams_.members() / teams_.inner,
                  turns = ceil_div(teams_.reduced_items, teams_.members() * teams_.held);
        // Where the inner threads cover the first axis, each keeps its index along that.
        const bool steady = step_.reduced_axes & 1 && teams_.inner * teams_.vector.count == space_.extent(0);
        const Dim count = teams_.reduced_items / (steady ? teams_.inner : 1);
        repeat(turns, [&](const Text &turn) {
            Batch batch;
            for (Dim i = 0; i < teams_.held; ++i) {
                Text item = index(outer_, " + ", part_, " * ", teams_.outer, " + (", turn, " * ", teams_.held, " + ", i,
                                  ") * ", stride),
                     valid;
                if (!steady) item = index(item, " * ", teams_.inner, " + ", inner_);
                if (((turns - 1) * teams_.held + i + 1) * teams_.members() > teams_.reduced_items)
                    valid = cat(item, " < ", count), item = index("LESSER(", item, ", ", count - 1, ")");
                Point point = first_;
                if (steady) point[0] = space_.index(*this, teams_.vector, inner_);
                place(point, true, item, steady);
                Evaluation &own = batch.emplace_back(evaluation(point, teams_.vector), valid).first;
                for (const int node : nodes) own.fetch(node);
            }
            visit(batch);
        });
    }

    Text join(Op op, const Text &x, const Text &y) {
        return variable(c_type(arithmetic_), formula(op, Texts{x, y}, arithmetic_));
    }
    // In a tree, which shortens the chain and the error.
    Text join(Op op, std::span<const Text> terms) {
        if (terms.size() == 1) return terms[0];
        const Text left = join(op, terms.first(terms.size() / 2));
        return join(op, left, join(op, terms.subspan(terms.size() / 2)));
    }

    struct Partial {
        Op op;
        Text value;
    };

    void fold(const std::vector<int> &folds) {
        std::vector<Partial> partials; // `width_` for each fold
        std::vector<int> arguments;
        for (const int node : folds) {
            const Op op = expression_.nodes[node].op;
            arguments.push_back(expression_.nodes[node].arguments[0]);
            for (Dim i = 0; i < width_; ++i)
                partials.push_back({op, variable(c_type(arithmetic_), literal(identity_of(op), arithmetic_))});
        }
        for_each_batch(arguments, [&](Batch &batch) {
            for (auto &[evaluation, valid] : batch)
                for (const Partial *partial = partials.data(); const int argument : arguments) {
                    const Texts values = evaluation.values(argument);
                    for (Dim i = 0; i < width_; ++i, ++partial) {
                        const Text sum =
                            join(partial->op, partial->value, width_ > 1 ? values[i] : join(partial->op, values));
                        line(partial->value, " = ", either(valid, sum, partial->value), ";");
                    }
                }
        });
        meet(partials);
        for (size_t i = 0; i < partials.size(); ++i) totals_[folds[i / width_]].push_back(partials[i].value);
    }

    // Gives each thread its team's totals, through registers, then shared memory, then that of the cluster.
    void meet(std::vector<Partial> &partials) {
        const Dim lanes = teams_.inner == power_above(teams_.inner) ? std::min(teams_.inner, hardware().lanes) : 1;
        for (Dim mask = 1; mask < lanes; mask *= 2)
            for (auto &[op, value] : partials)
                value = join(op, value, variable(c_type(arithmetic_), cat("SHUFFLE_XOR(", value, ", ", mask, ")")));

        const Text member = index(outer_, " * ", teams_.inner / lanes, " + ", inner_, " / ", lanes),
                   leads = cat(inner_, " % ", lanes, " == 0");
        const Dim element = bytes_of(arithmetic_, 1), row = teams_.kept * std::ssize(partials) * element;
        const auto at = [&](Dim start, const Text &writer, Dim partial) {
            return cat(start + partial * teams_.kept * element, " + ", writer, " * ", row, " + ", slot_, " * ",
                       element);
        };
        // Joins the entries `first`, `first + step` and so on, of `count`.
        const auto gather = [&](Dim start, const Text &first, Dim step, Dim count) {
            for (Dim i = 0; auto &[op, value] : partials) {
                Texts terms;
                for (Dim next = 0; next < count; next += step) {
                    const Text entry =
                        cat("SHARED_AT(", c_type(arithmetic_), ", ", at(start, plus(first, next), i), ")");
                    terms.push_back(variable(c_type(arithmetic_),
                                             either(next + step > count ? cat(plus(first, next), " < ", count) : "",
                                                    entry, literal(identity_of(op), arithmetic_))));
                }
                value = join(op, terms), ++i;
            }
        };
        for (Dim count = teams_.inner / lanes * teams_.outer; count > 1;) {
            const Dim start = reserve_shared(count * row), next = ceil_div(count, partials.size() > 2 ? 8 : 16);
            when(both(leads, cat(member, " < ", count)), [&] {
                for (Dim i = 0; const Partial &partial : partials)
                    line("SHARED_AT(", c_type(arithmetic_), ", ", at(start, member, i++), ") = ", partial.value, ";");
            });
            line("BARRIER();");
            gather(start, index(member, " % ", next), next, count);
            count = next;
        }
        if (teams_.cluster == 1) return;
        const Dim start = reserve_shared(teams_.cluster * row);
        line("if (THREAD == 0) EXPECT_BYTES(", barrier_, ", ", teams_.cluster * row, ");");
        block(cat("for (idx rank = ", outer_, " * ", teams_.inner, " + ", inner_, "; rank < ", teams_.cluster,
                  "; rank += ", teams_.inner * teams_.outer, ")"),
              [&] {
                  for (Dim i = 0; i < std::ssize(partials); ++i)
                      for (Dim word = 0;
                           const Text &bits : packed_values(*this, {&partials[i].value, 1}, arithmetic_, arithmetic_))
                          line("SEND(", bits, ", ", at(start + 4 * word++, part_, i), ", ", barrier_, ", rank);");
              });
        line("AWAIT_PHASE(", std::exchange(barrier_, barrier_ + 8), ", 0);");
        gather(start, "0", 1, teams_.cluster);
    }

    void store_outputs() {
        std::vector<const Expression::Output *> summaries, others;
        std::vector<int> nodes;
        for (const Expression::Output &output : expression_.outputs)
            if (output.target.layout.varies_along(step_.reduced_axes))
                others.push_back(&output), nodes.push_back(output.node);
            else
                summaries.push_back(&output);
        if (!summaries.empty())
            when(cat(valid_, " && ", inner_, " == 0 && ", outer_, " == 0",
                     teams_.cluster > 1 ? cat(" && ", part_, " == 0") : ""),
                 [&] {
                     Evaluation own = evaluation(first_, {0, width_});
                     for (const Expression::Output *output : summaries) own.fetch(output->node);
                     for (const Expression::Output *output : summaries) own.store(*output);
                 });
        if (others.empty()) return;
        for_each_batch(nodes, [&](Batch &batch) {
            for (auto &item : batch) {
                for (const int node : nodes) item.first.values(node);
                when(both(valid_, item.second), [&] {
                    for (const Expression::Output *output : others) item.first.store(*output);
                });
            }
        });
    }

    const Reduce &step_;
    const Expression &expression_;
    const Space &space_;
    const Teams &teams_;
    DataType arithmetic_;
    Dim width_; // the kept points of a thread
    Text inner_, slot_, outer_, part_, group_, count_, valid_;
    Point first_;
    Dim barrier_ = 0; // in shared memory, for the cluster's next meeting
    std::map<int, Texts> totals_;
};

// Where kept points are too few to fill the device: each depth of folds gives partial results for its chunks, which a
// second kernel joins. The outputs are then Maps.
void generate_in_chunks(Reduce step, const Space &space, const Teams &teams, Generation &generation) {
    Expression &expression = step.expression;
    const DataType type = arithmetic_of(expression);
    std::vector<Range> kept = step.ranges;
    Layout layout;
    Dim size = 1;
    for (size_t axis = 0; axis < kept.size(); ++axis) {
        const bool reduced = step.reduced_axes >> axis & 1;
        if (reduced) kept[axis].end = kept[axis].begin + 1;
        layout.axes.emplace_back(reduced ? 0 : std::exchange(size, size * kept[axis].end));
    }
    const auto place = [&](Dim copies) {
        Operand operand = generation.workspace.place(std::array{size * copies}, type);
        operand.layout.axes = layout.axes;
        return operand;
    };
    for (const std::vector<int> &folds : passes_of(expression)) {
        Reduce first = step, second{kept, 1U << kept.size(), {}};
        first.expression.outputs.clear(), second.ranges.push_back({0, teams.chunks});
        for (Operand &input : first.expression.inputs) input.layout.axes.emplace_back();
        for (const int node : folds) {
            Operand partials = place(teams.chunks), totals = place(1);
            expression.inputs.push_back(totals);
            partials.layout.axes.emplace_back(size), totals.layout.axes.emplace_back();
            first.expression.outputs.push_back({partials, node});
            second.expression.store(totals, apply(expression.nodes[node].op, second.expression.load(partials)));
            expression.nodes[node] = {.op = Op::input, .input = int(expression.inputs.size()) - 1};
        }
        ReduceWriter(generation, first, space, teams).write();
        generate(std::move(second), generation);
    }
    for (const bool varying : {false, true}) {
        Map map{varying ? step.ranges : kept, expression};
        std::erase_if(map.expression.outputs, [&](const Expression::Output &output) {
            return output.target.layout.varies_along(step.reduced_axes) != varying;
        });
        generate(std::move(map), generation);
    }
}

} // namespace

void generate(Reduce step, Generation &generation) {
    step.settle_empty_folds();
    if (step.expression.outputs.empty() || std::ranges::count(step.ranges, 0, &Range::size)) return;
    const Space space(step);
    const Teams teams(step, space, generation.hardware);
    if (teams.chunks > 1) return generate_in_chunks(std::move(step), space, teams, generation);
    ReduceWriter(generation, step, space, teams).write();
}

} // namespace spinel::gpu
