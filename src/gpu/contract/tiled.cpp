#include "gpu/contract/tiled.hpp"

namespace spinel::gpu {
namespace {

SharedTile shared_tile(const Contract::Side &side, Dim rows, const Strategy &strategy, DataType element,
                       const Hardware &hardware) {
    return {side, rows, strategy.tile_k, element,
            strategy.instruction == Instruction::mma ? hardware.matrices : Matrices::none};
}

// The stages, which the epilogue of a matrix instruction then reuses.
Dim shared_bytes(const Contract &step, const Strategy &strategy, const Elements &elements, const Hardware &hardware) {
    const Dim stage = shared_tile(step.a, strategy.tile_m, strategy, elements.a, hardware).bytes
                      + shared_tile(step.b, strategy.tile_n, strategy, elements.b, hardware).bytes;
    const Dim staging =
        strategy.instruction == Instruction::mma ? staging_bytes(strategy.tile_n / strategy.warps_n) : 0;
    return std::max(strategy.stages * stage, strategy.warps() * staging);
}

} // namespace

TiledWriter::TiledWriter(const Contract &step, const Strategy &strategy, Generation &generation)
    : ProductWriter(step, strategy, generation,
                    strategy.instruction == Instruction::mma ? matrix_name(generation.hardware) : "fma",
                    strategy.lanes(generation.hardware) * strategy.warps()),
      a_(shared_tile(step.a, strategy.tile_m, strategy, elements.a, hardware())),
      b_(shared_tile(step.b, strategy.tile_n, strategy, elements.b, hardware())),
      lanes_(strategy.lanes(hardware())),
      rows_(strategy.tile_m / strategy.warps_m),
      columns_(strategy.tile_n / strategy.warps_n) {
    if (hardware().is_intel() && hardware().matrices != Matrices::none) // wider ones would also run out of registers
        attributes_ = cat("__attribute__((intel_reqd_sub_group_size(", hardware().matrix_lanes(), "))) ");
}

void TiledWriter::write() {
    const Dim stage = a_.bytes + b_.bytes;
    reserve_shared(shared_bytes(step, strategy, elements, hardware()));
    const Tile tile = locate("BLOCK");
    Numeral thread(*this, "THREAD");
    lane_ = thread.take(lanes_);
    const Text warp = thread.rest();
    column_ = index(thread.take(strategy.warps_n), " * ", columns_), row_ = index(thread.rest(), " * ", rows_);
    const Dim threads = lanes_ * strategy.warps();
    Loader a(*this, step.a, a_, step.ends ? 1 : step.m, step.k, threads), b(*this, step.b, b_, step.n, step.k, threads);
    declare_sums();
    await_previous_kernel();

    const bool copies = a.copies || b.copies;
    const auto bring = [&](const Text &number, FunctionRef<void()> meanwhile) {
        const Text start = index("(uidx)", number, " % ", strategy.stages, " * ", stage),
                   first_k = index("(", tile.first_step, " + ", number, ") * ", strategy.tile_k);
        a.fetch(tile.batch, tile.row, tile.end, first_k, depth_end(tile), start);
        b.fetch(tile.batch, tile.column, cat(step.n), first_k, depth_end(tile), plus(start, a_.bytes));
        if (copies) line("COMMIT_COPIES();");
        meanwhile();
        a.deposit(), b.deposit();
    };
    repeat(strategy.stages - 1, [&](const Text &number) { bring(number, [] {}); });
    block(cat("ROLLED for (idx now = 0; now < ", tile.steps, "; ++now)"), [&] {
        if (copies) line("AWAIT_COPIES(", strategy.stages - 2, ");");
        line("BARRIER();");
        bring(index("now + ", strategy.stages - 1),
              [&] { multiply(index("(uidx)now % ", strategy.stages, " * ", stage)); });
    });
    if (copies) line("AWAIT_COPIES(0);");
    if (strategy.instruction == Instruction::mma) line("BARRIER();");
    finish_sums(tile, cat(warp, " * ", staging_bytes(columns_)));
    finish(tiles(), 1,
           rows_ * columns_ * bits_of(elements.sums) <= 32 * 64 * 32 ? std::max<Dim>(16 / strategy.warps(), 1) : 0);
}

std::string tiled_objection(const Contract &step, const Strategy &strategy, const Generation &generation) {
    const Hardware &hardware = generation.hardware;
    const Elements elements = elements_for(step, strategy.instruction, hardware).value();
    const bool mma = strategy.instruction == Instruction::mma;
    const Dim rows = strategy.tile_m / strategy.warps_m, columns = strategy.tile_n / strategy.warps_n;
    for (const Dim size : {strategy.tile_m, strategy.tile_n, strategy.tile_k, strategy.warps_m, strategy.warps_n})
        if (size != power_above(size)) return cat("the tile's sizes and warps must be powers of two, not ", size);
    if (strategy.warps_k != 1) return "this instruction takes no warps along K";
    if (strategy.stages < 2) return "this instruction needs at least 2 stages";
    if (rows < (mma ? 16 : 4) || columns < (mma ? 16 : 8))
        return cat("each warp would have ", rows, "x", columns, " sums; expected at least ", mma ? "16x16" : "4x8");
    if (const Dim least = (hardware.lanes == 64 ? 4 : 2) * per_vector(elements.a); mma && strategy.tile_k < least)
        return cat("tile_k must be at least ", least);
    const Dim lanes = strategy.lanes(hardware);
    if (const Dim registers = bytes_of(elements.sums, rows * columns) / (4 * lanes);
        registers > std::min<Dim>(128, 32768 / (lanes * strategy.warps())))
        return cat("each thread would need ", registers, " registers for its sums");
    return shared_objection(shared_bytes(step, strategy, elements, hardware), hardware);
}

void write_tiled(const Contract &step, const Strategy &strategy, Generation &generation) {
    const auto write = strategy.instruction == Instruction::fma ? write_with_fma
                       : generation.hardware.has_mma()          ? write_with_mma
                                                                : write_with_columns;
    write(step, strategy, generation);
}

} // namespace spinel::gpu
