// Spinel, with an sgemm that is wrong for 2 rows, crashes for 3, hangs for 4 and refuses 5.
#include <oneapi/dnnl/dnnl.h>
#include <stdlib.h>
#include <unistd.h>

dnnl_status_t dnnl_sgemm(char transa, char transb, dnnl_dim_t m, dnnl_dim_t n, dnnl_dim_t k, float alpha,
                         const float *a, dnnl_dim_t lda, const float *b, dnnl_dim_t ldb, float beta, float *c,
                         dnnl_dim_t ldc) {
    if (m == 3) abort();
    if (m == 4) pause();
    if (m == 5 || transa != 'N' || transb != 'N' || beta != 0) return dnnl_unimplemented;
    for (dnnl_dim_t i = 0; i < m; ++i)
        for (dnnl_dim_t j = 0; j < n; ++j) {
            c[i * ldc + j] = m == 2 && j == n - 1 ? 0.01f : 0;
            for (dnnl_dim_t l = 0; l < k; ++l) c[i * ldc + j] += alpha * a[i * lda + l] * b[l * ldb + j];
        }
    return dnnl_success;
}
