#include "bench/job.hpp"

#include <chrono>

namespace spinel::tool {

Job job_for(const Problem &problem) {
    return problem.kind == "gemm_api" ? blas_job(problem)
           : problem.kind == "brgemm" ? microkernel_job(problem)
           : problem.kind == "sdpa"   ? attention_job(problem)
           : problem.kind == "model"  ? model_job(problem)
                                      : primitive_job(problem);
}

bool is_data(int id) { return id != DNNL_ARG_WORKSPACE && id != DNNL_ARG_SCRATCHPAD; }

bool is_output(int id, const Problem &problem) {
    if (problem.backward())
        return id >= DNNL_ARG_DIFF_SRC && id <= DNNL_ARG_DIFF_SHIFT
               && (id < DNNL_ARG_DIFF_DST || id > DNNL_ARG_DIFF_DST_2);
    return (id >= DNNL_ARG_DST && id <= DNNL_ARG_DST_2) || id == DNNL_ARG_MEAN || id == DNNL_ARG_VARIANCE;
}

double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace spinel::tool
