// What the functions that create primitive descriptors share.
#pragma once

#include "api/arguments.hpp"
#include "ops/ops.hpp"

namespace spinel::api {

// A pass as the caller gave it, with the values that the function allows.
struct Pass {
    int given = dnnl_prop_kind_undef;
    dnnl_prop_kind_t first = dnnl_prop_kind_undef, second = first;
    const_dnnl_primitive_desc_t hint = nullptr;
};
inline Pass forward(const dnnl_prop_kind_t &pass) { return {raw(pass), dnnl_forward_training, dnnl_forward_inference}; }
inline Pass backward(const_dnnl_primitive_desc_t hint, dnnl_prop_kind_t pass = dnnl_backward_data) {
    return {pass, pass, pass, hint};
}
inline Pass either_backward(const_dnnl_primitive_desc_t hint, const dnnl_prop_kind_t &pass) {
    return {raw(pass), dnnl_backward, dnnl_backward_data, hint};
}

dnnl_status_t create(const char *function, dnnl_primitive_desc_t *pd, Engine *engine, const Attributes *attributes,
                     const Pass &pass, FunctionRef<Operation(const ops::Request &)> make,
                     Engine *dst_engine = nullptr) noexcept;

// A tensor whose shape and strides are known.
const MemoryDesc &known_tensor(const MemoryDesc *desc, const char *name);
inline const MemoryDesc &optional_tensor(const MemoryDesc *desc, const char *name) {
    return desc ? known_tensor(desc, name) : absent_desc;
}
inline dnnl_alg_kind_t known(const dnnl_alg_kind_t &algorithm) {
    return enumerator(algorithm, "the algorithm", dnnl_softmax_log);
}

} // namespace spinel::api

// For the bodies of those functions, whose parameters have these names.
#define SPINEL_CREATE(pass, operation) \
    return create(__func__, pd, engine, attr, pass, [&](const ops::Request &request) { return operation; })
#define SPINEL_TENSOR(name) known_tensor(name, #name)
#define SPINEL_OPTIONAL(name) optional_tensor(name, #name)
