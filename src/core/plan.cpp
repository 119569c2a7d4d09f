#include "core/plan.hpp"

#include "core/error.hpp"

namespace spinel {

Operand Allotment::place(const MemoryDesc &desc) {
    constexpr Dim alignment = 64;
    Operand operand = operand_of(buffer, desc);
    operand.layout.offset = checked_product(bytes, 8) / bits_of(desc.type);
    bytes = checked_sum(bytes, round_up(Dim(size_in_bytes(desc)), alignment));
    return operand;
}

Operand Plan::constant(std::span<const float> values) {
    Operand operand{scratch.buffer + 1, dnnl_f32, {std::ssize(constants), {Dim{values.size() > 1}}}};
    constants.insert(constants.end(), values.begin(), values.end());
    return operand;
}

Operand operand_of(int buffer, const MemoryDesc &desc) {
    Operand operand{buffer, desc.type, layout_of(desc)};
    for (int axis = 0; axis < desc.rank; ++axis)
        if (desc.dims[axis] <= 1) operand.layout.axes[axis] = desc.dims[axis] == 0; // an empty axis is no broadcast
    return operand;
}

std::vector<Range> whole(std::span<const Dim> extents) {
    std::vector<Range> ranges(extents.size());
    for (size_t axis = 0; axis < extents.size(); ++axis) ranges[axis].end = extents[axis];
    return ranges;
}

} // namespace spinel
