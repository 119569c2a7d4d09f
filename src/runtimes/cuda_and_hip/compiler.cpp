#include "runtimes/cuda_and_hip/compiler.hpp"

#include "gpu/code.hpp"

namespace spinel::cuda_and_hip {

Compiler::Compiler(const gpu::SharedLibrary &library, const char *title, std::string prefix)
    : library_(library), prefix_(std::move(prefix)) {
    call("Version", &version.first, &version.second);
    name = gpu::cat(title, " ", version.first, ".", version.second);
}

Bytes Compiler::compile(const std::string &source, const std::string &architecture, std::vector<const char *> options,
                        const std::string &product) const {
    Handle program = nullptr;
    const char *const *const no_headers = nullptr;
    call("CreateProgram", &program, source.c_str(), "kernel.cu", 0, no_headers, no_headers);
    const std::unique_ptr<Handle, int (*)(Handle *)> owner(
        &program, Import<Handle *>(library_, (prefix_ + "DestroyProgram").c_str()).attempt);
    const auto fetch = [&](const std::string &what) {
        size_t size = 0;
        call(gpu::cat("Get", what, "Size"), program, &size);
        Bytes bytes(size);
        if (size) call(gpu::cat("Get", what), program, bytes.data());
        return bytes;
    };
    if (!attempt("CompileProgram", program, int(options.size()), options.data())) return fetch(product);
    const Bytes log = fetch("ProgramLog");
    fail(dnnl_runtime_error, name, " could not compile a kernel for ", architecture, ": ",
         std::string(log.begin(), log.end()));
}

} // namespace spinel::cuda_and_hip
