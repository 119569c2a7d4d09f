// The primitives. Each function checks its arguments, settles format `any`, and returns the operation.
#pragma once

#include "core/primitive.hpp"

namespace spinel::ops {

// What every primitive is created with.
struct Request {
    const Engine &engine;
    const Attributes &attributes;
    dnnl_prop_kind_t pass = dnnl_prop_kind_undef;
    const Operation *hint = nullptr; // the forward pass of a backward one

    bool forward() const { return one_of(pass, dnnl_forward_training, dnnl_forward_inference); }
};

using Desc = const MemoryDesc &;
using Descs = std::span<const MemoryDesc *const>;

// The post-ops apply to alpha * src * weights + bias + beta * dst.
Operation matmul(const Request &, Desc src, Desc weights, Desc bias, Desc dst, double alpha = 1, double beta = 0);
Operation reorder(const Request &, Desc src, Desc dst);
Operation concat(const Request &, Descs sources, int axis, Desc dst);
Operation sum(const Request &, Descs sources, const float *scales, Desc dst);
Operation binary(const Request &, dnnl_alg_kind_t algorithm, Desc src0, Desc src1, Desc condition, Desc dst);
Operation reduction(const Request &, dnnl_alg_kind_t algorithm, Desc src, Desc dst, float p, float epsilon);

// From here on, a backward pass gives the gradients in the places of the tensors that it computes or starts from.

Operation shuffle(const Request &, Desc src, Desc dst, int axis, Dim group);
// `data` is the forward tensor that a backward pass reads.
Operation eltwise(const Request &, const EltwisePostOp &function, Desc src, Desc dst, Desc data);
Operation softmax(const Request &, dnnl_alg_kind_t algorithm, Desc src, Desc dst, Desc data, int axis);
Operation prelu_forward(const Request &, Desc src, Desc weights, Desc dst);
Operation prelu_backward(const Request &, Desc src, Desc weights, Desc diff_src, Desc diff_weights, Desc diff_dst);
Operation lrn(const Request &, dnnl_alg_kind_t algorithm, Desc src, Desc dst, Desc data, Dim size, float alpha,
              float beta, float k);
Operation resampling(const Request &, dnnl_alg_kind_t algorithm, const float *factors, Desc src, Desc dst);

struct Normalization {
    dnnl_primitive_kind_t kind;
    float epsilon;
    unsigned flags;
    Dim groups = 1;
    MemoryDesc statistics{};
    DataType parameter_type = dnnl_f32, gradient_type = dnnl_f32;
};
Operation normalization(const Request &, const Normalization &, Desc src, Desc dst, Desc data);

// One value for each spatial axis. Without dilations the taps are adjacent, and the right padding equals the left.
struct Sliding {
    const Dim *strides, *dilations, *padding_l, *padding_r;
};
Operation pooling(const Request &, dnnl_alg_kind_t algorithm, Desc src, Desc dst, const Dim *kernel, const Sliding &);
// Also deconvolution and inner product, which takes no algorithm and does not slide.
Operation convolution(const Request &, dnnl_primitive_kind_t kind, dnnl_alg_kind_t algorithm, Desc src, Desc weights,
                      Desc bias, Desc dst, const Sliding &);

struct Recurrence {
    dnnl_alg_kind_t cell;
    dnnl_rnn_direction_t direction;
    unsigned flags;
    EltwisePostOp activation{};
};
// The tensors go by their execution arguments.
Operation rnn(const Request &, const Recurrence &, std::span<const Argument> tensors);

} // namespace spinel::ops
