// The types of the OpenCL interface.
#pragma once

typedef enum {
    dnnl_ocl_interop_usm,    ///< the handle is a pointer from cl_intel_unified_shared_memory
    dnnl_ocl_interop_buffer, ///< the handle is a cl_mem; the default
} dnnl_ocl_interop_memory_kind_t;
