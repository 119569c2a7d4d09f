// Window: a thread computes a vector of channels for a few neighbouring outputs, which share their inputs.
#include <optional>

#include "core/error.hpp"
#include "gpu/evaluation.hpp"

namespace spinel::gpu {
namespace {

constexpr int channel_axis = 2;
constexpr Dim window_threads = 128;

// An axis whose outputs all have the same taps, shifted by `step`, less those that fall outside the inputs.
struct Sliding {
    Dim step;
    std::vector<Tap> taps; // of output 0
};

std::optional<Sliding> as_sliding(const Taps &axis, Dim most_taps) {
    const TapSpan &model = *std::ranges::max_element(
        axis.spans, {}, [](const TapSpan &span) { return std::pair(span.taps.size(), span.outputs.size()); });
    if (model.taps.empty() || std::ssize(model.taps) > most_taps) return {};
    Sliding sliding{model.outputs.size() > 1 ? model.step : 1, model.taps};
    for (Tap &tap : sliding.taps) tap.input -= model.outputs.begin * sliding.step;
    for (const TapSpan &span : axis.spans) {
        auto actual = span.taps.begin();
        for (Tap tap : sliding.taps) {
            const Dim last = tap.input + (span.outputs.end - 1) * sliding.step;
            tap.input += span.outputs.begin * sliding.step;
            if (std::max(tap.input, last) < 0 || std::min(tap.input, last) >= axis.inputs) continue;
            if (actual == span.taps.end() || *actual++ != tap || last != tap.input + span.shift(span.outputs.end - 1))
                return {};
        }
        if (actual != span.taps.end()) return {};
    }
    return sliding;
}

class WindowWriter : Writer {
public:
    WindowWriter(Generation &generation, const Window &step)
        : Writer(generation, "window", window_threads),
          generation_(generation),
          step_(step),
          arithmetic_(traits(step.source.values.type).precision > 24 ? dnnl_f64 : dnnl_f32) {}

    void write() {
        const Dim items = divide_work();
        const auto count = [&](auto &&extent) {
            return extent(step_.axes[0]) * extent(step_.axes[1]) * extent(step_.axes[2]);
        };
        const Dims inputs{step_.batch, count([](const Taps &axis) { return axis.inputs; }), step_.channels};
        cover(step_.source.values.layout, inputs);
        if (step_.other.values)
            cover(step_.other.values.layout,
                  step_.kind == Window::Kind::routed
                      ? inputs
                      : Dims{step_.batch, step_.filter_size * Window::group, step_.channels});
        cover(step_.epilogue,
              std::array{step_.batch, count([](const Taps &axis) { return axis.outputs(); }), step_.channels});
        await_previous_kernel();
        locate(items);

        const bool takes_max = step_.kind == Window::Kind::max;
        results_.resize(volume(outputs_));
        for (Result &result : results_) {
            for (Dim i = 0; i < vector_; ++i) {
                result.values.push_back(
                    variable(type(), literal(takes_max ? identity_of(Op::fold_max) : 0, arithmetic_)));
                if (takes_max) result.winners.push_back(variable("int", "0"));
            }
            if (takes_max) result.started = variable("bool", "false");
        }
        walk(0, {{"0", {}, {{0, "0", {}}}}});
        finish_results();
        finish(ceil_div(items, window_threads), 1, filters() ? 0 : 4);
    }

private:
    struct Use {
        Dim output; // among the thread's
        Index id;
        Text coefficient;
    };
    struct Input {
        Index position;
        Text valid;
        std::vector<Use> uses;
    };
    struct Result {
        Texts values, winners;
        Text started;
    };

    const char *type() const { return c_type(arithmetic_); }
    bool filters() const { return one_of(step_.kind, Window::Kind::filtered, Window::Kind::grouped); }
    Dim groups(int axis) const { return ceil_div(step_.axes[axis].outputs(), outputs_[axis]); }

    // Returns the number of threads.
    Dim divide_work() {
        const Operand &source = step_.source.values;
        channels_inside_ = step_.channels > 1 && source.layout.axes[channel_axis].step() == 1;
        // A filter's values stay in registers, so its threads take fewer channels.
        const Dim most = !filters()                            ? 8
                         : step_.kind == Window::Kind::grouped ? Window::group
                                                               : std::clamp(32 / bits_of(source.type), 2, 4);
        if (channels_inside_) vector_ = power_dividing(step_.channels, std::min(per_vector(source.type), most));
        Dim items = step_.batch * (step_.channels / vector_),
            taps = step_.kind == Window::Kind::grouped ? Window::group : 1;
        for (int axis = 3; axis-- > 0;) {
            items *= step_.axes[axis].outputs();
            // Outside a loop, several taps would be met out of order.
            sliding_[axis] = as_sliding(step_.axes[axis], axis == 2 || sliding_[axis + 1] ? 49 / taps : 0);
            if (sliding_[axis]) taps *= std::ssize(sliding_[axis]->taps);
        }
        // Channels that lie apart still share the work of looking up their taps.
        if (!channels_inside_ && !filters() && !sliding_[2])
            items /= vector_ = power_dividing(step_.channels, items >= hardware().multiprocessors * 4096 ? 8 : 2);
        // More outputs for each thread, while they share inputs, the code stays short and the device stays full.
        const Dim longest = 2048 / std::max(taps, std::ssize(step_.epilogue.nodes) * 2);
        for (const int axis : {2, 1, channels_inside_ ? 2 : 1, 1}) {
            const bool shares = sliding_[axis] && std::ssize(sliding_[axis]->taps) > sliding_[axis]->step;
            const Dim points = 2 * vector_ * volume(outputs_), outputs = step_.axes[axis].outputs();
            if (shares && points <= std::min(longest, Dim{32}) && items >= hardware().multiprocessors * 1024
                && round_up(outputs, 2 * outputs_[axis]) * 5 <= outputs * 6)
                outputs_[axis] *= 2, items /= 2;
        }
        return step_.batch * (step_.channels / vector_) * groups(0) * groups(1) * groups(2);
    }

    void locate(Dim items) {
        const Text item = index("BLOCK * ", window_threads, " + THREAD");
        line("if (", item, " >= ", size(items), ") return;");
        Numeral numeral(*this, item);
        if (channels_inside_) channel_ = index(numeral.take(step_.channels / vector_), " * ", vector_);
        for (int axis = 3; axis-- > 0;) first_[axis] = index(numeral.take(groups(axis)), " * ", outputs_[axis]);
        if (!channels_inside_) channel_ = index(numeral.take(step_.channels / vector_), " * ", vector_);
        batch_ = numeral.rest();
    }

    // The inputs of the thread's outputs along a sliding axis, in order.
    std::vector<Input> sliding_inputs(int axis) {
        const auto &[step, taps] = *sliding_[axis];
        std::map<Dim, std::vector<Use>> uses;
        for (Dim output = 0; output < outputs_[axis]; ++output)
            for (const Tap &tap : taps)
                uses[output * step + tap.input].push_back(
                    {output, {"0", tap.id}, tap.coefficient == 1 ? "" : literal(tap.coefficient, arithmetic_)});
        std::vector<Input> inputs;
        for (auto &[shift, own] : uses) {
            const Index position{index(first_[axis], " * ", step), shift};
            const Dim last = shift + (groups(axis) - 1) * outputs_[axis] * step, extent = step_.axes[axis].inputs;
            const bool inside = std::min(shift, last) >= 0 && std::max(shift, last) < extent;
            inputs.push_back(
                {position, inside ? "" : let("bool", cat("(uidx)", position.text(), " < ", extent)), std::move(own)});
        }
        return inputs;
    }

    // Any other axis loops over a table of its taps.
    void for_each_listed_input(int axis, FunctionRef<void(const Input &)> visit) {
        const Taps &taps = step_.axes[axis];
        std::vector<int32_t> spans, entries; // for each output: its first and last entries and its shift
        std::vector<double> coefficients;
        check_tap_count(3 * double(taps.outputs()));
        for (const TapSpan &span : taps.spans) {
            const Dim first = std::ssize(coefficients);
            for (const Tap &tap : span.taps) {
                require_support(std::max({taps.inputs, tap.id, first}) < 1 << 30,
                                "a window on a GPU takes axes of fewer than 2^30 elements");
                entries.insert(entries.end(), {int(tap.input), int(tap.id)}), coefficients.push_back(tap.coefficient);
            }
            for (Dim output = span.outputs.begin; output < span.outputs.end; ++output)
                spans.insert(spans.end(), {int(first), int(coefficients.size()), int(span.shift(output))});
        }
        const Operand span_table = generation_.table(spans), entry_table = generation_.table(entries);
        cover(span_table.layout, std::array{std::max(std::ssize(spans), std::ssize(entries))});
        const auto span_field = [&](Dim field) {
            return load_value(span_table, {index(first_[axis], " * 3 + ", field)}, dnnl_s32);
        };
        const Text begin = span_field(0), end = span_field(1), shift = span_field(2), tap = cat("tap", axis);
        block(
            cat(axis == 2 ? "_Pragma(\"unroll 4\")" : "ROLLED", " for (idx ", tap, " = ", begin, "; ", tap, " < ", end,
                "; ++", tap, ")"),
            [&] {
                const auto field = [&](Dim number) {
                    return load_value(entry_table, {index(tap, " * 2 + ", number)}, dnnl_s32);
                };
                const bool weighs = std::ranges::count(coefficients, 1) < std::ssize(coefficients);
                const Text position = index(field(0), " + ", shift), id = field(1);
                visit(
                    {position, {}, {{0, id, weighs ? load_value(real_table(coefficients), {tap}, arithmetic_) : ""}}});
            });
    }

    Operand real_table(const std::vector<double> &values) {
        return arithmetic_ == dnnl_f64 ? generation_.table(values)
                                       : generation_.table(std::vector<float>(values.begin(), values.end()));
    }

    // Combines the inputs of the outer axes with those of this one and the rest.
    void walk(int axis, const std::vector<Input> &outer) {
        if (axis == 3) {
            for (const Input &input : outer) take(input);
            return;
        }
        const Dim extent = step_.axes[axis].inputs;
        const auto descend = [&](const std::vector<Input> &own) {
            std::vector<Input> inputs;
            for (const Input &a : outer)
                for (const Input &b : own) {
                    Input &input =
                        inputs.emplace_back(Input{{index(a.position.base, " * ", extent, " + ", b.position.base),
                                                   a.position.delta * extent + b.position.delta},
                                                  both(a.valid, b.valid),
                                                  {}});
                    for (const Use &x : a.uses)
                        for (const Use &y : b.uses)
                            input.uses.push_back({x.output * outputs_[axis] + y.output,
                                                  {index(x.id.base, " + ", y.id.base), x.id.delta + y.id.delta},
                                                  x.coefficient.empty() || y.coefficient.empty()
                                                      ? x.coefficient + y.coefficient
                                                      : let(type(), cat(x.coefficient, " * ", y.coefficient))});
                }
            walk(axis + 1, inputs);
        };
        sliding_[axis] ? descend(sliding_inputs(axis))
                       : for_each_listed_input(axis, [&](const Input &input) { descend({input}); });
    }

    // Invalid ones are 0.
    Texts values_of(const Contract::Side &side, const Index &position, const Text &valid, const Text &channel,
                    Dim count) {
        const Expression expression = dequantized({side.values, {}, side.zero_point});
        Texts values =
            Evaluation(*this, expression, {{batch_, position, channel}, {channel_axis, count}, {}, valid}, arithmetic_)
                .values(int(expression.nodes.size()) - 1);
        for (Text &own : values)
            if (side.zero_point || side.values.type == dnnl_e8m0) own = let(type(), either(valid, own, "0"));
        return values;
    }

    void take(const Input &input) {
        const bool grouped = step_.kind == Window::Kind::grouped;
        for (Dim member = 0; member < (grouped ? Window::group : 1); ++member) {
            const Texts xs = grouped
                                 ? Texts(vector_, values_of(step_.source, input.position, input.valid,
                                                            plus(index(channel_, " & -", Window::group), member), 1)[0])
                                 : values_of(step_.source, input.position, input.valid, channel_, vector_);
            for (const Use &use : input.uses) {
                const Texts others = step_.kind == Window::Kind::routed
                                         ? values_of(step_.other, input.position, input.valid, channel_, vector_)
                                     : step_.other.values ? values_of(step_.other, use.id + member * step_.filter_size,
                                                                      {}, channel_, vector_)
                                                          : Texts(vector_, use.coefficient);
                Result &result = results_[use.output];
                for (Dim i = 0; i < vector_; ++i) {
                    const Text &x = xs[i], &total = result.values[i];
                    if (step_.kind == Window::Kind::max) {
                        line("if (",
                             both(input.valid, cat("(!", result.started, " || (", total, " == ", total, " && !(", x,
                                                   " <= ", total, ")))")),
                             ") ", result.winners[i], " = ", use.id.text(), ";");
                        const Text counted =
                            let(type(), either(input.valid, x, literal(identity_of(Op::fold_max), arithmetic_)));
                        line(total, " = ", formula(Op::max, Texts{total, counted}, arithmetic_), ";");
                    } else if (step_.kind == Window::Kind::routed) {
                        line("if (", others[i], " == ", use.id.text(), ") ", total, " += ", x, ";");
                    } else {
                        line(total, " += ", x, others[i].empty() ? "" : " * ", others[i], ";");
                    }
                }
                if (step_.kind == Window::Kind::max)
                    line(result.started, " = ", either(input.valid, "true", result.started), ";");
            }
        }
    }

    // Empty for 1.
    Text divisor(int axis, const Text &output) {
        const Taps &taps = step_.axes[axis];
        const Dim first = taps.spans[0].divisor;
        if (std::ranges::count(taps.spans, first, &TapSpan::divisor) == std::ssize(taps.spans))
            return first == 1 ? "" : literal(double(first), arithmetic_);
        if (!divisors_[axis]) {
            check_tap_count(double(taps.outputs()));
            std::vector<double> all;
            for (const TapSpan &span : taps.spans) all.resize(span.outputs.end, double(span.divisor));
            divisors_[axis] = real_table(all);
        }
        return load_value(divisors_[axis], {output}, arithmetic_);
    }

    void finish_results() {
        std::vector<std::pair<Evaluation, Text>> evaluations;
        for (Dim number = 0; Result & result : results_) {
            Text position = "0", valid;
            Texts divisors;
            for (Dim axis = 0, below = volume(outputs_); axis < 3; ++axis) {
                const Dim extent = step_.axes[axis].outputs(),
                          shift = number / (below /= outputs_[axis]) % outputs_[axis];
                Text output = plus(first_[axis], shift);
                if ((groups(int(axis)) - 1) * outputs_[axis] + shift >= extent)
                    valid = both(valid, cat(output, " < ", extent)),
                    output = index("LESSER(", output, ", ", extent - 1, ")");
                position = index(position, " * ", extent, " + ", output);
                if (Text own = divisor(int(axis), output); !own.empty()) divisors.push_back(std::move(own));
            }
            const double lowest = std::max(step_.lowest, traits(arithmetic_).lowest);
            for (Text &value : result.values)
                value = step_.kind == Window::Kind::max ? either(result.started, value, literal(lowest, arithmetic_))
                        : divisors.empty()              ? value
                                                        : cat(value, " / (", joined(divisors, " * "), ")");
            Evaluation &own = evaluations
                                  .emplace_back(Evaluation(*this, step_.epilogue,
                                                           {{batch_, position, channel_}, {channel_axis, vector_}}),
                                                valid)
                                  .first;
            own.give(Operand::accumulator, result.values), own.give(Operand::winners, result.winners);
            own.fetch();
            ++number;
        }
        for (auto &[evaluation, valid] : evaluations) evaluation.store(valid);
    }

    Generation &generation_;
    const Window &step_;
    DataType arithmetic_;
    std::array<std::optional<Sliding>, 3> sliding_;
    std::array<Operand, 3> divisors_;
    std::array<Dim, 3> outputs_{1, 1, 1}; // of a thread
    Dim vector_ = 1;
    bool channels_inside_ = false;
    Text batch_, channel_;
    std::array<Text, 3> first_;
    std::vector<Result> results_;
};

} // namespace

void generate(const Window &step, Generation &generation) {
    if (step.batch == 0 || step.channels == 0 || std::ranges::count(step.axes, 0, &Taps::outputs)) return;
    WindowWriter(generation, step).write();
}

} // namespace spinel::gpu
