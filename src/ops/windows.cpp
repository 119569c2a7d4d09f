// Pooling, resampling and LRN.
#include <cmath>

#include "ops/declare.hpp"
#include "ops/epilogue.hpp"
#include "ops/formulas.hpp"
#include "ops/sliding.hpp"

namespace spinel::ops {
namespace {

using Axes = std::array<Taps, 3>;

void check_images(const Request &request, const MemoryDesc &src, const MemoryDesc &dst) {
    const int src_id = id_of(DNNL_ARG_SRC, !request.forward()), dst_id = id_of(DNNL_ARG_DST, !request.forward());
    require_rank(src_id, src, 3, 5);
    require(dst.rank == src.rank && std::equal(src.dims, src.dims + 2, dst.dims), ArgumentName{src_id}, " is ",
            extents_of(src), " and ", ArgumentName{dst_id}, " is ", extents_of(dst),
            "; they need the same rank, batch and channels");
}

// From src to dst through the taps, or from diff_dst back to diff_src.
void lower_taps(const Operation &operation, Plan &plan, const Axes &axes, bool takes_max) {
    const bool forward = operation.find(DNNL_ARG_DST);
    const int from = forward ? DNNL_ARG_SRC : DNNL_ARG_DIFF_DST, to = forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_SRC;
    const MemoryDesc &source = operation.desc(from), &result = operation.desc(to);
    const Operand workspace = operation.operand(DNNL_ARG_WORKSPACE);
    Window window{.kind = !takes_max ? Window::Kind::sum
                          : forward  ? Window::Kind::max
                                     : Window::Kind::routed,
                  .axes = forward ? axes : transposed(axes),
                  .source = {operation.operand(from)},
                  .other = {forward ? Operand() : workspace},
                  .lowest = traits(result.type).lowest};
    const Value value = load_results(window.epilogue, result.rank, working_type(source.type));
    if (forward && workspace)
        window.epilogue.store(workspace, load_results(window.epilogue, result.rank, dnnl_f32, Operand::winners));
    forward ? store_result(operation, value) : window.epilogue.store(operation.operand(to), value);
    add_window(plan, std::move(window), shape_of(source), shape_of(result));
}

// Output o has its centre at ((2o + 1) * inputs - outputs) / (2 * outputs), which is kept as a fraction.
Taps resampling_taps(Dim inputs, Dim outputs, bool linear) {
    Taps axis{inputs};
    check_tap_count(2 * double(outputs));
    checked_product(checked_product(outputs, 2), checked_sum(inputs, 1));
    for (Dim output = 0, unit = 2 * outputs; output < outputs; ++output) {
        const Dim centre = std::clamp((2 * output + 1) * inputs - outputs, Dim{0}, std::max<Dim>(inputs - 1, 0) * unit);
        const double weight = double(centre % unit) / double(unit);
        if (inputs == 0)
            axis.append({});
        else if (!linear || weight == 0)
            axis.append({{(centre + outputs) / unit}});
        else
            axis.append({{centre / unit, 0, 1 - weight}, {centre / unit + 1, 0, weight}});
    }
    return axis;
}

struct Lrn {
    bool across;
    Dim size;
    double alpha, beta, k;

    // Sums `terms` around each element, and passes the sums to `finish`.
    void add_sums(Plan &plan, Shape dims, const Operand &terms, FunctionRef<void(Value)> finish) const {
        Slides slides;
        for (const Dim extent : across ? dims.subspan(1, 1) : dims.subspan(2)) {
            const Dim half = std::min((size - 1) / 2, extent);
            slides.push_back({extent, extent, checked_product(half, 2) + 1, 1, 1, half});
        }
        Window window{.kind = Window::Kind::sum, .axes = taps_of(slides), .source = {terms}};
        finish(load_results(window.epilogue, dims.size(), terms.type));
        const auto by_channel = [](Shape extents) {
            return Reindex{{{{0, extents[0]}}, {{1, extents[1]}}, flattened(extents, 2)}};
        };
        add_window(plan, std::move(window), dims, dims, across ? +by_channel : by_position);
    }

    Value shrunk(Value x, Value base) const {
        return beta == 0.75 ? x / apply(Op::sqrt, base * apply(Op::sqrt, base)) : x * power(base, -beta);
    }

    void operator()(const Operation &operation, Plan &plan) const {
        const MemoryDesc &src = operation.desc(DNNL_ARG_SRC);
        const Shape dims = shape_of(src);
        const DataType type = working_type(src.type);
        const auto temporary = [&] {
            return plan.scratch.place(across ? plain_desc(dims, type) : channels_last(dims, type));
        };
        const auto load = [&](Value beside, int id) { return beside.expression->load(operation.operand(id)); };
        const double weight = alpha / std::pow(size, across ? 1 : src.rank - 2);
        const Operand squares = temporary();
        add_map(plan, dims, [&](Expression &expression) {
            expression.store(squares, power(expression.load(operation.operand(DNNL_ARG_SRC)), 2));
        });
        if (operation.find(DNNL_ARG_DST))
            return add_sums(plan, dims, squares, [&](Value sum) {
                store_result(operation, shrunk(load(sum, DNNL_ARG_SRC), sum * weight + k));
            });

        const Operand direct = temporary(), shared = temporary();
        add_sums(plan, dims, squares, [&](Value sum) {
            const Value base = sum * weight + k, gradient = shrunk(load(sum, DNNL_ARG_DIFF_DST), base);
            sum.expression->store(direct, gradient);
            sum.expression->store(shared, gradient / base * load(sum, DNNL_ARG_SRC));
        });
        add_sums(plan, dims, shared, [&](Value sum) {
            sum.expression->store(operation.operand(DNNL_ARG_DIFF_SRC),
                                  sum.expression->load(direct) - sum * load(sum, DNNL_ARG_SRC) * (2 * beta * weight));
        });
    }
};

} // namespace

Operation pooling(const Request &request, dnnl_alg_kind_t algorithm, Desc src, Desc dst, const Dim *kernel,
                  const Sliding &sliding) {
    const bool takes_max = algorithm == dnnl_pooling_max, excludes = algorithm == dnnl_pooling_avg_exclude_padding;
    require(takes_max || excludes || algorithm == dnnl_pooling_avg_include_padding, "the algorithm ", algorithm,
            " is not a pooling one");
    check_images(request, src, dst);
    Operation operation = begin(request, dnnl_pooling, {});
    const Slides slides = check_sliding(operation, {id_of(DNNL_ARG_SRC, !request.forward()), src},
                                        {id_of(DNNL_ARG_DST, !request.forward()), dst}, kernel, sliding);
    Dim taps = 1;
    for (const Slide &slide : slides) taps = checked_product(taps, slide.kernel);
    require(taps > 0, "the kernel is ", Extents{{kernel, slides.size()}}, "; it cannot be empty");
    operation.lower = [=](const Operation &self, Plan &plan) {
        lower_taps(self, plan,
                   taps_of(slides, takes_max  ? Divisor::none
                                   : excludes ? Divisor::taps
                                              : Divisor::kernel),
                   takes_max);
    };
    declare_ends(operation, request, src, dst);
    if (takes_max && request.pass != dnnl_forward_inference) {
        require_support(taps <= 1 << 24, "max pooling for training takes windows of up to 16777216 elements, not ",
                        taps);
        declare_workspace(operation, request,
                          desc_like(shape_of(dst), taps < 256 ? dnnl_u8 : dnnl_s32,
                                    operation.desc(request.forward() ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST)));
    }
    operation.describe({{dnnl_query_alg_kind, algorithm}, {dnnl_query_kernel, Dims(kernel, kernel + slides.size())}});
    return complete(std::move(operation));
}

Operation resampling(const Request &request, dnnl_alg_kind_t algorithm, const float *factors, Desc src,
                     Desc given_dst) {
    require(one_of(algorithm, dnnl_resampling_nearest, dnnl_resampling_linear), "the algorithm ", algorithm,
            " is not a resampling one");
    MemoryDesc dst = given_dst;
    if (is_absent(dst)) {
        require(factors && src.rank > 2, "resampling needs dst, or factors for the spatial axes of src");
        Dims dims(src.dims, src.dims + src.rank);
        for (int axis = 2; axis < src.rank; ++axis) {
            const float extent = float(dims[axis]) * factors[axis - 2];
            require(extent >= 0 && extent < 0x1p62f, "factors[", axis - 2, "] is ", factors[axis - 2],
                    ", which gives no valid extent");
            dims[axis] = Dim(extent);
        }
        dst = tagged_desc(dims, src.type, dnnl_format_tag_any);
    }
    check_images(request, src, dst);
    Axes axes{Taps::single(), Taps::single(), Taps::single()};
    std::vector<float> ratios;
    for (int axis = 2; axis < src.rank; ++axis) {
        axes[axis + 3 - src.rank] =
            resampling_taps(src.dims[axis], dst.dims[axis], algorithm == dnnl_resampling_linear);
        ratios.push_back(float(double(dst.dims[axis]) / double(src.dims[axis])));
    }
    Operation operation = begin(request, dnnl_resampling, [axes = std::move(axes)](const Operation &self, Plan &plan) {
        lower_taps(self, plan, axes, false);
    });
    declare_ends(operation, request, src, dst);
    operation.describe({{dnnl_query_alg_kind, algorithm}, {dnnl_query_factors, ratios}});
    return complete(std::move(operation));
}

Operation lrn(const Request &request, dnnl_alg_kind_t algorithm, Desc src, Desc dst, Desc data, Dim size, float alpha,
              float beta, float k) {
    require(one_of(algorithm, dnnl_lrn_across_channels, dnnl_lrn_within_channel), "the algorithm ", algorithm,
            " is not an LRN one");
    require(size > 0, "the local size is ", size, "; expected at least 1");
    require_rank(request.forward() ? DNNL_ARG_SRC : DNNL_ARG_DIFF_SRC, src, 2, 5);
    Operation operation = begin(request, dnnl_lrn, Lrn{algorithm == dnnl_lrn_across_channels, size, alpha, beta, k});
    declare_equal_ends(operation, request, src, dst, DNNL_ARG_SRC, data);
    operation.describe({{dnnl_query_alg_kind, algorithm},
                        {dnnl_query_local_size_s64, size},
                        {dnnl_query_alpha_f32, alpha},
                        {dnnl_query_beta_f32, beta},
                        {dnnl_query_k_f32, k}});
    return complete(std::move(operation));
}

} // namespace spinel::ops
