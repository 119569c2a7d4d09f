// A problem that is ready to run in the loaded library.
#pragma once

#include "bench/tensors.hpp"

namespace spinel::tool {

inline const Names<dnnl_alg_kind_t> algorithms{"algorithm", {SPINEL_ALGORITHMS(SPINEL_NAMED)}};

struct Job {
    Arguments arguments; // the caller fills them
    std::function<void(const Arguments &)> run{};
    std::function<void()> prepare = [] {}; // after they are filled
    double flops = 0;
    double creation_seconds = 0;
    std::string implementation{};
    Arguments parameters{}; // a model's weights, already filled
};

Job job_for(const Problem &problem);
bool is_data(int id);
bool is_output(int id, const Problem &problem);

Job model_job(const Problem &problem);
Job primitive_job(const Problem &problem);
Job blas_job(const Problem &problem);
Job microkernel_job(const Problem &problem);
Job attention_job(const Problem &problem);

// What a primitive's line says of its attributes, given the shapes of the arguments that they refer to.
struct Attributes {
    Attributes(const Problem &problem, const std::map<int, Dims> &shapes);

    dnnl_primitive_attr_t handle;
    Arguments arguments;
};

// A primitive descriptor, with that of the forward pass if it is a backward one.
struct Passes {
    dnnl_primitive_desc_t forward, backward = nullptr;
    double flops = 0;
};
Passes recurrence(const Problem &problem, dnnl_prop_kind_t pass, const_dnnl_primitive_attr_t attr);

double seconds_now();

} // namespace spinel::tool

#define CREATE(kind, ...) MAKE(dnnl_primitive_desc, dnnl_##kind##_primitive_desc_create, cpu_engine(), __VA_ARGS__)
