// What a runtime provides. Work submitted to a stream may finish later; events order it.
#pragma once

#include <memory>
#include <span>

#include "core/memory_desc.hpp"
#include "core/plan.hpp"

namespace spinel {

// Memory on an engine. It is shared, so that work in flight can outlive the memory object.
class Storage {
public:
    virtual ~Storage() = default;
    // The runtime's own name for the memory: a pointer, or a buffer object.
    void *handle() const { return handle_; }
    // Gives the host access until `unmap`.
    virtual void *map() { return handle_; }
    virtual void unmap(void * /*mapped*/) {}

protected:
    explicit Storage(void *handle) : handle_(handle) {}

private:
    void *handle_;
};
using StoragePtr = std::shared_ptr<Storage>;

// The end of some submitted work. A null event has already happened.
class Event {
public:
    virtual ~Event() = default;
    virtual void wait() = 0;
};
using EventPtr = std::shared_ptr<Event>;

// A Plan, compiled for an engine. It is immutable, so any number of streams may run it at once.
class Program {
public:
    virtual ~Program() = default;
    virtual const char *name() const = 0;
};

// One run of a Program. A stream that returns before the work is done copies the pointers that it needs.
struct Submission {
    const std::shared_ptr<const Program> &program;
    std::span<const StoragePtr *const> buffers; // the Plan's, in order; null where a buffer has no elements
    std::span<const EventPtr> dependencies{};
};

// How a Contract reads weights that the engine may arrange. Their other axes are its batch, or further axes of K.
struct WeightsUse {
    DataType other_type;
    int depth_axis, column_axis;   // the innermost of K, and N
    unsigned outer_depth_axes = 0; // a bit for each
};

} // namespace spinel

struct dnnl_engine : std::enable_shared_from_this<dnnl_engine> {
    virtual ~dnnl_engine() = default;
    virtual dnnl_engine_kind_t kind() const = 0;
    virtual std::unique_ptr<dnnl_stream> create_stream(unsigned flags) = 0;
    virtual spinel::StoragePtr allocate(size_t bytes) = 0;
    // Memory for one execution, which the engine may lend again afterwards.
    virtual spinel::StoragePtr borrow(size_t bytes) = 0;
    // Refers to memory that the user owns.
    virtual spinel::StoragePtr wrap(void *handle) = 0;
    // Chooses the layout for weights of format `any`.
    virtual spinel::MemoryDesc arrange_weights(const spinel::MemoryDesc &weights,
                                               const spinel::WeightsUse &use) const = 0;
    virtual std::shared_ptr<const spinel::Program> compile(spinel::Plan plan) const = 0;

    // The user's reference. Streams, memory objects and primitives hold their own.
    std::shared_ptr<dnnl_engine> user_reference;
};

struct dnnl_stream {
    explicit dnnl_stream(std::shared_ptr<dnnl_engine> engine) : engine(std::move(engine)) {}
    virtual ~dnnl_stream() = default;
    virtual spinel::EventPtr submit(const spinel::Submission &submission) = 0;
    virtual void wait() = 0;

    const std::shared_ptr<dnnl_engine> engine;
};

struct dnnl_memory {
    spinel::MemoryDesc desc;
    std::shared_ptr<dnnl_engine> engine; // null for a host scalar
    spinel::StoragePtr storage;
    spinel::StoragePtr allocation{}; // the library's own buffer, kept while the user points `storage` elsewhere
    spinel::Dim capacity = spinel::bytes_of(desc.type, desc.offset) + spinel::Dim(spinel::size_in_bytes(desc));
};

namespace spinel {
using Engine = dnnl_engine;
using EnginePtr = std::shared_ptr<Engine>;
using Stream = dnnl_stream;
using Memory = dnnl_memory;
} // namespace spinel
