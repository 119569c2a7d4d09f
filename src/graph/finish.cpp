// What happens to a partition's steps once they are all known.
#include "graph/builder.hpp"

namespace spinel::graph {
namespace {

// The steps from the first use of each temporary to the last.
std::map<int, Range> lifetimes(std::vector<Step> &steps) {
    std::map<int, Range> lives;
    for (Dim index = 0; Step & step : steps) {
        for_each_operand(step, [&](const Operand &operand) {
            if (operand.buffer >= Draft::first_temporary)
                lives.try_emplace(operand.buffer, Range{index, 0}).first->second.end = index + 1;
        });
        ++index;
    }
    return lives;
}

// Whether each row depends on the same row of the steps before it alone, and pointers can move from row to row.
bool has_separate_rows(Attention &step) {
    std::vector<Operand> written;
    for (const Expression *expression : {&step.scores.epilogue, &step.weights.expression, &step.result.epilogue}) {
        if (std::ranges::any_of(expression->nodes, is_random, &Expression::Node::op)) return false;
        for (const Expression::Output &output : expression->outputs) written.push_back(output.target);
    }
    bool separate = true;
    for (Contract *product : {&step.scores, &step.result})
        for_each_operand(product->b, [&](const Operand &operand) {
            separate &= !std::ranges::count(written, operand.buffer, &Operand::buffer);
        });
    Step whole = step;
    for_each_operand(whole, [&](const Operand &operand) {
        for (const Operand &other : written) separate &= other.buffer != operand.buffer || other == operand;
        for (size_t axis = 0; operand && axis < step.scores.batch.size(); ++axis)
            separate &=
                operand.layout.axes[axis].affine() && operand.layout.axes[axis].stride * bits_of(operand.type) % 8 == 0;
    });
    const auto has_even_rows = [&](const Operand &operand) {
        const Axis &rows = operand.layout.axes.end()[-2];
        separate &= rows.affine() && rows.stride * bits_of(operand.type) % 8 == 0;
    };
    for_each_operand(step.scores.a, has_even_rows), for_each_operand(step.result.a, has_even_rows);
    for (Expression *expression : {&step.scores.epilogue, &step.weights.expression, &step.result.epilogue})
        expression->for_each_operand(has_even_rows);
    return separate;
}

// Whether fewer columns give the same result, where the weights of the rest are 0.
bool can_narrow(Attention &step) {
    const auto is_local = [&](const Expression::Output &output) {
        return output.target.layout.axes.back().is(0) || std::ranges::count(step.locals, output.target.buffer);
    };
    bool ungrouped = true;
    for_each_operand(step.result.b, [&](const Operand &operand) {
        ungrouped &= operand.buffer == step.result.b.values.buffer || operand.layout.axes.back().is(0);
    });
    return ungrouped && std::ranges::all_of(step.scores.epilogue.outputs, is_local)
           && std::ranges::all_of(step.weights.expression.outputs, is_local);
}

void join_attention(Draft &draft) {
    std::vector<Step> &steps = draft.plan.steps;
    for (Dim first = 0; first + 2 < std::ssize(steps); ++first) {
        const auto *scores = std::get_if<Contract>(&steps[first]), *result = std::get_if<Contract>(&steps[first + 2]);
        const auto *weights = std::get_if<Reduce>(&steps[first + 1]);
        if (!scores || !weights || !result) continue;
        Dims dims = scores->batch;
        dims.insert(dims.end(), {scores->m, scores->n});
        if (volume(dims) == 0 || weights->ranges != whole(dims) || weights->reduced_axes != 1U << (dims.size() - 1)
            || std::tie(result->batch, result->m, result->k) != std::tie(scores->batch, scores->m, scores->n))
            continue;
        Attention step{*scores, *weights, *result, {}};
        if (!has_separate_rows(step)) continue;
        const std::map<int, Range> lives = lifetimes(steps);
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
        if (step.locals.empty()) continue;
        if (can_narrow(step)) step.reach = draft.reaches[result->a.values.buffer];
        for (const int local : step.locals) draft.temporaries[local - Draft::first_temporary] = -1;
        steps[first] = std::move(step);
        steps.erase(steps.begin() + first + 1, steps.begin() + first + 3);
    }
}

// Each takes the lowest place that is free for as long as it lives.
void place_temporaries(Draft &draft) {
    struct Placed {
        Range bytes, life;
    };
    Allotment &scratch = draft.plan.scratch;
    const Dim start = scratch.bytes;
    std::vector<Placed> placed; // by address
    std::map<int, Dim> addresses;
    for (const auto &[buffer, life] : lifetimes(draft.plan.steps)) {
        const Dim bytes = draft.temporaries[buffer - Draft::first_temporary], size = round_up(bytes, 64);
        if (bytes < 0) continue;
        Dim address = start;
        for (const Placed &other : placed)
            if (other.life.begin < life.end && life.begin < other.life.end
                && other.bytes.begin < checked_sum(address, size))
                address = std::max(address, other.bytes.end);
        const Range own{address, checked_sum(address, size)};
        placed.insert(
            std::ranges::upper_bound(placed, address, {}, [](const Placed &other) { return other.bytes.begin; }),
            {own, life});
        addresses[buffer] = address, scratch.bytes = std::max(scratch.bytes, own.end);
    }
    for (Step &step : draft.plan.steps)
        for_each_operand(step, [&](Operand &operand) {
            if (const auto found = addresses.find(operand.buffer); found != addresses.end())
                operand.buffer = scratch.buffer,
                operand.layout.offset += checked_product(found->second, 8) / bits_of(operand.type);
        });
}

} // namespace

void finish(Draft &draft, bool attends) {
    if (attends) join_attention(draft);
    place_temporaries(draft);
}

} // namespace spinel::graph
