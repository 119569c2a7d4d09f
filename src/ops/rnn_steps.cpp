// Unrolls an RNN's stages over layers, directions and time. A layer's input is multiplied for all steps at once, and
// so are the gradients of all weights.
#include <ranges>

#include "ops/declare.hpp"
#include "ops/gradients.hpp"
#include "ops/quantization.hpp"
#include "ops/rnn_cells.hpp"
#include "ops/steps.hpp"

namespace spinel::ops {
namespace {

constexpr int gate_axis = Series::gate_axis, time_axis = Series::time_axis, batch_axis = Series::batch_axis,
              channel_axis = Series::channel_axis;

// The axes `order` of an unblocked operand, where -1 adds one to broadcast along, after fixing its first axes at
// `fixed`.
Operand view(const Operand &operand, std::initializer_list<Dim> fixed, std::initializer_list<int> order) {
    if (!operand) return operand;
    Operand result{operand.buffer, operand.type, {operand.layout.offset, {}}};
    for (const Axis *axis = operand.layout.axes.data(); const Dim index : fixed)
        result.layout.offset += axis++->offset(index);
    for (const int axis : order) result.layout.axes.push_back(axis < 0 ? Axis() : operand.layout.axes[axis]);
    return result;
}

// All that the cells write, over layers, directions, time, batch, gates and channels. The states have a slot for each
// step and one for their start, which is the first slot going left to right and the last going right to left.
struct History {
    Operand states, memories, inner, gates;

    History(const Network &net, Allotment &place, bool gradients) {
        const DataType working = working_type(net.type), state_type = gradients ? working : net.type;
        const bool kept = net.pass != dnnl_forward_inference && !gradients;
        const auto make = [&](bool apart, Dim slots, Dim gate_count, Dim channels, DataType type) {
            return place.place(
                std::array{apart ? net.layers : 1, apart ? net.directions : 1, slots, net.batch, gate_count, channels},
                type);
        };
        states = make(true, net.steps + 1, 1, std::max(net.states, net.outputs), state_type);
        if (net.is_lstm()) memories = make(true, net.steps + 1, 1, net.hidden, working);
        inner = make(kept, net.steps, 1, net.hidden, state_type);
        gates = make(kept, net.steps, net.biases(), net.hidden, working);
    }
};

class Unroller {
public:
    Unroller(const Network &net, const Operation &operation, Plan &plan)
        : net_(net),
          operation_(operation),
          plan_(plan),
          working_(working_type(net.type)),
          coding_{operation.attributes.rnn_data_scale, operation.attributes.rnn_data_shift},
          workspace_{operation.operand(DNNL_ARG_WORKSPACE).buffer},
          history_(net, net.pass == dnnl_forward_inference ? plan.scratch : workspace_, false) {
        for (const Argument &argument : operation.arguments) tensors_[argument.id] = input(argument);
        if (is_integer(net.type)) add_fill(plan, whole(Dims{1}), ones_ = plan.scratch.place(Dims{1}, dnnl_u8), 1);
    }

    void forward() {
        for_each_direction([&](Dim direction) {
            copy_state(direction, tensor(DNNL_ARG_SRC_ITER), slot(history_.states, direction, false), net_.states);
            copy_state(direction, tensor(DNNL_ARG_SRC_ITER_C), slot(history_.memories, direction, false), net_.hidden);
            for (Dim layer = 0; layer < net_.layers; ++layer) forward_layer(layer, direction);
            copy_state(direction, slot(history_.states, direction, true), tensor(DNNL_ARG_DST_ITER), net_.outputs);
            copy_state(direction, slot(history_.memories, direction, true), tensor(DNNL_ARG_DST_ITER_C), net_.hidden);
        });
        store_outputs();
    }

    void backward() {
        gradients_.emplace(net_, plan_.scratch, true);
        input_gradient_ = zeroed(series_dims(1, net_.inputs));
        if (net_.attends()) attention_gradient_ = zeroed(series_dims(1, net_.hidden));
        if (tensor(DNNL_ARG_WEIGHTS_PEEPHOLE))
            peephole_gradient_ = plan_.scratch.place(series_dims(3, net_.hidden), working_);
        for_each_direction([&](Dim direction) {
            seed_gradients(direction);
            for (Dim layer = net_.layers; layer-- > 0;) backward_layer(layer, direction);
            copy_state(direction, slot(gradients_->states, direction, false), tensor(DNNL_ARG_DIFF_SRC_ITER),
                       net_.states);
            copy_state(direction, slot(gradients_->memories, direction, false), tensor(DNNL_ARG_DIFF_SRC_ITER_C),
                       net_.hidden);
        });
        add_copy(plan_, series_dims(1, net_.inputs), input_gradient_, over_time(tensor(DNNL_ARG_DIFF_SRC_LAYER)));
        if (net_.attends())
            add_total(attention_gradient_, 1, 1U << channel_axis, over_time(tensor(DNNL_ARG_DIFF_AUGRU_ATTENTION)),
                      false);
    }

private:
    // Weights used at many steps are first brought into the layout that suits them.
    Operand input(const Argument &argument) {
        const Operand operand = operation_.operand(argument.id);
        const Shape dims = shape_of(argument.desc);
        const MemoryDesc &suited =
            argument.id == DNNL_ARG_WEIGHTS_ITER ? net_.recurrent_layout : net_.projection_layout;
        if (one_of(argument.id, DNNL_ARG_WEIGHTS_ITER, DNNL_ARG_WEIGHTS_PROJECTION) && net_.steps >= 8
            && !equivalent(argument.desc, suited)) {
            const Operand copy = plan_.scratch.place(suited);
            if (volume(dims) != volume({suited.padded_dims, dims.size()}))
                add_fill(plan_, whole({suited.padded_dims, dims.size()}), copy, 0);
            add_copy(plan_, dims, operand, copy);
            return copy;
        }
        const bool multiplies =
            one_of(argument.id, DNNL_ARG_WEIGHTS_LAYER, DNNL_ARG_WEIGHTS_ITER, DNNL_ARG_WEIGHTS_PROJECTION);
        return argument.output || multiplies ? operand : unblocked(plan_, operand, dims);
    }

    Operand tensor(int id) const { return tensors_.contains(id) ? tensors_.at(id) : Operand(); }
    static Operand over_time(const Operand &operand) { return view(operand, {}, {-1, 0, 1, 2}); }
    Dims series_dims(Dim gates, Dim channels) const { return {gates, net_.steps, net_.batch, channels}; }
    bool reversed(Dim direction) const {
        return direction == 1 || net_.settings.direction == dnnl_unidirectional_right2left;
    }

    void for_each_direction(auto &&visit) const {
        for (Dim direction = 0; direction < net_.directions; ++direction) visit(direction);
    }

    Operand zeroed(Shape dims) {
        const Operand operand = plan_.scratch.place(dims, working_);
        add_fill(plan_, whole(dims), operand, 0);
        return operand;
    }

    // The first or last state, over layers, directions, batch and channels.
    Operand slot(const Operand &history, Dim direction, bool last) const {
        return view(history, {0, 0, reversed(direction) != last ? net_.steps : 0}, {0, 1, 3, 5});
    }

    // A missing source is zero, and a missing target is skipped.
    void copy_state(Dim direction, const Operand &from, const Operand &to, Dim channels) {
        if (!to) return;
        add_map(plan_, {{0, net_.layers}, {direction, direction + 1}, {0, net_.batch}, {0, channels}},
                [&](Expression &expression) {
                    if (from.type == to.type)
                        expression.store(to, expression.load(from));
                    else
                        coding_.store(to, from ? coding_.load(expression, from) : expression.constant(0));
                });
    }

    Series series(Operand History::*part, Dim layer, Dim direction, Dim first_slot = 0) const {
        const auto of = [&](const History &history) {
            return view(history.*part, {layer, direction, first_slot}, {4, 2, 3, 5});
        };
        return {of(history_), gradients_ ? of(*gradients_) : Operand()};
    }
    Series results(Dim layer, Dim direction) const {
        return series(&History::states, layer, direction, !reversed(direction));
    }
    Operand per_gate(int id, Dim layer, Dim direction) const {
        return view(tensor(id), {layer, direction}, {2, -1, -1, 3});
    }

    ProductStage input_stage(Dim layer, Dim direction) const {
        const Series from =
            layer ? results(layer - 1, direction) : Series{over_time(tensor(DNNL_ARG_SRC_LAYER)), input_gradient_};
        return {from,
                series(&History::gates, layer, direction),
                DNNL_ARG_WEIGHTS_LAYER,
                0,
                net_.gates(),
                net_.inputs,
                net_.hidden,
                ProductStage::set_with_bias};
    }

    std::vector<Stage> stages(Dim layer, Dim direction) const {
        const Dim before = reversed(direction), after = !before;
        return cell_stages(net_,
                           {series(&History::gates, layer, direction),
                            series(&History::states, layer, direction, before),
                            results(layer, direction),
                            series(&History::memories, layer, direction, before),
                            series(&History::memories, layer, direction, after),
                            series(&History::inner, layer, direction),
                            {per_gate(DNNL_ARG_WEIGHTS_PEEPHOLE, layer, direction), peephole_gradient_},
                            {over_time(tensor(DNNL_ARG_AUGRU_ATTENTION)), attention_gradient_},
                            bool(tensor(DNNL_ARG_WEIGHTS_PROJECTION))},
                           coding_);
    }

    // A stage's part of weights, or of a tensor shaped like them. Its digits are the gates, depth and columns.
    Operand weights_part(const Operand &weights, const ProductStage &stage, Dim layer, Dim direction,
                         std::initializer_list<std::initializer_list<int>> axes) {
        const Shape dims = shape_of(operation_.desc(stage.weights));
        const Digit digits[] = {{3, stage.gates}, {2, stage.depth}, {int(dims.size()) - 1, stage.columns}};
        Reindex reindex{{}, {layer, direction, 0, stage.first_gate}};
        for (const auto &axis : axes)
            for (Digits &own = reindex.axes.emplace_back(); const int digit : axis) own.push_back(digits[digit]);
        return reindexed(plan_, weights, dims, reindex);
    }

    // A series for some steps, with time and batch as one axis.
    Operand rows(const Operand &operand, Range times) const {
        if (!operand) return operand;
        Operand result = view(operand, {0, times.begin}, {gate_axis, batch_axis, channel_axis});
        if (times.size() > 1)
            result.layout.axes[1] = result.layout.axes[1].inside(net_.batch, operand.layout.axes[time_axis]);
        return result;
    }

    // A product for all steps or for one.
    using Repeatable = std::function<void(Range)>;

    Repeatable forward_product(const ProductStage &stage, Dim layer, Dim direction) {
        const Operand weights = weights_part(tensor(stage.weights), stage, layer, direction, {{0}, {2}, {1}});
        Operand scales, column_sums;
        if (ones_) {
            const RnnWeightScales &given = stage.weights == DNNL_ARG_WEIGHTS_PROJECTION
                                               ? operation_.attributes.rnn_projection
                                               : operation_.attributes.rnn_weights;
            scales = weights_part(rnn_scales(plan_, given, shape_of(operation_.desc(stage.weights))), stage, layer,
                                  direction, {{0}, {}, {2}});
            column_sums = plan_.scratch.place(std::array{stage.gates, Dim{1}, stage.columns}, dnnl_f32);
            Contract sums{
                {stage.gates}, 1, stage.columns, stage.depth, {view(ones_, {}, {-1, -1, -1})}, {weights}, 24, {}};
            sums.epilogue.store(column_sums, load_results(sums.epilogue, 3, dnnl_s32) * coding_.shift);
            plan_.steps.emplace_back(std::move(sums));
        }
        const Operand bias =
            stage.mode == ProductStage::set_with_bias ? per_gate(DNNL_ARG_BIAS, layer, direction) : Operand();
        return [=, this](Range times) {
            Contract product = begin_product({stage.gates}, times.size() * net_.batch, stage.columns, stage.depth,
                                             rows(stage.from.value, times), weights);
            Expression &epilogue = product.epilogue;
            Value sum = load_results(epilogue, 3, product.accumulator_type());
            if (scales) sum = (sum - epilogue.load(column_sums)) * (1 / (epilogue.load(scales) * coding_.scale));
            const Operand target = rows(stage.to.value, times),
                          addend = stage.mode == ProductStage::add ? target : rows(bias, times);
            coding_.store(target, addend ? sum + epilogue.load(addend) : sum);
            plan_.steps.emplace_back(std::move(product));
        };
    }

    Contract begin_product(Dims batch, Dim m, Dim n, Dim k, Operand a, Operand b) const {
        return {std::move(batch),
                m,
                n,
                k,
                {std::move(a)},
                {std::move(b)},
                precision_for(operation_.attributes.fpmath_mode),
                {}};
    }

    void finish_product(Contract product, const Operand &target, bool accumulates) {
        const Value sum = load_results(product.epilogue, target.layout.axes.size(), product.accumulator_type());
        product.epilogue.store(target, accumulates ? sum + product.epilogue.load(target) : sum);
        plan_.steps.emplace_back(std::move(product));
    }

    Repeatable backward_product(const ProductStage &stage, Dim layer, Dim direction) {
        const Operand weights = weights_part(tensor(stage.weights), stage, layer, direction, {{1}, {2, 0}});
        return [=, this](Range times) {
            Operand gradient = rows(stage.to.gradient, times);
            std::vector<Axis> &axes = gradient.layout.axes;
            axes = {axes[1], stage.gates > 1 ? axes[2].inside(stage.columns, axes[0]) : axes[2]};
            finish_product(begin_product({}, times.size() * net_.batch, stage.depth, stage.gates * stage.columns,
                                         gradient, weights),
                           view(rows(stage.from.gradient, times), {}, {1, 2}), true);
        };
    }

    void add_weights_gradient(const ProductStage &stage, Dim layer, Dim direction) {
        const auto by_channel = [&](const Operand &operand) {
            return view(rows(operand, {0, net_.steps}), {}, {0, 2, 1});
        };
        finish_product(begin_product({stage.gates}, stage.depth, stage.columns, net_.steps * net_.batch,
                                     by_channel(stage.from.value), by_channel(stage.to.gradient)),
                       weights_part(tensor(gradient_of(stage.weights)), stage, layer, direction, {{0}, {1}, {2}}),
                       accumulates());
    }

    Repeatable pointwise(Expression expression) {
        return [this, expression = std::move(expression)](Range times) {
            plan_.steps.emplace_back(Map{{{0, 1}, times, {0, net_.batch}, {0, net_.hidden}}, expression});
        };
    }

    static Expression differentiated(const PointwiseStage &stage) {
        Expression expression = stage.expression;
        std::vector<Value> seeds;
        seeds.reserve(stage.outputs.size());
        for (const Series &output : stage.outputs) seeds.push_back(expression.load(output.gradient));
        const auto gradients = input_gradients(expression, seeds);
        expression.outputs.clear();
        for (size_t i = 0; i < stage.inputs.size(); ++i)
            expression.store(stage.inputs[i].gradient, *gradients[i] + expression.load(stage.inputs[i].gradient));
        return expression;
    }

    void repeat(const std::vector<Repeatable> &steps, bool downward) const {
        for (Dim step = 0; step < net_.steps; ++step)
            for (const Dim time = downward ? net_.steps - 1 - step : step; const Repeatable &add : steps)
                add({time, time + 1});
    }

    void forward_layer(Dim layer, Dim direction) {
        const ProductStage first = input_stage(layer, direction);
        forward_product(first, layer, direction)({0, net_.steps});
        if (net_.resets_late()) {
            const Operand bias = per_gate(DNNL_ARG_BIAS, layer, direction);
            add_map(plan_, {{3, 4}, {0, net_.steps}, {0, net_.batch}, {0, net_.hidden}}, [&](Expression &expression) {
                expression.store(first.to.value, bias ? expression.load(bias) : expression.constant(0));
            });
        }
        std::vector<Repeatable> steps;
        for (const Stage &stage : stages(layer, direction)) {
            const auto *product = std::get_if<ProductStage>(&stage);
            steps.push_back(product ? forward_product(*product, layer, direction)
                                    : pointwise(std::get<PointwiseStage>(stage).expression));
        }
        repeat(steps, reversed(direction));
    }

    void backward_layer(Dim layer, Dim direction) {
        const ProductStage first = input_stage(layer, direction);
        add_fill(plan_, whole(series_dims(net_.biases(), net_.hidden)), first.to.gradient, 0);
        add_fill(plan_, whole(series_dims(1, net_.hidden)), series(&History::inner, layer, direction).gradient, 0);
        if (peephole_gradient_) add_fill(plan_, whole(series_dims(3, net_.hidden)), peephole_gradient_, 0);
        std::vector<Stage> all = stages(layer, direction);
        std::vector<Repeatable> steps;
        for (const Stage &stage : std::views::reverse(all)) {
            const auto *product = std::get_if<ProductStage>(&stage);
            steps.push_back(product ? backward_product(*product, layer, direction)
                                    : pointwise(differentiated(std::get<PointwiseStage>(stage))));
        }
        repeat(steps, !reversed(direction));
        backward_product(first, layer, direction)({0, net_.steps});
        all.emplace_back(first);
        for (const Stage &stage : all)
            if (const auto *product = std::get_if<ProductStage>(&stage))
                add_weights_gradient(*product, layer, direction);
        constexpr unsigned samples = 1U << time_axis | 1U << batch_axis;
        add_total(first.to.gradient, net_.biases(), samples, per_gate(DNNL_ARG_DIFF_BIAS, layer, direction),
                  accumulates());
        add_total(peephole_gradient_, 3, samples, per_gate(DNNL_ARG_DIFF_WEIGHTS_PEEPHOLE, layer, direction),
                  accumulates());
    }

    bool accumulates() const { return !(net_.settings.flags & dnnl_rnn_flags_diff_weights_overwrite); }

    void add_total(const Operand &terms, Dim gates, unsigned axes, const Operand &target, bool accumulate) {
        if (!target) return;
        add_reduce(plan_, series_dims(gates, net_.hidden), axes, [&](Expression &expression) {
            const Value total = apply(Op::fold_sum, expression.load(terms));
            expression.store(target, accumulate ? total + expression.load(target) : total);
        });
    }

    Dim first_channel(Dim direction) const {
        return net_.settings.direction == dnnl_bidirectional_concat ? direction * net_.outputs : 0;
    }

    // As in oneDNN, the sum of two directions of 8-bit states is the sum of their codes.
    void store_outputs() {
        const Operand dst = over_time(tensor(DNNL_ARG_DST_LAYER));
        const bool sums = net_.settings.direction == dnnl_bidirectional_sum;
        for (Dim direction = 0; direction < (sums ? 1 : net_.directions); ++direction) {
            std::vector<Range> ranges = whole(series_dims(1, net_.outputs));
            ranges[channel_axis] = {first_channel(direction), first_channel(direction) + net_.outputs};
            add_map(plan_, ranges, [&](Expression &expression) {
                const auto load = [&](Dim own) {
                    const Operand states = results(net_.layers - 1, own).from(channel_axis, -first_channel(own)).value;
                    return is_integer(dst.type) ? expression.load(states) : coding_.load(expression, states);
                };
                expression.store(dst, sums ? load(0) + load(1) : load(direction));
            });
        }
    }

    void seed_gradients(Dim direction) {
        for (const auto &[history, channels] :
             {std::pair{gradients_->states, std::max(net_.states, net_.outputs)}, {gradients_->memories, net_.hidden}})
            if (history)
                add_fill(plan_,
                         {{0, net_.layers},
                          {direction, direction + 1},
                          {0, net_.steps + 1},
                          {0, net_.batch},
                          {0, 1},
                          {0, channels}},
                         history, 0);
        copy_state(direction, tensor(DNNL_ARG_DIFF_DST_ITER), slot(gradients_->states, direction, true), net_.outputs);
        copy_state(direction, tensor(DNNL_ARG_DIFF_DST_ITER_C), slot(gradients_->memories, direction, true),
                   net_.hidden);
        const Operand top = results(net_.layers - 1, direction).gradient;
        const Operand given =
            Series{over_time(tensor(DNNL_ARG_DIFF_DST_LAYER))}.from(channel_axis, first_channel(direction)).value;
        add_map(plan_, series_dims(1, net_.outputs),
                [&](Expression &expression) { expression.store(top, expression.load(top) + expression.load(given)); });
    }

    const Network &net_;
    const Operation &operation_;
    Plan &plan_;
    DataType working_;
    StateCoding coding_;
    Allotment workspace_;
    History history_;
    std::optional<History> gradients_;
    std::map<int, Operand> tensors_;
    Operand ones_, input_gradient_, attention_gradient_, peephole_gradient_;
};

} // namespace

Dim Network::workspace_bytes() const {
    Allotment workspace{0};
    const History history(*this, workspace, false);
    return workspace.bytes;
}

void Network::operator()(const Operation &operation, Plan &plan) const {
    if (layers == 0 || hidden == 0 || (batch == 0 && pass != dnnl_backward)) return;
    Unroller unroller(*this, operation, plan);
    pass == dnnl_backward ? unroller.backward() : unroller.forward();
}

} // namespace spinel::ops
