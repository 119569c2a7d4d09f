// What the tests of the API share.
#pragma once

#include <gtest/gtest.h>

#include <oneapi/dnnl/dnnl.hpp>
#include <string>
#include <type_traits>

namespace spinel::test::api {

using dnnl::memory;
using Desc = memory::desc;
using Dims = memory::dims;
using Tag = memory::format_tag;
using enum memory::data_type;

constexpr memory::dim runtime = DNNL_RUNTIME_DIM_VAL;

inline dnnl::engine cpu_engine() { return {dnnl::engine::kind::cpu, 0}; }

/// Whether a C call returns, or a C++ call throws, `status` with a message that contains `words`.
template <class Call> testing::AssertionResult fails(dnnl_status_t status, const char *words, Call call) {
    try {
        if constexpr (std::is_same_v<decltype(call()), dnnl_status_t>)
            dnnl::error::wrap_c_api(call(), "a C call failed");
        else
            call();
    } catch (const dnnl::error &error) {
        if (error.status == status && std::string(error.what()).find(words) != std::string::npos)
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << "status " << error.status << ": " << error.what();
    }
    return testing::AssertionFailure() << "the call succeeded";
}

#define EXPECT_FAILS(status, words, ...) EXPECT_TRUE(fails(status, words, [&] { return __VA_ARGS__; }))
#define EXPECT_INVALID(words, ...) EXPECT_FAILS(dnnl_invalid_arguments, words, __VA_ARGS__)
#define EXPECT_UNIMPLEMENTED(words, ...) EXPECT_FAILS(dnnl_unimplemented, words, __VA_ARGS__)

} // namespace spinel::test::api
