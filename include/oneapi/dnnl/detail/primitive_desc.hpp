// Part of dnnl.hpp: what every primitive descriptor can tell.
#pragma once

#include <cstdio>

#include "oneapi/dnnl/detail/attributes.hpp"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_primitive_desc);

/// An operation with its implementation and layouts chosen.
///
/// Each primitive's constructors end in `attr` and `allow_empty`; with the latter, a failure gives a null handle
/// instead of throwing. The constructor from a C descriptor copies it, and throws if it is another operation's.
struct primitive_desc_base : public handle<dnnl_primitive_desc_t> {
    using handle::handle;
    primitive_desc_base() = default;

    dnnl::primitive::kind get_kind() const {
        return dnnl::primitive::kind(demand<dnnl_primitive_kind_t>(query::primitive_kind));
    }
    const char *impl_info_str() const { return demand<const char *>(query::impl_info_str); }
    engine get_engine() const { return query_engine(query::engine); }
    engine scratchpad_engine() const { return query_engine(query::scratchpad_engine); }

    primitive_attr get_primitive_attr() const {
        const char *context = "could not get a primitive descriptor's attributes";
        return c_api::make(context, dnnl_primitive_attr_clone,
                           c_api::fetch<const_dnnl_primitive_attr_t>(context, dnnl_primitive_desc_get_attr, *this));
    }

    /// The key under which to store the primitive's cache blob.
    std::vector<uint8_t> get_cache_blob_id() const {
        const memory::dim size = demand<memory::dim>(query::cache_blob_id_size_s64);
        const uint8_t *id = demand<const uint8_t *>(query::cache_blob_id);
        return std::vector<uint8_t>(id, id + size);
    }

    // The tensors, in their chosen layouts. One that the operation lacks has the zero descriptor.
    memory::desc query_md(query what, int index = 0) const {
        c_api::require((what >= query::src_md && what <= query::scratchpad_md) || what == query::exec_arg_md,
                       "this query does not ask for a memory descriptor");
        return c_api::copy_desc(dnnl_primitive_desc_query_md(get(), convert_to_c(what), index));
    }
    memory::desc src_desc(int index = 0) const { return query_md(query::src_md, index); }
    memory::desc weights_desc(int index = 0) const { return query_md(query::weights_md, index); }
    memory::desc dst_desc(int index = 0) const { return query_md(query::dst_md, index); }
    memory::desc diff_src_desc(int index = 0) const { return query_md(query::diff_src_md, index); }
    memory::desc diff_weights_desc(int index = 0) const { return query_md(query::diff_weights_md, index); }
    memory::desc diff_dst_desc(int index = 0) const { return query_md(query::diff_dst_md, index); }
    memory::desc workspace_desc() const { return query_md(query::workspace_md); }
    memory::desc scratchpad_desc() const { return query_md(query::scratchpad_md); }

    // The parameters. One that the operation lacks reads as zero, undef or empty, and an axis as -1.
    dnnl::prop_kind get_prop_kind() const { return dnnl::prop_kind(ask<dnnl_prop_kind_t>(query::prop_kind)); }
    dnnl::algorithm get_algorithm() const { return query_alg(query::alg_kind); }
    dnnl::algorithm get_cell_kind() const { return query_alg(query::cell_kind); }
    dnnl::algorithm get_activation_kind() const { return query_alg(query::activation_kind); }
    dnnl::rnn_direction get_direction() const {
        return dnnl::rnn_direction(ask<dnnl_rnn_direction_t>(query::direction));
    }
    template <typename T = unsigned> T get_flags() const { return static_cast<T>(ask<unsigned>(query::flags)); }
    int get_axis() const { return ask(query::axis_s32, -1); }
    float get_alpha() const { return query_f32(query::alpha_f32); }
    float get_beta() const { return query_f32(query::beta_f32); }
    float get_epsilon() const { return query_f32(query::epsilon_f32); }
    float get_k() const { return query_f32(query::k_f32); }
    float get_p() const { return query_f32(query::p_f32); }
    memory::dim get_local_size() const { return query_s64(query::local_size_s64); }
    memory::dim get_group_size() const { return query_s64(query::group_size_s64); }
    memory::dims get_strides() const { return query_dims(query::strides); }
    memory::dims get_kernel() const { return query_dims(query::kernel); }
    memory::dims get_dilations() const { return query_dims(query::dilations); }
    memory::dims get_padding_l() const { return query_dims(query::padding_l); }
    memory::dims get_padding_r() const { return query_dims(query::padding_r); }
    std::vector<float> get_factors() const { return ask_spatial<float>(query::factors); }
    memory::dim query_s64(query what) const { return ask<memory::dim>(what); }

protected:
    using base = primitive_desc_base;

    primitive_desc_base(dnnl_primitive_desc_t pd, dnnl::primitive::kind akind,
                        dnnl::prop_kind prop = dnnl::prop_kind::undef) {
        adopt(pd, akind, prop);
    }
    primitive_desc_base(dnnl_primitive_desc_t pd, dnnl::primitive::kind akind, dnnl::prop_kind prop,
                        dnnl::prop_kind other_prop) {
        adopt(pd, akind, prop, other_prop);
    }

    static const primitive_attr &default_attr() {
        static const primitive_attr defaults;
        return defaults;
    }

    template <typename Function, typename... Args>
    void create_desc(const char *operation, bool allow_empty, Function function, const Args &...args) {
        dnnl_primitive_desc_t pd = nullptr;
        const dnnl_status_t code = c_api::attempt(function, &pd, args...);
        if (code == dnnl_success) reset(pd);
        if (code == dnnl_success || allow_empty) return;
        char context[96];
        std::snprintf(context, sizeof context, "could not create a primitive descriptor for %s", operation);
        error::wrap_c_api(code, context);
    }

    void reset_with_clone(const_dnnl_primitive_desc_t pd) {
        reset(c_api::make("could not copy a primitive descriptor", dnnl_primitive_desc_clone, pd));
    }

    /// Copies `pd`, which must be of this kind and have one of these two directions. Null is left null.
    void adopt(const_dnnl_primitive_desc_t pd, dnnl::primitive::kind akind, dnnl::prop_kind prop,
               dnnl::prop_kind other_prop) {
        if (!pd) return;
        reset_with_clone(pd);
        c_api::require(get_kind() == akind, "the primitive descriptor belongs to another kind of primitive");
        c_api::require(get_prop_kind() == prop || get_prop_kind() == other_prop,
                       "the primitive descriptor has another propagation kind");
    }
    void adopt(const_dnnl_primitive_desc_t pd, dnnl::primitive::kind akind,
               dnnl::prop_kind prop = dnnl::prop_kind::undef) {
        adopt(pd, akind, prop, prop);
    }
    void adopt_forward(const_dnnl_primitive_desc_t pd, dnnl::primitive::kind akind) {
        adopt(pd, akind, dnnl::prop_kind::forward_training, dnnl::prop_kind::forward_inference);
    }

    /// Returns `values`, having checked that each spatial axis of `tensor` has one.
    template <typename T> static const T *per_axis(const std::vector<T> &values, const memory::desc &tensor) {
        memory::validate_dims(values, tensor.get_ndims() - 2);
        return values.data();
    }

    static const_dnnl_memory_desc_t optional_arg(const memory::desc *md) { return md ? md->get() : nullptr; }
    template <typename T> static const T *optional_arg(const std::vector<T> *values) {
        return values ? values->data() : nullptr;
    }

    bool is_forward_pass() const {
        return get_prop_kind() == dnnl::prop_kind::forward_training
               || get_prop_kind() == dnnl::prop_kind::forward_inference;
    }

    float query_f32(query what) const { return ask<float>(what); }
    dnnl::algorithm query_alg(query what) const { return dnnl::algorithm(ask<dnnl_alg_kind_t>(what)); }
    memory::dims query_dims(query what) const { return ask_spatial<memory::dim>(what); }
    engine query_engine(query what) const { return engine(demand<dnnl_engine_t>(what), true); }

private:
    template <typename T> T ask(query what, T fallback = T()) const {
        return c_api::fetch_or(fallback, dnnl_primitive_desc_query, *this, what, 0);
    }
    template <typename T> T demand(query what) const {
        return c_api::fetch<T>("could not query a primitive descriptor", dnnl_primitive_desc_query, *this, what, 0);
    }
    template <typename T> std::vector<T> ask_spatial(query what) const {
        const T *list = ask<const T *>(what);
        const int count = list ? (is_forward_pass() ? dst_desc() : diff_dst_desc()).get_ndims() - 2 : 0;
        return count > 0 ? std::vector<T>(list, list + count) : std::vector<T>();
    }
};

/// A descriptor of an operation that may have several implementations.
struct primitive_desc : public primitive_desc_base {
    using primitive_desc_base::primitive_desc_base;
    primitive_desc() = default;

    /// Moves on to another implementation; false if there is none.
    bool next_impl() {
        const dnnl_status_t code = dnnl_primitive_desc_next_impl(get());
        if (code != dnnl_last_impl_reached) error::wrap_c_api(code, "could not move on to another implementation");
        return code == dnnl_success;
    }
};

inline primitive::primitive(const primitive_desc &pd) : primitive(pd.get()) {}
inline primitive::primitive(const primitive_desc &pd, const std::vector<uint8_t> &cache_blob)
    : primitive(pd.get(), cache_blob) {}

} // namespace dnnl
