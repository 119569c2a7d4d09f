// Sparse: checks the indices, and then shares out blocks of the result.
#include <atomic>

#include "core/error.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {
namespace {

template <class T> const T *first_of(const Operand &operand, void *const *buffers) {
    return static_cast<const T *>(buffers[operand.buffer]) + operand.layout.offset;
}

// A sign bit gathers all faults, which the compiler can do in vectors.
void check_indices(std::span<const int32_t> indices, Dim limit, bool ascending, const char *name, const Team &team) {
    const auto last = uint32_t(std::min<Dim>(limit - 1, INT32_MAX));
    const Dim tasks = std::min<Dim>(team.size(), 1 + std::ssize(indices) / 8192);
    std::atomic<uint32_t> faults = 0;
    team.for_each(tasks, [&](Dim task) {
        const Range own = Range{0, std::ssize(indices)}.share(task, tasks);
        uint32_t signs = 0;
        for (Dim i = own.begin; i < own.end; ++i) signs |= uint32_t(indices[i]) | (last - indices[i]);
        for (Dim i = std::max<Dim>(own.begin, 1); ascending && i < own.end; ++i)
            signs |= uint32_t(indices[i]) - indices[i - 1];
        faults |= signs;
    });
    for (size_t i = 0; faults >> 31 && i < indices.size(); ++i) {
        const Dim least = ascending && i ? indices[i - 1] : 0;
        require(indices[i] >= least && indices[i] < limit, name, ' ', i, " of the sparse tensor is ", indices[i],
                "; expected ", least, " to ", limit - 1);
    }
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
        const Team team(threads, nanoseconds_);
        const int32_t *starts = checked_starts(buffers, frame, team);
        // What a task reaches at random stays in the cache. A strip of the dense side is packed if that is repaid.
        const Dim fitting =
            round_down(processor().l2_bytes / 4 / (step_.transposed ? 2 * step_.m : step_.k), widest_vector);
        const bool packs = !step_.transposed && fitting > 0 && fitting < step_.n && step_.count >= 16 * step_.k;
        const Dim width = step_.transposed || packs
                              ? std::clamp(std::min(fitting, round_up(step_.n / team.size(), widest_vector)),
                                           widest_vector, widest_tile)
                              : 8 * widest_tile;
        const Dim strips = ceil_div(step_.n, width),
                  bands = step_.transposed || team.size() == 1
                              ? 1
                              : std::min(step_.m, ceil_div(team.size() * (packs ? 1 : 8), strips));
        team.for_each(strips * bands, [&](Dim task) {
            compute(buffers, starts, Range{0, step_.m}.share(task % bands, bands),
                    Range{0, step_.n}.slice(task / bands * width, width), packs);
        });
    }

private:
    // Where the entries of each sparse row start, and where the last ends.
    const int32_t *checked_starts(void *const *buffers, Frame &frame, const Team &team) const {
        const Dim rows = step_.sparse_rows();
        const int32_t *starts = first_of<int32_t>(step_.rows, buffers);
        if (step_.compressed) {
            check_indices({starts, size_t(rows + 1)}, step_.count + 1, true, "pointer", team);
        } else {
            const std::span given(starts, step_.count);
            check_indices(given, rows, true, "row index", team);
            auto *found = frame.take<int32_t>(rows + 1);
            std::fill_n(found, rows + 1, 0);
            team.for_each(team.size(), [&](Dim task) {
                const Range own = Range{0, rows}.share(task, team.size());
                const auto end = std::ranges::lower_bound(given, own.end);
                for (auto entry = std::ranges::lower_bound(given, own.begin); entry < end; ++entry)
                    found[*entry + 1] = int32_t(entry - given.begin() + 1);
            });
            for (Dim row = 0; row < rows; ++row) found[row + 1] = std::max(found[row + 1], found[row]);
            starts = found;
        }
        check_indices({first_of<int32_t>(step_.columns, buffers), size_t(starts[rows])},
                      step_.transposed ? step_.m : step_.k, false, "column index", team);
        return starts;
    }

    void compute(void *const *buffers, const int32_t *starts, Range rows, Range columns, bool packs) const {
        const Dim stride = round_up(columns.size(), kernels().lanes),
                  height = step_.transposed ? step_.m : std::max<Dim>(Evaluator::tile_values / stride, 1);
        Frame frame;
        const Epilogue::At epilogue(epilogue_, buffers, nullptr, frame);
        auto *sums = frame.take<float>(height * stride + widest_vector);
        const View dense(step_.dense, buffers, nullptr);
        float *packed = packs ? frame.take<float>(step_.k * stride) : nullptr;
        if (packs) load_tile(dense.transposed(), {0, step_.k}, columns, packed, stride);
        if (step_.transposed) std::fill_n(sums, height * stride, 0.f);
        for (Dim first = rows.begin; first < rows.end; first += height) {
            const Range some = rows.slice(first, height);
            kernels().multiply_sparse(
                {step_.transposed ? step_.k : some.size(), starts + first, first_of<int32_t>(step_.columns, buffers),
                 first_of<float>(step_.values, buffers), packs ? packed : dense.address(columns.begin, 0),
                 packs ? dnnl_f32 : dense.type, columns.size(), packs ? stride : dense.columns->stride, sums, stride,
                 step_.transposed});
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
