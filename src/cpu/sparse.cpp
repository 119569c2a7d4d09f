// Sparse: checks the indices, and then shares out blocks of the result.
#include "core/error.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {
namespace {

template <class T> const T *first_of(const Operand &operand, void *const *buffers) {
    return static_cast<const T *>(buffers[operand.buffer]) + operand.layout.offset;
}

void check_indices(std::span<const int32_t> indices, Dim limit, const char *name) {
    uint32_t greatest = 0;
    for (const int32_t index : indices) greatest = std::max(greatest, uint32_t(index));
    require(indices.empty() || greatest < limit, "the sparse tensor has the ", name, ' ', int32_t(greatest),
            "; expected 0 to ", limit - 1);
}

class SparseProduct final : public Routine {
public:
    explicit SparseProduct(Sparse step)
        : step_(std::move(step)),
          epilogue_(std::move(step_.epilogue), dnnl_f32, false),
          nanoseconds_(double(step_.count) * (1 + double(step_.n) / 32)
                       + double(step_.m) * (10 + double(step_.n) * epilogue_.nanoseconds())) {}

    const char *name() const override { return "sparse"; }

    void run(void *const *buffers, const Threads &threads) const override {
        Frame frame;
        const int32_t *starts = checked_starts(buffers, frame);
        const Team team(threads, nanoseconds_);
        // What a task reaches at random stays in the cache, unless that would leave it too few columns.
        const Dim reached = std::max<Dim>(step_.transposed ? step_.m : std::min(step_.k, step_.count), 1);
        const Dim fitting = round_down(processor().l2_bytes / 8 / reached, widest_vector);
        const Dim width = step_.transposed
                              ? std::clamp(std::min(fitting, round_up(step_.n / team.size(), widest_vector)),
                                           widest_vector, widest_tile)
                              : std::clamp(round_down(fitting, widest_tile), 2 * widest_tile, 8 * widest_tile);
        const Dim strips = ceil_div(step_.n, width),
                  bands = step_.transposed ? 1 : std::min<Dim>(step_.m, 8 * team.size());
        team.for_each(strips * bands, [&](Dim task) {
            compute(buffers, starts, Range{0, step_.m}.share(task % bands, bands),
                    Range{0, step_.n}.slice(task / bands * width, width));
        });
    }

private:
    // Where the entries of each sparse row start, and where the last ends.
    const int32_t *checked_starts(void *const *buffers, Frame &frame) const {
        const std::span given(first_of<int32_t>(step_.rows, buffers),
                              step_.compressed ? step_.sparse_rows() + 1 : step_.count);
        check_indices(given, step_.compressed ? step_.count + 1 : step_.sparse_rows(),
                      step_.compressed ? "pointer" : "row");
        const auto fall = std::ranges::is_sorted_until(given);
        require(fall == given.end(), "the sparse tensor's ", step_.compressed ? "pointers" : "rows",
                " must not decrease, but do at element ", fall - given.begin());
        const int32_t *starts = given.data();
        if (!step_.compressed) {
            auto *found = frame.take<int32_t>(step_.sparse_rows() + 1);
            for (Dim row = 0, entry = 0; row <= step_.sparse_rows(); found[row++] = int32_t(entry))
                while (entry < step_.count && given[entry] < row) ++entry;
            starts = found;
        }
        const int32_t *columns = first_of<int32_t>(step_.columns, buffers);
        check_indices({columns + starts[0], columns + starts[step_.sparse_rows()]},
                      step_.transposed ? step_.m : step_.k, "column");
        return starts;
    }

    void compute(void *const *buffers, const int32_t *starts, Range rows, Range columns) const {
        const Dim stride = round_up(columns.size(), kernels().lanes),
                  height = step_.transposed ? step_.m : std::max<Dim>(Evaluator::tile_values / stride, 1);
        Frame frame;
        const Epilogue::At epilogue(epilogue_, buffers, nullptr, frame);
        auto *sums = frame.take<float>(height * stride + widest_vector);
        const View dense(step_.dense, buffers, nullptr);
        const auto multiply = [&](Dim row, Dim k, Dim step, float *to) {
            kernels().multiply_sparse({first_of<float>(step_.values, buffers) + starts[row],
                                       first_of<int32_t>(step_.columns, buffers) + starts[row],
                                       starts[row + 1] - starts[row], dense.address(columns.begin, k), dense.type,
                                       columns.size(), to, step, step_.transposed});
        };
        if (step_.transposed) {
            std::fill_n(sums, height * stride, 0.f);
            for (Dim k = 0; k < step_.k; ++k) multiply(k, k, stride, sums);
            return epilogue.run(rows, columns, sums, stride);
        }
        for (Dim first = rows.begin; first < rows.end; first += height) {
            const Range some = rows.slice(first, height);
            for (Dim row = first; row < some.end; ++row)
                multiply(row, 0, dense.columns->stride, sums + (row - first) * stride);
            epilogue.run(some, columns, sums, stride);
        }
    }

    Sparse step_;
    Epilogue epilogue_;
    double nanoseconds_;
};

} // namespace

void compile(Sparse step, Routines &routines) { routines.push_back(std::make_unique<SparseProduct>(std::move(step))); }

} // namespace spinel::cpu
