#pragma once

#include "oneapi/dnnl/dnnl_sycl_types.h"
