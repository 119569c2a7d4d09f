// Part of dnnl.hpp: memory descriptors and memory objects.
#pragma once

#include "oneapi/dnnl/detail/enums.hpp"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_memory_desc);
SPINEL_HANDLE_TRAITS(dnnl_memory);

/// Throws `complaint` unless the size is within the bounds. A negative `max_size` sets no upper bound.
template <typename T>
void validate_container_size(const T &values, const char *complaint, int min_size = 1, int max_size = -1) {
    const auto count = static_cast<int64_t>(values.size());
    c_api::require(count >= min_size && (max_size < 0 || count <= max_size), complaint);
}

/// A tensor: a descriptor, an engine, and the buffers that hold the data.
struct memory : public handle<dnnl_memory_t> {
    using dim = dnnl_dim_t;
    using dims = std::vector<dim>;

    enum class data_type {
        SPINEL_SHARED_DATA_TYPES(SPINEL_ENUMERATOR_CPP) SPINEL_PRIMITIVE_DATA_TYPES(SPINEL_ENUMERATOR_CPP)
    };
    enum class format_kind { SPINEL_FORMAT_KINDS(SPINEL_ENUMERATOR_CPP) };
    enum class sparse_encoding { SPINEL_SPARSE_ENCODINGS(SPINEL_ENUMERATOR_CPP) };

    // clang-format off
#define SPINEL_TAG(tag) tag = dnnl_##tag,
#define SPINEL_TAG_ALIAS(alias, tag) alias = dnnl_##tag,
    /// A layout by name: see format_tag_tables.h.
    enum class format_tag {
        undef = dnnl_format_tag_undef,
        any = dnnl_format_tag_any, ///< the primitive chooses; ask its descriptor for the choice
        SPINEL_FORMAT_TAGS(SPINEL_TAG)
        format_tag_last = dnnl_format_tag_last,
        SPINEL_FORMAT_TAG_ALIASES(SPINEL_TAG_ALIAS)
    };
#undef SPINEL_TAG
#undef SPINEL_TAG_ALIAS
    // clang-format on

    static dnnl_data_type_t convert_to_c(data_type type) { return static_cast<dnnl_data_type_t>(type); }
    static dnnl_format_tag_t convert_to_c(format_tag tag) { return static_cast<dnnl_format_tag_t>(tag); }
    static size_t data_type_size(data_type type) { return dnnl_data_type_size(convert_to_c(type)); }

    template <typename T> static void validate_dims(const std::vector<T> &values, int min_size = 0) {
        validate_container_size(values, "a list of dimensions has too few entries, or more than DNNL_MAX_NDIMS",
                                min_size, DNNL_MAX_NDIMS);
    }

    /// A tensor's shape, type and layout. With `allow_empty`, a failure gives a null handle instead of throwing.
    struct desc : public handle<dnnl_memory_desc_t> {
        using handle::handle;

        /// The zero descriptor, which stands for an absent tensor.
        desc() : desc(dims(), data_type::undef, format_tag::undef) {}

        desc(const dims &shape, data_type type, format_tag tag, bool allow_empty = false)
            : handle(from_shape(allow_empty, dnnl_memory_desc_create_with_tag, shape, type, tag)) {}

        /// Strides count elements; none means row-major.
        desc(const dims &shape, data_type type, const dims &strides, bool allow_empty = false) {
            if (!strides.empty()) validate_dims(strides, static_cast<int>(shape.size()));
            reset(from_shape(allow_empty, dnnl_memory_desc_create_with_strides, shape, type, strides));
        }

        /// Takes `md` over.
        desc(dnnl_memory_desc_t md) : handle(md) {}

        /// The inverse of get_blob.
        desc(const std::vector<uint8_t> &blob)
            : handle(
                  c_api::make("could not read a memory descriptor's blob", dnnl_memory_desc_create_with_blob, blob)) {}

        /// One value that lives on the host, whichever engine reads it.
        static desc host_scalar(data_type type) {
            return c_api::make("could not describe a host scalar", dnnl_memory_desc_create_host_scalar, type);
        }

        // Sparse tensors. Buffer 0 holds the `nnz` values and the others locate them.
        static desc csr(const dims &shape, data_type type, dim nnz, data_type index_dt, data_type pointer_dt,
                        bool allow_empty = false) {
            return from_shape(allow_empty, dnnl_memory_desc_create_with_csr_encoding, shape, type, nnz, index_dt,
                              pointer_dt);
        }
        static desc coo(const dims &shape, data_type type, dim nnz, data_type index_dt, bool allow_empty = false) {
            return from_shape(allow_empty, dnnl_memory_desc_create_with_coo_encoding, shape, type, nnz, index_dt);
        }
        static desc packed(const dims &shape, data_type type, dim nnz, bool allow_empty = false) {
            return from_shape(allow_empty, dnnl_memory_desc_create_with_packed_encoding, shape, type, nnz);
        }
        /// Groups of differing lengths along one axis, back to back. Buffer 1 holds their offsets.
        static desc grouped(const dims &shape, data_type type, int variable_dim_idx, dim group_count,
                            data_type offsets_dt = data_type::s32, bool allow_empty = false) {
            return from_shape(allow_empty, dnnl_memory_desc_create_with_grouped_encoding, shape, type, variable_dim_idx,
                              group_count, offsets_dt);
        }

        // Other views of the same bytes.
        desc submemory_desc(const dims &shape, const dims &offsets, bool allow_empty = false) const {
            for (const dims *list : {&shape, &offsets}) validate_dims(*list, get_ndims());
            return c_api::make("could not describe a submemory", allow_empty, dnnl_memory_desc_create_submemory, *this,
                               shape, offsets);
        }
        desc reshape(const dims &shape, bool allow_empty = false) const {
            validate_dims(shape, is_zero() ? 0 : 1);
            return c_api::make("could not reshape a memory descriptor", allow_empty, dnnl_memory_desc_reshape, *this,
                               shape.size(), shape);
        }
        /// Axis i becomes axis permutation[i].
        desc permute_axes(const std::vector<int> &permutation, bool allow_empty = false) const {
            validate_dims(permutation, get_ndims());
            return c_api::make("could not permute a memory descriptor", allow_empty, dnnl_memory_desc_permute_axes,
                               *this, permutation);
        }

        // A property that this kind of descriptor lacks reads as zero, undef or empty.
        int get_ndims() const { return ask<int>(query::ndims_s32); }
        dims get_dims() const { return ask_list(query::dims, get_ndims()); }
        dims get_padded_dims() const { return ask_list(query::padded_dims, get_ndims()); }
        dims get_padded_offsets() const { return ask_list(query::padded_offsets, get_ndims()); }
        dims get_strides() const { return ask_list(query::strides, get_ndims()); }
        dim get_submemory_offset() const { return ask<dim>(query::submemory_offset_s64); }
        int get_inner_nblks() const { return ask<int>(query::inner_nblks_s32); }
        dims get_inner_blks() const { return ask_list(query::inner_blks, get_inner_nblks()); }
        dims get_inner_idxs() const { return ask_list(query::inner_idxs, get_inner_nblks()); }
        int get_num_handles() const { return ask<int>(query::num_handles_s32); }
        dim get_nnz() const { return ask<dim>(query::nnz_s64); }
        data_type get_data_type(int index = 0) const {
            return data_type(ask<dnnl_data_type_t>(query::data_type, index));
        }
        format_kind get_format_kind() const { return format_kind(ask<dnnl_format_kind_t>(query::format_kind)); }
        sparse_encoding get_sparse_encoding() const {
            return sparse_encoding(ask<dnnl_sparse_encoding_t>(query::sparse_encoding));
        }

        /// The bytes of buffer `index`, padding included.
        size_t get_size(int index = 0) const { return dnnl_memory_desc_get_size_v2(get(), index); }
        bool is_zero() const { return get_ndims() == 0; }

        std::vector<uint8_t> get_blob() const {
            const char *context = "could not serialize a memory descriptor";
            size_t size = 0;
            c_api::call(context, dnnl_memory_desc_get_blob, nullptr, &size, *this);
            std::vector<uint8_t> blob(size);
            c_api::call(context, dnnl_memory_desc_get_blob, blob.data(), &size, *this);
            return blob;
        }

        // Contents, not identity.
        bool operator==(const desc &other) const { return dnnl_memory_desc_equal(get(), other.get()); }
        bool operator!=(const desc &other) const { return !(*this == other); }

    private:
        template <typename Function, typename... Args>
        static dnnl_memory_desc_t from_shape(bool allow_empty, Function create, const dims &shape,
                                             const Args &...args) {
            validate_dims(shape);
            return c_api::make("could not create a memory descriptor", allow_empty, create, shape.size(), shape,
                               args...);
        }
        template <typename T> T ask(query what, int index = 0) const {
            return c_api::fetch_or(T(), dnnl_memory_desc_query_v2, *this, what, index);
        }
        dims ask_list(query what, int count) const {
            const dim *list = ask<const dim *>(what);
            return list ? dims(list, list + count) : dims();
        }
    };

    using handle::handle;
    memory() = default;

    /// Allocates the buffers, uninitialized.
    memory(const desc &md, const engine &eng)
        : memory(md, eng, std::vector<void *>(static_cast<size_t>(md.get_num_handles()), DNNL_MEMORY_ALLOCATE)) {}

    /// `buffer` stays yours. It may also be DNNL_MEMORY_ALLOCATE or DNNL_MEMORY_NONE.
    memory(const desc &md, const engine &eng, void *buffer) { attach(md, eng, 1, &buffer); }
    memory(const desc &md, const engine &eng, std::vector<void *> buffers) {
        attach(md, eng, buffers.size(), buffers.data());
    }

    /// A host scalar, with its own copy of `value`.
    template <typename T, typename = typename std::enable_if<!std::is_base_of<engine, T>::value>::type>
    memory(const desc &md, T value) {
        require_size(md.get(), sizeof value);
        reset(c_api::make("could not create a host scalar", dnnl_memory_create_host_scalar, md, &value));
    }

    inline desc get_desc() const;
    engine get_engine() const {
        return engine(c_api::fetch<dnnl_engine_t>("could not get a memory's engine", dnnl_memory_get_engine, *this),
                      true);
    }

    void *get_data_handle(int index = 0) const {
        void *buffer = nullptr;
        c_api::call("could not get a memory's buffer", dnnl_memory_get_data_handle_v2, *this, &buffer, index);
        return buffer;
    }
    void set_data_handle(void *buffer, int index = 0) const {
        c_api::call("could not set a memory's buffer", dnnl_memory_set_data_handle_v2, *this, buffer, index);
    }

    /// Host access to a buffer on any engine. Unmap it before a primitive uses it again.
    template <typename T = void> T *map_data(int index = 0) const {
        void *mapped = nullptr;
        c_api::call("could not map a memory", dnnl_memory_map_data_v2, *this, &mapped, index);
        return static_cast<T *>(mapped);
    }
    void unmap_data(void *mapped, int index = 0) const {
        c_api::call("could not unmap a memory", dnnl_memory_unmap_data_v2, *this, mapped, index);
    }

    template <typename T> T get_host_scalar_value() const {
        require_size(c_desc(), sizeof(T));
        return c_api::fetch<T>("could not read a host scalar", dnnl_memory_get_host_scalar_value, *this);
    }
    template <typename T> void set_host_scalar_value(const T value) const {
        require_size(c_desc(), sizeof value);
        c_api::call("could not write a host scalar", dnnl_memory_set_host_scalar_value, *this, &value);
    }

private:
    void attach(const desc &md, const engine &eng, size_t count, void **buffers) {
        reset(c_api::make("could not create a memory object", dnnl_memory_create_v2, md, eng, count, buffers));
    }
    const_dnnl_memory_desc_t c_desc() const {
        return c_api::fetch<const_dnnl_memory_desc_t>("could not get a memory's descriptor",
                                                      dnnl_memory_get_memory_desc, *this);
    }
    static void require_size(const_dnnl_memory_desc_t md, size_t size) {
        c_api::require(dnnl_memory_desc_get_size(md) == size, "the value's type and the host scalar differ in size");
    }
};

namespace c_api {

/// An owned copy of a borrowed descriptor; null gives the zero descriptor.
inline memory::desc copy_desc(const_dnnl_memory_desc_t md) {
    return md ? memory::desc(make("could not copy a memory descriptor", dnnl_memory_desc_clone, md)) : memory::desc();
}

} // namespace c_api

inline memory::desc memory::get_desc() const { return c_api::copy_desc(c_desc()); }

inline std::vector<const_dnnl_memory_desc_t> convert_to_c(const std::vector<memory::desc> &descs) {
    std::vector<const_dnnl_memory_desc_t> borrowed(descs.size());
    for (size_t i = 0; i < descs.size(); ++i) borrowed[i] = descs[i].get();
    return borrowed;
}

// Types and tags compare with their C counterparts.
#define SPINEL_COMPARE(op, a_type, b_type)                                                             \
    inline bool operator op(a_type a, b_type b) { return static_cast<int>(a) op static_cast<int>(b); } \
    inline bool operator op(b_type b, a_type a) { return static_cast<int>(a) op static_cast<int>(b); }
SPINEL_COMPARE(==, memory::data_type, dnnl_data_type_t)
SPINEL_COMPARE(!=, memory::data_type, dnnl_data_type_t)
SPINEL_COMPARE(==, memory::format_tag, dnnl_format_tag_t)
SPINEL_COMPARE(!=, memory::format_tag, dnnl_format_tag_t)
#undef SPINEL_COMPARE

} // namespace dnnl
