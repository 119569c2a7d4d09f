// libspinel_sycl.so. It has no device code, so any C++ compiler builds it.
#include "runtimes/sycl/adapter.hpp"

#include <sycl/backend.hpp>
#include <sycl/ext/oneapi/backend/hip.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/handler.hpp>
#include <sycl/interop_handle.hpp>
#include <sycl/properties/queue_properties.hpp>
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

#include "core/error.hpp"

namespace {

using spinel::sycl::Backend, spinel::sycl::NativePlace, spinel::sycl::Object, spinel::sycl::Objects,
    spinel::sycl::Place, spinel::sycl::Queue, spinel::sycl::Task, spinel::sycl::Value;
using Buffer = sycl::buffer<uint8_t, 1>;
using Accessor = sycl::accessor<uint8_t, 1, sycl::access_mode::read_write>;

constexpr auto opencl = sycl::backend::opencl, level_zero = sycl::backend::ext_oneapi_level_zero,
               cuda = sycl::backend::ext_oneapi_cuda, hip = sycl::backend::ext_oneapi_hip;

bool (*process_ends)() = nullptr;

template <class T> Object boxed(T value) {
    return {new T(std::move(value)), [](T *own) {
                if (!process_ends()) delete own;
            }};
}
template <class T> T &as(const Object &object) { return *static_cast<T *>(object.get()); }
Buffer &buffer_of(Value value) { return *static_cast<Buffer *>(value.address()); }

template <class Command> Object submit(const Queue &queue, const Objects &after, const Command &command) {
    return boxed(as<sycl::queue>(queue.object).submit([&](sycl::handler &group) {
        for (const Object &event : after) group.depends_on(as<sycl::event>(event));
        command(group);
    }));
}

// The memory of a task, whose buffers have addresses only once it runs.
template <class Access> class Memories {
public:
    Memories(sycl::handler &group, std::span<const Value> values) {
        for (const Value value : values) {
            if (value.kind == Value::Kind::buffer)
                accessors_.emplace_back(handles_.size(), Access(buffer_of(value), group));
            handles_.push_back(value.address());
        }
    }

    template <class Resolve> void run(const Task &task, void *stream, const Resolve &resolve) const {
        std::vector<void *> handles = handles_;
        for (const auto &[index, accessor] : accessors_) handles[index] = reinterpret_cast<void *>(resolve(accessor));
        task(handles.data(), stream);
    }

private:
    std::vector<void *> handles_;
    std::vector<std::pair<size_t, Access>> accessors_;
};

template <sycl::backend backend>
void run_with(const sycl::interop_handle &interop, const Memories<Accessor> &memories, const Task &task) {
    memories.run(task, interop.get_native_queue<backend>(),
                 [&](const Accessor &accessor) { return interop.get_native_mem<backend>(accessor); });
}

Place place_of(const sycl::device &device, const sycl::context &context) {
    const sycl::backend backend = device.get_backend();
    return {boxed(device),
            boxed(context),
            {std::hash<sycl::device>()(device), std::hash<sycl::context>()(context)},
            backend == opencl       ? Backend::opencl
            : backend == level_zero ? Backend::level_zero
            : backend == cuda       ? Backend::cuda
            : backend == hip        ? Backend::hip
                                    : Backend::other,
            device.is_cpu()};
}

// A context also serves the parts of its devices.
bool holds(const sycl::context &context, const sycl::device &device) {
    using sycl::info::device::parent_device, sycl::info::device::partition_type_property;
    return std::ranges::count(context.get_devices(), device)
           || (device.get_info<partition_type_property>() != sycl::info::partition_property::no_partition
               && holds(context, device.get_info<parent_device>()));
}

struct Adapter final : spinel::sycl::Adapter {
    std::vector<Place> list(bool cpus, bool gpus) const override {
        std::vector<Place> all;
        for (const sycl::device &device : sycl::device::get_devices())
            if (device.is_cpu() ? cpus : gpus && device.is_gpu())
                all.push_back(place_of(device, sycl::queue(device).get_context()));
        return all;
    }

    Place place(const void *device, const void *context) const override {
        const auto &own = *static_cast<const sycl::device *>(device);
        const auto &around = *static_cast<const sycl::context *>(context);
        spinel::require(holds(around, own), "the SYCL device is not in the context");
        return place_of(own, around);
    }

    NativePlace native(const Place &place) const override {
        const auto &device = as<sycl::device>(place.device);
        const auto &context = as<sycl::context>(place.context);
        switch (place.backend) {
        case Backend::opencl: return {nullptr, sycl::get_native<opencl>(device), sycl::get_native<opencl>(context)};
        case Backend::level_zero:
            return {sycl::get_native<level_zero>(device.get_platform()), sycl::get_native<level_zero>(device),
                    sycl::get_native<level_zero>(context)};
        case Backend::cuda: return {.ordinal = sycl::get_native<cuda>(device)};
        default: return {.ordinal = sycl::get_native<hip>(device)};
        }
    }

    Object kernel(const Place &place, void *module, void *function) const override {
        const auto &context = as<sycl::context>(place.context);
        if (place.backend == Backend::opencl)
            return boxed(sycl::make_kernel<opencl>(static_cast<cl_kernel>(function), context));
        constexpr auto keep = sycl::ext::oneapi::level_zero::ownership::keep;
        const auto bundle = sycl::make_kernel_bundle<level_zero, sycl::bundle_state::executable>(
            {static_cast<ze_module_handle_t>(module), keep}, context);
        return boxed(sycl::make_kernel<level_zero>({bundle, static_cast<ze_kernel_handle_t>(function), keep}, context));
    }

    void *allocate(const Place &place, size_t bytes) const override {
        return sycl::aligned_alloc(64, bytes, as<sycl::device>(place.device), as<sycl::context>(place.context),
                                   place.is_cpu ? sycl::usm::alloc::shared : sycl::usm::alloc::device);
    }
    void free(const Place &place, void *address) const noexcept override try {
        sycl::free(address, as<sycl::context>(place.context));
    } catch (const sycl::exception &) { // NOLINT(bugprone-empty-catch): the device is lost, and its memory with it
    }
    Object create_buffer(size_t bytes) const override { return boxed(Buffer(sycl::range<1>(bytes))); }
    Object share_buffer(const Place &place, const void *buffer) const override {
        const Buffer &own = *static_cast<const Buffer *>(buffer);
        spinel::require_support(
            !own.is_sub_buffer() || !spinel::one_of(place.backend, Backend::cuda, Backend::hip),
            "SYCL does not tell where a sub-buffer lies on CUDA or HIP; use a submemory descriptor");
        return boxed(own);
    }
    size_t size_of(const Object &buffer) const override { return as<Buffer>(buffer).byte_size(); }

    Queue create_queue(const Place &place, bool in_order, bool profiled) const override {
        const sycl::property::queue::in_order order;
        const sycl::property::queue::enable_profiling profile;
        using List = sycl::property_list;
        const List properties = in_order && profiled ? List(order, profile)
                                : in_order           ? List(order)
                                : profiled           ? List(profile)
                                                     : List();
        const auto rethrow = [](const sycl::exception_list &errors) {
            if (errors.size()) std::rethrow_exception(*errors.begin());
        };
        return {
            boxed(sycl::queue(as<sycl::context>(place.context), as<sycl::device>(place.device), rethrow, properties)),
            in_order, profiled, true};
    }

    Queue share_queue(const Place &place, const void *queue) const override {
        const auto &own = *static_cast<const sycl::queue *>(queue);
        spinel::require(
            own.get_device() == as<sycl::device>(place.device) && own.get_context() == as<sycl::context>(place.context),
            "the SYCL queue belongs to another device or context than the engine");
        return {boxed(own), own.is_in_order(), own.has_property<sycl::property::queue::enable_profiling>(), false};
    }

    void drain(const Queue &queue) const override {
        queue.is_own ? as<sycl::queue>(queue.object).wait_and_throw() : as<sycl::queue>(queue.object).wait();
    }

    Object copy(const Queue &queue, const Objects &after, Value to, Value from, spinel::Range bytes) const override {
        const sycl::range<1> size(bytes.size());
        const sycl::id<1> first(bytes.begin);
        const auto within = [&](Value value) { return static_cast<uint8_t *>(value.address()) + bytes.begin; };
        return submit(queue, after, [&](sycl::handler &group) {
            if (to.kind == Value::Kind::buffer)
                group.copy(within(from), sycl::accessor(buffer_of(to), group, size, first, sycl::write_only));
            else if (from.kind == Value::Kind::buffer)
                group.copy(sycl::accessor(buffer_of(from), group, size, first, sycl::read_only), within(to));
            else
                group.memcpy(within(to), within(from), size[0]);
        });
    }

    Object launch(const Queue &queue, const Objects &after, const void *kernel, std::span<const Value> values,
                  size_t groups, size_t group_size) const override {
        return submit(queue, after, [&](sycl::handler &group) {
            for (int i = 0; const Value value : values)
                if (value.kind == Value::Kind::buffer)
                    group.set_arg(i++, Accessor(buffer_of(value), group));
                else if (value.kind == Value::Kind::pointer)
                    group.set_arg(i++, value.address());
                else
                    group.set_arg(i++, uint64_t{value.bits});
            group.parallel_for(sycl::nd_range<1>(groups * group_size, group_size),
                               *static_cast<const sycl::kernel *>(kernel));
        });
    }

    Object run_on_host(const Queue &queue, const Objects &after, std::span<const Value> values,
                       Task task) const override {
        using Access = sycl::accessor<uint8_t, 1, sycl::access_mode::read_write, sycl::target::host_task>;
        return submit(queue, after, [&](sycl::handler &group) {
            group.host_task([memories = Memories<Access>(group, values), task] {
                memories.run(task, nullptr, [](const Access &accessor) { return &accessor[0]; });
            });
        });
    }

    Object run_natively(const Queue &queue, const Objects &after, std::span<const Value> values,
                        Task task) const override {
        return submit(queue, after, [&](sycl::handler &group) {
            group.ext_codeplay_enqueue_native_command(
                [memories = Memories<Accessor>(group, values), task](const sycl::interop_handle &interop) {
                    (interop.get_backend() == cuda ? run_with<cuda> : run_with<hip>)(interop, memories, task);
                });
        });
    }

    Objects share_events(const void *events) const override {
        Objects all;
        for (const sycl::event &event : *static_cast<const std::vector<sycl::event> *>(events))
            all.push_back(boxed(event));
        return all;
    }
    void assign_event(void *to, const Object &event) const override {
        *static_cast<sycl::event *>(to) = as<sycl::event>(event);
    }
    void await(const Object &event) const override { as<sycl::event>(event).wait(); }
    bool finished(const Object &event) const override {
        return as<sycl::event>(event).get_info<sycl::info::event::command_execution_status>()
               == sycl::info::event_command_status::complete;
    }
    uint64_t nanoseconds_between(const Object &first, const Object &last) const override {
        return as<sycl::event>(last).get_profiling_info<sycl::info::event_profiling::command_end>()
               - as<sycl::event>(first).get_profiling_info<sycl::info::event_profiling::command_start>();
    }
};

} // namespace

extern "C" [[gnu::visibility("default")]] const spinel::sycl::Adapter *spinel_sycl(bool (*ends)()) {
    process_ends = ends;
    return new Adapter; // it outlasts every static object
}
