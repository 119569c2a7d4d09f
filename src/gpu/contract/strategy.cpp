// Which types an instruction may use, and which strategies are possible.
#include "gpu/contract/feed.hpp"

namespace spinel::gpu {
namespace {

// Whether a side's values may become `element`. Scales that multiply the sums instead do not count.
bool converts(const Contract &step, const Contract::Side &side, DataType element, bool scales_sums) {
    const TypeTraits &own = traits(side.values.type), &zero = traits(side.zero_point.type);
    const int precision = element == dnnl_bf16 ? 8 : 11;
    if (own.highest > traits(element).highest) return false;
    if (step.precision <= precision && element == dnnl_f32) return true;
    // As in oneDNN, dequantized weights may be rounded to the type of the source.
    if (side.scale && own.bits <= 8 && bits_of(element) == 16
        && (&side == &step.a ? step.b : step.a).values.type == element)
        return true;
    if (side.scale && !scales_sums && (side.scale.type != dnnl_e8m0 || element == dnnl_f16)) return false;
    if (!own.integer) return own.precision <= precision && !side.zero_point;
    constexpr double farthest_zero = 1024; // what a wider type is taken to hold
    return std::max(own.highest + std::min(-zero.lowest, farthest_zero),
                    std::min(zero.highest, farthest_zero) - own.lowest)
           <= 1 << precision;
}

} // namespace

std::optional<Elements> elements_for(const Contract &step, Instruction instruction, const Hardware &hardware) {
    const DataType sums = step.accumulator_type();
    if (instruction == Instruction::fma) return Elements{sums, sums, sums};
    const bool scales_sums = instruction == Instruction::streamed_mma;
    const auto is_bytes = [](const Contract::Side &side) {
        return is_integer(side.values.type) && bits_of(side.values.type) <= 8 && !side.zero_point;
    };
    const auto byte_type = [](const Contract::Side &side) { return side.values.type == dnnl_u8 ? dnnl_u8 : dnnl_s8; };
    const bool mfma = one_of(hardware.matrices, Matrices::mfma2, Matrices::mfma3); // its f32 is whole, its bytes signed
    if (is_bytes(step.a) && is_bytes(step.b) && (sums == dnnl_s32 || scales_sums)
        && !(mfma && step.b.values.type == dnnl_u8))
        return Elements{byte_type(step.a), byte_type(step.b), dnnl_s32};
    if (sums != dnnl_f32) return {};
    for (const DataType element : {dnnl_bf16, dnnl_f16, dnnl_f32})
        if (element == dnnl_f32 && !hardware.has_mma()
                ? mfma
                : converts(step, step.a, element, scales_sums) && converts(step, step.b, element, scales_sums))
            return Elements{element, element, dnnl_f32};
    return {};
}

const char *matrix_name(const Hardware &hardware) {
    return std::array{"fma", "mma", "mfma", "mfma", "wmma", "wmma", "dpas", "dpas"}[int(hardware.matrices)];
}

Contract without_groups(Contract step) {
    if (std::exchange(step.ends, {}))
        step.batch[0] = std::min(step.batch[0], step.m), step.m = ceil_div(step.m, step.batch[0]);
    return step;
}

Dim steps_of(const Contract &step, const Strategy &strategy) {
    return ceil_div(strategy.instruction == Instruction::wgmma ? Depth(step).padded() : step.k, strategy.tile_k);
}

std::string objection(const Contract &step, const Strategy &strategy, const Generation &generation) {
    const Hardware &hardware = generation.hardware;
    const Instruction instruction = strategy.instruction;
    for (const auto &[name, value, most] : {std::tuple{"tile_m", strategy.tile_m, 256},
                                            {"tile_n", strategy.tile_n, 256},
                                            {"tile_k", strategy.tile_k, 256},
                                            {"warps_m", strategy.warps_m, 16},
                                            {"warps_n", strategy.warps_n, 16},
                                            {"warps_k", strategy.warps_k, 32},
                                            {"stages", strategy.stages, 16},
                                            {"split_k", strategy.split_k, 64},
                                            {"cluster", strategy.cluster, 8},
                                            {"crews", strategy.crews, 4}})
        if (value < 1 || value > most) return cat(name, " is ", value, "; expected 1 to ", most);
    if (instruction == Instruction::wgmma && !hardware.has_wgmma()) return cat(hardware.architecture, " lacks wgmma");
    if (instruction == Instruction::streamed_mma && !hardware.has_mma())
        return cat(hardware.architecture, " lacks mma.sync");
    if (instruction == Instruction::mma && hardware.matrices == Matrices::none)
        return cat(hardware.architecture, " lacks a matrix instruction");
    if (const Dim most = hardware.most_threads / strategy.lanes(hardware); strategy.warps() > most)
        return cat("a block may have ", most, " warps, not ", strategy.warps());
    if (instruction != Instruction::wgmma && strategy.cluster * strategy.crews > 1)
        return "only wgmma takes clusters and crews";
    if (!elements_for(step, instruction, hardware))
        return "the matrix instruction would round these types, scales or zero points";
    if (const Dim steps = steps_of(step, strategy); ceil_div(steps, strategy.split_k) * (strategy.split_k - 1) >= steps)
        return cat("K has ", steps, " tiles, which would leave one of ", strategy.split_k, " parts empty");
    return (instruction == Instruction::wgmma          ? hopper_objection
            : instruction == Instruction::streamed_mma ? streamed_objection
                                                       : tiled_objection)(step, strategy, generation);
}

} // namespace spinel::gpu
