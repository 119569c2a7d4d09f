// What the tests of the GPU runtime share.
#pragma once

#include <dlfcn.h>

#include <spinel/gemm.hpp>

#include "api/common.h"
#include "support/engine.h"
#include "support/property.h"

namespace spinel::test::api {

/// Calls a function of a driver, as a program that shares the device would.
template <class... Arguments> int call_in(const char *library, const char *function, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen(library, RTLD_LAZY), function))(arguments...);
}
template <class... Arguments> void cuda(const char *function, Arguments... arguments) {
    ASSERT_EQ(call_in("libcuda.so.1", function, arguments...), 0) << function;
}

/// Makes the first device's primary context current.
struct CudaContext {
    CudaContext() {
        test_engine(), cuda("cuDevicePrimaryCtxRetain", &context, 0), cuda("cuCtxPushCurrent_v2", context);
    }
    CudaContext(const CudaContext &) = delete;
    ~CudaContext() { cuda("cuCtxPopCurrent_v2", &context); }
    void *context = nullptr;
};

inline bool is_emulated() { return !setting("SPINEL_TEST_CAPABILITY", "").empty(); }

template <class T = float>
memory holding(const Desc &desc, const std::vector<T> &values, const dnnl::engine &engine = test_engine()) {
    memory result(desc, engine);
    T *mapped = result.map_data<T>();
    std::copy(values.begin(), values.end(), mapped);
    result.unmap_data(mapped);
    return result;
}

template <class T = float> std::vector<T> contents(const memory &source) {
    T *mapped = source.map_data<T>();
    std::vector<T> values(source.get_desc().get_size() / sizeof(T));
    std::copy_n(mapped, values.size(), values.begin());
    source.unmap_data(mapped);
    return values;
}

/// Multiplies four floats. Each factor makes a different kernel.
inline dnnl::eltwise_forward::primitive_desc scaling(float factor, const dnnl::engine &engine = test_engine()) {
    const Desc four({4}, f32, Tag::a);
    return {engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::eltwise_linear, four, four, factor, 0};
}

inline std::vector<float> applied(const dnnl::primitive &primitive, const dnnl::engine &engine = test_engine()) {
    const memory values = holding({{4}, f32, Tag::a}, {1, 2, 3, 4}, engine);
    dnnl::stream stream(engine);
    primitive.execute(stream, {{DNNL_ARG_SRC, values}, {DNNL_ARG_DST, values}});
    stream.wait();
    return contents(values);
}

/// Multiplies two matrices of 2x2 floats.
inline dnnl::gemm::kernel_desc small_product() {
    dnnl::gemm::kernel_desc desc;
    desc.problem.a = desc.problem.b = desc.problem.c = Desc({2, 2}, f32, Tag::ab);
    return desc;
}

/// Sums a long vector of ones, which takes several kernels and a workspace.
struct LongSum {
    static constexpr int length = 1 << 20;
    memory src = holding({{length}, f32, Tag::a}, std::vector<float>(length, 1)),
           dst = holding({{1}, f32, Tag::a}, {0});
    Memories arguments{{DNNL_ARG_SRC, src}, {DNNL_ARG_DST, dst}};

    dnnl::reduction primitive() const {
        return dnnl::reduction::primitive_desc(test_engine(), dnnl::algorithm::reduction_sum, src.get_desc(),
                                               dst.get_desc(), 0, 0);
    }
};

inline testing::AssertionResult is_run_by(const std::string &kernel, const dnnl::primitive_desc_base &pd) {
    const std::string name = pd.impl_info_str();
    return testing::AssertionResult(name.starts_with("spinel:" + kernel + ":")) << "it is run by " << name;
}

/// What `work` writes to the standard error.
inline std::string printed_by(const std::function<void()> &work) {
    testing::internal::CaptureStderr(), work();
    return testing::internal::GetCapturedStderr();
}

} // namespace spinel::test::api
