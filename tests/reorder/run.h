// Runs a reorder and compares it with the reference.
#pragma once

#include "support/epilogue.h"

namespace spinel::test {

struct ReorderProblem {
    Desc src, dst;
    Attributes attributes = {};
    Data data = Data::full_range;
    /// The extents and strides are given only at execution.
    bool at_run_time = false;
};

/// A reorder with random operands. Its src may be changed until it runs.
class ReorderRun {
public:
    ReorderRun(const ReorderProblem &problem, Random &random);

    Tensor &src() { return arguments_[DNNL_ARG_SRC]; }
    const Tensor &dst() const { return arguments_[DNNL_ARG_DST]; }

    /// Executes, waits and checks.
    testing::AssertionResult passes(dnnl::stream stream = test_stream());

private:
    void submit(const dnnl::stream &stream);
    testing::AssertionResult check_dst(const Epilogue &epilogue) const;

    ReorderProblem problem_;
    Arguments arguments_;
};

inline testing::AssertionResult passes(const ReorderProblem &problem, Random &random) {
    return ReorderRun(problem, random).passes();
}

/// Between any layouts of one to six dimensions, with up to about this many elements.
ReorderProblem random_reorder(Random &random, Type from, Type to, int64_t elements, Layouts layouts = Layouts::blocked);

} // namespace spinel::test
