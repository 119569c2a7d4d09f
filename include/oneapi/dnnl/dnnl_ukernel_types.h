// C types of the microkernel API.
#pragma once

#include "oneapi/dnnl/dnnl_types.h"

SPINEL_BEGIN_C

typedef enum { SPINEL_PACK_TYPES(SPINEL_ENUMERATOR_C) } dnnl_pack_type_t;

typedef struct dnnl_brgemm *dnnl_brgemm_t;
typedef const struct dnnl_brgemm *const_dnnl_brgemm_t;
typedef struct dnnl_transform *dnnl_transform_t;
typedef const struct dnnl_transform *const_dnnl_transform_t;
typedef struct dnnl_ukernel_attr_params *dnnl_ukernel_attr_params_t;
typedef const struct dnnl_ukernel_attr_params *const_dnnl_ukernel_attr_params_t;

SPINEL_END_C
