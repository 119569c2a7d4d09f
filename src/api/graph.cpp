// The Graph API's ops, graphs and partitions.

#include "api/graph.hpp"

#include <cstring>

#include "graph/dump.hpp"

using namespace spinel;
using namespace spinel::api;
using graph::Attr, graph::ConstantCache, graph::LogicalTensor;

struct dnnl_graph_partition {
    std::shared_ptr<graph::Partition> shared;
};

namespace {

dnnl_engine_kind_t known_engine_kind(const dnnl_engine_kind_t &kind) {
    require(one_of(raw(kind), dnnl_cpu, dnnl_gpu), "the engine kind is ", raw(kind), "; expected cpu or gpu");
    return kind;
}

graph::Partition &shared_of(const_dnnl_graph_partition_t partition) { return *deref(partition, "partition").shared; }

const graph::Compiled &compiled_of(const_dnnl_graph_compiled_partition_t compiled) {
    require(deref(compiled, "the compiled partition").compiled != nullptr, "the partition has not been compiled");
    return *compiled->compiled;
}

template <class Kept, class T>
dnnl_status_t set_attribute(const char *function, dnnl_graph_op_t op, const dnnl_graph_op_attr_t &name, const T *values,
                            size_t length, std::string_view type) {
    return guard(function, [&] {
        const auto attribute = Attr(uint8_t(raw(name)));
        require(raw(name) > 0 && raw(name) < 0xff && form_of(attribute).type == type, "attribute ", raw(name),
                " does not take values of this type");
        if (!form_of(attribute).is_list && type != "string")
            require(length <= 1, "the attribute ", attribute, " takes one value, not ", length), length = 1;
        if (length) not_null(values, "value");
        Kept kept(values, values + length);
        if constexpr (std::is_same_v<Kept, std::string>) {
            kept.resize(std::strlen(kept.c_str()));
            for (char &letter : kept) letter = char(std::tolower(static_cast<unsigned char>(letter)));
        }
        deref(op, "op").attributes[attribute] = std::move(kept);
    });
}

template <class Item, class Result, class Convert = std::identity>
void copy_list(const std::vector<Item> &items, size_t room, Result *result, Convert convert = {}) {
    require(room == items.size(), "num is ", room, "; expected ", items.size());
    if (room) std::ranges::transform(items, not_null(result, "the list"), convert);
}

} // namespace

dnnl_status_t dnnl_graph_op_create(dnnl_graph_op_t *op, size_t id, dnnl_graph_op_kind_t kind,
                                   const char *verbose_name) {
    return guard(__func__, [&] {
        enumerator(kind, "the op kind", dnnl_graph_op_kind_t(dnnl_graph_op_last_symbol - 1));
        hand_over(op, "op", dnnl_graph_op{id, graph::Kind(kind), verbose_name ? verbose_name : ""});
    });
}

dnnl_status_t dnnl_graph_op_destroy(dnnl_graph_op_t op) { return destroy(op); }

dnnl_status_t dnnl_graph_op_add_input(dnnl_graph_op_t op, const LogicalTensor *input) {
    return guard(__func__, [&] { deref(op, "op").inputs.push_back(graph::checked(deref(input, "input"))); });
}

dnnl_status_t dnnl_graph_op_add_output(dnnl_graph_op_t op, const LogicalTensor *output) {
    return guard(__func__, [&] { deref(op, "op").outputs.push_back(graph::checked(deref(output, "output"))); });
}

dnnl_status_t dnnl_graph_op_set_attr_f32(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const float *value,
                                         size_t length) {
    return set_attribute<std::vector<float>>(__func__, op, name, value, length, "f32");
}

dnnl_status_t dnnl_graph_op_set_attr_s64(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const int64_t *value,
                                         size_t length) {
    return set_attribute<Dims>(__func__, op, name, value, length, "s64");
}

dnnl_status_t dnnl_graph_op_set_attr_bool(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const uint8_t *value,
                                          size_t length) {
    return set_attribute<Dims>(__func__, op, name, value, length, "bool");
}

dnnl_status_t dnnl_graph_op_set_attr_str(dnnl_graph_op_t op, dnnl_graph_op_attr_t name, const char *value,
                                         size_t length) {
    return set_attribute<std::string>(__func__, op, name, value, length, "string");
}

dnnl_status_t dnnl_graph_op_get_id(const_dnnl_graph_op_t op, size_t *id) {
    return guard(__func__, [&] { deref(id, "id") = deref(op, "op").id; });
}

dnnl_status_t dnnl_graph_op_get_kind(const_dnnl_graph_op_t op, dnnl_graph_op_kind_t *kind) {
    return guard(__func__, [&] { deref(kind, "kind") = dnnl_graph_op_kind_t(deref(op, "op").kind); });
}

dnnl_status_t dnnl_graph_graph_create(dnnl_graph_graph_t *graph, dnnl_engine_kind_t kind) {
    return guard(__func__, [&] { hand_over(graph, "graph", dnnl_graph_graph{{known_engine_kind(kind)}}); });
}

dnnl_status_t dnnl_graph_graph_create_with_fpmath_mode(dnnl_graph_graph_t *graph, dnnl_engine_kind_t kind,
                                                       dnnl_fpmath_mode_t mode) {
    return guard(__func__, [&] {
        hand_over(graph, "graph", dnnl_graph_graph{{known_engine_kind(kind), known_fpmath_mode(mode)}});
    });
}

dnnl_status_t dnnl_graph_graph_destroy(dnnl_graph_graph_t graph) { return destroy(graph); }

dnnl_status_t dnnl_graph_graph_get_fpmath_mode(dnnl_graph_graph_t graph, dnnl_fpmath_mode_t *mode, int *apply_to_int) {
    return guard(__func__, [&] {
        const graph::Settings &settings = deref(graph, "graph").settings;
        offer(mode, settings.fpmath_mode), offer(apply_to_int, settings.fpmath_applies_to_integers);
    });
}

dnnl_status_t dnnl_graph_graph_set_fpmath_mode(dnnl_graph_graph_t graph, dnnl_fpmath_mode_t mode, int apply_to_int) {
    return guard(__func__, [&] {
        if (deref(graph, "graph").finalized) fail(dnnl_invalid_graph, "the graph is already finalized");
        graph->settings.fpmath_mode = known_fpmath_mode(mode),
        graph->settings.fpmath_applies_to_integers = apply_to_int;
    });
}

dnnl_status_t dnnl_graph_add_op(dnnl_graph_graph_t graph, dnnl_graph_op_t op) {
    return guard(__func__, [&] { deref(graph, "graph").add(deref(op, "op")); });
}

dnnl_status_t dnnl_graph_graph_finalize(dnnl_graph_graph_t graph) {
    return guard(__func__, [&] { deref(graph, "graph").finalize(); });
}

dnnl_status_t dnnl_graph_graph_is_finalized(dnnl_graph_graph_t graph, uint8_t *finalized) {
    return guard(__func__, [&] { deref(finalized, "finalized") = deref(graph, "graph").finalized; });
}

dnnl_status_t dnnl_graph_graph_filter(dnnl_graph_graph_t graph, dnnl_graph_partition_policy_t policy) {
    return guard(__func__, [&] {
        deref(graph, "graph")
            .partition(enumerator(policy, "the policy", dnnl_graph_partition_policy_debug)
                       != dnnl_graph_partition_policy_debug);
    });
}

dnnl_status_t dnnl_graph_graph_get_partition_num(const_dnnl_graph_graph_t graph, size_t *num) {
    return guard(__func__, [&] { deref(num, "num") = deref(graph, "graph").partitions.size(); });
}

dnnl_status_t dnnl_graph_graph_get_partitions(dnnl_graph_graph_t graph, size_t num,
                                              dnnl_graph_partition_t *partitions) {
    return guard(__func__, [&] {
        std::vector<std::unique_ptr<dnnl_graph_partition>> made;
        for (const auto &shared : deref(graph, "graph").partitions)
            made.push_back(std::make_unique<dnnl_graph_partition>(dnnl_graph_partition{shared}));
        copy_list(made, num, partitions, [](const auto &own) { return own.get(); });
        for (auto &own : made) std::ignore = own.release();
    });
}

dnnl_status_t dnnl_graph_partition_create_with_op(dnnl_graph_partition_t *partition, const_dnnl_graph_op_t op,
                                                  dnnl_engine_kind_t kind) {
    return guard(__func__, [&] {
        dnnl_graph_graph own{{known_engine_kind(kind)}};
        own.add(deref(op, "op")), own.finalize(), own.partition(false);
        hand_over(partition, "partition", dnnl_graph_partition{own.partitions[0]});
    });
}

dnnl_status_t dnnl_graph_partition_destroy(dnnl_graph_partition_t partition) { return destroy(partition); }

dnnl_status_t dnnl_graph_partition_is_supported(const_dnnl_graph_partition_t partition, uint8_t *is_supported) {
    return guard(__func__, [&] { deref(is_supported, "is_supported") = shared_of(partition).supported; });
}

dnnl_status_t dnnl_graph_partition_get_id(const_dnnl_graph_partition_t partition, size_t *id) {
    return guard(__func__, [&] { deref(id, "id") = shared_of(partition).id; });
}

dnnl_status_t dnnl_graph_partition_get_engine_kind(const_dnnl_graph_partition_t partition, dnnl_engine_kind_t *kind) {
    return guard(__func__, [&] { deref(kind, "kind") = shared_of(partition).settings.engine_kind; });
}

dnnl_status_t dnnl_graph_partition_get_op_num(const_dnnl_graph_partition_t partition, size_t *num) {
    return guard(__func__, [&] { deref(num, "num") = shared_of(partition).nodes.size(); });
}

dnnl_status_t dnnl_graph_partition_get_ops(dnnl_graph_partition_t partition, size_t num, size_t *ids) {
    return guard(__func__, [&] { copy_list(shared_of(partition).nodes, num, ids, &dnnl_graph_op::id); });
}

dnnl_status_t dnnl_graph_partition_get_input_ports_num(const_dnnl_graph_partition_t partition, size_t *num) {
    return guard(__func__, [&] { deref(num, "num") = shared_of(partition).inputs.size(); });
}

dnnl_status_t dnnl_graph_partition_get_input_ports(const_dnnl_graph_partition_t partition, size_t num,
                                                   LogicalTensor *inputs) {
    return guard(__func__, [&] { copy_list(shared_of(partition).inputs, num, inputs); });
}

dnnl_status_t dnnl_graph_partition_get_output_ports_num(const_dnnl_graph_partition_t partition, size_t *num) {
    return guard(__func__, [&] { deref(num, "num") = shared_of(partition).outputs.size(); });
}

dnnl_status_t dnnl_graph_partition_get_output_ports(const_dnnl_graph_partition_t partition, size_t num,
                                                    LogicalTensor *outputs) {
    return guard(__func__, [&] { copy_list(shared_of(partition).outputs, num, outputs); });
}

dnnl_status_t dnnl_graph_partition_compile(dnnl_graph_partition_t partition, dnnl_graph_compiled_partition_t compiled,
                                           size_t num_inputs, const LogicalTensor **inputs, size_t num_outputs,
                                           const LogicalTensor **outputs, dnnl_engine_t engine) {
    return guard(__func__, [&] {
        std::vector<LogicalTensor> ports;
        for (const auto given : {listed(num_inputs, inputs, "inputs"), listed(num_outputs, outputs, "outputs")})
            for (const LogicalTensor *port : given) ports.push_back(graph::checked(deref(port, "a logical tensor")));
        deref(compiled, "the compiled partition").compiled =
            graph::Compiled::obtain(shared_of(partition), std::move(ports), num_inputs, deref(engine, "engine"));
    });
}

dnnl_status_t dnnl_graph_compiled_partition_create(dnnl_graph_compiled_partition_t *compiled,
                                                   dnnl_graph_partition_t partition) {
    return guard(__func__, [&] {
        not_null(partition, "partition"), hand_over(compiled, "compiled", dnnl_graph_compiled_partition());
    });
}

dnnl_status_t dnnl_graph_compiled_partition_destroy(dnnl_graph_compiled_partition_t compiled) {
    return destroy(compiled);
}

EventPtr api::execute_partition(const_dnnl_graph_compiled_partition_t compiled, Stream &stream, size_t num_inputs,
                                const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                const_dnnl_graph_tensor_t *outputs, const_dnnl_graph_tensor_t scratchpad,
                                std::span<const EventPtr> dependencies) {
    return compiled_of(compiled).execute(stream, listed(num_inputs, inputs, "inputs"),
                                         listed(num_outputs, outputs, "outputs"), scratchpad, dependencies);
}

dnnl_status_t dnnl_graph_compiled_partition_execute(const_dnnl_graph_compiled_partition_t compiled,
                                                    dnnl_stream_t stream, size_t num_inputs,
                                                    const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                                    const_dnnl_graph_tensor_t *outputs) {
    return dnnl_graph_compiled_partition_execute_v2(compiled, stream, num_inputs, inputs, num_outputs, outputs,
                                                    nullptr);
}

dnnl_status_t dnnl_graph_compiled_partition_execute_v2(const_dnnl_graph_compiled_partition_t compiled,
                                                       dnnl_stream_t stream, size_t num_inputs,
                                                       const_dnnl_graph_tensor_t *inputs, size_t num_outputs,
                                                       const_dnnl_graph_tensor_t *outputs,
                                                       const_dnnl_graph_tensor_t scratchpad) {
    return guard(__func__, [&] {
        execute_partition(compiled, deref(stream, "stream"), num_inputs, inputs, num_outputs, outputs, scratchpad);
    });
}

dnnl_status_t dnnl_graph_compiled_partition_query_logical_tensor(const_dnnl_graph_compiled_partition_t compiled,
                                                                 size_t id, LogicalTensor *lt) {
    return guard(__func__, [&] {
        const std::vector<LogicalTensor> &ports = compiled_of(compiled).ports;
        const auto found = std::ranges::find(ports, id, &LogicalTensor::id);
        require(found != ports.end(), "tensor ", id, " is no input or output of the partition");
        deref(lt, "lt") = *found;
    });
}

dnnl_status_t dnnl_graph_compiled_partition_get_scratchpad_logical_tensor(
    const_dnnl_graph_compiled_partition_t compiled, LogicalTensor *lt) {
    return guard(__func__, [&] {
        deref(lt, "lt") = {SIZE_MAX,
                           1,
                           {compiled_of(compiled).scratch_bytes},
                           dnnl_u8,
                           dnnl_graph_tensor_property_variable,
                           dnnl_graph_layout_type_strided,
                           {{1}}};
    });
}

dnnl_status_t dnnl_graph_compiled_partition_get_inplace_ports(const_dnnl_graph_compiled_partition_t compiled,
                                                              size_t *num, const dnnl_graph_inplace_pair_t **pairs) {
    return guard(__func__, [&] {
        const auto &own = compiled_of(compiled).in_place;
        deref(num, "num") = own.size(), deref(pairs, "pairs") = own.data();
    });
}

dnnl_status_t dnnl_graph_get_compiled_partition_cache_capacity(int *capacity) {
    return guard(__func__, [&] { deref(capacity, "capacity") = graph::partition_cache_capacity(); });
}

dnnl_status_t dnnl_graph_set_compiled_partition_cache_capacity(int capacity) {
    return guard(__func__, [&] {
        require(capacity >= 0, "the capacity is ", capacity, "; expected at least 0");
        graph::partition_cache_capacity() = capacity;
    });
}

dnnl_status_t dnnl_graph_get_constant_tensor_cache(int *enabled) {
    return guard(__func__, [&] {
        deref(enabled, "enabled") = ConstantCache::of(dnnl_cpu).capacity() || ConstantCache::of(dnnl_gpu).capacity();
    });
}

dnnl_status_t dnnl_graph_set_constant_tensor_cache(int enabled) {
    return guard(__func__, [&] {
        require(enabled >= 0, "the flag is ", enabled, "; expected at least 0");
        for (const dnnl_engine_kind_t kind : {dnnl_cpu, dnnl_gpu})
            ConstantCache::of(kind).set_capacity(enabled ? ConstantCache::unlimited : 0);
    });
}

dnnl_status_t dnnl_graph_get_constant_tensor_cache_capacity(dnnl_engine_kind_t kind, size_t *size) {
    return guard(__func__, [&] { deref(size, "size") = ConstantCache::of(known_engine_kind(kind)).capacity(); });
}

dnnl_status_t dnnl_graph_set_constant_tensor_cache_capacity(dnnl_engine_kind_t kind, size_t size) {
    return guard(__func__, [&] { ConstantCache::of(known_engine_kind(kind)).set_capacity(size); });
}

dnnl_status_t dnnl_graph_set_dump_mode(dnnl_graph_dump_mode_t modes) {
    return guard(__func__, [&] {
        require(!(raw(modes) & ~(dnnl_graph_dump_mode_graph | dnnl_graph_dump_mode_subgraph)), "the dump modes ",
                raw(modes), " have an unknown bit");
        graph::dump_modes() = raw(modes);
    });
}
