// Pooling, resampling or LRN, forward and backward, checked against their formulas.
#pragma once

#include "windows/images.h"

namespace spinel::test {

struct WindowProblem {
    Algorithm algorithm;
    Desc src = {}, dst = {};
    Slides slides = {}; // of pooling
    int64_t size = 5;   // of LRN, like the next three
    float alpha = 1, beta = 0.75, k = 1;
    Desc diff_src = {}, diff_dst = {}; // these ask for training
    Attributes attributes = {};
    Data data = Data::full_range;

    bool is_lrn() const {
        return algorithm == Algorithm::lrn_across_channels || algorithm == Algorithm::lrn_within_channel;
    }
    bool is_resampling() const {
        return algorithm == Algorithm::resampling_nearest || algorithm == Algorithm::resampling_linear;
    }
    bool trains() const { return !diff_dst.is_zero(); }
};

std::string describe(const WindowProblem &p);

dnnl::primitive_desc make_primitive_desc(const WindowProblem &p, bool backward = false);

class WindowRun {
public:
    WindowRun(const WindowProblem &p, Random &random);

    /// Runs the passes and checks all that they write. In f64, also checks the gradient by finite differences.
    testing::AssertionResult holds();

    Execution forward;
    std::optional<Execution> backward; // once holds() has run

private:
    WindowProblem p_;
    Random random_;
};

testing::AssertionResult passes(const WindowProblem &p, Random &random);

} // namespace spinel::test
