#include "cpu/contract/weights.hpp"

#include "cpu/contract/operands.hpp"

namespace spinel::cpu {

MemoryDesc arrange_in_panels(const MemoryDesc &weights, const WeightsUse &use) {
    const Dim lanes = kernels().lanes, columns = weights.dims[use.column_axis], depth = weights.dims[use.depth_axis];
    if (traits(weights.type).precision > 24 || use.other_type == dnnl_f64)
        return plain_desc(shape_of(weights), weights.type);
    // Columns that would leave much of a vector empty lie along K instead, for dot products.
    const bool skinny =
        weights.type == dnnl_f32 && 4 * columns <= 3 * lanes && depth >= 8 * lanes && !use.outer_depth_axes;
    std::vector<Block> blocks;
    if (columns > 1 && !skinny) blocks.push_back({use.column_axis, lanes});
    if (columns > 1 && per_word(weights.type) > 1) blocks.push_back({use.depth_axis, per_word(weights.type)});
    return blocked_desc(shape_of(weights), weights.type, use.order(weights.rank), blocks);
}

} // namespace spinel::cpu
