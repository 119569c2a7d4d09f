// When a partition's temporaries live, and where.
#include "graph/builder.hpp"

namespace spinel::graph {

std::map<int, Range> Draft::lifetimes() {
    std::map<int, Range> lives;
    for (Dim index = 0; Step & step : plan.steps) {
        for_each_operand(step, [&](const Operand &operand) {
            if (operand.buffer >= first_temporary)
                lives.try_emplace(operand.buffer, Range{index, 0}).first->second.end = index + 1;
        });
        ++index;
    }
    return lives;
}

// Each takes the lowest place that is free for as long as it lives.
void place_temporaries(Draft &draft) {
    struct Placed {
        Range bytes, life;
    };
    Allotment &scratch = draft.plan.scratch;
    const Dim start = scratch.bytes;
    std::vector<Placed> placed; // by address
    std::map<int, Dim> addresses;
    for (const auto &[buffer, life] : draft.lifetimes()) {
        const Dim bytes = draft.temporaries[buffer - Draft::first_temporary], size = round_up(bytes, 64);
        if (bytes < 0) continue;
        Dim address = start;
        for (const Placed &other : placed)
            if (other.life.begin < life.end && life.begin < other.life.end
                && other.bytes.begin < checked_sum(address, size))
                address = std::max(address, other.bytes.end);
        const Range own{address, checked_sum(address, size)};
        placed.insert(
            std::ranges::upper_bound(placed, address, {}, [](const Placed &other) { return other.bytes.begin; }),
            {own, life});
        addresses[buffer] = address, scratch.bytes = std::max(scratch.bytes, own.end);
    }
    for (Step &step : draft.plan.steps)
        for_each_operand(step, [&](Operand &operand) {
            if (const auto found = addresses.find(operand.buffer); found != addresses.end())
                operand.buffer = scratch.buffer,
                operand.layout.offset += checked_product(found->second, 8) / bits_of(operand.type);
        });
}

} // namespace spinel::graph
