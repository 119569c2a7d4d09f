#include "gpu/attention/writer.hpp"

#include <oneapi/dnnl/dnnl_debug.h>

namespace spinel::gpu {

AttentionWriter::AttentionWriter(const OnlineAttention &step, const AttentionShape &shape, Generation &generation,
                                 const char *form, Dim threads)
    : Writer(generation, form, threads),
      step(step),
      shape(shape),
      scores_element(elements_for(step.scores, Instruction::mma, generation.hardware).value().a),
      values_element(elements_for(step.result, Instruction::mma, generation.hardware).value().a),
      queries(size(step.scores.m)),
      keys(size(step.scores.n)) {
    cover(dequantized(step.scores.a), space_of(step.scores, step.scores.m, step.scores.k));
    for (const Contract *product : {&step.scores, &step.result}) {
        cover(dequantized(product->b), space_of(*product, product->n, product->k));
        cover(product->epilogue, space_of(*product, product->m, product->n));
    }
    cover({0, {volume(step.result.batch) * step.result.m * step.result.n}}, std::array{shape.parts});
}

// Tiles take a few items of the batch at a time, whose keys and values stay in the cache. The last rows come first,
// since a causal mask leaves them the most work.
AttentionWriter::Tile AttentionWriter::locate(const Text &number) {
    constexpr Dim cached_bytes = 16 << 20;
    const Dim items = volume(step.scores.batch);
    Dim together = step.reach && step.scores.m > shape.rows
                       ? std::clamp<Dim>(cached_bytes / (2 * step.scores.n * (step.scores.k + step.result.n)), 1, items)
                       : 1;
    while (items % together) --together;
    Numeral place(*this, number);
    Tile tile{Texts(step.scores.batch.size()), place.take(shape.parts), {}};
    const Text within = place.take(together), down = index("(", queries, " + ", shape.rows - 1, ") / ", shape.rows);
    tile.row = index("(", down, " - 1 - (uidx)", place.rest(), " % ", down, ") * ", shape.rows);
    Numeral item(*this, index("(uidx)", place.rest(), " / ", down, " * ", together, " + ", within));
    for (size_t axis = tile.batch.size(); axis-- > 0;) tile.batch[axis] = item.take(step.scores.batch[axis]);
    return tile;
}

// A part that has no blocks of its own takes one whose weights are all 0.
void AttentionWriter::find_blocks(const Tile &tile) {
    const auto blocks = [&](const Operand &columns, const char *extreme, Dim rounding) {
        if (!columns) return index("(", keys, " + ", rounding, ") / ", shape.keys);
        Text found;
        for (Dim i = 0; i < shape.rows; i += 32) {
            const Text row = index("LESSER(", tile.row, " + (THREAD & 31) + ", i, ", ", queries, " - 1)");
            const Text own = load_value(columns, point_at(tile.batch, row, "0"), dnnl_f32);
            found = i ? let("float", cat(extreme, "(", found, ", ", own, ")")) : own;
        }
        for (int mask = 16; mask; mask /= 2)
            found = variable("float", cat(extreme, "(", found, ", SHUFFLE_XOR(", found, ", ", mask, "))"));
        return index("((idx)fmax(fmin(", found, ", (float)", keys, "), 0.f) + ", rounding, ") / ", shape.keys);
    };
    const Text all = blocks(step.reach, "fmax", shape.keys - 1), plain = blocks(step.unmasked, "fmin", 0);
    const Text share = index("(", all, " + ", shape.parts - 1, ") / ", shape.parts);
    line("first = LESSER(", tile.part, " * ", share, ", ", all, "), plain_end = ", plain, ";");
    line("end = GREATER(LESSER(first + ", share, ", ", all, "), first + 1);");
}

void AttentionWriter::declare_rows() {
    const Expression &epilogue = step.scores.epilogue;
    const auto varying = [&](unsigned axis) {
        return epilogue.depending_on([&](const Operand &input) {
            return input.buffer == Operand::accumulator || input.layout.varies_along(1U << axis);
        });
    };
    const std::vector<bool> by_row = varying(step.scores.batch.size()),
                            by_column = varying(step.scores.batch.size() + 1);
    for (size_t i = 0; i < epilogue.nodes.size(); ++i)
        for (const int argument : epilogue.nodes[i].arguments)
            if (argument != Expression::none && by_column[i] && !by_column[argument] && !by_row_.contains(argument))
                for (int half = 0; half <= by_row[argument]; ++half)
                    by_row_[argument].push_back(variable("float", "0"));
    line("float peak[2] = {0}, total[2] = {0};");
}

Text AttentionWriter::own_row(const Text &row, int half) { return index(row, " + (THREAD >> 2 & 7) + ", 8 * half); }

void AttentionWriter::start_rows(const Tile &tile, const Text &row) {
    for (const auto &[node, names] : by_row_)
        for (int half = 0; const Text &name : names) {
            const Point point =
                point_at(tile.batch, index("LESSER(", own_row(row, half++), ", ", queries, " - 1)"), "0");
            line(name, " = ", Evaluation(*this, step.scores.epilogue, {point}).values(node)[0], ";");
        }
    line("peak[0] = peak[1] = -0x1.fffffep127f, total[0] = total[1] = 0;"); // so that hidden scores weigh 0, not NaN
}

void AttentionWriter::evaluate_scores(const Tile &tile, const Text &row, int node, bool at_edge) {
    const Expression &epilogue = step.scores.epilogue;
    const Dim run = power_dividing(step.scores.n, 2);
    const Text first = index(variable("const idx", "block"), " * ", shape.keys, " + (THREAD & 3) * 2"),
               counted = let("float", first), left = index(keys, " - ", first);
    for (Dim i = 0; i < shape.keys / 2; i += run) {
        const Dim delta = i / 4 * 8 + i % 2;
        const int half = int(i / 2 % 2);
        const Index column =
            at_edge ? index("LESSER(", first, " + ", delta, ", ", keys, " - ", run, ")") : Index(first, delta);
        Evaluation evaluation(
            *this, epilogue,
            {point_at(tile.batch, index("LESSER(", own_row(row, half), ", ", queries, " - 1)"), column),
             {int(tile.batch.size()) + 1, run}});
        Texts scores, numbers;
        for (Dim j = 0; j < run; ++j)
            scores.push_back(cat("scores[", i / 4, "][", i % 4 + j, "]")), numbers.push_back(plus(counted, delta + j));
        evaluation.give(Operand::accumulator, scores);
        for (int own = 0; step.counting && own < std::ssize(epilogue.nodes); ++own)
            if (epilogue.input_at(own) == step.counting) evaluation.give_node(own, numbers);
        for (const auto &[own, names] : by_row_) evaluation.give_node(own, {names[half % names.size()]});
        for (Dim j = 0; const Text &value : evaluation.values(node))
            line(scores[j], " = ", either(at_edge ? cat(delta + j, " < ", left) : "", value, "as_float(0xff800000u)"),
                 ";"),
                ++j;
    }
}

// A positive factor of the scores, the gain, joins the multiplication in the exponent.
void AttentionWriter::weigh(const Tile &tile, const Text &row) {
    const Expression &epilogue = step.scores.epilogue;
    const Expression::Node &last = epilogue.nodes[step.unmasked_node];
    const Texts *gains = nullptr;
    for (const int side : {0, 1})
        if (last.op == Op::multiply && epilogue.input_at(last.arguments[side]).buffer == Operand::accumulator
            && by_row_.contains(last.arguments[!side]))
            gains = &by_row_[last.arguments[!side]];
    line("float gain[2] = {1, 1}, factor[2];");
    when(both("block < plain_end", gains ? cat(gains->front(), " > 0 && ", gains->back(), " > 0") : ""), [&] {
        gains ? line("gain[0] = ", gains->front(), ", gain[1] = ", gains->back(), ";")
              : evaluate_scores(tile, row, step.unmasked_node, false);
    });
    block("else", [&] { evaluate_scores(tile, row, step.masked_node, true); });

    const auto each = [&](const char *statement) {
        line("UNROLL for (int j = 0; j < ", shape.keys / 4, "; ++j) { float x = scores[j / 2][2 * h + j % 2]; ",
             statement, " scores[j / 2][2 * h + j % 2] = x; }");
    };
    const auto for_both_rows = [&](FunctionRef<void()> body) { block("UNROLL for (int h = 0; h < 2; ++h)", body); };
    // The peak lags by up to 5, so that the sums seldom need scaling.
    line("float shift[2];");
    for_both_rows([&] {
        line("float tops[4];");
        each("tops[j % 4] = j < 4 ? x : fmax(tops[j % 4], x);");
        line("float top = fmax(fmax(tops[0], tops[1]), fmax(tops[2], tops[3])) * gain[h];");
        line("top = fmax(top, SHUFFLE_XOR(top, 1)), top = fmax(top, SHUFFLE_XOR(top, 2));");
        line("shift[h] = top > peak[h] + 5 ? top : peak[h];");
        line("factor[h] = quick_exp2((peak[h] - shift[h]) * 1.44269504f), peak[h] = shift[h];");
    });
    // Far from 0, the product must be rounded as it was for the peak.
    when("fmax(fabs(shift[0]), fabs(shift[1])) > 1024", [&] {
        for_both_rows([&] {
            each("x = fma(x, gain[h], 0.f) - shift[h];");
            line("gain[h] = 1, shift[h] = 0;");
        });
    });
    for_both_rows([&] {
        line("float parts[2] = {total[h] * factor[h], 0};");
        each("parts[j % 2] += x = quick_exp2(fma(x, gain[h] * 1.44269504f, shift[h] * -1.44269504f));");
        line("total[h] = parts[0] + parts[1];");
    });
}

Text AttentionWriter::weights_word(Dim number) const {
    const Text pair = cat("scores[", number / 2, "][");
    return cat("to_", dnnl_dt2str(values_element), "_pair(", pair, number % 2 * 2, "], ", pair, number % 2 * 2 + 1,
               "])");
}

void AttentionWriter::store_rows(const Tile &tile, const Text &row, const char *peak, const char *total,
                                 FunctionRef<Text(Dim)> sum) {
    const Dim width = step.result.n, run = power_dividing(width, 2);
    const Text first = index("(THREAD & 3) * 2");
    for (int half = 0; half < 2; ++half) {
        Text all = cat(total, "[", half, "]");
        for (const int mask : {1, 2}) all = variable("float", cat(all, " + SHUFFLE_XOR(", all, ", ", mask, ")"));
        const Text y = own_row(row, half);
        when(cat(y, " < ", queries), [&] {
            for (Dim i = 0; i < round_up(width, 8) / 4; i += run) {
                const Dim delta = i / 2 * 8 + i % 2;
                const bool at_edge = delta + 6 >= width;
                Point point = point_at(
                    tile.batch, y,
                    at_edge ? index("LESSER(", first, " + ", delta, ", ", width - run, ")") : Index(first, delta));
                point.emplace_back(tile.part);
                Expression epilogue = step.result.epilogue;
                std::erase_if(epilogue.outputs, [&](const Expression::Output &output) {
                    return i > 0 && output.target.layout.axes[tile.batch.size() + 1].is(0);
                });
                Evaluation evaluation(*this, epilogue, {point, {int(tile.batch.size()) + 1, run}});
                Texts sums;
                for (Dim j = 0; j < run; ++j) sums.push_back(sum(i / 2 * 4 + 2 * half + i % 2 + j));
                evaluation.give(Operand::accumulator, sums), evaluation.give(OnlineAttention::totals, {all});
                evaluation.give(OnlineAttention::peaks, {cat(peak, "[", half, "]")});
                evaluation.store(at_edge ? cat(first, " + ", delta, " < ", width) : "");
            }
        });
    }
}

} // namespace spinel::gpu
