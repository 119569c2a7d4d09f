#include "cpu/contract/strategy.hpp"

namespace spinel::cpu {

void Strategy::choose_blocks(const Contract &step, Dim depth, Dim elements) {
    constexpr Dim word_grain = 8;
    while (segment > depth && segment % (2 * word_grain) == 0) segment /= 2;
    const Dim grain = segment ? segment : std::min<Dim>(depth, 64);
    block_depth = round_up(ceil_div(step.k, ceil_div(step.k, std::max(depth, grain))), grain);
    block_columns =
        std::clamp<Dim>(round_down(elements / std::min(block_depth, step.k), widest_tile), widest_tile, 4096);
}

std::unique_ptr<const Strategy> choose_strategy(const Contract &step) {
    if (!step.a.unfolded.empty()) return outer_strategy(step);
    if (auto strategy = integer_strategy(step)) return strategy;
    if (step.accumulator_type() == dnnl_f32)
        for (const auto candidate : {streaming_strategy, dot_strategy, bf16_strategy, decoding_strategy})
            if (auto strategy = candidate(step)) return strategy;
    return outer_strategy(step);
}

} // namespace spinel::cpu
