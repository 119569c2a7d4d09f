#include "core/modules.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/error.hpp"

namespace spinel {

void *open_module(const std::string &name, const char *what) {
    Dl_info self{};
    dladdr(reinterpret_cast<void *>(open_module), &self);
    const auto path = std::filesystem::weakly_canonical(self.dli_fname).replace_filename("lib" + name + ".so");
    void *module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void *symbol = module ? dlsym(module, name.c_str()) : nullptr;
    if (!symbol) fail(dnnl_runtime_error, what, " cannot be loaded: ", dlerror());
    return symbol;
}

} // namespace spinel
