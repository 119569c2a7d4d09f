// Reading the arguments of C functions, and writing their results.
#pragma once

#include <oneapi/dnnl/dnnl.h>

#include <bit>

#include "api/guard.hpp"
#include "core/encodings.hpp"
#include "core/engine.hpp"
#include "core/names.hpp"

namespace spinel::api {

template <class Enum> Enum enumerator(const Enum &value, const char *name, Enum last) {
    require(raw(value) >= 0 && raw(value) <= last, name, " is ", raw(value), "; expected an enumerator from 0 to ",
            int(last));
    return value;
}

inline DataType known_type(const DataType &type, const char *name) {
    return enumerator(type, name, DataType(type_count - 1));
}

inline dnnl_fpmath_mode_t known_fpmath_mode(const dnnl_fpmath_mode_t &mode) {
    return enumerator(mode, "the fpmath mode", dnnl_fpmath_mode_tf32);
}

inline bool is_runtime_value(float value) { return std::bit_cast<unsigned>(value) == DNNL_RUNTIME_F32_VAL_REP.u; }

inline const MemoryDesc &or_absent(const MemoryDesc *desc) { return desc ? *desc : absent_desc; }

inline int buffer_index(const MemoryDesc &desc, int index) {
    require(index >= 0 && index < buffer_count(desc), "the buffer index is ", index, "; expected less than ",
            buffer_count(desc), " for a ", encoding_name(desc), " tensor");
    return index;
}

inline void check_engine_blob(size_t size) {
    require(size == 0, "the cache blob was not written by Spinel, whose engines have empty blobs");
}

// A memory object over `handles`, each of which may be DNNL_MEMORY_ALLOCATE.
Memory buffer_memory(const MemoryDesc &desc, Engine &engine, int count, void **handles,
                     FunctionRef<StoragePtr(void *)> wrap, FunctionRef<StoragePtr(size_t)> allocate);

// Each value has storage of its own, so that work in flight keeps the one that it was given.
StoragePtr scalar_storage(const MemoryDesc &desc, const void *value);

// Refuses a stream of another runtime. `engine` reads like "a CUDA engine".
template <class Own> Own &stream_on(const char *engine, dnnl_stream_t stream) {
    auto *own = dynamic_cast<Own *>(not_null(stream, "stream"));
    require(own, "the stream is not on ", engine);
    return *own;
}

template <class T> std::span<T> listed(std::integral auto count, T *items, const char *name) {
    return count > 0 ? std::span(not_null(items, name), count) : std::span<T>();
}

// Gives the caller a new object to own.
template <class T, class Source> void hand_over(T **result, const char *name, Source &&source) {
    not_null(result, name);
    *result = new T(std::forward<Source>(source));
}

inline void hand_over_engine(dnnl_engine_t *result, const EnginePtr &engine) {
    deref(result, "engine") = engine.get();
    engine->user_reference = engine;
}

template <class T> dnnl_status_t destroy(T *object) {
    delete object;
    return dnnl_success;
}

// Writes a result that the caller may decline with a null pointer.
template <class T> void offer(T *result, const std::type_identity_t<T> &value) {
    if (result) *result = value;
}

// Writes the result of a query, whose type the caller knows.
template <class T> void answer(void *result, T value) { *static_cast<T *>(not_null(result, "result")) = value; }

} // namespace spinel::api
