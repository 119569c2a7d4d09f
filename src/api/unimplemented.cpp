// Functions that oneDNN exports but declares in none of its public headers. They let any program link and load, and
// each returns dnnl_unimplemented.

#include "api/guard.hpp"
#include "oneapi/dnnl/dnnl_common_types.h"

// A stub reads no arguments, and the caller removes them in every supported ABI, so it declares none. It is a C++
// function of its own, apart from the C declaration, and takes the C symbol through an assembler label. Clang's check
// of indirect calls would object to the difference in type.
#ifdef __clang__
#define ANY_SIGNATURE __attribute__((no_sanitize("function")))
#else
#define ANY_SIGNATURE
#endif

#define STUB(name)                                                             \
    DNNL_API ANY_SIGNATURE dnnl_status_t dnnl_##name() __asm__("dnnl_" #name); \
    dnnl_status_t dnnl_##name() { return spinel::api::unimplemented(__func__); }

namespace spinel::api::stubs {

// clang-format off
STUB(gemm_bf16bf16f32) STUB(impl_notify_profiling_complete) STUB(impl_zero_pad)
STUB(memory_desc_set_data_type)
// clang-format on

} // namespace spinel::api::stubs
