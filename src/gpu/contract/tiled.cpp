#include "gpu/contract/tiled.hpp"

namespace spinel::gpu {
namespace {

using Tile = ProductWriter::Tile;

// The stages, which the epilogue of a matrix instruction then reuses.
Dim shared_bytes(const Contract &step, const Strategy &strategy, const Elements &elements, const Hardware &hardware) {
    const Dim stage = SharedTile(step.a, strategy.tile_m, strategy, elements.a, hardware).bytes
                      + SharedTile(step.b, strategy.tile_n, strategy, elements.b, hardware).bytes;
    const Dim staging =
        strategy.instruction == Instruction::mma ? staging_bytes(strategy.tile_n / strategy.warps_n) : 0;
    return std::max(strategy.stages * stage, strategy.warps() * staging);
}

class Loader {
public:
    Loader(ProductWriter &writer, const Contract::Side &side, const SharedTile &shared, Dim rows)
        : writer_(writer),
          side_(side),
          shared_(shared),
          expression_(dequantized(side)),
          threads_(writer.strategy.lanes(writer.hardware()) * writer.strategy.warps()) {
        const Dim share = std::max<Dim>(shared.rows * writer.strategy.tile_k / threads_, 1);
        // A patch lies wholly inside or outside the side, and the image.
        const auto longest = [&](bool along_k, Dim most) {
            Run run{along_k ? writer.columns_axis : writer.rows_axis,
                    power_dividing(along_k ? writer.step.k : rows,
                                   std::min(most, along_k ? writer.strategy.tile_k : shared.rows))};
            for (const Contract::Unfolded &axis : side.unfolded)
                if (reads_padding(axis) && !axis.coordinate.axes[run.axis].is(0))
                    run.count = power_dividing(
                        axis.coordinate.axes[run.axis].constant_run(std::numeric_limits<Dim>::max()), run.count);
            return run;
        };
        const bool turns = shared.reads_along_k != shared.along_k;
        const Dim word = turns ? std::max(32 / bits_of(shared.element), 1) : 1;
        along_ = longest(shared.reads_along_k, std::clamp<Dim>(share / word, 1, 16));
        along_.count = access_width(writer.generation, side.values, along_);
        across_ =
            longest(!shared.reads_along_k, turns ? std::min(share / along_.count, per_vector(shared.element)) : 1);
        copies = writer.strategy.instruction == Instruction::mma && writer.hardware().has_mma()
                 && expression_.nodes.size() == 1 && side.values.type == shared.element && shared.element != dnnl_f32
                 && !turns && along_.count == per_vector(shared.element);
    }

    // Starts to read the tile at (first_row, first_k) into the stage at `start`.
    void fetch(const Tile &tile, const Text &first_row, const Text &rows, const Text &first_k, const Text &start) {
        const Dim tile_k = writer_.strategy.tile_k,
                  lanes = (shared_.reads_along_k ? tile_k : shared_.rows) / along_.count;
        const Dim patches = shared_.rows * tile_k / (along_.count * across_.count);
        const Text end = writer_.depth_end(tile);
        for (Dim first = 0; first < patches; first += threads_) {
            // Spare threads repeat the work of others.
            Numeral item(writer_, patches < threads_ ? writer_.index("THREAD % ", patches) : plus("THREAD", first));
            Text k = writer_.index(item.take(lanes), " * ", along_.count),
                 row = writer_.index(item.rest(), " * ", across_.count);
            if (!shared_.reads_along_k) std::swap(k, row);
            const Dim height = (shared_.reads_along_k ? across_ : along_).count;
            const Text depth = writer_.index(first_k, " + ", k);
            const Point point =
                tile.at(writer_.index("LESSER(", first_row, " + ", row, ", ", rows, " - ", height, ")"), depth);
            Text readable = cat(depth, " < ", end);
            for (const Contract::Unfolded &axis : side_.unfolded)
                if (reads_padding(axis))
                    readable = both(readable,
                                    cat("(uidx)", plus(writer_.offset(axis.coordinate, point), axis.coordinate.offset),
                                        " < ", axis.extent));
            readable = writer_.let("bool", readable);
            if (copies) {
                const Text from = writer_.address(side_.values, point),
                           place = writer_.index(start, " + ", shared_.offset(row, k));
                writer_.when(patches < threads_ ? cat("THREAD < ", patches) : "",
                             [&] { writer_.line("COPY_ASYNC(", place, ", ", from, ", ", readable, ");"); });
                continue;
            }
            const bool turns = shared_.reads_along_k != shared_.along_k;
            const Patch patch{point, turns ? across_ : along_, turns ? along_ : across_, readable};
            const DataType arithmetic = is_integer(shared_.element)   ? dnnl_s32
                                        : shared_.element == dnnl_f64 ? dnnl_f64
                                                                      : dnnl_f32;
            pending_.emplace_back(Pending{{writer_, expression_, patch, arithmetic}, start, row, k})
                .evaluation.fetch(result());
        }
    }

    // Converts and stores what `fetch` left in registers.
    void deposit() {
        const bool spare = shared_.rows * writer_.strategy.tile_k < along_.count * across_.count * threads_;
        for (Pending &item : std::exchange(pending_, {})) {
            const Patch &patch = item.evaluation.patch();
            const Dim width = std::min(patch.columns.count, per_vector(shared_.element));
            writer_.when(spare ? cat("THREAD < ", shared_.rows * writer_.strategy.tile_k / patch.size()) : "", [&] {
                for (Dim i = 0; i < patch.size(); i += width) {
                    const Dim line = i / patch.columns.count, place = i % patch.columns.count;
                    const Text offset = shared_.offset(plus(item.row, shared_.along_k ? line : place),
                                                       plus(item.k, shared_.along_k ? place : line));
                    writer_.store_shared(
                        cat(item.start, " + ", offset), bytes_of(shared_.element, width),
                        writer_.rounded(item.evaluation.words(result(), shared_.element, {i, 1, width}),
                                        shared_.element));
                }
            });
        }
    }

    bool copies; // whether the tile goes to shared memory as it is, without passing through registers

private:
    struct Pending {
        Evaluation evaluation;
        Text start, row, k;
    };

    int result() const { return int(expression_.nodes.size()) - 1; }

    ProductWriter &writer_;
    const Contract::Side &side_;
    const SharedTile &shared_;
    Expression expression_;
    Dim threads_;
    Run along_, across_; // global memory, and across it
    std::vector<Pending> pending_;
};

} // namespace

TiledWriter::TiledWriter(const Contract &step, const Strategy &strategy, Generation &generation)
    : ProductWriter(step, strategy, generation,
                    strategy.instruction == Instruction::mma ? matrix_name(generation.hardware) : "fma",
                    strategy.lanes(generation.hardware) * strategy.warps()),
      a_(step.a, strategy.tile_m, strategy, elements.a, hardware()),
      b_(step.b, strategy.tile_n, strategy, elements.b, hardware()),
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
    Loader a(*this, step.a, a_, step.m), b(*this, step.b, b_, step.n);
    declare_sums();
    await_previous_kernel();

    const bool copies = a.copies || b.copies;
    const auto bring = [&](const Text &number, FunctionRef<void()> meanwhile) {
        const Text start = index("(uidx)", number, " % ", strategy.stages, " * ", stage),
                   first_k = index("(", tile.first_step, " + ", number, ") * ", strategy.tile_k);
        a.fetch(tile, tile.row, m, first_k, start),
            b.fetch(tile, tile.column, cat(step.n), first_k, plus(start, a_.bytes));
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
