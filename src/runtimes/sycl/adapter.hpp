// What the library asks of libspinel_sycl.so, the only part that links with a SYCL runtime.
#pragma once

#include <functional>

#include "core/util.hpp"

namespace spinel::sycl {

// A copy of a sycl::device, context, queue, event, kernel or buffer<uint8_t, 1>.
using Object = std::shared_ptr<void>;
using Objects = std::vector<Object>;

enum class Backend : uint8_t { opencl, level_zero, cuda, hip, other };

// A device within a context.
struct Place {
    Object device, context;
    std::pair<size_t, size_t> identity;
    Backend backend;
    bool is_cpu;
};

// The back end's names for a Place. OpenCL's two are new references.
struct NativePlace {
    void *driver = nullptr, *device = nullptr, *context = nullptr;
    int ordinal = 0; // on CUDA and HIP
};

struct Queue {
    Object object;
    bool in_order, profiled;
    bool is_own; // so that its errors are the library's to report
};

// A parameter of a command. A buffer is the address of a sycl::buffer<uint8_t, 1>.
struct Value {
    enum class Kind : uint8_t { number, pointer, buffer } kind;
    uint64_t bits;

    void *address() const { return reinterpret_cast<void *>(bits); }
};

// It gets an address or a native handle for each Value and, on CUDA and HIP, a stream.
using Task = std::function<void(void *const *handles, void *stream)>;

// Its functions may throw SYCL's exceptions. Those that take `after` return an event.
class Adapter {
public:
    virtual ~Adapter() = default;

    // Each in its platform's default context.
    virtual std::vector<Place> list(bool cpus, bool gpus) const = 0;
    virtual Place place(const void *device, const void *context) const = 0;
    virtual NativePlace native(const Place &place) const = 0;
    // `module` is Level Zero's.
    virtual Object kernel(const Place &place, void *module, void *function) const = 0;

    // Null where there is no room. A CPU's memory is shared with the host.
    virtual void *allocate(const Place &place, size_t bytes) const = 0;
    virtual void free(const Place &place, void *address) const noexcept = 0;
    virtual Object create_buffer(size_t bytes) const = 0;
    virtual Object share_buffer(const Place &place, const void *buffer) const = 0;
    virtual size_t size_of(const Object &buffer) const = 0;

    virtual Queue create_queue(const Place &place, bool in_order, bool profiled) const = 0;
    virtual Queue share_queue(const Place &place, const void *queue) const = 0;
    virtual void drain(const Queue &queue) const = 0;

    // At most one side is a buffer.
    virtual Object copy(const Queue &queue, const Objects &after, Value to, Value from, Range bytes) const = 0;
    virtual Object launch(const Queue &queue, const Objects &after, const void *kernel, std::span<const Value> values,
                          size_t groups, size_t group_size) const = 0;
    virtual Object run_on_host(const Queue &queue, const Objects &after, std::span<const Value> values,
                               Task task) const = 0;
    virtual Object run_natively(const Queue &queue, const Objects &after, std::span<const Value> values,
                                Task task) const = 0;

    // From a std::vector<sycl::event>.
    virtual Objects share_events(const void *events) const = 0;
    virtual void assign_event(void *to, const Object &event) const = 0;
    virtual void await(const Object &event) const = 0;
    virtual bool finished(const Object &event) const = 0;
    virtual uint64_t nanoseconds_between(const Object &first, const Object &last) const = 0;
};

// The module's only export. Once `process_ends`, its objects are left alone.
using OpenAdapter = const Adapter *(*)(bool (*process_ends)());

} // namespace spinel::sycl
