// Memory objects.

#include <cstring>

#include "api/arguments.hpp"
#include "cpu/engine.hpp"

using namespace spinel;
using namespace spinel::api;

namespace {

void require_buffer(const MemoryDesc &desc) {
    require(desc.format != dnnl_format_kind_host_scalar, "the descriptor is a host scalar, which has no data handle");
}

void require_host_scalar(const MemoryDesc &desc) {
    require(desc.format == dnnl_format_kind_host_scalar, "the descriptor's format kind is ",
            dnnl_fmt_kind2str(desc.format), "; expected host_scalar");
}

template <class Whole> Whole &buffer_of(Whole *memory, int index) {
    return buffer_index(deref(memory, "memory").desc, index) ? memory->indices[index - 1] : *memory;
}

Memory buffer_memory(const MemoryDesc &desc, Engine &engine, int count, void **handles) {
    return api::buffer_memory(
        desc, engine, count, handles, [&](void *given) { return engine.wrap(given); },
        [&](size_t bytes) { return engine.allocate(bytes); });
}

} // namespace

StoragePtr api::scalar_storage(const MemoryDesc &desc, const void *value) {
    require_host_scalar(desc);
    StoragePtr storage = cpu::allocate(size_in_bytes(desc));
    std::memcpy(storage->handle(), not_null(value, "value"), size_in_bytes(desc));
    storage->limit = Dim(size_in_bytes(desc));
    return storage;
}

Memory api::buffer_memory(const MemoryDesc &desc, Engine &engine, int count, void **handles,
                          FunctionRef<StoragePtr(void *)> wrap, FunctionRef<StoragePtr(size_t)> allocate) {
    require(!is_any(desc), "a memory object cannot have the format any; query the primitive descriptor for its choice");
    require(!has_runtime_values(desc), "a memory object cannot have run-time dimensions or strides");
    require_buffer(desc);
    require(count >= buffer_count(desc), "nhandles is ", count, "; expected ", buffer_count(desc), " for a ",
            encoding_name(desc), " tensor");
    Memory memory{desc, engine.shared_from_this(), nullptr};
    if (void *handle = deref(handles, "handles"); handle != DNNL_MEMORY_ALLOCATE)
        memory.storage = wrap(handle);
    else if (size_in_bytes(desc) == 0)
        memory.storage = wrap(nullptr);
    else
        memory.storage = memory.allocation = allocate(memory.capacity);
    for (int index = 1; index < buffer_count(desc); ++index)
        memory.indices.push_back(buffer_memory(index_desc(desc, index), engine, 1, handles + index, wrap, allocate));
    return memory;
}

dnnl_status_t dnnl_memory_create(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, dnnl_engine_t engine,
                                 void *handle) {
    return guard(__func__, [&] {
        hand_over(memory, "memory", buffer_memory(or_absent(md), deref(engine, "engine"), 1, &handle));
    });
}

dnnl_status_t dnnl_memory_create_v2(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, dnnl_engine_t engine,
                                    int nhandles, void **handles) {
    return guard(__func__, [&] {
        hand_over(memory, "memory", buffer_memory(or_absent(md), deref(engine, "engine"), nhandles, handles));
    });
}

dnnl_status_t dnnl_memory_destroy(dnnl_memory_t memory) { return destroy(memory); }

dnnl_status_t dnnl_memory_get_memory_desc(const_dnnl_memory_t memory, const_dnnl_memory_desc_t *md) {
    return guard(__func__, [&] { deref(md, "md") = &deref(memory, "memory").desc; });
}

dnnl_status_t dnnl_memory_get_engine(const_dnnl_memory_t memory, dnnl_engine_t *engine) {
    return guard(__func__, [&] { deref(engine, "engine") = deref(memory, "memory").engine.get(); });
}

dnnl_status_t dnnl_memory_get_data_handle(const_dnnl_memory_t memory, void **handle) {
    return dnnl_memory_get_data_handle_v2(memory, handle, 0);
}

dnnl_status_t dnnl_memory_get_data_handle_v2(const_dnnl_memory_t memory, void **handle, int index) {
    return guard(__func__, [&] {
        if (memory) require_buffer(memory->desc);
        deref(handle, "handle") = memory ? buffer_of(memory, index).storage->handle() : nullptr;
    });
}

dnnl_status_t dnnl_memory_set_data_handle(dnnl_memory_t memory, void *handle) {
    return dnnl_memory_set_data_handle_v2(memory, handle, 0);
}

dnnl_status_t dnnl_memory_set_data_handle_v2(dnnl_memory_t memory, void *handle, int index) {
    return guard(__func__, [&] {
        memory = &buffer_of(memory, index), require_buffer(memory->desc);
        if (handle == memory->storage->handle()) return;
        const bool own = memory->allocation && handle == memory->allocation->handle();
        memory->storage = own ? memory->allocation : memory->engine->wrap_like(*memory->storage, handle);
    });
}

dnnl_status_t dnnl_memory_map_data(const_dnnl_memory_t memory, void **mapped) {
    return dnnl_memory_map_data_v2(memory, mapped, 0);
}

dnnl_status_t dnnl_memory_map_data_v2(const_dnnl_memory_t memory, void **mapped, int index) {
    return guard(__func__, [&] {
        not_null(mapped, "mapped");
        const Memory &buffer = buffer_of(memory, index);
        *mapped = size_in_bytes(buffer.desc) ? buffer.storage->map(buffer.capacity) : nullptr;
    });
}

dnnl_status_t dnnl_memory_unmap_data(const_dnnl_memory_t memory, void *mapped) {
    return dnnl_memory_unmap_data_v2(memory, mapped, 0);
}

dnnl_status_t dnnl_memory_unmap_data_v2(const_dnnl_memory_t memory, void *mapped, int index) {
    return guard(__func__, [&] {
        if (const Memory &buffer = buffer_of(memory, index); mapped) buffer.storage->unmap(mapped);
    });
}

dnnl_status_t dnnl_memory_create_host_scalar(dnnl_memory_t *memory, const_dnnl_memory_desc_t md, void *value) {
    return guard(__func__, [&] {
        const MemoryDesc &desc = deref(md, "md");
        hand_over(memory, "memory", Memory{desc, nullptr, scalar_storage(desc, value)});
    });
}

dnnl_status_t dnnl_memory_get_host_scalar_value(const_dnnl_memory_t memory, void *value) {
    return guard(__func__, [&] {
        require_host_scalar(deref(memory, "memory").desc);
        std::memcpy(not_null(value, "value"), memory->storage->handle(), size_in_bytes(memory->desc));
    });
}

dnnl_status_t dnnl_memory_set_host_scalar_value(dnnl_memory_t memory, const void *value) {
    return guard(__func__, [&] {
        Memory &scalar = deref(memory, "memory");
        scalar.storage = scalar_storage(scalar.desc, value);
    });
}
