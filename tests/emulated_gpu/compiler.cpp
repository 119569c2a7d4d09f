// Stands in for NVRTC. It puts dialect.inc in the place of the preludes that hold PTX, and runs the host's compiler.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

namespace {

struct Program {
    std::string source, log{}, binary{};
};

std::string between(const std::string &text, const std::string &before, const std::string &after) {
    const size_t first = text.find(before) + before.size();
    return text.substr(first, text.find_first_of(after, first) - first);
}

std::string translated(const std::string &source) {
    std::string result, functions;
    std::istringstream lines(source);
    bool skipping = false;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("#define KERNEL")) result += "#include \"dialect.inc\"\n";
        if (line.starts_with("#define AT(") || line.starts_with("#define SHARED_AT(")) continue;
        skipping = (skipping || line.starts_with("#define KERNEL") || line.starts_with("#define ADMIT_NEXT_KERNEL"))
                   && !line.starts_with("#define UNROLL") && !line.starts_with("KERNEL(");
        if (skipping && !line.starts_with("#define SHUFFLE_XOR")) continue;
        if (line.starts_with("KERNEL(")) {
            const bool clustered = line.find("CLUSTER(") != std::string::npos;
            const std::string name = between(line.substr(line.find(clustered ? "CLUSTER(" : "void ")), " ", "(");
            functions += "FUNCTION_OF(" + name + ", " + between(line, "(", ",)") + ", "
                         + (clustered ? between(line, "CLUSTER(", ")") : "1") + ")\n";
        }
        for (const char *constraint : {"\"r\"(", "\"h\"("})
            for (size_t at = 0; (at = line.find(constraint)) != std::string::npos;) line.erase(at, 3);
        result += line + '\n';
    }
    return result + functions;
}

std::string taken(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    std::string contents(std::istreambuf_iterator<char>(file), {});
    std::filesystem::remove(path);
    return contents;
}

int copy(const std::string &from, char *to) { return std::ranges::copy(from, to), 0; }

} // namespace

extern "C" {

int nvrtcVersion(int *major, int *minor) { return *major = *minor = 0; }
int nvrtcCreateProgram(Program **program, const char *source, const char *, int, const char *const *,
                       const char *const *) {
    return *program = new Program{source}, 0;
}
int nvrtcDestroyProgram(Program **program) { return delete *program, 0; }

int nvrtcCompileProgram(Program *program, int, const char *const *) {
    const std::string stem =
        std::filesystem::temp_directory_path() / ("spinel_kernel_" + std::to_string(std::random_device()()));
    const std::string source = stem + ".cpp", binary = stem + ".so";
    std::ofstream(source) << translated(program->source);
    const char *command[] = {HOST_COMPILER, "-std=c++17",    "-w",   "-Wno-psabi",   "-pipe",        "-fPIC",
                             "-shared",     "-nostartfiles", "-I",   DIALECT_FOLDER, source.c_str(), DRIVER_FILE,
                             "-o",          binary.c_str(),  nullptr};
    int status = 1;
    pid_t child = 0;
    if (posix_spawn(&child, command[0], nullptr, nullptr, const_cast<char **>(command), environ) == 0)
        waitpid(child, &status, 0);
    program->log = "the host's compiler failed on:\n" + taken(source), program->binary = taken(binary);
    return status != 0;
}

int nvrtcGetProgramLogSize(Program *program, size_t *size) { return *size = program->log.size(), 0; }
int nvrtcGetProgramLog(Program *program, char *to) { return copy(program->log, to); }
int nvrtcGetCUBINSize(Program *program, size_t *size) { return *size = program->binary.size(), 0; }
int nvrtcGetCUBIN(Program *program, char *to) { return copy(program->binary, to); }
int nvrtcGetPTXSize(Program *, size_t *) { return 1; }
int nvrtcGetPTX(Program *, char *) { return 1; }
}
