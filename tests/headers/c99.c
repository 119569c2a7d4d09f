// A C99 program can include every C header and multiply two matrices.

#include <stdio.h>
#include <stdlib.h>

#include "c_headers.h"

static void check(dnnl_status_t status) {
    if (status == dnnl_success) return;
    fprintf(stderr, "%s: %s\n", dnnl_status2str(status), spinel_last_error());
    exit(EXIT_FAILURE);
}

int main(void) {
    float data[3][6] = {{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}, {0}};
    const float expected[4] = {58, 64, 139, 154};
    const dnnl_dims_t shapes[3] = {{2, 3}, {3, 2}, {2, 2}};
    dnnl_exec_arg_t args[3] = {{DNNL_ARG_SRC, NULL}, {DNNL_ARG_WEIGHTS, NULL}, {DNNL_ARG_DST, NULL}};

    dnnl_engine_t engine;
    dnnl_stream_t stream;
    check(dnnl_engine_create(&engine, dnnl_cpu, 0));
    check(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));

    dnnl_memory_desc_t descs[3];
    for (int i = 0; i < 3; ++i) {
        check(dnnl_memory_desc_create_with_tag(&descs[i], 2, shapes[i], dnnl_f32, dnnl_ab));
        check(dnnl_memory_create(&args[i].memory, descs[i], engine, data[i]));
    }

    dnnl_primitive_desc_t pd;
    dnnl_primitive_t matmul;
    check(dnnl_matmul_primitive_desc_create(&pd, engine, descs[0], descs[1], NULL, descs[2], NULL));
    check(dnnl_primitive_create(&matmul, pd));
    check(dnnl_primitive_execute(matmul, stream, 3, args));
    check(dnnl_stream_wait(stream));

    check(dnnl_primitive_destroy(matmul));
    check(dnnl_primitive_desc_destroy(pd));
    for (int i = 0; i < 3; ++i) {
        check(dnnl_memory_destroy(args[i].memory));
        check(dnnl_memory_desc_destroy(descs[i]));
    }
    check(dnnl_stream_destroy(stream));
    check(dnnl_engine_destroy(engine));

    for (int i = 0; i < 4; ++i) {
        if (data[2][i] == expected[i]) continue;
        fprintf(stderr, "element %d is %g, not %g\n", i, data[2][i], expected[i]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
