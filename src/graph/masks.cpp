// Which scores an attention mask hides.
#include <cmath>

#include "graph/builder.hpp"
#include "ops/steps.hpp"

namespace spinel::graph {
namespace {

using enum Kind;

// The axis that a tensor counts along, from the end; 0 unless it is an index.
int counted_axis(const Tensor &tensor) {
    const Node *node = tensor.producer;
    return node && node->kind == GenIndex ? int(tensor.dims.size()) - node->axis(Attr::axis, 0, tensor.dims.size()) : 0;
}

// The extents of the axes along which some tensors vary.
class Variation {
public:
    Variation(Builder &builder, size_t rank) : extents(rank, 1), builder_(builder) {}

    void add(const Tensor &tensor) {
        if (!seen_.insert(&tensor).second) return;
        if (!tensor.coded && tensor.producer->family() == Family::binary)
            return add(builder_.input(*tensor.producer, 0)), add(builder_.input(*tensor.producer, 1));
        for (int axis = 1; axis <= std::ssize(tensor.dims); ++axis)
            if (one_of(counted_axis(tensor), 0, axis) && tensor.dims.end()[-axis] != 1)
                extents.end()[-axis] = tensor.dims.end()[-axis];
    }

    Dims extents;

private:
    Builder &builder_;
    std::set<const Tensor *> seen_;
};

} // namespace

Masking masking_of(Builder &builder, const Tensor &scores) {
    const Node *node = scores.producer;
    const Dim columns = scores.dims.back();
    if (!node || !one_of(node->kind, Select, Add) || columns > 1 << 24 || volume(scores.dims) == 0) return {};
    // The unmasked scores were never stored, unlike the mask and any value that it fills in.
    std::vector<const Tensor *> masks;
    for (size_t i = 0; i < node->inputs.size(); ++i)
        if (const Tensor &own = builder.input(*node, i); own.ready) masks.push_back(&own);
    if (masks.size() + 1 != node->inputs.size() || (node->kind == Select && masks[0] != &builder.input(*node, 0)))
        return {};
    const bool hides_if_true = node->kind == Select && masks[1] == &builder.input(*node, 1);

    // A causal mask shows the columns up to some limit. Any other is searched, if many rows share it.
    const Node *test = node->kind == Select && !hides_if_true && !masks[0]->coded ? masks[0]->producer : nullptr;
    const bool causal = test && test->kind == GreaterEqual && counted_axis(builder.input(*test, 1)) == 1
                        && builder.input(*test, 1).dims.back() == columns;
    if (causal) masks[0] = &builder.input(*test, 0);
    Variation variation(builder, scores.dims.size());
    for (const Tensor *mask : masks) variation.add(*mask);
    Dims rows = variation.extents;
    if (causal ? rows.back() > 1 : rows.back() == 1 || 4 * volume(rows) > volume(scores.dims)) return {};

    Reduce search{whole(rows), causal ? 0 : 1U << (rows.size() - 1), {}};
    Expression &expression = search.expression;
    Scope scope(builder, expression, rows.size());
    const Value last = scope.value(*masks.back()), mask = scope.value(*masks[0]),
                all = expression.constant(double(columns));
    const Value shows = apply(Op::not_equal, last, -INFINITY);
    const Operand counting = scope.placed(builder.counting(columns));
    const Value column = causal ? all : expression.load(counting), count = causal ? all : column + 1;
    const Value reach = causal              ? select(shows, count, mask + 1)
                        : node->kind == Add ? count * shows
                        : hides_if_true     ? select(mask, count * shows, count)
                                            : select(mask, count, count * shows);
    const Value unmasked = causal                               ? mask + 1
                           : node->kind == Add || hides_if_true ? select(mask, column, all)
                                                                : select(mask, all, column);

    // It comes before all other steps, so it may read nothing that they write.
    const auto is_given = [&](const Operand &input) {
        return input.buffer < builder.inputs || input.buffer == builder.plan.scratch.buffer + 1;
    };
    if (!std::ranges::all_of(expression.inputs, is_given)) return {};
    rows.back() = 1;
    const auto stored = [&](Op fold, Value value) {
        Operand target = builder.temporary(plain_desc(rows, dnnl_f32)).operand();
        return expression.store(target, ops::fold(fold, value, search.reduced_axes)), target;
    };
    Masking masking{{}, stored(Op::fold_max, reach), stored(Op::fold_min, unmasked), counting};
    masking.search = std::move(search);
    return masking;
}

} // namespace spinel::graph
