// The types of dnnl_sycl.h.
#pragma once

typedef enum { dnnl_sycl_interop_usm, dnnl_sycl_interop_buffer } dnnl_sycl_interop_memory_kind_t;
