// Stands in for the detection of the processor: claims AMX, and runs its instructions on the software model.
#include <cstdio>

#include "core/error.hpp"
#include "cpu/isa.hpp"
#include "cpu/self_check.hpp"
#include "model.h"

namespace spinel::cpu {
namespace avx512 {
extern const Kernels kernels;
}

void set_max_isa(dnnl_cpu_isa_t /*isa*/) { fail(dnnl_invalid_arguments, "the instruction set is fixed"); }

Processor detect_processor() {
    if (!__builtin_cpu_supports("avx512vnni")) {
        std::puts("The code around the tile instructions needs AVX-512 VNNI.");
        std::fflush(stdout);
        std::_Exit(77); // skipped
    }
    test::emulate_tile_instructions();
    const Kernels &kernels = avx512::kernels;
    require(passes_self_check("AMX int8", kernels.product.bytes_in_tiles, dnnl_u8, kernels.lanes)
                && passes_self_check("AMX bf16", kernels.product.bf16_in_tiles, dnnl_bf16, kernels.lanes),
            "the self-check failed");
    return {dnnl_cpu_isa_avx10_1_512_amx, kernels, true, true, false, 48 << 10, 2 << 20};
}

} // namespace spinel::cpu
