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

    void multiply(const Text &start) override {
        const Dim depth = 2 * per_vector(elements.a);
        block(cat("UNROLL for (int k = 0; k < ", strategy.tile_k, "; k += ", depth, ")"), [&] {
            a_.load_fragments(*this, 'a', start, row_, rows_);
            b_.load_fragments(*this, 'b', plus(start, a_.bytes), column_, columns_);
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
