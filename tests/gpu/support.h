// What the tests of the GPU runtime share.
#pragma once

#include <dlfcn.h>

#include "api/common.h"
#include "support/engine.h"
#include "support/property.h"

namespace spinel::test::api {

/// Calls a function of the CUDA driver, as a program that shares the device would.
template <class... Arguments> void cuda(const char *function, Arguments... arguments) {
    static void *const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    ASSERT_EQ(reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, function))(arguments...), 0) << function;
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

} // namespace spinel::test::api
