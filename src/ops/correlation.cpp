#include "ops/correlation.hpp"

#include <numeric>

#include "ops/declare.hpp"
#include "ops/patches.hpp"

namespace spinel::ops {
namespace {

constexpr int filter_group = 0, filter_column = 1, filter_depth = 2; // axes; the spatial ones follow

// Borders become products of their own, which skip the padding, where they have enough rows to repay reading the
// filter.
bool trims(const Correlation &geometry) {
    const Dim rows = geometry.batch * volume(std::span<const Dim>(geometry.output_dims()).subspan(2));
    const auto pays = [&](const Slide &slide) {
        return slide.kernel <= 2 * slide.stride + 1 && slide.output <= 32 && rows >= 64 * slide.output;
    };
    return std::min(geometry.inputs, geometry.outputs) >= 32 && std::ranges::all_of(geometry.slides, pays);
}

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

    // Whether the CPU is to leave out the taps in the padding, which takes some work for each window and each tap. With
    // few channels a padded copy is cheaper, unless it must pull groups apart in pieces of vectors.
    bool skips_padding() const {
        const bool pays = geometry_.groups == 1 ? depth() >= 8 : depth() >= 3 && !one_of(depth(), 4, 8);
        return image_.values.type == dnnl_f32 && filter_.values.type == dnnl_f32 && columns() >= 4 && pays;
    }

    void copy_filter_with_channels_last() {
        std::vector<int> order(filter_dims_.size());
        std::iota(order.begin(), order.end(), 0);
        std::rotate(order.begin() + filter_depth, order.begin() + first_spatial, order.end());
        const Operand given = filter_.values;
        filter_.values = plan_.scratch.place(blocked_desc(filter_dims_, given.type, order));
        add_copy(plan_, filter_dims_, given, filter_.values);
    }

    void add_products(Correlation::Finisher finish) {
        const Dim groups = geometry_.groups, batch = geometry_.batch;
        const bool one_position = volume(std::span(result_dims_).subspan(2)) == 1;
        const bool taps_first = taps_are_inner(filter_depth) && (bits_of(filter_.values.type) >= 32 || one_position);
        // A GPU loads channels in vectors. Many positions repay a copy of the filter that has them adjacent.
        if (plan_.unfolds && !taps_first && taps_are_inner(filter_depth) && depth() % 8 == 0
            && volume(result_dims_) >= 256 * groups * columns())
            copy_filter_with_channels_last();
        const bool skips = !plan_.unfolds && !taps_first && skips_padding();
        const std::vector<Phases> all =
            all_phases(geometry_.slides, backward_, !plan_.unfolds && !skips && trims(geometry_));
        // Channels are padded like the filter's, so that words of them stay whole.
        Dims padded_filter = filter_dims_;
        if (const Dim word = filter_.values.layout.axes[filter_depth].period();
            word <= 8 && volume(std::span(filter_dims_).subspan(first_spatial)) > 1)
            padded_filter[filter_depth] = round_up(depth(), word);
        const Dim channels = padded_filter[filter_depth];

        Patches patches(plan_, image_.values, image_dims_, groups, channels, all, taps_first, skips);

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
            Contract::Side image = patches.product_side(all[i], batch, groups, channels, taps_first);
            image.zero_point = zero_point;
            plan_.steps.emplace_back(Contract{{groups},
                                              results[i].extent(1),
                                              columns(),
                                              filter.extent(2),
                                              std::move(image),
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

    Contract::Side left = patches.product_side(all[0], batch, groups, inputs, taps_first);
    std::swap(left.values.layout.axes[1], left.values.layout.axes[2]);
    for (Contract::Unfolded &axis : left.unfolded) std::swap(axis.coordinate.axes[1], axis.coordinate.axes[2]);
    const Reindex right{{{{1, groups, outputs}}, {{1, outputs}}, joined(flattened(to, 2), {{0, batch}})}};
    const Digits taps = flattened(dims, first_spatial), channels{{filter_depth, inputs}};
    const Reindex result{{{{filter_group, groups}},
                          taps_first ? joined(taps, channels) : joined(channels, taps),
                          {{filter_column, outputs}}}};
    Contract product{
        {groups}, result.extent(1), outputs, right.extent(2), left, {reindexed(plan, output, to, right)}, precision,
        {}};
    product.epilogue.store(filter, load_results(product.epilogue, dims.size(), product.accumulator_type()));
    add_reindexed(plan, std::move(product), &Contract::epilogue, dims, result);
}

} // namespace spinel::ops
