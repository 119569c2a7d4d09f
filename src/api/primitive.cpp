// Primitives.

#include "core/primitive.hpp"

#include "api/arguments.hpp"
#include "core/trace.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

const Program &cached_program(const PrimitiveDesc &pd) {
    require_support(pd.engine->kind() != dnnl_cpu,
                    "a CPU engine has no cache blobs, because its kernels are compiled ahead of time");
    require_support(pd.executable.has_value(), "a primitive with run-time dimensions or strides has no cache blob");
    return *pd.executable->program;
}

// The printed time includes that of the descriptor, where most of the work is.
void prepare(const PrimitiveDesc &pd, std::span<const uint8_t> cache_blob) {
    const bool printed = traces(Verbose::create, pd);
    const double start = printed ? milliseconds_now() - pd.milliseconds : 0;
    if (pd.executable) pd.executable->program->prepare(cache_blob);
    if (!printed) return;
    print_timed(start, [&] {
        return text("primitive,create:", cache_blob.empty() ? "cache_miss," : "persistent_cache_hit,",
                    trace_of(pd, pd.operation.arguments, pd.implementation()));
    });
}

} // namespace

dnnl_status_t dnnl_primitive_create(dnnl_primitive_t *primitive, const_dnnl_primitive_desc_t pd) {
    return guard(__func__, [&] {
        not_null(primitive, "primitive");
        prepare(*deref(pd, "pd").shared, {});
        hand_over(primitive, "primitive", *pd);
    });
}

dnnl_status_t dnnl_primitive_destroy(dnnl_primitive_t primitive) { return destroy(primitive); }

dnnl_status_t dnnl_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                     const dnnl_exec_arg_t *args) {
    return guard(__func__,
                 [&] { deref(primitive, "primitive").execute(deref(stream, "stream"), listed(nargs, args, "args")); });
}

dnnl_status_t dnnl_primitive_get_primitive_desc(const_dnnl_primitive_t primitive, const_dnnl_primitive_desc_t *pd) {
    return guard(__func__, [&] { deref(pd, "pd") = &deref(primitive, "primitive").desc; });
}

dnnl_status_t dnnl_primitive_get_cache_blob(const_dnnl_primitive_t primitive, size_t *size, uint8_t *cache_blob) {
    return guard(__func__, [&] {
        not_null(primitive, "primitive"), not_null(size, "size");
        const Bytes blob = cached_program(*primitive->desc.shared).cache_blob();
        if (cache_blob) {
            require(*size >= blob.size(), "size is ", *size, "; expected at least ", blob.size());
            std::ranges::copy(blob, cache_blob);
        }
        *size = blob.size();
    });
}

dnnl_status_t dnnl_primitive_create_from_cache_blob(dnnl_primitive_t *primitive, const_dnnl_primitive_desc_t pd,
                                                    size_t size, const uint8_t *cache_blob) {
    return guard(__func__, [&] {
        not_null(primitive, "primitive"), not_null(pd, "pd"), not_null(cache_blob, "cache_blob");
        require(size != 0, "size is 0; a cache blob is never empty");
        cached_program(*pd->shared), prepare(*pd->shared, {cache_blob, size});
        hand_over(primitive, "primitive", *pd);
    });
}
