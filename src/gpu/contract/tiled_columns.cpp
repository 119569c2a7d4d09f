// Multiplies tiles with AMD's MFMA and WMMA, and Intel's DPAS. In each, a lane holds part of one column of B and of the
// sums. Both sides lie along K, and lanes may take K in any order that is the same for both.
#include <oneapi/dnnl/dnnl_debug.h>

#include "gpu/contract/tiled.hpp"

namespace spinel::gpu {
namespace {

// The sums of one instruction, and the bytes along K of a step: in all, in one lane, and in one lane for one call.
struct Fragment {
    Dim rows, columns, depth, share, piece;
};

Fragment fragment_of(const Hardware &hardware, DataType element) {
    const Dim bytes = bytes_of(element, 1);
    switch (hardware.matrices) {
    case Matrices::mfma2: return {16, 16, 64, 16, bytes == 2 ? 8 : 4};
    case Matrices::mfma3: return {16, 16, 64, 16, bytes == 4 ? 4 : 8};
    case Matrices::wmma3: return {16, 16, 32, 32, 16 * bytes};
    case Matrices::wmma4: return {16, 16, 32, 16, 8 * bytes};
    default: return {8, hardware.matrix_lanes(), 32, 32, 32};
    }
}

class ColumnWriter final : public TiledWriter {
public:
    using TiledWriter::TiledWriter;

private:
    Text sums_type() const {
        return intel_ ? cat(c_type(elements.sums), "8") : cat("Vector<", c_type(elements.sums), ", ", held_, ">");
    }
    Text sum(const Text &vector, Dim number) const {
        return intel_ ? cat(vector, ".s", number) : cat(vector, "[", number, "]");
    }

    void declare_sums() override {
        for (Dim j = 0; j < across_; ++j)
            for (Dim i = 0; i < down_ + flips_; ++i) line(sums_type(), " sums", i, "_", j, intel_ ? " = 0;" : " = {};");
    }

    // The lane's words of the line `first + lane`.
    Texts load_line(const SharedTile &shared, const Text &start, const Text &first, const Text &k) {
        const Text own = cat(first, " + ", lane_, " % ", fragment_.columns);
        Texts words;
        for (Dim byte = 0; byte < fragment_.share; byte += 16) {
            const Text depth = cat(k, " + (", lane_, " / ", fragment_.columns, " * ", fragment_.share, " + ", byte,
                                   ") % ", fragment_.depth, " / ", bytes_of(shared.element, 1));
            const Text loaded =
                variable("uint4", cat("SHARED_AT(uint4, ", start, " + ", shared.offset(own, depth), ")"));
            std::ranges::move(access_words(loaded, 16), std::back_inserter(words));
        }
        return words;
    }

    // DPAS spreads each row of A over the lanes instead.
    Texts load_rows(const Text &start, const Text &first, const Text &k) {
        const Dim bytes = fragment_.depth / lanes_;
        const Text depth = cat(k, " + ", lane_, " * ", bytes / bytes_of(elements.a, 1));
        Texts values;
        for (Dim i = 0; i < fragment_.rows; ++i)
            values.push_back(variable(access_type(bytes), cat("SHARED_AT(", access_type(bytes), ", ", start, " + ",
                                                              a_.offset(plus(first, i), depth), ")")));
        return values;
    }

    Text intel_call(const Texts &a, const Texts &b, const Text &sums) const {
        const auto name = [](DataType type) { return type == dnnl_s8 ? "i8" : dnnl_dt2str(type); };
        const auto vector = [](DataType type, const char *part, const Texts &values) {
            return cat(type == dnnl_u8 ? "as_u" : "as_", part, "8((u", part, "8)(", joined(values, ", "), "))");
        };
        return cat("intel_sub_group_", name(elements.a), "_", name(elements.b), "_matrix_mad_k",
                   256 / bits_of(elements.a), "(", vector(elements.a, lanes_ == 8 ? "int" : "short", a), ", ",
                   vector(elements.b, "int", b), ", ", sums, ")");
    }

    Text amd_call(std::span<const Text> a, std::span<const Text> b, const Text &sums) const {
        const DataType element = elements.a;
        const bool bytes = bits_of(element) == 8, mfma = lanes_ == 64;
        const Text type = element == dnnl_f32 ? "float"
                          : !bytes ? cat("Vector<", element == dnnl_f16 ? "_Float16" : "short", ", ", 2 * a.size(), ">")
                          : !mfma  ? cat("Vector<int, ", a.size(), ">")
                          : a.size() == 1 ? "int"
                                          : "i64";
        const auto operand = [&](DataType own, std::span<const Text> words) {
            return cat(bytes && !mfma ? (own == dnnl_s8 ? "true, " : "false, ") : "", "joined<", type, ">(",
                       joined(words, ", "), "), ");
        };
        const Text operands = cat("(", operand(elements.a, a), operand(elements.b, b), sums);
        if (!mfma)
            return cat(
                "__builtin_amdgcn_wmma_", bytes ? "i32" : "f32", "_16x16x16_", bytes ? "iu8" : dnnl_dt2str(element),
                hardware().matrices == Matrices::wmma4 ? "_w32_gfx12" : "_w32", operands, bytes ? ", false)" : ")");
        return cat("__builtin_amdgcn_mfma_",
                   bytes                  ? (a.size() == 1 ? "i32_16x16x16i8" : "i32_16x16x32_i8")
                   : element == dnnl_f32  ? "f32_16x16x4f32"
                   : element == dnnl_bf16 ? "f32_16x16x16bf16_1k"
                                          : "f32_16x16x16f16",
                   operands, ", 0, 0, 0)");
    }

    void multiply(const Text &start) override {
        block(cat("UNROLL for (int k = 0; k < ", strategy.tile_k, "; k += ", fragment_.depth / bytes_of(elements.a, 1),
                  ")"),
              [&] {
                  std::vector<Texts> b(across_);
                  for (Dim j = 0; j < across_; ++j)
                      b[j] = load_line(b_, plus(start, a_.bytes), plus(column_, j * fragment_.columns), "k");
                  for (Dim i = 0; i < down_; ++i) {
                      const Text first = plus(row_, i * fragment_.rows);
                      Texts a = intel_ ? load_rows(start, first, "k") : load_line(a_, start, first, "k");
                      for (Text &word : a)
                          if (flips_) word = cat("(", word, " ^ 0x80808080u)");
                      accumulate(i, a, b);
                  }
                  if (flips_) accumulate(down_, Texts(b[0].size(), "0x80808080u"), b);
              });
    }

    void accumulate(Dim i, const Texts &a, const std::vector<Texts> &b) {
        const Dim words = fragment_.piece / 4;
        for (Dim first = 0; first < fragment_.share / 4; first += words)
            for (Dim j = 0; j < across_; ++j) {
                const Text sums = cat("sums", i, "_", j);
                line(sums, " = ",
                     intel_ ? intel_call(a, b[j], sums)
                            : amd_call(std::span(a).subspan(first, words), std::span(b[j]).subspan(first, words), sums),
                     ";");
            }
    }

    // Up to 16 rows by 64 columns at a time turn in shared memory, so that lanes store along the rows.
    void finish_sums(const Tile &tile, const Text &start) override {
        const Dim width = std::min<Dim>(columns_, 64), parts = columns_ / width;
        const Text staging = index(start), column = index(lane_, " % ", fragment_.columns),
                   group = index(lane_, " / ", fragment_.columns);
        const auto place = [&](const Text &y, const Text &x) {
            return cat(staging, " + 4 * ((", y, ") * ", width, " + ", x, ")");
        };
        const auto stage = [&](Dim i, Dim j, const Text &x) {
            for (Dim r = 0; r < held_; ++r) {
                const Text y = hardware().matrices == Matrices::wmma3 ? plus(group, 2 * r)
                                                                      : cat(group, " * ", held_, " + ", r),
                           own = sum(cat("sums", i, "_", j), r);
                line("SHARED_AT(", c_type(elements.sums), ", ", place(y, x),
                     ") = ", flips_ ? cat("(u32)", own, " - ", sum(cat("sums", down_, "_", j), r)) : own, ";");
            }
        };
        repeat(down_ * parts, [&](const Text &chunk) {
            for (Dim own = 0; own < down_ * parts; ++own)
                when(cat(chunk, " == ", own), [&] {
                    for (Dim x = 0; x < width; x += fragment_.columns)
                        stage(own / parts, (own % parts * width + x) / fragment_.columns, plus(column, x));
                });
            line("BARRIER();");
            const Rectangle part{index(row_, " + ", chunk, " / ", parts, " * ", fragment_.rows),
                                 index(column_, " + ", chunk, " % ", parts, " * ", width), fragment_.rows, width};
            finish_staged(tile, part, lane_, lanes_, place);
            line("BARRIER();");
        });
    }

    const bool intel_ = hardware().dialect == Dialect::opencl;
    const Fragment fragment_ = fragment_of(hardware(), elements.a);
    const Dim down_ = rows_ / fragment_.rows, across_ = columns_ / fragment_.columns;
    const Dim held_ = fragment_.rows * fragment_.columns / lanes_;
    // MFMA has only signed bytes: a b = (a - 128) b - (-128) b, and one more row of sums holds the last term.
    const bool flips_ = lanes_ == 64 && elements.a == dnnl_u8;
};

} // namespace

void write_with_columns(const Contract &step, const Strategy &strategy, Generation &generation) {
    ColumnWriter(step, strategy, generation).write();
}

} // namespace spinel::gpu
