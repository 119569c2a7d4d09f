#include "runtimes/cuda/compiler.hpp"

#include "runtimes/cuda_and_hip/compiler.hpp"

namespace spinel::cuda {
namespace {

const cuda_and_hip::Compiler &nvrtc() {
    static const auto &loaded = *new cuda_and_hip::Compiler(
        {"NVRTC, which compiles the kernels for NVIDIA GPUs,", {"libnvrtc.so.13", "libnvrtc.so.12"}}, "NVRTC", "nvrtc");
    return loaded;
}

} // namespace

std::string compiler_version() { return nvrtc().name; }

Bytes compile(const std::string &source, const std::string &architecture, gpu::Output output) {
    const std::string target = "--gpu-architecture=" + architecture;
    std::vector options{target.c_str(), "--disable-warnings"};
    if (nvrtc().version >= std::pair(12, 9))
        options.insert(options.end(), {"--minimal", "--no-cache"}); // its cache would start the driver
    Bytes code = nvrtc().compile(source, architecture, options, output == gpu::Output::binary ? "CUBIN" : "PTX");
    if (output == gpu::Output::assembly) std::erase(code, 0);
    return code;
}

} // namespace spinel::cuda
