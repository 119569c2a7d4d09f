#include "graph/compiled.hpp"

#include "core/trace.hpp"
#include "graph/builder.hpp"
#include "graph/dump.hpp"

namespace spinel::graph {
namespace {

// An estimate of the memory that the steps take once they are compiled.
Dim footprint(std::span<Step> steps, const Engine &engine) {
    constexpr Dim operand_bytes = 2 << 10, routine_bytes = 4 << 10, kernel_bytes = 64 << 10;
    Dim bytes = std::ssize(steps) * (engine.kind() == dnnl_gpu ? kernel_bytes : routine_bytes);
    for (Step &step : steps) {
        for_each_operand(step, [&](Operand &) { bytes += operand_bytes; });
        if (const auto *window = std::get_if<Window>(&step))
            for (const Taps &axis : window->axes)
                for (const TapSpan &span : axis.spans) bytes += Dim(sizeof span + span.taps.size() * sizeof(Tap));
    }
    return bytes;
}

} // namespace

StoragePtr from_allocator(Engine &engine, size_t bytes) {
    return engine.allocator ? engine.allocator(engine, bytes) : nullptr;
}

StoragePtr allocate(Engine &engine, size_t bytes) {
    StoragePtr storage = from_allocator(engine, bytes);
    return storage ? storage : engine.allocate_pointer(bytes);
}

std::atomic<int> &partition_cache_capacity() {
    static std::atomic<int> capacity = onednn_number("GRAPH_COMPILED_PARTITION_CACHE_CAPACITY", 1024);
    return capacity;
}

std::shared_ptr<const Compiled> Compiled::obtain(Partition &partition, std::vector<LogicalTensor> ports, size_t inputs,
                                                 Engine &engine) {
    require(partition.supported, "the partition is not supported: run ", describe(partition.nodes[0]), " yourself");
    require(engine.kind() == partition.settings.engine_kind, "the partition is for a ",
            dnnl_engine_kind2str(partition.settings.engine_kind), " engine, not a ",
            dnnl_engine_kind2str(engine.kind()));
    const bool prepares = ConstantCache::of(engine.kind()).capacity() > 0;
    const double start = start_of(Verbose::create);
    const auto printed = [&](const char *outcome, std::shared_ptr<const Compiled> form) {
        if (start != 0 && is_verbose(Verbose::create, "graph"))
            print_timed(start, [&] { return text("graph,compile:", outcome, ',', form->trace()); });
        return form;
    };
    const std::lock_guard lock(partition.mutex);
    auto &cache = partition.cache;
    const auto found = std::ranges::find_if(cache, [&](const auto &own) {
        return own->engine_.get() == &engine && own->inputs_ == inputs && own->prepares_ == prepares
               && std::ranges::equal(own->given_, ports, same);
    });
    if (found != cache.end()) return std::rotate(found, found + 1, cache.end()), printed("cache_hit", cache.back());

    auto result = std::make_shared<const Compiled>(partition, std::move(ports), inputs, engine, prepares);
    cache.push_back(result);
    Dim forms = partition_cache_capacity(), bytes = cache_bytes();
    const auto too_old = std::find_if(cache.rbegin(), cache.rend(),
                                      [&](const auto &own) { return --forms < 0 || (bytes -= own->own_bytes_) < 0; });
    cache.erase(cache.begin(), too_old.base());
    return printed("cache_miss", result);
}

Compiled::Compiled(const Partition &partition, std::vector<LogicalTensor> given, size_t inputs, Engine &engine,
                   bool prepares)
    : ports(given),
      given_(std::move(given)),
      settings_(partition.settings),
      inputs_(inputs),
      engine_(engine.shared_from_this()),
      prepares_(prepares),
      needs_(ports.size()) {
    for (const Node &node : partition.nodes) append(identity_, ";", node.name.empty() ? name_of(node.kind) : node.name);
    std::ranges::replace(identity_, ',', ' ');
    identity_ = std::to_string(partition.id) + ",misc_post_ops," + identity_;
    Builder builder(partition, ports, inputs, engine, prepares);
    Draft &draft = builder.draft;
    Dim port_bytes = 0;
    for (int index = 0; index < std::ssize(ports); ++index) {
        LogicalTensor &port = ports[index];
        const Tensor *tensor = builder.at_port(index);
        if (!tensor) continue;
        const MemoryDesc &desc = (tensor->home ? *tensor->home : tensor->coded->values).desc;
        needs_[index] = {desc.type, reach_in_bytes(desc), tensor->on_host, tensor->constant};
        port_bytes += needs_[index].bytes;
        if (has_strides(port)) continue;
        port.ndims = int(tensor->dims.size()), port.layout_type = dnnl_graph_layout_type_strided;
        if (!port.data_type) port.data_type = desc.type;
        std::ranges::copy(tensor->dims, port.dims), std::copy_n(desc.strides, port.ndims, port.layout.strides);
    }
    dump(dnnl_graph_dump_mode_subgraph, partition.settings, partition.nodes, ports);
    for (const auto &[input, output] : draft.in_place) in_place.push_back({ports[input].id, ports[output].id});

    join_attention(draft, engine), take_in_bands(draft, engine, port_bytes), place_temporaries(draft);
    scratch_bytes = draft.plan.scratch.bytes, prepared_bytes_ = draft.prepared.bytes;
    constants_ = constants_of(draft.plan, engine);
    own_bytes_ = Dim(2 * ports.size() * sizeof(LogicalTensor) + draft.plan.constants.size() * sizeof(float));
    const auto compile = [&](std::vector<Step> steps) {
        own_bytes_ += footprint(steps, engine);
        Plan plan = draft.plan;
        plan.steps = std::move(steps);
        std::shared_ptr<const Program> program = engine.compile(std::move(plan));
        return program->prepare({}), program;
    };
    program_ = compile(std::exchange(draft.plan.steps, {}));
    if (prepared_bytes_) preparation_ = compile(std::move(draft.preparation));
}

Compiled::~Compiled() {
    if (preparation_) ConstantCache::of(engine_->kind()).forget(this);
}

// Null where there are no elements. The scratchpad has no port.
const StoragePtr *Compiled::storage_for(const Need &need, const dnnl_graph_tensor *tensor,
                                        const LogicalTensor *port) const {
    if (need.bytes == 0) return nullptr;
    const auto expect = [&](bool condition, const auto &...cause) {
        if (!condition)
            fail(dnnl_invalid_arguments, port ? text("the tensor for id ", port->id) : "the scratchpad", cause...);
    };
    expect(tensor && tensor->storage->handle(), " has no data");
    const LogicalTensor &logical = tensor->logical;
    expect(!port || !logical.data_type || storage_type(logical.data_type) == need.type, " has type ", logical.data_type,
           "; expected ", need.type);
    Dim capacity = tensor->storage->limit;
    if (has_strides(logical) && logical.data_type) capacity = std::min(capacity, bytes_spanned(logical));
    expect(capacity >= need.bytes, " holds ", capacity, " bytes; expected at least ", need.bytes);
    const void *device = tensor->engine ? tensor->engine->device : nullptr;
    expect(device == (need.on_host ? nullptr : engine_->device),
           need.on_host ? " must be a host scalar" : " lies outside the partition's engine");
    const Dim alignment = bytes_of(need.type, 1);
    expect(!device || tensor->storage->address % alignment == 0, " must start at a multiple of ", alignment, " bytes");
    return &tensor->storage;
}

std::string Compiled::trace() const {
    std::string tensors;
    for (size_t index = 0; const LogicalTensor &port : ports) {
        std::string strides = has_strides(port) ? dims_field(Shape(port.layout.strides, port.ndims)) : "any";
        std::ranges::replace(strides, 'x', 's');
        append(
            tensors, " ",
            text(index < inputs_ ? text("in", index) : text("out", index - inputs_), '_', port.data_type, ':', port.id,
                 ':', layout_name(port), ':', property_name(port), ':', dims_field(dims_of(port)), ':', strides));
        ++index;
    }
    return text(dnnl_engine_kind2str(engine_->kind()), ',', identity_, ",,", tensors,
                ",fpm:", dnnl_fpmath_mode2str(settings_.fpmath_mode),
                settings_.fpmath_applies_to_integers ? ":true," : ",", program_->name(), ",spinel");
}

EventPtr Compiled::execute(Stream &stream, Tensors inputs, Tensors outputs, const dnnl_graph_tensor *scratchpad,
                           std::span<const EventPtr> dependencies) const {
    const auto run = [&] { return submit(stream, inputs, outputs, scratchpad, dependencies); };
    if (!may_be_verbose(Verbose::exec) || !is_verbose(Verbose::exec, "graph")) return run();
    return print_execution(stream, run, [&] { return "graph,exec," + trace(); });
}

EventPtr Compiled::submit(Stream &stream, Tensors inputs, Tensors outputs, const dnnl_graph_tensor *scratchpad,
                          std::span<const EventPtr> dependencies) const {
    require(stream.engine->device == engine_->device, "the stream belongs to another engine than the partition");
    require(inputs.size() == inputs_ && inputs.size() + outputs.size() == ports.size(), "there are ", inputs.size(),
            " inputs and ", outputs.size(), " outputs; the partition was compiled for ", inputs_, " and ",
            ports.size() - inputs_);
    SmallArray<const StoragePtr *> buffers(ports.size() + 3);
    for (size_t i = 0; i < ports.size(); ++i)
        buffers[i] = storage_for(needs_[i], i < inputs_ ? inputs[i] : outputs[i - inputs_], &ports[i]);
    const StoragePtr *&prepared = buffers[ports.size()] = nullptr, *&scratch = buffers[ports.size() + 1] = nullptr;
    buffers[ports.size() + 2] = constants_ ? &constants_ : nullptr;

    StoragePtr own_scratch;
    if (scratchpad) {
        scratch = storage_for({dnnl_f64, scratch_bytes}, scratchpad, nullptr);
    } else if (scratch_bytes) {
        own_scratch = from_allocator(*engine_, scratch_bytes);
        scratch = &(own_scratch ? own_scratch : own_scratch = stream.borrow(scratch_bytes));
    }
    if (!preparation_) return stream.submit({program_, buffers.span(), dependencies});

    // Other streams could not tell when a preparation ends, unless it has ended at once.
    ConstantCache::Key key{this, stream.synchronous() ? nullptr : &stream};
    for (size_t i = 0; i < inputs_; ++i)
        if (needs_[i].constant) key.push_back(handle_of(buffers[i]));
    ConstantCache &cache = ConstantCache::of(engine_->kind());
    ConstantCache::Entry entry = cache.find(key);
    prepared = &entry.storage;
    if (!entry.storage || (entry.ready && entry.ready->failed())) {
        entry.storage = allocate(*engine_, prepared_bytes_);
        entry.bytes = prepared_bytes_, entry.ready = stream.submit({preparation_, buffers.span(), dependencies});
        cache.offer(std::move(key), entry);
    }
    std::vector<EventPtr> all(dependencies.begin(), dependencies.end());
    if (entry.ready) all.push_back(entry.ready);
    return stream.submit({program_, buffers.span(), all});
}

} // namespace spinel::graph
