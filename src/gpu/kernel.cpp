#include "gpu/kernel.hpp"

#include "core/normal_tail.hpp"

#include "core/error.hpp"

namespace spinel::gpu {
namespace {

// clang-format off
constexpr const char *types = "typedef unsigned char u8;\ntypedef unsigned short u16;\ntypedef unsigned int u32;\n"
                              "typedef unsigned long u64;\ntypedef long i64;\n";
constexpr const char *cuda_and_hip =
#include "gpu/prelude/cuda_and_hip.inc"
;
constexpr const char *cuda =
#include "gpu/prelude/cuda.inc"
;
constexpr const char *hip =
#include "gpu/prelude/hip.inc"
;
constexpr const char *opencl =
#include "gpu/prelude/opencl.inc"
;
#define SPINEL_QUOTED(...) #__VA_ARGS__
#define SPINEL_TEXT_OF(macro) SPINEL_QUOTED(macro)
constexpr const char *portable =
#include "gpu/prelude/portable.inc"
;
constexpr const char *hopper =
#include "gpu/prelude/hopper.inc"
;
constexpr const char *ptx =
#include "gpu/prelude/ptx.inc"
;
constexpr const char *amd =
#include "gpu/prelude/amd.inc"
;
constexpr const char *intel =
#include "gpu/prelude/intel.inc"
;
// clang-format on

void generate(const Winograd &, Generation &) { fail(dnnl_unimplemented, "a GPU has no Winograd kernels"); }

} // namespace

std::string prelude(const Hardware &hardware) {
    if (hardware.dialect == Dialect::hip) return text(types, cuda_and_hip, hip, portable, amd);
    if (!hardware.capability) return text(types, opencl, portable, hardware.matrices == Matrices::none ? "" : intel);
    return text(types, "#define CAPABILITY ", std::to_string(hardware.capability), '\n',
                hardware.dialect == Dialect::cuda ? text(cuda_and_hip, cuda) : opencl, ptx, portable,
                hardware.overlaps_kernels() ? hopper : "");
}

void Generation::add(Step step) {
    const Dim kept = workspace.bytes;
    std::visit([&](auto &form) { generate(std::move(form), *this); }, step);
    workspace_bytes = std::max(workspace_bytes, std::exchange(workspace.bytes, kept));
}

} // namespace spinel::gpu
