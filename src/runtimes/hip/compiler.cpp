#include "runtimes/hip/compiler.hpp"

#include <elf.h>

#include <cstring>

#include "gpu/code.hpp"
#include "runtimes/cuda_and_hip/compiler.hpp"

namespace spinel::hip {
namespace {

using gpu::Import;

const cuda_and_hip::Compiler &hiprtc() {
    static const auto &loaded = *new cuda_and_hip::Compiler(
        {"hiprtc, which compiles the kernels for AMD GPUs,", {"libhiprtc.so.7", "libhiprtc.so.6"}}, "hiprtc", "hiprtc");
    return loaded;
}

struct Listing {
    std::span<const uint8_t> instructions;
    std::string text;
};

struct Comgr {
    gpu::SharedLibrary library{"AMD's code object manager", {"libamd_comgr.so.3", "libamd_comgr.so.2"}};
    Import<const char *, uint64_t (*)(uint64_t, char *, uint64_t, Listing *), void (*)(const char *, Listing *),
           void (*)(uint64_t, Listing *), gpu::Handle *>
        create{library, "amd_comgr_create_disassembly_info"};
    Import<gpu::Handle> destroy{library, "amd_comgr_destroy_disassembly_info"};
    Import<gpu::Handle, uint64_t, Listing *, uint64_t *> decode{library, "amd_comgr_disassemble_instruction"};
};

Bytes disassemble(const Bytes &object, const std::string &architecture) {
    static const Comgr api;
    const auto read = [](uint64_t from, char *to, uint64_t size, Listing *listing) {
        size = std::min(size, listing->instructions.size() - from);
        return std::memcpy(to, &listing->instructions[from], size), size;
    };
    const auto print = [](const char *instruction, Listing *listing) { listing->text += gpu::cat(instruction, "\n"); };
    const gpu::Owned decoder = gpu::created(
        api.create, api.destroy, ("amdgcn-amd-amdhsa--" + architecture).c_str(), +read, +print,
        +[](uint64_t, Listing *) {});
    Listing listing;
    const auto &header = *reinterpret_cast<const Elf64_Ehdr *>(object.data());
    for (const Elf64_Shdr &section :
         std::span(reinterpret_cast<const Elf64_Shdr *>(&object[header.e_shoff]), header.e_shnum)) {
        if (!(section.sh_flags & SHF_EXECINSTR)) continue;
        listing.instructions = std::span(object).subspan(section.sh_offset, section.sh_size);
        for (uint64_t at = 0, size = 0; at < section.sh_size; at += size)
            api.decode(decoder.get(), at, &listing, &size);
    }
    return {listing.text.begin(), listing.text.end()};
}

} // namespace

std::string compiler_version() { return hiprtc().name; }

Bytes compile(const std::string &source, const std::string &architecture, gpu::Output output) {
    const std::string target = "--offload-arch=" + architecture;
    const Bytes object = hiprtc().compile(source, architecture, {target.c_str(), "-O3", "-w"}, "Code");
    return output == gpu::Output::binary ? object : disassemble(object, architecture);
}

} // namespace spinel::hip
