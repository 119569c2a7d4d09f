// Map: each thread evaluates a few vectors, or one patch that it transposes in its registers.
#include "gpu/evaluation.hpp"
#include "gpu/space.hpp"

namespace spinel::gpu {

void generate(Map map, Generation &generation) {
    if (map.expression.outputs.empty()
        || std::ranges::any_of(map.ranges, [](Range range) { return range.size() <= 0; }))
        return;
    Reduce step{std::move(map.ranges), 0, std::move(map.expression)};
    const Space space(step);
    const int other = space.other_contiguous_axis(), last = space.rank() - 1;
    const Dim nodes = std::ssize(step.expression.nodes), most_points = std::clamp<Dim>(power_below(256 / nodes), 8, 64);
    std::vector<Run> runs;
    Dims counts;
    for (int axis = 0; axis <= last; ++axis) {
        runs.push_back(one_of(axis, 0, other) ? space.vector(axis) : Run{axis});
        if (axis) runs[axis].count = std::clamp<Dim>(most_points / runs[0].count, 1, runs[axis].count);
        counts.push_back(space.extent(axis) / runs[axis].count);
    }
    // Neighbouring threads cover a square, so that both sides of a transposition move whole lines.
    Dims sides(counts.size(), 1);
    for (const int axis : {0, other})
        if (other) sides[axis] = std::min(power_above(counts[axis]), std::clamp<Dim>(64 / runs[axis].count, 4, 16));
    Dim items = 1;
    for (int axis = 0; axis <= last; ++axis) items *= round_up(counts[axis], sides[axis]);

    const Dim threads = 128, points = runs[0].count * (other ? runs[other].count : 1);
    const Dim unrolled = std::clamp<Dim>(power_below(std::min(items / (generation.hardware.multiprocessors * 2048),
                                                              std::min<Dim>(most_points, 16) / points)),
                                         1, 8);
    Writer writer(generation, "map", threads);
    writer.cover(step.expression, space.ends());
    const Text outermost = writer.size(counts[last]);
    writer.await_previous_kernel();

    std::vector<std::pair<Evaluation, Text>> evaluations;
    for (Dim i = 0; i < unrolled; ++i) {
        Numeral item(writer, writer.index("BLOCK * ", threads * unrolled, " + THREAD + ", i * threads));
        Point point;
        Texts within;
        Text valid;
        for (const Dim side : sides) within.push_back(item.take(side));
        for (int axis = 0; axis <= last; ++axis) {
            const Text square = axis == last ? item.rest() : item.take(ceil_div(counts[axis], sides[axis]));
            Text number = writer.index(square, " * ", sides[axis], " + ", within[axis]);
            if (axis == last || counts[axis] % sides[axis]) {
                const Text count = axis == last ? outermost : cat(counts[axis]);
                valid = both(valid, cat(number, " < ", count));
                number = writer.index("LESSER(", number, ", ", count, " - 1)");
            }
            point.emplace_back(space.index(writer, runs[axis], number));
        }
        evaluations
            .emplace_back(Evaluation(writer, step.expression, {point, runs[0], other ? runs[other] : Run()}), valid)
            .first.fetch();
    }
    for (auto &[evaluation, valid] : evaluations) evaluation.store(valid);
    writer.finish(ceil_div(items, threads * unrolled));
}

} // namespace spinel::gpu
