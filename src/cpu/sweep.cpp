// Map and Reduce: walks an index space tile by tile. A Map is a Reduce over no axes.
#include <algorithm>
#include <bit>

#include "cpu/arena.hpp"
#include "cpu/evaluator.hpp"
#include "cpu/program.hpp"
#include "cpu/rows.hpp"

namespace spinel::cpu {
namespace {

// One walk over the reduced axes, or over their first point only.
struct Pass {
    Evaluator evaluator;
    std::vector<std::pair<Op, int>> folds; // that it computes, with their numbers
    bool first_point_only = false;
};

// Folds that do not depend on each other share a pass. Where one tile holds all the reduced points, so do the rest.
std::vector<Pass> passes_of(const Expression &expression, unsigned reduced_axes, bool one_tile) {
    std::vector<Evaluator::Goal> goals(1);
    const std::vector<int> depths = one_tile ? std::vector<int>(expression.nodes.size()) : expression.fold_depths();
    const std::vector<bool> live = expression.live_nodes();
    for (int i = 0; i < std::ssize(depths); ++i) {
        if (!live[i] || !is_fold(expression.nodes[i].op)) continue;
        if (!one_tile && depths[i] == std::ssize(goals)) goals.emplace_back();
        goals[one_tile ? 0 : depths[i] - 1].folds.push_back(i);
    }
    Evaluator::Goal summary;
    for (int i = 0; i < std::ssize(expression.outputs); ++i) {
        const bool varies = one_tile || expression.outputs[i].target.layout.varies_along(reduced_axes);
        (varies ? goals.back() : summary).outputs.push_back(i);
    }
    const auto is_early = [&](int output) { return depths[expression.outputs[output].node] + 1 < std::ssize(goals); };
    if (goals.size() > 1 && std::ranges::all_of(goals.back().outputs, is_early))
        goals.end()[-2].outputs = std::exchange(goals.back().outputs, {});
    std::vector<Pass> passes;
    for (const Evaluator::Goal &goal : goals) {
        if (goal.outputs.empty() && goal.folds.empty()) continue;
        Pass &pass = passes.emplace_back(Pass{{expression, goal}, {}});
        for (const int fold : goal.folds)
            pass.folds.emplace_back(expression.nodes[fold].op, expression.folds_before(fold));
    }
    if (!summary.outputs.empty()) passes.push_back({{expression, summary}, {}, true});
    return passes;
}

// The kept points fall into blocks, and each block's reduced points into tiles. Where blocks are few, the tiles are
// shared out in chunks, whose number depends on the shape alone so that the sums do too.
class Sweep final : public Routine {
public:
    Sweep(const Expression &expression, Tiling tiling, std::vector<Pass> passes)
        : tiling_(std::move(tiling)),
          passes_(std::move(passes)),
          fold_count_(expression.folds_before(int(expression.nodes.size()))),
          state_size_(tiling_.columns_reduced ? tiling_.height * widest_vector
                                              : round_up(tiling_.width, widest_vector)),
          states_bytes_(fold_count_ * state_size_ * passes_[0].evaluator.value_bytes()) {
        double bytes = 0;
        for (const Operand &operand : tiling_.pieces[0].operands)
            bytes += operand.layout.axes.empty() || operand.layout.axes.back().is(0) ? 0 : bits_of(operand.type) / 8.;
        for (const Pass &pass : passes_) {
            workspace_bytes_ =
                std::max(workspace_bytes_,
                         pass.evaluator.workspace_bytes(tiling_.height * round_up(tiling_.width, widest_vector)));
            if (!pass.first_point_only)
                nanoseconds_ += double(tiling_.points) * (pass.evaluator.nanoseconds() + bytes / 200);
        }
        constexpr Dim enough_tasks = 256;
        const Dim least_tiles = state_size_ <= 256 ? 2 : 4; // that repay joining their states
        chunks_ = std::max<Dim>(
            1, std::bit_floor(size_t(std::min(enough_tasks / tiling_.blocks, tiling_.tiles / least_tiles))));
    }

    const char *name() const override { return fold_count_ ? "reduce" : "map"; }

    // Where blocks keep the threads busy, each takes all its passes at once, while it is in the cache.
    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, nanoseconds_);
        if (chunks_ > 1 && tiling_.blocks < 8 * team.size() && tiling_.blocks % team.size())
            return share_chunks(buffers, team);
        const Dim tasks =
            team.size() == 1 ? 1 : std::min(tiling_.blocks, team.size() * Dim(nanoseconds_ > 1e5 ? 8 : 1));
        team.for_each(tasks, [&](Dim task) {
            Frame frame;
            Walker walker(*this, buffers, frame);
            std::byte *const states = new_states(1, frame);
            const Range blocks = Range{0, tiling_.blocks}.share(task, tasks);
            for (Dim block = blocks.begin; block < blocks.end; ++block)
                for (const Pass &pass : passes_) {
                    for (Dim chunk = 0; chunk < chunks_; ++chunk) walker.walk(pass, block, chunk, states);
                    if (chunks_ > 1) join(pass, states);
                }
        });
    }

private:
    class Walker {
    public:
        Walker(const Sweep &sweep, void *const *buffers, Frame &frame)
            : sweep_(sweep),
              buffers_(buffers),
              workspace_(frame.take_bytes(sweep.workspace_bytes_)),
              views_(frame.take<View>(std::ssize(sweep.tiling_.pieces[0].operands))) {}

        void walk(const Pass &pass, Dim block, Dim chunk, std::byte *states) {
            const Tiling &tiling = sweep_.tiling_;
            Range tiles{0, tiling.tiles};
            if (sweep_.chunks_ > 1) tiles = tiles.share(chunk, sweep_.chunks_);
            Folds folds{states + chunk * sweep_.states_bytes_,
                        sweep_.state_size_,
                        tiling.columns_reduced,
                        tiling.rows_reduced,
                        tiling.by_lane,
                        true};
            if (pass.first_point_only) tiles = Range{0, 1}.slice(tiles.begin, 1);
            for (Dim index = tiles.begin; index < tiles.end; ++index, folds.fresh = false) {
                const Tiling::Tile tile = tiling.tile(block, index);
                if (tile.piece != piece_ || tile.outer != outer_) {
                    piece_ = tile.piece, outer_ = tile.outer;
                    for (View *view = views_; const Operand &operand : piece_->operands)
                        *view++ = {operand, buffers_, outer_.data()};
                }
                pass.evaluator.run(views_, tile.rows, tile.columns, workspace_, &folds);
            }
        }

    private:
        const Sweep &sweep_;
        void *const *buffers_;
        void *workspace_;
        View *views_;
        const Tiling::Piece *piece_ = nullptr;
        std::array<Dim, 2> outer_{};
    };

    // Each chunk has states of its own.
    std::byte *new_states(Dim blocks, Frame &frame) const {
        auto *states = fold_count_ ? frame.take<std::byte>(blocks * chunks_ * states_bytes_) : nullptr;
        if (chunks_ > 1) std::fill_n(states, blocks * chunks_ * states_bytes_, std::byte{});
        return states;
    }

    void share_chunks(void *const *buffers, const Team &team) const {
        Frame shared;
        std::byte *const states = new_states(tiling_.blocks, shared);
        for (const Pass &pass : passes_) {
            team.for_each(tiling_.blocks * chunks_, [&](Dim task) {
                const Dim chunk = task / tiling_.blocks, block = task % tiling_.blocks;
                Frame frame;
                Walker(*this, buffers, frame).walk(pass, block, chunk, states + block * chunks_ * states_bytes_);
            });
            for (Dim block = 0; block < tiling_.blocks; ++block) join(pass, states + block * chunks_ * states_bytes_);
        }
    }

    // Gives all chunks of a block the totals of a pass.
    void join(const Pass &pass, void *states) const {
        for (const auto &[op, number] : pass.folds)
            pass.evaluator.value_bytes() == 4 ? join(op, static_cast<float *>(states) + number * state_size_)
                                              : join(op, static_cast<double *>(states) + number * state_size_);
    }

    template <class T> void join(Op op, T *state) const {
        const Dim stride = fold_count_ * state_size_;
        kernels().elements<T>().fold(op, Terms::plain, {state, stride, 1}, {state, stride, 1}, chunks_, state_size_,
                                     {state, 0, 1}, true, false);
        for (Dim chunk = 1; chunk < chunks_; ++chunk) std::copy_n(state, state_size_, state + chunk * stride);
    }

    Tiling tiling_;
    std::vector<Pass> passes_;
    Dim fold_count_, state_size_, states_bytes_, workspace_bytes_ = 0, chunks_ = 1;
    double nanoseconds_ = 0;
};

} // namespace

void compile(Reduce step, Routines &routines) {
    step.settle_empty_folds();
    if (step.expression.outputs.empty()) return;
    relabel_copies(step.expression);
    for (Tiling &tiling : tilings_of(step)) {
        if (std::unique_ptr<Routine> rows = row_routine(step.expression, tiling)) {
            routines.push_back(std::move(rows));
            continue;
        }
        // A Reduce's passes depend on its tiles, and a Map's tiles on its pass.
        if (step.reduced_axes) tiling.cut(0);
        std::vector<Pass> passes =
            passes_of(step.expression, step.reduced_axes, !step.reduced_axes || tiling.tiles == 1);
        const Evaluator &first = passes[0].evaluator;
        const double worth_sharing = Team::least_share / std::max(first.nanoseconds(), 1e-3); // in values
        if (!step.reduced_axes) tiling.cut(first.streams(tiling.pieces[0].operands) ? 1 + Dim(worth_sharing) : 0);
        routines.push_back(std::make_unique<Sweep>(step.expression, std::move(tiling), std::move(passes)));
    }
}

void compile(Map step, Routines &routines) {
    compile(Reduce{std::move(step.ranges), 0, std::move(step.expression)}, routines);
}

} // namespace spinel::cpu
