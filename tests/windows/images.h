// What the tests of all that slides over images share: geometry and layouts.
#pragma once

#include "support/execution.h"

namespace spinel::test {

/// A window that moves along one axis. A dilation of 0 leaves no gaps.
struct Slide {
    int64_t input, kernel = 1, stride = 1, dilation = 0, before = 0, after = 0;

    int64_t span() const { return (kernel - 1) * (dilation + 1) + 1; }
    int64_t output() const { return (before + input + after - span()) / stride + 1; }
};
using Slides = std::vector<Slide>;

/// `dims`, followed by one member of each slide.
template <class Member> Dims each(const Slides &slides, Member member, Dims dims = {}) {
    for (const Slide &slide : slides) dims.push_back(std::invoke(member, slide));
    return dims;
}
std::string describe(const Slides &slides);
/// Slides over an image of up to about `pixels` elements. Some windows may lie wholly in the padding.
Slides random_slides(Random &random, int64_t count, int64_t pixels);
/// Faulty versions of a window of 3 over 3 elements, each with words that its refusal must have.
inline std::vector<std::pair<const char *, Slide>> impossible_slides() {
    return {{"strides[0] is 0", {3, 3, 0}},
            {"dilations[0] is -1", {3, 3, 1, -1}},
            {"padding_l[0] is -1", {3, 3, 1, 0, -1, 1}},
            {"padding_r[0] is -2", {3, 3, 1, 0, 2, -2}},
            {"window of 5", {3, 3, 1, 1}},
            {"overflow", {3, 3, 1, INT64_MAX / 2 + 1}}};
}

/// One term of a sum: the row-major positions that it joins in the input, the output and the kernel.
struct Link {
    int64_t input, output, tap;
    double weight = 1;
};
/// All the terms over some axes, and the sizes of what they join.
struct Links {
    std::vector<Link> list = {{0, 0, 0}};
    int64_t inputs = 1, outputs = 1, taps = 1;

    /// Adds an innermost axis.
    void extend(const Links &axis);
};
/// The terms of each output come in the order of their taps.
Links links_of(const Slides &slides);

enum class Format : uint8_t { plain, channels_last, blocks_of_8, blocks_of_16, any, arbitrary };
Format random_format(Random &random);
Desc laid_out(Random &random, const Dims &dims, Type type, Format format);

/// The rounding error of the arithmetic on this type. In f64, the reference errs as much as the library.
inline double unit_of(Type type) { return type == Type::f64 ? 0x1p-52 : f32_unit; }

/// Whether leaving out any one tensor of these is an error that names it, and changes no output.
testing::AssertionResult needs_every_tensor(const Execution &execution);

} // namespace spinel::test
