// The reference for all that attributes do to a result.
#pragma once

#include "support/arguments.h"

namespace spinel::test {

/// Dropout, post-ops, the static scales and zero points of dst, and stochastic rounding. Construct it before the
/// execution, which overwrites what a sum reads.
class Epilogue {
public:
    Epilogue(const Attributes &attributes, const Arguments &arguments);

    Interval operator()(Interval x, int64_t position) const;
    /// Whether dropout keeps this element of dst.
    bool keeps(int64_t position) const;

private:
    struct Step {
        PostOp op;
        std::vector<double> operand = {}, condition = {}; // in the shape of dst
    };
    static Interval apply(const Step &step, Interval x, int64_t position);

    const Tensor *dst_;
    Dropout dropout_;
    bool stochastic_;
    std::vector<Step> steps_;
    std::vector<double> scales_, zero_points_;
};

} // namespace spinel::test
