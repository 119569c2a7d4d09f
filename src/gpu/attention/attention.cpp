// Attention: the rewriting around its kernels, into their form and for keys that several tiles share.
#include "gpu/attention/writer.hpp"

namespace spinel::gpu {
namespace {

Value load_given(Expression &expression, const Contract &product, int buffer) {
    return expression.load({buffer, dnnl_f32, {0, std::vector<Axis>(product.batch.size() + 2)}});
}

// Each part stores its sums, peaks and totals. Returns the Map that joins them and runs the epilogue.
Map store_parts(Contract &result, Dim parts, Generation &generation) {
    const Dims dims = space_of(result, result.m, result.n);
    const Expression epilogue = std::exchange(result.epilogue, {});
    Map joining{whole(dims), {}};
    const auto passed = [&](int buffer, Dim columns) {
        Dims own = space_of(result, result.m, columns);
        own.insert(own.begin(), parts);
        Operand place = generation.workspace.place(own, dnnl_f32);
        std::ranges::rotate(place.layout.axes, place.layout.axes.begin() + 1);
        result.epilogue.store(place, load_given(result.epilogue, result, buffer));
        const Dim stride = place.layout.axes.back().stride;
        place.layout.axes.pop_back();
        std::vector<Value> values;
        for (Dim part = 0; part < parts; ++part, place.layout.offset += stride)
            values.push_back(joining.expression.load(place));
        return values;
    };
    const std::vector<Value> peaks = passed(OnlineAttention::peaks, 1), totals = passed(OnlineAttention::totals, 1),
                             sums = passed(Operand::accumulator, result.n);
    Value peak = peaks[0], total = joining.expression.constant(0), sum = total;
    for (const Value own : peaks) peak = apply(Op::max, peak, own);
    for (Dim part = 0; part < parts; ++part) {
        const Value factor = apply(Op::exp, peaks[part] - peak);
        total = multiply_add(totals[part], factor, total), sum = multiply_add(sums[part], factor, sum);
    }
    joining.expression.append(
        epilogue, {{Operand::accumulator, sum}, {OnlineAttention::peaks, peak}, {OnlineAttention::totals, total}});
    return joining;
}

// Copies a side that the copy engine cannot read into a form that it can, with the same type of element.
void stage(const Contract &product, Contract::Side &side, Dim rows, Generation &generation) {
    if (feeds_hopper(product, side, generation)) return;
    Map copy{{}, dequantized(side)};
    Dims dims = space_of(product, rows, product.k);
    for (size_t axis = 0; axis < product.batch.size(); ++axis)
        if (std::ranges::all_of(copy.expression.inputs,
                                [&](const Operand &own) { return own.layout.axes[axis].is(0); }))
            dims[axis] = 1;
    copy.ranges = whole(dims), dims.back() = round_up(dims.back(), 8);
    side = {generation.workspace.place(dims, elements_for(product, Instruction::mma, generation.hardware).value().a)};
    copy.expression.store(side.values, {&copy.expression, int(copy.expression.nodes.size()) - 1});
    generate(std::move(copy), generation);
}

// The fewest parts that fill the device about as well as any, with a few blocks in each.
Dim parts_for(const OnlineAttention &step, const AttentionShape &shape, Dim places) {
    const auto time = [&](Dim parts) {
        return ceil_div(shape.tiles(step) * parts, places) * (ceil_div(ceil_div(step.scores.n, shape.keys), parts) + 2)
               + (parts > 1 ? 3 : 0);
    };
    Dim best = 1;
    for (Dim parts = 2; parts <= 32 && shape.tiles(step) < 2 * places; ++parts)
        if (time(parts) * 16 < time(best) * 15) best = parts;
    return best;
}

} // namespace

OnlineAttention::OnlineAttention(const Attention &step) : scores(step.scores), result(step.result) {
    Expression by_row = step.weights.expression, &last = result.epilogue = {};
    by_row.outputs.erase(by_row.outputs.end() - 2); // the weights
    last.append(by_row, [&](const Expression::Node &node) -> std::optional<Value> {
        if (!is_fold(node.op)) return {};
        return load_given(last, result, node.op == Op::fold_max ? peaks : totals);
    });
    const Expression::Output factor = last.outputs.back();
    last.outputs.pop_back();
    last.append(step.result.epilogue, {{factor.target.buffer, {&last, factor.node}}});

    scores.epilogue = without_divisions(step.scores.epilogue);
    Expression &first = scores.epilogue;
    unmasked_node = masked_node = std::exchange(first.outputs, {})[0].node;
    const std::vector<bool> scored =
        first.depending_on([](const Operand &input) { return input.buffer == Operand::accumulator; });
    for (const int argument : first.nodes[masked_node].arguments)
        if (step.unmasked && argument != Expression::none && scored[argument]) unmasked_node = argument;

    // These pass for inputs while the batch is simplified.
    const std::pair<Operand *, const Operand *> kept[]{
        {&reach, &step.reach}, {&unmasked, &step.unmasked}, {&counting, &step.counting}};
    size_t next = first.inputs.size();
    for (const auto &[own, given] : kept)
        if (*given) first.inputs.push_back(*given);
    scores.simplify_batch(&result);
    for (const auto &[own, given] : kept)
        if (*given) *own = first.inputs[next++];
}

bool can_generate(const Attention &step, const Hardware &hardware) {
    const auto suits = [&](const Contract &product) {
        const std::optional<Elements> elements = elements_for(product, Instruction::mma, hardware);
        return elements && bits_of(elements->a) == 16 && product.k > 1 && product.n > 1
               && !product.epilogue.needs_f64();
    };
    return step.softmax && hardware.has_mma() && suits(step.scores) && suits(step.result)
           && mma_shape(OnlineAttention(step), hardware);
}

void generate(const Attention &step, Generation &generation) {
    OnlineAttention online(step);
    const Hardware &hardware = generation.hardware;
    if (Contract &scores = online.scores, &result = online.result; hardware.has_wgmma() && scores.m > 128) {
        stage(scores, scores.b, scores.n, generation), stage(scores, scores.a, scores.m, generation);
        stage(result, result.b, result.n, generation);
    }
    const std::optional<AttentionShape> on_hopper = hopper_shape(online, generation);
    AttentionShape shape = on_hopper ? *on_hopper : mma_shape(online, hardware).value();
    shape.parts = parts_for(online, shape, hardware.multiprocessors * (on_hopper ? 1 : 2));
    Map joining = shape.parts > 1 ? store_parts(online.result, shape.parts, generation) : Map();
    on_hopper ? write_hopper(online, shape, generation) : write_mma(online, shape, generation);
    generate(std::move(joining), generation);
}

} // namespace spinel::gpu
