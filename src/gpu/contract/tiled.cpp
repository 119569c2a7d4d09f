// The kernel for any Contract: threads bring tiles of both sides into shared memory, converting them on the way.
#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {
namespace {

using Tile = ProductWriter::Tile;

// One side's tile in shared memory. It has lines, along K or along its rows. Padding spreads them over the
// banks, or else swizzling: asynchronous copies into padded lines are several times slower.
struct SharedTile {
    SharedTile(const Contract::Side &side, Dim rows, const Strategy &strategy, DataType element)
        : element(element),
          reads_along_k(column_axis(side.values.layout).step() == 1 || row_axis(side.values.layout).step() != 1),
          along_k(strategy.instruction == Instruction::mma && (reads_along_k || bits_of(element) != 16)),
          rows(rows),
          swizzled(strategy.instruction == Instruction::mma),
          pitch(round_up(bytes_of(element, along_k ? strategy.tile_k : rows), 16) + (swizzled ? 0 : 16)),
          bytes(pitch * (along_k ? rows : strategy.tile_k)) {}

    Text offset(const Text &row, const Text &k) const {
        const Text line = cat("(", along_k ? row : k, ")"),
                   place = cat("(", along_k ? k : row, ") * ", bytes_of(element, 1));
        if (!swizzled) return cat(line, " * ", pitch, " + ", place);
        return cat(line, " * ", pitch, " + (", place, " ^ (", line, " * ", std::min<Dim>(pitch / 8, 16), " & ",
                   std::min<Dim>(pitch, 128) - 16, "))");
    }

    DataType element;
    bool reads_along_k, along_k; // in global memory, and here
    Dim rows;
    bool swizzled;
    Dim pitch, bytes;
};

// The stages, which the epilogue of mma then reuses.
Dim shared_bytes(const Contract &step, const Strategy &strategy, const Elements &elements) {
    const Dim stage = SharedTile(step.a, strategy.tile_m, strategy, elements.a).bytes
                      + SharedTile(step.b, strategy.tile_n, strategy, elements.b).bytes;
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
          threads_(32 * writer.strategy.warps()) {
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
        copies = writer.strategy.instruction == Instruction::mma && expression_.nodes.size() == 1
                 && side.values.type == shared.element && shared.element != dnnl_f32 && !turns
                 && along_.count == per_vector(shared.element);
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

class TiledWriter : ProductWriter {
public:
    TiledWriter(const Contract &step, const Strategy &strategy, Generation &generation)
        : ProductWriter(step, strategy, generation, strategy.instruction == Instruction::mma ? "mma" : "fma",
                        32 * strategy.warps()),
          a_(step.a, strategy.tile_m, strategy, elements.a),
          b_(step.b, strategy.tile_n, strategy, elements.b),
          rows_(strategy.tile_m / strategy.warps_m),
          columns_(strategy.tile_n / strategy.warps_n),
          uses_mma_(strategy.instruction == Instruction::mma) {}

    void write() {
        const Dim stage = a_.bytes + b_.bytes;
        reserve_shared(shared_bytes(step, strategy, elements));
        const Tile tile = locate("BLOCK");
        Numeral thread(*this, "THREAD");
        lane_ = thread.take(32);
        const Text warp = thread.rest();
        column_ = index(thread.take(strategy.warps_n), " * ", columns_), row_ = index(thread.rest(), " * ", rows_);
        Loader a(*this, step.a, a_, step.m), b(*this, step.b, b_, step.n);
        line(c_type(elements.sums), uses_mma_ ? cat(" sums[", rows_ / 16, "][", columns_ / 8, "][4] = {{{0}}};")
                                              : cat(" sums[", rows_ / 4, "][", columns_ / 8, "] = {{0}};"));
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
            bring(index("now + ", strategy.stages - 1), [&] {
                const Text own = index("(uidx)now % ", strategy.stages, " * ", stage);
                uses_mma_ ? multiply_fragments(own) : multiply_scalars(own);
            });
        });
        if (uses_mma_) {
            if (copies) line("AWAIT_COPIES(0);");
            line("BARRIER();");
            finish_fragments(tile, {row_, column_, rows_, columns_}, 16, index(warp, " * ", staging_bytes(columns_)));
        } else {
            finish_scalars(tile);
        }
        finish(tiles(), 1,
               rows_ * columns_ * bits_of(elements.sums) <= 32 * 64 * 32 ? std::max<Dim>(16 / strategy.warps(), 1) : 0);
    }

private:
    // A side loads as 16 rows by 32 bytes of K, in four matrices. A's go down the rows first, and B's along K.
    void multiply_fragments(const Text &start) {
        const Dim depth = 2 * per_vector(elements.a);
        const auto load_fragments = [&](const char *name, const SharedTile &shared, const Text &base, const Text &first,
                                        Dim count) {
            const Text own = cat(" + (", lane_, " & 7)"), second = cat("(", lane_, " >> 3 & 1)"),
                       third = cat("(", lane_, " >> 4)");
            const Text row =
                cat(first, " + i * 16 + ", &shared == &a_ ? second : third, " * 8", shared.along_k ? own : "");
            const Text k = cat("k + ", &shared == &a_ ? third : second, " * ", depth / 2, shared.along_k ? "" : own);
            line("u32 ", name, "[", count / 16, "][4];");
            line("UNROLL for (int i = 0; i < ", count / 16, "; ++i) LOAD_MATRICES(", name, "[i], ", base, " + ",
                 shared.offset(row, k), shared.along_k ? ", \"\");" : ", \".trans\");");
        };
        block(cat("UNROLL for (int k = 0; k < ", strategy.tile_k, "; k += ", depth, ")"), [&] {
            load_fragments("a", a_, start, row_, rows_),
                load_fragments("b", b_, plus(start, a_.bytes), column_, columns_);
            line("UNROLL for (int i = 0; i < ", rows_ / 16, "; ++i) UNROLL for (int j = 0; j < ", columns_ / 8,
                 "; ++j)");
            line("    ", mma("sums[i][j]",
                             {"a[i][0], a[i][1], a[i][2], a[i][3], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]"}));
        });
    }

    // A warp's lanes are 4 by 8. They take turns at vectors of rows, and of columns.
    Dim vector(bool of_rows) const { return std::min(of_rows ? rows_ / 4 : columns_ / 8, per_vector(elements.sums)); }
    Text place(bool of_rows, const Text &number) const {
        const Dim width = vector(of_rows);
        return cat(of_rows ? row_ : column_, " + (", number, " / ", width, " * ", of_rows ? 4 : 8, " + (", lane_,
                   of_rows ? " >> 3)) * " : " & 7)) * ", width, " + ", number, " % ", width);
    }

    void multiply_scalars(const Text &start) {
        const auto load_values = [&](bool of_rows, Dim count) {
            Texts values;
            for (Dim i = 0; i < count; i += vector(of_rows))
                std::ranges::move(load_shared(cat(plus(start, of_rows ? 0 : a_.bytes), " + ",
                                                  (of_rows ? a_ : b_).offset(place(of_rows, cat(i)), "k")),
                                              elements.sums, vector(of_rows)),
                                  std::back_inserter(values));
            line("const ", c_type(elements.sums), of_rows ? " a[] = {" : " b[] = {", joined(values, ", "), "};");
        };
        block(cat("UNROLL for (int k = 0; k < ", strategy.tile_k, "; ++k)"), [&] {
            load_values(true, rows_ / 4), load_values(false, columns_ / 8);
            line("UNROLL for (int i = 0; i < ", rows_ / 4, "; ++i) UNROLL for (int j = 0; j < ", columns_ / 8,
                 "; ++j)");
            line("    sums[i][j] = ",
                 elements.sums == dnnl_s32 ? "(u32)a[i] * b[j] + sums[i][j];" : "fma(a[i], b[j], sums[i][j]);");
        });
    }

    // One row at a time, to keep the code short.
    void finish_scalars(const Tile &tile) {
        const Dim width = output_width(vector(false));
        repeat(rows_ / 4, [&](const Text &row) {
            line(c_type(elements.sums), " own[", columns_ / 8, "] = {0};");
            line("UNROLL for (int i = 0; i < ", rows_ / 4, "; ++i) UNROLL for (int j = 0; j < ", columns_ / 8,
                 "; ++j)");
            line("    own[j] = i == ", row, " ? sums[i][j] : own[j];");
            std::vector<std::pair<Evaluation, Text>> evaluations;
            for (Dim first = 0; first < columns_ / 8; first += width) {
                Texts sums;
                for (Dim j = first; j < first + width; ++j) sums.push_back(cat("own[", j, "]"));
                evaluations.emplace_back(epilogue_at(tile, place(true, row), place(false, cat(first)), width))
                    .first.give(Operand::accumulator, sums);
            }
            for (auto &[evaluation, valid] : evaluations) evaluation.store(valid);
        });
    }

    SharedTile a_, b_;
    Dim rows_, columns_; // of a warp
    bool uses_mma_;
    Text lane_, row_, column_;
};

} // namespace

std::string tiled_objection(const Contract &step, const Strategy &strategy, const Generation &generation) {
    const Elements elements = elements_for(step, strategy.instruction).value();
    const bool mma = strategy.instruction == Instruction::mma;
    const Dim rows = strategy.tile_m / strategy.warps_m, columns = strategy.tile_n / strategy.warps_n;
    for (const Dim size : {strategy.tile_m, strategy.tile_n, strategy.tile_k, strategy.warps_m, strategy.warps_n})
        if (size != power_above(size)) return cat("the tile's sizes and warps must be powers of two, not ", size);
    if (strategy.warps_k != 1) return "this instruction takes no warps along K";
    if (strategy.stages < 2) return "this instruction needs at least 2 stages";
    if (rows < (mma ? 16 : 4) || columns < (mma ? 16 : 8))
        return cat("each warp would have ", rows, "x", columns, " sums; expected at least ", mma ? "16x16" : "4x8");
    if (mma && strategy.tile_k < 2 * per_vector(elements.a))
        return cat("tile_k must be at least ", 2 * per_vector(elements.a));
    if (const Dim registers = bytes_of(elements.sums, rows * columns) / 128;
        registers > std::min<Dim>(128, 1024 / strategy.warps()))
        return cat("each thread would need ", registers, " registers for its sums");
    return shared_objection(shared_bytes(step, strategy, elements), generation.hardware);
}

void write_tiled(const Contract &step, const Strategy &strategy, Generation &generation) {
    TiledWriter(step, strategy, generation).write();
}

} // namespace spinel::gpu
