// A primitive, as a verbose line describes it.
#pragma once

#include "core/error.hpp"
#include "core/primitive.hpp"
#include "core/verbose.hpp"

namespace spinel {

inline bool traces(Verbose topic, const PrimitiveDesc &pd) {
    return may_be_verbose(topic) && is_verbose(topic, dnnl_prim_kind2str(pd.operation.kind), "primitive");
}

// The fields from the engine to the problem. `arguments` are the operation's, with any run-time values filled in.
std::string trace_of(const PrimitiveDesc &pd, std::span<const Argument> arguments, const char *implementation);

// A tensor's field, such as src:f32:a:blocked:acdb::f0. `chosen` says whether it had format `any`.
std::string tensor_field(const std::string &name, const MemoryDesc &desc, bool chosen);
std::string attributes_field(const Attributes &attributes, std::span<const Argument> arguments);
// As 2x3x4, with * for a run-time value.
std::string dims_field(Shape dims);
// A bit for each axis whose extent is not 1.
int mask_of(const MemoryDesc &desc);

// Joins the parts that are not empty.
inline void append(std::string &field, const char *separator, const std::string &part) {
    field += field.empty() || part.empty() ? part : separator + part;
}

} // namespace spinel
