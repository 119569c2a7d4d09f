// Part of dnnl_common.hpp: shared ownership of C objects, and calls to C functions with C++ arguments.
#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "oneapi/dnnl/detail/error.hpp"

#define SPINEL_HANDLE_TRAITS(object)                                                                \
    template <> struct handle_traits<object##_t> {                                                  \
        static dnnl_status_t destructor(object##_t c_object) { return object##_destroy(c_object); } \
    }

#define SPINEL_CONVERT_TO_C(cpp_enum, c_enum) \
    inline c_enum convert_to_c(cpp_enum value) { return static_cast<c_enum>(value); }

#define SPINEL_BITMASK_OP(type, op)                                                     \
    inline type operator op(type a, type b) {                                           \
        return static_cast<type>(static_cast<unsigned>(a) op static_cast<unsigned>(b)); \
    }                                                                                   \
    inline type &operator op##=(type & a, type b) { return a = a op b; }

#define DNNL_DEFINE_BITMASK_OPS(type) \
    SPINEL_BITMASK_OP(type, |)        \
    SPINEL_BITMASK_OP(type, &)        \
    SPINEL_BITMASK_OP(type, ^)        \
    inline type operator~(type a) { return a ^ static_cast<type>(~0u); }

namespace dnnl {

namespace c_api {

/// Checks an argument that the C function could not check for itself.
inline void require(bool condition, const char *complaint) {
    if (!condition) DNNL_THROW_ERROR(dnnl_invalid_arguments, complaint);
}

} // namespace c_api

/// Says how to destroy a T.
template <typename T> struct handle_traits {};

/// A counted reference to a C object: copies share the object, and the last one destroys it.
template <typename T, typename traits = handle_traits<T>> struct handle {
    handle() = default;
    /// Takes the object over or, if `weak`, only borrows it.
    explicit handle(T object, bool weak = false) { reset(object, weak); }

    void reset(T object, bool weak = false) {
        object_ = object && !weak ? pointer(object, traits::destructor) : pointer(pointer(), object);
    }

    T get(bool allow_empty = false) const {
        c_api::require(object_ || allow_empty, "object is not initialized");
        return object_.get();
    }

    explicit operator T() const { return object_.get(); }
    explicit operator bool() const { return object_ != nullptr; }

    // Identity, not contents.
    bool operator==(const handle &other) const { return object_ == other.object_; }
    bool operator!=(const handle &other) const { return object_ != other.object_; }

protected:
    bool operator==(T other) const { return object_.get() == other; }
    bool operator!=(T other) const { return object_.get() != other; }

private:
    using pointer = std::shared_ptr<typename std::remove_pointer<T>::type>;
    pointer object_;
};

namespace c_api {

// lower<C>(x) turns a wrapper's argument into the C parameter type.
template <typename C, typename T, typename traits> C lower(const handle<T, traits> &object) { return object.get(); }
template <typename C, typename T> C lower(const std::vector<T> &values) {
    return values.empty() ? nullptr : values.data();
}
template <typename C, typename T> typename std::enable_if<std::is_scalar<T>::value, C>::type lower(const T &value) {
    return static_cast<C>(value);
}

/// Calls `function` and returns its status.
template <typename... C, typename... Args> dnnl_status_t attempt(dnnl_status_t (*function)(C...), const Args &...args) {
    return function(c_api::lower<C>(args)...);
}

/// Calls `function` and throws if it fails.
template <typename Function, typename... Args> void call(const char *context, Function function, const Args &...args) {
    error::wrap_c_api(c_api::attempt(function, args...), context);
}

/// Calls a `function` whose last parameter receives a T.
template <typename T, typename Function, typename... Args>
T fetch(const char *context, Function function, const Args &...args) {
    T result{};
    c_api::call(context, function, args..., &result);
    return result;
}

/// Like fetch, but a failure gives `fallback`.
template <typename T, typename Function, typename... Args>
T fetch_or(T fallback, Function function, const Args &...args) {
    T result{};
    return c_api::attempt(function, args..., &result) == dnnl_success ? result : fallback;
}

/// Calls a `function` that ends with a size and a place for that many bytes: once for each.
template <typename Function, typename... Args> std::vector<uint8_t> fetch_blob(Function function, const Args &...args) {
    const char *context = "could not get a cache blob or its ID";
    size_t size = 0;
    c_api::call(context, function, args..., &size, nullptr);
    std::vector<uint8_t> bytes(size);
    c_api::call(context, function, args..., &size, bytes.data());
    return bytes;
}

/// Calls a `function` whose first parameter receives a new object. With `allow_empty`, a failure gives null.
template <typename T, typename... C, typename... Args>
T make(const char *context, bool allow_empty, dnnl_status_t (*function)(T *, C...), const Args &...args) {
    T result{};
    const dnnl_status_t code = c_api::attempt(function, &result, args...);
    if (!allow_empty) error::wrap_c_api(code, context);
    return code == dnnl_success ? result : T{};
}

template <typename T, typename... C, typename... Args>
T make(const char *context, dnnl_status_t (*function)(T *, C...), const Args &...args) {
    return c_api::make(context, false, function, args...);
}

} // namespace c_api
} // namespace dnnl
