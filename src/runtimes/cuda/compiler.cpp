#include "runtimes/cuda/compiler.hpp"

#include "gpu/shared_library.hpp"

namespace spinel::cuda {
namespace {

using gpu::Import;

void complain(const char *function, int result) {
    fail(result == 1 ? dnnl_out_of_memory : dnnl_runtime_error, function, " failed with NVRTC's error ", result);
}

struct Nvrtc {
    gpu::SharedLibrary library{
        "NVRTC, which compiles the kernels for NVIDIA GPUs,", {"libnvrtc.so.13", "libnvrtc.so.12"}, complain};
    Import<int *, int *> version{library, "nvrtcVersion"};
    Import<void **, const char *, const char *, int, const char *const *, const char *const *> create{
        library, "nvrtcCreateProgram"};
    Import<void **> destroy{library, "nvrtcDestroyProgram"};
    Import<void *, int, const char *const *> compile{library, "nvrtcCompileProgram"};
    Import<void *, size_t *> log_size{library, "nvrtcGetProgramLogSize"}, cubin_size{library, "nvrtcGetCUBINSize"},
        ptx_size{library, "nvrtcGetPTXSize"};
    Import<void *, void *> log{library, "nvrtcGetProgramLog"}, cubin{library, "nvrtcGetCUBIN"},
        ptx{library, "nvrtcGetPTX"};
};

const Nvrtc &nvrtc() {
    static const Nvrtc loaded;
    return loaded;
}

std::pair<int, int> version() {
    std::pair<int, int> numbers;
    nvrtc().version(&numbers.first, &numbers.second);
    return numbers;
}

} // namespace

std::string compiler_version() {
    return "NVRTC " + std::to_string(version().first) + '.' + std::to_string(version().second);
}

Bytes compile(const std::string &source, const std::string &architecture, Output output) {
    const Nvrtc &api = nvrtc();
    void *program = nullptr;
    api.create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
    const std::unique_ptr<void *, int (*)(void **)> owner(&program, api.destroy.attempt);
    const auto fetch = [&](const Import<void *, size_t *> &measure, const Import<void *, void *> &copy) {
        size_t size = 0;
        measure(program, &size);
        Bytes bytes(size);
        copy(program, bytes.data());
        return bytes;
    };
    const std::string target = "--gpu-architecture=" + architecture;
    std::vector options{target.c_str(), "--disable-warnings"};
    if (version() >= std::pair(12, 9))
        options.insert(options.end(), {"--minimal", "--no-cache"}); // its cache would start the driver
    if (api.compile.attempt(program, int(options.size()), options.data())) {
        const Bytes log = fetch(api.log_size, api.log);
        fail(dnnl_runtime_error, compiler_version(), " could not compile a kernel for ", architecture, ": ",
             std::string(log.begin(), log.end()));
    }
    if (output == Output::cubin) return fetch(api.cubin_size, api.cubin);
    Bytes assembly = fetch(api.ptx_size, api.ptx);
    std::erase(assembly, 0);
    return assembly;
}

} // namespace spinel::cuda
