// The BLAS calls: C = alpha * (op(A) - ao) * (op(B) - bo) + beta * C + co, on row-major matrices.
#pragma once

#include "core/error.hpp"
#include "core/plan.hpp"

namespace spinel::ops {

struct Gemm {
    // The buffers of its Plan.
    enum Buffer { a, b, c, a_offset, b_offset, c_offsets, buffer_count };

    Dim m, n, k, lda, ldb, ldc;
    float alpha, beta;
    char transa, transb;
    char offsetc = 0; // none for f32
    DataType a_type = dnnl_f32;
    bool has_a_offset = false, has_b_offset = false;

    static constexpr bool transposes(char flag) { return flag == 'T' || flag == 't'; }
    void check() const;
    Plan plan() const;
    bool operator==(const Gemm &) const = default;
};

inline void Gemm::check() const {
    const auto check_matrix = [](const char *name, Dim rows, Dim columns, Dim leading) {
        require(leading >= std::max<Dim>(columns, 1), name, " is ", leading, "; expected at least ",
                std::max<Dim>(columns, 1));
        if ((rows | leading) >> 30) checked_product(checked_product(rows, leading), sizeof(float));
    };
    require(one_of(transa, 'N', 'n', 'T', 't'), "transa is '", transa, "'; expected N or T");
    require(one_of(transb, 'N', 'n', 'T', 't'), "transb is '", transb, "'; expected N or T");
    require(a_type == dnnl_f32 || one_of(offsetc, 'F', 'f', 'C', 'c', 'R', 'r'), "offsetc is '", offsetc,
            "'; expected F, C or R");
    require((m | n | k) >= 0, "M, N and K are ", m, ", ", n, " and ", k, "; none can be negative");
    check_matrix("lda", transposes(transa) ? k : m, transposes(transa) ? m : k, lda);
    check_matrix("ldb", transposes(transb) ? n : k, transposes(transb) ? k : n, ldb);
    check_matrix("ldc", m, n, ldc);
}

} // namespace spinel::ops
