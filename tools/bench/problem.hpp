// One operation, as oneDNN's verbose mode describes it.
#pragma once

#include <optional>

#include "text.hpp"

namespace spinel::tool {

struct Tensor {
    std::string name, type;
    bool any = false; // whether the library chose its layout
    std::string format = "blocked";
    std::string tag{}; // empty for row-major
    Dims strides{};    // empty where it is dense
    int mask = 0;      // a bit for each axis along which a bias varies
};

struct Problem {
    // From the fields that an Entry keeps. Throws with the cause if they are malformed.
    explicit Problem(const std::string &fields);

    bool backward() const { return pass.starts_with("backward"); }
    std::vector<Tensor> all(const std::string &name) const;
    // The first that has one of the names. Only `find` takes its absence.
    std::optional<Tensor> find(std::initializer_list<std::string> names) const;
    Tensor tensor(std::initializer_list<std::string> names) const;
    const std::string &setting(const std::string &name) const;

    // Of a shape such as 2x3:3x4.
    Dims dims(size_t index = 0) const;
    // Of one such as mb2ic16_ih7oh7.
    bool has(const std::string &key) const { return sizes.contains(key); }
    Dim size(const std::string &key) const;
    // The sizes that follow `letter`, for those of the axes d, h and w that the problem has.
    Dims spatial(char letter) const;

    // A short form, for tables.
    std::string label() const;
    // The relative error that the narrowest type explains.
    double tolerance() const;

    std::string kind, pass, shape;
    std::vector<Tensor> tensors;
    std::vector<std::string> post_ops;
    std::map<std::string, std::string> attributes, settings;
    std::map<std::string, double> sizes;
};

} // namespace spinel::tool
