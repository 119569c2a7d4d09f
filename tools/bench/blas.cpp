// The BLAS calls, from their lines in a log.
#include <oneapi/dnnl/dnnl_threadpool.h>

#include "bench/job.hpp"

namespace spinel::tool {

Job blas_job(const Problem &problem) {
    const Dims left = problem.dims(0), right = problem.dims(1);
    if (left.size() != 2 || right.size() != 2) fail("'", problem.shape, "' is not a product of matrices");
    const Dim m = left[0], k = left[1], n = right[1];
    const auto last_number = [&](const char *name, float usual) {
        const auto found = problem.attributes.find(name);
        return found == problem.attributes.end() ? usual
                                                 : number<float>(found->second.substr(found->second.rfind(':') + 1));
    };
    const float alpha = last_number("attr-scales", 1), beta = last_number("attr-post-ops", 0);

    Job job{.arguments = {}, .flops = 2 * volume({m, n, k}), .implementation = "gemm_api"};
    struct Matrix {
        char order;
        Dim pitch;
        void *data;
    };
    const auto matrix = [&](int id, const char *name, const char *pitch_name, Dim rows, Dim columns) {
        Tensor tensor = problem.tensor({name});
        const bool transposed = tensor.tag == "ba";
        const Dim pitch = problem.attributes.contains(pitch_name) ? number(problem.attributes.at(pitch_name))
                                                                  : std::max<Dim>(transposed ? rows : columns, 1);
        tensor.strides = transposed ? Dims{1, pitch} : Dims{pitch, 1};
        job.arguments.push_back({id, allocate(describe_exactly(tensor, {rows, columns}))});
        return Matrix{transposed ? 'T' : 'N', pitch, data_of(job.arguments.back().memory)};
    };
    const Matrix a = matrix(DNNL_ARG_SRC, "src", "lda", m, k), b = matrix(DNNL_ARG_WEIGHTS, "wei", "ldb", k, n),
                 c = matrix(DNNL_ARG_DST, "dst", "ldc", m, n);
    const std::string all = problem.tensor({"src"}).type + problem.tensor({"wei"}).type + problem.tensor({"dst"}).type;
    static constexpr int32_t no_offset = 0;
#define SPINEL_BLAS(name, ...)                                                                           \
    job.run = [=, pool = threadpool()](const Arguments &) {                                              \
        pool ? CALL(dnnl_threadpool_interop_##name, __VA_ARGS__, pool) : CALL(dnnl_##name, __VA_ARGS__); \
    }
#define SPINEL_INTEGERS(name, type)                                                                                    \
    SPINEL_BLAS(name, a.order, b.order, 'F', m, n, k, alpha, (type *)a.data, a.pitch, 0, (int8_t *)b.data, b.pitch, 0, \
                beta, (int32_t *)c.data, c.pitch, &no_offset)
    if (all == "f32f32f32")
        SPINEL_BLAS(sgemm, a.order, b.order, m, n, k, alpha, (float *)a.data, a.pitch, (float *)b.data, b.pitch, beta,
                    (float *)c.data, c.pitch);
    else if (all == "u8s8s32")
        SPINEL_INTEGERS(gemm_u8s8s32, uint8_t);
    else if (all == "s8s8s32")
        SPINEL_INTEGERS(gemm_s8s8s32, int8_t);
    else
        fail("the public API has no BLAS call for ", all);
    return job;
}

} // namespace spinel::tool
