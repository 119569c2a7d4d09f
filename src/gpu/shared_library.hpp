// A driver or vendor library that is loaded on first use, and the functions that come from it.
#pragma once

#include <dlfcn.h>

#include "core/error.hpp"

namespace spinel::gpu {

// It stays loaded for the life of the process.
class SharedLibrary {
public:
    // Turns a function's nonzero result into an exception.
    using Complaint = void (*)(const char *function, int result);

    // Takes the first file that loads.
    SharedLibrary(const char *what, std::initializer_list<const char *> files, Complaint complain)
        : complain(complain), what_(what) {
        std::string causes;
        for (const char *file : files) {
            handle_ = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
            if (handle_) return;
            causes += text(causes.empty() ? "" : "; ", dlerror());
        }
        fail(dnnl_runtime_error, what, " could not be loaded: ", causes);
    }

    void *symbol(const char *name) const {
        void *found = dlsym(handle_, name);
        if (!found) fail(dnnl_runtime_error, what_, " is too old: it lacks ", name);
        return found;
    }

    const Complaint complain;

private:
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

} // namespace spinel::gpu
