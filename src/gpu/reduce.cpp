// Reduce: a team of threads shares the reduced points of each kept one, and holds them in registers if they fit.
#include <ranges>

#include "gpu/chunks.hpp"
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
    else // a chunk of one turn stays in registers between passes
        chunks = turns <= 4 * idle ? turns : 2 * idle;
    // Three smaller blocks on each multiprocessor leave fewer places unused by whole clusters.
    if (cluster > 1 && turns <= cluster && inner == 512 && vector.count == 8) inner /= 2, held *= 2, resident = 3;
    held = std::min(held, ceil_div(reduced_items, members()));
    const auto is_parameter = [&](const Operand &input) {
        return input.layout.varies_along(step.reduced_axes) && !input.layout.varies_along(~step.reduced_axes);
    };
    if (turns == 1 && std::ranges::any_of(step.expression.inputs, is_parameter))
        rounds = std::clamp<Dim>(groups() / (8 * hardware.multiprocessors), 1, 3);
}

class ReduceWriter : Writer {
public:
    // With chunks, the operands have a last axis for those. `earlier` gives some of the folds.
    ReduceWriter(Generation &generation, const Reduce &step, const Space &space, const Teams &teams,
                 Joining earlier = {})
        : Writer(generation, "reduce", teams.threads()),
          step_(step),
          expression_(step.expression),
          space_(space),
          teams_(teams),
          earlier_(std::move(earlier)),
          arithmetic_(arithmetic_of(expression_)),
          width_(step.reduced_axes & 1 ? 1 : teams.vector.count) {}

    void write() {
        Dims ends = space_.ends();
        if (teams_.chunks > 1) ends.push_back(teams_.chunks);
        cover(expression_, ends);
        cover({0, {1}}, std::array{teams_.reduced_items});
        locate();
        for (const Operand &input : earlier_.expression.inputs) cover(input.layout, ends);
        std::vector<std::vector<int>> passes = passes_of(expression_);
        for (std::vector<int> &folds : passes)
            std::erase_if(folds, [&](int node) { return std::ranges::count(earlier_.folds, node); });
        std::erase(passes, std::vector<int>());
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
            if (!earlier_.folds.empty()) rejoin();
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

    // `width_` for each fold.
    std::vector<Partial> begin_folds(const Expression &expression, const std::vector<int> &folds) {
        std::vector<Partial> partials;
        for (const int node : folds)
            for (Dim i = 0; i < width_; ++i) {
                const Op op = expression.nodes[node].op;
                partials.push_back({op, variable(c_type(arithmetic_), literal(identity_of(op), arithmetic_))});
            }
        return partials;
    }

    void accumulate(const Expression &expression, const std::vector<int> &folds, Batch &batch,
                    const std::vector<Partial> &partials) {
        for (auto &[evaluation, valid] : batch)
            for (const Partial *partial = partials.data(); const int node : folds) {
                const Texts values = evaluation.values(expression.nodes[node].arguments[0]);
                for (Dim i = 0; i < width_; ++i, ++partial) {
                    const Text sum =
                        join(partial->op, partial->value, width_ > 1 ? values[i] : join(partial->op, values));
                    line(partial->value, " = ", either(valid, sum, partial->value), ";");
                }
            }
    }

    void end_folds(const std::vector<int> &folds, std::vector<Partial> &partials, std::map<int, Texts> &totals) {
        meet(partials);
        for (size_t i = 0; i < partials.size(); ++i) totals[folds[i / width_]].push_back(partials[i].value);
    }

    void fold(const std::vector<int> &folds) {
        std::vector<Partial> partials = begin_folds(expression_, folds);
        std::vector<int> arguments(folds.size());
        std::ranges::transform(folds, arguments.begin(),
                               [&](int node) { return expression_.nodes[node].arguments[0]; });
        for_each_batch(arguments, [&](Batch &batch) { accumulate(expression_, folds, batch, partials); });
        end_folds(folds, partials, totals_);
    }

    // Joins the results that earlier kernels left for each chunk, while this one's inputs are on their way.
    void rejoin() {
        const Expression &joining = earlier_.expression;
        if (teams_.reduced_items <= teams_.members() * teams_.held)
            for_each_batch({expression_.nodes[earlier_.folds[0]].arguments[0]}, [](Batch &) {});
        Batch batch;
        for (Dim first = 0; first < teams_.chunks; first += teams_.inner * teams_.outer) {
            const Text chunk = index(outer_, " * ", teams_.inner, " + ", inner_, " + ", first);
            Point point = first_;
            point.back() = index("LESSER(", chunk, ", ", teams_.chunks - 1, ")");
            batch
                .emplace_back(Evaluation(*this, joining, {point, {0, width_}}, arithmetic_),
                              cat(chunk, " < ", teams_.chunks))
                .first.fetch();
        }
        std::map<int, Texts> totals;
        for (const std::vector<int> &folds : passes_of(joining)) {
            std::vector<Partial> partials = begin_folds(joining, folds);
            accumulate(joining, folds, batch, partials), end_folds(folds, partials, totals);
            for (const int node : folds)
                for (auto &item : batch) item.first.give_node(node, totals[node]);
        }
        for (size_t i = 0; i < earlier_.folds.size(); ++i) totals_[earlier_.folds[i]] = totals[joining.outputs[i].node];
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
        const bool alike = teams_.cluster > 1 || (teams_.chunks > 1 && !others.empty()); // in all of a team's blocks
        if (!summaries.empty())
            when(cat(valid_, " && ", inner_, " == 0 && ", outer_, " == 0", alike ? cat(" && ", part_, " == 0") : ""),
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
    const Joining earlier_;
    DataType arithmetic_;
    Dim width_; // the kept points of a thread
    Text inner_, slot_, outer_, part_, group_, count_, valid_;
    Point first_;
    Dim barrier_ = 0; // in shared memory, for the cluster's next meeting
    std::map<int, Texts> totals_;
};

// Where kept points are too few to fill the device: a kernel gives the folds' results for each chunk. If those are
// few, each block of the later kernels joins them again. Otherwise a small kernel does, and the outputs are Maps.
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
    const auto varies = [&](const Expression::Output &output) {
        return output.target.layout.varies_along(step.reduced_axes);
    };
    const auto with_chunk_axis = [&] {
        Reduce own = step;
        own.expression.for_each_operand([](Operand &operand) { operand.layout.axes.emplace_back(); });
        return own;
    };
    const bool rejoins = std::ranges::any_of(expression.outputs, varies)
                         && teams.chunks <= 2 * teams.inner * teams.outer
                         && 4 * teams.chunks * teams.chunks <= teams.reduced_items;
    const auto place_chunks = [&] {
        Operand results = place(teams.chunks);
        results.layout.axes.emplace_back(size);
        return results;
    };
    std::vector<std::vector<int>> passes = passes_of(expression);
    const Dim meetings = 5 * teams.threads() * bytes_of(type, step.reduced_axes & 1 ? 1 : teams.vector.count);
    const bool together = passes.size() == 2 && passes[0].size() * passes[1].size() == 1
                          && meetings <= generation.hardware.shared_bytes
                          && Splitter::can_split_together(expression, passes[0][0], passes[1][0]);
    if (together) passes = {{passes[0][0], passes[1][0]}};

    Joining joining;
    for (const std::vector<int> &folds : passes) {
        const Joining earlier = joining;
        Reduce local = with_chunk_axis();
        local.expression.outputs.clear();
        Splitter splitter(local.expression, joining, place_chunks);
        if (together)
            splitter.split_together(folds[0], folds[1]);
        else
            for (const int node : folds) splitter.split(node);
        ReduceWriter(generation, local, space, teams, earlier).write();
        if (rejoins) continue;

        for (size_t i = 0; const int node : joining.folds) {
            expression.nodes[node] = {.op = Op::input, .input = int(expression.inputs.size())};
            (joining.expression.outputs[i++].target = expression.inputs.emplace_back(place(1)))
                .layout.axes.emplace_back();
        }
        Reduce second{kept, 1U << kept.size(), std::exchange(joining, {}).expression};
        second.ranges.push_back({0, teams.chunks});
        generate(std::move(second), generation);
    }
    if (rejoins) return ReduceWriter(generation, with_chunk_axis(), space, teams, joining).write();
    for (const bool varying : {false, true}) {
        Map map{varying ? step.ranges : kept, expression};
        std::erase_if(map.expression.outputs,
                      [&](const Expression::Output &output) { return varies(output) != varying; });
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
