// A C++11 program can include every header, multiply two matrices, and keep an error after its exception is gone.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <dnnl.hpp>
#include <dnnl_ocl.hpp>
#include <dnnl_threadpool.hpp>
#include <dnnl_threadpool_iface.hpp>
#include <oneapi/dnnl/dnnl.hpp>
#include <oneapi/dnnl/dnnl_common.hpp>
#include <oneapi/dnnl/dnnl_graph.hpp>
#include <oneapi/dnnl/dnnl_threadpool.hpp>
#include <oneapi/dnnl/dnnl_threadpool_iface.hpp>
#include <oneapi/dnnl/dnnl_ukernel.hpp>
#include <spinel/cuda.hpp>
#include <spinel/gemm.hpp>
#include <spinel/hip.hpp>

#include "c_headers.h"

namespace {

using dnnl::memory;

void expect(bool condition, const char *what) {
    if (condition) return;
    std::fprintf(stderr, "expected %s\n", what);
    std::exit(EXIT_FAILURE);
}

memory::desc matrix(memory::dim rows, memory::dim columns) {
    return memory::desc({rows, columns}, memory::data_type::f32, memory::format_tag::ab);
}

// Each post-op adds one and takes an argument, so enough of them outgrow the argument list on execute's stack.
void multiply(const dnnl::engine &cpu, int post_op_count) {
    std::vector<float> a = {1, 2, 3, 4, 5, 6}, b = {7, 8, 9, 10, 11, 12}, c(4), one = {1};
    std::unordered_map<int, memory> args = {{DNNL_ARG_SRC, memory(matrix(2, 3), cpu, a.data())},
                                            {DNNL_ARG_WEIGHTS, memory(matrix(3, 2), cpu, b.data())},
                                            {DNNL_ARG_DST, memory(matrix(2, 2), cpu, c.data())}};
    dnnl::post_ops ops;
    for (int i = 0; i < post_op_count; ++i) {
        ops.append_binary(dnnl::algorithm::binary_add, matrix(1, 1));
        args[DNNL_ARG_ATTR_MULTIPLE_POST_OP(i) | DNNL_ARG_SRC_1] = memory(matrix(1, 1), cpu, one.data());
    }
    dnnl::primitive_attr attr;
    attr.set_post_ops(ops);

    dnnl::stream queue(cpu);
    dnnl::matmul(dnnl::matmul::primitive_desc(cpu, matrix(2, 3), matrix(3, 2), matrix(2, 2), attr))
        .execute(queue, args);
    queue.wait();

    const float added = static_cast<float>(post_op_count);
    expect(c == std::vector<float>{58 + added, 64 + added, 139 + added, 154 + added}, "the product");
}

void reject_mismatched_shapes(const dnnl::engine &cpu) {
    const memory::desc wide = matrix(2, 3);
    expect(!dnnl::matmul::primitive_desc(cpu, wide, wide, wide, {}, true), "allow_empty to give a null descriptor");
#if DNNL_ENABLE_EXCEPTIONS
    dnnl::error kept(dnnl_success, "");
    try {
        dnnl::matmul::primitive_desc(cpu, wide, wide, wide);
    } catch (const dnnl::error &thrown) {
        kept = thrown;
    }
    const std::string cause = spinel_last_error ? std::string(": ") + spinel_last_error() : "";
    expect(kept.status == dnnl_invalid_arguments, "invalid_arguments");
    expect(kept.what() == "could not create a primitive descriptor for matmul" + cause, "the context and the cause");
#endif
}

} // namespace

int main() {
    const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    for (int post_op_count : {0, 13, 14}) multiply(cpu, post_op_count);
    reject_mismatched_shapes(cpu);
    return EXIT_SUCCESS;
}
