// Sparse: threads pass over the entries of one sparse row each. Indices that are out of range are left out.
#include "gpu/evaluation.hpp"

namespace spinel::gpu {
namespace {

constexpr Dim threads = 256;

class SparseWriter : public Writer {
public:
    SparseWriter(const Sparse &step, Generation &generation) : Writer(generation, "sparse", threads), step_(step) {
        cover({0, {1}}, std::array{std::max(step.count, step.sparse_rows())});
    }

    // `visit` gets the column and the value of the entries of one of `strands`.
    void for_each_entry(const Text &row, const Text &strand, Dim strands, Dim columns,
                        FunctionRef<void(const Text &, const Text &)> visit) {
        const Text count = size(step_.count), first = start_of(row, count), end = start_of(plus(row, 1), count);
        block(cat("_Pragma(\"unroll 4\") for (idx next = ", first, " + ", strand, "; next < ", end,
                  "; next += ", strands, ")"),
              [&] {
                  const Text column = load_value(step_.columns, {"next"}, dnnl_s32);
                  when(cat("(u32)", column, " < ", columns),
                       [&] { visit(column, load_value(step_.values, {"next"}, dnnl_f32)); });
              });
    }

private:
    Text start_of(const Text &row, const Text &count) {
        if (step_.compressed) {
            const Text given = load_value(step_.rows, {row}, dnnl_s32);
            return index("LESSER(GREATER(", given, ", 0), ", count, ")");
        }
        Text low = variable("idx", "0");
        block(cat("for (idx high = ", count, "; ", low, " < high;)"), [&] {
            const Text middle = variable("const idx", cat(low, " + (high - ", low, ") / 2")),
                       own = load_value(step_.rows, {middle}, dnnl_s32);
            line("if (", own, " < ", row, ") ", low, " = ", middle, " + 1; else high = ", middle, ";");
        });
        return low;
    }

    const Sparse &step_;
};

// Threads could not share the rows of the result in a fixed order, so the matrix is made dense.
void expand(const Sparse &step, Generation &generation) {
    const std::array dims{step.k, step.m};
    Operand matrix = generation.workspace.place(dims, dnnl_f32);
    Map clear{whole(dims), {}};
    clear.expression.store(matrix, clear.expression.constant(0));
    generate(std::move(clear), generation);

    SparseWriter writer(step, generation);
    writer.cover(matrix.layout, dims), writer.await_previous_kernel();
    const Text row = writer.index("BLOCK * ", threads, " + THREAD");
    writer.line("if (", row, " >= ", writer.size(step.k), ") return;");
    writer.for_each_entry(row, "0", 1, step.m, [&](const Text &column, const Text &value) {
        const Text place = writer.address(matrix, {row, column});
        writer.line("AT(float, ", place, ") += ", value, ";");
    });
    writer.finish(ceil_div(step.k, threads));

    std::swap(matrix.layout.axes[0], matrix.layout.axes[1]);
    generate(Contract{{}, step.m, step.n, step.k, {matrix}, {step.dense}, 24, step.epilogue}, generation);
}

} // namespace

void generate(const Sparse &step, Generation &generation) {
    if (step.transposed) return expand(step, generation);
    // Where results are few, strands of threads share the entries of a row.
    const Dim places = generation.hardware.multiprocessors * 2048,
              run = power_dividing(step.n, step.m * step.n >= 2 * places ? 4 : 1);
    const Dim runs = step.n / run, least_lanes = std::min<Dim>(power_above(runs), 8);
    const Dim strands =
        power_below(std::min({step.count / step.m / 8, places / (step.m * runs), threads / least_lanes}));
    const Dim lanes = std::min({power_above(runs), threads / strands, Dim{32}}), across = ceil_div(runs, lanes);
    SparseWriter writer(step, generation);
    writer.cover(step.epilogue, std::array{step.m, step.n}),
        writer.cover(step.dense.layout, std::array{step.n, step.k});
    writer.await_previous_kernel();
    Numeral item(writer, writer.index("BLOCK * ", threads, " + THREAD"));
    const Text lane = item.take(lanes), strand = item.take(strands),
               number = writer.index(item.take(across), " * ", lanes, " + ", lane);
    const Text m = writer.size(step.m), row = writer.index("LESSER(", item.rest(), ", ", m, " - 1)"),
               column = writer.index("LESSER(", number, ", ", runs - 1, ") * ", run);
    Texts sums(run);
    for (Text &sum : sums) sum = writer.variable("float", "0");
    writer.for_each_entry(row, strand, strands, step.k, [&](const Text &k, const Text &value) {
        for (Dim i = 0; const Text &code : writer.load(step.dense, {{column, k}, {0, run}}))
            writer.line(sums[i], " = fma(", value, ", ", decoded(code, step.dense.type, dnnl_f32), ", ", sums[i], ");"),
                ++i;
    });
    for (const Text &sum : strands > 1 ? sums : Texts()) {
        const Text own = cat(writer.reserve_shared(4 * threads), " + 4 * THREAD");
        writer.line("SHARED_AT(float, ", own, ") = ", sum, ";"), writer.line("BARRIER();");
        writer.line("if (", strand, " == 0) for (int i = 1; i < ", strands, "; ++i) ", sum, " += SHARED_AT(float, ",
                    own, " + i * ", 4 * lanes, ");");
    }
    Evaluation evaluation(writer, step.epilogue, {{row, column}, {1, run}});
    evaluation.give(Operand::accumulator, sums);
    writer.when(cat(strand, " == 0 && ", item.rest(), " < ", m, " && ", number, " < ", runs),
                [&] { evaluation.store(""); });
    writer.finish(ceil_div(step.m * across * strands * lanes, threads));
}

} // namespace spinel::gpu
