#include "runtimes/intel/compiler.hpp"

#include <mutex>

#include "gpu/shared_library.hpp"

namespace spinel::intel {
namespace {

struct Ocloc {
    gpu::SharedLibrary library{"ocloc, which compiles the kernels for Intel GPUs,", {"libocloc.so"}};
    // The command, and then the sources, headers and outputs: each a count, contents, sizes and names.
    gpu::Import<unsigned, const char **, uint32_t, const uint8_t **, const uint64_t *, const char **, uint32_t, void *,
                void *, void *, uint32_t *, uint8_t ***, uint64_t **, char ***>
        invoke{library, "oclocInvoke"};
    gpu::Import<uint32_t *, uint8_t ***, uint64_t **, char ***> free{library, "oclocFreeOutput"};
};

// Runs a command on one file in memory, and joins the outputs whose names end in `suffix`.
Bytes run(std::vector<const char *> command, std::span<const uint8_t> input, const char *suffix) {
    static const Ocloc api;
    static std::mutex mutex; // it sets signal handlers while it runs
    const std::lock_guard lock(mutex);
    const char *name = "kernel";
    command.insert(command.end(), {"-file", name});
    const uint8_t *data = input.data();
    uint64_t size = input.size(), *sizes = nullptr;
    uint32_t count = 0;
    uint8_t **contents = nullptr;
    char **names = nullptr;
    const int status = api.invoke.attempt(command.size(), command.data(), 1, &data, &size, &name, 0, nullptr, nullptr,
                                          nullptr, &count, &contents, &sizes, &names);
    Bytes result, log;
    for (uint32_t i = 0; i < count; ++i)
        if (const std::string_view own = names[i]; own.ends_with(suffix) || own.ends_with(".log"))
            std::copy_n(contents[i], sizes[i], std::back_inserter(own.ends_with(suffix) ? result : log));
    api.free.attempt(&count, &contents, &sizes, &names);
    if (status || result.empty())
        fail(dnnl_runtime_error, "ocloc ", command[1], " failed with error ", status, ": ",
             std::string(log.begin(), log.end()));
    return result;
}

std::span<const uint8_t> with_terminator(const std::string &source) {
    return {reinterpret_cast<const uint8_t *>(source.c_str()), source.size() + 1};
}

} // namespace

Bytes compile(const std::string &source, const gpu::Hardware &hardware, gpu::Output output) {
    const std::string &name = hardware.architecture, options = gpu::opencl_options(hardware, true);
    const char *device = name.c_str() + (name.starts_with("xe_") ? 3 : 0);
    Bytes binary =
        run({"ocloc", "compile", "-device", device, "-options", options.c_str()}, with_terminator(source), ".bin");
    if (output == gpu::Output::binary) return binary;
    return run({"ocloc", "disasm", "-device", device}, binary, ".asm");
}

// SPIR-V suits any device. This one has every extension that a kernel may use.
Bytes to_spirv(const std::string &source, const std::string &options) {
    return run({"ocloc", "compile", "-device", "pvc", "-spv_only", "-options", options.c_str()},
               with_terminator(source), ".spv");
}

} // namespace spinel::intel
