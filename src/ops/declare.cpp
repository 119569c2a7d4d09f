#include "ops/declare.hpp"

#include "ops/epilogue.hpp"
#include "ops/quantization.hpp"

namespace spinel::ops {

Operation begin(const Request &request, dnnl_primitive_kind_t kind, Lowering lower) {
    Operation operation{kind, request.attributes, {}, {}, std::move(lower)};
    operation.arguments.reserve(4);
    if (request.pass != dnnl_prop_kind_undef) operation.parameters.emplace_back(dnnl_query_prop_kind, request.pass);
    return operation;
}

Operation complete(Operation operation, std::initializer_list<int> quantization) {
    const Argument *dst = operation.find(DNNL_ARG_DST);
    const bool forward = dst && dst->output;
    require_support(forward || (operation.attributes.post_ops.entries.empty() && !operation.attributes.dropout),
                    "a backward pass takes no post-ops or dropout");
    declare_quantization(operation, forward ? quantization : std::initializer_list<int>());
    if (forward) declare_epilogue(operation);
    return operation;
}

MemoryDesc settled(const MemoryDesc &desc, std::initializer_list<const MemoryDesc *> models) {
    if (!is_any(desc)) return desc;
    for (const MemoryDesc *model : models)
        if (model->format == dnnl_blocked && model->rank == desc.rank)
            return desc_like(shape_of(desc), desc.type, *model);
    return plain_desc(shape_of(desc), desc.type);
}

MemoryDesc channels_last(Shape dims, DataType type) {
    std::vector<int> order;
    for (int axis = 0; axis < std::ssize(dims); ++axis)
        if (axis != 1) order.push_back(axis);
    order.push_back(1);
    return blocked_desc(dims, type, order);
}

void require_shape(ArgumentName name, const MemoryDesc &desc, Shape expected) {
    require(std::ranges::equal(shape_of(desc), expected), name, " is ", extents_of(desc), "; expected ",
            Extents{expected});
}

void require_rank(ArgumentName name, const MemoryDesc &desc, int least, int most) {
    require(desc.rank >= least && desc.rank <= most, name, " has ", desc.rank, " dimensions; expected ", least, " to ",
            most);
}

void require_axis(int axis, const MemoryDesc &desc) {
    require(axis >= 0 && axis < desc.rank, "the axis is ", axis, "; expected 0 to ", desc.rank - 1);
}

void declare_ends(Operation &operation, const Request &request, const MemoryDesc &src, const MemoryDesc &dst,
                  const MemoryDesc &data) {
    if (request.forward()) {
        operation.declare(DNNL_ARG_SRC, src, settled(src, {&dst}));
        operation.declare(DNNL_ARG_DST, dst, settled(dst, {&src}), true);
        return;
    }
    const MemoryDesc *hinted = request.hint ? &request.hint->desc(DNNL_ARG_DST) : &absent_desc;
    const MemoryDesc diff_dst = settled(dst, {&data, hinted, &src});
    operation.declare(DNNL_ARG_DIFF_DST, dst, diff_dst);
    operation.declare(DNNL_ARG_DIFF_SRC, src, settled(src, {&data, &diff_dst}), true);
}

void declare_equal_ends(Operation &operation, const Request &request, const MemoryDesc &src, const MemoryDesc &dst,
                        int data_id, const MemoryDesc &data) {
    const bool forward = request.forward();
    require_rank(forward ? DNNL_ARG_SRC : DNNL_ARG_DIFF_SRC, src, 1, max_rank);
    require_shape(forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST, dst, shape_of(src));
    declare_ends(operation, request, src, dst, data);
    if (forward || !data_id) return;
    require_shape(data_id, data, shape_of(src));
    operation.declare(data_id, settled(data, {&operation.desc(DNNL_ARG_DIFF_DST)}));
}

void declare_workspace(Operation &operation, const Request &request, const MemoryDesc &desc) {
    if (request.pass == dnnl_forward_inference) return;
    const MemoryDesc &hinted = request.hint ? request.hint->desc(DNNL_ARG_WORKSPACE) : desc;
    require(!is_absent(hinted), "the forward pass in the hint has no workspace; create it for training");
    require_shape(DNNL_ARG_WORKSPACE, hinted, shape_of(desc));
    operation.declare(DNNL_ARG_WORKSPACE, hinted, request.forward());
}

} // namespace spinel::ops
