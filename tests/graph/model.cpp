#include "graph/model.h"

#include <cmath>

namespace spinel::test {

using LayoutType = Logical::layout_type;

size_t Model::input(const Dims &dims, Values values, Type type, Logical::property_type property) {
    const size_t id = tensors_.size();
    for (double &value : values) value = round_to(type, value);
    tensors_.emplace_back(id, Logical::data_type(type), DNNL_GRAPH_UNKNOWN_NDIMS, LayoutType::undef, property);
    inputs_[id] = {dims, std::move(values)};
    description_.append(std::to_string(id))
        .append(" = ")
        .append(name_of(type))
        .append(" ")
        .append(describe(dims))
        .append("\n");
    return id;
}

size_t Model::random_input(const Dims &dims, double low, double high, Type type, Logical::property_type property) {
    Values values(volume(dims));
    for (double &value : values) value = std::round(8 * random_.real(low, high)) / 8;
    return input(dims, std::move(values), type, property);
}

size_t Model::add(Kind kind, const std::vector<size_t> &inputs, const Settings &settings, Type type, int outputs) {
    const size_t first = tensors_.size();
    dnnl::graph::op &op = ops_.emplace_back(ops_.size(), kind);
    for (const size_t id : inputs) op.add_input(tensors_[id]);
    for (int i = 0; i < outputs; ++i)
        op.add_output(tensors_.emplace_back(first + i, Logical::data_type(i ? Type::f32 : type)));
    for (const auto &setting : settings)
        std::visit([&](const auto &value) { op.set_attr(setting.first, value); }, setting.second);
    description_.append(std::to_string(first))
        .append(" = op kind ")
        .append(std::to_string(int(kind)))
        .append(" of ")
        .append(testing::PrintToString(inputs))
        .append("\n");
    return first;
}

std::vector<dnnl::graph::partition> Model::partitions(Policy policy) const {
    dnnl::graph::graph graph(test_engine().get_kind());
    for (auto op = ops_.rbegin(); op != ops_.rend(); ++op) graph.add_op(*op);
    graph.finalize();
    return graph.get_partitions(policy);
}

std::map<size_t, Result> Model::run(Policy policy) {
    std::map<size_t, Result> known = inputs_;
    for (const dnnl::graph::partition &partition : partitions(policy))
        if (partition.is_supported()) run(partition, known);
    return known;
}

Desc Model::layout(size_t id, const Dims &dims) {
    const auto type = Type(tensors_[id].get_data_type());
    return random_layout(random_, dims.empty() ? Dims{1} : dims, type,
                         bits_of(type) < 8 || random_.chance(row_major_chance) ? Layouts::row_major : Layouts::strided);
}

Logical Model::logical(size_t id, const Desc &desc, size_t rank) const {
    Dims dims = desc.get_dims();
    dims.resize(rank);
    return {id, tensors_[id].get_data_type(), dims, desc.get_strides(), tensors_[id].get_property_type()};
}

void Model::run(const dnnl::graph::partition &partition, std::map<size_t, Result> &known) {
    std::vector<Logical> inputs = partition.get_input_ports(), outputs = partition.get_output_ports();
    std::map<size_t, Tensor> data;
    for (Logical &port : inputs) {
        const Result &given = known.at(port.get_id());
        Tensor &own = data.try_emplace(port.get_id(), layout(port.get_id(), given.dims), random_).first->second;
        own.assign([&](int64_t position) { return given.values[position]; });
        port = logical(port.get_id(), own.desc(), given.dims.size());
    }
    // The first compilation finds the shapes, and the layouts that the library likes.
    for (Logical &port : outputs) port = Logical(port.get_id(), port.get_data_type(), LayoutType::any);
    dnnl::graph::compiled_partition compiled = partition.compile(inputs, outputs, test_engine());
    for (Logical &port : outputs) {
        const size_t id = port.get_id();
        port = compiled.query_logical_tensor(id);
        const Dims dims = known[id].dims = port.get_dims();
        const Desc desc = dims.empty() || random_.chance(0.5)
                              ? layout(id, dims)
                              : Desc(dims, Type(port.get_data_type()), port.get_strides());
        data.try_emplace(id, desc, random_), port = logical(id, desc, dims.size());
    }
    compiled = partition.compile(inputs, outputs, test_engine());
    if (random_.chance(0.5))
        for (const auto &[from, to] : compiled.get_inplace_ports()) data.insert_or_assign(to, data.at(from));

    Memories memories;
    const auto tensors_of = [&](const std::vector<Logical> &ports) {
        std::vector<dnnl::graph::tensor> tensors;
        for (const Logical &port : ports) {
            const Tensor &own = data.at(port.get_id());
            tensors.push_back(
                port.get_property_type() == Logical::property_type::host_scalar
                    ? dnnl::graph::tensor::make_scalar_tensor(port, own.data())
                    : dnnl::graph::tensor(port, test_engine(),
                                          (memories[int(port.get_id())] = own.memory()).get_data_handle()));
        }
        return tensors;
    };
    const auto read = tensors_of(inputs), written = tensors_of(outputs);
    dnnl::stream stream = test_stream();
    with_mirrors(memories, stream, [&] { compiled.execute(stream, read, written); });
    stream.wait();
    for (const Logical &port : outputs) {
        known[port.get_id()].values = data.at(port.get_id()).values();
        EXPECT_TRUE(data.at(port.get_id()).surroundings_intact()) << description_;
    }
}

testing::AssertionResult are_close(const Values &actual, const Values &expected, double tolerance) {
    if (actual.size() != expected.size())
        return testing::AssertionFailure() << actual.size() << " values; expected " << expected.size();
    double largest = 1;
    for (const double value : expected) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    for (size_t i = 0; i < actual.size(); ++i)
        if (actual[i] != expected[i] && !(std::abs(actual[i] - expected[i]) <= tolerance * largest)
            && !(std::isnan(actual[i]) && std::isnan(expected[i])))
            return testing::AssertionFailure() << "value " << i << " is " << actual[i] << "; expected " << expected[i];
    return testing::AssertionSuccess();
}

} // namespace spinel::test
