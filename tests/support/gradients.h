// Checks a backward pass against finite differences of the forward pass, so it needs no formula for the gradient.
#pragma once

#include "support/tensor.h"

namespace spinel::test {

/// An input or output of a forward pass, with the gradient that the backward pass wrote or read for it.
struct Differentiated {
    Tensor *value;
    const Tensor *gradient;
};

/// Whether the gradients of `inputs` are the slopes of the sum of value * gradient over `outputs`. Each input moves
/// along one dense direction and a few single elements, and is put back. `forward` recomputes the outputs, which must
/// be f64. The inputs should be of order 1, and they and their gradients may also be f32.
testing::AssertionResult matches_finite_differences(Random &random, const std::function<void()> &forward,
                                                    const std::vector<Differentiated> &inputs,
                                                    const std::vector<Differentiated> &outputs);

} // namespace spinel::test
