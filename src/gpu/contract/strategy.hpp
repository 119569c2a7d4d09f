// The ways to compute a Contract, and the choice among them.
#pragma once

#include <optional>

#include "gpu/kernel.hpp"

namespace spinel::gpu {

enum class Instruction : uint8_t {
    fma,          // portable, from tiles in shared memory
    mma,          // the device's matrix instruction, from tiles in shared memory
    streamed_mma, // mma.sync for few rows, with weights that each warp streams and decodes
    wgmma,        // from tiles that the copy engine brings
};

struct Strategy {
    Instruction instruction;
    Dim tile_m, tile_n, tile_k;
    Dim warps_m, warps_n, warps_k; // in a block
    Dim stages;                    // tiles along K that are in flight
    Dim split_k = 1;               // blocks that share K; a second kernel adds their sums
    Dim cluster = 1;               // blocks along M that share a tile of B
    Dim crews = 1; // sets of those warps, which take turns so that one's epilogue hides behind another's products
    bool transposed = false; // whether the sides change places first

    Dim warps() const { return warps_m * warps_n * warps_k; }
    // The threads of a warp.
    Dim lanes(const Hardware &hardware) const { return instruction == Instruction::mma ? hardware.matrix_lanes() : 32; }
};

// The types that the sides take on for an instruction. For NVIDIA's matrix instructions, f32 stands for tf32.
struct Elements {
    DataType a, b, sums;
};
// Nothing where the instruction would lose digits that the step must keep.
std::optional<Elements> elements_for(const Contract &step, Instruction instruction, const Hardware &hardware);

// A plain batch in the place of groups, with their mean number of rows.
Contract without_groups(Contract step);
// The tiles along K.
Dim steps_of(const Contract &step, const Strategy &strategy);
// Why the strategy cannot compute the step, whose sides have changed places if they are to; or nothing.
std::string objection(const Contract &step, const Strategy &strategy, const Generation &generation);
// The one that a cost model finds quickest.
Strategy choose_strategy(const Contract &step, const Generation &generation);
// The strategy, or a portable one if the generation does not approve of it.
Strategy approved(const Contract &step, const Strategy &strategy, const Generation &generation);
// Replaces the epilogue.
void store_sums(Contract &step, const Operand &target);
// Brings a step into the form that strategies take, which may add kernels.
void prepare(Contract &step, Generation &generation);
void generate(Contract step, const Strategy &strategy, Generation &generation);

// What the vendor calls the device's matrix instruction.
const char *matrix_name(const Hardware &hardware);

// Each kind of kernel has its own limits and its own writer.
std::string tiled_objection(const Contract &step, const Strategy &strategy, const Generation &generation);
std::string streamed_objection(const Contract &step, const Strategy &strategy, const Generation &generation);
std::string hopper_objection(const Contract &step, const Strategy &strategy, const Generation &generation);
void write_tiled(const Contract &step, const Strategy &strategy, Generation &generation);
void write_streamed(const Contract &step, const Strategy &strategy, Generation &generation);
void write_hopper(const Contract &step, const Strategy &strategy, Generation &generation);

} // namespace spinel::gpu
