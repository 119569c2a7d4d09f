// Chooses a strategy by estimating the clock cycles of each candidate. The rates are those of an H100.
#include <cmath>

#include "gpu/contract/product_writer.hpp"

namespace spinel::gpu {
namespace {

// Bytes that each multiprocessor moves in a cycle, when all do.
constexpr double cache_rate = 72, memory_rate = 17;
// In cycles.
constexpr double memory_latency = 900, launch_cycles = 3000;

// A tile. Its depth is in bytes.
struct Sizes {
    Dim rows, columns, depth, warps_m, warps_n, stages, crews = 1;
};

// clang-format off
constexpr Sizes fma_shapes[] = {
    {128, 128, 64, 4, 2, 2}, {128, 64, 64, 4, 2, 2}, {64, 64, 64, 2, 2, 2}, {128, 32, 64, 4, 1, 2}, {128, 16, 64, 4, 1, 2},
    {32, 32, 128, 2, 2, 2}, {16, 64, 128, 1, 4, 2}, {4, 64, 128, 1, 4, 2}};
constexpr Sizes mma_shapes[] = {
    {128, 128, 128, 2, 2, 3}, {128, 128, 64, 2, 2, 4}, {128, 128, 64, 2, 4, 4}, {128, 64, 64, 2, 2, 4},
    {64, 128, 64, 2, 2, 4}, {64, 64, 128, 2, 2, 4}, {128, 32, 64, 4, 1, 4}, {32, 64, 128, 1, 4, 4},
    {16, 64, 128, 1, 4, 4}};
constexpr Sizes wgmma_shapes[] = {
    {128, 256, 128, 8, 1, 4}, {256, 128, 128, 8, 1, 4}, {128, 192, 128, 8, 1, 4}, {128, 128, 128, 8, 1, 6},
    {128, 64, 128, 8, 1, 6}, {64, 128, 128, 4, 1, 6}, {64, 64, 128, 4, 1, 6},
    {128, 128, 128, 4, 1, 6, 2}, {128, 128, 128, 8, 1, 5, 2}, {128, 64, 128, 8, 1, 6, 2}};
constexpr Sizes column_shapes[] = {
    {128, 128, 64, 1, 1, 2}, {128, 64, 64, 1, 1, 2}, {64, 64, 128, 1, 1, 2}, {32, 64, 128, 1, 1, 2},
    {16, 64, 128, 1, 1, 2}};
// clang-format on

// Divides a tile among up to 256 threads of AMD's or Intel's, in squarish parts of at least 16x16.
Sizes shared_out(Sizes shape, const Hardware &hardware) {
    for (Dim warps = 1; warps * hardware.matrix_lanes() < 256 && warps * 256 < shape.rows * shape.columns; warps *= 2)
        (shape.rows / shape.warps_m > shape.columns / shape.warps_n ? shape.warps_m : shape.warps_n) *= 2;
    return shape;
}

// One block for each multiprocessor, or a few in turn, with up to 64 KB of weights in flight.
void add_streaming(const Contract &step, const Hardware &hardware, std::vector<Strategy> &all) {
    const Dim strips = ceil_div(step.n, 16), rows = round_up(step.m, 8), depth = 8 * per_vector(step.b.values.type);
    const Dim steps = ceil_div(step.k, depth), registers = rows * bytes_of(step.a.values.type, depth) / 128; // for A
    const Dim least_turns = ceil_div(strips * volume(step.batch), 16 * hardware.multiprocessors);
    for (const Dim turns : {least_turns, 2 * least_turns, 4 * least_turns})
        for (const Dim most_warps : {16, 8, 4}) {
            if (registers > 1024 / most_warps) continue;
            const Dim own = std::min(ceil_div(strips * volume(step.batch), turns * hardware.multiprocessors), strips);
            const Dim rounds = ceil_div(steps, most_warps), stages = most_warps < 16 ? 4 : 1 + (registers < 64);
            all.push_back({Instruction::streamed_mma, rows, 16 * own, depth, 1, 1, ceil_div(steps, rounds),
                           std::min(rounds * own, stages)});
        }
}

std::vector<Strategy> candidates(const Contract &step, const Hardware &hardware) {
    using enum Instruction;
    std::vector<Strategy> all;
    const auto add = [&](Instruction instruction, const Sizes &shape, DataType element) -> Strategy & {
        return all.emplace_back(Strategy{instruction, shape.rows, shape.columns, shape.depth * 8 / bits_of(element),
                                         shape.warps_m, shape.warps_n, 1, shape.stages, 1, 1, shape.crews});
    };
    const auto fits = [&](const Sizes &shape) { // in registers, with room for the sides
        return bytes_of(step.accumulator_type(), shape.rows * shape.columns) <= (hardware.is_intel() ? 32 : 64) << 10;
    };
    for (const Sizes &shape : fma_shapes)
        if (fits(shape)) add(fma, shape, step.accumulator_type());
    if (hardware.matrices == Matrices::none) return all;
    if (hardware.has_mma() && step.m <= 32 && elements_for(step, streamed_mma, hardware))
        add_streaming(step, hardware, all);
    const std::optional<Elements> elements = elements_for(step, mma, hardware);
    if (!elements) return all;
    if (!hardware.has_mma()) {
        for (const Sizes &shape : column_shapes)
            if (fits(shape)) add(mma, shared_out(shape, hardware), elements->a);
        return all;
    }
    // Sides that are converted wait in registers, which takes smaller tiles and gains nothing from more stages.
    const bool as_stored = step.a.values.type == elements->a && step.b.values.type == elements->b;
    for (const Sizes &shape : mma_shapes)
        if (as_stored && elements->a != dnnl_f32)
            add(mma, shape, elements->a);
        else if ((shape.rows + shape.columns) * shape.depth <= 4096 * shape.warps_m * shape.warps_n)
            add(mma, shape, elements->a).stages = 2;
    if (!as_stored || !hardware.has_wgmma()) return all;
    for (const Sizes &shape : wgmma_shapes)
        for (const Dim cluster : {1, 2}) add(wgmma, shape, elements->a).cluster = cluster;
    return all;
}

// The instructions that a thread issues to bring one element of a side to where it is multiplied.
double handling(const Contract::Side &side, DataType element, Dim rows, Dim depth, const Strategy &strategy,
                const Generation &generation) {
    const int axis = int(side.values.layout.axes.size()) - 1;
    Dim width = access_width(generation, side.values, {axis, power_dividing(depth, strategy.tile_k / 4)});
    if (strategy.instruction != Instruction::streamed_mma)
        width = std::max(width, access_width(generation, side.values, {axis - 1, power_dividing(rows, 16)}));
    const bool converts = side.values.type != element || side.scale || side.zero_point;
    return (width == 1 && strategy.instruction == Instruction::streamed_mma ? 32. : 8.) / double(width)
           + (converts ? 3 : 0);
}

// One step along K is bound by its products, its reads of shared memory or its loads.
double step_cycles(const Contract &step, const Strategy &strategy, const Generation &generation) {
    using enum Instruction;
    const Instruction instruction = strategy.instruction;
    const Elements elements = elements_for(step, instruction, generation.hardware).value();
    const auto rows = double(strategy.tile_m), columns = double(strategy.tile_n), depth = double(strategy.tile_k);
    const double rate = instruction == fma ? (elements.sums == dnnl_f32 ? 110 : 55)
                                           : (instruction == wgmma ? 32768. : 16384.) / bits_of(elements.a);
    const double lines = instruction == streamed_mma ? 0
                         : instruction == wgmma      ? rows * (64 + columns) / 64
                                                : double(strategy.warps_n) * rows + double(strategy.warps_m) * columns;
    const double products = rows * columns * depth / rate,
                 reads = lines * depth * bits_of(elements.a) / 8 / (instruction == fma ? 64 : 192);
    const double issued = rows * handling(step.a, elements.a, step.m, step.k, strategy, generation)
                          + columns * handling(step.b, elements.b, step.n, step.k, strategy, generation);
    return std::max(products, reads) + reads / 6
           + (instruction == wgmma ? 0 : issued * depth / 96 + (instruction == streamed_mma ? 10 : 30));
}

// The epilogue of a tile: the time that it keeps its warps, and the time that it keeps the memory.
std::pair<double, double> epilogue_cycles(const Contract &step, const Strategy &strategy, Dim threads) {
    const Operand &output = step.epilogue.outputs.back().target;
    const bool split = strategy.split_k > 1, scatters = !split && step.n > 1 && column_axis(output.layout).step() != 1;
    const auto results = double(std::min(strategy.tile_m, step.m) * strategy.tile_n);
    double loaded = 0; // bytes for each result
    for (const Operand &input : step.epilogue.inputs)
        loaded += !split && is_large(input) ? bits_of(input.type) / 8. : 0;
    const double instructions = 6 + (split ? 1 : double(step.epilogue.nodes.size())),
                 latency = loaded ? memory_latency : 300;
    const double per_warp = results / double(threads);
    const bool cramped = threads * strategy.crews == 512 && per_warp > 32; // few registers are left for loads
    return {std::max(per_warp * (2.2 * instructions + latency / (cramped ? 12 : 32)), results * instructions / 128),
            results
                * (loaded
                   + (scatters ? 16
                      : split  ? 2
                               : bits_of(output.type) / 16.))
                / memory_rate};
}

double cycles(const Contract &step, const Strategy &strategy, const Generation &generation) {
    using enum Instruction;
    const Instruction instruction = strategy.instruction;
    const auto units = double(generation.hardware.multiprocessors),
               steps = double(ceil_div(steps_of(step, strategy), strategy.split_k));
    const auto blocks = double(round_up(ceil_div(step.m, strategy.tile_m), strategy.cluster)
                               * ceil_div(step.n, strategy.tile_n) * strategy.split_k * volume(step.batch));
    const double turns = std::ceil(blocks / units);
    const Dim bits = bits_of(step.a.values.type) * std::min(strategy.tile_m, step.m)
                     + bits_of(step.b.values.type) * strategy.tile_n / strategy.cluster;
    const double loading = steps * double(bits * strategy.tile_k) / 8 / cache_rate;
    const double multiplying =
        steps * step_cycles(step, strategy, generation) + loading / 8; // loads take power from products
    const Dim threads = strategy.warps() * strategy.lanes(generation.hardware);
    auto [finishing, moving] = epilogue_cycles(step, strategy, threads);
    // A block has its multiprocessor to itself while it starts. Tiles that decode their weights start as slowly.
    if (instruction == streamed_mma && step.b.values.type == step.a.values.type) finishing += launch_cycles;
    const double busy =
        strategy.crews == 1
            ? turns * (std::max(multiplying, loading) + std::hypot(finishing, moving))
            : turns * std::max({multiplying, loading + moving, (multiplying + finishing) / 2 + finishing / 8})
                  + finishing;

    const double resident = instruction == wgmma || instruction == streamed_mma ? 1 : 512. / double(threads);
    const auto in_flight =
        double(instruction == streamed_mma ? strategy.stages * strategy.warps_k : strategy.stages - 1);
    const double waiting = instruction == wgmma
                               ? turns * steps * memory_latency / in_flight
                               : std::ceil(turns / resident) * (steps / in_flight + 2) * memory_latency;
    // Tiles of few rows are short lines far apart, which memory serves at about half its rate.
    const auto larger_side =
        double(std::max(bytes_of(step.a.values.type, step.m), bytes_of(step.b.values.type, step.n)));
    const double reading = std::min(step.m, step.n) > 32 ? 0
                                                         : larger_side * double(step.k) / (units * memory_rate)
                                                               * (instruction == streamed_mma ? 1 : 1.7);
    const double splitting =
        launch_cycles + double(strategy.split_k * volume(step.batch) * step.m * step.n) * 4 / (units * memory_rate);
    const double lockstep = strategy.cluster == 1 ? 1 : strategy.crews == 1 ? 1.01 : 1.05;
    return std::max({busy * lockstep, reading, waiting / 2}) + (busy + waiting / 4) / 16
           + (instruction == wgmma ? 1000 : 0) + (strategy.split_k > 1 ? splitting : 0);
}

} // namespace

Strategy choose_strategy(const Contract &step, const Generation &generation) {
    Strategy best{};
    Dim best_steps = 0;
    double least = std::numeric_limits<double>::infinity();
    Contract own = without_groups(step);
    for (const bool transposed : {false, true}) {
        if (transposed && step.ends) break;
        if (transposed) own.swap_sides();
        for (Strategy strategy : candidates(own, generation.hardware)) {
            const Dim steps = steps_of(own, strategy);
            const Dim tiles = ceil_div(own.m, strategy.tile_m) * ceil_div(own.n, strategy.tile_n) * volume(own.batch);
            for (const Dim parts : {1, 2, 3, 4, 6, 8, 11, 14, 18, 22, 32, 44, 64}) {
                if (parts > 1 && parts * tiles > 8 * generation.hardware.multiprocessors) break; // the device is full
                if (step.ends && parts * strategy.cluster > 1) break;
                strategy.split_k = ceil_div(steps, ceil_div(steps, parts)), strategy.transposed = transposed;
                if (const double estimate = cycles(own, strategy, generation);
                    estimate < least && objection(step.ends ? step : own, strategy, generation).empty())
                    least = estimate, best = strategy, best_steps = steps;
            }
        }
    }
    // A short K has no use for more stages, and the shared memory that they leave becomes cache for the epilogue.
    if (best.instruction == Instruction::wgmma) best.stages = std::min(best.stages, best_steps + 1);
    return best;
}

} // namespace spinel::gpu
