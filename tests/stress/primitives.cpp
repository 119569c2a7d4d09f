// Every kind of primitive, forward and then perhaps backward.
#include <oneapi/dnnl/dnnl_debug.h>

#include "stress/tensors.h"

namespace spinel::stress {
namespace {

// Makes a primitive descriptor, and runs it. Arguments are evaluated in one order for every library.
#define RUN(name, ...) ran(MAKE(driver, primitive_desc, name##_primitive_desc_create, driver.engine(), __VA_ARGS__))

// These wrap around, where a wild number would overflow.
int64_t plus(int64_t a, int64_t b) { return int64_t(uint64_t(a) + uint64_t(b)); }
int64_t times(int64_t a, int64_t b) { return int64_t(uint64_t(a) * uint64_t(b)); }

// Plans of many steps take a while to make, unless they are past the limit.
bool is_slow(double steps, double limit) { return steps > 128 && steps <= limit; }

struct Problem : Tensors {
    explicit Problem(Driver &driver) : Tensors(driver), driver(driver) {}

    Driver &driver;
    const bool trains = driver.note("backward", driver.one_in(3));
    const dnnl_prop_kind_t pass = trains || driver.one_in(2) ? dnnl_forward_training : dnnl_forward_inference;
    const Type type = trains ? float_type() : any_type(), result_type = trains || !driver.one_in(3) ? type : any_type();

    dnnl_primitive_desc_t ran(dnnl_primitive_desc_t pd) { return run(pd), pd; }
    dnnl_primitive_attr_t post_ops(const Dims &dst) { return attributes(trains ? Dims() : dst); }
    dnnl_alg_kind_t algorithm(dnnl_alg_kind_t first, dnnl_alg_kind_t last) {
        const dnnl_alg_kind_t chosen = driver.among(first, last);
        return driver.note("algorithm", dnnl_alg_kind2str(chosen)), chosen;
    }
    int64_t extent() {
        return driver.one_in(64) ? 0 : driver.number(1, int64_t(driver.scale) * (driver.one_in(4) ? 40 : 5));
    }
    Dims shape(int least, int most) {
        Dims dims(least + driver.below(most - least + 1));
        for (size_t axis = 0; axis < dims.size(); ++axis)
            dims[axis] = axis == 1 || dims.size() < 4 ? extent() : driver.number(1, 5 + driver.scale);
        return dims;
    }
    double first_extent(Desc desc) {
        const Dims dims = dims_of(desc);
        return dims.empty() ? 0 : double(dims[0]);
    }
    int axis_of(const Dims &dims) { return driver.note("axis", int(driver.number(0, std::ssize(dims) - 1))); }

    void reorder() {
        const Dims dims = shape(1, 6);
        const Type to = any_type();
        const Desc src = desc("src", dims, type), dst = desc("dst", dims, to);
        dnnl_primitive_attr_t own = attributes(driver.one_in(4) ? dims : Dims());
        quantize(own, DNNL_ARG_SRC, dims, type, (1 << dims.size()) - 1), quantize(own, DNNL_ARG_DST, dims, to, 0);
        driver.reference.formulas[DNNL_ARG_DST] = [](const Reference &all, const Dims &at) {
            return all.dequantized(DNNL_ARG_SRC, at);
        };
        run(MAKE(driver, primitive_desc, reorder_primitive_desc_create, src, driver.engine(), dst, driver.engine(),
                 own));
    }

    void concat_or_sum() {
        Dims dims = shape(1, 5), all = dims;
        const int axis = driver.below(dims.size()), count = 1 + driver.below(4);
        const bool joins = driver.note("concat", driver.one_in(2));
        std::vector<Desc> sources{desc("src", dims, type)};
        while (std::ssize(sources) < count) {
            if (joins) dims[axis] = extent(), all[axis] = plus(all[axis], dims[axis]);
            sources.push_back(desc("src", dims, type));
        }
        const Desc dst = desc("dst", all, result_type, true);
        const std::array<float, 4> scales{1, driver.real({2}), -1, 0.5};
        joins ? RUN(concat, dst, count, int(driver.number(axis)), sources.data(), nullptr)
              : RUN(sum, dst, count, scales.data(), sources.data(), nullptr);
    }

    void binary() {
        const Dims dims = shape(1, 5), left = driver.one_in(8) ? broadcast(dims) : dims,
                   right = left == dims ? broadcast(dims) : dims;
        const dnnl_alg_kind_t own = algorithm(dnnl_binary_add, dnnl_binary_ne);
        positive = own == dnnl_binary_div, define_binary(driver.reference, own);
        dnnl_primitive_attr_t more = attributes(dims);
        quantize(more, DNNL_ARG_SRC_1, right, type, 0);
        RUN(binary, own, desc("src0", left, type), desc("src1", right, result_type), desc("dst", dims, type, true),
            more);
    }

    void reduction() {
        const Dims dims = shape(1, 5), kept = broadcast(dims);
        const dnnl_alg_kind_t own = algorithm(dnnl_reduction_max, dnnl_reduction_norm_lp_power_p_sum);
        const float p = driver.note("p", driver.real({1, 2, 3})), epsilon = driver.real({0, 0.5});
        define_reduction(driver.reference, own, p, epsilon);
        RUN(reduction, own, desc("src", dims, type), desc("dst", kept, result_type, true), p, epsilon,
            attributes(kept));
    }

    void eltwise() {
        const Dims dims = shape(1, 5);
        const dnnl_alg_kind_t own =
            driver.one_in(4) ? algorithm(dnnl_eltwise_relu_use_dst_for_bwd, dnnl_eltwise_clip_v2_use_dst_for_bwd)
                             : algorithm(dnnl_eltwise_relu, dnnl_eltwise_hardswish);
        positive = own == dnnl_eltwise_sqrt || own == dnnl_eltwise_log || own == dnnl_eltwise_pow
                   || own == dnnl_eltwise_sqrt_use_dst_for_bwd;
        const float alpha = driver.note("alpha", driver.real({0.375, 1.25})),
                    beta = driver.note("beta", driver.real({1.625, 2.5}));
        const Desc data = desc("src", dims, type);
        const auto *hint =
            RUN(eltwise_forward, pass, own, data, driver.one_in(8) ? desc("dst", dims, result_type, true) : data, alpha,
                beta, post_ops(dims));
        if (trains) RUN(eltwise_backward, own, data, data, data, alpha, beta, hint, nullptr);
    }

    void softmax() {
        const Dims dims = shape(1, 5);
        const dnnl_alg_kind_t own = algorithm(dnnl_softmax_accurate, dnnl_softmax_log);
        const int axis = axis_of(dims);
        const Desc src = desc("src", dims, type), dst = driver.one_in(2) ? src : desc("dst", dims, result_type, true);
        define_softmax(driver.reference, own == dnnl_softmax_log, axis);
        const auto *hint = RUN(softmax_forward, pass, own, src, dst, axis, post_ops(dims));
        if (trains) RUN(softmax_backward, own, src, dst, src, axis, hint, nullptr);
    }

    void shuffle() {
        Dims dims = shape(2, 5);
        const int axis = axis_of(dims);
        const int64_t group = driver.note("group", driver.number(1, 4));
        if (axis >= 0 && axis < std::ssize(dims)) dims[axis] = times(dims[axis], group);
        const Desc data = desc("src", dims, type);
        const auto *hint = RUN(shuffle_forward, pass, data, data, axis, group, nullptr);
        if (trains) RUN(shuffle_backward, data, data, axis, group, hint, nullptr);
    }

    void prelu() {
        const Dims dims = shape(1, 5);
        const Desc data = desc("src", dims, type), slopes = desc("weights", broadcast(dims), result_type, true);
        define_prelu(driver.reference);
        const auto *hint = RUN(prelu_forward, pass, data, slopes, data, nullptr);
        if (trains) RUN(prelu_backward, data, slopes, data, slopes, data, hint, nullptr);
    }

    void lrn() {
        const Desc data = desc("src", shape(2, 5), type);
        const dnnl_alg_kind_t own = driver.pick({dnnl_lrn_across_channels, dnnl_lrn_within_channel});
        const int64_t size = driver.note("size", driver.number(1, 6));
        const float beta = driver.note("beta", driver.real({0.75, 1}));
        const auto *hint = RUN(lrn_forward, pass, algorithm(own, own), data, data, size, 0.25f, beta, 1.f, nullptr);
        if (trains) RUN(lrn_backward, own, data, data, data, size, 0.25f, beta, 1.f, hint, nullptr);
    }

    void normalization() {
        constexpr float epsilon = 0.37; // a round one could put a result exactly on the edge of a fused relu
        Dims dims = shape(2, 5);
        const int kind = driver.note("batch_layer_or_group", driver.below(3));
        const int64_t groups = driver.note("groups", kind == 2 ? driver.number(1, 4) : 1);
        dims[1] = times(dims[1], groups), adds_axis = kind == 2 && dims.size() == 2;
        const auto flags = driver.note("flags", unsigned(driver.number(0, kind == 0 ? 31 : 7)));
        const Desc src = desc("src", dims, type), dst = driver.one_in(4) ? desc("dst", dims, result_type, true) : src;
        const dnnl_prop_kind_t back = driver.pick({dnnl_backward, dnnl_backward_data});
        dnnl_primitive_attr_t more = post_ops(kind ? dims : Dims());
        define_normalization(
            driver.reference,
            std::array{dnnl_batch_normalization, dnnl_layer_normalization, dnnl_group_normalization}[kind], groups,
            flags, epsilon);
        const auto *hint = kind == 0   ? RUN(batch_normalization_forward, pass, src, dst, epsilon, flags, more)
                           : kind == 1 ? RUN(layer_normalization_forward, pass, src, dst, nullptr, epsilon, flags, more)
                                       : RUN(group_normalization_forward, pass, src, dst, groups, epsilon, flags, more);
        if (!trains) return;
        kind == 0   ? RUN(batch_normalization_backward, back, src, dst, src, epsilon, flags, hint, nullptr)
        : kind == 1 ? RUN(layer_normalization_backward, back, src, dst, src, nullptr, epsilon, flags, hint, nullptr)
                    : RUN(group_normalization_backward, back, src, dst, src, groups, epsilon, flags, hint, nullptr);
    }

    void resampling() {
        const Dims from = shape(3, 5);
        Dims to = from;
        for (size_t axis = 2; axis < to.size(); ++axis) to[axis] = driver.number(1, 9);
        const dnnl_alg_kind_t own = algorithm(dnnl_resampling_nearest, dnnl_resampling_linear);
        define_linear(driver.reference, resampling_coupling(own == dnnl_resampling_linear));
        const Desc src = desc("src", from, type), dst = desc("dst", to, result_type, true);
        const std::array factors{driver.real({1}), driver.real({2}), driver.real({0.5})};
        const auto *hint = driver.goes_wild()
                               ? RUN(resampling_forward, pass, own, factors.data(), src, nullptr, nullptr)
                               : RUN(resampling_forward, pass, own, nullptr, src, dst, post_ops(to));
        if (trains) RUN(resampling_backward, own, nullptr, src, dst, hint, nullptr);
    }

    struct Window {
        Dims input, output, kernel, strides, dilations, before, after;
    };
    // Its lists have room for any rank.
    Window window(int64_t in_channels, int64_t out_channels) {
        const size_t count = 1 + driver.below(3);
        Window own{{extent() % 4, in_channels},
                   {},
                   driver.note("kernel", driver.numbers(count, 1, 4)),
                   driver.note("strides", driver.numbers(count, 1, 3)),
                   driver.note("dilations", driver.numbers(count, 0, driver.one_in(3))),
                   driver.note("before", driver.numbers(count, 0, 2)),
                   driver.note("after", driver.numbers(count, 0, 2))};
        own.output = {own.input[0], out_channels};
        for (size_t i = 0; i < count; ++i) {
            const int64_t span = times(plus(own.kernel[i], -1), plus(own.dilations[i], 1)),
                          positions = driver.number(1, count == 1 ? 30 * driver.scale : 5 + driver.scale);
            const int64_t padded = plus(plus(times(plus(positions, -1), own.strides[i]), span),
                                        1 + (own.strides[i] > 1 && driver.one_in(2)));
            own.input.push_back(plus(padded, times(-1, plus(own.before[i], own.after[i])))),
                own.output.push_back(positions);
        }
        for (Dims *list : {&own.strides, &own.dilations, &own.before, &own.after}) list->resize(DNNL_MAX_NDIMS, 1);
        return own;
    }

    void pooling() {
        const int64_t channels = extent();
        Window w = window(channels, channels);
        const dnnl_alg_kind_t own =
            driver.pick({dnnl_pooling_max, dnnl_pooling_avg_include_padding, dnnl_pooling_avg_exclude_padding});
        define_pooling(driver.reference, {w.strides, w.dilations, w.before}, w.kernel, own);
        w.kernel.resize(DNNL_MAX_NDIMS, 1), keeps_types = own == dnnl_pooling_max;
        const Desc src = desc("src", w.input, type), dst = desc("dst", w.output, result_type, true);
#define WINDOW w.strides.data(), w.kernel.data(), w.dilations.data(), w.before.data(), w.after.data()
        const auto *hint = RUN(pooling_forward, pass, algorithm(own, own), src, dst, WINDOW, post_ops(w.output));
        if (trains) RUN(pooling_backward, own, src, dst, WINDOW, hint, nullptr);
#undef WINDOW
    }

    struct Operands {
        Desc src, weights, bias, dst;
        dnnl_primitive_attr_t attributes;
    };
    Operands operands(const Dims &src, const Dims &weights, const Dims &bias, const Dims &dst, int weights_mask,
                      bool is_matmul = false) {
        const bool bytes = type == dnnl_s8 || type == dnnl_u8, compressed = is_matmul && !bytes && driver.one_in(4);
        const Type weights_type = bytes ? dnnl_s8 : compressed ? driver.pick({dnnl_s8, dnnl_u8}) : type;
        const Operands own{desc("src", src, type, true), desc("weights", weights, weights_type, true),
                           driver.one_in(2) ? desc("bias", bias, trains ? type : dnnl_f32, true) : nullptr,
                           desc("dst", dst, result_type, true), post_ops(dst)};
        if (compressed) CALL(driver, primitive_attr_set_fpmath_mode_v2, own.attributes, dnnl_fpmath_mode_strict, 1);
        if (trains) return own;
        quantize(own.attributes, DNNL_ARG_SRC, src, type, 2),
            quantize(own.attributes, DNNL_ARG_DST, dst, result_type, 0);
        quantize(own.attributes, DNNL_ARG_WEIGHTS, weights, weights_type, weights_mask, is_matmul);
        return own;
    }

    void convolution() {
        const int64_t groups = driver.one_in(2) ? driver.number(1, 9) : 0, in = extent(), out = extent();
        Window w = window(times(in, groups ? groups : 1), times(out, groups ? groups : 1));
        const bool reversed = driver.note("deconvolution", driver.one_in(3));
        double phases = 1;
        for (size_t i = 2; i < w.input.size(); ++i) phases *= double(std::min(w.strides[i - 2], w.input[i]));
        if ((trains || reversed) && is_slow(phases, 1 << 14)) return;
        if (reversed) std::swap(w.input, w.output), std::swap(w.input[1], w.output[1]);
        w.kernel.insert(w.kernel.begin(), {out, in});
        if (groups) w.kernel.insert(w.kernel.begin(), groups);
        define_convolution(driver.reference, {w.strides, w.dilations, w.before}, reversed);
        const Operands t = operands(w.input, w.kernel, {w.output[1]}, w.output, groups ? 3 : 1);
        const dnnl_alg_kind_t own =
            reversed ? dnnl_deconvolution_direct : driver.pick({dnnl_convolution_direct, dnnl_convolution_auto});
#define WINDOW w.strides.data(), w.dilations.data(), w.before.data(), w.after.data()
        const auto *hint =
            reversed ? RUN(deconvolution_forward, pass, own, t.src, t.weights, t.bias, t.dst, WINDOW, t.attributes)
                     : RUN(convolution_forward, pass, own, t.src, t.weights, t.bias, t.dst, WINDOW, t.attributes);
        if (!trains) return;
        reversed ? RUN(deconvolution_backward_data, own, t.src, t.weights, t.dst, WINDOW, hint, nullptr)
                 : RUN(convolution_backward_data, own, t.src, t.weights, t.dst, WINDOW, hint, nullptr);
        reversed ? RUN(deconvolution_backward_weights, own, t.src, t.weights, t.bias, t.dst, WINDOW, hint, nullptr)
                 : RUN(convolution_backward_weights, own, t.src, t.weights, t.bias, t.dst, WINDOW, hint, nullptr);
#undef WINDOW
    }

    void inner_product() {
        const Dims src = shape(2, 5), dst{src[0], extent()};
        Dims weights = src;
        weights[0] = dst[1];
        define_convolution(driver.reference, {}, false);
        const Operands t = operands(src, weights, {dst[1]}, dst, 1);
        const auto *hint = RUN(inner_product_forward, pass, t.src, t.weights, t.bias, t.dst, t.attributes);
        if (!trains) return;
        RUN(inner_product_backward_data, t.src, t.weights, t.dst, hint, nullptr);
        RUN(inner_product_backward_weights, t.src, t.weights, t.bias, t.dst, hint, nullptr);
    }

    void matmul() {
        const Dims dst = shape(2, 4);
        Dims src = dst, weights = driver.one_in(2) ? broadcast(dst) : dst;
        src.back() = weights.end()[-2] = driver.one_in(3) ? times(32, driver.number(1, 3)) : extent(),
        weights.back() = dst.back();
        define_matmul(driver.reference);
        const Operands t = operands(src, weights, broadcast(dst), dst, 3 << (dst.size() - 2), true);
        RUN(matmul, t.src, t.weights, t.bias, t.dst, t.attributes);
    }

    void rnn() {
        const int cell = driver.note("vanilla_lstm_gru_or_lbr", driver.below(4));
        const auto direction =
            driver.note("direction", driver.among(dnnl_unidirectional_left2right, dnnl_bidirectional_sum));
        const int64_t steps = driver.number(1, 3), batch = driver.number(1, 4), layers = driver.number(1, 2),
                      width = driver.number(1, int64_t(driver.scale) * 9),
                      sides = direction >= dnnl_bidirectional_concat ? 2 : 1, gates = std::array{1, 4, 3, 3}[cell];
        const Type own = float_type();
        keeps_types = true;
        const auto maybe = [&](const char *name, const Dims &dims, Type its) {
            return driver.one_in(3) ? nullptr : desc(name, dims, its, true);
        };
        const Dims state{layers, sides, batch, width};
        const Desc src = desc("src", {steps, batch, width}, own, true), h = maybe("state", state, own),
                   c = h ? desc("cell", state, dnnl_f32, true) : nullptr,
                   w = desc("weights", {layers, sides, width, gates, width}, own, true),
                   b = maybe("bias", {layers, sides, gates + (cell == 3), width}, dnnl_f32),
                   dst = desc("dst", {steps, batch, times(width, direction == dnnl_bidirectional_concat ? 2 : 1)}, own,
                              true);
        if (is_slow(first_extent(src) * first_extent(w), 1 << 18)) return;
        define_rnn(driver.reference, dnnl_alg_kind_t(dnnl_vanilla_rnn + cell * (dnnl_vanilla_lstm - dnnl_vanilla_rnn)),
                   direction);
        const Desc none = nullptr;
        const auto *hint =
            cell == 0   ? RUN(vanilla_rnn_forward, pass, dnnl_eltwise_tanh, direction, src, h, w, w, b, dst, h, 0U, 0.f,
                              0.f, nullptr)
            : cell == 1 ? RUN(lstm_forward, pass, direction, src, h, c, w, w, none, none, b, dst, h, c, 0U, nullptr)
            : cell == 2 ? RUN(gru_forward, pass, direction, src, h, w, w, b, dst, h, 0U, nullptr)
                        : RUN(lbr_gru_forward, pass, direction, src, h, w, w, b, dst, h, 0U, nullptr);
        if (trains && cell == 2)
            RUN(gru_backward, dnnl_backward, direction, src, h, w, w, b, dst, h, src, h, w, w, b, dst, h, 0U, hint,
                nullptr);
        if (trains && cell == 1)
            RUN(lstm_backward, dnnl_backward, direction, src, h, c, w, w, none, none, b, dst, h, c, src, h, c, w, w,
                none, none, b, dst, h, c, 0U, hint, nullptr);
    }
};

} // namespace

void drive_primitive(Driver &driver) {
#define KIND(name) \
    std::pair { #name, &Problem::name }
    const auto [name, run] =
        driver.pick({KIND(reorder), KIND(concat_or_sum), KIND(binary), KIND(reduction), KIND(eltwise), KIND(softmax),
                     KIND(shuffle), KIND(prelu), KIND(lrn), KIND(normalization), KIND(resampling), KIND(pooling),
                     KIND(convolution), KIND(convolution), KIND(inner_product), KIND(matmul), KIND(matmul), KIND(rnn)});
    driver.description << name;
    if (driver.is_wild() && driver.one_in(3) && FUNCTION(driver, engine_get_count)(dnnl_gpu))
        driver.kind = driver.note("engine", dnnl_gpu);
    (Problem(driver).*run)();
}

} // namespace spinel::stress
