// Attention: each task takes a band of rows through three ordinary routines, with its scores in its own cache.
#include <cmath>

#include "cpu/arena.hpp"
#include "cpu/contract/split.hpp"
#include "cpu/kernels/rows.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {
namespace {

struct OneThread final : Threads {
    int enter() const override { return 1; }
    void spread(int /*width*/, FunctionRef<void(int)> worker) const override { worker(0); }
};

// A buffer of the routines: a place in one of the Plan's that moves from task to task, or else a local one.
struct Slot {
    int buffer;
    int bits;
    Dims strides; // along the batch axes and the rows
    Dim local_bytes = 0;

    bool operator==(const Slot &) const = default;
};

// The weights of a softmax, divided by their total, in the place of the scores.
class Softmax final : public Routine {
public:
    Softmax(const Attention &step, Dim stride)
        : buffer_(step.result.a.values.buffer),
          gain_(step.weights.expression.outputs[0].target.buffer),
          rows_(volume(step.scores.batch) * step.scores.m),
          columns_(step.scores.n),
          stride_(stride),
          guarded_(step.guarded) {}

    const char *name() const override { return "softmax"; }
    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, double(rows_ * columns_) / 4);
        team.for_each(team.size(), [&](Dim task) {
            const Range rows = Range{0, rows_}.share(task, team.size());
            kernels().rows.weigh_scores(static_cast<float *>(buffers[buffer_]) + rows.begin * stride_, rows.size(),
                                        columns_, stride_, *static_cast<const float *>(buffers[gain_]), guarded_);
        });
    }

private:
    int buffer_, gain_;
    Dim rows_, columns_, stride_;
    bool guarded_;
};

// Weights of 16 bits are worth rounding only for the processor's products of such.
bool suits_softmax(const Attention &step) {
    const bool rounds = step.result.a.values.type == dnnl_bf16 && (processor().bf16 || processor().amx);
    return step.softmax && step.weights.expression.outputs.size() == 2 && !rounds
           && step.result.accumulator_type() == dnnl_f32 && !step.scores.epilogue.needs_f64();
}

// Leaves the scores in one local buffer, whose rows lie `stride` apart. The Reduce comes to compute their gain: a last
// factor that they all share.
void prepare_for_softmax(Attention &step, Dims dims, Dim stride) {
    dims.push_back(stride);
    step.scores.epilogue = without_divisions(step.scores.epilogue);
    step.scores.epilogue.outputs[0].target = step.result.a.values =
        operand_of(step.locals[0], plain_desc(dims, dnnl_f32));
    const int factors = std::exchange(step.weights.expression, {}).outputs.back().target.buffer;
    Expression &scores = step.scores.epilogue, gain = scores;
    const Operand place{factors, dnnl_f32, {0, std::vector<Axis>(dims.size())}};
    const std::vector<bool> varies =
        scores.depending_on([](const Operand &input) { return input.buffer < 0 || input.layout.varies_along(~0U); });
    gain.outputs = {{place, gain.constant(1).node}};
    if (const Expression::Node &last = scores.nodes[scores.outputs[0].node]; last.op == Op::multiply)
        for (const int side : {0, 1})
            if (!varies[last.arguments[side]])
                gain.outputs[0].node = last.arguments[side], scores.outputs[0].node = last.arguments[!side];
    step.weights.expression.append(gain), scores.append(std::exchange(scores, {}));

    const Expression divided = std::exchange(step.result.epilogue, {});
    Expression &epilogue = step.result.epilogue;
    epilogue.append(divided, [&](const Expression::Node &node) -> std::optional<Value> {
        for (const int side : {0, 1}) // they multiply the sums, or a scale of the values
            if (node.op == Op::multiply && divided.input_at(node.arguments[side]).buffer == factors)
                return epilogue.load(divided.input_at(node.arguments[!side]));
        return {};
    });
}

class Bands final : public Routine {
public:
    explicit Bands(Attention step)
        : outer_(step.scores.batch), columns_(step.scores.n), stride_(columns_), reach_(step.reach) {
        outer_.push_back(step.scores.m);
        nanoseconds_ = product_nanoseconds(double(volume(outer_)), 1, columns_, double(step.scores.k + step.result.n));
        choose_band();
        step.softmax = suits_softmax(step);
        if (step.softmax) prepare_for_softmax(step, outer_, stride_ = spread_stride(columns_));
        assign_slots(step);
        // A band leaves out the columns that its masks hide, in steps of a grain.
        for_each_operand(step.result.b, [&](const Operand &operand) {
            if (operand.buffer != step.result.b.values.buffer && !operand.layout.axes.back().is(0)) reach_ = {};
        });
        grain_ = reach_ ? round_up(ceil_div(columns_, most_widths), widest_tile) : columns_;
        for (const Dim length : {length_, outer_[axis_] % length_})
            for (Dim width = grain_; length && width < columns_ + grain_; width += grain_)
                variants_.push_back(compiled(step, length, std::min(width, columns_)));
    }

    const char *name() const override { return "attention"; }

    // A few tasks take turns, and share out their own steps.
    void run(void *const *buffers, const Threads &threads) const override {
        const Dim tasks = volume(Shape(outer_).first(axis_)) * ceil_div(outer_[axis_], length_);
        if (const Team team(threads, nanoseconds_); !shares_steps(tasks, team.size()))
            return team.for_each(tasks, [&](Dim task) { run_band(task, buffers, OneThread()); });
        for (Dim task = 0; task < tasks; ++task) run_band(task, buffers, threads);
    }

private:
    static constexpr Dim most_widths = 16;

    // Whether that ends sooner, although threads then meet after each step and read each other's scores.
    bool shares_steps(Dim tasks, Dim threads) const {
        const double band = nanoseconds_ / double(tasks), meetings = 4 * Team::least_share;
        return double(tasks) * (1.2 * band / double(threads) + meetings) < double(ceil_div(tasks, threads)) * band;
    }

    // A band has one index of the axes before `axis_`, some of that one, and all of those after it. Its rows repay
    // rearranging the keys, and their scores stay in the cache if they can.
    void choose_band() {
        constexpr Dim least_rows = 48, most_rows = 192;
        Dim rows = std::clamp(processor().l2_bytes / 2 / (4 * columns_), 2 * least_rows, most_rows);
        if (rows * columns_ > 1 << 20) rows = least_rows;
        for (axis_ = outer_.size() - 1; axis_ > 0 && outer_[axis_] <= rows; --axis_) rows /= outer_[axis_];
        length_ = ceil_div(outer_[axis_], ceil_div(outer_[axis_], rows));
        if (axis_ + 1 == outer_.size()) length_ = std::min(round_up(length_, 12), outer_[axis_]);
    }

    void assign_slots(Attention &step) {
        const auto assign = [&](Operand &operand, size_t moving_axes) {
            if (operand.buffer < 0) return;
            Slot slot{operand.buffer, bits_of(operand.type), Dims(outer_.size())};
            for (size_t axis = 0; axis < moving_axes; ++axis) slot.strides[axis] = operand.layout.axes[axis].stride;
            if (std::ranges::count(step.locals, operand.buffer))
                slot.local_bytes = bytes_of(operand.type, length_ * volume(Shape(outer_).subspan(axis_ + 1))
                                                              * (operand.layout.axes.back().is(0) ? 1 : stride_));
            operand.buffer = int(std::ranges::find(slots_, slot) - slots_.begin());
            if (operand.buffer == std::ssize(slots_)) slots_.push_back(std::move(slot));
        };
        const auto by_row = [&](Operand &operand) { assign(operand, outer_.size()); };
        for (Contract *product : {&step.scores, &step.result}) {
            for_each_operand(product->a, by_row), product->epilogue.for_each_operand(by_row);
            for_each_operand(product->b, [&](Operand &operand) { assign(operand, outer_.size() - 1); });
        }
        step.weights.expression.for_each_operand(by_row);
    }

    Dims band(Dim length) const {
        Dims dims = outer_;
        std::fill_n(dims.begin(), axis_, 1), dims[axis_] = length;
        return dims;
    }

    Routines compiled(Attention step, Dim length, Dim width) const {
        Dims dims = band(length);
        for (Contract *product : {&step.scores, &step.result})
            product->batch.assign(dims.begin(), dims.end() - 1), product->m = dims.back();
        dims.push_back(step.scores.n = step.result.k = width);
        step.weights.ranges = whole(dims);
        Routines routines;
        compile(step.scores, routines);
        if (step.softmax) step.weights = {whole(Dims(dims.size(), 1)), 0, step.weights.expression};
        compile(step.weights, routines);
        if (step.softmax) routines.push_back(std::make_unique<Softmax>(step, stride_));
        compile(std::move(step.result), routines);
        return routines;
    }

    // The greatest among the band's rows.
    Dim reach_of(const Dim *first, Dim length, void *const *buffers) const {
        Dim most = 1;
        const auto search = [&](const auto &self, size_t axis, const float *from) -> void {
            if (axis == outer_.size())
                return void(most = *from < float(columns_) ? std::max(most, Dim(std::max(*from, 0.f))) : columns_);
            const Dim stride = reach_.layout.axes[axis].stride, count = !stride || axis < axis_ ? 1
                                                                        : axis == axis_         ? length
                                                                                                : outer_[axis];
            for (Dim i = 0; i < count; ++i) self(self, axis + 1, from + (first[axis] + i) * stride);
        };
        search(search, 0, static_cast<const float *>(buffers[reach_.buffer]) + reach_.layout.offset);
        return most;
    }

    void run_band(Dim task, void *const *buffers, const Threads &threads) const {
        std::array<Dim, max_rank> first{};
        const Dim bands = ceil_div(outer_[axis_], length_);
        first[axis_] = task % bands * length_, task /= bands;
        for (size_t axis = axis_; axis-- > 0; task /= outer_[axis]) first[axis] = task % outer_[axis];
        Frame frame;
        void **own = frame.take<void *>(std::ssize(slots_));
        for (void **next = own; const Slot &slot : slots_) {
            const Dim offset = std::inner_product(slot.strides.begin(), slot.strides.end(), first.begin(), Dim{0});
            *next++ = slot.local_bytes ? frame.take_bytes(slot.local_bytes)
                                       : static_cast<std::byte *>(buffers[slot.buffer]) + offset * slot.bits / 8;
        }
        const Dim length = std::min(length_, outer_[axis_] - first[axis_]),
                  width = reach_ ? reach_of(first.data(), length, buffers) : columns_;
        for (const auto &routine : variants_[(length < length_) * ceil_div(columns_, grain_) + (width - 1) / grain_])
            routine->run(own, threads);
    }

    Dims outer_;
    Dim columns_, stride_; // of the scores
    Operand reach_;
    double nanoseconds_;
    size_t axis_ = 0;
    Dim length_ = 0, grain_;
    std::vector<Slot> slots_;
    std::vector<Routines> variants_; // by length and then by width
};

} // namespace

void compile(Attention step, Routines &routines) { routines.push_back(std::make_unique<Bands>(std::move(step))); }

} // namespace spinel::cpu
