// Microkernels: batch-reduce products, and the transform that packs their right sides.

#include <oneapi/dnnl/dnnl_ukernel.h>

#include "api/creation.hpp"
#include "core/trace.hpp"
#include "cpu/contract/batch_reduce.hpp"
#include "cpu/engine.hpp"
#include "ops/quantization.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

bool is_byte(DataType type) { return one_of(type, dnnl_s8, dnnl_u8); }
bool is_float(DataType type) { return one_of(type, dnnl_f32, dnnl_bf16, dnnl_f16, dnnl_f8_e4m3, dnnl_f8_e5m2); }

// Returns the type of the sums.
DataType check_sides(const DataType &a, const DataType &b) {
    known_type(a, "a_dt"), known_type(b, "b_dt");
    require_support((is_byte(a) && is_byte(b)) || (is_float(a) && is_float(b)), "A is ", a, " and B is ", b,
                    "; expected s8 or u8 on both sides, or else f32, bf16, f16 or fp8");
    return is_byte(a) ? dnnl_s32 : dnnl_f32;
}

void require_at_least(const char *name, Dim value, Dim least) {
    require(value >= least && value < Dim{1} << 30, name, " is ", value, "; expected at least ", least,
            " and less than 2^30");
}

} // namespace

struct dnnl_ukernel_attr_params {
    const void *const *post_op_operands = nullptr;
    const void *a_scales = nullptr, *b_scales = nullptr, *d_scales = nullptr;
};

struct dnnl_brgemm {
    // A matmul supplies the epilogue, and numbers its buffers.
    void finalize() {
        const auto plain = [](Dim rows, Dim columns, DataType type) {
            return plain_desc(std::array{rows, columns}, type);
        };
        const Operation operation =
            ops::matmul({*cpu::create_engine(), attributes}, plain(m, k, a_type), plain(k, n, b_type), absent_desc,
                        strided_desc(std::array{m, n}, d_type, std::array{ldd, Dim{1}}.data()));
        Plan plan = plan_of(operation, false);
        require_support(plan.steps.size() == 1, "a post-op needs a step of its own");
        Contract &step = std::get<Contract>(plan.steps[0]);
        step.a.values.layout.axes = {lda, 1}, step.b.values.layout = cpu::packed_layout(b_type, ldb);
        arguments.clear();
        for (const Argument &argument : operation.arguments) arguments.push_back(argument.id);
        product.emplace(std::move(step), members, ldc, adds);
    }

    [[gnu::cold]] void print_call(double start) const {
        if (!is_verbose(Verbose::exec, "ukernel")) return;
        print_timed(start, [&] {
            const auto field = [](const char *name, DataType type) {
                return text(name, ':', type, "::blocked:ab::f0");
            };
            return text("ukernel,exec,cpu,brgemm,,undef,", field("src", a_type), ' ', field("wei", b_type), ' ',
                        field("dst", d_type), ',', attributes_field(attributes, {}), ",bs:", members, " beta:", adds,
                        ',', m, 'x', k, ':', k, 'x', n);
        });
    }

    // A change undoes `finalize`.
    Attributes &changed() { return product.reset(), attributes; }

    const cpu::BatchReduce &finalized() const {
        require(product.has_value(), "the brgemm has not been finalized since it was last changed");
        return *product;
    }

    void check_sides(const void *a, const void *b, const Dim *offsets) const {
        not_null(a, "A"), not_null(b, "B"), not_null(offsets, "A_B_offsets");
        Dim all[2]{};
        for (Dim i = 0; i < 2 * members; ++i) all[i & 1] |= offsets[i];
        require(!(all[0] & (bytes_of(a_type, 1) - 1)) && !(all[1] & (bytes_of(b_type, 1) - 1)),
                "an offset is not a multiple of its element's size; offsets count bytes");
    }

    Dim m, n, k, members, lda, ldb, ldc, ldd;
    DataType a_type, b_type, sums_type, d_type;
    bool adds = false;
    Attributes attributes{};
    std::vector<int> arguments{}; // of each buffer
    std::optional<cpu::BatchReduce> product{};
};

struct dnnl_transform {
    Dim k, n, pitch;
    DataType type;
    Axis by_column, by_depth;
};

dnnl_status_t dnnl_brgemm_create(dnnl_brgemm_t *brgemm, Dim M, Dim N, Dim K, Dim batch_size, Dim lda, Dim ldb, Dim ldc,
                                 DataType a_dt, DataType b_dt, DataType c_dt) {
    return guard(__func__, [&] {
        require_at_least("M", M, 1), require_at_least("N", N, 1), require_at_least("K", K, 1);
        require_at_least("batch_size", batch_size, 1), require_at_least("lda", lda, 0);
        require_at_least("ldb", ldb, N), require_at_least("ldc", ldc, N);
        const DataType sums = check_sides(a_dt, b_dt);
        require(one_of(known_type(c_dt, "c_dt"), sums, dnnl_f32), "c_dt is ", c_dt, "; expected ", sums);
        hand_over(brgemm, "brgemm", dnnl_brgemm{M, N, K, batch_size, lda, ldb, ldc, ldc, a_dt, b_dt, sums, c_dt});
    });
}

dnnl_status_t dnnl_brgemm_destroy(dnnl_brgemm_t brgemm) { return destroy(brgemm); }

dnnl_status_t dnnl_brgemm_set_add_C(dnnl_brgemm_t brgemm, int add_C) {
    return guard(__func__, [&] { deref(brgemm, "brgemm").changed(), brgemm->adds = add_C; });
}

dnnl_status_t dnnl_brgemm_set_post_ops(dnnl_brgemm_t brgemm, Dim ldd, DataType d_dt, const_dnnl_post_ops_t post_ops) {
    return guard(__func__, [&] {
        require_at_least("ldd", ldd, deref(brgemm, "brgemm").n);
        require(known_type(d_dt, "d_dt") != dnnl_data_type_undef, "d_dt is undef");
        brgemm->changed().post_ops = post_ops ? *post_ops : dnnl_post_ops();
        brgemm->ldd = ldd, brgemm->d_type = d_dt;
    });
}

namespace {

dnnl_status_t set_scales(const char *function, dnnl_brgemm_t brgemm, int tensor, int mask) {
    const dnnl_status_t status = guard(function, [&] {
        require(mask == 0 || (mask == 2 && tensor == DNNL_ARG_WEIGHTS), "the mask is ", mask,
                "; expected 0, or 2 for B");
        not_null(brgemm, "brgemm");
    });
    return status == dnnl_success ? dnnl_primitive_attr_set_scales_mask(&brgemm->changed(), tensor, mask) : status;
}

} // namespace

dnnl_status_t dnnl_brgemm_set_A_scales(dnnl_brgemm_t brgemm, int mask) {
    return set_scales(__func__, brgemm, DNNL_ARG_SRC, mask);
}
dnnl_status_t dnnl_brgemm_set_B_scales(dnnl_brgemm_t brgemm, int mask) {
    return set_scales(__func__, brgemm, DNNL_ARG_WEIGHTS, mask);
}
dnnl_status_t dnnl_brgemm_set_D_scales(dnnl_brgemm_t brgemm, int mask) {
    return set_scales(__func__, brgemm, DNNL_ARG_DST, mask);
}

dnnl_status_t dnnl_brgemm_finalize(dnnl_brgemm_t brgemm) {
    return guard(__func__, [&] { deref(brgemm, "brgemm").finalize(); });
}

// The kernels are compiled ahead of time.
dnnl_status_t dnnl_brgemm_generate(dnnl_brgemm_t brgemm) {
    return guard(__func__, [&] { deref(brgemm, "brgemm").finalized(); });
}

dnnl_status_t dnnl_brgemm_get_B_pack_type(dnnl_pack_type_t *pack_type, DataType a_dt, DataType b_dt) {
    return guard(__func__, [&] {
        deref(pack_type, "pack_type") = dnnl_pack_type_undef;
        check_sides(a_dt, b_dt);
        *pack_type = b_dt == dnnl_f32 ? dnnl_pack_type_no_trans : dnnl_pack_type_pack32;
    });
}

// Each thread has working memory of its own.
dnnl_status_t dnnl_brgemm_get_scratchpad_size(const_dnnl_brgemm_t brgemm, size_t *size) {
    return guard(__func__, [&] { not_null(brgemm, "brgemm"), deref(size, "size") = 0; });
}

dnnl_status_t dnnl_brgemm_is_execute_postops_valid(const_dnnl_brgemm_t brgemm, int *valid) {
    return guard(__func__, [&] {
        deref(brgemm, "brgemm").finalized();
        deref(valid, "valid") = brgemm->arguments.size() > 3 || brgemm->d_type != brgemm->sums_type
                                || !brgemm->attributes.post_ops.entries.empty();
    });
}

// Kernels set up any matrix unit themselves.
dnnl_status_t dnnl_brgemm_set_hw_context(const_dnnl_brgemm_t brgemm) {
    return guard(__func__, [&] { not_null(brgemm, "brgemm"); });
}
dnnl_status_t dnnl_brgemm_release_hw_context() { return dnnl_success; }

dnnl_status_t dnnl_brgemm_execute(const_dnnl_brgemm_t brgemm, const void *A, const void *B, const Dim *A_B_offsets,
                                  void *C, void * /*scratchpad*/) {
    return guard(__func__, [&] {
        deref(brgemm, "brgemm").check_sides(A, B, A_B_offsets);
        const double start = start_of(Verbose::exec);
        brgemm->finalized().accumulate(A, B, A_B_offsets, not_null(C, "C"));
        if (start != 0) brgemm->print_call(start);
    });
}

dnnl_status_t dnnl_brgemm_execute_postops(const_dnnl_brgemm_t brgemm, const void *A, const void *B,
                                          const Dim *A_B_offsets, const void *C, void *D, void * /*scratchpad*/,
                                          const_dnnl_ukernel_attr_params_t params) {
    return guard(__func__, [&] {
        deref(brgemm, "brgemm").check_sides(A, B, A_B_offsets), not_null(params, "params");
        const cpu::BatchReduce &product = brgemm->finalized();
        SmallArray<void *> buffers(brgemm->arguments.size());
        for (size_t i = 0, operands = 0; const int id : brgemm->arguments) {
            const void *address = id == DNNL_ARG_SRC                       ? A
                                  : id == DNNL_ARG_WEIGHTS                 ? B
                                  : id == DNNL_ARG_DST                     ? D
                                  : id == ops::scales_of(DNNL_ARG_SRC)     ? params->a_scales
                                  : id == ops::scales_of(DNNL_ARG_WEIGHTS) ? params->b_scales
                                  : id == ops::scales_of(DNNL_ARG_DST)     ? params->d_scales
                                  : params->post_op_operands               ? params->post_op_operands[operands++]
                                                                           : nullptr;
            require(address, "the pointer to ", ArgumentName{id}, " is null");
            buffers[i++] = const_cast<void *>(address);
        }
        const double start = start_of(Verbose::exec);
        product.finish(buffers.data(), A_B_offsets, brgemm->adds ? not_null(C, "C") : nullptr);
        if (start != 0) brgemm->print_call(start);
    });
}

dnnl_status_t dnnl_ukernel_attr_params_create(dnnl_ukernel_attr_params_t *params) {
    return guard(__func__, [&] { hand_over(params, "params", dnnl_ukernel_attr_params()); });
}
dnnl_status_t dnnl_ukernel_attr_params_destroy(dnnl_ukernel_attr_params_t params) { return destroy(params); }

dnnl_status_t dnnl_ukernel_attr_params_set_post_ops_args(dnnl_ukernel_attr_params_t params, const void **args) {
    return guard(__func__, [&] { deref(params, "params").post_op_operands = args; });
}
dnnl_status_t dnnl_ukernel_attr_params_set_A_scales(dnnl_ukernel_attr_params_t params, const void *scales) {
    return guard(__func__, [&] { deref(params, "params").a_scales = scales; });
}
dnnl_status_t dnnl_ukernel_attr_params_set_B_scales(dnnl_ukernel_attr_params_t params, const void *scales) {
    return guard(__func__, [&] { deref(params, "params").b_scales = scales; });
}
dnnl_status_t dnnl_ukernel_attr_params_set_D_scales(dnnl_ukernel_attr_params_t params, const void *scales) {
    return guard(__func__, [&] { deref(params, "params").d_scales = scales; });
}

dnnl_status_t dnnl_transform_create(dnnl_transform_t *transform, Dim K, Dim N, dnnl_pack_type_t in_pack_type, Dim in_ld,
                                    Dim out_ld, DataType in_dt, DataType out_dt) {
    return guard(__func__, [&] {
        require_at_least("K", K, 1), require_at_least("N", N, 1), require_at_least("out_ld", out_ld, 16);
        require(out_ld % 16 == 0, "out_ld is ", out_ld, "; expected a multiple of 16");
        require(one_of(raw(in_pack_type), dnnl_pack_type_no_trans, dnnl_pack_type_trans), "in_pack_type is ",
                raw(in_pack_type), "; expected no_trans or trans");
        const bool along_k = in_pack_type == dnnl_pack_type_trans;
        require_at_least("in_ld", in_ld, (along_k ? N : K) == 1 ? 0 : along_k ? K : N);
        require_support(
            known_type(in_dt, "in_dt") == known_type(out_dt, "out_dt") && (is_byte(in_dt) || is_float(in_dt)),
            "in_dt is ", in_dt, " and out_dt is ", out_dt, "; expected one type that a brgemm takes");
        hand_over(transform, "transform",
                  dnnl_transform{K, N, out_ld, in_dt, along_k ? in_ld : 1, along_k ? 1 : in_ld});
    });
}

dnnl_status_t dnnl_transform_destroy(dnnl_transform_t transform) { return destroy(transform); }

dnnl_status_t dnnl_transform_generate(dnnl_transform_t transform) {
    return guard(__func__, [&] { not_null(transform, "transform"); });
}

dnnl_status_t dnnl_transform_execute(const_dnnl_transform_t transform, const void *in, void *out) {
    return guard(__func__, [&] {
        const auto &[k, n, pitch, type, by_column, by_depth] = deref(transform, "transform");
        cpu::pack_blocks({const_cast<void *>(not_null(in, "in")), type, 0, by_column, by_depth}, n, k, pitch,
                         not_null(out, "out"));
    });
}
