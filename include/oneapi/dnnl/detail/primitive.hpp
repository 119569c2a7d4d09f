// Part of dnnl.hpp: the base of every primitive.
#pragma once

#include "oneapi/dnnl/detail/memory.hpp"

/// The constructors that every primitive has.
#define SPINEL_PRIMITIVE_CONSTRUCTORS(name)                 \
    name() = default;                                       \
    name(const primitive_desc &pd) : primitive(pd.get()) {} \
    name(const primitive_desc &pd, const std::vector<uint8_t> &cache_blob) : primitive(pd.get(), cache_blob) {}

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_primitive);

struct primitive_desc;

/// An operation that is ready to run.
struct primitive : public handle<dnnl_primitive_t> {
    enum class kind { SPINEL_PRIMITIVE_KINDS(SPINEL_ENUMERATOR_CPP) };

    using handle::handle;
    primitive() = default;
    primitive(const_dnnl_primitive_desc_t pd) {
        reset(c_api::make("could not create a primitive", dnnl_primitive_create, pd));
    }
    /// `cache_blob` comes from get_cache_blob, and spares compiling the kernels again.
    primitive(const_dnnl_primitive_desc_t pd, const std::vector<uint8_t> &cache_blob) {
        reset(c_api::make("could not create a primitive from a cache blob", dnnl_primitive_create_from_cache_blob, pd,
                          cache_blob.size(), cache_blob));
    }
    inline primitive(const primitive_desc &pd);
    inline primitive(const primitive_desc &pd, const std::vector<uint8_t> &cache_blob);

    /// Runs on the tensors in `args`, keyed by DNNL_ARG_* role. Wait on the stream before reading the results.
    void execute(const stream &astream, const std::unordered_map<int, memory> &args) const {
        constexpr size_t stack_capacity = 16;
        dnnl_exec_arg_t on_stack[stack_capacity];
        std::unique_ptr<dnnl_exec_arg_t[]> on_heap(args.size() > stack_capacity ? new dnnl_exec_arg_t[args.size()]
                                                                                : nullptr);
        dnnl_exec_arg_t *list = on_heap ? on_heap.get() : on_stack;
        int count = 0;
        for (const auto &arg : args) list[count++] = {arg.first, arg.second.get(true)};
        execute_list(astream, count, count ? list : nullptr);
    }

    const_dnnl_primitive_desc_t get_primitive_desc() const {
        return c_api::fetch<const_dnnl_primitive_desc_t>("could not get a primitive's descriptor",
                                                         dnnl_primitive_get_primitive_desc, *this);
    }

    kind get_kind() const {
        return kind(c_api::fetch<dnnl_primitive_kind_t>("could not get a primitive's kind", dnnl_primitive_desc_query,
                                                        get_primitive_desc(), query::primitive_kind, 0));
    }

    std::vector<uint8_t> get_cache_blob() const {
        const char *context = "could not get a primitive's cache blob";
        size_t size = 0;
        c_api::call(context, dnnl_primitive_get_cache_blob, *this, &size, nullptr);
        std::vector<uint8_t> blob(size);
        c_api::call(context, dnnl_primitive_get_cache_blob, *this, &size, blob.data());
        return blob;
    }

protected:
    void execute_list(const stream &astream, int count, const dnnl_exec_arg_t *list) const {
        error::wrap_c_api(dnnl_primitive_execute(get(), astream.get(), count, list), "could not execute a primitive");
    }
};

SPINEL_CONVERT_TO_C(primitive::kind, dnnl_primitive_kind_t)

namespace c_api {

inline std::vector<dnnl_exec_arg_t> arguments(const std::unordered_map<int, memory> &args) {
    std::vector<dnnl_exec_arg_t> list;
    list.reserve(args.size());
    for (const auto &arg : args) list.push_back({arg.first, arg.second.get(true)});
    return list;
}

} // namespace c_api

} // namespace dnnl
