#include "windows/run.h"

#include <algorithm>

#include "oneapi/dnnl/dnnl_debug.h"

namespace spinel::test {
namespace {

using enum dnnl::algorithm;
using Values = std::vector<double>;

/// The terms of dst and of diff_src.
struct Sums {
    std::vector<Dot> forward, backward;
};

Links resampling_links(const WindowProblem &p) {
    const Dims from = p.src.get_dims(), to = p.dst.get_dims();
    Links links;
    for (size_t i = 2; i < from.size(); ++i) {
        Links axis{{}, from[i], to[i]};
        for (int64_t output = 0; output < to[i]; ++output) {
            // The centre of the output, measured from the left edge of the first input.
            const double centre = static_cast<double>((2 * output + 1) * from[i]) / static_cast<double>(2 * to[i]);
            const double left = std::floor(centre - 0.5), share = centre - 0.5 - left;
            const auto add = [&](double input, double weight) {
                axis.list.push_back({std::clamp<int64_t>(std::llround(input), 0, from[i] - 1), output, 0, weight});
            };
            if (p.algorithm == resampling_nearest) {
                add(std::floor(centre), 1);
            } else {
                add(left, 1 - share), add(left + 1, share);
            }
        }
        links.extend(axis);
    }
    return links;
}

/// The terms in one plane of a pooling, with their weights. The first of equal maxima wins, and so does a NaN.
std::vector<Link> pooling_links(Algorithm algorithm, const Links &links, const double *src) {
    std::vector<int64_t> counts(links.outputs);
    std::vector<const Link *> winners(links.outputs);
    for (const Link &link : links.list) {
        ++counts[link.output];
        const Link *&best = winners[link.output];
        if (!best || src[link.input] > src[best->input] || std::isnan(src[link.input])) best = &link;
    }
    std::vector<Link> terms;
    for (const Link &link : links.list) {
        const int64_t divisor = algorithm == pooling_max                   ? 1
                                : algorithm == pooling_avg_include_padding ? links.taps
                                                                           : counts[link.output];
        if (algorithm == pooling_max && &link != winners[link.output]) continue;
        terms.push_back({link.input, link.output, link.tap, 1 / static_cast<double>(divisor)});
    }
    return terms;
}

void add_linear_terms(const WindowProblem &p, const Values &src, const Values &gradient, Sums &sums) {
    const Links links = p.is_resampling() ? resampling_links(p) : links_of(p.slides);
    const Dims dims = p.src.get_dims();
    std::vector<Link> terms = links.list;
    for (int64_t plane = 0; plane < dims[0] * dims[1]; ++plane) {
        if (p.algorithm == pooling_max || (plane == 0 && !p.is_resampling())) {
            terms = pooling_links(p.algorithm, links, src.data() + plane * links.inputs);
        }
        for (const Link &link : terms) {
            const int64_t input = plane * links.inputs + link.input, output = plane * links.outputs + link.output;
            sums.forward[output].add(link.weight * src[input]);
            if (p.trains()) sums.backward[input].add(link.weight * gradient[output]);
        }
    }
}

void add_lrn_terms(const WindowProblem &p, const Values &src, const Values &gradient, Sums &sums) {
    const Dims dims = p.src.get_dims();
    const bool across = p.algorithm == lrn_across_channels;
    const int64_t half = (p.size - 1) / 2, inner = across ? volume(masked(dims, ~3)) : 1;
    Slides slides;
    for (size_t axis = across ? 1 : 2; axis < (across ? 2 : dims.size()); ++axis) {
        slides.push_back({dims[axis], 2 * half + 1, 1, 0, half, half});
    }
    const Links links = links_of(slides);
    const auto for_each_neighbour = [&](const auto &visit) {
        for (int64_t first = 0; first < std::ssize(src); first += links.inputs * inner) {
            for (const Link &link : links.list) {
                for (int64_t i = first; i < first + inner; ++i) visit(i + link.output * inner, i + link.input * inner);
            }
        }
    };
    const double weight = p.alpha / std::pow(p.size, slides.size());
    Values base(src.size(), p.k), factor(src.size());
    for_each_neighbour([&](int64_t centre, int64_t other) { base[centre] += weight * src[other] * src[other]; });
    for (size_t i = 0; i < src.size(); ++i) {
        factor[i] = std::pow(base[i], -p.beta);
        sums.forward[i].add(src[i] * factor[i]);
        if (p.trains()) sums.backward[i].add(gradient[i] * factor[i]);
    }
    if (!p.trains()) return;
    for_each_neighbour([&](int64_t centre, int64_t other) {
        const double slope = -2 * p.beta * weight * src[other] * src[centre] * factor[centre] / base[centre];
        sums.backward[other].add(gradient[centre] * slope);
    });
}

Interval tolerated(const WindowProblem &p, const Dot &dot) {
    if (dot.length == 1 && (p.algorithm == pooling_max || p.algorithm == resampling_nearest))
        return Interval::exactly(dot.sum);
    // LRN's power adds its own error to that of its base. In f64, the reference's weights are no better than a
    // position.
    const double unit = unit_of(p.src.get_data_type());
    return Interval::around(dot.sum, dot.error(p.is_lrn() ? 4 * unit : p.is_resampling() ? unit + 0x1p-42 : unit));
}

} // namespace

std::string describe(const WindowProblem &p) {
    std::string text = dnnl_alg_kind2str(static_cast<dnnl_alg_kind_t>(p.algorithm));
    if (p.is_lrn()) {
        text += " size " + std::to_string(p.size) + " alpha, beta, k "
                + testing::PrintToString(std::vector{p.alpha, p.beta, p.k});
    }
    return text + (p.data == Data::small_integers ? " on small integers" : "") + "\n  src " + describe(p.src)
           + "\n  dst " + describe(p.dst) + "\n  diff_src " + describe(p.diff_src) + "\n  diff_dst "
           + describe(p.diff_dst) + describe(p.slides) + describe(p.attributes);
}

dnnl::primitive_desc make_primitive_desc(const WindowProblem &p, bool backward) {
    using namespace dnnl;
    const engine &cpu = test_engine();
    const prop_kind pass = p.trains() ? prop_kind::forward_training : prop_kind::forward_inference;
    const primitive_attr attr = p.attributes.to_dnnl();
    if (p.is_lrn()) {
        lrn_forward::primitive_desc pd(cpu, pass, p.algorithm, p.src, p.dst, p.size, p.alpha, p.beta, p.k, attr);
        if (!backward) return pd;
        return lrn_backward::primitive_desc(cpu, p.algorithm, p.diff_src, p.diff_dst, p.src, p.size, p.alpha, p.beta,
                                            p.k, pd);
    }
    if (p.is_resampling()) {
        resampling_forward::primitive_desc pd(cpu, pass, p.algorithm, p.src, p.dst, attr);
        if (!backward) return pd;
        return resampling_backward::primitive_desc(cpu, p.algorithm, p.diff_src, p.diff_dst, pd);
    }
    const Dims strides = each(p.slides, &Slide::stride), kernel = each(p.slides, &Slide::kernel),
               dilations = each(p.slides, &Slide::dilation), before = each(p.slides, &Slide::before),
               after = each(p.slides, &Slide::after);
    pooling_forward::primitive_desc pd(cpu, pass, p.algorithm, p.src, p.dst, strides, kernel, dilations, before, after,
                                       attr);
    if (!backward) return pd;
    return pooling_backward::primitive_desc(cpu, p.algorithm, p.diff_src, p.diff_dst, strides, kernel, dilations,
                                            before, after, pd);
}

WindowRun::WindowRun(const WindowProblem &p, Random &random)
    : forward(make_primitive_desc(p), {{{DNNL_ARG_SRC, p.src}}, {{DNNL_ARG_DST, p.dst}}, p.attributes, p.data}, random),
      p_(p),
      random_(random.bits()) {
    // A maximum has no slope at a tie.
    if (p.src.get_data_type() == Type::f64) forward[DNNL_ARG_SRC].assign([&](int64_t) { return random.real(-1, 1); });
}

testing::AssertionResult WindowRun::holds() {
    if (p_.trains()) {
        Operands operands{{{DNNL_ARG_DIFF_DST, p_.diff_dst}}, {{DNNL_ARG_DIFF_SRC, p_.diff_src}}, {}, p_.data};
        if (p_.is_lrn()) operands.inputs[DNNL_ARG_SRC] = p_.src;
        backward.emplace(make_primitive_desc(p_, true), operands, random_, &forward);
    }
    const Tensor &src = forward[DNNL_ARG_SRC], &dst = forward[DNNL_ARG_DST];
    Sums sums{std::vector<Dot>(dst.size()), std::vector<Dot>(backward ? src.size() : 0)};
    const Values gradient = backward ? (*backward)[DNNL_ARG_DIFF_DST].values() : Values();
    (p_.is_lrn() ? add_lrn_terms : add_linear_terms)(p_, src.values(), gradient, sums);

    forward.expect(DNNL_ARG_DST, [&](int64_t i) {
        const bool empty_max = p_.algorithm == pooling_max && sums.forward[i].length == 0;
        return empty_max ? Interval::exactly(lowest(dst.type())) : tolerated(p_, sums.forward[i]);
    });
    if (auto result = forward.passes(); !result || !backward) return result;
    backward->expect(DNNL_ARG_DIFF_SRC, [&](int64_t i) { return tolerated(p_, sums.backward[i]); });
    return backward->passes();
}

testing::AssertionResult passes(const WindowProblem &p, Random &random) {
    return with_problem(describe(p), [&] { return WindowRun(p, random).holds(); });
}

} // namespace spinel::test
