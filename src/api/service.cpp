// The version, and settings of the process or the calling thread.

#include <oneapi/dnnl/dnnl_threadpool.h>
#include <oneapi/dnnl/dnnl_version_hash.h>

#include <algorithm>
#include <optional>
#include <thread>

#include "api/arguments.hpp"
#include "core/settings.hpp"
#include "core/verbose.hpp"
#include "cpu/isa.hpp"
#include "cpu/threads/threads.hpp"

using namespace spinel;
using namespace spinel::api;

// These two settings are kept only to be read back; no primitive depends on them.
namespace {

thread_local std::optional<int> max_concurrency_of_thread;

// The first call that sets or reads the hints fixes them.
constexpr int unfixed = -1;
std::atomic<int> isa_hints = unfixed;

bool fix_isa_hints(dnnl_cpu_isa_hints_t hints) {
    int expected = unfixed;
    return isa_hints.compare_exchange_strong(expected, hints);
}

} // namespace

std::vector<std::string> spinel::engine_headings() try {
    return {text("cpu,runtime:", std::array{"OpenMP", "sequential", "TBB"}[cpu::threading()],
                 ",nthr:", cpu::thread_count()),
            text("cpu,isa:", cpu::kernels().name)};
} catch (const Error &) { // the line that follows has the cause
    return {};
}

const dnnl_version_t *dnnl_version() {
    static constexpr dnnl_version_t version{DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR, DNNL_VERSION_PATCH,
                                            DNNL_VERSION_HASH,  DNNL_CPU_RUNTIME,   DNNL_GPU_RUNTIME};
    return &version;
}

dnnl_status_t dnnl_set_verbose(int level) {
    return guard(__func__, [&] {
        require(level >= 0 && level <= 2, "level is ", level, "; expected 0, 1 or 2");
        set_verbose_level(level);
    });
}

dnnl_status_t dnnl_verbose_profiling_enabled(int *enabled) {
    return guard(__func__, [&] {
        deref(enabled, "enabled") = is_verbose(Verbose::exec, "primitive") || is_verbose(Verbose::create, "primitive");
    });
}

dnnl_status_t dnnl_get_default_fpmath_mode(dnnl_fpmath_mode_t *mode) {
    return guard(__func__, [&] { deref(mode, "mode") = default_fpmath_mode(); });
}

dnnl_status_t dnnl_set_default_fpmath_mode(dnnl_fpmath_mode_t mode) {
    return guard(__func__, [&] { default_fpmath_mode() = known_fpmath_mode(mode); });
}

dnnl_status_t dnnl_get_primitive_cache_capacity(int *capacity) {
    return guard(__func__, [&] { deref(capacity, "capacity") = cache_capacity(); });
}

dnnl_status_t dnnl_set_primitive_cache_capacity(int capacity) {
    return guard(__func__, [&] {
        require(capacity >= 0, "capacity is ", capacity, "; a capacity cannot be negative");
        cache_capacity() = capacity;
    });
}

dnnl_status_t dnnl_set_max_cpu_isa(dnnl_cpu_isa_t isa) {
    return guard(__func__, [&] { cpu::set_max_isa(enumerator(isa, "isa", dnnl_cpu_isa_avx10_2_amx_2)); });
}

dnnl_cpu_isa_t dnnl_get_effective_cpu_isa() {
    dnnl_cpu_isa_t isa = dnnl_cpu_isa_default;
    guard(__func__, [&] { isa = cpu::processor().isa; });
    return isa;
}

dnnl_status_t dnnl_set_cpu_isa_hints(dnnl_cpu_isa_hints_t hints) {
    return guard(__func__, [&] {
        if (!fix_isa_hints(enumerator(hints, "hints", dnnl_cpu_isa_prefer_ymm)))
            fail(dnnl_runtime_error, "the ISA hints cannot change once they have been set or read");
    });
}

dnnl_cpu_isa_hints_t dnnl_get_cpu_isa_hints() {
    guard(__func__, [] {
        if (onednn_environment("CPU_ISA_HINTS") == "prefer_ymm") fix_isa_hints(dnnl_cpu_isa_prefer_ymm);
    });
    fix_isa_hints(dnnl_cpu_isa_no_hints);
    return dnnl_cpu_isa_hints_t(isa_hints.load());
}

dnnl_status_t dnnl_set_jit_dump(int /*enable*/) { return dnnl_success; }

dnnl_status_t dnnl_set_jit_profiling_flags(unsigned flags) {
    return guard(__func__, [&] {
        constexpr unsigned all =
            DNNL_JIT_PROFILE_VTUNE | DNNL_JIT_PROFILE_LINUX_PERF | DNNL_JIT_PROFILE_LINUX_JITDUMP_USE_TSC;
        require(!(flags & ~all), "flags is ", flags, "; expected a combination of DNNL_JIT_PROFILE_* values");
    });
}

dnnl_status_t dnnl_set_jit_profiling_jitdumpdir(const char * /*dir*/) { return dnnl_success; }

dnnl_status_t dnnl_threadpool_interop_set_max_concurrency(int max_concurrency) {
    max_concurrency_of_thread = max_concurrency;
    return dnnl_success;
}

dnnl_status_t dnnl_threadpool_interop_get_max_concurrency(int *max_concurrency) {
    return guard(__func__, [&] {
        if (!max_concurrency_of_thread) max_concurrency_of_thread = std::max(1U, std::thread::hardware_concurrency());
        deref(max_concurrency, "max_concurrency") = *max_concurrency_of_thread;
    });
}

dnnl_status_t spinel_set_threading(spinel_threading_t threading) {
    return guard(__func__, [&] { cpu::set_threading(enumerator(threading, "threading", spinel_threading_tbb)); });
}

dnnl_status_t spinel_get_thread_count(int *count) {
    return guard(__func__, [&] { deref(count, "count") = cpu::thread_count(); });
}

spinel_threading_t spinel_get_threading() {
    spinel_threading_t threading = spinel_threading_openmp;
    guard(__func__, [&] { threading = cpu::threading(); });
    return threading;
}
