// Primitives, from their lines in a log. A backward pass names its gradients as the forward tensors.
#include <algorithm>

#include "bench/job.hpp"

namespace spinel::tool {
namespace {

const Names<dnnl_prop_kind_t> passes{"propagation kind", {SPINEL_PROP_KINDS(SPINEL_NAMED)}};

Dims joined(Dims first, const Dims &rest) { return first.insert(first.end(), rest.begin(), rest.end()), first; }

// The log leaves out the right padding. It is taken as the left one where that gives the same positions.
struct Window {
    Window(const Problem &problem, bool reversed)
        : kernel(problem.spatial('k')),
          strides(problem.spatial('s')),
          dilations(problem.spatial('d')),
          before(problem.spatial('p')) {
        const Dims input = problem.spatial(reversed ? 'o' : 'i'), output = problem.spatial(reversed ? 'i' : 'o');
        if (input.empty()) fail("'", problem.shape, "' has no spatial axis");
        for (size_t i = 0; i < input.size(); ++i) {
            const Dim least =
                (output[i] - 1) * strides[i] + (kernel[i] - 1) * (dilations[i] + 1) + 1 - input[i] - before[i];
            after.push_back(std::max(least, std::min(before[i], least + strides[i] - 1)));
        }
    }
    Dims kernel, strides, dilations, before, after;
};
#define PADDED(window) (window).dilations.data(), (window).before.data(), (window).after.data()

class Creator {
public:
    explicit Creator(const Problem &problem)
        : problem_(problem),
          backward_(problem.backward()),
          pass_(passes[problem.pass]),
          forward_pass_(backward_ ? dnnl_forward_training : pass_) {}

    Passes create() {
        static const Names<Passes (Creator::*)()> kinds{"primitive",
                                                        {{"batch_normalization", &Creator::batch_normalization},
                                                         {"binary", &Creator::binary},
                                                         {"concat", &Creator::concat},
                                                         {"convolution", &Creator::convolution},
                                                         {"deconvolution", &Creator::convolution},
                                                         {"eltwise", &Creator::eltwise},
                                                         {"group_normalization", &Creator::group_normalization},
                                                         {"inner_product", &Creator::inner_product},
                                                         {"layer_normalization", &Creator::layer_normalization},
                                                         {"lrn", &Creator::lrn},
                                                         {"matmul", &Creator::matmul},
                                                         {"pooling", &Creator::pooling},
                                                         {"prelu", &Creator::prelu},
                                                         {"reduction", &Creator::reduction},
                                                         {"reorder", &Creator::reorder},
                                                         {"resampling", &Creator::resampling},
                                                         {"rnn", &Creator::rnn},
                                                         {"shuffle", &Creator::shuffle},
                                                         {"softmax", &Creator::softmax},
                                                         {"sum", &Creator::sum}}};
        return (this->*kinds[problem_.kind])();
    }

    Arguments attribute_arguments;
    double start = 0; // of creation, once the attributes are there

private:
    static constexpr float epsilon = 1e-5f; // not logged

    // Sets the attributes of the logged pass, and returns those of the forward one.
    const_dnnl_primitive_attr_t attributes(const Dims &src, const Dims &dst, const Dims &weights = {}) {
        const Dims channels = masked(dst, 2);
        const Attributes made(problem_, {{DNNL_ARG_SRC, src},
                                         {DNNL_ARG_DST, dst},
                                         {DNNL_ARG_WEIGHTS, weights},
                                         {DNNL_ARG_ATTR_POST_OP_DW | DNNL_ARG_WEIGHTS, {Dim(volume(channels))}}});
        attr_ = made.handle, attribute_arguments = made.arguments, start = seconds_now();
        return backward_ ? nullptr : attr_;
    }

    Desc desc(std::initializer_list<std::string> names, const Dims &dims) const {
        return describe(problem_.tensor(names), dims);
    }
    // A forward pass takes no `any` for these.
    Desc exact(std::initializer_list<std::string> names, const Dims &dims) const {
        return describe_exactly(problem_.tensor(names), dims);
    }
    Dims image(char side = 'i', const char *channels = "ic") const {
        if (problem_.sizes.empty()) return problem_.dims();
        return joined({problem_.size("mb"), problem_.size(channels)}, problem_.spatial(side));
    }
    dnnl_alg_kind_t algorithm() const { return algorithms[problem_.setting("alg")]; }
    float real(const char *name) const { return number<float>(problem_.setting(name)); }
    int axis() const { return number<int>(problem_.setting("axis")); }
    unsigned flags() const {
        unsigned bits = 0;
        for (const char letter : problem_.setting("flags")) {
            const size_t bit = std::string_view("GCHRAM").find(letter);
            if (bit == std::string::npos) fail("'", letter, "' is not a known flag");
            bits |= 1U << bit;
        }
        return bits;
    }
    std::vector<Desc> sources(const std::function<Dims(size_t)> &dims_at) const {
        std::vector<Desc> descs;
        for (const Tensor &source : problem_.all("src")) descs.push_back(describe(source, dims_at(descs.size())));
        if (descs.empty()) fail("the line has no tensor named src");
        return descs;
    }
    Dims broadcast(const Dims &a, const Dims &b) const {
        if (a.size() != b.size()) fail("the shapes in '", problem_.shape, "' differ in rank");
        Dims dims = a;
        for (size_t i = 0; i < a.size(); ++i) dims[i] = a[i] == 1 ? b[i] : a[i];
        return dims;
    }

// The forward pass, and the backward one if that is what was logged.
#define BOTH(kind, forward_arguments, ...)                                                                  \
    [&] {                                                                                                   \
        const auto forward = CREATE(kind##_forward, forward_pass_, UNPACK forward_arguments);               \
        return Passes{forward, backward_ ? CREATE(kind##_backward, __VA_ARGS__, forward, attr_) : nullptr}; \
    }()
#define UNPACK(...) __VA_ARGS__

    Passes matmul() {
        const Dims a = problem_.dims(0), b = problem_.dims(1);
        Dims c = broadcast(a, b);
        if (c.size() < 2) fail("'", problem_.shape, "' is not a product of matrices");
        c[c.size() - 2] = a[c.size() - 2], c.back() = b.back();
        const auto bias = problem_.find({"bia"});
        const auto attr = attributes(a, c, b);
        return {CREATE(matmul, desc({"src"}, a), desc({"wei"}, b), describe(bias, masked(c, bias ? bias->mask : 0)),
                       desc({"dst"}, c), attr),
                nullptr, 2 * volume(c) * double(a.back())};
    }

    Passes convolution() {
        const bool reversed = problem_.kind == "deconvolution";
        const Window window(problem_, reversed);
        const Dim groups = problem_.has("g") ? std::max<Dim>(problem_.size("g"), 1) : 1;
        const Dims input = image(), output = image('o', "oc"),
                   filter = joined(joined(Dims(problem_.has("g"), groups), {output[1] / groups, input[1] / groups}),
                                   window.kernel);
        const Desc src = desc({"src"}, input), weights = desc({"wei"}, filter),
                   bias = describe(problem_.find({"bia"}), {output[1]}), dst = desc({"src_fused", "dst"}, output);
        const auto attr = attributes(input, output, filter);
        const Dim *strides = window.strides.data();
        Passes made{};
        made.flops = 2 * volume(filter) * volume(masked(reversed ? input : output, ~2));
#define SPINEL_PASSES(kind)                                                                                            \
    made.forward =                                                                                                     \
        CREATE(kind##_forward, forward_pass_, algorithm(), src, weights, bias, dst, strides, PADDED(window), attr);    \
    if (pass_ == dnnl_backward_data)                                                                                   \
        made.backward = CREATE(kind##_backward_data, algorithm(), src, weights, dst, strides, PADDED(window),          \
                               made.forward, attr_);                                                                   \
    if (pass_ == dnnl_backward_weights)                                                                                \
        made.backward = CREATE(kind##_backward_weights, algorithm(), src, weights, bias, dst, strides, PADDED(window), \
                               made.forward, attr_);                                                                   \
    return made;
        if (reversed) {
            SPINEL_PASSES(deconvolution)
        }
        SPINEL_PASSES(convolution)
    }

    Passes inner_product() {
        const Dims input = image(), output{input[0], problem_.size("oc")},
                   filter = joined({output[1]}, {input.begin() + 1, input.end()});
        const Desc src = desc({"src"}, input), weights = desc({"wei"}, filter),
                   bias = describe(problem_.find({"bia"}), {output[1]}), dst = desc({"dst"}, output);
        const auto attr = attributes(input, output, filter);
        const auto forward = CREATE(inner_product_forward, forward_pass_, src, weights, bias, dst, attr);
        return {forward,
                pass_ == dnnl_backward_data ? CREATE(inner_product_backward_data, src, weights, dst, forward, attr_)
                : backward_ ? CREATE(inner_product_backward_weights, src, weights, bias, dst, forward, attr_)
                            : nullptr,
                2 * volume(filter) * double(input[0])};
    }

    Passes rnn() { return attributes({}, {}), recurrence(problem_, forward_pass_, attr_); }

    Passes pooling() {
        const Window window(problem_, false);
        const Desc src = desc({"src"}, image()), dst = desc({"dst"}, image('o'));
        const auto attr = attributes(image(), image('o'));
        const Dim *strides = window.strides.data(), *kernel = window.kernel.data();
        return BOTH(pooling, (algorithm(), exact({"src"}, image()), dst, strides, kernel, PADDED(window), attr),
                    algorithm(), src, dst, strides, kernel, PADDED(window));
    }

    Passes resampling() {
        const Desc src = desc({"src"}, image()), dst = desc({"dst"}, image('o'));
        const auto attr = attributes(image(), image('o'));
        return BOTH(resampling, (algorithm(), nullptr, exact({"src"}, image()), dst, attr), algorithm(), nullptr, src,
                    dst);
    }

    // For lines that give one layout for the data, and one for the gradients.
    struct Ends {
        Desc src, dst, gradient;
        const_dnnl_primitive_attr_t attr;
    };
    Ends ends() {
        const Dims dims = image();
        return {exact({"data", "src"}, dims), desc({"dst", "data", "src"}, dims),
                desc({"diff", "diff_src", "data", "src"}, dims), attributes(dims, dims)};
    }

    Passes eltwise() {
        const Ends own = ends();
        return BOTH(eltwise, (algorithm(), own.src, own.dst, real("alpha"), real("beta"), own.attr), algorithm(),
                    own.gradient, own.gradient, own.src, real("alpha"), real("beta"));
    }

    Passes softmax() {
        const Ends own = ends();
        return BOTH(softmax, (algorithm(), own.src, own.dst, axis(), own.attr), algorithm(), own.gradient,
                    desc({"diff_dst"}, image()), exact({"dst"}, image()), axis());
    }

    Passes shuffle() {
        const Ends own = ends();
        const Dim group = number(problem_.setting("group"));
        return BOTH(shuffle, (own.src, own.dst, axis(), group, own.attr), own.src, own.src, axis(), group);
    }

    Passes lrn() {
        const Ends own = ends();
        const Dim size = problem_.size("ls");
        const float alpha = 1e-4f, beta = problem_.has("beta") ? float(problem_.sizes.at("beta")) : 0.75f;
        return BOTH(lrn, (algorithm(), own.src, own.dst, size, alpha, beta, 1, own.attr), algorithm(), own.gradient,
                    own.gradient, own.src, size, alpha, beta, 1);
    }

    Passes prelu() {
        const Ends own = ends();
        const Desc weights = desc({"wei"}, problem_.dims(1));
        return BOTH(prelu, (own.src, weights, own.dst, own.attr), own.src, weights, own.gradient,
                    desc({"diff_wei"}, problem_.dims(1)), own.gradient);
    }

    Passes batch_normalization() {
        const Ends own = ends();
        return BOTH(batch_normalization, (own.src, own.dst, epsilon, flags(), own.attr), pass_, own.gradient,
                    own.gradient, own.src, epsilon, flags());
    }

    Passes group_normalization() {
        const Ends own = ends();
        const Dim groups = problem_.size("g");
        return BOTH(group_normalization, (own.src, own.dst, groups, epsilon, flags(), own.attr), pass_, own.gradient,
                    own.dst, own.src, groups, epsilon, flags());
    }

    Passes layer_normalization() {
        const Ends own = ends();
        const Dims dims = image();
        const Desc statistics = describe(problem_.find({"stats"}), {dims.begin(), dims.end() - 1});
        const auto type_of = [&](std::initializer_list<std::string> names) {
            return types[problem_.find(names).value_or(Tensor{"", "f32"}).type];
        };
        const dnnl_data_type_t type = type_of({"scale", "shift"});
        const auto forward =
            MAKE(dnnl_primitive_desc, dnnl_layer_normalization_forward_primitive_desc_create_v2, cpu_engine(),
                 forward_pass_, own.src, own.dst, statistics, type, epsilon, flags(), own.attr);
        if (!backward_) return {forward};
        return {forward, MAKE(dnnl_primitive_desc, dnnl_layer_normalization_backward_primitive_desc_create_v2,
                              cpu_engine(), pass_, own.gradient, own.dst, own.src, statistics,
                              type_of({"diff_scale", "diff_shift"}), type, epsilon, flags(), forward, attr_)};
    }

    Passes reorder() {
        const Ends own = ends();
        return {MAKE(dnnl_primitive_desc, dnnl_reorder_primitive_desc_create, own.src, cpu_engine(), own.dst,
                     cpu_engine(), own.attr)};
    }

    Passes reduction() {
        const Dims input = problem_.dims(0), output = problem_.dims(1);
        const auto attr = attributes(input, output);
        return {
            CREATE(reduction, algorithm(), desc({"src"}, input), desc({"dst"}, output), real("p"), real("eps"), attr)};
    }

    Passes binary() {
        const std::vector<Desc> all = sources([&](size_t index) { return problem_.dims(index); });
        if (all.size() < 2) fail("the line has one source");
        const Dims output = broadcast(problem_.dims(0), problem_.dims(1));
        const auto attr = attributes(problem_.dims(0), output);
        if (all.size() == 2) return {CREATE(binary, algorithm(), all[0], all[1], desc({"dst"}, output), attr)};
        return {MAKE(dnnl_primitive_desc, dnnl_binary_primitive_desc_create_v2, cpu_engine(), algorithm(), all[0],
                     all[1], all[2], desc({"dst"}, output), attr)};
    }

    Passes concat() {
        const std::vector<Desc> all = sources([&](size_t index) { return problem_.dims(index); });
        Dims output = problem_.dims(0);
        if (size_t(axis()) >= output.size()) fail("'", problem_.shape, "' has no axis ", axis());
        for (size_t index = 1; index < all.size(); ++index) output[axis()] += problem_.dims(index).at(axis());
        const auto attr = attributes({}, output);
        return {CREATE(concat, desc({"dst"}, output), int(all.size()), axis(), all.data(), attr)};
    }

    Passes sum() {
        const std::vector<Desc> all = sources([&](size_t) { return image(); });
        const std::vector<float> scales(all.size(), 1); // not logged
        const Ends own = ends();
        return {CREATE(sum, own.dst, int(all.size()), scales.data(), all.data(), own.attr)};
    }

    const Problem &problem_;
    bool backward_;
    dnnl_prop_kind_t pass_, forward_pass_;
    const_dnnl_primitive_attr_t attr_ = nullptr;
};

// Memory for each argument that the descriptor describes.
Arguments arguments_of(const_dnnl_primitive_desc_t pd, const Problem &problem) {
    std::vector<int> ids{DNNL_ARG_MEAN,       DNNL_ARG_VARIANCE,   DNNL_ARG_SCALE,     DNNL_ARG_SHIFT,
                         DNNL_ARG_DIFF_SCALE, DNNL_ARG_DIFF_SHIFT, DNNL_ARG_WORKSPACE, DNNL_ARG_SCRATCHPAD};
    for (const int id : {DNNL_ARG_SRC_0, DNNL_ARG_SRC_1, DNNL_ARG_SRC_2, DNNL_ARG_SRC_3, DNNL_ARG_DST_0, DNNL_ARG_DST_1,
                         DNNL_ARG_DST_2, DNNL_ARG_WEIGHTS_0, DNNL_ARG_WEIGHTS_1, DNNL_ARG_WEIGHTS_2, DNNL_ARG_WEIGHTS_3,
                         DNNL_ARG_BIAS}) {
        ids.push_back(id);
        if (problem.backward()) ids.push_back(id - DNNL_ARG_SRC + DNNL_ARG_DIFF_SRC);
    }
    if (problem.kind == "sum" || problem.kind == "concat")
        for (int index = 0; index < std::ssize(problem.tensors) - 1; ++index)
            ids.push_back(DNNL_ARG_MULTIPLE_SRC + index);
    if (problem.find({"wei_fused"}))
        ids.insert(ids.end(), {DNNL_ARG_ATTR_POST_OP_DW | DNNL_ARG_WEIGHTS, DNNL_ARG_ATTR_POST_OP_DW | DNNL_ARG_BIAS});
    // oneDNN answers with garbage if a post-op has no such operand.
    for (int index = 0; const std::string &post_op : problem.post_ops) {
        const int first = DNNL_ARG_ATTR_MULTIPLE_POST_OP(index++);
        if (post_op.starts_with("binary_")) ids.push_back(first | DNNL_ARG_SRC_1);
        if (post_op.starts_with("binary_select")) ids.push_back(first | DNNL_ARG_SRC_2);
    }
    Arguments arguments;
    for (const int id : ids)
        if (const Desc desc = FUNCTION(dnnl_primitive_desc_query_md)(pd, dnnl_query_exec_arg_md, id);
            !dims_of(desc).empty())
            arguments.push_back({id, allocate(desc)});
    return arguments;
}

void execute(const_dnnl_primitive_t primitive, const Arguments &arguments) {
    CALL(dnnl_primitive_execute, primitive, cpu_stream(), int(arguments.size()), arguments.data());
    CALL(dnnl_stream_wait, cpu_stream());
}

// Runs the forward pass on the backward one's inputs, and hands over what it leaves for that.
void run_forward(const_dnnl_primitive_desc_t pd, const Problem &problem, const Arguments &backward) {
    Arguments arguments = arguments_of(pd, problem);
    const auto shared = [&](int id) {
        const auto found = std::ranges::find(backward, id, &dnnl_exec_arg_t::arg);
        return found == backward.end() ? nullptr : found->memory;
    };
    for (dnnl_exec_arg_t &argument : arguments)
        if (argument.arg == DNNL_ARG_WORKSPACE && shared(argument.arg))
            argument.memory = shared(argument.arg);
        else if (argument.arg != DNNL_ARG_WORKSPACE && argument.arg != DNNL_ARG_SCRATCHPAD)
            shared(argument.arg) ? copy(shared(argument.arg), argument.memory) : fill(argument, true, 1);
    execute(MAKE(dnnl_primitive, dnnl_primitive_create, pd), arguments);
    for (auto [id, memory] : arguments)
        if (shared(id) && id != DNNL_ARG_WORKSPACE && id != DNNL_ARG_SCRATCHPAD) copy(memory, shared(id));
}

} // namespace

Job primitive_job(const Problem &problem) {
    Creator creator(problem);
    const Passes made = creator.create();
    if (problem.backward() != bool(made.backward)) fail(problem.kind, " has no pass named ", problem.pass);
    const auto pd = made.backward ? made.backward : made.forward;
    const auto primitive = MAKE(dnnl_primitive, dnnl_primitive_create, pd);
    Job job{.arguments = {}, .flops = made.flops, .creation_seconds = seconds_now() - creator.start};

    const char *implementation = nullptr;
    CALL(dnnl_primitive_desc_query, pd, dnnl_query_impl_info_str, 0, &implementation);
    job.implementation = implementation;
    job.arguments = arguments_of(pd, problem);
    std::ranges::copy(creator.attribute_arguments, std::back_inserter(job.arguments));
    job.run = [primitive](const Arguments &arguments) { execute(primitive, arguments); };
    const bool is_linear = problem.kind.ends_with("convolution") || problem.kind == "inner_product";
    if (made.backward && !is_linear)
        job.prepare = [=, arguments = job.arguments] { run_forward(made.forward, problem, arguments); };
    return job;
}

} // namespace spinel::tool
