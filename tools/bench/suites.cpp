// Operations from common models, by family.
#include "bench/suites.hpp"

#include "bench/lines.hpp"

namespace spinel::tool {
namespace {

using namespace lines;

Workload suite(const char *name, const std::vector<std::string> &problems) {
    Workload workload{name, {}};
    for (const std::string &problem : problems) workload.entries.push_back({problem});
    return workload;
}

Workload models() {
    const auto model = [](const char *name, const char *type, const char *shape,
                          const char *pass = "forward_inference") {
        return line("model", pass, {tensor("src", type, dims_from(shape).size() == 4 ? "acdb" : "")}, "",
                    text("alg:", name), shape);
    };
    return suite("models",
                 {model("resnet50", "f32", "1x3x224x224"), model("resnet50", "f32", "8x3x224x224"),
                  model("resnet50", "u8", "1x3x224x224"), model("resnet50", "f32", "4x3x224x224", "forward_training"),
                  model("mobilenet_v2", "f32", "1x3x224x224"), model("bert_base", "f32", "128x768"),
                  model("llama_int4", "f32", "128x2048"), model("llama_int4", "f32", "1x2048")});
}

} // namespace

std::vector<Workload> fixed_suites() {
    const Types int8{"u8", "s8", "u8"}, f32;
    const Layouts nhwc{"acdb"}, nchw{"", ""}, any;
    const std::string relu = "eltwise_relu", gelu = "eltwise_gelu_erf", direct = "convolution_direct",
                      automatic = "convolution_auto";
    return {
        suite("large-products", {gemm(1536, 1536, 1536), gemm(1024, 2304, 768, "NT"), gemm(768, 3072, 512, "TN"),
                                 Matmul{512, 4096, 1024, 0, f32, "any", true, gelu},
                                 Matmul{256, 2048, 5632, 0, f32, "ba"}, Matmul{512, 512, 64, 16, f32, "acb"}}),
        suite("small-products", {gemm(6, 6, 6), gemm(24, 24, 24), gemm(32, 64, 32, "NT"), gemm(64, 96, 192),
                                 Matmul{4, 64, 64, 0, f32, "any", true, relu}, Matmul{1, 512, 128, 0, f32, "any", true},
                                 Matmul{32, 2, 768, 0, f32, "ba"}, Matmul{16, 16, 32, 96, f32, "abc"}}),
        suite("decoding",
              {Matmul{1, 5632, 2048, 0, f32, "ba"}, Matmul{2, 3072, 3072, 0, f32, "ab"}, Matmul{8, 2048, 5632},
               Matmul{1, 8192, 2048, 0, {"f32", "f16", "f32"}},
               Matmul{.m = 1, .n = 8192, .k = 2048, .types = {"f32", "s8", "f32"}, .group = 2048},
               Matmul{.m = 1, .n = 8192, .k = 3072, .types = {"f32", "s4", "f32"}, .group = 128},
               Matmul{.m = 4, .n = 2560, .k = 2560, .types = {"f32", "u4", "f32"}, .weights = "ba", .group = 64}}),
        suite("int8", {gemm(768, 768, 768, "NN", "u8"), Matmul{256, 768, 3072, 0, {"u8", "s8", "f32"}, "any", true},
                       Convolution{{1, 128, 28, 28}, 128, 3, 1, 1, int8, any, relu},
                       Convolution{{1, 1024, 14, 14}, 256, 1, 1, 1, int8, any, relu},
                       Convolution{{1, 192, 28, 28}, 192, 3, 1, 192, int8, any, relu}}),
        suite("convolution",
              {Convolution{{4, 3, 224, 224}, 64, 7, 2, 1, f32, any, relu},
               Convolution{{1, 128, 28, 28}, 128, 3, 1, 1, f32, any, relu},
               Convolution{{4, 256, 14, 14}, 1024, 1, 1, 1, f32, nhwc, "sum+" + relu},
               Convolution{{1, 192, 28, 28}, 192, 3, 1, 192, f32, nhwc},
               Convolution{{1, 384, 14, 14}, 384, 7, 1, 384, f32, nhwc},
               Convolution{{1, 256, 28, 28}, 256, 3, 1, 32, f32, nhwc}, Convolution{{1, 16, 24, 48, 48}, 32, 3},
               Convolution{{1, 256, 16, 16}, 128, 4, 2, 1, f32, any, "", "deconvolution_direct"}}),
        suite("convolution-auto", {Convolution{{1, 128, 56, 56}, 128, 3, 1, 1, f32, any, relu, automatic},
                                   Convolution{{4, 64, 112, 112}, 64, 3, 1, 1, f32, nhwc, "", automatic},
                                   Convolution{{16, 256, 14, 14}, 256, 3, 1, 1, f32, any, relu, automatic},
                                   Convolution{{1, 640, 32, 32}, 640, 3, 1, 1, f32, nhwc, "", automatic}}),
        suite("convolution-nchw", {Convolution{{1, 3, 320, 320}, 16, 3, 2, 1, f32, nchw},
                                   Convolution{{1, 128, 28, 28}, 128, 3, 1, 1, f32, nchw},
                                   Convolution{{1, 192, 28, 28}, 192, 3, 1, 192, f32, nchw},
                                   Convolution{{1, 128, 1500}, 512, 3, 1, 1, f32, nchw, gelu}}),
        suite("training", {Convolution{{8, 128, 28, 28}, 128, 3, 1, 1, f32, any, "", direct, "backward_data"},
                           Convolution{{8, 128, 28, 28}, 128, 3, 1, 1, f32, any, "", direct, "backward_weights"},
                           Convolution{{8, 64, 56, 56}, 128, 3, 2, 1, f32, nhwc, "", direct, "backward_data"},
                           Convolution{{8, 512, 28, 28}, 128, 1, 1, 1, f32, nhwc, "", direct, "backward_weights"},
                           Convolution{{8, 384, 14, 14}, 384, 3, 1, 384, f32, nhwc, "", direct, "backward_weights"},
                           Data{{8, 128, 28, 28}, "acdb", "f32", "forward_training"}.normalization("batch", "CH"),
                           Data{{8, 128, 28, 28}, "", "f32", "backward"}.normalization("batch", "CH")}),
        suite("attention",
              {attention(1, 12, 512, 512, 64, "1d"), attention(1, 16, 1, 4096, 128), attention(8, 12, 197, 197, 64),
               attention(64, 3, 49, 49, 32), attention(1, 12, 768, 768, 64, "causal:top_left")}),
        suite("rnn",
              {rnn("vanilla_lstm", 64, 1, 512), rnn("vanilla_lstm", 25, 64, 256), rnn("vanilla_gru", 80, 8, 192)}),
        suite("tensors",
              {Data{{512, 4096}}.eltwise("gelu_erf"), Data{{32, 256}}.eltwise("relu"),
               Data{{256, 5632}}.eltwise("swish"), Data{{4, 256, 28, 28}}.binary("add", {1, 256, 1, 1}),
               Data{{16, 512, 512}}.softmax(2), Data{{1, 50257}}.softmax(1), Data{{2, 19, 256, 256}}.softmax(1),
               Data{{512, 1024}}.normalization("layer", "CH"), Data{{1, 640, 32, 32}}.normalization("group", "CH", 32),
               Data{{4, 64, 112, 112}, "acdb"}.pooling("max", 3, 2), Data{{1, 128, 40, 40}}.resampling("linear", 2),
               Data{{512, 1024}}.reduction("mean", {512, 1}), Data{{4, 256, 28, 28}}.reorder("acdb", "f32"),
               Data{{1, 3, 640, 640}, "acdb", "u8"}.reorder("abcd", "f32")})};
}

Workload suite_named(const std::string &name, unsigned seed, unsigned count) {
    if (name == "models") return models();
    if (name == "sweep") return sweep(seed, count);
    for (const Workload &own : fixed_suites())
        if (own.name == name) return own;
    fail("'", name, "' is not a suite; expected ", suite_names());
}

std::string suite_names() {
    std::string names;
    for (const Workload &own : fixed_suites()) names += own.name + ", ";
    return names + "models, sweep";
}

} // namespace spinel::tool
