// Contract: the loops around a Strategy.
#include <bit>

#include "core/error.hpp"
#include "cpu/contract/direct.hpp"
#include "cpu/contract/rewrite.hpp"
#include "cpu/contract/split.hpp"
#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {
namespace {

// A small output is also split along K, by its shape alone so that the sums do not depend on the threads.
Dim depth_parts(const Contract &step, const Strategy &strategy) {
    constexpr Dim enough_tasks = 32, least_depth = 2048;
    const Dim tiles = volume(step.batch) * ceil_div(step.m, 96) * ceil_div(step.n, widest_tile);
    if (4 * tiles > enough_tasks || strategy.sums_type == dnnl_f64) return 1;
    return Dim(std::bit_floor(
        size_t(std::clamp<Dim>(step.k / std::max(least_depth, strategy.block_depth), 1, enough_tasks / tiles))));
}

class Driver final : public Routine {
public:
    Driver(Contract step, std::unique_ptr<const Strategy> strategy, Dim depth_parts, Epilogue epilogue)
        : step_(std::move(step)),
          strategy_(std::move(strategy)),
          epilogue_(std::move(epilogue)),
          items_(volume(step_.batch)),
          depth_parts_(depth_parts),
          sum_bytes_(bytes_of(strategy_->sums_type, 1)),
          nanoseconds_(product_nanoseconds(double(items_), double(step_.m), step_.n, double(step_.k), strategy_->speed)
                       + epilogue_.nanoseconds() * double(items_) * double(step_.m) * double(step_.n)) {}

    const char *name() const override { return strategy_->name; }

    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, nanoseconds_);
        if (depth_parts_ > 1) return run_split_along_k(buffers, team);
        if (const Dim bands = bands_of(step_, epilogue_.output(), team.size())) {
            const Split whole = blocked({1, 1, step_.n, 1});
            return team.for_each(bands, [&](Dim band) {
                for (Dim part = 0; part < items_ * whole.parts(); ++part)
                    compute(buffers, part / whole.parts(), Range{0, step_.m}.share(band, bands), whole,
                            part % whole.parts());
            });
        }
        const Split split = blocked({items_, step_.m, step_.n, team.size()});
        team.for_each(items_ * split.parts(), [&](Dim task) {
            compute(buffers, task / split.parts(), {0, step_.m}, split, task % split.parts());
        });
    }

    Split blocked(Split split) const {
        split.column_parts *= ceil_div(ceil_div(step_.n, split.column_parts), strategy_->block_columns);
        return split;
    }
    // A part of these rows of one product.
    void compute(void *const *buffers, Dim item, Range rows, const Split &split, Dim part) const {
        const Range own = split.rows(rows.size(), part), columns = split.columns(step_.n, part);
        if (columns.size() > 0)
            Worker(*this, buffers, item).compute({rows.begin + own.begin, rows.begin + own.end}, columns);
    }

private:
    // The work on one product of the batch.
    class Worker {
    public:
        Worker(const Driver &driver, void *const *buffers, Dim item)
            : driver_(driver),
              step_(driver.step_),
              strategy_(*driver.strategy_),
              index_(index_of(item)),
              a_(step_.a, buffers, index_.data()),
              b_(step_.b, buffers, index_.data()),
              epilogue_(driver.epilogue_, buffers, index_.data(), frame_) {}

        // Sums that outlast a strip lie in the output if they can, and else in a band of bounded height.
        void compute(Range rows, Range columns) {
            const Range depth{0, step_.k};
            const View &output = epilogue_.output;
            if (driver_.epilogue_.in_registers())
                return multiply(rows, columns, depth, output.at<float>(rows.begin, columns.begin), output.rows->stride,
                                output.rows->stride);
            const bool one_block = step_.k <= strategy_.block_depth;
            const Dim stride = round_up(columns.size(), widest_tile) + widest_vector;
            const Dim bands = one_block ? 1 : ceil_div(rows.size(), std::max((1 << 19) / stride, strategy_.strip));
            const Dim height = one_block
                                   ? std::min(strategy_.strip, rows.size())
                                   : std::min(rows.size(), round_up(ceil_div(rows.size(), bands), strategy_.strip));
            void *sums = frame_.take_bytes(height * stride * driver_.sum_bytes_);
            for (Dim band = 0; band < bands; ++band)
                if (const Range some = rows.share(band, bands, strategy_.strip); some.size() > 0)
                    multiply(some, columns, depth, sums, stride, one_block ? 0 : stride);
        }

        // Each strip's sums start `advance` values further on for each row before it.
        void multiply(Range rows, Range columns, Range depth, void *sums, Dim stride, Dim advance) {
            Finish<float> whole_finish = epilogue_.finish(columns, frame_);
            if (step_.m == 1 && whole_finish.bias) { // it may be the output itself, which partial sums overwrite
                auto *bias = frame_.take<float>(columns.size());
                std::copy_n(std::exchange(whole_finish.bias, bias), columns.size(), bias);
            }
            const bool cold = rows.size() * advance * driver_.sum_bytes_ > processor().l1_bytes;
            for (Range k{depth.begin, depth.begin}; k.end < depth.end;) {
                k = depth.slice(k.end, strategy_.block_depth);
                const bool last = k.end == step_.k && depth.begin == 0;
                Finish<float> finish = whole_finish;
                if (k.begin > depth.begin) finish.beta = 1;
                if (!last) finish.bias = nullptr, finish.clamped = false;
                const auto for_each_strip = [&](ProductBlock::StripBody body) {
                    for (Dim row = rows.begin; row < rows.end; row += strategy_.strip) {
                        const Range strip = rows.slice(row, strategy_.strip);
                        void *own = static_cast<std::byte *>(sums) + (row - rows.begin) * advance * driver_.sum_bytes_;
                        Frame frame;
                        body(strip, {own, stride, finish, cold, driver_.epilogue_.finishes()}, frame);
                        if (last) epilogue_.run(strip, columns, own, stride);
                    }
                };
                Frame frame;
                strategy_.multiply({a_, b_, columns, k, frame, for_each_strip});
            }
        }

        const Epilogue::At &epilogue() const { return epilogue_; }

    private:
        std::array<Dim, max_rank> index_of(Dim item) const {
            std::array<Dim, max_rank> index;
            for (size_t axis = step_.batch.size(); axis-- > 0; item /= step_.batch[axis])
                index[axis] = item % step_.batch[axis];
            return index;
        }

        const Driver &driver_;
        const Contract &step_;
        const Strategy &strategy_;
        std::array<Dim, max_rank> index_;
        Matrix a_, b_;
        Frame frame_;
        Epilogue::At epilogue_;
    };

    void run_split_along_k(void *const *buffers, const Team &team) const {
        const Dim stride = round_up(step_.n, widest_tile), size = step_.m * stride;
        const DataType type = strategy_->sums_type;
        // Sums may be written in whole tiles, unless the strategy finishes them.
        const Dim grain = strategy_->finishes ? widest_vector : widest_tile;
        const Split split = blocked({items_ * depth_parts_, step_.m, step_.n, team.size()});
        Frame frame;
        auto *parts = frame.take<uint32_t>(items_ * depth_parts_ * size);
        team.for_each(items_ * depth_parts_ * split.parts(), [&](Dim task) {
            const Dim part = task / split.parts(), own = task % split.parts();
            const Range rows = split.rows(step_.m, own),
                        columns = Range{0, step_.n}.share(own / split.row_parts, split.column_parts, grain),
                        depth = Range{0, step_.k}.share(part % depth_parts_, depth_parts_, strategy_->block_depth);
            if (columns.size() > 0)
                Worker(*this, buffers, part / depth_parts_)
                    .multiply(rows, columns, depth, parts + part * size + rows.begin * stride + columns.begin, stride,
                              stride);
        });
        const Dim bands = std::clamp<Dim>(std::min<Dim>(depth_parts_ * size >> 15, team.size() / items_), 1, step_.m);
        const auto join = [&](Dim task) {
            const Range rows = Range{0, step_.m}.share(task % bands, bands);
            uint32_t *totals = parts + task / bands * depth_parts_ * size + rows.begin * stride;
            for (Dim part = 1; part < depth_parts_; ++part)
                kernels().decode.add_segment({.rows = rows.size(),
                                              .columns = step_.n,
                                              .sums = totals + part * size,
                                              .sums_type = type,
                                              .sums_stride = stride,
                                              .totals = totals,
                                              .totals_type = type,
                                              .totals_stride = stride,
                                              .accumulate = true});
            Worker(*this, buffers, task / bands).epilogue().run(rows, {0, step_.n}, totals, stride);
        };
        team.for_each(items_ * bands, join);
    }

    Contract step_;
    std::unique_ptr<const Strategy> strategy_;
    Epilogue epilogue_;
    Dim items_, depth_parts_, sum_bytes_;
    double nanoseconds_;
};

// Each group takes the Driver for its number of rows.
class Groups final : public Routine {
public:
    explicit Groups(Contract step) : ends_(step.ends), count_(step.batch[0]), m_(step.m), n_(step.n), k_(step.k) {
        for (const Dim rows : most_rows) {
            step.m = std::min(rows, std::max<Dim>(m_, 2));
            std::unique_ptr<const Strategy> strategy = choose_strategy(step);
            Epilogue epilogue(step.epilogue, strategy->sums_type, strategy->finishes);
            drivers_.push_back(std::make_unique<Driver>(step, std::move(strategy), 1, std::move(epilogue)));
        }
    }

    const char *name() const override { return "groups"; }

    void run(void *const *buffers, const Threads &threads) const override {
        const auto *ends = static_cast<const int32_t *>(buffers[ends_.buffer]);
        const auto rows_of = [&](Dim group) { return Range{group ? ends[group - 1] : 0, ends[group]}; };
        const auto cost_of = [&](Range rows) {
            return rows.size() ? product_nanoseconds(1, double(rows.size()), n_, double(k_)) : 0;
        };
        double nanoseconds = 0;
        for (Dim group = 0; group < count_; ++group) {
            const Range rows = rows_of(group);
            require(rows.size() >= 0 && rows.end <= m_, "offset ", group, " of src is ", rows.end, "; expected ",
                    rows.begin, " to ", m_);
            nanoseconds += cost_of(rows);
        }
        const Team team(threads, nanoseconds);
        std::vector<Work> works;
        Dim tasks = 0;
        for (Dim group = 0; group < count_; ++group) {
            const Range rows = rows_of(group);
            if (rows.size() == 0) continue;
            const Driver &driver = *drivers_[std::ranges::lower_bound(most_rows, rows.size()) - most_rows.begin()];
            const Dim sharers = team.size() == 1 ? 1 : 1 + Dim(cost_of(rows) / nanoseconds * 4 * team.size());
            works.push_back({tasks, group, driver, driver.blocked({1, rows.size(), n_, sharers})});
            tasks += works.back().split.parts();
        }
        team.for_each(tasks, [&](Dim task) {
            const Work &work = std::ranges::upper_bound(works, task, {}, &Work::first_task)[-1];
            work.driver.compute(buffers, work.group, rows_of(work.group), work.split, task - work.first_task);
        });
    }

private:
    struct Work {
        Dim first_task, group;
        const Driver &driver;
        Split split;
    };
    static constexpr std::array<Dim, 5> most_rows{2, few_rows, 2 * few_rows - 1, 192, std::numeric_limits<Dim>::max()};

    Operand ends_;
    Dim count_, m_, n_, k_;
    std::vector<std::unique_ptr<Driver>> drivers_;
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
    if (step.ends) return routines.push_back(std::make_unique<Groups>(std::move(step)));
    std::unique_ptr<const Strategy> strategy = choose_strategy(step);
    const Dim parts = depth_parts(step, *strategy);
    Epilogue epilogue(std::move(step.epilogue), strategy->sums_type, strategy->finishes && parts == 1);
    std::unique_ptr<Routine> direct = direct_product(step, epilogue);
    routines.push_back(
        direct ? std::move(direct)
               : std::make_unique<Driver>(std::move(step), std::move(strategy), parts, std::move(epilogue)));
}

} // namespace spinel::cpu
