#include "support/arguments.h"

#include <algorithm>

namespace spinel::test {
namespace {

/// PReLU weights are dense, with axis 1 innermost.
Desc prelu_weights(const Dims &dims) {
    Dims strides(dims.size(), 1);
    int64_t stride = dims[1];
    for (size_t axis = dims.size(); axis-- > 2; stride *= dims[axis]) strides[axis] = stride;
    strides[0] = stride;
    return {dims, Type::f32, strides};
}

} // namespace

Tensor &Arguments::add(int argument, const Desc &desc) {
    Tensor &tensor = tensors_.insert_or_assign(argument, Tensor(desc, random_)).first->second;
    memories_[argument] = tensor.memory();
    return tensor;
}

Tensor &Arguments::add_input(int argument, const Desc &desc) {
    Tensor &tensor = add(argument, desc);
    tensor.fill(random_, data_);
    return tensor;
}

Tensor &Arguments::add_output(int argument, const Desc &desc) {
    outputs_.push_back(argument);
    return add(argument, desc);
}

void Arguments::add_shared(int argument, const Tensor &tensor) {
    outputs_.push_back(argument);
    memories_[argument] = tensors_.insert_or_assign(argument, tensor).first->second.memory();
}

dnnl::memory Arguments::add_opaque(int argument, const Desc &desc) {
    const GuardedBuffer &buffer = opaque_.emplace_back(desc.get_size(), true);
    return memories_[argument] = test_memory(desc, buffer.handle());
}

void Arguments::move_to_host(int argument) {
    const Tensor &tensor = tensors_.at(argument);
    dnnl_memory_t scalar = nullptr;
    dnnl::error::wrap_c_api(
        dnnl_memory_create_host_scalar(&scalar, Desc::host_scalar(tensor.type()).get(), tensor.data()),
        "could not create a host scalar");
    memories_[argument].reset(scalar);
}

void Arguments::add_scalar(int argument, Type type, uint64_t bits, bool on_host) {
    add(argument, row_major({1}, type)).set_bits(0, bits);
    if (on_host) move_to_host(argument);
}

void Arguments::add_scales(int argument, const Quantization &scales) {
    const Desc desc = row_major(scales.shape(tensors_.at(argument).dims()), scales.type);
    if (scales.is_dynamic()) {
        add_output(DNNL_ARG_ATTR_SCALES | argument, desc);
        return;
    }
    // The scales of 8-bit integers bring them near 1, so that activations and narrow outputs do not just saturate.
    const Type type = tensors_.at(argument).type();
    const double size = is_integer(type) && bits_of(type) == 8 ? 1.0 / 64 : 1;
    add(DNNL_ARG_ATTR_SCALES | argument, desc).fill(random_, [&] {
        return data_ == Data::small_integers ? random_.pick({0.5, 1.0, 2.0}) : size * random_.real(0.5, 2);
    });
    if (scales.on_host) move_to_host(DNNL_ARG_ATTR_SCALES | argument);
}

void Arguments::add_post_op(int index, const PostOp &op) {
    const int base = DNNL_ARG_ATTR_MULTIPLE_POST_OP(index);
    Tensor &dst = tensors_.at(DNNL_ARG_DST);
    if (op.kind == PostOp::Kind::sum) dst.fill(random_, data_);
    if (op.kind == PostOp::Kind::prelu) add_input(base | DNNL_ARG_WEIGHTS, prelu_weights(masked(dst.dims(), op.mask)));
    if (op.kind == PostOp::Kind::binary) add_input(base | DNNL_ARG_SRC_1, op.operand);
    if (!op.condition.is_zero()) {
        add(base | DNNL_ARG_SRC_2, op.condition).fill(random_, [&] { return random_.pick({0, 0, 1, -3}); });
    }
}

void Arguments::add_dropout(const Dropout &dropout) {
    add_scalar(DNNL_ARG_ATTR_DROPOUT_PROBABILITY, Type::f32, encode(Type::f32, dropout.probability), dropout.on_host);
    add_scalar(DNNL_ARG_ATTR_DROPOUT_SEED, dropout.seed_type, dropout.seed, dropout.on_host);
    if (dropout.use_offset) add_scalar(DNNL_ARG_ATTR_DROPOUT_OFFSET, Type::s64, dropout.offset, dropout.on_host);
    if (!dropout.mask.is_zero()) add_output(DNNL_ARG_ATTR_DROPOUT_MASK, dropout.mask);
}

void Arguments::add_attributes(const Attributes &attributes) {
    for (const auto &[argument, scales] : attributes.scales) add_scales(argument, scales);
    for (const auto &[argument, q] : attributes.zero_points) {
        const Tensor &tensor = tensors_.at(argument);
        const int64_t limit = data_ == Data::small_integers ? 4 : bits_of(tensor.type()) == 4 ? 8 : 128;
        add(DNNL_ARG_ATTR_ZERO_POINTS | argument, row_major(q.shape(tensor.dims()), q.type)).fill(random_, [&] {
            return random_.integer(lowest(q.type) < 0 ? -limit : 0, limit);
        });
        if (q.on_host) move_to_host(DNNL_ARG_ATTR_ZERO_POINTS | argument);
    }
    for (const auto &[argument, q] : attributes.reductions) {
        const Tensor &tensor = tensors_.at(argument);
        const Dims shape = q.shape(tensor.dims());
        const std::vector<int64_t> group_of = covering_positions(shape, tensor.dims());
        std::vector<double> sums(volume(shape));
        for (int64_t i = 0; i < tensor.size(); ++i) sums[group_of[i]] += tensor[i];
        add(DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS | argument, row_major(shape, q.type)).assign([&](int64_t i) {
            return sums[i];
        });
    }
    for (int i = 0; i < std::ssize(attributes.post_ops); ++i) add_post_op(i, attributes.post_ops[i]);
    if (attributes.dropout.enabled) add_dropout(attributes.dropout);
    if (attributes.rounding_seed) add_scalar(DNNL_ARG_ATTR_ROUNDING_SEED, Type::s32, *attributes.rounding_seed, false);
}

std::vector<double> Arguments::dequantize(int argument, bool magnitudes) const {
    const Tensor &tensor = tensors_.at(argument);
    std::vector<double> x = tensor.values();
    if (magnitudes) std::ranges::transform(x, x.begin(), [](double value) { return std::abs(value); });
    if (has(DNNL_ARG_ATTR_ZERO_POINTS | argument)) {
        const std::vector<double> zeros = tensors_.at(DNNL_ARG_ATTR_ZERO_POINTS | argument).values(tensor.dims());
        for (size_t i = 0; i < x.size(); ++i) x[i] += magnitudes ? std::abs(zeros[i]) : -zeros[i];
    }
    if (has(DNNL_ARG_ATTR_SCALES | argument)) {
        const std::vector<double> scales = tensors_.at(DNNL_ARG_ATTR_SCALES | argument).values(tensor.dims());
        for (size_t i = 0; i < x.size(); ++i) x[i] *= scales[i];
    }
    return x;
}

std::vector<double> Arguments::dequantized(int argument) const { return dequantize(argument, false); }
std::vector<double> Arguments::dequantized_magnitudes(int argument) const { return dequantize(argument, true); }

testing::AssertionResult Arguments::surroundings_intact() const {
    for (const int argument : outputs_) {
        if (auto result = tensors_.at(argument).surroundings_intact(); !result) return result;
    }
    if (std::ranges::all_of(opaque_, &GuardedBuffer::margins_untouched)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "a write before packed weights or a scratchpad";
}

} // namespace spinel::test
