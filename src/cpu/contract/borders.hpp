// Products whose left side is the windows of an f32 image, read in place. Windows that have the same taps inside the
// image are multiplied together, by those taps alone.
#pragma once

#include "cpu/contract/operands.hpp"

namespace spinel::cpu {

class Borders {
public:
    explicit Borders(const Contract &step);

    // `product` has all but its left side, for these rows and this part of K.
    void multiply(const View &image, Range rows, Range k, const Product<float> &product, Frame &frame) const;

private:
    struct Slide {
        Dim origin = 0, extent = 1, stride = 0, positions = 1, step = 0, taps = 1, tap_step = 0;
        Range inside{0, 1}; // the positions that have all the taps

        Range taps_at(Dim position) const;
    };
    using Box = std::array<Range, 3>; // of taps, innermost last
    struct Kind;
    struct Stretch;
    class Strip;

    std::array<Slide, 3> slides_;
    Dim channels_;
};

} // namespace spinel::cpu
