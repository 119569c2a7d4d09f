// What the processor offers, within the user's limit.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace spinel::cpu {

struct Processor {
    dnnl_cpu_isa_t isa;
    const Kernels &kernels;
    bool vnni, amx;
    Dim l1_bytes, l2_bytes; // of one core
};

// The first call fixes the limit.
const Processor &processor();
// Overrides ONEDNN_MAX_CPU_ISA. Throws once the limit is fixed.
void set_max_isa(dnnl_cpu_isa_t isa);

} // namespace spinel::cpu
