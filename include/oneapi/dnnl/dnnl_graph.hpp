// The C++ API for graphs. Add operations to a graph, finalize it, and get its partitions; compile each supported
// partition for concrete shapes, and execute it on tensors. The enumerators are listed in detail/graph_enum_tables.h.
#pragma once

#include <limits>
#include <utility>

#include "oneapi/dnnl/detail/graph_tensors.hpp"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_graph_op);
SPINEL_HANDLE_TRAITS(dnnl_graph_graph);
SPINEL_HANDLE_TRAITS(dnnl_graph_partition);
SPINEL_HANDLE_TRAITS(dnnl_graph_compiled_partition);

namespace graph {

using op_handle = handle<dnnl_graph_op_t, graph_handle_traits<dnnl_graph_op_t>>;
using graph_handle = handle<dnnl_graph_graph_t, graph_handle_traits<dnnl_graph_graph_t>>;
using partition_handle = handle<dnnl_graph_partition_t, graph_handle_traits<dnnl_graph_partition_t>>;
using compiled_partition_handle =
    handle<dnnl_graph_compiled_partition_t, graph_handle_traits<dnnl_graph_compiled_partition_t>>;

template <bool Condition> using req = typename std::enable_if<Condition, bool>::type;

enum class status { SPINEL_STATUSES(SPINEL_ENUMERATOR_CPP) SPINEL_GRAPH_STATUSES(SPINEL_ENUMERATOR_CPP) };
enum class graph_dump_mode : unsigned { SPINEL_GRAPH_DUMP_MODES(SPINEL_ENUMERATOR_CPP) };
DNNL_DEFINE_BITMASK_OPS(graph_dump_mode)

/// A node of a graph.
class op : public op_handle {
public:
    enum class kind { SPINEL_GRAPH_OP_KINDS(SPINEL_ENUMERATOR_CPP) };
    enum class attr { SPINEL_GRAPH_OP_ATTRS(SPINEL_ENUMERATOR_CPP) };

    op(size_t id, kind akind, const std::string &verbose_name = "") {
        reset(c_api::make("could not create an operation", dnnl_graph_op_create, id, akind, verbose_name.c_str()));
    }
    op(size_t id, kind akind, const std::vector<logical_tensor> &inputs, const std::vector<logical_tensor> &outputs,
       const std::string &verbose_name = "")
        : op(id, akind, verbose_name) {
        add_inputs(inputs);
        add_outputs(outputs);
    }

    void add_input(const logical_tensor &lt) {
        c_api::call("could not add an input", dnnl_graph_op_add_input, *this, &lt.data);
    }
    void add_output(const logical_tensor &lt) {
        c_api::call("could not add an output", dnnl_graph_op_add_output, *this, &lt.data);
    }
    void add_inputs(const std::vector<logical_tensor> &inputs) {
        for (const logical_tensor &lt : inputs) add_input(lt);
    }
    void add_outputs(const std::vector<logical_tensor> &outputs) {
        for (const logical_tensor &lt : outputs) add_output(lt);
    }

    /// T is exactly int64_t, float, a std::vector of either, bool or std::string.
    template <typename T> op &set_attr(attr name, const T &value) {
        error::wrap_c_api(store(name, &value), "could not set an operation's attribute");
        return *this;
    }

private:
    // These take pointers so that no value converts to a type that the attribute does not have.
    dnnl_status_t store(attr name, const int64_t *value) {
        return c_api::attempt(dnnl_graph_op_set_attr_s64, *this, name, value, 1);
    }
    dnnl_status_t store(attr name, const float *value) {
        return c_api::attempt(dnnl_graph_op_set_attr_f32, *this, name, value, 1);
    }
    dnnl_status_t store(attr name, const std::vector<int64_t> *values) {
        return c_api::attempt(dnnl_graph_op_set_attr_s64, *this, name, *values, values->size());
    }
    dnnl_status_t store(attr name, const std::vector<float> *values) {
        return c_api::attempt(dnnl_graph_op_set_attr_f32, *this, name, *values, values->size());
    }
    dnnl_status_t store(attr name, const std::string *text) {
        return c_api::attempt(dnnl_graph_op_set_attr_str, *this, name, text->c_str(), text->size());
    }
    dnnl_status_t store(attr name, const bool *value) {
        const uint8_t byte = *value;
        return c_api::attempt(dnnl_graph_op_set_attr_bool, *this, name, &byte, 1);
    }
};

/// A partition that is ready to run on tensors of fixed shapes.
class compiled_partition : public compiled_partition_handle {
public:
    compiled_partition() = default;
    /// Takes `compiled` over.
    compiled_partition(dnnl_graph_compiled_partition_t compiled) { reset(compiled); }

    /// The shape and layout that compilation settled on.
    logical_tensor query_logical_tensor(size_t id) const {
        return logical_tensor(ask<dnnl_graph_logical_tensor_t>(dnnl_graph_compiled_partition_query_logical_tensor, id));
    }
    logical_tensor get_scratchpad_logical_tensor() const {
        return logical_tensor(
            ask<dnnl_graph_logical_tensor_t>(dnnl_graph_compiled_partition_get_scratchpad_logical_tensor));
    }

    /// The ids of inputs and outputs that may share a buffer.
    std::vector<std::pair<size_t, size_t>> get_inplace_ports() const {
        size_t count = 0;
        const auto *pairs =
            ask<const dnnl_graph_inplace_pair_t *>(dnnl_graph_compiled_partition_get_inplace_ports, &count);
        std::vector<std::pair<size_t, size_t>> ports(count);
        for (size_t i = 0; i < count; ++i) ports[i] = {pairs[i].input_id, pairs[i].output_id};
        return ports;
    }

    /// Pass the tensors in the order given at compilation.
    void execute(stream &astream, const std::vector<tensor> &inputs, const std::vector<tensor> &outputs,
                 const tensor &scratchpad = tensor()) const {
        c_api::call("could not execute a compiled partition", dnnl_graph_compiled_partition_execute_v2, *this, astream,
                    inputs.size(), tensor::borrow(inputs).data(), outputs.size(), tensor::borrow(outputs).data(),
                    scratchpad.get(true));
    }

private:
    template <typename T, typename Function, typename... Args> T ask(Function function, const Args &...args) const {
        return c_api::fetch<T>("could not query a compiled partition", function, *this, args...);
    }
};

/// Operations that run as one. Running those of an unsupported partition is up to you.
class partition : public partition_handle {
public:
    enum class policy { SPINEL_GRAPH_PARTITION_POLICIES(SPINEL_ENUMERATOR_CPP) };

    partition() = default;
    /// Takes `c_partition` over.
    partition(dnnl_graph_partition_t c_partition) { reset(c_partition); }
    /// A partition of one operation, with no graph around it.
    partition(const op &operation, engine::kind kind) {
        reset(c_api::make("could not create a partition", dnnl_graph_partition_create_with_op, operation, kind));
    }

    bool is_supported() const { return ask<uint8_t>(dnnl_graph_partition_is_supported); }
    size_t get_id() const { return ask<size_t>(dnnl_graph_partition_get_id); }
    engine::kind get_engine_kind() const {
        return engine::kind(ask<dnnl_engine_kind_t>(dnnl_graph_partition_get_engine_kind));
    }
    size_t get_ops_num() const { return ask<size_t>(dnnl_graph_partition_get_op_num); }
    /// The ids of the operations.
    std::vector<size_t> get_ops() const {
        return ask_list<size_t>(dnnl_graph_partition_get_op_num, dnnl_graph_partition_get_ops);
    }
    std::vector<logical_tensor> get_input_ports() const {
        return ask_list<logical_tensor>(dnnl_graph_partition_get_input_ports_num, dnnl_graph_partition_get_input_ports);
    }
    std::vector<logical_tensor> get_output_ports() const {
        return ask_list<logical_tensor>(dnnl_graph_partition_get_output_ports_num,
                                        dnnl_graph_partition_get_output_ports);
    }

    compiled_partition compile(const std::vector<logical_tensor> &inputs, const std::vector<logical_tensor> &outputs,
                               const engine &eng) const {
        const char *context = "could not compile a partition";
        c_api::require(is_supported(), "an unsupported partition cannot be compiled");
        compiled_partition compiled = c_api::make(context, dnnl_graph_compiled_partition_create, *this);
        c_api::call(context, dnnl_graph_partition_compile, *this, compiled, inputs.size(), borrow(inputs).data(),
                    outputs.size(), borrow(outputs).data(), eng);
        return compiled;
    }

private:
    template <typename T, typename Function> T ask(Function function) const {
        return c_api::fetch<T>("could not query a partition", function, *this);
    }
    template <typename T, typename Count, typename Self, typename Item>
    std::vector<T> ask_list(Count count, dnnl_status_t (*fill)(Self, size_t, Item *)) const {
        std::vector<Item> items(ask<size_t>(count));
        if (!items.empty()) c_api::call("could not query a partition", fill, *this, items.size(), items.data());
        return std::vector<T>(items.begin(), items.end());
    }
    static std::vector<const dnnl_graph_logical_tensor_t *> borrow(const std::vector<logical_tensor> &tensors) {
        std::vector<const dnnl_graph_logical_tensor_t *> borrowed(tensors.size());
        for (size_t i = 0; i < tensors.size(); ++i) borrowed[i] = &tensors[i].data;
        return borrowed;
    }
};

class graph : public graph_handle {
public:
    graph(engine::kind kind) { reset(c_api::make("could not create a graph", dnnl_graph_graph_create, kind)); }
    graph(engine::kind kind, fpmath_mode mode) {
        reset(c_api::make("could not create a graph", dnnl_graph_graph_create_with_fpmath_mode, kind, mode));
    }

    void get_fpmath_mode(fpmath_mode &mode, bool &apply_to_int) const {
        dnnl_fpmath_mode_t c_mode;
        apply_to_int = c_api::fetch<int>("could not query a graph", dnnl_graph_graph_get_fpmath_mode, *this, &c_mode);
        mode = fpmath_mode(c_mode);
    }
    void set_fpmath_mode(fpmath_mode mode, bool apply_to_int = false) {
        c_api::call("could not set a graph's fpmath mode", dnnl_graph_graph_set_fpmath_mode, *this, mode, apply_to_int);
    }

    /// Without `allow_exception`, a rejected operation shows only in the status.
    status add_op(const op &operation, bool allow_exception = true) {
        const dnnl_status_t code = c_api::attempt(dnnl_graph_add_op, *this, operation);
        error::wrap_c_api(allow_exception ? code : dnnl_success, "could not add an operation to a graph");
        return status(code);
    }

    /// Ends the adding of operations.
    void finalize() { c_api::call("could not finalize a graph", dnnl_graph_graph_finalize, *this); }
    bool is_finalized() const {
        return c_api::fetch<uint8_t>("could not query a graph", dnnl_graph_graph_is_finalized, *this);
    }

    std::vector<partition> get_partitions(partition::policy policy = partition::policy::fusion) {
        const char *context = "could not partition a graph";
        if (!is_finalized()) DNNL_THROW_ERROR(dnnl_invalid_graph, "finalize a graph before getting its partitions");
        c_api::call(context, dnnl_graph_graph_filter, *this, policy);
        std::vector<dnnl_graph_partition_t> found(
            c_api::fetch<size_t>(context, dnnl_graph_graph_get_partition_num, *this));
        if (!found.empty()) c_api::call(context, dnnl_graph_graph_get_partitions, *this, found.size(), found.data());
        return std::vector<partition>(found.begin(), found.end());
    }
};

// Process-wide settings. The constant tensor cache is sized in megabytes.
inline int get_compiled_partition_cache_capacity() {
    return c_api::fetch<int>("could not query the partition cache", dnnl_graph_get_compiled_partition_cache_capacity);
}
inline void set_compiled_partition_cache_capacity(int capacity) {
    c_api::call("could not size the partition cache", dnnl_graph_set_compiled_partition_cache_capacity, capacity);
}
inline int get_constant_tensor_cache() {
    return c_api::fetch<int>("could not query the constant tensor cache", dnnl_graph_get_constant_tensor_cache);
}
inline void set_constant_tensor_cache(int enabled) {
    c_api::call("could not switch the constant tensor cache", dnnl_graph_set_constant_tensor_cache, enabled);
}
inline size_t get_constant_tensor_cache_capacity(engine::kind kind) {
    return c_api::fetch<size_t>("could not query the constant tensor cache",
                                dnnl_graph_get_constant_tensor_cache_capacity, kind);
}
inline void set_constant_tensor_cache_capacity(engine::kind kind, size_t size) {
    c_api::call("could not size the constant tensor cache", dnnl_graph_set_constant_tensor_cache_capacity, kind, size);
}
inline status set_dump_mode(graph_dump_mode modes) { return status(c_api::attempt(dnnl_graph_set_dump_mode, modes)); }

} // namespace graph
} // namespace dnnl
