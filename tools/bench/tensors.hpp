// Descriptors and memory in the loaded library, with the same values in every library.
#pragma once

#include "bench/problem.hpp"
#include "library.hpp"

namespace spinel::tool {

using Desc = const_dnnl_memory_desc_t;
using Arguments = std::vector<dnnl_exec_arg_t>;

dnnl_engine_t cpu_engine();
dnnl_stream_t cpu_stream();
// Makes that stream, and the BLAS calls, run on a threadpool. It must come first.
void use_threadpool(int threads);
// Null if there is none.
void *threadpool();

double volume(const Dims &dims);
// `dims`, with 1 along the axes that `mask` leaves out.
Dims masked(Dims dims, int mask);

// Null for an absent tensor.
Desc describe(const std::optional<Tensor> &tensor, const Dims &dims);
// In the logged layout, even if the library chose that.
Desc describe_exactly(Tensor tensor, const Dims &dims);
Desc row_major(const std::string &type, const Dims &dims);
Dims dims_of(Desc desc);
Dims strides_of(Desc desc);
Desc desc_of(dnnl_memory_t memory);

dnnl_memory_t allocate(Desc desc);
void *data_of(dnnl_memory_t memory);
std::function<void()> copier(dnnl_memory_t from, dnnl_memory_t to);
inline void copy(dnnl_memory_t from, dnnl_memory_t to) { copier(from, to)(); }
// The values follow from the argument's number and the seed. oneDNN's int8 sums may saturate, or lose the lowest bit of
// the weights, unless they are `tame`. `size` multiplies floating-point values and the scales of weights.
void fill(const dnnl_exec_arg_t &argument, bool tame, float size, size_t seed = 0);
// In row-major order.
void append_values(dnnl_memory_t memory, std::vector<float> &values);

} // namespace spinel::tool
