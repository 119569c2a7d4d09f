// Engines, streams and process-wide settings.
#include <dlfcn.h>
#include <oneapi/dnnl/dnnl_threadpool.h>
#include <unistd.h>

#include <cstdlib>
#include <oneapi/dnnl/dnnl_graph.hpp>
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

TEST(Verbose, PrintsFailuresOfTheKindThatIsAskedFor) {
    const char *line = "\nonednn_verbose,v1,primitive,create:check,dnnl_stream_wait,stream is null\n$";
    expect_in_new_process("ONEDNN_VERBOSE", "check", line, provoke_failure);
    expect_in_new_process("DNNL_VERBOSE", "ALL", line, provoke_failure);
    expect_in_new_process("ONEDNN_VERBOSE", "dispatch,profile", "^$", provoke_failure);
    expect_in_new_process("ONEDNN_VERBOSE", "all", "^$", [] { return !dnnl_set_verbose(0) && provoke_failure(); });
    const auto fail_at_run_time = [] {
        return dnnl_get_cpu_isa_hints(), dnnl_set_cpu_isa_hints(dnnl_cpu_isa_no_hints) == dnnl_runtime_error;
    };
    expect_in_new_process("ONEDNN_VERBOSE", "", ",primitive,error,dnnl_set_cpu_isa_hints,", fail_at_run_time);
    expect_in_new_process("ONEDNN_VERBOSE", "none", "^$", fail_at_run_time);
}

// A matmul with a run-time M, and then a BLAS call.
bool multiply_twice() {
    const dnnl::engine engine = cpu_engine();
    dnnl::stream stream(engine);
    float a[6]{}, b[12]{}, c[8];
    const auto rows = [](memory::dim count, memory::dim width) { return Desc({count, width}, f32, Tag::ab); };
    dnnl::matmul({engine, rows(DNNL_RUNTIME_DIM_VAL, 3), rows(3, 4), rows(DNNL_RUNTIME_DIM_VAL, 4)})
        .execute(stream, {{DNNL_ARG_SRC, {rows(2, 3), engine, a}},
                          {DNNL_ARG_WEIGHTS, {rows(3, 4), engine, b}},
                          {DNNL_ARG_DST, {rows(2, 4), engine, c}}});
    return dnnl_sgemm('N', 'T', 1, 4, 3, 2, a, 6, b, 3, 1, c, 4) == dnnl_success;
}

TEST(Verbose, TracesWhatTheFilterTakes) {
    const std::string heading = "exec_time\n", start = "onednn_verbose,v1,primitive,", time = ",[-+.e0-9]+\n",
                      created = start + "create:cache_miss,cpu,matmul,[^\n]*,[*]x3:3x4" + time,
                      matmul = start + "exec,cpu,matmul,spinel:[^,]+,undef,src:f32::blocked:ab::f0 wei:f32::blocked:ab::f0 dst:f32::blocked:ab::f0,,runtime_dims_masks:1:0,2x3:3x4" + time,
                      blas = start + "exec,cpu,gemm_api,,undef,src_f32::blocked:ab:f0 wei_f32::blocked:ba:f0 dst_f32::blocked:ab:f0,lda:6 attr-scales:src:common:2 attr-post-ops:sum:1 ,,1x3:3x4" + time;
    for (const auto &[setting, lines] : {std::pair{"1", matmul + blas},
                                         {"profile", created + matmul + blas},
                                         {"profile_create", created},
                                         {"profile_exec,filter=prim", matmul},
                                         {"filter=graph,1,filter=conv|gemm", blas}})
        expect_in_new_process("ONEDNN_VERBOSE", setting, (heading + lines + '$').c_str(), multiply_twice);
    expect_in_new_process("ONEDNN_VERBOSE", "1,filter=(", ("ignored\n" + matmul + blas + '$').c_str(), multiply_twice);
    expect_in_new_process("DNNL_VERBOSE_TIMESTAMP", "1",
                          "template:timestamp,.*\nonednn_verbose,v1,[0-9]{13}[.][0-9]{6},primitive,exec,",
                          [] { return !dnnl_set_verbose(1) && dnnl::verbose_profiling_enabled() && multiply_twice(); });
}

// Its lines show which forms the partition has kept.
bool compile_three_times() {
    using namespace dnnl::graph;
    const auto port = [](size_t id, memory::dim length) {
        return logical_tensor(id, logical_tensor::data_type::f32, Dims{2, length},
                              logical_tensor::layout_type::strided);
    };
    const dnnl::engine engine = cpu_engine();
    const partition whole(op(0, op::kind::ReLU, {port(1, -1)}, {port(2, -1)}, "a,b\n"), dnnl::engine::kind::cpu);
    dnnl_set_verbose(2);
    for (const int length : {3, 4, 3}) whole.compile({port(1, length)}, {port(2, length)}, engine);
    return true;
}

TEST(Environment, BoundsTheCompiledFormsOfAPartition) {
    expect_in_new_process(
        "ONEDNN_VERBOSE", "",
        "graph,compile:cache_hit,cpu,[0-9]+,misc_post_ops,a b ,,in0_f32:1:strided:undef:2x3:3s1 out0_f32:2:",
        compile_three_times);
    for (const auto &[variable, value] :
         {std::pair{"SPINEL_MEMORY_CACHE_MEGABYTES", "0"}, {"DNNL_GRAPH_COMPILED_PARTITION_CACHE_CAPACITY", "1"}})
        expect_in_new_process(variable, value, "(cache_miss.*){3}", compile_three_times);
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
