// The C++ form of spinel/gemm.h.
#pragma once

#include <string>

#include "oneapi/dnnl/dnnl.hpp"
#include "spinel/gemm.h"

namespace dnnl {

SPINEL_HANDLE_TRAITS(spinel_gemm_kernel);

namespace gemm {

using hardware = spinel_hardware_t;
using strategy = spinel_gemm_strategy_t;

inline hardware get_hardware(const engine &eng) {
    return c_api::fetch<hardware>("could not describe a device", spinel_get_hardware, eng);
}
inline hardware get_hardware(const std::string &architecture) {
    return c_api::fetch<hardware>("could not describe an architecture", spinel_get_named_hardware,
                                  architecture.c_str());
}

/// C = post_ops(alpha * A * B + bias + beta * C).
struct problem {
    memory::desc a, b, c, bias;
    primitive_attr attr;
    float alpha = 1, beta = 0;
};

struct options {
    std::string name = "spinel_gemm";
    bool unaligned = false;
};

struct kernel_desc {
    gemm::problem problem;
    gemm::strategy strategy = {};
    std::vector<int> interface = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    gemm::options options;

    /// It points into this object.
    spinel_gemm_desc_t to_c() const {
        return {{problem.a.get(), problem.b.get(), problem.c.get(), problem.bias.get(), problem.attr.get(),
                 problem.alpha, problem.beta},
                strategy,
                static_cast<int>(interface.size()),
                interface.data(),
                {options.name.c_str(), options.unaligned}};
    }
};

inline strategy default_strategy(const kernel_desc &desc, const hardware &target) {
    const spinel_gemm_desc_t c_desc = desc.to_c();
    return c_api::fetch<strategy>("could not choose a strategy", spinel_gemm_default_strategy, &c_desc, &target);
}

struct kernel : handle<spinel_gemm_kernel_t> {
    kernel() = default;
    template <typename Function, typename Target> kernel(Function make, const kernel_desc &desc, const Target &target) {
        const spinel_gemm_desc_t c_desc = desc.to_c();
        reset(c_api::make("could not make a GEMM kernel", make, &c_desc, target));
    }

    /// Source and assembly are text; a binary is bytes.
    std::string code() const { return std::string(info().code, info().code + info().code_bytes); }
    std::vector<spinel_gemm_launch_t> launches() const { return {info().launches, info().launches + info().nlaunches}; }
    size_t workspace_bytes() const { return info().workspace_bytes; }

    void *get_module(int launch) const {
        return c_api::fetch<void *>("could not get a kernel's module", spinel_gemm_kernel_get_module, *this, launch);
    }
    void get_tensor_maps(int launch, const std::vector<void *> &pointers, void *maps) const {
        c_api::call("could not make tensor maps", spinel_gemm_kernel_get_tensor_maps, *this, launch, pointers.size(),
                    pointers, maps);
    }
    void execute(const stream &astream, const std::vector<void *> &pointers) const {
        c_api::call("could not execute a GEMM kernel", spinel_gemm_kernel_execute, *this, astream, pointers.size(),
                    pointers);
    }

private:
    spinel_gemm_info_t info() const {
        return c_api::fetch<spinel_gemm_info_t>("could not query a GEMM kernel", spinel_gemm_kernel_get_info, *this);
    }
};

inline kernel make_source(const kernel_desc &desc, const hardware &target) {
    return {spinel_gemm_make_source, desc, &target};
}
inline kernel make_asm(const kernel_desc &desc, const hardware &target) {
    return {spinel_gemm_make_asm, desc, &target};
}
inline kernel make_binary(const kernel_desc &desc, const hardware &target) {
    return {spinel_gemm_make_binary, desc, &target};
}
inline kernel make_binary(const kernel_desc &desc, const engine &eng) {
    return {spinel_gemm_make_engine_binary, desc, eng};
}
inline kernel make_kernel(const kernel_desc &desc, const engine &eng) { return {spinel_gemm_make_kernel, desc, eng}; }

} // namespace gemm
} // namespace dnnl
