#include "core/plan.hpp"

#include <numeric>

#include "core/error.hpp"

namespace spinel {

Operand Plan::temporary(std::span<const Dim> extents, DataType type) {
    constexpr Dim alignment = 64;
    Operand operand{argument_count, type, row_major(extents)};
    operand.layout.offset = checked_product(scratch_bytes, 8) / bits_of(type);
    const Dim bits = std::accumulate(extents.begin(), extents.end(), Dim{bits_of(type)}, checked_product);
    scratch_bytes = checked_sum(scratch_bytes, round_up(bits / 8 + 1, alignment));
    return operand;
}

std::vector<Range> whole(std::span<const Dim> extents) {
    std::vector<Range> ranges(extents.size());
    for (size_t axis = 0; axis < extents.size(); ++axis) ranges[axis].end = extents[axis];
    return ranges;
}

} // namespace spinel
