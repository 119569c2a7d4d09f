// The operands of one execution, with those that its attributes call for.
#pragma once

#include <unordered_map>

#include "support/attributes.h"
#include "support/tensor.h"

namespace spinel::test {

class Arguments {
public:
    explicit Arguments(Random &random, Data data) : random_(random.bits()), data_(data) {}

    Tensor &add_input(int argument, const Desc &desc);
    Tensor &add_output(int argument, const Desc &desc);
    /// Adds a tensor that shares its memory with another argument, or another execution.
    void add_shared(int argument, const Tensor &tensor);
    /// Adds all that the attributes read or write. The tensors that they apply to must be there already.
    void add_attributes(const Attributes &attributes);
    /// Adds memory that only the library understands, such as packed weights or a scratchpad.
    dnnl::memory add_opaque(int argument, const Desc &desc);

    bool has(int argument) const { return tensors_.contains(argument); }
    Tensor &operator[](int argument) { return tensors_.at(argument); }
    const Tensor &operator[](int argument) const { return tensors_.at(argument); }
    const std::unordered_map<int, dnnl::memory> &memories() const { return memories_; }

    /// The values of a tensor, as scale * (value - zero point).
    std::vector<double> dequantized(int argument) const;
    /// The size of the terms in that, scale * (|value| + |zero point|), which rounding errors follow.
    std::vector<double> dequantized_magnitudes(int argument) const;

    /// Whether every output has zero padding and nothing written around it.
    testing::AssertionResult surroundings_intact() const;

private:
    Tensor &add(int argument, const Desc &desc);
    void add_scales(int argument, const Quantization &scales);
    void add_scalar(int argument, Type type, uint64_t bits, bool on_host);
    void add_post_op(int index, const PostOp &op);
    void add_dropout(const Dropout &dropout);
    void move_to_host(int argument);
    std::vector<double> dequantize(int argument, bool magnitudes) const;

    Random random_;
    Data data_;
    std::map<int, Tensor> tensors_;
    std::vector<GuardedBuffer> opaque_;
    std::vector<int> outputs_;
    std::unordered_map<int, dnnl::memory> memories_;
};

} // namespace spinel::test
