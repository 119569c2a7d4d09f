// The tensors, settings and shape that the line of each kind of primitive has.
#include "core/trace.hpp"

namespace spinel {
namespace {

constexpr int to_gradient = DNNL_ARG_DIFF_SRC - DNNL_ARG_SRC;

class Tracer {
public:
    Tracer(const Operation &operation, std::span<const Argument> arguments)
        : operation_(operation), arguments_(arguments), pass_(parameter<dnnl_prop_kind_t>(dnnl_query_prop_kind)) {}

    std::string fields() {
        switch (operation_.kind) {
        case dnnl_convolution:
        case dnnl_deconvolution:
        case dnnl_inner_product: convolution(); break;
        case dnnl_batch_normalization:
        case dnnl_group_normalization:
        case dnnl_layer_normalization: normalization(); break;
        case dnnl_pooling:
        case dnnl_resampling: window(); break;
        case dnnl_binary:
        case dnnl_concat:
        case dnnl_sum: several_sources(); break;
        case dnnl_matmul: matmul(); break;
        case dnnl_rnn: rnn(); break;
        default: one_source();
        }
        return text(dnnl_prop_kind2str(pass_), ',', tensors_, ',', attributes_field(operation_.attributes, arguments_),
                    ',', settings_, ',', shape_);
    }

private:
    template <class T> T parameter(dnnl_query_t what) const {
        for (const auto &[key, value] : operation_.parameters)
            if (key == what) return std::get<T>(value);
        return {};
    }
    const MemoryDesc &desc(int id) const {
        const auto found = std::ranges::find(arguments_, id, &Argument::id);
        return found == arguments_.end() ? absent_desc : found->desc;
    }
    bool has(int id) const { return !is_absent(desc(id)); }
    // The gradient of a tensor, where the pass has that.
    int either(int id) const { return has(id + to_gradient) ? id + to_gradient : id; }
    std::string dims(int id) const { return dims_field(shape_of(desc(id))); }

    void always(const std::string &name, int id) {
        const int given = id == (DNNL_ARG_ATTR_POST_OP_DW | DNNL_ARG_SRC) ? DNNL_ARG_DST : id;
        const bool chosen = size_t(given) < operation_.chosen.size() && operation_.chosen[given];
        append(tensors_, " ", tensor_field(name, desc(id), chosen));
    }
    void tensor(const std::string &name, int id) {
        if (has(id)) always(name, id);
    }
    template <class T> void setting(const char *name, dnnl_query_t what) {
        append(settings_, " ", text(name, ':', parameter<T>(what)));
    }
    void algorithm() { setting<dnnl_alg_kind_t>("alg", dnnl_query_alg_kind); }

    static char letter(const MemoryDesc &image, int axis) { return "dhw"[axis + 3 - image.rank]; }
    std::string image(int id) const {
        const MemoryDesc &own = desc(id);
        if (own.rank > 5) return dims(id);
        std::string shape = text("mb", own.dims[0], "ic", own.dims[1]);
        for (int axis = 2; axis < own.rank; ++axis) shape += text('i', letter(own, axis), own.dims[axis]);
        return shape;
    }
    // `kernel` is empty for resampling.
    void spatial(const MemoryDesc &src, const MemoryDesc &dst, Shape kernel) {
        for (int axis = 2; axis < src.rank; ++axis) {
            const char own = letter(src, axis);
            shape_ += text("_i", own, src.dims[axis], 'o', own, dst.dims[axis]);
            if (kernel.empty()) continue;
            shape_ += text('k', own, kernel[axis - 2]);
            for (const auto &[key, what] :
                 {std::pair{'s', dnnl_query_strides}, {'d', dnnl_query_dilations}, {'p', dnnl_query_padding_l}})
                shape_ += text(key, own, parameter<Dims>(what)[axis - 2]);
        }
    }

    void convolution() {
        const int src_id = either(DNNL_ARG_SRC), weights_id = either(DNNL_ARG_WEIGHTS), dst_id = either(DNNL_ARG_DST);
        const MemoryDesc &src = desc(src_id), &weights = desc(weights_id);
        constexpr int fused = DNNL_ARG_ATTR_POST_OP_DW;
        const MemoryDesc &dst = desc(has(fused | DNNL_ARG_SRC) ? fused | DNNL_ARG_SRC : dst_id);
        always("src", src_id), always("wei", weights_id), always("bia", either(DNNL_ARG_BIAS));
        if (has(fused | DNNL_ARG_SRC))
            always("src_fused", fused | DNNL_ARG_SRC), always("wei_fused", fused | DNNL_ARG_WEIGHTS),
                always("bia_fused", fused | DNNL_ARG_BIAS);
        always("dst", dst_id);
        if (operation_.kind == dnnl_inner_product) return void(shape_ = text(image(src_id), "oc", dst.dims[1]));
        algorithm();
        shape_ = text(weights.rank > src.rank ? text('g', weights.dims[0]) : "", "mb", src.dims[0], "_ic", src.dims[1],
                      "oc", dst.dims[1]);
        spatial(src, dst, shape_of(weights).last(src.rank - 2));
    }

    void window() {
        const MemoryDesc &src = desc(either(DNNL_ARG_SRC));
        always("src", either(DNNL_ARG_SRC)), always("dst", either(DNNL_ARG_DST)), tensor("ws", DNNL_ARG_WORKSPACE);
        algorithm(), shape_ = text("mb", src.dims[0], "ic", src.dims[1]);
        spatial(src, desc(either(DNNL_ARG_DST)), parameter<Dims>(dnnl_query_kernel));
    }

    void normalization() {
        settings_ = "flags:", shape_ = image(DNNL_ARG_SRC);
        for (int bit = 0; bit < 6; ++bit)
            if (parameter<int>(dnnl_query_flags) >> bit & 1) settings_ += "GCHRAM"[bit];
        if (operation_.kind == dnnl_batch_normalization)
            return always("data", DNNL_ARG_SRC), tensor("diff", DNNL_ARG_DIFF_SRC);
        always("src", DNNL_ARG_SRC), always("dst", either(DNNL_ARG_DST));
        if (operation_.kind == dnnl_group_normalization) {
            shape_ = text('g', parameter<Dim>(dnnl_query_group_size_s64), shape_);
            return tensor("diff_src", DNNL_ARG_DIFF_SRC);
        }
        always("stats", DNNL_ARG_VARIANCE), tensor("scale", DNNL_ARG_SCALE), tensor("shift", either(DNNL_ARG_SHIFT));
        tensor("diff_src", DNNL_ARG_DIFF_SRC), tensor("diff_scale", DNNL_ARG_DIFF_SCALE),
            tensor("diff_shift", DNNL_ARG_DIFF_SHIFT);
        shape_ = dims(DNNL_ARG_SRC);
    }

    void several_sources() {
        const dnnl_primitive_kind_t kind = operation_.kind;
        for (int id = kind == dnnl_binary ? DNNL_ARG_SRC_0 : DNNL_ARG_MULTIPLE_SRC; has(id); ++id)
            always("src", id), append(shape_, ":", dims(id));
        always("dst", DNNL_ARG_DST);
        if (kind == dnnl_binary) algorithm();
        if (kind == dnnl_concat) setting<int>("axis", dnnl_query_axis_s32);
        if (kind == dnnl_sum) shape_ = dims(DNNL_ARG_DST);
    }

    int runtime_mask(int id) const {
        MemoryDesc declared = operation_.desc(id);
        for (Dim &extent : declared.dims) extent = extent == runtime_dim ? 0 : 1;
        return mask_of(declared);
    }

    void matmul() {
        always("src", DNNL_ARG_SRC), always("wei", DNNL_ARG_WEIGHTS), tensor("bia", DNNL_ARG_BIAS);
        if (has(DNNL_ARG_BIAS)) tensors_ += text("_mask", mask_of(desc(DNNL_ARG_BIAS)));
        always("dst", DNNL_ARG_DST), shape_ = dims(DNNL_ARG_SRC) + ':' + dims(DNNL_ARG_WEIGHTS);
        if (operation_.has_runtime_values())
            settings_ = text("runtime_dims_masks:", runtime_mask(DNNL_ARG_SRC), ':', runtime_mask(DNNL_ARG_WEIGHTS));
    }

    void rnn() {
        for (const int shift : {0, to_gradient})
            for (const auto &[name, id] : {std::pair{"src_layer", DNNL_ARG_SRC_LAYER},
                                           {"src_iter", DNNL_ARG_SRC_ITER},
                                           {"wei_layer", DNNL_ARG_WEIGHTS_LAYER},
                                           {"wei_iter", DNNL_ARG_WEIGHTS_ITER},
                                           {"wei_peephole", DNNL_ARG_WEIGHTS_PEEPHOLE},
                                           {"wei_proj", DNNL_ARG_WEIGHTS_PROJECTION},
                                           {"bias", DNNL_ARG_BIAS},
                                           {"dst_layer", DNNL_ARG_DST_LAYER},
                                           {"dst_iter", DNNL_ARG_DST_ITER}})
                tensor(text(shift ? "diff_" : "", name), id + shift);
        settings_ = text("alg:", parameter<dnnl_alg_kind_t>(dnnl_query_cell_kind),
                         " direction:", dnnl_rnn_direction2str(parameter<dnnl_rnn_direction_t>(dnnl_query_direction)),
                         " activation:", parameter<dnnl_alg_kind_t>(dnnl_query_activation_kind),
                         " flags:", parameter<int>(dnnl_query_flags) ? "O" : "");
        const Dim *src = desc(DNNL_ARG_SRC_LAYER).dims, *weights = desc(DNNL_ARG_WEIGHTS_ITER).dims;
        shape_ = text('l', weights[0], 't', src[0], "mb", src[1], "sic", weights[2], "slc", src[2], "dhc", weights[4],
                      "dic", has(DNNL_ARG_WEIGHTS_PROJECTION) ? desc(DNNL_ARG_WEIGHTS_PROJECTION).dims[3] : weights[4]);
    }

    void one_source() {
        const dnnl_primitive_kind_t kind = operation_.kind;
        const int src = either(DNNL_ARG_SRC);
        shape_ = dims(src);
        if (one_of(kind, dnnl_reorder, dnnl_reduction, dnnl_softmax))
            always("src", src), always("dst", DNNL_ARG_DST), tensor("diff_dst", DNNL_ARG_DIFF_DST);
        else if (kind == dnnl_shuffle)
            always("data", src);
        else
            always("data", has(DNNL_ARG_SRC) ? DNNL_ARG_SRC : DNNL_ARG_DST), tensor("wei", DNNL_ARG_WEIGHTS),
                tensor("diff", DNNL_ARG_DIFF_SRC), tensor("diff_wei", DNNL_ARG_DIFF_WEIGHTS);
        if (!one_of(kind, dnnl_reorder, dnnl_shuffle, dnnl_prelu)) algorithm();
        if (one_of(kind, dnnl_softmax, dnnl_shuffle)) setting<int>("axis", dnnl_query_axis_s32);
        if (kind == dnnl_shuffle) setting<Dim>("group", dnnl_query_group_size_s64);
        if (kind == dnnl_eltwise)
            setting<float>("alpha", dnnl_query_alpha_f32), setting<float>("beta", dnnl_query_beta_f32);
        if (kind == dnnl_reduction)
            setting<float>("p", dnnl_query_p_f32), setting<float>("eps", dnnl_query_epsilon_f32);
        if (one_of(kind, dnnl_reduction, dnnl_prelu))
            shape_ += ':' + dims(kind == dnnl_prelu ? DNNL_ARG_WEIGHTS : DNNL_ARG_DST);
        if (kind == dnnl_lrn)
            shape_ = text(image(src), "ls", parameter<Dim>(dnnl_query_local_size_s64), "beta",
                          parameter<float>(dnnl_query_beta_f32));
        if (operation_.has_runtime_values()) settings_ = text("runtime-dim-mask:", runtime_mask(DNNL_ARG_SRC));
    }

    const Operation &operation_;
    std::span<const Argument> arguments_;
    dnnl_prop_kind_t pass_;
    std::string tensors_, settings_, shape_;
};

} // namespace

std::string trace_of(const PrimitiveDesc &pd, std::span<const Argument> arguments, const char *implementation) {
    const dnnl_engine_kind_t from = pd.src_engine->kind(), to = pd.dst_engine->kind();
    return text(dnnl_engine_kind2str(from), from == to ? "" : text('2', dnnl_engine_kind2str(to)), ',',
                dnnl_prim_kind2str(pd.operation.kind), ',', implementation, ',',
                Tracer(pd.operation, arguments).fields());
}

} // namespace spinel
