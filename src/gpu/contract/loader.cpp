#include "gpu/contract/loader.hpp"

namespace spinel::gpu {

SharedTile::SharedTile(const Contract::Side &side, Dim rows, Dim depth, DataType element, Matrices reader)
    : element(element),
      reads_along_k(column_axis(side.values.layout).step() == 1 || row_axis(side.values.layout).step() != 1),
      along_k(reader != Matrices::none && (reads_along_k || bits_of(element) != 16 || reader != Matrices::mma)),
      rows(rows),
      depth(depth),
      swizzled(reader == Matrices::mma),
      pitch(round_up(bytes_of(element, along_k ? depth : rows), 16) + (swizzled ? 0 : 16)),
      bytes(pitch * (along_k ? rows : depth)) {}

Text SharedTile::offset(const Text &row, const Text &k) const {
    const Text line = cat("(", along_k ? row : k, ")"),
               place = cat("(", along_k ? k : row, ") * ", bytes_of(element, 1));
    if (!swizzled) return cat(line, " * ", pitch, " + ", place);
    return cat(line, " * ", pitch, " + (", place, " ^ (", line, " * ", std::min<Dim>(pitch / 8, 16), " & ",
               std::min<Dim>(pitch, 128) - 16, "))");
}

// Each 16 rows are four matrices. A's go down the rows first, and B's along K.
void SharedTile::load_fragments(Code &code, char name, const Text &start, const Text &first, Dim count) const {
    const char *own = " + (THREAD & 7)", *second = "(THREAD >> 3 & 1)", *third = "(THREAD >> 4 & 1)";
    const Text array(1, name),
        row = cat(first, " + i * 16 + ", name == 'a' ? second : third, " * 8", along_k ? own : ""),
        k = cat("k + ", name == 'a' ? third : second, " * ", per_vector(element), along_k ? "" : own);
    code.line("u32 ", array, "[", count / 16, "][4];");
    code.line("UNROLL for (int i = 0; i < ", count / 16, "; ++i) LOAD_MATRICES(", array, "[i], ", start, " + ",
              offset(row, k), along_k ? ", \"\");" : ", \".trans\");");
}

Loader::Loader(Writer &writer, const Contract::Side &side, const SharedTile &shared, Dim rows, Dim depth, Dim threads)
    : writer_(writer), side_(side), shared_(shared), expression_(dequantized(side)), threads_(threads) {
    const Dim share = std::max<Dim>(shared.rows * shared.depth / threads_, 1);
    // A patch lies wholly inside or outside the side, and the image.
    const auto longest = [&](bool along_k, Dim most) {
        Run run{int(side.values.layout.axes.size()) - 2 + along_k,
                power_dividing(along_k ? depth : rows, std::min(most, along_k ? shared.depth : shared.rows))};
        for (const Contract::Unfolded &axis : side.unfolded)
            if (reads_padding(axis) && !axis.coordinate.axes[run.axis].is(0))
                run.count = power_dividing(axis.coordinate.axes[run.axis].constant_run(std::numeric_limits<Dim>::max()),
                                           run.count);
        return run;
    };
    const bool turns = shared.reads_along_k != shared.along_k;
    const Dim word = turns ? std::max(32 / bits_of(shared.element), 1) : 1;
    along_ = longest(shared.reads_along_k, std::clamp<Dim>(share / word, 1, 16));
    along_.count = access_width(writer.generation(), side.values, along_);
    across_ = longest(!shared.reads_along_k, turns ? std::min(share / along_.count, per_vector(shared.element)) : 1);
    copies = shared.swizzled && expression_.nodes.size() == 1 && side.values.type == shared.element
             && shared.element != dnnl_f32 && !turns && along_.count == per_vector(shared.element);
}

void Loader::fetch(const Texts &batch, const Text &first_row, const Text &rows, const Text &first_k, const Text &end,
                   const Text &start) {
    const Dim tile_k = shared_.depth, lanes = (shared_.reads_along_k ? tile_k : shared_.rows) / along_.count;
    const Dim patches = shared_.rows * tile_k / (along_.count * across_.count);
    for (Dim first = 0; first < patches; first += threads_) {
        // Spare threads repeat the work of others.
        Numeral item(writer_, patches < threads_ ? writer_.index("THREAD % ", patches) : plus("THREAD", first));
        Text k = writer_.index(item.take(lanes), " * ", along_.count),
             row = writer_.index(item.rest(), " * ", across_.count);
        if (!shared_.reads_along_k) std::swap(k, row);
        const Dim height = (shared_.reads_along_k ? across_ : along_).count;
        const Text depth = writer_.index(first_k, " + ", k);
        const Point point =
            point_at(batch, writer_.index("LESSER(", first_row, " + ", row, ", ", rows, " - ", height, ")"), depth);
        Text readable = cat(depth, " < ", end);
        for (const Contract::Unfolded &axis : side_.unfolded)
            if (reads_padding(axis))
                readable =
                    both(readable, cat("(uidx)", plus(writer_.offset(axis.coordinate, point), axis.coordinate.offset),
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

void Loader::deposit() {
    const bool spare = shared_.rows * shared_.depth < along_.count * across_.count * threads_;
    for (Pending &item : std::exchange(pending_, {})) {
        const Patch &patch = item.evaluation.patch();
        const Dim width = std::min(patch.columns.count, per_vector(shared_.element));
        writer_.when(spare ? cat("THREAD < ", shared_.rows * shared_.depth / patch.size()) : "", [&] {
            for (Dim i = 0; i < patch.size(); i += width) {
                const Dim line = i / patch.columns.count, place = i % patch.columns.count;
                const Text offset = shared_.offset(plus(item.row, shared_.along_k ? line : place),
                                                   plus(item.k, shared_.along_k ? place : line));
                const Texts words = item.evaluation.words(result(), shared_.element, {i, 1, width});
                writer_.store_shared(cat(item.start, " + ", offset), bytes_of(shared_.element, width),
                                     shared_.swizzled ? rounded_for_mma(writer_, words, shared_.element) : words);
            }
        });
    }
}

} // namespace spinel::gpu
