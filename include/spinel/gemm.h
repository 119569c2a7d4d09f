// Generates matrix-product kernels for GPUs, to launch yourself. docs/gemm.md is the manual.
#pragma once

#include "oneapi/dnnl/dnnl.h"

SPINEL_BEGIN_C

typedef struct {
    char architecture[16]; ///< such as sm_80, sm_90a, gfx942, pvc or opencl; docs/gemm.md has the list
    int multiprocessors;
    int shared_bytes; ///< the most that one block of threads may have
} spinel_hardware_t;

/// Describes the device of a GPU engine.
DNNL_API dnnl_status_t spinel_get_hardware(dnnl_engine_t engine, spinel_hardware_t *hardware);
/// Describes a typical device of an architecture.
DNNL_API dnnl_status_t spinel_get_named_hardware(const char *architecture, spinel_hardware_t *hardware);

/// C = post_ops(alpha * A * B + bias + beta * C). The descriptors and attributes are those of a matmul's src, weights
/// and dst, so they give the types, layouts, batch, grouped scales, zero points and post-ops.
typedef struct {
    const_dnnl_memory_desc_t a, b, c;
    const_dnnl_memory_desc_t bias;    ///< may be NULL
    const_dnnl_primitive_attr_t attr; ///< may be NULL
    float alpha, beta;
} spinel_gemm_problem_t;

typedef enum {
    spinel_gemm_automatic,    ///< a cost model chooses the whole strategy
    spinel_gemm_fma,          ///< for any problem on any device
    spinel_gemm_mma,          ///< the device's matrix instruction, from shared memory: mma.sync, MFMA, WMMA or DPAS
    spinel_gemm_streamed_mma, ///< mma.sync for few rows, with B decoded in registers
    spinel_gemm_wgmma,        ///< wgmma, fed by the tensor memory accelerator
    spinel_gemm_instruction_max = 0x7fff
} spinel_gemm_instruction_t;

typedef struct {
    spinel_gemm_instruction_t instruction;
    int tile_m, tile_n, tile_k;
    int warps_m, warps_n, warps_k; ///< in a block; of 32 threads, or of those that share the matrix instruction
    int stages;                    ///< tiles along K that are in flight
    int split_k;                   ///< blocks that share K; a second kernel adds their sums
    int cluster;                   ///< blocks along M that share a tile of B
    int crews;      ///< sets of those warps, which take turns at tiles so that epilogues overlap products
    int transposed; ///< nonzero to compute the transpose, so that M counts the columns of C
} spinel_gemm_strategy_t;

typedef struct {
    const char *name; ///< of the first kernel, a C identifier; NULL for spinel_gemm
    int unaligned;    ///< nonzero if operands may start elsewhere than at a multiple of 16 bytes
} spinel_gemm_options_t;

typedef struct {
    spinel_gemm_problem_t problem;
    spinel_gemm_strategy_t strategy;
    /// The interface: the DNNL_ARG_ number of each pointer that the kernels take, in order. It must name exactly the
    /// arguments that a matmul would need.
    int nargs;
    const int *args;
    spinel_gemm_options_t options;
} spinel_gemm_desc_t;

/// What spinel_gemm_automatic stands for. It is all zeros where there is nothing to multiply.
DNNL_API dnnl_status_t spinel_gemm_default_strategy(const spinel_gemm_desc_t *desc, const spinel_hardware_t *hardware,
                                                    spinel_gemm_strategy_t *strategy);

/// A kernel's parameters are the interface's pointers, a pointer to the workspace, and then its tensor maps.
typedef struct {
    const char *name;
    void *function;                         ///< the runtime's kernel; NULL unless it comes from spinel_gemm_make_kernel
    unsigned blocks, threads, shared_bytes; ///< in one dimension; the shared memory is dynamic in CUDA and HIP
    int tensor_maps;                        ///< 0 or 2, of 128 bytes each
} spinel_gemm_launch_t;

typedef struct {
    const uint8_t *code; ///< the source, assembly or binary
    size_t code_bytes;
    int nlaunches; ///< to run in order
    const spinel_gemm_launch_t *launches;
    size_t workspace_bytes;
} spinel_gemm_info_t;

typedef struct spinel_gemm_kernel *spinel_gemm_kernel_t;

/// These three need no device. Assembly and binaries need the vendor's compiler: NVRTC, hiprtc or ocloc.
DNNL_API dnnl_status_t spinel_gemm_make_source(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                               const spinel_hardware_t *hardware);
DNNL_API dnnl_status_t spinel_gemm_make_asm(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                            const spinel_hardware_t *hardware);
DNNL_API dnnl_status_t spinel_gemm_make_binary(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                               const spinel_hardware_t *hardware);
/// A binary for an engine's device, from that device's own compiler.
DNNL_API dnnl_status_t spinel_gemm_make_engine_binary(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                                      dnnl_engine_t engine);
/// Loads the kernels on an engine's device. The result has no code, and owns its functions. Each is a CUfunction,
/// hipFunction_t, cl_kernel or ze_kernel_handle_t or, with SYCL on OpenCL or Level Zero, the address of a sycl::kernel.
DNNL_API dnnl_status_t spinel_gemm_make_kernel(spinel_gemm_kernel_t *kernel, const spinel_gemm_desc_t *desc,
                                               dnnl_engine_t engine);
DNNL_API dnnl_status_t spinel_gemm_kernel_destroy(spinel_gemm_kernel_t kernel);

/// Its pointers last as long as the kernel.
DNNL_API dnnl_status_t spinel_gemm_kernel_get_info(spinel_gemm_kernel_t kernel, spinel_gemm_info_t *info);
/// Lends the CUmodule, hipModule_t, cl_program or ze_module_handle_t of one launch of a loaded kernel.
DNNL_API dnnl_status_t spinel_gemm_kernel_get_module(spinel_gemm_kernel_t kernel, int launch, void **module);
/// Writes the tensor maps of one launch, given the interface's pointers. This needs the CUDA driver.
DNNL_API dnnl_status_t spinel_gemm_kernel_get_tensor_maps(spinel_gemm_kernel_t kernel, int launch, int npointers,
                                                          void *const *pointers, void *maps);
/// Makes all the launches of a loaded kernel, with a workspace of the stream's. On OpenCL a pointer is a cl_mem.
DNNL_API dnnl_status_t spinel_gemm_kernel_execute(spinel_gemm_kernel_t kernel, dnnl_stream_t stream, int npointers,
                                                  void *const *pointers);

SPINEL_END_C
