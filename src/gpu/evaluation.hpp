// Prints an Expression at the points of a patch.
#pragma once

#include "gpu/writer.hpp"

namespace spinel::gpu {

inline DataType arithmetic_of(const Expression &expression) { return expression.needs_f64() ? dnnl_f64 : dnnl_f32; }
// (values - zero point) * scale, as the last node.
Expression dequantized(const Contract::Side &side);
// An operation other than a random one. Its arguments are names, and a fold joins two.
Text formula(Op op, std::span<const Text> arguments, DataType arithmetic);

class Evaluation {
public:
    Evaluation(Writer &writer, const Expression &expression, Patch patch, DataType arithmetic)
        : writer_(writer), expression_(expression), patch_(std::move(patch)), arithmetic_(arithmetic) {}
    Evaluation(Writer &writer, const Expression &expression, Patch patch)
        : Evaluation(writer, expression, std::move(patch), arithmetic_of(expression)) {}

    // Supplies a node, or the inputs from a pseudo-buffer: a value for each point, or one for all.
    void give_node(int node, Texts values) { given_[node] = std::move(values); }
    void give(int buffer, const Texts &values);
    // Starts the loads that a node needs, or that the outputs do.
    void fetch(int node);
    void fetch();

    Texts values(int node);
    // A node's values as elements of `type`. A copy keeps its bits.
    Texts words(int node, DataType type, const Access &access);
    void store(const Expression::Output &output);
    // Stores all outputs, where `valid` holds.
    void store(const Text &valid);

    const Patch &patch() const { return patch_; }

private:
    std::vector<int> needed(int node) const;
    Text drawn(const Expression::Node &node, const Text &argument, const Point &point);

    Writer &writer_;
    const Expression &expression_;
    Patch patch_;
    DataType arithmetic_;
    std::map<int, Texts> given_;
};

} // namespace spinel::gpu
