// Primitive descriptors and their queries.

#include <algorithm>

#include "api/arguments.hpp"
#include "core/primitive.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

const PrimitiveDesc &shared(const_dnnl_primitive_desc_t pd) { return *deref(pd, "pd").shared; }

// The API counts tensors and the operands of post-ops, but not the arguments of other attributes.
int count_tensors(const Operation &operation, bool output) {
    return int(std::ranges::count_if(operation.arguments, [&](const Argument &argument) {
        if (argument.part) return false;
        return argument.output == output && !argument.unused
               && (argument.id < DNNL_ARG_ATTR_DROPOUT_OFFSET
                   || (argument.id >= DNNL_ARG_MULTIPLE_SRC
                       && !(argument.id & (DNNL_ARG_ATTR_SCALES | DNNL_ARG_ATTR_ZERO_POINTS))));
    }));
}

// The arguments that the indices of a query for sources, weights or destinations count through.
std::vector<int> arguments_in_order(const Operation &operation, int first) {
    const auto has = [&](int id) { return operation.find(id) != nullptr; };
    const bool gradients = first >= DNNL_ARG_DIFF_SRC;
    const int shift = gradients ? DNNL_ARG_DIFF_SRC - DNNL_ARG_SRC : 0, role = first - shift;
    if (one_of(operation.kind, dnnl_batch_normalization, dnnl_layer_normalization, dnnl_group_normalization)) {
        const int scale = gradients ? DNNL_ARG_DIFF_SCALE : DNNL_ARG_SCALE, parameter = has(scale) ? scale : scale + 1;
        if (role == DNNL_ARG_WEIGHTS) return {parameter, parameter};
        const Argument *statistic = operation.find(DNNL_ARG_VARIANCE);
        if (statistic && !gradients && statistic->output == (role == DNNL_ARG_DST))
            return {first, statistic->id, statistic->id};
        return {first};
    }
    if (role != DNNL_ARG_WEIGHTS) return {first, first + 1, first + 2};
    std::vector<int> ids{first};
    for (const int id : {first + 1, first + 2, first + 3})
        if (has(id)) ids.push_back(id);
    ids.push_back(DNNL_ARG_BIAS + shift);
    return ids;
}

// As in oneDNN, such an argument has no descriptor to query.
bool is_described_by_attributes(int id) {
    if (id >= DNNL_ARG_MULTIPLE_SRC && id < DNNL_ARG_ATTR_SCALES) return false; // a source's number may have any bits
    return id & (DNNL_ARG_ATTR_SCALES | DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS)
           || one_of(id, DNNL_ARG_ATTR_DROPOUT_OFFSET, DNNL_ARG_ATTR_ROUNDING_SEED, DNNL_ARG_ATTR_DROPOUT_PROBABILITY,
                     DNNL_ARG_ATTR_DROPOUT_SEED)
           || (id >= DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE
               && id % DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE == DNNL_ARG_WEIGHTS);
}

// The execution argument that a query for a descriptor means, if the query is one.
std::optional<int> queried_argument(const Operation &operation, int what, int index) {
    const auto pick = [&](int first) {
        const std::vector<int> ids = arguments_in_order(operation, first);
        return index >= 0 && index < std::ssize(ids) ? ids[index] : DNNL_ARG_UNDEF;
    };
    const auto only = [&](int id) {
        require(index == 0, "index is ", index, "; expected 0");
        return id;
    };
    switch (what) {
    case dnnl_query_exec_arg_md: return is_described_by_attributes(index) ? DNNL_ARG_UNDEF : index;
    case dnnl_query_src_md:
        if (!one_of(operation.kind, dnnl_concat, dnnl_sum)) return pick(DNNL_ARG_SRC);
        return index >= 0 && index < DNNL_ARG_MULTIPLE_SRC ? DNNL_ARG_MULTIPLE_SRC + index : DNNL_ARG_UNDEF;
    case dnnl_query_weights_md: return pick(DNNL_ARG_WEIGHTS);
    case dnnl_query_dst_md: return pick(DNNL_ARG_DST);
    case dnnl_query_diff_src_md: return pick(DNNL_ARG_DIFF_SRC);
    case dnnl_query_diff_weights_md: return pick(DNNL_ARG_DIFF_WEIGHTS);
    case dnnl_query_diff_dst_md: return pick(DNNL_ARG_DIFF_DST);
    case dnnl_query_workspace_md: return only(DNNL_ARG_WORKSPACE);
    case dnnl_query_scratchpad_md: return only(DNNL_ARG_SCRATCHPAD);
    default: return {};
    }
}

// A list is answered with a pointer to it.
template <class T> void answer_parameter(void *result, const T &value) { answer(result, value); }
template <class T> void answer_parameter(void *result, const std::vector<T> &list) { answer(result, list.data()); }

const MemoryDesc *desc_of(const PrimitiveDesc &pd, int id) {
    return id == DNNL_ARG_SCRATCHPAD ? &pd.scratchpad : &pd.operation.desc(id);
}

Dim own_scratch_bytes(const PrimitiveDesc &pd) {
    return pd.executable && is_absent(pd.scratchpad) ? pd.executable->scratch_bytes : 0;
}

std::span<const uint8_t> cache_blob_id(const PrimitiveDesc &pd) {
    return pd.executable ? pd.executable->program->cache_blob_id() : std::span<const uint8_t>();
}

void query(const PrimitiveDesc &pd, int what, int index, void *result) {
    not_null(result, "result");
    const Operation &operation = pd.operation;
    if (const auto id = queried_argument(operation, what, index)) return answer(result, desc_of(pd, *id));
    for (const auto &[key, parameter] : operation.parameters)
        if (key == what) return std::visit([&](const auto &value) { answer_parameter(result, value); }, parameter);
    if (operation.kind == dnnl_reorder && one_of(what, dnnl_query_reorder_src_engine, dnnl_query_reorder_dst_engine))
        return answer(result, (what == dnnl_query_reorder_src_engine ? pd.src_engine : pd.dst_engine).get());
    switch (what) {
    case dnnl_query_engine:
    case dnnl_query_scratchpad_engine: return answer(result, pd.engine.get());
    case dnnl_query_primitive_kind: return answer(result, operation.kind);
    case dnnl_query_num_of_inputs_s32: return answer(result, count_tensors(operation, false));
    case dnnl_query_num_of_outputs_s32: return answer(result, count_tensors(operation, true));
    case dnnl_query_memory_consumption_s64: return answer(result, own_scratch_bytes(pd));
    case dnnl_query_impl_info_str: return answer(result, pd.implementation());
    case dnnl_query_cache_blob_id_size_s64: return answer<Dim>(result, std::ssize(cache_blob_id(pd)));
    case dnnl_query_cache_blob_id: return answer(result, cache_blob_id(pd).data());
    default: fail(dnnl_unimplemented, "query ", what, " does not apply to a ", dnnl_prim_kind2str(operation.kind));
    }
}

} // namespace

dnnl_status_t dnnl_primitive_desc_clone(dnnl_primitive_desc_t *copy, const_dnnl_primitive_desc_t pd) {
    return guard(__func__, [&] { hand_over(copy, "copy", deref(pd, "pd")); });
}

dnnl_status_t dnnl_primitive_desc_destroy(dnnl_primitive_desc_t pd) { return destroy(pd); }

// An operation has one implementation. Reaching the last is no failure, so it leaves no message.
dnnl_status_t dnnl_primitive_desc_next_impl(dnnl_primitive_desc_t pd) {
    return pd ? dnnl_last_impl_reached : guard(__func__, [&] { not_null(pd, "pd"); });
}

dnnl_status_t dnnl_primitive_desc_get_attr(const_dnnl_primitive_desc_t pd, const_dnnl_primitive_attr_t *attr) {
    return guard(__func__, [&] { deref(attr, "attr") = &shared(pd).operation.attributes; });
}

dnnl_status_t dnnl_primitive_desc_query(const_dnnl_primitive_desc_t pd, dnnl_query_t what, int index, void *result) {
    return guard(__func__, [&] { query(shared(pd), raw(what), index, result); });
}

const_dnnl_memory_desc_t dnnl_primitive_desc_query_md(const_dnnl_primitive_desc_t pd, dnnl_query_t what, int index) {
    const MemoryDesc *result = nullptr;
    guard(__func__, [&] {
        if (const auto id = queried_argument(shared(pd).operation, raw(what), index)) result = desc_of(shared(pd), *id);
    });
    return result;
}

int dnnl_primitive_desc_query_s32(const_dnnl_primitive_desc_t pd, dnnl_query_t what, int index) {
    int result = 0;
    if (one_of(raw(what), dnnl_query_num_of_inputs_s32, dnnl_query_num_of_outputs_s32))
        dnnl_primitive_desc_query(pd, what, index, &result);
    return result;
}
