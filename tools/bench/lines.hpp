// Problems for the built-in workloads, spelled as in a log. An empty layout is row-major.
#pragma once

#include "text.hpp"

namespace spinel::tool::lines {

struct Types {
    std::string src = "f32", weights = src, dst = src;
};
struct Layouts {
    std::string data = "any", weights = "any";
};

std::string tensor(const std::string &name, const std::string &type, const std::string &layout);
std::string line(const std::string &kind, const std::string &pass, const std::vector<std::string> &tensors,
                 const std::string &attributes, const std::string &settings, const std::string &shape);
std::string post_ops(const std::string &list);
// Such as mb1ic3ih8iw8.
std::string image_shape(const Dims &dims);

std::string gemm(Dim m, Dim n, Dim k, const std::string &orders = "NN", const std::string &type = "f32");

struct Matmul {
    Dim m, n, k, batch = 0;
    Types types{};
    std::string weights = "any";
    bool bias = false;
    std::string post{};
    Dim group = 0; // along K, of the scales of weights that are decompressed
    operator std::string() const;
};

// The kernel is as wide along every axis.
struct Convolution {
    Dims src;
    Dim outputs, kernel, stride = 1, groups = 1;
    Types types{};
    Layouts layouts{};
    std::string post{}, algorithm = "convolution_direct", pass = "forward_inference";
    Dim dilation = 0;
    operator std::string() const;
};

// What takes one tensor and gives another.
struct Data {
    Dims dims;
    std::string layout{}, type = "f32", pass = "forward_inference";

    std::string eltwise(const std::string &function) const;
    std::string softmax(int axis, const std::string &algorithm = "softmax_accurate") const;
    std::string normalization(const std::string &kind, const std::string &flags, Dim groups = 0) const;
    std::string pooling(const std::string &algorithm, Dim kernel, Dim stride) const;
    std::string resampling(const std::string &algorithm, double factor) const;
    std::string reduction(const std::string &algorithm, const Dims &result) const;
    std::string binary(const std::string &algorithm, const Dims &other, const std::string &post = "") const;
    std::string reorder(const std::string &to_layout, const std::string &to_type) const;
    // The tensors of a line, with `gradient` only in a backward pass.
    std::vector<std::string> named(std::vector<std::string> names, const char *gradient = nullptr) const;
};

std::string attention(Dim batch, Dim heads, Dim queries, Dim keys, Dim width, const std::string &mask = "",
                      const std::string &layout = "");
std::string rnn(const std::string &cell, Dim steps, Dim batch, Dim channels,
                const std::string &pass = "forward_inference");

} // namespace spinel::tool::lines
