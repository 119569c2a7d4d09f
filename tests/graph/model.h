// A graph with values for its inputs, which runs partition by partition.
#pragma once

#include <map>
#include <oneapi/dnnl/dnnl_graph.hpp>
#include <variant>

#include "support/tensor.h"

namespace spinel::test {

using Kind = dnnl::graph::op::kind;
using Attr = dnnl::graph::op::attr;
using Logical = dnnl::graph::logical_tensor;
using Policy = dnnl::graph::partition::policy;
using Settings = std::map<Attr, std::variant<float, std::vector<float>, int64_t, Dims, bool, std::string>>;
using Values = std::vector<double>; // in row-major order

struct Result {
    Dims dims;
    Values values;
};

class Model {
public:
    explicit Model(Random &random) : random_(random) {}

    /// Each returns the id of a tensor. Inputs and results get random layouts.
    size_t input(const Dims &dims, Values values, Type type = Type::f32, Logical::property_type property = {});
    /// Of multiples of 1/8 between `low` and `high`, or of integers.
    size_t random_input(const Dims &dims, double low = -1, double high = 1, Type type = Type::f32,
                        Logical::property_type property = {});
    /// The ids of further outputs follow that of the first.
    size_t add(Kind kind, const std::vector<size_t> &inputs, const Settings &settings = {}, Type type = Type::f32,
               int outputs = 1);

    std::vector<dnnl::graph::partition> partitions(Policy policy = Policy::fusion) const;
    /// The inputs, and the outputs of all partitions.
    std::map<size_t, Result> run(Policy policy = Policy::fusion);
    const Values &operator[](size_t input) const { return inputs_.at(input).values; }
    const std::string &description() const { return description_; }

    double row_major_chance = 0.5;

private:
    void run(const dnnl::graph::partition &partition, std::map<size_t, Result> &known);
    Logical logical(size_t id, const Desc &desc, size_t rank) const;
    Desc layout(size_t id, const Dims &dims);

    Random &random_;
    std::vector<Logical> tensors_;
    std::vector<dnnl::graph::op> ops_;
    std::map<size_t, Result> inputs_;
    std::string description_;
};

/// Within `tolerance` times the largest expected magnitude.
testing::AssertionResult are_close(const Values &actual, const Values &expected, double tolerance = 1e-5);

} // namespace spinel::test
