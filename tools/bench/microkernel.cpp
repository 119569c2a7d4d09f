// A batch-reduce product through the microkernel API. The right side counts as packed already.
#include <oneapi/dnnl/dnnl_ukernel.h>

#include "bench/job.hpp"

namespace spinel::tool {

Job microkernel_job(const Problem &problem) {
    const Dims left = problem.dims(0), right = problem.dims(1);
    if (left.size() != 3 || right.size() != 3 || left[0] != right[0] || left[2] != right[1])
        fail("'", problem.shape, "' is not a batch of products");
    const Dim batch = left[0], m = left[1], k = left[2], n = right[2];
    Job job{.arguments = {}, .flops = 2 * volume({batch, m, n, k}), .implementation = "brgemm"};
    struct Matrices {
        void *data;
        dnnl_data_type_t type;
        Dim bytes_each;
    };
    const auto matrices = [&](int id, const char *name, const Dims &dims) {
        const_dnnl_memory_desc_t desc = row_major(problem.tensor({name}).type, dims);
        job.arguments.push_back({id, allocate(desc)});
        Matrices own{data_of(job.arguments.back().memory), {}, Dim(FUNCTION(dnnl_memory_desc_get_size)(desc)) / batch};
        CALL(dnnl_memory_desc_query, desc, dnnl_query_data_type, &own.type);
        return own;
    };
    const Matrices a = matrices(DNNL_ARG_SRC, "src", left), b = matrices(DNNL_ARG_WEIGHTS, "wei", right),
                   c = matrices(DNNL_ARG_DST, "dst", {m, n});
    Dims offsets;
    for (Dim item = 0; item < batch; ++item) offsets.insert(offsets.end(), {item * a.bytes_each, item * b.bytes_each});

    const double start = seconds_now();
    dnnl_brgemm_t kernel = MAKE(dnnl_brgemm, dnnl_brgemm_create, m, n, k, batch, k, n, n, a.type, b.type, c.type);
    CALL(dnnl_brgemm_finalize, kernel), CALL(dnnl_brgemm_generate, kernel);
    job.creation_seconds = seconds_now() - start;
    size_t bytes = 0;
    CALL(dnnl_brgemm_get_scratchpad_size, kernel, &bytes), CALL(dnnl_brgemm_set_hw_context, kernel);
    void *const scratchpad = data_of(allocate(row_major("u8", {Dim(bytes) + 1})));
    job.run = [=](const Arguments &) {
        CALL(dnnl_brgemm_execute, kernel, a.data, b.data, offsets.data(), c.data, scratchpad);
    };
    return job;
}

} // namespace spinel::tool
