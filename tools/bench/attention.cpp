// oneDNN logs fused attention as sdpa, which only the Graph API can ask for.
#include <oneapi/dnnl/dnnl_graph.h>

#include <cmath>

#include "bench/job.hpp"

namespace spinel::tool {
namespace {

using Logical = dnnl_graph_logical_tensor_t;

struct Graph {
    Logical value(dnnl_data_type_t type, const Dims &dims) {
        Logical tensor{};
        CALL(dnnl_graph_logical_tensor_init_with_dims, &tensor, ids++, type, int(dims.size()), dims.data(),
             dnnl_graph_layout_type_strided, dnnl_graph_tensor_property_variable);
        return tensor;
    }
    Logical add(dnnl_graph_op_kind_t kind, const std::vector<Logical> &inputs, const Logical &output,
                const std::function<void(dnnl_graph_op_t)> &configure = {}) {
        const auto op = MAKE(dnnl_graph_op, dnnl_graph_op_create, ids++, kind, "op");
        for (const Logical &input : inputs) CALL(dnnl_graph_op_add_input, op, &input);
        CALL(dnnl_graph_op_add_output, op, &output);
        if (configure) configure(op);
        return CALL(dnnl_graph_add_op, handle, op), output;
    }
    dnnl_graph_partition_t only_partition() const {
        size_t count = 0;
        CALL(dnnl_graph_graph_finalize, handle),
            CALL(dnnl_graph_graph_filter, handle, dnnl_graph_partition_policy_fusion);
        CALL(dnnl_graph_graph_get_partition_num, handle, &count);
        if (count != 1) throw Refusal(text("the graph falls into ", count, " partitions"));
        dnnl_graph_partition_t partition = nullptr;
        CALL(dnnl_graph_graph_get_partitions, handle, 1, &partition);
        destroy_later([partition] { FUNCTION(dnnl_graph_partition_destroy)(partition); });
        return partition;
    }

    dnnl_graph_graph_t handle = MAKE(dnnl_graph_graph, dnnl_graph_graph_create, dnnl_cpu);
    size_t ids = 0;
};

auto along(Dim axis) {
    return [=](dnnl_graph_op_t op) { CALL(dnnl_graph_op_set_attr_s64, op, dnnl_graph_op_attr_axis, &axis, 1); };
}

} // namespace

Job attention_job(const Problem &problem) {
    const Dims queries = problem.dims(0), values = problem.dims(2);
    if (queries.size() != 4 || values.size() != 4) fail("'", problem.shape, "' is not attention in four dimensions");
    if (!problem.attributes.empty()) fail("attention is replayed only without attributes");
    const Dims keys{values[0], values[1], values[2], queries[3]}, scores{queries[0], queries[1], queries[2], values[2]};
    Tensor layout = problem.tensor({"query"}); // for the keys, the values and the result too
    layout.strides.clear();
    const std::string type = layout.type, mask = problem.settings.contains("msk") ? problem.setting("msk") : "";
    const bool causal = mask.starts_with("causal");

    Job job{.arguments = {}, .flops = volume(scores) * double(queries[3] + values[3]) * (causal ? 1 : 2)};
    Graph graph;
    std::vector<Logical> ports;
    std::vector<const_dnnl_graph_tensor_t> tensors;
    const auto port = [&](dnnl_data_type_t own_type, const Dims &dims, void *data, const Dims &strides) {
        std::ranges::copy(strides, ports.emplace_back(graph.value(own_type, dims)).layout.strides);
        tensors.push_back(MAKE(dnnl_graph_tensor, dnnl_graph_tensor_create, &ports.back(), cpu_engine(), data));
        return ports.back();
    };
    std::vector<dnnl_graph_tensor_t> bound; // the tensor of each argument
    const auto argument = [&](int id, const Dims &dims) {
        const Desc desc = id == DNNL_ARG_SRC_3 ? row_major(type, dims) : describe_exactly(layout, dims);
        job.arguments.push_back({id, allocate(desc)});
        const Logical own = port(types[type], dims, nullptr, strides_of(desc));
        return bound.push_back(const_cast<dnnl_graph_tensor_t>(tensors.back())), own;
    };
    const auto constant = [&](float value) {
        auto *data = static_cast<float *>(data_of(allocate(row_major("f32", {1}))));
        return *data = value, port(dnnl_f32, {1}, data, {1});
    };
    const auto step = [&](dnnl_graph_op_kind_t kind, const std::vector<Logical> &inputs) {
        return graph.add(kind, inputs, graph.value(dnnl_f32, scores));
    };

    Logical weights =
        graph.add(dnnl_graph_op_matmul, {argument(DNNL_ARG_SRC_0, queries), argument(DNNL_ARG_SRC_1, keys)},
                  graph.value(dnnl_f32, scores), [](dnnl_graph_op_t op) {
                      const uint8_t yes = 1;
                      CALL(dnnl_graph_op_set_attr_bool, op, dnnl_graph_op_attr_transpose_b, &yes, 1);
                  });
    weights = step(dnnl_graph_op_divide, {weights, constant(std::sqrt(float(queries[3])))});
    if (causal) {
        const auto index = [&](Dim axis) {
            return graph.add(dnnl_graph_op_gen_index, {weights}, graph.value(dnnl_s32, scores), along(axis));
        };
        const Logical seen =
            graph.add(dnnl_graph_op_greater_equal, {index(2), index(3)}, graph.value(dnnl_boolean, scores));
        weights = step(dnnl_graph_op_select, {seen, weights, constant(-INFINITY)});
    } else if (!mask.empty()) {
        weights = step(dnnl_graph_op_add, {weights, argument(DNNL_ARG_SRC_3, masked(scores, mask == "1d" ? 9 : 13))});
    }
    weights = graph.add(dnnl_graph_op_softmax, {weights}, graph.value(types[type], scores), along(3));
    const Logical last = argument(DNNL_ARG_SRC_2, values);
    graph.add(dnnl_graph_op_matmul, {weights, last},
              argument(DNNL_ARG_DST, {scores[0], scores[1], scores[2], values[3]}));

    std::vector<const Logical *> addresses;
    std::ranges::transform(ports, std::back_inserter(addresses), [](const Logical &own) { return &own; });
    const size_t inputs = ports.size() - 1;
    const double start = seconds_now();
    const auto partition = graph.only_partition();
    const auto compiled = MAKE(dnnl_graph_compiled_partition, dnnl_graph_compiled_partition_create, partition);
    CALL(dnnl_graph_partition_compile, partition, compiled, inputs, addresses.data(), 1, &addresses[inputs],
         cpu_engine());
    job.creation_seconds = seconds_now() - start, job.implementation = "graph";
    job.run = [=](const Arguments &arguments) mutable {
        for (size_t i = 0; i < bound.size(); ++i)
            CALL(dnnl_graph_tensor_set_data_handle, bound[i], data_of(arguments[i].memory));
        CALL(dnnl_graph_compiled_partition_execute, compiled, cpu_stream(), inputs, tensors.data(), 1,
             &tensors[inputs]);
        CALL(dnnl_stream_wait, cpu_stream());
    };
    return job;
}

} // namespace spinel::tool
