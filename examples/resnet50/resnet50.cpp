// Classifies a photograph with pretrained ResNet-50 (v1.5). Uses only the oneDNN API.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <cxxopts.hpp>
#include <dnnl.hpp>

#include "inputs.hpp"

namespace {

using dnnl::algorithm;
using dnnl::memory;
using Dim = memory::dim;
using Tag = memory::format_tag;

constexpr auto engine_kind = dnnl::engine::kind::cpu;
constexpr auto inference = dnnl::prop_kind::forward_inference;

memory::desc f32(const memory::dims &dims, Tag tag = Tag::any) { return {dims, memory::data_type::f32, tag}; }

// Builds every primitive and prepares the weights once; `logits` then only executes.
class ResNet50 {
public:
    ResNet50(const Safetensors &checkpoint, algorithm convolution_algorithm)
        : checkpoint_(checkpoint), convolution_algorithm_(convolution_algorithm) {
        memory x = convolution(input_, "conv1", "bn1", {.channels = 64, .kernel = 7, .stride = 2});
        x = pool(x, algorithm::pooling_max, /*kernel=*/3, /*stride=*/2, /*padding=*/1);
        constexpr int blocks_in_stage[] = {3, 4, 6, 3};
        for (int stage = 0; stage < 4; ++stage)
            for (int block = 0; block < blocks_in_stage[stage]; ++block) x = bottleneck(x, stage, block);
        x = pool(x, algorithm::pooling_avg_exclude_padding, /*kernel=*/7, /*stride=*/1, /*padding=*/0);
        output_ = in_layout(classifier(x), f32({1, classes}, Tag::nc));
    }

    std::vector<float> logits(const std::vector<float> &pixels) {
        write(pixels, input_);
        for (const auto &[primitive, arguments] : steps_) primitive.execute(stream_, arguments);
        stream_.wait();
        auto *mapped = output_.map_data<float>();
        std::vector<float> result(mapped, mapped + classes);
        output_.unmap_data(mapped);
        return result;
    }

private:
    using Arguments = std::unordered_map<int, memory>;

    struct Layer {
        Dim channels, kernel = 1, stride = 1;
        bool relu = true;
        memory residual = {}; // added before the relu, and overwritten
    };

    memory bottleneck(const memory &x, int stage, int block) {
        const std::string name = "layer" + std::to_string(stage + 1) + "." + std::to_string(block) + ".";
        const Dim narrow = 64 << stage, wide = 4 * narrow, stride = stage > 0 && block == 0 ? 2 : 1;
        memory shortcut = x;
        if (block == 0)
            shortcut = convolution(x, name + "downsample.0", name + "downsample.1",
                                   {.channels = wide, .stride = stride, .relu = false});
        memory y = convolution(x, name + "conv1", name + "bn1", {.channels = narrow});
        y = convolution(y, name + "conv2", name + "bn2", {.channels = narrow, .kernel = 3, .stride = stride});
        return convolution(y, name + "conv3", name + "bn3", {.channels = wide, .residual = shortcut});
    }

    // Convolution, batch norm, residual sum and relu as one primitive.
    memory convolution(const memory &src, const std::string &name, const std::string &norm, const Layer &layer) {
        const memory::dims src_dims = src.get_desc().get_dims();
        const memory::dims weight_dims{layer.channels, src_dims[1], layer.kernel, layer.kernel};
        const Dim padding = layer.kernel / 2, side = src_dims[2] / layer.stride;
        std::vector<float> weights = checkpoint_.tensor(name + ".weight", weight_dims);
        const std::vector<float> bias = fold_batch_norm(norm, layer.channels, weights);

        dnnl::post_ops post_ops;
        if (layer.residual) post_ops.append_sum();
        if (layer.relu) post_ops.append_eltwise(algorithm::eltwise_relu, 0, 0);
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(post_ops);
        const dnnl::convolution_forward::primitive_desc plan(
            engine_, inference, convolution_algorithm_, f32(src_dims), f32(weight_dims), f32({layer.channels}),
            f32({1, layer.channels, side, side}), {layer.stride, layer.stride}, {padding, padding}, {padding, padding},
            attributes);

        memory dst = layer.residual ? in_layout(layer.residual, plan.dst_desc()) : memory(plan.dst_desc(), engine_);
        add(dnnl::convolution_forward(plan), {{DNNL_ARG_SRC, in_layout(src, plan.src_desc())},
                                              {DNNL_ARG_WEIGHTS, constant(weights, Tag::oihw, plan.weights_desc())},
                                              {DNNL_ARG_BIAS, constant(bias, Tag::x, plan.bias_desc())},
                                              {DNNL_ARG_DST, dst}});
        return dst;
    }

    // Scales each output channel's weights, and returns the bias that completes the batch norm.
    std::vector<float> fold_batch_norm(const std::string &name, Dim channels, std::vector<float> &weights) const {
        constexpr double epsilon = 1e-5;
        const auto read = [&](const char *field) { return checkpoint_.tensor(name + field, {channels}); };
        const auto gain = read(".weight"), mean = read(".running_mean"), variance = read(".running_var");
        std::vector<float> bias = read(".bias");
        if (std::ranges::min(variance) < 0) fail(name + ".running_var", "damaged weights: a variance is negative");
        const Dim per_channel = weights.size() / channels;
        for (Dim channel = 0; channel < channels; ++channel) {
            const double scale = gain[channel] / std::sqrt(variance[channel] + epsilon);
            for (Dim i = 0; i < per_channel; ++i) weights[channel * per_channel + i] *= scale;
            bias[channel] -= mean[channel] * scale;
        }
        return bias;
    }

    memory pool(const memory &src, algorithm kind, Dim kernel, Dim stride, Dim padding) {
        memory::dims dims = src.get_desc().get_dims();
        dims[2] = dims[3] = (dims[2] + 2 * padding - kernel) / stride + 1;
        const dnnl::pooling_forward::primitive_desc plan(engine_, inference, kind, src.get_desc(), f32(dims),
                                                         {stride, stride}, {kernel, kernel}, /*dilation=*/{0, 0},
                                                         {padding, padding}, {padding, padding});
        memory dst(plan.dst_desc(), engine_);
        add(dnnl::pooling_forward(plan), {{DNNL_ARG_SRC, src}, {DNNL_ARG_DST, dst}});
        return dst;
    }

    memory classifier(const memory &src) {
        const Dim features = src.get_desc().get_dims()[1];
        const auto weights = checkpoint_.tensor("fc.weight", {classes, features});
        const auto bias = checkpoint_.tensor("fc.bias", {classes});
        const dnnl::inner_product_forward::primitive_desc plan(engine_, inference, f32({1, features, 1, 1}),
                                                               f32({classes, features, 1, 1}), f32({classes}),
                                                               f32({1, classes}));
        memory dst(plan.dst_desc(), engine_);
        add(dnnl::inner_product_forward(plan), {{DNNL_ARG_SRC, in_layout(src, plan.src_desc())},
                                                {DNNL_ARG_WEIGHTS, constant(weights, Tag::oihw, plan.weights_desc())},
                                                {DNNL_ARG_BIAS, constant(bias, Tag::x, plan.bias_desc())},
                                                {DNNL_ARG_DST, dst}});
        return dst;
    }

    // Adds a reorder to the network unless the activations already have the layout.
    memory in_layout(const memory &src, const memory::desc &layout) {
        if (src.get_desc() == layout) return src;
        memory dst(layout, engine_);
        add(dnnl::reorder(src, dst), {{DNNL_ARG_FROM, src}, {DNNL_ARG_TO, dst}});
        return dst;
    }

    // Copies values to the engine and reorders them now, once.
    memory constant(const std::vector<float> &values, Tag order, const memory::desc &layout) {
        memory plain(f32(layout.get_dims(), order), engine_), result(layout, engine_);
        write(values, plain);
        dnnl::reorder(plain, result).execute(stream_, plain, result);
        stream_.wait();
        return result;
    }

    static void write(const std::vector<float> &values, const memory &dst) {
        auto *mapped = dst.map_data<float>();
        std::ranges::copy(values, mapped);
        dst.unmap_data(mapped);
    }

    void add(const dnnl::primitive &primitive, Arguments arguments) {
        steps_.emplace_back(primitive, std::move(arguments));
    }

    const Safetensors &checkpoint_;
    algorithm convolution_algorithm_;
    dnnl::engine engine_{engine_kind, 0};
    dnnl::stream stream_{engine_};
    memory input_{f32({1, colors, image_side, image_side}, Tag::nhwc), engine_}, output_;
    std::vector<std::pair<dnnl::primitive, Arguments>> steps_;
};

void print_top_five(const std::vector<float> &logits, const std::vector<std::string> &labels) {
    std::vector<int> ranking(classes);
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, [&](int a, int b) { return logits[a] > logits[b]; });
    double total = 0;
    for (float logit : logits) total += std::exp(logit - logits[ranking[0]]);
    for (int i = 0; i < 5; ++i)
        std::printf("%6.2f%%  %s\n", 100 * std::exp(logits[ranking[i]] - logits[ranking[0]]) / total,
                    labels[ranking[i]].c_str());
}

void print_time(ResNet50 &model, const std::vector<float> &pixels, int runs) {
    std::vector<double> times(runs);
    for (double &time : times) {
        const auto start = std::chrono::steady_clock::now();
        model.logits(pixels);
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    std::printf("%.2f ms per image (median of %d; fastest %.2f ms)\n", times[runs / 2], runs, times[0]);
}

void save(const std::vector<float> &values, const std::string &path) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float));
    if (!file.flush()) fail(path, std::strerror(errno));
}

} // namespace

int main(int argc, char **argv) try {
    const auto text = [] { return cxxopts::value<std::string>(); };
    cxxopts::Options options("resnet50", "Classifies a JPEG or PNG photograph with ResNet-50.");
    options.add_options("", {{"weights", "", text()},
                             {"labels", "", text()},
                             {"photo", "", text()},
                             {"algorithm", "convolution algorithm", text()->default_value("auto"), "auto|direct"},
                             {"runs", "number of timed runs", cxxopts::value<int>()->default_value("20"), "N"},
                             {"logits", "write the logits as raw f32", text(), "FILE"},
                             {"pixels", "write the network's input as raw f32, NHWC", text(), "FILE"},
                             {"h,help", "show this text"}});
    options.positional_help("WEIGHTS LABELS PHOTO").parse_positional({"weights", "labels", "photo"});
    const auto arguments = options.parse(argc, argv);
    if (arguments.count("help")) return std::fputs(options.help().c_str(), stdout) < 0;
    if (!arguments.count("photo") || !arguments.unmatched().empty())
        throw std::runtime_error("expected WEIGHTS LABELS PHOTO; see --help");
    const auto option = [&](const char *name) { return arguments[name].as<std::string>(); };
    const bool direct = option("algorithm") == "direct";
    if (!direct && option("algorithm") != "auto") fail("--algorithm", "must be auto or direct");
    const int runs = arguments["runs"].as<int>();
    if (runs < 1) fail("--runs", "must be at least 1");

    const auto pixels = read_photo(option("photo"));
    const auto labels = read_labels(option("labels"));
    const Safetensors checkpoint(option("weights"));
    ResNet50 model(checkpoint, direct ? algorithm::convolution_direct : algorithm::convolution_auto);

    const auto logits = model.logits(pixels); // also warms up
    if (arguments.count("pixels")) save(pixels, option("pixels"));
    if (arguments.count("logits")) save(logits, option("logits"));
    print_top_five(logits, labels);
    print_time(model, pixels, runs);
} catch (const std::exception &error) {
    std::fprintf(stderr, "resnet50: %s\n", error.what());
    return 1;
}
