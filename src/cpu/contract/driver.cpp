// Contract: the loops around a Strategy.
#include "cpu/contract/direct.hpp"
#include "cpu/contract/split.hpp"
#include "cpu/contract/strategy.hpp"
#include "cpu/evaluator.hpp"

namespace spinel::cpu {
namespace {

Dim volume(const Dims &extents) { return std::accumulate(extents.begin(), extents.end(), Dim{1}, std::multiplies()); }

// A small output is also split along K, by its shape alone so that the sums do not depend on the threads.
Dim depth_parts(const Contract &step, const Strategy &strategy) {
    constexpr Dim enough_tasks = 32, least_depth = 2048;
    const Dim tiles = volume(step.batch) * ceil_div(step.m, 48) * ceil_div(step.n, widest_tile);
    if (4 * tiles > enough_tasks || strategy.sums_type == dnnl_f64) return 1;
    return std::max<Dim>(1, std::min(enough_tasks / tiles, step.k / std::max(least_depth, strategy.block_depth)));
}

class Driver final : public Routine {
public:
    Driver(Contract step, std::unique_ptr<const Strategy> strategy, Dim depth_parts, Peeled peeled)
        : step_(std::move(step)),
          strategy_(std::move(strategy)),
          peeled_(std::move(peeled)),
          items_(volume(step_.batch)),
          depth_parts_(depth_parts),
          sum_bytes_(bytes_of(strategy_->sums_type, 1)),
          nanoseconds_(
              product_nanoseconds(double(items_), double(step_.m), step_.n, double(step_.k), strategy_->speed)) {
        Expression &epilogue = step_.epilogue;
        sums_input_ = epilogue.nodes[accumulator_node(epilogue)].input;
        epilogue.inputs[sums_input_].type = strategy_->sums_type;
        if (peeled_.complete) return;
        relabel_copies(epilogue);
        nanoseconds_ += epilogue_.emplace(epilogue).nanoseconds() * double(items_) * double(step_.m) * double(step_.n);
    }

    const char *name() const override { return strategy_->name; }

    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, nanoseconds_);
        if (depth_parts_ > 1) return run_split_along_k(buffers, team);
        Split split(items_, step_.m, step_.n, team.size());
        split.column_parts *= ceil_div(ceil_div(step_.n, split.column_parts), strategy_->block_columns);
        team.for_each(items_ * split.parts(), [&](Dim task) {
            const Dim part = task % split.parts();
            const Range rows = split.rows(step_.m, part), columns = split.columns(step_.n, part);
            if (columns.size() > 0) Worker(*this, buffers, task / split.parts()).compute(rows, columns);
        });
    }

private:
    // The work on one product of the batch.
    class Worker {
    public:
        Worker(const Driver &driver, void *const *buffers, Dim item)
            : driver_(driver),
              step_(driver.step_),
              strategy_(*driver.strategy_),
              buffers_(buffers),
              index_(index_of(item)),
              a_(step_.a, buffers, index_.data()),
              b_(step_.b, buffers, index_.data()) {}

        // Sums that outlast a strip lie in the output if they can, and else in a band of bounded height.
        void compute(Range rows, Range columns) {
            const Range depth{0, step_.k};
            if (driver_.peeled_.complete) {
                const View output(step_.epilogue.outputs[0].target, buffers_, index_.data());
                return multiply(rows, columns, depth, output.at<float>(rows.begin, columns.begin), output.rows->stride,
                                output.rows->stride);
            }
            const bool one_block = step_.k <= strategy_.block_depth;
            const Dim stride = round_up(columns.size(), widest_tile) + widest_vector;
            const Dim bands = one_block ? 1 : ceil_div(rows.size(), std::max((1 << 19) / stride, strategy_.strip));
            const Dim height = one_block ? strategy_.strip : round_up(ceil_div(rows.size(), bands), strategy_.strip);
            void *sums = frame_.take_bytes(height * stride * driver_.sum_bytes_);
            prepare_epilogue();
            for (Dim band = 0; band < bands; ++band)
                if (const Range some = rows.share(band, bands, strategy_.strip); some.size() > 0)
                    multiply(some, columns, depth, sums, stride, one_block ? 0 : stride);
        }

        // Each strip's sums start `advance` values further on for each row before it.
        void multiply(Range rows, Range columns, Range depth, void *sums, Dim stride, Dim advance) {
            const Peeled &peeled = driver_.peeled_;
            for (Range k{depth.begin, depth.begin}; k.end < depth.end;) {
                k = depth.slice(k.end, strategy_.block_depth);
                const bool last = k.end == depth.end;
                Finish<float> finish = peeled.finish;
                if (k.begin > depth.begin) finish.beta = 1;
                finish.clamped &= last;
                if (last && peeled.bias)
                    finish.bias = View(peeled.bias, buffers_, index_.data()).at<float>(0, columns.begin);
                const auto for_each_strip = [&](ProductBlock::StripBody body) {
                    for (Dim row = rows.begin; row < rows.end; row += strategy_.strip) {
                        const Range strip = rows.slice(row, strategy_.strip);
                        void *own = static_cast<std::byte *>(sums) + (row - rows.begin) * advance * driver_.sum_bytes_;
                        Frame frame;
                        body(strip, {own, stride, finish}, frame);
                        if (last && views_) run_epilogue(strip, columns, own, stride);
                    }
                };
                Frame frame;
                strategy_.multiply({a_, b_, columns, k, frame, for_each_strip});
            }
        }

        void prepare_epilogue() {
            const Expression &epilogue = step_.epilogue;
            View *view = views_ = frame_.take<View>(std::ssize(epilogue.inputs) + std::ssize(epilogue.outputs));
            for (const Operand &input : epilogue.inputs) *view++ = {input, buffers_, index_.data()};
            for (const Expression::Output &output : epilogue.outputs)
                *view++ = {output.target, buffers_, index_.data()};
            tile_values_ = view[-1].columns->step() == 1 ? Evaluator::tile_values : 3 * Evaluator::tile_values;
            workspace_ = frame_.take_bytes(driver_.epilogue_->workspace_bytes(1, tile_values_));
        }

        void run_epilogue(Range rows, Range columns, void *sums, Dim stride) {
            const Axis down(stride), across(1);
            View &view = views_[driver_.sums_input_];
            view = {sums, view.type, -rows.begin * stride - columns.begin, down, across};
            const Dim widest = tile_values_ == Evaluator::tile_values ? tile_values_ : widest_tile;
            const Dim width = std::min(round_up(columns.size(), widest_vector), widest), height = tile_values_ / width;
            for (Dim row = rows.begin; row < rows.end; row += height)
                for (Dim column = columns.begin; column < columns.end; column += width)
                    driver_.epilogue_->run(views_, rows.slice(row, height), columns.slice(column, width), workspace_);
        }

    private:
        std::array<Dim, max_rank> index_of(Dim item) const {
            std::array<Dim, max_rank> index; // NOLINT(*-member-init): only the batch's rank is read
            for (size_t axis = step_.batch.size(); axis-- > 0; item /= step_.batch[axis])
                index[axis] = item % step_.batch[axis];
            return index;
        }

        const Driver &driver_;
        const Contract &step_;
        const Strategy &strategy_;
        void *const *buffers_;
        std::array<Dim, max_rank> index_;
        Matrix a_, b_;
        Frame frame_;
        View *views_ = nullptr;
        void *workspace_ = nullptr;
        Dim tile_values_ = 0;
    };

    void run_split_along_k(void *const *buffers, const Team &team) const {
        const Dim stride = round_up(step_.n, widest_tile), size = round_up(step_.m, strategy_->strip) * stride;
        const Dim width = std::min(strategy_->block_columns, stride), blocks = ceil_div(step_.n, width);
        const Range rows{0, step_.m}, columns{0, step_.n};
        Frame frame;
        auto *parts = frame.take<uint32_t>(items_ * depth_parts_ * size);
        team.for_each(items_ * depth_parts_ * blocks, [&](Dim task) {
            const Dim part = task / blocks, column = task % blocks * width;
            const Range depth = Range{0, step_.k}.share(part % depth_parts_, depth_parts_, strategy_->block_depth);
            Worker(*this, buffers, part / depth_parts_)
                .multiply(rows, columns.slice(column, width), depth, parts + part * size + column, stride, stride);
        });
        for (Dim item = 0; item < items_; ++item) {
            uint32_t *totals = parts + item * depth_parts_ * size;
            for (Dim part = 1; part < depth_parts_; ++part)
                kernels().decode.add_segment({.rows = step_.m,
                                              .columns = step_.n,
                                              .sums = totals + part * size,
                                              .sums_type = strategy_->sums_type,
                                              .sums_stride = stride,
                                              .totals = totals,
                                              .totals_type = strategy_->sums_type,
                                              .totals_stride = stride,
                                              .accumulate = true});
            Worker worker(*this, buffers, item);
            worker.prepare_epilogue();
            worker.run_epilogue(rows, columns, totals, stride);
        }
    }

    Contract step_;
    std::unique_ptr<const Strategy> strategy_;
    Peeled peeled_;
    std::optional<Evaluator> epilogue_;
    int sums_input_;
    Dim items_, depth_parts_, sum_bytes_;
    double nanoseconds_;
};

} // namespace

void compile(Contract step, Routines &routines) {
    if (step.m == 0 || step.n == 0 || volume(step.batch) == 0) return;
    if (step.k == 0) {
        step.epilogue.nodes[accumulator_node(step.epilogue)] = {Op::constant};
        step.batch.insert(step.batch.end(), {step.m, step.n});
        return compile(Map{whole(step.batch), std::move(step.epilogue)}, routines);
    }
    normalize(step);
    std::unique_ptr<const Strategy> strategy = choose_strategy(step);
    const Dim parts = depth_parts(step, *strategy);
    Peeled peeled = strategy->finishes && parts == 1 && !step.epilogue.needs_f64() ? peel(step.epilogue) : Peeled();
    std::unique_ptr<Routine> direct = direct_product(step, peeled);
    routines.push_back(direct
                           ? std::move(direct)
                           : std::make_unique<Driver>(std::move(step), std::move(strategy), parts, std::move(peeled)));
}

} // namespace spinel::cpu
