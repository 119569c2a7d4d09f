// Engines, streams and process-wide settings.
#include <dlfcn.h>
#include <oneapi/dnnl/dnnl_threadpool.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "api/common.h"

namespace spinel::test::api {
namespace {

/// Runs `body` in a new process that has the variable set. It must return true, and print what `output` matches.
void expect_in_new_process(const char *variable, const char *value, const char *output, bool (*body)()) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(
        {
            setenv(variable, value, true);
            dup2(STDERR_FILENO, STDOUT_FILENO);
            std::_Exit(body() ? 0 : 1);
        },
        testing::ExitedWithCode(0), output);
}

bool provoke_failure() { return dnnl_stream_wait(nullptr) == dnnl_invalid_arguments; }

TEST(Service, EnginesAreCounted) {
    using Kind = dnnl::engine::kind;
    EXPECT_EQ(dnnl::engine::get_count(Kind::cpu), 1U);
    const size_t gpus = dnnl::engine::get_count(Kind::gpu);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    EXPECT_INVALID("index is 1", dnnl::engine(Kind::cpu, 1));
    EXPECT_INVALID(driver || gpus ? "gpu engines is" : "gpu engines is 0; the CUDA driver could not be loaded",
                   dnnl::engine(Kind::gpu, gpus));
}

TEST(Service, StreamsKnowTheirEngine) {
    const dnnl::engine engine = cpu_engine();
    EXPECT_EQ(dnnl::stream(engine, dnnl::stream::flags::out_of_order).get_engine(), engine);
    EXPECT_UNIMPLEMENTED("profiling", dnnl::stream(engine, dnnl::stream::flags::profiling));
}

TEST(Service, TheVersionIsThatOfTheHeaders) {
    const dnnl_version_t &version = *dnnl_version();
    EXPECT_EQ(std::tuple(version.major, version.minor, version.patch),
              std::tuple(DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR, DNNL_VERSION_PATCH));
}

TEST(Service, MaxConcurrencyBelongsToTheThread) {
    const auto current = [] {
        int threads = 0;
        dnnl_threadpool_interop_get_max_concurrency(&threads);
        return threads;
    };
    const int initial = current();
    EXPECT_GE(initial, 1);
    std::thread([&] {
        dnnl_threadpool_interop_set_max_concurrency(initial + 1);
        EXPECT_EQ(current(), initial + 1);
    }).join();
    EXPECT_EQ(current(), initial);
}

TEST(Service, BadSettingsAreRefused) {
    EXPECT_INVALID("level is 3", dnnl_set_verbose(3));
    EXPECT_INVALID("capacity is -1", dnnl_set_primitive_cache_capacity(-1));
    EXPECT_INVALID("flags is 16", dnnl_set_jit_profiling_flags(16));
    EXPECT_EQ(dnnl_set_jit_profiling_flags(DNNL_JIT_PROFILE_LINUX_PERF), dnnl_success);
}

TEST(Environment, VerbosePrintsFailures) {
    const char *line = "onednn_verbose,v1,common,error,dnnl_stream_wait,stream is null\n$";
    expect_in_new_process("ONEDNN_VERBOSE", "error", line, provoke_failure);
    expect_in_new_process("ONEDNN_VERBOSE", "none", "^$", provoke_failure);
    expect_in_new_process("ONEDNN_VERBOSE", "0", line, [] { return !dnnl_set_verbose(1) && provoke_failure(); });
    expect_in_new_process("ONEDNN_VERBOSE", "all", "^$", [] { return !dnnl_set_verbose(0) && provoke_failure(); });
}

TEST(Environment, SetsTheCacheCapacity) {
    expect_in_new_process("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "12", "", [] {
        const int initial = dnnl::get_primitive_cache_capacity();
        dnnl::set_primitive_cache_capacity(0);
        return initial == 12 && dnnl::get_primitive_cache_capacity() == 0;
    });
}

TEST(Environment, SetsTheFpmathModeOfNewAttributes) {
    expect_in_new_process("ONEDNN_DEFAULT_FPMATH_MODE", "BF16", "", [] {
        const dnnl::primitive_attr before;
        dnnl::set_default_fpmath_mode(dnnl::fpmath_mode::f16);
        return before.get_fpmath_mode() == dnnl::fpmath_mode::bf16
               && dnnl::primitive_attr().get_fpmath_mode() == dnnl::fpmath_mode::f16;
    });
}

TEST(Environment, IsaHintsAreFixedOnceRead) {
    expect_in_new_process("ONEDNN_CPU_ISA_HINTS", "PREFER_YMM", "", [] {
        return dnnl_get_cpu_isa_hints() == dnnl_cpu_isa_prefer_ymm
               && dnnl_set_cpu_isa_hints(dnnl_cpu_isa_no_hints) == dnnl_runtime_error;
    });
}

#ifdef __x86_64__
TEST(Environment, TheIsaLimitCanBeOverriddenUntilItIsUsed) {
    expect_in_new_process("ONEDNN_MAX_CPU_ISA", "AVX2", "", [] {
        return dnnl_set_max_cpu_isa(dnnl_cpu_isa_sse41) == dnnl_success
               && dnnl_get_effective_cpu_isa() == dnnl_cpu_isa_sse41
               && dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2) == dnnl_invalid_arguments;
    });
}
#endif

} // namespace
} // namespace spinel::test::api
