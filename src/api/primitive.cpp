// Primitives.

#include "core/primitive.hpp"

#include "api/arguments.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

[[noreturn]] void refuse_cache_blob() {
    fail(dnnl_unimplemented, "a CPU engine has no cache blobs, because its kernels are compiled ahead of time");
}

} // namespace

dnnl_status_t dnnl_primitive_create(dnnl_primitive_t *primitive, const_dnnl_primitive_desc_t pd) {
    return guard(__func__, [&] { hand_over(primitive, "primitive", deref(pd, "pd")); });
}

dnnl_status_t dnnl_primitive_destroy(dnnl_primitive_t primitive) { return destroy(primitive); }

dnnl_status_t dnnl_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                                     const dnnl_exec_arg_t *args) {
    return guard(__func__, [&] {
        const auto arguments = nargs > 0 ? std::span(not_null(args, "args"), nargs) : std::span(args, 0);
        deref(primitive, "primitive").execute(deref(stream, "stream"), arguments);
    });
}

dnnl_status_t dnnl_primitive_get_primitive_desc(const_dnnl_primitive_t primitive, const_dnnl_primitive_desc_t *pd) {
    return guard(__func__, [&] { deref(pd, "pd") = &deref(primitive, "primitive").desc; });
}

dnnl_status_t dnnl_primitive_get_cache_blob(const_dnnl_primitive_t primitive, size_t *size, uint8_t * /*cache_blob*/) {
    return guard(__func__, [&] {
        not_null(primitive, "primitive"), not_null(size, "size");
        refuse_cache_blob();
    });
}

dnnl_status_t dnnl_primitive_create_from_cache_blob(dnnl_primitive_t *primitive, const_dnnl_primitive_desc_t pd,
                                                    size_t size, const uint8_t *cache_blob) {
    return guard(__func__, [&] {
        not_null(primitive, "primitive"), not_null(pd, "pd"), not_null(cache_blob, "cache_blob");
        require(size != 0, "size is 0; a cache blob is never empty");
        refuse_cache_blob();
    });
}
