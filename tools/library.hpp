// The libdnnl.so.3 that this process has loaded, which may be Spinel's or another. The program links none.
#pragma once

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <filesystem>
#include <functional>

#include "text.hpp"

namespace spinel::tool {

// The one that was built or installed with this program.
std::filesystem::path own_library();
// At most once in a process.
void load_library(const std::filesystem::path &path);
void *find_function(const char *name);

// A call that the library failed.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};
void check(dnnl_status_t status, const char *function);

// Objects from MAKE last until `destroy_objects`, which spares the `kept` oldest.
void destroy_later(std::function<void()> destroy);
size_t object_count();
void destroy_objects(size_t kept = 0);

} // namespace spinel::tool

#define FUNCTION(name)                                                                                      \
    [] {                                                                                                    \
        static const auto function = reinterpret_cast<decltype(&name)>(spinel::tool::find_function(#name)); \
        return function;                                                                                    \
    }()
#define CALL(name, ...) spinel::tool::check(FUNCTION(name)(__VA_ARGS__), #name)
// Calls a function that makes an object of a type such as dnnl_memory.
#define MAKE(type, name, ...)                                                                \
    [&] {                                                                                    \
        type##_t new_object = nullptr;                                                       \
        CALL(name, &new_object __VA_OPT__(, ) __VA_ARGS__);                                  \
        spinel::tool::destroy_later([new_object] { FUNCTION(type##_destroy)(new_object); }); \
        return new_object;                                                                   \
    }()
