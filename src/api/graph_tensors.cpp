// The Graph API's logical tensors, tensors and allocators.

#include <cstring>

#include "api/graph.hpp"
#include "cpu/engine.hpp"

using namespace spinel;
using namespace spinel::api;
using graph::LogicalTensor;

namespace {

dnnl_status_t initialize(const char *function, LogicalTensor *lt, size_t id, const DataType &type, int rank,
                         const Dim *dims, const Dim *strides, const dnnl_graph_layout_type_t &layout,
                         const dnnl_graph_tensor_property_t &property) {
    return guard(function, [&] {
        LogicalTensor own{
            .id = id, .ndims = rank, .dims = {}, .data_type = {}, .property = {}, .layout_type = {}, .layout = {}};
        std::memcpy(&own.data_type, &type, sizeof type), std::memcpy(&own.property, &property, sizeof property);
        std::memcpy(&own.layout_type, &layout, sizeof layout);
        graph::checked(own);
        std::ranges::fill(own.dims, DNNL_GRAPH_UNKNOWN_DIM),
            std::ranges::fill(own.layout.strides, DNNL_GRAPH_UNKNOWN_DIM);
        if (dims) std::copy_n(dims, std::max(rank, 0), own.dims);
        if (strides) std::copy_n(strides, std::max(rank, 0), own.layout.strides);
        if (!strides && own.layout_type == dnnl_graph_layout_type_strided && graph::has_shape(own))
            for (Dim axis = rank, stride = 1; axis-- > 0;
                 stride = checked_product(stride, std::max<Dim>(own.dims[axis], 1)))
                own.layout.strides[axis] = stride;
        deref(lt, "lt") = own;
    });
}

StoragePtr storage_of_scalar(const LogicalTensor &logical, const void *value) {
    if (!value) return cpu::create_engine()->wrap(nullptr);
    return scalar_storage(host_scalar_desc(graph::desc_of(logical).type), value);
}

} // namespace

dnnl_status_t dnnl_graph_logical_tensor_init(LogicalTensor *lt, size_t id, DataType data_type, int32_t ndims,
                                             dnnl_graph_layout_type_t layout_type,
                                             dnnl_graph_tensor_property_t property) {
    return initialize(__func__, lt, id, data_type, ndims, nullptr, nullptr, layout_type, property);
}

dnnl_status_t dnnl_graph_logical_tensor_init_with_dims(LogicalTensor *lt, size_t id, DataType data_type, int32_t ndims,
                                                       const dnnl_dims_t dims, dnnl_graph_layout_type_t layout_type,
                                                       dnnl_graph_tensor_property_t property) {
    if (ndims > 0 && !dims) return guard(__func__, [&] { not_null(dims, "dims"); });
    return initialize(__func__, lt, id, data_type, ndims, dims, nullptr, layout_type, property);
}

dnnl_status_t dnnl_graph_logical_tensor_init_with_strides(LogicalTensor *lt, size_t id, DataType data_type,
                                                          int32_t ndims, const dnnl_dims_t dims,
                                                          const dnnl_dims_t strides,
                                                          dnnl_graph_tensor_property_t property) {
    if (ndims > 0 && !(dims && strides))
        return guard(__func__, [&] { not_null(dims, "dims"), not_null(strides, "strides"); });
    return initialize(__func__, lt, id, data_type, ndims, dims, strides, dnnl_graph_layout_type_strided, property);
}

dnnl_status_t dnnl_graph_logical_tensor_get_mem_size(const LogicalTensor *lt, size_t *size) {
    return guard(__func__, [&] {
        const MemoryDesc desc = graph::desc_of(graph::checked(deref(lt, "lt")));
        require(lt->ndims == 0 || lt->layout_type == dnnl_graph_layout_type_strided, "the layout of tensor ", lt->id,
                " is not settled; query the compiled partition for it");
        deref(size, "size") = std::max<size_t>(size_in_bytes(desc), reach_in_bytes(desc));
    });
}

dnnl_status_t dnnl_graph_logical_tensor_is_equal(const LogicalTensor *a, const LogicalTensor *b, uint8_t *is_equal) {
    return guard(__func__, [&] {
        deref(is_equal, "is_equal") = graph::same(graph::checked(deref(a, "a")), graph::checked(deref(b, "b")));
    });
}

dnnl_status_t dnnl_graph_tensor_create(dnnl_graph_tensor_t *tensor, const LogicalTensor *lt, dnnl_engine_t engine,
                                       void *handle) {
    return guard(__func__, [&] {
        dnnl_graph_tensor own{graph::checked(deref(lt, "lt")), deref(engine, "engine").shared_from_this(), nullptr};
        require(lt->property != dnnl_graph_tensor_property_host_scalar, "tensor ", lt->id,
                " is a host scalar; create it as a scalar tensor");
        size_t bytes = 0;
        if (handle == DNNL_MEMORY_ALLOCATE && dnnl_graph_logical_tensor_get_mem_size(lt, &bytes) != dnnl_success)
            fail(dnnl_invalid_arguments, "the size of tensor ", lt->id,
                 " is unknown; query the compiled partition for its logical tensor");
        if (bytes) own.allocation = graph::allocate(*engine, bytes);
        own.storage = bytes ? own.allocation : engine->wrap_pointer(handle == DNNL_MEMORY_ALLOCATE ? nullptr : handle);
        hand_over(tensor, "tensor", std::move(own));
    });
}

dnnl_status_t dnnl_graph_tensor_create_scalar(dnnl_graph_tensor_t *tensor, const LogicalTensor *lt, void *handle) {
    return guard(__func__, [&] {
        require(graph::checked(deref(lt, "lt")).property == dnnl_graph_tensor_property_host_scalar, "tensor ", lt->id,
                " lacks the property host_scalar");
        require(handle != DNNL_MEMORY_ALLOCATE, "a scalar tensor needs a value");
        hand_over(tensor, "tensor", dnnl_graph_tensor{*lt, nullptr, storage_of_scalar(*lt, handle)});
    });
}

dnnl_status_t dnnl_graph_tensor_destroy(dnnl_graph_tensor_t tensor) { return destroy(tensor); }

dnnl_status_t dnnl_graph_tensor_get_data_handle(const_dnnl_graph_tensor_t tensor, void **handle) {
    return guard(__func__, [&] { deref(handle, "handle") = deref(tensor, "tensor").storage->handle(); });
}

dnnl_status_t dnnl_graph_tensor_set_data_handle(dnnl_graph_tensor_t tensor, void *handle) {
    return guard(__func__, [&] {
        const StoragePtr &own = deref(tensor, "tensor").allocation;
        tensor->storage = !tensor->engine                  ? storage_of_scalar(tensor->logical, handle)
                          : own && own->handle() == handle ? own
                                                           : tensor->engine->wrap_pointer(handle);
    });
}

dnnl_status_t dnnl_graph_tensor_get_engine(const_dnnl_graph_tensor_t tensor, dnnl_engine_t *engine) {
    return guard(__func__, [&] { deref(engine, "engine") = deref(tensor, "tensor").engine.get(); });
}

dnnl_status_t dnnl_graph_tensor_get_logical_tensor(const_dnnl_graph_tensor_t tensor, LogicalTensor *lt) {
    return guard(__func__, [&] { deref(lt, "lt") = deref(tensor, "tensor").logical; });
}

// A stream keeps the storage until its work has ended, so the user's function has no event to wait for.
dnnl_graph_allocator api::user_allocator(bool has_allocate, bool has_release, bool (*suits)(const Engine &),
                                         std::function<void *(Engine &, size_t, size_t)> allocate,
                                         std::function<void(Engine &, void *)> release) {
    require(has_allocate == has_release, "an allocator needs both of its functions, or neither");
    if (!has_allocate) return {};
    return {[suits, allocate = std::move(allocate), release = std::move(release)](Engine &engine,
                                                                                  size_t bytes) -> StoragePtr {
        constexpr size_t alignment = 64;
        if (!suits(engine)) return nullptr;
        void *address = allocate(engine, round_up(Dim(bytes), alignment), alignment);
        if (!address) fail(dnnl_out_of_memory, "the engine's allocator did not provide ", bytes, " bytes");
        const std::shared_ptr<void> owner(
            address, [release, own = engine.shared_from_this()](void *given) { release(*own, given); });
        const auto both =
            std::make_shared<std::pair<std::shared_ptr<void>, StoragePtr>>(owner, engine.wrap_pointer(address));
        return {both, both->second.get()};
    }};
}

dnnl_status_t api::create_with_allocator(const char *function, dnnl_engine_t *engine,
                                         const_dnnl_graph_allocator_t allocator, FunctionRef<dnnl_status_t()> create) {
    dnnl_graph_allocator own;
    dnnl_status_t status = guard(function, [&] { own = deref(allocator, "allocator"); });
    if (status == dnnl_success) status = create();
    if (status == dnnl_success) (*engine)->allocator = std::move(own.allocate);
    return status;
}

dnnl_status_t dnnl_graph_allocator_create(dnnl_graph_allocator_t *allocator, dnnl_graph_host_allocate_f allocate,
                                          dnnl_graph_host_deallocate_f deallocate) {
    return guard(__func__, [&] {
        hand_over(allocator, "allocator",
                  user_allocator(
                      allocate, deallocate, [](const Engine &engine) { return !engine.device; },
                      [=](Engine &, size_t bytes, size_t alignment) { return allocate(bytes, alignment); },
                      [=](Engine &, void *address) { deallocate(address); }));
    });
}

dnnl_status_t dnnl_graph_allocator_destroy(dnnl_graph_allocator_t allocator) { return destroy(allocator); }

dnnl_status_t dnnl_graph_make_engine_with_allocator(dnnl_engine_t *engine, dnnl_engine_kind_t kind, size_t index,
                                                    const_dnnl_graph_allocator_t allocator) {
    return create_with_allocator(__func__, engine, allocator, [&] { return dnnl_engine_create(engine, kind, index); });
}
