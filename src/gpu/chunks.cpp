#include "gpu/chunks.hpp"

namespace spinel::gpu {

std::vector<std::vector<int>> passes_of(const Expression &expression) {
    const std::vector<int> depths = expression.fold_depths();
    const std::vector<bool> live = expression.live_nodes();
    std::vector<std::vector<int>> passes;
    for (int node = 0; node < std::ssize(depths); ++node) {
        if (!live[node] || !is_fold(expression.nodes[node].op)) continue;
        passes.resize(std::max<size_t>(passes.size(), depths[node]));
        passes[depths[node] - 1].push_back(node);
    }
    return passes;
}

Value Splitter::passed(Value local) {
    const Operand results = place_();
    local_.store(results, local);
    return joining_.expression.load(results);
}

Value Splitter::total(int fold, Value terms) {
    const Value joined = apply(local_.nodes[fold].op, terms);
    joining_.expression.store({}, joined), joining_.folds.push_back(fold);
    return joined;
}

void Splitter::split(int fold) { total(fold, passed({&local_, fold})); }

// The sum of exp(x - max(x)), or of (x - sum(x) / count)^2.
bool Splitter::can_split_together(const Expression &expression, int first, int second) {
    const auto &nodes = expression.nodes;
    const Expression::Node &term = nodes[nodes[second].arguments[0]];
    if (nodes[second].op != Op::fold_sum || !one_of(term.op, Op::exp, Op::multiply)) return false;
    const Expression::Node &difference = nodes[term.arguments[0]];
    if (difference.op != Op::subtract || difference.arguments[0] != nodes[first].arguments[0]) return false;
    if (term.op == Op::exp) return nodes[first].op == Op::fold_max && difference.arguments[1] == first;
    const Expression::Node &centre = nodes[difference.arguments[1]];
    return nodes[first].op == Op::fold_sum && term.arguments[0] == term.arguments[1] && centre.op == Op::divide
           && centre.arguments[0] == first && nodes[centre.arguments[1]].op == Op::constant;
}

void Splitter::split_together(int first, int second) {
    const Value own = passed({&local_, first}), whole = total(first, own);
    if (local_.nodes[first].op == Op::fold_max) { // the gate drops the NaN of a chunk that is all -infinity
        total(second, apply(Op::gate, passed({&local_, second}), apply(Op::exp, own - whole)));
        return;
    }
    // About a chunk's own mean c, so that nothing cancels: sum (x - m)^2 = sum d^2 + (c - m)(2 sum d + n (c - m)).
    const auto argument = [&](int node, int which) { return local_.nodes[node].arguments[which]; };
    const double divisor = local_.nodes[argument(argument(argument(argument(second, 0), 0), 1), 1)].constant;
    const Value count = apply(Op::fold_sum, local_.constant(1)), centre = Value{&local_, first} / count;
    const Value deviation = Value{&local_, argument(first, 0)} - centre;
    const Value squares = passed(apply(Op::fold_sum, deviation * deviation));
    const Value remainder = passed(apply(Op::fold_sum, deviation)), size = passed(count);
    const Value shift = passed(centre) - whole / divisor;
    total(second, squares + shift * (remainder * 2 + size * shift));
}

} // namespace spinel::gpu
