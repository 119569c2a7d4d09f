// Graphs of any ops, which are partitioned, compiled and run.
#include <cstring>

#include "stress/driver.h"

namespace spinel::stress {
namespace {

using Logical = dnnl_graph_logical_tensor_t;

class Graph {
public:
    explicit Graph(Driver &driver) : driver_(driver) {}

    void run() {
        dnnl_graph_graph_t graph = MAKE(driver_, graph_graph, graph_graph_create, dnnl_cpu);
        for (int count = 1 + driver_.below(5), id = 0; id < count; ++id) add_op(graph, driver_.number(id));
        CALL(driver_, graph_graph_finalize, graph);
        CALL(driver_, graph_graph_filter, graph,
             driver_.pick({dnnl_graph_partition_policy_fusion, dnnl_graph_partition_policy_debug}));
        size_t count = 0;
        CALL(driver_, graph_graph_get_partition_num, graph, &count);
        std::vector<dnnl_graph_partition_t> partitions(count);
        CALL(driver_, graph_graph_get_partitions, graph, count, partitions.data());
        for (dnnl_graph_partition_t partition : partitions) driver_.keep(partition, "dnnl_graph_partition_destroy");
        for (dnnl_graph_partition_t partition : partitions) execute(partition);
    }

private:
    // Most tensors have the graph's own shape, or a part of it, so that ops often fit together.
    Logical tensor(bool is_input) {
        Logical own{.id = size_t(driver_.number(std::ssize(tensors_))),
                    .ndims = -1,
                    .dims = {},
                    .data_type = driver_.one_in(4) ? driver_.among(dnnl_f16, dnnl_u4) : type_,
                    .property = driver_.one_in(8) ? driver_.among(dnnl_graph_tensor_property_undef,
                                                                  dnnl_graph_tensor_property_host_scalar)
                                                  : dnnl_graph_tensor_property_undef,
                    .layout_type = dnnl_graph_layout_type_strided,
                    .layout = {}};
        std::ranges::fill(own.layout.strides, DNNL_GRAPH_UNKNOWN_DIM);
        if (is_input || driver_.one_in(8)) {
            const Dims dims = driver_.pick(
                {shape_, shape_, shape_, Dims{shape_.back()}, Dims{1}, driver_.numbers(driver_.below(6), 1, 4)});
            own.ndims = driver_.goes_wild() ? driver_.below(16) - 2 : int(dims.size());
            uint64_t stride = 1;
            for (size_t axis = dims.size(); axis-- > 0; stride *= dims[axis])
                own.dims[axis] = dims[axis], own.layout.strides[axis] = driver_.number(int64_t(stride));
        }
        if (driver_.goes_wild())
            own.layout_type = driver_.among(dnnl_graph_layout_type_undef, dnnl_graph_layout_type_opaque);
        return tensors_.emplace_back(own);
    }

    void add_attributes(dnnl_graph_op_t op) {
        using Name = dnnl_graph_op_attr_t;
        const size_t spatial = std::max<size_t>(shape_.size(), 2) - 2;
        for (int name = 1; name <= dnnl_graph_op_attr_momentum; ++name) {
            const float value = driver_.real({0.5, 1});
            CALL(driver_, graph_op_set_attr_f32, op, Name(name), &value, 1);
        }
        const std::vector<float> scales(driver_.one_in(4) ? driver_.below(5) : 1, driver_.real({2}));
        CALL(driver_, graph_op_set_attr_f32, op, dnnl_graph_op_attr_scales, scales.data(), scales.size());
        const auto set = [&](int name, const Dims &values) {
            CALL(driver_, graph_op_set_attr_s64, op, Name(name), values.data(), values.size());
        };
        for (const Name name : {dnnl_graph_op_attr_axis, dnnl_graph_op_attr_begin_norm_axis})
            set(name, {driver_.number(-1, 1)});
        set(dnnl_graph_op_attr_groups, {driver_.number(1, 2)}),
            set(dnnl_graph_op_attr_shape, {driver_.number(-1), driver_.number(0, 2)});
        set(dnnl_graph_op_attr_order, driver_.numbers(shape_.size(), 0, 3));
        for (const Name name : {dnnl_graph_op_attr_strides, dnnl_graph_op_attr_dilations, dnnl_graph_op_attr_kernel})
            set(name, driver_.numbers(spatial, 1, 2));
        for (const Name name : {dnnl_graph_op_attr_pads_begin, dnnl_graph_op_attr_pads_end})
            set(name, driver_.numbers(spatial, 0, 1));
        while (driver_.one_in(2))
            set(driver_.among(dnnl_graph_op_attr_axes, dnnl_graph_op_attr_group_shape),
                driver_.pick({shape_, driver_.numbers(driver_.pick({spatial, shape_.size(), size_t{1}}), 0, 3)}));
        for (int name = dnnl_graph_op_attr_exclude_pad; name <= dnnl_graph_op_attr_use_dst; ++name) {
            const uint8_t value = driver_.below(2);
            CALL(driver_, graph_op_set_attr_bool, op, Name(name), &value, 1);
        }
        while (driver_.one_in(3)) {
            const auto [name, word] =
                driver_.pick<std::pair<Name, const char *>>({{dnnl_graph_op_attr_data_format, "NCX"},
                                                             {dnnl_graph_op_attr_weights_format, "OIX"},
                                                             {dnnl_graph_op_attr_auto_pad, "SAME_UPPER"},
                                                             {dnnl_graph_op_attr_auto_pad, "VALID"},
                                                             {dnnl_graph_op_attr_rounding_type, "ceil"},
                                                             {dnnl_graph_op_attr_qtype, "per_channel"},
                                                             {dnnl_graph_op_attr_qtype, "per_group"},
                                                             {dnnl_graph_op_attr_mode, "linear"},
                                                             {dnnl_graph_op_attr_mode, "nearest"},
                                                             {dnnl_graph_op_attr_mode, "inf_as_zero"},
                                                             {dnnl_graph_op_attr_auto_broadcast, "none"}});
            CALL(driver_, graph_op_set_attr_str, op, name, word, std::strlen(word));
        }
    }

    // Inputs and outputs are added until the graph takes the op.
    void add_op(dnnl_graph_graph_t graph, size_t id) {
        const auto kind =
            driver_.note("op", driver_.one_in(4) ? driver_.pick({dnnl_graph_op_matmul, dnnl_graph_op_softmax})
                                                 : dnnl_graph_op_kind_t(driver_.below(dnnl_graph_op_last_symbol)));
        dnnl_graph_op_t op = MAKE(driver_, graph_op, graph_op_create, id, kind, "");
        add_attributes(op);
        const size_t known = tensors_.size();
        const auto add_output = [&] { tensor(false), CALL(driver_, graph_op_add_output, op, &tensors_.back()); };
        for (int inputs = 0;; ++inputs) {
            const Logical input = known && (inputs == 0 ? !driver_.one_in(8) : driver_.one_in(4))
                                      ? tensors_[inputs == 0 ? latest_ : driver_.below(known)]
                                      : tensor(true);
            CALL(driver_, graph_op_add_input, op, &input);
            if (inputs == 0) {
                latest_ = tensors_.size();
                const int count = kind == dnnl_graph_op_batch_norm_forward_training ? 5
                                  : kind == dnnl_graph_op_prelu_backward            ? 2
                                                                                    : 1;
                for (int i = 0; i < count || driver_.one_in(16); ++i) add_output();
            }
            if (inputs < 6 && driver_.one_in(8)) continue;
            try {
                return CALL(driver_, graph_add_op, graph, op);
            } catch (const Refusal &refusal) {
                if (inputs > 4 || refusal.status != dnnl_invalid_graph_op) throw;
            }
        }
    }

    void execute(dnnl_graph_partition_t partition) {
        size_t inputs = 0, outputs = 0;
        CALL(driver_, graph_partition_get_input_ports_num, partition, &inputs);
        CALL(driver_, graph_partition_get_output_ports_num, partition, &outputs);
        std::vector<Logical> ports(inputs + outputs);
        CALL(driver_, graph_partition_get_input_ports, partition, inputs, ports.data());
        CALL(driver_, graph_partition_get_output_ports, partition, outputs, ports.data() + inputs);
        std::vector<const Logical *> pointers;
        pointers.reserve(ports.size());
        for (Logical &port : ports)
            pointers.push_back(&(port = compiled_.contains(port.id) ? compiled_[port.id] : port));
        dnnl_graph_compiled_partition_t compiled =
            MAKE(driver_, graph_compiled_partition, graph_compiled_partition_create, partition);
        CALL(driver_, graph_partition_compile, partition, compiled, inputs, pointers.data(), outputs,
             pointers.data() + inputs, driver_.engine());

        Logical scratchpad;
        size_t bytes = 0;
        CALL(driver_, graph_compiled_partition_get_scratchpad_logical_tensor, compiled, &scratchpad);
        CALL(driver_, graph_logical_tensor_get_mem_size, &scratchpad, &bytes);
        if (std::cmp_greater(bytes, 16 * driver_.most_elements())) return;
        std::vector<const_dnnl_graph_tensor_t> tensors;
        for (Logical &port : ports) {
            CALL(driver_, graph_compiled_partition_query_logical_tensor, compiled, port.id, &port);
            CALL(driver_, graph_logical_tensor_get_mem_size, &(compiled_[port.id] = port), &bytes);
            double count = 1;
            for (int axis = 0; axis < port.ndims; ++axis) count *= std::max(double(port.dims[axis]), 1.);
            if (std::cmp_greater(bytes, driver_.most_elements()) || count > driver_.most_elements()) return;
            std::vector<float> &values = driver_.results[int(tensors.size())] = std::vector<float>(bytes / 4 + 1, 1);
            tensors.push_back(
                port.property == dnnl_graph_tensor_property_host_scalar
                    ? MAKE(driver_, graph_tensor, graph_tensor_create_scalar, &port, values.data())
                    : MAKE(driver_, graph_tensor, graph_tensor_create, &port, driver_.engine(), values.data()));
        }
        CALL(driver_, graph_compiled_partition_execute, compiled, driver_.stream(), inputs, tensors.data(), outputs,
             tensors.data() + inputs);
        CALL(driver_, stream_wait, driver_.stream());
    }

    Driver &driver_;
    const Dims shape_ =
        driver_.note("shape", driver_.numbers(1 + driver_.below(5), 2, int64_t(driver_.scale) * driver_.pick({2, 4})));
    const dnnl_data_type_t type_ = driver_.pick({dnnl_f32, dnnl_bf16});
    std::vector<Logical> tensors_;
    size_t latest_ = 0;
    std::map<size_t, Logical> compiled_;
};

} // namespace

void drive_graph(Driver &driver) { Graph(driver).run(); }

} // namespace spinel::stress
