#include "library.hpp"

#include <dlfcn.h>
#include <spinel/error.h>

namespace spinel::tool {
namespace {

void *library;
std::vector<std::function<void()>> destroyers;

} // namespace

std::filesystem::path own_library() {
    const auto program = std::filesystem::read_symlink("/proc/self/exe");
    const auto path = (program.parent_path() / SPINEL_LIBRARY_FOLDER / "libdnnl.so.3").lexically_normal();
    if (!exists(path)) fail(path.string(), " is missing; this program must stay where it was installed");
    return path;
}

void load_library(const std::filesystem::path &path) {
    library = dlopen(absolute(path).c_str(), RTLD_NOW);
    if (!library) fail(dlerror());
    if (const int major = FUNCTION(dnnl_version)()->major; major != DNNL_VERSION_MAJOR)
        fail(path.string(), " has oneDNN's API of version ", major, "; expected ", DNNL_VERSION_MAJOR);
    FUNCTION(dnnl_set_verbose)(0);
}

void *find_function(const char *name) {
    void *function = dlsym(library, name);
    if (!function) throw Refusal(dlerror());
    return function;
}

void check(dnnl_status_t status, const char *function) {
    if (status == dnnl_success) return;
    if (dlsym(library, "spinel_last_error")) throw Refusal(FUNCTION(spinel_last_error)());
    throw Refusal(text(function, " returned ", FUNCTION(dnnl_status2str)(status)));
}

void destroy_later(std::function<void()> destroy) { destroyers.push_back(std::move(destroy)); }

size_t object_count() { return destroyers.size(); }

void destroy_objects(size_t kept) {
    for (; destroyers.size() > kept; destroyers.pop_back()) destroyers.back()();
}

} // namespace spinel::tool
