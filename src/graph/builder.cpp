#include "graph/builder.hpp"

#include <bit>

#include "ops/steps.hpp"

namespace spinel::graph {
namespace {

bool is_plain(const Tensor &tensor) { return tensor.coded && !tensor.coded->scale && !tensor.coded->zero_point; }

// Whether ops that take a step read it, rather than ops that could go on in the same expression.
bool feeds_step(const Tensor &tensor) { return std::ranges::any_of(tensor.readers, std::not_fn(&Node::pointwise)); }

std::optional<Stored> undone_view(const Node &node, const Stored &result, const Dims &dims) {
    if (node.kind == Kind::StaticTranspose) return result.permuted(inverse(transposition(node, dims.size())));
    return result.reshaped(dims);
}

} // namespace

Reindex reordering(const Dims &dims, const Order &order) {
    Reindex reindex;
    for (const int axis : order) reindex.axes.push_back(axis < 0 ? Digits() : Digits{{axis, dims[axis]}});
    return reindex;
}

Builder::Builder(const Partition &partition, std::span<const LogicalTensor> ports, size_t inputs, const Engine &engine,
                 bool prepares)
    : draft(int(ports.size())), engine(engine), inputs(int(inputs)), nodes_(partition.nodes) {
    plan.unfolds = engine.kind() == dnnl_gpu;
    attributes.fpmath_mode = partition.settings.fpmath_mode;
    attributes.fpmath_applies_to_integers = partition.settings.fpmath_applies_to_integers;
    for (const auto &[needed, given] :
         {std::pair{&partition.inputs, ports.first(inputs)}, {&partition.outputs, ports.subspan(inputs)}})
        for (const LogicalTensor &port : *needed)
            require(std::ranges::count(given, port.id, &LogicalTensor::id), "tensor ", port.id, " is missing from the ",
                    needed == &partition.inputs ? "inputs" : "outputs");
    connect(ports, inputs, prepares);
    infer_shapes(ports.subspan(inputs));
    choose_homes(ports.subspan(inputs));

    // What costs no step comes first, so that epilogues find as much as possible ready.
    const auto lower_once = [&](const Node &node) {
        if (done_.insert(&node).second) blaming(node, dnnl_invalid_shape, [&] { lower(node); });
    };
    for (const Node &node : nodes_) {
        if (done_.contains(&node)) continue;
        for (const Node &other : nodes_)
            if (!done_.contains(&other) && is_free(other)) lower_once(other);
        lower_once(node);
    }
}

// A tensor that is passed twice has the first of its buffers. Those that the partition lacks are ignored.
void Builder::connect(std::span<const LogicalTensor> ports, size_t inputs, bool prepares) {
    for (const Node &node : nodes_) {
        for (const LogicalTensor &own : node.inputs) {
            Tensor &read = tensors_.try_emplace(own.id, Tensor{{}, dnnl_f32}).first->second;
            if (!one_of(node.kind, Kind::GenIndex, Kind::End)) read.readers.push_back(&node);
        }
        for (const LogicalTensor &own : node.outputs)
            tensors_[own.id] = {{}, own.data_type ? storage_type(own.data_type) : dnnl_f32, &node};
    }
    for (int port = 0; port < std::ssize(ports); ++port) {
        const LogicalTensor &given = ports[port];
        const auto found = tensors_.find(given.id);
        if (found == tensors_.end() || found->second.port >= 0 || (size_t(port) < inputs) != !found->second.producer)
            continue;
        Tensor &own = found->second;
        own.port = port;
        if (given.data_type) own.type = storage_type(given.data_type);
        if (own.producer) continue;
        own.coded = {{port, desc_of(given)}}, own.ready = true;
        own.dims.assign(dims_of(given).begin(), dims_of(given).end());
        own.constant = prepares && given.property == dnnl_graph_tensor_property_constant;
        own.on_host = given.property == dnnl_graph_tensor_property_host_scalar;
        require(!own.on_host || volume(own.dims) == 1, "the host scalar ", given.id, " is ", Extents{own.dims});
        if (own.on_host) plan.host_scalars.push_back(port);
    }
}

void Builder::infer_shapes(std::span<const LogicalTensor> outputs) {
    for (const Node &node : nodes_)
        blaming(node, dnnl_invalid_shape, [&] {
            if (node.outputs.empty()) return;
            const auto port_of = [&](size_t index) {
                return std::ranges::find(outputs, node.outputs[index].id, &LogicalTensor::id);
            };
            const LogicalTensor &first = port_of(0) == outputs.end() ? node.outputs[0] : *port_of(0);
            const Dims declared(dims_of(first).begin(), dims_of(first).end());
            const std::vector<Dims> shapes = infer(node, input_dims(node), has_shape(first) ? &declared : nullptr);
            for (size_t i = 0; i < node.outputs.size(); ++i) {
                Tensor &result = output(node, i);
                plain_desc(space_of(result.dims = shapes[i]), result.type);
                if (port_of(i) == outputs.end() || port_of(i)->ndims < 0) continue;
                const Shape given = dims_of(*port_of(i));
                require(std::ranges::equal(given, result.dims,
                                           [](Dim own, Dim inferred) { return own < 0 || own == inferred; })
                            || (has_shape(*port_of(i)) && volume(given) == 1 && volume(result.dims) == 1),
                        "tensor ", node.outputs[i].id, " is given as ", Extents{given}, ", but comes out as ",
                        Extents{result.dims});
            }
        });
}

// A view of an output is written in place.
void Builder::choose_homes(std::span<const LogicalTensor> outputs) {
    for (const LogicalTensor &given : outputs) {
        if (!tensors_.contains(given.id)) continue;
        Tensor &own = tensor(given.id);
        if (!own.producer || own.home
            || (given.layout_type == dnnl_graph_layout_type_any && own.producer->family() != Family::view))
            continue;
        MemoryDesc desc = plain_desc(space_of(own.dims), own.type);
        if (given.layout_type == dnnl_graph_layout_type_opaque) desc_of(given);
        if (has_strides(given) && volume(own.dims) > 1)
            blaming(*own.producer, dnnl_invalid_arguments,
                    [&] { desc = strided_desc(own.dims, own.type, given.layout.strides); });
        own.home = {own.port, desc};
    }
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
        if (node->family() != Family::view) continue;
        Tensor &from = input(*node, 0), &to = output(*node);
        if (to.home && from.port < 0 && !from.home && from.type == to.type)
            from.home = undone_view(*node, *to.home, from.dims);
    }
    for (const Node &node : nodes_)
        if (node.pointwise() || one_of(node.family(), Family::view, Family::decode))
            output(node).constant =
                output(node).port < 0 && !output(node).home
                && std::ranges::all_of(node.inputs, [&](const LogicalTensor &own) { return tensor(own.id).constant; });
}

const Tensor *Builder::at_port(int port) const {
    const auto found = std::ranges::find(tensors_, port, [](const auto &entry) { return entry.second.port; });
    return found == tensors_.end() ? nullptr : &found->second;
}

std::vector<Dims> Builder::input_dims(const Node &node) {
    std::vector<Dims> dims(node.inputs.size());
    for (size_t i = 0; i < dims.size(); ++i) dims[i] = input(node, i).dims;
    return dims;
}

// Values between ops keep f32's precision, unless an op is there to round them. Dequantized values that are cast on
// their way to a product stay quantized.
bool Builder::must_store(const Tensor &tensor) {
    const Node &node = *tensor.producer;
    const Tensor &source = input(node, 0);
    const bool casts =
        node.kind == Kind::TypeCast && tensor.type != source.type && tensor.type != dnnl_f32
        && !(source.coded && source.coded->scale && feeds_step(tensor) && bits_of(source.coded->values.desc.type) <= 8);
    return tensor.port >= 0 || tensor.home || casts || one_of(node.kind, Kind::Quantize, Kind::DynamicQuantize);
}

bool Builder::is_free(const Node &node) {
    const auto all_inputs = [&](auto &&test) {
        return std::ranges::all_of(node.inputs, [&](const LogicalTensor &own) { return test(tensor(own.id)); });
    };
    if (node.pointwise())
        return !must_store(output(node))
               && (node.kind == Kind::GenIndex || all_inputs([](const Tensor &own) { return own.ready; }));
    return one_of(node.family(), Family::view, Family::decode)
           && all_inputs([](const Tensor &own) { return own.ready; });
}

void Builder::lower(const Node &node) {
    switch (node.family()) {
    case Family::decode: return decode(node);
    case Family::view: return view(node);
    case Family::concat: return concatenate(node);
    case Family::matmul: return lower_matmul(*this, node);
    case Family::convolution: return lower_convolution(*this, node);
    case Family::pooling:
    case Family::resampling: return lower_window(*this, node);
    case Family::reduction: return lower_reduction(*this, node);
    case Family::softmax: return lower_softmax(*this, node);
    case Family::norm: return lower_norm(*this, node);
    case Family::prelu_gradient: return lower_prelu_gradient(*this, node);
    case Family::end: return;
    default: break;
    }
    Tensor &result = output(node);
    if (must_store(result)) return evaluate(result);
    result.ready = true;
    if (const Tensor &source = input(node, 0); node.kind == Kind::TypeCast && !source.on_host)
        result.coded = source.coded;
}

void Builder::view(const Node &node) {
    Tensor &from = input(node, 0), &to = output(node);
    define(to, node.kind == Kind::StaticTranspose
                   ? coded(from, from.dims).permuted(transposition(node, from.dims.size()))
                   : coded(from, to.dims));
}

void Builder::decode(const Node &node) {
    Tensor &from = input(node, 0);
    Coded result = node.kind == Kind::Dequantize ? with_attributes(node, stored(from)) : Coded{stored(from)};
    for (size_t i = 1; i < node.inputs.size(); ++i) {
        Tensor &parameter = input(node, i);
        (i == 1 ? result.scale : result.zero_point) =
            stored(parameter, quantization_counts(node, from.dims, volume(parameter.dims)));
    }
    define(output(node), result);
}

void Builder::concatenate(const Node &node) {
    Tensor &result = output(node);
    const Tensor &first = input(node, 0);
    const int axis = node.axis(Attr::axis, 0, result.dims.size());
    const Stored whole = place(result, first.layout());
    Stored part = whole;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
        part.desc.dims[axis] = part.desc.padded_dims[axis] = input(node, i).dims[axis];
        copy(input(node, i), part);
        part.desc.offset += part.desc.dims[axis] * part.desc.strides[axis];
    }
}

void Builder::copy(const Tensor &tensor, const Stored &to) {
    const auto add_step = [&] {
        ops::add_map(plan, space_of(tensor.dims), [&](Expression &expression) {
            expression.store(to.operand(), Scope(*this, expression, tensor.dims.size()).value(tensor));
        });
    };
    to.buffer == draft.prepared.buffer ? prepare(add_step) : add_step();
}

void Builder::define(Tensor &tensor, const Coded &coded) {
    tensor.coded = coded, tensor.ready = true;
    if (tensor.port < 0 && !tensor.home) return;
    const Tensor source = tensor;
    const Stored home = place(tensor, coded.values.desc);
    if (!is_plain(source) || home.operand() != coded.values.operand()) copy(source, home);
}

// A Map, which takes in the ops after it like any step.
void Builder::evaluate(Tensor &tensor) {
    const Node &node = *tensor.producer;
    const MemoryDesc *model = &absent_desc;
    for (size_t i = node.inputs.size(); i-- > 0;)
        if (const Tensor &source = input(node, i); source.coded && source.dims == tensor.dims)
            model = &source.coded->values.desc;
    const Dims dims = space_of(tensor.dims);
    const auto add_step = [&] {
        ops::add_map(plan, dims, [&](Expression &expression) {
            const Value value = Scope(*this, expression, dims.size()).value(tensor);
            epilogue(tensor, Reindex::identity(dims), *model)(value);
        });
    };
    tensor.constant ? prepare(add_step) : add_step();
}

Stored Builder::stored(Tensor &tensor) {
    if (is_plain(tensor) && !tensor.on_host) return tensor.coded->values;
    const Tensor source = tensor;
    if (tensor.on_host) {
        const Stored own = temporary(tensor.coded->values.desc);
        return copy(source, own), own;
    }
    const Stored own = place(tensor, source.layout());
    return copy(source, own), own;
}

Stored Builder::stored(Tensor &tensor, const Dims &dims) {
    if (const std::optional<Stored> own = stored(tensor).reshaped(dims)) return *own;
    const MemoryDesc desc = plain_desc(tensor.dims, tensor.type);
    const Stored own = tensor.constant ? prepared(desc) : temporary(desc);
    return copy(tensor, own), *own.reshaped(dims);
}

Coded Builder::coded(Tensor &tensor, const Dims &dims) {
    if (tensor.coded && !tensor.on_host)
        if (const std::optional<Coded> own = tensor.coded->reshaped(dims)) return *own;
    return {stored(tensor, dims)};
}

Stored Builder::place(Tensor &tensor, const MemoryDesc &model) {
    const Dims dims = space_of(tensor.dims);
    const bool follows =
        model.rank == std::ssize(dims) && reach_in_bytes(model) >= bytes_of(model.type, volume(shape_of(model)));
    const MemoryDesc desc = follows ? desc_like(dims, tensor.type, model) : plain_desc(dims, tensor.type);
    if (!tensor.home)
        tensor.home = tensor.port >= 0 ? Stored{tensor.port, desc} : tensor.constant ? prepared(desc) : temporary(desc);
    tensor.coded = {*tensor.home}, tensor.ready = true;
    return *tensor.home;
}

Stored Builder::place_as(Tensor &tensor, const Dims &dims) {
    if (const std::optional<Stored> own = place(tensor).reshaped(dims)) return *own;
    return *staged_.emplace_back(&tensor, temporary(plain_desc(tensor.dims, tensor.type))).second.reshaped(dims);
}

Stored Builder::temporary(const MemoryDesc &desc) { return {draft.add_temporary(Dim(size_in_bytes(desc))), desc}; }

Stored Builder::prepared(const MemoryDesc &desc) {
    Stored own{draft.prepared.buffer, desc};
    return own.desc.offset = draft.prepared.place(desc).layout.offset, own;
}

void Builder::prepare(FunctionRef<void()> work) {
    std::vector<Step> steps = std::exchange(plan.steps, {});
    work();
    std::ranges::move(std::exchange(plan.steps, std::move(steps)), std::back_inserter(draft.preparation));
}

// Equal values count as one, and zero points of 0 as none.
Coded Builder::with_attributes(const Node &node, const Stored &values) {
    const auto constant = [&](std::span<const float> bits, DataType type) {
        const auto differ = [](float a, float b) { return std::bit_cast<int>(a) != std::bit_cast<int>(b); };
        require(!bits.empty(), "it has no scales");
        Dims counts = quantization_counts(node, values.dims(), std::ssize(bits));
        if (std::ranges::adjacent_find(bits, differ) == bits.end()) bits = bits.first(1), std::ranges::fill(counts, 1);
        const Operand operand = plan.constant(bits);
        Stored own{operand.buffer, plain_desc(counts, type)};
        return own.desc.offset = operand.layout.offset, own;
    };
    Coded coded{values, constant(node.list<std::vector<float>>(Attr::scales), dnnl_f32)};
    const Dims zeros = node.list<Dims>(Attr::zps);
    std::vector<float> bits;
    for (const Dim zero : zeros) {
        require(zero == int32_t(zero), "the zero point ", zero, " does not fit in 32 bits");
        bits.push_back(std::bit_cast<float>(int32_t(zero)));
    }
    if (std::ranges::count(zeros, 0) < std::ssize(zeros)) coded.zero_point = constant(bits, dnnl_s32);
    return coded;
}

Operand Builder::counting(Dim count) {
    require_support(count <= Dim{1} << 28, "indices are generated along axes of up to 2^28 elements, not ", count);
    if (const auto found = countings_.find(count); found != countings_.end()) return found->second;
    const bool exact = count <= 1 << 24;
    std::vector<float> values(count);
    for (int i = 0; i < count; ++i) values[i] = exact ? float(i) : std::bit_cast<float>(i);
    Operand &operand = countings_[count] = plan.constant(values);
    return operand.type = exact ? dnnl_f32 : dnnl_s32, operand;
}

Builder::Sink Builder::epilogue(Tensor &result, Reindex reindex, const MemoryDesc &model,
                                std::function<Value(Scope &, Value)> adjust) {
    std::vector<Tensor *> members{&result};
    std::set<const Node *> taken;
    const auto is_member = [&](const LogicalTensor &own) { return std::ranges::count(members, &tensor(own.id)) > 0; };
    const auto is_rounded = [&](const Tensor &own) {
        return one_of(own.producer->kind, Kind::TypeCast, Kind::Quantize, Kind::DynamicQuantize)
               && own.type != dnnl_f32;
    };
    const auto is_readable = [&](const LogicalTensor &own) {
        return is_member(own) ? !is_rounded(tensor(own.id)) : tensor(own.id).ready;
    };
    for (const Node &node : nodes_)
        if (node.pointwise() && !done_.contains(&node) && output(node).dims == result.dims
            && output(node).constant == result.constant && std::ranges::any_of(node.inputs, is_member)
            && std::ranges::all_of(node.inputs, is_readable))
            members.push_back(&output(node)), taken.insert(&node), done_.insert(&node);

    std::vector<std::pair<Tensor *, std::optional<Operand>>> targets;
    for (Tensor *member : members) {
        const bool kept =
            member->port >= 0 || member->home || member->readers.empty()
            || std::ranges::any_of(member->readers, [&](const Node *reader) { return !taken.contains(reader); });
        targets.emplace_back(member, kept ? std::optional(place(*member, model).operand()) : std::nullopt);
    }
    if (std::ranges::count_if(targets, [](const auto &target) { return target.second.has_value(); }) == 1)
        offer_in_place(members, *members.back());
    return [this, targets = std::move(targets), reindex = std::move(reindex), adjust = std::move(adjust)](Value value) {
        Scope scope(*this, *value.expression, targets[0].first->dims.size(), &reindex);
        if (adjust) value = adjust(scope, value);
        for (const auto &[member, target] : targets) {
            if (member != targets[0].first) value = scope.formula(*member->producer, 0);
            scope.define(*member, value);
            if (target) value.expression->store(scope.placed(*target), value);
        }
    };
}

// An output may overwrite an input of its layout that only its own expression reads, point by point.
void Builder::offer_in_place(std::span<Tensor *const> members, const Tensor &result) {
    const auto is_own = [&](const Node *reader) {
        return reader->pointwise() && std::ranges::count(members, &output(*reader));
    };
    if (result.port < 0
        || !(members[0]->producer->pointwise()
             || one_of(members[0]->producer->family(), Family::matmul, Family::convolution)))
        return;
    for (const Tensor *member : members)
        for (const LogicalTensor &own : member->producer->inputs)
            if (const Tensor &source = tensor(own.id); !source.producer && !source.on_host && !source.constant
                                                       && !source.readers.empty() && source.dims == result.dims
                                                       && equivalent(source.coded->values.desc, result.home->desc)
                                                       && std::ranges::all_of(source.readers, is_own))
                return void(draft.in_place.emplace_back(source.port, result.port));
}

void Builder::add(Operation operation, const std::vector<Binding> &bindings, Sink sink) {
    for (Argument &argument : operation.arguments) {
        const auto found = std::ranges::find(bindings, argument.id, &Binding::first);
        if (found != bindings.end())
            argument.buffer = found->second.buffer, argument.desc = found->second.desc;
        else if (argument.output && !(sink && argument.id == DNNL_ARG_DST))
            argument.buffer = temporary(argument.desc).buffer;
    }
    operation.sink = std::move(sink);
    append_steps(operation, plan);
    for (const auto &[tensor, staged] : std::exchange(staged_, {})) define(*tensor, {staged});
}

} // namespace spinel::graph
