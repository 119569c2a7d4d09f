// Window: boxes of outputs by blocks of channels. Inputs that are not f32 with adjacent channels are loaded as that.
#include "cpu/kernels/window.hpp"

#include <bit>

#include "cpu/contract/operands.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/program.hpp"

namespace spinel::cpu {
namespace {

using Box = std::array<Range, 3>;

Dim most_taps(const Taps &axis) {
    return std::ranges::max(axis.spans, {}, [](const TapSpan &span) { return span.taps.size(); }).taps.size();
}

template <class T> class Windows final : public Routine {
public:
    explicit Windows(Window step)
        : step_(std::move(step)),
          down_(step_.axes[1]),
          across_(step_.axes[2]),
          epilogue_(std::move(step_.epilogue), type_of<T>, std::is_same_v<T, float>, true),
          outer_taps_(most_taps(step_.axes[0]) * most_taps(step_.axes[1])),
          in_place_(lies_in_place(step_.source) && step_.kind != Window::Kind::routed) {
        const auto &[depth, height, width] = step_.axes;
        const Axis &channels = column_axis(step_.source.values);
        const Dim positions = height.outputs() * width.outputs();
        if (channels.has_only({lanes(), 1})) // each vector is a stream of its own
            block_ = lanes() * (positions >= 256 ? 4 : 16);
        else if (in_place_)
            block_ = !channels.affine() ? channels.run() : (is_filtered() ? 4 : 16) * widest_tile;
        else
            block_ = channels.step() == 1 ? 4 * widest_tile : widest_tile / 2;
        if (step_.channels <= block_ * 5 / 4 && channels.affine()) block_ = step_.channels;
        if (is_filtered() && step_.filter_size > 16) block_ = std::min(block_, widest_tile);

        // Boxes as large as fit a part of the cache, with their inputs.
        const Dim room = processor().l2_bytes / 4 / Dim(sizeof(T)) / round_up(block_, widest_vector);
        const auto spread = [](const Taps &axis) {
            return std::clamp<Dim>(ceil_div(axis.inputs, axis.outputs()), 1, 1 << 12);
        };
        const Dim inputs_per_column = in_place_ ? 1 : spread(width) * std::max<Dim>(outer_taps_, 1);
        columns_ = std::clamp<Dim>(in_place_ && epilogue_.in_registers() ? 8 * room : room / inputs_per_column,
                                   std::min<Dim>(widest_tile, width.outputs()), width.outputs());
        if (columns_ == width.outputs())
            rows_ = std::clamp<Dim>(
                room
                    / (columns_
                       * (in_place_ ? 4 : spread(width) * spread(height) * std::max<Dim>(most_taps(depth), 1))),
                1, height.outputs());

        if (columns_ == width.outputs() && in_place_) rows_ = std::min(std::max<Dim>(rows_, 6), height.outputs());

        const double vectors = double(step_.batch * depth.outputs() * height.outputs() * width.outputs())
                               * double(ceil_div(step_.channels, kernels().lanes));
        nanoseconds_ = vectors
                       * (double(outer_taps_ * most_taps(width) * members()) / 4 + (in_place_ ? 1 : 2)
                          + epilogue_.nanoseconds() * double(kernels().lanes));
    }

    const char *name() const override { return "window"; }

    void run(void *const *buffers, const Threads &threads) const override {
        const Team team(threads, nanoseconds_);
        const Dim depth = step_.axes[0].outputs(), height = step_.axes[1].outputs(), width = step_.axes[2].outputs();
        // Where rows are fewer than threads, they are cut across, and then by channels.
        const Dim rows = step_.batch * depth * height,
                  columns = std::min(columns_, std::max<Dim>(ceil_div(width, ceil_div(team.size(), rows)), 12));
        const Dim across = ceil_div(width, columns), lines = rows * across;
        Dim size = block_;
        while (size > widest_vector && lines * ceil_div(step_.channels, size) < team.size()
               && (size % 32 == 0 || size == step_.channels))
            size = round_up(size / 2, widest_vector);
        const Dim blocks = ceil_div(step_.channels, size), others = step_.batch * blocks * depth * across;
        const Dim fewest = across > 1 ? height : ceil_div(height, rows_), // a box of several rows has the whole width
            bands = std::min(height, others >= 8 * team.size() ? fewest : round_up(fewest, team.size()));
        // Tasks follow the source's memory, so that a thread keeps to the same part of it.
        const bool channels_inside = column_axis(step_.source.values).is(1);
        team.for_each(others * bands, [&](Dim task) {
            const auto next = [&](Dim count) { return std::exchange(task, task / count) % count; };
            const Dim inner_block = channels_inside ? next(blocks) : 0, column = next(across) * columns,
                      band = next(bands), slice = next(depth);
            const Dim block = channels_inside ? inner_block : next(blocks);
            compute(
                buffers, task, Range{0, step_.channels}.slice(block * size, size),
                {Range{slice, slice + 1}, Range{0, height}.share(band, bands), Range{0, width}.slice(column, columns)});
        });
    }

private:
    bool is_filtered() const { return one_of(step_.kind, Window::Kind::filtered, Window::Kind::grouped); }
    Dim members() const { return step_.kind == Window::Kind::grouped ? Window::group : 1; }

    static bool lies_in_place(const Contract::Side &side) {
        const Axis &channels = column_axis(side.values);
        return side.values.type == type_of<T> && !is_quantized(side) && row_axis(side.values).affine()
               && channels.step() == 1 && channels.run() >= kernels().lanes / 2
               && (channels.affine() || std::has_single_bit(size_t(channels.run())));
    }

    static Dim lanes() { return kernels().elements<T>().lanes; }
    static Dim vector_stride(const Axis &channels) {
        return channels.has_only({lanes(), 1}) ? channels.stride : lanes();
    }

    // The inputs in `box`, row-major.
    Image<const T> load(const Matrix &side, const Box &box, Range channels, Frame &frame) const {
        const Dim height = step_.axes[1].inputs, width = step_.axes[2].inputs,
                  stride = round_up(channels.size(), widest_vector);
        const View &values = side.values;
        if (in_place_) return {values.at<T>(0, channels.begin), values.rows->stride, vector_stride(*values.columns)};
        T *const first = frame.take<T>(box[0].size() * box[1].size() * box[2].size() * stride), *to = first;
        const Dim together = box[2].size() == width ? box[1].size() : 1;
        for (Dim slice = box[0].begin; slice < box[0].end && box[2].size() > 0; ++slice)
            for (Dim row = box[1].begin; row < box[1].end; row += together, to += together * box[2].size() * stride) {
                const Dim position = (slice * height + row) * width + box[2].begin;
                load_dequantized(side, {position, position + together * box[2].size()}, channels, to, stride);
            }
        return {first, stride, lanes()};
    }

    void compute(void *const *buffers, Dim item, Range channels, const Box &box) const {
        Frame frame;
        Box inputs;
        for (int axis = 0; axis < 3; ++axis)
            inputs[axis] = in_place_ ? Range{0, step_.axes[axis].inputs} : step_.axes[axis].reach(box[axis]);
        const Epilogue::At epilogue(epilogue_, buffers, &item, frame);
        const Matrix other(step_.other, buffers, &item);
        WindowRows<T> rows;
        rows.kind = step_.kind, rows.channels = channels.size(), rows.member_step = step_.filter_size;
        rows.lowest = T(std::max<double>(step_.lowest, std::numeric_limits<T>::lowest()));
        rows.divides_exactly = epilogue.output.type != dnnl_f32;
        rows.source = load({step_.source, buffers, &item}, inputs, channels, frame);
        rows.other = step_.kind == Window::Kind::routed ? load(other, inputs, channels, frame) : Image<const T>{};
        if (is_filtered()) {
            const Array<const T> filter = rows_of<T>(other, {0, step_.filter_size * members()}, channels, frame);
            rows.other = {filter.data, filter.stride, lanes()};
        }
        if constexpr (std::is_same_v<T, float>) rows.finish = epilogue.finish(channels, frame);
        auto *const columns = frame.take<TapPhase>(std::min(box[2].size(), across_.size()));
        rows.columns = {columns, across_.within(box[2], columns)};
        for (TapPhase &phase : std::span(columns, rows.columns.size())) phase.first -= box[2].begin;

        // Results that wait for the epilogue do so in groups of rows, of which there are several only in a whole width.
        const Dim width = step_.axes[2].outputs(), stride = round_up(channels.size(), widest_vector);
        const bool direct = epilogue_.in_registers();
        const Dim group = direct ? box[1].size() : std::min(box[1].size(), ceil_div(widest_tile * 3, box[2].size()));
        T *const results = direct ? nullptr : frame.take<T>(group * box[2].size() * stride),
                 *const winners = epilogue_.reads_winners() ? frame.take<T>(group * box[2].size() * stride) : nullptr;
        auto *const lines = frame.take<TapPhase>(std::min(group, down_.size()));
        Tap *const outer = frame.take<Tap>(outer_taps_);
        for (Dim y = box[1].begin; y < box[1].end; y += group) {
            const Range some = box[1].slice(y, group);
            const Dim position = (box[0].begin * step_.axes[1].outputs() + y) * width + box[2].begin;
            for (const TapPhase &phase : std::span(lines, down_.within(some, lines))) {
                const Dim skipped = (phase.first - y) * width;
                describe(rows, box[0].begin, phase, inputs, outer);
                rows.result = direct ? Image<T>{epilogue.output.at<T>(position + skipped, channels.begin),
                                                epilogue.output.rows->stride, vector_stride(*epilogue.output.columns)}
                                     : Image<T>{results + skipped * stride, stride, lanes()};
                rows.winners = winners ? winners + skipped * stride : nullptr;
                if constexpr (std::is_same_v<T, float>)
                    kernels().window.f32(rows);
                else
                    kernels().window.f64(rows);
            }
            epilogue.run({position, position + some.size() * box[2].size()}, channels, results, stride, winners);
        }
    }

    // Sets what depends on the first two axes, for the inputs of a box.
    void describe(WindowRows<T> &rows, Dim depth, const TapPhase &lines, const Box &inputs, Tap *outer) const {
        const TapSpan &slices = *step_.axes[0].find(depth);
        Tap *next = outer;
        for (const Tap &slice : slices.taps)
            for (const Tap &line : lines.taps) {
                const Dim z = slice.input + slices.shift(depth) - inputs[0].begin,
                          y = line.input + lines.shift - inputs[1].begin;
                *next++ = {(z * inputs[1].size() + y) * inputs[2].size() - inputs[2].begin, slice.id + line.id,
                           slice.coefficient * line.coefficient};
            }
        rows.outer = {outer, next}, rows.divisor = slices.divisor * lines.divisor, rows.count = lines.count;
        rows.source_step = lines.step * inputs[2].size(), rows.result_step = lines.period * step_.axes[2].outputs();
    }

    Window step_;
    TapPhases down_, across_;
    Epilogue epilogue_;
    Dim outer_taps_;
    bool in_place_;
    Dim block_, rows_ = 1, columns_;
    double nanoseconds_;
};

} // namespace

void compile(Window step, Routines &routines) {
    if (step.batch == 0 || step.channels == 0 || std::ranges::count(step.axes, 0, &Taps::outputs)) return;
    if (step.channels == 1) {
        step.source.values.layout.axes.back() = 1;
        step.epilogue.for_each_operand([](Operand &operand) { operand.layout.axes.back() = 1; });
    }
    if (traits(step.source.values.type).precision > 24)
        routines.push_back(std::make_unique<Windows<double>>(std::move(step)));
    else
        routines.push_back(std::make_unique<Windows<float>>(std::move(step)));
}

} // namespace spinel::cpu
