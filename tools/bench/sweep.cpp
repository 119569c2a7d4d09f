// Random problems with the shapes, types and layouts that models have.
#include <random>

#include "bench/lines.hpp"
#include "bench/suites.hpp"
#include "bench/tensors.hpp"

namespace spinel::tool {
namespace {

using namespace lines;
using Word = std::string;

// Each choice is a statement or an element of a braced list, so a seed means the same to every compiler.
class Sweep {
public:
    explicit Sweep(unsigned seed) : bits_(seed) {}

    Word next() {
        static constexpr std::pair<Word (Sweep::*)(), int> shares[] = {
            {&Sweep::convolution, 20},  {&Sweep::matmul, 14},   {&Sweep::gemm, 6},          {&Sweep::microkernel, 3},
            {&Sweep::inner_product, 4}, {&Sweep::attention, 4}, {&Sweep::rnn, 3},           {&Sweep::eltwise, 7},
            {&Sweep::binary, 6},        {&Sweep::softmax, 5},   {&Sweep::normalization, 9}, {&Sweep::pooling, 5},
            {&Sweep::resampling, 3},    {&Sweep::reduction, 3}, {&Sweep::reorder, 6},       {&Sweep::others, 5}};
        for (Dim place = below(103); const auto &[draw, share] : shares) {
            place -= share;
            if (place >= 0) continue;
            for (;;)
                if (Word problem = (this->*draw)(); !problem.empty()) return problem;
        }
        return {};
    }

private:
    // A problem past these is drawn again.
    static constexpr double most_multiplies = 1e9, most_elements = 2e7;

    Dim below(Dim count) { return Dim(bits_() % count); }
    bool one_in(Dim count) { return below(count) == 0; }
    Dim size(std::initializer_list<Dim> choices) { return choices.begin()[below(Dim(choices.size()))]; }
    Word word(std::initializer_list<const char *> choices) { return choices.begin()[below(Dim(choices.size()))]; }

    Dim batch() { return size({1, 1, 1, 1, 2, 4, 8, 16, 32}); }
    Dim channels() {
        return size({16, 24, 32, 40, 48, 64, 64, 96, 128, 128, 144, 192, 256, 256, 320, 384, 512, 672, 1024, 2048});
    }
    Dim features() {
        return size({32, 64, 96, 128, 256, 384, 512, 768, 1000, 1024, 1280, 1536, 2048, 3072, 4096, 5632});
    }
    Dim rows() {
        return one_in(3) ? 1 + below(600) : size({1, 1, 2, 4, 8, 16, 32, 64, 128, 197, 256, 512, 1024, 4096});
    }
    Word forward_or(const char *backward) { return one_in(4) ? backward : "forward_inference"; }
    Word activation() {
        return word(
            {"", "", "eltwise_relu", "eltwise_gelu_erf", "eltwise_swish:1", "sum+eltwise_relu", "eltwise_clip:0:6"});
    }

    Dims image_dims() {
        const Dim side = size({7, 7, 10, 14, 14, 16, 20, 28, 28, 32, 40, 56, 64, 80, 112, 160}),
                  rank = size({3, 4, 4, 4, 4, 4, 4, 4, 4, 5});
        Dims dims{batch(), channels()};
        dims.resize(rank, rank == 3 ? side * size({4, 25}) : side);
        if (rank == 5) dims[2] = size({4, 8, 16});
        if (rank == 4 && one_in(5)) dims[3] += side / 3;
        return volume(dims) > most_elements / 2 ? image_dims() : dims;
    }
    static Word channels_last(const Dims &dims) { return 'a' + Word("cde", dims.size() - 2) + 'b'; }
    Word layout_of(const Dims &dims) {
        const Dim choice = below(5);
        return choice < 2 ? "" : choice < 4 ? channels_last(dims) : "aB" + Word("cde", dims.size() - 2) + "8b";
    }
    Data image(const char *backward = nullptr) {
        const Dims dims = image_dims();
        return {dims, layout_of(dims), one_in(12) ? "bf16" : "f32", backward ? forward_or(backward) : "undef"};
    }
    Data matrix(const char *backward = nullptr) {
        return {{rows(), features()}, "", one_in(12) ? "bf16" : "f32", backward ? forward_or(backward) : "undef"};
    }
    Data either(const char *backward = nullptr) { return one_in(2) ? image(backward) : matrix(backward); }
    Types product_types() {
        return one_in(8) ? Types{word({"u8", "u8", "s8"}), "s8", word({"u8", "f32"})}
                         : Types{one_in(16) ? "bf16" : "f32"};
    }

    Word convolution() {
        Convolution own{image_dims(), channels(), size({1, 1, 1, 3, 3, 3, 3, 5}), size({1, 1, 1, 2})};
        if (one_in(12)) {
            own.src[1] = 3, own.outputs = size({16, 32, 64}), own.kernel = size({3, 7}), own.stride = 2;
            own.src.back() *= 2, own.src[own.src.size() == 4 ? 2 : 0] *= 2;
        } else if (one_in(5)) {
            own.groups = own.outputs = own.src[1], own.kernel = size({3, 3, 3, 5, 7});
        } else if (one_in(12)) {
            own.groups = size({2, 4, 8}), own.outputs = own.src[1];
        }
        own.types = product_types();
        const Dim choice = below(5);
        own.layouts = choice < 2 ? Layouts{} : choice < 4 ? Layouts{channels_last(own.src)} : Layouts{"", ""};
        if (own.kernel == 3 && own.stride == 1 && one_in(10)) own.dilation = size({1, 3});
        if (own.types.weights != "s8" && one_in(4)) own.pass = word({"backward_data", "backward_weights"});
        if (own.pass == "forward_inference") own.post = activation();
        if (one_in(4)) own.algorithm = "convolution_auto";
        const bool reversed = own.groups == 1 && one_in(14);
        if (reversed)
            own.algorithm = "deconvolution_direct", own.kernel = size({2, 4}), own.stride = 2, own.dilation = 0;
        const double axes = double(own.src.size() - 2), outputs = volume(masked(own.src, ~2)) * double(own.outputs);
        const double multiplies = outputs * double(own.src[1]) / double(own.groups)
                                  * std::pow(double(own.kernel) / double(reversed ? 1 : own.stride), axes);
        return multiplies > most_multiplies || outputs > most_elements / 2 ? "" : Word(own);
    }

    Word matmul() {
        Matmul own{rows(),    features(),  features(), 0, product_types(), word({"any", "any", "ab", "ba"}),
                   one_in(2), activation()};
        if (one_in(5)) {
            own = {rows(), 0, size({32, 64, 128}), size({8, 12, 32, 96}), own.types, "acb"};
            own.n = one_in(2) ? own.m : rows();
            if (one_in(2)) std::swap(own.n, own.k), own.weights = "abc";
        } else if (own.types.src == "f32" && own.k % 128 == 0 && one_in(4)) {
            own.types.weights = word({"s4", "u4", "s8"}), own.group = size({32, 128, own.k}),
            own.m = size({1, 1, 2, 4, 16, 64});
        }
        const double count = double(std::max<Dim>(own.batch, 1));
        return count * volume({own.m, own.n, own.k}) > most_multiplies ? "" : Word(own);
    }

    Word gemm() {
        const auto side = [&] { return one_in(2) ? 1 + below(size({16, 100, 500})) : features(); };
        const Dims sides{side(), side(), side()};
        const Word orders = word({"NN", "NN", "NT", "NT", "TN", "TT"}), type = one_in(8) ? "u8" : "f32";
        return volume(sides) > most_multiplies ? "" : lines::gemm(sides[0], sides[1], sides[2], orders, type);
    }

    Word microkernel() {
        const Dims sides{size({1, 1, 2, 4, 9, 16}), one_in(3) ? 1 + below(64) : size({4, 8, 16, 32, 64}),
                         size({16, 32, 48, 64}), size({16, 32, 64, 128, 256})};
        const bool bytes = one_in(8);
        return line(
            "brgemm", "undef",
            {tensor("src", bytes ? "u8" : "f32", ""), tensor("wei", bytes ? "s8" : "f32", ""),
             tensor("dst", bytes ? "s32" : "f32", "")},
            "", "",
            join(Dims{sides[0], sides[1], sides[3]}, "x") + ':' + join(Dims{sides[0], sides[3], sides[2]}, "x"));
    }

    Word inner_product() {
        const Dims sides{rows(), features(), features()};
        const Word pass = word({"forward_inference", "forward_inference", "backward_data", "backward_weights"}),
                   weights = word({"any", ""});
        if (volume(sides) > most_multiplies) return "";
        return line("inner_product", pass,
                    {tensor("src", "f32", ""), tensor("wei", "f32", weights), tensor("bia", "f32", ""),
                     tensor("dst", "f32", "")},
                    "", "", text("mb", sides[0], "ic", sides[1], "oc", sides[2]));
    }

    Word attention() {
        const Dim keys = std::max<Dim>(rows(), 16);
        const Dims sizes{batch(), size({4, 8, 12, 16, 32}), one_in(3) ? 1 : keys, keys, size({32, 64, 64, 80, 128})};
        const Word mask = sizes[2] == 1 ? word({"", "1d"}) : word({"", "", "1d", "2d", "causal:top_left"});
        if (volume(sizes) > most_multiplies / 4 || volume(masked(sizes, ~4)) > most_elements) return "";
        return lines::attention(sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], mask);
    }

    Word rnn() {
        const Word cell = word({"vanilla_lstm", "vanilla_lstm", "vanilla_gru", "lbr_gru", "vanilla_rnn"}),
                   pass = forward_or("backward");
        const Dims sizes{size({1, 10, 25, 50, 100}), batch(), size({64, 128, 200, 256, 512, 1024})};
        return 8 * volume(sizes) * double(sizes[2]) > most_multiplies
                   ? ""
                   : lines::rnn(cell, sizes[0], sizes[1], sizes[2], pass);
    }

    Word eltwise() {
        const Data data = either("backward_data");
        return data.eltwise(word({"relu", "relu", "gelu_erf", "gelu_tanh", "swish", "tanh", "logistic", "exp",
                                  "hardswish", "clip", "elu", "mish", "soft_relu"}));
    }

    Word binary() {
        const Data data = either();
        const Dims other = masked(data.dims, int(size({-1, -1, -1, 2, 2, 3, ~2, 0})));
        const Word algorithm = word({"add", "add", "mul", "sub", "div", "max"});
        return data.binary(algorithm, other, word({"", "", "eltwise_relu"}));
    }

    Word softmax() {
        Data data = one_in(4) ? image("backward_data") : matrix("backward_data");
        if (data.dims.size() == 2 && one_in(2))
            data.dims = one_in(3) ? Dims{batch(), size({32000, 50257, 128256})}
                                  : Dims{12 * data.dims[0], std::max<Dim>(rows(), 8)};
        return volume(data.dims) > most_elements ? "" : data.softmax(1, one_in(6) ? "softmax_log" : "softmax_accurate");
    }

    Word normalization() {
        const Word kind = word({"layer", "layer", "batch", "batch", "group"});
        Data data = kind == "layer" ? matrix("backward") : image("backward");
        if (kind == "group") return data.normalization(kind, "CH", data.dims[1] % 32 ? 8 : 32);
        if (kind == "layer") return data.normalization(kind, data.pass == "backward" ? "CH" : word({"CH", "CH", "CM"}));
        if (data.pass != "backward" && one_in(2)) data.pass = "forward_training";
        return data.normalization(kind, data.pass == "forward_inference" ? word({"GCH", "GCHR"}) : word({"CH", "CHR"}));
    }

    Word pooling() {
        const Data data = image("backward_data");
        const Dim kernel = size({2, 3, 3}), stride = kernel == 2 ? 2 : size({1, 2});
        return data.pooling(word({"max", "max", "avg_exclude_padding", "avg_include_padding"}), kernel, stride);
    }

    Word resampling() {
        const Data data = image("backward_data");
        const Word algorithm = word({"nearest", "linear"});
        return volume(data.dims) > most_elements / 16 ? ""
                                                      : data.resampling(algorithm, double(size({1, 3, 4, 4, 4})) / 2);
    }

    Word reduction() {
        const Data data = either();
        const Dims result = masked(data.dims, int(data.dims.size() == 2 ? size({1, 1, 2, 0}) : size({3, 3, 2, ~2})));
        return result == data.dims ? "" : data.reduction(word({"sum", "mean", "mean", "max", "norm_lp_sum"}), result);
    }

    Word reorder() {
        Data data = either();
        const Word layout = data.dims.size() == 2 ? word({"", "ba"}) : layout_of(data.dims);
        Word type = one_in(2) && layout != data.layout ? "f32" : word({"bf16", "f16", "s8", "u8"});
        if (data.type = "f32"; one_in(2)) std::swap(type, data.type);
        return data.reorder(layout, type);
    }

    Word others() {
        const Word kind = word({"concat", "concat", "sum", "prelu", "shuffle", "lrn"});
        const Data data = image(kind == "concat" || kind == "sum" ? nullptr
                                : kind == "prelu"                 ? "backward"
                                                                  : "backward_data");
        const Word dims = join(data.dims, "x");
        if (kind == "concat")
            return line(kind, data.pass, data.named({"src", "src", "dst"}), "", "axis:1", dims + ':' + dims);
        if (kind == "sum") return line(kind, data.pass, data.named({"src", "src", "dst"}), "", "", dims);
        if (kind == "shuffle")
            return line(kind, data.pass, data.named({"data"}), "", text("axis:1 group:", size({2, 4, 8})), dims);
        if (kind == "prelu")
            return line(kind, data.pass, data.named({"data", "wei"}, "diff_wei"), "", "",
                        dims + ':' + join(masked(data.dims, 2), "x"));
        if (volume(data.dims) > most_elements / 16) return "";
        return line(kind, data.pass, data.named({"data"}), "", "alg:lrn_across_channels",
                    image_shape(data.dims) + "ls5beta0.75");
    }

    std::mt19937 bits_;
};

} // namespace

Workload sweep(unsigned seed, unsigned count) {
    if (count == 0 || count > 1000000) fail("--count is ", count, "; expected 1 to 1000000");
    Workload workload{text("sweep ", seed), std::vector<Entry>(count)};
    Sweep random(seed);
    for (Entry &entry : workload.entries) entry.problem = random.next();
    return workload;
}

} // namespace spinel::tool
