// Runs the expression that follows a product or a window: its first operations in registers, the rest over tiles.
#pragma once

#include <optional>

#include "cpu/arena.hpp"
#include "cpu/evaluator.hpp"

namespace spinel::cpu {

// The node that reads Operand::accumulator.
int accumulator_node(const Expression &epilogue);

class Epilogue {
public:
    // `finishes` says whether the kernel applies a Finish.
    Epilogue(Expression expression, DataType sums_type, bool finishes);

    // Whether the Finish is all there is, so that the kernel writes the output: f32 rows of adjacent columns.
    bool in_registers() const { return !rest_; }
    const Finish<float> &finish() const { return finish_; } // without the bias
    const Operand &bias() const { return bias_; }
    const Operand &output() const { return expression_.outputs.back().target; }
    bool reads_winners() const { return winners_input_ != Expression::none; }
    double nanoseconds() const { return rest_ ? rest_->nanoseconds() : 0; }

    // The epilogue at one index of its outer axes.
    class At {
    public:
        At(const Epilogue &epilogue, void *const *buffers, const Dim *index, Frame &frame);
        // For columns from this one on.
        Finish<float> finish(Dim column) const;
        // What is left after the Finish.
        void run(Range rows, Range columns, void *sums, Dim stride, void *winners = nullptr) const;

        View output;

    private:
        const Epilogue &epilogue_;
        const float *bias_ = nullptr;
        View *views_ = nullptr;
        void *workspace_ = nullptr;
    };

private:
    Expression expression_;
    Finish<float> finish_;
    Operand bias_;
    std::optional<Evaluator> rest_;
    int sums_input_, winners_input_ = Expression::none;
    bool transposes_ = false;
};

} // namespace spinel::cpu
