// Whole models with random weights. Images have their channels last.
#include <cmath>
#include <memory>
#include <ranges>

#include "bench/lines.hpp"
#include "bench/network.hpp"

namespace spinel::tool {
namespace {

using namespace lines;
using Memory = dnnl_memory_t;
constexpr int src = DNNL_ARG_SRC, dst = DNNL_ARG_DST, operand = DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1;

Dims dims_in(Memory memory) { return dims_of(desc_of(memory)); }

// Keeps the size of the values from layer to layer. Integer weights have it in their scales.
float gain_for(Dim terms, bool integers = false) { return (integers ? 12.f : 2.f) / std::sqrt(float(terms)); }

class Vision {
public:
    Vision(Network &network, std::string type, bool trains)
        : network_(network), type_(std::move(type)), trains_(trains) {}

    Memory resnet50(Memory x) {
        x = pooled(unit(x, 64, 7, 2, relu), "max", 3, 2);
        for (Dim width = 64; const int blocks : {3, 4, 6, 3}) {
            for (int block = 0; block < blocks; ++block) {
                const Dim stride = block == 0 && width > 64 ? 2 : 1;
                const Memory shortcut = block == 0 ? unit(x, 4 * width, 1, stride, "") : x;
                x = unit(unit(unit(x, width, 1, 1, relu), width, 3, stride, relu), 4 * width, 1, 1, relu, shortcut);
            }
            width *= 2;
        }
        return classified(x);
    }

    Memory mobilenet_v2(Memory x) {
        const std::string relu6 = "eltwise_clip:0:6";
        struct Stage {
            Dim width, blocks, stride;
        };
        x = unit(x, 32, 3, 2, relu6);
        for (const auto &[width, blocks, stride] :
             {Stage{16, 1, 1}, {24, 2, 2}, {32, 3, 2}, {64, 4, 2}, {96, 3, 1}, {160, 3, 2}, {320, 1, 1}})
            for (Dim block = 0; block < blocks; ++block) {
                const Memory wide = width == 16 ? x : unit(x, 6 * dims_in(x)[1], 1, 1, relu6);
                const Dim channels = dims_in(wide)[1];
                x = unit(unit(wide, channels, 3, block ? 1 : stride, relu6, nullptr, channels), width, 1, 1, "",
                         block ? x : nullptr);
            }
        return classified(unit(x, 1280, 1, 1, relu6));
    }

    // Every gradient of the weights, with the scores standing in for their own gradient.
    void add_backward_pass(Memory scores) {
        gradients_[scores] = scores;
        for (const auto &step : tape_ | std::views::reverse) step();
    }

private:
    inline static const std::string relu = "eltwise_relu";
    const char *pass() const { return trains_ ? "forward_training" : "forward_inference"; }
    Data data(Memory x, const char *own_pass) const { return {dims_in(x), "acdb", type_, own_pass}; }

    void contribute(Memory tensor, Memory gradient) {
        Memory &total = gradients_[tensor];
        total = total ? network_.add(data(tensor, "").binary("add", dims_in(tensor)),
                                     {{src, total}, {DNNL_ARG_SRC_1, gradient}})[dst]
                      : gradient;
    }
    // A backward pass reads what the forward one has read and written.
    void record(const Bound &forward, const std::string &line) {
        tape_.emplace_back([=, this, bound = forward]() mutable {
            bound[DNNL_ARG_DIFF_DST] = gradients_.at(forward.at(dst));
            if (Bound all = network_.add(line, bound); all.contains(DNNL_ARG_DIFF_SRC))
                contribute(forward.at(src), all[DNNL_ARG_DIFF_SRC]);
        });
    }
    Memory convolved(Convolution own, const Bound &bound) {
        const Bound all =
            network_.add(own, bound, gain_for(own.src[1] / own.groups * own.kernel * own.kernel, type_ == "u8"));
        own.pass = "backward_weights", record(all, own);
        if (own.src[1] > 3) own.pass = "backward_data", record(all, own);
        return all.at(dst);
    }
    Convolution convolution(Memory x, Dim outputs, Dim kernel, Dim stride, Dim groups) const {
        return {dims_in(x), outputs, kernel,
                stride,     groups,  {type_, type_ == "u8" ? "s8" : type_, type_},
                {"acdb"},   "",      "convolution_auto",
                pass()};
    }

    // A convolution with its batch norm, which inference has folded into the weights.
    Memory unit(Memory x, Dim outputs, Dim kernel, Dim stride, const std::string &activation, Memory shortcut = nullptr,
                Dim groups = 1) {
        Convolution own = convolution(x, outputs, kernel, stride, groups);
        if (!trains_) {
            own.post = !shortcut ? activation : activation.empty() ? "sum" : "sum+" + activation;
            return convolved(own, shortcut ? Bound{{src, x}, {dst, shortcut}} : Bound{{src, x}});
        }
        x = convolved(own, {{src, x}});
        const char *flags = shortcut || activation.empty() ? "CH" : "CHR";
        Bound all = network_.add(data(x, pass()).normalization("batch", flags), {{src, x}});
        record(all, data(x, "backward").normalization("batch", flags)), x = all[dst];
        if (!shortcut) return x;
        const Memory sum =
            network_.add(data(x, "").binary("add", dims_in(x)), {{src, x}, {DNNL_ARG_SRC_1, shortcut}})[dst];
        tape_.emplace_back([=, this] { contribute(x, gradients_.at(sum)), contribute(shortcut, gradients_.at(sum)); });
        all = network_.add(data(sum, pass()).eltwise("relu"), {{src, sum}});
        return record(all, data(sum, "backward_data").eltwise("relu")), all[dst];
    }

    Memory pooled(Memory x, const char *algorithm, Dim kernel, Dim stride) {
        const Bound all = network_.add(data(x, pass()).pooling(algorithm, kernel, stride), {{src, x}});
        return record(all, data(x, "backward_data").pooling(algorithm, kernel, stride)), all.at(dst);
    }
    Memory classified(Memory x) {
        x = pooled(x, "avg_exclude_padding", 7, 7);
        Convolution own = convolution(x, 1000, 1, 1, 1);
        return own.types.dst = "f32", convolved(own, {{src, x}});
    }

    Network &network_;
    std::string type_;
    bool trains_;
    std::vector<std::function<void()>> tape_;
    std::map<Memory, Memory> gradients_;
};

struct Transformer {
    // `post` may have one binary operand.
    Memory product(Memory x, Dim inputs, Dim outputs, const std::string &post = "", Memory other = nullptr) const {
        const Matmul own{tokens, outputs, inputs,        0, {"f32", int4 ? "s4" : "f32", "f32"}, "any",
                         !int4,  post,    int4 ? 128 : 0};
        return network.add(own, {{src, x}, {operand, other}}, int4 ? 1 : gain_for(inputs))[dst];
    }
    Memory normalized(Memory x, const char *flags) const {
        return network.add(Data{{tokens, width}}.normalization("layer", flags), {{src, x}})[dst];
    }
    // With `cached` keys and values, the new ones are computed but not appended.
    Memory attended(Memory x, Memory residual, const char *mask, Dim cached = 0) const {
        Bound sides;
        for (const int id : {DNNL_ARG_SRC_0, DNNL_ARG_SRC_1, DNNL_ARG_SRC_2}) sides[id] = product(x, width, width);
        if (cached) sides = {{src, sides[src]}};
        const std::string line =
            attention(1, width / 64, tokens, cached ? cached : tokens, 64, mask, cached ? "" : "acbd");
        return product(network.add(line, sides)[dst], width, width, add, residual);
    }

    Memory bert(Memory x) const {
        for (int layer = 0; layer < 12; ++layer) {
            x = normalized(attended(x, x, ""), "CH");
            x = normalized(product(product(x, width, 4 * width, "eltwise_gelu_erf"), 4 * width, width, add, x), "CH");
        }
        return x;
    }

    Memory llama(Memory x, Dim cached) const {
        constexpr Dim inner = 5632;
        for (int layer = 0; layer < 8; ++layer) {
            x = attended(normalized(x, "CM"), x, cached ? "" : "causal:top_left", cached);
            const Memory input = normalized(x, "CM"), gate = product(input, width, inner, "eltwise_swish:1");
            x = product(product(input, width, inner, "binary_mul:f32:3", gate), inner, width, add, x);
        }
        return x;
    }

    Network &network;
    Dim tokens, width;
    bool int4;
    const char *add = "binary_add:f32:3";
};

// Each run serves two requests, whose lengths are new but add up to the same. It creates all their primitives.
Job bert_job(const Dims &dims) {
    const Memory input = allocate(row_major("f32", {2 * dims[0], dims[1]})),
                 first_token = allocate(row_major("f32", {dims[1]}));
    Job job{{{src, input}, {dst, first_token}}};
    const auto parameters = std::make_shared<Arguments>();
    const auto serve = [=](Dim tokens) {
        Network network(*parameters);
        const Memory result = Transformer{network, tokens, dims[1], false}.bert(input);
        network.add(Data{{dims[1]}}.reorder("", "f32"), {{src, result}, {dst, first_token}});
        return network;
    };
    const Network usual = serve(dims[0]);
    job.flops = 2 * usual.flops, job.creation_seconds = usual.creation_seconds, job.parameters = *parameters;
    job.run = [=, turn = Dim{0}](const Arguments &) mutable {
        const Dim difference = 1 + turn++ * 7 % (dims[0] * 3 / 4);
        for (const Dim tokens : {dims[0] - difference, dims[0] + difference}) {
            const size_t kept = object_count();
            serve(tokens).run(), destroy_objects(kept);
        }
    };
    return job;
}

} // namespace

Job model_job(const Problem &problem) {
    const std::string name = problem.setting("alg");
    const Tensor input = problem.tensor({"src"});
    const Dims dims = problem.dims();
    const bool is_vision = name == "resnet50" || name == "mobilenet_v2";
    if (dims.size() != (is_vision ? 4 : 2) || dims[0] < 1 + (name == "bert_base"))
        fail("'", problem.shape, "' is no input for ", name);
    if (name == "bert_base") return bert_job(dims);

    Job job{{{src, allocate(describe(input, dims))}}};
    Network network(job.parameters);
    Memory x = job.arguments[0].memory;
    if (is_vision) {
        Vision vision(network, input.type, problem.pass == "forward_training");
        x = name == "resnet50" ? vision.resnet50(x) : vision.mobilenet_v2(x);
        if (problem.pass == "forward_training") vision.add_backward_pass(x);
    } else if (name == "llama_int4") {
        x = Transformer{network, dims[0], dims[1], true}.llama(x, dims[0] == 1 ? 512 : 0);
    } else {
        fail("'", name, "' is not a known model");
    }
    job.arguments.push_back({dst, x}), job.flops = network.flops, job.creation_seconds = network.creation_seconds;
    job.run = [network](const Arguments &) { network.run(); };
    return job;
}

} // namespace spinel::tool
