// Runs a matmul and compares it with the reference.
#pragma once

#include "matmul/problem.h"
#include "support/epilogue.h"

namespace spinel::test {

dnnl::matmul::primitive_desc make_primitive_desc(const MatmulProblem &problem);

/// A matmul with random operands. Its src, weights and bias may be changed until it runs.
class MatmulRun {
public:
    MatmulRun(const MatmulProblem &problem, Random &random);
    MatmulRun(const MatmulRun &) = delete;
    MatmulRun &operator=(const MatmulRun &) = delete;

    Tensor &operator[](int argument) { return arguments_[argument]; }
    const Memories &memories() const { return arguments_.memories(); }

    /// Executes and waits. A given primitive is used in place of a new one.
    void execute(dnnl::stream stream, dnnl::matmul primitive);
    /// If set, this computes the product in place of a primitive.
    std::function<void(const dnnl::stream &)> substitute;
    /// Executes and checks.
    testing::AssertionResult passes(const dnnl::stream &stream = test_stream(), const dnnl::matmul &primitive = {});

private:
    using Visitor = std::function<bool(int64_t position, Interval expected)>;
    void for_each_result(double budget, const Visitor &visit) const;
    testing::AssertionResult check_dst() const;
    testing::AssertionResult check_dynamically_scaled_dst(const Quantization &scales) const;
    testing::AssertionResult check_dropout_mask() const;

    MatmulProblem problem_;
    Arguments arguments_;
    Epilogue epilogue_;
};

inline testing::AssertionResult passes(const MatmulProblem &problem, Random &random) {
    return MatmulRun(problem, random).passes();
}

/// Expects the problem to pass, and returns the bytes of dst. The same state of `random` gives the same operands.
inline std::vector<uint8_t> checked_result(const MatmulProblem &problem, Random random,
                                           const dnnl::stream &stream = test_stream()) {
    MatmulRun run(problem, random);
    EXPECT_TRUE(run.passes(stream));
    return run[DNNL_ARG_DST].bytes();
}

} // namespace spinel::test
