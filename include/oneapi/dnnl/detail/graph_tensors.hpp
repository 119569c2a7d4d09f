// Part of dnnl_graph.hpp: logical tensors, tensors and allocators.
#pragma once

#include "oneapi/dnnl/dnnl_common.hpp"
#include "oneapi/dnnl/dnnl_graph.h"

namespace dnnl {

SPINEL_HANDLE_TRAITS(dnnl_graph_allocator);
SPINEL_HANDLE_TRAITS(dnnl_graph_tensor);

namespace graph {

using engine = dnnl::engine;
using stream = dnnl::stream;
using fpmath_mode = dnnl::fpmath_mode;

template <typename T> struct graph_handle_traits : public handle_traits<T> {};
using allocator_handle = handle<dnnl_graph_allocator_t, graph_handle_traits<dnnl_graph_allocator_t>>;
using tensor_handle = handle<dnnl_graph_tensor_t, graph_handle_traits<dnnl_graph_tensor_t>>;

/// Where an engine gets its temporary and cached buffers.
class allocator : public allocator_handle {
public:
    using allocator_handle::handle;
    /// The library's own.
    allocator() : allocator(nullptr, nullptr) {}
    allocator(dnnl_graph_host_allocate_f allocate, dnnl_graph_host_deallocate_f deallocate) {
        reset(c_api::make("could not create an allocator", dnnl_graph_allocator_create, allocate, deallocate));
    }
};

inline engine make_engine_with_allocator(engine::kind kind, size_t index, const allocator &source) {
    return engine(
        c_api::make("could not create an engine", dnnl_graph_make_engine_with_allocator, kind, index, source));
}

/// An edge of a graph: a tensor's description without its data. Operations that name the same id are connected.
class logical_tensor {
public:
    using dim = dnnl_dim_t;
    using dims = std::vector<dim>;

    enum class data_type {
        SPINEL_SHARED_DATA_TYPES(SPINEL_ENUMERATOR_CPP) SPINEL_GRAPH_DATA_TYPES(SPINEL_ENUMERATOR_CPP)
    };
    enum class layout_type { SPINEL_GRAPH_LAYOUT_TYPES(SPINEL_ENUMERATOR_CPP) };
    enum class property_type { SPINEL_GRAPH_TENSOR_PROPERTIES(SPINEL_ENUMERATOR_CPP) };

    logical_tensor() = default;
    explicit logical_tensor(const dnnl_graph_logical_tensor_t &c_tensor) : data(c_tensor) {}

    /// Of unknown rank.
    logical_tensor(size_t id, data_type type, layout_type layout = layout_type::undef)
        : logical_tensor(id, type, DNNL_GRAPH_UNKNOWN_NDIMS, layout) {}

    /// Of known rank and unknown extents.
    logical_tensor(size_t id, data_type type, int32_t ndims, layout_type layout,
                   property_type property = property_type::undef) {
        init(dnnl_graph_logical_tensor_init, id, type, ndims, layout, property);
    }

    /// An empty `shape` is a scalar's.
    logical_tensor(size_t id, data_type type, const dims &shape, layout_type layout,
                   property_type property = property_type::undef) {
        if (shape.empty())
            init(dnnl_graph_logical_tensor_init, id, type, 0, layout, property);
        else
            init(dnnl_graph_logical_tensor_init_with_dims, id, type, shape.size(), shape, layout, property);
    }

    logical_tensor(size_t id, data_type type, const dims &shape, const dims &strides,
                   property_type property = property_type::undef) {
        c_api::require(strides.size() >= shape.size(), "a logical tensor needs a stride for each axis");
        init(dnnl_graph_logical_tensor_init_with_strides, id, type, shape.size(), shape, strides, property);
    }

    /// In an opaque layout that a compiled partition chose.
    logical_tensor(size_t id, data_type type, const dims &shape, size_t layout_id,
                   property_type property = property_type::undef)
        : logical_tensor(id, type, shape, layout_type::opaque, property) {
        data.layout.layout_id = layout_id;
    }

    size_t get_id() const { return data.id; }
    data_type get_data_type() const { return data_type(data.data_type); }
    layout_type get_layout_type() const { return layout_type(data.layout_type); }
    property_type get_property_type() const { return property_type(data.property); }
    dims get_dims() const { return per_axis(data.dims); }

    dims get_strides() const {
        c_api::require(get_layout_type() == layout_type::strided, "only a strided logical tensor has strides");
        return per_axis(data.layout.strides);
    }
    size_t get_layout_id() const {
        c_api::require(get_layout_type() == layout_type::opaque, "only an opaque logical tensor has a layout id");
        return data.layout.layout_id;
    }

    /// In bytes.
    size_t get_mem_size() const {
        return c_api::fetch<size_t>("could not get a logical tensor's size", dnnl_graph_logical_tensor_get_mem_size,
                                    &data);
    }
    bool is_equal(const logical_tensor &other) const {
        return c_api::fetch<uint8_t>("could not compare logical tensors", dnnl_graph_logical_tensor_is_equal, &data,
                                     &other.data);
    }

private:
    friend class op;
    friend class partition;
    friend class tensor;

    template <typename Function, typename... Args> void init(Function function, const Args &...args) {
        data = c_api::make("could not create a logical tensor", function, args...);
    }
    dims per_axis(const dim *list) const {
        c_api::require(data.ndims >= 0, "the logical tensor's rank is unknown");
        return dims(list, list + data.ndims);
    }

    dnnl_graph_logical_tensor_t data;
};

/// A logical tensor with a buffer.
class tensor : public tensor_handle {
public:
    using tensor_handle::handle;
    tensor() = default;
    /// A `buffer` that you pass stays yours.
    tensor(const logical_tensor &lt, const engine &eng, void *buffer = DNNL_MEMORY_ALLOCATE) {
        reset(c_api::make("could not create a tensor", dnnl_graph_tensor_create, &lt.data, eng, buffer));
    }

    static tensor make_scalar_tensor(const logical_tensor &lt, void *scalar) {
        return tensor(
            c_api::make("could not create a scalar tensor", dnnl_graph_tensor_create_scalar, &lt.data, scalar));
    }

    void *get_data_handle() const { return ask<void *>(dnnl_graph_tensor_get_data_handle); }
    void set_data_handle(void *buffer) {
        c_api::call("could not set a tensor's buffer", dnnl_graph_tensor_set_data_handle, *this, buffer);
    }
    engine get_engine() const { return engine(ask<dnnl_engine_t>(dnnl_graph_tensor_get_engine), true); }
    logical_tensor get_logical_tensor() const {
        return logical_tensor(ask<dnnl_graph_logical_tensor_t>(dnnl_graph_tensor_get_logical_tensor));
    }

    /// The C handles of a list.
    static std::vector<const_dnnl_graph_tensor_t> borrow(const std::vector<tensor> &tensors) {
        std::vector<const_dnnl_graph_tensor_t> borrowed(tensors.size());
        for (size_t i = 0; i < tensors.size(); ++i) borrowed[i] = tensors[i].get();
        return borrowed;
    }

private:
    template <typename T, typename Function> T ask(Function function) const {
        return c_api::fetch<T>("could not query a tensor", function, *this);
    }
};

} // namespace graph
} // namespace dnnl
