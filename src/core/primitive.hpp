// A checked operation, and the primitive that runs it.
#pragma once

#include <bitset>
#include <functional>
#include <mutex>
#include <string>

#include "core/attributes.hpp"
#include "core/engine.hpp"

namespace spinel {

// Names an execution argument in messages, such as "weights scales".
struct ArgumentName {
    ArgumentName(int id, dnnl_primitive_kind_t kind = dnnl_undefined_primitive) : id(id), kind(kind) {}
    int id;
    dnnl_primitive_kind_t kind; // an RNN has names of its own
};
std::ostream &operator<<(std::ostream &out, ArgumentName name);

struct Argument {
    int id; // DNNL_ARG_...
    MemoryDesc desc;
    bool output = false;
    int buffer = 0;      // in the Plan
    bool unused = false; // queries describe it, but an execution need not pass it
    int part = 0;        // which buffer of the memory; those from 1 on hold the indices of a sparse or grouped tensor
};

// The answer to a query about an operation's parameters.
using Parameter =
    std::variant<int, Dim, float, Dims, std::vector<float>, dnnl_alg_kind_t, dnnl_prop_kind_t, dnnl_rnn_direction_t>;

// What a primitive computes. Its arguments are the buffers of its Plan, in order.
struct Operation {
    dnnl_primitive_kind_t kind;
    Attributes attributes;
    std::vector<Argument> arguments;
    // Checks the shapes and declares the arguments that follow from them, once run-time dimensions are known. Empty
    // where the operation takes none.
    std::function<void(Operation &)> check;
    // Appends the steps, for a checked operation with no run-time values.
    std::function<void(const Operation &, Plan &)> lower;
    std::vector<std::pair<dnnl_query_t, Parameter>> parameters{};
    // If set, a forward pass gives its result to this instead of storing it in dst.
    std::function<void(Value)> sink{};
    std::bitset<DNNL_ARG_DIFF_SHIFT + 1> chosen{}; // the arguments that had format `any`

    // Adds an argument or replaces its descriptor. An absent descriptor is ignored.
    void declare(int id, const MemoryDesc &desc, bool output = false);
    // The same, in the `layout` that was settled for what the user has `given`.
    void declare(int id, const MemoryDesc &given, const MemoryDesc &layout, bool output = false) {
        chosen[id] = is_any(given), declare(id, layout, output);
    }
    void describe(std::initializer_list<std::pair<dnnl_query_t, Parameter>> answers) {
        parameters.insert(parameters.end(), answers);
    }
    // Adds an argument's buffers of indices.
    void declare_indices(int id);
    const Argument *find(int id, int part = 0) const;
    // The absent descriptor where there is no such argument.
    const MemoryDesc &desc(int id) const;
    // The argument over an index space of its own rank; axes of extent 1 broadcast. Empty where there is none.
    Operand operand(int id, int part = 0) const;
    bool has_runtime_values() const;
};

// The operation's steps, followed by those that zero the padding of its outputs.
void append_steps(const Operation &operation, Plan &plan);
Plan plan_of(const Operation &operation, bool unfolds);

// An Operation compiled for an engine.
struct Executable {
    Executable(const Operation &operation, Engine &engine);

    struct Need {
        ArgumentName name;
        DataType type;
        Dim bytes;
        bool on_host = false;               // a host scalar
        std::optional<Transfer> transfer{}; // for an argument that may lie on another device
        dnnl_sparse_encoding_t encoding{};  // that its memory must have, if it is a `part` from 1 on
        int part = 0;
    };
    std::vector<Need> needs; // of each argument
    Dim scratch_bytes;
    StoragePtr constants;
    std::shared_ptr<const Program> program;
};

// Immutable, and shared by clones and primitives.
struct PrimitiveDesc {
    PrimitiveDesc(Operation operation, EnginePtr engine);

    Operation operation;
    EnginePtr engine, src_engine, dst_engine;
    std::optional<Executable> executable; // none where shapes are known only at execution
    MemoryDesc scratchpad;                // what the user must pass
    double milliseconds = 0;              // that its creation took, if that is printed

    const char *implementation() const { return executable ? executable->program->name() : "spinel:any"; }
};

} // namespace spinel

struct dnnl_primitive_desc {
    std::shared_ptr<const spinel::PrimitiveDesc> shared;
};

struct dnnl_primitive {
    explicit dnnl_primitive(dnnl_primitive_desc desc) : desc(std::move(desc)) {}

    spinel::EventPtr execute(spinel::Stream &stream, std::span<const dnnl_exec_arg_t> arguments,
                             std::span<const spinel::EventPtr> dependencies = {}) const;

    const dnnl_primitive_desc desc;

private:
    struct Specialization;
    std::shared_ptr<const Specialization> specialize(std::span<const dnnl_exec_arg_t> arguments) const;

    mutable std::mutex mutex_;
    mutable std::shared_ptr<const Specialization> latest_; // for the latest run-time shapes
};
