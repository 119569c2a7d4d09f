// The kernel for large products on Hopper. Blocks stay resident and take tile after tile. One thread keeps the copy
// engine filling a ring of stages, also during the epilogue, and warpgroups multiply them with wgmma.
#include "gpu/contract/feed.hpp"

namespace spinel::gpu {
namespace {

Dim bytes_per_stage(const Strategy &strategy) { return (strategy.tile_m + strategy.tile_n) * 128; }
Dim multipliers(const Strategy &strategy) { return strategy.warps_m * strategy.crews; } // in warps
Dim shared_bytes(const Strategy &strategy) {
    return strategy.stages * (bytes_per_stage(strategy) + 16) + multipliers(strategy) * staging_bytes(strategy.tile_n)
           + 8 * strategy.crews;
}
// What each multiplying thread may have once the first warpgroup has given up its own.
Dim registers_of(const Strategy &strategy) {
    return std::array<Dim, 4>{248, 232, 160, 112}[multipliers(strategy) / 4 - 1];
}

class HopperWriter : ProductWriter {
public:
    HopperWriter(const Contract &step, const Strategy &strategy, Generation &generation)
        : ProductWriter(step, strategy, generation, "wgmma", 128 + 32 * multipliers(strategy)),
          a_(Feed::of(step, step.a, generation).value()),
          b_(Feed::of(step, step.b, generation).value()),
          slabs_(strategy.tile_m / 16 / strategy.warps_m),
          tiles_(size(tiles())) {}

    void write() {
        reserve_shared(shared_bytes(strategy));
        const Dim staging = strategy.stages * bytes_per_stage(strategy),
                  full = staging + multipliers(strategy) * staging_bytes(strategy.tile_n);
        define({{"STAGES", strategy.stages},
                {"STAGE_BYTES", bytes_per_stage(strategy)},
                {"A_BYTES", strategy.tile_m * 128},
                {"STAGING", staging},
                {"FULL", full},
                {"EMPTY", full + 8 * strategy.stages},
                {"TURN", full + 16 * strategy.stages},
                {"PEERS", strategy.cluster},
                {"WARPS", strategy.warps_m},
                {"CREWS", strategy.crews}});
        line("DECLARE_SUMS(\"", elements.sums == dnnl_s32 ? "s32" : "f32", "\", ", slabs_ * strategy.tile_n / 2, ");");
        if (registers_of(strategy) - slabs_ * strategy.tile_n / 2 < 64) runs_at_once = 2;
        a_.declare(*this, strategy.tile_m, 1), b_.declare(*this, strategy.tile_n, strategy.cluster);
        when("THREAD == 0", [&] {
            block("for (int i = 0; i < STAGES; ++i)", [&] {
                line("INIT_BARRIER(FULL + 8 * i, 1);");
                line("INIT_BARRIER(EMPTY + 8 * i, WARPS * PEERS);");
            });
            line("for (int i = 0; i < CREWS; ++i) INIT_BARRIER(TURN + 8 * i, WARPS);");
            line("PUBLISH_BARRIERS();");
        });
        line(strategy.cluster > 1 ? "CLUSTER_BARRIER();" : "BARRIER();");
        line("const idx warp = UNIFORM(THREAD / 32), lane = THREAD & 31, rank = (uidx)BLOCK % PEERS;");
        line("int stage = 0, phase = 0;");
        await_previous_kernel();
        const bool trades = multipliers(strategy) > 4;
        when("warp < 4", [&] {
            if (trades) line("SET_REGISTERS(\"dec\", ", std::array{40, 32, 24}[multipliers(strategy) / 4 - 2], ");");
            when("THREAD == 0", [&] { for_each_tile([&](const Tile &tile) { feed(tile); }); });
            line("WARP_BARRIER();");
            if (strategy.cluster > 1) line("CLUSTER_BARRIER();"); // peers may still signal this block
        });
        block("else", [&] {
            if (trades) line("SET_REGISTERS(\"inc\", ", registers_of(strategy), ");");
            line("const int crew = (uidx)(warp - 4) / WARPS;");
            line("int waits = crew, turn = crew == 0;"); // tiles before its own, and the parity to wait for
            for_each_tile([&](const Tile &tile) {
                if (strategy.crews == 1) return multiply(tile);
                when("waits-- > 0", [&] {
                    line("phase ^= (uidx)(stage + ", tile.steps, ") / STAGES & 1, stage = (uidx)(stage + ", tile.steps,
                         ") % STAGES;");
                    line("continue;");
                });
                multiply(tile);
                line("waits = CREWS - 1, turn ^= 1;");
            });
            if (strategy.cluster > 1) line("CLUSTER_BARRIER();");
        });
        finish(std::min(tiles(), hardware().multiprocessors / strategy.cluster) * strategy.cluster, strategy.cluster,
               1);
    }

private:
    void for_each_tile(FunctionRef<void(const Tile &)> visit) {
        block(cat("ROLLED for (idx tile = (uidx)BLOCK / PEERS; tile < ", tiles_, "; tile += (uidx)BLOCKS / PEERS)"),
              [&] {
                  Tile tile = locate("tile", "continue;");
                  tile.row = index(tile.row, " + rank * ", strategy.tile_m);
                  visit(tile);
              });
    }

    void for_each_step(const Tile &tile, FunctionRef<void()> visit) {
        block(cat("ROLLED for (idx now = 0; now < ", tile.steps, "; ++now)"), [&] {
            visit();
            line("if (++stage == STAGES) stage = 0, phase ^= 1;");
        });
    }

    void feed(const Tile &tile) {
        for_each_step(tile, [&] {
            line("AWAIT_PHASE(EMPTY + 8 * stage, phase ^ 1);");
            const Text depth = index(tile.first_step, " + now");
            line("EXPECT_BYTES(FULL + 8 * stage, STAGE_BYTES);");
            a_.copy(*this, tile.batch, tile.row, depth, "rank", "stage * STAGE_BYTES", "FULL + 8 * stage");
            b_.copy(*this, tile.batch, tile.column, depth, "rank", "stage * STAGE_BYTES + A_BYTES", "FULL + 8 * stage");
        });
    }

    // Each step brings some rows of the epilogue's large inputs into the cache, 32 bytes for each thread.
    void prefetch_epilogue(const Tile &tile) {
        const Dim threads = 32 * strategy.warps_m;
        for (const Operand &input : step.epilogue.inputs) {
            if (!is_large(input)) continue;
            const Dim grain = 2 * per_vector(input.type), across = power_above(ceil_div(strategy.tile_n, grain)),
                      rows = threads / across;
            const Dim rounds = ceil_div(strategy.tile_m, rows), each = ceil_div(rounds, steps);
            Numeral place(*this, "(THREAD - 128)");
            const Text column = index(tile.column, " + ", place.take(across), " * ", grain);
            const Text first = index(place.take(rows), " + (", tile.steps, " - 1 - now) * ", each * rows);
            for (Dim i = 0; i < each; ++i) {
                const Text row = index(tile.row, " + ", first, " + ", i * rows),
                           from = address(input, tile.at(row, column));
                line("if (", row, " < LESSER(", tile.row, " + ", strategy.tile_m, ", ", tile.end, ") && ", column,
                     " < LESSER(", tile.column, " + ", strategy.tile_n, ", ", step.n, ")) PREFETCH(", from, ");");
            }
        }
    }

    // One instruction on a slab, for quarter `k` of a stage.
    Text instruction(Dim slab, Dim k) const {
        Texts sums;
        for (Dim i = 0; i < strategy.tile_n / 2; ++i) sums.push_back(cat("sum", slab * strategy.tile_n / 2 + i));
        const Text options = elements.sums == dnnl_s32 ? ""
                             : bits_of(elements.a) != 16
                                 ? ", 1, 1"
                                 : cat(", 1, 1, ", int(!a_.along_k()), ", ", int(!b_.along_k()));
        return cat("WGMMA(\"m64n", strategy.tile_n, "k", strategy.tile_k / 4, ".", ptx_types(), "\", \"",
                   joined(sums, ", "), "\", a + ", slab * 512 + k * a_.quarter(), ", b + ", k * b_.quarter(), ", ",
                   k ? "0" : "now == 0", ", \"", options, "\");");
    }

    void multiply(const Tile &tile) {
        const Text slab = index("(uidx)(warp - 4) % WARPS / 4 * ", slabs_);
        const Text first_a = let("u32", cat("TILE_DESCRIPTOR(", slab, " * 8192)")),
                   first_b = let("u32", "TILE_DESCRIPTOR(A_BYTES)");
        const char *release = "if (lane < PEERS && previous >= 0) ARRIVE(EMPTY + 8 * previous, lane);";
        line("int previous = -1;");
        line("if (CREWS > 1) AWAIT_PHASE(TURN + 8 * crew, turn);");
        for_each_step(tile, [&] {
            line("AWAIT_PHASE(FULL + 8 * stage, phase);");
            line("BEGIN_PRODUCTS();");
            line("const u32 a = ", first_a, " + stage * (STAGE_BYTES / 16), b = ", first_b,
                 " + stage * (STAGE_BYTES / 16);");
            for (Dim i = 0; i < 4 * slabs_; ++i) line(instruction(i % slabs_, i / slabs_));
            line("COMMIT_PRODUCTS();");
            line("AWAIT_PRODUCTS(1);");
            line(release), line("previous = stage;");
            prefetch_epilogue(tile);
        });
        line("if (CREWS > 1 && lane == 0) ARRIVE(TURN + 8 * ((crew + 1) % CREWS), rank);");
        line("AWAIT_PRODUCTS(0);");
        line(release);
        const Dim count = strategy.tile_n / 2;
        line(c_type(elements.sums), " sums[", slabs_, "][", count / 4, "][4];");
        for (Dim i = 0; i < slabs_ * count; ++i)
            line("READ_SUM(sums[", i / count, "][", i % count / 4, "][", i % 4,
                 elements.sums == dnnl_s32 ? "], \"=r\", " : "], \"=f\", ", i, ");");
        finish_fragments(tile, {index(slab, " * 64 + (warp & 3) * 16"), "0", 16 * slabs_, strategy.tile_n}, 64,
                         index("STAGING + (warp - 4) * ", staging_bytes(strategy.tile_n)));
    }

    Feed a_, b_;
    Dim slabs_; // of 64 rows, for each warpgroup
    Text tiles_;
};

} // namespace

std::string hopper_objection(const Contract &step, const Strategy &strategy, const Generation &generation) {
    const Elements elements = elements_for(step, strategy.instruction, generation.hardware).value();
    if (elements.a != step.a.values.type || elements.b != step.b.values.type)
        return "wgmma takes no side that needs converting";
    if (!Feed::of(step, step.a, generation) || !Feed::of(step, step.b, generation))
        return "wgmma needs unquantized sides with strides in multiples of 16 bytes, contiguous along K unless they "
               "have 16 bits";
    if (strategy.warps_m % 4 || multipliers(strategy) > 16 || strategy.warps() != strategy.warps_m)
        return "wgmma takes warps along M only, in fours, and up to 16 in all crews";
    if (strategy.tile_m % (16 * strategy.warps_m) || strategy.tile_m > 256)
        return "tile_m must be a multiple of 16 times the warps, up to 256";
    if (strategy.tile_n % 64 || strategy.tile_n > 256) return "tile_n must be 64, 128, 192 or 256";
    if (strategy.tile_k != 8 * per_vector(elements.a)) return cat("tile_k must be ", 8 * per_vector(elements.a));
    if (strategy.cluster > 2) return "a cluster has 1 or 2 blocks";
    if (strategy.stages < 2) return "wgmma needs at least 2 stages";
    if (const Dim registers = strategy.tile_m * strategy.tile_n / (32 * strategy.warps_m);
        registers + 40 > registers_of(strategy))
        return cat("each thread would need ", registers, " registers for its sums");
    return shared_objection(shared_bytes(strategy), generation.hardware);
}

void write_hopper(const Contract &step, const Strategy &strategy, Generation &generation) {
    HopperWriter(step, strategy, generation).write();
}

} // namespace spinel::gpu
