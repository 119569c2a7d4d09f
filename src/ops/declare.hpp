// What most primitives do at creation.
#pragma once

#include "core/error.hpp"
#include "ops/ops.hpp"

namespace spinel::ops {

constexpr int src_id = DNNL_ARG_SRC, weights_id = DNNL_ARG_WEIGHTS, bias_id = DNNL_ARG_BIAS, dst_id = DNNL_ARG_DST;

using Lowering = std::function<void(const Operation &, Plan &)>;

constexpr int gradient_of(int id) { return id - DNNL_ARG_SRC + DNNL_ARG_DIFF_SRC; }

constexpr int id_of(int id, bool gradient) { return gradient ? gradient_of(id) : id; }

// An operation with no arguments yet.
Operation begin(const Request &request, dnnl_primitive_kind_t kind, Lowering lower);
// Checks the attributes and declares their arguments. Only an operation with a dst takes post-ops.
Operation complete(Operation operation, std::initializer_list<int> quantization = {});

// `desc`, or if its format is `any`, the layout of the first model that has one, or else row-major.
MemoryDesc settled(const MemoryDesc &desc, std::initializer_list<const MemoryDesc *> models = {});
// Row-major but for the channels, axis 1, which come last.
MemoryDesc channels_last(Shape dims, DataType type);

void require_shape(ArgumentName name, const MemoryDesc &desc, Shape expected);
void require_rank(ArgumentName name, const MemoryDesc &desc, int least, int most);
void require_axis(int axis, const MemoryDesc &desc);

// Declares src and dst of a forward pass, or diff_src and diff_dst of a backward one, with matching layouts.
// `data` is a forward tensor that the backward pass reads.
void declare_ends(Operation &operation, const Request &request, const MemoryDesc &src, const MemoryDesc &dst,
                  const MemoryDesc &data = absent_desc);
// The same for tensors of one shape.
void declare_equal_ends(Operation &operation, const Request &request, const MemoryDesc &src, const MemoryDesc &dst,
                        int data_id = 0, const MemoryDesc &data = absent_desc);

// The workspace that the forward pass writes, which a backward pass takes from its hint where it has one.
void declare_workspace(Operation &operation, const Request &request, const MemoryDesc &desc);

} // namespace spinel::ops
