// The functions that create primitive descriptors, one for each operation.

#include "api/arguments.hpp"
#include "ops/ops.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

Attributes or_default(const Attributes *attributes) { return attributes ? *attributes : Attributes{}; }

std::shared_ptr<PrimitiveDesc> describe(Operation operation, Engine &engine) {
    return std::make_shared<PrimitiveDesc>(std::move(operation), engine.shared_from_this());
}

} // namespace

dnnl_status_t dnnl_matmul_primitive_desc_create(dnnl_primitive_desc_t *pd, dnnl_engine_t engine,
                                                const_dnnl_memory_desc_t src, const_dnnl_memory_desc_t weights,
                                                const_dnnl_memory_desc_t bias, const_dnnl_memory_desc_t dst,
                                                const_dnnl_primitive_attr_t attr) {
    return guard(__func__, [&] {
        Operation matmul = ops::matmul(deref(engine, "engine"), deref(src, "src"), deref(weights, "weights"),
                                       or_absent(bias), deref(dst, "dst"), or_default(attr));
        hand_over(pd, "pd", dnnl_primitive_desc{describe(std::move(matmul), *engine)});
    });
}

dnnl_status_t dnnl_reorder_primitive_desc_create(dnnl_primitive_desc_t *pd, const_dnnl_memory_desc_t src,
                                                 dnnl_engine_t src_engine, const_dnnl_memory_desc_t dst,
                                                 dnnl_engine_t dst_engine, const_dnnl_primitive_attr_t attr) {
    return guard(__func__, [&] {
        Engine &from = deref(src_engine, "src_engine"), &to = deref(dst_engine, "dst_engine");
        const auto reorder = describe(ops::reorder(deref(src, "src"), deref(dst, "dst"), or_default(attr)), from);
        reorder->dst_engine = to.shared_from_this();
        hand_over(pd, "pd", dnnl_primitive_desc{reorder});
    });
}
