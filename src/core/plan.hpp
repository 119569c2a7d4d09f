// What a primitive asks of a device: a list of steps, each in one of the kernel forms.
#pragma once

#include <variant>

#include "core/expression.hpp"

namespace spinel {

// Evaluates an expression at every point of a box.
struct Map {
    std::vector<Range> ranges;
    Expression expression;
};

// A Map whose expression may fold values over some axes, and use the results at every point of those axes.
struct Reduce {
    std::vector<Range> ranges;
    unsigned reduced_axes; // a bit for each
    Expression expression;
};

// A batch of matrix products, each sum passed through an epilogue.
struct Contract {
    // A side's value is (values - zero_point) * scale. Its layouts have the batch axes, then M or N, then K.
    struct Side {
        Operand values;
        Operand scale{}, zero_point{}; // optional
        Operand group_sums{};          // optional: the sums of `values` over groups along K, known in advance
    };

    Dims batch;
    Dim m = 0, n = 0, k = 0;
    Side a, b;
    int precision = 24;  // significant bits of f32 values that the products must keep
    Expression epilogue; // over the batch axes, M and N; it reads Operand::accumulator

    // s32 sums are exact.
    DataType accumulator_type() const {
        if (a.values.type == dnnl_f64 || b.values.type == dnnl_f64) return dnnl_f64;
        const auto integral = [](const Side &side) { return is_integer(side.values.type) && !side.scale; };
        return integral(a) && integral(b) ? dnnl_s32 : dnnl_f32;
    }
};

using Step = std::variant<Map, Reduce, Contract>;

// Buffers are numbered: first the caller's arguments, then one scratch buffer that the steps share.
struct Plan {
    int argument_count = 0;
    Dim scratch_bytes = 0;
    std::vector<Step> steps;

    // A new row-major tensor in the scratch buffer.
    Operand temporary(std::span<const Dim> extents, DataType type);
};

std::vector<Range> whole(std::span<const Dim> extents);

} // namespace spinel
