#include "windows/images.h"

#include <algorithm>

namespace spinel::test {

std::string describe(const Slides &slides) {
    return "\n  kernel " + describe(each(slides, &Slide::kernel)) + " strides " + describe(each(slides, &Slide::stride))
           + " dilations " + describe(each(slides, &Slide::dilation)) + " padding "
           + describe(each(slides, &Slide::before)) + describe(each(slides, &Slide::after));
}

Slides random_slides(Random &random, int64_t count, int64_t pixels) {
    const auto side = static_cast<int64_t>(std::pow(pixels, 1.0 / static_cast<double>(count)));
    const bool pointwise = random.chance(0.15), strided = random.chance(0.5), dilated = random.chance(0.25);
    const bool centred = random.chance(0.5);
    Slides slides;
    for (int64_t axis = 0; axis < count; ++axis) {
        Slide s{random.chance(0.1) ? 1 : random.integer(side / 2, side) + 1};
        if (!pointwise) s.kernel = random.pick({1, 2, 3, 3, 3, count < 3 ? random.pick({4, 5, 7}) : 2});
        if (strided) s.stride = random.pick({1, 2, 2, 2, 3, 4});
        if (dilated) s.dilation = random.integer(0, 2);
        const auto padding = [&] {
            return centred ? s.span() / 2 : random.chance(0.4) ? 0 : random.integer(0, s.span());
        };
        s.before = padding();
        s.after = std::max(padding(), s.span() - s.before - s.input);
        // The padding may end with the last window, and then be negative.
        if (random.chance(0.3)) s.after -= (s.before + s.input + s.after - s.span()) % s.stride;
        slides.push_back(s);
    }
    return slides;
}

void Links::extend(const Links &axis) {
    std::vector<Link> longer;
    longer.reserve(list.size() * axis.list.size());
    for (const Link &a : list) {
        for (const Link &b : axis.list) {
            longer.push_back({a.input * axis.inputs + b.input, a.output * axis.outputs + b.output,
                              a.tap * axis.taps + b.tap, a.weight * b.weight});
        }
    }
    *this = {std::move(longer), inputs * axis.inputs, outputs * axis.outputs, taps * axis.taps};
}

Links links_of(const Slides &slides) {
    Links links;
    for (const Slide &s : slides) {
        Links axis{{}, s.input, s.output(), s.kernel};
        for (int64_t output = 0; output < axis.outputs; ++output) {
            for (int64_t tap = 0; tap < s.kernel; ++tap) {
                const int64_t input = output * s.stride + tap * (s.dilation + 1) - s.before;
                if (input >= 0 && input < s.input) axis.list.push_back({input, output, tap});
            }
        }
        links.extend(axis);
    }
    return links;
}

Format random_format(Random &random) {
    using enum Format;
    return random.pick({plain, plain, channels_last, channels_last, blocks_of_8, blocks_of_16, any, any, arbitrary});
}

Desc laid_out(Random &random, const Dims &dims, Type type, Format format) {
    using enum Tag;
    const auto tagged = [&](const std::vector<Tag> &by_rank) { return Desc(dims, type, by_rank[dims.size() - 2]); };
    switch (format) {
    case Format::plain: return row_major(dims, type);
    case Format::channels_last: return tagged({ab, acb, acdb, acdeb, defcab});
    case Format::blocks_of_8: return tagged({AB8a2b, aBc8b, aBcd8b, aBcde8b, aBCdef8c8b});
    case Format::blocks_of_16: return tagged({AB16b16a, aBc16b, aBcd16b, aBcde16b, aBCdef16c16b});
    case Format::any: return any_layout(dims, type);
    default: return random_layout(random, dims, type, volume(dims) ? Layouts::blocked : Layouts::strided);
    }
}

testing::AssertionResult needs_every_tensor(const Execution &execution) {
    static const std::map<int, std::string> names = {
        {DNNL_ARG_SRC, "src"}, {DNNL_ARG_WEIGHTS, "weights"}, {DNNL_ARG_BIAS, "bias"}, {DNNL_ARG_DST, "dst"}};
    testing::AssertionResult result = testing::AssertionSuccess();
    for (const auto &[argument, name] : names) {
        if (result && execution.has(argument)) result = execution.needs(argument, name);
        if (result && execution.has(gradient_of(argument)))
            result = execution.needs(gradient_of(argument), "diff_" + name);
    }
    return result;
}

} // namespace spinel::test
