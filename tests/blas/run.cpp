#include "blas/run.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "oneapi/dnnl/dnnl_threadpool.h"

namespace spinel::test {
namespace {

using enum Type;

bool is(char option, char upper_case) { return std::toupper(option) == upper_case; }

Desc matrix(int64_t rows, int64_t columns, Type type, char trans, int64_t leading) {
    return {{rows, columns}, type, is(trans, 'T') ? Dims{1, leading} : Dims{leading, 1}};
}

std::string describe(const GemmProblem &p) {
    std::ostringstream out;
    out << "gemm " << name_of(p.type) << " " << p.transa << p.transb << p.offsetc << " M " << p.shape.m << " N "
        << p.shape.n << " K " << p.shape.k << " lda " << p.lda << " ldb " << p.ldb << " ldc " << p.ldc << " alpha "
        << p.alpha << " beta " << p.beta << " ao " << p.ao << " bo " << p.bo << (p.pool ? " on a pool" : "");
    return out.str();
}

std::vector<double> shifted(const Tensor &tensor, int zero) {
    std::vector<double> values = tensor.values();
    for (double &value : values) value -= zero;
    return values;
}

} // namespace

GemmProblem random_gemm(Random &random, Type type, ProductShape shape) {
    GemmProblem p{type, shape, random.pick({'N', 'n', 'T', 't'}), random.pick({'N', 'n', 'T', 't'})};
    const auto leading = [&](int64_t row) {
        return std::max<int64_t>(row, 1) + (random.chance(0.5) ? random.integer(1, 17) : 0);
    };
    p.lda = leading(is(p.transa, 'T') ? shape.m : shape.k);
    p.ldb = leading(is(p.transb, 'T') ? shape.k : shape.n);
    p.ldc = leading(shape.n);
    p.alpha = random.pick({1.0F, 1.0F, 1.0F, 0.0F, -1.0F, 0.5F, 1.7F});
    p.beta = random.pick({0.0F, 0.0F, 1.0F, 1.0F, -2.0F, 0.3F});
    if (type == f32) return p;
    p.offsetc = random.pick({'F', 'f', 'C', 'c', 'R', 'r'});
    if (random.chance(0.5)) p.ao = static_cast<int>(type == u8 ? random.integer(0, 255) : random.integer(-128, 127));
    if (random.chance(0.5)) p.bo = static_cast<int>(random.integer(-128, 127));
    return p;
}

GemmRun::GemmRun(const GemmProblem &p, Random &random)
    : a(matrix(p.shape.m, p.shape.k, p.type, p.transa, p.lda), random),
      b(matrix(p.shape.k, p.shape.n, p.type == f32 ? f32 : s8, p.transb, p.ldb), random),
      c(matrix(p.shape.m, p.shape.n, p.type == f32 ? f32 : s32, 'N', p.ldc), random),
      co(row_major({is(p.offsetc, 'C') ? p.shape.m : 1, is(p.offsetc, 'R') ? p.shape.n : 1}, s32), random),
      problem_(p) {
    for (Tensor *input : {&a, &b, &co}) input->fill(random, Data::full_range);
    if (p.beta != 0) c.fill(random, Data::full_range);
}

dnnl_status_t GemmRun::call(const GemmProblem &p) const {
    const auto on_threads = [&](auto plain, auto pooled, auto... arguments) {
        if (!p.pool) return plain(p.transa, p.transb, arguments...);
        const dnnl_status_t status = pooled(p.transa, p.transb, arguments..., *p.pool);
        if (*p.pool) (*p.pool)->wait();
        return status;
    };
    const auto integers = [&]<typename A>(auto plain, auto pooled, A ao) {
        return on_threads(plain, pooled, p.offsetc, p.shape.m, p.shape.n, p.shape.k, p.alpha,
                          static_cast<A *>(a.data()), p.lda, ao, static_cast<int8_t *>(b.data()), p.ldb,
                          static_cast<int8_t>(p.bo), p.beta, static_cast<int32_t *>(c.data()), p.ldc,
                          static_cast<int32_t *>(co.data()));
    };
    if (p.type == u8)
        return integers(dnnl_gemm_u8s8s32, dnnl_threadpool_interop_gemm_u8s8s32, static_cast<uint8_t>(p.ao));
    if (p.type == s8)
        return integers(dnnl_gemm_s8s8s32, dnnl_threadpool_interop_gemm_s8s8s32, static_cast<int8_t>(p.ao));
    return on_threads(dnnl_sgemm, dnnl_threadpool_interop_sgemm, p.shape.m, p.shape.n, p.shape.k, p.alpha,
                      static_cast<float *>(a.data()), p.lda, static_cast<float *>(b.data()), p.ldb, p.beta,
                      static_cast<float *>(c.data()), p.ldc);
}

Interval GemmRun::expected(Dot dot, double old, double offset) const {
    const double alpha = problem_.alpha, beta = problem_.beta;
    const double product = alpha * dot.sum, kept = beta == 0 ? 0 : beta * old;
    if (problem_.type == f32) {
        const Dot total = {product + kept, std::abs(alpha) * dot.magnitude + std::abs(kept), dot.length};
        return Interval::around(total.sum, total.error(f32_unit));
    }
    const bool exact = alpha == 1 && (beta == 0 || beta == 1);
    const double terms = std::abs(product) + std::abs(kept) + std::abs(offset);
    return Interval::around(product + kept + offset, exact ? 0 : 4 * f32_unit * terms);
}

testing::AssertionResult GemmRun::passes() const {
    return with_problem(describe(problem_), [&] {
        const std::vector<double> left = shifted(a, problem_.ao), right = shifted(b, problem_.bo);
        const std::vector<double> old = c.values(), offsets = co.values(c.dims());
        dnnl::error::wrap_c_api(call(problem_), "the call failed");
        testing::AssertionResult result = c.surroundings_intact();
        if (!result) return result;
        for_each_dot(problem_.shape, {left, left}, {right, right}, reference_budget,
                     [&](int64_t row, int64_t column, const Dot &dot) {
                         const int64_t i = row * problem_.shape.n + column;
                         result = c.holds(i, expected(dot, old[i], offsets[i]));
                         return static_cast<bool>(result);
                     });
        return result;
    });
}

} // namespace spinel::test
