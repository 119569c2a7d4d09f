// A driver or vendor library that is loaded on first use, and the functions and objects that come from it.
#pragma once

#include "core/error.hpp"

namespace spinel::gpu {

// It stays loaded for the life of the process.
class SharedLibrary {
public:
    // Turns a function's nonzero result into an exception.
    using Complaint = void (*)(const char *function, int result);

    // Takes the first file that loads.
    SharedLibrary(const char *what, std::initializer_list<const char *> files, Complaint complain = plain_complaint);
    void *symbol(const char *name) const;

    const Complaint complain;

private:
    static void plain_complaint(const char *function, int result);

    const char *what_;
    void *handle_ = nullptr;
};

// A function that returns 0 for success.
template <class... Parameters> class Import {
public:
    Import(const SharedLibrary &library, const char *name)
        : attempt(reinterpret_cast<int (*)(Parameters...)>(library.symbol(name))),
          name_(name),
          complain_(library.complain) {}

    void operator()(Parameters... arguments) const {
        if (const int result = attempt(arguments...)) complain_(name_, result);
    }

    int (*const attempt)(Parameters...);

private:
    const char *name_;
    SharedLibrary::Complaint complain_;
};

// Whether a program's static objects are being destroyed. A runtime's may be gone, so nothing is given back to it.
bool process_ends();
// `process_ends` holds only if the main thread has called this.
void watch_for_exit();

using Handle = void *;

template <class Object> struct Release {
    void operator()(Object object) const {
        if (!process_ends()) release(object);
    }
    int (*release)(Object);
};
using Owned = std::unique_ptr<void, Release<Handle>>;

// Calls a function whose first parameter, or else whose last, receives a new object.
template <class... Parameters, class... Arguments>
Owned created(const Import<Parameters...> &create, const Import<Handle> &destroy, Arguments... arguments) {
    Handle handle = nullptr;
    if constexpr (std::is_same_v<std::tuple_element_t<0, std::tuple<Parameters...>>, Handle *>)
        create(&handle, arguments...);
    else
        create(arguments..., &handle);
    return {handle, {destroy.attempt}};
}

} // namespace spinel::gpu
