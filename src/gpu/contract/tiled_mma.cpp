// Multiplies tiles with NVIDIA's mma.sync.
#include "gpu/contract/tiled.hpp"

namespace spinel::gpu {
namespace {

class MmaWriter final : public TiledWriter {
public:
    using TiledWriter::TiledWriter;

private:
    void declare_sums() override {
        line(c_type(elements.sums), " sums[", rows_ / 16, "][", columns_ / 8, "][4] = {{{0}}};");
    }

    // A side loads as 16 rows by 32 bytes of K, in four matrices. A's go down the rows first, and B's along K.
    void multiply(const Text &start) override {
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

    void finish_sums(const Tile &tile, const Text &staging) override {
        finish_fragments(tile, {row_, column_, rows_, columns_}, 16, index(staging));
    }
};

} // namespace

void write_with_mma(const Contract &step, const Strategy &strategy, Generation &generation) {
    MmaWriter(step, strategy, generation).write();
}

} // namespace spinel::gpu
