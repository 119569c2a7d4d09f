#include "gpu/shared_library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

namespace spinel::gpu {
namespace {

std::atomic ending = false;

// The main thread's own objects are destroyed before any static one.
struct ExitWatch {
    ~ExitWatch() {
        if (gettid() == getpid()) ending = true;
    }
};

} // namespace

void watch_for_exit() { thread_local const ExitWatch watch; }
bool process_ends() { return ending; }

SharedLibrary::SharedLibrary(const char *what, std::initializer_list<const char *> files, Complaint complain)
    : complain(complain), what_(what) {
    std::string causes;
    for (const char *file : files) {
        handle_ = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
        if (handle_) return;
        causes += text(causes.empty() ? "" : "; ", dlerror());
    }
    fail(dnnl_runtime_error, what, " could not be loaded: ", causes);
}

void *SharedLibrary::symbol(const char *name) const {
    void *found = dlsym(handle_, name);
    if (!found) fail(dnnl_runtime_error, what_, " is too old: it lacks ", name);
    return found;
}

void SharedLibrary::plain_complaint(const char *function, int result) {
    fail(dnnl_runtime_error, function, " failed with status ", result);
}

} // namespace spinel::gpu
