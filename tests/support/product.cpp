#include "support/product.h"

#include <algorithm>

namespace spinel::test {
namespace {

std::vector<double> transposed(std::span<const double> matrix, int64_t rows, int64_t columns) {
    std::vector<double> result(rows * columns);
    for (int64_t column = 0; column < columns; ++column) {
        for (int64_t row = 0; row < rows; ++row) result[column * rows + row] = matrix[row * columns + column];
    }
    return result;
}

} // namespace

ShapeClass random_shape_class(Random &random) {
    using enum ShapeClass;
    return random.chance(0.93) ? random.pick({tiny, small, small}) : random.pick(threaded_shape_classes);
}

ProductShape random_shape(Random &random, ShapeClass shape_class) {
    switch (shape_class) {
    case ShapeClass::tiny: return {random.integer(1, 9), random.integer(1, 9), random.integer(1, 9)};
    case ShapeClass::small: return {random.extent(2, 70), random.extent(4, 130), random.extent(2, 130)};
    case ShapeClass::few_rows: return {random.extent(1, 16), random.extent(48, 1500), random.extent(48, 1500)};
    case ShapeClass::skinny: return {random.extent(40, 2000), random.extent(1, 12), random.extent(8, 700)};
    case ShapeClass::deep: return {random.extent(1, 48), random.extent(1, 48), random.extent(900, 9000)};
    default: return {random.extent(130, 600), random.extent(130, 600), random.extent(130, 1500)};
    }
}

void for_each_dot(ProductShape shape, Factor a, Factor b, double budget,
                  const std::function<bool(int64_t, int64_t, const Dot &)> &visit) {
    const auto [m, n, k] = shape;
    const std::vector<double> columns = transposed(b.values, k, n), column_magnitudes = transposed(b.magnitudes, k, n);
    // Checking an element costs about as much as 100 multiplications.
    const double fraction = budget / static_cast<double>(std::max<int64_t>(m * n * (k + 100), 1));
    Random random(m + n + k);
    for (int64_t row = 0; row < m; ++row) {
        for (int64_t column = 0; column < n; ++column) {
            const bool on_edge = row == 0 || row == m - 1 || column == 0 || column == n - 1;
            if (!on_edge && !random.chance(fraction)) continue;
            double sum = 0, magnitude = 0;
            for (int64_t i = 0; i < k; ++i) {
                sum += a.values[row * k + i] * columns[column * k + i];
                magnitude += std::abs(a.magnitudes[row * k + i] * column_magnitudes[column * k + i]);
            }
            if (!visit(row, column, {sum, magnitude, k})) return;
        }
    }
}

} // namespace spinel::test
