// The index space of a Map or Reduce, in the order of memory.
#pragma once

#include "gpu/writer.hpp"

namespace spinel::gpu {

class Space {
public:
    // Rewrites the step with as few axes as its layouts allow, at least one, innermost first. A Map follows its largest
    // output, and a Reduce its largest input.
    explicit Space(Reduce &step);

    int rank() const { return int(ranges_.size()); }
    Dim extent(int axis) const { return ranges_[axis].size(); }
    Dims ends() const;
    // The longest run along `axis`, of up to `most` indices, that divides it.
    Run run(int axis, Dim most) const { return {axis, power_dividing(ranges_[axis].begin | ranges_[axis].end, most)}; }
    // The run that moves 16 bytes of the widest operand that is contiguous along `axis`.
    Run vector(int axis) const;
    // The index of run `number`.
    Text index(Code &code, Run run, const Text &number) const;
    // An axis but the first along which a large operand is contiguous, or 0.
    int other_contiguous_axis() const;

private:
    double bits_moved(const Operand &operand) const;

    std::vector<Range> ranges_;
    std::vector<Operand> operands_;
};

} // namespace spinel::gpu
