// Every public C header, short forms included.
#pragma once

#include <dnnl.h>
#include <dnnl_config.h>
#include <dnnl_debug.h>
#include <dnnl_threadpool.h>
#include <dnnl_types.h>
#include <dnnl_version.h>
#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_common.h>
#include <oneapi/dnnl/dnnl_common_types.h>
#include <oneapi/dnnl/dnnl_config.h>
#include <oneapi/dnnl/dnnl_debug.h>
#include <oneapi/dnnl/dnnl_graph.h>
#include <oneapi/dnnl/dnnl_graph_types.h>
#include <oneapi/dnnl/dnnl_threadpool.h>
#include <oneapi/dnnl/dnnl_types.h>
#include <oneapi/dnnl/dnnl_ukernel.h>
#include <oneapi/dnnl/dnnl_ukernel_types.h>
#include <oneapi/dnnl/dnnl_version.h>
#include <oneapi/dnnl/dnnl_version_hash.h>
#include <spinel/cuda.h>
#include <spinel/error.h>
#include <spinel/gemm.h>
#include <spinel/threading.h>
