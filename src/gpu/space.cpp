#include "gpu/space.hpp"

#include <numeric>

namespace spinel::gpu {
namespace {

struct Dimension {
    Range range;
    bool reduced;
    std::vector<Axis> axes; // of each layout
};

// Axes that are affine once cut into loops become those loops. The others stay as they are.
std::vector<Dimension> dimensions_of(const Reduce &step, const std::vector<Layout *> &layouts) {
    const std::vector<const Layout *> views(layouts.begin(), layouts.end());
    const std::vector<Range> origin(step.ranges.size(), {0, 1});
    std::vector<Dimension> dimensions;
    for (const bool reduced : {false, true}) {
        std::vector<Range> regular = origin;
        for (size_t axis = 0; axis < origin.size(); ++axis) {
            if (bool(step.reduced_axes >> axis & 1) != reduced) continue;
            std::vector<Range> alone = origin;
            alone[axis] = step.ranges[axis];
            if (simplify(alone, views).size() == 1) {
                regular[axis] = step.ranges[axis];
                continue;
            }
            Dimension &dimension = dimensions.emplace_back(Dimension{step.ranges[axis], reduced, {}});
            for (const Layout *layout : layouts) dimension.axes.push_back(layout->axes[axis]);
        }
        const Nest nest = simplify(regular, views).at(0);
        for (size_t i = 0; i < layouts.size(); ++i) layouts[i]->offset = nest.offsets[i];
        for (const Loop &loop : nest.loops)
            dimensions.push_back({{0, loop.extent}, reduced, {loop.strides.begin(), loop.strides.end()}});
    }
    if (dimensions.empty()) dimensions.push_back({{0, 1}, false, std::vector<Axis>(layouts.size())});
    return dimensions;
}

} // namespace

Space::Space(Reduce &step) : ranges_(step.ranges) {
    std::vector<Layout *> layouts;
    step.expression.for_each_operand(
        [&](Operand &operand) { operands_.push_back(operand), layouts.push_back(&operand.layout); });
    const auto outputs = operands_.begin() + std::ssize(step.expression.inputs);
    const bool by_input = step.reduced_axes && outputs != operands_.begin();
    const auto leader =
        std::ranges::max_element(by_input ? operands_.begin() : outputs, by_input ? outputs : operands_.end(), {},
                                 [&](const Operand &operand) { return bits_moved(operand); });
    std::vector<Dimension> dimensions = dimensions_of(step, layouts);
    std::ranges::stable_sort(dimensions, {}, [&](const Dimension &dimension) {
        return uint64_t(std::abs(dimension.axes[leader - operands_.begin()].step())) - 1; // broadcasts go last
    });
    step.ranges.clear(), step.reduced_axes = 0;
    for (Layout *layout : layouts) layout->axes.clear();
    for (const Dimension &dimension : dimensions) {
        step.reduced_axes |= unsigned(dimension.reduced) << step.ranges.size();
        step.ranges.push_back(dimension.range);
        for (size_t i = 0; i < layouts.size(); ++i) layouts[i]->axes.push_back(dimension.axes[i]);
    }
    ranges_ = step.ranges;
    for (size_t i = 0; i < layouts.size(); ++i) operands_[i].layout = *layouts[i];
}

double Space::bits_moved(const Operand &operand) const {
    double bits = operand ? bits_of(operand.type) : 0;
    for (int axis = 0; axis < rank(); ++axis)
        bits *= double(extent(axis)) / double(operand.layout.axes[axis].constant_run(extent(axis)));
    return bits;
}

Dims Space::ends() const {
    Dims result;
    for (const Range &range : ranges_) result.push_back(range.end);
    return result;
}

Run Space::vector(int axis) const {
    double largest = 0;
    for (const Operand &operand : operands_) largest = std::max(largest, bits_moved(operand));
    Dim most = 0;
    for (const Operand &operand : operands_)
        if (operand.layout.axes[axis].step() == 1 && bits_moved(operand) * 8 >= largest)
            most = std::min(most ? most : 16, per_vector(operand.type));
    return run(axis, most ? most : 1);
}

Text Space::index(Code &code, Run run, const Text &number) const {
    return code.index(plus(cat(number, " * ", run.count), ranges_[run.axis].begin));
}

int Space::other_contiguous_axis() const {
    for (const Operand &operand : operands_)
        for (int axis = 1; axis < rank(); ++axis)
            if (operand && operand.layout.axes[axis].step() == 1 && operand.layout.axes[0].step() > 1) return axis;
    return 0;
}

} // namespace spinel::gpu
