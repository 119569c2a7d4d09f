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
    // `finishes` says whether the kernel applies a Finish, and `by_vectors` whether it can write columns that lie in
    // blocks of one vector.
    Epilogue(Expression expression, DataType sums_type, bool finishes, bool by_vectors = false);

    // Whether the kernel is to apply the Finish, which makes its sums f32.
    bool finishes() const { return finishes_; }
    // Whether the Finish is all there is, so that the kernel writes the output: 32-bit rows of adjacent columns.
    bool in_registers() const { return !rest_; }
    // Without what varies by column: a bias in memory, or scales and a bias to be computed.
    const Finish<float> &finish() const { return finish_; }
    const Operand &bias() const { return bias_; }
    bool computes_columns() const { return columns_.has_value(); }
    const Operand &output() const { return expression_.outputs.back().target; }
    bool reads_winners() const { return winners_input_ != Expression::none; }
    double nanoseconds() const { return rest_ ? rest_->nanoseconds() : 0; }

    // The epilogue at one index of its outer axes.
    class At {
    public:
        At(const Epilogue &epilogue, void *const *buffers, const Dim *index, Frame &frame);
        Finish<float> finish(Range columns, Frame &frame) const;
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
    std::optional<Evaluator> rest_, columns_;
    bool has_scales_ = false, has_bias_ = false; // the outputs of columns_
    int sums_input_, winners_input_ = Expression::none;
    bool finishes_, transposes_ = false;
};

} // namespace spinel::cpu
