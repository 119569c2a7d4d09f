// Folds that are computed chunk by chunk, and the expressions that join the chunks' results.
#pragma once

#include "core/expression.hpp"

namespace spinel::gpu {

// The folds that the outputs need. Those of a pass depend only on earlier passes.
std::vector<std::vector<int>> passes_of(const Expression &expression);

// It folds over the chunks.
struct Joining {
    Expression expression;
    std::vector<int> folds; // for each of its outputs, the node of the whole expression that it stands for
};

class Splitter {
public:
    // `local` is the whole expression with no outputs. It gets one for each result of a chunk, which `place` locates.
    Splitter(Expression &local, Joining &joining, FunctionRef<Operand()> place)
        : local_(local), joining_(joining), place_(place) {}

    void split(int fold);
    // Two folds of which the second needs the first, so that one kernel computes both for a chunk.
    static bool can_split_together(const Expression &expression, int first, int second);
    void split_together(int first, int second);

private:
    // A chunk's value, as the joining sees it.
    Value passed(Value local);
    Value total(int fold, Value terms);

    Expression &local_;
    Joining &joining_;
    FunctionRef<Operand()> place_;
};

} // namespace spinel::gpu
