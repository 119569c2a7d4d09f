// Multiplies tiles with scalar multiply-adds, on any device.
#include "gpu/contract/tiled.hpp"

namespace spinel::gpu {
namespace {

class FmaWriter final : public TiledWriter {
public:
    using TiledWriter::TiledWriter;

private:
    void declare_sums() override { line(c_type(elements.sums), " sums[", rows_ / 4, "][", columns_ / 8, "] = {{0}};"); }

    // A warp's lanes are 4 by 8. They take turns at vectors of rows, and of columns.
    Dim vector(bool of_rows) const { return std::min(of_rows ? rows_ / 4 : columns_ / 8, per_vector(elements.sums)); }
    Text place(bool of_rows, const Text &number) const {
        const Dim width = vector(of_rows);
        return cat(of_rows ? row_ : column_, " + (", number, " / ", width, " * ", of_rows ? 4 : 8, " + (", lane_,
                   of_rows ? " >> 3)) * " : " & 7)) * ", width, " + ", number, " % ", width);
    }

    void multiply(const Text &start) override {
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
    void finish_sums(const Tile &tile, const Text & /*staging*/) override {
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
};

} // namespace

void write_with_fma(const Contract &step, const Strategy &strategy, Generation &generation) {
    FmaWriter(step, strategy, generation).write();
}

} // namespace spinel::gpu
