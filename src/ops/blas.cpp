#include "ops/blas.hpp"

namespace spinel::ops {

// As in BLAS, a factor of 0 leaves its matrices unread.
Plan Gemm::plan() const {
    const bool integer = a_type != dnnl_f32;
    const auto matrix = [](int buffer, DataType type, Dim row, Dim column) {
        return Operand{buffer, type, {0, {row, column}}};
    };
    const auto side = [&](Buffer buffer, DataType type, Dim leading, bool along_k, Buffer offset, bool has_offset) {
        return Contract::Side{matrix(buffer, type, along_k ? leading : 1, along_k ? 1 : leading),
                              {},
                              has_offset ? matrix(offset, type, 0, 0) : Operand()};
    };
    Contract product{{},
                     m,
                     n,
                     alpha == 0 ? 0 : k,
                     side(a, a_type, lda, !transposes(transa), a_offset, has_a_offset),
                     side(b, integer ? dnnl_s8 : dnnl_f32, ldb, transposes(transb), b_offset, has_b_offset),
                     24,
                     {}};

    Expression &epilogue = product.epilogue;
    const Operand result = matrix(c, product.accumulator_type(), ldc, 1);
    Value sum = epilogue.load(matrix(Operand::accumulator, result.type, 0, 0)) * alpha;
    if (beta != 0) sum = sum + epilogue.load(result) * beta;
    if (offsetc)
        sum = sum + epilogue.load(matrix(c_offsets, dnnl_s32, one_of(offsetc, 'C', 'c'), one_of(offsetc, 'R', 'r')));
    epilogue.store(result, sum);

    Plan plan(buffer_count);
    plan.steps.emplace_back(std::move(product));
    return plan;
}

} // namespace spinel::ops
