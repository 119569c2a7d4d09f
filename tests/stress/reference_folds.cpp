// The formulas of softmax and the norms.
#include <cmath>

#include "stress/reference.h"

namespace spinel::stress {

void define_softmax(Reference &reference, bool logarithm, int axis) {
    const auto along = [=](const Reference &own, const Dims &index, const std::function<double(const Dims &)> &term) {
        return sum_over(
            own.inputs.at(DNNL_ARG_SRC).dims, index, [&](size_t other) { return int(other) != axis; }, term);
    };
    const auto share = [=](const Reference &own, const Dims &index) {
        return 1 / along(own, index, [&](const Dims &at) {
                   return std::exp(own.at(DNNL_ARG_SRC, at) - own.at(DNNL_ARG_SRC, index));
               });
    };
    reference.formulas[DNNL_ARG_DST] = [=](const Reference &own, const Dims &index) {
        return logarithm ? std::log(share(own, index)) : share(own, index);
    };
    reference.formulas[DNNL_ARG_DIFF_SRC] = [=](const Reference &own, const Dims &index) {
        const double gradient = own.at(DNNL_ARG_DIFF_DST, index), y = share(own, index),
                     total = along(own, index, [&](const Dims &at) {
                         return own.at(DNNL_ARG_DIFF_DST, at) * (logarithm ? 1 : share(own, at));
                     });
        return logarithm ? gradient - y * total : y * (gradient - total);
    };
}

namespace {

struct Norm {
    dnnl_primitive_kind_t kind;
    int64_t groups;
    unsigned flags;
    double epsilon;

    static const Dims &dims(const Reference &own) { return own.inputs.at(DNNL_ARG_SRC).dims; }
    Dims channel(const Dims &index) const { return {kind == dnnl_layer_normalization ? index.back() : index[1]}; }
    // Where the statistics of an element are.
    Dims place(const Reference &own, const Dims &index) const {
        return kind == dnnl_batch_normalization   ? Dims{index[1]}
               : kind == dnnl_layer_normalization ? Dims(index.begin(), index.end() - 1)
                                                  : Dims{index[0], index[1] / (dims(own)[1] / groups)};
    }
    double average(const Reference &own, const Dims &at, const std::function<double(const Dims &)> &term) const {
        double sum = 0, count = 0;
        for_each_index(dims(own), [&](const Dims &index) {
            if (place(own, index) == at) sum += term(index), ++count;
        });
        return count ? sum / count : 0;
    }
    // The mean and the variance.
    std::pair<double, double> statistics(const Reference &own, const Dims &at) const {
        if (flags & dnnl_use_global_stats) return {own.at(DNNL_ARG_MEAN, at), own.at(DNNL_ARG_VARIANCE, at)};
        if (known.contains(at)) return known.at(at);
        const double mean = average(own, at, [&](const Dims &index) { return own.at(DNNL_ARG_SRC, index); });
        return known[at] = {mean, average(own, at, [&](const Dims &index) {
                                return std::pow(own.at(DNNL_ARG_SRC, index) - mean, 2);
                            })};
    }
    double spread(const Reference &own, const Dims &index) const {
        return std::sqrt(statistics(own, place(own, index)).second + epsilon);
    }
    double normal(const Reference &own, const Dims &index) const {
        return (own.at(DNNL_ARG_SRC, index) - statistics(own, place(own, index)).first) / spread(own, index);
    }
    double scale(const Reference &own, const Dims &index) const { return own.at(DNNL_ARG_SCALE, channel(index), 1); }
    bool rectifies() const { return flags & (dnnl_fuse_norm_relu | dnnl_fuse_norm_add_relu); }
    double result(const Reference &own, const Dims &index) const {
        const double y = normal(own, index) * scale(own, index) + own.at(DNNL_ARG_SHIFT, channel(index))
                         + own.at(DNNL_ARG_SRC_1, index);
        return rectifies() ? std::max(y, 0.) : y;
    }
    double gradient(const Reference &own, const Dims &index) const {
        return rectifies() && result(own, index) == 0 ? 0 : own.at(DNNL_ARG_DIFF_DST, index);
    }
    double source_gradient(const Reference &own, const Dims &index) const {
        const auto scaled = [&](const Dims &at) { return gradient(own, at) * scale(own, at); };
        const auto coupled = [&](const Dims &at) { return scaled(at) * (1 + normal(own, at) * normal(own, index)); };
        return (scaled(index) - (flags & dnnl_use_global_stats ? 0 : average(own, place(own, index), coupled)))
               / spread(own, index);
    }

    mutable std::map<Dims, std::pair<double, double>> known{};
};

} // namespace

void define_normalization(Reference &reference, dnnl_primitive_kind_t kind, int64_t groups, unsigned flags,
                          double epsilon) {
    const Norm norm{kind, groups, flags, epsilon};
    auto &formulas = reference.formulas;
    formulas[DNNL_ARG_DST] = std::bind_front(&Norm::result, norm);
    formulas[DNNL_ARG_DIFF_SRC] = std::bind_front(&Norm::source_gradient, norm);
    formulas[DNNL_ARG_DIFF_SRC_1] = std::bind_front(&Norm::gradient, norm);
    for (const int id : {DNNL_ARG_MEAN, DNNL_ARG_VARIANCE})
        formulas[id] = [=](const Reference &own, const Dims &at) {
            const auto [mean, variance] = norm.statistics(own, at);
            return id == DNNL_ARG_MEAN ? mean : variance;
        };
    for (const int id : {DNNL_ARG_DIFF_SCALE, DNNL_ARG_DIFF_SHIFT})
        formulas[id] = [=](const Reference &own, const Dims &at) {
            double sum = 0;
            for_each_index(Norm::dims(own), [&](const Dims &index) {
                if (norm.channel(index) == at)
                    sum += norm.gradient(own, index) * (id == DNNL_ARG_DIFF_SCALE ? norm.normal(own, index) : 1);
            });
            return sum;
        };
}

} // namespace spinel::stress
