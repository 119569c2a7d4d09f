// Runs a BLAS call and compares it with the reference.
#pragma once

#include <optional>

#include "oneapi/dnnl/dnnl_threadpool_iface.hpp"
#include "support/product.h"
#include "support/tensor.h"

namespace spinel::test {

struct GemmProblem {
    Type type; // of A: f32, u8 or s8
    ProductShape shape;
    char transa = 'N', transb = 'N', offsetc = 'F';
    int64_t lda = 0, ldb = 0, ldc = 0;
    float alpha = 1, beta = 0;
    int ao = 0, bo = 0;
    /// Selects the threadpool form, even where it holds null.
    std::optional<dnnl::threadpool_interop::threadpool_iface *> pool = {};
};

GemmProblem random_gemm(Random &random, Type type, ProductShape shape);

/// Random operands for a problem, which may be changed until it runs. With a zero beta, C starts as NaN or -1.
class GemmRun {
public:
    GemmRun(const GemmProblem &problem, Random &random);

    /// Makes the call on these operands with any other arguments, and waits.
    dnnl_status_t call(const GemmProblem &p) const;
    testing::AssertionResult passes() const;

    Tensor a, b, c, co;

private:
    Interval expected(Dot dot, double old, double offset) const;

    GemmProblem problem_;
};

inline testing::AssertionResult passes(const GemmProblem &problem, Random &random) {
    return GemmRun(problem, random).passes();
}

} // namespace spinel::test
