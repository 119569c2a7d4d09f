// What the processor offers, within the user's limit.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

struct Processor {
    dnnl_cpu_isa_t isa;
    const Kernels &kernels;
    bool bytes, amx;
    bool bf16;              // whether its products of bf16 pairs are faster than those of f32
    Dim l1_bytes, l2_bytes; // of one core
};

Processor detect_processor();

// The first call fixes the limit.
inline const Processor &processor() {
    static const Processor detected = detect_processor();
    return detected;
}
inline const Kernels &kernels() { return processor().kernels; }

// Overrides ONEDNN_MAX_CPU_ISA. Throws once the limit is fixed.
void set_max_isa(dnnl_cpu_isa_t isa);

} // namespace spinel::cpu
