#include "core/primitive.hpp"

#include <algorithm>

#include "core/encodings.hpp"
#include "core/error.hpp"
#include "core/trace.hpp"

namespace spinel {

std::ostream &operator<<(std::ostream &out, ArgumentName name) {
    const int id = name.id;
    if (id >= DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE)
        return out << "post-op " << id / DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE - 1 << ' '
                   << ArgumentName{id % DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE};
    for (const auto &[flag, words] :
         {std::pair{DNNL_ARG_ATTR_SCALES, " scales"}, {DNNL_ARG_ATTR_ZERO_POINTS, " zero points"}})
        if (id > 0 && id & flag) return out << ArgumentName{id & ~flag} << words;
    if (id >= DNNL_ARG_ATTR_POST_OP_DW) return out << "depthwise " << ArgumentName{id - DNNL_ARG_ATTR_POST_OP_DW};
    if (id >= DNNL_ARG_MULTIPLE_SRC) return out << "src " << id - DNNL_ARG_MULTIPLE_SRC;
    if (id >= DNNL_ARG_DIFF_SRC && id <= DNNL_ARG_DIFF_BIAS)
        return out << "diff_" << ArgumentName{id - DNNL_ARG_DIFF_SRC + DNNL_ARG_SRC, name.kind};
    const bool rnn = name.kind == dnnl_rnn;
    switch (id) {
    case DNNL_ARG_SRC_3: return out << "attention";
    case DNNL_ARG_DST_ITER: return out << "dst_iter";
    case DNNL_ARG_DST_ITER_C: return out << "dst_iter_c";
    case DNNL_ARG_WEIGHTS_ITER: return out << "weights_iter";
    case DNNL_ARG_WEIGHTS_PEEPHOLE: return out << "weights_peephole";
    case DNNL_ARG_WEIGHTS_PROJECTION: return out << "weights_projection";
    case DNNL_ARG_MEAN: return out << "mean";
    case DNNL_ARG_VARIANCE: return out << "variance";
    case DNNL_ARG_SCALE: return out << "scale";
    case DNNL_ARG_SHIFT: return out << "shift";
    case DNNL_ARG_DIFF_SCALE: return out << "diff_scale";
    case DNNL_ARG_DIFF_SHIFT: return out << "diff_shift";
    case DNNL_ARG_WORKSPACE: return out << "workspace";
    case DNNL_ARG_SRC: return out << (rnn ? "src_layer" : "src");
    case DNNL_ARG_SRC_1: return out << (rnn ? "src_iter" : "src1");
    case DNNL_ARG_SRC_2: return out << (rnn ? "src_iter_c" : "src2");
    case DNNL_ARG_WEIGHTS: return out << (rnn ? "weights_layer" : "weights");
    case DNNL_ARG_BIAS: return out << "bias";
    case DNNL_ARG_DST: return out << (rnn ? "dst_layer" : "dst");
    case DNNL_ARG_SCRATCHPAD: return out << "scratchpad";
    case DNNL_ARG_ATTR_PRECOMPUTED_REDUCTIONS | DNNL_ARG_SRC: return out << "src precomputed reductions";
    case DNNL_ARG_ATTR_ROUNDING_SEED: return out << "rounding seed";
    case DNNL_ARG_ATTR_DROPOUT_MASK: return out << "dropout mask";
    case DNNL_ARG_ATTR_DROPOUT_PROBABILITY: return out << "dropout probability";
    case DNNL_ARG_ATTR_DROPOUT_SEED: return out << "dropout seed";
    case DNNL_ARG_ATTR_DROPOUT_OFFSET: return out << "dropout offset";
    default: return out << "argument " << id;
    }
}

void Operation::declare(int id, const MemoryDesc &desc, bool output) {
    if (is_absent(desc)) return;
    require(desc.format != dnnl_format_kind_undef, ArgumentName{id}, " has no format");
    require_support(buffer_count(desc) == 1 || kind == dnnl_matmul, ArgumentName{id}, " is a ", encoding_name(desc),
                    " tensor, which only matmul takes");
    const auto existing = std::ranges::find(arguments, id, &Argument::id);
    if (existing == arguments.end())
        arguments.push_back({id, desc, output, int(arguments.size())});
    else
        existing->desc = desc;
}

void Operation::declare_indices(int id) {
    for (int part = 1; part < buffer_count(desc(id)); ++part)
        arguments.push_back(
            {.id = id, .desc = index_desc(desc(id), part), .buffer = int(arguments.size()), .part = part});
}

const Argument *Operation::find(int id, int part) const {
    const auto found =
        std::ranges::find_if(arguments, [&](const Argument &own) { return own.id == id && own.part == part; });
    return found == arguments.end() ? nullptr : &*found;
}

const MemoryDesc &Operation::desc(int id) const {
    const Argument *argument = find(id);
    return argument ? argument->desc : absent_desc;
}

Operand Operation::operand(int id, int part) const {
    const Argument *argument = find(id, part);
    return argument ? operand_of(argument->buffer, argument->desc) : Operand();
}

bool Operation::has_runtime_values() const {
    return std::ranges::any_of(arguments,
                               [](const Argument &argument) { return spinel::has_runtime_values(argument.desc); });
}

namespace {

void zero_padding(const MemoryDesc &desc, int buffer, Plan &plan) {
    if (is_empty(desc) || std::ranges::equal(shape_of(desc), Shape(desc.padded_dims, desc.rank))) return;
    std::vector<Range> ranges = whole({desc.padded_dims, size_t(desc.rank)});
    for (int axis = 0; axis < desc.rank; ++axis) {
        if (desc.dims[axis] == desc.padded_dims[axis]) continue;
        Map fill{ranges, {}};
        fill.ranges[axis].begin = ranges[axis].end = desc.dims[axis];
        fill.expression.store({buffer, desc.type, layout_of(desc)}, fill.expression.constant(0));
        plan.steps.emplace_back(std::move(fill));
    }
}

const Memory *passed(std::span<const dnnl_exec_arg_t> arguments, int id) {
    const Memory *found = nullptr;
    for (const dnnl_exec_arg_t &argument : arguments) {
        if (argument.arg != id || !argument.memory) continue;
        require(!found, ArgumentName{id}, " is passed twice");
        found = argument.memory;
    }
    return found;
}

// The storage for one argument, or null if it has no elements.
const StoragePtr *storage_for(const Executable::Need &need, std::span<const dnnl_exec_arg_t> arguments,
                              const Engine &engine, std::vector<Transfer> &transfers) {
    if (need.bytes == 0) return nullptr;
    const ArgumentName &name = need.name;
    const Memory *memory = passed(arguments, name.id);
    require(memory, name, " is missing from the execution arguments");
    if (need.part) {
        require(memory->desc.encoding.kind == need.encoding && need.part <= std::ssize(memory->indices), name, " is a ",
                encoding_name(memory->desc), " tensor, unlike the primitive's");
        memory = &memory->indices[need.part - 1];
    }
    const DataType type = memory->desc.type;
    const auto is_byte = [](DataType choice) { return one_of(choice, dnnl_s8, dnnl_u8); };
    require(type == need.type || name.id == DNNL_ARG_SCRATCHPAD || (is_byte(type) && is_byte(need.type)), name,
            " has type ", type, "; expected ", need.type);
    const Dim capacity = std::min(memory->capacity, memory->storage->limit);
    require(capacity >= need.bytes, name, " holds ", capacity, " bytes; expected at least ", need.bytes);
    require(memory->storage->handle(), name, " has a null data handle");
    const void *device = memory->engine ? memory->engine->device : nullptr;
    if (need.on_host) {
        require(!device, name, " lies on a GPU; expected a host scalar");
    } else if (device != engine.device) {
        require(need.transfer && (!device || engine.reaches(*memory->engine)), name, " lies on ",
                !device                              ? "the host"
                : memory->engine->kind() == dnnl_gpu ? "a GPU"
                                                     : "a SYCL device",
                ", outside the primitive's engine; reorder it there first");
        transfers.push_back(*need.transfer);
    } else if (device && engine.kind() == dnnl_gpu) {
        const Dim alignment = bytes_of(name.id == DNNL_ARG_SCRATCHPAD ? dnnl_f64 : type, 1);
        require(memory->storage->address % alignment == 0, name, " must start at a multiple of ", alignment,
                " bytes on a GPU");
    }
    return &memory->storage;
}

// Whether `actual` fills in the run-time values of `declared` and agrees with the rest.
bool completes(const MemoryDesc &actual, const MemoryDesc &declared) {
    bool same = actual.rank == declared.rank && actual.type == declared.type;
    for (int axis = 0; same && axis < actual.rank; ++axis)
        same = one_of(declared.dims[axis], runtime_dim, actual.dims[axis]);
    return same;
}

} // namespace

void append_steps(const Operation &operation, Plan &plan) {
    operation.lower(operation, plan);
    for (const Argument &argument : operation.arguments)
        if (argument.output) zero_padding(argument.desc, argument.buffer, plan);
}

Plan plan_of(const Operation &operation, bool unfolds) {
    Plan plan(int(operation.arguments.size()));
    plan.unfolds = unfolds;
    append_steps(operation, plan);
    for (const Argument &argument : operation.arguments)
        if (argument.desc.format == dnnl_format_kind_host_scalar) plan.host_scalars.push_back(argument.buffer);
    return plan;
}

Executable::Executable(const Operation &operation, Engine &engine) {
    Plan plan = plan_of(operation, engine.kind() == dnnl_gpu);
    for (const Argument &argument : operation.arguments) {
        const MemoryDesc &desc = argument.desc;
        Need &need = needs.emplace_back(Need{{argument.id, operation.kind},
                                             desc.type,
                                             argument.unused ? 0 : reach_in_bytes(desc),
                                             desc.format == dnnl_format_kind_host_scalar});
        if (argument.part) need.encoding = operation.desc(argument.id).encoding.kind, need.part = argument.part;
        if (operation.kind != dnnl_reorder || !engine.device) continue;
        const Range bytes{bytes_of(desc.type, desc.offset + 1) - bytes_of(desc.type, 1), need.bytes};
        const bool overwritten = argument.output && operation.attributes.post_ops.entries.empty()
                                 && bytes.size() * 8 == volume(shape_of(desc)) * bits_of(desc.type);
        need.transfer = {needs.size() - 1, bytes, !overwritten, argument.output};
    }
    scratch_bytes = plan.scratch.bytes;
    constants = constants_of(plan, engine);
    program = engine.compile(std::move(plan));
}

PrimitiveDesc::PrimitiveDesc(Operation checked, EnginePtr owner)
    : operation(std::move(checked)), engine(std::move(owner)), src_engine(engine), dst_engine(engine) {
    if (operation.has_runtime_values()) {
        require_support(bool(operation.check), dnnl_prim_kind2str(operation.kind),
                        " takes no run-time dimensions or strides");
        return;
    }
    const Dim bytes = executable.emplace(operation, *engine).scratch_bytes;
    if (bytes && operation.attributes.scratchpad_mode == dnnl_scratchpad_mode_user)
        scratchpad = plain_desc({&bytes, 1}, dnnl_u8);
}

} // namespace spinel

using namespace spinel;

struct dnnl_primitive::Specialization {
    std::vector<MemoryDesc> descs; // of the arguments that have run-time values
    Executable executable;
    std::vector<Argument> arguments;
};

// Quantization parameters take their shapes from the tensors, so only the tensors' descriptors are read.
std::shared_ptr<const dnnl_primitive::Specialization> dnnl_primitive::specialize(
    std::span<const dnnl_exec_arg_t> arguments) const {
    const Operation &generic = desc.shared->operation;
    const auto for_each_runtime_tensor = [&](auto &&visit) {
        for (const Argument &argument : generic.arguments) {
            if (argument.id >= DNNL_ARG_ATTR_DROPOUT_OFFSET || !has_runtime_values(argument.desc)) continue;
            const Memory *memory = passed(arguments, argument.id);
            require(memory, ArgumentName{argument.id}, " is missing from the execution arguments");
            visit(argument, memory->desc);
        }
    };
    std::unique_lock lock(mutex_);
    std::shared_ptr<const Specialization> result = latest_;
    lock.unlock();
    size_t index = 0;
    for_each_runtime_tensor([&](const Argument &, const MemoryDesc &actual) {
        if (result && !equivalent(result->descs[index++], actual)) result.reset();
    });
    if (result) return result;

    Operation specific = generic;
    std::vector<MemoryDesc> descs;
    for_each_runtime_tensor([&](const Argument &argument, const MemoryDesc &actual) {
        require(completes(actual, argument.desc), ArgumentName{argument.id}, " is ", actual.type, ' ',
                extents_of(actual), "; the primitive expects ", argument.desc.type, ' ', extents_of(argument.desc));
        specific.declare(argument.id, descs.emplace_back(actual));
    });
    specific.check(specific);
    result = std::make_shared<Specialization>(
        Specialization{std::move(descs), {specific, *desc.shared->engine}, std::move(specific.arguments)});
    lock.lock();
    return latest_ = result;
}

EventPtr dnnl_primitive::execute(Stream &stream, std::span<const dnnl_exec_arg_t> arguments,
                                 std::span<const EventPtr> dependencies) const {
    const PrimitiveDesc &shared = *desc.shared;
    require(stream.engine->device == shared.engine->device, "the stream belongs to another engine than the primitive");
    const auto specialization = shared.executable ? nullptr : specialize(arguments);
    const Executable &executable = shared.executable ? *shared.executable : specialization->executable;

    SmallArray<const StoragePtr *> buffers(executable.needs.size() + 2);
    buffers[executable.needs.size() + 1] = executable.constants ? &executable.constants : nullptr;
    std::vector<Transfer> transfers;
    for (size_t i = 0; i < executable.needs.size(); ++i)
        buffers[i] = storage_for(executable.needs[i], arguments, *shared.engine, transfers);
    StoragePtr own_scratch;
    const StoragePtr *&scratch = buffers[executable.needs.size()] = nullptr;
    if (!is_absent(shared.scratchpad))
        scratch =
            storage_for({DNNL_ARG_SCRATCHPAD, dnnl_u8, executable.scratch_bytes}, arguments, *shared.engine, transfers);
    else if (executable.scratch_bytes)
        scratch = &(own_scratch = stream.borrow(executable.scratch_bytes));
    const auto submit = [&] { return stream.submit({executable.program, buffers.span(), dependencies, transfers}); };
    if (!traces(Verbose::exec, shared)) return submit();
    return print_execution(stream, submit, [&] {
        return "primitive,exec,"
               + trace_of(shared, specialization ? specialization->arguments : shared.operation.arguments,
                          executable.program->name());
    });
}
