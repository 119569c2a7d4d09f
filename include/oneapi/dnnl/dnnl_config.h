// What this build of the API offers, as macros that programs test.
#pragma once

#if defined(__GNUC__)
#define DNNL_API __attribute__((visibility("default")))
#define DNNL_DEPRECATED __attribute__((deprecated))
#else
#define DNNL_API
#define DNNL_DEPRECATED
#endif

// clang-format off
#ifdef __cplusplus
#define SPINEL_BEGIN_C extern "C" {
#define SPINEL_END_C }
#else
#define SPINEL_BEGIN_C
#define SPINEL_END_C
#endif
// clang-format on

#define DNNL_RUNTIME_NONE 0u
#define DNNL_RUNTIME_SEQ 1u
#define DNNL_RUNTIME_OMP 2u
#define DNNL_RUNTIME_TBB 4u
#define DNNL_RUNTIME_THREADPOOL 8u
#define DNNL_RUNTIME_OCL 256u
#define DNNL_RUNTIME_SYCL 512u
#define DNNL_RUNTIME_DPCPP DNNL_RUNTIME_SYCL
#define DNNL_RUNTIME_ZE 1024u

#define DNNL_VENDOR_NONE 0u
#define DNNL_VENDOR_INTEL 1u
#define DNNL_VENDOR_NVIDIA 2u
#define DNNL_VENDOR_AMD 4u
#define DNNL_VENDOR_GENERIC 8u

// The library picks its threading at run time (spinel/threading.h), so these steer only your own #if branches.
// Define DNNL_CPU_RUNTIME beforehand to take another branch.
#ifndef DNNL_CPU_RUNTIME
#define DNNL_CPU_RUNTIME DNNL_RUNTIME_OMP
#endif
#ifndef DNNL_CPU_THREADING_RUNTIME
#define DNNL_CPU_THREADING_RUNTIME DNNL_CPU_RUNTIME
#endif

// Likewise for GPUs. Define it as DNNL_RUNTIME_OCL, _SYCL or _ZE to take your branches for that runtime.
#ifndef DNNL_GPU_RUNTIME
#define DNNL_GPU_RUNTIME DNNL_RUNTIME_NONE
#endif
#if (DNNL_CPU_RUNTIME == DNNL_RUNTIME_SYCL || DNNL_GPU_RUNTIME == DNNL_RUNTIME_SYCL) && !defined(DNNL_WITH_SYCL)
#define DNNL_WITH_SYCL
#endif
#define DNNL_GPU_VENDOR DNNL_VENDOR_INTEL // oneDNN's default; means nothing without a GPU runtime

// Optional in oneDNN, always declared here.
#ifndef ONEDNN_BUILD_GRAPH
#define ONEDNN_BUILD_GRAPH
#endif
#ifndef DNNL_EXPERIMENTAL_PROFILING
#define DNNL_EXPERIMENTAL_PROFILING
#endif
#ifndef DNNL_EXPERIMENTAL_UKERNEL
#define DNNL_EXPERIMENTAL_UKERNEL
#endif
#ifndef DNNL_EXPERIMENTAL_GROUPED_MEMORY
#define DNNL_EXPERIMENTAL_GROUPED_MEMORY 1
#endif
