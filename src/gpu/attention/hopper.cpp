// Attention on Hopper. Blocks of threads stay resident, and one warp finds their tiles and keeps the copy engine busy.
// Warpgroups take turns to start two products: a block's scores, and the previous block's weights by its values. Each
// weighs its scores while those run, and the blocks of one tile follow those of the last without a pause.
#include <oneapi/dnnl/dnnl_debug.h>

#include "gpu/attention/writer.hpp"
#include "gpu/contract/feed.hpp"

namespace spinel::gpu {
namespace {

constexpr Dim line_values = 64, line_bytes = 128, barrier_bytes = 256;

Dim tile_bytes(Dim rows, Dim depth) { return rows * ceil_div(depth, line_values) * line_bytes; }

Dim shared_bytes(const OnlineAttention &step, const AttentionShape &shape) {
    return shape.slots * tile_bytes(shape.rows, step.scores.k) + barrier_bytes
           + shape.stages * (tile_bytes(shape.keys, step.scores.k) + tile_bytes(shape.keys, step.result.n));
}

class HopperAttention : AttentionWriter {
public:
    // Tiles are dealt out in order, or else drawn from a `counter` of those taken after the first of each block.
    HopperAttention(const OnlineAttention &step, const AttentionShape &shape, Generation &generation, Operand counter)
        : AttentionWriter(step, shape, generation, "attention_wgmma", 128 + 2 * shape.rows),
          q_(Feed::of(step.scores, step.scores.a, generation).value()),
          k_(Feed::of(step.scores, step.scores.b, generation).value()),
          v_(Feed::of(step.result, step.result.b, generation).value()),
          counter_(std::move(counter)),
          tiles_(size(shape.tiles(step))) {}

    void write() {
        const Dim q = tile_bytes(shape.rows, step.scores.k), k = tile_bytes(shape.keys, step.scores.k),
                  barriers = shared_bytes(step, shape) - barrier_bytes;
        reserve_shared(barriers + barrier_bytes);
        define({{"STAGES", shape.stages},
                {"SLOTS", shape.slots},
                {"CREWS", shape.rows / 64},
                {"Q_BYTES", q},
                {"K_BYTES", k},
                {"V_BYTES", tile_bytes(shape.keys, step.result.n)},
                {"K_START", shape.slots * q},
                {"V_START", shape.slots * q + shape.stages * k},
                {"Q_FULL", barriers},
                {"K_FULL", barriers + 32},
                {"V_FULL", barriers + 64},
                {"EMPTY", 96}, // after the barrier for being full
                {"TURN", barriers + 192},
                {"TILES", barriers + 208}});
        line("DECLARE_SUMS(\"b32\", ", weights_ + shape.keys / 4, ");");
        q_.declare(*this, shape.rows, 1), k_.declare(*this, shape.keys, 1), v_.declare(*this, value_lines_, 1);
        when("THREAD == 0", [&] {
            line(
                "for (int i = 0; i < EMPTY; i += 8) { INIT_BARRIER(Q_FULL + i, 1); INIT_BARRIER(Q_FULL + EMPTY + i, 4 "
                "* CREWS); }");
            line("for (int i = 0; i < CREWS; ++i) INIT_BARRIER(TURN + 8 * i, 4);");
            line("PUBLISH_BARRIERS();");
        });
        line("BARRIER();");
        line("const idx warp = UNIFORM(THREAD / 32), lane = THREAD & 31;");
        line("int stage = 0, phase = 0, slot = 0, slot_phase = 0;");
        await_previous_kernel();
        when("warp < 4", [&] {
            if (shape.rows > 64) line("SET_REGISTERS(\"dec\", 40);");
            when("warp == 0", [&] { feed(); });
        });
        block("else", [&] {
            if (shape.rows > 64) line("SET_REGISTERS(\"inc\", 232);");
            attend();
        });
        finish(std::min(shape.tiles(step), hardware().multiprocessors), 1, 1);
    }

private:
    static constexpr const char *next_stage = "if (++stage == STAGES) stage = 0, phase ^= 1;",
                                *next_slot = "if (++slot == SLOTS) slot = 0, slot_phase ^= 1;";

    // A tile with no blocks ends the work.
    void feed() {
        block("ROLLED for (idx next = BLOCK;;)", [&] {
            const Text number = variable("const idx", "next");
            line("idx first = 0, end = 0, plain_end = 0;");
            const Tile tile = locate(number);
            when(cat(number, " < ", tiles_), [&] { find_blocks(tile); });
            when("lane == 0", [&] {
                line("AWAIT_PHASE(Q_FULL + EMPTY + 8 * slot, slot_phase ^ 1);");
                store_shared("TILES + 16 * slot", 16, {number, "first", "end", "plain_end"});
                line("if (end == 0) ARRIVE(Q_FULL + 8 * slot, 0); else EXPECT_BYTES(Q_FULL + 8 * slot, Q_BYTES);");
                for (Dim i = 0; i * line_values < step.scores.k; ++i)
                    when("end", [&] {
                        q_.copy(*this, tile.batch, tile.row, cat(i), "0",
                                cat("slot * Q_BYTES + ", i * shape.rows * line_bytes), "Q_FULL + 8 * slot");
                    });
                block("ROLLED for (idx block = first; block < end; ++block)", [&] { feed_block(tile); });
                line(next_slot);
            });
            line("if (end == 0) break;");
            if (!counter_) return line("next += BLOCKS;");
            line("next = lane ? 0 : BLOCKS + atomic_add(&AT(int, ", address(counter_, {"0"}), "), 1);");
            line("UNROLL for (int i = 16; i; i /= 2) next += SHUFFLE_XOR(next, i);");
        });
    }

    void feed_block(const Tile &tile) {
        line("AWAIT_PHASE(K_FULL + EMPTY + 8 * stage, phase ^ 1);"), line("EXPECT_BYTES(K_FULL + 8 * stage, K_BYTES);");
        for (Dim i = 0; i * line_values < step.scores.k; ++i)
            k_.copy(*this, tile.batch, index("block * ", shape.keys), cat(i), "0",
                    cat("K_START + stage * K_BYTES + ", i * shape.keys * line_bytes), "K_FULL + 8 * stage");
        line("AWAIT_PHASE(V_FULL + EMPTY + 8 * stage, phase ^ 1);"), line("EXPECT_BYTES(V_FULL + 8 * stage, V_BYTES);");
        for (Dim i = 0; i * line_values < shape.keys; ++i)
            v_.copy(*this, tile.batch, "0", index("block * ", shape.keys / line_values, " + ", i), "0",
                    cat("V_START + stage * V_BYTES + ", i * value_lines_ * line_bytes), "V_FULL + 8 * stage");
        line(next_stage);
    }

    static Text registers(Dim first, Dim count) {
        Texts names;
        for (Dim i = first; i < first + count; ++i) names.push_back(cat("sum", i));
        return cat("\"", joined(names, ", "), "\"");
    }
    static Text variant(Dim columns, DataType element) {
        return cat("\"m64n", columns, "k16.f32.", dnnl_dt2str(element), ".", dnnl_dt2str(element), "\"");
    }
    // What a descriptor adds for step `i` of 16 along K.
    static Dim advance(const Feed &feed, Dim rows, Dim i) {
        return i / 4 * rows * line_bytes / 16 + i % 4 * feed.quarter();
    }

    // The first product of the weights, and the last of the scores, have no use.
    void start_products() {
        line("if (end) AWAIT_PHASE(K_FULL + 8 * stage, phase);");
        line("if (CREWS > 1) AWAIT_PHASE(TURN + 8 * crew, turn);");
        line(
            "const u32 q = TILE_DESCRIPTOR(slot * Q_BYTES + crew * 8192), k = TILE_DESCRIPTOR(K_START + stage * "
            "K_BYTES);");
        line("const u32 v = TILE_DESCRIPTOR(V_START + (previous >> 1 & 3) % STAGES * V_BYTES);");
        line("BEGIN_PRODUCTS();");
        for (Dim i = 0; i * 16 < step.scores.k; ++i)
            line("WGMMA(", variant(shape.keys, scores_element), ", ", registers(scores_, shape.keys / 2), ", q + ",
                 advance(q_, shape.rows, i), ", k + ", advance(k_, shape.keys, i), ", ", int(i == 0), ", \", 1, 1, ",
                 int(!q_.along_k()), ", ", int(!k_.along_k()), "\");");
        line("COMMIT_PRODUCTS();");
        line("if (previous >= 0) AWAIT_PHASE(V_FULL + 8 * (previous >> 1), previous & 1);");
        line("BEGIN_PRODUCTS();");
        for (Dim i = 0; i * 16 < shape.keys; ++i)
            line("WGMMA_FROM_SUMS(", variant(2 * scores_, values_element), ", ", registers(0, scores_), ", ",
                 registers(weights_ + 4 * i, 4), ", v + ", advance(v_, value_lines_, i), ", ", i ? "0" : "fresh",
                 ", \", 1, 1, ", int(!v_.along_k()), "\");");
        line("COMMIT_PRODUCTS();");
        line("if (CREWS > 1 && lane == 0) ARRIVE(TURN + 8 * (crew ^ 1), 0);"), line("turn ^= 1;");
    }

    Text read(Dim number) {
        Text value = variable("float", "0");
        return line("READ_SUM(", value, ", \"=f\", ", number, ");"), value;
    }

    void attend() {
        line("const int crew = (warp - 4) / 4;");
        line("int turn = crew == 0, previous = -1, fresh = 1;"); // the last stage and its phase, as 2 * stage + phase
        line("idx number = 0, block = 0, end = 0, plain_end = 0, done = 0;");
        line("float done_peak[2] = {0}, done_total[2] = {0};");
        declare_rows();
        const auto located = [&](const char *number) {
            const Tile tile = locate(variable("const idx", number));
            return std::pair(tile, index(tile.row, " + (warp - 4) * 16"));
        };
        block("ROLLED for (;;)", [&] {
            line("const bool starts = block == end;");
            when("starts", [&] {
                line("done = number;");
                line("UNROLL for (int h = 0; h < 2; ++h) done_peak[h] = peak[h], done_total[h] = total[h];");
                line("AWAIT_PHASE(Q_FULL + 8 * slot, slot_phase);");
                line("const uint4 given = SHARED_AT(uint4, TILES + 16 * slot);");
                line("block = UNIFORM(given.y), end = UNIFORM(given.z), plain_end = UNIFORM(given.w);");
                line("if (end) number = UNIFORM(given.x);");
                const auto [tile, row] = located("number");
                start_rows(tile, row);
            });
            start_products();
            line("AWAIT_PRODUCTS(1);");
            line("if (lane == 0 && end) ARRIVE(K_FULL + EMPTY + 8 * stage, 0);");
            when("block + 1 == end",
                 [&] { line("if (lane == 0) ARRIVE(Q_FULL + EMPTY + 8 * slot, 0);"), line(next_slot); });
            Texts scores;
            for (Dim i = 0; i < shape.keys / 2; ++i) scores.push_back(read(scores_ + i));
            line("float scores[", shape.keys / 8, "][4] = {", joined(scores, ", "), "};");
            const auto [tile, row] = located("number");
            weigh(tile, row);
            line("AWAIT_PRODUCTS(0);");
            line("if (lane == 0 && previous >= 0) ARRIVE(V_FULL + EMPTY + 8 * (previous >> 1), 0);");
            for (Dim i = 0; i < shape.keys / 4; ++i)
                line("WRITE_SUM(", weights_word(i), ", \"r\", ", weights_ + i, ");");
            when("starts && previous >= 0", [&] {
                const auto [done, first_row] = located("done");
                store_rows(done, first_row, "done_peak", "done_total", [&](Dim i) { return read(i); });
                line("if (end == 0) break;");
            });
            when("!starts && (factor[0] != 1 || factor[1] != 1)", [&] {
                for (Dim i = 0; i < scores_; ++i)
                    line("WRITE_SUM(", read(i), " * factor[", i / 2 % 2, "], \"f\", ", i, ");");
            });
            line("WARP_BARRIER();");
            line("fresh = starts, previous = 2 * stage + phase, ++block;"), line(next_stage);
        });
    }

    Feed q_, k_, v_;
    Operand counter_;
    Text tiles_;
    const Dim value_lines_ = round_up(step.result.n, line_values);
    // The sums come first among the registers.
    const Dim scores_ = round_up(step.result.n, 8) / 2, weights_ = scores_ + shape.keys / 2;
};

} // namespace

bool feeds_hopper(const Contract &product, const Contract::Side &side, const Generation &generation) {
    return generation.hardware.has_wgmma() && Feed::of(product, side, generation)
           && elements_for(product, Instruction::mma, generation.hardware).value().a == side.values.type;
}

std::optional<AttentionShape> hopper_shape(const OnlineAttention &step, const Generation &generation) {
    if (!feeds_hopper(step.scores, step.scores.a, generation) || !feeds_hopper(step.scores, step.scores.b, generation)
        || !feeds_hopper(step.result, step.result.b, generation)
        || step.result.a.values.type != step.result.b.values.type)
        return {};
    const Dim rows = step.scores.m > 64 ? 128 : 64, keys = step.result.n > 128 || step.scores.n <= 64 ? 64 : 128;
    for (const auto &[stages, slots] : {std::pair{3, 2}, {2, 2}, {2, 1}})
        if (const AttentionShape shape{rows, keys, stages, slots};
            shared_bytes(step, shape) <= generation.hardware.shared_bytes && shape.tiles(step) < 1 << 30)
            return shape;
    return {};
}

void write_hopper(const OnlineAttention &step, const AttentionShape &shape, Generation &generation) {
    Operand counter;
    if (step.reach && shape.tiles(step) > generation.hardware.multiprocessors) {
        Map reset{{{0, 1}}, {}};
        reset.expression.store(counter = generation.workspace.place(std::array{Dim{1}}, dnnl_s32),
                               reset.expression.constant(0));
        generate(std::move(reset), generation);
    }
    HopperAttention(step, shape, generation, counter).write();
}

} // namespace spinel::gpu
