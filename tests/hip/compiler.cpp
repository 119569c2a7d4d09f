// Stands in for hiprtc. It adds to the source what AMD's compiler has built in, and passes it to NVRTC.
#include <cstring>

#include "layer.h"

namespace {

// clang-format off
constexpr const char *builtins =
#include "builtins.inc"
;
// clang-format on

// What the host's compiler has, and NVRTC has not.
constexpr const char *lacking = R"(#define __builtin_memcpy memcpy
struct Half {
    u16 code;
    __device__ explicit Half(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(x)); }
    Half() = default;
    __device__ operator float() const { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(code)); return x; }
};
#define _Float16 Half
)";

template <class... Arguments> int nvrtc(const char *function, Arguments... arguments) {
    return forward_to("libnvrtc.so.13", function, arguments...);
}

} // namespace

extern "C" {

int hiprtcVersion(int *major, int *minor) { return *major = *minor = 0; }

int hiprtcCreateProgram(void **program, const char *given, const char *name, int count, void *headers, void *names) {
    std::string source = given;
    source.insert(source.find("#define SHUFFLE_XOR"), lacking);
    const size_t vector = source.find("template <class T, int N> using Vector");
    source.replace(vector, source.find('\n', vector) - vector,
                   std::string("#define FAULT ") + (is_faulty() ? "1" : "0") + builtins);
    return nvrtc("nvrtcCreateProgram", program, source.c_str(), name, count, headers, names);
}

int hiprtcCompileProgram(void *program, int count, const char **options) {
    if (count < 1 || options[0] != "--offload-arch=" + architecture()) return 1;
    const char *own[] = {"--gpu-architecture=sm_90", "--disable-warnings", "--minimal", "--no-cache"};
    return nvrtc("nvrtcCompileProgram", program, 4, own);
}

int hiprtcDestroyProgram(void **program) { return nvrtc("nvrtcDestroyProgram", program); }
int hiprtcGetProgramLogSize(void *program, size_t *size) { return nvrtc("nvrtcGetProgramLogSize", program, size); }
int hiprtcGetProgramLog(void *program, char *to) { return nvrtc("nvrtcGetProgramLog", program, to); }
int hiprtcGetCodeSize(void *program, size_t *size) { return nvrtc("nvrtcGetCUBINSize", program, size); }
int hiprtcGetCode(void *program, char *to) { return nvrtc("nvrtcGetCUBIN", program, to); }
}
