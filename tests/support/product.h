// The reference for one matrix product, shared by all that contracts over an axis.
#pragma once

#include <functional>
#include <span>

#include "support/interval.h"
#include "support/random.h"

namespace spinel::test {

struct ProductShape {
    int64_t m, n, k;
};

/// The classes of shape for which a library needs different strategies.
enum class ShapeClass : uint8_t { tiny, small, few_rows, skinny, deep, large };
inline const std::vector<ShapeClass> threaded_shape_classes = {ShapeClass::few_rows, ShapeClass::skinny,
                                                               ShapeClass::deep, ShapeClass::large};
/// Mostly the quick classes.
ShapeClass random_shape_class(Random &random);
ProductShape random_shape(Random &random, ShapeClass shape_class);

/// Row-major values, and bounds on the terms that they came from.
struct Factor {
    std::span<const double> values, magnitudes;
};

/// Calls visit(row, column, dot) on the elements of a * b until it returns false. Where all would take more than
/// `budget` multiplications, it visits the first and last row and column and a random sample of the rest.
void for_each_dot(ProductShape shape, Factor a, Factor b, double budget,
                  const std::function<bool(int64_t, int64_t, const Dot &)> &visit);

/// The multiplications that one test case spends on its reference.
constexpr double reference_budget = 2e6;

} // namespace spinel::test
