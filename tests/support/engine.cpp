#include "support/engine.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "oneapi/dnnl/dnnl_ocl.hpp"
#include "oneapi/dnnl/dnnl_sycl.h"
#include "oneapi/dnnl/dnnl_threadpool.hpp"
#include "support/property.h"
#include "support/thread_pool.h"

namespace spinel::test {
namespace {

constexpr size_t margin = 256;

bool is_testing(const char *engine) { return setting("SPINEL_TEST_ENGINE", "cpu") == engine; }
bool tests_buffers() { return is_testing("opencl") || is_testing("sycl_buffers"); }

std::mutex registry_mutex;
std::map<void *, Mirror *> registry; // by handle

std::set<Mirror *> mirrors_of(const Memories &memories) {
    const std::lock_guard lock(registry_mutex);
    std::set<Mirror *> mirrors;
    for (const auto &[argument, memory] : memories) {
        if (memory.get_desc().get_format_kind() == dnnl::memory::format_kind::host_scalar) continue;
        if (const auto found = registry.find(memory.get_data_handle()); found != registry.end())
            mirrors.insert(found->second);
    }
    return mirrors;
}

} // namespace

bool tests_gpu() {
    static const bool gpu = !is_testing("cpu") && !is_testing("pool") && !is_testing("sycl_cpu");
    return gpu;
}

std::string test_runtime() {
    if (is_testing("pool")) return "cpu";
    for (const char *runtime : {"cpu", "hip", "opencl", "level_zero", "sycl"})
        if (setting("SPINEL_TEST_ENGINE", "cpu").starts_with(runtime)) return runtime;
    return "cuda";
}

dnnl::stream test_stream() {
    if (is_testing("pool")) {
        static ThreadPool pool(3, true);
        return dnnl::threadpool_interop::make_stream(test_engine(), &pool);
    }
    if (!is_testing("opencl_usm") && !is_testing("sycl_buffers")) return dnnl::stream(test_engine());
    // Intel's runtime for CPUs may hang when such a queue is released.
    static const dnnl::stream unordered(test_engine(), dnnl::stream::flags::out_of_order);
    return unordered;
}

dnnl::memory test_memory(const dnnl::memory::desc &desc, void *handle) {
    if (dnnl_memory_t made = nullptr; is_testing("sycl_buffers")) {
        dnnl::error::wrap_c_api(
            dnnl_sycl_interop_memory_create(&made, desc.get(), test_engine().get(), dnnl_sycl_interop_buffer, handle),
            "no buffer");
        dnnl::memory copy(made); // whose handle is its own
        const std::lock_guard lock(registry_mutex);
        if (registry.contains(handle)) registry[copy.get_data_handle()] = registry[handle];
        return copy;
    }
    if (is_testing("opencl_usm"))
        return dnnl::ocl_interop::make_memory(desc, test_engine(), dnnl::ocl_interop::memory_kind::usm, handle);
    return {desc, test_engine(), handle};
}

const dnnl::engine &test_engine() {
    static const dnnl::engine engine(tests_gpu() ? dnnl::engine::kind::gpu : dnnl::engine::kind::cpu, 0);
    return engine;
}

void with_mirrors(const Memories &memories, dnnl::stream stream, const std::function<void()> &work) {
    if (test_runtime() == "cpu") return work();
    const std::set<Mirror *> mirrors = mirrors_of(memories);
    for (Mirror *mirror : mirrors) mirror->upload();
    work();
    stream.wait();
    for (Mirror *mirror : mirrors) mirror->download();
}

Mirror::Mirror(std::span<uint8_t> host, bool guard_end, size_t misalignment)
    : host_(host),
      before_(tests_buffers() ? 0 : (guard_end ? margin : 0) + misalignment), // a buffer has no offset
      size_(host.size() + margin + misalignment),
      device_(test_memory({{static_cast<int64_t>(size_)}, dnnl::memory::data_type::u8, dnnl::memory::format_tag::a},
                          DNNL_MEMORY_ALLOCATE)) {
    const std::lock_guard lock(registry_mutex);
    registry[handle()] = this;
}

Mirror::~Mirror() {
    const std::lock_guard lock(registry_mutex);
    std::erase_if(registry, [&](const auto &entry) { return entry.second == this; });
}

void Mirror::upload() {
    auto *mapped = device_.map_data<uint8_t>();
    std::fill_n(mapped, size_, poison);
    std::ranges::copy(host_, mapped + before_);
    device_.unmap_data(mapped);
}

void Mirror::download() {
    auto *mapped = device_.map_data<uint8_t>();
    std::copy_n(mapped + before_, host_.size(), host_.begin());
    const auto poisoned = std::count(mapped, mapped + before_, poison)
                          + std::count(mapped + before_ + host_.size(), mapped + size_, poison);
    untouched_ &= static_cast<size_t>(poisoned) == size_ - host_.size();
    device_.unmap_data(mapped);
}

} // namespace spinel::test
