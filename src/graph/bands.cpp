// Keeps matrices of scores out of memory: the steps that write and read them run for a band of rows at a time.
#include "graph/builder.hpp"
#include "ops/steps.hpp"

namespace spinel::graph {
namespace {

Dims results_of(const Contract &product) {
    Dims dims = product.batch;
    dims.insert(dims.end(), {product.m, product.n});
    return dims;
}

// With its last two axes exchanged.
Operand turned(Operand operand) {
    std::swap(operand.layout.axes.back(), operand.layout.axes.end()[-2]);
    return operand;
}

// Null for a step of another form.
Expression *expression_of(Step &step) {
    if (auto *map = std::get_if<Map>(&step)) return &map->expression;
    if (auto *reduce = std::get_if<Reduce>(&step)) return &reduce->expression;
    auto *product = std::get_if<Contract>(&step);
    return product ? &product->epilogue : nullptr;
}

// A step over the batch and the rows of the scores.
struct Member {
    Step step;
    bool sums_rows = false; // a product whose K is those rows

    // `rows` is the operand's axis for those rows, or -1.
    void for_each_operand(FunctionRef<void(Operand &, int rows)> visit) {
        const auto with = [&](int from_end) {
            return [&visit, from_end](Operand &operand) {
                visit(operand, from_end ? int(operand.layout.axes.size()) - from_end : -1);
            };
        };
        if (auto *product = std::get_if<Contract>(&step)) {
            spinel::for_each_operand(product->a, with(sums_rows ? 1 : 2));
            spinel::for_each_operand(product->b, with(sums_rows));
        }
        expression_of(step)->for_each_operand(with(sums_rows ? 0 : 2));
    }
};

// Whether each row depends on the same row of earlier members alone, and offsets can move from row to row.
bool have_separate_rows(std::span<Member> members, const Dims &dims) {
    std::multimap<int, Operand> written;
    bool separate = true;
    for (auto &[step, sums_rows] : members) {
        if (const auto *product = std::get_if<Contract>(&step))
            separate &= product->a.unfolded.empty() && product->b.unfolded.empty()
                        && std::ranges::equal(product->batch, Shape(dims).first(dims.size() - 2))
                        && (sums_rows ? product->k : product->m) == dims.end()[-2]
                        && (!sums_rows || product->accumulator_type() == dnnl_f32);
        else if (const auto *reduce = std::get_if<Reduce>(&step))
            separate &= reduce->ranges == whole(dims) && reduce->reduced_axes == 1U << (dims.size() - 1);
        else
            separate &= std::holds_alternative<Map>(step) && std::get<Map>(step).ranges == whole(dims);
        if (!separate) return false;
        for (const Expression::Output &output : expression_of(step)->outputs)
            written.emplace(output.target.buffer, output.target);
    }
    std::map<int, int> uses;
    for (Member &member : members)
        member.for_each_operand([&](const Operand &operand, int rows) {
            const std::vector<Axis> &axes = operand.layout.axes;
            for (int axis = 0; axis < std::ssize(axes); ++axis)
                if (axis + 2 < std::ssize(axes) || axis == rows)
                    separate &= axes[axis].affine() && axes[axis].stride * bits_of(operand.type) % 8 == 0;
            for (auto [own, end] = written.equal_range(operand.buffer); own != end; ++own)
                separate &= own->second == (rows + 1 == std::ssize(axes) ? turned(operand) : operand);
            if (written.contains(operand.buffer)) uses[operand.buffer] += rows < 0 ? 1 << 16 : 1;
        });
    // What does not go by rows is complete only at the end, so its one use is to be written.
    return separate && std::ranges::all_of(uses, [](const auto &entry) { return entry.second <= 1 << 16; });
}

// Whether fewer columns give the same result, where the weights of the rest are 0.
bool can_narrow(Attention &step) {
    const auto is_local = [&](const Expression::Output &output) {
        return output.target.layout.axes.back().is(0) || std::ranges::count(step.locals, output.target.buffer);
    };
    return std::ranges::all_of(step.scores.epilogue.outputs, is_local)
           && std::ranges::all_of(step.weights.expression.outputs, is_local);
}

// For a Reduce that is known to be a softmax of something.
bool reads_scores_alone(const Attention &step) {
    const Expression &weights = step.weights.expression;
    const auto is_local = [&](const Operand &operand) { return std::ranges::count(step.locals, operand.buffer) > 0; };
    return step.scores.epilogue.outputs.size() == 1 && weights.nodes[1].op == Op::fold_max
           && weights.input_at(0) == step.scores.epilogue.outputs[0].target && is_local(weights.inputs[0])
           && is_local(step.result.a.values) && is_local(weights.outputs.back().target);
}

// The steps that use some dense temporaries of one shape, and those between them that must come before or after.
class Banding {
public:
    Banding(Draft &draft, const std::map<int, Range> &lives, Dim first)
        : draft_(draft), dims_(results_of(std::get<Contract>(draft.plan.steps[first]))) {
        std::vector<Step> &steps = draft.plan.steps;
        for (span_ = {first, first + 1}; first < span_.end; ++first) {
            const Expression *expression = expression_of(steps[first]);
            for (size_t i = 0; expression && i < expression->outputs.size(); ++i)
                if (const Operand &target = expression->outputs[i].target;
                    lives.contains(target.buffer) && lives.at(target.buffer).begin == first && is_dense(target)
                    && scores_.emplace(target.buffer, target.type).second)
                    span_.end = std::max(span_.end, lives.at(target.buffer).end),
                    bytes += bytes_of(target.type, volume(dims_));
        }
    }

    Dim bytes = 0;

    // Returns the number of the step that follows, or 0 if nothing could be done.
    Dim cut(Dim band_bytes) {
        if (!sort_steps() || !have_separate_rows(members_, dims_)) return 0;
        const Shape outer = Shape(dims_).first(dims_.size() - 1);
        Dim length = std::max<Dim>(band_bytes / (bytes / volume(outer)), 64);
        for (axis_ = outer.size() - 1; axis_ > 0 && outer[axis_] <= length; --axis_) length /= outer[axis_];
        length = ceil_div(outer[axis_], ceil_div(outer[axis_], length));
        length = std::min(round_up(length, cuts_rows() ? 64 : 1), outer[axis_]);
        for (const auto &[buffer, type] : scores_)
            draft_.temporaries[buffer - Draft::first_temporary] =
                bytes_of(type, length * volume(Shape(dims_).subspan(axis_ + 1)));

        std::vector<Range> band = whole(dims_);
        std::vector<Operand> sums(members_.size());
        for (Dim item = 0; item < volume(outer.first(axis_)); ++item) {
            Dim rest = item;
            for (size_t axis = axis_; axis-- > 0; rest /= outer[axis])
                band[axis] = {rest % outer[axis], rest % outer[axis] + 1};
            for (Dim from = 0; from < outer[axis_]; from += length) {
                band[axis_] = Range{0, outer[axis_]}.slice(from, length);
                for (size_t i = 0; i < members_.size(); ++i) before_.push_back(narrowed(members_[i], band, sums[i]));
            }
        }
        std::vector<Step> &steps = draft_.plan.steps;
        const Dim next = span_.begin + std::ssize(before_);
        std::ranges::move(after_, std::back_inserter(before_));
        steps.insert(steps.erase(steps.begin() + span_.begin, steps.begin() + span_.end),
                     std::make_move_iterator(before_.begin()), std::make_move_iterator(before_.end()));
        return next;
    }

private:
    bool is_dense(const Operand &operand) const {
        return bits_of(operand.type) >= 8 && operand == operand_of(operand.buffer, plain_desc(dims_, operand.type));
    }
    bool cuts_rows() const { return axis_ + 2 == dims_.size(); }

    bool sort_steps() {
        std::set<int> read[2], written[2]; // by the members so far, and by the steps that follow them
        for (Dim index = span_.begin; index < span_.end; ++index) {
            Step step = draft_.plan.steps[index];
            const Expression *expression = expression_of(step);
            if (!expression) return false;
            std::set<int> uses, writes;
            for_each_operand(step, [&](const Operand &operand) {
                if (operand.buffer >= 0) uses.insert(operand.buffer);
            });
            for (const Expression::Output &output : expression->outputs) writes.insert(output.target.buffer);
            const auto follows = [&](int group) {
                return std::ranges::any_of(uses, [&](int own) {
                    return written[group].contains(own) || (writes.contains(own) && read[group].contains(own));
                });
            };
            const bool member = std::ranges::any_of(uses, [&](int own) { return scores_.contains(own); });
            if (member && follows(1)) return false;
            if (!member && !follows(0) && !follows(1)) {
                before_.push_back(std::move(step));
                continue;
            }
            read[!member].merge(uses), written[!member].merge(writes);
            const auto *product = std::get_if<Contract>(&step);
            const bool sums_rows = product
                                   && (scores_.contains(product->b.values.buffer)
                                       || (scores_.contains(product->a.values.buffer) && !is_dense(product->a.values)));
            member ? members_.push_back({std::move(step), sums_rows}) : after_.push_back(std::move(step));
        }
        return true;
    }

    // A product along the rows keeps its `sums` from band to band.
    Step narrowed(Member member, const std::vector<Range> &band, Operand &sums) {
        const size_t batch = band.size() - 2;
        member.for_each_operand([&](Operand &operand, int rows) {
            if (scores_.contains(operand.buffer)) return;
            Layout &layout = operand.layout;
            for (size_t axis = 0; axis < batch; ++axis) layout.offset += layout.axes[axis].offset(band[axis].begin);
            if (rows >= 0) layout.offset += layout.axes[rows].offset(band[batch].begin);
        });
        Dims extents(band.size());
        std::ranges::transform(band, extents.begin(), &Range::size);
        if (auto *map = std::get_if<Map>(&member.step)) map->ranges = whole(extents);
        if (auto *reduce = std::get_if<Reduce>(&member.step)) reduce->ranges = whole(extents);
        auto *product = std::get_if<Contract>(&member.step);
        if (!product) return member.step;
        product->batch.assign(extents.begin(), extents.end() - 2);
        (member.sums_rows ? product->k : product->m) = extents[batch];
        if (!member.sums_rows || extents[batch] == dims_[batch]) return member.step;

        if (const MemoryDesc desc = plain_desc(results_of(*product), dnnl_f32); !sums)
            sums = operand_of(draft_.add_temporary(Dim(size_in_bytes(desc))), desc);
        const Expression last = std::exchange(product->epilogue, {});
        Value total = ops::load_results(product->epilogue, band.size(), dnnl_f32);
        if (band[batch].begin > 0) total = total + product->epilogue.load(sums);
        band[batch].end < dims_[batch] ? product->epilogue.store(sums, total)
                                       : product->epilogue.append(last, {{Operand::accumulator, total}});
        return member.step;
    }

    Draft &draft_;
    Dims dims_;
    Range span_;
    std::map<int, DataType> scores_;
    std::vector<Member> members_;
    std::vector<Step> before_, after_;
    size_t axis_ = 0; // a band has one index of the axes before it, and all of those after it
};

} // namespace

void join_attention(Draft &draft, const Engine &engine) {
    std::vector<Step> &steps = draft.plan.steps;
    for (Dim first = 0; first + 2 < std::ssize(steps); ++first) {
        const auto *scores = std::get_if<Contract>(&steps[first]), *result = std::get_if<Contract>(&steps[first + 2]);
        const auto *weights = std::get_if<Reduce>(&steps[first + 1]);
        if (!scores || !weights || !result) continue;
        Dims dims = results_of(*scores);
        std::array members{Member{*scores}, Member{*weights}, Member{*result}};
        const auto draws = [](Member &member) {
            return std::ranges::any_of(expression_of(member.step)->nodes, is_random, &Expression::Node::op);
        };
        if (volume(dims) == 0 || result->k != scores->n || !have_separate_rows(members, dims)
            || std::ranges::any_of(members, draws))
            continue;
        Attention step{*scores, *weights, *result, {}};
        const std::map<int, Range> lives = draft.lifetimes();
        for (const Expression *expression : {&scores->epilogue, &weights->expression})
            for (const Expression::Output &output : expression->outputs) {
                const Operand &target = output.target;
                dims.back() = target.layout.axes.back().is(0) ? 1 : scores->n;
                const auto life = lives.find(target.buffer);
                if (life != lives.end() && life->second.begin >= first && life->second.end <= first + 3
                    && !std::ranges::count(step.locals, target.buffer)
                    && target == operand_of(target.buffer, plain_desc(dims, target.type)))
                    step.locals.push_back(target.buffer);
            }
        Masking masking;
        if (const auto found = draft.softmaxes.find(result->a.values.buffer); found != draft.softmaxes.end()) {
            step.softmax = reads_scores_alone(step), step.guarded = found->second.guarded;
            if (can_narrow(step)) masking = found->second;
        }
        step.reach = masking.reach, step.unmasked = masking.unmasked, step.counting = masking.counting;
        if (step.locals.empty() || !engine.accepts(step)) continue;
        for (const int local : step.locals) draft.temporaries[local - Draft::first_temporary] = -1;
        steps[first] = std::move(step);
        steps.erase(steps.begin() + first + 1, steps.begin() + first + 3);
        if (masking.search) steps.emplace(steps.begin(), std::move(*masking.search)), ++first;
    }
}

// A band stays in the last cache. It grows to keep the steps few, but past the size of the ports only to bound them.
void take_in_bands(Draft &draft, const Engine &engine, Dim port_bytes) {
    constexpr Dim usual_bands = 512, most_bands = 4096;
    const Dim cached = (engine.kind() == dnnl_cpu ? 4 : 32) << 20;
    std::map<int, Range> lives = draft.lifetimes();
    for (Dim first = 0; first < std::ssize(draft.plan.steps); ++first) {
        if (!std::holds_alternative<Contract>(draft.plan.steps[first])) continue;
        Banding banding(draft, lives, first);
        if (banding.bytes <= std::max(cached, port_bytes)) continue;
        const Dim grown = std::clamp(port_bytes, banding.bytes / most_bands, banding.bytes / usual_bands);
        if (const Dim next = banding.cut(std::max(cached, grown))) first = next - 1, lives = draft.lifetimes();
    }
}

} // namespace spinel::graph
