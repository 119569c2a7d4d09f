// The C++ API for microkernels: single-threaded building blocks for loops that you write and thread yourself.
#pragma once

#include <utility>

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_ukernel.h"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_brgemm);
SPINEL_HANDLE_TRAITS(dnnl_transform);
SPINEL_HANDLE_TRAITS(dnnl_ukernel_attr_params);

namespace ukernel {

enum class pack_type { SPINEL_PACK_TYPES(SPINEL_ENUMERATOR_CPP) };

/// The buffers that scales and binary post-ops read during an execution.
struct attr_params : public handle<dnnl_ukernel_attr_params_t> {
    attr_params() : handle(c_api::make("could not create microkernel parameters", dnnl_ukernel_attr_params_create)) {}

    void set_post_ops_args(const void **args) { set(dnnl_ukernel_attr_params_set_post_ops_args, args); }
    void set_A_scales(const void *scales) { set(dnnl_ukernel_attr_params_set_A_scales, scales); }
    void set_B_scales(const void *scales) { set(dnnl_ukernel_attr_params_set_B_scales, scales); }
    void set_D_scales(const void *scales) { set(dnnl_ukernel_attr_params_set_D_scales, scales); }

private:
    template <typename Function, typename T> void set(Function function, T *buffer) {
        c_api::call("could not set a microkernel parameter", function, *this, buffer);
    }
};

/// Batch-reduce GEMM: C = the sum of A_i * B_i over a batch. Construct, set options, finalize, generate, then execute.
struct brgemm : public handle<dnnl_brgemm_t> {
    brgemm() = default;
    brgemm(memory::dim M, memory::dim N, memory::dim K, memory::dim batch_size, memory::dim lda, memory::dim ldb,
           memory::dim ldc, memory::data_type a_dt, memory::data_type b_dt, memory::data_type c_dt,
           bool allow_empty = false)
        : handle(c_api::make("could not create a brgemm", allow_empty, dnnl_brgemm_create, M, N, K, batch_size, lda,
                             ldb, ldc, a_dt, b_dt, c_dt)) {}

    /// Adds to C instead of overwriting it.
    void set_add_C(bool add_C) { set(dnnl_brgemm_set_add_C, add_C); }
    /// Describes D, which receives C after scales, post-ops and conversion.
    void set_post_ops(memory::dim ldd, memory::data_type d_dt, const post_ops &ops = default_post_ops()) {
        set(dnnl_brgemm_set_post_ops, ldd, d_dt, ops);
    }
    void set_A_scales(int mask) { set(dnnl_brgemm_set_A_scales, mask); }
    void set_B_scales(int mask) { set(dnnl_brgemm_set_B_scales, mask); }
    void set_D_scales(int mask) { set(dnnl_brgemm_set_D_scales, mask); }

    /// False if the options are not supported.
    bool finalize() { return c_api::attempt(dnnl_brgemm_finalize, *this) == dnnl_success; }
    void generate() { c_api::call("could not generate a brgemm", dnnl_brgemm_generate, *this); }

    /// The layout that B must have for these types; undef if they are not supported.
    static pack_type get_B_pack_type(memory::data_type a_dt, memory::data_type b_dt) {
        return pack_type(c_api::make("", true, dnnl_brgemm_get_B_pack_type, a_dt, b_dt));
    }
    size_t get_scratchpad_size() const {
        return c_api::fetch<size_t>("could not query a brgemm", dnnl_brgemm_get_scratchpad_size, *this);
    }
    bool is_execute_postops_valid() const {
        return c_api::fetch<int>("could not query a brgemm", dnnl_brgemm_is_execute_postops_valid, *this);
    }

    // Bracket the executions on each thread with these, for the sake of matrix units that hold state.
    void set_hw_context() const {
        c_api::call("could not set the hardware context", dnnl_brgemm_set_hw_context, *this);
    }
    static void release_hw_context() {
        c_api::call("could not release the hardware context", dnnl_brgemm_release_hw_context);
    }

    // `offsets` holds the byte offsets into A and into B of each member of the batch.
    void execute(const void *A, const void *B, const std::vector<std::pair<memory::dim, memory::dim>> &offsets, void *C,
                 void *scratchpad) const {
        c_api::call("could not execute a brgemm", dnnl_brgemm_execute, *this, A, B,
                    static_cast<const void *>(offsets.data()), C, scratchpad);
    }
    void execute(const void *A, const void *B, const std::vector<std::pair<memory::dim, memory::dim>> &offsets,
                 const void *C, void *D, void *scratchpad, const attr_params &params = default_attr_params()) const {
        c_api::call("could not execute a brgemm", dnnl_brgemm_execute_postops, *this, A, B,
                    static_cast<const void *>(offsets.data()), C, D, scratchpad, params);
    }

    static const post_ops &default_post_ops() { return shared_default<post_ops>(); }
    static const attr_params &default_attr_params() { return shared_default<attr_params>(); }

private:
    template <typename Function, typename... Args> void set(Function function, const Args &...args) {
        c_api::call("could not configure a brgemm", function, *this, args...);
    }
    template <typename T> static const T &shared_default() {
        static const T instance;
        return instance;
    }
};

/// Packs a K x N matrix for use as B.
struct transform : public handle<dnnl_transform_t> {
    transform() = default;
    transform(memory::dim K, memory::dim N, pack_type in_pack_type, memory::dim in_ld, memory::dim out_ld,
              memory::data_type in_dt, memory::data_type out_dt, bool allow_empty = false)
        : handle(c_api::make("could not create a transform", allow_empty, dnnl_transform_create, K, N, in_pack_type,
                             in_ld, out_ld, in_dt, out_dt)) {}

    void generate() { c_api::call("could not generate a transform", dnnl_transform_generate, *this); }
    void execute(const void *in, void *out) const {
        c_api::call("could not execute a transform", dnnl_transform_execute, *this, in, out);
    }
};

} // namespace ukernel
} // namespace dnnl
