// Attention with mma.sync, for any layout and quantization. The warps of a tile share each block of keys and values.
#include <oneapi/dnnl/dnnl_debug.h>

#include "gpu/attention/writer.hpp"
#include "gpu/contract/loader.hpp"

namespace spinel::gpu {
namespace {

Dim padded(Dim extent) { return power_above(std::max<Dim>(extent, 16)); }

class MmaAttention : AttentionWriter {
public:
    MmaAttention(const OnlineAttention &step, const AttentionShape &shape, Generation &generation)
        : AttentionWriter(step, shape, generation, "attention_mma", 2 * shape.rows),
          q_(step.scores.a, shape.rows, padded(step.scores.k), scores_element, Matrices::mma),
          k_(step.scores.b, shape.keys, q_.depth, scores_element, Matrices::mma),
          v_(step.result.b, padded(step.result.n), shape.keys, values_element, Matrices::mma) {}

    void write() {
        const Dim stage = k_.bytes + v_.bytes, threads = 2 * shape.rows;
        reserve_shared(q_.bytes + 2 * stage);
        Loader q(*this, step.scores.a, q_, step.scores.m, step.scores.k, threads),
            k(*this, step.scores.b, k_, step.scores.n, step.scores.k, threads),
            v(*this, step.result.b, v_, step.result.n, step.scores.n, threads);
        const Tile tile = locate("BLOCK");
        const Text within = index("THREAD / 32 * 16"), row = index(tile.row, " + ", within);
        const auto start_of = [&](const Text &number) { return index(q_.bytes, " + (", number, " & 1) * ", stage); };
        const auto bring = [&](const Text &number, FunctionRef<void()> meanwhile) {
            const Text key = index(number, " * ", shape.keys), wanted = let("bool", cat(number, " < end"));
            k.fetch(tile.batch, key, keys, "0", either(wanted, cat(step.scores.k), "0"), start_of(number));
            v.fetch(tile.batch, "0", cat(step.result.n), key, either(wanted, keys, "0"),
                    plus(start_of(number), k_.bytes));
            line("COMMIT_COPIES();");
            meanwhile();
            k.deposit(), v.deposit();
        };
        await_previous_kernel();
        q.fetch(tile.batch, tile.row, queries, "0", cat(step.scores.k), "0"), q.deposit();
        line("idx first, end, plain_end;");
        find_blocks(tile);
        bring("first", [&] { declare_rows(), start_rows(tile, row); });
        line("float sums[", width_ / 8, "][4] = {{0}};");
        block("ROLLED for (idx block = first; block < end; ++block)", [&] {
            line("AWAIT_COPIES(0);"), line("BARRIER();");
            bring(index("block + 1"),
                  [&] { when(cat(row, " < ", queries), [&] { attend(tile, row, within, start_of("block")); }); });
        });
        line("AWAIT_COPIES(0);");
        store_rows(tile, row, "peak", "total", [](Dim i) { return cat("sums[", i / 4, "][", i % 4, "]"); });
        finish(shape.tiles(step), 1, 2);
    }

private:
    void multiply(const char *sums, Dim columns, const char *left, DataType element) {
        const char *type = dnnl_dt2str(element);
        line("UNROLL for (int j = 0; j < ", columns / 8, "; ++j) MMA(\"m16n8k16.row.col.f32.", type, ".", type,
             ".f32\", \"+f\", ", sums, "[j], ", left, "[0], ", left, "[1], ", left, "[2], ", left,
             "[3], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);");
    }

    void attend(const Tile &tile, const Text &row, const Text &within, const Text &start) {
        line("float scores[", shape.keys / 8, "][4] = {{0}};");
        block(cat("UNROLL for (int k = 0; k < ", step.scores.k, "; k += 16)"), [&] {
            q_.load_fragments(*this, 'a', "0", within, 16), k_.load_fragments(*this, 'b', start, "0", shape.keys);
            multiply("scores", shape.keys, "a[0]", scores_element);
        });
        weigh(tile, row);
        line("if (factor[0] != 1 || factor[1] != 1) UNROLL for (int j = 0; j < ", width_ / 2,
             "; ++j) sums[j / 4][j % 4] *= factor[j / 2 % 2];");
        Texts words;
        for (Dim i = 0; i < shape.keys / 4; ++i) words.push_back(weights_word(i));
        line("const u32 weights[] = {", joined(words, ", "), "};");
        block(cat("UNROLL for (int k = 0; k < ", shape.keys, "; k += 16)"), [&] {
            v_.load_fragments(*this, 'b', plus(start, k_.bytes), "0", width_);
            multiply("sums", width_, "(weights + k / 4)", values_element);
        });
    }

    const SharedTile q_, k_, v_;
    const Dim width_ = round_up(step.result.n, 16);
};

} // namespace

// Two tiles share a multiprocessor where they can.
std::optional<AttentionShape> mma_shape(const OnlineAttention &step, const Hardware &hardware) {
    const Dim depth = padded(step.scores.k), width = padded(step.result.n), rows = 64;
    for (const Dim keys : {64, 32, 16})
        if (width <= 256 && (keys == 16 || keys * (depth + width) <= 64 * 256)
            && 2 * (rows * depth + 2 * keys * (depth + width)) <= hardware.shared_bytes)
            return AttentionShape{rows, keys, 2};
    return {};
}

void write_mma(const OnlineAttention &step, const AttentionShape &shape, Generation &generation) {
    MmaAttention(step, shape, generation).write();
}

} // namespace spinel::gpu
