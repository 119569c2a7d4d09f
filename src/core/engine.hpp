// What a runtime provides. Work submitted to a stream may finish later; events order it.
#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <optional>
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
    // Gives the host access to the first bytes until `unmap`.
    virtual void *map(size_t /*bytes*/) { return handle_; }
    virtual void unmap(void * /*mapped*/) {}

    uintptr_t address;                           // to judge alignment by; 0 where the runtime hides it
    Dim limit = std::numeric_limits<Dim>::max(); // the size, where the runtime tells it
    bool outlasts_work = false; // whether the runtime keeps the memory for the work in flight, with no help

protected:
    explicit Storage(void *handle) : address(uintptr_t(handle)), handle_(handle) {}

private:
    void *handle_;
};
using StoragePtr = std::shared_ptr<Storage>;

inline void *handle_of(const StoragePtr *storage) { return storage ? (*storage)->handle() : nullptr; }

inline StoragePtr filled(StoragePtr storage, std::span<const std::byte> bytes) {
    void *mapped = storage->map(bytes.size());
    std::ranges::copy(bytes, static_cast<std::byte *>(mapped));
    storage->unmap(mapped);
    return storage;
}

// The end of some submitted work. Work that has a null event is ordered by its stream alone.
class Event {
public:
    virtual ~Event() = default;
    // Whether the work is known to have left its outputs unfinished.
    virtual bool failed() const { return false; }
    virtual void wait() = 0;
};
using EventPtr = std::shared_ptr<Event>;

// A Plan, compiled for an engine. It is immutable, so any number of streams may run it at once.
class Program {
public:
    virtual ~Program() = default;
    virtual const char *name() const = 0;
    // Builds the kernels, taking what it can from `cache_blob`. Otherwise the first run does.
    virtual void prepare(std::span<const uint8_t> /*cache_blob*/) const {}
    // Both are empty where kernels are compiled ahead of time.
    virtual Bytes cache_blob() const { return {}; }
    virtual std::span<const uint8_t> cache_blob_id() const { return {}; }
};

// A buffer that lies outside the stream's device, and passes through a copy there.
struct Transfer {
    size_t buffer;
    Range bytes;
    bool in, out;
};

// One run of a Program. A stream that returns before the work is done copies the pointers that it needs.
struct Submission {
    const std::shared_ptr<const Program> &program;
    std::span<const StoragePtr *const> buffers; // the Plan's, in order; null where a buffer has no elements
    std::span<const EventPtr> dependencies{};
    std::span<const Transfer> transfers{};
};

// How a Contract reads weights that the engine may arrange. Their other axes are its batch, or further axes of K.
struct WeightsUse {
    DataType other_type;
    int depth_axis, column_axis;   // the innermost of K, and N
    unsigned outer_depth_axes = 0; // a bit for each

    // The batch, N and then K, outermost first.
    std::vector<int> order(int rank) const {
        std::vector<int> axes(rank);
        std::iota(axes.begin(), axes.end(), 0);
        std::ranges::stable_sort(axes, {}, [&](int axis) {
            return axis == depth_axis ? 3 : outer_depth_axes >> axis & 1 ? 2 : int(axis == column_axis);
        });
        return axes;
    }
};

} // namespace spinel

struct dnnl_engine : std::enable_shared_from_this<dnnl_engine> {
    virtual ~dnnl_engine() = default;
    virtual dnnl_engine_kind_t kind() const = 0;
    virtual std::unique_ptr<dnnl_stream> create_stream(unsigned flags) = 0;
    virtual spinel::StoragePtr allocate(size_t bytes) = 0;
    // Refers to memory that the user owns.
    virtual spinel::StoragePtr wrap(void *handle) = 0;
    // The same, where `handle` is of the same kind as that of `model`.
    virtual spinel::StoragePtr wrap_like(const spinel::Storage & /*model*/, void *handle) { return wrap(handle); }
    // The same for graphs, whose handles are pointers on any device that has them.
    virtual spinel::StoragePtr allocate_pointer(size_t bytes) { return allocate(bytes); }
    virtual spinel::StoragePtr wrap_pointer(void *handle) { return wrap(handle); }
    // Whether its streams can copy the memory of an engine on another device.
    virtual bool reaches(const dnnl_engine &other) const { return !other.device; }
    // Chooses the layout for weights of format `any`.
    virtual spinel::MemoryDesc arrange_weights(const spinel::MemoryDesc &weights,
                                               const spinel::WeightsUse &use) const = 0;
    virtual bool accepts(const spinel::Attention & /*step*/) const { return true; }
    virtual std::shared_ptr<const spinel::Program> compile(spinel::Plan plan) = 0;

    // Engines with the same one share their memory and streams. It is null for the host, outside any runtime.
    const void *device = nullptr;
    // Optional: where graphs get their memory. It returns null for an engine that it does not suit.
    std::function<spinel::StoragePtr(dnnl_engine &, size_t bytes)> allocator;
    // The user's reference. Streams, memory objects and primitives hold their own.
    std::shared_ptr<dnnl_engine> user_reference;
};

struct dnnl_stream {
    explicit dnnl_stream(std::shared_ptr<dnnl_engine> engine) : engine(std::move(engine)) {}
    virtual ~dnnl_stream() = default;
    // Memory for one submission, which may be lent again once that has run.
    virtual spinel::StoragePtr borrow(size_t bytes) = 0;
    virtual spinel::EventPtr submit(const spinel::Submission &submission) = 0;
    virtual void wait() = 0;
    // Whether work has always finished when `submit` returns.
    virtual bool synchronous() const { return false; }
    // The nanoseconds that each submission took, or nothing unless the stream is profiled.
    virtual std::optional<std::vector<uint64_t>> timings() { return {}; }
    virtual bool reset_timings() { return false; }

    const std::shared_ptr<dnnl_engine> engine;
};

struct dnnl_memory {
    spinel::MemoryDesc desc;
    std::shared_ptr<dnnl_engine> engine; // null for a host scalar
    spinel::StoragePtr storage;
    spinel::StoragePtr allocation{}; // the library's own buffer, kept while the user points `storage` elsewhere
    spinel::Dim capacity = spinel::bytes_of(desc.type, desc.offset) + spinel::Dim(spinel::size_in_bytes(desc));
    std::vector<dnnl_memory> indices{}; // the further buffers of a sparse or grouped tensor
};

namespace spinel {
using Engine = dnnl_engine;
using EnginePtr = std::shared_ptr<Engine>;
using Stream = dnnl_stream;
using Memory = dnnl_memory;

// The Plan's constants on an engine; null if it has none.
inline StoragePtr constants_of(const Plan &plan, Engine &engine) {
    const auto bytes = std::as_bytes(std::span(plan.constants));
    return bytes.empty() ? nullptr : filled(engine.allocate(bytes.size()), bytes);
}
} // namespace spinel
