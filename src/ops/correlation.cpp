// A pass is a product whose left side slides over the image: rows are positions, and K is taps by channels.
#include "ops/correlation.hpp"

#include <numeric>

#include "ops/declare.hpp"

namespace spinel::ops {
namespace {

// Axes of a filter, and of an image whose channels are split into groups.
constexpr int filter_group = 0, filter_column = 1, filter_depth = 2, image_batch = 0, image_group = 1,
              image_channel = 2, first_spatial = 3;

struct Walk {
    Dim origin, step;
};

// Evenly spaced results along one axis that use the same taps.
struct Phase {
    Dim results, taps;
    Walk result, image, filter;
    Dim tap_step; // in the image
};
using Phases = std::vector<Phase>; // one for each spatial axis

// Backward, result i takes tap t from image element (i + padding - t * spacing) / stride, where that is whole.
std::vector<Phase> phases_of(const Slide &slide, bool backward) {
    if (!backward) return {{slide.output, slide.kernel, {0, 1}, {-slide.padding, slide.stride}, {0, 1}, slide.spacing}};
    const Dim common = std::gcd(slide.stride, slide.spacing), every = slide.stride / common;
    std::vector<Phase> phases;
    for (Dim first = 0; first < std::min(slide.stride, slide.input); ++first) {
        const auto numerator = [&](Dim tap) { return first + slide.padding - tap * slide.spacing; };
        Dim tap = 0;
        while (tap < slide.kernel && numerator(tap) % slide.stride != 0) ++tap;
        phases.push_back({ceil_div(slide.input - first, slide.stride),
                          ceil_div(slide.kernel - tap, every),
                          {first, slide.stride},
                          {numerator(tap) / slide.stride, 1},
                          {tap, every},
                          -slide.spacing / common});
    }
    return phases;
}

// Cuts a phase where its set of taps inside an image of this extent changes, and drops the others.
std::vector<Phase> without_padding(const Phase &phase, Dim extent) {
    std::vector<Phase> parts;
    Range previous{-1, -1};
    for (Dim result = 0; result < phase.results; ++result) {
        const Dim start = phase.image.origin + result * phase.image.step;
        const auto outside = [&](Dim tap) {
            return start + tap * phase.tap_step < 0 || start + tap * phase.tap_step >= extent;
        };
        Range taps{0, phase.taps};
        while (taps.size() > 0 && outside(taps.begin)) ++taps.begin;
        while (taps.size() > 0 && outside(taps.end - 1)) --taps.end;
        if (std::exchange(previous, taps) != taps)
            parts.push_back({0,
                             taps.size(),
                             {phase.result.origin + result * phase.result.step, phase.result.step},
                             {start + taps.begin * phase.tap_step, phase.image.step},
                             {phase.filter.origin + taps.begin * phase.filter.step, phase.filter.step},
                             phase.tap_step});
        ++parts.back().results;
    }
    return parts;
}

// Borders become products of their own, which skip the padding, where they have enough rows to repay reading the
// filter.
bool trims(const Correlation &geometry) {
    const Dim rows = geometry.batch * volume(std::span<const Dim>(geometry.output_dims()).subspan(2));
    const auto pays = [&](const Slide &slide) {
        return slide.kernel <= 2 * slide.stride + 1 && slide.output <= 32 && rows >= 64 * slide.output;
    };
    return std::min(geometry.inputs, geometry.outputs) >= 32 && std::ranges::all_of(geometry.slides, pays);
}

std::vector<Phases> all_phases(const Slides &slides, bool backward, bool trimmed = false) {
    std::vector<Phases> all(1);
    for (const Slide &slide : slides) {
        std::vector<Phase> own;
        for (const Phase &phase : phases_of(slide, backward))
            std::ranges::copy(
                trimmed ? without_padding(phase, backward ? slide.output : slide.input) : std::vector{phase},
                std::back_inserter(own));
        std::vector<Phases> longer;
        for (const Phases &earlier : all)
            for (const Phase &phase : own) longer.emplace_back(earlier).push_back(phase);
        all = std::move(longer);
    }
    return all;
}

Digits spatial_digits(const Phases &phases, int first_axis, auto &&extent_and_step) {
    Digits digits;
    for (int i = int(phases.size()); i-- > 0;) {
        const auto [extent, step] = extent_and_step(phases[i]);
        digits.push_back({first_axis + i, extent, step});
    }
    return digits;
}

Digits joined(Digits inner, const Digits &outer) {
    inner.insert(inner.end(), outer.begin(), outer.end());
    return inner;
}

Dims origin_of(const Phases &phases, size_t first_axis, Walk Phase::*walk) {
    Dims origin(first_axis);
    for (const Phase &phase : phases) origin.push_back((phase.*walk).origin);
    return origin;
}

// An image with its channels split into groups, where every element that the phases read exists.
struct Patches {
    Operand operand;
    bool filled = false; // whether some of those are padding

    // `depth` may exceed the channels of a group. With `keep_order`, a copy need not have its channels last.
    Patches(Plan &plan, const Operand &image, Shape dims, Dim groups, Dim depth, const std::vector<Phases> &all,
            bool keep_order) {
        const Dim channels = dims[1] / groups;
        Reindex split{{{{0, dims[0]}}, {{1, groups, channels}}, {{1, channels}}}};
        for (int axis = 2; axis < 2 + std::ssize(all[0]); ++axis)
            split.axes.push_back({{axis, axis < std::ssize(dims) ? dims[axis] : 1}});
        operand = reindexed(plan, image, dims, split);

        const Dims extents = split.extents();
        std::vector<Range> needed = whole(extents);
        needed[image_channel].end = depth;
        bool slides = false, blocked = false;
        for (const Phases &phases : all)
            for (size_t i = 0; i < phases.size() && std::ranges::count(phases, 0, &Phase::taps) == 0; ++i) {
                const Phase &phase = phases[i];
                const Dim across_taps = (phase.taps - 1) * phase.tap_step,
                          last = phase.image.origin + (phase.results - 1) * phase.image.step;
                Range &range = needed[first_spatial + i];
                range = {std::min(range.begin, phase.image.origin + std::min<Dim>(across_taps, 0)),
                         std::max(range.end, last + std::max<Dim>(across_taps, 0) + 1)};
                slides |= phase.taps > 1 && phase.results > 1;
                blocked |= !operand.layout.axes[first_spatial + i].affine();
            }
        filled = needed != whole(extents);
        blocked |= channels % operand.layout.axes[image_channel].period() != 0;
        const bool adjacent = channels == 1 || operand.layout.axes[image_channel].step() == 1;
        if (filled || blocked || (slides && !adjacent && !keep_order))
            copy(plan, extents, needed, adjacent || !keep_order);
    }

    // Groups, then positions, then taps and channels in either order.
    Operand product_side(const Phases &phases, Dim batch, Dim groups, Dim depth, bool taps_first) const {
        const Digits positions = spatial_digits(
            phases, first_spatial, [](const Phase &phase) { return std::pair(phase.results, phase.image.step); });
        const Digits taps = spatial_digits(phases, first_spatial,
                                           [](const Phase &phase) { return std::pair(phase.taps, phase.tap_step); });
        const Digits channels{{image_channel, depth}};
        const Reindex reindex{{{{image_group, groups}},
                               joined(positions, {{image_batch, batch}}),
                               taps_first ? joined(taps, channels) : joined(channels, taps)},
                              origin_of(phases, first_spatial, &Phase::image)};
        return {operand.buffer, operand.type, reindex.of(operand.layout).value()};
    }

private:
    void copy(Plan &plan, const Dims &extents, std::vector<Range> needed, bool channels_last) {
        Dims padded;
        std::vector<int> order;
        for (int axis = 0; axis < std::ssize(needed); ++axis) {
            padded.push_back(needed[axis].size());
            if (axis != image_channel || !channels_last) order.push_back(axis);
        }
        if (channels_last) order.push_back(image_channel);
        Operand target = plan.scratch.place(blocked_desc(padded, operand.type, order));
        for (size_t axis = 0; axis < needed.size(); ++axis)
            target.layout.offset -= target.layout.axes[axis].offset(needed[axis].begin);
        for (const int axis : order) {
            for (const Range margin : {Range{needed[axis].begin, 0},
                                       Range{extents[axis], std::exchange(needed[axis], {0, extents[axis]}).end}}) {
                std::vector<Range> ranges = needed;
                ranges[axis] = margin;
                if (margin.size() > 0) add_fill(plan, std::move(ranges), target, 0);
            }
        }
        add_copy(plan, extents, std::exchange(operand, target), target);
    }
};

// One pass, seen from its result: the filter's columns are the result's channels.
class Pass {
public:
    Pass(const Correlation &geometry, Plan &plan, bool backward, const Contract::Side &image, Contract::Side filter)
        : geometry_(geometry),
          plan_(plan),
          backward_(backward),
          image_(image),
          filter_(std::move(filter)),
          image_dims_(backward ? geometry.output_dims() : geometry.input_dims()),
          result_dims_(backward ? geometry.input_dims() : geometry.output_dims()),
          filter_dims_(geometry.filter_dims()),
          sums_type_(Contract{.batch = {}, .a = image_, .b = filter_, .epilogue = {}}.accumulator_type()) {
        if (!backward) return;
        std::swap(filter_dims_[filter_column], filter_dims_[filter_depth]);
        for (Operand *operand : {&filter_.values, &filter_.zero_point})
            if (*operand) std::swap(operand->layout.axes[filter_column], operand->layout.axes[filter_depth]);
    }

    void add(Correlation::Finisher finish) {
        if (volume(result_dims_) == 0) return;
        const Dim taps = volume(std::span(filter_dims_).subspan(first_spatial));
        if (volume(image_dims_) == 0 || taps == 0)
            return add_map(plan_, result_dims_, [&](Expression &expression) { finish(expression.constant(0)); });
        // f32 holds the sums of up to 256 products of bytes exactly.
        if (geometry_.in_windows(image_.values.type) && (sums_type_ != dnnl_s32 || taps * depth() <= 256))
            return add_depthwise(finish);
        if (geometry_.winograd) return add_winograd(finish);
        const auto tiles = [](const Slide &slide) {
            return slide.output == 1 && slide.kernel == slide.input && slide.padding == 0 && slide.spacing == 1;
        };
        if (backward_ && !is_integer(image_.values.type) && std::ranges::all_of(geometry_.slides, tiles))
            return add_spreading(finish);
        add_products(finish);
    }

private:
    Dim depth() const { return filter_dims_[filter_depth]; }
    Dim columns() const { return filter_dims_[filter_column]; }

    Expression epilogue(Correlation::Finisher finish, const Operand &excess = {}) const {
        Expression expression;
        const Value sums = load_results(expression, result_dims_.size(), sums_type_);
        finish(excess ? sums - expression.load(excess) : sums);
        return expression;
    }

    Contract::Side filter_under(const Reindex &reindex, Shape dims) const {
        return {
            reindexed(plan_, filter_.values, dims, reindex), {}, reindexed(plan_, filter_.zero_point, dims, reindex)};
    }

    Window filtered_window(Contract::Side source) const {
        const std::array<Taps, 3> taps = taps_of(geometry_.slides);
        return {.kind = Window::Kind::filtered,
                .axes = backward_ ? transposed(taps) : taps,
                .source = std::move(source),
                .filter_size = volume(std::span(filter_dims_).subspan(first_spatial))};
    }
    Reindex filter_by_position(Dim members = 1) const {
        return {{{},
                 joined(flattened(filter_dims_, first_spatial), {{filter_depth, members}}),
                 {{filter_column, columns()}, {filter_group, geometry_.groups}}}};
    }

    void add_depthwise(Correlation::Finisher finish) const {
        Window window = filtered_window(image_);
        if (depth() > 1) window.kind = Window::Kind::grouped;
        window.other = filter_under(filter_by_position(depth()), filter_dims_), window.epilogue = epilogue(finish);
        add_window(plan_, std::move(window), image_dims_, result_dims_);
    }

    // Backward, the filter is flipped.
    void add_winograd(Correlation::Finisher finish) const {
        Operand image = image_.values;
        if (image.type != dnnl_f32 || !image.layout.axes[1].is(1)
            || !std::ranges::all_of(image.layout.axes, &Axis::affine))
            add_copy(plan_, image_dims_, image_.values,
                     image = plan_.scratch.place(channels_last(image_dims_, dnnl_f32)));
        std::rotate(image.layout.axes.begin() + 1, image.layout.axes.begin() + 2, image.layout.axes.end());
        const Dim first = backward_ ? 2 : 0, step = backward_ ? -1 : 1;
        const Reindex taps{{{{first_spatial, 3, step}},
                            {{first_spatial + 1, 3, step}},
                            {{filter_depth, depth()}},
                            {{filter_column, columns()}}},
                           {0, 0, 0, first, first}};
        const auto padding = [&](int axis) { return first + step * geometry_.slides[axis].padding; };
        Winograd winograd{geometry_.batch,
                          depth(),
                          columns(),
                          {image_dims_[2], image_dims_[3]},
                          {result_dims_[2], result_dims_[3]},
                          {padding(0), padding(1)},
                          image,
                          filter_under(taps, filter_dims_).values,
                          epilogue(finish)};
        add_reindexed(plan_, std::move(winograd), &Winograd::epilogue, result_dims_, by_position(result_dims_));
    }

    // Backward where one window covers the input, as in an inner product: the taps are more columns.
    void add_spreading(Correlation::Finisher finish) const {
        const Dim groups = geometry_.groups;
        const auto ordered = [&](const Digits &channels, const Digits &taps) {
            return taps_are_inner(filter_column) ? joined(taps, channels) : joined(channels, taps);
        };
        const Reindex image{{{{1, groups, depth()}}, {{0, geometry_.batch}}, {{1, depth()}}}};
        const Reindex filter{{{{filter_group, groups}},
                              ordered({{filter_column, columns()}}, flattened(filter_dims_, first_spatial)),
                              {{filter_depth, depth()}}}};
        const Reindex result{
            {{{1, groups, columns()}}, {{0, geometry_.batch}}, ordered({{1, columns()}}, flattened(result_dims_, 2))}};
        Contract product{{groups},
                         geometry_.batch,
                         result.extent(2),
                         depth(),
                         {reindexed(plan_, image_.values, image_dims_, image)},
                         filter_under(filter, filter_dims_),
                         geometry_.precision,
                         epilogue(finish)};
        add_reindexed(plan_, std::move(product), &Contract::epilogue, result_dims_, result);
    }

    // Whether the filter's taps lie closer together than its elements along `axis`.
    bool taps_are_inner(int axis) const {
        const std::vector<Axis> &axes = filter_.values.layout.axes;
        return axes[axis].affine() && std::any_of(axes.begin() + first_spatial, axes.end(), [&](const Axis &tap) {
                   return !tap.is(0) && tap.step() < axes[axis].stride;
               });
    }

    // What the image's zero points add to each result: they count only where a tap falls inside the image.
    Operand add_excess() const {
        Dims sums_dims = filter_dims_, dims = result_dims_, single_image = image_dims_;
        sums_dims[filter_depth] = dims[0] = single_image[0] = 1, single_image[1] = dims[1];
        const Operand sums = plan_.scratch.place(sums_dims, dnnl_s32),
                      excess = plan_.scratch.place(channels_last(dims, dnnl_s32));
        add_reduce(plan_, filter_dims_, 1U << filter_depth, [&](Expression &expression) {
            Reindex by_filter{{{{1, geometry_.groups, depth()}}, {}, {{1, depth()}}}};
            by_filter.axes.resize(filter_dims_.size());
            const Value zero = expression.load(reindexed(plan_, image_.zero_point, image_dims_, by_filter)),
                        weight = expression.load(filter_.values);
            expression.store(
                sums, apply(Op::fold_sum,
                            zero * (filter_.zero_point ? weight - expression.load(filter_.zero_point) : weight)));
        });
        const Dims one(single_image.size(), 1);
        const Operand ones = plan_.scratch.place(one, dnnl_s32);
        add_fill(plan_, whole(one), ones, 1);
        Window window = filtered_window({ones});
        window.other = {reindexed(plan_, sums, sums_dims, filter_by_position())};
        window.epilogue.store(excess, load_results(window.epilogue, dims.size(), dnnl_s32));
        add_window(plan_, std::move(window), single_image, dims);
        return excess;
    }

    void add_products(Correlation::Finisher finish) {
        const Dim groups = geometry_.groups, batch = geometry_.batch;
        const std::vector<Phases> all = all_phases(geometry_.slides, backward_, trims(geometry_));
        const bool one_position = volume(std::span(result_dims_).subspan(2)) == 1;
        const bool taps_first = taps_are_inner(filter_depth) && (bits_of(filter_.values.type) >= 32 || one_position);
        // Channels are padded like the filter's, so that words of them stay whole.
        Dims padded_filter = filter_dims_;
        if (const Dim word = filter_.values.layout.axes[filter_depth].period();
            word <= 8 && volume(std::span(filter_dims_).subspan(first_spatial)) > 1)
            padded_filter[filter_depth] = round_up(depth(), word);
        const Dim channels = padded_filter[filter_depth];

        Patches patches(plan_, image_.values, image_dims_, groups, channels, all, taps_first);

        Operand zero_point = image_.zero_point, excess;
        if (zero_point && (patches.filled || !zero_point.layout.axes[1].is(0))) excess = add_excess(), zero_point = {};
        if (zero_point) zero_point.layout.axes.assign(3, {});

        std::vector<Reindex> results;
        for (const Phases &phases : all) {
            const Digits positions = spatial_digits(
                phases, 2, [](const Phase &phase) { return std::pair(phase.results, phase.result.step); });
            results.push_back({{{{1, groups, columns()}}, joined(positions, {{0, batch}}), {{1, columns()}}},
                               origin_of(phases, 2, &Phase::result)});
        }
        const auto filter_reindex = [&](const Phases &phases) {
            const Digits taps = spatial_digits(
                phases, first_spatial, [](const Phase &phase) { return std::pair(phase.taps, phase.filter.step); });
            const Digits own{{filter_depth, channels}};
            return Reindex{{{{filter_group, groups}},
                            {{filter_column, columns()}},
                            taps_first ? joined(taps, own) : joined(own, taps)},
                           origin_of(phases, first_spatial, &Phase::filter)};
        };
        if (std::ranges::any_of(
                all, [&](const Phases &phases) { return !filter_reindex(phases).of(filter_.values.layout); }))
            filter_.values = unblocked(plan_, filter_.values, padded_filter);
        Reindexed separated(plan_, epilogue(finish, excess), result_dims_, results);
        for (size_t i = 0; i < all.size(); ++i) {
            const Reindex filter = filter_reindex(all[i]);
            plan_.steps.emplace_back(
                Contract{{groups},
                         results[i].extent(1),
                         columns(),
                         filter.extent(2),
                         {patches.product_side(all[i], batch, groups, channels, taps_first), {}, zero_point},
                         filter_under(filter, padded_filter),
                         geometry_.precision,
                         separated.under(results[i])});
        }
        separated.copy_outputs(plan_);
    }

    const Correlation &geometry_;
    Plan &plan_;
    bool backward_;
    Contract::Side image_, filter_;
    Dims image_dims_, result_dims_, filter_dims_;
    DataType sums_type_;
};

// The output is the filter of a window whose results are the taps. Each image of the batch gives one term.
void add_depthwise_gradient(const Correlation &geometry, Plan &plan, const Operand &input, const Operand &output,
                            const Operand &filter) {
    Slides exchanged = geometry.slides;
    for (Slide &slide : exchanged) std::swap(slide.output, slide.kernel), std::swap(slide.stride, slide.spacing);
    const Dims output_dims = geometry.output_dims();
    Dims dims = geometry.filter_dims();
    dims.erase(dims.begin() + filter_column);
    dims[0] = geometry.batch, dims[1] = geometry.groups;
    // The taps that all results of a row share go first and apart, so that those results can be computed together.
    const std::array<Taps, 3> taps = taps_of(exchanged);
    const Slide &last = geometry.slides.back();
    const auto is_shared = [&](const Tap &tap) {
        const Dim start = tap.id * last.stride - last.padding;
        return start >= 0 && start + (last.kernel - 1) * last.spacing < last.input;
    };
    const Operand terms = plan.scratch.place(channels_last(dims, working_type(input.type)));
    for (const bool shared : {true, false}) {
        Window window{.kind = Window::Kind::filtered,
                      .axes = {taps[0], taps[1], {last.input}},
                      .source = {input},
                      .other = {reindexed(plan, output, output_dims, by_position(output_dims))},
                      .filter_size = volume(std::span(output_dims).subspan(2))};
        for (Dim result = 0; result < last.kernel; ++result) {
            const TapSpan &span = *taps[2].find(result);
            std::vector<Tap> own;
            for (const Tap &tap : span.taps)
                if (is_shared(tap) == shared) own.push_back({tap.input + span.shift(result), tap.id});
            window.axes[2].append(own);
        }
        const Value sums = load_results(window.epilogue, dims.size(), terms.type);
        window.epilogue.store(terms, shared ? sums : sums + window.epilogue.load(terms));
        add_window(plan, std::move(window), geometry.input_dims(), dims);
    }

    Operand totals = filter;
    totals.layout.axes.erase(totals.layout.axes.begin() + filter_column);
    std::swap(totals.layout.axes[0], totals.layout.axes[1]);
    add_reduce(plan, dims, 1,
               [&](Expression &expression) { expression.store(totals, apply(Op::fold_sum, expression.load(terms))); });
}

Dims with_spatial(Dims dims, const Slides &slides, Dim Slide::*extent) {
    for (const Slide &slide : slides) dims.push_back(slide.*extent);
    return dims;
}

} // namespace

bool Correlation::fits_winograd() const {
    const auto fits = [](const Slide &slide) { return slide.kernel == 3 && slide.stride == 1 && slide.spacing == 1; };
    return groups == 1 && slides.size() == 2 && output_rank == 4 && std::ranges::all_of(slides, fits);
}

Dims Correlation::input_dims() const { return with_spatial({batch, groups * inputs}, slides, &Slide::input); }
Dims Correlation::output_dims() const {
    return with_spatial({batch, groups * outputs}, output_rank > 2 ? slides : Slides(), &Slide::output);
}
Dims Correlation::filter_dims() const { return with_spatial({groups, outputs, inputs}, slides, &Slide::kernel); }

void Correlation::add_pass(Plan &plan, bool backward, const Contract::Side &image, Contract::Side filter,
                           Finisher finish) const {
    Pass(*this, plan, backward, image, std::move(filter)).add(finish);
}

// The transpose of the forward product: its rows are taps by channels, and K is the positions.
void Correlation::add_filter_gradient(Plan &plan, const Operand &input, const Operand &output,
                                      const Operand &filter) const {
    const Dims dims = filter_dims(), from = input_dims(), to = output_dims();
    if (volume(dims) == 0 || volume(from) == 0 || volume(to) == 0) return add_fill(plan, whole(dims), filter, 0);
    if (depthwise()) return add_depthwise_gradient(*this, plan, input, output, filter);
    const std::vector<Phases> all = all_phases(slides, false);
    const bool taps_first = output_rank == 2 && input.layout.axes[1].step() != 1;
    Patches patches(plan, input, from, groups, inputs, all, taps_first);

    Operand left = patches.product_side(all[0], batch, groups, inputs, taps_first);
    std::swap(left.layout.axes[1], left.layout.axes[2]);
    const Reindex right{{{{1, groups, outputs}}, {{1, outputs}}, joined(flattened(to, 2), {{0, batch}})}};
    const Digits taps = flattened(dims, first_spatial), channels{{filter_depth, inputs}};
    const Reindex result{{{{filter_group, groups}},
                          taps_first ? joined(taps, channels) : joined(channels, taps),
                          {{filter_column, outputs}}}};
    Contract product{
        {groups}, result.extent(1), outputs, right.extent(2), {left}, {reindexed(plan, output, to, right)}, precision,
        {}};
    product.epilogue.store(filter, load_results(product.epilogue, dims.size(), product.accumulator_type()));
    add_reindexed(plan, std::move(product), &Contract::epilogue, dims, result);
}

} // namespace spinel::ops
