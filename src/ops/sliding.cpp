#include "ops/sliding.hpp"

#include "core/error.hpp"

namespace spinel::ops {

Slides check_sliding(Operation &operation, const Argument &input, const Argument &output, const Dim *kernel,
                     const Sliding &sliding) {
    require(kernel && sliding.strides && sliding.padding_l,
            !kernel           ? "kernel"
            : sliding.strides ? "padding_l"
                              : "strides",
            " is null");
    const int count = input.desc.rank - 2;
    const auto listed = [&](const Dim *values) { return values ? Dims(values, values + count) : Dims(count); };
    const Dims strides = listed(sliding.strides), dilations = listed(sliding.dilations),
               before = listed(sliding.padding_l),
               after = listed(sliding.padding_r ? sliding.padding_r : sliding.padding_l);
    Slides slides;
    for (int i = 0; i < count; ++i) {
        require(strides[i] > 0, "strides[", i, "] is ", strides[i], "; expected at least 1");
        require(dilations[i] >= 0, "dilations[", i, "] is ", dilations[i], "; expected at least 0");
        require(kernel[i] >= 0, "kernel[", i, "] is ", kernel[i], "; expected at least 0");
        require(before[i] >= 0, "padding_l[", i, "] is ", before[i], "; expected at least 0");
        require(after[i] >= -strides[i], "padding_r[", i, "] is ", after[i], "; expected at least ", -strides[i]);
        const Slide slide{input.desc.dims[i + 2],
                          output.desc.dims[i + 2],
                          kernel[i],
                          strides[i],
                          checked_sum(dilations[i], 1),
                          before[i]};
        const Dim padded = checked_sum(checked_sum(slide.input, before[i]), after[i]),
                  span = checked_sum(checked_product(slide.kernel - 1, slide.spacing), 1);
        const Dim expected = checked_sum(checked_sum(padded, -span) / slide.stride, 1);
        require(slide.output == expected, ArgumentName{input.id}, " is ", extents_of(input.desc), " and ",
                ArgumentName{output.id}, " is ", extents_of(output.desc), "; along spatial axis ", i, ", the ",
                operation.kind == dnnl_pooling ? "kernel's" : "weights'", " window of ", span, " at stride ",
                slide.stride, " has ", std::max<Dim>(expected, 0), " positions in ", padded, " padded elements");
        const Dim largest = std::max({strides[i], dilations[i], before[i], after[i]});
        require_support(largest <= INT32_MAX, "a stride, dilation or padding is ", largest, "; the limit is ",
                        INT32_MAX);
        slides.push_back(slide);
    }
    operation.describe({{dnnl_query_strides, strides},
                        {dnnl_query_dilations, dilations},
                        {dnnl_query_padding_l, before},
                        {dnnl_query_padding_r, after}});
    return slides;
}

std::array<Taps, 3> taps_of(const Slides &slides, Divisor divisor) {
    std::array axes{Taps::single(), Taps::single(), Taps::single()};
    std::vector<Tap> taps;
    Dim id_step = 1;
    for (size_t i = slides.size(); i-- > 0; id_step *= slides[i].kernel) {
        const Slide &slide = slides[i];
        Taps &axis = axes[3 - slides.size() + i] = {slide.input};
        // The windows that lie wholly inside are alike, so only the first few are visited.
        const Dim span = (slide.kernel - 1) * slide.spacing + 1, room = slide.input + slide.padding - span;
        const Range inside{slide.padding / slide.stride + 1,
                           room < 0 ? 0 : std::min(room / slide.stride + 1, slide.output)};
        check_tap_count(double(slide.output - std::max<Dim>(inside.size() - 2, 0))
                        * double(std::min(slide.kernel, slide.input) + 1));
        for (Dim output = 0; output < slide.output; ++output) {
            if (output > inside.begin + 1 && output < inside.end && axis.spans.back().outputs.size() > 1) {
                output = (axis.spans.back().outputs.end = inside.end) - 1;
                continue;
            }
            taps.clear();
            const Dim start = output * slide.stride - slide.padding;
            for (Dim tap = start < 0 ? (-start - 1) / slide.spacing + 1 : 0;
                 tap < slide.kernel && start + tap * slide.spacing < slide.input; ++tap)
                taps.push_back({start + tap * slide.spacing, tap * id_step});
            axis.append(taps, std::max<Dim>(1, divisor == Divisor::kernel ? slide.kernel
                                               : divisor == Divisor::taps ? std::ssize(taps)
                                                                          : 1));
        }
    }
    return axes;
}

std::array<Taps, 3> transposed(const std::array<Taps, 3> &axes) {
    return {axes[0].transposed(), axes[1].transposed(), axes[2].transposed()};
}

Digits flattened(Shape dims, int first) {
    Digits digits;
    for (int axis = int(dims.size()); axis-- > first;) digits.push_back({axis, dims[axis]});
    return digits;
}

Reindex by_position(Shape dims) { return {{{{0, dims[0]}}, flattened(dims, 2), {{1, dims[1]}}}}; }

void add_window(Plan &plan, Window window, Shape source_dims, Shape result_dims, Reindex (*view)(Shape)) {
    const Reindex source = view(source_dims), result = view(result_dims);
    window.batch = result.extent(0), window.channels = result.extent(2);
    window.source.values = reindexed(plan, window.source.values, source_dims, source);
    window.source.zero_point = reindexed(plan, window.source.zero_point, source_dims, source);
    if (window.kind == Window::Kind::routed)
        window.other.values = reindexed(plan, window.other.values, source_dims, source);
    add_reindexed(plan, std::move(window), &Window::epilogue, result_dims, result);
}

} // namespace spinel::ops
