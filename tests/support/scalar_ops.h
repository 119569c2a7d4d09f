// The eltwise and binary algorithms, from their formulas.
#pragma once

#include "support/interval.h"

namespace spinel::test {

using Algorithm = dnnl::algorithm;

const std::vector<Algorithm> &eltwise_algorithms();
const std::vector<Algorithm> &binary_algorithms();
const char *name_of(Algorithm algorithm);

/// The value at a finite `x`, in f64.
double eltwise(Algorithm algorithm, double x, double alpha, double beta);
/// What an f32 implementation may return for some value of `x`.
Interval eltwise(Algorithm algorithm, Interval x, double alpha, double beta);
Interval binary(Algorithm algorithm, Interval x, double y, bool condition = true);

} // namespace spinel::test
