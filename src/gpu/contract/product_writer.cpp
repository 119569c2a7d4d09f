#include "gpu/contract/product_writer.hpp"

#include <oneapi/dnnl/dnnl_debug.h>

namespace spinel::gpu {

bool reads_padding(const Contract::Unfolded &axis) {
    const Dim first = axis.coordinate.offset, across = (axis.taps - 1) * axis.tap_step;
    return first + std::min<Dim>(across, 0) < 0
           || first + (axis.positions - 1) * axis.step + std::max<Dim>(across, 0) >= axis.extent;
}

Dims space_of(const Contract &step, Dim rows, Dim columns) {
    Dims dims = step.batch;
    dims.insert(dims.end(), {rows, columns});
    return dims;
}

ProductWriter::ProductWriter(const Contract &step, const Strategy &strategy, Generation &generation, const char *form,
                             Dim threads)
    : Writer(generation, form, threads),
      step(step),
      strategy(strategy),
      elements(elements_for(step, strategy.instruction, generation.hardware).value()),
      rows_axis(int(step.batch.size())),
      columns_axis(rows_axis + 1),
      m(size(step.m)) {
    cover(dequantized(step.a), space_of(step, step.m, step.k));
    cover(dequantized(step.b), space_of(step, step.n, step.k));
    cover(step.epilogue, space_of(step, step.m, step.n));
    cover({0, {volume(step.batch) * step.m * step.n}}, std::array{strategy.split_k});
}

Point ProductWriter::Tile::at(const Index &first, const Index &second) const {
    Point point = point_at(batch, first, second);
    point.emplace_back(part);
    return point;
}

Dim ProductWriter::tiles() const {
    if (step.ends) return (step.m / strategy.tile_m + step.batch[0]) * ceil_div(step.n, strategy.tile_n);
    return ceil_div(step.m, strategy.tile_m * strategy.cluster) * ceil_div(step.n, strategy.tile_n) * strategy.split_k
           * volume(step.batch);
}

// Tiles go down the columns of a band of rows, so that those in flight share their sides in the cache.
ProductWriter::Tile ProductWriter::locate(const Text &number, const char *skip) {
    const Dim band = 8, height = strategy.tile_m * strategy.cluster, across = ceil_div(step.n, strategy.tile_n);
    const bool one_row = strategy.instruction == Instruction::streamed_mma && step.m <= height && !step.ends;
    const Text down = one_row ? "1"
                              : index("(", m, " + ", step.ends ? step.batch[0] * height : height - 1, ") / ", height),
               all = index(down, " * ", across);
    const bool single = strategy.split_k == 1 && step.batch.empty();
    Numeral within(*this, single ? number : index("(uidx)", number, " % ", all)),
        outside(*this, index("(uidx)", number, " / ", all));
    const Text place = within.take(band * across), top = index(within.rest(), " * ", band);
    const Text rows = one_row ? "1" : index("LESSER(", down, " - ", top, ", ", band, ")");

    Tile tile{Texts(step.batch.size()),
              outside.take(strategy.split_k),
              index("(", top, " + (uidx)", place, " % ", rows, ") * ", height),
              index("(uidx)", place, " / ", rows, " * ", strategy.tile_n),
              {},
              {}};
    for (size_t axis = step.batch.size(); axis-- > 0;) tile.batch[axis] = outside.take(step.batch[axis]);
    tile.end = m;
    if (step.ends) find_group(tile, skip);
    const Dim share = ceil_div(steps, strategy.split_k);
    tile.first_step = index(tile.part, " * ", share);
    tile.steps = index("LESSER(", steps, " - ", tile.first_step, ", ", share, ")");
    return tile;
}

// The tiles of group g are numbered from g + begin / tile_m on, which needs no sums over the groups before it. Any
// offsets leave a tile within the rows.
void ProductWriter::find_group(Tile &tile, const char *skip) {
    const Dim groups = step.batch[0];
    const auto end_of = [&](const Text &group) {
        const Text given = load_value(step.ends, {group}, dnnl_s32);
        return index("LESSER(GREATER(", given, ", 0), ", m, ")");
    };
    await_previous_kernel(false);
    Text group = "0", begin = "0";
    const auto first_row = [&](const Text &own, const Text &from) {
        return index("(", own, " + ", from, " / ", strategy.tile_m, ") * ", strategy.tile_m);
    };
    for (Dim leap = power_above(groups) / 2; leap > 0; leap /= 2) {
        const Text next = index("LESSER(", group, " + ", leap, ", ", groups - 1, ")"),
                   from = end_of(index(next, " - 1"));
        const Text passed = cat(first_row(next, from), " <= ", tile.row);
        group = index(either(passed, next, group)), begin = index(either(passed, from, begin));
    }
    tile.batch = {group}, tile.end = end_of(group);
    tile.row = index(begin, " + ", tile.row, " - ", first_row(group, begin));
    line("if (", tile.row, " >= ", tile.end, ") ", skip);
}

Text ProductWriter::depth_end(const Tile &tile) {
    return index("LESSER((", tile.first_step, " + ", tile.steps, ") * ", strategy.tile_k, ", ", step.k, ")");
}

Text ProductWriter::ptx_types(bool swapped) const {
    const auto name = [](DataType type) { return type == dnnl_f32 ? "tf32" : dnnl_dt2str(type); };
    return cat(dnnl_dt2str(elements.sums), ".", name(swapped ? elements.b : elements.a), ".",
               name(swapped ? elements.a : elements.b));
}

Text ProductWriter::mma(const Text &sums, const Texts &words) const {
    return cat("MMA(\"m16n8k", 256 / bits_of(elements.a), ".row.col.",
               ptx_types(strategy.instruction == Instruction::streamed_mma), ".", dnnl_dt2str(elements.sums),
               elements.sums == dnnl_s32 ? "\", \"+r\", " : "\", \"+f\", ", sums, ", ", joined(words, ", "), ");");
}

Texts rounded_for_mma(Code &code, Texts words, DataType element) {
    for (Text &word : words)
        if (element == dnnl_f32) word = code.let("u32", cat("to_tf32(as_float(", word, "))"));
    return words;
}

Dim ProductWriter::output_width(Dim most) const {
    return access_width(generation(), step.epilogue.outputs.back().target,
                        {columns_axis, power_dividing(step.n, std::min<Dim>(most, 8))});
}

std::pair<Evaluation, Text> ProductWriter::epilogue_at(const Tile &tile, const Text &row, const Text &column,
                                                       Dim count) {
    const Text y = index(tile.row, " + ", row);
    Text x = index(tile.column, " + ", column), valid = cat(y, " < ", tile.end);
    if (step.n % strategy.tile_n)
        valid = both(valid, cat(x, " < ", step.n)), x = index("LESSER(", x, ", ", step.n - count, ")");
    Evaluation evaluation(*this, step.epilogue,
                          {tile.at(index("LESSER(", y, ", ", tile.end, " - 1)"), x), {columns_axis, count}});
    evaluation.fetch();
    return {evaluation, valid};
}

void ProductWriter::finish_rectangle(const Tile &tile, const Rectangle &rectangle, const Text &thread, Dim threads,
                                     FunctionRef<Texts(const Text &, const Text &, Dim)> read) {
    Dim width = output_width(8);
    while (width > 1 && rectangle.rows * rectangle.columns < width * threads) width /= 2;
    const Dim items = rectangle.rows * rectangle.columns / width, turns = ceil_div(items, threads);
    const Dim together = power_dividing(turns, step.epilogue.nodes.size() > 32 ? 1 : runs_at_once);
    if (items < threads) line("if (", thread, " >= ", items, ") return;");
    repeat(turns / together, [&](const Text &turn) {
        std::vector<std::pair<Evaluation, Text>> evaluations;
        for (Dim i = 0; i < together; ++i) {
            const Text item = index(thread, " + (", turn, " * ", together, " + ", i, ") * ", threads);
            Numeral place(*this, items % threads ? index("LESSER(", item, ", ", items - 1, ")") : item);
            const Text column = index(place.take(rectangle.columns / width), " * ", width), row = place.rest();
            auto &[evaluation, valid] = evaluations.emplace_back(
                epilogue_at(tile, cat(rectangle.row, " + ", row), cat(rectangle.column, " + ", column), width));
            if (items % threads) valid = both(valid, cat(item, " < ", items));
            evaluation.give(Operand::accumulator, read(row, column, width));
        }
        for (auto &[evaluation, valid] : evaluations) evaluation.store(valid);
    });
}

void ProductWriter::finish_staged(const Tile &tile, const Rectangle &rectangle, const Text &thread, Dim threads,
                                  FunctionRef<Text(const Text &, const Text &)> place) {
    finish_rectangle(tile, rectangle, thread, threads, [&](const Text &row, const Text &column, Dim count) {
        Texts values;
        for (Dim i = 0; i < count; i += 4)
            std::ranges::move(load_shared(place(row, plus(column, i)), elements.sums, std::min<Dim>(count, 4)),
                              std::back_inserter(values));
        return values;
    });
}

void ProductWriter::finish_fragments(const Tile &tile, const Rectangle &rectangle, Dim row_step, const Text &staging) {
    const Dim width = std::min<Dim>(rectangle.columns, 64), across = rectangle.columns / width,
              chunks = rectangle.rows / 16 * across;
    // Swizzled so that neither pairs of columns in four rows nor halves of eight columns in one row share a bank.
    const auto place = [&](const Text &row, const Text &column) {
        return cat(staging, " + 4 * (", row, " * ", width, " + (", column, " ^ (", row, " * 8 & ", (width - 1) & 24,
                   ") ^ (", column, " >> 3 & 4)))");
    };
    const Text lane = index("THREAD & 31"), group = index(lane, " >> 2"), pair = index("(", lane, " & 3) * 2");
    repeat(chunks, [&](const Text &chunk) {
        for (Dim own = 0; own < chunks; ++own)
            when(cat(chunk, " == ", own), [&] {
                for (Dim i = 0; i < width / 8 * 2; ++i) {
                    const Text sums = cat("sums[", own / across, "][", own % across * width / 8 + i / 2, "][");
                    // In their own type: the compiler would otherwise convert them back and forth in the loop along K.
                    line("SHARED_AT(", c_type(elements.sums), "2, ",
                         place(plus(group, i % 2 * 8), plus(pair, i / 2 * 8)), ") = make_", c_type(elements.sums), "2(",
                         sums, i % 2 * 2, "], ", sums, i % 2 * 2 + 1, "]);");
                }
            });
        line("WARP_BARRIER();");
        const Rectangle part{index(rectangle.row, " + ", chunk, " / ", across, " * ", row_step),
                             index(rectangle.column, " + ", chunk, " % ", across, " * ", width), 16, width};
        finish_staged(tile, part, lane, 32, place);
        line("WARP_BARRIER();");
    });
}

} // namespace spinel::gpu
