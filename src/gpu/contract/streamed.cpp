// The kernel for few rows. The warps of a block share K, and each streams its weights through a ring of its own in
// shared memory. A stage is a strip: 128 bytes of each of 16 columns. Weights are decoded in registers, as the matrix
// instruction's larger operand. A sum does not depend on the order along K, so four lanes take turns at contiguous
// pieces of it. Scales multiply the sums of each group.
#include <oneapi/dnnl/dnnl_debug.h>

#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {
namespace {

constexpr Dim line_bytes = 128, stage_bytes = 16 * line_bytes;

// The elements along K that are multiplied together: up to half a line, with the same scales and zero points.
Dim group_of(const Contract &step, const Strategy &strategy) {
    Dim length = strategy.tile_k / 2;
    for (const Operand *operand : {&step.a.scale, &step.b.scale, &step.b.zero_point})
        if (*operand && !column_axis(operand->layout).is(0))
            length = power_dividing(column_axis(operand->layout).constant_run(step.k), length);
    return length;
}

// The rows of a table that has each column's scale and zero point.
Dim table_rows(const Contract &step, const Strategy &strategy) {
    const auto varies = [](const Operand &operand) { return operand && !column_axis(operand.layout).is(0); };
    if (!varies(step.b.scale) && !varies(step.b.zero_point)) return step.b.scale || step.b.zero_point;
    return ceil_div(steps_of(step, strategy), strategy.split_k) * strategy.tile_k / group_of(step, strategy);
}

// Each warp has that many rows of sums, a little longer than the tile.
Dim rows_of(const Contract &step, const Strategy &strategy) { return std::min(strategy.tile_m, power_above(step.m)); }
Dim sums_bytes(const Contract &step, const Strategy &strategy) {
    return rows_of(step, strategy) * (strategy.tile_n + 4) * 4;
}

Dim shared_bytes(const Contract &step, const Strategy &strategy) {
    return strategy.warps_k * (strategy.stages * stage_bytes + sums_bytes(step, strategy))
           + table_rows(step, strategy) * strategy.tile_n * 8;
}

class StreamedWriter : ProductWriter {
public:
    StreamedWriter(const Contract &step, const Strategy &strategy, Generation &generation)
        : ProductWriter(step, strategy, generation, "streamed_mma", 32 * strategy.warps_k),
          a_(dequantized({step.a.values, {}, step.a.zero_point})),
          group_(group_of(step, strategy)),
          piece_(std::min({group_ / 4, per_vector(step.a.values.type), per_vector(step.b.values.type)})),
          strips_(strategy.tile_n / 16),
          table_rows_(table_rows(step, strategy)),
          sums_(strategy.warps_k * strategy.stages * stage_bytes),
          table_(sums_ + strategy.warps_k * sums_bytes(step, strategy)),
          nibbles_(one_of(step.b.values.type, dnnl_s4, dnnl_u4) && bits_of(elements.b) == 16 && piece_ >= 8),
          one_turn_(ceil_div(steps, strategy.split_k) <= strategy.warps_k),
          sums_type_(step.accumulator_type()) {}

    void write() {
        reserve_shared(shared_bytes(step, strategy));
        tile_ = locate("BLOCK");
        Numeral thread(*this, "THREAD");
        quarter_ = thread.take(4), pair_ = thread.take(8), warp_ = thread.rest();
        if (hardware().overlaps_kernels()) prefetch();
        await_previous_kernel(false);
        std::vector<Texts> next_rows = row_words(warp_);
        fill_table([&] {
            line("BARRIER();"); // so that no warp's weights get ahead of another's rows and table
            for (Dim unit = 0; unit < strategy.stages; ++unit) copy(warp_, cat(unit), cat(unit * stage_bytes));
        });
        for (Texts &words : next_rows)
            for (Text &word : words) word = variable("u32", word);
        line("for (int i = THREAD % 32; ", one_turn_ ? cat(warp_, " >= ", tile_.steps, " && ") : "", "i < ",
             sums_bytes(step, strategy) / 4, "; i += 32) SHARED_AT(u32, ", own_sums(), " + 4 * i) = 0;");

        line("int stage = 0;");
        block(cat("ROLLED for (idx now = ", warp_, "; now < ", tile_.steps, "; now += ", strategy.warps_k, ")"), [&] {
            const Text next = index("now + ", strategy.warps_k),
                       more = one_turn_ ? "false" : cat(next, " < ", tile_.steps);
            const auto load_next_rows = [&] {
                for (size_t i = 0; const Texts &words : row_words(next)) {
                    for (size_t j = 0; j < words.size(); ++j) line(next_rows[i][j], " = ", words[j], ";");
                    ++i;
                }
            };
            const bool early = next_rows.size() * next_rows[0].size() <= 16; // registers hold two steps
            rows_.clear();
            for (const Texts &words : next_rows) rows_.push_back(ordered(words));
            if (early && !one_turn_) when(more, load_next_rows);
            when(cat("!(", more, ")"), [&] { admit_next_kernel(); });
            repeat(strips_, [&](const Text &strip) { take_strip(strip); });
            if (!early && !one_turn_) when(more, load_next_rows);
        });
        line("AWAIT_COPIES(0);"), line("BARRIER();");
        finish_sums();
        finish(tiles(), 1, 1);
    }

private:
    Text own_sums() { return index(sums_, " + ", warp_, " * ", sums_bytes(step, strategy)); }
    Text row(const Text &number) { return index("LESSER(", tile_.row, " + ", number, ", ", tile_.end, " - 1)"); }
    Text first_k(const Text &now) { return index("(", tile_.first_step, " + ", now, ") * ", strategy.tile_k); }

    // Of a byte within the warp's first stage. Swizzling gives the lanes' pairs of columns different banks.
    Text place(const Text &line, const Text &byte) {
        const Text swizzle = index("(", line, " & 2) << 5 | (", line, " & 4) << 3 | (", line, " & 8) << 1");
        return index(warp_, " * ", strategy.stages * stage_bytes, " + ", line, " * ", line_bytes, " + (", byte, " ^ ",
                     swizzle, ")");
    }

    // The 16-byte chunks that a lane copies of the strip that comes `later` after the first of step `now`.
    void for_each_chunk(const Text &now, const Text &later,
                        FunctionRef<void(const Text &, const Text &, const Text &)> visit) {
        Numeral strips(*this, later);
        const Text line = index("THREAD % 32 / 8"),
                   column = index(tile_.column, " + ", one_turn_ ? later : strips.take(strips_), " * 16 + ", line);
        const Text k = index(first_k(one_turn_ ? warp_ : cat(now, " + ", strips.rest(), " * ", strategy.warps_k)),
                             " + THREAD % 8 * ", per_vector(step.b.values.type));
        const Text valid =
            let("bool", both(cat(k, " < ", depth_end(tile_)), one_turn_ ? cat(later, " < ", strips_) : ""));
        for (Dim first = 0; first < 16; first += 4) {
            const Index own = step.n % strategy.tile_n ? index("LESSER(", column, " + ", first, ", ", step.n - 1, ")")
                                                       : Index(column, first);
            visit(address(step.b.values, tile_.at(own, k)), valid, place(plus(line, first), "THREAD % 8 * 16"));
        }
    }

    void copy(const Text &now, const Text &later, const Text &stage) {
        for_each_chunk(now, later, [&](const Text &from, const Text &valid, const Text &to) {
            line("COPY_ASYNC(", to, " + ", stage, ", ", from, ", ", valid, ");");
        });
        line("COMMIT_COPIES();");
    }

    // The lane's pieces of its first or second column.
    std::vector<Texts> load_pieces(Dim which) {
        const Dim bytes = bytes_of(step.b.values.type, piece_);
        std::vector<Texts> pieces;
        if (bytes == 4) {
            line("u32 column", which, "[2][4];");
            for (Dim half = 0; half < 2; ++half)
                line("LOAD_MATRICES(column", which, "[", half, "], ",
                     place(index("THREAD % 8 * 2 + ", which), index("THREAD % 32 / 8 * 16 + ", 64 * half)),
                     " + stage, \"\");");
            for (Dim i = 0; i < 8; ++i) pieces.push_back({cat("column", which, "[", i / 4, "][", i % 4, "]")});
        }
        for (Dim first = 0; bytes != 4 && first < line_bytes; first += 4 * bytes) {
            const Text from = place(index(pair_, " * 2 + ", which), index(quarter_, " * ", bytes, " + ", first));
            pieces.push_back(access_words(variable(access_type(std::max<Dim>(bytes, 4)),
                                                   cat("SHARED_AT(", access_type(bytes), ", ", from, " + stage)")),
                                          bytes));
        }
        return pieces;
    }

    // A masked byte is a tiny float, since subnormal numbers and the first normal ones count evenly. The greatest power
    // of two raises it to this unit.
    double nibble_unit() const { return !nibbles_ ? 1 : elements.b == dnnl_bf16 ? 0x1p-6 : 0x1p-9; }
    Dim nibble_sign() const { return step.b.values.type == dnnl_s4 ? 8 : 0; }
    Text twice(const Text &value) {
        return let("u32", cat("to_", dnnl_dt2str(elements.b), "_pair(", value, ", ", value, ")"));
    }
    // The words that the table holds.
    Text scale_word(const Text &scale) const {
        return cat("as_uint(", scale, " * ", literal(1 / nibble_unit(), dnnl_f32), ")");
    }
    Text zero_word(const Text &zero) {
        return nibbles_ ? twice(let("float",
                                    cat("(", zero, " + ", nibble_sign(), ") * ", literal(-nibble_unit(), dnnl_f32))))
                        : cat("as_uint(", zero, ")");
    }

    // The table is filled by runs of columns.
    Dim run_width() const {
        return power_dividing(
            step.n, std::clamp<Dim>(power_above(ceil_div(table_rows_ * strategy.tile_n, 32 * strategy.warps_k)), 2, 8));
    }
    Patch table_run(const Text &number) {
        Numeral digits(*this, number);
        const Text column = index(tile_.column, " + ", digits.take(strategy.tile_n / run_width()), " * ", run_width());
        const Text k = index(first_k("0"), " + ", digits.rest(), " * ", group_);
        const Text last_column = cat(step.n - run_width()), last_k = cat(step.k - 1);
        return {tile_.at(index("LESSER(", column, ", ", last_column, ")"), index("LESSER(", k, ", ", last_k, ")")),
                {rows_axis, run_width()}};
    }

    // While the previous kernel ends. It may still write these, which the cache then sees.
    void prefetch() {
        for (const Operand *operand : {&step.b.scale, &step.b.zero_point})
            if (*operand && table_rows_ > 1 && !std::ranges::count(generation().host_scalars, operand->buffer))
                line("if (THREAD % ", std::clamp<Dim>(2 * per_vector(operand->type) / run_width(), 1, 4),
                     " == 0) PREFETCH(", address(*operand, table_run("THREAD").first), ");");
        for_each_chunk(warp_, "0", [&](const Text &from, const Text &valid, const Text &) {
            line("if (", valid, " && THREAD % 2 == 0) PREFETCH(", from, ");");
        });
    }

    // Its first loads go ahead of those that `meanwhile` starts.
    void fill_table(FunctionRef<void()> meanwhile) {
        const Dim threads = 32 * strategy.warps_k, width = run_width(), runs = table_rows_ * strategy.tile_n / width;
        const Dim together = std::min<Dim>(ceil_div(runs, threads), 4);
        const auto values = [&](const Operand &operand, const Text &number, const char *otherwise) {
            Texts codes = operand ? load(operand, table_run(number)) : Texts(width);
            for (Text &code : codes) code = operand ? decoded(code, operand.type, dnnl_f32) : otherwise;
            return codes;
        };
        const auto store_run = [&](const Text &number) {
            const Texts scales = values(step.b.scale, number, "1.0f"),
                        zeros = values(step.b.zero_point, number, "0.0f");
            for (Dim first = 0; first < width; first += 2) {
                Texts words;
                for (Dim i = first; i < std::min(first + 2, width); ++i)
                    words.insert(words.end(), {scale_word(scales[i]), zero_word(zeros[i])});
                store_shared(cat(table_ + 8 * first, " + ", number, " * ", 8 * width), 4 * std::ssize(words), words);
            }
        };
        const auto fill = [&](const Text &turn, FunctionRef<void()> between) {
            Texts numbers;
            for (Dim i = 0; i < together; ++i)
                numbers.push_back(index("THREAD + (", turn, " * ", together, " + ", i, ") * ", threads));
            for (const Text &number : numbers) values(step.b.scale, number, ""), values(step.b.zero_point, number, "");
            between();
            for (const Text &number : numbers) when(cat(number, " < ", runs), [&] { store_run(number); });
        };
        fill("0", meanwhile);
        if (runs > together * threads)
            repeat((runs - 1) / (together * threads), [&](const Text &turn) { fill(plus(turn, 1), [] {}); });
        if (runs) line("BARRIER();");
    }

    // The scale and zero point of the lane's first column, and then those of its second.
    Texts parameters(const Text &strip, Dim group) {
        if (!table_rows_) return {scale_word("1.0f"), zero_word("0.0f"), scale_word("1.0f"), zero_word("0.0f")};
        const Text number = table_rows_ == 1 ? "0" : cat("(now * ", strategy.tile_k / group_, " + ", group, ")");
        return access_words(let("uint4", cat("SHARED_AT(uint4, ", table_, " + ", strip, " * 128 + ", number, " * ",
                                             strategy.tile_n * 8, " + ", pair_, " * 16)")),
                            16);
    }

    // The lane's pieces of A in step `now`: for each place along K, one for every eight rows.
    std::vector<Texts> row_words(const Text &now) {
        std::vector<Texts> pieces;
        for (Dim first = 0; first < strategy.tile_k; first += 4 * piece_)
            for (Dim top = 0; top < strategy.tile_m; top += 8) {
                const Index k{index(first_k(now), " + ", quarter_, " * ", piece_), first};
                const bool inside = step.k % strategy.tile_k == 0 && strategy.split_k == 1 && steps >= strategy.warps_k;
                const Patch patch{tile_.at(row(plus(pair_, top)), k),
                                  {columns_axis, piece_},
                                  {},
                                  inside ? "" : let("bool", cat(k.text(), " < ", step.k))};
                pieces.push_back(rounded_for_mma(*this,
                                                 Evaluation(*this, a_, patch, elements.sums)
                                                     .words(int(a_.nodes.size()) - 1, elements.a, {0, 1, piece_}),
                                                 elements.a));
            }
        return pieces;
    }

    // A copy. For nibbles, it pairs elements i and i + 4.
    Texts ordered(const Texts &words) {
        Texts copy;
        for (size_t i = 0; i < words.size(); ++i) {
            const size_t low = i / 4 * 4 + i % 4 / 2;
            copy.push_back(variable("u32", nibbles_ ? cat("__byte_perm(", words[low], ", ", words[low + 2],
                                                          i % 2 ? ", 0x7632)" : ", 0x5410)")
                                                    : words[i]));
        }
        return copy;
    }

    Texts column_words(const Texts &stored, const Text &zero) {
        const DataType type = step.b.values.type;
        if (type == elements.b) return rounded_for_mma(*this, stored, type);
        Texts results;
        if (!nibbles_) {
            for (const Text &code : unpacked(stored, type, piece_))
                results.push_back(let(
                    c_type(elements.sums),
                    cat(decoded(code, type, elements.sums), step.b.zero_point ? cat(" - as_float(", zero, ")") : "")));
            return packed_values(*this, results, elements.sums, elements.b);
        }
        for (const Text &word : stored)
            for (int i = 0; i < 4; ++i) {
                const int shift = i % 2 * 4;
                const Text raise =
                    twice(literal((elements.b == dnnl_bf16 ? 0x1p127 : 0x1p15) / (1 << shift), dnnl_f32));
                results.push_back(let("u32", cat("fma_", dnnl_dt2str(elements.b), "_pair(and_xor(", word, " >> ",
                                                 i / 2 * 8, ", ", 0xf000f << shift, ", ",
                                                 0x10001 * nibble_sign() << shift, "), ", raise, ", ", zero, ")")));
            }
        return results;
    }

    void multiply(const Text &strip, Dim group, const std::array<std::vector<Texts>, 2> &stored) {
        const Texts table = parameters(strip, group);
        const bool scales = step.a.scale || step.b.scale || nibbles_;
        const Dim eighths = strategy.tile_m / 8, count = group_ / 4 / piece_;
        const auto sums = [&](Dim i) { return scales ? cat("own", group, "[", i, "]") : cat("sums[", i, "]"); };
        if (scales) line(c_type(elements.sums), " own", group, "[", eighths, "][4] = {{0}};");
        for (Dim piece = group * count; piece < (group + 1) * count; ++piece) {
            const Texts upper = column_words(stored[0][piece], table[1]),
                        lower = column_words(stored[1][piece], table[3]);
            for (size_t w = 0; w < upper.size(); w += 2)
                for (Dim i = 0; i < eighths; ++i) {
                    const Texts &left = rows_[piece * eighths + i];
                    line(mma(sums(i), {upper[w], lower[w], upper[w + 1], lower[w + 1], left[w], left[w + 1]}));
                }
        }
        const Text k = index("LESSER(", first_k("now"), " + ", group * group_, ", ", step.k - 1, ")");
        for (Dim i = 0; scales && i < eighths; ++i)
            for (Dim e = 0; e < 4; ++e) {
                const Text by_row =
                    step.a.scale
                        ? load_value(step.a.scale, tile_.at(row(cat(quarter_, " * 2 + ", i * 8 + e % 2)), k), dnnl_f32)
                        : "1";
                line("sums[", i, "][", e, "] += ", sums(i), "[", e, "] * (as_float(", table[e / 2 * 2], ") * ", by_row,
                     ");");
            }
    }

    // Multiplies the oldest stage, refills it, and adds to the warp's sums.
    void take_strip(const Text &strip) {
        line("AWAIT_COPIES(", strategy.stages - 1, ");"), line("WARP_BARRIER();");
        const std::array pieces{load_pieces(0), load_pieces(1)};
        line("WARP_BARRIER();");
        one_turn_ &&strategy.stages >= strips_ ? line("COMMIT_COPIES();")
                                               : copy("now", index(strip, " + ", strategy.stages), "stage");
        line("stage = stage == ", (strategy.stages - 1) * stage_bytes, " ? 0 : stage + ", stage_bytes, ";");
        line(c_type(sums_type_), " sums[", strategy.tile_m / 8, "][4] = {{0}};");
        for (Dim group = 0; group < strategy.tile_k / group_; ++group) multiply(strip, group, pieces);

        for (Dim i = 0; i < strategy.tile_m / 4; ++i) {
            const Text number = index(quarter_, " * 2 + ", i / 2 * 8 + i % 2);
            when(cat(number, " < ", rows_of(step, strategy)), [&] {
                const Text offset = index(own_sums(), " + 4 * (", number, " * ", strategy.tile_n + 4, " + ", strip,
                                          " * 16 + ", pair_, " * 2)");
                Texts totals = one_turn_ ? Texts{"0", "0"} : load_shared(offset, sums_type_, 2);
                for (Dim which = 0; Text & total : totals) {
                    const Text term = cat("sums[", i / 2, "][", i % 2 + 2 * which++, "]");
                    total = variable(c_type(sums_type_),
                                     one_turn_ ? term : formula(Op::add, Texts{total, term}, sums_type_));
                }
                store_shared(offset, 8, packed_values(*this, totals, sums_type_, sums_type_));
            });
        }
    }

    void finish_sums() {
        finish_rectangle(tile_, {"0", "0", rows_of(step, strategy), strategy.tile_n}, "THREAD", 32 * strategy.warps_k,
                         [&](const Text &row, const Text &column, Dim count) {
                             Texts totals(count, "0");
                             for (Dim other = 0; other < strategy.warps_k; ++other)
                                 for (Dim i = 0; i < count;)
                                     for (const Text &value :
                                          load_shared(cat(sums_ + other * sums_bytes(step, strategy), " + 4 * (", row,
                                                          " * ", strategy.tile_n + 4, " + ", column, " + ", i, ")"),
                                                      sums_type_, std::min<Dim>(count, 4)))
                                         totals[i] = other ? let(c_type(sums_type_),
                                                                 formula(Op::add, Texts{totals[i], value}, sums_type_))
                                                           : value,
                                         ++i;
                             return totals;
                         });
    }

    Expression a_; // without its scale
    Dim group_, piece_, strips_, table_rows_;
    Dim sums_, table_; // in shared memory, after the rings
    bool nibbles_, one_turn_;
    DataType sums_type_;
    Tile tile_;
    Text quarter_, pair_, warp_;
    std::vector<Texts> rows_; // of the step that is being multiplied
};

} // namespace

std::string streamed_objection(const Contract &step, const Strategy &strategy, const Generation &generation) {
    const Dim least = 2 * per_vector(elements_for(step, strategy.instruction, generation.hardware)->a),
              vector = per_vector(step.b.values.type);
    if (strategy.tile_m % 8 || strategy.tile_m > 32) return "tile_m must be 8, 16, 24 or 32";
    if (strategy.tile_n % 16) return "tile_n must be a multiple of 16";
    if (strategy.tile_k != 8 * vector) return cat("tile_k must be ", 8 * vector);
    if (strategy.warps_m != 1 || strategy.warps_n != 1) return "this instruction takes warps along K only";
    if (step.k % vector || access_width(generation, step.b.values, {int(step.batch.size()) + 1, vector}) < vector)
        return "B must lie along K, in aligned pieces of 16 bytes";
    if (reads_padding(step.a) || reads_padding(step.b)) return "this instruction cannot pad an image";
    if (group_of(step, strategy) < least)
        return cat("the groups of scales and zero points must be multiples of ", least);
    return shared_objection(shared_bytes(step, strategy), generation.hardware);
}

void write_streamed(const Contract &step, const Strategy &strategy, Generation &generation) {
    StreamedWriter(step, strategy, generation).write();
}

} // namespace spinel::gpu
